//! The summary that a CI job shows.

use std::fmt::Write;

use super::{clipped, headline, plain_text};
use crate::event::{Bump, GameSummary, Outcome, ReleaseSummary, Started};
use crate::{count, grouped, printable};

/// With the next, this keeps a summary below the 1 MiB past which GitHub drops it.
const FINDINGS_SHOWN: usize = 30;
const LONGEST_BLOCK: usize = 4000;
const MOVES_SHOWN: usize = 10;

pub fn render(outcome: &Outcome, started: &Started) -> String {
    let shard = outcome.shard.map(|shard| format!(", shard {}/{}", shard.index, shard.count));
    let mut blocks =
        vec![format!("## samerun{}: {}", shard.unwrap_or_default(), headline(outcome))];
    blocks.push(format!("{}, at {}", inline(&started.command), inline(&started.at)));
    blocks.extend(outcome.error.as_deref().map(preformatted));
    if !outcome.games.is_empty() {
        let head =
            "| game | version | runtimes | cases | ticks | findings |\n|---|--:|---|--:|--:|--:|";
        let rows: Vec<String> = outcome.games.iter().map(|game| row(game, outcome)).collect();
        blocks.push(format!("{head}\n{}", rows.join("\n")));
    }
    for finding in outcome.findings.iter().take(FINDINGS_SHOWN) {
        let text = plain_text(finding);
        let (title, rows) = text.split_once('\n').unwrap_or((&text, ""));
        blocks.extend([format!("### {}", inline(&clipped(title, 200))), preformatted(rows)]);
    }
    if let Some(more @ 1..) = outcome.findings.len().checked_sub(FINDINGS_SHOWN) {
        blocks.push(format!("The HTML report has {}.", count(more as u64, "more finding")));
    }
    for game in &outcome.games {
        for release in &game.archive {
            blocks.extend(release.bump.iter().flat_map(|bump| bump_blocks(game, release, bump)));
        }
    }
    let remarks: Vec<String> = outcome.games.iter().flat_map(remarks).collect();
    if !remarks.is_empty() {
        blocks.push(remarks.join("\n"));
    }
    blocks.join("\n\n") + "\n\n"
}

fn row(game: &GameSummary, outcome: &Outcome) -> String {
    let runtimes: Vec<String> = game.runtimes.iter().map(|runtime| inline(&runtime.name)).collect();
    let open = outcome.findings.iter().filter(|f| f.game == game.name && !f.allowed).count();
    format!(
        "| {} | {} | {} | {} | {} | {open} |",
        inline(&game.name),
        game.version,
        runtimes.join(", "),
        grouped(game.cases),
        grouped(game.ticks)
    )
}

fn bump_blocks(game: &GameSummary, release: &ReleaseSummary, bump: &Bump) -> Vec<String> {
    let first = bump.first_path.as_ref().zip(bump.first_tick);
    let first = first.map(|(path, tick)| format!(", first {} at tick {tick}", inline(path)));
    let mut blocks = vec![
        format!("### {}: version {} to {}", inline(&game.name), release.version, bump.to_version),
        format!(
            "The bump changes {} of {}{}. It moves {} and {}.",
            grouped(bump.replays_changed),
            count(release.replays, "replay"),
            first.unwrap_or_default(),
            count(bump.scores_changed, "score"),
            count(bump.ranks_changed, "rank")
        ),
    ];
    if !bump.moves.is_empty() {
        let score = |score: Option<f64>| score.map_or("none".into(), |score| score.to_string());
        let mut table = String::from("| replay | score | rank |\n|---|--:|--:|");
        for moved in bump.moves.iter().take(MOVES_SHOWN) {
            let (old, new) = (score(moved.old_score), score(moved.new_score));
            let (replay, from, to) = (inline(&moved.replay), moved.old_rank, moved.new_rank);
            let _ = write!(table, "\n| {replay} | {old} → {new} | {from} → {to} |");
        }
        blocks.push(table);
    }
    blocks
}

/// What was left out of a game's run, so that a pass is not read as more than it is.
fn remarks(game: &GameSummary) -> Vec<String> {
    let mut remarks: Vec<String> =
        game.all_warnings().map(|warning| format!("warning: {warning}")).collect();
    remarks.extend(
        crate::worth::rows(game).into_iter().map(|(label, text)| format!("{label}: {text}")),
    );
    remarks.extend(game.notes.iter().cloned());
    remarks.extend(game.skipped.iter().map(|s| format!("{} was skipped: {}", s.name, s.reason)));
    for condition in game.conditions.iter().filter(|condition| condition.runtimes.is_empty()) {
        let reason = condition.skipped.first().map(|skipped| &skipped.reason);
        remarks.extend(reason.map(|reason| format!("{} did not run: {reason}", condition.name)));
    }
    if game.inconclusive > 0 {
        remarks.push(format!("inconclusive in {}", count(game.inconclusive, "case")));
    }
    let item = |remark: &String| format!("- **{}**: {}", inline(&game.name), inline(remark));
    remarks.iter().map(item).collect()
}

/// Users' text within a line, where it can start no tag, link, emphasis or table cell.
fn inline(text: &str) -> String {
    let mut escaped = String::new();
    for character in printable(&clipped(text, 500)).chars() {
        match character {
            '<' => escaped.push_str("&lt;"),
            '>' => escaped.push_str("&gt;"),
            '&' => escaped.push_str("&amp;"),
            '\n' => escaped.push(' '),
            '\\' | '`' | '*' | '_' | '[' | ']' | '|' | '~' | '#' | '$' | '!' | '@' => {
                escaped.extend(['\\', character]);
            }
            _ => escaped.push(character),
        }
    }
    escaped
}

/// Markdown reads nothing inside `<pre>`, and unlike a fence no text can close it once escaped.
fn preformatted(text: &str) -> String {
    let text = printable(&clipped(text, LONGEST_BLOCK));
    format!(
        "<pre>\n{}\n</pre>",
        text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
    )
}
