//! Holds today's builds to the release of the same version.

use super::archive::{self, Change, Example, Pass};
use super::blame::blame;
use super::budget::Budget;
use super::pair::Pair;
use super::play::score_text;
use super::reshape::Reshaping;
use super::{Context, declared, repros};
use crate::case::Case;
use crate::corpus::release::Release;
use crate::error::Result;
use crate::event::{Cause, Class, Event, Finding, GameSummary, Group, Kind, ReleaseSummary};
use crate::oracle::{Experiment, Oracle};
use crate::project::{Game, Project};
use crate::runtime::Lineup;
use crate::search::{self, Options};
use crate::state::Path;

#[derive(Default)]
pub struct Drift {
    /// Changed rules.
    pub findings: Vec<Finding>,
    /// Fields that were added or removed, and these in words.
    pub shape: Option<(Finding, String)>,
    /// Whether the declaration changed in ways that are no rules of play.
    pub is_redeclared: bool,
}

/// Replays the archive and searches against the frozen builds. The work is added to `summary`.
pub fn find(
    context: &Context<'_>,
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
        return Ok(Drift { findings: vec![redeclared(game, changes)], ..Drift::default() });
    }
    // Only the order of the fields can differ, and both sides of a pair must number them alike.
    let mut release = release.clone();
    release.game.schema = game.schema.clone();
    let pairs = Pair::all(project, today, &release)?;
    let mut reshaping = Reshaping::new(today, &release, pairs.first())?;
    // Each round but the last masks at least one more of the finitely many fields.
    let (pass, searched) = loop {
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
        let stops = context.options.fail_fast && pass.changed > 0;
        let minimized = minimize(context, today, &pairs, &masked, &pass)?;
        let mut searched = Hunt { findings: minimized, ..Hunt::default() };
        if stops || !searched.search(context, &pairs, &mut reshaping, budget)? {
            break (pass, searched);
        }
    };
    summary.archive.push(ReleaseSummary {
        version,
        replays: pass.replays,
        ..ReleaseSummary::default()
    });
    summary.ticks += pass.ticks + searched.ticks;
    summary.inconclusive += pass.inconclusive + searched.inconclusive;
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
    summary.notes.extend(searched.notes);
    let keys = declared::other_changes(&release.game, game);
    if !keys.is_empty() {
        summary.notes.push(format!(
            "version {version} keeps the `{}` that it was released with, until `samerun release --accept-shape`",
            keys.join("`, `")
        ));
    }
    let shape = reshaping.finding(project, pairs.first())?.zip(reshaping.words());
    let findings = by_cause(project, &pairs, &reshaping.masked(), searched.findings)?;
    Ok(Drift { findings, shape, is_redeclared: !keys.is_empty() })
}

