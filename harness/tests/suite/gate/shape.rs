//! Fields that the state gains or loses.

use super::*;

fn count_hits(project: &Project) {
    project.edit("game.js", "tick: 0,", "tick: 0, hits: 0,");
    project.edit("game.js", "game.tick += 1;", "game.tick += 1;\n  if (hit) game.hits += 1;");
}

#[test]
fn a_change_of_shape_is_named_and_one_command_accepts_it() {
    let project = released(boss());
    project.write("runs.jsonl", many_runs(3));
    project.run("release --add runs.jsonl").exits(0);
    let replays = replay_count(&project);
    count_hits(&project);
    project.edit("game.js", "lane: 0, ", "");
    project.edit("game.js", "game.lane = lane;", "");
    let finding = quick(&project, "gate --json").only_finding();
    assert_eq!(finding["causes"][0]["class"], "shape-change");
    assert_eq!(finding["causes"][0]["message"], "added `hits`; removed `lane`");
    assert!(finding["help"].as_str().unwrap().contains("`samerun release --accept-shape`"));
    project.run(&format!("replay {}", finding["repro"].as_str().unwrap())).exits(1);
    quick(&project, "release").exits(1);

    quick(&project, "release --accept-shape").exits(0);
    quick(&project, "gate").exits(0);
    assert_eq!(replay_count(&project), replays);
    assert!(project.list("corpus/g/repros").is_empty());
    project.edit("game.js", "game.hits += 1", "game.hits += 2");
    assert_eq!(quick(&project, "gate --json").only_finding()["path"], "hits");
}

#[test]
fn a_change_of_shape_does_not_carry_a_changed_rule_through() {
    let project = released(boss());
    let before = contents(&project, FIRST_RELEASE);
    count_hits(&project);
    weaken_boss(&project);
    let report = quick(&project, "release --accept-shape --json").exits(1).json();
    let findings = report["findings"].as_array().unwrap();
    assert_eq!(
        findings.iter().map(|finding| &finding["path"]).collect::<Vec<_>>(),
        ["boss.health", "hits"]
    );
    assert_eq!(contents(&project, FIRST_RELEASE), before);
    let replayed =
        project.run(&format!("replay --json {}", findings[0]["repro"].as_str().unwrap()));
    assert_eq!(replayed.only_finding()["path"], "boss.health");
}

#[test]
fn a_new_field_that_is_ignored_changes_nothing() {
    let project = released(boss());
    count_hits(&project);
    project.edit("samerun.toml", "ticks = 60", "ticks = 60\nignore = [\"hits\"]");
    quick(&project, "gate").exits(0);
}
