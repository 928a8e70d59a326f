//! The list at the top of the page: each game with its verdict, its findings and its own runtimes.

use serde::Serialize;

use crate::event::{Finding, GameSummary, Group, Kind, Outcome, Verdict};

#[derive(Serialize)]
pub struct Row<'a> {
    /// Of the game's section, from 1.
    number: usize,
    name: &'a str,
    /// `error` where the run could not finish, since the error may be this game's.
    verdict: Verdict,
    findings: Vec<Link>,
    denied_warnings: usize,
    runtimes: Vec<Runtime<'a>>,
    skipped: Vec<&'a str>,
    cases: u64,
    ticks: u64,
    worth: Vec<(&'static str, String)>,
}

#[derive(Serialize)]
struct Link {
    number: usize,
    kind: Kind,
    allowed: bool,
}

#[derive(Serialize)]
struct Runtime<'a> {
    name: &'a str,
    has_played: bool,
    /// Those that it has a part in.
    findings: Vec<Link>,
}

/// The games that fail come first.
pub fn rows(outcome: &Outcome) -> Vec<Row<'_>> {
    let mut rows: Vec<Row<'_>> =
        outcome.games.iter().zip(1..).map(|(game, number)| row(outcome, game, number)).collect();
    rows.sort_by_key(|row| row.verdict != Verdict::Fail);
    rows
}

fn row<'a>(outcome: &Outcome, game: &'a GameSummary, number: usize) -> Row<'a> {
    let links = |is_wanted: &dyn Fn(&Finding) -> bool| -> Vec<Link> {
        let own = outcome.findings.iter().zip(1..);
        own.filter(|(finding, _)| finding.game == game.name && is_wanted(finding))
            .map(|(finding, number)| Link { number, kind: finding.kind, allowed: finding.allowed })
            .collect()
    };
    let findings = links(&|_| true);
    let denied_warnings =
        outcome.denied_warnings().iter().filter(|(name, _)| *name == game.name).count();
    let verdict = match outcome.verdict {
        _ if denied_warnings > 0 || findings.iter().any(|link| !link.allowed) => Verdict::Fail,
        Verdict::Error => Verdict::Error,
        _ => Verdict::Pass,
    };
    let runtimes = game.runtimes.iter().map(|runtime| Runtime {
        name: &runtime.name,
        has_played: (runtime.cases, runtime.ticks) != (Some(0), Some(0)),
        findings: links(&|finding| has_part(finding, &runtime.name)),
    });
    let mut worth = crate::worth::rows(game);
    worth.retain(|(label, _)| ["reach", "weakened"].contains(label));
    Row {
        number,
        name: &game.name,
        verdict,
        findings,
        denied_warnings,
        runtimes: runtimes.collect(),
        skipped: game.skipped.iter().map(|skipped| skipped.name.as_str()).collect(),
        cases: game.cases,
        ticks: game.ticks,
        worth,
    }
}

fn has_part(finding: &Finding, runtime: &str) -> bool {
    let groups = finding.groups.iter().filter(|group| group.value != Group::NO_FAILURE);
    let mut sides = groups.flat_map(|group| &group.runtimes);
    sides.any(|side| {
        side.strip_prefix(runtime).is_some_and(|rest| rest.is_empty() || rest.starts_with('+'))
    })
}
