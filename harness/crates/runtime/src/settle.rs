//! Turns a case with open values into one that can be compared and stored.

use samerun_sdk::encoding::{self, Reader};
use serde_json::Value as Json;

use crate::case::{Case, Change};
use crate::choose::given_value;
use crate::error::{Error, Result};
use crate::project::{Game, Limits};
use crate::{Lineup, Report, Request, Run, Runtime, Start, Watch};

/// Plays a case, and gives it with the moves that were picked, the inputs that the bot gave, and no
/// illegal move. Open values past the end of the run are dropped.
pub fn settle(
    runtime: &dyn Runtime,
    game: &Game,
    case: &Case,
    start: Start,
    limits: Limits,
) -> Result<(Case, Run)> {
    let request =
        Request { start, ..Request::new(Watch::last(Report::Choices), &game.rules, limits) }
            .start(case);
    let request = request.play_unwatched(case, case.ticks);
    let mut settled = case.clone();
    settled.tape.retain(|change| !change.value.is_open());
    let mut read = |tick: u32, bytes: &[u8]| {
        let chosen: Vec<(u16, Json)> = encoding::decode(&mut Reader::new(bytes))
            .map_err(|error| format!("`bot` gives what is no input: {error}"))?;
        chosen.into_iter().try_for_each(|(slot, json)| {
            let value = given_value(game.schema.field(slot), json)?;
            settled.tape.push(Change { tick, slot, value });
            Ok::<_, String>(())
        })
    };
    let mut problem = None;
    let run = runtime.observe(&request, &mut |sight| {
        problem = problem.take().or_else(|| read(sight.tick, sight.bytes).err());
    })?;
    settled.tidy(&game.schema);
    problem
        .map_or(Ok((settled, run)), |problem| Err(Error::runtime(&runtime.about().name, problem)))
}

impl Lineup {
    /// [`settle`] on the fastest runtime, for a case with no bot in it.
    pub fn settled(&self, case: Case, start: Start, limits: Limits) -> Result<Case> {
        let has_moves = |field| {
            case.tape
                .iter()
                .any(|change| usize::from(change.slot) % self.game.schema.input.len() == field)
        };
        if !self.game.schema.move_field().is_some_and(has_moves) {
            return Ok(case);
        }
        Ok(settle(self.fastest(case.ticks).as_ref(), &self.game, &case, start, limits)?.0)
    }
}
