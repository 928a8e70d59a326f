//! Events as lines for people. Results go to standard output, and progress to standard error.

use anstyle::{AnsiColor, Style};

use super::Whereabouts;
use super::progress::Progress;
use super::{count, finding, grouped, line_ranges, one_line, print, print_aside, printable, worth};
use crate::event::{Bump, Event, Finding, GameSummary, Outcome, StateAt, Unreached, Verdict};

const GOOD: Style = AnsiColor::Green.on_default().bold();
const BAD: Style = AnsiColor::Red.on_default().bold();
const WARNING: Style = AnsiColor::Yellow.on_default().bold();

pub struct Terminal {
    progress: Progress,
    /// False where standard output is kept for JSON.
    prints_results: bool,
    project: Whereabouts,
}

impl Terminal {
    pub fn new(prints_results: bool, project: Whereabouts) -> Self {
        Self { progress: Progress::start(), prints_results, project }
    }

    pub fn show(&self, event: &Event<'_>) {
        match *event {
            Event::Working(what) => self.progress.working(what),
            Event::Warning(text) => self.warn(text),
            Event::Phase { game, phase } => self.progress.phase(game, phase),
            Event::Progress { game, planned_cases, findings } => {
                self.progress.count(game, planned_cases, findings)
            }
            Event::Found(found) if !found.allowed => {
                self.progress.suspend(|| print_aside(format!("found: {}", finding::title(found))))
            }
            Event::Found(_) => {}
            Event::GameFinished { game, findings } => {
                if self.prints_results {
                    self.progress.suspend(|| self.show_game(game, findings));
                }
                game.all_warnings().for_each(|warning| self.warn(&warning.to_string()));
            }
        }
    }

    fn warn(&self, text: &str) {
        self.progress
            .suspend(|| print_aside(format!("{WARNING}warning:{WARNING:#} {}", printable(text))));
    }

    /// The closing line. An error is left to the caller.
    pub fn conclude(&self, outcome: &Outcome) {
        self.progress.finish();
        let allowed = outcome.findings.iter().filter(|finding| finding.allowed).count();
        let open = super::failures(outcome);
        let allowed = if allowed > 0 { format!(", and {allowed} allowed") } else { String::new() };
        match outcome.verdict {
            Verdict::Pass if self.prints_results => {
                print(format!("{GOOD}pass{GOOD:#}: no findings{allowed}"))
            }
            Verdict::Fail if self.prints_results => {
                print(format!("{BAD}fail{BAD:#}: {open}{allowed}"))
            }
            _ => {}
        }
    }

    fn show_game(&self, game: &GameSummary, findings: &[Finding]) {
        findings
            .iter()
            .for_each(|found| print(format!("{}\n", finding::render(found, &self.project))));
        for StateAt { runtimes, tick, over, state } in &game.states {
            let over = if *over { ", where the game is over" } else { "" };
            let state = state
                .as_ref()
                .map_or_else(|| "none, as the game fails".into(), |state| format!("{state:#}"));
            print(printable(&format!(
                "state at tick {tick} on {}{over}:\n{state}\n",
                runtimes.join(", ")
            )));
        }
        let runtimes: Vec<&str> =
            game.runtimes.iter().map(|runtime| runtime.name.as_str()).collect();
        let (cases, ticks) = (count(game.cases, "case"), count(game.ticks, "tick"));
        print(one_line(&format!(
            "{}: {cases} and {ticks} on {} in {:.1} s",
            game.name,
            runtimes.join(", "),
            game.seconds
        )));
        for (label, text) in details(game) {
            print(printable(&format!(
                "  {label:12} {}",
                text.replace('\n', &format!("\n{:15}", ""))
            )));
        }
    }
}

