//! Rust games, in crates of every layout.

use std::fs;

use crate::common::{Project, Ran, repository};
use crate::languages::{CHECK, CHECK_BUILDS, PUSH, path_with};

const RUST_GAME: &str = r#"
#[derive(serde::Deserialize)] pub struct Nothing {}
pub struct Game(u64);
impl samerun_sdk::Sim for Game {
    type Setup = Nothing;
    type Input = Nothing;
    fn init(_: Nothing) -> Self { Game(0) }
    fn step(&mut self, _: &Nothing) { println!("noise"); self.0 += 1; }
    fn state(&self) -> impl serde::Serialize { [self.0] }
}
samerun_sdk::export!("g" => Game);
"#;

#[test]
fn rust_on_wasi_shows_the_order_of_a_hash_set() {
    let project = Project::rust(PUSH, RUST_GAME);
    project.edit("samerun.toml", "\"sim\"", "{ path = \"sim\", wasm_target = \"wasm32-wasip1\" }");
    let check = format!("{CHECK} --runtime wasm");
    project.run(&check).exits(0);
    let any = "+= (0..999).collect::<std::collections::HashSet<u64>>().iter().next().unwrap()";
    project.edit("sim/src/lib.rs", "+= 1", any);
    project.run(&check).exits(1).says("\"ambient\"");
}

#[test]
fn a_failed_build_gives_its_place_and_cause() {
    let crate_with_typo = Project::rust(PUSH, &RUST_GAME.replace("self.0 += 1", "slef.0 += 1"));
    crate_with_typo.run(CHECK_BUILDS).exits(2).says("src/lib.rs:8").says("slef");
    crate_with_typo.run_without_tools(CHECK_BUILDS).exits(2).says("rustup.rs");
    Project::js("build = \"echo out of glue >&2; exit 1\"", "")
        .run(CHECK)
        .exits(2)
        .says("out of glue");
}

#[test]
fn a_workspace_member_keeps_its_own_settings() {
    let sdk = repository().join("sdk");
    let workspace = format!(
        "[workspace]\nresolver = '2'\nmembers = ['crates/*']\n\
         [workspace.dependencies]\nsamerun-sdk = {{ path = {sdk:?} }}\n"
    );
    let manifest = "[package]\nname = 'member-game'\nversion = '0.1.0'\nedition = '2018'\n\
        [lib]\nname = 'rules'\npath = 'rules.rs'\ncrate-type = ['staticlib', 'rlib']\n\
        [features]\ndefault = ['window']\nwindow = []\nadapter = []\nnarrow = []\n\
        [dependencies]\nsamerun-sdk.workspace = true\nserde = { version = '1', features = ['derive'] }\n";
    let step = "self.0 += if cfg!(feature = \"narrow\") { usize::BITS.into() } else { 1 }";
    let code = format!(
        "#![forbid(unsafe_code)]\n#![deny(warnings)]\n#![cfg(feature = \"adapter\")]\n\
         #[cfg(feature = \"window\")] compile_error!(\"no window here\");\n{}",
        RUST_GAME.replace("self.0 += 1", step)
    );
    let config = format!(
        "[game.g]\nrust = {{ path = '../my game/crates/the rules', default_features = false, features = ['adapter'] }}\n{PUSH}"
    );
    let project = Project::new(&[
        ("my game/Cargo.toml", &workspace),
        ("my game/.cargo/config.toml", "[build]\ntarget = 'wasm32-unknown-unknown'"),
        ("my game/crates/the rules/Cargo.toml", manifest),
        ("my game/crates/the rules/rules.rs", &code),
        ("my game/crates/the rules/src/main.rs", "compile_error!(\"only the library is built\");"),
        ("checks/samerun.toml", &config),
    ]);
    fs::copy(repository().join("Cargo.lock"), project.path("my game/Cargo.lock")).unwrap();
    let check = format!("{CHECK_BUILDS} --no-conditions --config checks/samerun.toml");
    assert_eq!(project.run(&check).exits(0).runtimes(), ["native", "wasm"]);
    project.edit("checks/samerun.toml", "'adapter'", "'adapter', 'narrow'");
    assert_eq!(project.run(&check).only_finding()["kind"], "mismatch");
    project.edit("checks/samerun.toml", "'adapter', 'narrow'", "");
    project.run(&check).exits(2).says("export!");
    project.edit("checks/samerun.toml", "/crates/the rules", "");
    project.run(&check).exits(2).says("the folder of the member");
}

#[test]
fn a_crate_that_does_not_fit_gets_advice() {
    let project = Project::rust(PUSH, RUST_GAME);
    project.edit("samerun.toml", "game.g", "game.other");
    project.run(CHECK_BUILDS).exits(2).says("`other`").says("`g`");
    project.write("sim/src/lib.rs", format!("use std::os::unix::fs as _;{RUST_GAME}"));
    project.run(CHECK_BUILDS).exits(2).says("src/lib.rs:1").says("--runtime native");
    fs::rename(project.path("sim/src/lib.rs"), project.path("sim/src/main.rs")).unwrap();
    project.run(CHECK_BUILDS).exits(2).says("in src/lib.rs");
}

#[test]
fn a_missing_target_is_added_or_named() {
    let project = Project::rust(PUSH, RUST_GAME);
    let (rustc, added) = (which::which("rustc").unwrap(), project.path("added"));
    let rustc = format!(
        "if [ \"$2\" = target-libdir ] && [ ! -e {added:?} ]; then echo /nonexistent; else exec {rustc:?} \"$@\"; fi"
    );
    let check = |rustup: &str| {
        let path = path_with(&project, &[("rustc", &rustc), ("rustup", rustup)]);
        let mut command = project.command(&format!("{CHECK} --runtime wasm --no-conditions"));
        Ran::of(command.env("PATH", path).env_remove("RUSTC"))
    };
    check("echo no network >&2; exit 1")
        .exits(2)
        .says("Install it with `rustup target add wasm32-unknown-unknown`")
        .says("no network");
    let rustup = format!("echo \"$@\" >> {added:?}");
    check(&rustup).exits(0).says("adding it with `rustup target add wasm32-unknown-unknown`");
    check(&rustup).exits(0);
    assert_eq!(project.read("added"), "target add wasm32-unknown-unknown\n");
}

#[test]
#[ignore = "slow: it builds serde for wasm with flags of its own"]
fn a_release_holds_no_path_of_this_machine_whatever_flags_are_configured() {
    let code = RUST_GAME.replace("self.0 += 1;", "self.0 += STEP + u64::from(serde_json::from_str::<u8>(std::hint::black_box(\"1\")).unwrap());");
    let project = Project::rust(PUSH, &format!("#[cfg(own_flag)] const STEP: u64 = 1;\n{code}"));
    project.edit("sim/Cargo.toml", "[workspace]", "serde_json = '1'\n[workspace]");
    project.write(
        "sim/.cargo/config.toml",
        "[target.wasm32-unknown-unknown]\nrustflags = ['--cfg', 'own_flag']",
    );
    project.run("release --cases 1 --no-conditions --runtime wasm").exits(0);
    let module = project
        .list("corpus/g/releases/1")
        .into_iter()
        .find(|name| name.ends_with(".wasm"))
        .unwrap();
    let bytes = fs::read(project.path(&format!("corpus/g/releases/1/{module}"))).unwrap();
    let text = String::from_utf8_lossy(&bytes);
    assert!(text.contains("crates/serde_json") && !text.contains("registry/src"));
}
