//! Holds today's builds to the release of the same version.

use super::archive::{self, ArchiveResults, Change, Example};
use super::pair::Pair;
use super::play::score_text;
use super::reshape::{Reshaping, ShapeChange};
use super::{Invocation, declared, repros, unexercised};
use crate::case::Case;
use crate::corpus::release::Release;
use crate::error::Result;
use crate::event::{Cause, Class, Event, Finding, GameSummary, Group, Kind, ReleaseSummary};
use crate::interrupt;
use crate::oracle::{Experiment, Oracle};
use crate::project::Game;
use crate::runtime::Lineup;
use crate::search::{self, Budget, Options, Results};

/// What changed besides the rules, whose changes are findings.
#[derive(Default)]
pub struct Drift {
    pub shape: Option<ShapeChange>,
    /// Whether the declaration changed in ways that are no rules of play.
    pub is_redeclared: bool,
}

/// Replays the archive and searches against the frozen builds. The work is added to `summary`.
pub fn find(
    context: &Invocation<'_>,
    results: &mut Results<'_>,
    today: &Lineup,
    release: &Release,
    budget: Budget,
    summary: &mut GameSummary,
) -> Result<Drift> {
    let (project, game, version) = (context.project, &today.game, today.game.version);
    let changes = declared::rule_changes(&release.game, game);
    if !changes.is_empty() {
        summary.notes.push(format!(
            "the replays of version {version} were not run, since its declaration changed"
        ));
        results.other_findings.push(redeclared(game, changes));
        return Ok(Drift::default());
    }
    // Only the order of the fields can differ, and both sides of a pair must number them alike.
    let mut release = release.clone();
    release.game.schema = game.schema.clone();
    let pairs = Pair::all(project, today, &release)?;
    let mut reshaping = Reshaping::new(today, &release, pairs.first())?;
    // Each round but the last masks at least one more of the finitely many fields.
    let (pass, unexplained, searches) = loop {
        let masked = reshaping.masked();
        (context.listener)(Event::Working(&format!("{}: replaying version {version}", game.name)));
        let pass = archive::replay(context, today, &release, &pairs, &masked)?;
        let cases: Vec<Case> = pass.examples.iter().map(|example| example.case.clone()).collect();
        let pair = match pass.examples.first().map(|example| &example.change) {
            Some(Change::Shown { pair, .. }) => pairs.get(*pair),
            _ => pairs.first(),
        };
        if !cases.is_empty() && reshaping.learn(pair, cases)? {
            continue;
        }
        let changed = pairs
            .iter()
            .filter(|pair| pair.is_searched())
            .map(|pair| pair.ignoring(&masked))
            .collect();
        let mut comparison = ReleaseComparison { context, results, pairs: &pairs, changed, budget };
        let unexplained = comparison.examine(&pass, &reshaping)?;
        let stops = context.options.fail_fast && pass.changed > 0;
        match if stops {
            Some(GameSummary::default())
        } else {
            comparison.search(&mut reshaping)?
        } {
            Some(searches) => break (pass, unexplained, searches),
            None => results.triage.forget_drift()?,
        }
    };
    for example in unexplained.into_iter().map(|position| &pass.examples[position]) {
        let mut finding = of_archive_alone(game, example);
        if results.other_findings.iter().all(|known| known.id != finding.id) {
            repros::attach(project, game, &mut finding, example.case.cut(example.tick))?;
            results.other_findings.push(finding);
        }
    }
    summary.archive.push(ReleaseSummary {
        version,
        replays: pass.replays,
        ..ReleaseSummary::default()
    });
    summary.ticks += pass.ticks + searches.ticks;
    summary.inconclusive += pass.inconclusive + searches.inconclusive;
    if pass.changed > 0 {
        summary.notes.push(format!(
            "{} of {} archived replays changed{}",
            pass.changed,
            pass.replays,
            context.in_shard()
        ));
    }
    if release.is_digests_only() {
        summary.notes.push(format!("version {version} is archived as digests only, so a change that no replay reaches is not found"));
    }
    summary.notes.extend(searches.notes);
    if !results.has_open() {
        unexercised::find(context, results, today, &release, &pairs, summary)?;
    }
    let keys = declared::other_changes(&release.game, game);
    if !keys.is_empty() {
        summary.notes.push(format!("version {version} keeps the `{}` that it was released with, until `samerun release --accept-shape`", keys.join("`, `")));
    }
    Ok(Drift { shape: reshaping.change(pairs.first())?, is_redeclared: !keys.is_empty() })
}

/// Whether any of today's builds will be searched against a frozen one.
pub fn needs_search(today: &Lineup, release: &Release) -> Result<bool> {
    let (new, old) = (crate::corpus::release::as_frozen(&today.builds)?, &release.builds);
    let same_wasm =
        new.wasm.is_none_or(|new| old.wasm.as_ref().is_some_and(|old| old.bytes == new.bytes));
    let same_js = new.bundles.iter().all(|new| old.bundles.iter().any(|old| old.code == new.code));
    Ok(!(release.is_digests_only() || same_wasm && same_js))
}

