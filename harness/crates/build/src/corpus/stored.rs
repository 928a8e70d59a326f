//! A case file, with what samerun adds to its five keys.

use std::path::Path;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value as Json, json};

use crate::case::Case;
use crate::case::file::{self, Document, Object};
use crate::error::{Result, Source};
use crate::event::{Finding, RuntimeSummary};
use crate::files;
use crate::project::Game;

#[derive(Clone, Debug)]
pub struct StoredCase {
    pub game: String,
    pub case: Case,
    /// The rules version under which it was stored.
    pub version: Option<u32>,
    pub finding: Option<FindingNote>,
    pub condition: Option<ConditionNote>,
    pub runtimes: Vec<RuntimeSummary>,
}

/// What a repro showed when it was stored.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct FindingNote {
    pub id: String,
    pub kind: String,
    pub tick: u32,
    pub path: Option<String>,
    pub message: String,
    /// Whether a later search is to go on shrinking and explaining it.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub unfinished: bool,
}

impl FindingNote {
    pub fn of(finding: &Finding) -> Self {
        Self {
            id: finding.id.clone(),
            kind: finding.kind.to_string(),
            tick: finding.tick,
            path: finding.path.clone(),
            message: finding.message.clone(),
            unfinished: finding.detail.unfinished,
        }
    }
}

/// The condition under which a repro is replayed.
#[derive(Clone, Debug)]
pub struct ConditionNote {
    pub name: String,
    pub runtime: String,
    pub ticks: Vec<u32>,
    pub options: Vec<String>,
    pub other: Option<Case>,
}

impl StoredCase {
    pub fn plain(game: &Game, case: Case) -> Self {
        Self {
            game: game.name.clone(),
            case,
            version: Some(game.version),
            finding: None,
            condition: None,
            runtimes: Vec::new(),
        }
    }

    /// Reads a file, which errors call `name`. `game` looks up the game that the file names.
    pub fn read<'g>(
        path: &Path,
        name: &str,
        game: impl FnOnce(&str) -> Result<&'g Game>,
    ) -> Result<Self> {
        Self::parse(Source { name, text: &files::read_text(path, file::MAX_FILE_BYTES)? }, game)
    }

    pub fn parse<'g>(
        source: Source<'_>,
        game: impl FnOnce(&str) -> Result<&'g Game>,
    ) -> Result<Self> {
        let document = Document::parse(source, source.text)?;
        let object = &document.object;
        let named = object.require("game")?;
        let game = game(&document.game).map_err(|error| source.mistake_in(named, error))?;
        if game.name != document.game {
            return Err(source.mistake_in(
                named,
                format!(
                    "this case is for `{}`, and lies among those of `{}`",
                    document.game, game.name
                ),
            ));
        }
        let condition = |text| {
            let note = Object::parse(source, text)?;
            let other =
                note.get("other").map(|text| Document::parse(source, text)?.case(&game.schema));
            let mut ticks: Vec<u32> = note.optional("ticks")?.unwrap_or_default();
            ticks.sort_unstable();
            Ok(ConditionNote {
                name: note.required("name")?,
                runtime: note.optional("runtime")?.unwrap_or_default(),
                ticks,
                options: note.optional("options")?.unwrap_or_default(),
                other: other.transpose()?,
            })
        };
        Ok(Self {
            case: document.case(&game.schema)?,
            version: object.optional("version")?,
            finding: object.optional("finding")?,
            condition: object.get("condition").map(condition).transpose()?,
            runtimes: object.optional("runtimes")?.unwrap_or_default(),
            game: document.game,
        })
    }

    pub fn text(&self, game: &Game) -> String {
        let mut notes = Map::new();
        notes.extend(self.version.map(|version| ("version".into(), version.into())));
        notes.extend(self.finding.as_ref().map(|finding| ("finding".into(), json!(finding))));
        notes.extend(self.condition_json(game).map(|condition| ("condition".into(), condition)));
        if !self.runtimes.is_empty() {
            notes.insert("runtimes".into(), json!(self.runtimes));
        }
        file::write(&game.name, &game.schema, &self.case, &notes)
    }

    /// A hash of what is replayed, and of the kind of fault that it showed.
    pub fn fingerprint(&self, game: &Game) -> String {
        let case = file::write(&game.name, &game.schema, &self.case, &Map::new());
        let kind = self.finding.as_ref().map(|finding| &finding.kind);
        files::sha256(json!([case, self.condition_json(game), kind]).to_string().as_bytes())
    }

    fn condition_json(&self, game: &Game) -> Option<Json> {
        let ConditionNote { name, runtime, ticks, options, other } = self.condition.as_ref()?;
        let mut note = json!({ "name": name, "runtime": runtime });
        if !ticks.is_empty() {
            note["ticks"] = json!(ticks);
        }
        if !options.is_empty() {
            note["options"] = json!(options);
        }
        if let Some(other) = other {
            note["other"] = file::to_json(&game.name, &game.schema, other);
        }
        Some(note)
    }
}
