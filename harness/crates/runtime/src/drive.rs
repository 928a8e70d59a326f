//! Carries out a request on a game that this process can call.

use std::ops::Range;

use samerun_sdk::digest::digest;
use samerun_sdk::encoding::Writer;

use super::{Failure, Hook, How, Observer, Operation, Report, Request, Run, Saved, Snapshot, Stop};
use crate::case::{Case, FieldValue, Schema};
use crate::choose::{Chooser, IllegalMove};
use crate::error::{Error, Result};
use crate::event::Place;
use crate::interrupt;
use crate::project::Limits;
use crate::state::MAX_STATE_BYTES;

/// Why a call into a game gave no result.
#[derive(Debug)]
pub enum Refusal {
    /// The game has no such hook.
    Absent,
    Failed {
        how: How,
        message: String,
        place: Option<Place>,
    },
    /// The game breaks its contract, which is an error and no finding.
    Unfit(String),
}

pub type Call<T> = Result<T, Refusal>;

impl Refusal {
    pub fn failed(how: How, message: impl Into<String>) -> Self {
        Self::Failed { how, message: message.into(), place: None }
    }

    /// The same failure, at a known place.
    pub fn at(mut self, known: Option<Place>) -> Self {
        if let Self::Failed { place, .. } = &mut self {
            *place = known;
        }
        self
    }

    pub fn out_of_work() -> Self {
        Self::failed(How::Hang, "the call did not return within `limits.work`")
    }

    pub fn out_of_memory(limits: Limits) -> Self {
        Self::failed(
            How::Memory,
            format!("the game passed its memory limit of {} MiB", limits.memory_bytes >> 20),
        )
    }

    /// The reason for an error, where this happened before any game had started.
    pub fn at_start(self) -> String {
        match self {
            Self::Absent => "the game lacks a hook that every game needs".into(),
            Self::Failed { message, .. } => format!("the game fails while loading: {message}"),
            Self::Unfit(reason) => reason,
        }
    }
}

/// One live copy of a game's code, holding one current game.
pub trait Instance {
    /// Called before each call into the game, with the tick that a failure would be put at.
    fn enter(&mut self, _hook: Hook, _tick: u32) {}
    fn init(&mut self, setup: &[FieldValue]) -> Call<()>;
    /// Sets the input of the steps that follow.
    fn hold(&mut self, input: &[FieldValue]) -> Call<()>;
    /// Steps once, unless the game is over, and says whether it did.
    fn step(&mut self) -> Call<bool>;
    /// Plays from tick `from` to `until` in one call and gives the ticks played, if it can.
    fn leap(&mut self, _case: &Case, _from: u32, _until: u32) -> Call<u32> {
        Err(Refusal::Absent)
    }
    /// Tells of the play that is about to be asked for, and of the calls that follow each step of it,
    /// so that a game in another process can be asked ahead.
    fn foresee(&mut self, _case: &Case, _ticks: Range<u32>, _after_each: &[Hook]) {}
    /// Whether the game is over, and its encoded state.
    fn state(&mut self) -> Call<(bool, &[u8])>;
    fn save(&mut self) -> Call<Vec<u8>>;
    fn load(&mut self, saved: &[u8]) -> Call<()>;
    /// Has the game keep a snapshot of itself, in place of any earlier one.
    fn snapshot(&mut self) -> Call<()>;
    /// Puts a save back into the live game, or with none, the snapshot.
    fn restore(&mut self, saved: Option<&[u8]>) -> Call<()>;
    fn checksum(&mut self) -> Call<&[u8]>;
    fn record(&mut self) -> Call<Vec<u8>>;
    fn import(&mut self, raw: &[u8]) -> Call<&[u8]>;
    fn render(&mut self) -> Call<()>;
    fn invariant(&mut self) -> Call<()>;
    fn draw(&mut self) -> Call<&[u8]>;
    /// Whether the game is over and, if it is not, a player's encoded moves.
    fn moves(&mut self, player: u16) -> Call<(bool, &[u8])>;
    /// Whether the game is over and, if it is not, the encoded input that its bot gives a player.
    fn bot(&mut self, player: u16, seed: u32) -> Call<(bool, &[u8])>;
    fn keep(&mut self, _slot: u32) -> Call<()> {
        Err(Refusal::Absent)
    }
    fn return_to(&mut self, _slot: u32) -> Call<()> {
        Err(Refusal::Absent)
    }
    /// See [`Snapshot::END_OF_ROAM`].
    fn add_new_code(&mut self, _out: &mut Vec<u8>) {}
}

