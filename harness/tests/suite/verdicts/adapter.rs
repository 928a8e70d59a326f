//! Mistakes in an adapter or a declaration that would otherwise pass in silence.

use super::*;
use crate::common::Ran;

const SOUND: &str =
    "export const init = () => ({ x: 0, score: 0, units: [{ id: 1 }], boss: null });
export function step(game, input) { game.x += input.push; /* MORE */ }\n";

fn with(declaration: &str, in_step: &str, more: &str) -> Project {
    Project::js(&format!("{declaration}\n{PUSH}"), &(SOUND.replace("/* MORE */", in_step) + more))
}

#[test]
fn a_game_that_plays_no_tick_neither_passes_nor_is_released() {
    for (over, message) in
        [("true", "no tick of g was compared"), ("() => false", "`over` returns a function")]
    {
        let project = with("", "", &format!("export const over = () => {over};"));
        for command in ["check", "release", "gate --allow-unreleased"] {
            project.run(&format!("{command} --cases 4")).exits(2).says(message);
        }
        assert!(project.list("corpus/g/releases").is_empty());
    }
    let project = with("", "", "");
    project.edit("game.js", "function step", "function* step");
    project.run(CHECK).exits(2).says("`step` is a generator");
}

#[test]
fn a_step_that_changes_nothing_is_an_error_however_states_are_compared() {
    for compare in ["", "compare = 'final'"] {
        let project = with(compare, "", "");
        project.edit("game.js", "() => ({ x: 0", "({ seed }) => ({ x: seed");
        project.run(CHECK).exits(0);
        project.edit("game.js", "game.x += input.push;", "");
        project.run(CHECK).exits(2).says("the same as its run's first");
    }
}

#[test]
fn an_invariant_fails_by_what_it_returns() {
    let hook = |body: &str| with("", "", &format!("export const invariant = {body};"));
    for (result, message) in [
        ("false", "returned false"),
        ("'too far'", "too far"),
        ("new RangeError('too far')", "RangeError: too far"),
    ] {
        let project = hook(&format!("(game) => game.x < 3 || {result}"));
        assert_eq!(
            project.run(&format!("{CHECK} --runtime quickjs,node")).says(message).only_finding()["kind"],
            "invariant"
        );
    }
    hook("(game) => [true, null, undefined, ''][game.x % 4]").run(CHECK).exits(0);
    hook("async () => true").run(CHECK).exits(2).says("`invariant` returns a promise");
}

#[test]
fn a_sound_game_has_no_warning() {
    let declaration = "ignore = ['boss.id', 'units[0].id', 'junk', 'flash']\nunordered = ['units']\nscore = 'score'\nauthority = 'node'";
    let step = "game.junk = Object.assign([NaN], { more: 1 }); game.t = (game.t ?? 0) + 1;
        game.rate = game.t === 5 ? 1 : NaN; game.target = game.t === 7 ? 2 : undefined;
        if (game.t === 3) game.flash = 1; else delete game.flash;
        game.ship = new Ship(); JSON.stringify(structuredClone(input));";
    let ship = "class Ship { static #count = 0; #turn = () => {}; #move() {} color = '#fff'; }";
    assert_eq!(warnings(&with(declaration, step, ship)), [""; 0]);
}

#[test]
fn inputs_that_are_not_declared_or_change_nothing_are_named() {
    let project = with("input.jump = 'bool'", "if (game.x > 0 && input.jmup) game.x = 0;", "");
    project.edit("game.js", "() => ({ x: 0", "({ sead = 0 }) => ({ x: sead");
    assert_eq!(
        warnings(&project),
        ["undeclared-setup sead", "undeclared-input jmup", "idle-input jump"]
    );
    project.run("check --cases 8").says("game.js:2: the input `jmup`").says("did you mean `jump`?");
    let players = with("players = 2", "", "");
    players.edit("game.js", "input.push", "input[0].push + (input[1].psuh ?? 0)");
    assert_eq!(warnings(&players), ["undeclared-input psuh"]);
}

