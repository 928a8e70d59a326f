//! A small sound game in which tests plant their faults.

use serde_json::Value as Json;

use super::Project;

pub const WALK: &str = "ticks = 80\n[game.g.input]\nmove = { min = -3, max = 3 }\njump = { type = \"bool\", pulse = true }";
pub const WALKER: &str = "
export const init = ({ seed }) => ({ x: seed % 7, y: 0, jumps: 0 });
export function step(game, { move, jump }) {
  game.x += move;
  if (jump) game.jumps++;
  // MORE
}";

/// Two ports of a walker, the second of which has more code in its step.
pub fn ports(declaration: &str, more: &str) -> Project {
    let config =
        format!("[game.g]\njs = [\"a.js\", \"b.js\"]\nengines = [\"quickjs\"]\n{declaration}");
    let b = WALKER.replace("// MORE", more);
    Project::new(&[("samerun.toml", &config), ("a.js", WALKER), ("b.js", &b)])
}

pub fn fixture(name: &str) -> Project {
    Project::copy_of(&format!("harness/tests/fixtures/cases/{name}"))
}

/// The first game of a run that must pass.
pub fn game(project: &Project, arguments: &str) -> Json {
    project.run(&format!("{arguments} --json")).exits(0).json()["games"][0].take()
}
