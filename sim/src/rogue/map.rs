//! Cells, walls and the rule for where a newcomer appears.

use serde::{Deserialize, Serialize};

pub const COLUMNS: i32 = 13;
pub const ROWS: i32 = 9;
pub const CENTRE: Cell = Cell { x: 6, y: 4 };

/// The step of each heading: up, right, down, left.
pub const HEADINGS: [(i32, i32); 4] = [(0, -1), (1, 0), (0, 1), (-1, 0)];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Cell {
    pub x: i32,
    pub y: i32,
}

impl Cell {
    /// Every cell, in index order.
    pub fn all() -> impl Iterator<Item = Self> {
        (0..ROWS).flat_map(|y| (0..COLUMNS).map(move |x| Self { x, y }))
    }

    pub fn shifted(self, (dx, dy): (i32, i32)) -> Self {
        Self { x: self.x + dx, y: self.y + dy }
    }

    /// The squared distance, which is exact, so that ties are the same everywhere.
    pub fn distance(self, other: Self) -> i32 {
        (self.x - other.x).pow(2) + (self.y - other.y).pow(2)
    }
}

/// One floor, as the output of the stream that laid it out.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Layout(pub u32);

impl Layout {
    pub fn is_solid(self, Cell { x, y }: Cell) -> bool {
        if !(1..COLUMNS - 1).contains(&x) || !(1..ROWS - 1).contains(&y) {
            return true;
        }
        x % 2 == 0 && y % 2 == 0 && self.0 >> (5 * (y / 2 - 1) + x / 2 - 1) & 1 == 1
    }

    pub fn stairs(self) -> Cell {
        let (x, y) = [(1, 1), (11, 1), (1, 7), (11, 7)][(self.0 >> 30) as usize];
        Cell { x, y }
    }
}
