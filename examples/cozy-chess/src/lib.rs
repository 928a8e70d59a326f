//! Chess960 with takebacks. The types below declare the setup and the input.

use cozy_chess::{Board, GameStatus};
use samerun_sdk::{Input, Sim};
use serde::{Deserialize, Serialize};

#[derive(Deserialize, Input)]
pub struct Setup {
    #[input(max = 959)]
    position: u32,
}

#[derive(Deserialize, Input)]
pub struct Turn {
    #[input(move)]
    play: Option<String>,
    #[input(max = 2, pulse)]
    requests: Vec<Request>,
}

#[derive(Deserialize, Input)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Request {
    Pass,
    TakeBack {
        #[input(min = 1, max = 4)]
        plies: usize,
    },
}

/// Every position so far.
pub struct Game(Vec<Board>);

impl Game {
    fn board(&self) -> &Board {
        &self.0[self.0.len() - 1]
    }
}

impl Sim for Game {
    type Setup = Setup;
    type Input = Vec<Turn>;

    fn init(setup: Setup) -> Self {
        Self(vec![Board::chess960_startpos(setup.position)])
    }

    fn moves(&self, player: usize) -> impl Serialize {
        let mut moves = Vec::new();
        if self.board().side_to_move() as usize == player {
            self.board().generate_moves(|of_piece| {
                moves.extend(of_piece.into_iter().map(|own| own.to_string()));
                false
            });
        }
        moves
    }

    fn step(&mut self, turns: &Vec<Turn>) {
        if let Some(play) = turns.iter().find_map(|turn| turn.play.as_ref()) {
            let mut board = self.board().clone();
            board.play(play.parse().expect("`moves` listed it"));
            self.0.push(board);
        }
        for request in turns.iter().flat_map(|turn| &turn.requests) {
            match request {
                Request::Pass => self.0.extend(self.board().null_move()),
                Request::TakeBack { plies } => self.0.truncate(self.0.len().saturating_sub(*plies).max(1)),
            }
        }
    }

    fn state(&self) -> impl Serialize {
        (format!("{:#}", self.board()), self.board().hash())
    }

    fn over(&self) -> bool {
        self.board().status() != GameStatus::Ongoing
    }
}

samerun_sdk::export!("chess960" => Game);