/// Carries out a request on a fresh instance.
///
/// A failure within a leap is put at the leap's first tick. To place it exactly, drive another
/// instance that does not leap.
pub fn drive(
    runtime: &str,
    instance: &mut (impl Instance + ?Sized),
    schema: &Schema,
    request: &Request<'_>,
    observer: Observer<'_>,
) -> Result<Run> {
    let checks_invariant = request.watch.invariant;
    let mut driver = Driver {
        instance,
        schema,
        request,
        observer,
        run: Run::default(),
        at: (Hook::Init, 0),
        checks_invariant,
        chooser: Chooser::new(schema),
        lists_moves: request.watch.lists_moves && schema.move_field().is_some(),
        snapshot_tick: None,
    };
    let ended = request.operations.iter().try_for_each(|operation| driver.perform(operation));
    interrupt::check()?;
    let Driver { run, at: (hook, tick), .. } = driver;
    match ended {
        Ok(()) => Ok(run),
        Err(refusal) => run.cut_short(runtime, hook, tick, refusal),
    }
}

impl Run {
    /// This run, ended by a call that gave no result. `tick` is the one that a failure is put at.
    pub(super) fn cut_short(
        self,
        runtime: &str,
        hook: Hook,
        tick: u32,
        why: Refusal,
    ) -> Result<Self> {
        let stop = match why {
            Refusal::Absent if hook == Hook::Moves => {
                let reason = "a \"move\" field is declared, so the game needs the hook `moves`";
                return Err(Error::runtime(runtime, reason));
            }
            Refusal::Absent => Stop::Lacks(hook),
            Refusal::Failed { how, message, place } => {
                Stop::Failed(Failure { how, hook, tick, message, place })
            }
            Refusal::Unfit(reason) => return Err(Error::runtime(runtime, reason)),
        };
        Ok(Self {
            tick: tick.saturating_sub((hook == Hook::Step).into()),
            stop: Some(stop),
            ..self
        })
    }
}

struct Driver<'a, 'o, I: ?Sized> {
    instance: &'a mut I,
    schema: &'a Schema,
    request: &'a Request<'a>,
    observer: Observer<'o>,
    run: Run,
    /// The call in flight.
    at: (Hook, u32),
    checks_invariant: bool,
    chooser: Chooser<'a>,
    lists_moves: bool,
    /// When the game made its snapshot, if it has one.
    snapshot_tick: Option<u32>,
}

impl<I: Instance + ?Sized> Driver<'_, '_, I> {
    fn enter(&mut self, hook: Hook) -> &mut I {
        self.at = (hook, self.run.tick + u32::from(hook == Hook::Step));
        self.instance.enter(hook, self.at.1);
        if hook != Hook::State {
            self.chooser.forget();
        }
        self.instance
    }

