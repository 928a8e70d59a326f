//! A bot that holds `attack` and takes the shortest path to the boss, the stairs or an enemy.

use std::collections::{HashSet, VecDeque};

use samerun_sdk::Sim;
use samerun_sim::rogue::{Cell, KILLS_TO_DESCEND, Keys, Rogue, Setup, Walk};
use serde_json::json;

use crate::tape::Tape;

const CREW: &str = "bots";

/// The first run of the year that the bot wins.
pub fn kill_boss(heroes: usize) -> Tape {
    let mut dates = (1..=12).flat_map(|m| (1..=28).map(move |d| format!("2026-{m:02}-{d:02}")));
    dates.find_map(|date| win(date, heroes)).expect("the bot wins on some day")
}

fn win(date: String, heroes: usize) -> Option<Tape> {
    let mut tape = Tape::new(format!(r#""date": "{date}", "crew": "{CREW}""#));
    let mut game = Rogue::init(Setup { date, crew: CREW.into() });
    let mut players = vec![Keys::default(); 2];
    while !game.over() {
        for (player, keys) in players.iter_mut().enumerate().take(heroes) {
            let walk = game.heroes.get(player).map_or(Walk::None, |hero| way(&game, hero.at));
            if !keys.attack {
                tape.change(player, &format!(r#""walk": {}, "attack": true"#, json!(walk)));
            } else if keys.walk != walk {
                tape.change(player, &format!(r#""walk": {}"#, json!(walk)));
            }
            *keys = Keys { walk, attack: true };
        }
        game.step(&players);
        tape.ticks += 1;
    }
    game.won.then_some(tape)
}

/// A diagonal neighbour can be hit and cannot bite back.
fn is_goal(game: &Rogue, cell: Cell) -> bool {
    match &game.boss {
        Some(boss) => cell.distance(boss.at) == 2,
        None if game.kills >= KILLS_TO_DESCEND => cell == game.layout().stairs(),
        None => game.enemies.iter().any(|enemy| cell.distance(enemy.at) == 2),
    }
}

/// The first step of the shortest path to a goal.
fn way(game: &Rogue, from: Cell) -> Walk {
    let mut seen = HashSet::new();
    let mut queue = VecDeque::from([(from, Walk::None)]);
    while let Some((cell, first)) = queue.pop_front() {
        if is_goal(game, cell) {
            return first;
        }
        for walk in [Walk::Up, Walk::Right, Walk::Down, Walk::Left] {
            let next = cell.shifted(walk.step());
            if game.is_free(next) && seen.insert(next) {
                queue.push_back((next, if cell == from { walk } else { first }));
            }
        }
    }
    Walk::None
}
