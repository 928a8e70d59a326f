//! A newcomer's mistakes. Each exits with 2, and names its place and its cause.

use crate::common::Project;

const DECLARATION: &str = "ticks = 20\n[game.g.input]\npush = \"bool\"";
const INIT: &str = "export const init = () => ({ total: 0 });";
const STEP: &str = "export function step(game, input) { game.total += input.push; }";

fn sound() -> Project {
    Project::js(DECLARATION, &format!("{INIT}\n{STEP}"))
}

#[track_caller]
fn refused(project: &Project, command: &str, words: &[&str]) {
    let ran = project.run(&format!("{command} --json")).exits(2);
    let outcome = ran.json();
    assert_eq!(outcome["verdict"], "error");
    for told in [&ran.stderr, outcome["error"].as_str().unwrap()] {
        assert!(words.iter().all(|word| told.contains(word)), "not all of {words:?} in\n{told}");
    }
    assert!(!project.path("corpus").exists(), "a mistake is no finding");
}

#[track_caller]
fn code_is_refused(code: &str, words: &[&str]) {
    refused(&Project::js(DECLARATION, code), "check", words);
}

#[test]
fn in_the_configuration() {
    sound().run("check --cases 5").exits(0);
    for (right, wrong, place, cause) in [
        ("ticks", "tciks", "samerun.toml:4:1", "did you mean `ticks`?"),
        ("[game.g]", "[games.g]", "samerun.toml:1:2", "did you mean `game`?"),
        ("\"bool\"", "{ mni = 0, max = 3 }", "samerun.toml:6:10", "did you mean `min`?"),
        ("\"bool\"", "\"boolean\"", "samerun.toml:6", "did you mean `bool`?"),
        ("game.js", "gaem.js", "samerun.toml:2:6", "cannot find `gaem.js`"),
        ("js = \"game.js\"", "rust = \".\"", "samerun.toml:2:8", "Cargo.toml"),
        ("js = \"game.js\"", "wasm = \"game.js\"", "wasm", "not a usable wasm module"),
        ("js = \"game.js\"", "", "samerun.toml:1", "nothing to run"),
        ("= 20", "= ", "samerun.toml:4", "ticks ="),
        ("ticks", "build = \"echo no glue >&2; false\"\nticks", "build command", "\nno glue"),
    ] {
        let project = sound();
        project.edit("samerun.toml", right, wrong);
        refused(&project, "check", &[place, cause]);
    }
    refused(&Project::new(&[]), "check", &["no samerun.toml", "samerun init"]);
}

#[test]
fn in_the_exports() {
    code_is_refused(INIT, &["game.js", "does not export `step`; it exports init"]);
    code_is_refused(STEP, &["game.js", "does not export `init`"]);
    code_is_refused(&format!("{INIT}\nexport const step = 1;"), &["`step` is not a function"]);
    code_is_refused(&format!("export function init() {{}}\n{STEP}"), &["`init` returns nothing"]);
}

#[test]
fn in_a_module() {
    for (rules, place, cause) in [
        ("\nexport function size( {}", "rules.js:2", "Expected"),
        ("export let size;\nlet size;", "rules.js:2:5", "already been declared"),
        ("export const sise = 1;", "game.js:1:10", "did you mean `sise`?"),
        ("\nexport { size } from './gone.js';", "rules.js:2:22", "there is no file `./gone.js`"),
        ("export { default as size } from './level.json';", "level.json:2:1", "expected"),
        ("\nexport const size = document.body;", "rules.js:2", "document is not defined"),
    ] {
        let project = sound();
        project.write("game.js", format!("import {{ size }} from './rules.js';\n{INIT}\n{STEP}"));
        project.write("rules.js", rules);
        project.write("level.json", "[1,\n;]");
        refused(&project, "check", &[place, cause]);
    }
}

#[test]
fn in_what_step_returns() {
    for (step, cause) in [
        ("(game) => ({ ...game, total: game.total + 1 })", "Object.assign(game"),
        ("(game, input) => (input.push ? { total: 1 } : game)", "returns a new state"),
        ("async (game) => { game.total++; }", "returns a promise"),
    ] {
        code_is_refused(&format!("{INIT}\nexport const step = {step};"), &["game.js", cause]);
    }
    code_is_refused(&format!("{INIT}\nexport function step() {{}}"), &["nothing was compared"]);
}

#[test]
fn in_the_state() {
    for (value, cause, path) in [
        ("{ owner: game }", "a cycle", "`held[0].owner`"),
        ("{ done() {} }", "a function", "`held[0].done`"),
        ("new (class Dice { #seed = 1; })()", "Dice with no visible field", "`held[0]`"),
    ] {
        // It appears late, after the trial run that admits a runtime.
        let step = format!(
            "export function step(game) {{ if (++game.total > 3) game.held = [{value}]; }}"
        );
        let project = Project::js(DECLARATION, &format!("{INIT}\n{step}"));
        refused(&project, "check", &["game.js", cause, path, "`state()`", "`ignore`"]);
        project.edit("samerun.toml", "ticks", "ignore = [\"held\"]\nticks");
        project.run("check --cases 5").exits(0);
    }
}

#[test]
fn in_a_case_file() {
    let case = r#"{ "format": 1, "game": "g", "setup": { "seed": 1 }, "ticks": 5, "tape": [
{ "tick": 1, "input": { "push": true } }
] }"#;
    let project = sound();
    project.write("case.json", case);
    project.run("replay case.json").exits(0);
    for (right, wrong, place, cause) in [
        ("push", "psuh", "case.json:2", "did you mean `push`?"),
        ("true", "7", "case.json:2", "`push`"),
        ("\"tick\": 1", "\"tick\": 5", "case.json:2", "`ticks`"),
        ("\"seed\": 1", "\"seed\": -1", "case.json:1", "`seed`"),
        ("\"format\": 1", "\"format\": 9", "case.json:1", "format"),
        ("] }", "", "case.json:3", "the text ends"),
    ] {
        project.write("case.json", case.replace(right, wrong));
        refused(&project, "replay case.json", &[place, cause]);
    }
    refused(&project, "replay gone.json", &["gone.json", "No such file"]);
}
