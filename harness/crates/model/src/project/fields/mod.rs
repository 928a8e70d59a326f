//! The fields under `[game.NAME.setup]` and `[game.NAME.input]`.

mod scalars;

use serde::Deserialize;
use serde_json::Value as Json;
use toml::Spanned;

use self::scalars::{domain, member};
use super::syntax::{Form, MISPLACED, Named};
use crate::case::{
    Domain, Field, FieldValue, MAX_DEPTH, MAX_FIELDS, MAX_ITEMS, MAX_VALUE_SIZE, Nested, Variant,
};
use crate::error::{Error, Result, Source};

pub type Written = Form<Json, Table>;
pub type Declared = Named<Written>;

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
    list: Option<Box<Written>>,
    record: Option<Declared>,
    tuple: Option<Vec<Written>>,
    optional: Option<Box<Written>>,
    variants: Option<Named<Form<Written, Declared>>>,
    tag: Option<String>,
    /// What an input does to a page. These three are taken out before the field is read.
    pub key: Option<Spanned<String>>,
    pub pointer: Option<super::web::PointerPart>,
    pub click: Option<String>,
}

/// The setup of a game that declares none.
pub fn default_setup() -> Vec<Field> {
    vec![Field {
        name: "seed".into(),
        ..Field::unnamed(Domain::Int { min: 0, max: u32::MAX.into() })
    }]
}

pub fn read(source: Source<'_>, declared: Declared, is_input: bool) -> Result<Vec<Field>> {
    let reader = FieldReader { source, is_input, depth: 0 };
    for (name, form) in &declared.0 {
        if matches!(form, Form::List(values) if is_key_of_the_game(name.get_ref(), values)) {
            let advice = "a field of this name is written `{ one_of = [...] }`";
            return Err(reader.refuse(name, format!("{MISPLACED}; {advice}")));
        }
    }
    reader.fields(declared)
}

/// The fields of the struct that a derived declaration describes, or a list of which it does.
pub fn of_struct(written: Written, is_listed: bool) -> Option<Declared> {
    let Form::Table(table) = written else { return None };
    if is_listed { of_struct(*table.list?, false) } else { table.record }
}

#[derive(Clone, Copy)]
struct FieldReader<'a> {
    source: Source<'a>,
    is_input: bool,
    /// 0 for the fields of a setup or an input itself.
    depth: usize,
}

type Name = Spanned<String>;

