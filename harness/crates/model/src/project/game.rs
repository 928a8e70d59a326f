//! One game's declaration, checked and with its paths made absolute.

use std::path::PathBuf;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::case::Schema;
use crate::error::Mistake;
use crate::files::MIB;
use crate::state::{Path, Rules, Step, Target};

#[derive(Clone, Debug)]
pub struct Game {
    pub name: String,
    /// The rules version.
    pub version: u32,
    pub tick_rate: f64,
    /// The other paces of frames at which a page must give the same run.
    pub frame_rates: Vec<f64>,
    pub surroundings: Surroundings,
    pub schema: Schema,
    pub sources: Sources,
    /// `None` stands for QuickJS and whatever is on PATH.
    pub engines: Option<Vec<Engine>>,
    pub rules: Rules,
    /// Whether every state is compared, or the last alone.
    pub every_tick: bool,
    pub score: Option<Path>,
    /// The runtime whose score counts.
    pub authority: Option<String>,
    pub limits: Limits,
    pub draws: Option<Draws>,
    pub allow: Vec<Allow>,
    /// What some compared case must meet for a search to count.
    pub must_reach: Vec<Target>,
    pub explore: Hints,
    /// The conditions to try, by name. `None` is all of them.
    pub conditions: Option<Vec<Placed>>,
    pub receipts: ReceiptLimits,
    /// The referee's, by name.
    pub leaderboards: Vec<(String, super::leaderboard::Settings)>,
    /// The game's table as the file has it.
    pub declaration: toml::Table,
}

impl Game {
    /// The engine of this name, as the project declares it.
    pub fn engine(&self, name: &str) -> Engine {
        let declared = self.engines.iter().flatten().find(|engine| engine.name == name);
        declared.cloned().unwrap_or_else(|| Engine::plain(name))
    }

    /// Where the state has its score.
    pub fn score_path(&self) -> Path {
        self.score.clone().unwrap_or_else(|| Path(vec![Step::Key("score".into())]))
    }
}

/// What the game's author knows that the search would have to learn.
#[derive(Clone, Debug, Default, serde::Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Hints {
    /// What tells one situation from another.
    pub cells: Vec<Path>,
    pub maximize: Vec<Path>,
    pub minimize: Vec<Path>,
}

/// A name or an expression that only a later layer can check, with its place in the project's file.
#[derive(Clone, Debug)]
pub struct Placed {
    pub name: String,
    pub place: Mistake,
}

/// What a game is built from.
#[derive(Clone, Debug, Default)]
pub struct Sources {
    pub rust: Option<RustCrate>,
    pub c: Option<CSources>,
    /// A shell command that makes `native`, `wasm`, the JS files or a command's program.
    pub build: Option<String>,
    pub native: Option<PathBuf>,
    pub wasm: Option<PathBuf>,
    pub glued: Option<Glued>,
    /// Other platforms. `None` stands for those that this machine has the tools for.
    pub targets: Option<Vec<ForeignTarget>>,
    /// Patterns of the files that a wasm module or a script may read. `None` stands for those that it names.
    pub data: Option<Vec<String>>,
    pub js: Vec<PathBuf>,
    pub page: Option<super::Page>,
    /// Whether the adapters get what a page has around it.
    pub dom: bool,
    /// The setup field that seeds `Math.random`.
    pub seed_random: Option<String>,
    pub bundling: super::Bundling,
    /// Runtime names, each with the arguments of a program that speaks the line protocol.
    pub commands: Vec<(String, Vec<String>)>,
    /// The game's name among the exports of a native library or wasm module.
    pub export: String,
}

#[derive(Clone, Debug, PartialEq)]
pub struct RustCrate {
    pub folder: PathBuf,
    pub features: Vec<String>,
    pub default_features: bool,
    pub wasm_target: String,
}

#[derive(Clone, Debug, PartialEq)]
pub struct CSources {
    pub files: Vec<PathBuf>,
    /// Absolute globs, which are matched once any `build` command has run.
    pub patterns: Vec<String>,
    pub flags: Vec<String>,
}