    fn perform(&mut self, operation: &Operation) -> Call<()> {
        let request = self.request;
        match operation {
            Operation::Init { case } => {
                self.run.tick = 0;
                self.enter(Hook::Init).init(&request.cases[*case].setup)
            }
            Operation::Play { case, until, watched, renders } => {
                self.play(&request.cases[*case], *until, *watched, *renders)
            }
            Operation::Look => self.check_invariant().and_then(|()| self.report()),
            Operation::Save => {
                let bytes = self.enter(Hook::Save).save()?;
                self.run.saved = Some(Saved { tick: self.run.tick, bytes });
                Ok(())
            }
            Operation::Load(given) => {
                let kept = self.run.saved.clone();
                let saved = given.as_ref().or(kept.as_ref()).ok_or(Refusal::Absent)?;
                self.run.tick = saved.tick;
                self.enter(Hook::Load).load(&saved.bytes)
            }
            Operation::Checkpoint => match self.enter(Hook::Save).snapshot() {
                Err(Refusal::Absent) => self.perform(&Operation::Save),
                made => made.map(|()| self.snapshot_tick = Some(self.run.tick)),
            },
            Operation::RollBack => self.roll_back(),
            Operation::Record => {
                let bytes = self.enter(Hook::Record).record()?;
                (self.observer)(Snapshot { tick: self.run.tick, over: false, bytes: &bytes });
                Ok(())
            }
            Operation::Import(raw) => {
                self.enter(Hook::Import);
                let bytes = self.instance.import(raw)?;
                (self.observer)(Snapshot { tick: self.run.tick, over: false, bytes });
                Ok(())
            }
            Operation::Keep { slot } => self.enter(Hook::Save).keep(*slot),
            Operation::Return { slot, tick } => {
                self.run.tick = *tick;
                self.enter(Hook::Load).return_to(*slot)
            }
            Operation::Roam { case, until, stride } => {
                self.roam(&request.cases[*case], *until, *stride)
            }
        }
    }

    fn roll_back(&mut self) -> Call<()> {
        if let Some(tick) = self.snapshot_tick {
            self.run.tick = tick;
            return self.enter(Hook::Restore).restore(None);
        }
        let saved = self.run.saved.clone().ok_or(Refusal::Absent)?;
        self.run.tick = saved.tick;
        match self.enter(Hook::Restore).restore(Some(&saved.bytes)) {
            Err(Refusal::Absent) => self.enter(Hook::Load).load(&saved.bytes),
            restored => restored,
        }
    }

    fn roam(&mut self, case: &Case, until: u32, stride: u32) -> Call<()> {
        loop {
            let next = until.min(self.run.tick + stride);
            self.play(case, next, false, 0)?;
            self.enter(Hook::State);
            let (over, bytes) = self.instance.state()?;
            (self.observer)(Snapshot { tick: self.run.tick, over, bytes });
            if over || self.run.tick < next || next == until {
                break;
            }
        }
        let mut bytes = Vec::new();
        self.instance.add_new_code(&mut bytes);
        (self.observer)(Snapshot { tick: Snapshot::END_OF_ROAM, over: false, bytes: &bytes });
        Ok(())
    }

    fn play(&mut self, case: &Case, until: u32, watched: bool, renders: u8) -> Call<()> {
        let reports = watched && self.request.watch.every_tick;
        let from = self.run.tick;
        let consults = self.schema.consults_game(case);
        let stops_each_tick =
            consults || reports || watched && self.checks_invariant || renders > 0;
        if !stops_each_tick {
            match self.enter(Hook::Step).leap(case, from, until) {
                Err(Refusal::Absent) => {}
                played => return played.map(|played| self.run.tick += played),
            }
        }

        let mut after_each = vec![Hook::Render; renders.into()];
        after_each.extend((watched && self.checks_invariant).then_some(Hook::Invariant));
        after_each.extend(reports.then_some(self.request.watch.report.hook()));
        self.instance.foresee(case, from..if consults { from } else { until }, &after_each);
        let mut stretches = case.stretches(self.schema, from..until);
        while let Some((input, ticks)) = stretches.advance() {
            if !consults {
                self.enter(Hook::Step).hold(input)?;
            }
            for _ in 0..ticks {
                if consults && !self.hold_chosen(input, watched)? {
                    return Ok(());
                }
                if interrupt::requested() || !self.enter(Hook::Step).step()? {
                    return Ok(());
                }
                self.run.tick += 1;
                (0..renders).try_for_each(|_| self.enter(Hook::Render).render())?;
                if watched {
                    self.check_invariant()?;
                }
                if reports && self.run.tick.is_multiple_of(self.request.watch.stride) {
                    self.report()?;
                }
            }
        }
        Ok(())
    }

