//! The game's own bot.

use super::*;

const TYPIST: &str = "export const init = ({ seed }) => ({ word: `w${seed}`, streak: 0 });
export function step(game, { word, jump }) {
  if (game.streak === 20 && jump) throw new Error('jumped late');
  if (word !== game.word) return;
  game.word = `w${(Number(word.slice(1)) * 7 + 1) % 1000003}`;
  game.streak++;
}
export const bot = (game) => ({ word: game.word });";

#[test]
fn the_search_leaves_the_bot_for_what_it_never_does_and_the_repro_needs_none() {
    let project = Project::js(
        "ticks = 60\ninput = { word = { type = 'text', pulse = true }, jump = 'bool' }",
        TYPIST,
    );
    let found = project.run("check --json --fail-fast --runtime quickjs").only_finding();
    assert_eq!(found["case"]["ticks"], 21);
    project.edit("game.js", "export const bot", "const bot");
    project
        .run(&format!("replay {}", found["repro"].as_str().unwrap()))
        .exits(1)
        .says("jumped late");
    std::fs::remove_dir_all(project.path("corpus")).unwrap();
    project.run("check --cases 20 --runtime quickjs").exits(2).says("the same as its run's first");
}

#[test]
fn a_bots_inputs_go_on_the_tape() {
    for driver in DRIVERS {
        let project = fixture("");
        project.edit(
            "game.js",
            "if (play) game.turn++",
            "if (play && ++game.turn === 20) throw new Error('twenty')",
        );
        assert_is_bots(&bots_repro(&project, driver));
    }
}

#[test]
fn a_bot_that_breaks_the_contract_is_named() {
    for (new, problem) in [
        (
            "play: (game.total += game.turn === 9, moves(game, player)[0])",
            "`bot` of g changes the state: `total` differs by tick 10",
        ),
        ("play: { take: 4 }", "`bot` gives the move {\"take\":4}, which `moves` does not list"),
        ("aim: [true, 300]", "`bot` gives an input whose `aim` at `[1]` must be"),
        (
            "play: game.turn === 4 ? game.no.such : moves(game, player)[0]",
            "game.js:30: `bot` of g fails at tick 4",
        ),
    ] {
        for driver in DRIVERS {
            let project = fixture("");
            project.edit("game.js", "play: moves(game, player)[0]", new);
            project.run(&format!("check --cases 2 --runtime {driver}")).exits(2).says(problem);
        }
    }
}

#[test]
fn an_older_game_may_mean_something_else_by_bot_and_moves() {
    let game = "export const init = () => ({ n: 0 });\nexport const step = (game, { up }) => { game.n += up; };\nexport const moves = ['up'];\n";
    let check = |more: &str| {
        Project::js("input.up = 'bool'", &format!("{game}{more}")).run("check --cases 4").exits(0)
    };
    assert!(!check("export const bot = { name: 'Rival' };").stderr.contains("warning"));
    check("export const bot = (level) => ({ name: `Rival ${level}` });")
        .says("`bot` of g is not used");
}
