//! The gate in parts, joined by `corpus merge` and `report`.

use super::*;

fn with_many_replays() -> Project {
    let project = released(boss());
    project.write("runs.jsonl", many_runs(40));
    project.run("release --add runs.jsonl").exits(0);
    weaken_boss(&project);
    project
}

/// Three shards, each in a checkout of its own.
fn shards(project: &Project, status: i32) -> Vec<Project> {
    let run = |index| {
        let clone = clone_of(project);
        quick(&clone, &format!("gate --allow-unreleased --shard {index}/3")).exits(status);
        clone
    };
    (1..=3).map(run).collect()
}

fn report(project: &Project, shards: &[Project]) -> Ran {
    Ran::of(project.command("report --json").args(shards.iter().map(|shard| shard.path("reports"))))
}

#[test]
fn shards_that_all_find_one_drift_give_one_finding_and_one_repro() {
    let project = with_many_replays();
    let shards = shards(&project, 1);
    Ran::of(project.command("corpus merge").args(shards.iter().map(Project::root))).exits(0);
    assert_eq!(project.list("corpus/g/repros").len(), 1);
    let finding = report(&project, &shards).only_finding();
    assert!(project.path(finding["repro"].as_str().unwrap()).exists());
    report(&project, &shards[..2]).exits(2).says("shard 3/3 is missing");
}

#[test]
fn joined_shards_say_of_a_bump_what_a_whole_run_says() {
    let project = with_many_replays();
    bump(&project);
    let joined = report(&project, &shards(&project, 0)).exits(0).json();
    let whole = quick(&project, "gate --allow-unreleased --json").exits(0).json();
    assert_eq!(whole["games"][0]["archive"][0]["replays"], replay_count(&project));
    for key in ["archive", "cases"] {
        assert_eq!(joined["games"][0][key], whole["games"][0][key]);
    }
}

#[test]
fn a_release_is_not_made_in_shards() {
    boss().run("release --shard 1/2").exits(2).says("takes no --shard");
}

#[test]
fn shards_of_another_command_seed_or_build_are_not_joined() {
    let project = released(boss());
    quick(&project, "gate --shard 1/2").exits(0);
    let join = |second: &str| {
        quick(&project, &format!("{second} --shard 2/2")).exits(0);
        project.run("report")
    };
    join("gate").exits(0);
    join("check").exits(2).says("ran `gate ").says("ran `check ");
    join("gate --seed 7").exits(2).says("--seed 7");
    project.edit("game.js", "const BOSS", "/* Edited. */ const BOSS");
    join("gate").exits(2).says("ran build ");
}
