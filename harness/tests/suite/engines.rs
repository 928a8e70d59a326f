//! Naming and skipping engines, and what workers must live through. `runtimes.rs` has the test
//! that every runtime passes.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::Path;
use std::process::Stdio;
use std::time::Duration;

use crate::common::engines::{engines, wants};
use crate::common::{Project, Ran, repository};
use serde_json::{Value as Json, json};

const INPUT: &str = "ticks = 10\ninput = { push = 'bool' }";
const COUNTER: &str = "export const init = () => ({ ticks: 0 });
    export function step(game, input) { game.ticks += 1; /* more */ }";
const C_COUNTER: &str = r#"#include <samerun.h>
    #include <signal.h>
    #include <stdio.h>
    static int ticks;
    static void init(samerun_fields setup) { ticks = 0; }
    static void step(samerun_fields input) { ticks += 1; /* more */ }
    static void state(samerun_out *out) { samerun_put_int(out, "ticks", ticks); }
    SAMERUN_EXPORT({.name = "g", .init = init, .step = step, .state = state})"#;
const C_BUILDS: &str = r#"c = 'game.c'
    build = 'cc -DSAMERUN_PROGRAM -I"$SAMERUN_INCLUDE" game.c -o program'
    command = { program = ['./program'] }"#;

/// A game that counts ticks in JavaScript and in C. Each `step` goes on with `more`.
fn counter(declaration: &str, more: &str) -> Project {
    Project::new(&[
        ("samerun.toml", &format!("[game.g]\njs = 'game.js'\n{declaration}\n{INPUT}")),
        ("game.js", &COUNTER.replace("/* more */", more)),
        ("game.c", &C_COUNTER.replace("/* more */", more)),
    ])
}

fn write_script(project: &Project, name: &str, code: &str) {
    project.write(name, format!("#!/bin/sh\n{code}\n"));
    fs::set_permissions(project.path(name), fs::Permissions::from_mode(0o755)).unwrap();
}

fn every_engine() -> String {
    format!("--runtime quickjs,{}", engines().join(","))
}

fn names(list: &Json) -> Vec<&str> {
    list.as_array().unwrap().iter().map(|entry| entry["name"].as_str().unwrap()).collect()
}

#[test]
#[ignore = "slow: builds the five games twice"]
fn the_reference_games_agree_on_every_engine() {
    let config = fs::read_to_string(repository().join("samerun.toml")).unwrap();
    let project = Project::new(&[("samerun.toml", &config)]);
    project.edit("samerun.toml", "= \"sim", &format!("= \"{}/sim", repository().display()));
    let wasm: Vec<String> = engines().iter().map(|engine| format!("wasm@{engine}")).collect();
    let flags =
        format!("--cases 2 --no-conditions {},native,wasm,{}", every_engine(), wasm.join(","));
    let games = project.run(&format!("check --json {flags}")).exits(0).json()["games"].take();
    let counts = games.as_array().unwrap().iter().map(|game| names(&game["runtimes"]).len());
    assert_eq!(counts.collect::<Vec<_>>(), [3 + 2 * wasm.len(); 5]);
}

#[test]
fn the_wasm_build_runs_in_declared_engines() {
    let project = Project::rust("", "");
    project.write("sim/src/lib.rs", include_str!("../fixtures/conformance/game.rs"));
    let runtimes = |engines: &str| {
        let setup = "setup = { seed = 'u64', name = 'text', day = 'date', fault = ['none'] }";
        let input = "input = { dir = [0, 1], fire = 'bool', throttle = [0], mood = ['calm'] }";
        project.write(
            "samerun.toml",
            format!("[game.probe]\nrust = 'sim'\nplayers = 2\n{engines}\n{setup}\n{input}"),
        );
        let ran = project.run("check --json --cases 1 --no-conditions").exits(0);
        names(&ran.json()["games"][0]["runtimes"]).join(" ")
    };
    assert_eq!(runtimes(""), "native wasm");
    assert_eq!(runtimes("engines = ['quickjs', 'node']"), "native wasm wasm@node");
}

