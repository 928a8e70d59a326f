//! Many symptoms and many faults in one search.

use serde_json::{Value as Json, json};

use crate::common::Project;
use crate::common::walker::{WALK, WALKER, ports};

fn paths(outcome: &Json) -> Vec<&str> {
    outcome["findings"]
        .as_array()
        .unwrap()
        .iter()
        .map(|finding| finding["path"].as_str().unwrap())
        .collect()
}

#[test]
fn the_comparison_goes_on_past_a_difference_in_every_first_state() {
    let project = ports(WALK, "if (game.jumps === 3) game.x += 1;");
    project.edit("b.js", "y: 0", "y: 0.5");
    let outcome = project.run("check --cases 20 --json").exits(1).json();
    assert_eq!(paths(&outcome), ["y", "x"]);
    assert!(outcome["games"][0]["ticks"].as_u64() > Some(500), "{}", outcome["games"][0]["ticks"]);
    for finding in outcome["findings"].as_array().unwrap() {
        project.run(&format!("replay {}", finding["repro"].as_str().unwrap())).exits(1);
    }
}

#[test]
fn a_field_that_only_follows_a_fault_is_no_fault_of_its_own() {
    let step = |gain: &str| {
        WALKER.replace(
            "// MORE",
            &format!("game.y += game.fuel ?? 0;\ngame.fuel = jump ? {gain} : 0;"),
        )
    };
    let project = ports(WALK, "");
    project.write("a.js", step("2"));
    project.write("b.js", step("3"));
    let finding = project.run("check --cases 20 --json").only_finding();
    assert_eq!((&finding["path"], &finding["spreads_to"]), (&json!("fuel"), &json!(["y"])));
}

#[test]
fn a_hundred_faults_each_get_a_finding_and_a_repro() {
    let throws: String =
        (0..100).map(|k| format!("if (k === {k} + 1) throw new Error('planted');\n")).collect();
    let code = format!(
        "export const init = () => ({{ t: 0 }});\nexport function step(game, {{ k }}) {{ game.t++;\n{throws}}}"
    );
    let project = Project::js("ticks = 20\ninput = { k = { min = 0, max = 100 } }", &code);
    let outcome = project.run("check --cases 400 --json").exits(1).json();
    let findings = outcome["findings"].as_array().unwrap();
    assert!(findings.len() > 90, "{}", findings.len());
    assert_eq!(project.list("corpus/g/repros").len(), findings.len());
}

#[test]
fn a_plain_check_ends_early_where_most_cases_hang() {
    let code = WALKER.replace("// MORE", "while (move !== 0);");
    let project = Project::js(&format!("limits = {{ work = 50000000 }}\n{WALK}"), &code);
    let outcome = project.run("check --json").exits(1).json();
    let (finding, game) = (&outcome["findings"][0], &outcome["games"][0]);
    assert_eq!(
        (&finding["kind"], &finding["changes"], &game["ended"]["by"]),
        (&json!("hang"), &json!(1), &json!("hangs"))
    );
    assert_eq!(project.run("check --cases 50 --json").exits(1).json()["games"][0]["cases"], 50);
}
