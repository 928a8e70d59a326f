//! One conformance test that every runtime passes. `common/engines.rs` says which of them run.

use crate::common::engines::{announce, engines, wants};
use crate::common::{Project, repository};
use serde_json::{Value as Json, json};

fn fixture(name: &str) -> String {
    std::fs::read_to_string(repository().join("harness/tests/fixtures/conformance").join(name))
        .unwrap()
}

/// One of the conformance game's four versions, and how a project names it.
struct Subject {
    project: Project,
    file: &'static str,
    sources: String,
}

impl Subject {
    fn new(project: Project, file: &'static str, sources: &str) -> Self {
        project.write(file, fixture(&format!("game.{}", file.rsplit('.').next().unwrap())));
        project.write("reference.js", fixture("game.js"));
        Self { project, file, sources: sources.into() }
    }

    fn of(file: &'static str, sources: &str) -> Self {
        Self::new(Project::new(&[]), file, sources)
    }

    fn rust() -> Self {
        Self::new(Project::rust("", ""), "sim/src/lib.rs", "rust = 'sim'")
    }

    /// Declares one game for each fault, named after it.
    fn declare(&self, faults: &[&str], more: &str) {
        let game = |fault: &&str| {
            let limits = match *fault {
                "huge" => "time = '20s'",
                "hang" => "time = '400ms', work = 100_000_000",
                _ => "memory_mib = 16",
            };
            format!(
                "[game.{fault}]\n{}\n{more}\nexport = 'probe'\nticks = 20\nplayers = 2
                limits = {{ {limits} }}
                setup = {{ seed = 'u64', name = 'text', day = 'date', fault = ['{fault}'] }}
                [game.{fault}.input]
                dir = {{ min = -1, max = 3, default = -1 }}
                fire = {{ type = 'bool', pulse = true }}
                throttle = {{ min = 0.0, max = 1.0 }}
                mood = ['calm', 'wild']\n",
                self.sources,
            )
        };
        self.project.write("samerun.toml", faults.iter().map(game).collect::<String>());
        let _ = std::fs::remove_dir_all(self.project.path("corpus"));
    }

    /// Puts the game's own runtime beside the JavaScript version on QuickJS.
    fn declare_with_reference(&self, faults: &[&str]) {
        self.declare(faults, if self.is("js") { "" } else { "js = 'reference.js'" });
    }

    fn is(&self, extension: &str) -> bool {
        self.file.rsplit('.').next() == Some(extension)
    }

    fn write_case(&self, fault: &str, ticks: u32) {
        let tape = json!([
            { "tick": 0, "input": { "dir": 2, "throttle": 0.5 } },
            { "tick": 1, "player": 1, "input": { "fire": true, "mood": "wild" } },
            { "tick": 2, "input": { "dir": 0 } },
        ]);
        let setup = json!({ "seed": u64::MAX.to_string(), "name": NAME, "day": "2024-02-29", "fault": fault });
        let tape = &tape.as_array().unwrap()[..3.min(ticks as usize)];
        let case =
            json!({ "format": 1, "game": fault, "setup": setup, "ticks": ticks, "tape": tape });
        self.project.write("case.json", case.to_string());
    }
}

const NAME: &str = "é😀 \"q\"\\\n\u{2028}@samerun ok";

fn conform(subject: &Subject, runtime: &str) {
    plays_a_case_as_written(subject, runtime);
    agrees_and_passes_every_condition(subject, runtime);
    shows_what_conditions_look_for(subject, runtime);
    makes_each_failure_a_minimized_finding(subject, runtime);
    carries_a_large_state(subject, runtime);
    announce(&format!("conforms: {} on {runtime}", subject.file));
}

fn plays_a_case_as_written(subject: &Subject, runtime: &str) {
    subject.declare(&["none"], "");
    subject.write_case("none", 20);
    let at = |tick: u32| {
        let ran = subject
            .project
            .run(&format!("replay case.json --json --at {tick} --runtime {runtime}"));
        let mut game = ran.exits(0).json()["games"][0].take();
        assert_eq!(game["runtimes"][0]["name"], runtime);
        let version = game["runtimes"][0]["version"].as_str().unwrap();
        assert!(
            subject.sources.contains("command") || version.contains(char::is_numeric),
            "{version}"
        );
        game["states"][0].take()
    };
    let state = json!({
        "seed": u64::MAX.to_string(), "name": NAME, "day": "2024-02-29",
        "ticks": 3, "total": 198, "level": 0.328125, "wild": true, "trail": [200, 198],
    });
    assert_eq!(at(3), json!({ "runtimes": [runtime], "tick": 3, "over": false, "state": state }));
    let last = at(20);
    assert_eq!((&last["tick"], &last["over"]), (&json!(12), &json!(true)), "{runtime}");
}

/// With no conditions, `leak` passes only if every run starts afresh. `flood` prints as it plays.
fn agrees_and_passes_every_condition(subject: &Subject, runtime: &str) {
    subject.declare_with_reference(&["none", "leak", "flood"]);
    let check =
        |arguments: &str| subject.project.run(&format!("check --json {arguments}")).exits(0);
    let compared = check(&format!("--cases 8 --no-conditions --runtime quickjs,{runtime}"));
    assert!(!compared.stderr.contains("@noise"), "{runtime}");
    assert_eq!(compared.json()["games"][2]["cases"], 8);
    let alone = check(&format!("none --cases 3 --runtime {runtime}")).json();
    for name in ["repeat", "leak", "restore", "rollback", "render"] {
        let conditions = alone["games"][0]["conditions"].as_array().unwrap();
        let condition = conditions.iter().find(|condition| condition["name"] == name).unwrap();
        assert!(condition["runs"].as_u64() > Some(0), "{runtime}: {condition}");
    }
}

