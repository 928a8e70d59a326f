//! `corpus list`, `merge` and `prune`.

use super::*;

fn merge(project: &Project, other: &Project) -> Ran {
    Ran::of(project.command("corpus merge --json").arg(other.root()))
}

#[test]
fn list_shows_releases_repros_and_counts() {
    let project = released(boss());
    project.write("corpus/g/replays/one.json", run_hitting(1, &[5]).to_string());
    weaken_boss(&project);
    quick(&project, "gate").exits(1);
    project.run("corpus list").exits(0).says("release 1").says("drift at tick 3: boss.health");
    let game = &project.run("corpus list --json").json()["games"][0];
    assert_eq!(
        (&game["replays"], &game["learned"], &game["repros"][0]["ticks"]),
        (&json!(1), &json!(0), &json!(3))
    );
    project.run("corpus list h").exits(2);
}

#[test]
fn merge_takes_in_what_is_new_once() {
    let (project, other) = (boss(), released(boss()));
    other.write("corpus/g/replays/a.json", run_hitting(1, &[5]).to_string());
    other.write("corpus/g/replays/b.json", run_hitting(2, &[5]).to_string());
    project.write("corpus/g/replays/b.json", run_hitting(1, &[5]).to_string());
    let merged = &merge(&project, &other).exits(0).json()["games"][0];
    assert_eq!(
        (&merged["cases"], &merged["duplicates"], &merged["releases"]),
        (&json!(1), &json!(1), &json!(1))
    );
    assert_eq!(project.list("corpus/g/replays").len(), 2);

    let before = replay_count(&project);
    for (project, runs) in [(&project, 2), (&other, 5)] {
        project.write("runs.jsonl", many_runs(runs));
        project.run("release --add runs.jsonl").exits(0);
    }
    merge(&project, &other).exits(0);
    assert_eq!(replay_count(&project), before + 5);
    let whole = contents(&project, "corpus");
    merge(&project, &other).exits(0);
    merge(&project, &project).exits(0);
    assert_eq!(contents(&project, "corpus"), whole);
    quick(&project, "gate").exits(0);
}

#[test]
fn merge_refuses_a_rival_release_or_a_bad_file_and_writes_nothing() {
    let (project, rival, broken) = (released(boss()), boss(), boss());
    let before = contents(&project, "corpus");
    weaken_boss(&rival);
    for other in [&rival, &broken] {
        other.write("corpus/g/replays/a.json", run_hitting(1, &[5]).to_string());
    }
    merge(&project, &released(rival)).exits(2).says("different releases of version 1");
    broken.write("corpus/g/replays/z.json", "{");
    merge(&project, &broken).exits(2).says("z.json");
    project.run("corpus merge nowhere").exits(2).says("nowhere");
    assert_eq!(contents(&project, "corpus"), before);
}

#[test]
fn prune_keeps_a_smallest_set_with_the_same_coverage() {
    let rooms: String =
        (1..=6).map(|room| format!("if (room === {room}) {{ game.room = {room}; }}\n")).collect();
    let code = format!(
        "export const init = () => ({{ room: 0 }});\nexport function step(game, {{ room }}) {{\n{rooms}game.room = 0;\n}}"
    );
    let project = Project::js("input = { room = { min = 0, max = 6, pulse = true } }", &code);
    let write = |path: &str, rooms: &[u32]| {
        let tape: Vec<Json> = (0..)
            .zip(rooms)
            .map(|(tick, room)| json!({ "tick": tick, "input": { "room": room } }))
            .collect();
        let case =
            json!({ "format": 1, "game": "g", "setup": { "seed": 0 }, "ticks": 6, "tape": tape });
        project.write(&format!("corpus/g/{path}.json"), case.to_string());
    };
    // Taking the widest first would keep three.
    write("learned/widest", &[1, 2, 4, 5]);
    write("learned/low", &[1, 2, 3]);
    write("learned/high", &[4, 5, 6]);
    write("learned/three", &[3]);
    write("learned/six", &[6]);
    write("repros/six", &[6]);
    project.write("corpus/g/learned/unreadable.json", "{");
    project
        .run("corpus prune")
        .exits(0)
        .says("kept 2 of 5")
        .says("1 of the cases in corpus/g/learned cannot be read");
    assert_eq!(project.list("corpus/g/learned"), ["high.json", "low.json", "unreadable.json"]);
    assert_eq!(project.list("corpus/g/repros"), ["six.json"]);
}
