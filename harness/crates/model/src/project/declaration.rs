//! From the text of `samerun.toml` to checked games.

mod referee;
mod sources;
mod web;

use std::path::Path as FilePath;

use serde::Deserialize;
use toml::Spanned;

use self::sources::{CTable, EngineTable, GluedTable, RustTable};
use super::derived::DERIVED;
use super::fields;
use super::game::{Allow, Draws, ForeignTarget, Game, Hints, Limits, Placed};
use super::syntax::{self, Form, Named};
use crate::case::{MAX_PLAYERS, MAX_TICKS, Schema};
use crate::error::{Error, Result, Source};
use crate::event::Kind;
use crate::files::MIB;
use crate::state::{Path, Rules, Step, Target};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    #[serde(default)]
    game: Named<GameTable>,
}

type Text = Spanned<String>;
type Fields = Form<serde::de::IgnoredAny, fields::Declared>;
type Targets = Vec<Spanned<Form<Text, ForeignTarget>>>;
/// Read by [`Reader::count`], whose refusal can name the key and its range.
type Count = Spanned<toml::Value>;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct GameTable {
    version: Option<Count>,
    ticks: Option<Count>,
    tick_rate: Option<Spanned<f64>>,
    players: Option<Count>,
    setup: Option<Fields>,
    input: Option<Fields>,
    rust: Option<Spanned<Form<Text, RustTable>>>,
    c: Option<Spanned<Form<Text, CTable>>>,
    js: Option<Spanned<Form<Text, toml::Table>>>,
    page: Option<Text>,
    state: Option<Text>,
    over: Option<Text>,
    start: Option<Text>,
    pointer_target: Option<Text>,
    dom: Option<Spanned<bool>>,
    seed_random: Option<Text>,
    frame_rates: Option<Spanned<Vec<Spanned<f64>>>>,
    #[serde(default)]
    bundle: web::BundleTable,
    native: Option<Text>,
    wasm: Option<Spanned<Form<Text, GluedTable>>>,
    targets: Option<Spanned<Targets>>,
    data: Option<Vec<Text>>,
    build: Option<String>,
    #[serde(default)]
    command: Named<Vec<String>>,
    export: Option<String>,
    engines: Option<Vec<Spanned<Form<Text, EngineTable>>>>,
    #[serde(default)]
    ignore: Vec<Spanned<Path>>,
    #[serde(default)]
    unordered: Vec<Path>,
    compare: Option<Compare>,
    floats: Option<Floats>,
    score: Option<Spanned<Path>>,
    authority: Option<String>,
    #[serde(default)]
    limits: LimitsTable,
    draws: Option<Spanned<Draws>>,
    #[serde(default)]
    allow: Vec<Spanned<AllowTable>>,
    #[serde(default)]
    must_reach: Vec<Spanned<Target>>,
    #[serde(default)]
    explore: Hints,
    conditions: Option<Vec<Text>>,
    #[serde(default)]
    receipts: referee::ReceiptsTable,
    /// Read apart, since its boards inherit from it.
    #[serde(rename = "referee")]
    _referee: Option<serde::de::IgnoredAny>,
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
struct LimitsTable {
    work: Option<Count>,
    time: Option<Text>,
    memory_mib: Option<Count>,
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
    let placed =
        toml::de::DeTable::parse(source.text).map_err(|it| syntax::mistake(source, &it))?;
    if file.game.0.is_empty() {
        return Err(source.mistake(0..0, "no game is declared; add a `[game.NAME]` table"));
    }
    let reader = TableReader { source, root };
    let game = |(name, table): (Text, GameTable)| {
        let declaration = tables["game"][name.get_ref()].as_table().cloned().unwrap_or_default();
        let keys = placed.get_ref()["game"].get_ref().get(name.get_ref().as_str());
        reader.game(name, table, declaration, keys)
    };
    file.game.0.into_iter().map(game).collect()
}

struct TableReader<'a> {
    source: Source<'a>,
    root: &'a FilePath,
}

