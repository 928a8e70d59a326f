//! The bytes in which setups, inputs and states cross between a game and samerun.
//!
//! A value is a one-byte [`tag`] and its payload, little-endian. One value has several spellings
//! (5 as an `i32` or an `f64`, keys in any order); the [digest](crate::digest) is the same for all.

mod deserialize;
mod read;
mod serialize;
mod write;

use std::fmt;

pub use deserialize::decode;
pub use read::{Reader, Token};
pub use serialize::encode;
pub use write::Writer;

/// The deepest nesting of a value.
pub const MAX_DEPTH: usize = 256;

/// The first byte of each value.
pub mod tag {
    /// No payload.
    pub const NULL: u8 = 0;
    /// No payload.
    pub const FALSE: u8 = 1;
    /// No payload.
    pub const TRUE: u8 = 2;
    /// Four bytes.
    pub const I32: u8 = 3;
    /// Eight bytes.
    pub const I64: u8 = 4;
    /// Eight bytes.
    pub const U64: u8 = 5;
    /// Eight bytes.
    pub const F64: u8 = 6;
    /// An integer of any size: a `u32` length, then decimal digits after an optional minus.
    pub const BIG: u8 = 7;
    /// A `u32` length, then UTF-8.
    pub const TEXT: u8 = 8;
    /// Values, then [`END`].
    pub const LIST: u8 = 9;
    /// Pairs of a [`TEXT`] key and a value, then [`END`]. The keys are the fields of a type.
    pub const RECORD: u8 = 10;
    /// Like [`RECORD`] and equal to it, but the keys are data.
    pub const MAP: u8 = 11;
    /// Closes a list, record or map.
    pub const END: u8 = 12;
}

/// Why a value could not be written or read.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error(Box<Problem>);

#[derive(Clone, Debug, PartialEq, Eq)]
struct Problem {
    message: String,
    /// Innermost first.
    fields: Vec<String>,
}

impl Error {
    #[cold]
    pub(crate) fn new(message: impl fmt::Display) -> Self {
        Self(Box::new(Problem { message: message.to_string(), fields: Vec::new() }))
    }

    /// The error for an [`End`](Token::End) where a value belongs.
    #[cold]
    pub fn stray_end() -> Self {
        Self::new("an end stands where a value belongs")
    }

    /// The error for a value past [`MAX_DEPTH`].
    #[cold]
    pub fn too_deep() -> Self {
        Self::new(format_args!("nested more than {MAX_DEPTH} deep"))
    }

    #[cold]
    fn within(mut self, field: &str) -> Self {
        self.0.fields.push(field.into());
        self
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const FIELDS_SHOWN: usize = 8;
        let path: Vec<&str> =
            self.0.fields.iter().rev().take(FIELDS_SHOWN).map(String::as_str).collect();
        if !path.is_empty() {
            write!(f, "`{}`: ", path.join("."))?;
        }
        f.write_str(&self.0.message)
    }
}

impl std::error::Error for Error {}

impl serde::ser::Error for Error {
    fn custom<T: fmt::Display>(message: T) -> Self {
        Self::new(message)
    }
}

impl serde::de::Error for Error {
    fn custom<T: fmt::Display>(message: T) -> Self {
        Self::new(message)
    }
}
