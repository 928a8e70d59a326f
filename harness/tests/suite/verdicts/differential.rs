//! Programs give the same states under samerun as in plain node, with one task a tick.

use std::process::Command;

use fastrand::Rng;

use super::*;
use crate::common::Ran;

const TICKS: u32 = 4;

/// Requires that `game.js` ends on all these runtimes as it does in node alone.
#[track_caller]
fn plays_as_in_node(project: &Project, runtimes: &str) {
    project.write("package.json", r#"{ "type": "module" }"#);
    project.write("samerun.toml", format!("[game.g]\njs = 'game.js'\n{PUSH}"));
    let mut node = Command::new(which::which("node").expect("these tests need node"));
    node.args(["plain.js", &TICKS.to_string()]).envs([("TZ", "UTC"), ("LC_ALL", "en_US.UTF-8")]);
    let expected = Ran::of(node.current_dir(project.root())).exits(0).json();
    for group in states(project, TICKS, runtimes).as_array().unwrap() {
        for (name, value) in expected.as_object().unwrap() {
            let lines = |log: &Json| log.as_array().cloned().unwrap_or_else(|| vec![log.clone()]);
            let (own, plain) = (lines(&group["state"][name]), lines(value));
            let wrong: Vec<_> =
                own.iter().zip(&plain).filter(|(own, plain)| own != plain).take(20).collect();
            assert!(own == plain, "`{name}` on {} against node: {wrong:#?}", group["runtimes"]);
        }
    }
}

/// A game that plays these programs of `fixtures/programs` side by side.
fn programs(names: &[&str]) -> Project {
    let project = Project::copy_of("harness/tests/fixtures/programs");
    let imports: String =
        names.iter().map(|name| format!("import * as {name} from './{name}.js';\n")).collect();
    project.write("game.js", format!("{imports}const programs = Object.entries({{ {} }});
        export async function init() {{
          const logs = {{}};
          for (const [name, program] of programs) {{ logs[name] = []; await program.init?.(logs[name]); }}
          return logs;
        }}
        export function step(logs) {{ for (const [name, program] of programs) program.step?.(logs[name]); }}", names.join(", ")));
    project
}

#[test]
fn jobs_timers_modules_and_dates_are_the_same_in_every_engine() {
    plays_as_in_node(&programs(&["jobs", "timers", "loading", "dates"]), &all_engines());
}

#[test]
fn an_engine_has_its_own_intl_and_crypto() {
    plays_as_in_node(&programs(&["intl", "subtle"]), "node");
}

#[test]
fn quickjs_gives_what_icu_gives_for_all_that_it_simulates() {
    plays_as_in_node(&programs(&["locales"]), "quickjs");
}

/// Modules that import each other at random, and log when they run and what they can see.
fn write_graph(project: &Project, folder: &str, is_async: bool, rng: &mut Rng) {
    let count = rng.usize(2..8);
    for own in 0..count {
        let others: Vec<usize> =
            (0..rng.usize(usize::from(own == 0)..4)).map(|_| rng.usize(..count)).collect();
        let mut text = String::from("import { log, attempt } from '../log.js';\n");
        let (mut calls, mut reads) = (String::new(), String::new());
        for (at, other) in others.iter().enumerate() {
            text +=
                &format!("import {{ describe as f{at}, value as v{at} }} from './{other}.js';\n");
            calls += &format!(", attempt(() => f{at}(depth - 1))");
            reads += &format!(", attempt(() => v{at})");
        }
        text += &format!(
            "export function describe(depth) {{ return depth ? [{own}{calls}].join('') : [{own}{reads}].join(''); }}\n"
        );
        text += &format!("log.push('{folder} starts ' + describe(2));\n");
        text += &"await null;\n".repeat(if is_async && rng.bool() { rng.usize(1..4) } else { 0 });
        if is_async && rng.u8(..25) == 0 {
            text += &format!("throw 'failure of {own}';\n");
        }
        project.write(
            &format!("{folder}/{own}.js"),
            text + &format!("export const value = 'v'; log.push('ends {own}');\n"),
        );
    }
}

#[test]
fn random_graphs_of_modules_run_in_the_order_of_the_language() {
    for is_async in [false, true] {
        let (project, mut rng) = (programs(&[]), Rng::with_seed(14));
        project.write("log.js", "export const log = [];\nexport function attempt(read) { try { return read(); } catch (error) { return error.name[0]; } }");
        let mut game = String::from("import { log } from './log.js';\n");
        for folder in (0..60).map(|number| format!("graph{number}")) {
            write_graph(&project, &folder, is_async, &mut rng);
            game += &match is_async {
                true => format!(
                    "await import('./{folder}/0.js').catch((error) => log.push(error));\nawait new Promise((done) => setTimeout(done));\n"
                ),
                false => format!("import './{folder}/0.js';\n"),
            };
        }
        project.write(
            "game.js",
            game + "export const init = () => ({ ...log });\nexport function step() {}",
        );
        plays_as_in_node(&project, "quickjs,node");
    }
}
