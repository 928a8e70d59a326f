//! The files in `reports/`, and `samerun report`.

mod truth;

use std::process::Command;

use crate::common::{Project, Ran};
use serde_json::{Value as Json, json};

const OUTCOME: &str = include_str!("../../fixtures/formats/outcome-1.json");
const GAME: &str = "export const init = () => ({ ship: { x: 0 } });
export function step(game, { dir }) {
  game.ship.x += Math.sin(dir * 0.49);
}
";
const INPUT: &str =
    "input = { dir = { min = -1, max = 63 }, dash = { type = \"bool\", pulse = true } }";
const HOSTILE: &str =
    "</script><script>alert(1)</script><img src=x>|`,%\n::error::../x\u{1b}[31m\u{ffff}";

fn outcome() -> Json {
    serde_json::from_str(OUTCOME).unwrap()
}

/// The fixture with hostile text for each of its names and sentences.
fn hostile_outcome() -> Json {
    fn poison(json: &mut Json) {
        match json {
            Json::String(text) => text.push_str(HOSTILE),
            Json::Array(items) => items.iter_mut().for_each(poison),
            Json::Object(members) => members
                .iter_mut()
                .filter(|(key, _)| !["verdict", "kind", "color"].contains(&key.as_str()))
                .for_each(|(_, value)| poison(value)),
            _ => {}
        }
    }
    let mut outcome = outcome();
    outcome["findings"][0]["case"]["tape"][0]["input"][HOSTILE] = json!("");
    poison(&mut outcome);
    outcome
}

fn holding(outcome: &Json) -> Project {
    let project = Project::js(INPUT, GAME);
    project.write("outcome.json", outcome.to_string());
    project
}

fn shard(index: u32, count: u32) -> Json {
    let mut outcome = outcome();
    outcome["shard"] = json!({ "index": index, "count": count });
    outcome
}

fn with_shards(shards: &[Json]) -> Project {
    let project = Project::js(INPUT, GAME);
    for (position, shard) in shards.iter().enumerate() {
        let (index, count) = (&shard["shard"]["index"], &shard["shard"]["count"]);
        project.write(
            &format!("reports/job-{position}/shard-{index}-of-{count}.json"),
            shard.to_string(),
        );
    }
    project
}

#[track_caller]
fn has(project: &Project, file: &str, texts: &[&str]) {
    let contents = project.read(file);
    texts
        .iter()
        .for_each(|text| assert!(contents.contains(text), "no {text:?} in {file}:\n{contents}"));
}

#[test]
fn an_outcome_of_format_1_opens_and_fills_every_report() {
    let project = holding(&outcome());
    assert_eq!(project.run("report outcome.json --json").exits(1).json(), outcome());
    assert_eq!(project.list("reports"), ["junit.xml", "report.html", "report.json", "summary.md"]);
    has(
        &project,
        "reports/junit.xml",
        &["failures=\"1\"", "type=\"mismatch\"", "game.js:3", "<skipped"],
    );
    has(
        &project,
        "reports/summary.md",
        &["1 finding", "at tick 3: ship.x", "changes 6 of 20 replays", "jsc was skipped"],
    );
    let page = [
        "data-line=\"3\">  game.ship.x += Math.sin",
        "10.25<mark>0000000000002</mark>",
        "Blocks of code reached",
        "Largest difference",
        "4820 → 5100",
        "title=\"tick 2: true\"",
        "7–8, 12",
        "samerun replay corpus",
    ];
    has(&project, "reports/report.html", &page);
}

#[test]
fn the_status_follows_the_verdict() {
    let mut allowed = outcome();
    allowed["findings"][0]["allowed"] = json!(true);
    let project = holding(&allowed);
    project.run("report outcome.json").exits(0);
    has(&project, "reports/junit.xml", &["failures=\"0\""]);

    let broken =
        json!({ "format": 1, "verdict": "error", "games": [], "findings": [], "error": "no node" });
    let project = holding(&broken);
    project.run("report outcome.json").exits(2).says("no node");
    has(&project, "reports/junit.xml", &["errors=\"1\""]);
    has(&project, "reports/report.html", &["no node"]);

    let empty = json!({ "format": 1, "verdict": "pass", "games": [], "findings": [] });
    holding(&empty).run("report outcome.json").exits(2).says("compared nothing");
}

#[test]
fn what_is_no_outcome_is_refused() {
    let project = holding(&json!({ "format": 2, "verdict": "pass" }));
    project.run("report").exits(2).says("run `samerun check` first");
    project.run("report outcome.json").exits(2).says("not format 2");
    project.write("case.json", include_str!("../../fixtures/formats/case-1.json"));
    project.run("report case.json").exits(2).says("no `verdict`");
    project.write("cut.json", &OUTCOME[..900]);
    project.run("report cut.json").exits(2).says("cut.json:");
    holding(&shard(0, 2)).run("report outcome.json").exits(2).says("from 1 to");
}

