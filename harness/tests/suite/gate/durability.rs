//! kill -9, a full disk, and two runs at once.

use std::process::Command;
use std::thread;

use super::*;

/// Runs a command on a fresh clone with each of its changes to the corpus struck in turn, and has
/// `judge` look at what is left. The last run is the first that makes all its changes unharmed.
fn strike_everywhere(start: &Project, command: &str, judge: impl Fn(&Project)) {
    let tools = Project::new(&[("mishap.c", include_str!("mishap.c"))]);
    let arguments = ["-shared", "-fPIC", "mishap.c", "-o", "mishap.so", "-ldl"];
    Ran::of(Command::new("cc").args(arguments).current_dir(tools.root())).exits(0);
    for mishap in ["kill", "full"] {
        let is_unharmed = |at: &u32| {
            let project = clone_of(start);
            let mut command = project.command(command);
            command.env("LD_PRELOAD", tools.path("mishap.so"));
            let ran = Ran::of(command.env("MISHAP", mishap).env("MISHAP_AT", at.to_string()));
            let is_unharmed = ran.status == 0;
            match mishap {
                _ if is_unharmed => {}
                "kill" => drop(ran.exits(-1)),
                _ => drop(ran.exits(2).says("No space left on device")),
            }
            judge(&project);
            is_unharmed
        };
        let unharmed = (1..200).find(is_unharmed).expect("the command ends");
        assert!(unharmed > 4, "only {unharmed} changes were seen");
    }
}

/// What is no hidden leftover.
fn visible(project: &Project) -> BTreeMap<String, Vec<u8>> {
    let mut files = contents(project, "corpus");
    files.retain(|name, _| !name.contains("/.partial-"));
    files
}

#[test]
fn a_release_is_made_whole_or_not_at_all() {
    let (start, release) = (boss(), "release --cases 2 --no-conditions");
    start.edit("samerun.toml", "ticks = 60", "ticks = 5");
    let finished = clone_of(&start);
    finished.run(release).exits(0);
    let whole = contents(&finished, "corpus");
    strike_everywhere(&start, release, |project| {
        if visible(project).is_empty() {
            project.run(release).exits(0);
        }
        assert_eq!(contents(project, "corpus"), whole);
    });
}

#[test]
fn replays_are_added_all_or_none() {
    let start = released(boss());
    let before = replay_count(&start);
    start.write("runs.jsonl", many_runs(5));
    strike_everywhere(&start, "release --add runs.jsonl", |project| {
        assert!([before, before + 5].contains(&replay_count(project)));
        project.run("release --add runs.jsonl").exits(0);
        assert_eq!(replay_count(project), before + 5);
    });
}

#[test]
fn a_shape_is_accepted_whole_or_not_at_all() {
    let start = released(boss());
    let before = replay_count(&start);
    start.edit("game.js", "tick: 0,", "tick: 0, level: 1,");
    let accept = "release --accept-shape --cases 2 --no-conditions";
    strike_everywhere(&start, accept, |project| {
        project.run(accept).exits(0);
        assert_eq!(replay_count(project), before);
        assert!(project.read(&format!("{FIRST_RELEASE}/manifest.json")).contains("added `level`"));
    });
}

#[test]
fn fuzz_loses_nothing_that_it_had_and_leaves_no_half_file() {
    let start = released(boss());
    start.edit("game.js", "game.lane = lane;", "if (lane === 2) throw new Error('no such lane');");
    start.edit(
        "samerun.toml",
        "ticks = 60",
        "ticks = 60\nallow = [{ kind = \"crash\", reason = \"known\" }]",
    );
    start.write("corpus/g/learned/old.json", run_hitting(1, &[]).to_string());
    let (before, fuzz) = (contents(&start, "corpus"), "fuzz --seed 1 --cases 6 --no-conditions");
    let finished = clone_of(&start);
    finished.run(fuzz).exits(0);
    let whole = contents(&finished, "corpus");
    assert!(
        finished.list("corpus/g/repros").len() == 1 && finished.list("corpus/g/learned").len() > 1
    );
    strike_everywhere(&start, fuzz, |project| {
        let left = visible(project);
        assert!(before.iter().all(|(name, bytes)| left.get(name) == Some(bytes)));
        for (name, bytes) in &left {
            // A repro is stored before it is shrunk.
            if whole.get(name) != Some(bytes) {
                project.run(&format!("replay corpus/{name}")).exits(0).says("allowed crash");
            }
        }
    });
}

fn at_once(project: &Project, commands: &[String]) {
    thread::scope(|scope| {
        for command in commands {
            scope.spawn(move || project.run(command).exits(0));
        }
    });
}

#[test]
fn runs_in_one_corpus_keep_each_other_s_work() {
    let project = boss();
    at_once(&project, &[format!("release {QUICK} --seed 1"), format!("release {QUICK} --seed 2")]);
    assert_eq!(project.list("corpus/g/releases"), ["1"]);
    let before = replay_count(&project);

    let mut commands = Vec::new();
    for tick in 3..7 {
        let runs = (0..50).map(|seed| format!("{}\n", run_hitting(seed, &[tick])));
        project.write(&format!("{tick}.jsonl"), runs.collect::<String>());
        commands.push(format!("release --add {tick}.jsonl"));
    }
    commands.extend(
        ["gate", "fuzz --seed 1", "fuzz --seed 2"].map(|command| format!("{command} {QUICK}")),
    );
    commands.push("corpus prune".into());
    at_once(&project, &commands);
    assert_eq!(replay_count(&project), before + 200);
    assert!(!project.run("corpus prune").exits(0).stderr.contains("cannot be read"));
    quick(&project, "gate").exits(0);
}
