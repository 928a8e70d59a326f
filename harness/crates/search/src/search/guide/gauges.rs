//! Reads a state as a few dozen numbers, knowing nothing of the game.
//!
//! A *gauge* is one number at a path with its indices wildcarded: a field's value, a list's length,
//! the total, least and greatest of a field over a list's items, or how full a grid is.

use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;
use samerun_sdk::digest::Mask;
use samerun_sdk::encoding::{Error, Reader, Token, tag};

use crate::state::{Path, Step};

/// Parts of a state past these limits are not read.
const MOST_NODES: usize = 400;
const DEEPEST: usize = 12;
/// An object with more keys than this is taken for a map.
const MOST_FIELDS: usize = 64;
/// The fewest rows and columns of a grid.
const SMALLEST_GRID: u32 = 4;

/// The same for one path and aspect in every state.
pub type GaugeId = u64;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Aspect {
    /// The value, or the sum over a list's items.
    Total,
    Least,
    Greatest,
    /// How many of a list's items are not blank.
    Filled,
    /// How many of a grid's cells are not blank. Of two grids as full, the tidier is the better.
    Packed,
}

const ASPECTS: [Aspect; 5] =
    [Aspect::Total, Aspect::Least, Aspect::Greatest, Aspect::Filled, Aspect::Packed];

/// A gauge that reads differently than at the last look.
#[derive(Clone, Copy, Debug)]
pub struct Movement {
    pub gauge: GaugeId,
    pub aspect: Aspect,
    /// NaN if it was absent.
    pub from: f64,
    pub to: f64,
    /// For a grid: the length of the edge of what is filled, and more for each row in use.
    pub untidiness: u32,
    /// Whether the numbers only stand for texts, and have no order.
    pub is_text: bool,
}

struct Node {
    id: u64,
    fields: Vec<(Box<[u8]>, usize)>,
    item: Option<usize>,
    is_repeated: bool,
    is_text: bool,
    /// Until an item has been blank, the count of those that are not only repeats the list's length.
    has_blanks: bool,
    /// By aspect, with NaN for what is absent.
    now: [f64; 5],
    last: [f64; 5],
    untidiness: u32,
    last_untidiness: u32,
    has_moved: bool,
}

pub struct Gauges {
    nodes: Vec<Node>,
}

/// What a list's owner needs to know of one item.
#[derive(Clone, Copy)]
enum Seen {
    Blank,
    Something,
    /// A list, with a bit for each of its first items that is not blank.
    Row {
        length: u32,
        filled: u64,
    },
}

fn child_id(parent: u64, key: Option<&[u8]>) -> u64 {
    FxBuildHasher.hash_one((parent, key))
}

fn gauge_id(node: u64, aspect: Aspect) -> GaugeId {
    FxBuildHasher.hash_one((node, aspect))
}

/// The gauge of the number at a path.
pub fn gauge_at(path: &Path, aspect: Aspect) -> GaugeId {
    let keys = path.0.iter().map(|step| match step {
        Step::Key(key) => Some(key.as_bytes()),
        _ => None,
    });
    gauge_id(keys.fold(0, child_id), aspect)
}

impl Node {
    fn new(id: u64, is_repeated: bool) -> Self {
        Self {
            id,
            fields: Vec::new(),
            item: None,
            is_repeated,
            is_text: false,
            has_blanks: false,
            now: [f64::NAN; 5],
            last: [f64::NAN; 5],
            untidiness: 0,
            last_untidiness: 0,
            has_moved: false,
        }
    }

    #[inline]
    fn add(&mut self, number: f64, is_blank: bool) -> Seen {
        let [total, least, greatest, filled, _] = &mut self.now;
        let count = f64::from(!is_blank);
        self.has_blanks |= is_blank;
        if !self.is_repeated {
            *total = number;
        } else if filled.is_nan() {
            (*total, *least, *greatest, *filled) = (number, number, number, count);
        } else {
            *total += number;
            *filled += count;
            *least = if number < *least { number } else { *least };
            *greatest = if number > *greatest { number } else { *greatest };
        }
        if is_blank { Seen::Blank } else { Seen::Something }
    }
}

impl Gauges {
    pub fn new() -> Self {
        Self { nodes: vec![Node::new(0, false)] }
    }

