//! What a compiled game did, as the shim or wasmtime's hooks recorded it.
//!
//! A record is 64-bit words: a header, two values, for a call its result, name and site, and then the
//! stack. The last word of all says whether there was no room for more.

use crate::interposition::{Source, name_words};

const BLOCK: u64 = 16;
const STORE: u64 = 17;
const IS_LOCAL: u64 = 1 << 16;
const IS_UNREAD: u64 = 1 << 17;
const MOST_WORDS: usize = 1 << 21;

#[derive(Clone, Debug, PartialEq)]
pub enum What {
    Call {
        source: Source,
        function: String,
        arguments: [f64; 2],
        result: f64,
    },
    /// A block of code is entered.
    Block,
    /// `value` is `None` where the memory was gone before it could be read.
    Store {
        size: u8,
        value: Option<u64>,
        is_local: bool,
    },
    Comparison([u64; 2]),
}

#[derive(Clone, Debug)]
pub struct Event {
    /// The state that was being made.
    pub tick: u32,
    pub what: What,
    /// For a call: the same for every call with this stack.
    pub site: u64,
    /// For each call in progress, an offset in the build that is within its instruction. The innermost is first.
    pub stack: Vec<u64>,
}

#[derive(Default)]
pub struct Trace {
    pub events: Vec<Event>,
    pub has_overflowed: bool,
}

impl Trace {
    pub fn read(bytes: &[u8]) -> Self {
        let words: Vec<u64> = bytes.as_chunks().0.iter().copied().map(u64::from_le_bytes).collect();
        let Some((last, mut rest)) = words.split_last() else { return Self::default() };
        let mut event = || {
            let &[header, a, b] = rest.split_off(..3)? else { return None };
            let (what, site) = match header & 0xff {
                BLOCK => (What::Block, 0),
                STORE => {
                    let value = (header & IS_UNREAD == 0).then_some(a);
                    (
                        What::Store {
                            size: (header >> 8) as u8,
                            value,
                            is_local: header & IS_LOCAL != 0,
                        },
                        0,
                    )
                }
                kind if kind > STORE => (What::Comparison([a, b]), 0),
                kind => {
                    let &[result, low, high, site] = rest.split_off(..4)? else { return None };
                    let name = [low, high].map(u64::to_le_bytes).concat();
                    let function = String::from_utf8_lossy(&name).trim_end_matches('\0').into();
                    let (source, arguments) =
                        (*Source::ALL.get(kind as usize)?, [a, b].map(f64::from_bits));
                    (
                        What::Call { source, function, arguments, result: f64::from_bits(result) },
                        site,
                    )
                }
            };
            // These are return addresses, which may belong to the next line.
            let stack = rest
                .split_off(..usize::from((header >> 24) as u8))?
                .iter()
                .map(|own| own.saturating_sub(1))
                .collect();
            Some(Event { tick: (header >> 32) as u32, what, site, stack })
        };
        Self { events: std::iter::from_fn(&mut event).collect(), has_overflowed: *last != 0 }
    }
}

/// Writes records as the shim does.
#[derive(Default)]
pub(crate) struct Recorder {
    words: Vec<u64>,
    has_overflowed: bool,
}

impl Recorder {
    pub fn has_room(&mut self) -> bool {
        self.has_overflowed |= self.words.len() > MOST_WORDS;
        !self.has_overflowed
    }

    /// Gives the record's position.
    pub fn add(&mut self, Event { tick, what, site, stack }: &Event) -> usize {
        let (position, common) =
            (self.words.len(), (stack.len() as u64) << 24 | u64::from(*tick) << 32);
        match what {
            What::Call { source, function, arguments: [a, b], result } => {
                self.words.extend([
                    *source as u64 | common,
                    a.to_bits(),
                    b.to_bits(),
                    result.to_bits(),
                ]);
                self.words.extend(name_words(function).into_iter().chain([*site]));
            }
            What::Store { size, is_local, .. } => {
                self.words.extend([
                    STORE
                        | u64::from(*size) << 8
                        | if *is_local { IS_LOCAL } else { 0 }
                        | IS_UNREAD
                        | common,
                    0,
                    0,
                ]);
            }
            What::Block | What::Comparison(_) => self.words.extend([BLOCK | common, 0, 0]),
        }
        self.words.extend(stack.iter().map(|own| own + 1));
        position
    }

    pub fn set_stored(&mut self, position: usize, value: u64) {
        self.words[position] &= !IS_UNREAD;
        self.words[position + 1] = value;
    }

    pub fn into_bytes(self) -> Vec<u8> {
        self.words
            .into_iter()
            .chain([self.has_overflowed.into()])
            .flat_map(u64::to_le_bytes)
            .collect()
    }
}
