//! Reads a state as a few hundred numbers at most, knowing nothing of the game.
//!
//! A *feature* is one measure of what lies at a path, with indices and map keys wildcarded.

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

/// The same for one path and measure in every state.
pub type FeatureId = u64;
/// The tick, which is read as one more feature.
pub const TICK: FeatureId = 1;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Measure {
    /// A value, or its sum over a list's items.
    Total,
    Least,
    Greatest,
    /// How many of a list's items are not blank: null, false, 0, -1 or empty.
    Filled,
    /// A hash of a value over all of a list's items.
    Contents,
    /// The same in any order.
    Bag,
    /// How often a blank item lies next to another kind, within a list and from one list to the next.
    Edges,
}

const MEASURES: [Measure; 7] = [
    Measure::Total,
    Measure::Least,
    Measure::Greatest,
    Measure::Filled,
    Measure::Contents,
    Measure::Bag,
    Measure::Edges,
];

impl Measure {
    pub fn is_hash(self) -> bool {
        matches!(self, Self::Contents | Self::Bag)
    }
}

#[derive(Clone, Debug)]
pub struct Feature {
    pub id: FeatureId,
    pub path: Path,
    pub measure: Measure,
    /// Whether its numbers only stand for texts or contents, and have no order.
    pub is_nominal: bool,
}

impl Feature {
    pub fn is_plain_number(&self) -> bool {
        self.measure == Measure::Total && !self.is_nominal && !self.path.0.contains(&Step::Any)
    }
}

struct Node {
    path: Path,
    fields: Vec<(Box<[u8]>, usize)>,
    item: Option<usize>,
    is_repeated: bool,
    is_text: bool,
    /// By measure, with NaN for what is absent.
    now: [f64; MEASURES.len()],
    contents: u32,
    bag: u32,
    /// By measure, its position among the features, once it has been read.
    positions: [Option<u16>; MEASURES.len()],
}

pub struct FeatureReader {
    nodes: Vec<Node>,
    pub features: Vec<Feature>,
    /// For each feature, its value in the last state, or NaN.
    pub values: Vec<f64>,
}

/// What a list needs to know of one item.
#[derive(Clone, Copy)]
enum Item {
    Blank,
    Filled,
    /// A list of scalars, with a bit for each of its first items that is not blank.
    Row(u64),
    Other,
}

pub fn feature_id(path: &Path, measure: Measure) -> FeatureId {
    let keys = path.0.iter().map(|step| if let Step::Key(key) = step { Some(key) } else { None });
    FxBuildHasher.hash_one((keys.collect::<Vec<_>>(), measure))
}

impl Node {
    fn new(path: Path) -> Self {
        Self {
            is_repeated: path.0.contains(&Step::Any),
            path,
            fields: Vec::new(),
            item: None,
            is_text: false,
            now: [f64::NAN; MEASURES.len()],
            contents: 0,
            bag: 0,
            positions: [None; MEASURES.len()],
        }
    }

    #[inline]
    fn add(&mut self, number: f64, is_blank: bool) -> Item {
        let [total, least, greatest, filled, ..] = &mut self.now;
        let count = f64::from(!is_blank);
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
        let word = (number as i32 as u32).wrapping_add(3).wrapping_mul(0x85eb_ca6b);
        self.contents = (self.contents.rotate_left(5) ^ word).wrapping_mul(0x9e37_79b1);
        self.bag = self.bag.wrapping_add((word ^ word >> 15).wrapping_mul(0xc2b2_ae35));
        if is_blank { Item::Blank } else { Item::Filled }
    }
}

impl FeatureReader {
    pub fn new() -> Self {
        let path = Path(vec![Step::Key("$tick".into())]);
        let tick = Feature { id: TICK, path, measure: Measure::Total, is_nominal: false };
        Self { nodes: vec![Node::new(Path(Vec::new()))], features: vec![tick], values: vec![0.0] }
    }

    pub fn position(&self, id: FeatureId) -> Option<usize> {
        self.features.iter().position(|feature| feature.id == id)
    }

    pub fn read(&mut self, state: &[u8], tick: u32, mask: &Mask) {
        // A malformed state is the comparison's to report.
        let _ = self.value(&mut Reader::new(state), 0, Some(mask), 0);
        self.values[0] = tick.into();
        for node in &mut self.nodes {
            let (contents, bag) =
                (std::mem::take(&mut node.contents), std::mem::take(&mut node.bag));
            if node.is_repeated && contents != 0 {
                node.now[Measure::Contents as usize] = contents.into();
                node.now[Measure::Bag as usize] = bag.into();
            }
            let now = std::mem::replace(&mut node.now, [f64::NAN; MEASURES.len()]);
            for ((measure, value), position) in
                MEASURES.into_iter().zip(now).zip(&mut node.positions)
            {
                if let Some(position) = position {
                    self.values[usize::from(*position)] = value;
                } else if !value.is_nan() {
                    *position = Some(self.features.len() as u16);
                    let is_nominal =
                        measure.is_hash() || node.is_text && measure != Measure::Filled;
                    let (id, path) = (feature_id(&node.path, measure), node.path.clone());
                    self.features.push(Feature { id, path, measure, is_nominal });
                    self.values.push(value);
                }
            }
        }
    }

