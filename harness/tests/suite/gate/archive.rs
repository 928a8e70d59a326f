//! What a release holds, and what happens when that is harmed.

use super::*;

#[test]
fn every_damaged_file_is_an_error_that_names_it() {
    let project = released(boss());
    let files = contents(&project, FIRST_RELEASE);
    assert_eq!(files.len(), 4);
    for (name, bytes) in files {
        let path = format!("{FIRST_RELEASE}/{name}");
        let mut changed = bytes.clone();
        changed[bytes.iter().rposition(u8::is_ascii_digit).unwrap()] ^= 1;
        for damaged in [Some(&changed[..]), Some(&bytes[..bytes.len() / 2]), Some(&[]), None] {
            match damaged {
                Some(bytes) => project.write(&path, bytes),
                None => fs::remove_file(project.path(&path)).unwrap(),
            }
            let ran = quick(&project, "gate --allow-unreleased --json").exits(2).says(&path);
            assert_eq!(ran.json()["verdict"], "error");
        }
        quick(&project, "release").exits(2).says(&path);
        project.write(&path, bytes);
    }
    quick(&project, "gate").exits(0);
}

#[test]
fn a_missing_or_empty_archive_is_an_error() {
    let project = boss();
    quick(&project, "gate").exits(2).says("no release of version 1");
    quick(&project, "gate --allow-unreleased").exits(0).says("version 1 is not released");
    fs::create_dir_all(project.path(FIRST_RELEASE)).unwrap();
    quick(&project, "gate --allow-unreleased").exits(2).says("manifest.json is missing");
    fs::remove_dir(project.path(FIRST_RELEASE)).unwrap();

    let project = released(project);
    bump(&project);
    let project = released(project);
    fs::remove_dir_all(project.path(FIRST_RELEASE)).unwrap();
    quick(&project, "gate").exits(2).says("releases/1 is missing");
    project.write("corpus/g/releases/1.withdrawn", "");
    quick(&project, "gate").exits(0);
}

#[test]
fn a_checkout_with_other_line_ends_is_no_damage() {
    let project = released(boss());
    for (name, bytes) in contents(&project, "corpus") {
        let text = String::from_utf8(bytes).unwrap().replace('\n', "\r\n");
        project.write(&format!("corpus/{name}"), format!("\u{feff}{text}"));
    }
    quick(&clone_of(&project), "gate").exits(0);
}

#[test]
fn a_stored_release_of_format_1_still_verifies() {
    let project = Project::copy_of("harness/tests/fixtures/formats/release-1");
    let report = quick(&project, "gate --allow-unreleased --json").exits(0).json();
    let archive = &report["games"][0]["archive"][0];
    assert_eq!(archive["replays"], replay_count(&project));
    assert_eq!(archive["bump"]["first_path"], "health");
    let listed = project.run("corpus list --json").json();
    assert_eq!(listed["games"][0]["releases"][0]["builds"], json!(["wasm", "game.js"]));
}

#[test]
fn a_game_with_neither_wasm_nor_javascript_is_held_to_its_digests() {
    let build = "cc -shared -fPIC -I$SAMERUN_INCLUDE game.c -o libgame.so";
    let project = Project::copy_of("harness/templates/c");
    project.edit(
        "samerun.toml",
        "c = \"game.c\"",
        &format!("native = \"libgame.so\"\nbuild = \"{build}\""),
    );
    project.edit("samerun.toml", "ticks = 600", "ticks = 60");
    quick(&project, "release").exits(0).says("as digests only");
    quick(&project, "gate").exits(0).says("a change that no replay reaches is not found");

    project.edit(
        "game.c",
        "    put_cell(out, \"coin\"",
        "    samerun_put_int(out, \"side\", SIDE);\n    put_cell(out, \"coin\"",
    );
    assert_eq!(
        quick(&project, "gate --json").only_finding()["causes"][0]["message"],
        "added `side`"
    );
    quick(&project, "release --accept-shape").exits(0);

    project.edit("game.c", "? 2 : 1", "? 3 : 1");
    let finding = quick(&project, "gate --json").only_finding();
    assert_eq!(finding["kind"], "drift");
    assert!((1..60).contains(&finding["tick"].as_u64().unwrap()));
    project.edit("samerun.toml", "version = 1", "version = 2");
    quick(&project, "release").exits(0).says("version 2 changes");
    quick(&project, "gate").exits(0).says("no build is left");
}

