//! Copies into an outcome what its reports need of the project and the command line.

use std::time::SystemTime;

use crate::event::{Asked, Cause, DeclaredInput, Excerpt, Finding, GameSummary, Started};
use crate::project::{Game, Project};
use crate::sys::quoted;
use crate::{clipped, syntax};

const LINES_AROUND: u32 = 2;
const LONGEST_LINE: usize = 200;

/// This process's command, as of now.
pub fn started() -> Started {
    let words = std::env::args_os().skip(1).map(|word| quoted(&word.to_string_lossy()));
    Started {
        at: humantime::format_rfc3339_seconds(SystemTime::now()).to_string(),
        command: [crate::own_command().into()]
            .into_iter()
            .chain(words)
            .collect::<Vec<_>>()
            .join(" "),
    }
}

pub fn game(project: &Project, asked: Option<&Asked>, summary: &GameSummary) -> GameSummary {
    let weakened = project.game(&summary.name).map(|game| weakened(game, asked));
    GameSummary { weakened: weakened.unwrap_or_default(), ..summary.clone() }
}

fn weakened(game: &Game, asked: Option<&Asked>) -> Vec<String> {
    let listed = |key: &str| {
        let items = game.declaration.get(key)?.as_array()?.iter().filter_map(|own| own.as_str());
        let items: Vec<String> = items.map(|own| format!("`{own}`")).collect();
        (!items.is_empty()).then(|| items.join(", "))
    };
    let mut all = Vec::new();
    all.extend(listed("ignore").map(|paths| format!("`ignore` leaves out {paths}")));
    all.extend(listed("unordered").map(|paths| format!("`unordered` allows any order in {paths}")));
    all.extend((!game.every_tick).then(|| "only the final state of each run is compared".into()));
    match asked.map(|asked| asked.flags.contains("--no-conditions")) {
        Some(true) => all.push("`--no-conditions` turns all conditions off".into()),
        Some(false) if game.conditions.is_some() => all.push(match listed("conditions") {
            Some(names) => format!("`conditions` turns off all but {names}"),
            None => "`conditions` turns all conditions off".into(),
        }),
        _ => {}
    }
    all
}

pub fn finding(project: &Project, finding: &Finding) -> Finding {
    let mut finding = finding.clone();
    let fields = project.game(&finding.game).map_or(&[][..], |game| &game.schema.input);
    finding.detail.inputs = Vec::from_iter(fields.iter().map(|field| DeclaredInput {
        name: field.name.clone(),
        pulse: field.pulse,
        default: field.default.to_json(),
    }));
    let places = finding.causes.iter().flat_map(places);
    finding.detail.excerpts =
        places.filter_map(|(file, line)| excerpt(project, file, line)).collect();
    finding
}

/// A cause's own line, and the user's line that called it.
pub(crate) fn places(cause: &Cause) -> impl Iterator<Item = (&str, u32)> {
    let caller = cause.caller.as_ref().map(|caller| (caller.file.as_str(), caller.line));
    cause.file.as_deref().zip(cause.line).into_iter().chain(caller)
}

/// A report gets passed around, so it quotes nothing that lies outside the project, even by a link.
fn excerpt(project: &Project, file: &str, line: u32) -> Option<Excerpt> {
    let path = crate::files::canonical(project.root.join(file)).ok()?;
    if !path.starts_with(&project.root) || !path.is_file() {
        return None;
    }
    let text = syntax::read(&path).ok()?;
    let near: Vec<(u32, &str)> = (1..)
        .zip(text.lines())
        .filter(|(number, _)| line.abs_diff(*number) <= LINES_AROUND)
        .collect();
    near.iter().find(|(number, _)| *number == line)?;
    let indent = |text: &str| text.find(|c| c != ' ' && c != '\t');
    let margin = near.iter().filter_map(|(_, text)| indent(text)).min().unwrap_or_default();
    let shown = |text: &str| clipped(text.get(margin..).unwrap_or_default(), LONGEST_LINE);
    let lines = near.into_iter().map(|(number, text)| (number, shown(text))).collect();
    Some(Excerpt { file: file.into(), line, lines })
}
