//! What a search says of itself when it ends.

use std::hash::Hasher;

use super::Search;
use crate::error::{Error, Result};
use crate::event::{GameSummary, Kind, SearchEnd, SearchLimit, Shard};
use crate::interrupt;
use crate::search::explore::Explorer;
use crate::search::{Searched, Strategy};

impl Search<'_, '_> {
    pub fn finish(mut self) -> Searched {
        let ending = self
            .intake
            .results
            .triage
            .conclude()
            .and(self.checkpoint())
            .and_then(|()| self.require_verdict());
        let nan = self.intake.tally.nan_warning(&self.lineup.game);
        let by = self.ended.or(interrupt::by_user().then_some(SearchLimit::Interrupt));
        let (ended, notes) =
            (by.map(|by| SearchEnd { by, repeat: self.flags_to_repeat() }), self.closing_notes());
        let mut summary = GameSummary {
            conditions: self.plan.summaries(),
            fingerprint: format!("{:016x}", self.intake.fingerprint.finish()),
            seconds: (self.spent + self.lineup.load_time).as_secs_f64(),
            ended,
            ..self.intake.tally.summary
        };
        summary.notes.extend(notes);
        summary.warnings.extend(nan);
        summary
            .runtimes
            .iter_mut()
            .for_each(|runtime| runtime.share = self.schedule.share(&runtime.name));
        let discoveries = self.explorer.as_mut().map(Explorer::take_keepers).unwrap_or_default();
        Searched { summary, discoveries, ending }
    }

    /// Fails unless the search has found a fault, or done enough to say that it found none.
    fn require_verdict(&self) -> Result<()> {
        let (tally, name) = (&self.intake.tally, &self.lineup.game.name);
        let too_short = |what: String| {
            Err(Error::Refused(format!(
                "{what}; give it more with --time, or count cases with --cases"
            )))
        };
        match (tally.require_comparison(), self.ended) {
            _ if self.intake.results.has_open() => Ok(()),
            (Err(_), _) if interrupt::by_user() => Err(Error::Interrupted),
            (Err(_), Some(SearchLimit::Time)) if tally.summary.inconclusive == 0 => {
                too_short(format!("nothing was compared for {name}: the time ran out first"))
            }
            (Ok(()), Some(SearchLimit::Time)) if !self.has_replayed_repros => {
                too_short(format!("the time ran out before the repros of {name} were replayed"))
            }
            (compared, _) => compared.and_then(|()| {
                tally.require_play(&self.lineup.game, &self.intake.results.measurer.audit)
            }),
        }
    }

    /// Only a counted search repeats, and not one that goes on from what it stored.
    fn flags_to_repeat(&self) -> Option<String> {
        let (options, done) = (self.options, self.intake.tally.summary.cases);
        let planned = options.cases.filter(|_| done > 0 && self.last_checkpoint.is_none())?;
        let cases = if self.ended == Some(SearchLimit::Cases) {
            planned
        } else {
            done * options.shard.map_or(1, |shard| shard.count.into())
        };
        let mut flags = vec![format!("--cases {cases} --seed {}", options.seed)];
        flags
            .extend(options.shard.map(|Shard { index, count }| format!("--shard {index}/{count}")));
        flags.extend((options.strategy == Strategy::Random).then(|| "--strategy random".into()));
        flags.extend((!options.conditions).then(|| "--no-conditions".into()));
        Some(flags.join(" "))
    }

    fn closing_notes(&self) -> Vec<String> {
        let (summary, triage) = (&self.intake.tally.summary, &self.intake.results.triage);
        let idle =
            summary.runtimes.iter().filter(|runtime| summary.cases > 0 && runtime.cases == Some(0));
        let mut notes: Vec<String> = idle
            .map(|runtime| format!("the search ended before {} had finished a case", runtime.name))
            .collect();
        let is_whole = self.options.conditions
            && self.options.shard.is_none()
            && matches!(self.ended, Some(SearchLimit::Cases | SearchLimit::Time));
        for (position, entry) in self.lineup.game.allow.iter().enumerate() {
            // Drift shows only against a release.
            if is_whole && entry.kind != Kind::Drift && !triage.is_allowance_used(position) {
                let path =
                    entry.path.as_ref().map(|path| format!(" at `{path}`")).unwrap_or_default();
                notes.push(format!("the `allow` entry for {}{path} no longer matches any finding; remove it if the fault is fixed", entry.kind));
            }
        }
        notes
    }
}
