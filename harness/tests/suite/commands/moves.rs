//! Legal moves.

use super::*;

fn moved(tick: u32, player: u32, at: &str) -> Json {
    json!({ "tick": tick, "player": player, "input": { "play": { "take": 1.0, "at": at } } })
}

#[test]
fn a_repro_holds_the_moves_themselves_and_the_game_never_gets_an_illegal_one() {
    for driver in DRIVERS {
        let project = with_slip(
            "if (play) game.turn++",
            "if (play) game.total += ++game.turn === 3 && play.take === 2",
        );
        let found =
            project.run(&format!("check --json --cases 40 --runtime {driver}")).only_finding();
        let tape = found["case"]["tape"].as_array().unwrap();
        assert_eq!((&found["kind"], tape.len()), (&json!("mismatch"), 3));
        assert_eq!(tape[2]["input"], json!({ "play": { "at": "t2", "take": 2 } }));
    }
}

#[test]
fn runtimes_that_list_different_moves_have_a_mismatch_but_their_order_is_free() {
    for driver in DRIVERS {
        let check =
            |cases| format!("check --json --cases {cases} --no-conditions --runtime {driver}");
        with_slip("[3, 2, 1]", "[2, 1, 3, 3]").run(&check(12)).exits(0);
        let project = with_slip("[3, 2, 1]", "(game.turn === 2 ? [3, 2] : [3, 2, 1])");
        // Few cases show the slip in their final state.
        for (compare, cases) in [("", 12), ("compare = 'final'", 60)] {
            project.edit("samerun.toml", "ticks = 30", &format!("ticks = 30\n{compare}"));
            let found = project.run(&check(cases)).only_finding();
            assert_eq!((&found["kind"], &found["tick"]), (&json!("mismatch"), &json!(2)));
            assert!(found["path"].as_str().unwrap().starts_with("$moves[0]"), "{found}");
            std::fs::remove_dir_all(project.path("corpus")).unwrap();
        }
    }
}

#[test]
fn an_illegal_move_makes_a_receipt_invalid_and_a_case_an_error() {
    for driver in DRIVERS {
        let project = fixture(&format!("authority = '{driver}'\nengines = ['{driver}']"));
        project.write("legal.json", case(json!([moved(0, 0, "t0"), moved(2, 1, "t1")])));
        project.run("verify legal.json").exits(0);
        let illegal = case(json!([moved(0, 0, "t0"), moved(2, 0, "t1")]));
        project.write("illegal.json", &illegal);
        let problem = "of tick 2 is not legal for player 0";
        project.run("verify illegal.json").exits(1).says("invalid").says(problem);
        project.run("replay illegal.json").exits(2).says(problem);
        project.write("corpus/g/replays/old.json", &illegal);
        project.run(CHECK).exits(1).says("old.json was compared only in part");
    }
}

#[test]
fn a_hook_that_breaks_the_contract_is_named() {
    for (old, new, problem) in [
        ("export const moves", "const moves", "must export the function `moves`"),
        ("[3, 2, 1]", "[3n]", "not JSON"),
        (": []);", ": [null]);", "`moves` lists null"),
        (": []);", ": 7);", "`moves` must return a list"),
        (": []);", ": (game.total++, []));", "`moves` of g changes the state: `total`"),
    ] {
        for driver in DRIVERS {
            let project = fixture("");
            project.edit("game.js", old, new);
            project.edit("game.js", "export const bot", "const bot");
            project.run(&format!("check --cases 2 --runtime {driver}")).exits(2).says(problem);
        }
    }
}
