//! A run as a case file has it.

use std::path::Path;
use std::{fs, io};

pub struct Tape {
    /// The setup's members, as JSON.
    setup: String,
    entries: Vec<String>,
    pub ticks: u32,
}

impl Tape {
    pub fn new(setup: String) -> Self {
        Self { setup, entries: Vec::new(), ticks: 0 }
    }

    /// Notes a change at the current tick. `input` is its members, as JSON.
    pub fn change(&mut self, player: usize, input: &str) {
        let player = if player == 0 { String::new() } else { format!(r#""player": {player}, "#) };
        let tick = self.ticks;
        self.entries.push(format!(r#"    {{ "tick": {tick}, {player}"input": {{ {input} }} }}"#));
    }

    pub fn write(&self, game: &str, name: &str) -> io::Result<()> {
        let Self { setup, ticks, .. } = self;
        let entries = self.entries.join(",\n");
        let text = format!(
            r#"{{
  "format": 1,
  "game": "{game}",
  "setup": {{ {setup} }},
  "ticks": {ticks},
  "tape": [
{entries}
  ]
}}
"#
        );
        let folder =
            Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("../corpus/{game}/replays"));
        fs::create_dir_all(&folder)?;
        println!("{game}/{name}: {ticks} ticks");
        fs::write(folder.join(format!("{name}.json")), text)
    }
}
