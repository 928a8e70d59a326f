//! Other versions than the current: their replays must still verify, and the last shows the bump.

use std::sync::Arc;

use super::pair::frozen_runtimes;
use super::play::{Player, not_reproduced};
use super::{Invocation, declared, repros, stream};
use crate::case::Case;
use crate::corpus::StoredCase;
use crate::corpus::release::{Line, Release, Replay};
use crate::error::Result;
use crate::event::{Bump, Event, GameSummary, ReleaseSummary, ScoreMove};
use crate::files;
use crate::runtime::{Lineup, Run, Runtime};
use crate::state;

/// Plays one release's cases under today's rules.
struct Successor<'a> {
    release: &'a Release,
    today: &'a Lineup,
    frozen: Option<&'a dyn Runtime>,
    /// The release's rules, blind also to what today's ignore, which may not even be readable.
    compared: Player<'a>,
    scorer: Player<'a>,
}

enum Effect {
    Same,
    ChangesAt(u32),
    /// It has a value that is no longer allowed.
    Unplayable,
}

struct Replayed {
    replay: Replay,
    ticks: u32,
    effect: Effect,
    new_score: Option<f64>,
}

/// Verifies a release on its own builds. With `today`, it also says what the bump from it does.
pub fn verify(
    context: &Invocation<'_>,
    release: &Release,
    today: Option<&Lineup>,
    summary: &mut GameSummary,
) -> Result<()> {
    let (game, version) = (&release.game, release.game.version);
    (context.listener)(Event::Working(&format!("{}: replaying version {version}", game.name)));
    if release.is_digests_only() {
        summary.notes.push(format!("version {version} is archived as digests only: its files are intact, and no build is left to verify them on"));
        if today.is_none() {
            return Ok(());
        }
    }
    let frozen: Vec<Arc<dyn Runtime>> =
        frozen_runtimes(context.project, game, &release.builds, None)?;
    let player = Player::new(game);
    let successor = today.map(|today| Successor {
        release,
        today,
        frozen: frozen.first().map(AsRef::as_ref),
        compared: Player::new(game).ignoring(&declared::newly_ignored(game, &today.game)),
        scorer: Player::new(&today.game),
    });
    let work = |line: Line| {
        let (replay, mut last) = (line.parse(&game.schema)?, None);
        // The first goes last, since its run is the one that today's is compared with.
        for runtime in frozen.iter().rev().map(AsRef::as_ref) {
            let run = player.run(runtime, &replay.case)?;
            if run.stop.is_some() || !replay.trace.matches(&run.digests) {
                return Err(not_reproduced(release, runtime, &replay));
            }
            last = Some(run);
        }
        let ticks = last.as_ref().map_or(0, |run| run.tick);
        let Some(successor) = &successor else {
            return Ok(Replayed { replay, ticks, effect: Effect::Same, new_score: None });
        };
        let known = last.filter(|_| successor.compared.rules == player.rules);
        let (effect, new_score) = successor.play(&replay.case, Some(&replay), known)?;
        Ok(Replayed { replay, ticks, effect, new_score })
    };
    let (mut effects, mut replays) = (Effects::default(), 0);
    let lines = stream::share(context.options.shard, release.lines());
    stream::for_each(
        context.options.jobs,
        lines,
        |line| line.text.len(),
        work,
        |replayed| {
            replays += 1;
            summary.ticks += u64::from(replayed.ticks);
            if successor.is_some() {
                effects.add(replayed);
            }
            Ok(())
        },
    )?;
    let bump = successor
        .map(|successor| successor.conclude(context, effects, &mut summary.notes))
        .transpose()?;
    summary.archive.push(ReleaseSummary { version, replays, bump });
    Ok(())
}

#[derive(Default)]
struct Effects {
    changed: u64,
    unplayable: u64,
    earliest: Option<(u32, Case)>,
    /// A few words for each replay are all that ranking needs.
    scores: Vec<ScoreMove>,
}

impl Effects {
    fn add(&mut self, Replayed { replay, effect, new_score, .. }: Replayed) {
        self.changed += u64::from(!matches!(effect, Effect::Same));
        match effect {
            Effect::ChangesAt(tick)
                if self.earliest.as_ref().is_none_or(|(first, _)| tick < *first) =>
            {
                self.earliest = Some((tick, replay.case.cut(tick)));
            }
            Effect::Unplayable => self.unplayable += 1,
            _ => {}
        }
        self.scores.push(ScoreMove {
            replay: replay.id,
            old_score: replay.score,
            new_score,
            ..ScoreMove::default()
        });
    }
}

