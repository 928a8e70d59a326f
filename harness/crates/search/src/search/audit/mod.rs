//! Doubts the adapter and the declaration, whose mistakes would make a pass worth little.
//!
//! A case's last state raises doubts for free. Every tick is read only while one of them is open.

mod fields;
mod inputs;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Mutex, MutexGuard, PoisonError};

use serde::Deserialize;
use serde_json::Value as Json;

use self::fields::Field;
use self::inputs::Effects;
use crate::build::Bundle;
use crate::corpus::release::declared_paths;
use crate::error::{spelling_distance, suggest};
use crate::event::{Place, Warning};
use crate::files::MIB;
use crate::project::{Game, Hints};
use crate::runtime::{Snapshot, runtime_names};
use crate::state::{Path, Step};

/// Past this, a doubt is left to the last states.
const MOST_BYTES_READ: u64 = 256 * MIB;
const MOST_OF_A_KIND: usize = 5;

pub struct Audit {
    game: Game,
    pub effects: Effects,
    seen: Mutex<Seen>,
}

#[derive(Default)]
struct Seen {
    state: Field,
    bytes: u64,
    notes: BTreeMap<(NoteKind, Path), Option<Place>>,
    /// The components that an entity had and the state did not list.
    left_out: BTreeSet<String>,
}

/// What `js/audit.js` has seen.
#[derive(Deserialize)]
struct Note {
    kind: NoteKind,
    path: Vec<Option<String>>,
    #[serde(default)]
    stack: String,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "lowercase")]
enum NoteKind {
    Setup,
    Input,
    Undefined,
    Private,
    Symbol,
    Property,
}

impl Audit {
    pub fn new(game: &Game) -> Self {
        Self { game: game.clone(), effects: Effects::default(), seen: Mutex::default() }
    }

    fn seen(&self) -> MutexGuard<'_, Seen> {
        self.seen.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn see(&self, sight: Snapshot<'_>) {
        let mut seen = self.seen();
        seen.bytes += sight.bytes.len() as u64;
        // The comparison refuses a state that cannot be read.
        let _ = seen.state.add(sight.bytes, sight.tick == 0);
    }

    pub fn take_notes(&self, bundle: &Bundle, notes: Option<Json>) {
        let notes: Vec<Note> =
            notes.and_then(|notes| serde_json::from_value(notes).ok()).unwrap_or_default();
        let mut seen = self.seen();
        for Note { kind, path, stack } in notes {
            if !matches!(kind, NoteKind::Setup | NoteKind::Input) {
                path.iter().fold(&mut seen.state, |field, key| {
                    field.child(key.as_deref().map(str::as_bytes))
                });
            }
            let path = Path(path.into_iter().map(|key| key.map_or(Step::Any, Step::Key)).collect());
            seen.notes.entry((kind, path)).or_insert_with(|| bundle.blame(&stack));
        }
    }

    pub fn take_left_out(&self, names: Option<Json>) {
        let names: Vec<String> =
            names.and_then(|names| serde_json::from_value(names).ok()).unwrap_or_default();
        self.seen().left_out.extend(names);
    }

    /// Whether a state between a run's first and last could still take back a warning.
    pub fn wants_every_tick(&self) -> bool {
        let seen = self.seen();
        seen.bytes < MOST_BYTES_READ && !self.of_all_states(&seen).is_empty()
    }

    /// Whether the declared `score` names no number in any state.
    pub fn lacks_score(&self) -> bool {
        self.of_all_states(&self.seen())
            .iter()
            .any(|warning| warning.subject == "score" && warning.kind == "unmatched")
    }

    pub fn warnings(&self) -> Vec<Warning> {
        let (seen, game) = (self.seen(), &self.game);
        let mut warnings: Vec<Warning> =
            seen.notes.iter().filter_map(|(note, place)| self.of_note(note, place)).collect();
        for name in &seen.left_out {
            let message = format!(
                "the state of {} leaves out {name}, so that is not compared; list it, or name it after `ignore`",
                game.name
            );
            warnings.push(Warning::new("not-compared", name, message));
        }
        for position in self.effects.idle_inputs() {
            let name = &game.schema.input[position].name;
            let message = format!(
                "the input `{name}` changed no run of {}; check that `step` reads it by that name, and that play gets to where it matters",
                game.name
            );
            warnings.push(Warning::of_all_cases("idle-input", name, message));
        }
        warnings.extend(self.of_all_states(&seen));
        let runtimes = runtime_names(game);
        if let Some(name) = game.authority.as_ref().filter(|name| !runtimes.contains(name)) {
            let advice = suggest(name, runtimes.iter().map(String::as_str));
            let message = format!(
                "`authority` of {} is `{name}`, which is none of its runtimes; {advice}",
                game.name
            );
            warnings.push(Warning::new("unmatched", "authority", message));
        }
        let mut counts = BTreeMap::<String, usize>::new();
        warnings.retain(|warning| {
            let count = counts.entry(warning.kind.clone()).or_default();
            *count += 1;
            *count <= MOST_OF_A_KIND || warning.kind == "unmatched"
        });
        for (kind, count) in counts
            .into_iter()
            .filter(|(kind, count)| *count > MOST_OF_A_KIND && kind != "unmatched")
        {
            let last =
                warnings.iter_mut().rfind(|warning| warning.kind == kind).expect("some are kept");
            last.message += &format!(" ({} more like it)", count - MOST_OF_A_KIND);
        }
        warnings
    }

