//! Comments that accept a hazard: `// samerun-lint-ignore RULE, RULE: why`.

use oxc_semantic::Semantic;

use super::rules::Rule;
use crate::error::{Result, Source, suggest};
use crate::syntax::{Lines, range};

const MARK: &str = "samerun-lint-ignore";

pub struct Suppression {
    /// With none, it covers every rule.
    rules: Vec<Rule>,
    /// With none, it covers the file.
    line: Option<u32>,
}

impl Suppression {
    pub fn covers(&self, rule: Rule, line: u32) -> bool {
        (self.rules.is_empty() || self.rules.contains(&rule))
            && self.line.is_none_or(|own| own == line)
    }
}

/// A comment on a line of its own covers the next line, and any other covers its own.
pub fn read(
    source: Source<'_>,
    semantic: &Semantic<'_>,
    lines: &Lines,
) -> Result<Vec<Suppression>> {
    let mut suppressions = Vec::new();
    for comment in semantic.comments() {
        let content =
            source.text[range(comment.content_span())].trim_start_matches(['*', ' ', '\t']);
        let Some(rest) = content.strip_prefix(MARK) else { continue };
        let (span, whole_file) = (comment.span, rest.strip_prefix("-file"));
        let names = whole_file.unwrap_or(rest).split(':').next().unwrap_or_default();
        let rule = |name: &str| {
            Rule::ALL.into_iter().find(|rule| rule.name() == name).ok_or_else(|| {
                let advice = suggest(name, Rule::ALL.map(Rule::name));
                source.mistake_in(
                    name,
                    format!("unknown rule `{name}`; {advice}. A reason goes after a colon"),
                )
            })
        };
        let names =
            names.split(|c: char| c == ',' || c.is_whitespace()).filter(|name| !name.is_empty());
        let before = &source.text[lines.start(span.start) as usize..span.start as usize];
        let after = source.text[span.end as usize..].lines().next().unwrap_or_default();
        let stands_alone = before.trim().is_empty() && after.trim().is_empty();
        let line = if stands_alone { lines.line(span.end) + 1 } else { lines.line(span.start) };
        suppressions.push(Suppression {
            rules: names.map(rule).collect::<Result<_>>()?,
            line: whole_file.is_none().then_some(line),
        });
    }
    Ok(suppressions)
}
