//! What the explorer starts from, and what `fuzz` keeps of its progress.

use std::time::{Duration, Instant};

use super::{FILES_AT_ONCE, Job, Search};
use crate::case::Case;
use crate::corpus::{CaseKind, StoredCase};
use crate::error::Result;
use crate::event::Event;
use crate::search::explore::Explorer;
use crate::{interrupt, parallel};

const CHECKPOINT_EVERY: Duration = Duration::from_secs(20);

impl Search<'_, '_> {
    /// Makes the search resume from the corpus, add to it, and list the lines that it does not reach.
    pub fn keep_learning(&mut self) {
        (self.last_checkpoint, self.intake.results.lists_lines) = (Some(Instant::now()), true);
        self.intake.tally.summary.notes.push(format!("the seed was {}", self.options.seed));
    }

    pub(super) fn start_explorer(&mut self) -> Result<()> {
        let project = self.intake.results.project;
        let seed = self.seed_for("guide", self.options.shard.map_or(0, |shard| shard.index.into()));
        let explorer = Explorer::new(project, self.lineup, self.start(), seed);
        interrupt::check()?;
        let blindness = (!explorer.sees_code()).then(|| {
            "no build can be explored with counters in it, so the search was guided by the state alone".into()
        });
        self.intake.tally.summary.notes.extend(blindness);
        self.explorer = Some(explorer);
        let followed = self.follow_known_cases();
        // These are in the corpus already.
        self.explorer.iter_mut().for_each(|explorer| drop(explorer.take_keepers()));
        followed
    }

    fn follow_known_cases(&mut self) -> Result<()> {
        self.follow(self.known.into())?;
        let kinds = if self.last_checkpoint.is_some() { &CaseKind::ALL[1..] } else { &[] };
        for kind in kinds {
            for paths in
                kind.paths(self.intake.results.project, &self.lineup.game)?.chunks(FILES_AT_ONCE)
            {
                // What was learned under other declarations is of no use, and no loss.
                let (usable, stale): (Vec<_>, Vec<_>) =
                    paths.iter().map(|path| self.read(path)).partition(Result::is_ok);
                for error in stale.into_iter().filter_map(Result::err).take(1) {
                    (self.intake.results.listener)(Event::Warning(&format!(
                        "a learned case is left out: {error}"
                    )));
                }
                let cases: Vec<Case> = usable.into_iter().flatten().map(|file| file.case).collect();
                self.count_lines(&cases)?;
                self.follow(cases)?;
            }
        }
        Ok(())
    }

    /// A resumed search does not go over old ground, so what earlier ones reached counts for it.
    fn count_lines(&mut self, cases: &[Case]) -> Result<()> {
        let oracle =
            self.intake.oracle.clone().within(self.intake.terms().limits).starting(self.start());
        let measurer = &self.intake.results.measurer;
        for reached in parallel::map(self.options.jobs, cases.iter().collect(), |case| {
            measurer.measure(&oracle, case, true)
        }) {
            self.intake.results.reached.add_lines(&reached?);
        }
        Ok(())
    }

    fn follow(&mut self, cases: Vec<Case>) -> Result<()> {
        self.work(cases.into_iter().map(|case| Job::Explore(Explorer::follow(case))).collect())
    }

    pub(super) fn checkpoint_if_due(&mut self) -> Result<()> {
        let is_due = self.last_checkpoint.is_some_and(|last| last.elapsed() >= CHECKPOINT_EVERY);
        if is_due { self.checkpoint() } else { Ok(()) }
    }

    pub(super) fn checkpoint(&mut self) -> Result<()> {
        let (Some(last), Some(explorer)) = (&mut self.last_checkpoint, &mut self.explorer) else {
            return Ok(());
        };
        *last = Instant::now();
        let (project, game) = (self.intake.results.project, &self.lineup.game);
        explorer.take_keepers().into_iter().try_for_each(|case| {
            // What was learned is kept when the time has run out too.
            let case = interrupt::without_deadline(|| self.settled(case))?;
            CaseKind::Learned.store(project, game, "", &StoredCase::plain(game, case)).map(drop)
        })
    }
}
