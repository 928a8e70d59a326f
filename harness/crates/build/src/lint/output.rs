//! Hazards for people, as JSON, and as SARIF.

use annotate_snippets::{AnnotationKind, Level, Origin, Renderer, Snippet};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value as Json, json};

use super::rules::Rule;
use super::{Hazard, Linted};
use crate::event::Verdict;

const FORMAT: u32 = 1;

/// A hazard under its line of code, as rustc would show it. `folder` goes in front of its file.
pub fn snippet(hazard: &Hazard, folder: &str) -> String {
    let Hazard { line_text, .. } = hazard;
    let offset = |column: usize| {
        line_text.char_indices().nth(column - 1).map_or(line_text.len(), |(at, _)| at)
    };
    let span = offset(hazard.column)..offset(hazard.end_column);
    let file = format!("{folder}{}", hazard.file);
    let title =
        Level::WARNING.with_name("hazard").primary_title(&hazard.message).id(hazard.rule.name());
    let place = if line_text.is_empty() {
        title.element(Origin::path(&file).line(hazard.line as usize).char_column(hazard.column))
    } else {
        let source = Snippet::source(line_text).path(&file).line_start(hazard.line as usize);
        title.element(source.annotation(AnnotationKind::Primary.span(span)))
    };
    Renderer::styled().render(&[place.element(Level::HELP.message(hazard.help))])
}

impl Linted {
    pub fn verdict(&self) -> Verdict {
        if self.hazards.is_empty() { Verdict::Pass } else { Verdict::Fail }
    }

    pub fn to_json(&self) -> Json {
        #[derive(serde::Serialize)]
        struct Printed<'a> {
            format: u32,
            verdict: Verdict,
            #[serde(flatten)]
            linted: &'a Linted,
        }
        json!(Printed { format: FORMAT, verdict: self.verdict(), linted: self })
    }

    /// SARIF 2.1.0. `folder` goes in front of each file, to make it start where the reader's do.
    pub fn to_sarif(&self, folder: &str) -> Json {
        const ESCAPED: &AsciiSet =
            &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');
        let rule = |rule: Rule| {
            json!({
                "id": rule.name(),
                "shortDescription": { "text": rule.summary() },
                "help": { "text": rule.help() },
                "defaultConfiguration": { "level": "warning" },
            })
        };
        let result = |hazard: &Hazard| {
            let uri = utf8_percent_encode(&format!("{folder}{}", hazard.file), ESCAPED).to_string();
            // In a SARIF message, brackets start a link.
            let text = hazard.message.replace('\\', r"\\").replace('[', r"\[").replace(']', r"\]");
            json!({
                "ruleId": hazard.rule.name(),
                "ruleIndex": Rule::ALL.iter().position(|rule| *rule == hazard.rule),
                "level": "warning",
                "message": { "text": text },
                "locations": [{ "physicalLocation": {
                    "artifactLocation": { "uri": uri },
                    "region": { "startLine": hazard.line, "startColumn": hazard.column, "endColumn": hazard.end_column },
                } }],
            })
        };
        let driver = json!({ "name": "samerun", "version": env!("CARGO_PKG_VERSION"), "rules": Rule::ALL.map(rule) });
        json!({
            "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
            "version": "2.1.0",
            "runs": [{
                "tool": { "driver": driver },
                "columnKind": "unicodeCodePoints",
                "results": self.hazards.iter().map(result).collect::<Vec<_>>(),
            }],
        })
    }
}
