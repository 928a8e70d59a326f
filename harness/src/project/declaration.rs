//! From the text of `samerun.toml` to checked games.

mod referee;

use std::path::{Path as FilePath, PathBuf};

use serde::Deserialize;
use toml::Spanned;

use super::fields;
use super::game::{Allow, CSources, Draws, Engine, Game, Limits, RustCrate, Sources};
use super::syntax::{self, Form, Named};
use crate::case::{MAX_PLAYERS, MAX_TICKS, Schema};
use crate::error::{Error, Result, Source};
use crate::event::Kind;
use crate::files::MIB;
use crate::state::{Path, Rules};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    #[serde(default)]
    game: Named<GameTable>,
}

type Text = Spanned<String>;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct GameTable {
    version: Option<u32>,
    ticks: Option<Spanned<u32>>,
    tick_rate: Option<Spanned<f64>>,
    players: Option<Spanned<u16>>,
    setup: Option<fields::Declared>,
    #[serde(default)]
    input: fields::Declared,
    rust: Option<Spanned<Form<Text, RustTable>>>,
    c: Option<Spanned<Form<Text, CTable>>>,
    js: Option<Spanned<Form<Text, toml::Table>>>,
    native: Option<Text>,
    wasm: Option<Text>,
    build: Option<String>,
    #[serde(default)]
    command: Named<Vec<String>>,
    export: Option<String>,
    engines: Option<Vec<Spanned<Form<Text, EngineTable>>>>,
    #[serde(default)]
    ignore: Vec<Path>,
    #[serde(default)]
    unordered: Vec<Path>,
    compare: Option<Compare>,
    floats: Option<Floats>,
    score: Option<Path>,
    authority: Option<String>,
    #[serde(default)]
    limits: LimitsTable,
    draws: Option<Draws>,
    #[serde(default)]
    allow: Vec<Spanned<AllowTable>>,
    #[serde(default)]
    receipts: referee::ReceiptsTable,
    #[serde(default)]
    referee: referee::RefereeTable,
}

#[derive(Deserialize, PartialEq)]
#[serde(rename_all = "kebab-case")]
enum Compare {
    EveryTick,
    Final,
}

