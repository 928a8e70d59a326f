//! A receipt: a case with a rules version and, usually, a claimed score.

use samerun_sdk::digest::exact_float;
use serde::de::DeserializeOwned;
use serde_json::Value as Json;

use super::split::Strings;
use crate::case::file::{self, Dialect, Document, Object};
use crate::case::{Case, Schema};
use crate::error::{Error, Source};
use crate::evidence::Log;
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
    document: Document<'a>,
}

/// A claimed score, as it was written.
#[derive(Clone, Debug)]
pub struct Claim {
    digits: String,
    /// JavaScript prints a large number inexactly, so only text is held to every digit.
    is_text: bool,
}

/// Each error is the reason why the receipt is invalid.
impl<'a> Receipt<'a> {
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
        let object = Object::parse(Source { name: "", text }, text).map_err(unreadable)?;
        let document = Document::new(object).map_err(reason)?;
        let game = project.game(&format!("{:.1000}", document.game)).map_err(reason)?;
        if bytes.len() > game.receipts.bytes {
            return Err(too_large(game.receipts.bytes));
        }
        let object = &document.object;
        object.keys().try_for_each(refuse_misspelling)?;
        if object.get("claimed_score").is_none() {
            object.keys().try_for_each(refuse_unread_claim)?;
        }
        Ok(Self {
            game,
            version: object.count("version", u32::MAX).map_err(reason)?,
            claim: object.get("claimed_score").map(Claim::parse).transpose()?,
            run_id: object.get("run_id").map(|text| run_id(object.source, text)).transpose()?,
            document,
        })
    }

    pub fn case(&self, schema: &Schema) -> Result<Case, String> {
        let dialect = Dialect::Receipt { most_entries: self.game.receipts.entries };
        let mut case = self.document.read(schema, dialect).map_err(reason)?;
        case.tidy(schema);
        Ok(case)
    }

    /// Its checkpoints and its claim, as a side to compare with.
    pub(super) fn log(&self, game: &Game, case: &Case) -> Result<Log, String> {
        let object = &self.document.object;
        let source = Source { name: "the receipt", ..object.source };
        let mut log =
            Log::of_checkpoints(source, object.get("checkpoints").unwrap_or("[]"), game, case)
                .map_err(reason)?;
        self.claim.iter().for_each(|claim| log.claim(case.ticks, &claim.digits));
        Ok(log)
    }

    /// One of the further keys, such as the referee's `token`.
    pub fn optional<T: DeserializeOwned>(&self, key: &str) -> Result<Option<T>, String> {
        self.document.object.optional(key).map_err(reason)
    }

    /// Whether the tape has the hash that the receipt gives for it, if it gives one.
    pub fn transcript_holds(&self) -> Result<bool, String> {
        let Some(given) = self.optional::<String>("transcript_sha256")? else { return Ok(true) };
        let mut tape = self.document.object.require("tape").map_err(reason)?.as_bytes().to_vec();
        let mut strings = Strings::default();
        tape.retain(|byte| strings.covers(*byte) || !byte.is_ascii_whitespace());
        Ok(given.eq_ignore_ascii_case(&files::sha256(&tape)))
    }
}

/// An error in one sentence, without the picture of its line.
pub fn reason(error: Error) -> String {
    match error {
        Error::Mistake(mistake) => mistake.message,
        error => error.to_string(),
    }
}

/// Broken JSON has no key or entry to be found by, so its place is given.
fn unreadable(error: Error) -> String {
    let place = match &error {
        Error::Mistake(at) if at.line == 1 => format!(" at column {}", at.column),
        Error::Mistake(at) => format!(" at its line {}, column {}", at.line, at.column),
        _ => String::new(),
    };
    format!("not a receipt{place}: {}", reason(error))
}

fn run_id(source: Source<'_>, text: &str) -> Result<String, String> {
    match file::scalar(source, text).map_err(reason)? {
        Json::Array(_) | Json::Object(_) => Err("`run_id` must be text or a number".into()),
        Json::String(id) if id.chars().nth(200).is_some() => Ok(format!("{id:.200}…")),
        Json::String(id) => Ok(id),
        other => Ok(other.to_string()),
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

/// For a receipt with no claim, which would be `verified` whatever its sender thinks that it claims.
fn refuse_unread_claim(key: &str) -> Result<(), String> {
    let words = key.to_lowercase();
    if key == "claimed_score" {
        Err("`claimed_score` is null, which is also how JSON writes NaN; give a number, or leave the key out".into())
    } else if key != "checkpoints"
        && ["score", "claim", "points"].iter().any(|word| words.contains(word))
    {
        Err(format!(
            "`{key:.60}` looks like a claim, and would not be checked; call it `claimed_score`"
        ))
    } else {
        Ok(())
    }
}

impl Claim {
    /// That of a case file, if it is a receipt with one.
    pub fn in_file(name: &str, text: &str) -> Result<Option<Self>, Error> {
        let source = Source { name, text };
        let read = |own| Self::parse(own).map_err(|reason| source.mistake_in(own, reason));
        Object::parse(source, text)?.get("claimed_score").map(read).transpose()
    }

    fn parse(text: &str) -> Result<Self, String> {
        let digits = text.trim_matches('"');
        let is_number = digits.len() <= 400
            && digits.trim() == digits
            && serde_json::from_str::<serde_json::Number>(digits).is_ok();
        if !is_number {
            return Err(format!("`claimed_score` must be a number, not {text:.60}"));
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