impl FieldReader<'_> {
    fn refuse(&self, name: &Name, problem: impl std::fmt::Display) -> Error {
        self.source.mistake(name.span(), format!("field `{}`: {problem}", name.get_ref()))
    }

    fn fields(&self, declared: Declared) -> Result<Vec<Field>> {
        let mut fields: Vec<Field> = Vec::new();
        for (name, form) in declared.0 {
            let field = Field { name: name.get_ref().clone(), ..self.field(&name, form)? };
            let is_move = |field: &Field| field.domain == Domain::Move;
            if fields.len() == MAX_FIELDS {
                return Err(self.refuse(&name, format!("past the limit of {MAX_FIELDS} fields")));
            } else if is_move(&field) && fields.iter().any(is_move) {
                return Err(
                    self.refuse(&name, "`moves` gives one list, so there is one move field")
                );
            }
            self.check_nested_name(&name)?;
            fields.push(field);
        }
        Ok(fields)
    }

    fn check_nested_name(&self, name: &Name) -> Result<()> {
        if self.depth > 0 && name.get_ref().starts_with('$') {
            return Err(self.refuse(name, "a nested name cannot start with `$`"));
        }
        Ok(())
    }

    /// A mistake is put at `name`, the nearest one that the field has.
    fn field(&self, name: &Name, form: Written) -> Result<Field> {
        let refuse = |problem: &str| self.refuse(name, problem);
        let mut table = match form {
            Form::Text(type_name) => Table { type_name: Some(type_name), ..Table::default() },
            Form::List(values) => Table { one_of: Some(values), ..Table::default() },
            Form::Table(table) => table,
        };
        if table.key.is_some() || table.pointer.is_some() || table.click.is_some() {
            return Err(refuse("`key`, `pointer` and `click` go on a page's own inputs"));
        }
        let domain = match self.nested(name, &mut table)? {
            Some(nested) if nested.largest_size() > MAX_VALUE_SIZE => {
                return Err(refuse(&format!(
                    "one value could have more than {MAX_VALUE_SIZE} parts; lower a `max`"
                )));
            }
            Some(nested) => Domain::Nested(nested),
            None => domain(&table).map_err(|problem| refuse(&problem))?,
        };
        let (is_move, is_own_input) = (domain == Domain::Move, self.is_input && self.depth == 0);
        if table.pulse && !self.is_input {
            return Err(refuse("only an input can be a pulse"));
        } else if table.pulse && !is_own_input {
            return Err(refuse("`pulse` goes on the input that holds this field"));
        } else if is_move && !is_own_input {
            return Err(refuse("a move is a field of the input itself, and is not nested"));
        } else if is_move && table.default.is_some() {
            return Err(refuse("a move has no `default`; it is null until one is made"));
        }
        let default = match &table.default {
            None => domain.resting_value(),
            Some(value) => {
                member(&domain, value).map_err(|problem| refuse(&format!("`default` {problem}")))?
            }
        };
        let may_be_null = matches!(domain, Domain::Nested(Nested::Optional(_)));
        let optional = !is_own_input && (table.default.is_some() || may_be_null);
        Ok(Field { name: String::new(), domain, default, pulse: table.pulse || is_move, optional })
    }

    fn nested(&self, name: &Name, table: &mut Table) -> Result<Option<Nested>> {
        let refuse = |problem: &str| self.refuse(name, problem);
        let is_bytes = table.type_name.as_deref() == Some("bytes");
        let is_sequence = is_bytes || table.list.is_some();
        let kinds = [
            ("list", table.list.is_some()),
            ("record", table.record.is_some()),
            ("tuple", table.tuple.is_some()),
            ("optional", table.optional.is_some()),
            ("variants", table.variants.is_some()),
            ("type", table.type_name.is_some()),
            ("one_of", table.one_of.is_some()),
            ("min", table.min.is_some() && !is_sequence),
            ("max", table.max.is_some() && !is_sequence),
        ];
        let mut given = kinds.iter().filter(|(_, is_given)| *is_given);
        if table.tag.is_some() && table.variants.is_none() {
            return Err(refuse("`tag` goes with `variants`"));
        } else if !is_bytes && kinds[..5].iter().all(|(_, is_given)| !is_given) {
            return Ok(None);
        } else if let (Some((one, _)), Some((other, _))) = (given.next(), given.next()) {
            return Err(refuse(&format!("`{one}` goes without `{other}`")));
        } else if self.depth == MAX_DEPTH {
            return Err(refuse(&format!("it is nested more than {MAX_DEPTH} deep")));
        }
        let inner = Self { depth: self.depth + 1, ..*self };
        let lengths = |table: &Table| lengths(table).map_err(|problem| refuse(&problem));
        Ok(Some(if let Some(item) = table.list.take() {
            let (min, max) = lengths(table)?;
            Nested::List { item: inner.field(name, *item)?.into(), min, max }
        } else if let Some(declared) = table.record.take() {
            Nested::Record(inner.fields(declared)?)
        } else if let Some(forms) = table.tuple.take() {
            inner.tuple(name, forms)?
        } else if let Some(form) = table.optional.take() {
            Nested::Optional(inner.field(name, *form)?.into())
        } else if let Some(Named(variants)) = table.variants.take() {
            if !(1..=MAX_FIELDS).contains(&variants.len()) {
                return Err(refuse(&format!("there must be from 1 to {MAX_FIELDS} variants")));
            }
            let tag = table.tag.take();
            tag.iter().try_for_each(|tag| {
                inner.check_nested_name(&Spanned::new(name.span(), tag.clone()))
            })?;
            let variant = |(name, form)| inner.variant(name, form, tag.as_deref());
            Nested::Variants {
                variants: variants.into_iter().map(variant).collect::<Result<_>>()?,
                tag,
            }
        } else {
            let (min, max) = lengths(table)?;
            Nested::Bytes { min, max }
        }))
    }

    fn tuple(&self, name: &Name, forms: Vec<Written>) -> Result<Nested> {
        forms
            .into_iter()
            .map(|form| self.field(name, form))
            .collect::<Result<_>>()
            .map(Nested::Tuple)
    }

    fn variant(
        &self,
        name: Name,
        form: Form<Written, Declared>,
        tag: Option<&str>,
    ) -> Result<Variant> {
        self.check_nested_name(&name)?;
        let payload = match form {
            Form::Table(Named(fields)) if fields.is_empty() => None,
            Form::Table(fields) => {
                Some(Form::Table(Table { record: Some(fields), ..Table::default() }))
            }
            Form::List(mut forms) if forms.len() < 2 => forms.pop(),
            Form::List(forms) => {
                Some(Form::Table(Table { tuple: Some(forms), ..Table::default() }))
            }
            Form::Text(_) => {
                return Err(self.refuse(
                    &name,
                    "a variant is a table of fields, such as `{}`, or a list of them",
                ));
            }
        };
        let payload = payload.map(|form| self.field(&name, form)).transpose()?;
        if let (Some(tag), Some(payload)) = (tag, &payload) {
            let Some(Nested::Record(fields)) = payload.domain.nested() else {
                return Err(self.refuse(&name, "with `tag`, a variant's fields need names"));
            };
            if fields.iter().any(|field| field.name == tag) {
                return Err(self
                    .refuse(&name, format!("`{tag}` is the tag, so no field can have that name")));
            }
        }
        Ok(Variant { name: name.into_inner(), payload })
    }
}

/// The least and the most items of a list.
fn lengths(table: &Table) -> Result<(usize, usize), String> {
    let length = |key: &str, value: &toml::Value| match member(
        &Domain::Int { min: 0, max: MAX_ITEMS as i64 },
        value,
    ) {
        Ok(FieldValue::Int(length)) => Ok(length as usize),
        _ => Err(format!("`{key}` is a length, an integer from 0 to {MAX_ITEMS}")),
    };
    let max = length("max", table.max.as_ref().ok_or("needs `max`, its greatest length")?)?;
    match table.min.as_ref().map_or(Ok(0), |min| length("min", min))? {
        min if min <= max => Ok((min, max)),
        _ => Err("`min` is above `max`".into()),
    }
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