#[test]
fn players_runs_are_added_under_their_own_version() {
    let project = released(boss());
    let before = replay_count(&project);
    weaken_boss(&project);
    bump(&project);
    let receipt = |seed, claim: u32| {
        let mut receipt = run_hitting(seed, &[3, 4, 5, 6, 7]);
        (receipt["version"], receipt["claimed_score"]) = (1.into(), claim.into());
        receipt
    };
    let (honest, cheat) = (receipt(1, 100), receipt(2, 9000));
    project.write("runs.jsonl", format!("\u{feff}{honest}\r\n\r\n{honest}\r\n{cheat}\r\n"));
    let ran = project.run("release --add runs.jsonl").exits(1);
    ran.says("added 1 replay (1 already there, 1 left out)").says("runs.jsonl:4 is left out");
    assert_eq!(replay_count(&project), before + 1);

    let mut unknown = receipt(3, 100);
    unknown["version"] = 7.into();
    for bad in [unknown.to_string(), "{\"format\": 1,".into()] {
        project.write("bad.jsonl", format!("{}\n{bad}\n", receipt(4, 100)));
        project.run("release --add bad.jsonl").exits(2).says("bad.jsonl").says("nothing was added");
    }
    project.write("empty.jsonl", "\n");
    project.run("release --add empty.jsonl").exits(2).says("holds no case");
    assert_eq!(replay_count(&project), before + 1);
    quick(&project, "gate --allow-unreleased").exits(0);
}

#[test]
fn recorded_play_is_archived_whole_then_and_later() {
    let (plain, project) = (released(boss()), boss());
    for seed in 0..20 {
        project
            .write(&format!("corpus/g/replays/{seed}.json"), run_hitting(seed, &[5]).to_string());
    }
    let project = released(project);
    let before = replay_count(&project);
    assert!(replay_count(&plain) < 12 && before > 20);
    project.write("corpus/g/replays/late.json", run_hitting(77, &[5]).to_string());
    quick(&project, "release").exits(0).says("archived 1 more");
    assert_eq!(replay_count(&project), before + 1);
    quick(&project, "gate").exits(0);
}

#[test]
fn names_stay_text() {
    for name in ["<script>", "../x", ".."] {
        let config = format!(
            "[game.{name:?}]\njs = \"game.js\"\nticks = 9\ninput = {{ {name:?} = \"bool\" }}\n"
        );
        let code = format!(
            "export const init = () => ({{ {name:?}: 0 }});
             export function step(game, input) {{ game[{name:?}] += input[{name:?}] ? 2 : 1; }}"
        );
        let project = Project::new(&[("inner/samerun.toml", &config), ("inner/game.js", &code)]);
        let run =
            |command: &str| quick(&project, &format!("{command} --config inner/samerun.toml"));
        run("release").exits(0);
        project.edit("inner/game.js", "? 2", "? 3");
        let finding = run("gate --json").only_finding();
        assert_eq!(
            (&finding["game"], &finding["path"]),
            (&json!(name), &json!(format!("[{name:?}]")))
        );
        project.run("corpus list --config inner/samerun.toml").exits(0).says(name);

        assert_eq!(project.list("."), ["inner"]);
        assert_eq!(
            project.list("inner"),
            [".samerun", "corpus", "game.js", "reports", "samerun.toml"]
        );
        let files = contents(&project, "inner/corpus");
        assert!(
            files.keys().all(|path| path.starts_with('%') && !path.contains(['<', '>'])),
            "{:?}",
            files.keys()
        );
        assert!(!project.read("inner/reports/junit.xml").contains("<script>"));
        let scripts =
            |text: &str| text.matches("<script").count() - text.matches("</script>").count();
        assert_eq!(scripts(&project.read("inner/reports/report.html")), 0);
    }
}
