//! A setup or an input that `#[derive(samerun_sdk::Input)]` declares, so that only a build knows it.

use std::collections::BTreeMap;

use super::fields::{self, Written};
use super::{Game, syntax};
use crate::error::{Error, Result, Source, suggest};

/// What `samerun.toml` says in place of the fields.
pub const DERIVED: &str = "derived";

impl Game {
    /// Which of `setup` and `input` have no fields until [`derive`](Self::derive) gives them.
    pub fn awaited_fields(&self) -> Vec<&'static str> {
        let is_derived = |key: &&str| self.declaration.get(*key).is_some_and(toml::Value::is_str);
        ["setup", "input"].into_iter().filter(is_derived).collect()
    }

    /// Takes the awaited fields from the TOML that the build gives.
    pub fn derive(&mut self, text: &str) -> Result<()> {
        let source = Source { name: &format!("the derived fields of {}", self.name), text };
        let unreadable = |error| syntax::mistake(source, &error);
        let mut types: BTreeMap<String, Written> = toml::from_str(text).map_err(unreadable)?;
        let tables: toml::Table = toml::from_str(text).map_err(unreadable)?;
        for key in self.awaited_fields() {
            let is_listed = key == "input" && self.schema.players.is_some();
            let refuse = |problem: &str| {
                Error::Refused(format!("`{key}` of {} is \"{DERIVED}\", but {problem}", self.name))
            };
            let written = types
                .remove(key)
                .ok_or_else(|| refuse("its type lacks `#[derive(samerun_sdk::Input)]`"))?;
            let declared =
                fields::of_struct(written, is_listed).ok_or_else(|| match is_listed {
                    true => refuse(
                        "with `players` its type must be a `Vec` of a struct with named fields",
                    ),
                    false => refuse(
                        "its type is no struct with named fields; a list of them needs `players`",
                    ),
                })?;
            let fields = fields::read(source, declared, key == "input")?;
            *if key == "input" { &mut self.schema.input } else { &mut self.schema.setup } = fields;
            let table = if is_listed { &tables[key]["list"] } else { &tables[key] };
            self.declaration.insert(key.into(), table["record"].clone());
        }
        self.check_boards()
    }

    /// Takes the awaited fields from a release of the same version, which spares a server the build.
    pub fn derive_like(&mut self, released: &Self) -> Result<()> {
        for key in self.awaited_fields() {
            match key {
                "input" => self.schema.input.clone_from(&released.schema.input),
                _ => self.schema.setup.clone_from(&released.schema.setup),
            }
            self.declaration.remove(key);
            self.declaration
                .extend(released.declaration.get(key).map(|own| (key.into(), own.clone())));
        }
        self.check_boards()
    }

    fn check_boards(&self) -> Result<()> {
        let fields: Vec<&str> = self.schema.setup.iter().map(|field| field.name.as_str()).collect();
        let mut named =
            self.leaderboards.iter().flat_map(|(_, board)| board.setup.keys().chain(&board.seed));
        named.find(|name| !fields.contains(&name.as_str())).map_or(Ok(()), |name| {
            let advice = suggest(name, fields.iter().copied());
            Err(Error::Refused(format!(
                "`referee` of {}: unknown setup field `{name}`; {advice}",
                self.name
            )))
        })
    }
}