fn redeclared(game: &Game, changes: Vec<String>) -> Finding {
    let message = format!("the declaration changed since version {} was released", game.version);
    let mut finding = repros::drift(game, "declaration", 0, message);
    let cause = |message| Cause {
        class: Class::Declaration,
        file: Some(crate::project::FILE_NAME.into()),
        message,
        confirmed: true,
        ..Cause::default()
    };
    finding.causes = changes.into_iter().map(cause).collect();
    finding
}

/// The finding for a change that no two runtimes can be made to show.
fn of_archive_alone(game: &Game, Example { change, tick, replay, hits, .. }: &Example) -> Finding {
    let sides = |runtime: &String, new: String, old: String| {
        let archive = format!("archive@v{}", game.version);
        vec![
            Group { runtimes: vec![runtime.clone()], value: new },
            Group { runtimes: vec![archive], value: old },
        ]
    };
    if let Change::Score { runtime, old, new } = change {
        let mut finding = repros::drift(
            game,
            "score",
            *tick,
            format!("archived replay {replay} ends with another score"),
        );
        finding.path = Some(game.score_path().to_string());
        finding.groups = sides(runtime, score_text(*new), score_text(*old));
        finding.detail.hits = *hits;
        return finding;
    }
    let mut finding = repros::drift(
        game,
        "digests",
        *tick,
        format!("archived replay {replay} no longer gives its digests"),
    );
    if let Change::Digests { runtime } = change {
        finding.groups = sides(runtime, "another state".into(), "the released state".into());
    }
    finding.detail.hits = *hits;
    finding
}

/// Today's builds beside a release's, for one known shape of the state.
struct ReleaseComparison<'a, 'r> {
    context: &'a Invocation<'a>,
    results: &'a mut Results<'r>,
    pairs: &'a [Pair],
    /// The lineups of the builds that changed, in which an edit may be traced.
    changed: Vec<Lineup>,
    budget: Budget,
}

/// `pair` stands in where no build that a release keeps has changed.
fn oracle<'a>(pair: &'a Lineup, changed: &'a [Lineup]) -> Oracle<'a> {
    Oracle::against_release(
        pair,
        if changed.is_empty() { std::slice::from_ref(pair) } else { changed },
    )
}

impl ReleaseComparison<'_, '_> {
    /// Makes findings of the ways in which archived replays changed, and gives the positions of the
    /// examples that no two runtimes show.
    fn examine(&mut self, pass: &ArchiveResults, reshaping: &Reshaping<'_>) -> Result<Vec<usize>> {
        let (triage, mut unexplained) = (&mut self.results.triage, Vec::new());
        let shrinking = self.budget.share(2);
        for (position, example) in pass.examples.iter().enumerate() {
            let Change::Shown { pair, .. } = example.change else {
                unexplained.push(position);
                continue;
            };
            let lineup = self.pairs[pair].ignoring(&reshaping.masked());
            let oracle = oracle(&lineup, &self.changed);
            if !triage.examine(&oracle, &Experiment::plain(example.case.clone()), example.hits)? {
                unexplained.push(position);
            }
            interrupt::within(shrinking.time(), || triage.refine(&oracle, f64::INFINITY))?;
            triage.conclude()?;
        }
        Ok(unexplained)
    }

    /// Searches each build that changed, and sums up the work. It stops and gives `None` if it learns
    /// more about the shape.
    fn search(&mut self, reshaping: &mut Reshaping<'_>) -> Result<Option<GameSummary>> {
        let (context, mut total) = (self.context, GameSummary::default());
        let mut lineups = self.changed.iter();
        for pair in self.pairs.iter().filter(|pair| pair.is_representative) {
            let (new, old) = (&pair.today().about().name, &pair.frozen().about().name);
            let time = self.budget.share(lineups.len()).time();
            let Some(lineup) = pair.is_searched().then(|| lineups.next()).flatten() else {
                total.notes.push(format!(
                    "{new} runs the same bytes as {old}, so no drift was searched for there"
                ));
                continue;
            };
            let (options, known) = (
                Options { conditions: false, time, ..context.options.clone() },
                self.results.findings(),
            );
            let searched = search::check(
                self.results,
                oracle(lineup, &self.changed),
                reshaping.sample(),
                &options,
            );
            searched.ending?;
            let is_new = |finding: &Finding| {
                finding.kind == Kind::Drift && known.iter().all(|known| known.id != finding.id)
            };
            let found = self.results.findings().into_iter().filter(is_new);
            let cases: Vec<Case> =
                found.filter_map(|finding| repros::case_of(&lineup.game, &finding)).collect();
            if !cases.is_empty() && reshaping.learn(Some(pair), cases)? {
                return Ok(None);
            }
            total.ticks += searched.summary.ticks;
            total.inconclusive += searched.summary.inconclusive;
            total.notes.push(format!(
                "{new} was searched against {old} in {} cases{}",
                searched.summary.cases,
                context.in_shard()
            ));
        }
        Ok(Some(total))
    }
}
