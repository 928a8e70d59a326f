//! The fields that are not made of others.

use serde_json::Value as Json;

use super::Table;
use crate::case::{Domain, FieldValue, MAX_SAFE_INTEGER};
use crate::error::suggest;

const TYPE_NAMES: [&str; 8] = ["bool", "i32", "u32", "u64", "text", "date", "bytes", "move"];

pub fn domain(table: &Table) -> Result<Domain, String> {
    let is_float = |bound: &Option<toml::Value>| bound.as_ref().is_some_and(toml::Value::is_float);
    let has_bounds = table.min.is_some() || table.max.is_some();
    let widest = match (&table.type_name, &table.one_of) {
        (None, Some(values)) if !has_bounds => return one_of(values),
        (_, Some(_)) => return Err("`one_of` goes without `type`, `min` and `max`".into()),
        (Some(name), None) => named_type(name)?,
        (None, None) if table.min.is_none() || table.max.is_none() => {
            return Err(
                "needs `type`, `one_of`, `list`, `record`, `variants`, or both `min` and `max`"
                    .into(),
            );
        }
        _ if is_float(&table.min) || is_float(&table.max) => {
            Domain::Float { min: f64::MIN, max: f64::MAX }
        }
        _ => Domain::Int { min: -MAX_SAFE_INTEGER, max: MAX_SAFE_INTEGER },
    };
    let bound = |key: &str, value: &Option<toml::Value>| {
        let read = |value| member(&widest, value).map_err(|problem| format!("`{key}` {problem}"));
        value.as_ref().map(read).transpose()
    };
    let (low, high) = (bound("min", &table.min)?, bound("max", &table.max)?);
    macro_rules! narrowed {
        ($variant:ident, $min:ident, $max:ident) => {{
            let min = if let Some(FieldValue::$variant(low)) = low { low } else { $min };
            let max = if let Some(FieldValue::$variant(high)) = high { high } else { $max };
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
        "move" => Domain::Move,
        "f32" | "f64" | "float" => {
            return Err("an analog value is written `{ min = 0.0, max = 1.0 }`".into());
        }
        _ => return Err(format!("unknown type `{name}`; {}", suggest(name, TYPE_NAMES))),
    })
}

fn one_of(values: &[Json]) -> Result<Domain, String> {
    let scalars: Option<Vec<FieldValue>> = values.iter().map(FieldValue::from_json).collect();
    match scalars {
        Some(scalars) if scalars.is_empty() => Err("the list of allowed values is empty".into()),
        Some(scalars) => Ok(Domain::OneOf(scalars)),
        None => {
            Err("an allowed value must be quoted text, a boolean, or a finite number below 2^53"
                .into())
        }
    }
}

pub fn member(domain: &Domain, value: &toml::Value) -> Result<FieldValue, String> {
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
