//! What the guide starts from, and what `fuzz` keeps of its progress.

use std::time::{Duration, Instant};

use super::{Done, FILES_AT_ONCE, Job, Search};
use crate::case::Case;
use crate::corpus::{Shelf, StoredCase};
use crate::error::Result;
use crate::event::Event;
use crate::parallel;
use crate::search::guide::{Guide, LineCoverage};

const CHECKPOINT_EVERY: Duration = Duration::from_secs(20);

pub struct Learning<'a> {
    pub lines: LineCoverage<'a>,
    last_checkpoint: Instant,
}

impl Search<'_> {
    /// Makes the search resume from the corpus, add to it, and track the lines reached.
    pub fn keep_learning(&mut self) -> Result<()> {
        self.learning = Some(Learning {
            lines: LineCoverage::new(self.lineup)?,
            last_checkpoint: Instant::now(),
        });
        self.tally.summary.notes.push(format!("the seed was {}", self.options.seed));
        Ok(())
    }

    pub(super) fn start_guide(&mut self) -> Result<()> {
        let seed = self.seed_for("guide", self.options.shard.map_or(0, |shard| shard.index.into()));
        let guide = Guide::new(self.project, self.lineup, seed);
        if !guide.sees_code() {
            self.tally.summary.notes.push(
                "no build could be instrumented, so the search was guided by the state alone"
                    .into(),
            );
        }
        self.guide = Some(guide);
        self.follow(self.known.iter().cloned())?;
        let shelves = if self.learning.is_some() { &Shelf::ALL[1..] } else { &[] };
        for shelf in shelves {
            for paths in shelf.paths(self.project, &self.lineup.game)?.chunks(FILES_AT_ONCE) {
                // What was learned under other declarations is of no use, and no loss.
                let (usable, stale): (Vec<_>, Vec<_>) =
                    paths.iter().map(|path| self.read(path)).partition(Result::is_ok);
                for error in stale.into_iter().filter_map(Result::err).take(1) {
                    (self.listener)(Event::Warning(&format!(
                        "a learned case is left out: {error}"
                    )));
                }
                self.follow(usable.into_iter().flatten().map(|file| file.case))?;
            }
        }
        // These are in the corpus already.
        self.guide.iter_mut().for_each(|guide| drop(guide.take_keepers()));
        Ok(())
    }

    fn follow(&mut self, cases: impl Iterator<Item = Case>) -> Result<()> {
        let (cases, limits) = (Vec::from_iter(cases), self.ledger.lean_limits);
        if let Some(Learning { lines, .. }) = &self.learning {
            let add = |case| lines.add(case, limits);
            let added = parallel::map(self.options.jobs, cases.iter().collect(), add);
            added.into_iter().collect::<Result<()>>()?;
        }
        let jobs = cases.into_iter().map(|case| Job::Explore(Guide::follow(case))).collect();
        for done in self.work(jobs, limits, None)? {
            if let Done::Explored(log) = done {
                self.absorb(log);
            }
        }
        Ok(())
    }

    pub(super) fn checkpoint_if_due(&mut self) -> Result<()> {
        let since = self.learning.as_ref().map(|learning| learning.last_checkpoint.elapsed());
        if since >= Some(CHECKPOINT_EVERY) { self.checkpoint() } else { Ok(()) }
    }

    pub(super) fn checkpoint(&mut self) -> Result<()> {
        let (Some(learning), Some(guide)) = (&mut self.learning, &mut self.guide) else {
            return Ok(());
        };
        learning.last_checkpoint = Instant::now();
        let game = &self.lineup.game;
        guide.take_keepers().into_iter().try_for_each(|case| {
            Shelf::Learned.store(self.project, game, "", &StoredCase::plain(game, case)).map(drop)
        })
    }
}