    fn is_ignored(&self, path: &Path) -> bool {
        declared_paths(&self.game, "ignore").iter().any(|ignored| ignored.covers(path))
    }

    fn of_note(&self, (kind, path): &(NoteKind, Path), place: &Option<Place>) -> Option<Warning> {
        let (game, (last, holder)) = (&self.game, path.0.split_last()?);
        let (name, holder) = (last.text()?, Path(holder.into()));
        let undeclared = |what: &str, fields: &[crate::case::Field]| {
            let advice = suggest(&name, fields.iter().map(|field| field.name.as_str()));
            let message = format!(
                "the {what} `{name}` is read, and {} declares no such field, so it is always undefined; {advice}",
                game.name
            );
            Some(Warning {
                place: place.clone(),
                ..Warning::new(&format!("undeclared-{what}"), &name, message)
            })
        };
        let what = match kind {
            NoteKind::Setup => return undeclared("setup", &game.schema.setup),
            NoteKind::Input => return undeclared("input", &game.schema.input),
            NoteKind::Undefined => return None,
            NoteKind::Private => "a private field",
            NoteKind::Symbol => "a symbol for a key",
            NoteKind::Property => "a property beside its items",
        };
        let message = format!(
            "`{holder}` in the state of {} has {what}, `{name}`, which is not compared; give its value in `state()`, or add `{path}` to `ignore`",
            game.name
        );
        (!self.is_ignored(path)).then(|| Warning::new("not-compared", path, message))
    }

    /// The warnings that one more state could take back.
    fn of_all_states(&self, seen: &Seen) -> Vec<Warning> {
        let (game, fields, mut warnings) = (&self.game, seen.state.all(), Vec::new());
        let is_undefined =
            |path: &Path| seen.notes.contains_key(&(NoteKind::Undefined, path.clone()));
        for (path, field) in &fields {
            let (kind, what) = if field.became_nan && !field.became_other {
                ("always-nan", "NaN in every state that was read after a tick")
            } else if !field.had_value && is_undefined(path) {
                ("always-undefined", "undefined in every state that was read")
            } else {
                continue;
            };
            let message =
                format!("`{path}` of {} was {what}, so comparing it shows nothing", game.name);
            warnings.extend(
                (!self.is_ignored(path)).then(|| Warning::of_all_cases(kind, path, message)),
            );
        }
        let mut require = |key: &str, path: &Path, what: &str, fits: fn(&Field) -> bool| {
            let is_open = |field: &&Field| {
                fits(field) || !field.had_value && (key != "score" || self.is_ignored(path))
            };
            let found = seen.state.matches(&path.0).or_else(|| {
                (key == "score" && seen.state.had_value && !self.is_ignored(path)).then(Vec::new)
            });
            if found.is_some_and(|found| !found.iter().any(is_open)) {
                let (text, others) =
                    (path.to_string(), fields.iter().filter(|(_, field)| fits(field)));
                let nearest = others
                    .map(|(other, _)| other.to_string())
                    .min_by_key(|other| spelling_distance(&text, other));
                let advice = nearest
                    .map(|nearest| format!("; did you mean `{nearest}`?"))
                    .unwrap_or_default();
                let message = format!(
                    "`{key}` of {} names `{path}`, and no state that was read had {what} there{advice}",
                    game.name
                );
                let subject = if key == "score" { key.into() } else { format!("{key} {path}") };
                warnings.push(Warning::of_all_cases("unmatched", subject, message));
            }
        };
        declared_paths(game, "ignore")
            .iter()
            .for_each(|path| require("ignore", path, "a field", |_| true));
        declared_paths(game, "unordered")
            .iter()
            .for_each(|path| require("unordered", path, "a list", |field| field.was_list));
        let Hints { cells, maximize, minimize } = &game.explore;
        cells
            .iter()
            .chain(maximize)
            .chain(minimize)
            .for_each(|path| require("explore", path, "a field", |_| true));
        game.score
            .iter()
            .for_each(|path| require("score", path, "a number", |field| field.was_number));
        warnings
    }
}
