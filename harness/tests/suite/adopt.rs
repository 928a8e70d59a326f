//! A newcomer's first commands: `init` and `doctor`, and the manners of the command line.

use std::fs;
use std::path::Path;
use std::process::Command;

use crate::common::{Project, Ran, repository};
use serde_json::{Value as Json, json};

const CHECK: &str = "check --json --cases 10 --jobs 1";

#[test]
fn the_js_template_passes_with_no_tool_installed() {
    assert_eq!(Project::template("js").run_without_tools(CHECK).exits(0).runtimes(), ["quickjs"]);
}

#[test]
#[ignore = "needs clang, lld and wasi-libc"]
fn the_three_templates_pass_and_are_one_game() {
    let (rust, c) = (Project::template("rust"), Project::template("c"));
    let js = Project::template("js");
    for project in [rust, c] {
        project.write("game.js", js.read("game.js"));
        project.edit("samerun.toml", "version = 1", "js = \"game.js\"\nengines = [\"quickjs\"]");
        assert_eq!(project.run(CHECK).exits(0).runtimes(), ["native", "quickjs", "wasm"]);
    }
}

#[test]
fn the_rust_template_carries_the_whole_sdk() {
    fn compare(original: &Path, copy: &Path) {
        for entry in fs::read_dir(original).unwrap().map(Result::unwrap) {
            let copy = copy.join(entry.file_name());
            if entry.path().is_dir() {
                compare(&entry.path(), &copy);
            } else {
                assert!(fs::read(entry.path()).ok() == fs::read(&copy).ok(), "{copy:?} differs");
            }
        }
    }
    let project = Project::template("rust");
    compare(&repository().join("sdk/src"), &project.path("samerun-sdk/src"));
    compare(&repository().join("sdk/derive/src"), &project.path("samerun-sdk/derive/src"));
}

#[test]
fn init_writes_nothing_where_it_would_overwrite() {
    for (template, obstacle) in [("js", "game.js"), ("rust", "samerun-sdk"), ("c", "samerun.toml")]
    {
        let project = Project::new(&[(obstacle, "mine")]);
        project.run(&format!("init --template {template}")).exits(2).says(obstacle);
        assert_eq!(project.list("."), [obstacle]);
        assert_eq!(project.read(obstacle), "mine");
    }
}

#[test]
fn init_leaves_a_gitignore_alone_and_says_what_it_lacks() {
    let project = Project::new(&[("app/.gitignore", "/node_modules\r\n")]);
    let written = project.run("init app --json").exits(0).json();
    assert_eq!(written["to_ignore"], json!([".samerun/", "reports/"]));
    assert_eq!(project.read("app/.gitignore"), "/node_modules\r\n");
    assert!(project.path("app/game.js").exists());
}

#[test]
fn doctor_says_what_is_there_and_how_to_get_the_rest() {
    let project = Project::new(&[]);
    let entry = |report: &Json, list: &str, name: &str| {
        report[list].as_array().unwrap().iter().find(|entry| entry["name"] == name).unwrap().clone()
    };
    let bare = project.run_without_tools("doctor --json").exits(0).json();
    assert_eq!(entry(&bare, "runtimes", "quickjs")["found"], true);
    for missing in [entry(&bare, "runtimes", "node"), entry(&bare, "tools", "cargo")] {
        assert!(missing["found"] == false && missing["how_to_get"].is_string(), "{missing}");
    }
    project.run_without_tools("doctor").exits(0).says("apt install clang lld");
    let cargo = entry(&project.run("doctor --json").exits(0).json(), "tools", "cargo");
    assert!(cargo["version"].as_str().unwrap().starts_with("cargo 1."), "{cargo}");
}

#[test]
fn the_version_and_the_completions_need_no_project() {
    let nowhere = Project::new(&[]);
    let version = nowhere.run("--version").exits(0).stdout;
    assert_eq!(version, format!("samerun {}\n", env!("CARGO_PKG_VERSION")));
    for shell in ["zsh", "fish", "powershell", "elvish"] {
        nowhere.run(&format!("completions {shell}")).exits(0).says("no-conditions");
    }
    nowhere.write("completions", nowhere.run("completions bash").exits(0).stdout);
    let script = ". ./completions; COMP_WORDS=(samerun check --no-c); COMP_CWORD=2\n\
                  _samerun samerun --no-c check; echo \"${COMPREPLY[@]}\"";
    let completed = Ran::of(Command::new("bash").args(["-c", script]).current_dir(nowhere.root()));
    assert_eq!(completed.exits(0).stdout, "--no-conditions\n");
}

/// A project with one finding.
fn failing() -> Project {
    Project::copy_of("harness/tests/fixtures/cases/forgotten-charge")
}

const FIND: &str = "check --cases 20 --jobs 1 --runtime quickjs";

#[test]
fn only_a_terminal_gets_colour_and_a_bar() {
    let project = failing();
    let piped = project.run(FIND).exits(1);
    assert!(!format!("{}{}", piped.stdout, piped.stderr).contains(['\x1b', '\r']), "{piped:?}");
    let on_terminal = |no_color: &str| {
        let mut script = Command::new(which::which("script").expect("this test needs `script`"));
        let check = format!("{:?} {FIND}", env!("CARGO_BIN_EXE_samerun"));
        script.args(["--quiet", "--return", "--command", &check, "/dev/null"]).env_clear();
        script.current_dir(project.root()).envs([("TERM", "xterm"), ("NO_COLOR", no_color)]);
        Ran::of(&mut script).exits(1).says("restore").stdout
    };
    // The codes that set a style end in `m`. Others move the cursor.
    let is_styled = |text: &str| {
        let ends =
            text.split("\x1b[").skip(1).map(|code| code.chars().find(char::is_ascii_alphabetic));
        ends.flatten().any(|end| end == 'm')
    };
    assert!(is_styled(&on_terminal("")));
    assert!(!is_styled(&on_terminal("1")));
}

#[test]
fn a_closed_pipe_changes_no_exit_status() {
    let project = failing();
    let json = format!("{FIND} --json");
    for (arguments, status) in [
        (FIND, 1),
        (&json, 1),
        ("check nonesuch", 2),
        ("doctor", 0),
        ("completions bash", 0),
        ("init new", 0),
        ("--help", 0),
    ] {
        let (_, closed) = std::io::pipe().unwrap();
        let mut command = project.command(arguments);
        let ended = command.stdout(closed.try_clone().unwrap()).stderr(closed).status().unwrap();
        assert_eq!(ended.code(), Some(status), "{arguments}");
    }
}
