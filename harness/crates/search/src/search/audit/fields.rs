//! The fields that a game's states were seen to have, with the items of each list or map taken as one.

use std::collections::BTreeMap;

use samerun_sdk::encoding::{Error, MAX_DEPTH, Reader, Token, tag};

use crate::state::{Path, Step};

/// Past this, the keys of a record are taken for data.
const MOST_KEYS: usize = 300;

#[derive(Default)]
pub struct Field {
    keys: BTreeMap<Box<[u8]>, Field>,
    items: Option<Box<Field>>,
    pub was_list: bool,
    pub was_number: bool,
    was_scalar: bool,
    /// Whether it was ever anything but null.
    pub had_value: bool,
    /// Whether it was NaN, and whether it was anything else but null, after a tick.
    pub became_nan: bool,
    pub became_other: bool,
}

impl Field {
    /// Takes in a state in the SDK's encoding.
    pub fn add(&mut self, state: &[u8], is_first: bool) -> Result<(), Error> {
        self.read(&mut Reader::new(state), is_first, 0)
    }

    fn read(&mut self, reader: &mut Reader<'_>, is_first: bool, depth: usize) -> Result<(), Error> {
        let token = reader.token()?;
        let is_nan = matches!(token, Token::Float(number) if number.is_nan());
        self.had_value |= token != Token::Null;
        self.became_nan |= !is_first && is_nan;
        self.became_other |= !is_first && !is_nan && token != Token::Null;
        match token {
            Token::Null => {}
            Token::End => return Err(Error::stray_end()),
            _ if depth > MAX_DEPTH => return Err(Error::too_deep()),
            Token::List => {
                self.was_list = true;
                while !reader.eat(tag::END) {
                    self.child(None).read(reader, is_first, depth + 1)?;
                }
            }
            Token::Record | Token::Map => {
                while let Some(key) = reader.key()? {
                    let key = (token == Token::Record).then_some(key);
                    self.child(key).read(reader, is_first, depth + 1)?;
                }
            }
            Token::Bool(_) | Token::Text(_) => self.was_scalar = true,
            _ => (self.was_scalar, self.was_number) = (true, true),
        }
        Ok(())
    }

    /// The field under a key or, with none, that of the items.
    pub fn child(&mut self, key: Option<&[u8]>) -> &mut Self {
        match key {
            Some(key) if self.keys.contains_key(key) => {
                self.keys.get_mut(key).expect("it is there")
            }
            Some(key) if self.keys.len() < MOST_KEYS => self.keys.entry(key.into()).or_default(),
            _ => self.items.get_or_insert_default(),
        }
    }

    /// Every field at or below this one.
    pub fn all(&self) -> Vec<(Path, &Self)> {
        let (mut all, mut next) = (vec![(Path::default(), self)], 0);
        while let Some((path, field)) = all.get(next).cloned() {
            let keys = field
                .keys
                .iter()
                .map(|(key, own)| (Step::Key(String::from_utf8_lossy(key).into()), own));
            let children = keys.chain(field.items.as_deref().map(|items| (Step::Any, items)));
            all.extend(children.map(|(step, own)| (Path([&path.0[..], &[step]].concat()), own)));
            next += 1;
        }
        all
    }

    /// The fields that a pattern names. It is `None` where no state can tell, since the way there led
    /// through what was always null or empty.
    pub fn matches(&self, steps: &[Step]) -> Option<Vec<&Self>> {
        let [step, rest @ ..] = steps else { return Some(vec![self]) };
        let named = self
            .keys
            .iter()
            .filter(|(key, _)| step.text().is_none_or(|text| *text.as_bytes() == ***key));
        let may_be_item = !self.was_list || !matches!(step, Step::Key(_)) || step.index().is_some();
        let children: Vec<&Self> = named
            .map(|(_, own)| own)
            .chain(self.items.as_deref().filter(|_| may_be_item))
            .collect();
        if children.is_empty() {
            return (self.was_scalar || !self.keys.is_empty() || !may_be_item).then(Vec::new);
        }
        let found: Vec<_> = children.iter().filter_map(|child| child.matches(rest)).collect();
        let is_known = found.len() == children.len() || found.iter().any(|own| !own.is_empty());
        is_known.then(|| found.concat())
    }
}
