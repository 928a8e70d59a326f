//! What a verdict is worth, in the words that every report uses: who played, how far, and what ended it.

use crate::event::{Function, GameSummary, Reach, RuntimeSummary, SearchEnd, SearchLimit, Timing};
use crate::{count, grouped};

const FUNCTIONS_SHOWN: usize = 5;

/// Labelled lines.
pub fn rows(game: &GameSummary) -> Vec<(&'static str, String)> {
    let mut rows = Vec::new();
    rows.extend(game.ended.iter().map(|ended| ("ended", ending(ended))));
    rows.extend(players(&game.runtimes).into_iter().map(|text| ("played", text)));
    if let Some(reach) = game.reach.as_ref().filter(|_| game.cases + game.replayed > 0) {
        rows.push(("reach", extent(reach)));
        let function = |Function { name, file, line, lines }: &Function| {
            format!("{name} at {file}:{line} ({})", count((*lines).into(), "line"))
        };
        rows.extend(
            reach
                .never_entered
                .iter()
                .take(FUNCTIONS_SHOWN)
                .map(|own| ("not entered", function(own))),
        );
        rows.extend(reach.must_reach.iter().map(|entry| {
            (
                "must reach",
                format!("{}: {}", entry.target, if entry.met { "met" } else { "not met" }),
            )
        }));
    }
    rows.extend(game.weakened.iter().map(|how| ("weakened", how.clone())));
    rows.extend(
        game.timings.chunk_by(|a, b| a.phase == b.phase).map(|phase| ("time", phase_time(phase))),
    );
    rows
}

fn ending(SearchEnd { by, repeat }: &SearchEnd) -> String {
    let why = match by {
        SearchLimit::Cases => "at the number of cases",
        SearchLimit::Time => "at the time limit",
        SearchLimit::Interrupt => "at an interrupt",
        SearchLimit::FailFast => "at the first finding",
        SearchLimit::Hangs => "early, since so many cases hang",
    };
    repeat.as_ref().map_or_else(|| why.into(), |flags| format!("{why}; to repeat it: {flags}"))
}

/// Nothing where all played alike, since the game's own counts then say it.
fn players(runtimes: &[RuntimeSummary]) -> Vec<String> {
    let mut groups: Vec<(String, Vec<&str>)> = Vec::new();
    for RuntimeSummary { name, cases, ticks, share, .. } in runtimes {
        let (Some(cases), Some(ticks)) = (cases, ticks) else { continue };
        let share =
            share.map(|share| format!("; it is far slower, so its share is {}", percent(share)));
        let work = format!(
            "{} and {}{}",
            count(*cases, "case"),
            count(*ticks, "tick"),
            share.unwrap_or_default()
        );
        match groups.iter_mut().find(|(known, _)| *known == work) {
            Some((_, names)) => names.push(name),
            None => groups.push((work, vec![name])),
        }
    }
    let differ = groups.len() > 1;
    groups
        .into_iter()
        .filter(|_| differ)
        .map(|(work, names)| format!("{}: {work}", names.join(", ")))
        .collect()
}

/// Rounded down, so that 100% means all.
fn percent(share: f64) -> String {
    if share > 0.0 && share < 0.01 {
        "under 1%".into()
    } else {
        format!("{}%", (share * 100.0).floor())
    }
}

fn extent(reach: &Reach) -> String {
    let score = reach.best_score.map(|score| format!("best score {score}"));
    let run = format!("longest run {}", count(reach.longest_run.into(), "tick"));
    let lines = reach.lines.map(|lines| {
        format!(
            "{} of {} ({})",
            grouped(lines.reached),
            count(lines.total, "line"),
            percent(lines.reached as f64 / lines.total.max(1) as f64)
        )
    });
    score.into_iter().chain([run]).chain(lines).collect::<Vec<_>>().join(", ")
}

fn phase_time(timings: &[Timing]) -> String {
    let own = |timing: &Timing| {
        format!("{} {:.2} s in {}", timing.runtime, timing.seconds, count(timing.runs, "run"))
    };
    let total: f64 = timings.iter().map(|timing| timing.seconds).sum();
    format!(
        "{} {total:.2} s: {}",
        timings[0].phase,
        timings.iter().map(own).collect::<Vec<_>>().join(", ")
    )
}
