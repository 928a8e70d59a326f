//! A run that writes itself down as a case file.

use std::path::Path;
use std::{fs, io};

use samerun_sdk::Sim;
use serde::Serialize;
use serde_json::{Map, Value, json};

/// What `samerun.toml` declares about a game's input.
pub struct Declared {
    pub game: &'static str,
    pub defaults: Value,
    pub pulse: &'static str,
}

pub struct Recording<G> {
    pub game: G,
    pub ticks: u32,
    declared: Declared,
    setup: Value,
    /// The input that the next tick gets if the tape says nothing.
    held: Value,
    tape: Vec<String>,
}

impl<G: Sim<Setup: Serialize, Input: Serialize>> Recording<G> {
    pub fn start(declared: Declared, setup: G::Setup) -> Self {
        Self {
            setup: json!(setup),
            game: G::init(setup),
            ticks: 0,
            held: declared.defaults.clone(),
            declared,
            tape: Vec::new(),
        }
    }

    pub fn play(&mut self, input: &G::Input) {
        let mut changes = Map::new();
        for (field, value) in json!(input).as_object().into_iter().flatten() {
            if self.held[field] != *value {
                changes.insert(field.clone(), value.clone());
                self.held[field] = value.clone();
            }
        }
        self.held[self.declared.pulse] = self.declared.defaults[self.declared.pulse].clone();
        if !changes.is_empty() {
            let (tick, input) = (self.ticks, one_line(&changes.into()));
            self.tape.push(format!(r#"    {{ "tick": {tick}, "input": {input} }}"#));
        }
        self.game.step(input);
        self.ticks += 1;
    }

    pub fn write(&self, corpus: &Path, name: &str) -> io::Result<()> {
        let Self { declared: Declared { game, .. }, ticks, .. } = self;
        let (setup, tape) = (one_line(&self.setup), self.tape.join(",\n"));
        let text = format!(
            r#"{{
  "format": 1,
  "game": "{game}",
  "setup": {setup},
  "ticks": {ticks},
  "tape": [
{tape}
  ]
}}
"#
        );
        let folder = corpus.join(game).join("replays");
        fs::create_dir_all(&folder)?;
        fs::write(folder.join(format!("{name}.json")), text)?;
        println!("{game}/{name}: {ticks} ticks, score {}", json!(self.game.state())["score"]);
        Ok(())
    }
}

/// Sorted, since serde_json's key order depends on which crates are built together.
fn one_line(object: &Value) -> String {
    let members = object.as_object().into_iter().flatten();
    let mut members: Vec<_> = members.map(|(key, value)| format!(r#""{key}": {value}"#)).collect();
    members.sort();
    format!("{{ {} }}", members.join(", "))
}
