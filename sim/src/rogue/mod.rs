//! A daily dungeon for one or two heroes. The rules are in `rules/rogue.md`.

mod actors;
mod map;
mod turn;

use samerun_sdk::{Shape, Sim};
use serde::{Deserialize, Serialize};

use crate::generators::{Mulberry32, fnv1a};
use crate::saving;
use actors::FULL_HEALTH;
pub use actors::{Boss, Enemy, Hero, Kind};
use map::{CENTRE, HEADINGS};
pub use map::{Cell, Layout};

const LONGEST_RUN_TICKS: u32 = 1800;
pub const LAST_FLOOR: u32 = 3;
pub const KILLS_TO_DESCEND: u32 = 4;

#[derive(Clone, Debug, Deserialize)]
pub struct Setup {
    pub date: String,
    pub crew: String,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Walk {
    #[default]
    None,
    Up,
    Right,
    Down,
    Left,
}

impl Walk {
    pub fn step(self) -> (i32, i32) {
        match self {
            Self::None => (0, 0),
            Self::Up => HEADINGS[0],
            Self::Right => HEADINGS[1],
            Self::Down => HEADINGS[2],
            Self::Left => HEADINGS[3],
        }
    }
}

/// What one player holds.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Keys {
    pub walk: Walk,
    pub attack: bool,
}

/// A stream that counts its outputs.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Counted {
    #[serde(flatten)]
    pub stream: Mulberry32,
    pub draws: u32,
}

impl Counted {
    fn draw(&mut self) -> u32 {
        self.draws += 1;
        self.stream.next_u32()
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Rogue {
    pub tick: u32,
    pub rng: Counted,
    pub banner: u32,
    pub layouts: [Layout; LAST_FLOOR as usize],
    pub floor: u32,
    pub heroes: Vec<Hero>,
    pub enemies: Vec<Enemy>,
    pub boss: Option<Boss>,
    pub kills: u32,
    pub style: i32,
    pub score: u32,
    pub won: bool,
}

impl Rogue {
    pub fn layout(&self) -> Layout {
        self.layouts[self.floor as usize - 1]
    }

    pub fn is_free(&self, cell: Cell) -> bool {
        !self.layout().is_solid(cell) && self.occupied().all(|taken| taken != cell)
    }

    /// Where a newcomer appears. Of equal cells `min_by_key` gives the first, the lower index.
    pub fn spawn_cell(&self, near: Cell) -> Cell {
        let free = Cell::all().filter(|&cell| self.is_free(cell));
        free.min_by_key(|cell| cell.distance(near)).expect("a floor has more cells than actors")
    }

    fn occupied(&self) -> impl Iterator<Item = Cell> {
        let heroes = self.heroes.iter().map(|hero| hero.at);
        let enemies = self.enemies.iter().map(|enemy| enemy.at);
        heroes.chain(enemies).chain(self.boss.iter().map(|boss| boss.at))
    }

    fn add_hero(&mut self, near: Cell, health: u32) {
        self.heroes.push(Hero { at: self.spawn_cell(near), health, move_wait: 0, swing_wait: 0 });
    }
}

impl Sim for Rogue {
    type Setup = Setup;
    type Input = Vec<Keys>;

    fn init(setup: Setup) -> Self {
        let mut rng = Counted { stream: Mulberry32::new(fnv1a(&setup.date)), draws: 0 };
        let mut game = Self {
            tick: 0,
            layouts: std::array::from_fn(|_| Layout(rng.draw())),
            rng,
            banner: fnv1a(&setup.crew) % 360,
            floor: 1,
            heroes: Vec::new(),
            enemies: Vec::new(),
            boss: None,
            kills: 0,
            style: 0,
            score: 0,
            won: false,
        };
        game.add_hero(CENTRE, FULL_HEALTH);
        game
    }

    fn step(&mut self, players: &Vec<Keys>) {
        self.play_tick(players);
    }

    fn state(&self) -> impl Serialize {
        self
    }

    fn over(&self) -> bool {
        self.won
            || self.tick >= LONGEST_RUN_TICKS
            || self.heroes.iter().all(|hero| hero.health == 0)
    }

    fn save(&self) -> Option<Vec<u8>> {
        saving::save(self)
    }

    fn load(saved: &[u8]) -> Result<Self, String> {
        saving::load(saved)
    }

    fn invariant(&self) -> Result<(), String> {
        for (index, cell) in self.occupied().enumerate() {
            if self.layout().is_solid(cell) || self.occupied().take(index).any(|c| c == cell) {
                return Err(format!("someone stands in the taken cell ({}, {})", cell.x, cell.y));
            }
        }
        match self.heroes.iter().find(|hero| hero.health > FULL_HEALTH) {
            Some(hero) => Err(format!("a hero has {} health", hero.health)),
            None => Ok(()),
        }
    }

    fn draw(&self) -> Vec<Shape> {
        let tile = |at: Cell, color| Shape::rect(at.x.into(), at.y.into(), 1.0, 1.0, color);
        let disc = |at: Cell, radius, color: &str| {
            Shape::circle(f64::from(at.x) + 0.5, f64::from(at.y) + 0.5, radius, color)
        };
        let walls = Cell::all().filter(|&cell| self.layout().is_solid(cell));
        let mut shapes: Vec<Shape> = walls.map(|cell| tile(cell, "#555")).collect();
        shapes.push(tile(self.layout().stairs(), "#db4"));
        let banner = format!("hsl({} 70% 45%)", self.banner);
        for hero in &self.heroes {
            shapes.push(disc(hero.at, 0.4, if hero.health > 0 { &banner } else { "#aaa" }));
        }
        for enemy in &self.enemies {
            shapes.push(disc(enemy.at, if enemy.kind == Kind::Bat { 0.2 } else { 0.3 }, "#c33"));
        }
        shapes.extend(self.boss.iter().map(|boss| disc(boss.at, 0.5, "#609")));
        shapes
    }
}
