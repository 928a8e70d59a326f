//! A camp in another process, which starts afresh for every run and shows only states.

use super::{Camp, Lookout, Looks, Spent};
use crate::case::Case;
use crate::project::{Game, Limits};
use crate::runtime::{Call, How, Operation, Refusal, Report, Request, Runtime, Watch};

pub struct Far<'a> {
    pub runtime: &'a dyn Runtime,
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
        let mut request = Request::new(Watch::all(Report::State), &self.game.rules, self.limits);
        let position = request.position(&case);
        let unwatched =
            Operation::Play { case: position, until: start, watched: false, renders: 0 };
        let request = request
            .then(Operation::Init { case: position })
            .then(unwatched)
            .then(Operation::Look)
            .play(&case, case.ticks);
        let run = self.runtime.observe(&request, &mut |sight| {
            self.spent.nanoseconds += sight.bytes.len() as u64 * STATE_BYTE_COST;
            if sight.tick <= start {
                lookout.resume(sight.bytes, start, sight.over)
            } else {
                lookout.state(sight.bytes, sight.tick, sight.over)
            }
        });
        let run = run.map_err(|error| Refusal::Unfit(error.to_string()))?;
        self.spent.ticks += u64::from(run.tick);
        self.spent.nanoseconds += REQUEST_COST + u64::from(run.tick) * TICK_COST;
        run.failure().map_or(Ok(()), |failure| Err(Refusal::failed(How::Crash, &failure.message)))
    }

    fn ticks_to_return(&self) -> u32 {
        self.base.ticks + 200
    }

    fn spent(&self) -> Spent {
        self.spent
    }
}
