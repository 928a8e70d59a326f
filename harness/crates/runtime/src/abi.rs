//! The host's side of the C ABI, the same for a native library and a wasm module.

use samerun_sdk::abi::{self, operation, status};
use samerun_sdk::encoding::{self, Reader, Writer, tag};

use super::drive::{Call, Instance, Refusal};
use super::{Hook, How};
use crate::case::{Case, FieldValue, Schema};
use crate::error::suggest;
use crate::event::Place;

/// A longer leap is made in parts, each with the limits of one call and a tape that stays in cache.
const LEAP_TICKS: u32 = 4096;

/// The three functions of `docs/abi.md`.
pub trait Exports {
    fn version(&mut self) -> Call<u32>;
    fn set_argument(&mut self, bytes: &[u8]) -> Call<()>;
    /// The reply's status and body.
    fn call(&mut self, operation: u32) -> Call<(u32, &[u8])>;
    /// See [`Instance::enter`].
    fn enter(&mut self, _hook: Hook, _tick: u32) {}
    /// Called before each call that plays many ticks.
    fn enter_leap(&mut self) {}
    /// These three are as in [`Instance`].
    fn keep(&mut self, _slot: u32) -> Call<()> {
        Err(Refusal::Absent)
    }
    fn return_to(&mut self, _slot: u32) -> Call<()> {
        Err(Refusal::Absent)
    }
    fn add_new_code(&mut self, _out: &mut Vec<u8>) {}
}

pub struct AbiInstance<'a, E> {
    pub exports: E,
    /// Whether to play a whole tape in one call where no tick needs looking at.
    pub leaps: bool,
    /// Whether the game failed within a leap, at a tick that is not known.
    pub failed_in_leap: bool,
    schema: &'a Schema,
    argument: Vec<u8>,
}

impl<'a, E: Exports> AbiInstance<'a, E> {
    /// Selects the game that is exported as `name`.
    pub fn new(mut exports: E, name: &str, schema: &'a Schema) -> Call<Self> {
        let version = exports.version()?;
        if version != abi::VERSION {
            return Err(Refusal::Unfit(format!(
                "the game has ABI {version}, and this samerun knows {}",
                abi::VERSION
            )));
        }
        exports.set_argument(name.as_bytes())?;
        if exports.call(operation::SELECT)?.0 != status::OK {
            let names: Vec<String> =
                encoding::decode(&mut Reader::new(exports.call(operation::GAMES)?.1))
                    .unwrap_or_default();
            let advice = suggest(name, names.iter().map(String::as_str));
            return Err(Refusal::Unfit(format!(
                "the build exports no game `{name}`; {advice} Name it in `export!`, or set `export` in samerun.toml"
            )));
        }
        Ok(Self { exports, leaps: true, failed_in_leap: false, schema, argument: Vec::new() })
    }

    #[inline]
    fn call(&mut self, operation: u32) -> Call<&[u8]> {
        match self.exports.call(operation)? {
            (status::OK, body) => Ok(body),
            (status::ABSENT, _) => Err(Refusal::Absent),
            (status::FAILED, message) => Err(crash(&String::from_utf8_lossy(message))),
            (_, message) => Err(Refusal::Unfit(String::from_utf8_lossy(message).into())),
        }
    }

    /// The TOML of the fields that the game's types declare.
    pub fn declaration(&mut self) -> Call<String> {
        Ok(String::from_utf8_lossy(self.call(operation::DECLARATION)?).into())
    }

    /// What the game says that its states have left out, as a list of texts.
    pub fn left_out(&mut self) -> Option<serde_json::Value> {
        let names: Vec<String> =
            encoding::decode(&mut Reader::new(self.call(operation::LEFT_OUT).ok()?)).ok()?;
        Some(names.into())
    }

    /// For a reply that starts with whether the game is over.
    #[inline]
    fn read(&mut self, operation: u32) -> Call<(bool, &[u8])> {
        let reply = self.call(operation)?.split_first();
        let (over, value) = reply.ok_or_else(|| Refusal::Unfit("the reply is empty".into()))?;
        Ok((*over != 0, value))
    }

    fn add_stretch(&mut self, input: &[FieldValue], ticks: u32) {
        Writer(&mut self.argument).integer(ticks.into());
        self.schema.encode_input(input, &mut self.argument);
    }

    fn send_tape(&mut self) -> Call<()> {
        self.argument.push(tag::END);
        self.exports.set_argument(&self.argument)
    }

    fn play_leap(&mut self) -> Call<u32> {
        self.exports.enter_leap();
        let played = self.send_tape().and_then(|()| self.play());
        self.argument.clear();
        self.failed_in_leap = matches!(played, Err(Refusal::Failed { .. }));
        played
    }