impl Successor<'_> {
    fn runtime(&self) -> &dyn Runtime {
        let like_frozen = |runtime: &&Arc<dyn Runtime>| {
            self.frozen.is_some_and(|frozen| {
                frozen.about().name.starts_with(&format!("{}@v", runtime.about().name))
            })
        };
        self.today.runtimes.iter().find(like_frozen).unwrap_or(&self.today.runtimes[0]).as_ref()
    }

    fn translate(&self, case: &Case) -> Option<Case> {
        declared::translate(case, &self.release.game.schema, &self.today.game.schema)
    }

    /// `old` is the frozen build's run, if the caller has it.
    fn play(
        &self,
        case: &Case,
        archived: Option<&Replay>,
        old: Option<Run>,
    ) -> Result<(Effect, Option<f64>)> {
        let Some(translated) = self.translate(case) else { return Ok((Effect::Unplayable, None)) };
        let new = self.compared.run(self.runtime(), &translated)?;
        let old = match (old, self.frozen) {
            (None, Some(frozen)) => Some(self.compared.run(frozen, case)?),
            (old, _) => old,
        };
        let position = match (old, archived) {
            (Some(old), _) if old.digests != new.digests => Some(
                old.digests.iter().zip(&new.digests).take_while(|(old, new)| old == new).count(),
            ),
            (None, Some(replay)) if !replay.trace.matches(&new.digests) => {
                Some(replay.trace.first_difference(&new.digests))
            }
            _ => None,
        };
        let tick =
            position.map(
                |position| if self.release.game.every_tick { position as u32 } else { case.ticks },
            );
        Ok((
            tick.map_or(Effect::Same, Effect::ChangesAt),
            self.scorer.score(self.runtime(), &translated)?,
        ))
    }

    fn conclude(
        &self,
        context: &Invocation<'_>,
        effects: Effects,
        notes: &mut Vec<String>,
    ) -> Result<Bump> {
        let (old, new) = (self.release.game.version, self.today.game.version);
        let mut bump =
            Bump { to_version: new, replays_changed: effects.changed, ..Bump::default() };
        if let Some((tick, case)) = &effects.earliest {
            (bump.first_tick, bump.first_path) = (Some(*tick), self.first_path(case)?);
        }
        let is_whole = context.options.shard.is_none_or(|shard| shard.count == 1);
        if !is_whole {
            bump.scores.clone_from(&effects.scores);
        }
        crate::event::rank(effects.scores, &mut bump);
        let changes = declared::rule_changes(&self.release.game, &self.today.game);
        notes.extend(changes.iter().map(|change| format!("from version {old} to {new}, {change}")));
        if effects.unplayable > 0 {
            notes.push(format!(
                "{} of the replays of version {old} have a value that version {new} does not allow{}",
                effects.unplayable, context.in_shard()
            ));
        }
        if is_whole && effects.changed + bump.scores_changed == 0 && changes.is_empty() {
            notes.push(if self.changes_a_retired_repro(context)? {
                format!("version {new} changes no archived replay of version {old}, but it does change a retired drift repro")
            } else {
                format!("the bump to version {new} changes nothing in any replay of version {old}; it may not be needed")
            });
        }
        Ok(bump)
    }

    fn first_path(&self, case: &Case) -> Result<Option<String>> {
        let (Some(frozen), Some(translated)) = (self.frozen, self.translate(case)) else {
            return Ok(None);
        };
        let states = self
            .compared
            .last_state(self.runtime(), &translated)?
            .zip(self.compared.last_state(frozen, case)?);
        Ok(states.and_then(|(new, old)| {
            Some(state::differences(&[&new, &old], 1).first()?.path.to_string())
        }))
    }

    /// A rule that no replay reaches may be the very reason for the bump.
    fn changes_a_retired_repro(&self, context: &Invocation<'_>) -> Result<bool> {
        let (project, game) = (context.project, &self.release.game);
        for path in files::list(&repros::retired_folder(project, game), "json")? {
            if repros::drifted_version(&path) == Some(game.version) {
                let stored = StoredCase::read(&path, &project.relative(&path), |_| Ok(game))?;
                if !matches!(self.play(&stored.case, None, None)?.0, Effect::Same) {
                    return Ok(true);
                }
            }
        }
        Ok(false)
    }
}
