//! `manifest.json`: what a release consists of. These types are the stored format.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value as Json, json};

use super::Folder;
use super::declaration::Declaration;
use crate::error::{Error, Result};
use crate::files;
use crate::project::{Game, Project, Surroundings};
use crate::state::Path;

pub const FILE_NAME: &str = "manifest.json";
/// Format 2 adds `surroundings`, without which a reader would play a release wrongly.
const FORMAT: u32 = 2;
const CHECKSUM: &str = "checksum";

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Manifest {
    format: u32,
    digest_format: u32,
    #[serde(default = "first_surroundings")]
    pub(super) surroundings: Surroundings,
    pub(super) game: String,
    pub(super) version: u32,
    /// The versions that were released before this one, so that the loss of one is noticed.
    pub(super) earlier: Vec<u32>,
    pub(super) declaration: Declaration,
    pub(super) wasm: Option<WasmFile>,
    pub(super) js: Vec<ScriptFile>,
    /// The first holds the set that `release` chose.
    pub(super) replays: Vec<ReplayFile>,
    /// Where no build is kept: the fields that the state had.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub fields: Vec<Path>,
    /// Each change of shape that was accepted since, in words.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub accepted: Vec<String>,
}

fn first_surroundings() -> Surroundings {
    Surroundings::V1
}

/// SHA-256 in hex. It names a file, so nothing else is taken for one.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct Hash(String);

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct WasmFile {
    pub sha256: Hash,
    pub compiler: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ScriptFile {
    pub sha256: Hash,
    pub entry: String,
    /// The hash of the file that maps the script's lines to the sources of the day.
    pub lines_sha256: Hash,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ReplayFile {
    pub sha256: Hash,
    pub count: u64,
}

impl Hash {
    pub fn of(bytes: &[u8]) -> Self {
        Self(files::sha256(bytes))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    fn file_name(&self, extension: &str) -> String {
        format!("{}.{extension}", &self.0[..16])
    }
}

impl TryFrom<String> for Hash {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        let is_hash = text.len() == 64 && text.bytes().all(|byte| byte.is_ascii_hexdigit());
        is_hash.then_some(Self(text)).ok_or("a hash must be 64 hex digits")
    }
}

impl WasmFile {
    pub fn file_name(&self) -> String {
        self.sha256.file_name("wasm")
    }
}

impl ScriptFile {
    pub fn file_name(&self) -> String {
        self.sha256.file_name("js")
    }

    pub fn lines_file_name(&self) -> String {
        self.lines_sha256.file_name("lines.json")
    }
}

impl ReplayFile {
    pub fn file_name(&self) -> String {
        self.sha256.file_name("replays.jsonl")
    }
}

impl Manifest {
    /// A manifest that lists no file yet.
    pub(super) fn new(project: &Project, game: &Game, earlier: Vec<u32>) -> Self {
        Self {
            format: if game.surroundings == Surroundings::V1 { 1 } else { FORMAT },
            surroundings: game.surroundings,
            digest_format: samerun_sdk::digest::VERSION,
            game: game.name.clone(),
            version: game.version,
            earlier,
            declaration: Declaration::freeze(project, game),
            wasm: None,
            js: Vec::new(),
            replays: Vec::new(),
            fields: Vec::new(),
            accepted: Vec::new(),
        }
    }

    pub(super) fn read(folder: &Folder) -> Result<Self> {
        let malformed = |error| folder.damaged(FILE_NAME, format!("is malformed ({error})"));
        let mut members: Map<String, Json> =
            serde_json::from_str(&folder.read_text(FILE_NAME)?).map_err(malformed)?;
        let newest = [
            ("format", FORMAT),
            ("digest_format", samerun_sdk::digest::VERSION),
            ("surroundings", Surroundings::CURRENT.into()),
        ];
        for (key, known) in newest {
            if let Some(found) =
                members.get(key).filter(|found| (1..=known).all(|own| **found != own))
            {
                return Err(Error::Storage(format!(
                    "{}/{FILE_NAME} has `{key}` {found}, and this samerun reads up to {known}",
                    folder.name
                )));
            }
        }
        let listed = members.shift_remove(CHECKSUM);
        let members = Json::Object(members);
        if listed != Some(checksum(&members)) {
            return Err(folder.damaged(FILE_NAME, "does not match its checksum"));
        }
        let manifest: Self = serde_json::from_value(members).map_err(malformed)?;
        if manifest.replay_count() == 0 {
            return Err(folder.damaged(FILE_NAME, "lists no replay"));
        }
        Ok(manifest)
    }

    pub(super) fn text(&self) -> String {
        let mut members = json!(self);
        members[CHECKSUM] = checksum(&members);
        format!("{members:#}\n")
    }

    pub fn replay_count(&self) -> u64 {
        self.replays.iter().fold(0, |sum, file| sum.saturating_add(file.count))
    }

    pub(super) fn file_names(&self) -> Vec<String> {
        let scripts =
            self.js.iter().flat_map(|script| [script.file_name(), script.lines_file_name()]);
        let replays = self.replays.iter().map(ReplayFile::file_name);
        self.wasm.iter().map(WasmFile::file_name).chain(scripts).chain(replays).collect()
    }

    pub fn has_replay_files_of(&self, other: &Self) -> bool {
        other.replays.iter().all(|file| self.replays.contains(file))
    }

    /// Whether a replay that one of the two releases gave holds for the other.
    pub fn has_same_rules(&self, other: &Self) -> bool {
        let builds = |manifest: &Self| {
            let wasm = manifest.wasm.iter().map(|wasm| wasm.sha256.clone());
            wasm.chain(manifest.js.iter().map(|script| script.sha256.clone())).collect::<Vec<_>>()
        };
        // With no builds, only the replays tell what the rules were.
        let replays_agree =
            !builds(self).is_empty() || self.replays.first() == other.replays.first();
        builds(self) == builds(other)
            && replays_agree
            && self.surroundings == other.surroundings
            && self.declaration.means_the_same(&other.declaration)
    }
}

fn checksum(members: &Json) -> Json {
    files::sha256(members.to_string().as_bytes()).into()
}
