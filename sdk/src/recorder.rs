//! Records a run on a player's machine, in the forms that samerun reads.

use std::collections::{BTreeMap, VecDeque};
use std::fmt::Display;

use serde::Serialize;

use crate::Sim;
use crate::digest::{Mask, Rules, digest};
use crate::encoding::{self, Error, Reader, tag};
use crate::program::{Spelling, to_json, to_json_text};
use crate::sim::if_implemented;

/// The tape of a run, a digest every so many ticks, and its last few states.
///
/// ```
/// # use serde::{Deserialize, Serialize};
/// # use samerun_sdk::{Recorder, Sim};
/// # #[derive(Serialize, Deserialize)] struct Setup { seed: u32 }
/// # #[derive(Serialize, Deserialize)] struct Input { push: bool }
/// # #[derive(Serialize)] struct Game { score: u32 }
/// # impl Sim for Game {
/// #     type Setup = Setup;
/// #     type Input = Input;
/// #     fn init(_: Setup) -> Self { Game { score: 0 } }
/// #     fn step(&mut self, input: &Input) { self.score += u32::from(input.push) }
/// #     fn state(&self) -> impl Serialize { self }
/// # }
/// let setup = Setup { seed: 7 };
/// let mut recorder = Recorder::new("counter", 1, &setup)?.every(60).recent(120);
/// let mut game = Game::init(setup);
/// recorder.state(&game)?;
///
/// let input = Input { push: true };
/// recorder.input(&input)?;
/// game.step(&input);
/// recorder.state(&game)?;
///
/// assert!(recorder.receipt(game.score).contains(r#""claimed_score":1"#));
/// assert!(recorder.log().contains(r#""state":{"score":1}"#));
/// # Ok::<(), samerun_sdk::encoding::Error>(())
/// ```
pub struct Recorder {
    /// The members that a case starts with.
    head: String,
    rules: Rules,
    every: u32,
    most_recent: usize,
    tick: u32,
    entries: Vec<Entry>,
    /// The position of each player's last entry.
    last_entries: Vec<usize>,
    /// The members of each checkpoint but its tick.
    checkpoints: BTreeMap<u32, String>,
    recent: VecDeque<(u32, Vec<u8>)>,
    spare: Vec<u8>,
}

/// One player's encoded input, for as long as it stays the same.
struct Entry {
    tick: u32,
    ticks: u32,
    player: Option<usize>,
    input: Vec<u8>,
}

impl Recorder {
    /// `game` and `version` are as in `samerun.toml`.
    pub fn new(game: &str, version: u32, setup: &impl Serialize) -> Result<Self, Error> {
        let mut bytes = Vec::new();
        encoding::encode(setup, &mut bytes)?;
        let setup =
            if bytes == [tag::NULL] { "{}".into() } else { to_json(&bytes, Spelling::Case) };
        Ok(Self {
            head: format!(
                "\"format\":1,\"game\":{},\"version\":{version},\"setup\":{setup}",
                to_json_text(game.as_bytes())
            ),
            rules: Rules::default(),
            every: 60,
            most_recent: 0,
            tick: 0,
            entries: Vec::new(),
            last_entries: Vec::new(),
            checkpoints: BTreeMap::new(),
            recent: VecDeque::new(),
            spare: bytes,
        })
    }

    /// How many ticks apart the digests are. The default is 60.
    pub fn every(self, ticks: u32) -> Self {
        Self { every: ticks.max(1), ..self }
    }

    /// How many of the last states to keep. The default is none.
    pub fn recent(self, states: usize) -> Self {
        Self { most_recent: states, ..self }
    }

    /// One of the paths that `ignore` has in `samerun.toml`.
    pub fn ignore(mut self, path: &str) -> Self {
        self.rules.mask.ignore(&Mask::steps(path));
        self
    }

    /// One of the paths that `unordered` has there.
    pub fn unordered(mut self, path: &str) -> Self {
        self.rules.mask.unorder(&Mask::steps(path));
        self
    }

    /// For a game that has `floats = "bits"` there.
    pub fn signed_zero(mut self) -> Self {
        self.rules.signed_zero = true;
        self
    }