#[test]
fn a_game_may_await_and_use_what_a_shell_lacks() {
    let code = r#"
        const early = await new Promise((done) => queueMicrotask(() => done(1)));
        export async function init() {
          const late = await new Promise((done) => setTimeout(done, 60000, 2));
          const bytes = new TextEncoder().encode("é😀\ud800");
          const loop = { map: new Map([[1, bytes]]) };
          const copy = structuredClone(Object.assign(loop, { loop }));
          const [left, right] = [new Set([3, 1, 2]), new Set([2, 3])];
          const sets = ["union", "intersection", "difference", "symmetricDifference", "isSubsetOf", "isSupersetOf", "isDisjointFrom"];
          return {
            ticks: early + late,
            text: new TextDecoder().decode(Uint8Array.of(...copy.loop.map.get(1), 0xe2, 0x82)),
            base64: [btoa("ÿa"), atob("/2E=")],
            lists: [[3, 10, 2].toSorted(), bytes.toReversed(), [1, 2].with(-1, 5), [1, 2].toSpliced(0, 1), [1, 2, 4].findLast((n) => n < 3)],
            groups: [Object.groupBy([1, 2, 3], (n) => n % 2), Map.groupBy([1, 2, 3], (n) => n % 2)],
            sets: sets.map((method) => left[method](right)),
          };
        }
        export function step(game) { game.ticks += 1; }"#;
    let project = counter("", "");
    project.write("game.js", code);
    project.run(&format!("check --cases 2 {}", every_engine())).exits(0);
}

#[test]
fn every_engine_names_the_users_own_line() {
    let project = counter("", "");
    project.write("game.js", format!("import {{ fail }} from './lib/rules.js';\n{COUNTER}"));
    project.edit("game.js", "/* more */", "fail(game);");
    for engine in engines() {
        let check = format!("check --json --cases 1 --runtime {engine}");
        project.write("lib/rules.js", "\n\nexport function fail(game) {\n  game.no.such = 1;\n}");
        let cause = project.run(&check).only_finding()["causes"][0].take();
        assert_eq!(
            (&cause["file"], &cause["line"]),
            (&json!("lib/rules.js"), &json!(4)),
            "{engine}"
        );
        project.write("lib/rules.js", "\nexport const fail = undefined.early;");
        project.run(&check).exits(2).says("lib/rules.js:2: the game fails while loading");
        project.write("lib/rules.js", "export const fail = await new Promise(() => {});");
        // A browser stays open with nothing to wait for, and is given up for its silence.
        if !["chromium", "firefox"].contains(&&*engine) {
            project.run(&check).exits(2).says("nothing will settle");
        }
    }
}

#[test]
fn one_engine_is_compared_with_itself_under_other_flags() {
    let declared = "engines = ['node', { engine = 'node', name = 'other', path = './mine', flags = ['--expose-gc'] }]";
    let project = counter(declared, "game.gc = typeof gc;");
    write_script(&project, "mine", "exec node \"$@\"");
    let finding = project.run("check --json --cases 2").only_finding();
    assert_eq!(finding["groups"][1], json!({ "runtimes": ["other"], "value": "\"function\"" }));
    let versions = &finding["runtimes"];
    let plain = versions[0]["version"].as_str().unwrap();
    assert!(plain.starts_with("node ") && plain.contains('.'), "{plain}");
    assert_eq!(versions[1]["version"], format!("{plain} --expose-gc"));
}

#[test]
fn an_engine_that_cannot_run_a_game_is_skipped_only_if_nobody_asked_for_it() {
    for (more, reason) in
        [("WebAssembly.Module;", "has no WebAssembly"), ("process.pid;", "process")]
    {
        let project = counter("", more);
        write_script(&project, "bin/jsc", "echo no licence >&2; exit 3");
        symlink(which::which("node").unwrap(), project.path("bin/node")).unwrap();
        let run = |flags: &str| {
            Ran::of(
                project
                    .command(&format!("check --cases 2 {flags}"))
                    .env("PATH", project.path("bin")),
            )
        };
        let game = run("--json").exits(0).json()["games"][0].take();
        assert_eq!(names(&game["runtimes"]), ["node"]);
        assert_eq!(names(&game["skipped"]), ["quickjs", "jsc"]);
        run("").says(reason).says("exited with status 3");
        assert_ne!(run("--runtime quickjs").says(reason).status, 0);
        run("--runtime jsc").exits(2).says("no licence");
        run("--runtime deno").exits(2).says("deno is not on PATH; to get it");
    }
}

