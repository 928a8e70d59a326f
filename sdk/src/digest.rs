//! The 64-bit digest by which states are compared and archived.
//!
//! Equal values have equal digests however they are spelled. It is built from 32-bit operations so
//! that JavaScript computes it cheaply, and it is not cryptographic. `docs/abi.md` defines it and
//! `tests/vectors.json` pins it.

mod fields;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

pub(crate) use self::fields::fields;
use crate::encoding::{Error, MAX_DEPTH, Reader, Token, tag};

/// Stored beside every digest. A change to the digest of any value needs a new version.
pub const VERSION: u32 = 1;

/// Which parts of a value are left out or unordered: a tree that mirrors the value.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Mask {
    ignored: bool,
    unordered: bool,
    /// Each of these also holds the rules of `any`, so that a lookup needs only one child.
    keys: BTreeMap<String, Mask>,
    any: Option<Box<Mask>>,
}

impl Mask {
    /// Leaves a path out. A step is a key or an index as text, or `None` for all of them.
    pub fn ignore(&mut self, path: &[Option<&str>]) {
        self.mark(path, &|mask| mask.ignored = true);
    }

    /// Makes the order of the list at a path no part of the value.
    pub fn unorder(&mut self, path: &[Option<&str>]) {
        self.mark(path, &|mask| mask.unordered = true);
    }

    /// The steps of a path such as `hazards[*].x`.
    pub(crate) fn steps(path: &str) -> Vec<Option<&str>> {
        let steps = path.split(['.', '[', ']']).filter(|step| !step.is_empty());
        steps.map(|step| (step != "*").then(|| step.trim_matches('"'))).collect()
    }

    fn mark(&mut self, path: &[Option<&str>], set: &dyn Fn(&mut Mask)) {
        match path {
            [] => set(self),
            [Some(key), rest @ ..] => {
                let inherited = self.any.as_deref().cloned().unwrap_or_default();
                self.keys.entry((*key).into()).or_insert(inherited).mark(rest, set);
            }
            [None, rest @ ..] => {
                self.any.get_or_insert_default().mark(rest, set);
                self.keys.values_mut().for_each(|child| child.mark(rest, set));
            }
        }
    }

    /// Whether the value here is left out.
    pub fn is_ignored(&self) -> bool {
        self.ignored
    }

    /// Whether the list here is unordered.
    pub fn is_unordered(&self) -> bool {
        self.unordered
    }

    /// The rules for the value under a key, if there are any.
    #[inline]
    pub fn at_key(&self, key: &[u8]) -> Option<&Mask> {
        let named = self.keys.iter().find(|(name, _)| name.as_bytes() == key);
        named.map(|(_, mask)| mask).or(self.any.as_deref())
    }

    /// The rules for an item of a list, if there are any.
    #[inline]
    pub fn at_index(&self, index: usize) -> Option<&Mask> {
        if self.keys.is_empty() {
            self.any.as_deref()
        } else {
            self.at_key(index.to_string().as_bytes())
        }
    }
}

/// How states are compared.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Rules {
    /// What is left out or unordered.
    pub mask: Mask,
    /// Whether 0 and -0 differ.
    pub signed_zero: bool,
}

/// What [`digest`] learned of a state.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Digest {
    /// The digest itself.
    pub value: u64,
    /// Whether a NaN was among the numbers compared.
    pub has_nan: bool,
}

/// The digest of an encoded state, together with whether the game is over.
pub fn digest(state: &[u8], over: bool, rules: &Rules) -> Result<Digest, Error> {
    let mut walk =
        Walk { reader: Reader::new(state), signed_zero: rules.signed_zero, has_nan: false };
    let hash = walk.value(START.marked(Mark::Over, over.into()), Some(&rules.mask), 0)?.spread();
    walk.reader.finish()?;
    Ok(Digest { value: u64::from(hash.high) << 32 | u64::from(hash.low), has_nan: walk.has_nan })
}

/// The float with exactly the value of an integer's decimal digits, if there is one.
pub fn exact_float(digits: &str) -> Option<f64> {
    digits.parse().ok().filter(|float: &f64| float.is_finite() && format!("{float:.0}") == digits)
}

#[derive(Clone, Copy, Default)]
struct Hash {
    low: u32,
    high: u32,
}

const START: Hash = Hash { low: 0x243f_6a88, high: 0x85a3_08d3 };
const CANONICAL_NAN: u64 = 0x7ff8 << 48;

/// What is not a number is absorbed as a NaN that no number gives.
#[derive(Clone, Copy)]
enum Mark {
    Null = 0,
    Bool = 1,
    Text = 2,
    Big = 3,
    ListStart = 4,
    ListEnd = 5,
    Bag = 6,
    Map = 7,
    Over = 8,
}

