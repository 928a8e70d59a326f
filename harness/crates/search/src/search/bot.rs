//! The game's own bot, and the check that asking the game for input leaves it as it was.

use std::sync::Arc;

use fastrand::Rng;

use crate::case::{Case, generate};
use crate::error::{Error, Result};
use crate::event::Warning;
use crate::project::Limits;
use crate::runtime::{
    Hook, Lineup, Operation, Report, Request, Runtime, Start, Stop, Watch, read_last_state, settle,
};
use crate::state::{self, State};

/// How a case is played for its input alone.
#[derive(Clone, Copy)]
pub struct Rehearsal<'a> {
    pub lineup: &'a Lineup,
    pub start: Start,
    pub limits: Limits,
}

/// The fastest runtime that has a bot.
pub struct Bot(Arc<dyn Runtime>);

impl Bot {
    /// A `bot` that fails at once may be an older game's word for something else, so that is a warning.
    pub fn find(on: Rehearsal<'_>, warnings: &mut Vec<Warning>) -> Result<Option<Self>> {
        let (lineup, schema) = (on.lineup, &on.lineup.game.schema);
        let mut case = Case::idle(schema, 1);
        generate::bot_throughout(schema, &mut case, 0, &mut Rng::with_seed(0));
        let mut hosts = lineup.fastest_of_each_build(schema.ticks);
        hosts.retain(|host| host.about().bundle().is_none_or(|own| own.code.contains("bot")));
        hosts.sort_by_key(|host| lineup.preference(host.about(), schema.ticks));
        for host in hosts.into_iter().filter(|_| case.is_open()) {
            let (_, run) = settle(host.as_ref(), &lineup.game, &case, on.start, on.limits)?;
            match run.stop {
                Some(Stop::Failed(failure)) if failure.hook == Hook::Bot => {
                    let message = format!(
                        "`bot` of {} is not used, since its first call fails on {}: {}",
                        lineup.game.name,
                        host.about().name,
                        failure.message
                    );
                    let warning = Warning::new("unused-bot", "bot", message);
                    warnings.push(Warning { place: failure.place, ..warning });
                }
                // A game that fails or ends before the bot is asked says nothing about it.
                None if run.tick > 0 => return Ok(Some(Self(host.clone()))),
                Some(Stop::Failed(failure)) if failure.tick > 0 => {
                    return Ok(Some(Self(host.clone())));
                }
                _ => {}
            }
        }
        Ok(None)
    }

    /// The case with the bot's inputs on its tape. If it `checks`, a bot that changes the state is refused.
    pub fn play(&self, on: Rehearsal<'_>, case: &Case, checks: bool) -> Result<Case> {
        let (runtime, game) = (self.0.as_ref(), &on.lineup.game);
        let (settled, run) = settle(runtime, game, case, on.start, on.limits)?;
        if let Some(failure) = run.failure().filter(|failure| failure.hook == Hook::Bot) {
            let place =
                failure.place.as_ref().map(|place| format!("{place}: ")).unwrap_or_default();
            let (name, tick) = (&game.name, failure.tick);
            let message =
                format!("{place}`bot` of {name} fails at tick {tick}: {}", failure.message);
            return Err(Error::Refused(message));
        } else if checks {
            on.check_bot(runtime, &case.cut(run.tick), &settled.cut(run.tick))?;
        }
        Ok(settled)
    }
}

impl<'a> Rehearsal<'a> {
    /// Refuses a `moves` that changes the state, on any build.
    pub fn check_moves(self, case: &'a Case) -> Result<()> {
        const LOOKS: u32 = 8;
        let ticks = case.ticks;
        for host in self.lineup.fastest_of_each_build(ticks) {
            // Each look lists the moves, so a second one must show the same state.
            let mut request = self.request(Watch::last(Report::State), self.start).start(case);
            for until in (0..LOOKS).map(|look| ticks * look / LOOKS) {
                request = request.play(case, until).then(Operation::Look).then(Operation::Look);
            }
            let (rules, mut states) = (&self.lineup.game.rules, Vec::new());
            host.observe(&request, &mut |sight| {
                states.push((sight.tick, State::decode(sight.bytes, sight.over, rules).ok()));
            })?;
            for pair in states.chunks_exact(2) {
                if let [(tick, Some(first)), (_, Some(second))] = pair {
                    self.refuse_change("moves", *tick, first, second)?;
                }
            }
        }
        Ok(())
    }

    fn request(self, watch: Watch, start: Start) -> Request<'a> {
        Request { start, ..Request::new(watch, &self.lineup.game.rules, self.limits) }
    }

    /// Refuses a bot whose run is not what its inputs give when they are replayed.
    fn check_bot(self, runtime: &dyn Runtime, with_bot: &Case, replay: &Case) -> Result<()> {
        let parting = |start| -> Result<Option<usize>> {
            let digests = |case| {
                let request = self.request(Watch::all(Report::Digest), start).whole(case);
                runtime.run(&request).map(|run| run.digests)
            };
            let (played, replayed) = (digests(with_bot)?, digests(replay)?);
            let tick = played.iter().zip(&replayed).position(|(one, other)| one != other);
            // A game that does not repeat is the search's to report.
            Ok(if tick.is_some() && digests(replay)? == replayed { tick } else { None })
        };
        let Some(tick) = parting(self.start)?.map_or(Ok(None), |_| parting(Start::Fresh))? else {
            return Ok(());
        };
        let state = |case: &Case| {
            let case = case.cut(tick as u32);
            let request = self.request(Watch::all(Report::State), Start::Fresh).whole(&case);
            let last = read_last_state(
                &runtime.about().name,
                |observer| runtime.observe(&request, observer),
                |bytes, over| State::decode(bytes, over, &self.lineup.game.rules),
            );
            last.map(|(state, _)| state)
        };
        match (state(replay)?, state(with_bot)?) {
            (Some(without), Some(with)) => self.refuse_change("bot", tick as u32, &without, &with),
            _ => Ok(()),
        }
    }

    fn refuse_change(self, hook: &str, tick: u32, without: &State, with: &State) -> Result<()> {
        state::differences(&[without, with], 1).first().map_or(Ok(()), |difference| {
            Err(Error::Refused(format!(
                "`{hook}` of {} changes the state: `{}` differs by tick {tick} when it is called. A replay does not call it as play does, so it may only read the game",
                self.lineup.game.name, difference.path
            )))
        })
    }
}