#[test]
fn inputs_of_a_heavy_game_get_a_warning_if_they_are_idle_and_none_if_they_matter_late() {
    let inputs: String = (0..40).map(|n| format!("input.k{n} = 'bool'\n")).collect();
    let game = "export const init = () => ({ t: 0, x: 0, sum: 0, held: 0 });
        export const state = ({ t, x }) => ({ t, x });
        export function step(game, input) {
          for (let i = 0; i < 20000; i++) game.sum = (game.sum + i) % 7;
          for (const key in input) game.held += input[key];
          if (++game.t > 90) game.x = game.held;
        }";
    let project = Project::js(&format!("ticks = 100\n{inputs}"), game);
    let command = "check --cases 8 --strategy random --no-conditions --json";
    let outcome = project.run(command).exits(0).json();
    assert!(!outcome.to_string().contains("idle-input"), "{outcome}");
    project.edit("game.js", "game.x = game.held", "game.x = 1");
    let outcome = project.run(command).exits(0).json();
    assert!(outcome.to_string().contains("idle-input"), "{outcome}");
}

#[test]
fn fields_that_never_hold_a_value_are_named() {
    let project = with("", "game.units[0].hp -= 1; game.goal = game.taregt;", "");
    assert_eq!(warnings(&project), ["always-undefined goal", "always-nan units[*].hp"]);
}

#[test]
fn paths_and_names_that_match_nothing_are_named_with_the_nearest() {
    let project = with(
        "ignore = ['units[*].di']\nunordered = ['x']\nscore = 'scroe'\nauthority = 'wasm'",
        "",
        "",
    );
    assert_eq!(
        warnings(&project),
        [
            "unmatched ignore units[*].di",
            "unmatched unordered x",
            "unmatched score",
            "unmatched authority"
        ]
    );
    project
        .run("check --cases 8")
        .says("did you mean `units[*].id`?")
        .says("did you mean `score`?");
    project.run("release --cases 8").exits(2).says("no state has a number at its `score`");
    assert!(project.list("corpus/g/releases").is_empty());
}

#[test]
fn state_that_is_not_compared_is_named_until_it_is_ignored() {
    let step = "game.units.turn = 1; game[Symbol.for('key')] = 2; game.grid = new Grid(); game.ship = new Frigate();";
    let classes = "class Grid extends Map { width = 3; }\nclass Ship { #fuel = 1; name = 'a'; }\nclass Frigate extends Ship {}";
    let paths = [r##"ship["#fuel"]"##, r#"["Symbol(key)"]"#, "grid.width", "units.turn"];
    for engine in ["quickjs", "node"] {
        let project = with("", step, classes);
        project.edit("samerun.toml", "quickjs", engine);
        assert_eq!(warnings(&project), paths.map(|path| format!("not-compared {path}")));
    }
    assert_eq!(warnings(&with(&format!("ignore = {paths:?}"), step, classes)), [""; 0]);
}

#[test]
fn deny_warnings_fails_a_run_and_holds_back_a_release() {
    with("", "", "").run("check --cases 4 --deny-warnings").exits(0);
    let project = with("input.jump = 'bool'", "", "");
    project.run("check --cases 8 --deny-warnings").exits(1).says("fail: 1 warning");
    assert!(project.read("reports/junit.xml").contains("type=\"idle-input\""));
    assert!(
        project.read("reports/summary.md").contains("changed no run")
            && project.read("reports/report.html").contains("changed no run")
    );
    project.run("report").exits(1);
    project.run("release --cases 8 --deny-warnings").exits(1).says("since it has warnings");
    assert!(project.list("corpus/g/releases").is_empty());
}

#[test]
fn what_was_never_seen_is_a_warning_only_if_no_shard_saw_it() {
    let project = with("input.jump = 'bool'", "game.score++;", "");
    let join =
        || -> Ran { project.run("report reports/shard-1-of-2.json reports/shard-2-of-2.json") };
    for shard in [1, 2] {
        project.run(&format!("check --cases 8 --deny-warnings --shard {shard}/2")).exits(0);
    }
    join().exits(1).says("the input `jump` changed no run");
    project.edit("reports/shard-2-of-2.json", "\"warnings\"", "\"other\"");
    join().exits(0);
}
