//! `release`: freezing a version, or giving a frozen one a new shape.

use super::play::score_text;
use super::recorder::Recorder;
use super::{Invocation, add, bump, current, drift, reshape, stream};
use crate::case::{Case, generate};
use crate::corpus::CaseKind;
use crate::corpus::release::{self as releases, Draft, Line, Release};
use crate::error::{Error, Result};
use crate::event::{Event, GameSummary, Kind, ReleaseSummary};
use crate::oracle::{Experiment, Oracle};
use crate::project::Game;
use crate::runtime::{Lineup, Start};
use crate::search::{self, Budget, Results, Searched};

/// Plain cases among the candidates, for a search that discovered little.
const FRESH_CASES: usize = 16;
/// All recorded play is archived, and the coverage of so much of it is measured.
const MOST_RECORDED_CANDIDATES: usize = 256;

/// Releases each game that has no open finding. It sends `GameFinished` for each.
pub fn release(context: &Invocation<'_>, games: &[&Game], accepts_shape: bool) -> Result<()> {
    context.for_each_game(games, |today, budget, results| {
        let (project, game) = (context.project, &today.game);
        let _lock = releases::lock_for_writing(project, &game.name)?;
        let releases = releases::open_all(project, &game.name)?;
        let released = current(&releases, game);
        let Searched { mut summary, discoveries, ending } =
            context.check(results, today, released, budget)?;
        let falls_short = results.measurer.has_unmet_targets();
        let is_denied = context.options.denies_warnings
            && !(summary.warnings.is_empty() && results.measurer.audit.warnings().is_empty());
        let done = ending.and_then(|()| crate::interrupt::check()).and_then(|()| match released {
            Some(release) => {
                revisit(context, results, today, release, accepts_shape, budget, &mut summary)
            }
            None if results.has_open() || accepts_shape || falls_short || is_denied => Ok(()),
            None => freeze(context, results, today, &releases, discoveries, &mut summary),
        });
        let obstacles = [
            (results.has_open(), "since it has open findings"),
            (accepts_shape, "so it has no shape to accept"),
            (falls_short, "since play fell short of `must_reach`"),
            (is_denied, "since it has warnings"),
        ];
        if let Some((_, why)) = obstacles.iter().find(|(holds, _)| *holds && released.is_none()) {
            summary.notes.push(format!("version {} is not released, {why}", game.version));
        }
        Ok((summary, done))
    })
}

fn freeze(
    context: &Invocation<'_>,
    results: &mut Results<'_>,
    today: &Lineup,
    releases: &[Release],
    discoveries: Vec<Case>,
    summary: &mut GameSummary,
) -> Result<()> {
    let (project, game) = (context.project, &today.game);
    if results.measurer.audit.lacks_score() {
        return Err(Error::Refused(format!(
            "version {} of {} is not released, since no state has a number at its `score`, `{}`; no receipt could ever be verified under it",
            game.version,
            game.name,
            game.score_path()
        )));
    }
    if let Some(previous) = releases.iter().rfind(|release| release.game.version < game.version) {
        bump::verify(context, previous, Some(today), summary)?;
    }
    (context.listener)(Event::Working(&format!("{}: choosing replays", game.name)));
    let recorder = Recorder::new(context, today)?;
    let cases = choose(context, today, discoveries, recorder.keeps_marks)?;
    let mut draft = Draft::new(project, game, &recorder.builds)?;
    let (mut kept, mut disputed) = (Vec::new(), Vec::new());
    let work = |case| recorder.record(case);
    stream::for_each(
        context.options.jobs,
        cases.into_iter().map(Ok),
        |_| 0,
        work,
        |recorded| {
            match recorded.filter(|(replay, _)| replay.case.ticks > 0) {
                Some((replay, true)) if draft.add(&replay)? => kept.push(replay.case),
                Some((replay, false)) => disputed.push(replay.case),
                _ => {}
            }
            Ok(())
        },
    )?;
    for case in &disputed {
        let oracle = Oracle::new(today, Kind::Mismatch);
        if !results.triage.examine(&oracle, &Experiment::plain(case.clone()), 1)? {
            return Err(recorder.disagreement());
        }
        results.triage.refine(&oracle, f64::INFINITY)?;
        if results.has_open() {
            return Ok(());
        }
    }
    if !disputed.is_empty() {
        summary.notes.push(format!(
            "{} of the chosen cases show an allowed finding, and are left out",
            disputed.len()
        ));
    }
    recorder.describe_shape(&mut draft, &reshape::sample(kept.into_iter()).collect::<Vec<_>>())?;
    let replays = draft.commit()?;
    summary.archive.push(ReleaseSummary { version: game.version, replays, bump: None });
    let name = Release::open(project, &game.name, game.version)?.name().to_owned();
    let how = if recorder.keeps_marks {
        " as digests only, since there is no wasm or JavaScript build"
    } else {
        ""
    };
    summary
        .notes
        .push(format!("released version {} in {name}{how}; commit that folder", game.version));
    Ok(())
}