impl Hash {
    #[inline(always)]
    fn absorb(self, low: u32, high: u32) -> Self {
        let mut a = (self.low ^ low).wrapping_mul(0x9e37_79b1);
        a ^= a >> 15;
        let mut b = (self.high ^ high).wrapping_add(a).wrapping_mul(0x85eb_ca77);
        b ^= b >> 13;
        a = a.wrapping_add(b).wrapping_mul(0xc2b2_ae3d);
        Self { low: a ^ (a >> 16), high: b }
    }

    #[inline(always)]
    fn bits(self, bits: u64) -> Self {
        self.absorb(bits as u32, (bits >> 32) as u32)
    }

    #[inline(always)]
    fn marked(self, mark: Mark, payload: u32) -> Self {
        self.absorb(payload, 0xfff9_0000 | mark as u32)
    }

    #[inline(always)]
    fn bytes(self, mark: Mark, bytes: &[u8]) -> Self {
        bytes.chunks(8).fold(self.marked(mark, bytes.len() as u32), |hash, chunk| {
            hash.bits(chunk.iter().rev().fold(0, |word, &byte| word << 8 | u64::from(byte)))
        })
    }

    /// Hashes that are summed need more mixing, or a sign flipped in two fields could cancel.
    #[inline(always)]
    fn spread(self) -> Self {
        self.absorb(0, 0).absorb(0, 0)
    }

    #[inline(always)]
    fn plus(self, member: Self) -> Self {
        let member = member.spread();
        Self { low: self.low.wrapping_add(member.low), high: self.high.wrapping_add(member.high) }
    }
}

struct Walk<'a> {
    reader: Reader<'a>,
    signed_zero: bool,
    has_nan: bool,
}

impl Walk<'_> {
    #[inline(always)]
    fn value(&mut self, hash: Hash, mask: Option<&Mask>, depth: usize) -> Result<Hash, Error> {
        if mask.is_some_and(Mask::is_ignored) {
            self.reader.skip()?;
            return Ok(hash.marked(Mark::Null, 0));
        }
        Ok(match self.reader.token()? {
            Token::Null => hash.marked(Mark::Null, 0),
            Token::Bool(flag) => hash.marked(Mark::Bool, flag.into()),
            Token::Signed(number) if number.unsigned_abs() <= 1 << 53 => {
                hash.bits((number as f64).to_bits())
            }
            Token::Signed(number) => wide_integer(hash, number.into()),
            Token::Unsigned(number) => wide_integer(hash, number.into()),
            Token::Float(number) => hash.bits(self.canonical_bits(number)),
            Token::Big(digits) => match exact_float(digits) {
                Some(float) => hash.bits(float.to_bits()),
                None => hash.bytes(Mark::Big, digits.as_bytes()),
            },
            Token::Text(bytes) => hash.bytes(Mark::Text, bytes),
            Token::End => return Err(Error::stray_end()),
            _ if depth >= MAX_DEPTH => return Err(Error::too_deep()),
            Token::List => self.list(hash, mask, depth + 1)?,
            Token::Record | Token::Map => self.map(hash, mask, depth + 1)?,
        })
    }

    #[inline(always)]
    fn canonical_bits(&mut self, number: f64) -> u64 {
        if number.is_nan() {
            self.has_nan = true;
            CANONICAL_NAN
        } else if number == 0.0 && !self.signed_zero {
            0
        } else {
            number.to_bits()
        }
    }

    fn list(&mut self, hash: Hash, mask: Option<&Mask>, depth: usize) -> Result<Hash, Error> {
        let unordered = mask.is_some_and(Mask::is_unordered);
        let mut items = if unordered { Hash::default() } else { hash.marked(Mark::ListStart, 0) };
        let mut count = 0;
        while !self.reader.eat(tag::END) {
            let item_mask = mask.and_then(|mask| mask.at_index(count));
            let item = self.value(if unordered { START } else { items }, item_mask, depth)?;
            items = if unordered { items.plus(item) } else { item };
            count += 1;
        }
        Ok(if unordered {
            hash.marked(Mark::Bag, count as u32).absorb(items.low, items.high)
        } else {
            items.marked(Mark::ListEnd, count as u32)
        })
    }

    fn map(&mut self, hash: Hash, mask: Option<&Mask>, depth: usize) -> Result<Hash, Error> {
        let mut sum = Hash::default();
        let mut count = 0;
        while let Some(key) = self.reader.key()? {
            let entry_mask = mask.and_then(|mask| mask.at_key(key));
            if entry_mask.is_some_and(Mask::is_ignored) {
                self.reader.skip()?;
            } else if !self.reader.eat(tag::NULL) {
                sum = sum.plus(self.value(START.bytes(Mark::Text, key), entry_mask, depth)?);
                count += 1;
            }
        }
        Ok(hash.marked(Mark::Map, count).absorb(sum.low, sum.high))
    }
}

fn wide_integer(hash: Hash, number: i128) -> Hash {
    let float = number as f64;
    if float as i128 == number {
        hash.bits(float.to_bits())
    } else {
        hash.bytes(Mark::Big, number.to_string().as_bytes())
    }
}
