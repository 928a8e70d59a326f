//! One web page that needs no other file. Only its buttons and its slider need scripts.

mod chart;
mod overview;
mod timeline;

use std::collections::HashSet;

use base64::prelude::{BASE64_STANDARD, Engine};
use minijinja::{Environment, Value, context};
use sha2::{Digest, Sha256};

use super::{clipped, headline, plain_text};
use crate::error::{Error, Result};
use crate::event::{
    Cause, FieldDifference, Finding, GameSummary, Group, Outcome, Started, Unreached,
};
use crate::project::Project;
use crate::{count, grouped, line_ranges, printable};

const TEMPLATE: &str = include_str!("page.html");
const STYLE: &str = include_str!("page.css");
const MODULES: [&str; 2] = [include_str!("pictures.js"), include_str!("page.js")];
const LONGEST_VALUE: usize = 600;

pub fn render(project: &Project, outcome: &Outcome, started: &Started) -> Result<String> {
    let mut environment = Environment::new();
    environment.set_trim_blocks(true);
    environment.set_lstrip_blocks(true);
    environment.add_filter("grouped", grouped);
    environment.add_filter("counted", |number: u64, noun: &str| count(number, noun));
    environment
        .add_filter("score", |score: Option<f64>| score.map_or("none".into(), |s| s.to_string()));
    environment.set_formatter(|out, state, value| match value.as_str() {
        Some(text) if !value.is_safe() => {
            minijinja::escape_formatter(out, state, &Value::from(printable(text)))
        }
        _ => minijinja::escape_formatter(out, state, value),
    });
    let runtimes = outcome.games.iter().flat_map(|game| &game.runtimes);
    let runtimes: HashSet<&str> = runtimes.map(|runtime| runtime.name.as_str()).collect();
    // An outcome of an older samerun holds nothing of its project, so today's files stand in.
    let is_old = outcome.started.is_none();
    let findings = outcome.findings.iter().map(|found| match is_old {
        true => finding(&crate::context::finding(project, found)),
        false => finding(found),
    });
    let total =
        |of: fn(&GameSummary) -> u64| outcome.games.iter().map(of).fold(0, u64::saturating_add);
    // In one script the modules share a scope, and need no imports.
    let lines = MODULES.iter().flat_map(|module| module.lines());
    let script = lines.filter(|line| !line.starts_with("import ")).collect::<Vec<_>>().join("\n");
    let page = context! {
        style => Value::from_safe_string(STYLE.into()),
        script_hash => Value::from_safe_string(BASE64_STANDARD.encode(Sha256::digest(&script))),
        script => Value::from_safe_string(script),
        version => env!("CARGO_PKG_VERSION"),
        verdict => outcome.verdict,
        headline => headline(outcome),
        error => outcome.error,
        shard => outcome.shard,
        cases => total(|game| game.cases),
        ticks => total(|game| game.ticks),
        overview => overview::rows(outcome),
        games => Value::from_iter(outcome.games.iter().map(game)),
        findings => Value::from_iter(findings),
        runtimes => runtimes.len(),
        started,
        is_old,
    };
    // The name's ending is what turns escaping on.
    environment
        .render_named_str("page.html", TEMPLATE, page)
        .map_err(|error| Error::Storage(format!("cannot write the HTML report: {error}")))
}

fn game(game: &GameSummary) -> Value {
    let unreached = game.unreached.iter().map(|Unreached { file, lines }| {
        context! { file, lines => line_ranges(lines, '–').join(", ") }
    });
    context! {
        worth => crate::worth::rows(game),
        charts => chart::coverage(&game.coverage),
        unreached => Value::from_iter(unreached),
        ..Value::from_serialize(game)
    }
}

fn finding(finding: &Finding) -> Value {
    let detail = &finding.detail;
    let cause = |cause: &Cause| {
        let excerpts = crate::context::places(cause).filter_map(|(file, line)| {
            detail.excerpts.iter().find(|own| own.file == file && own.line == line)
        });
        context! { excerpts => excerpts.collect::<Vec<_>>(), ..Value::from_serialize(cause) }
    };
    let first = FieldDifference {
        path: finding.path.clone().unwrap_or_else(|| "result".into()),
        groups: finding.groups.clone(),
    };
    let others = detail.fields.iter().filter(|field| field.path != first.path);
    // `<` is all that could end the element that holds the frames.
    let frames = serde_json::to_string(&detail.frames).unwrap_or_default().replace('<', "\\u003c");
    let text = plain_text(finding);
    let command = finding
        .repro
        .as_ref()
        .and_then(|_| text.rfind(&format!(" {} replay ", crate::own_command())));
    context! {
        game => finding.game,
        kind => finding.kind,
        tick => finding.tick,
        path => finding.path,
        allowed => finding.allowed,
        message => clipped(&finding.message, LONGEST_VALUE),
        changes => finding.changes,
        command => command.map(|start| text[start..].trim()),
        sides => Value::from_iter(finding.groups.iter().map(|group| group.runtimes.join(", "))),
        causes => Value::from_iter(finding.causes.iter().map(cause)),
        fields => Value::from_iter([&first].into_iter().chain(others).map(|f| field(f, &finding.groups))),
        remark => detail.remark,
        help => detail.help,
        reason => detail.reason,
        condition => detail.condition,
        shrunk_from => detail.shrunk_from,
        hits => detail.hits,
        spreads_to => detail.spreads_to,
        unfinished => detail.unfinished,
        growth => detail.growth.as_ref().map(|growth| context! {
            summary => growth.summary,
            reaches_score => growth.reaches_score,
            chart => chart::divergence(&growth.points),
        }),
        screenshots => Value::from_serialize(&detail.screenshots),
        timeline => timeline::of(finding),
        frames => (!detail.frames.is_empty()).then(|| Value::from_safe_string(frames)),
    }
}

/// A row of the diff: for each side its values, split where they stop being alike. A side has
/// several where its runtimes agree on the first field and not on this one.
fn field(field: &FieldDifference, sides: &[Group]) -> Value {
    let values: Vec<String> =
        field.groups.iter().map(|g| clipped(&g.value, LONGEST_VALUE)).collect();
    let alike = values.first().filter(|_| values.len() > 1).map_or(usize::MAX, |first| {
        let shared = |value: &String| {
            let pairs = first.chars().zip(value.chars());
            pairs.take_while(|(a, b)| a == b).map(|(a, _)| a.len_utf8()).sum()
        };
        values.iter().map(shared).min().unwrap_or_default()
    });
    let cell = |side: &Group| {
        let values = field.groups.iter().zip(&values).filter_map(|(group, value)| {
            let own = group.runtimes.iter().filter(|runtime| side.runtimes.contains(runtime));
            let own: Vec<&str> = own.map(String::as_str).collect();
            let (same, different) = value.split_at(alike.min(value.len()));
            let only = (own.len() < side.runtimes.len()).then(|| own.join(", "));
            (!own.is_empty()).then(|| context! { same, different, only })
        });
        Value::from_iter(values)
    };
    context! { path => field.path, cells => Value::from_iter(sides.iter().map(cell)) }
}