    #[inline]
    fn play(&mut self) -> Call<u32> {
        let played = self.call(operation::PLAY)?.first_chunk().copied();
        played
            .map(u32::from_le_bytes)
            .ok_or_else(|| Refusal::Unfit("`play` did not say how far it got".into()))
    }
}

impl<E: Exports> Instance for AbiInstance<'_, E> {
    #[inline]
    fn enter(&mut self, hook: Hook, tick: u32) {
        self.exports.enter(hook, tick);
    }

    fn init(&mut self, setup: &[FieldValue]) -> Call<()> {
        self.argument.clear();
        self.schema.encode_setup(setup, &mut self.argument);
        self.exports.set_argument(&self.argument)?;
        self.call(operation::INIT).map(drop)
    }

    fn hold(&mut self, input: &[FieldValue]) -> Call<()> {
        self.argument.clear();
        self.add_stretch(input, 1);
        self.send_tape()
    }

    fn step(&mut self) -> Call<bool> {
        Ok(self.play()? > 0)
    }

    fn leap(&mut self, case: &Case, from: u32, until: u32) -> Call<u32> {
        if !self.leaps {
            return Err(Refusal::Absent);
        }
        self.argument.clear();
        let (mut played, mut queued) = (0, 0);
        let mut stretches = case.stretches(self.schema, from..until);
        while let Some((input, mut ticks)) = stretches.advance() {
            while ticks > 0 {
                let part = ticks.min(LEAP_TICKS - queued);
                self.add_stretch(input, part);
                (ticks, queued) = (ticks - part, queued + part);
                if queued == LEAP_TICKS || from + played + queued == until {
                    let done = self.play_leap()?.min(queued);
                    played += done;
                    if done < std::mem::take(&mut queued) {
                        return Ok(played);
                    }
                }
            }
        }
        Ok(played)
    }

    fn state(&mut self) -> Call<(bool, &[u8])> {
        self.read(operation::STATE)
    }

    fn save(&mut self) -> Call<Vec<u8>> {
        self.call(operation::SAVE).map(<[u8]>::to_vec)
    }

    fn load(&mut self, saved: &[u8]) -> Call<()> {
        self.exports.set_argument(saved)?;
        self.call(operation::LOAD).map(drop)
    }

    fn snapshot(&mut self) -> Call<()> {
        self.call(operation::SNAPSHOT).map(drop)
    }

    fn restore(&mut self, saved: Option<&[u8]>) -> Call<()> {
        let Some(saved) = saved else { return self.call(operation::REWIND).map(drop) };
        self.exports.set_argument(saved)?;
        self.call(operation::RESTORE).map(drop)
    }

    fn checksum(&mut self) -> Call<&[u8]> {
        self.call(operation::CHECKSUM)
    }

    fn record(&mut self) -> Call<Vec<u8>> {
        self.call(operation::RECORD).map(<[u8]>::to_vec)
    }

    fn import(&mut self, raw: &[u8]) -> Call<&[u8]> {
        self.exports.set_argument(raw)?;
        self.call(operation::IMPORT)
    }

    fn render(&mut self) -> Call<()> {
        self.call(operation::RENDER).map(drop)
    }

    fn invariant(&mut self) -> Call<()> {
        self.call(operation::INVARIANT).map(drop)
    }

    fn draw(&mut self) -> Call<&[u8]> {
        self.call(operation::DRAW)
    }

    fn moves(&mut self, player: u16) -> Call<(bool, &[u8])> {
        self.exports.set_argument(&u32::from(player).to_le_bytes())?;
        self.read(operation::MOVES)
    }

    fn bot(&mut self, player: u16, seed: u32) -> Call<(bool, &[u8])> {
        self.exports.set_argument([player.into(), seed].map(u32::to_le_bytes).as_flattened())?;
        self.read(operation::BOT)
    }

    fn keep(&mut self, slot: u32) -> Call<()> {
        self.exports.keep(slot)
    }

    fn return_to(&mut self, slot: u32) -> Call<()> {
        self.exports.return_to(slot)
    }

    fn add_new_code(&mut self, out: &mut Vec<u8>) {
        self.exports.add_new_code(out);
    }
}

/// A failure with the game's own message. The place of a Rust panic or of an AssemblyScript abort is read out of it.
pub fn crash(message: &str) -> Refusal {
    let panic = || {
        let (verb, rest) = message
            .split_once(" at ")
            .filter(|(verb, _)| ["panicked", "aborted"].contains(verb))?;
        let (location, reason) = rest.split_once(": ")?;
        let (file, line) = location.rsplit_once(':')?.0.rsplit_once(':')?;
        Some((format!("{verb}: {reason}"), Place { file: file.into(), line: line.parse().ok()? }))
    };
    match panic() {
        Some((message, place)) => Refusal::Failed { how: How::Crash, message, place: Some(place) },
        None => Refusal::failed(How::Crash, message),
    }
}