#[test]
fn a_program_that_breaks_the_protocol_is_an_error() {
    let hello = r#"read line; echo '@samerun ok {"protocol":1}'"#;
    let answering =
        |reply: &str| format!("{hello}; while read line; do echo '@samerun {reply}'; done");
    for (code, message) in [
        ("echo no such module >&2".into(), "no such module"),
        (hello.replace('1', "2"), "the reply to `hello` must be"),
        (answering("ok [1,"), "cannot read the reply to `init`: expected a value at byte 7"),
        (answering("absent"), "must answer `init`"),
    ] {
        let project = counter("command = { mine = ['./mine'] }", "");
        write_script(&project, "mine", &code);
        project.run("check --runtime mine").exits(2).says(message);
    }
}

#[test]
fn a_worker_that_is_killed_once_changes_no_result() {
    let project = counter(C_BUILDS, "");
    let dies = r#"if (ticks == 5 && remove("doomed") == 0) raise(SIGKILL);"#;
    project.edit("game.c", "ticks += 1;", &format!("ticks += 1; {dies}"));
    for runtime in ["native", "program"] {
        project.write("doomed", "");
        project.run(&format!("check --cases 4 --runtime quickjs,{runtime}")).exits(0);
        assert!(!project.path("doomed").exists());
    }

    let dies =
        "if (game.ticks === 5 && globalThis.process?.env.DOOMED) process.kill(process.pid, 9);";
    let project = counter("engines = ['quickjs', { engine = 'node', path = './mine' }]", dies);
    let doomed = project.path("doomed");
    let once = format!("[ $1 = main.js ] && rm {doomed:?} && export DOOMED=1\nexec node \"$@\"");
    write_script(&project, "mine", &once);
    project.write("doomed", "");
    project.run("check --cases 4").exits(0);
    assert!(!doomed.exists());

    write_script(&project, "mine", "DOOMED=1 exec node \"$@\"");
    let finding = project.run("check --json --fail-fast").only_finding();
    assert_eq!((&finding["kind"], &finding["tick"]), (&json!("crash"), &json!(5)));
    assert!(finding["message"].as_str().unwrap().contains("SIGKILL"), "{finding}");
}

/// At its own limits, each of these hangs would take a second.
#[test]
#[ignore = "slow: waits out a hundred hangs"]
fn a_game_that_hangs_in_every_case_is_searched_to_the_end() {
    let project =
        counter(&format!("{C_BUILDS}\nlimits = {{ time = '1s', work = 400_000_000 }}"), "");
    project.edit("game.js", "game.ticks += 1;", "game.ticks += 1; while (game.ticks === 1);");
    project.edit("game.c", "ticks += 1;", "for (volatile int stuck = 1; stuck;) {}");
    for runtime in ["quickjs", "node", "native", "program"] {
        let ran =
            project.run(&format!("check --json --cases 24 --no-conditions --runtime {runtime}"));
        assert_eq!(ran.json()["games"][0]["cases"], 24);
        let finding = ran.only_finding();
        assert_eq!(finding["kind"], "hang");
        assert!(finding["hits"].as_u64() > Some(12), "{finding}");
        fs::remove_dir_all(project.path("corpus")).unwrap();
    }
}

