//! Has the game fill in the moves and the bot's inputs of a round's cases.

use fastrand::Rng;

use super::Search;
use crate::case::{Case, FieldValue, Open, generate};
use crate::error::Result;
use crate::parallel;
use crate::search::bot::{Bot, Rehearsal};
use crate::search::trial::Trial;

impl<'s> Search<'s, '_> {
    fn rehearsal(&self) -> Rehearsal<'s> {
        Rehearsal { lineup: self.lineup, start: self.start(), limits: self.intake.terms().limits }
    }

    pub(super) fn find_bot(&mut self) -> Result<()> {
        self.bot = Bot::find(self.rehearsal(), &mut self.intake.tally.summary.warnings)?;
        Ok(())
    }

    /// Gives some cases to the bot: fresh ones from their start, and guided ones from their end.
    pub(super) fn involve_bot(&self, case: &mut Case, number: u64, is_guided: bool, rng: &mut Rng) {
        let schema = &self.lineup.game.schema;
        match (number, is_guided) {
            _ if self.bot.is_none() => {}
            (0, _) => generate::bot_throughout(schema, case, 0, rng),
            (_, false) if rng.u8(..3) > 0 => generate::bot_at_times(schema, case, 0, rng),
            (_, true) if rng.bool() => {
                let from = case.ticks;
                *case = generate::played_on(schema, case.clone(), schema.ticks - from, rng);
                generate::bot_at_times(schema, case, from, rng);
            }
            _ => {}
        }
    }

    /// Gives the trials with settled cases, each with whether the bot played in it.
    pub(super) fn settle(&self, trials: Vec<Trial>) -> Result<Vec<(Trial, bool)>> {
        if !trials.iter().any(|trial| trial.case.is_open()) {
            return Ok(trials.into_iter().map(|trial| (trial, false)).collect());
        }
        let (on, bot) = (self.rehearsal(), self.bot.as_ref());
        let settle = |Trial { case, .. }: &Trial, is_checked: bool| {
            let is_bots = |value: &FieldValue| matches!(value, FieldValue::Open(Open::Bot(_)));
            let bot = bot.filter(|_| case.tape.iter().any(|change| is_bots(&change.value)));
            let case = match bot {
                Some(bot) => bot.play(on, case, is_checked)?,
                None => on.lineup.settled(case.clone(), on.start, on.limits)?,
            };
            if is_checked && on.lineup.game.schema.move_field().is_some() {
                on.check_moves(&case)?;
            }
            Ok((case, bot.is_some()))
        };
        let settled = parallel::map(self.options.jobs, trials, |trial| {
            settle(&trial, trial.is_fresh).map(|(case, has_bot)| (Trial { case, ..trial }, has_bot))
        });
        settled.into_iter().collect()
    }

    pub(super) fn settled(&self, case: Case) -> Result<Case> {
        let on = self.rehearsal();
        on.lineup.settled(case, on.start, on.limits)
    }
}
