//! Fields that are made of other fields.

use std::fmt;
use std::sync::LazyLock;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value as Json};

use super::field::Misfit;
use super::{Domain, Field, FieldValue};
use crate::error::suggest;
use crate::state::Step;

static BYTE: LazyLock<Field> = LazyLock::new(|| Field::unnamed(Domain::Int { min: 0, max: 255 }));

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Nested {
    List {
        item: Box<Field>,
        min: usize,
        max: usize,
    },
    Bytes {
        min: usize,
        max: usize,
    },
    Record(Vec<Field>),
    /// A list in which each place has its own field.
    Tuple(Vec<Field>),
    /// Null, or a value.
    Optional(Box<Field>),
    /// With a `tag`, each payload is a record.
    Variants {
        tag: Option<String>,
        variants: Vec<Variant>,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Variant {
    pub name: String,
    pub payload: Option<Field>,
}

/// What is chosen about a nested value before its parts are: a list's length, a variant's position,
/// or 1 for an optional value that is there.
pub type Shape = usize;

impl Nested {
    /// The least and the greatest shape.
    pub fn shapes(&self) -> (Shape, Shape) {
        match self {
            Self::List { min, max, .. } | Self::Bytes { min, max } => (*min, *max),
            Self::Record(_) | Self::Tuple(_) => (0, 0),
            Self::Optional(_) => (0, 1),
            Self::Variants { variants, .. } => (0, variants.len().saturating_sub(1)),
        }
    }

    pub fn is_sequence(&self) -> bool {
        matches!(self, Self::List { .. } | Self::Bytes { .. })
    }

    /// The field of each part of a value of this shape.
    pub fn fields(&self, shape: Shape) -> Vec<&Field> {
        match self {
            Self::List { item, .. } | Self::Optional(item) => vec![item; shape],
            Self::Bytes { .. } => vec![&BYTE; shape],
            Self::Record(fields) | Self::Tuple(fields) => fields.iter().collect(),
            Self::Variants { variants, .. } => variants[shape].payload.iter().collect(),
        }
    }

    /// The value of this shape whose parts all rest.
    pub fn resting(&self, shape: Shape) -> FieldValue {
        self.join(shape, self.fields(shape).iter().map(|field| field.default.clone()).collect())
    }

    /// The most values that one can be made of.
    pub fn largest_size(&self) -> usize {
        let of = |field: &Field| field.domain.nested().map_or(1, Self::largest_size);
        let parts = match self {
            Self::List { item, max, .. } => of(item).saturating_mul(*max),
            Self::Bytes { max, .. } => *max,
            Self::Optional(field) => of(field),
            Self::Record(fields) | Self::Tuple(fields) => {
                fields.iter().map(of).fold(0, usize::saturating_add)
            }
            Self::Variants { variants, .. } => {
                variants.iter().flat_map(|variant| &variant.payload).map(of).max().unwrap_or(0)
            }
        };
        parts.saturating_add(1)
    }

    /// Makes a value of one part for each of [`fields`](Self::fields).
    pub fn join(&self, shape: Shape, mut parts: Vec<FieldValue>) -> FieldValue {
        match self {
            Self::List { .. } | Self::Tuple(_) => FieldValue::List(parts),
            Self::Bytes { .. } => {
                let byte = |part| if let FieldValue::Int(byte) = part { byte as u8 } else { 0 };
                FieldValue::Bytes(parts.into_iter().map(byte).collect())
            }
            Self::Record(fields) => {
                FieldValue::Record(fields.iter().map(|own| own.name.clone()).zip(parts).collect())
            }
            Self::Optional(_) => parts.pop().unwrap_or(FieldValue::Null),
            Self::Variants { tag, variants } => {
                let name = variants[shape].name.clone();
                match (tag, parts.pop()) {
                    (None, None) => FieldValue::Text(name),
                    (None, Some(payload)) => FieldValue::Record(vec![(name, payload)]),
                    (Some(tag), payload) => {
                        let mut members = vec![(tag.clone(), FieldValue::Text(name))];
                        if let Some(FieldValue::Record(own)) = payload {
                            members.extend(own);
                        }
                        FieldValue::Record(members)
                    }
                }
            }
        }
    }

    /// Undoes [`join`](Self::join).
    pub fn split(&self, value: &FieldValue) -> (Shape, Vec<FieldValue>) {
        match (self, value) {
            (Self::Optional(_), FieldValue::Null) => (0, Vec::new()),
            (Self::Optional(_), _) => (1, vec![value.clone()]),
            (Self::Variants { tag, variants }, _) => {
                let (name, payload) = match value {
                    FieldValue::Record(members) => match &members[0] {
                        (_, FieldValue::Text(name)) if tag.is_some() => {
                            (name, FieldValue::Record(members[1..].into()))
                        }
                        (name, payload) => (name, payload.clone()),
                    },
                    FieldValue::Text(name) => (name, FieldValue::Null),
                    _ => unreachable!("a variant is text or a record"),
                };
                let shape = variants.iter().position(|own| own.name == *name).unwrap_or_default();
                (shape, variants[shape].payload.iter().map(|_| payload.clone()).collect())
            }
            (_, FieldValue::List(items)) => (items.len().min(self.shapes().1), items.clone()),
            (_, FieldValue::Bytes(bytes)) => {
                (bytes.len(), bytes.iter().map(|byte| FieldValue::Int((*byte).into())).collect())
            }
            (_, FieldValue::Record(members)) => {
                (0, members.iter().map(|(_, value)| value.clone()).collect())
            }
            _ => unreachable!("a nested field has no other values"),
        }
    }

    pub(super) fn read(&self, json: &Json) -> Result<FieldValue, Misfit> {
        let items = |shape: Shape, items: &[Json]| {
            let item = |(at, (field, json)): (usize, (&Field, &Json))| {
                field.domain.fit(json).map_err(|misfit| misfit.within(Step::Index(at)))
            };
            let parts = self.fields(shape).into_iter().zip(items).enumerate().map(item);
            Ok(self.join(shape, parts.collect::<Result<_, _>>()?))
        };
        let (least, most) = self.shapes();
        match (self, json) {
            (Self::List { .. } | Self::Bytes { .. }, Json::Array(own))
                if (least..=most).contains(&own.len()) =>
            {
                items(own.len(), own)
            }
            (Self::Tuple(fields), Json::Array(own)) if own.len() == fields.len() => items(0, own),
            (Self::Bytes { .. }, Json::String(digits)) => hex::decode(digits)
                .ok()
                .filter(|bytes| (least..=most).contains(&bytes.len()))
                .map(FieldValue::Bytes)
                .ok_or_else(|| Misfit::new(self, json)),
            (Self::Record(fields), Json::Object(members)) => read_record(fields, members),
            (Self::Optional(_), Json::Null) => Ok(FieldValue::Null),
            (Self::Optional(field), _) => field.domain.fit(json),
            (Self::Variants { tag, variants }, _) => {
                self.read_variant(tag.as_ref(), variants, json)
            }
            _ => Err(Misfit::new(self, json)),
        }
    }

    fn read_variant(
        &self,
        tag: Option<&String>,
        variants: &[Variant],
        json: &Json,
    ) -> Result<FieldValue, Misfit> {
        let (name, payload) = match (tag, json) {
            (None, Json::String(name)) => (name.clone(), Map::new().into()),
            (None, Json::Object(members)) if members.len() == 1 => {
                members.clone().into_iter().next().unwrap_or_default()
            }
            (Some(tag), Json::Object(members)) => {
                let mut members = members.clone();
                let Some(Json::String(name)) = members.shift_remove(tag) else {
                    return Err(Misfit::saying(format!("lacks its variant's name, under `{tag}`")));
                };
                (name, members.into())
            }
            _ => return Err(Misfit::new(self, json)),
        };
        let shape = variants.iter().position(|variant| variant.name == name).ok_or_else(|| {
            let advice = suggest(&name, variants.iter().map(|variant| variant.name.as_str()));
            Misfit::saying(format!("has no variant `{name:.60}`; {advice}"))
        })?;
        let parts = match (&variants[shape].payload, &payload) {
            (Some(field), _) => field.domain.fit(&payload).map(|part| vec![part]),
            (None, Json::Object(members)) => read_record(&[], members).map(|_| Vec::new()),
            (None, Json::Null) => Ok(Vec::new()),
            (None, _) => Err(Misfit::new(&"empty", &payload)),
        };
        let place = |misfit: Misfit| match tag {
            None => misfit.within(Step::Key(name.clone())),
            Some(_) => misfit,
        };
        Ok(self.join(shape, parts.map_err(place)?))
    }
}

fn read_record(fields: &[Field], members: &Map<String, Json>) -> Result<FieldValue, Misfit> {
    if let Some(name) = members.keys().find(|name| fields.iter().all(|own| own.name != **name)) {
        let advice = suggest(name, fields.iter().map(|field| field.name.as_str()));
        return Err(Misfit::saying(format!("has no field `{name:.60}`; {advice}")));
    }
    let member = |Field { name, domain, default, optional, .. }: &Field| {
        let value = match members.get(name) {
            Some(json) => domain.fit(json).map_err(|own| own.within(Step::Key(name.clone())))?,
            None if *optional => default.clone(),
            None => return Err(Misfit::saying(format!("lacks `{name}`, which is {domain}"))),
        };
        Ok((name.clone(), value))
    };
    fields.iter().map(member).collect::<Result<_, _>>().map(FieldValue::Record)
}

/// It tells any two apart, since `gate` compares declarations by it.
impl fmt::Display for Nested {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let how_many = match self.shapes() {
            (0, most) => format!("at most {most}"),
            (least, most) if least == most => most.to_string(),
            (least, most) => format!("{least} to {most}"),
        };
        let listed = |texts: Vec<String>| texts.join("; ");
        match self {
            Self::List { item, .. } => write!(f, "a list of {how_many}, each {}", item.domain),
            Self::Bytes { .. } => write!(f, "{how_many} bytes, in hexadecimal or as a list"),
            Self::Record(fields) => {
                let members = fields.iter().map(|own| format!("{}: {}", own.name, own.domain));
                write!(f, "{{{}}}", listed(members.collect()))
            }
            Self::Tuple(fields) => {
                write!(f, "[{}]", listed(fields.iter().map(|own| own.domain.to_string()).collect()))
            }
            Self::Optional(field) => write!(f, "null or {}", field.domain),
            Self::Variants { tag, variants } => {
                let variant = |Variant { name, payload }: &Variant| match payload {
                    Some(field) => format!("{name} with {}", field.domain),
                    None => name.clone(),
                };
                let tag = tag.as_ref().map(|tag| format!(" named by `{tag}`")).unwrap_or_default();
                write!(f, "a variant{tag} ({})", listed(variants.iter().map(variant).collect()))
            }
        }
    }
}