#[test]
fn wasi_is_the_same_in_engines_as_under_wasmtime() {
    if !wants("clang") {
        return;
    }
    let reads = "struct timespec wall, steady; unsigned char drawn[7];
        clock_gettime(CLOCK_REALTIME, &wall); clock_gettime(CLOCK_MONOTONIC, &steady);
        getentropy(drawn, 7); usleep(1000);
        ticks = (ticks + wall.tv_sec % 1000 + wall.tv_nsec / 1000 + steady.tv_nsec / 999 + drawn[0] + drawn[6]) % 1000003;
        ticks += !fopen(\"game.c\", \"r\") + !getenv(\"PATH\");";
    let project = counter("c = 'game.c'", reads);
    project.edit("game.c", "<signal.h>", "<time.h>\n#include <unistd.h>");
    let wasm: Vec<String> = engines().iter().map(|engine| format!("wasm@{engine}")).collect();
    project
        .run(&format!("check --cases 2 --no-conditions --runtime wasm,{}", wasm.join(",")))
        .exits(0);
}

/// The names of the live processes that work in a folder.
#[cfg(target_os = "linux")]
fn processes_in(folder: &Path) -> Vec<String> {
    let processes = fs::read_dir("/proc").unwrap().flatten().map(|entry| entry.path());
    let own = processes
        .filter(|at| fs::read_link(at.join("cwd")).is_ok_and(|cwd| cwd.starts_with(folder)));
    own.filter_map(|at| Some(fs::read_to_string(at.join("comm")).ok()?.trim().into())).collect()
}

#[test]
#[cfg(target_os = "linux")]
fn ctrl_c_leaves_whole_files_and_no_process() {
    let project = counter(C_BUILDS, "");
    project.edit("game.js", "game.ticks += 1;", "game.ticks += game.ticks === 8 ? 2 : 1;");
    fs::create_dir(project.path("tmp")).unwrap();
    let mut command = project.command(&format!("fuzz --time 5m {},native,program", every_engine()));
    command.env("TMPDIR", project.path("tmp")).stdout(Stdio::null()).stderr(Stdio::null());
    let mut fuzz = command.spawn().unwrap();
    let mut wait_until = |is_so: &dyn Fn() -> bool| {
        while !is_so() {
            assert_eq!(fuzz.try_wait().unwrap(), None);
            std::thread::sleep(Duration::from_millis(20));
        }
    };
    wait_until(&|| project.list("corpus/g/repros").iter().any(|name| name.ends_with(".json")));
    wait_until(&|| processes_in(project.root()).len() > 3);
    // SAFETY: a plain system call, aimed at this test's own child.
    unsafe { libc::kill(fuzz.id() as libc::pid_t, libc::SIGINT) };
    assert_eq!(fuzz.wait().unwrap().code(), Some(1));

    // A killed process takes a moment to go.
    let is_gone = |_| {
        std::thread::sleep(Duration::from_millis(20));
        processes_in(project.root()).is_empty()
    };
    assert!((0..500).any(is_gone), "{:?}", processes_in(project.root()));
    assert_eq!(project.list("tmp"), [""; 0]);
    for shelf in project.list("corpus/g") {
        for name in project.list(&format!("corpus/g/{shelf}")) {
            serde_json::from_str::<Json>(&project.read(&format!("corpus/g/{shelf}/{name}")))
                .unwrap();
        }
    }
}

#[test]
#[cfg(target_os = "linux")]
fn what_a_command_forked_does_not_outlive_kill_9() {
    let project = counter(&C_BUILDS.replace("'./program'", "'./wrapper'"), "");
    write_script(&project, "wrapper", "sleep 600 &\nexec ./program");
    let mut command = project.command("fuzz --time 5m --runtime program");
    let mut fuzz = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    let sleeps = |wanted: bool| {
        (0..3000).any(|_| {
            std::thread::sleep(Duration::from_millis(20));
            processes_in(project.root()).contains(&"sleep".into()) == wanted
        })
    };
    let has_forked = sleeps(true) && (0..10).all(|_| sleeps(true));
    fuzz.kill().and_then(|()| fuzz.wait()).unwrap();
    assert!(has_forked && sleeps(false));
}

#[test]
fn portable_maths_leaves_no_runtime_out_of_a_finding() {
    if wants("clang") {
        let project = counter("c = 'game.c'\nengines = ['node']", "");
        project.edit("game.js", "+= 1", "+= 2");
        project.edit("game.c", "#include <signal.h>", "");
        let found = project.run("check --cases 1 --json").only_finding();
        let again = project
            .run(&format!("replay --json --portable-math {}", found["repro"].as_str().unwrap()));
        assert_eq!(
            again.only_finding()["groups"][0]["runtimes"],
            json!(["native", "wasm", "wasm@node"])
        );
    }
}

#[test]
fn the_printed_replay_command_names_the_configuration() {
    let project = counter("engines = ['quickjs']", "if (input.push) throw new Error('pushed');");
    fs::rename(project.path("samerun.toml"), project.path("other.toml")).unwrap();
    project.write("inner/samerun.toml", "");
    for (folder, config) in
        [(".", "other.toml"), ("inner", "../other.toml"), ("inner", "../samerun.toml")]
    {
        let run = |words: &str| {
            Ran::of(project.command(words).current_dir(project.path(folder))).exits(1)
        };
        let printed = run(&format!("check --cases 8 --config {config}")).stdout;
        run(printed.lines().find_map(|line| line.split_once(" samerun ")).unwrap().1)
            .says("pushed");
        project.write("samerun.toml", project.read("other.toml"));
    }
}
