//! How the search gets deep into a game, and how it shortens what it found there.

use serde_json::json;

use crate::common::Project;
use crate::common::walker::game;

const WALK: &str = "ticks = 900\n[game.g.input]\nwalk = { min = 0, max = 4, pulse = true }";

/// A corridor that winds through six rows of 12, whose end is 76 steps away.
const CORRIDOR: &str = "
const open = (x, y) => x >= 0 && x < 12 && y >= 0 && y <= 10 && (y % 2 === 0 || x === (y % 4 === 1 ? 11 : 0));
export function walk(at, way) {
  const [x, y] = [at.x + [0, 1, -1, 0, 0][way], at.y + [0, 0, 0, 1, -1][way]];
  if (open(x, y)) Object.assign(at, { x, y });
  if (at.x === 0 && at.y === 10) throw new Error('the end');
}";

fn corridor(declaration: &str, adapter: &str) -> Project {
    let project = Project::js(
        &format!("{declaration}\n{WALK}"),
        &format!("import {{ walk }} from './corridor.js';\n{adapter}"),
    );
    project.write("corridor.js", CORRIDOR);
    project
}

const PLAIN: &str = "export const init = () => ({ x: 0, y: 0 });\nexport const step = (game, input) => walk(game, input.walk);";

#[test]
fn a_long_way_is_found_and_its_repro_takes_no_detour() {
    let project = corridor("", PLAIN);
    project.run("check --strategy random").exits(0);
    let finding = project.run("check --fail-fast --json").only_finding();
    assert_eq!((&finding["kind"], &finding["changes"]), (&json!("crash"), &json!(76)));
}

#[test]
fn a_game_that_cannot_be_copied_is_explored_by_replay() {
    let hidden = "export function init() { const at = { x: 0, y: 0 }; return { go: (way) => walk(at, way), where: () => ({ ...at }) }; }
export const step = (game, input) => game.go(input.walk);
export const state = (game) => game.where();";
    corridor("", hidden).run("check --fail-fast --no-shrink --cases 400").exits(1).says("the end");
}

#[test]
fn hints_lead_the_search_past_features_that_mean_nothing() {
    let noisy = "export const init = () => ({ at: { x: 0, y: 0 }, dust: Object.fromEntries([...'abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMN'].map((key) => [key, 0])), seed: 1 });
export function step(game, input) {
  walk(game.at, input.walk);
  for (const key in game.dust) game.dust[key] = ((game.seed = (game.seed * 31 + input.walk) % 65521) % 900) + 0.5;
}";
    let flags = "check --fail-fast --no-shrink --no-conditions --cases 40";
    corridor("", noisy).run(flags).exits(0);
    corridor("explore = { cells = [\"at\"], maximize = [\"at.y\"] }", noisy)
        .run(flags)
        .exits(1)
        .says("the end");
}

#[test]
fn a_hint_that_matches_nothing_is_warned_of() {
    let project = corridor("explore = { minimize = [\"z\"] }", PLAIN);
    let warnings = game(&project, "check --cases 2")["warnings"].to_string();
    assert!(warnings.contains("`explore`") && warnings.contains("`z`"), "{warnings}");
}
