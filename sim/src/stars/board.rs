//! Boards: how a seed makes one, and how its solutions are counted.

use serde::{Deserialize, Serialize};

use crate::generators::Mulberry32;

/// Above this size a board may have several solutions.
pub const LARGEST_UNIQUE: usize = 9;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Board {
    pub seed: u32,
    pub size: usize,
    /// The zone of each cell, row by row.
    pub zones: Vec<usize>,
}

impl Board {
    /// The first playable board from `seed` upwards, and the stars that it was made with.
    pub fn generate(mut seed: u32, size: usize) -> (Self, Vec<usize>) {
        loop {
            let mut dice = Dice(Mulberry32::new(seed));
            let mut stars = Vec::with_capacity(size);
            place_stars(&mut stars, size, &mut dice);
            let board = Self { seed, size, zones: grow_zones(&stars, &mut dice) };
            if size > LARGEST_UNIQUE || board.count_solutions(&mut Vec::new(), 2) == 1 {
                return (board, stars);
            }
            seed = seed.wrapping_add(1);
        }
    }

    pub fn zone(&self, row: usize, column: usize) -> usize {
        self.zones[row * self.size + column]
    }

    /// Whether stars in two different rows break a rule. Each is a row and a column.
    pub fn clash(&self, a: (usize, usize), b: (usize, usize)) -> bool {
        let touching = a.0.abs_diff(b.0) == 1 && a.1.abs_diff(b.1) == 1;
        touching || a.1 == b.1 || self.zone(a.0, a.1) == self.zone(b.0, b.1)
    }

    /// Counts the ways to finish the rows in `placed`, and stops at `limit`.
    fn count_solutions(&self, placed: &mut Vec<usize>, limit: u32) -> u32 {
        let row = placed.len();
        if row == self.size {
            return 1;
        }
        let used = placed.iter().enumerate().fold(0, |set, (r, &c)| set | 1 << self.zone(r, c));
        let reachable = self.zones[row * self.size..].iter().fold(used, |set, z| set | 1u32 << z);
        if reachable.count_ones() < self.size as u32 {
            return 0;
        }
        let mut count = 0;
        for column in 0..self.size {
            if count < limit && used & 1 << self.zone(row, column) == 0 && fits(placed, column) {
                placed.push(column);
                count += self.count_solutions(placed, limit - count);
                placed.pop();
            }
        }
        count
    }
}

struct Dice(Mulberry32);

impl Dice {
    fn pick(&mut self, count: usize) -> usize {
        self.0.next_u32() as usize % count
    }
}

/// Whether the next row may have its star in `column`, zones apart.
fn fits(placed: &[usize], column: usize) -> bool {
    !placed.contains(&column) && placed.last().is_none_or(|above| above.abs_diff(column) > 1)
}

fn place_stars(placed: &mut Vec<usize>, size: usize, dice: &mut Dice) -> bool {
    if placed.len() == size {
        return true;
    }
    let first = dice.pick(size);
    for column in (first..size).chain(0..first) {
        if fits(placed, column) {
            placed.push(column);
            if place_stars(placed, size, dice) {
                return true;
            }
            placed.pop();
        }
    }
    false
}

struct Bid {
    cell: usize,
    zone: usize,
}

struct Growth {
    size: usize,
    owners: Vec<Option<usize>>,
    room: Vec<usize>,
    bids: Vec<Bid>,
}

fn grow_zones(stars: &[usize], dice: &mut Dice) -> Vec<usize> {
    let size = stars.len();
    let unlimited = size * size;
    let mut room: Vec<usize> = (0..size).map(|_| 2 + dice.pick(2)).collect();
    for _ in 0..2 {
        room[dice.pick(size)] = unlimited;
    }
    let mut growth = Growth { size, owners: vec![None; size * size], room, bids: Vec::new() };
    for (row, column) in stars.iter().enumerate() {
        growth.claim(Bid { cell: row * size + column, zone: row });
    }
    growth.bids = growth.run(dice);
    growth.bids.retain(|bid| growth.owners[bid.cell].is_none());
    growth.room.fill(unlimited);
    growth.run(dice);
    growth.owners.into_iter().flatten().collect()
}

impl Growth {
    fn claim(&mut self, Bid { cell, zone }: Bid) {
        self.owners[cell] = Some(zone);
        self.room[zone] -= 1;
        let (row, column) = (cell / self.size, cell % self.size);
        let neighbours = [
            (row > 0).then(|| cell - self.size),
            (column > 0).then(|| cell - 1),
            (column + 1 < self.size).then_some(cell + 1),
            (row + 1 < self.size).then_some(cell + self.size),
        ];
        let open = neighbours.into_iter().flatten().filter(|&cell| self.owners[cell].is_none());
        self.bids.extend(open.map(|cell| Bid { cell, zone }));
    }

    /// Empties the list of bids, and gives those that were set aside.
    fn run(&mut self, dice: &mut Dice) -> Vec<Bid> {
        let mut set_aside = Vec::new();
        while !self.bids.is_empty() {
            let bid = self.bids.swap_remove(dice.pick(self.bids.len()));
            match (self.owners[bid.cell], self.room[bid.zone]) {
                (Some(_), _) => {}
                (None, 0) => set_aside.push(bid),
                (None, _) => self.claim(bid),
            }
        }
        set_aside
    }
}