#[test]
fn shards_add_up_and_a_finding_is_listed_once() {
    let mut second = shard(2, 2);
    let mut other = second["findings"][0].clone();
    other["id"] = json!("another");
    second["findings"][0]["changes"] = json!(1);
    second["findings"].as_array_mut().unwrap().push(other);
    second["games"][0]["unreached"][0]["lines"] = json!([8, 9]);
    second["games"][0]["archive"][0]["bump"]["first_tick"] = json!(40);
    let joined = with_shards(&[shard(1, 2), second]).run("report --json").exits(1).json();
    let (game, findings) = (&joined["games"][0], joined["findings"].as_array().unwrap());
    assert_eq!(
        json!([game["cases"], game["ticks"], game["conditions"][0]["runs"]]),
        json!([200, 120000, 20])
    );
    assert_eq!(game["unreached"][0]["lines"], json!([8]));
    let (release, bump) = (&game["archive"][0], &game["archive"][0]["bump"]);
    assert_eq!(
        json!([release["replays"], bump["replays_changed"], bump["first_tick"]]),
        json!([40, 12, 40])
    );
    assert_eq!(
        json!([findings.len(), findings[0]["changes"], findings[0]["hits"]]),
        json!([2, 1, 14])
    );
}

#[test]
fn the_timings_of_shards_add_up() {
    let timings = |seconds: f64, warm: f64, runs: u64| json!([{ "phase": "comparing", "runtime": "node", "seconds": seconds, "warm_seconds": warm, "runs": runs }]);
    let mut shards = [shard(1, 2), shard(2, 2)];
    shards[0]["games"][0]["timings"] = timings(2.0, 1.5, 10);
    shards[1]["games"][0]["timings"] = timings(1.0, 0.25, 5);
    let joined = with_shards(&shards).run("report --json").exits(1).json();
    assert_eq!(joined["games"][0]["timings"], timings(3.0, 1.75, 15));
}

#[test]
fn shards_that_are_not_one_whole_run_are_an_error() {
    let refuses = |shards: &[Json], why| {
        let project = with_shards(shards);
        project.run("report").exits(2).says(why);
        has(&project, "reports/report.json", &["\"verdict\":\"error\"", "ship.x"]);
    };
    refuses(&[shard(1, 3), shard(3, 3)], "shard 2/3 is missing");
    refuses(&[shard(1, u32::MAX)], "4294967294 shards are missing");
    refuses(&[shard(1, 2), shard(2, 2), shard(2, 2)], "shard 2/2 is repeated");
    refuses(&[shard(1, 2), shard(2, 3)], "mismatched");
    let mut bumped = shard(2, 2);
    bumped["games"][0]["version"] = json!(3);
    refuses(&[shard(1, 2), bumped], "g version 3");
    holding(&outcome()).run("report outcome.json outcome.json").exits(2).says("repeated");
}

#[test]
fn an_earlier_join_does_not_hide_a_lost_shard() {
    let project = with_shards(&[shard(1, 2), shard(2, 2)]);
    project.run("report").exits(1);
    assert_eq!(project.run("report --json").exits(1).json()["games"][0]["cases"], 200);
    std::fs::remove_dir_all(project.path("reports/job-1")).unwrap();
    project.run("report").exits(2).says("shard 2/2 is missing");
}

#[test]
fn check_writes_reports_that_report_reads_back() {
    let project = Project::js(INPUT, GAME);
    for index in [1, 2] {
        project.run(&format!("check --cases 8 --jobs 1 --shard {index}/2")).exits(1);
    }
    let names = ["html", "json", "junit.xml", "summary.md"];
    assert_eq!(
        project.list("reports"),
        [1, 2].map(|i| names.map(|name| format!("shard-{i}-of-2.{name}"))).concat()
    );
    let joined = project.run("report --json").only_finding();
    let whole = project.run("check --cases 8 --jobs 1 --json").exits(1).json();
    assert_eq!(joined["id"], whole["findings"][0]["id"]);
    assert_eq!(project.run("report --json").exits(1).json(), whole);
    has(&project, "reports/report.html", &["class=\"blamed\" data-line=\"3\""]);
}

fn on_github(project: &Project, arguments: &str) -> Ran {
    let mut command = project.command(arguments);
    command.env("GITHUB_ACTIONS", "true").env("GITHUB_WORKSPACE", project.root());
    Ran::of(command.env("GITHUB_STEP_SUMMARY", project.path("step.md")))
}

