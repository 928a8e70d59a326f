//! A report says what happened, and no more, whatever has become of the project since.

use serde_json::{Value as Json, json};

use super::{has, in_chromium};
use crate::common::Project;

/// `more` runs in each tick. Of the shapes, one is far off, one differs unseen, and one is covered.
fn script(more: &str) -> String {
    format!(
        "export const init = () => ({{ t: 0, x: 20, noise: 0 }});
export function step(game, {{ dir, dash }}) {{
  game.t++;
  {more}
}}
export const draw = ({{ x }}) => [
  {{ kind: 'rect', x: 0, y: 0, w: 100 + x * 1e-9, h: 60, color: '#000000' }},
  {{ kind: 'circle', x, y: 50, r: 2, color: '#ffffff' }},
  {{ kind: 'rect', x: 0, y: 40, w: 100, h: 20, color: '#008000' }},
  {{ kind: 'circle', x, y: 15, r: 5, color: '#00ffff' }},
  {{ kind: 'circle', x: 1e9, y: 0, r: 5, color: '#ffffff' }},
];"
    )
}

/// Five sound games with scripts of their own, then one that parts and one whose port crashes.
fn many_games() -> Project {
    let project = Project::new(&[]);
    let faults = [
        ("parts", "if (game.t === 40 && dash && dir === 1) game.x += 50;"),
        (
            "crashes",
            "if (game.t === 5) throw new Error('a_message_with_no_space_in_it_'.repeat(3));",
        ),
    ];
    let sound = ["one", "two", "three", "four", "five"].map(|name| (name, ""));
    let mut config = String::new();
    for (name, fault) in sound.into_iter().chain(faults) {
        project.write(&format!("{name}-client.js"), script(""));
        project.write(&format!("{name}-server.js"), script(fault));
        config += &format!(
            "[game.{name}]\njs = ['{name}-client.js', '{name}-server.js']\nengines = ['quickjs']\nticks = 60\n\
             input = {{ dir = {{ min = 0, max = 1 }}, dash = {{ type = 'bool', pulse = true }} }}\n"
        );
        config += match name {
            "one" => "ignore = ['noise']\ncompare = 'final'\nconditions = ['repeat']\n",
            _ => "conditions = []\n",
        };
    }
    project.write("samerun.toml", config);
    project
}

#[test]
fn a_pass_says_what_weakened_it() {
    let project = many_games();
    let weakened = |flags: &str| {
        let ran = project.run(&format!("check one --cases 3 --json {flags}")).exits(0);
        ran.json()["games"][0]["weakened"].take()
    };
    assert_eq!(weakened("--no-conditions")[2], "`--no-conditions` turns all conditions off");
    let all = json!([
        "`ignore` leaves out `noise`",
        "only the final state of each run is compared",
        "`conditions` turns off all but `repeat`",
    ]);
    assert_eq!(weakened(""), all);
    let words = ["longest run 60 ticks", "leaves out", "only the final state", "turns off all but"];
    has(&project, "reports/summary.md", &words);
    has(&project, "reports/summary.md", &["samerun check one --cases 3 --json, at 20"]);
    project.edit(
        "samerun.toml",
        "ignore = ['noise']\ncompare = 'final'\nconditions = ['repeat']",
        "",
    );
    assert_eq!(weakened(""), Json::Null);
}

#[test]
fn a_bad_configuration_replaces_the_last_reports() {
    let project = many_games();
    project.run("check two --cases 2").exits(0);
    project.edit("samerun.toml", "ticks = 60", "tiks = 60");
    project.run("check two").exits(2);
    for file in project.list("reports") {
        has(&project, &format!("reports/{file}"), &["unknown key"]);
    }
    has(&project, "reports/report.html", &["could not finish", "<code>samerun check two</code>"]);
    project.run("report").exits(2);

    let elsewhere = Project::new(&[("reports/junit.xml", "another tool's")]);
    elsewhere.run("check").exits(2);
    assert_eq!(elsewhere.read("reports/junit.xml"), "another tool's");
}

#[test]
#[ignore = "needs `npm ci` and chromium"]
fn the_page_tells_the_truth_after_an_edit_and_with_no_checkout_in_chromium() {
    let project = many_games();
    let mut outcome = project.run("check --cases 60 --json").exits(1).json();
    // Shrinking leaves no long tape, so one is made, with its fault far past the 500th entry.
    let mut long = outcome["findings"][0].clone();
    let entry =
        |tick: u32| json!({ "tick": tick, "input": { "dir": u32::from(tick.is_multiple_of(3)) } });
    (long["id"], long["tick"], long["case"]["ticks"]) = (json!("long"), json!(1501), json!(2000));
    (long["case"]["tape"], long["frames"]) = ((0..2000).map(entry).collect(), json!([]));
    outcome["findings"].as_array_mut().unwrap().push(long);

    project.edit("crashes-server.js", "export const init", "\n\n\nexport const init");
    for project in [project, Project::new(&[])] {
        project.write("outcome.json", outcome.to_string());
        project.run("report outcome.json").exits(1);
        in_chromium("truth.js", &project);
    }
}