    #[inline(always)]
    fn value(
        &mut self,
        reader: &mut Reader<'_>,
        at: usize,
        mask: Option<&Mask>,
        depth: usize,
    ) -> Result<Item, Error> {
        if depth > DEEPEST || mask.is_some_and(Mask::is_ignored) {
            return reader.skip().map(|()| Item::Other);
        }
        let number = match reader.token()? {
            Token::Null | Token::End => 0.0,
            Token::Bool(flag) => f64::from(flag),
            Token::Signed(number) => number as f64,
            Token::Unsigned(number) => number as f64,
            Token::Float(number) => {
                if number.is_finite() {
                    number
                } else {
                    0.0
                }
            }
            Token::Big(digits) => digits.parse().unwrap_or_default(),
            Token::Text(text) => {
                self.nodes[at].is_text = true;
                let stand_in = (FxBuildHasher.hash_one(text) >> 40) as f64;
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
    ) -> Result<Item, Error> {
        let node = self.item(at);
        let (mut length, mut row, mut edges, mut last) = (0, 0u64, 0, Item::Other);
        while !reader.eat(tag::END) {
            let item = match node {
                Some(node) => self.value(
                    reader,
                    node,
                    mask.and_then(|mask| mask.at_index(length as usize)),
                    depth,
                )?,
                None => reader.skip().map(|()| Item::Other)?,
            };
            edges += match (last, item) {
                (Item::Blank, Item::Filled) | (Item::Filled, Item::Blank) => 1,
                (Item::Row(one), Item::Row(other)) => (one ^ other).count_ones(),
                _ => 0,
            };
            row |= u64::from(matches!(item, Item::Filled)).checked_shl(length).unwrap_or_default();
            (length, last) = (length + 1, item);
        }
        // Lists in a list all count towards the outermost.
        if let Some(node) = node.filter(|_| !matches!(last, Item::Other)) {
            let inner = self.nodes[node].now[Measure::Edges as usize];
            self.nodes[node].now[Measure::Edges as usize] = f64::NAN;
            let own = &mut self.nodes[at].now[Measure::Edges as usize];
            *own = own.max(0.0) + inner.max(0.0) + f64::from(edges);
        }
        self.nodes[at].add(length.into(), length == 0);
        Ok(if matches!(last, Item::Blank | Item::Filled) { Item::Row(row) } else { Item::Other })
    }

    fn object(
        &mut self,
        reader: &mut Reader<'_>,
        at: usize,
        is_map: bool,
        mask: Option<&Mask>,
        depth: usize,
    ) -> Result<Item, Error> {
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
        self.nodes[at].add(position as f64, false);
        Ok(Item::Other)
    }

    #[inline]
    fn field(&mut self, at: usize, position: usize, key: &[u8]) -> Option<usize> {
        let fields = &self.nodes[at].fields;
        // Keys nearly always come in the same order.
        if let Some((_, child)) =
            fields.get(position).into_iter().chain(fields).find(|(name, _)| **name == *key)
        {
            return Some(*child);
        } else if fields.len() >= MOST_FIELDS || key.first().is_some_and(u8::is_ascii_digit) {
            return self.item(at);
        }
        let child = self.add_node(at, || Step::Key(String::from_utf8_lossy(key).into()))?;
        self.nodes[at].fields.push((key.into(), child));
        Some(child)
    }

    fn item(&mut self, at: usize) -> Option<usize> {
        if self.nodes[at].item.is_none() {
            self.nodes[at].item = self.add_node(at, || Step::Any);
        }
        self.nodes[at].item
    }

    fn add_node(&mut self, parent: usize, step: impl FnOnce() -> Step) -> Option<usize> {
        (self.nodes.len() < MOST_NODES).then(|| {
            let steps = self.nodes[parent].path.0.iter().cloned().chain([step()]);
            self.nodes.push(Node::new(Path(steps.collect())));
            self.nodes.len() - 1
        })
    }
}

/// A value in steps that widen with its size, so that any feature has only so many to reach.
#[inline]
pub fn level(value: f64, exact_up_to: f64, per_doubling: f64) -> i32 {
    let size = value.abs();
    let level = if size <= exact_up_to {
        size
    } else {
        // From the bits, since `log2` may round differently on another machine.
        let ratio = (size / exact_up_to).to_bits() - 1f64.to_bits();
        exact_up_to + 1.0 + (ratio as f64 / (1u64 << 52) as f64).min(48.0) * per_doubling
    };
    level.copysign(value) as i32
}

#[cfg(test)]
mod tests {
    use serde_json::{Value as Json, json};

    use super::*;

    fn read(state: Json, path: &str, measure: Measure) -> Option<f64> {
        let (mut bytes, mut reader) = (Vec::new(), FeatureReader::new());
        samerun_sdk::encoding::encode(&state, &mut bytes).unwrap();
        reader.read(&bytes, 0, &Mask::default());
        reader.position(feature_id(&path.parse().unwrap(), measure)).map(|at| reader.values[at])
    }

    #[test]
    fn words_in_a_map_are_fields_and_other_keys_are_entries() {
        let state = json!({ "boss": { "health": 7, "x": 2 }, "units": { "u1": 3, "u2": 4 } });
        let totals = ["boss.health", "units[0]", "units.u1"]
            .map(|path| read(state.clone(), path, Measure::Total));
        assert_eq!(totals, [Some(7.0), Some(7.0), None]);
    }

    #[test]
    fn contents_tell_orders_apart_and_edges_count_both_ways() {
        let contents = |list| read(json!({ "a": list }), "a[*]", Measure::Contents).unwrap();
        assert_ne!(contents([1, 2]), contents([2, 1]));
        assert_eq!(read(json!({ "a": [[0, 0, 0], [0, 5, 0]] }), "a", Measure::Edges), Some(3.0));
    }

    #[test]
    fn levels_keep_their_order_and_are_few() {
        let levels = [-1e300, -65.0, -3.0, 0.0, 64.0, 65.0, 1000.0, 1e300]
            .map(|value| level(value, 64.0, 16.0));
        assert!(levels.is_sorted_by(|a, b| a < b) && levels[7] < 1000);
    }
}
