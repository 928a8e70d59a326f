//! What the SDK's recorders write is what samerun reads, and their digests are its own.

use std::process::Command;

use serde_json::json;

use super::{case, compile, in_every_language, node, run_rust};
use crate::common::{Project, Ran, repository};

/// The project's own game is in JavaScript, whatever language recorded.
fn assert_is_read_back(project: &Project) {
    project.run("verify receipt.json").exits(0);
    let replayed = project.run("replay receipt.json --against log.jsonl").exits(0);
    replayed
        .says("receipt.json agrees with quickjs at every checkpoint: 10, up to tick 40")
        .says("log.jsonl agrees with quickjs at every checkpoint: 15, up to tick 47");
    project.edit("game.js", "x: x / 3", "x: x / 3 + (score > 400)");
    let findings = project
        .run("replay receipt.json --against log.jsonl --time 1s --json")
        .exits(1)
        .json()["findings"]
        .take();
    assert_eq!(findings[0]["path"], "marks[0].x", "{findings:#}");
}

fn project() -> Project {
    in_every_language("js = 'game.js'\nengines = ['quickjs']")
}

#[test]
fn in_javascript() {
    let (project, sdk) = (project(), repository().join("sdk/js"));
    project.write("game.mjs", project.read("game.js"));
    let script = format!(
        "import {{ writeFileSync }} from 'node:fs';
        import {{ Checkpoints }} from {:?};
        import {{ Recorder }} from {:?};
        import * as rules from './game.mjs';
        const recorder = new Recorder({{ name: 'g', input: {{ dx: {{ min: -1, max: 1 }}, act: {{ type: 'bool', pulse: true }} }} }}, {{ seed: 12 }});
        const checkpoints = new Checkpoints({{ every: 10, recent: 5, ignore: ['marks[*].shown'], unordered: ['bag'] }});
        const game = rules.init({{ seed: 12 }});
        for (let tick = 0; tick <= 47; tick++) {{
          checkpoints.add(tick + 1, 'a predicted state, which is taken back');
          checkpoints.add(tick, rules.state(game), {{ checksum: () => rules.checksum(game) }});
          if (tick < 47) rules.step(game, recorder.tick({{ dx: Math.floor(tick / 9) % 3 - 1, act: tick % 8 > 4 }}));
        }}
        writeFileSync('receipt.json', JSON.stringify(recorder.receipt({{ claimed_score: game.score, checkpoints: checkpoints.list() }})));
        writeFileSync('log.jsonl', checkpoints.log());",
        sdk.join("checkpoints.js"),
        sdk.join("recorder.js")
    );
    node(&project, &script);
    assert_is_read_back(&project);
}

#[test]
fn in_c() {
    let project = project();
    compile(
        &project,
        "player",
        &["-DPLAYER", "-fsanitize=address,undefined", "-fno-sanitize-recover=all"],
    );
    Ran::of(Command::new(project.path("player")).current_dir(project.root())).exits(0);
    assert_is_read_back(&project);
}

#[test]
fn in_rust() {
    let main = r#"use samerun_sdk::{Recorder, Sim};
        fn main() -> Result<(), Box<dyn std::error::Error>> {
            let setup = sim::Setup { seed: 12 };
            let mut recorder = Recorder::new("g", 1, &setup)?.every(10).recent(5).ignore("marks[*].shown").unordered("bag");
            let mut game = sim::Game::init(setup);
            recorder.state(&game)?;
            for tick in 0..47 {
                let input = sim::Input { dx: tick / 9 % 3 - 1, act: tick % 8 > 4 };
                recorder.input(&input)?;
                game.step(&input);
                recorder.state(&game)?;
            }
            std::fs::write("receipt.json", recorder.receipt(game.score()))?;
            Ok(std::fs::write("log.jsonl", recorder.log())?)
        }"#;
    let project = project();
    run_rust(&project, main, &[]).exits(0);
    assert_is_read_back(&project);
}

#[test]
fn an_entry_that_lasts_may_not_overlap_another_or_outlast_the_run() {
    let project = project();
    for (ticks, said) in [
        (22, "lies within the `ticks` of an earlier entry"),
        (38, "`ticks` must be from 1 to 37"),
        (0, "must be from 1"),
    ] {
        let mut own = case();
        own["tape"][1]["ticks"] = json!(ticks);
        project.write("case.json", own.to_string());
        project.run("replay case.json").exits(2).says(said);
    }
}