/// A module that only wasm-bindgen's JavaScript can load.
#[derive(Clone, Debug, PartialEq)]
pub struct Glued {
    pub module: PathBuf,
    pub glue: PathBuf,
    /// The script that samerun writes to join them, which is among the game's `js`.
    pub entry: PathBuf,
}

/// Another platform, for which the game is built as a program.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ForeignTarget {
    /// Such as `aarch64-unknown-linux-gnu`.
    #[serde(rename = "target")]
    pub triple: String,
    pub name: Option<String>,
    /// What the program's path is appended to. Empty where it runs as it is.
    pub runner: Option<Vec<String>>,
    /// The C compiler, which also links Rust.
    pub cc: Option<String>,
}

impl ForeignTarget {
    /// What its runtime is called.
    pub fn name(&self) -> &str {
        self.name.as_deref().unwrap_or(&self.triple)
    }
}

/// A JavaScript engine, as the project names it.
#[derive(Clone, Debug, PartialEq)]
pub struct Engine {
    /// What its runtimes are called.
    pub name: String,
    /// Which engine it is: `node`, `jsc`, ...
    pub kind: String,
    /// A path, or a name to look for on PATH, in place of the usual program.
    pub program: Option<PathBuf>,
    pub flags: Vec<String>,
}

impl Engine {
    pub fn plain(kind: &str) -> Self {
        Self { name: kind.into(), kind: kind.into(), program: None, flags: Vec::new() }
    }
}

/// What one call into a game may use. Passing one of these is a `hang` or a `crash`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Limits {
    /// In wasm instructions, where the engine can count.
    pub work: u64,
    /// Where it cannot.
    pub time: Duration,
    pub memory_bytes: u64,
}

impl Limits {
    /// Stand-ins and probes, being JavaScript, do work that the engine's own functions do not count.
    pub fn for_probes(self) -> Self {
        let work = self.work.saturating_mul(50).min(Self::default().work);
        let work = work.max(self.work.saturating_mul(2));
        Self { work, time: self.time.saturating_mul(2), ..self }
    }
}

impl Default for Limits {
    fn default() -> Self {
        Self { work: 2_000_000_000, time: Duration::from_secs(5), memory_bytes: 512 * MIB }
    }
}

/// How large a receipt may be. Past one of these it is `invalid`, and is never replayed.
#[derive(Clone, Copy, Debug)]
pub struct ReceiptLimits {
    pub entries: usize,
    pub bytes: usize,
    /// Whether `verify` rejects a run that stops before the game is over or at its longest.
    pub must_finish: bool,
}

impl Default for ReceiptLimits {
    fn default() -> Self {
        Self { entries: 6000, bytes: 2 * MIB as usize, must_finish: false }
    }
}

/// A counter in the state that rises by the same amount every tick.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Draws {
    pub path: Path,
    pub per_tick: u32,
}

/// A known finding that does not fail a run.
#[derive(Clone, Debug, PartialEq)]
pub struct Allow {
    pub kind: crate::event::Kind,
    /// `None` only for the kinds that have no path, such as a crash.
    pub path: Option<Path>,
    /// Text that the finding's message must contain.
    pub message: Option<String>,
    pub reason: String,
}

/// A version of what samerun puts around a game: the event loop, the stand-ins and the module loader.
/// A release records its own, since a correction to them can change a run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "u32", into = "u32")]
pub enum Surroundings {
    V1 = 1,
    V2 = 2,
}

impl Surroundings {
    pub const CURRENT: Self = Self::V2;
}

impl From<Surroundings> for u32 {
    fn from(surroundings: Surroundings) -> Self {
        surroundings as Self
    }
}

impl TryFrom<u32> for Surroundings {
    type Error = String;

    fn try_from(number: u32) -> Result<Self, String> {
        let known = [Self::V1, Self::V2].into_iter().find(|known| *known as u32 == number);
        known.ok_or_else(|| format!("surroundings {number} need a newer samerun"))
    }
}
