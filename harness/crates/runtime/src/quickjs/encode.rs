//! From a QuickJS value to the SDK's encoding.
//!
//! Numbers, text, arrays and plain objects are read here. For every other kind of object,
//! `js/values.js` decides what it is compared as, so that all engines decide alike.

use samerun_sdk::digest::Mask;
use samerun_sdk::encoding::{MAX_DEPTH, Writer, tag};

use super::context::{Class, Context, Kept, Threw, Type, Value};
use crate::state::{MAX_STATE_BYTES, Step};

/// Why a value cannot be encoded.
pub enum Problem {
    Threw,
    TooLarge,
    /// What stands at a path, whose steps are innermost first, and is no data.
    Opaque(String, Vec<Step>),
}

impl From<Threw> for Problem {
    fn from(Threw: Threw) -> Self {
        Self::Threw
    }
}

impl Problem {
    #[cold]
    fn within(mut self, step: impl FnOnce() -> Step) -> Self {
        if let Self::Opaque(_, steps) = &mut self {
            steps.push(step());
        }
        self
    }
}

pub struct Encoder {
    pub out: Vec<u8>,
    /// `__samerun.unwrap`.
    unwrap: Kept,
    object_class: Class,
    array_class: Class,
    /// Each key's text by its atom, for the first few thousand atoms.
    keys: Vec<Option<Box<[u8]>>>,
    /// The objects that are being written, outermost first.
    open: Vec<usize>,
}

const CACHED_ATOMS: usize = 1 << 16;

impl Encoder {
    pub fn new(context: &Context) -> Result<Self, Threw> {
        Ok(Self {
            out: Vec::new(),
            unwrap: context.keep(context.global(c"__samerun")?.get(c"unwrap")?)?,
            object_class: context.json("{}")?.class(),
            array_class: context.json("[]")?.class(),
            keys: Vec::new(),
            open: Vec::new(),
        })
    }

    pub fn encode(
        &mut self,
        context: &Context,
        value: &Value<'_>,
        mask: Option<&Mask>,
    ) -> Result<(), Problem> {
        self.out.clear();
        self.open.clear();
        self.value(context, value, mask)
    }

    #[inline(always)]
    fn value(
        &mut self,
        context: &Context,
        value: &Value<'_>,
        mask: Option<&Mask>,
    ) -> Result<(), Problem> {
        let mut out = Writer(&mut self.out);
        match value.kind() {
            _ if mask.is_some_and(Mask::is_ignored) => out.tag(tag::NULL),
            Type::Int(number) => out.integer(number.into()),
            Type::Float(number) => out.float(number),
            Type::Bool(flag) => out.bool(flag),
            Type::Nothing => out.tag(tag::NULL),
            Type::Text => value.with_text(|text| out.text(text))?,
            Type::BigInt => out.big(&value.string()?),
            Type::Symbol => return Err(opaque("a symbol")),
            Type::Object => return self.object(context, value, mask),
        }
        Ok(())
    }

    fn object(
        &mut self,
        context: &Context,
        object: &Value<'_>,
        mask: Option<&Mask>,
    ) -> Result<(), Problem> {
        if self.open.contains(&object.address()) {
            return Err(opaque("a cycle"));
        } else if self.open.len() == MAX_DEPTH {
            return Err(opaque(&format!("nesting past the limit of {MAX_DEPTH}")));
        }
        self.open.push(object.address());
        let class = object.class();
        if class == self.array_class {
            self.list(context, object, mask)?;
        } else if class != self.object_class || !self.record(context, object, mask, false)? {
            self.unusual(context, object, mask)?;
        }
        self.open.pop();
        Ok(())
    }

    fn list(
        &mut self,
        context: &Context,
        list: &Value<'_>,
        mask: Option<&Mask>,
    ) -> Result<(), Problem> {
        self.out.push(tag::LIST);
        for index in 0..list.length()? {
            let item_mask = mask.and_then(|mask| mask.at_index(index as usize));
            let written = self.value(context, &list.item(index)?, item_mask);
            written.map_err(|problem| problem.within(|| Step::Index(index as usize)))?;
            self.check_size()?;
        }
        self.out.push(tag::END);
        Ok(())
    }

    /// Writes an object's fields. One with none is written only if `may_be_empty`.
    fn record(
        &mut self,
        context: &Context,
        object: &Value<'_>,
        mask: Option<&Mask>,
        may_be_empty: bool,
    ) -> Result<bool, Problem> {
        let keys = object.keys()?;
        if keys.iter().len() == 0 && !may_be_empty {
            return Ok(false);
        }
        self.out.push(tag::RECORD);
        for key in keys.iter() {
            let atom = key.atom as usize;
            if atom < CACHED_ATOMS && self.keys.get(atom).is_none_or(Option::is_none) {
                self.keys.resize(self.keys.len().max(atom + 1), None);
                self.keys[atom] = Some(keys.text(key)?.into());
                keys.pin(key);
            }
            let uncached;
            let text: &[u8] = match self.keys.get(atom) {
                Some(Some(text)) => text,
                _ => {
                    uncached = keys.text(key)?;
                    &uncached
                }
            };
            let field_mask = mask.and_then(|mask| mask.at_key(text));
            Writer(&mut self.out).text(text);
            if field_mask.is_some_and(Mask::is_ignored) {
                self.out.push(tag::NULL);
            } else {
                let written = self.value(context, &object.property(key)?, field_mask);
                written.map_err(|problem| {
                    problem.within(|| key_step(&keys.text(key).unwrap_or_default()))
                })?;
            }
        }
        self.out.push(tag::END);
        self.check_size().map(|()| true)
    }

    /// `unwrap` gives a pair: a word for what the object is compared as, and the value to read.
    fn unusual(
        &mut self,
        context: &Context,
        object: &Value<'_>,
        mask: Option<&Mask>,
    ) -> Result<(), Problem> {
        let pair = context.call(self.unwrap, [object])?;
        let contents = pair.item(1)?;
        match pair.item(0)?.string()?.as_str() {
            "list" => self.list(context, &contents, mask),
            "record" => self.record(context, &contents, mask, true).map(drop),
            "map" => self.map(context, &contents, mask),
            "scalar" => self.value(context, &contents, mask),
            _ => Err(opaque(&contents.string()?)),
        }
    }

    /// `entries` has each key, as text, and then its value.
    fn map(
        &mut self,
        context: &Context,
        entries: &Value<'_>,
        mask: Option<&Mask>,
    ) -> Result<(), Problem> {
        self.out.push(tag::MAP);
        for index in (0..entries.length()?).step_by(2) {
            let key = entries.item(index)?.with_text(<[u8]>::to_vec)?;
            Writer(&mut self.out).text(&key);
            let written = self.value(
                context,
                &entries.item(index + 1)?,
                mask.and_then(|mask| mask.at_key(&key)),
            );
            written.map_err(|problem| problem.within(|| key_step(&key)))?;
        }
        self.out.push(tag::END);
        self.check_size()
    }

    #[inline]
    fn check_size(&self) -> Result<(), Problem> {
        if self.out.len() > MAX_STATE_BYTES { Err(Problem::TooLarge) } else { Ok(()) }
    }
}

fn opaque(what: &str) -> Problem {
    Problem::Opaque(what.into(), Vec::new())
}

fn key_step(key: &[u8]) -> Step {
    Step::Key(String::from_utf8_lossy(key).into())
}
