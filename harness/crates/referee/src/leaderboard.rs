//! A leaderboard: its settings, and the setups that it hands out.

use jiff::civil::Date;
use serde_json::{Map, Value as Json};

use crate::case::{Domain, Field, FieldValue, Schema};
use crate::error::{Error, Result};
use crate::project::Game;
use crate::project::leaderboard::{LeaderboardKind, Settings};

pub struct Leaderboard {
    /// As it is declared today.
    pub game: Game,
    pub name: String,
    pub settings: Settings,
    /// The current version and those whose runs are still taken.
    pub versions: Vec<u32>,
}

/// What the seed of a run is made from.
#[derive(Clone, Copy)]
pub enum Seed<'a> {
    Random(u64),
    Day(Date),
    Level(&'a Json),
}

impl Leaderboard {
    pub fn all_of(game: &Game, released: &[u32]) -> Result<Vec<Self>> {
        let board = |(name, settings): &(String, Settings)| {
            Self::new(game, name, settings.clone(), released).map_err(|why| {
                Error::Refused(format!("board `{name}` of {} in samerun.toml: {why}", game.name))
            })
        };
        game.leaderboards.iter().map(board).collect()
    }

    fn new(game: &Game, name: &str, settings: Settings, released: &[u32]) -> Result<Self, String> {
        let previous = released.iter().copied().rfind(|version| *version < game.version);
        let mut versions = settings.accepted_versions.clone().unwrap_or(Vec::from_iter(previous));
        versions.retain(|version| *version != game.version);
        if let Some(version) = versions.iter().find(|version| !released.contains(version)) {
            return Err(format!("`accepted_versions` has {version}, which is not released"));
        } else if settings.offline && settings.kind == LeaderboardKind::Open {
            return Err(
                "only a daily or a level can be `offline`, as no other seed is known".into()
            );
        }
        versions.push(game.version);
        let board = Self { game: game.clone(), name: name.into(), settings, versions };
        let field = board.seed_field(&game.schema).map(|position| &game.schema.setup[position]);
        let first_level = match field {
            Some(field) if board.settings.setup.contains_key(&field.name) => {
                return Err(format!("`setup` fixes `{}`, which is the seed", field.name));
            }
            Some(field) => field.default.to_json(),
            None if board.settings.kind == LeaderboardKind::Level => {
                return Err("`seed` must name the setup field that holds the level".into());
            }
            None => Json::Null,
        };
        board.setup(&game.schema, Seed::Level(&first_level))?;
        Ok(board)
    }

    /// The position of the setup field that the server fills in, if there is one.
    pub fn seed_field(&self, schema: &Schema) -> Option<usize> {
        let find = |is_it: &dyn Fn(&Field) -> bool| {
            let is_free = |field: &Field| !self.settings.setup.contains_key(&field.name);
            schema.setup.iter().position(|field| is_free(field) && is_it(field))
        };
        if let Some(name) = &self.settings.seed {
            return schema.setup.iter().position(|field| field.name == *name);
        }
        let suits_kind = |field: &Field| match self.settings.kind {
            LeaderboardKind::Open => false,
            LeaderboardKind::Daily => field.domain == Domain::Date,
            LeaderboardKind::Level => field.name == "level",
        };
        find(&suits_kind).or_else(|| find(&|field| field.name == "seed")).or_else(|| {
            find(&|field| {
                field.domain.is_scalar() && !matches!(field.domain, Domain::Bool | Domain::OneOf(_))
            })
        })
    }

    /// The setup of a run under one version's schema.
    pub fn setup(&self, schema: &Schema, seed: Seed<'_>) -> Result<Vec<FieldValue>, String> {
        let seed_field = self.seed_field(schema);
        let value = |(position, field): (usize, &Field)| {
            let given = match seed {
                _ if Some(position) != seed_field => self.settings.fixed_value(field),
                Seed::Level(level) => level.clone(),
                Seed::Random(bits) => return Ok(pick(&field.domain, bits)),
                Seed::Day(day) if matches!(field.domain, Domain::Text | Domain::Date) => {
                    day.to_string().into()
                }
                Seed::Day(day) => return Ok(pick(&field.domain, fnv1a(&day.to_string()).into())),
            };
            field.domain.read(&given).map_err(|problem| format!("`{}` {problem}", field.name))
        };
        schema.setup.iter().enumerate().map(value).collect()
    }

    /// The level that a setup plays, as a period's name.
    pub fn level_of(&self, schema: &Schema, setup: &[FieldValue]) -> Option<String> {
        self.seed_field(schema).map(|position| match setup[position].to_json() {
            Json::String(text) => text,
            other => other.to_string(),
        })
    }
}

pub fn setup_json(schema: &Schema, setup: &[FieldValue]) -> Json {
    let members = schema.setup.iter().zip(setup);
    members
        .map(|(field, value)| (field.name.clone(), value.to_json()))
        .collect::<Map<_, _>>()
        .into()
}

/// A member of a domain. Clients that play offline copy this, so it must never change.
fn pick(domain: &Domain, bits: u64) -> FieldValue {
    let up_to = |most: u64| most.checked_add(1).map_or(bits, |count| bits % count);
    match domain {
        Domain::Bool => FieldValue::Bool(up_to(1) == 1),
        Domain::Int { min, max } => FieldValue::Int(min + up_to(max.abs_diff(*min)) as i64),
        Domain::Wide { min, max } => FieldValue::Wide(min + up_to(max - min)),
        Domain::Float { min, max } => {
            let share = f64::from(bits as u32) / 2f64.powi(32);
            FieldValue::Float((min * (1.0 - share) + max * share).clamp(*min, *max) + 0.0)
        }
        Domain::Text => FieldValue::Text(format!("{bits:016x}")),
        Domain::Date => {
            let days = jiff::Span::new().days(up_to(36_524) as i64);
            FieldValue::Text(jiff::civil::date(2000, 1, 1).saturating_add(days).to_string())
        }
        Domain::OneOf(values) => values[up_to(values.len() as u64 - 1) as usize].clone(),
        Domain::Nested(nested) => {
            // Each part takes the next word of SplitMix64.
            let mut state = bits;
            let mut next = || {
                state = state.wrapping_add(0x9e37_79b9_7f4a_7c15);
                let word = (state ^ state >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
                let word = (word ^ word >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
                word ^ word >> 31
            };
            let (least, most) = nested.shapes();
            let shape = if nested.is_sequence() {
                most
            } else {
                least + up_to((most - least) as u64) as usize
            };
            nested.join(
                shape,
                nested.fields(shape).iter().map(|part| pick(&part.domain, next())).collect(),
            )
        }
        Domain::Move => FieldValue::Null,
    }
}

fn fnv1a(text: &str) -> u32 {
    let mix = |hash: u32, unit: u16| (hash ^ u32::from(unit)).wrapping_mul(16_777_619);
    text.encode_utf16().fold(2_166_136_261, mix)
}
