//! A field of a setup or an input as a manifest holds it.

use serde::{Deserialize, Serialize};
use serde_json::Value as Json;

use crate::case::{Domain, Field, FieldValue, MAX_VALUE_SIZE, Nested, Variant};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct StoredField {
    pub name: String,
    #[serde(flatten)]
    values: StoredDomain,
    default: Json,
    pulse: bool,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    optional: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum StoredDomain {
    Bool,
    Integer { min: i64, max: i64 },
    U64 { min: String, max: String },
    Float { min: f64, max: f64 },
    Text,
    Date,
    OneOf { values: Vec<Json> },
    List { item: Box<StoredField>, min: usize, max: usize },
    Bytes { min: usize, max: usize },
    Record { fields: Vec<StoredField> },
    Tuple { fields: Vec<StoredField> },
    Optional { field: Box<StoredField> },
    Variants { tag: Option<String>, variants: Vec<(String, Option<StoredField>)> },
    Move,
}

impl StoredField {
    pub fn freeze(field: &Field) -> Self {
        let values = match field.domain {
            Domain::Bool => StoredDomain::Bool,
            Domain::Int { min, max } => StoredDomain::Integer { min, max },
            Domain::Wide { min, max } => {
                StoredDomain::U64 { min: min.to_string(), max: max.to_string() }
            }
            Domain::Float { min, max } => StoredDomain::Float { min, max },
            Domain::Text => StoredDomain::Text,
            Domain::Date => StoredDomain::Date,
            Domain::OneOf(ref values) => {
                StoredDomain::OneOf { values: values.iter().map(FieldValue::to_json).collect() }
            }
            Domain::Nested(ref nested) => freeze_nested(nested),
            Domain::Move => StoredDomain::Move,
        };
        Self {
            name: field.name.clone(),
            values,
            default: field.default.to_json(),
            pulse: field.pulse,
            optional: field.optional,
        }
    }

    pub fn thaw(&self) -> Option<Field> {
        let all = |fields: &[Self]| fields.iter().map(Self::thaw).collect::<Option<Vec<_>>>();
        let domain = match &self.values {
            StoredDomain::Bool => Domain::Bool,
            &StoredDomain::Integer { min, max } => Domain::Int { min, max },
            StoredDomain::U64 { min, max } => {
                Domain::Wide { min: min.parse().ok()?, max: max.parse().ok()? }
            }
            &StoredDomain::Float { min, max } => Domain::Float { min, max },
            StoredDomain::Text => Domain::Text,
            StoredDomain::Date => Domain::Date,
            StoredDomain::OneOf { values } => {
                Domain::OneOf(values.iter().map(FieldValue::from_json).collect::<Option<_>>()?)
            }
            &StoredDomain::List { ref item, min, max } => {
                Domain::Nested(Nested::List { item: item.thaw()?.into(), min, max })
            }
            &StoredDomain::Bytes { min, max } => Domain::Nested(Nested::Bytes { min, max }),
            StoredDomain::Record { fields } => Domain::Nested(Nested::Record(all(fields)?)),
            StoredDomain::Tuple { fields } => Domain::Nested(Nested::Tuple(all(fields)?)),
            StoredDomain::Optional { field } => {
                Domain::Nested(Nested::Optional(field.thaw()?.into()))
            }
            StoredDomain::Variants { tag, variants } => {
                let variant = |(name, payload): &(String, Option<Self>)| {
                    let payload =
                        payload.as_ref().map_or(Some(None), |own| own.thaw().map(Some))?;
                    Some(Variant { name: name.clone(), payload })
                };
                let variants = variants.iter().map(variant).collect::<Option<_>>()?;
                Domain::Nested(Nested::Variants { tag: tag.clone(), variants })
            }
            StoredDomain::Move => Domain::Move,
        };
        if domain.nested().is_some_and(|nested| nested.largest_size() > MAX_VALUE_SIZE) {
            return None;
        }
        let default = domain.read(&self.default).ok()?;
        Some(Field {
            name: self.name.clone(),
            domain,
            default,
            pulse: self.pulse,
            optional: self.optional,
        })
    }
}

fn freeze_nested(nested: &Nested) -> StoredDomain {
    let all = |fields: &[Field]| fields.iter().map(StoredField::freeze).collect();
    match nested {
        &Nested::List { ref item, min, max } => {
            StoredDomain::List { item: StoredField::freeze(item).into(), min, max }
        }
        &Nested::Bytes { min, max } => StoredDomain::Bytes { min, max },
        Nested::Record(fields) => StoredDomain::Record { fields: all(fields) },
        Nested::Tuple(fields) => StoredDomain::Tuple { fields: all(fields) },
        Nested::Optional(field) => {
            StoredDomain::Optional { field: StoredField::freeze(field).into() }
        }
        Nested::Variants { tag, variants } => {
            let variant = |Variant { name, payload }: &Variant| {
                (name.clone(), payload.as_ref().map(StoredField::freeze))
            };
            StoredDomain::Variants {
                tag: tag.clone(),
                variants: variants.iter().map(variant).collect(),
            }
        }
    }
}