    /// Call it with the input of each step. With rollback, call it for confirmed ticks only.
    pub fn input(&mut self, input: &impl Serialize) -> Result<(), Error> {
        let mut bytes = std::mem::take(&mut self.spare);
        bytes.clear();
        encoding::encode(input, &mut bytes)?;
        let mut reader = Reader::new(&bytes);
        if reader.eat(tag::LIST) {
            let mut player = 0;
            while !reader.eat(tag::END) {
                self.add(Some(player), reader.value()?);
                player += 1;
            }
        } else {
            self.add(None, &bytes);
        }
        (self.tick, self.spare) = (self.tick + 1, bytes);
        Ok(())
    }

    fn add(&mut self, player: Option<usize>, input: &[u8]) {
        let place = player.unwrap_or_default();
        match self.last_entries.get(place).map(|&last| &mut self.entries[last]) {
            Some(last) if last.input == input && last.tick + last.ticks == self.tick => {
                last.ticks += 1
            }
            _ => {
                self.last_entries.resize(self.last_entries.len().max(place + 1), 0);
                self.last_entries[place] = self.entries.len();
                self.entries.push(Entry { tick: self.tick, ticks: 1, player, input: input.into() });
            }
        }
    }

    /// Call it after `init`, and after each step.
    pub fn state(&mut self, game: &impl Sim) -> Result<(), Error> {
        let is_due = self.tick % self.every == 0 || game.over();
        if !is_due && self.most_recent == 0 {
            return Ok(());
        }
        let oldest =
            (self.recent.len() >= self.most_recent).then(|| self.recent.pop_front()).flatten();
        let mut bytes = oldest.map(|(_, bytes)| bytes).unwrap_or_default();
        bytes.clear();
        encoding::encode(&game.state(), &mut bytes)?;
        if is_due {
            let digest = digest(&bytes, game.over(), &self.rules)?.value;
            let checksum =
                if_implemented(|| game.checksum()).map(|own| format!(",\"checksum\":\"{own:#x}\""));
            self.checkpoints.insert(
                self.tick,
                format!("\"digest\":\"{digest:016x}\"{}", checksum.unwrap_or_default()),
            );
        }
        self.recent.extend((self.most_recent > 0).then_some((self.tick, bytes)));
        Ok(())
    }

    /// The run as a case with checkpoints, for `samerun replay`.
    pub fn case(&self) -> String {
        self.document("")
    }

    /// The same with a claim, for `samerun verify`. The score must print as a number.
    pub fn receipt(&self, claimed_score: impl Display) -> String {
        let digits = claimed_score.to_string();
        let is_wide = digits.parse::<i128>().is_ok_and(|number| number.unsigned_abs() >= 1 << 53);
        let is_bare = !is_wide && digits.parse::<f64>().is_ok_and(f64::is_finite);
        self.document(&format!(
            ",\"claimed_score\":{}",
            if is_bare { digits } else { to_json_text(digits.as_bytes()) }
        ))
    }

    /// The checkpoints and the recent states, one a line, for `samerun replay --against`.
    pub fn log(&self) -> String {
        let states = self.recent.iter().map(|(tick, state)| {
            format!("{{\"tick\":{tick},\"state\":{}}}", to_json(state, Spelling::State))
        });
        self.checkpoint_objects().chain(states).flat_map(|line| [line, "\n".into()]).collect()
    }

    fn checkpoint_objects(&self) -> impl Iterator<Item = String> {
        self.checkpoints.iter().map(|(tick, members)| format!("{{\"tick\":{tick},{members}}}"))
    }

    fn document(&self, more: &str) -> String {
        let entry = |Entry { tick, ticks, player, input }: &Entry| {
            let player = player.map(|player| format!(",\"player\":{player}")).unwrap_or_default();
            let input =
                if *input == [tag::NULL] { "{}".into() } else { to_json(input, Spelling::Case) };
            format!("{{\"tick\":{tick},\"ticks\":{ticks}{player},\"input\":{input}}}")
        };
        let tape: Vec<String> = self.entries.iter().map(entry).collect();
        let checkpoints: Vec<String> = self.checkpoint_objects().collect();
        format!(
            "{{{},\"ticks\":{},\"tape\":[{}],\"checkpoints\":[{}]{more}}}",
            self.head,
            self.tick,
            tape.join(","),
            checkpoints.join(",")
        )
    }
}