impl TableReader<'_> {
    fn refuse<T>(&self, at: &Spanned<T>, message: impl ToString) -> Error {
        self.source.mistake(at.span(), message)
    }

    fn game(
        &self,
        name: Text,
        mut table: GameTable,
        declaration: toml::Table,
        keys: Option<&referee::Placed<'_>>,
    ) -> Result<Game> {
        if name.get_ref().is_empty() {
            return Err(self.refuse(&name, "a game's name is empty"));
        }
        let mut sources = self.sources(&name, &mut table)?;
        let (web_keys, controls) =
            (web::WebKeys::take(&mut table), self.controls(&mut table.input)?);
        let fields = |key: &str, form: Option<Fields>| match form {
            None => Ok(None),
            Some(Form::Table(declared)) => {
                fields::read(self.source, declared, key == "input").map(Some)
            }
            Some(Form::Text(word))
                if word == DERIVED && (sources.rust.is_some() || sources.wasm.is_some()) =>
            {
                Ok(Some(Vec::new()))
            }
            Some(_) => {
                let span = keys
                    .and_then(|keys| keys.get_ref().get(key))
                    .map_or(name.span(), Spanned::span);
                let message =
                    format!("`{key}` must be a table of fields or, for a Rust game, \"{DERIVED}\"");
                Err(self.source.mistake(span, message))
            }
        };
        let schema = Schema {
            setup: fields("setup", table.setup)?.unwrap_or_else(fields::default_setup),
            input: fields("input", table.input)?.unwrap_or_default(),
            players: self.count("players", table.players, 1, MAX_PLAYERS)?,
            ticks: self.count("ticks", table.ticks, 1, MAX_TICKS)?.unwrap_or(600),
        };
        self.add_browser(&mut sources, web_keys, controls, &schema)?;
        let mut rules =
            Rules { signed_zero: table.floats == Some(Floats::Bits), ..Rules::default() };
        for path in &table.ignore {
            if *path.get_ref() == Path::over() {
                return Err(self.refuse(path, "`$over` ends a run, so it cannot be ignored"));
            }
            path.get_ref().with_steps(|steps| rules.mask.ignore(steps));
        }
        let places = table.score.iter().map(|score| (score.span(), score.get_ref()));
        let mut places = places.chain(table.draws.iter().map(|it| (it.span(), &it.get_ref().path)));
        if let Some((span, path)) = places.find(|(_, path)| path.0.contains(&Step::Any)) {
            let message = format!("`{path}` must name one number, so it can have no `*`");
            return Err(self.source.mistake(span, message));
        }
        let is_hidden = |target: &&Spanned<Target>| {
            table.ignore.iter().any(|path| path.get_ref().covers(&target.get_ref().path))
        };
        if let Some(target) = table.must_reach.iter().find(is_hidden) {
            return Err(self.refuse(target, format!("`ignore` hides `{}`", target.get_ref().path)));
        }
        let placed =
            |name: Text| Placed { place: self.source.place(name.span()), name: name.into_inner() };
        table.unordered.iter().for_each(|path| path.with_steps(|steps| rules.mask.unorder(steps)));
        let referee = keys.and_then(|keys| keys.get_ref().get("referee"));
        let is_setup_known = !declaration.get("setup").is_some_and(toml::Value::is_str);
        let leaderboards = self.leaderboards(referee, is_setup_known.then_some(&schema))?;
        Ok(Game {
            name: name.into_inner(),
            version: self.count("version", table.version, 0, u32::MAX)?.unwrap_or(1),
            tick_rate: self.within("tick_rate", table.tick_rate, 0.001, 1e6)?.unwrap_or(60.0),
            frame_rates: self.frame_rates(table.frame_rates)?,
            surroundings: super::Surroundings::CURRENT,
            schema,
            sources,
            engines: table.engines.map(|engines| self.engines(engines)).transpose()?,
            rules,
            every_tick: table.compare != Some(Compare::Final),
            score: table.score.map(Spanned::into_inner),
            authority: table.authority,
            limits: self.limits(table.limits)?,
            draws: table.draws.map(Spanned::into_inner),
            must_reach: table.must_reach.into_iter().map(Spanned::into_inner).collect(),
            explore: table.explore,
            conditions: table.conditions.map(|names| names.into_iter().map(placed).collect()),
            allow: table.allow.into_iter().map(|entry| self.allow(entry)).collect::<Result<_>>()?,
            receipts: self.receipt_limits(table.receipts)?,
            leaderboards,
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

    /// A whole number however it is spelled: `3600`, `3_600`, `3600.0` or `3.6e3`.
    fn count<T>(&self, key: &str, value: Option<Count>, min: T, max: T) -> Result<Option<T>>
    where
        T: Copy + PartialOrd + std::fmt::Display + TryFrom<i64>,
    {
        let read = |value: Count| {
            let whole = match value.get_ref() {
                toml::Value::Float(number) if number.fract() == 0.0 => Some(*number as i64),
                other => other.as_integer(),
            };
            let number = whole.and_then(|whole| T::try_from(whole).ok());
            number.filter(|number| (min..=max).contains(number)).ok_or_else(|| {
                let quotes = if value.get_ref().is_str() { ", without quotes" } else { "" };
                self.refuse(
                    &value,
                    format!("`{key}` must be an integer from {min} to {max}{quotes}"),
                )
            })
        };
        value.map(read).transpose()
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
            work: self.count("work", table.work, 1000, 1 << 50)?.unwrap_or(usual.work),
            time: time.transpose()?.unwrap_or(usual.time),
            memory_bytes: self
                .count("memory_mib", table.memory_mib, 2, 1 << 16)?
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