    /// Reads a state, and tells `moved` of each gauge that has changed since the last.
    pub fn read(&mut self, state: &[u8], mask: &Mask, mut moved: impl FnMut(Movement)) {
        // A malformed state is the comparison's to report.
        let _ = self.value(&mut Reader::new(state), 0, Some(mask), 0);
        for node in &mut self.nodes {
            let now = std::mem::replace(&mut node.now, [f64::NAN; 5]);
            let is_rearranged =
                std::mem::replace(&mut node.last_untidiness, node.untidiness) != node.untidiness;
            node.has_moved = is_rearranged || now.map(f64::to_bits) != node.last.map(f64::to_bits);
            if !node.has_moved {
                continue;
            }
            for ((aspect, to), from) in
                ASPECTS.into_iter().zip(now).zip(std::mem::replace(&mut node.last, now))
            {
                let has_changed = to != from || is_rearranged && aspect == Aspect::Packed;
                if has_changed && to.is_finite() && (aspect != Aspect::Filled || node.has_blanks) {
                    let untidiness = if aspect == Aspect::Packed { node.untidiness } else { 0 };
                    let is_text =
                        node.is_text && !matches!(aspect, Aspect::Filled | Aspect::Packed);
                    moved(Movement {
                        gauge: gauge_id(node.id, aspect),
                        aspect,
                        from,
                        to,
                        untidiness,
                        is_text,
                    });
                }
            }
        }
    }

    /// The small numbers that the last read left as they were: single values, and counts of items.
    pub fn standing(&self) -> impl Iterator<Item = (GaugeId, i32)> {
        self.nodes.iter().filter(|node| !node.has_moved).filter_map(|node| {
            let aspect = if node.is_repeated { Aspect::Filled } else { Aspect::Total };
            let number = node.last[aspect as usize];
            (number.abs() <= 16.0).then(|| (gauge_id(node.id, aspect), number as i32))
        })
    }

    #[inline(always)]
    fn value(
        &mut self,
        reader: &mut Reader<'_>,
        at: usize,
        mask: Option<&Mask>,
        depth: usize,
    ) -> Result<Seen, Error> {
        if depth > DEEPEST || mask.is_some_and(Mask::is_ignored) {
            return reader.skip().map(|()| Seen::Blank);
        }
        let number = match reader.token()? {
            Token::Null | Token::End => 0.0,
            Token::Bool(flag) => f64::from(flag),
            Token::Signed(number) => number as f64,
            Token::Unsigned(number) => number as f64,
            Token::Float(number) => number,
            Token::Big(digits) => digits.parse().unwrap_or_default(),
            Token::Text(text) => {
                self.nodes[at].is_text = true;
                let stand_in = (FxBuildHasher.hash_one(text) % 61 + 1) as f64;
                return Ok(self.nodes[at].add(stand_in, matches!(text, b"" | b" " | b".")));
            }
            Token::List => return self.list(reader, at, mask, depth + 1),
            token @ (Token::Record | Token::Map) => {
                return self.object(reader, at, token == Token::Map && depth > 0, mask, depth + 1);
            }
        };
        Ok(self.nodes[at].add(number, number == 0.0 || number == -1.0))
    }

    fn list(
        &mut self,
        reader: &mut Reader<'_>,
        at: usize,
        mask: Option<&Mask>,
        depth: usize,
    ) -> Result<Seen, Error> {
        let item = self.item(at);
        let (mut length, mut filled, mut grid) = (0, 0u64, Grid::default());
        while !reader.eat(tag::END) {
            let seen = match item {
                Some(item) => self.value(
                    reader,
                    item,
                    mask.and_then(|mask| mask.at_index(length as usize)),
                    depth,
                )?,
                None => reader.skip().map(|()| Seen::Blank)?,
            };
            match seen {
                Seen::Blank => {}
                Seen::Something => filled |= 1u64.checked_shl(length).unwrap_or_default(),
                Seen::Row { length, filled } => grid.add_row(length, filled),
            }
            length += 1;
        }
        let node = &mut self.nodes[at];
        node.add(length.into(), length == 0);
        if grid.rows == length && length >= SMALLEST_GRID {
            (node.now[Aspect::Packed as usize], node.untidiness) =
                (grid.filled.into(), grid.untidiness);
        }
        Ok(Seen::Row { length, filled })
    }

    fn object(
        &mut self,
        reader: &mut Reader<'_>,
        at: usize,
        is_map: bool,
        mask: Option<&Mask>,
        depth: usize,
    ) -> Result<Seen, Error> {
        let mut position = 0;
        while let Some(key) = reader.key()? {
            // serde writes a struct with a flattened part as a map, so plain words count as fields.
            let is_entry =
                is_map && !key.iter().all(|&byte| byte.is_ascii_alphabetic() || byte == b'_');
            let child = if is_entry { self.item(at) } else { self.field(at, position, key) };
            match child {
                Some(child) => drop(self.value(
                    reader,
                    child,
                    mask.and_then(|mask| mask.at_key(key)),
                    depth,
                )?),
                None => reader.skip()?,
            }
            position += 1;
        }
        Ok(self.nodes[at].add(position as f64, false))
    }

