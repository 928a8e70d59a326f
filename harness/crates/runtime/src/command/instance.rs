//! One run on a program. Requests are written ahead, so that a tick costs no round trip.

use std::collections::VecDeque;
use std::ops::Range;
use std::time::Duration;

use samerun_sdk::encoding::{self, Reader};
use serde_json::{Value as Json, json};

use super::CommandWorker;
use super::reply::{self, Reply, parse_reply};
use crate::case::{Case, Field, FieldValue, Schema};
use crate::host::{Lost, Watchdog};
use crate::javascript::tagged_integer;
use crate::project::Limits;
use crate::{Call, Hook, Instance, Refusal};

/// The most requests that are ever unanswered, as `docs/protocol.md` promises.
const MOST_AHEAD: usize = 256;

pub struct CommandInstance<'a> {
    pub lost: Option<Lost>,
    worker: &'a mut CommandWorker,
    schema: &'a Schema,
    limits: Limits,
    watchdog: Watchdog,
    /// Sent, and not yet answered.
    asked: VecDeque<Hook>,
    /// Foreseen, and not yet sent: `step` lines, each with how many ticks it lasts.
    steps: VecDeque<(String, u32)>,
    after_each: Vec<Hook>,
    /// How many of the requests of the first unsent tick have gone out, `step` included.
    sent_of_tick: usize,
    /// The input of steps that were not foreseen.
    held: Option<String>,
    value: Vec<u8>,
}

impl<'a> CommandInstance<'a> {
    pub(super) fn new(worker: &'a mut CommandWorker, schema: &'a Schema, limits: Limits) -> Self {
        Self {
            lost: None,
            watchdog: Watchdog::for_interpreter(limits, worker.own_bytes),
            worker,
            schema,
            limits,
            asked: VecDeque::new(),
            steps: VecDeque::new(),
            after_each: Vec::new(),
            sent_of_tick: 0,
            held: None,
            value: Vec::new(),
        }
    }

    /// Readies the program for another run, and says whether it is.
    pub fn reset(mut self) -> bool {
        // After a failure, the steps that were sent ahead might never return.
        const FOR_IGNORED_REPLY: Duration = Duration::from_millis(100);
        self.watchdog.time = self.watchdog.time.min(FOR_IGNORED_REPLY);
        if self.lost.is_some() || self.drop_foreseen().is_err() {
            return false;
        }
        self.watchdog.time = Limits::default().time;
        self.worker.process.send(b"reset\n");
        self.line().is_ok_and(|line| reply::split_word(line).0 == b"ok")
    }

    fn line(&mut self) -> Call<&[u8]> {
        self.worker.process.line(&mut self.watchdog).map_err(|lost| {
            self.lost = Some(lost);
            lost.refusal(self.limits)
        })
    }

    fn send(&mut self, hook: Hook, argument: &[u8]) {
        let space: &[u8] = if argument.is_empty() { b"" } else { b" " };
        self.worker.process.send(&[hook.to_string().as_bytes(), space, argument, b"\n"].concat());
        self.asked.push_back(hook);
    }

    fn send_ahead(&mut self) {
        if self.asked.len() > MOST_AHEAD / 2 {
            return;
        }
        while let Some((line, ticks)) =
            self.steps.front_mut().filter(|_| self.asked.len() < MOST_AHEAD)
        {
            if self.sent_of_tick == 0 {
                self.worker.process.send(line.as_bytes());
                self.asked.push_back(Hook::Step);
            }
            let hook = self.sent_of_tick.checked_sub(1).map(|position| self.after_each[position]);
            self.sent_of_tick = (self.sent_of_tick + 1) % (self.after_each.len() + 1);
            *ticks -= u32::from(self.sent_of_tick == 0);
            if *ticks == 0 {
                self.steps.pop_front();
            }
            hook.into_iter().for_each(|hook| self.send(hook, b""));
        }
    }

    pub fn drop_foreseen(&mut self) -> Call<()> {
        self.steps.clear();
        while self.asked.pop_front().is_some() {
            self.line()?;
        }
        Ok(())
    }

    /// The line that answers a request, which is sent now unless it was foreseen.
    fn reply_line(&mut self, hook: Hook, argument: &[u8]) -> Call<&[u8]> {
        loop {
            self.send_ahead();
            match self.asked.pop_front() {
                None => self.send(hook, argument),
                Some(asked) if asked == hook => return self.line(),
                // An `invariant` that has since proved absent, or a tick that a stride passes over.
                Some(_) => drop(self.line()?),
            }
        }
    }

    /// Gives whether the reply was `over`, and keeps its value.
    fn ask(&mut self, hook: Hook, argument: &[u8]) -> Call<bool> {
        let (over, value) = accept(hook, self.reply_line(hook, argument)?)?;
        self.value = value;
        Ok(over)
    }

    /// A program from before these requests existed may not survive one, so it must have named it.
    fn require(&self, hook: Hook) -> Call<()> {
        self.worker.hooks.contains(&hook).then_some(()).ok_or(Refusal::Absent)
    }
}

/// A setup as the protocol spells it.
pub fn spelled_setup(schema: &Schema, setup: &[FieldValue]) -> Json {
    record(&schema.setup, setup)
}

/// One tick's input as the protocol spells it.
pub fn spelled_input(schema: &Schema, input: &[FieldValue]) -> Json {
    let of_player = |player| record(&schema.input, &input[schema.slot(player, 0).into()..]);
    schema.players.map_or_else(|| of_player(0), |players| (0..players).map(of_player).collect())
}

