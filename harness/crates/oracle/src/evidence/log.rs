//! What another machine wrote down of a run: JSON objects or CSV rows, each about one tick.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use samerun_sdk::digest::digest;
use samerun_sdk::encoding::{Reader, Token};
use serde_json::value::RawValue;

use super::checksum::Checksum;
use super::trace;
use crate::case::file::Object;
use crate::case::{Case, MAX_TICKS};
use crate::error::{Error, Result, Source};
use crate::files::{self, MIB};
use crate::project::Game;
use crate::runtime::{Reply, parse_reply};
use crate::state::{Rules, Step};

pub const MAX_FILE_BYTES: u64 = 512 * MIB;
const MAX_CHECKSUM_BYTES: usize = 1024;
const TICK_KEYS: [&str; 2] = ["tick", "frame"];
const MEASURES: [(&str, Measure); 3] =
    [("checksum", Measure::Checksum), ("digest", Measure::Digest), ("state", Measure::State)];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Measure {
    State,
    Digest,
    Checksum,
    /// A receipt's claim, at its last tick.
    Score,
}

#[derive(Clone)]
pub struct Checkpoint {
    pub tick: u32,
    pub measure: Measure,
    /// For a state, its digest under the log's rules as if the game were not over.
    pub value: Checksum,
    /// Encoded, and empty for the other measures.
    pub state: Vec<u8>,
}

/// One more side of a comparison, which cannot be run again.
#[derive(Clone)]
pub struct Log {
    pub name: String,
    /// In order of tick.
    pub checkpoints: Vec<Checkpoint>,
    /// The game's rules, and blind to the fields that none of the log's states has.
    pub rules: Rules,
    pub warnings: Vec<String>,
    pub(super) has_fields: BTreeSet<String>,
}

/// The checkpoints so far. A later one for a tick replaces an earlier one, as after a rollback.
struct Reading<'a> {
    source: Source<'a>,
    checkpoints: BTreeMap<(u32, Measure), Checkpoint>,
    warnings: Vec<String>,
}

impl Log {
    /// Reads a file about `case`, which errors call `name`.
    pub fn read(path: &Path, name: &str, game: &Game, case: &Case) -> Result<Self> {
        let text = files::read_text(path, MAX_FILE_BYTES)?;
        let source = Source { name, text: &text };
        let part =
            if trace::is_trace(&text) { trace::lines_of(source, game, case)? } else { &text };
        let log = Self::parse(source, part, game, case)?;
        if log.checkpoints.is_empty() {
            return Err(Error::Refused(format!(
                "{name} has no `checksum`, `digest` or `state` for any of the case's {} ticks, so nothing was compared",
                case.ticks
            )));
        }
        Ok(log)
    }

    /// Reads the `checkpoints` of a case or a receipt, a slice of the source.
    pub fn of_checkpoints(
        source: Source<'_>,
        list: &str,
        game: &Game,
        case: &Case,
    ) -> Result<Self> {
        if !list.starts_with('[') {
            return Err(source.mistake_in(list, "`checkpoints` must be a list"));
        }
        Self::parse(source, list, game, case)
    }

    fn parse(source: Source<'_>, part: &str, game: &Game, case: &Case) -> Result<Self> {
        let mut reading = Reading { source, checkpoints: BTreeMap::new(), warnings: Vec::new() };
        if part.trim_start().starts_with(['{', '[']) {
            reading.json(part, true)?
        } else {
            reading.csv(part)?
        }
        let Reading { checkpoints, mut warnings, .. } = reading;
        let (checkpoints, late): (Vec<_>, Vec<_>) =
            checkpoints.into_values().partition(|own| own.tick <= case.ticks);
        warnings.extend(late.last().map(|last| {
            format!(
                "{} goes on to tick {}, and the case ends at tick {}; the rest is not compared",
                source.name, last.tick, case.ticks
            )
        }));
        let has_fields = checkpoints.iter().flat_map(|own| top_keys(&own.state)).collect();
        let mut log = Self {
            name: source.name.into(),
            checkpoints,
            rules: game.rules.clone(),
            warnings,
            has_fields,
        };
        log.digest_states()?;
        Ok(log)
    }

