//! Which fields a state has, to tell a field that was added or removed from a changed rule.

use std::collections::{BTreeMap, BTreeSet};

use samerun_sdk::digest::Mask;
use samerun_sdk::encoding::{Error, MAX_DEPTH, Reader, Token, tag};

use super::play::{Player, unreadable};
use crate::case::Case;
use crate::error::Result;
use crate::runtime::{Report, Request, Runtime, Watch};
use crate::state::{Path, Step};

/// An object with more keys than this is a table of data.
const MOST_FIELDS: usize = 512;

/// Where a field was first seen with a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct FirstSeen {
    pub tick: u32,
    /// A position among the surveyed cases.
    pub case: usize,
}

#[derive(Clone, Copy, Debug, Default)]
struct Presence {
    /// Whether every object of its kind had it.
    always: bool,
    first: Option<FirstSeen>,
}

/// The places in a state, with indices and keys that are data wildcarded.
#[derive(Debug, Default)]
pub struct Shape(BTreeMap<Path, Presence>);

impl Shape {
    /// Looks at every compared state of some cases.
    pub fn survey(player: &Player<'_>, runtime: &dyn Runtime, cases: &[Case]) -> Result<Self> {
        let watch = Watch { every_tick: player.game.every_tick, ..Watch::last(Report::State) };
        let (mut root, mut walked) = (Node::default(), Ok(()));
        for (position, case) in cases.iter().enumerate() {
            let request = Request::new(watch, &player.rules, player.game.limits).whole(case);
            runtime.observe(&request, &mut |sight| {
                let at = FirstSeen { tick: sight.tick, case: position };
                if let Err(error) = root.state(sight.bytes, &player.rules.mask, at) {
                    walked = Err(error);
                }
            })?;
        }
        walked.map_err(|error| unreadable(runtime, error))?;
        Ok(root.into_shape())
    }

    /// A shape of which only the paths were kept.
    pub fn of_paths(paths: &[Path]) -> Self {
        Self(paths.iter().map(|path| (path.clone(), Presence::default())).collect())
    }

    pub fn paths(&self) -> Vec<Path> {
        self.0.keys().cloned().collect()
    }

    /// Whether a pattern names any place of this shape.
    pub fn has(&self, pattern: &Path) -> bool {
        let meet =
            |(a, b): (&Step, &Step)| *a == Step::Any || *b == Step::Any || a.text() == b.text();
        self.0
            .keys()
            .any(|path| path.0.len() >= pattern.0.len() && path.0.iter().zip(&pattern.0).all(meet))
    }

    /// The fields that the same objects of `other` never have.
    ///
    /// A field that only comes and goes may be missing from `other` because a rule changed, so it
    /// counts only if `is_own_word` says that the other build cannot know its name.
    pub fn fields_beyond(
        &self,
        other: &Self,
        is_own_word: impl Fn(&str) -> bool,
    ) -> Vec<(Path, FirstSeen)> {
        let objects: BTreeSet<&[Step]> =
            other.0.keys().filter_map(|path| Some(split(path)?.1)).collect();
        let beyond = |(path, presence): (&Path, &Presence)| {
            let (name, object) = split(path)?;
            let is_beyond = objects.contains(object) && !other.0.contains_key(path);
            let first = presence.first?;
            (is_beyond && (presence.always || is_own_word(name))).then(|| (path.clone(), first))
        };
        self.0.iter().filter_map(beyond).collect()
    }
}

/// A field's name, and the object that has it.
fn split(path: &Path) -> Option<(&str, &[Step])> {
    match path.0.split_last()? {
        (Step::Key(name), object) => Some((name, object)),
        _ => None,
    }
}

#[derive(Default)]
struct Node {
    times_seen: u64,
    times_an_object: u64,
    first: Option<FirstSeen>,
    fields: BTreeMap<Vec<u8>, Node>,
    items: Option<Box<Node>>,
}

impl Node {
    fn state(&mut self, bytes: &[u8], mask: &Mask, at: FirstSeen) -> Result<(), Error> {
        let mut reader = Reader::new(bytes);
        let token = reader.token()?;
        self.value(token, &mut reader, Some(mask), at, 0)
    }

