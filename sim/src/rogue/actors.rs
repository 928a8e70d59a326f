//! Heroes, enemies and the boss.

use serde::{Deserialize, Serialize};

use super::map::Cell;

pub const FULL_HEALTH: u32 = 12;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Hero {
    #[serde(flatten)]
    pub at: Cell,
    pub health: u32,
    pub move_wait: u32,
    pub swing_wait: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Grunt,
    Bat,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Enemy {
    pub kind: Kind,
    #[serde(flatten)]
    pub at: Cell,
    pub health: u32,
    pub heading: usize,
}

impl Enemy {
    pub fn acts_at(&self, tick: u32) -> bool {
        tick.is_multiple_of(if self.kind == Kind::Bat { 3 } else { 6 })
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Boss {
    #[serde(flatten)]
    pub at: Cell,
    pub health: u32,
    pub phase: u32,
    pub hits: u32,
}

impl Boss {
    pub fn new(at: Cell) -> Self {
        Self { at, health: 72, phase: 1, hits: 0 }
    }

    pub fn take_hit(&mut self, damage: u32) {
        let armour = u32::from(self.phase == 3);
        self.health = self.health.saturating_sub(damage - armour);
        self.hits += 1;
        self.phase = match self.health {
            49.. => 1,
            25.. => 2,
            _ => 3,
        };
    }

    /// Whether a hero in this cell is struck at this tick.
    pub fn strikes(&self, cell: Cell, tick: u32) -> bool {
        let in_line = cell.x == self.at.x || cell.y == self.at.y;
        let distance = cell.distance(self.at);
        match self.phase {
            1 => tick.is_multiple_of(24) && distance <= 2,
            2 => tick.is_multiple_of(18) && (distance <= 2 || in_line),
            _ => tick.is_multiple_of(12) && (distance <= 5 || in_line),
        }
    }
}