    /// Adds the score that the run is said to end in.
    pub fn claim(&mut self, tick: u32, digits: &str) {
        let value = Checksum::parse(digits, true);
        self.checkpoints.push(Checkpoint {
            tick,
            measure: Measure::Score,
            value,
            state: Vec::new(),
        });
    }

    /// The last tick that is before that of the checkpoint at `position`.
    pub(super) fn last_tick_before(&self, position: usize) -> Option<u32> {
        let mut earlier = self.checkpoints[..position].iter().map(|own| own.tick);
        earlier.rfind(|tick| *tick < self.checkpoints[position].tick)
    }

    /// In words, for a side that agrees with so many checkpoints.
    pub(super) fn agreement(&self, agreed: usize) -> String {
        self.checkpoints.get(agreed).map_or_else(
            || "agrees throughout".into(),
            |own| format!("differs at tick {}", own.tick),
        )
    }

    /// Leaves out the top-level fields of one of the game's own states that no state of the log has.
    pub(super) fn narrow_to_its_fields(&mut self, own_state: &[u8]) -> Result<()> {
        let is_compared = |key: &String| {
            !self.rules.mask.at_key(key.as_bytes()).is_some_and(|mask| mask.is_ignored())
        };
        let (shared, lacking): (Vec<_>, Vec<_>) = top_keys(own_state)
            .into_iter()
            .filter(is_compared)
            .partition(|key| self.has_fields.contains(key));
        if shared.is_empty() || lacking.is_empty() {
            return Ok(());
        }
        for key in &lacking {
            crate::state::Path(vec![Step::Key(key.clone())])
                .with_steps(|steps| self.rules.mask.ignore(steps));
        }
        self.warnings.push(format!(
            "no state in {} has `{}`, so its states are compared without",
            self.name,
            lacking.join("`, `")
        ));
        self.digest_states()
    }

    fn digest_states(&mut self) -> Result<()> {
        for own in self.checkpoints.iter_mut().filter(|own| own.measure == Measure::State) {
            let refuse = |error| {
                Error::Refused(format!(
                    "{}: the state at tick {} cannot be read: {error}",
                    self.name, own.tick
                ))
            };
            own.value =
                Checksum::of_digest(digest(&own.state, false, &self.rules).map_err(refuse)?.value);
        }
        Ok(())
    }
}

fn top_keys(state: &[u8]) -> Vec<String> {
    let mut reader = Reader::new(state);
    if !matches!(reader.token(), Ok(Token::Record | Token::Map)) {
        return Vec::new();
    }
    std::iter::from_fn(|| {
        let key = reader.key().ok()??;
        reader.skip().ok().map(|()| String::from_utf8_lossy(key).into())
    })
    .collect()
}