    /// Puts a refusal at the hook that the chooser was calling.
    fn consult<T>(
        &mut self,
        ask: impl FnOnce(&mut Chooser<'_>, &mut I, u32) -> Call<T>,
    ) -> Call<T> {
        let answer = ask(&mut self.chooser, self.instance, self.run.tick);
        let hook = self.chooser.hook;
        self.at = (hook, self.run.tick + u32::from(hook == Hook::Step));
        answer
    }

    /// Sets the input of one step, unless the game is over, and says whether it did.
    fn hold_chosen(&mut self, planned: &[FieldValue], watched: bool) -> Call<bool> {
        let illegal = if watched { IllegalMove::EndsRun } else { IllegalMove::IsReplaced };
        let chosen =
            self.consult(|chooser, game, tick| chooser.choose(game, tick, planned, illegal))?;
        let Some(input) = chosen else { return Ok(false) };
        if self.request.watch.report == Report::Choices && input != planned {
            let changed =
                (0..).zip(&input).zip(planned).filter(|((_, own), planned)| own != planned);
            let pair = |((slot, own), _): ((i64, &FieldValue), _)| {
                FieldValue::List(vec![FieldValue::Int(slot), own.clone()])
            };
            let mut bytes = Vec::new();
            FieldValue::List(changed.map(pair).collect()).encode(&mut Writer(&mut bytes));
            (self.observer)(Snapshot { tick: self.run.tick, over: false, bytes: &bytes });
        }
        self.enter(Hook::Step).hold(&input).map(|()| true)
    }

    fn check_invariant(&mut self) -> Call<()> {
        if self.checks_invariant {
            match self.enter(Hook::Invariant).invariant() {
                Err(Refusal::Absent) => self.checks_invariant = false,
                checked => checked?,
            }
        }
        Ok(())
    }

    fn report(&mut self) -> Call<()> {
        let (tick, report) = (self.run.tick, self.request.watch.report);
        let with_moves;
        let (over, bytes) = if report == Report::Picture {
            self.enter(Hook::Draw);
            (false, self.instance.draw()?)
        } else if report == Report::Checksum {
            self.enter(Hook::Checksum);
            (false, self.instance.checksum()?)
        } else if self.lists_moves {
            self.consult(|chooser, game, tick| chooser.list(game, tick))?;
            let (over, state) =
                self.enter(Hook::State).state().map(|(over, own)| (over, own.to_vec()))?;
            with_moves = self.chooser.add_moves(&state);
            (over, &with_moves[..])
        } else {
            self.enter(Hook::State);
            self.instance.state()?
        };
        if bytes.len() > MAX_STATE_BYTES {
            return Err(Refusal::Unfit(state_too_large()));
        } else if report == Report::Digest {
            let digest = digest(bytes, over, &self.request.rules)
                .map_err(|error| Refusal::Unfit(unreadable_state(tick, &error)))?;
            self.run.digests.push(digest.value);
            self.run.has_nan |= digest.has_nan;
        } else {
            (self.observer)(Snapshot { tick, over, bytes });
        }
        Ok(())
    }
}

pub fn unreadable_state(tick: u32, error: &samerun_sdk::encoding::Error) -> String {
    format!("the state at tick {tick} cannot be read: {error}")
}

pub fn state_too_large() -> String {
    format!(
        "the state is larger than the limit of {} MiB; leave parts out in `state()`",
        MAX_STATE_BYTES >> 20
    )
}
