//! Finding what reproduces a log, and finding nothing for one that is forged.

use serde_json::{Value as Json, json};

use super::{
    ARCHER, CHECKSUM, FIELDS, archer, assert_confirms, assert_unconfirmed, case, checksums, played,
};
use crate::common::Project;

const SECOND_GAME: &str = "play(() => {})";

fn against(project: &Project, log: &str, flags: &str) -> Json {
    project.write("log", log);
    project.run(&format!("replay case.json --against log --json {flags}")).only_finding()
}

#[test]
fn a_second_game_is_reproduced_and_goes_on_to_a_repro() {
    let project = archer();
    let finding = against(&project, &checksums(&project, SECOND_GAME), "");
    assert_eq!(
        (&finding["tick"], &finding["condition"], &finding["evidence"]["confirmed"]),
        (&json!(30), &json!("leak"), &json!(true))
    );
    assert_confirms(&project, &finding, "arrows++");
    let repro = project
        .run(&format!("replay {} --json", finding["repro"].as_str().unwrap()))
        .only_finding();
    assert_eq!((&repro["kind"], &repro["tick"]), (&json!("leak"), &json!(1)));
}

#[test]
fn single_maths_results_are_found_one_window_after_another() {
    let project = archer();
    let library = "const { atan2 } = Math, float = new Float64Array(1);
        Math.atan2 = (y, x) => { float[0] = atan2(y, x); new BigInt64Array(float.buffer)[0] += y > 40 ? 2n : -1n; return float[0]; }";
    let finding = against(&project, &checksums(&project, library), "--runtime quickjs");
    assert_confirms(&project, &finding, "atan2");
    assert!(
        finding["evidence"]["reproduced"].as_str().unwrap().contains("atan2(29.0,3.0) gives"),
        "{finding:#}"
    );
}

#[test]
fn an_engine_that_the_project_does_not_name_is_tried() {
    let code = "export const init = () => ({ order: [] });
        export function step(game) {
          game.order = [0, 1, 2, 3, 4].sort(() => -1);
        }";
    let project = Project::js(FIELDS, &format!("{code}\n{CHECKSUM}"));
    project.write("case.json", case().to_string());
    let finding = against(&project, &checksums(&project, ""), "");
    assert_eq!(finding["evidence"]["reproduced"], "in full, on node");
    assert_confirms(&project, &finding, "sort");
}

#[test]
fn a_released_version_is_tried() {
    let project = archer();
    let log = checksums(&project, "");
    project.edit("samerun.toml", "ticks = 200", "ticks = 200\nconditions = []");
    project.run("release --cases 2").exits(0);
    project.edit("game.js", "game.x += dx", "game.x += 2 * dx");
    let unbumped = against(&project, &log, "--runtime quickjs");
    assert_confirms(&project, &unbumped, "2 * dx");
    project.edit("samerun.toml", "ticks = 200", "ticks = 200\nversion = 2");
    assert_eq!(against(&project, &log, "")["help"], "the player has version 1 of the rules");
}

#[test]
fn a_rollback_of_predicted_inputs_is_reproduced() {
    let code = "export const init = () => ({ x: 0, trail: 0, steps: 0 });
        export function step(game, { dx }) {
          game.x += dx;
          game.steps++;
          game.trail = Math.imul(game.steps, 2654435761);
        }
        export const save = (game) => `${game.x}`, restore = (game, saved) => void (game.x = +saved);";
    let project = Project::js(FIELDS, &format!("{code}\n{CHECKSUM}"));
    project.write("case.json", case().to_string());
    let late = "const { step } = rules, real = { ...rules };
        let tick = 0;
        const rolled = (game, input) => {
          if (run.tape.some((entry) => entry.tick === tick)) {
            const saved = real.save(game);
            for (let ahead = 0; ahead < 3; ahead++) step(game, { dx: 0 });
            real.restore(game, saved);
          }
          tick++;
          step(game, input);
        };
        const [game, held] = [real.init(), { dx: 0 }];
        while (tick <= run.ticks) {
          if (tick % 10 === 0) console.log(JSON.stringify({ tick, checksum: real.checksum(game) }));
          rolled(game, Object.assign(held, run.tape.find((entry) => entry.tick === tick)?.input));
        }
        process.exit()";
    let finding = against(&project, &checksums(&project, late), "");
    assert!(
        finding["evidence"]["reproduced"].as_str().unwrap().contains("predicted 3 ahead"),
        "{finding:#}"
    );
    assert_confirms(&project, &finding, "steps++");
}