    #[inline]
    fn field(&mut self, at: usize, position: usize, key: &[u8]) -> Option<usize> {
        let Node { fields, id, is_repeated, .. } = &self.nodes[at];
        // Keys nearly always come in the same order.
        if let Some((_, child)) =
            fields.get(position).into_iter().chain(fields).find(|(name, _)| **name == *key)
        {
            return Some(*child);
        } else if fields.len() >= MOST_FIELDS || key.first().is_some_and(u8::is_ascii_digit) {
            return self.item(at);
        }
        let child = self.add_node(Node::new(child_id(*id, Some(key)), *is_repeated))?;
        self.nodes[at].fields.push((key.into(), child));
        Some(child)
    }

    fn item(&mut self, at: usize) -> Option<usize> {
        if self.nodes[at].item.is_none() {
            self.nodes[at].item = self.add_node(Node::new(child_id(self.nodes[at].id, None), true));
        }
        self.nodes[at].item
    }

    fn add_node(&mut self, node: Node) -> Option<usize> {
        (self.nodes.len() < MOST_NODES).then(|| {
            self.nodes.push(node);
            self.nodes.len() - 1
        })
    }
}

#[derive(Default)]
struct Grid {
    rows: u32,
    filled: u32,
    untidiness: u32,
    last_row: u64,
}

impl Grid {
    fn add_row(&mut self, length: u32, row: u64) {
        if (SMALLEST_GRID..=u64::BITS).contains(&length) {
            let within = ((row ^ row >> 1) & u64::MAX >> (u64::BITS + 1 - length)).count_ones();
            let between = if self.rows == 0 { 0 } else { (row ^ self.last_row).count_ones() };
            self.untidiness += within + between + 2 * u32::from(row != 0);
            self.filled += row.count_ones();
            (self.rows, self.last_row) = (self.rows + 1, row);
        }
    }
}

/// A reading in steps that widen with its size, so that any gauge has only so many to reach.
pub fn level(reading: f64, exact_up_to: f64, per_doubling: f64) -> i32 {
    let size = reading.abs();
    let level = if size <= exact_up_to {
        size
    } else {
        // From the bits, since `log2` may round differently on another machine.
        let ratio = (size / exact_up_to).to_bits() - 1f64.to_bits();
        exact_up_to + 1.0 + (ratio as f64 / (1u64 << 52) as f64).min(48.0) * per_doubling
    };
    level.copysign(reading) as i32
}

#[cfg(test)]
mod tests {
    use serde_json::{Value as Json, json};

    use super::*;

    fn movements(gauges: &mut Gauges, state: Json) -> Vec<Movement> {
        let (mut bytes, mut moved) = (Vec::new(), Vec::new());
        samerun_sdk::encoding::encode(&state, &mut bytes).unwrap();
        gauges.read(&bytes, &Mask::default(), |movement| moved.push(movement));
        moved
    }

    #[test]
    fn only_what_changed_moves() {
        let mut gauges = Gauges::new();
        movements(&mut gauges, json!({ "score": 1, "lives": 3 }));
        let moved = movements(&mut gauges, json!({ "lives": 3, "score": 5 }));
        let moved: Vec<_> =
            moved.iter().map(|movement| (movement.gauge, movement.from, movement.to)).collect();
        assert_eq!(moved, [(gauge_at(&"score".parse().unwrap(), Aspect::Total), 1.0, 5.0)]);
    }

    #[test]
    fn words_in_a_map_are_fields_and_other_keys_are_entries() {
        let state = json!({ "boss": { "health": 7, "x": 2 }, "units": { "u1": 3, "u2": 4 } });
        let moved = movements(&mut Gauges::new(), state);
        let reading = |path: &str| {
            let gauge = gauge_at(&path.parse().unwrap(), Aspect::Total);
            moved.iter().find(|movement| movement.gauge == gauge).map(|movement| movement.to)
        };
        assert_eq!(
            ["boss.health", "units[0]", "units.u1"].map(reading),
            [Some(7.0), Some(7.0), None]
        );
    }

    #[test]
    fn a_packed_grid_is_tidier_than_a_scattered_one() {
        let packed = |grid: Json| {
            let moved = movements(&mut Gauges::new(), json!({ "grid": grid }));
            moved
                .iter()
                .find(|movement| movement.aspect == Aspect::Packed)
                .map(|movement| (movement.to, movement.untidiness))
                .unwrap()
        };
        let tidy = packed(json!([[0, 0, 0, 0], [0, 0, 0, 0], [0, 0, 0, 0], [1, 2, 1, 0]]));
        let scattered = packed(json!([[0, 0, 0, 0], [0, 1, 0, 0], [0, 0, 0, 0], [1, 0, 2, 0]]));
        assert!(tidy.0 == scattered.0 && tidy.1 < scattered.1);
    }

    #[test]
    fn levels_keep_their_order_and_are_few() {
        let levels = [-1e300, -65.0, -3.0, 0.0, 64.0, 65.0, 1000.0, 1e300]
            .map(|reading| level(reading, 64.0, 16.0));
        assert!(levels.is_sorted_by(|a, b| a < b) && levels[7] < 1000);
    }
}
