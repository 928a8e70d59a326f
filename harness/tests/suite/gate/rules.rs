//! Drift, bumps and refactors.

use super::*;

#[test]
fn three_percent_off_the_boss_fails_until_the_version_is_bumped_and_released() {
    let project = released(boss());
    project.write("runs.jsonl", many_runs(30));
    project.run("release --add runs.jsonl").exits(0);
    quick(&project, "gate").exits(0);
    let first = contents(&project, FIRST_RELEASE);

    weaken_boss(&project);
    let finding = quick(&project, "gate --json").only_finding();
    assert_eq!((&finding["kind"], &finding["path"]), (&json!("drift"), &json!("boss.health")));
    assert_eq!((&finding["tick"], &finding["changes"]), (&json!(3), &json!(0)));
    let sides = json!([{ "runtimes": ["quickjs"], "value": "97" }, { "runtimes": ["quickjs@v1"], "value": "100" }]);
    assert_eq!(finding["groups"], sides);
    assert_eq!(finding["causes"][0]["message"], "version 1 had `const BOSS_HEALTH = 100;`");
    quick(&project, "release").exits(1).says("is left as it was");
    quick(&project, "release --accept-shape").exits(1);

    bump(&project);
    quick(&project, "gate").exits(2).says("no release of version 2 of g");
    let report = quick(&project, "gate --allow-unreleased --json").exits(0).json();
    let effect = &report["games"][0]["archive"][0]["bump"];
    assert_eq!((&effect["first_tick"], &effect["first_path"]), (&json!(3), &json!("boss.health")));
    for key in ["replays_changed", "scores_changed", "ranks_changed"] {
        assert!(effect[key].as_u64().unwrap() > 0, "{effect}");
    }
    assert!(project.list("corpus/g/repros").is_empty());
    assert_eq!(project.list("corpus/g/retired").len(), 1);

    quick(&project, "release").exits(0).says("released version 2");
    let report = quick(&project, "gate --json").exits(0).json();
    assert_eq!(report["games"][0]["archive"][0]["replays"], replay_count(&project));
    assert_eq!(report["games"][0]["archive"][1]["version"], 2);
    assert_eq!(contents(&project, FIRST_RELEASE), first);
}

#[test]
fn a_change_that_no_archived_replay_reaches_is_found_by_the_search() {
    let project = boss();
    project.edit(
        "samerun.toml",
        "lane = { min = 0, max = 3 }",
        "lane = { min = 0, max = 3 }, spell = { min = 0, max = 40, pulse = true }",
    );
    let project = released(project);
    let combination = "{ hit, lane, spell }) {\n  if (spell === 23 && game.lane === 2) if (lane === 1) if (hit) game.score += 7;";
    project.edit("game.js", "{ hit, lane }) {", combination);
    let ran = project.run("gate --json");
    assert!(!ran.stdout.contains("archived replays changed"));
    let finding = ran.only_finding();
    assert_eq!((&finding["kind"], &finding["path"]), (&json!("drift"), &json!("score")));
    assert_eq!((&finding["tick"], &finding["changes"]), (&json!(2), &json!(2)));
}

#[test]
fn a_difference_that_heals_before_the_end_is_drift() {
    let project = released(boss());
    project.edit("game.js", "game.lane = lane;", "game.lane = game.tick === 1 ? lane + 1 : lane;");
    let finding = quick(&project, "gate --json").only_finding();
    assert_eq!((&finding["tick"], &finding["path"]), (&json!(1), &json!("lane")));
}

#[test]
fn each_edit_that_changes_a_rule_is_one_finding_that_names_its_line() {
    let project = released(boss());
    project.edit("game.js", "game.tick += 1;", "game.tick++;");
    project.edit("game.js", "game.lane = lane;", "game.lane = lane;\n  if (lane === 1) game.power += 1; else if (lane === 2) game.score += 1;");
    project.edit("game.js", "health -= game.power", "health -= game.power + 1");
    let report = project.run("gate --cases 60 --no-conditions --json").exits(1).json();
    let place = |finding: &Json| {
        format!("{}:{}", finding["causes"][0]["file"], finding["causes"][0]["line"])
    };
    let mut places: Vec<String> =
        report["findings"].as_array().unwrap().iter().map(place).collect();
    places.sort();
    assert_eq!(places, ["\"game.js\":12", "\"game.js\":8"]);
}