#[test]
fn a_forged_log_gets_no_confirmed_cause_and_a_list_of_what_was_tried() {
    let project = archer();
    let forge = |before, from| {
        played(
            &project,
            before,
            &format!("{{ tick, checksum: rules.checksum(game) + (tick >= {from}) }}"),
        )
    };
    let finding = against(&project, &forge("", 30), "--time 5s");
    assert_unconfirmed(&finding);
    assert_eq!((&finding["causes"], &finding["repro"]), (&json!([]), &Json::Null));
    let tried = finding["evidence"]["tried"].as_array().unwrap();
    assert!(
        ["quickjs", "node", "quickjs+leak", "quickjs+rollback"]
            .iter()
            .all(|side| tried.iter().any(|own| own["side"] == *side)),
        "{tried:#?}"
    );

    let in_part = against(&project, &forge(SECOND_GAME, 60), "--time 5s");
    assert_unconfirmed(&in_part);
    assert!(in_part["evidence"]["reproduced"].as_str().unwrap().starts_with("only before tick 60"));
}

#[test]
fn a_short_checksum_that_some_guess_must_hit_confirms_nothing() {
    let project = Project::js(
        FIELDS,
        &format!("{ARCHER}\nexport const checksum = (game) => game.score % 8;"),
    );
    project.write("case.json", case().to_string());
    let finding = against(&project, "tick,checksum\n30,6", "");
    assert!(
        finding["evidence"]["reproduced"].as_str().unwrap().contains("by chance"),
        "{finding:#}"
    );
    assert_unconfirmed(&finding);
}

#[test]
fn verify_why_tells_a_second_game_from_a_cheat_and_pays_neither() {
    let project = archer();
    let lines = played(
        &project,
        SECOND_GAME,
        "{ tick, checksum: rules.checksum(game), score: game.score }",
    );
    let checkpoints: Vec<Json> =
        lines.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let verify = |claim: &Json, checkpoints: Json, flags: &str| {
        let mut receipt = case();
        (receipt["claimed_score"], receipt["checkpoints"]) = (claim.clone(), checkpoints);
        project.write("receipt.json", receipt.to_string());
        project.run(&format!("verify receipt.json --json {flags}")).exits(1).json()
    };
    let claim = &checkpoints[6]["score"];
    assert_eq!(verify(claim, json!(checkpoints), "")["verdict"], "rejected");

    let honest = verify(claim, json!(checkpoints), "--why");
    assert_eq!((&honest["verdict"], &honest["unused_inputs"]), (&json!("desync"), &json!(0)));
    assert_confirms(&project, &honest["why"], "arrows++");
    assert!(project.path(honest["repro"].as_str().unwrap()).is_file());

    let bare = verify(claim, Json::Null, "--why");
    assert!(
        bare["reason"].as_str().unwrap().contains("when another run was played before it"),
        "{bare:#}"
    );

    let cheat = verify(&json!(900_001), json!(checkpoints), "--why --time 5s");
    assert_eq!(cheat["verdict"], "rejected");
    assert_unconfirmed(&cheat["why"]);
}

#[test]
fn verify_why_says_where_the_run_ended() {
    let project =
        Project::js(FIELDS, &format!("{ARCHER}\nexport const over = (game) => game.x > 15;"));
    let mut receipt = case();
    receipt["claimed_score"] = json!(39);
    project.write("receipt.json", receipt.to_string());
    project
        .run("verify receipt.json --why")
        .exits(1)
        .says("the run ends at tick 11, and it leaves 2 inputs unused, from tick 23 on");
}
