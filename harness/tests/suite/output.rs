//! What people read. After a change that is meant, `INSTA_UPDATE=always` writes the snapshots again.

use insta::assert_snapshot;

use crate::common::Project;
use crate::common::walker::{WALK, WALKER, ports};

/// Holds a text to its snapshot, apart from what depends on the machine's speed.
fn expect(name: &str, text: &str) {
    let filters = vec![
        (r"\d+\.\d+ s\b", "[time]"),
        (r"(?m)^\[\d+ s\] .*\n", ""),
        (r"\d{4}-\d\d-\d\dT[\d:]+Z", "[date]"),
    ];
    insta::with_settings!({ filters => filters, omit_expression => true }, { assert_snapshot!(name, text) });
}

fn expect_run(name: &str, project: &Project, arguments: &str) {
    let ran = project.run(arguments);
    expect(
        name,
        &format!(
            "$ samerun {arguments}\n{}--- standard error\n{}--- status {}",
            ran.stdout, ran.stderr, ran.status
        ),
    );
}

#[test]
fn a_pass() {
    let more = "if (game.x > 1e6) wrap(game);\n}\nfunction wrap(game) {\n  game.x = 0;";
    let project = Project::js(
        &format!("score = 'jumps'\nmust_reach = ['jumps >= 2']\n{WALK}"),
        &WALKER.replace("// MORE", more),
    );
    expect_run("pass", &project, "check --cases 10 --strategy random");
    expect("pass_summary", &project.read("reports/summary.md"));
}

#[test]
fn a_mismatch_and_its_replay() {
    let project = ports(WALK, "if (jump && game.jumps === 3) game.y = 1;");
    expect_run("mismatch", &project, "check --cases 10 --strategy random");
    expect("mismatch_summary", &project.read("reports/summary.md"));
    expect_run(
        "replay",
        &project,
        &format!("replay corpus/g/repros/{}", project.list("corpus/g/repros")[0]),
    );
    expect_run("corpus_list", &project, "corpus list");
}

#[test]
fn faults_under_conditions() {
    let project = Project::js(
        WALK,
        &WALKER.replace(
            "// MORE",
            "if (jump) game.y = Math.random();\n  if (move === 3) game.z.depth++;",
        ),
    );
    expect_run("conditions", &project, "check --cases 10 --strategy random");
}

#[test]
fn a_release_a_drift_and_a_bump() {
    let project = Project::js(&format!("score = 'x'\n{WALK}"), WALKER);
    let flags = "--cases 10 --strategy random --no-conditions";
    expect_run("release", &project, &format!("release {flags}"));
    project.edit("game.js", "game.x += move", "game.x += 2 * move");
    expect_run("drift", &project, &format!("gate {flags}"));
    project.edit("samerun.toml", "ticks = 80", "ticks = 80\nversion = 2");
    expect_run("bump", &project, &format!("gate --allow-unreleased {flags}"));
}

#[test]
fn mistakes_and_hazards() {
    expect_run("mistake", &Project::js(&format!("tick_rat = 30\n{WALK}"), WALKER), "check");
    expect_run(
        "lint",
        &Project::js(WALK, &WALKER.replace("// MORE", "game.y = Math.sin(Date.now());")),
        "lint",
    );
}

#[test]
fn help() {
    expect_run("help", &Project::new(&[]), "check --help");
}
