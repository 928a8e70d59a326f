//! The messages between samerun and a native worker, which is the same version of the same program.
//!
//! A message is a kind, a `u32` length and a body. Tapes, digests and states are not sent as JSON,
//! which would cost more than a small game's ticks.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use crate::case::{Change, Scalar, Schema};
use crate::{Request, Stop};

pub const HEADER_BYTES: usize = 5;

pub mod kind {
    /// To the worker: an [`Order`](super::Order).
    pub const ORDER: u8 = 1;
    /// A `u64`, and whether the state had a NaN.
    pub const DIGEST: u8 = 2;
    /// A `u32` tick, whether the game is over, and a state or a picture.
    pub const SIGHT: u8 = 3;
    /// A `u32` tick and a save.
    pub const SAVED: u8 = 4;
    /// An [`Ending`](super::Ending).
    pub const END: u8 = 5;
}

#[derive(Serialize, Deserialize)]
pub struct Order<'a> {
    pub export: Cow<'a, str>,
    pub schema: Cow<'a, Schema>,
    pub leaps: bool,
    pub request: Cow<'a, Request<'a>>,
}

/// An error is the reason why the game cannot be run.
pub type Ending = Result<Ended, String>;

#[derive(Serialize, Deserialize)]
pub struct Ended {
    pub tick: u32,
    pub stop: Option<Stop>,
    pub failed_in_leap: bool,
}

pub fn write(out: &mut Vec<u8>, kind: u8, parts: &[&[u8]]) {
    out.push(kind);
    out.extend((parts.iter().map(|part| part.len()).sum::<usize>() as u32).to_le_bytes());
    parts.iter().for_each(|part| out.extend_from_slice(part));
}

/// The length of the message that these bytes start, header included.
pub fn length(bytes: &[u8]) -> Option<usize> {
    Some(HEADER_BYTES + u32::from_le_bytes(*bytes.get(1..)?.first_chunk()?) as usize)
}

impl Order<'_> {
    /// The whole message: the order without its tapes as JSON, and then the tapes.
    pub fn encode(&self) -> Vec<u8> {
        let Self { export, schema, leaps, request } = self;
        let cases = request
            .cases
            .iter()
            .map(|case| Cow::Owned(crate::case::Case { ticks: case.ticks, ..case.cut(0) }));
        let bare = Request {
            cases: cases.collect(),
            operations: request.operations.clone(),
            rules: Cow::Borrowed(&*request.rules),
            world: request.world.clone(),
            ..**request
        };
        let (export, schema) = (Cow::Borrowed(&**export), Cow::Borrowed(&**schema));
        let bare = Order { export, schema, leaps: *leaps, request: Cow::Owned(bare) };
        let mut body = Vec::new();
        put_counted(&mut body, &serde_json::to_vec(&bare).expect("a request is plain data"));
        for case in &request.cases {
            body.extend((case.tape.len() as u32).to_le_bytes());
            case.tape.iter().for_each(|change| put_change(&mut body, change));
        }
        let mut message = Vec::new();
        write(&mut message, kind::ORDER, &[&body]);
        message
    }

    pub fn decode(mut body: &[u8]) -> Option<Self> {
        let mut order: Self = serde_json::from_slice(take_counted(&mut body)?).ok()?;
        for case in &mut order.request.to_mut().cases {
            let (count, tape) = (u32::from_le_bytes(take(&mut body)?), &mut case.to_mut().tape);
            tape.reserve_exact(count as usize);
            for _ in 0..count {
                tape.push(take_change(&mut body)?);
            }
        }
        Some(order)
    }
}

fn put_change(out: &mut Vec<u8>, change: &Change) {
    let (tag, bits) = match &change.value {
        Scalar::Bool(flag) => (0, u64::from(*flag)),
        Scalar::Int(number) => (1, *number as u64),
        Scalar::Wide(number) => (2, *number),
        Scalar::Float(number) => (3, number.to_bits()),
        Scalar::Text(_) => (4, 0),
    };
    let head = u64::from(change.tick) | u64::from(change.slot) << 32 | tag << 48;
    out.extend_from_slice(&(u128::from(head) | u128::from(bits) << 64).to_le_bytes());
    if let Scalar::Text(text) = &change.value {
        put_counted(out, text.as_bytes());
    }
}

fn take_change(bytes: &mut &[u8]) -> Option<Change> {
    let (head, bits) = (u64::from_le_bytes(take(bytes)?), u64::from_le_bytes(take(bytes)?));
    let value = match head >> 48 {
        0 => Scalar::Bool(bits != 0),
        1 => Scalar::Int(bits as i64),
        2 => Scalar::Wide(bits),
        3 => Scalar::Float(f64::from_bits(bits)),
        _ => Scalar::Text(str::from_utf8(take_counted(bytes)?).ok()?.into()),
    };
    Some(Change { tick: head as u32, slot: (head >> 32) as u16, value })
}

fn put_counted(out: &mut Vec<u8>, bytes: &[u8]) {
    out.extend((bytes.len() as u32).to_le_bytes());
    out.extend_from_slice(bytes);
}

fn take_counted<'a>(bytes: &mut &'a [u8]) -> Option<&'a [u8]> {
    let length = u32::from_le_bytes(take(bytes)?);
    bytes.split_off(..length as usize)
}

pub fn take<const N: usize>(bytes: &mut &[u8]) -> Option<[u8; N]> {
    bytes.split_off(..N)?.try_into().ok()
}