/// Each fault's one finding.
fn findings(subject: &Subject, runtime: &str, faults: &[&str], flags: &str) -> Vec<Json> {
    subject.declare(faults, "");
    let ran = subject.project.run(&format!("check --json --runtime {runtime} {flags}"));
    let findings = ran.exits(1).json()["findings"].as_array().unwrap().clone();
    let games: Vec<&Json> = findings.iter().map(|finding| &finding["game"]).collect();
    assert_eq!(games, faults, "{runtime}");
    findings
}

fn shows_what_conditions_look_for(subject: &Subject, runtime: &str) {
    let findings = findings(subject, runtime, &["leak", "forget", "render"], "--cases 3");
    for (finding, kind) in findings.iter().zip(["leak", "restore", "render"]) {
        assert_eq!(
            (&finding["kind"], &finding["path"]),
            (&json!(kind), &json!("total")),
            "{runtime}"
        );
    }
}

fn makes_each_failure_a_minimized_finding(subject: &Subject, runtime: &str) {
    let is_c_program = subject.is("c") && runtime == "program";
    let mut expected = vec![
        ("throw", "crash", "planted"),
        ("rule", "invariant", "the level is negative"),
        ("hang", "hang", "did not return"),
        ("memory", "crash", "memory limit of 16 MiB"),
        ("stack", "crash", if is_c_program { "SIGSEGV" } else { "stack|recursion" }),
    ];
    if !subject.is("js") {
        expected.push(("abort", "crash", "SIGABRT|unreachable"));
        expected.push(("segfault", "crash", "SIGSEGV|out of bounds"));
    }
    if subject.is("c") {
        expected.push(("trap", "crash", "SIGILL|SIGTRAP|unreachable"));
    }
    let faults: Vec<&str> = expected.iter().map(|(fault, ..)| *fault).collect();
    let findings = findings(subject, runtime, &faults, "--cases 4 --no-conditions");
    for (finding, (fault, kind, words)) in findings.iter().zip(expected) {
        let message = finding["message"].as_str().unwrap().to_lowercase();
        let seen = (&finding["kind"], &finding["tick"], &finding["changes"]);
        assert_eq!(seen, (&json!(kind), &json!(3), &json!(1)), "{fault} on {runtime}: {message}");
        let says = |word: &str| message.contains(&word.to_lowercase());
        assert!(words.split('|').any(says), "{fault} on {runtime}: {message}");
        assert_eq!(finding["runtimes"][0]["name"], runtime);
    }
    if !subject.is("c") {
        let code = subject.project.read(subject.file);
        let line = code.lines().position(|line| line.contains("planted")).unwrap() + 1;
        let cause = &findings[0]["causes"][0];
        assert_eq!(
            (&cause["file"], &cause["line"]),
            (&json!(subject.file), &json!(line)),
            "{runtime}"
        );
    }
}

fn carries_a_large_state(subject: &Subject, runtime: &str) {
    subject.declare_with_reference(&["huge"]);
    subject.write_case("huge", 1);
    let ran =
        subject.project.run(&format!("replay case.json --json --at 1 --runtime quickjs,{runtime}"));
    let states = ran.exits(0).json()["games"][0]["states"].take();
    assert_eq!(states.as_array().unwrap().len(), 1, "{runtime}");
    assert_eq!(states[0]["state"]["name"].as_str().unwrap().len(), 10_000_000, "{runtime}");
}

#[test]
fn rust_conforms_natively_and_as_wasm() {
    let subject = Subject::rust();
    conform(&subject, "native");
    conform(&subject, "wasm");
}

#[test]
#[ignore = "slow: half a minute for each engine"]
fn rust_conforms_as_wasm_in_engines() {
    let subject = Subject::rust();
    engines().iter().for_each(|engine| conform(&subject, &format!("wasm@{engine}")));
}

#[test]
fn javascript_conforms_in_every_engine() {
    let subject = Subject::of("game.js", "js = 'game.js'");
    conform(&subject, "quickjs");
    engines().iter().for_each(|engine| conform(&subject, engine));
}

#[test]
fn c_conforms_natively_and_as_a_program() {
    let sources = r#"c = 'game.c'
        build = 'cc -O2 -DSAMERUN_PROGRAM -I"$SAMERUN_INCLUDE" game.c -o program'
        command = { program = ['./program'] }"#;
    conform(&Subject::of("game.c", "c = 'game.c'"), "native");
    conform(&Subject::of("game.c", sources), "program");
}

#[test]
fn c_conforms_as_wasm_with_wasi() {
    if wants("clang") {
        let subject = Subject::of("game.c", "c = 'game.c'");
        conform(&subject, "wasm");
        conform(&subject, "wasm@node");
    }
}

#[test]
fn python_conforms() {
    if wants("python") {
        let subject =
            Subject::of("game.py", "command = { python = ['python3', 'samerun.py', 'game.py'] }");
        let example = Project::copy_of("examples/python");
        subject.project.write("samerun.py", example.read("samerun.py"));
        conform(&subject, "python");
        example.run("check --cases 10").exits(0);
    }
}