#[test]
fn a_new_crash_is_one_finding() {
    let project = released(boss());
    project.edit(
        "game.js",
        "game.lane = lane;",
        "game.lane = lane;\nif (game.tick === 2) throw new Error('oh');",
    );
    assert_eq!(quick(&project, "gate --json").only_finding()["kind"], "crash");
}

#[test]
fn a_crash_that_is_gone_is_drift() {
    let project = boss();
    let throw = "if (lane === 2) throw new Error('no such lane');";
    project.edit("game.js", "game.lane = lane;", &format!("game.lane = lane;\n{throw}"));
    let allow = "\nallow = [{ kind = \"crash\", reason = \"known\" }]";
    project.edit("samerun.toml", "ticks = 60", &format!("ticks = 60{allow}"));
    let project = released(project);
    project.edit("game.js", throw, "");
    project.edit("samerun.toml", allow, "");
    let finding = quick(&project, "gate --json").only_finding();
    assert_eq!((&finding["kind"], &finding["tick"]), (&json!("drift"), &json!(1)));
    project.run(&format!("replay {}", finding["repro"].as_str().unwrap())).exits(1);
}

#[test]
fn a_refactor_passes() {
    let project = released(boss());
    let before = contents(&project, "corpus");
    project.write("limits.js", "export const least = (a, b) => (a < b ? a : b);");
    project.edit("game.js", "Math.min", "least");
    project.edit("game.js", "const BOSS", "import { least } from './limits.js';\nconst BOSS");
    project.edit("game.js", "tick: 0, lane: 0", "lane: 0, tick: 0");
    let (hit, lane) = (r#"hit = { type = "bool", pulse = true }"#, "lane = { min = 0, max = 3 }");
    project.edit("samerun.toml", &format!("{hit}, {lane}"), &format!("{lane}, {hit}"));
    quick(&project, "gate").exits(0).says("searched against quickjs@v1 in 12 cases");
    quick(&project, "release").exits(0).says("already released");
    assert_eq!(contents(&project, "corpus"), before);
}

#[test]
fn a_bump_that_changes_nothing_is_pointed_out() {
    let project = released(boss());
    bump(&project);
    quick(&project, "gate --allow-unreleased").exits(0).says("changes nothing");
}

#[test]
fn a_changed_declaration_is_drift_and_a_bump_may_change_it() {
    let project = released(boss());
    project.edit("samerun.toml", "max = 3", "max = 1");
    let finding = quick(&project, "gate --json").only_finding();
    assert_eq!(finding["causes"][0]["class"], "declaration");
    bump(&project);
    quick(&project, "release").exits(0).says("input `lane` was");
    quick(&project, "gate").exits(0);
}

#[test]
fn ignoring_a_field_does_not_hide_its_drift() {
    let project = released(boss());
    weaken_boss(&project);
    project.edit("samerun.toml", "ticks = 60", "ticks = 60\nignore = [\"boss\", \"score\"]");
    assert_eq!(quick(&project, "gate --json").only_finding()["path"], "boss.health");
    quick(&project, "release --accept-shape").exits(1);
}

#[test]
fn a_game_with_an_open_finding_is_not_released() {
    let project = boss();
    project.edit(
        "game.js",
        "game.lane = lane;",
        "if (lane === 2) throw new Error('no such lane');",
    );
    quick(&project, "release").exits(1).says("not released");
    assert!(project.list("corpus/g/releases").is_empty());
    project.edit(
        "samerun.toml",
        "ticks = 60",
        "ticks = 60\nallow = [{ kind = \"crash\", reason = \"known\" }]",
    );
    quick(&project, "release").exits(0);
    quick(&project, "gate").exits(0);
}

#[test]
fn a_drift_repro_is_replayed_and_shrunk_against_the_frozen_build() {
    let project = released(boss());
    weaken_boss(&project);
    let repro = quick(&project, "gate --json").only_finding()["repro"].as_str().unwrap().to_owned();
    let finding = project.run(&format!("replay {repro} --json")).only_finding();
    assert_eq!((&finding["kind"], &finding["path"]), (&json!("drift"), &json!("boss.health")));
    assert_eq!(finding["causes"][0]["line"], 1);
    project.run(&format!("replay {repro} --at 3")).exits(1).says("state at tick 3 on quickjs@v1");
    project.write("long.json", project.read(&repro).replace("\"ticks\": 3", "\"ticks\": 50"));
    assert_eq!(project.run("shrink long.json --json").only_finding()["case"]["ticks"], 3);

    project.write("game.js", BOSS);
    project.run(&format!("replay {repro}")).exits(0).says("quickjs@v1");
    quick(&project, "gate").exits(0);
}

#[test]
fn a_rust_game_is_frozen_as_wasm_without_this_machine_s_paths() {
    let code = r#"#[derive(serde::Serialize)]
        struct Game { tick: u32, health: u32 }
        #[derive(serde::Deserialize)]
        struct Input { hit: bool }
        impl samerun_sdk::Sim for Game {
            type Setup = serde::de::IgnoredAny;
            type Input = Input;
            fn init(_: Self::Setup) -> Self { Game { tick: 0, health: 100 } }
            fn step(&mut self, input: &Input) {
                self.tick += 1;
                if input.hit { self.health = self.health.saturating_sub(10) }
            }
            fn state(&self) -> impl serde::Serialize { self }
        }
        samerun_sdk::export!("g" => Game);"#;
    let project = released(Project::rust("ticks = 60\ninput = { hit = \"bool\" }", code));
    let frozen = contents(&project, FIRST_RELEASE);
    assert_eq!(frozen.keys().filter(|name| name.ends_with(".wasm")).count(), 1);
    assert!(
        frozen.values().all(|bytes| !String::from_utf8_lossy(bytes).contains("/registry/src/"))
    );
    quick(&project, "gate").exits(0).says("the same bytes as wasm@v1");
    project.edit("sim/src/lib.rs", "saturating_sub(10)", "saturating_sub(11)");
    let finding = quick(&project, "gate --json").only_finding();
    assert_eq!(
        (&finding["kind"], &finding["path"], &finding["tick"]),
        (&json!("drift"), &json!("health"), &json!(1))
    );
}

/// The boss game with a crash that is allowed, from this score on.
fn crashing_from(score: u32) -> String {
    BOSS.replace(
        "  game.lane = lane;",
        &format!("  game.lane = lane;\n  if (game.score > {score}) throw new Error('too rich');"),
    )
}

#[test]
fn an_allowed_crash_that_moves_is_drift() {
    let allow = "allow = [{ kind = 'crash', message = 'too rich', reason = 'known' }]";
    let project = released(Project::js(&format!("{allow}\n{DECLARATION}"), &crashing_from(150)));
    project.write("game.js", format!("// Only a comment is new.\n{}", crashing_from(150)));
    quick(&project, "gate").exits(0);
    for score in [10, 100_000] {
        project.write("game.js", crashing_from(score));
        let findings = quick(&project, "gate --json").exits(1).json()["findings"].take();
        let open = findings.as_array().unwrap().iter().filter(|own| own["allowed"] == false);
        assert_eq!(open.map(|own| own["kind"].clone()).collect::<Json>(), json!(["drift"]));
    }
}

#[test]
fn an_allowed_invariant_hides_no_drift() {
    let allow = "allow = [{ kind = 'invariant', message = 'too soon', reason = 'known' }]";
    let code = format!("{BOSS}export const invariant = (game) => game.tick < 2 || 'too soon';");
    let project = released(Project::js(&format!("{allow}\n{DECLARATION}"), &code));
    quick(&project, "gate").exits(0);
    weaken_boss(&project);
    quick(&project, "gate").exits(1).says("drift in g at tick 3: boss.health");
}
