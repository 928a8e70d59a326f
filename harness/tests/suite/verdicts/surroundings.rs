//! The event loop, what `ambient` and `last-bit` reach, unfit engines, and the surroundings of a release.

use super::*;
use crate::common::engines::wants;

fn game(step: &str) -> Project {
    Project::js(
        PUSH,
        &format!(
            "export const init = () => ({{ tick: 0, log: [] }});\nexport function step(game, {{ push }}) {{\n  game.tick += 1 + push;\n  {step}\n}}"
        ),
    )
}

/// The kind of a game's one finding, and the line of its first cause.
fn fault(project: &Project, runtime: &str) -> Json {
    let finding = project.run(&format!("{CHECK} --runtime {runtime}")).only_finding();
    json!([finding["kind"], finding["causes"][0]["line"]])
}

#[test]
fn a_timer_fires_in_the_tick_that_its_delay_ends_in() {
    let project = game("if (game.tick > 1) return; for (const delay of [100, 0, 17, 16]) setTimeout(() => game.log.push([delay, game.tick]), delay);
        setInterval(() => game.log.push(['every', game.tick]), 70); requestAnimationFrame(() => game.log.push(['frame', game.tick]));");
    let states = states(&project, 9, &all_engines());
    let log = json!([[0, 1], [16, 1], ["frame", 1], [17, 2], ["every", 5], [100, 6], ["every", 9]]);
    assert_eq!(json!([states[0]["state"]["log"], states[1]]), json!([log, null]));
}

#[test]
fn a_state_that_rests_on_a_delay_is_ambient_and_one_that_does_not_passes() {
    assert_eq!(
        fault(&game("if (push) setTimeout(() => game.log.push(1), 50);"), "quickjs"),
        json!(["ambient", 4])
    );
    game("setTimeout(() => game.log.push(1)); setInterval(() => {}, 50);").run(CHECK).exits(0);
}

#[test]
fn a_deferred_exception_is_a_crash_and_endless_jobs_are_a_hang() {
    for runtime in ["quickjs", "node"] {
        for defer in ["setTimeout", "queueMicrotask"] {
            let project =
                game(&format!("if (push) {defer}(() => {{ throw new Error('late'); }});"));
            assert_eq!(fault(&project, runtime), json!(["crash", 4]));
        }
    }
    let project = game("if (push) (async () => { for (;;) await null; })();");
    project.edit("samerun.toml", "ticks", "limits.work = 1000000\nticks");
    assert_eq!(fault(&project, "quickjs")[0], "hang");
}

#[test]
fn the_language_of_the_navigator_is_ambient() {
    assert_eq!(fault(&game("game.log = [navigator.language];"), "node"), json!(["ambient", 4]));
}

#[test]
#[ignore = "needs a Chromium with Temporal"]
fn the_now_of_temporal_is_ambient() {
    if wants("chromium") {
        let project =
            game("game.log = [`${Temporal.Now.plainDateTimeISO()}`, Temporal.Now.timeZoneId()];");
        assert_eq!(
            states(&project, 1, "chromium")[0]["state"]["log"],
            json!(["2024-01-01T12:00:00", "UTC"])
        );
        assert_eq!(fault(&project, "chromium"), json!(["ambient", 4]));
    }
}

#[test]
fn the_last_digit_of_a_fraction_in_another_radix_is_fragile() {
    assert_eq!(
        fault(&game("game.log = [(game.tick / 7).toString(36)];"), "quickjs"),
        json!(["fragile", 4])
    );
    game("game.log = [game.tick.toString(36), (game.tick / 7).toString(16), (game.tick / 7).toString(36).slice(0, 6)];").run(CHECK).exits(0);
}

#[test]
fn an_engine_is_unfit_for_what_it_cannot_do_even_if_the_game_catches_that() {
    let project = game(
        "if (game.tick > 5) try { game.log = [new Date(0).toLocaleDateString('en-US', { timeZone: 'Asia/Tokyo' })]; } catch {}",
    );
    project
        .run(CHECK)
        .exits(2)
        .says("game.js:4: this engine cannot run the game, since it has no Intl");
    // One that was only found is left out, though it passed its trial.
    project.edit("samerun.toml", "engines = [\"quickjs\"]", "");
    let ran = project.run(CHECK).exits(0);
    assert_eq!(ran.json()["games"][0]["skipped"][0]["name"], "quickjs");
    assert!(ran.runtimes().contains(&"node".into()));
}

#[test]
fn where_every_engine_fails_each_reason_is_shown() {
    let project = game("");
    project.edit("samerun.toml", "engines = [\"quickjs\"]", "");
    project.edit("game.js", "export const init", "throw new Error(typeof process === 'object' ? 'as node' : 'as a shell');\nexport const init");
    project.run("check").exits(2).says("as node").says("as a shell");
}

#[test]
fn a_guarded_look_at_the_environment_is_no_reason_to_skip_an_engine() {
    let project =
        game("game.log = [typeof process !== 'undefined' && !!process.env.NO_SUCH_VARIABLE];");
    let mut command = project.command(&format!("check --cases 2 --runtime {}", all_engines()));
    // Chromium makes a socket there, whose path has a short limit.
    let folder = "a-folder-for-temporary-files/".repeat(4);
    project.write(&format!("{folder}file"), "");
    crate::common::Ran::of(command.env("TMPDIR", project.path(&folder))).exits(0);
}

fn receipt(game: &str, version: u32, score: u32) -> String {
    json!({ "format": 1, "game": game, "version": version, "setup": { "seed": 1 }, "ticks": 3, "tape": [], "claimed_score": score }).to_string() + "\n"
}

#[test]
fn a_release_keeps_its_surroundings_and_the_next_version_gets_today_s() {
    let project = Project::copy_of("harness/tests/fixtures/formats/surroundings-1");
    project
        .run("gate --cases 4")
        .exits(0)
        .says("played under surroundings 1")
        .says("runs the same bytes");
    project.write("old.jsonl", receipt("g", 1, 0) + &receipt("w", 1, 33));
    project.run("verify old.jsonl").exits(0);
    project.run("release --add old.jsonl").exits(0);
    assert!(project.read("corpus/g/releases/1/manifest.json").contains("\"format\": 1"));
    project.edit("game.js", "? 10 : 0", "? 11 : 0");
    let drift = project.run("gate g --cases 4 --json").only_finding();
    project.run(&format!("replay {}", drift["repro"].as_str().unwrap())).exits(1).says("drift");

    project.edit("game.js", "Łukasz", "Lukasz");
    project.edit("samerun.toml", "ticks = 6", "ticks = 6\nversion = 2");
    project.run("release --cases 4").exits(0);
    assert!(!project.run("gate --cases 4").exits(0).stdout.contains("surroundings"));
    project.write("new.jsonl", receipt("g", 2, 3) + &receipt("w", 2, 1033));
    project.run("verify old.jsonl new.jsonl").exits(0);
}

#[test]
fn a_release_of_format_2_opens_and_later_surroundings_are_refused() {
    let project = Project::copy_of("harness/tests/fixtures/formats/release-2");
    project.run("gate --cases 4").exits(0);
    project.write("receipts.jsonl", receipt("g", 1, 3) + &receipt("w", 1, 1033));
    project.run("verify receipts.jsonl").exits(0);
    project.edit(
        "corpus/g/releases/1/manifest.json",
        "\"surroundings\": 2",
        "\"surroundings\": 99",
    );
    project.run("gate").exits(2).says("has `surroundings` 99");
}
