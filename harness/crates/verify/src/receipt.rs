//! A receipt: a case with a rules version and, usually, a claimed score.

use samerun_sdk::digest::exact_float;
use serde_json::Value as Json;

use super::json::{self, Members, Plain, shorten};
use super::tape;
use crate::case::file::FORMAT;
use crate::case::{Case, Scalar, Schema};
use crate::files;
use crate::project::{Game, Project};
use crate::state::Value;

/// Unknown keys are tolerated. A misspelling of one of these is not, as it would turn a check off.
const CHECKS: [&str; 2] = ["claimed_score", "transcript_sha256"];

/// A receipt whose game and version are known. That version's schema is needed to read its case.
pub struct Receipt<'a> {
    /// The game as it is declared today.
    pub game: &'a Game,
    pub version: u32,
    pub claim: Option<Claim>,
    pub run_id: Option<String>,
    pub members: Members<'a>,
}

/// A claimed score, as it was written.
#[derive(Clone, Debug)]
pub struct Claim {
    digits: String,
    /// JavaScript prints a large number inexactly, so only text is held to every digit.
    is_text: bool,
}

impl<'a> Receipt<'a> {
    /// The error is the reason why the receipt is invalid.
    pub fn parse(project: &'a Project, bytes: &'a [u8]) -> Result<Self, String> {
        let too_large =
            |most| format!("larger than the limit of {most} bytes (`receipts.max_bytes`)");
        if bytes.len() > most_bytes(project) {
            return Err(too_large(most_bytes(project)));
        }
        let text = str::from_utf8(bytes).map_err(|_| "not UTF-8; save it with that encoding")?;
        let text = text.trim_start_matches('\u{feff}');
        if text.trim_start().starts_with('[') {
            return Err("a list, not a receipt; put each receipt on a line of its own".into());
        }
        let members: Members = serde_json::from_str(text).map_err(|error| {
            let (problem, column) = (json::complaint(&error), error.column());
            match error.line() {
                1 => format!("not a receipt: {problem} at column {column}"),
                line => format!("not a receipt: {problem} at its line {line}, column {column}"),
            }
        })?;
        let format = members.count("format", u32::MAX)?;
        if format != FORMAT {
            return Err(format!("this samerun reads format {FORMAT}, not format {format}"));
        }
        let name: String = json::read("`game`", members.require("game")?)?;
        let game = project.game(&shorten(&name, 1000)).map_err(|error| error.to_string())?;
        if bytes.len() > game.receipts.bytes {
            return Err(too_large(game.receipts.bytes));
        }
        members.0.iter().try_for_each(|(key, _)| refuse_misspelling(key))?;
        let run_id = members.optional("run_id")?.map(|Plain(id)| match id {
            Json::String(text) => shorten(&text, 200).into(),
            other => other.to_string(),
        });
        Ok(Self {
            game,
            version: members.count("version", u32::MAX)?,
            claim: members.get("claimed_score").map(Claim::parse).transpose()?,
            run_id,
            members,
        })
    }

    pub fn case(&self, schema: &Schema) -> Result<Case, String> {
        let ticks = self.members.count("ticks", schema.ticks)?;
        let most_entries = self.game.receipts.entries;
        let tape = tape::read(self.members.require("tape")?, schema, ticks, most_entries)?;
        let mut case = Case { setup: self.setup(schema)?, ticks, tape };
        case.tidy(schema);
        Ok(case)
    }

    fn setup(&self, schema: &Schema) -> Result<Vec<Scalar>, String> {
        let setup: Members = json::read("`setup`", self.members.require("setup")?)?;
        for (name, _) in &setup.0 {
            tape::position(&schema.setup, "setup", name)?;
        }
        let values = schema.setup.iter().map(|field| {
            let missing = || format!("`{}` is missing from the setup", field.name);
            let Plain(json) = setup.optional(&field.name)?.ok_or_else(missing)?;
            tape::value(field, &json)
        });
        values.collect()
    }

    /// Whether the tape has the hash that the receipt gives for it, if it gives one.
    pub fn transcript_holds(&self) -> Result<bool, String> {
        let Some(given) = self.members.optional::<String>("transcript_sha256")? else {
            return Ok(true);
        };
        let tape = json::compact(self.members.require("tape")?);
        Ok(given.eq_ignore_ascii_case(&files::sha256(&tape)))
    }
}

/// The size past which a receipt is too large for every game of the project.
pub fn most_bytes(project: &Project) -> usize {
    project.games.iter().map(|game| game.receipts.bytes).max().unwrap_or_default()
}

fn refuse_misspelling(key: &str) -> Result<(), String> {
    let is_near = |known: &&str| {
        *known != key
            && key.len().abs_diff(known.len()) <= 2
            && strsim::levenshtein(&key.to_lowercase(), known) <= 2
    };
    let nearest = CHECKS.into_iter().find(is_near);
    nearest.map_or(Ok(()), |known| Err(format!("unknown key `{key}`; did you mean `{known}`?")))
}

impl Claim {
    fn parse(text: &str) -> Result<Self, String> {
        let digits = text.trim_matches('"');
        let is_number = digits.len() <= 400
            && digits.trim() == digits
            && serde_json::from_str::<serde_json::Number>(digits).is_ok();
        if !is_number {
            return Err(format!("`claimed_score` must be a number, not {}", shorten(text, 60)));
        }
        Ok(Self { digits: digits.into(), is_text: digits.len() < text.len() })
    }

    pub fn is(&self, score: &Value) -> bool {
        let is_integer = !self.digits.contains(['.', 'e', 'E']);
        match score {
            Value::Number(score) if self.is_text && is_integer => {
                exact_float(&self.digits) == Some(*score)
            }
            Value::Number(score) => self.digits.parse() == Ok(*score),
            Value::Big(digits) => *digits == self.digits,
            _ => false,
        }
    }

    pub fn to_json(&self) -> Json {
        let number = serde_json::from_str(&self.digits).ok().filter(|_| !self.is_text);
        number.unwrap_or_else(|| self.digits.as_str().into())
    }
}

impl std::fmt::Display for Claim {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.digits)
    }
}
