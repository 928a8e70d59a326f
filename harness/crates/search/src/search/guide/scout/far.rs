//! A camp in another process, which starts afresh for every run and shows only states.

use super::{Camp, Lookout, Looks, Spent};
use crate::case::Case;
use crate::project::{Game, Limits};
use crate::runtime::{
    Call, Cost, How, Lineup, Operation, Refusal, Report, Request, Runtime, Start, Watch,
};

/// The largest state that is read at every tick. One that is many times larger is read as many times less often.
const SMALL_STATE_BYTES: usize = 50_000;

/// The fastest runtime of a lineup, and how to use it.
#[derive(Clone, Copy)]
pub struct Remote<'a> {
    runtime: &'a dyn Runtime,
    start: Start,
    cost: Cost,
    stride: usize,
    /// Why no scout in this process is used.
    pub reason: &'static str,
}

impl<'a> Remote<'a> {
    pub fn new(lineup: &'a Lineup, start: Start, reason: &'static str) -> Self {
        // Of a pair with a release, today's build is the one to explore.
        let first = &lineup.runtimes[0];
        let runtime =
            lineup.fastest_like(first.about(), lineup.game.schema.ticks).unwrap_or(first).as_ref();
        Self {
            runtime,
            start,
            cost: lineup.cost(runtime.about()),
            stride: 1 + lineup.state_bytes / SMALL_STATE_BYTES,
            reason,
        }
    }
}

pub struct Far<'a> {
    pub remote: Remote<'a>,
    pub game: &'a Game,
    pub limits: Limits,
    pub base: Case,
    pub spent: Spent,
}

impl Camp for Far<'_> {
    fn pitch(&mut self, case: Case, _: &mut Lookout<'_>) -> Call<()> {
        self.base = case;
        Ok(())
    }

    fn advance(&mut self, play: &Case) -> Call<()> {
        self.base = self.base.clone().followed_by(play, &self.game.schema);
        Ok(())
    }

    fn roam(&mut self, play: &Case, _: Looks, lookout: &mut Lookout<'_>) -> Call<()> {
        const REQUEST_COST: u64 = 1_000_000;
        const TICK_COST: u64 = 2_000;
        const STATE_BYTE_COST: u64 = 30;
        let (start, case) =
            (self.base.ticks, self.base.clone().followed_by(play, &self.game.schema));
        let Remote { runtime, start: instance, cost, stride, .. } = self.remote;
        let mut request = Request::new(Watch::all(Report::State), &self.game.rules, self.limits);
        let position = request.position(&case);
        let skip = |until| {
            [Operation::Play { case: position, until, watched: false, renders: 0 }, Operation::Look]
        };
        request.start = instance;
        request
            .operations
            .extend([Operation::Init { case: position }].into_iter().chain(skip(start)));
        // Watched play would end at a borrowed move that is not legal here.
        if stride == 1 && self.game.schema.move_field().is_none() {
            request = request.play(&case, case.ticks);
        } else {
            request.operations.extend(
                (start..case.ticks).step_by(stride).skip(1).chain([case.ticks]).flat_map(skip),
            );
        }
        let run = runtime.observe(&request, &mut |sight| {
            self.spent.nanoseconds += sight.bytes.len() as u64 * STATE_BYTE_COST;
            if sight.tick <= start {
                lookout.resume(sight.bytes, start, sight.over)
            } else {
                lookout.state(sight.bytes, sight.tick, sight.over)
            }
        });
        let run = run.map_err(|error| Refusal::Unfit(error.to_string()))?;
        self.spent.ticks += u64::from(run.tick);
        let counted =
            cost.of(run.tick) + if instance == Start::Fresh { cost.fresh_start } else { 0.0 };
        self.spent.nanoseconds +=
            (REQUEST_COST + u64::from(run.tick) * TICK_COST).max((counted * 1e9) as u64);
        run.failure().map_or(Ok(()), |failure| Err(Refusal::failed(How::Crash, &failure.message)))
    }

    fn ticks_to_return(&self) -> u32 {
        self.base.ticks + 200
    }

    fn spent(&self) -> Spent {
        self.spent
    }
}