/// The recorded play, and a smallest set of cases that reaches all that any known case reaches.
fn choose(
    context: &Invocation<'_>,
    today: &Lineup,
    discovered: Vec<Case>,
    is_digests_only: bool,
) -> Result<Vec<Case>> {
    let (project, game) = (context.project, &today.game);
    let settled = |case| today.settled(case, Start::Fresh, game.limits);
    let mut cases = discovered.into_iter().map(settled).collect::<Result<Vec<Case>>>()?;
    let read = |kind: CaseKind| {
        Ok::<_, Error>(kind.read(project, game)?.into_iter().map(|(_, stored)| stored.case))
    };
    let recorded: Vec<Case> = read(CaseKind::Replays)?.collect();
    let learned = CaseKind::Learned.read_usable(project, game, context.listener)?;
    cases.extend(read(CaseKind::Repros)?.chain(learned.into_iter().map(|(_, case)| case)));
    cases.extend(recorded.iter().take(MOST_RECORDED_CANDIDATES).cloned());
    let mut rng = fastrand::Rng::with_seed(context.options.seed);
    let fresh = (0..FRESH_CASES).map(|_| settled(generate::case(&game.schema, &mut rng)));
    let fresh = fresh.collect::<Result<Vec<Case>>>()?;
    cases.extend(fresh.iter().cloned());
    let positions = search::covering_set(project, today, &cases, context.options.jobs)?;
    let mut chosen: Vec<Case> =
        positions.into_iter().map(|position| cases[position].clone()).collect();
    // With no frozen build to search against, the replays are the only net.
    if is_digests_only || chosen.iter().all(|case| case.ticks == 0) {
        chosen.extend(fresh);
    }
    chosen.extend(recorded);
    Ok(chosen)
}

/// `release` on a version that is released: its rules must be the same.
fn revisit(
    context: &Invocation<'_>,
    results: &mut Results<'_>,
    today: &Lineup,
    release: &Release,
    accepts_shape: bool,
    budget: Budget,
    summary: &mut GameSummary,
) -> Result<()> {
    let version = today.game.version;
    // What is said of the old shape is out of date once a new one is accepted.
    let mut of_old_shape = summary.clone();
    let drift = drift::find(context, results, today, release, budget, &mut of_old_shape)?;
    crate::interrupt::check()?;
    if accepts_shape && !results.has_open() && (drift.shape.is_some() || drift.is_redeclared) {
        let words = drift
            .shape
            .as_ref()
            .map_or_else(|| "the declaration".into(), |shape| shape.words.clone());
        replace(context, today, release, &words)?;
        drift
            .shape
            .into_iter()
            .try_for_each(|shape| shape.remove_repro(context.project, &today.game))?;
        *summary = GameSummary { notes: std::mem::take(&mut summary.notes), ..of_old_shape };
        summary.notes.push(format!(
            "version {version} has today's shape now ({words}); commit {}",
            release.name()
        ));
        return Ok(());
    }
    *summary = of_old_shape;
    if let Some(shape) = drift.shape {
        results.other_findings.push(shape.into_finding(context.project, &today.game)?);
    }
    if results.has_open() {
        summary.notes.push(format!("version {version} is already released, and is left as it was"));
        return Ok(());
    }
    summary
        .notes
        .push(format!("version {version} is already released, and today's builds keep its rules"));
    let added = add::add_recorded_play(context, today, release)?;
    if added > 0 {
        summary.notes.push(format!(
            "archived {added} more of the recorded replays; commit {}",
            release.name()
        ));
    }
    Ok(())
}

/// Freezes today's builds in place of a release's, and records all its replays again.
fn replace(context: &Invocation<'_>, today: &Lineup, release: &Release, words: &str) -> Result<()> {
    let (game, recorder) = (&today.game, Recorder::new(context, today)?);
    let mut draft = Draft::replacing(context.project, release, game, &recorder.builds)?;
    draft.manifest.accepted.push(words.into());
    let work = |line: Line| {
        let old = line.parse(&game.schema)?;
        match recorder.record(old.case.clone())? {
            Some((new, true))
                if new.case == old.case && (old.score.is_none() || new.score == old.score) =>
            {
                Ok(new)
            }
            Some((new, true)) => Err(Error::Refused(format!(
                "replay {} of {} would go from a score of {} to {}, or end early, which needs a new version",
                old.id,
                release.name(),
                score_text(old.score),
                score_text(new.score)
            ))),
            _ => Err(recorder.disagreement()),
        }
    };
    let (chosen, mut done, mut sample) = (release.first_lines().count(), 0, Vec::new());
    let sampled = reshape::sample(0..chosen).count();
    stream::for_each(
        context.options.jobs,
        release.lines(),
        |line| line.text.len(),
        work,
        |replay| {
            draft.add(&replay)?;
            done += 1;
            if done <= sampled {
                sample.push(replay.case);
            }
            if done == chosen { draft.close_file() } else { Ok(()) }
        },
    )?;
    recorder.describe_shape(&mut draft, &sample)?;
    draft.commit().map(drop)
}