#[derive(Deserialize, PartialEq)]
#[serde(rename_all = "kebab-case")]
enum Floats {
    Values,
    Bits,
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
struct RustTable {
    path: String,
    #[serde(default)]
    features: Vec<String>,
    default_features: Option<bool>,
    wasm_target: Option<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct CTable {
    files: Vec<Text>,
    #[serde(default)]
    flags: Vec<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct EngineTable {
    engine: String,
    name: Option<String>,
    path: Option<String>,
    #[serde(default)]
    flags: Vec<String>,
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
struct LimitsTable {
    work: Option<Spanned<u64>>,
    time: Option<Text>,
    memory_mib: Option<Spanned<u64>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct AllowTable {
    kind: Kind,
    path: Option<Path>,
    message: Option<String>,
    reason: String,
}

pub fn games(source: Source<'_>, root: &FilePath) -> Result<Vec<Game>> {
    let file: File =
        toml::from_str(source.text).map_err(|error| syntax::mistake(source, &error))?;
    let tables: toml::Table =
        toml::from_str(source.text).map_err(|error| syntax::mistake(source, &error))?;
    if file.game.0.is_empty() {
        return Err(source.mistake(0..0, "no game is declared; add a `[game.NAME]` table"));
    }
    let reader = Reader { source, root };
    let game = |(name, table): (Text, GameTable)| {
        let declaration = tables["game"][name.get_ref()].as_table().cloned().unwrap_or_default();
        reader.game(name, table, declaration)
    };
    file.game.0.into_iter().map(game).collect()
}

struct Reader<'a> {
    source: Source<'a>,
    root: &'a FilePath,
}

impl Reader<'_> {
    fn refuse<T>(&self, at: &Spanned<T>, message: impl ToString) -> Error {
        self.source.mistake(at.span(), message)
    }

    fn game(&self, name: Text, mut table: GameTable, declaration: toml::Table) -> Result<Game> {
        if name.get_ref().is_empty() {
            return Err(self.refuse(&name, "a game's name is empty"));
        }
        let sources = self.sources(&name, &mut table)?;
        let setup = table.setup.map(|setup| fields::read(self.source, setup, false)).transpose()?;
        let schema = Schema {
            setup: setup.unwrap_or_else(fields::default_setup),
            input: fields::read(self.source, table.input, true)?,
            players: self.within("players", table.players, 1, MAX_PLAYERS)?,
            ticks: self.within("ticks", table.ticks, 1, MAX_TICKS)?.unwrap_or(600),
        };
        let mut rules =
            Rules { signed_zero: table.floats == Some(Floats::Bits), ..Rules::default() };
        table.ignore.iter().for_each(|path| path.with_steps(|steps| rules.mask.ignore(steps)));
        table.unordered.iter().for_each(|path| path.with_steps(|steps| rules.mask.unorder(steps)));
        self.check_referee(table.referee, &schema)?;
        Ok(Game {
            name: name.into_inner(),
            version: table.version.unwrap_or(1),
            tick_rate: self.within("tick_rate", table.tick_rate, 0.001, 1e6)?.unwrap_or(60.0),
            schema,
            sources,
            engines: table.engines.map(|engines| self.engines(engines)).transpose()?,
            rules,
            every_tick: table.compare != Some(Compare::Final),
            score: table.score,
            authority: table.authority,
            limits: self.limits(table.limits)?,
            draws: table.draws,
            allow: table.allow.into_iter().map(|entry| self.allow(entry)).collect::<Result<_>>()?,
            receipts: self.receipt_limits(table.receipts)?,
            declaration,
        })
    }

    fn within<T>(&self, key: &str, value: Option<Spanned<T>>, min: T, max: T) -> Result<Option<T>>
    where
        T: Copy + PartialOrd + std::fmt::Display,
    {
        match value {
            Some(value) if !(min..=max).contains(value.get_ref()) => {
                Err(self.refuse(&value, format!("`{key}` must be from {min} to {max}")))
            }
            value => Ok(value.map(Spanned::into_inner)),
        }
    }

    fn sources(&self, name: &Text, table: &mut GameTable) -> Result<Sources> {
        let is_built_later = table.build.is_some();
        let file = |path: &Text| {
            let absolute = self.root.join(path.get_ref());
            match absolute.canonicalize() {
                Ok(found) => Ok(found),
                Err(_) if is_built_later => Ok(absolute),
                Err(error) => {
                    Err(self.refuse(path, format!("cannot find `{}`: {error}", path.get_ref())))
                }
            }
        };
        let files = |paths: &[Text]| paths.iter().map(file).collect::<Result<Vec<PathBuf>>>();
        let mut sources = Sources {
            build: table.build.take(),
            native: table.native.as_ref().map(file).transpose()?,
            wasm: table.wasm.as_ref().map(file).transpose()?,
            export: table.export.take().unwrap_or_else(|| name.get_ref().clone()),
            ..Sources::default()
        };
        if let Some(rust) = table.rust.take() {
            let span = rust.span();
            let rust = match rust.into_inner() {
                Form::Text(path) => RustTable { path, ..RustTable::default() },
                Form::Table(table) => table,
                Form::List(_) => {
                    return Err(self.source.mistake(span, "`rust` names one crate's folder"));
                }
            };
            let manifest = FilePath::new(&rust.path).join("Cargo.toml");
            file(&Spanned::new(span.clone(), manifest.to_string_lossy().into_owned()))?;
            sources.rust = Some(RustCrate {
                folder: file(&Spanned::new(span, rust.path))?,
                features: rust.features,
                default_features: rust.default_features.unwrap_or(true),
                wasm_target: rust.wasm_target.unwrap_or_else(|| "wasm32-unknown-unknown".into()),
            });
        }
        if let Some(c) = table.c.take() {
            if sources.rust.is_some() {
                return Err(
                    self.refuse(&c, "`c` and `rust` would both make `native` and `wasm`; keep one")
                );
            }
            let span = c.span();
            let (paths, flags) = match c.into_inner() {
                Form::Text(path) => (vec![Spanned::new(span, path)], Vec::new()),
                Form::List(paths) => (paths, Vec::new()),
                Form::Table(table) => (table.files, table.flags),
            };
            sources.c = Some(CSources { files: files(&paths)?, flags });
        }
        if let Some(js) = table.js.take() {
            sources.js = match js.get_ref() {
                Form::Text(path) => files(&[Spanned::new(js.span(), path.clone())])?,
                Form::List(paths) => files(paths)?,
                Form::Table(_) => return Err(self.refuse(&js, "`js` is a file or a list of files")),
            };
        }
        for (runtime, arguments) in std::mem::take(&mut table.command).0 {
            if arguments.is_empty() {
                return Err(self.refuse(&runtime, "a command needs at least a program to run"));
            }
            sources.commands.push((runtime.into_inner(), arguments));
        }
        let compiled = [
            sources.rust.is_some(),
            sources.c.is_some(),
            sources.native.is_some(),
            sources.wasm.is_some(),
        ];
        if !compiled.contains(&true) && sources.js.is_empty() && sources.commands.is_empty() {
            let message = "this game has nothing to run; give it `js`, `rust`, `c`, `native`, `wasm` or a `command`";
            return Err(self.refuse(name, message));
        }
        Ok(sources)
    }

    fn engines(&self, declared: Vec<Spanned<Form<Text, EngineTable>>>) -> Result<Vec<Engine>> {
        let mut engines: Vec<Engine> = Vec::new();
        for entry in declared {
            let span = entry.span();
            let engine = match entry.into_inner() {
                Form::Text(kind) => Engine::plain(&kind),
                Form::Table(table) => Engine {
                    name: table.name.unwrap_or_else(|| table.engine.clone()),
                    kind: table.engine,
                    // A bare name is looked for on PATH, as a shell would.
                    program: table.path.map(|path| {
                        if path.contains('/') { self.root.join(path) } else { path.into() }
                    }),
                    flags: table.flags,
                },
                Form::List(_) => {
                    return Err(self.source.mistake(span, "an engine is a name or a table"));
                }
            };
            if engines.iter().any(|other| other.name == engine.name) {
                let message =
                    format!("two engines are called `{}`; give one a `name`", engine.name);
                return Err(self.source.mistake(span, message));
            }
            engines.push(engine);
        }
        Ok(engines)
    }

    fn limits(&self, table: LimitsTable) -> Result<Limits> {
        let usual = Limits::default();
        let time = table.time.map(|time| {
            let parsed = humantime::parse_duration(time.get_ref()).ok();
            parsed.filter(|time| (1..=3_600_000).contains(&time.as_millis())).ok_or_else(|| {
                self.refuse(&time, "`time` must be a duration from \"1ms\" to \"1h\"")
            })
        });
        Ok(Limits {
            work: self.within("work", table.work, 1000, 1 << 50)?.unwrap_or(usual.work),
            time: time.transpose()?.unwrap_or(usual.time),
            memory_bytes: self
                .within("memory_mib", table.memory_mib, 2, 1 << 16)?
                .map_or(usual.memory_bytes, |mib| mib * MIB),
        })
    }

    fn allow(&self, entry: Spanned<AllowTable>) -> Result<Allow> {
        let AllowTable { kind, path, message, reason } = entry.get_ref();
        if reason.trim().is_empty() {
            return Err(self.refuse(&entry, "an `allow` entry needs a reason"));
        } else if path.is_none() && !matches!(kind, Kind::Crash | Kind::Hang | Kind::Invariant) {
            return Err(
                self.refuse(&entry, format!("an `allow` entry for `{kind}` needs a `path`"))
            );
        }
        Ok(Allow {
            kind: *kind,
            path: path.clone(),
            message: message.clone(),
            reason: reason.clone(),
        })
    }
}