impl Reading<'_> {
    /// Objects one after another, or at the top also lists of them and receipts.
    fn json(&mut self, part: &str, is_top: bool) -> Result<()> {
        let source = self.source;
        let mut values = serde_json::Deserializer::from_str(part).into_iter::<&RawValue>();
        loop {
            let rest = part[values.byte_offset()..].trim_start();
            let text = match values.next() {
                None => return Ok(()),
                Some(Ok(value)) => value.get(),
                // A game that crashed may not have finished its last line.
                Some(Err(error))
                    if error.is_eof()
                        && !self.checkpoints.is_empty()
                        && !rest.trim_end().contains('\n') =>
                {
                    self.warnings.push(format!(
                        "the last line of {} is cut short, and is not compared",
                        source.name
                    ));
                    return Ok(());
                }
                Some(Err(_)) => return source.json::<&RawValue>(rest).map(drop),
            };
            if text.starts_with('[') && is_top {
                source
                    .json::<Vec<&RawValue>>(text)?
                    .iter()
                    .try_for_each(|own| self.json(own.get(), false))?;
                continue;
            }
            let object = Object::parse(source, text)?;
            match object.get("checkpoints").filter(|_| is_top) {
                Some(list) => source
                    .json::<Vec<&RawValue>>(list)?
                    .iter()
                    .try_for_each(|own| self.json(own.get(), false))?,
                None => self.object(&object)?,
            }
        }
    }

    fn object(&mut self, object: &Object<'_>) -> Result<()> {
        for (key, measure) in MEASURES {
            let Some(text) = object.get(key) else { continue };
            let tick_key = TICK_KEYS.into_iter().find(|key| object.get(key).is_some());
            let tick = object.count(tick_key.unwrap_or("tick"), MAX_TICKS)?;
            let added = match text.as_bytes()[0] {
                _ if measure == Measure::State => self.add(tick, measure, text, false),
                b'"' => self.add(tick, measure, &self.source.json::<String>(text)?, false),
                b'-' | b'0'..=b'9' => self.add(tick, measure, text, true),
                _ => Err(format!("`{key}` must be a number or text")),
            };
            added.map_err(|problem| self.source.mistake_in(text, problem))?;
        }
        Ok(())
    }

    fn csv(&mut self, part: &str) -> Result<()> {
        let (source, part) = (self.source, part.trim_start());
        let header = part.lines().next().unwrap_or_default();
        let delimiter = header.bytes().find(|byte| b",;\t".contains(byte)).unwrap_or(b',');
        let mut reader = csv::ReaderBuilder::new()
            .delimiter(delimiter)
            .trim(csv::Trim::All)
            .flexible(true)
            .from_reader(part.as_bytes());
        let names = reader.headers().map_err(|error| source.mistake_in(header, error))?.clone();
        let column = |key: &str| names.iter().position(|name| name.eq_ignore_ascii_case(key));
        let columns: Vec<_> =
            MEASURES.iter().filter_map(|&(key, measure)| Some((column(key)?, measure))).collect();
        let Some(tick_column) =
            TICK_KEYS.into_iter().find_map(column).filter(|_| !columns.is_empty())
        else {
            let expected = "expected one JSON object a line, or CSV whose first line names the columns: `tick`, and `checksum`, `digest` or `state`";
            return Err(source.mistake_in(header, expected));
        };
        for row in reader.records() {
            let row = row.map_err(|error| source.mistake_in(header, error))?;
            let start = row.position().map_or(0, |position| position.byte() as usize);
            let refuse = |problem: String| source.mistake_in(part[start..].trim_start(), problem);
            if row.iter().all(str::is_empty) || row == names {
                continue;
            } else if row.len() > names.len() {
                return Err(refuse(format!(
                    "the row has {} cells, and the first line has {}",
                    row.len(),
                    names.len()
                )));
            }
            let tick = row.get(tick_column).map(|text| text.strip_suffix(".0").unwrap_or(text));
            let tick = tick.and_then(|text| text.parse().ok()).filter(|tick| *tick <= MAX_TICKS);
            let tick = tick.ok_or_else(|| {
                refuse(format!("`tick` must be an integer from 0 to {MAX_TICKS}"))
            })?;
            for &(column, measure) in &columns {
                match row.get(column).unwrap_or_default() {
                    "" => {}
                    text if text.contains("E+") && measure != Measure::State => {
                        return Err(refuse("a spreadsheet has rounded this number; use the file as the game wrote it".into()));
                    }
                    text => self.add(tick, measure, text, false).map_err(refuse)?,
                }
            }
        }
        Ok(())
    }

    fn add(
        &mut self,
        tick: u32,
        measure: Measure,
        text: &str,
        is_number: bool,
    ) -> Result<(), String> {
        let (value, state) = match measure {
            Measure::State => match parse_reply(format!("ok {text}").as_bytes()) {
                Ok(Reply::Done { value, .. }) => (Checksum::of_digest(0), value),
                other => {
                    return Err(format!(
                        "the state is not JSON: {}",
                        other.err().unwrap_or_default()
                    ));
                }
            },
            _ if text.len() > MAX_CHECKSUM_BYTES => {
                return Err(format!("a checksum is past the limit of {MAX_CHECKSUM_BYTES} bytes"));
            }
            _ => (Checksum::parse(text, is_number), Vec::new()),
        };
        self.checkpoints.insert((tick, measure), Checkpoint { tick, measure, value, state });
        Ok(())
    }
}
