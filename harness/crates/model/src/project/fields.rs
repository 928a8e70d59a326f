//! The fields under `[game.NAME.setup]` and `[game.NAME.input]`.

use serde::Deserialize;
use serde_json::Value as Json;

use super::syntax::{Form, MISPLACED, Named};
use crate::case::{Domain, Field, MAX_FIELDS, Scalar};
use crate::error::{Result, Source, suggest};

pub type Declared = Named<Form<Json, Table>>;

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Table {
    #[serde(rename = "type")]
    type_name: Option<String>,
    min: Option<toml::Value>,
    max: Option<toml::Value>,
    one_of: Option<Vec<Json>>,
    default: Option<toml::Value>,
    #[serde(default)]
    pulse: bool,
}

const TYPE_NAMES: [&str; 6] = ["bool", "i32", "u32", "u64", "text", "date"];

/// The setup of a game that declares none.
pub fn default_setup() -> Vec<Field> {
    let domain = Domain::Int { min: 0, max: u32::MAX.into() };
    let default = domain.resting_value();
    vec![Field { name: "seed".into(), domain, default, pulse: false, optional: false }]
}

pub fn read(source: Source<'_>, declared: Declared, is_input: bool) -> Result<Vec<Field>> {
    let mut fields = Vec::new();
    for (name, form) in declared.0 {
        let refuse = |problem: String| {
            source.mistake(name.span(), format!("field `{}`: {problem}", name.get_ref()))
        };
        if matches!(&form, Form::List(values) if is_key_of_the_game(name.get_ref(), values)) {
            let advice = "a field of this name is written `{ one_of = [...] }`";
            return Err(refuse(format!("{MISPLACED}; {advice}")));
        }
        let table = match form {
            Form::Text(type_name) => Table { type_name: Some(type_name), ..Table::default() },
            Form::List(values) => Table { one_of: Some(values), ..Table::default() },
            Form::Table(table) => table,
        };
        if fields.len() == MAX_FIELDS {
            return Err(refuse(format!("past the limit of {MAX_FIELDS} fields")));
        } else if table.pulse && !is_input {
            return Err(refuse("only an input can be a pulse".into()));
        }
        let domain = domain(&table).map_err(refuse)?;
        let default = match &table.default {
            None => domain.resting_value(),
            Some(value) => {
                member(&domain, value).map_err(|problem| refuse(format!("`default` {problem}")))?
            }
        };
        let (pulse, optional) = (table.pulse, !is_input && table.default.is_some());
        fields.push(Field { name: name.into_inner(), domain, default, pulse, optional });
    }
    Ok(fields)
}

/// A line added at the end of the file lands in its last table, where these would pass for fields.
fn is_key_of_the_game(name: &str, values: &[Json]) -> bool {
    let is_engine = |value: &Json| value == "quickjs" || value == "node";
    match name {
        "ignore" | "unordered" | "js" => values.iter().all(Json::is_string),
        "allow" => values.iter().any(Json::is_object),
        "engines" => values.iter().any(is_engine),
        _ => false,
    }
}

fn domain(table: &Table) -> Result<Domain, String> {
    let is_float = |bound: &Option<toml::Value>| bound.as_ref().is_some_and(toml::Value::is_float);
    let has_bounds = table.min.is_some() || table.max.is_some();
    let widest = match (&table.type_name, &table.one_of) {
        (None, Some(values)) if !has_bounds => return one_of(values),
        (_, Some(_)) => return Err("`one_of` goes without `type`, `min` and `max`".into()),
        (Some(name), None) => named_type(name)?,
        (None, None) if table.min.is_none() || table.max.is_none() => {
            return Err("needs `type`, `one_of`, or both `min` and `max`".into());
        }
        _ if is_float(&table.min) || is_float(&table.max) => {
            Domain::Float { min: f64::MIN, max: f64::MAX }
        }
        _ => Domain::Int { min: 1 - (1 << 53), max: (1 << 53) - 1 },
    };
    let bound = |key: &str, value: &Option<toml::Value>| {
        let read = |value| member(&widest, value).map_err(|problem| format!("`{key}` {problem}"));
        value.as_ref().map(read).transpose()
    };
    let (low, high) = (bound("min", &table.min)?, bound("max", &table.max)?);
    macro_rules! narrowed {
        ($variant:ident, $min:ident, $max:ident) => {{
            let min = if let Some(Scalar::$variant(low)) = low { low } else { $min };
            let max = if let Some(Scalar::$variant(high)) = high { high } else { $max };
            if min <= max {
                Ok(Domain::$variant { min, max })
            } else {
                Err("`min` is above `max`".into())
            }
        }};
    }
    match widest {
        Domain::Int { min, max } => narrowed!(Int, min, max),
        Domain::Wide { min, max } => narrowed!(Wide, min, max),
        Domain::Float { min, max } => narrowed!(Float, min, max),
        _ if has_bounds => Err("only numbers have `min` and `max`".into()),
        unbounded => Ok(unbounded),
    }
}

fn named_type(name: &str) -> Result<Domain, String> {
    Ok(match name {
        "bool" => Domain::Bool,
        "i32" => Domain::Int { min: i32::MIN.into(), max: i32::MAX.into() },
        "u32" => Domain::Int { min: 0, max: u32::MAX.into() },
        "u64" => Domain::Wide { min: 0, max: u64::MAX },
        "text" => Domain::Text,
        "date" => Domain::Date,
        "f32" | "f64" | "float" => {
            return Err("an analog value is written `{ min = 0.0, max = 1.0 }`".into());
        }
        _ => return Err(format!("unknown type `{name}`; {}", suggest(name, TYPE_NAMES))),
    })
}

fn one_of(values: &[Json]) -> Result<Domain, String> {
    let scalars: Option<Vec<Scalar>> = values.iter().map(Scalar::from_json).collect();
    match scalars {
        Some(scalars) if scalars.is_empty() => Err("the list of allowed values is empty".into()),
        Some(scalars) => Ok(Domain::OneOf(scalars)),
        None => {
            Err("an allowed value must be quoted text, a boolean, or a finite number below 2^53"
                .into())
        }
    }
}

fn member(domain: &Domain, value: &toml::Value) -> Result<Scalar, String> {
    domain.read(&match (domain, value) {
        (_, toml::Value::Float(number)) if !number.is_finite() => {
            return Err("must be finite".into());
        }
        // TOML has exact 64-bit integers and bare dates, which JSON lacks.
        (Domain::Wide { .. }, toml::Value::Integer(number)) => number.to_string().into(),
        (_, toml::Value::Datetime(date)) => date.to_string().into(),
        _ => serde_json::to_value(value).map_err(|error| error.to_string())?,
    })
}
