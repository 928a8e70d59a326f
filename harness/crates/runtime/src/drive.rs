//! Carries out a request on a game that this process can call.

use std::ops::Range;

use samerun_sdk::digest::digest;

use super::{Failure, Hook, How, Observer, Operation, Report, Request, Run, Saved, Snapshot, Stop};
use crate::case::{Case, Scalar, Schema};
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
    fn init(&mut self, setup: &[Scalar]) -> Call<()>;
    /// Sets the input of the steps that follow.
    fn hold(&mut self, input: &[Scalar]) -> Call<()>;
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
    fn render(&mut self) -> Call<()>;
    fn invariant(&mut self) -> Call<()>;
    fn draw(&mut self) -> Call<&[u8]>;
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
}

impl<I: Instance + ?Sized> Driver<'_, '_, I> {
    fn enter(&mut self, hook: Hook) -> &mut I {
        self.at = (hook, self.run.tick + u32::from(hook == Hook::Step));
        self.instance.enter(hook, self.at.1);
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
        }
    }

    fn play(&mut self, case: &Case, until: u32, watched: bool, renders: u8) -> Call<()> {
        let reports = watched && self.request.watch.every_tick;
        let from = self.run.tick;
        let stops_each_tick = reports || watched && self.checks_invariant || renders > 0;
        if !stops_each_tick {
            match self.enter(Hook::Step).leap(case, from, until) {
                Err(Refusal::Absent) => {}
                played => return played.map(|played| self.run.tick += played),
            }
        }
        let is_picture = self.request.watch.report == Report::Picture;
        let mut after_each = vec![Hook::Render; renders.into()];
        after_each.extend((watched && self.checks_invariant).then_some(Hook::Invariant));
        after_each.extend(reports.then_some(if is_picture { Hook::Draw } else { Hook::State }));
        self.instance.foresee(case, from..until, &after_each);
        let mut stretches = case.stretches(self.schema, from..until);
        while let Some((input, ticks)) = stretches.advance() {
            self.enter(Hook::Step).hold(input)?;
            for _ in 0..ticks {
                if interrupt::requested() || !self.enter(Hook::Step).step()? {
                    return Ok(());
                }
                self.run.tick += 1;
                (0..renders).try_for_each(|_| self.enter(Hook::Render).render())?;
                if watched {
                    self.check_invariant()?;
                }
                if reports {
                    self.report()?;
                }
            }
        }
        Ok(())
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
        let (over, bytes) = if report == Report::Picture {
            self.enter(Hook::Draw);
            (false, self.instance.draw()?)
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
