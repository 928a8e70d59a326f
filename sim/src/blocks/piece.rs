//! The seven pieces, their rotations and their kicks.

use serde::{Deserialize, Serialize};

use super::COLUMNS;

pub const I_KIND: u8 = 1;

struct Outline {
    box_size: i8,
    cells: [(i8, i8); 4],
}

/// I, O, T, S, Z, J and L.
const OUTLINES: [Outline; 7] = [
    Outline { box_size: 4, cells: [(0, 1), (1, 1), (2, 1), (3, 1)] },
    Outline { box_size: 2, cells: [(0, 0), (1, 0), (0, 1), (1, 1)] },
    Outline { box_size: 3, cells: [(1, 0), (0, 1), (1, 1), (2, 1)] },
    Outline { box_size: 3, cells: [(1, 0), (2, 0), (0, 1), (1, 1)] },
    Outline { box_size: 3, cells: [(0, 0), (1, 0), (1, 1), (2, 1)] },
    Outline { box_size: 3, cells: [(0, 0), (0, 1), (1, 1), (2, 1)] },
    Outline { box_size: 3, cells: [(2, 0), (0, 1), (1, 1), (2, 1)] },
];

const KICKS: [(i8, i8); 7] = [(0, 0), (-1, 0), (1, 0), (0, -1), (-2, 0), (2, 0), (0, -2)];

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Piece {
    /// From 1 to 7.
    pub kind: u8,
    /// Quarter turns clockwise.
    pub rotation: u8,
    pub x: i8,
    pub y: i8,
}

fn outline(kind: u8) -> &'static Outline {
    &OUTLINES[usize::from(kind - 1)]
}

impl Piece {
    pub(super) fn entering(kind: u8) -> Self {
        Self { kind, rotation: 0, x: (COLUMNS as i8 - outline(kind).box_size) / 2, y: 0 }
    }

    pub(super) fn shifted(self, dx: i8, dy: i8) -> Self {
        Self { x: self.x + dx, y: self.y + dy, ..self }
    }

    /// Where the piece may go when turned, in order of preference.
    pub(super) fn turned(self, quarters: u8) -> impl Iterator<Item = Self> {
        let turned = Self { rotation: (self.rotation + quarters) % 4, ..self };
        let kicks = if self.kind == I_KIND { &KICKS[..] } else { &KICKS[..4] };
        kicks.iter().map(move |&(dx, dy)| turned.shifted(dx, dy))
    }

    /// The columns and rows that the piece covers.
    pub(super) fn cells(self) -> [(i8, i8); 4] {
        let Outline { box_size, cells } = outline(self.kind);
        cells.map(|cell| {
            let (x, y) = (0..self.rotation).fold(cell, |(x, y), _| (box_size - 1 - y, x));
            (self.x + x, self.y + y)
        })
    }
}