/// One edit may show first in several fields, and is still one finding.
fn by_cause(
    project: &Project,
    pairs: &[Pair],
    masked: &[Path],
    found: Vec<Finding>,
) -> Result<Vec<Finding>> {
    let changed = pairs.iter().filter(|pair| pair.is_representative && !pair.is_byte_identical);
    let lineups: Vec<Lineup> = changed.map(|pair| pair.ignoring(masked)).collect();
    let mut findings: Vec<Finding> = Vec::new();
    for mut finding in found {
        blame(project, &lineups, &mut finding)?;
        let Some(known) = findings.iter_mut().find(|known| known.id == finding.id) else {
            findings.push(finding);
            continue;
        };
        let hits = known.detail.hits + finding.detail.hits;
        if (finding.changes, finding.tick) < (known.changes, known.tick) {
            *known = finding;
        }
        known.detail.hits = hits;
    }
    Ok(findings)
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

/// One finding for each way in which archived replays changed.
fn minimize(
    context: &Context<'_>,
    today: &Lineup,
    pairs: &[Pair],
    masked: &[Path],
    pass: &Pass,
) -> Result<Vec<Finding>> {
    let (project, game, mut findings) = (context.project, &today.game, Vec::new());
    for example in &pass.examples {
        let mut found = Vec::new();
        if let Change::Shown { pair, .. } = example.change {
            let lineup = pairs[pair].ignoring(masked);
            found = crate::triage::minimize(
                project,
                &Oracle::new(&lineup, Kind::Drift),
                &Experiment::plain(example.case.clone()),
            )?;
        }
        if found.is_empty() {
            let mut finding = unexplained(game, example);
            repros::attach(project, game, &mut finding, example.case.cut(example.tick))?;
            found.push(finding);
        }
        found.iter_mut().for_each(|finding| finding.detail.hits = example.hits);
        gather(project, game, &mut findings, found)?;
    }
    Ok(findings)
}

/// The finding for a change that no two runtimes can be made to show.
fn unexplained(game: &Game, Example { change, tick, replay, .. }: &Example) -> Finding {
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
    finding
}

/// Adds the findings that are new. A failure of today's build stays one, since no bump would cure
/// it. Where the frozen build alone fails, the rules differ.
fn gather(
    project: &Project,
    game: &Game,
    findings: &mut Vec<Finding>,
    found: Vec<Finding>,
) -> Result<()> {
    for mut finding in found {
        if matches!(finding.kind, Kind::Crash | Kind::Hang)
            && finding.groups.first().is_some_and(|today| today.value == Group::NO_FAILURE)
            && !finding.allowed
        {
            finding.kind = Kind::Drift;
            finding.id += "-drift";
            // Only a repro that is marked as drift is replayed against the release.
            if let Some(case) = repros::case_of(game, &finding) {
                repros::attach(project, game, &mut finding, case)?;
            }
        }
        if finding.kind == Kind::Drift {
            finding.detail.help = Some(repros::bump_help(game));
        }
        if findings.iter().all(|known| known.id != finding.id) {
            findings.push(finding);
        }
    }
    Ok(())
}

/// The searches against a release's builds.
#[derive(Default)]
struct Hunt {
    findings: Vec<Finding>,
    ticks: u64,
    inconclusive: u64,
    notes: Vec<String>,
}

impl Hunt {
    /// Searches each build that changed. It stops and says so if it learns more about the shape.
    fn search(
        &mut self,
        context: &Context<'_>,
        pairs: &[Pair],
        reshaping: &mut Reshaping<'_>,
        budget: Budget,
    ) -> Result<bool> {
        let pairs = || pairs.iter().filter(|pair| pair.is_representative);
        let mut left = pairs().filter(|pair| !pair.is_byte_identical).count();
        for pair in pairs() {
            let (new, old) = (&pair.today().about().name, &pair.frozen().about().name);
            if pair.is_byte_identical {
                self.notes.push(format!(
                    "{new} runs the same bytes as {old}, so no drift was searched for there"
                ));
                continue;
            }
            let options = Options {
                conditions: false,
                time: budget.share(left).time(),
                ..context.options.clone()
            };
            left -= 1;
            let lineup = pair.ignoring(&reshaping.masked());
            let searched = search::check_from(
                context.project,
                Oracle::new(&lineup, Kind::Drift),
                reshaping.sample(),
                &options,
                context.listener,
            )?;
            let is_new = |finding: &&Finding| {
                finding.kind == Kind::Drift
                    && self.findings.iter().all(|known| known.id != finding.id)
            };
            let cases: Vec<Case> = searched
                .findings
                .iter()
                .filter(is_new)
                .filter_map(|finding| repros::case_of(&lineup.game, finding))
                .collect();
            if !cases.is_empty() && reshaping.learn(Some(pair), cases)? {
                return Ok(true);
            }
            self.ticks += searched.summary.ticks;
            self.inconclusive += searched.summary.inconclusive;
            self.notes.push(format!(
                "{new} was searched against {old} in {} cases{}",
                searched.summary.cases,
                context.in_shard()
            ));
            gather(context.project, &lineup.game, &mut self.findings, searched.findings)?;
        }
        Ok(false)
    }
}
