//! A logic puzzle with levels, dailies and a timed mode. The rules are in `rules/stars.md`.

mod board;

use samerun_sdk::{Shape, Sim};
use serde::{Deserialize, Serialize};

use crate::generators::{fnv1a, level_seed};
use crate::saving;
pub use board::{Board, LARGEST_UNIQUE};

const TICKS_PER_SECOND: u32 = 10;
const BLITZ_TICKS: u32 = 180 * TICKS_PER_SECOND;
const LONGEST_RUN_TICKS: u32 = 2400;
const HINTS_PER_BOARD: u32 = 2;
/// A tap counts cells on a grid this wide, whatever the board's size.
pub const TAP_COLUMNS: usize = 10;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Mode {
    Level,
    Daily,
    Blitz,
    Shared,
}

#[derive(Clone, Debug, Deserialize)]
pub struct Setup {
    pub mode: Mode,
    pub level: u32,
    pub day: String,
    pub code: u64,
}

#[derive(Clone, Debug, Deserialize)]
pub struct Input {
    pub tap: i32,
    pub hint: bool,
    pub submit: bool,
}

/// All that the player may see.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Play {
    pub mode: Mode,
    pub day: String,
    pub tick: u32,
    pub board: Board,
    pub stars: Vec<Option<usize>>,
    pub settled: usize,
    pub moves: u32,
    pub hints: u32,
    pub board_ticks: u32,
    pub solved: u32,
    pub mistakes: u32,
    pub score: u32,
    pub finished: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Stars {
    pub play: Play,
    /// The stars that the board was made with.
    pub solution: Vec<usize>,
}

impl Sim for Stars {
    type Setup = Setup;
    type Input = Input;

    fn init(Setup { mode, level, day, code }: Setup) -> Self {
        let (board, solution) = match mode {
            Mode::Level => Board::generate(level_seed(level), 5 + (level % 6) as usize),
            Mode::Daily => Board::generate(fnv1a(&day), [5, 6, 6, 7, 7, 8, 9][weekday(&day)]),
            Mode::Blitz => blitz_board(&day, 0),
            Mode::Shared => Board::generate((code >> 32 ^ code) as u32, 5 + (code % 3) as usize),
        };
        let play = Play {
            mode,
            day,
            tick: 0,
            stars: vec![None; board.size],
            board,
            settled: 0,
            moves: 0,
            hints: 0,
            board_ticks: 0,
            solved: 0,
            mistakes: 0,
            score: 0,
            finished: false,
        };
        Self { play, solution }
    }

    fn step(&mut self, input: &Input) {
        self.play.tick += 1;
        self.play.board_ticks += 1;
        if let Ok(tap) = usize::try_from(input.tap) {
            self.play.tap(tap / TAP_COLUMNS, tap % TAP_COLUMNS);
        }
        if input.hint && self.play.hints < HINTS_PER_BOARD {
            self.hint();
        }
        if input.submit && !self.play.stars.contains(&None) {
            self.submit();
        }
    }

    fn state(&self) -> impl Serialize {
        &self.play
    }

    fn over(&self) -> bool {
        let limit = if self.play.mode == Mode::Blitz { BLITZ_TICKS } else { LONGEST_RUN_TICKS };
        self.play.finished || self.play.tick >= limit
    }

    fn save(&self) -> Option<Vec<u8>> {
        saving::save(self)
    }

    fn load(saved: &[u8]) -> Result<Self, String> {
        saving::load(saved)
    }

    fn invariant(&self) -> Result<(), String> {
        let play = &self.play;
        let size = play.board.size;
        if play.stars.len() != size || play.placed().any(|(_, column)| column >= size) {
            Err("a star is off the board".into())
        } else if play.settled != play.count_settled() {
            Err("`settled` is out of date".into())
        } else if play.hints > HINTS_PER_BOARD {
            Err(format!("{} hints were used on one board", play.hints))
        } else {
            Ok(())
        }
    }

    fn draw(&self) -> Vec<Shape> {
        let Board { size, zones, .. } = &self.play.board;
        let cells = zones.iter().enumerate().map(|(cell, zone)| {
            let color = format!("hsl({} 60% 75%)", zone * 36);
            Shape::rect((cell % size) as f64, (cell / size) as f64, 0.96, 0.96, &color)
        });
        let stars = self.play.placed();
        let stars =
            stars.map(|(y, x)| Shape::circle(x as f64 + 0.48, y as f64 + 0.48, 0.3, "#222"));
        cells.chain(stars).collect()
    }
}

impl Stars {
    fn hint(&mut self) {
        let mut rows = self.solution.iter().enumerate();
        if let Some((row, &column)) = rows.find(|&(row, &c)| self.play.stars[row] != Some(c)) {
            self.play.hints += 1;
            self.play.set_star(row, Some(column));
        }
    }

    fn submit(&mut self) {
        let play = &mut self.play;
        let right = play.settled == play.board.size;
        match (right, play.mode) {
            (false, Mode::Blitz) => {
                play.mistakes += 1;
                play.score = 0;
                play.finished = true;
            }
            (false, _) => play.mistakes += 1,
            (true, Mode::Blitz) => {
                play.score += play.points() + 25 * play.solved;
                play.solved += 1;
                (play.board, self.solution) = blitz_board(&play.day, play.solved);
                play.stars = vec![None; play.board.size];
                (play.settled, play.hints, play.board_ticks) = (0, 0, 0);
            }
            (true, _) => {
                play.score += play.points();
                play.solved += 1;
                play.finished = true;
            }
        }
    }
}

impl Play {
    fn tap(&mut self, row: usize, column: usize) {
        if row.max(column) < self.board.size {
            self.set_star(row, (self.stars[row] != Some(column)).then_some(column));
        }
    }

    fn set_star(&mut self, row: usize, column: Option<usize>) {
        self.stars[row] = column;
        self.moves += 1;
        self.settled = self.count_settled();
    }

    /// The row and column of each star.
    fn placed(&self) -> impl Iterator<Item = (usize, usize)> {
        self.stars.iter().enumerate().filter_map(|(row, column)| Some((row, (*column)?)))
    }

    fn count_settled(&self) -> usize {
        let alone = |&a: &(usize, usize)| self.placed().all(|b| a == b || !self.board.clash(a, b));
        self.placed().filter(alone).count()
    }

    fn points(&self) -> u32 {
        let quarter = 2 * (self.board.size * self.board.size) as u32;
        let earned = quarter * (4 - self.hints) + if self.hints == 0 { 50 } else { 0 };
        earned.saturating_sub(self.board_ticks / TICKS_PER_SECOND).max(10)
    }
}

fn blitz_board(day: &str, number: u32) -> (Board, Vec<usize>) {
    Board::generate(fnv1a(&format!("{day}/{number}")), (5 + number as usize / 2).min(8))
}

/// The weekday of a `YYYY-MM-DD` date, with Monday as 0, by Sakamoto's method.
fn weekday(day: &str) -> usize {
    let mut parts = day.split('-').map(|part| part.parse::<usize>().expect("a date is digits"));
    let [year, month, date] = [(); 3].map(|()| parts.next().expect("a date has three parts"));
    // Weekdays repeat every 400 years, and the shift keeps year 0 from going negative.
    let year = year + 400 - usize::from(month < 3);
    let month_offset = [6, 2, 1, 4, 6, 2, 4, 0, 3, 5, 1, 3][month - 1];
    (year + year / 4 - year / 100 + year / 400 + month_offset + date) % 7
}