#[test]
fn github_gets_the_summary_and_an_annotation_on_the_line() {
    let project = Project::new(&[
        ("web/samerun.toml", "[game.g]\njs = \"game.js\""),
        ("web/game.js", GAME),
        ("outcome.json", OUTCOME),
        ("step.md", "earlier\n"),
    ]);
    let ran = on_github(&project, "report outcome.json --config web --json").exits(1);
    assert!(
        ran.stderr.starts_with(
            "::error file=web/game.js,line=3,title=mismatch in g at tick 3%3A ship.x::"
        ),
        "{ran:?}"
    );
    assert_eq!((ran.stderr.lines().count(), &ran.json()["verdict"]), (1, &json!("fail")));
    assert_eq!(
        project.read("step.md"),
        format!("earlier\n{}", project.read("web/reports/summary.md"))
    );
    assert_eq!(project.run("report outcome.json --out plain").exits(1).stderr, "");
}

#[test]
fn names_stay_text() {
    let project = holding(&hostile_outcome());
    let ran = on_github(&project, "report outcome.json --json").exits(1);
    assert_eq!(ran.stderr.lines().count(), 1, "{ran:?}");
    assert_eq!(
        project.list("."),
        ["game.js", "outcome.json", "reports", "samerun.toml", "step.md"]
    );
    for file in ["report.html", "junit.xml", "summary.md"] {
        let text = project.read(&format!("reports/{file}"));
        assert!(text.contains("&lt;script&gt;alert"), "{file}");
        assert!(
            !text.contains("<script>") && !text.contains("<img") && !text.contains('\x1b'),
            "{file}"
        );
    }
    assert!(!project.read("reports/junit.xml").contains('\u{ffff}'));
    let summary = project.read("reports/summary.md");
    let row = summary.lines().find(|line| line.starts_with("| g&lt;")).unwrap();
    assert_eq!(row.replace("\\|", "").matches('|').count(), 7, "{row}");
}