    fn value(
        &mut self,
        token: Token<'_>,
        reader: &mut Reader<'_>,
        mask: Option<&Mask>,
        at: FirstSeen,
        depth: usize,
    ) -> Result<(), Error> {
        self.times_seen += 1;
        if !matches!(token, Token::Null) && self.first.is_none_or(|first| at < first) {
            self.first = Some(at);
        }
        let is_ignored = |mask: Option<&Mask>| mask.is_some_and(Mask::is_ignored);
        match token {
            Token::End => return Err(Error::stray_end()),
            Token::List | Token::Record | Token::Map if depth >= MAX_DEPTH => {
                return Err(Error::too_deep());
            }
            Token::List => {
                for index in 0.. {
                    let mask = mask.and_then(|mask| mask.at_index(index));
                    if reader.eat(tag::END) {
                        break;
                    } else if is_ignored(mask) {
                        reader.skip()?;
                    } else {
                        self.items.get_or_insert_default().value(
                            reader.token()?,
                            reader,
                            mask,
                            at,
                            depth + 1,
                        )?;
                    }
                }
            }
            Token::Record | Token::Map => {
                self.times_an_object += 1;
                while let Some(key) = reader.key()? {
                    let mask = mask.and_then(|mask| mask.at_key(key));
                    if is_ignored(mask) {
                        reader.skip()?;
                        continue;
                    }
                    let inner = reader.token()?;
                    let is_data =
                        depth > 0 && (matches!(token, Token::Map) || looks_like_data(key, &inner));
                    self.child(key, is_data).value(inner, reader, mask, at, depth + 1)?;
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn child(&mut self, key: &[u8], is_data: bool) -> &mut Node {
        if !is_data && !self.fields.contains_key(key) && self.fields.len() < MOST_FIELDS {
            self.fields.insert(key.into(), Node::default());
        }
        match self.fields.get_mut(key).filter(|_| !is_data) {
            Some(field) => field,
            None => self.items.get_or_insert_default(),
        }
    }

    fn into_shape(self) -> Shape {
        let (mut shape, mut open) = (Shape::default(), vec![(Path::default(), self)]);
        while let Some((path, node)) = open.pop() {
            let fields = node
                .fields
                .into_iter()
                .map(|(key, field)| (Step::Key(String::from_utf8_lossy(&key).into()), field));
            for (step, child) in fields.chain(node.items.map(|items| (Step::Any, *items))) {
                let path = Path([&path.0[..], &[step]].concat());
                let presence = Presence {
                    always: child.times_seen == node.times_an_object,
                    first: child.first,
                };
                shape.0.insert(path.clone(), presence);
                open.push((path, child));
            }
        }
        shape
    }
}

/// JavaScript keeps tables in plain objects, under keys like `7`, `-3,4` or `unit12`.
fn looks_like_data(key: &[u8], value: &Token<'_>) -> bool {
    key.first().is_some_and(|first| first.is_ascii_digit() || *first == b'-')
        || key.iter().any(u8::is_ascii_digit) && matches!(value, Token::Record | Token::Map)
}

#[cfg(test)]
mod tests {
    use serde_json::{Value as Json, json};

    use super::*;

    /// A JSON value with its objects as records, as JavaScript's are.
    fn encode(json: &Json, out: &mut samerun_sdk::encoding::Writer<'_>) {
        match json {
            Json::Object(members) => {
                out.tag(tag::RECORD);
                for (key, value) in members {
                    out.text(key.as_bytes());
                    encode(value, out);
                }
                out.tag(tag::END);
            }
            Json::Array(items) => {
                out.tag(tag::LIST);
                items.iter().for_each(|item| encode(item, out));
                out.tag(tag::END);
            }
            Json::Null => out.tag(tag::NULL),
            _ => out.integer(1),
        }
    }

    fn added(old: Json, new: Json) -> Vec<String> {
        let shape = |states: Json| {
            let mut root = Node::default();
            for state in states.as_array().unwrap() {
                let mut bytes = Vec::new();
                encode(state, &mut samerun_sdk::encoding::Writer(&mut bytes));
                root.state(&bytes, &Mask::default(), FirstSeen { tick: 0, case: 0 }).unwrap();
            }
            root.into_shape()
        };
        let fields = shape(new).fields_beyond(&shape(old), |name| name == "fresh");
        fields.iter().map(|(path, _)| path.to_string()).collect()
    }

    #[test]
    fn new_fields_are_found_in_lists_and_tables() {
        let old = json!([{ "foes": [{ "hp": 1 }], "units": { "u1": { "x": 1 } } }]);
        let new = json!([{ "foes": [{ "hp": 1, "x2": 1 }], "units": { "u2": { "x": 1, "y": 1 } }, "hud": { "a": 1 } }]);
        assert_eq!(added(old, new), ["foes[*].x2", "hud", "units[*].y"]);
    }

    #[test]
    fn what_play_could_have_caused_is_no_new_field() {
        let old = json!([{ "boss": null, "foes": [], "cells": { "1,2": 1 } }]);
        let new = json!([
            { "boss": { "hp": 1 }, "foes": [{ "hp": 1 }], "cells": { "3,4": 1 } },
            { "boss": null, "foes": [], "cells": {}, "stunned": 1, "fresh": 1 }
        ]);
        assert_eq!(added(old, new), ["fresh"]);
    }
}
