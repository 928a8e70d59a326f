//! Other platforms, and the program that a game is built as for them.

use super::*;
use crate::common::Ran;

const ARM: &str = "aarch64-unknown-linux-gnu";
const CHECK: &str = "check --json --cases 8 --no-conditions";

#[test]
#[ignore = "needs qemu and GCC for aarch64"]
fn an_installed_platform_joins_a_plain_check_and_a_gate_only_once_declared() {
    let project = c_game("game.c", "", "static char speed;", "speed = dx;\n value += speed;");
    let finding_targets =
        |arguments| Ran::of(project.command(arguments).env_remove("SAMERUN_FIND_TARGETS"));
    finding_targets("gate --allow-unreleased --cases 8 --no-conditions").exits(0);
    let finding = finding_targets("check --json --cases 40 --no-conditions").only_finding();
    assert!(
        finding["groups"][1]["runtimes"].as_array().unwrap().contains(&ARM.into()),
        "{finding}"
    );
    assert_names(&project, &finding, "char-sign", "game.c", "value += speed");
    project.edit("samerun.toml", "ticks =", &format!("targets = ['{ARM}']\nticks ="));
    project.run("gate --allow-unreleased --cases 8 --no-conditions").exits(1).says(ARM);
}

#[test]
fn a_target_that_cannot_be_had_is_refused_with_the_cure() {
    let with = |targets: &str| c_game("game.c", &format!("targets = [{targets}]"), "", "");
    with("'arm'").run(CHECK).exits(2).says("a target is a triple");
    with("'m68k-unknown-linux-gnu'")
        .run(&format!("{CHECK} --runtime m68k-unknown-linux-gnu"))
        .exits(2)
        .says("knows no emulator");
    with(&format!("'{ARM}'"))
        .run_without_tools(&format!("{CHECK} --runtime {ARM}"))
        .exits(2)
        .says("apt install g++-aarch64-linux-gnu qemu-user");
    Project::js("targets = ['a-b']", "").run(CHECK).exits(2).says("`targets` needs `rust` or `c`");
}

/// Every kind of value, both ways.
const ECHO: &str = r#"
use serde::{Deserialize, Serialize};
#[derive(Deserialize, Serialize, Clone)] pub struct Setup { wide: u64, name: String }
#[derive(Deserialize, Serialize, Clone)] pub struct Input { stick: f64, words: Vec<String>, raw: Vec<u8>, on: bool }
#[derive(Serialize)] pub struct Game { setup: Setup, last: Option<Input>, odd: [f32; 3], big: i128, by_id: std::collections::BTreeMap<i8, ()>, ticks: u8 }
impl samerun_sdk::Sim for Game {
    type Setup = Setup;
    type Input = Input;
    fn init(setup: Setup) -> Self { Game { setup, last: None, odd: [f32::NAN, f32::NEG_INFINITY, 1e30], big: i128::MIN, by_id: [(-1, ())].into(), ticks: 0 } }
    fn step(&mut self, input: &Input) { (self.last, self.ticks) = (Some(input.clone()), self.ticks + 1) }
    fn state(&self) -> impl Serialize { self }
    fn over(&self) -> bool { self.ticks == 30 }
}
samerun_sdk::export!("g" => Game);
"#;
const ECHOED: &str = "ticks = 40\nsetup = { wide = 'u64', name = 'text' }\ninput = { stick = { min = -1.0, max = 1.0 }, words = { list = 'text', max = 3 }, raw = { type = 'bytes', max = 4 }, on = 'bool' }";

#[test]
fn a_rust_game_is_a_program_by_a_runner_and_by_its_own_main() {
    let host = format!("{}-unknown-linux-gnu", std::env::consts::ARCH);
    let declaration = format!(
        "targets = [{{ target = '{host}', name = 'run', runner = ['env'], cc = 'cc' }}]
build = 'cargo build --quiet --release --bins --manifest-path sim/Cargo.toml --target {host} --target-dir $SAMERUN_TARGET_DIR && cp $SAMERUN_TARGET_DIR/{host}/release/own-main .'
command = {{ own = ['./own-main'] }}\n{ECHOED}"
    );
    let project = Project::rust(&declaration, ECHO);
    project.write("sim/src/bin/own-main.rs", ECHO.replace("export!", "program!"));
    let ran =
        project.run("check --json --cases 24 --no-conditions --runtime native,run,own").exits(0);
    assert_eq!(ran.runtimes(), ["native", "own", "run"]);
    project.edit(
        "sim/src/lib.rs",
        "(self.last, self.ticks) =",
        "assert!(self.ticks < 3);\n(self.last, self.ticks) =",
    );
    let finding =
        project.run("check --json --cases 4 --no-conditions --runtime run").only_finding();
    assert_names(&project, &finding, "crash", "sim/src/lib.rs", "assert!");
}
