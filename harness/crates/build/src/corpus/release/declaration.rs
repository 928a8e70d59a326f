//! A game's declaration as a manifest holds it.
//!
//! Every default is written out, and no type of the project reader is stored, so that a later
//! samerun reads the same rules from it.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::stored_field::StoredField;
use crate::case::{Field, MAX_FIELDS, MAX_PLAYERS, Schema};
use crate::project::{Allow, Draws, Engine, Game, Hints, Limits, Project, Sources, Surroundings};
use crate::state::{Path, Rules};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Declaration {
    ticks: u32,
    tick_rate: f64,
    players: Option<u16>,
    setup: Vec<StoredField>,
    input: Vec<StoredField>,
    ignore: Vec<Path>,
    unordered: Vec<Path>,
    signed_zero: bool,
    every_tick: bool,
    score: Option<Path>,
    authority: Option<String>,
    export: String,
    engines: Option<Vec<StoredEngine>>,
    limit_work: u64,
    limit_time_ms: u64,
    limit_memory_bytes: u64,
    draws: Option<(Path, u32)>,
    allow: Vec<StoredAllow>,
    /// The game's table in `samerun.toml`.
    as_written: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct StoredEngine {
    name: String,
    engine: String,
    path: Option<String>,
    flags: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct StoredAllow {
    kind: String,
    path: Option<Path>,
    message: Option<String>,
    reason: String,
}

/// The paths under `ignore` or `unordered`, which a game's rules keep only as a tree.
pub fn declared_paths(game: &Game, key: &str) -> Vec<Path> {
    let texts = game.declaration.get(key).and_then(toml::Value::as_array).into_iter().flatten();
    texts.filter_map(|text| text.as_str()?.parse().ok()).collect()
}

impl Declaration {
    pub fn freeze(project: &Project, game: &Game) -> Self {
        let fields = |fields: &[Field]| fields.iter().map(StoredField::freeze).collect();
        let engine = |engine: &Engine| StoredEngine {
            name: engine.name.clone(),
            engine: engine.kind.clone(),
            path: engine.program.as_ref().map(|program| {
                match program.strip_prefix(&project.root) {
                    Ok(inside) => format!("./{}", crate::files::portable(inside)),
                    Err(_) => program.display().to_string(),
                }
            }),
            flags: engine.flags.clone(),
        };
        let allow = |entry: &Allow| StoredAllow {
            kind: entry.kind.to_string(),
            path: entry.path.clone(),
            message: entry.message.clone(),
            reason: entry.reason.clone(),
        };
        Self {
            ticks: game.schema.ticks,
            tick_rate: game.tick_rate,
            players: game.schema.players,
            setup: fields(&game.schema.setup),
            input: fields(&game.schema.input),
            ignore: declared_paths(game, "ignore"),
            unordered: declared_paths(game, "unordered"),
            signed_zero: game.rules.signed_zero,
            every_tick: game.every_tick,
            score: game.score.clone(),
            authority: game.authority.clone(),
            export: game.sources.export.clone(),
            engines: game.engines.as_ref().map(|engines| engines.iter().map(engine).collect()),
            limit_work: game.limits.work,
            limit_time_ms: game.limits.time.as_millis() as u64,
            limit_memory_bytes: game.limits.memory_bytes,
            draws: game.draws.as_ref().map(|draws| (draws.path.clone(), draws.per_tick)),
            allow: game.allow.iter().map(allow).collect(),
            as_written: game.declaration.to_string(),
        }
    }

    /// The game without its sources. An error continues a sentence about the manifest.
    pub fn thaw(
        &self,
        project: &Project,
        name: &str,
        version: u32,
        surroundings: Surroundings,
    ) -> Result<Game, String> {
        let fields = |fields: &[StoredField]| {
            let thaw = |field: &StoredField| {
                field.thaw().ok_or_else(|| format!("has a malformed field `{}`", field.name))
            };
            fields.iter().map(thaw).collect::<Result<Vec<Field>, String>>()
        };
        if self.setup.len().max(self.input.len()) > MAX_FIELDS
            || self.players.is_some_and(|players| !(1..=MAX_PLAYERS).contains(&players))
        {
            return Err("is past the limit of fields or players".into());
        }
        let mut rules = Rules { signed_zero: self.signed_zero, ..Rules::default() };
        self.ignore.iter().for_each(|path| path.with_steps(|steps| rules.mask.ignore(steps)));
        self.unordered.iter().for_each(|path| path.with_steps(|steps| rules.mask.unorder(steps)));
        let engine = |engine: &StoredEngine| Engine {
            name: engine.name.clone(),
            kind: engine.engine.clone(),
            program: engine.path.as_ref().map(|path| match path.strip_prefix("./") {
                Some(inside) => project.root.join(inside),
                None => path.into(),
            }),
            flags: engine.flags.clone(),
        };
        let allow = |entry: &StoredAllow| {
            Ok(Allow {
                kind: serde_json::from_value(entry.kind.as_str().into())
                    .map_err(|_| format!("allows the unknown kind `{}`", entry.kind))?,
                path: entry.path.clone(),
                message: entry.message.clone(),
                reason: entry.reason.clone(),
            })
        };
        Ok(Game {
            name: name.into(),
            version,
            surroundings,
            tick_rate: self.tick_rate,
            frame_rates: Vec::new(),
            schema: Schema {
                setup: fields(&self.setup)?,
                input: fields(&self.input)?,
                players: self.players,
                ticks: self.ticks,
            },
            sources: Sources { export: self.export.clone(), ..Sources::default() },
            engines: self.engines.as_ref().map(|engines| engines.iter().map(engine).collect()),
            rules,
            every_tick: self.every_tick,
            score: self.score.clone(),
            authority: self.authority.clone(),
            limits: Limits {
                work: self.limit_work,
                time: Duration::from_millis(self.limit_time_ms),
                memory_bytes: self.limit_memory_bytes,
            },
            // These guard the server, so today's hold for every version.
            receipts: project.game(name).map(|today| today.receipts).unwrap_or_default(),
            leaderboards: project.game(name).map(|it| it.leaderboards.clone()).unwrap_or_default(),
            draws: self.draws.clone().map(|(path, per_tick)| Draws { path, per_tick }),
            allow: self.allow.iter().map(allow).collect::<Result<_, String>>()?,
            must_reach: Vec::new(),
            explore: Hints::default(),
            conditions: None,
            declaration: self.as_written.parse().map_err(|_| "has a malformed `as_written`")?,
        })
    }

    pub fn means_the_same(&self, other: &Self) -> bool {
        *self == Self { as_written: self.as_written.clone(), ..other.clone() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::error::Source;

    #[test]
    fn every_kind_of_declaration_survives_freezing() {
        let text = r#"[game.g]
            js = "g.js"
            build = "make"
            version = 4
            ticks = 9
            tick_rate = 0.1
            players = 2
            ignore = ["a[*].id", '["<script>"]']
            unordered = ["a"]
            floats = "bits"
            compare = "final"
            score = "a[0].score"
            engines = ["quickjs", { engine = "node", name = "old", path = "bin/node", flags = ["--jitless"] }]
            limits = { work = 5000, time = "20ms", memory_mib = 9 }
            draws = { path = "rng.n", per_tick = 3 }
            allow = [{ kind = "mismatch", path = "b", reason = "looks" }]
            setup = { seed = "u64", day = "date", name = "text", twist = ["a", 2, 2.5, 3.0, true] }
            input = { x = { min = -0.3, max = 1.0 }, n = { min = 1, max = 5, default = 2 }, go = { type = "bool", pulse = true }, m = "move", b = { type = "bytes", min = 1, max = 4 }, l = { max = 2, list = { tag = "t", variants = { a = { o = { optional = "u64" } }, b = {} } } }, v = { variants = { a = ["bool", "text"], b = [{ record = {} }] } } }"#;
        let project =
            Project::parse(Source { name: "samerun.toml", text }, "/nowhere".into()).unwrap();
        let game = &project.games[0];
        let stored = serde_json::to_string(&Declaration::freeze(&project, game)).unwrap();
        assert!(!stored.contains("nowhere"));
        let mut thawed = serde_json::from_str::<Declaration>(&stored)
            .unwrap()
            .thaw(&project, "g", 4, game.surroundings)
            .unwrap();
        assert_eq!(thawed.declaration, game.declaration);
        (thawed.sources, thawed.declaration) = (game.sources.clone(), game.declaration.clone());
        assert_eq!(format!("{thawed:?}"), format!("{game:?}"));
    }
}