fn details(game: &GameSummary) -> Vec<(&'static str, String)> {
    let mut rows = worth::rows(game);
    if game.replayed > 0 {
        let fixed = if game.fixed > 0 {
            format!("; no longer failing: {}", count(game.fixed, "repro"))
        } else {
            String::new()
        };
        rows.push(("replayed", format!("{}{fixed}", count(game.replayed, "stored case"))));
    }
    let ran: Vec<&str> = game
        .conditions
        .iter()
        .filter(|condition| condition.runs > 0)
        .map(|condition| condition.name.as_str())
        .collect();
    if !ran.is_empty() {
        rows.push(("conditions", ran.join(", ")));
    }
    rows.extend(conditions_not_run(game).into_iter().map(|text| ("not run", text)));
    rows.extend(
        game.skipped
            .iter()
            .map(|skipped| ("skipped", format!("{}: {}", skipped.name, skipped.reason))),
    );
    if game.inconclusive > 0 {
        rows.push((
            "inconclusive",
            format!(
                "in {}, an engine reached a ceiling of its own",
                count(game.inconclusive, "case")
            ),
        ));
    }
    rows.extend(game.unreached.iter().map(|unreached| ("unreached", unreached_lines(unreached))));
    for release in &game.archive {
        rows.push((
            "archive",
            format!("version {}: {}", release.version, count(release.replays, "replay")),
        ));
        rows.extend(
            release
                .bump
                .iter()
                .flat_map(|bump| bump_lines(bump, release.replays))
                .map(|line| ("bump", line)),
        );
    }
    rows.extend(game.notes.iter().map(|note| ("note", note.clone())));
    rows
}

/// One line for each reason, naming the conditions that it stopped, and where.
fn conditions_not_run(game: &GameSummary) -> Vec<String> {
    let mut reasons: Vec<(&str, Vec<String>)> = Vec::new();
    for condition in &game.conditions {
        for group in condition.skipped.chunk_by(|a, b| a.reason == b.reason) {
            let runtimes: Vec<&str> = group.iter().map(|skipped| skipped.name.as_str()).collect();
            let what = if condition.runtimes.is_empty() && group.len() == condition.skipped.len() {
                condition.name.clone()
            } else {
                format!("{} on {}", condition.name, runtimes.join(" and "))
            };
            match reasons.iter_mut().find(|(reason, _)| *reason == group[0].reason) {
                Some((_, stopped)) => stopped.push(what),
                None => reasons.push((&group[0].reason, vec![what])),
            }
        }
    }
    reasons
        .into_iter()
        .map(|(reason, stopped)| format!("{}: {reason}", stopped.join(", ")))
        .collect()
}

fn unreached_lines(Unreached { file, lines }: &Unreached) -> String {
    const RANGES_SHOWN: usize = 12;
    let ranges = line_ranges(lines, '-');
    let more = if ranges.len() > RANGES_SHOWN { ", and more (--json lists them)" } else { "" };
    format!("{file}:{}{more}", ranges[..ranges.len().min(RANGES_SHOWN)].join(", "))
}

fn bump_lines(bump: &Bump, replays: u64) -> Vec<String> {
    const MOVES_SHOWN: usize = 3;
    let first = bump
        .first_path
        .as_ref()
        .zip(bump.first_tick)
        .map(|(path, tick)| format!(", first {path} at tick {tick}"));
    let summary = format!(
        "version {} changes {} of {}{}; {} and {} move",
        bump.to_version,
        grouped(bump.replays_changed),
        count(replays, "replay"),
        first.unwrap_or_default(),
        count(bump.scores_changed, "score"),
        count(bump.ranks_changed, "rank")
    );
    let score = |score: Option<f64>| score.map_or_else(|| "none".into(), |score| score.to_string());
    let moves = bump.moves.iter().take(MOVES_SHOWN).map(|moved| {
        format!(
            "{}: score {} to {}, rank {} to {}",
            moved.replay,
            score(moved.old_score),
            score(moved.new_score),
            moved.old_rank,
            moved.new_rank
        )
    });
    [summary].into_iter().chain(moves).collect()
}