/// Two implementations that part at tick 2, in a field and by a value with these names.
fn disagreeing(game: &str, field: &str, value: &str) -> Project {
    let [game, field, value] = [game, field, value].map(|text| json!(text));
    let code = |tail: &str| {
        format!(
            "export const init = () => ({{ t: 0 }});
             export function step(game, input) {{
               if (++game.t === 2 && input[{field}] === {value}) game[{field}] = {value} + '{tail}';
               if (game.t === 1 && input[{field}] === 'throw') throw new Error({value});
             }}"
        )
    };
    let config = format!(
        "[game.{game}]\njs = [\"a.js\", \"b.js\"]\nengines = [\"quickjs\"]\nticks = 4
         input = {{ {field} = [\"\", {value}] }}"
    );
    Project::new(&[("in/samerun.toml", &config), ("in/a.js", &code("a")), ("in/b.js", &code("b"))])
}

#[test]
fn names_from_a_real_game_stay_text() {
    let name = format!("../../{HOSTILE}");
    let project = disagreeing(&name, &name, &name);
    project.edit("in/samerun.toml", "[\"\", ", "[\"\", \"throw\", ");
    let mut command = project.command("check --cases 40 --config in");
    let ran = Ran::of(command.env("CLICOLOR_FORCE", "1")).exits(1).says("2 findings");
    assert!(ran.stdout.contains(r"\u{1b}[31m"), "{ran:?}");
    assert!(!ran.stdout.contains("x\x1b[31m") && !ran.stdout.contains("\n::error"), "{ran:?}");
    assert_eq!((project.list("."), project.list("in/corpus").len()), (vec!["in".into()], 1));
    for file in ["report.html", "junit.xml", "summary.md"] {
        let text = project.read(&format!("in/reports/{file}"));
        assert!(text.contains("&lt;script&gt;alert"), "{file}");
        assert!(
            !text.contains("<script>") && !text.contains("<img") && !text.contains('\x1b'),
            "{file}"
        );
    }
    let outcome = project.run("report --config in --json").exits(1).json();
    assert_eq!(outcome["games"][0]["name"], name);
    for finding in outcome["findings"].as_array().unwrap() {
        project
            .run(&format!("replay in/{} --config in", finding["repro"].as_str().unwrap()))
            .exits(1);
    }
}

#[test]
fn the_terminal_says_what_where_why_and_what_to_type() {
    let expected = "\
mismatch in g at tick 3: ship.x
  quickjs           10.25
  node              10.250000000000002   (1 ulp apart; grows to 3.1 by tick 600)
  also              ship.side: \"wall\" against \"roof\"
  cause             Math.sin(0.49) at game.js:3
  help              engines may round sin differently; use a table or portable maths
  shrunk            600 ticks and 41 inputs to 3 ticks and 2 inputs
  replay            samerun replay corpus/g/repros/ship-x-3fa91c.json
";
    holding(&outcome()).run("report outcome.json").exits(1).says(expected);

    let mut crowded = outcome();
    crowded["findings"][0]["groups"][0]["runtimes"] = json!(["native", "wasm", "quickjs"]);
    let aligned = "  native, wasm, quickjs   10.25\n  node                    10.250";
    holding(&crowded).run("report outcome.json").exits(1).says(aligned);
}

#[test]
fn json_is_one_object_of_the_promised_shape() {
    let project = disagreeing("g", "x", "on");
    project.edit("in/a.js", "game.t === 1", "!console.log('noise') && game.t === 1");
    for command in ["check --cases 20", "fuzz --cases 20 --seed 0"] {
        let ran = project.run(&format!("{command} --config in --json"));
        let outcome = ran.json();
        let (game, found) = (&outcome["games"][0], ran.only_finding());
        assert_eq!(
            json!([outcome["format"], outcome["verdict"], game["name"], game["cases"]]),
            json!([1, "fail", "g", 20])
        );
        assert!(game["ticks"].as_u64() > Some(0) && game["runtimes"][1]["version"].is_string());
        assert_eq!(game["runtimes"][1]["name"], "quickjs:b");
        let expected = json!({
            "game": "g", "kind": "mismatch", "tick": 2, "path": "x", "changes": 1, "allowed": false,
            "groups": [
                { "runtimes": ["quickjs:a"], "value": "\"ona\"" },
                { "runtimes": ["quickjs:b"], "value": "\"onb\"" },
            ],
        });
        expected
            .as_object()
            .unwrap()
            .iter()
            .for_each(|(key, value)| assert_eq!(found[key], *value));
        assert!(found["causes"].is_array());
        assert!(project.path("in").join(found["repro"].as_str().unwrap()).is_file());
    }
}

#[test]
fn json_is_that_object_on_every_error_too() {
    let project = Project::js("", "export const init = (");
    project.write("bad.toml", "[game.g]\ntick = 1");
    for (arguments, why) in [
        ("check", "game.js"),
        ("check h", "no game `h`"),
        ("check --cases many", "many"),
        ("check --runtime quickj", "did you mean `quickjs`"),
        ("fuzz --config bad.toml", "unknown key"),
        ("gate --config absent.toml", "absent.toml"),
        ("replay", "CASE"),
        ("replay absent.json", "absent.json"),
    ] {
        let mut outcome = project.run(&format!("{arguments} --json")).exits(2).json();
        let error = outcome.as_object_mut().unwrap().remove("error").unwrap();
        assert!(error.as_str().unwrap().contains(why), "{arguments}: {error}");
        assert_eq!(
            outcome,
            json!({ "format": 1, "verdict": "error", "games": [], "findings": [] })
        );
    }
}

#[test]
fn source_is_quoted_only_from_inside_the_project() {
    let project = Project::new(&[
        ("inner/samerun.toml", "[game.g]\njs = \"game.js\""),
        ("inner/game.js", "quotable"),
        ("outside.js", "private"),
    ]);
    std::os::unix::fs::symlink("../outside.js", project.path("inner/link.js")).unwrap();
    let mut outcome = outcome();
    let files = [
        json!("../outside.js"),
        json!("link.js"),
        json!(project.path("outside.js")),
        json!("game.js"),
    ];
    outcome["findings"][0]["causes"] = files.map(|file| json!({ "file": file, "line": 1 })).into();
    project.write("outcome.json", outcome.to_string());
    project.run("report outcome.json --config inner").exits(1);
    let page = project.read("inner/reports/report.html");
    assert!(page.contains("quotable") && !page.contains("private"));
}

#[test]
#[ignore = "needs `npm ci` and chromium"]
fn the_page_works_offline_and_by_keyboard_in_chromium() {
    for outcome in [outcome(), hostile_outcome()] {
        let project = holding(&outcome);
        project.run("report outcome.json").exits(1);
        in_chromium("keyboard.js", &project);
    }
}

#[track_caller]
fn in_chromium(script: &str, project: &Project) {
    let script = crate::common::repository().join("harness/tests/suite/reports").join(script);
    let ran = Ran::of(Command::new("node").arg(script).arg(project.path("reports/report.html")));
    assert_eq!(ran.status, 0, "this test needs node, `npm ci` and chromium\n{}", ran.stderr);
}
