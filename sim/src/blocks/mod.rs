//! Falling blocks. The rules are in `rules/blocks.md`.

mod piece;

use samerun_sdk::{Shape, Sim};
use serde::{Deserialize, Serialize};

use crate::generators::Lcg;
use crate::saving;
pub use piece::{I_KIND, Piece};

pub const COLUMNS: usize = 8;
pub const ROWS: usize = 16;
const KINDS: [u8; 7] = [1, 2, 3, 4, 5, 6, 7];
const COLORS: [&str; 7] = ["cyan", "gold", "violet", "lime", "tomato", "royalblue", "orange"];

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Action {
    None,
    Left,
    Right,
    Cw,
    Ccw,
    Drop,
    Hold,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Setup {
    pub seed: String,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Input {
    pub action: Action,
    pub soft: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Blocks {
    pub rng: Lcg,
    /// 0 for an empty cell, or the kind that filled it.
    pub board: [[u8; COLUMNS]; ROWS],
    pub bag: [u8; 7],
    pub dealt: usize,
    pub piece: Piece,
    pub held: Option<u8>,
    pub can_hold: bool,
    /// Ticks since gravity last acted.
    pub fall: u32,
    pub lines: u32,
    pub level: u32,
    /// How many pieces in a row have cleared lines.
    pub streak: u32,
    pub score: u32,
    pub topped_out: bool,
}

fn shuffled_bag(rng: &mut Lcg) -> [u8; 7] {
    let mut bag = KINDS;
    for place in (1..bag.len()).rev() {
        bag.swap(place, (rng.next_u32() >> 16) as usize % (place + 1));
    }
    bag
}

impl Blocks {
    fn cell(&self, x: i8, y: i8) -> Option<u8> {
        self.board.get(usize::try_from(y).ok()?)?.get(usize::try_from(x).ok()?).copied()
    }

    fn fits(&self, piece: Piece) -> bool {
        piece.cells().into_iter().all(|(x, y)| self.cell(x, y) == Some(0))
    }

    /// Moves to the first of the places that fits, and tells whether one did.
    fn take_first(&mut self, places: impl IntoIterator<Item = Piece>) -> bool {
        let found = places.into_iter().find(|&place| self.fits(place));
        self.piece = found.unwrap_or(self.piece);
        found.is_some()
    }

    fn shift(&mut self, dx: i8, dy: i8) -> bool {
        self.take_first([self.piece.shifted(dx, dy)])
    }

    fn deal(&mut self) -> u8 {
        if self.dealt == self.bag.len() {
            self.bag = shuffled_bag(&mut self.rng);
            self.dealt = 0;
        }
        self.dealt += 1;
        self.bag[self.dealt - 1]
    }

    fn spawn(&mut self, kind: u8) {
        self.piece = Piece::entering(kind);
        self.fall = 0;
        self.topped_out = !self.fits(self.piece);
    }

    fn hold(&mut self) {
        self.can_hold = false;
        let kind = self.held.replace(self.piece.kind).unwrap_or_else(|| self.deal());
        self.spawn(kind);
    }

    fn hard_drop(&mut self) {
        while self.shift(0, 1) {
            self.score += 2;
        }
        self.lock();
    }

    fn apply_gravity(&mut self, soft: bool) {
        self.fall += 1;
        if soft || self.fall >= 18u32.saturating_sub(2 * self.level).max(2) {
            self.fall = 0;
            if self.shift(0, 1) {
                self.score += u32::from(soft);
            } else {
                self.lock();
            }
        }
    }

    fn remove_full_rows(&mut self) -> u32 {
        let mut removed = 0;
        for row in 0..ROWS {
            if !self.board[row].contains(&0) {
                self.board[row] = [0; COLUMNS];
                self.board[..=row].rotate_right(1);
                removed += 1;
            }
        }
        removed
    }

    fn lock(&mut self) {
        for (x, y) in self.piece.cells() {
            self.board[y as usize][x as usize] = self.piece.kind;
        }
        let removed = self.remove_full_rows();
        if removed == 0 {
            self.streak = 0;
        } else {
            let points = [100, 300, 500, 800][removed as usize - 1];
            self.score += self.level * (points + 50 * self.streak);
            self.streak += 1;
        }
        self.lines += removed;
        self.level = 1 + self.lines / 5;
        self.can_hold = true;
        let kind = self.deal();
        self.spawn(kind);
    }
}

impl Sim for Blocks {
    type Setup = Setup;
    type Input = Input;

    fn init(setup: Setup) -> Self {
        let mut rng = Lcg::from_text(&setup.seed);
        let bag = shuffled_bag(&mut rng);
        Self {
            rng,
            board: [[0; COLUMNS]; ROWS],
            bag,
            dealt: 1,
            piece: Piece::entering(bag[0]),
            held: None,
            can_hold: true,
            fall: 0,
            lines: 0,
            level: 1,
            streak: 0,
            score: 0,
            topped_out: false,
        }
    }

    fn step(&mut self, input: &Input) {
        match input.action {
            Action::Drop => return self.hard_drop(),
            Action::Hold if self.can_hold => return self.hold(),
            Action::Left => self.shift(-1, 0),
            Action::Right => self.shift(1, 0),
            Action::Cw => self.take_first(self.piece.turned(1)),
            Action::Ccw => self.take_first(self.piece.turned(3)),
            Action::Hold | Action::None => false,
        };
        self.apply_gravity(input.soft);
    }

    fn state(&self) -> impl Serialize {
        self
    }

    fn over(&self) -> bool {
        self.topped_out
    }

    fn save(&self) -> Option<Vec<u8>> {
        saving::save(self)
    }

    fn load(saved: &[u8]) -> Result<Self, String> {
        saving::load(saved)
    }

    fn invariant(&self) -> Result<(), String> {
        if !self.topped_out && !self.fits(self.piece) {
            return Err("the piece overlaps the stack or a wall".into());
        }
        if self.board.iter().any(|row| !row.contains(&0)) {
            return Err("a full row was not removed".into());
        }
        if !KINDS.iter().all(|kind| self.bag.contains(kind)) {
            return Err("the bag lacks a kind".into());
        }
        Ok(())
    }

    fn draw(&self) -> Vec<Shape> {
        let square = |(x, y): (i8, i8), kind: u8| {
            let color = COLORS[usize::from(kind - 1)];
            Shape::rect(f64::from(x) * 10.0, f64::from(y) * 10.0, 9.0, 9.0, color)
        };
        let (width, height) = (COLUMNS as f64 * 10.0, ROWS as f64 * 10.0);
        let mut shapes = vec![Shape::rect(0.0, 0.0, width, height, "#111827")];
        for (y, row) in (0..).zip(self.board) {
            let filled = (0..).zip(row).filter(|&(_, kind)| kind != 0);
            shapes.extend(filled.map(|(x, kind)| square((x, y), kind)));
        }
        shapes.extend(self.piece.cells().map(|cell| square(cell, self.piece.kind)));
        shapes
    }
}