fn accept(hook: Hook, line: &[u8]) -> Call<(bool, Vec<u8>)> {
    let unreadable = |problem| {
        Refusal::Unfit(format!(
            "cannot read the reply to `{hook}`: {problem}, in `{}`",
            excerpt(line)
        ))
    };
    match parse_reply(line).map_err(unreadable)? {
        Reply::Done { over, value } => Ok((over, value)),
        Reply::Absent if matches!(hook, Hook::Init | Hook::Step | Hook::State) => {
            Err(Refusal::Unfit(format!("the program must answer `{hook}`, and says `absent`")))
        }
        Reply::Absent => Err(Refusal::Absent),
        Reply::Failed { how: crate::How::Crash, message, place: None } => {
            Err(crate::abi::crash(&message))
        }
        Reply::Failed { how, message, place } => Err(Refusal::Failed { how, message, place }),
        Reply::Unfit(reason) => Err(Refusal::Unfit(reason)),
    }
}

/// The start of a line, for a message.
pub fn excerpt(line: &[u8]) -> String {
    const SHOWN_BYTES: usize = 200;
    let more = if line.len() > SHOWN_BYTES { "…" } else { "" };
    format!("{}{more}", String::from_utf8_lossy(&line[..line.len().min(SHOWN_BYTES)]))
}

fn record(fields: &[Field], values: &[FieldValue]) -> Json {
    let json = |value: &FieldValue| value.spelled(&tagged_integer, &|bytes| bytes.into());
    fields.iter().zip(values).map(|(field, value)| (field.name.clone(), json(value))).collect()
}

impl Instance for CommandInstance<'_> {
    fn init(&mut self, setup: &[FieldValue]) -> Call<()> {
        self.ask(Hook::Init, spelled_setup(self.schema, setup).to_string().as_bytes()).map(drop)
    }

    fn foresee(&mut self, case: &Case, ticks: Range<u32>, after_each: &[Hook]) {
        (self.after_each, self.sent_of_tick) = (after_each.into(), 0);
        self.held = ticks.is_empty().then(String::new);
        let mut stretches = case.stretches(self.schema, ticks);
        while let Some((input, ticks)) = stretches.advance() {
            self.steps.push_back((format!("step {}\n", spelled_input(self.schema, input)), ticks));
        }
    }

    fn hold(&mut self, input: &[FieldValue]) -> Call<()> {
        self.held = self.held.is_some().then(|| spelled_input(self.schema, input).to_string());
        Ok(())
    }

    fn step(&mut self) -> Call<bool> {
        let over = self.ask(Hook::Step, self.held.clone().unwrap_or_default().as_bytes())?;
        if over {
            self.drop_foreseen()?;
        }
        Ok(!over)
    }

    fn state(&mut self) -> Call<(bool, &[u8])> {
        Ok((self.ask(Hook::State, b"")?, &self.value))
    }

    fn save(&mut self) -> Call<Vec<u8>> {
        let line = self.reply_line(Hook::Save, b"")?;
        accept(Hook::Save, line).map(|_| reply::split_word(line).1.into())
    }

    fn load(&mut self, saved: &[u8]) -> Call<()> {
        self.ask(Hook::Load, saved).map(drop)
    }

    fn snapshot(&mut self) -> Call<()> {
        Err(Refusal::Absent)
    }

    fn restore(&mut self, saved: Option<&[u8]>) -> Call<()> {
        self.require(Hook::Restore)?;
        self.ask(Hook::Restore, saved.ok_or(Refusal::Absent)?).map(drop)
    }

    fn checksum(&mut self) -> Call<&[u8]> {
        self.require(Hook::Checksum)?;
        self.ask(Hook::Checksum, b"")?;
        Ok(&self.value)
    }

    fn record(&mut self) -> Call<Vec<u8>> {
        self.require(Hook::Record)?;
        self.ask(Hook::Record, b"")?;
        let digits = encoding::decode::<String>(&mut Reader::new(&self.value)).ok();
        digits.and_then(|digits| hex::decode(digits).ok()).ok_or_else(|| {
            Refusal::Unfit("the reply to `record` must be a string of hexadecimal digits".into())
        })
    }

    fn import(&mut self, raw: &[u8]) -> Call<&[u8]> {
        self.require(Hook::Import)?;
        self.ask(Hook::Import, json!(hex::encode(raw)).to_string().as_bytes())?;
        Ok(&self.value)
    }

    fn render(&mut self) -> Call<()> {
        self.ask(Hook::Render, b"").map(drop)
    }

    fn invariant(&mut self) -> Call<()> {
        self.ask(Hook::Invariant, b"").map(drop)
    }

    fn draw(&mut self) -> Call<&[u8]> {
        self.ask(Hook::Draw, b"")?;
        Ok(&self.value)
    }

    fn moves(&mut self, player: u16) -> Call<(bool, &[u8])> {
        let asked = json!({ "player": player }).to_string();
        Ok((self.ask(Hook::Moves, asked.as_bytes())?, &self.value))
    }

    fn bot(&mut self, player: u16, seed: u32) -> Call<(bool, &[u8])> {
        let asked = json!({ "player": player, "seed": seed }).to_string();
        Ok((self.ask(Hook::Bot, asked.as_bytes())?, &self.value))
    }
}
