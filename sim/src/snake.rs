//! Snake on a grid. The rules are in `rules/snake.md`.

use std::collections::VecDeque;

use samerun_sdk::{Shape, Sim};
use serde::{Deserialize, Serialize};

use crate::generators::Lcg;
use crate::saving;

pub const COLUMNS: u32 = 12;
pub const ROWS: u32 = 10;
pub const CELLS: usize = (COLUMNS * ROWS) as usize;
const STARVING_HUNGER: u32 = 240;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Edges {
    Wrap,
    Wall,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Direction {
    None,
    Up,
    Down,
    Left,
    Right,
}

impl Direction {
    fn offset(self) -> (i32, i32) {
        match self {
            Self::None => (0, 0),
            Self::Up => (0, -1),
            Self::Down => (0, 1),
            Self::Left => (-1, 0),
            Self::Right => (1, 0),
        }
    }

    fn is_perpendicular_to(self, other: Self) -> bool {
        let ((x, y), (other_x, other_y)) = (self.offset(), other.offset());
        x * other_y != y * other_x
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Status {
    Playing,
    Crashed,
    Starved,
    Won,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Setup {
    pub seed: String,
    pub edges: Edges,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Input {
    pub turn: Direction,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Snake {
    pub rng: Lcg,
    pub edges: Edges,
    /// Cell numbers, head first.
    pub body: VecDeque<u32>,
    pub heading: Direction,
    pub food: Option<u32>,
    /// Ticks since the last meal.
    pub hunger: u32,
    pub status: Status,
    pub score: u32,
}

impl Snake {
    /// The next cell in a direction, or `None` at a wall.
    pub fn neighbour(&self, cell: u32, direction: Direction) -> Option<u32> {
        let along = |coordinate: u32, offset: i32, count: u32| match self.edges {
            Edges::Wrap => Some((coordinate + count).checked_add_signed(offset)? % count),
            Edges::Wall => coordinate.checked_add_signed(offset).filter(|&moved| moved < count),
        };
        let (x, y) = direction.offset();
        Some(along(cell / COLUMNS, y, ROWS)? * COLUMNS + along(cell % COLUMNS, x, COLUMNS)?)
    }

    /// The body but for the tail, which moves away in time.
    pub fn blocks(&self, cell: u32) -> bool {
        self.body.iter().rev().skip(1).any(|&part| part == cell)
    }

    /// Ends while a cell is free, because the LCG visits every 32-bit number.
    fn place_food(&mut self) {
        self.food = loop {
            let draw = self.rng.next_u32();
            let cell = draw / COLUMNS % ROWS * COLUMNS + draw % COLUMNS;
            if !self.body.contains(&cell) {
                break Some(cell);
            }
        };
    }

    fn eat(&mut self) {
        self.score += match self.body.len() {
            ..10 => 10,
            10..20 => 20,
            20..30 => 30,
            30.. => 50,
        };
        if std::mem::take(&mut self.hunger) < 10 {
            self.score += 5;
        }
        if self.body.len() == CELLS {
            self.score += 2000;
            self.status = Status::Won;
            self.food = None;
        } else {
            self.place_food();
        }
    }
}

impl Sim for Snake {
    type Setup = Setup;
    type Input = Input;

    fn init(setup: Setup) -> Self {
        let mut snake = Self {
            rng: Lcg::from_text(&setup.seed),
            edges: setup.edges,
            body: VecDeque::from([65, 64, 63]),
            heading: Direction::Right,
            food: None,
            hunger: 0,
            status: Status::Playing,
            score: 0,
        };
        snake.place_food();
        snake
    }

    fn step(&mut self, input: &Input) {
        if input.turn.is_perpendicular_to(self.heading) {
            self.heading = input.turn;
        }
        let target = self.neighbour(self.body[0], self.heading);
        let Some(head) = target.filter(|&cell| !self.blocks(cell)) else {
            self.status = Status::Crashed;
            return;
        };
        self.body.push_front(head);
        if self.food == Some(head) {
            self.eat();
        } else {
            self.body.pop_back();
            self.hunger += 1;
            if self.hunger == STARVING_HUNGER {
                self.status = Status::Starved;
            }
        }
    }

    fn state(&self) -> impl Serialize {
        self
    }

    fn over(&self) -> bool {
        self.status != Status::Playing
    }

    fn save(&self) -> Option<Vec<u8>> {
        saving::save(self)
    }

    fn load(saved: &[u8]) -> Result<Self, String> {
        saving::load(saved)
    }

    fn invariant(&self) -> Result<(), String> {
        let mut taken = [false; CELLS];
        for &cell in self.body.iter().chain(&self.food) {
            match taken.get_mut(cell as usize) {
                None => return Err(format!("cell {cell} is off the board")),
                Some(true) => return Err(format!("cell {cell} holds two things")),
                Some(free) => *free = true,
            }
        }
        Ok(())
    }

    fn draw(&self) -> Vec<Shape> {
        let square = |cell: u32, color| {
            let (x, y) = (f64::from(cell % COLUMNS), f64::from(cell / COLUMNS));
            Shape::rect(x * 10.0, y * 10.0, 9.0, 9.0, color)
        };
        let (width, height) = (f64::from(COLUMNS * 10), f64::from(ROWS * 10));
        let mut shapes = vec![Shape::rect(0.0, 0.0, width, height, "#111827")];
        shapes.extend(self.food.map(|cell| square(cell, "tomato")));
        for (index, &cell) in self.body.iter().enumerate() {
            shapes.push(square(cell, if index == 0 { "lime" } else { "green" }));
        }
        shapes
    }
}
