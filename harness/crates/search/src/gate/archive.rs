//! Plays the replays of the current version on today's runtimes.

use super::pair::Pair;
use super::play::{Player, not_reproduced};
use super::{Invocation, stream};
use crate::case::Case;
use crate::corpus::release::{Line, Release, Replay};
use crate::error::Result;
use crate::event::Kind;
use crate::oracle::{Experiment, Oracle, Signature};
use crate::runtime::{Lineup, Runtime};
use crate::state::Path;

/// The most kinds of difference that one pass keeps an example of.
const MOST_EXAMPLES: usize = 16;

/// How a replay changed.
#[derive(Debug, PartialEq)]
pub enum Change {
    /// The pair at this position disagrees.
    Shown { pair: usize, signature: Signature },
    /// The digests are others, and there is no frozen state to say how.
    Digests { runtime: String },
    /// The compared states are the same.
    Score { runtime: String, old: Option<f64>, new: Option<f64> },
}

pub struct Example {
    pub change: Change,
    pub tick: u32,
    pub replay: String,
    pub case: Case,
    /// How many replays changed in this way.
    pub hits: u64,
}

#[derive(Default)]
pub struct ArchiveResults {
    pub replays: u64,
    pub ticks: u64,
    pub changed: u64,
    pub inconclusive: u64,
    /// For each kind of change, the replay that shows it earliest.
    pub examples: Vec<Example>,
}

struct Checker<'a> {
    today: &'a Lineup,
    release: &'a Release,
    /// In the order of the pairs.
    lineups: Vec<Lineup>,
    archived: Player<'a>,
    masked: Player<'a>,
    /// Only where the digests do not vouch for the score.
    scorer: Option<Player<'a>>,
}

enum Played {
    Same { ticks: u32 },
    Inconclusive,
    Changed(Example),
}

/// Plays this shard's replays, blind to the `masked` paths.
pub fn replay(
    context: &Invocation<'_>,
    today: &Lineup,
    release: &Release,
    pairs: &[Pair],
    masked: &[Path],
) -> Result<ArchiveResults> {
    let (old, new) = (&release.game, &today.game);
    let hidden = crate::corpus::release::declared_paths(old, "ignore");
    let allowed = old.allow.iter().filter_map(|entry| entry.path.as_ref());
    let mut hidden = hidden.iter().chain(masked).chain(allowed);
    let score = old.score_path();
    let checks_score = score != new.score_path() || hidden.any(|path| path.covers(&score));
    let checker = Checker {
        today,
        release,
        lineups: pairs.iter().map(|pair| pair.ignoring(masked)).collect(),
        archived: Player::new(old),
        masked: Player::new(old).ignoring(masked),
        scorer: checks_score.then(|| Player::new(new)),
    };
    let mut pass = ArchiveResults::default();
    let lines = stream::share(context.options.shard, release.lines());
    let work = |line: Line| checker.play(line.parse(&old.schema)?);
    stream::for_each(
        context.options.jobs,
        lines,
        |line| line.text.len(),
        work,
        |played| {
            pass.add(played);
            Ok(())
        },
    )?;
    Ok(pass)
}

impl ArchiveResults {
    fn add(&mut self, played: Played) {
        self.replays += 1;
        match played {
            Played::Same { ticks } => self.ticks += u64::from(ticks),
            Played::Inconclusive => self.inconclusive += 1,
            Played::Changed(example) => {
                self.changed += 1;
                self.ticks += u64::from(example.tick);
                let (position, has_room) =
                    (self.position_of(&example.change), self.examples.len() < MOST_EXAMPLES);
                match position.map(|position| &mut self.examples[position]) {
                    Some(known) if example.tick < known.tick => {
                        *known = Example { hits: known.hits + 1, ..example }
                    }
                    Some(known) => known.hits += 1,
                    None if has_room => self.examples.push(example),
                    None => {}
                }
            }
        }
    }

    fn position_of(&self, change: &Change) -> Option<usize> {
        self.examples.iter().position(|known| match (&known.change, change) {
            (Change::Shown { signature: a, .. }, Change::Shown { signature: b, .. }) => a == b,
            (a, b) => std::mem::discriminant(a) == std::mem::discriminant(b),
        })
    }
}

impl Checker<'_> {
    fn play(&self, replay: Replay) -> Result<Played> {
        let changed = |change, tick| {
            Played::Changed(Example {
                change,
                tick,
                replay: replay.id.clone(),
                case: replay.case.clone(),
                hits: 1,
            })
        };
        let (mut ticks, mut allowed, mut is_inconclusive) = (0, None, false);
        for (position, runtime) in self.runtimes().enumerate() {
            let run = self.masked.run(runtime, &replay.case)?;
            ticks = run.tick;
            if run.stop.is_none() && replay.trace.matches(&run.digests) {
                continue;
            }
            let by_digests = Change::Digests { runtime: runtime.about().name.clone() };
            let Some(lineup) = self.lineups.get(position) else {
                let first = replay.trace.first_difference(&run.digests) as u32;
                return Ok(changed(
                    by_digests,
                    if self.release.game.every_tick { first } else { run.tick },
                ));
            };
            let frozen = lineup.runtimes[1].as_ref();
            if !self.archived.reproduces(frozen, &replay)? {
                return Err(not_reproduced(self.release, frozen, &replay));
            }
            let experiment = Experiment::plain(replay.case.clone());
            let (comparison, mut symptoms) =
                Oracle::new(lineup, Kind::Drift).judge_fully(&experiment, None)?;
            let rules = &lineup.game.rules;
            // The last is the one that is not allowed, if any is not.
            if let Some(symptom) = symptoms.pop() {
                let shown = changed(
                    Change::Shown { pair: position, signature: symptom.signature() },
                    symptom.tick,
                );
                if symptom.allowed_by.is_none() {
                    return Ok(shown);
                }
                allowed = Some(shown);
            } else if comparison.inconclusive {
                is_inconclusive = true;
            } else if *rules == self.archived.rules || *rules == self.release.game.rules {
                // No mask explains it, so this runtime gave two different runs.
                return Ok(changed(by_digests, run.tick));
            }
        }
        if let (Some(scorer), Some(runtime)) = (&self.scorer, self.runtimes().next()) {
            let score = scorer.score(runtime, &replay.case)?;
            if replay.score.is_some() && score != replay.score && allowed.is_none() {
                let runtime = runtime.about().name.clone();
                return Ok(changed(
                    Change::Score { runtime, old: replay.score, new: score },
                    ticks,
                ));
            }
        }
        Ok(allowed.unwrap_or(if is_inconclusive {
            Played::Inconclusive
        } else {
            Played::Same { ticks }
        }))
    }

    /// Today's runtimes, in the order of the pairs if there are any.
    fn runtimes(&self) -> impl Iterator<Item = &dyn Runtime> {
        let paired = self.lineups.iter().map(|lineup| &lineup.runtimes[0]);
        let alone = self.today.runtimes.iter().filter(|_| self.lineups.is_empty());
        paired.chain(alone).map(AsRef::as_ref)
    }
}
