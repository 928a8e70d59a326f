//! Archived replays: one a line, each a case with what it gave.

use std::fs::File;
use std::io::{BufRead, BufReader, Read};

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD as BASE64;
use serde_json::json;
use sha2::{Digest, Sha256};

use super::Release;
use super::manifest::ReplayFile;
use crate::case::file::{self, Document};
use crate::case::{Case, Schema};
use crate::error::{Result, Source};
use crate::files;
use crate::project::Game;

/// A case file's limit, and as much again for its marks.
pub(super) const MAX_LINE_BYTES: u64 = 2 * file::MAX_FILE_BYTES;

#[derive(Clone, Debug)]
pub struct Replay {
    /// A hash of the case.
    pub id: String,
    pub case: Case,
    pub score: Option<f64>,
    pub trace: Trace,
}

/// The digests of a run, made small.
#[derive(Clone, Debug, PartialEq)]
pub struct Trace {
    /// One hash of them all.
    whole: String,
    /// The low 16 bits of each. They are kept only where no frozen build can give the digests again.
    marks: Vec<u16>,
}

impl Trace {
    pub fn new(digests: &[u64], keeps_marks: bool) -> Self {
        let marks = digests.iter().filter(|_| keeps_marks).map(|&digest| digest as u16);
        Self { whole: hash_of(digests), marks: marks.collect() }
    }

    pub fn matches(&self, digests: &[u64]) -> bool {
        self.whole == hash_of(digests)
    }

    /// Where digests that do not match first differ, by the marks. It is late once in 65,536 times.
    pub fn first_difference(&self, digests: &[u64]) -> usize {
        let alike =
            self.marks.iter().zip(digests).take_while(|&(&mark, &digest)| mark == digest as u16);
        alike.count().min(self.marks.len().max(digests.len()).saturating_sub(1))
    }
}

fn hash_of(digests: &[u64]) -> String {
    let mut hasher = Sha256::new();
    digests.iter().for_each(|digest| hasher.update(digest.to_le_bytes()));
    hex::encode(&hasher.finalize()[..16])
}

impl Replay {
    /// The same for one play however its file spelled it, given a tidy case.
    pub fn id_of(game: &Game, case: &Case) -> String {
        let mut case = file::to_json(&game.name, &game.schema, case);
        case.sort_all_objects();
        files::sha256(case.to_string().as_bytes())[..16].into()
    }

    pub(super) fn line(&self, game: &Game) -> String {
        let mut line = file::to_json(&game.name, &game.schema, &self.case);
        line["version"] = game.version.into();
        line["id"] = self.id.as_str().into();
        line["score"] = json!(self.score);
        line["digests"] = self.trace.whole.as_str().into();
        if !self.trace.marks.is_empty() {
            let bytes: Vec<u8> =
                self.trace.marks.iter().flat_map(|mark| mark.to_le_bytes()).collect();
            line["marks"] = BASE64.encode(bytes).into();
        }
        line.to_string()
    }
}

/// A replay that is yet to be parsed, which is work for any thread.
pub struct Line {
    file: String,
    pub text: String,
}

impl Line {
    pub fn parse(&self, schema: &Schema) -> Result<Replay> {
        let source = Source { name: &self.file, text: &self.text };
        let document = Document::parse(source, source.text)?;
        let object = &document.object;
        let marks = BASE64.decode(object.optional::<&str>("marks")?.unwrap_or_default());
        let marks = marks.map_err(|error| source.mistake(0..0, format!("`marks`: {error}")))?;
        Ok(Replay {
            id: object.required("id")?,
            case: document.case(schema)?,
            score: object.optional("score")?,
            trace: Trace {
                whole: object.required("digests")?,
                marks: marks.as_chunks().0.iter().map(|&pair| u16::from_le_bytes(pair)).collect(),
            },
        })
    }
}

impl Release {
    /// Every replay in order, read as it is asked for.
    pub fn lines(&self) -> impl Iterator<Item = Result<Line>> {
        self.manifest.replays.iter().flat_map(|file| self.lines_of(file))
    }

    /// The replays that `release` chose for their coverage.
    pub fn first_lines(&self) -> impl Iterator<Item = Result<Line>> {
        self.manifest.replays.iter().take(1).flat_map(|file| self.lines_of(file))
    }

    pub fn check_replay_files(&self) -> Result<()> {
        for file in &self.manifest.replays {
            let (mut hasher, mut count) = (Sha256::new(), 0);
            for line in self.lines_of(file) {
                hasher.update(line?.text + "\n");
                count += 1;
            }
            if count != file.count {
                let problem = format!("holds {count} of its {} replays", file.count);
                return Err(self.folder.damaged(&file.file_name(), problem));
            }
            self.folder.check_hash(
                &file.file_name(),
                &hex::encode(hasher.finalize()),
                &file.sha256,
            )?;
        }
        Ok(())
    }

    /// It ends after the first error.
    fn lines_of(&self, file: &ReplayFile) -> impl Iterator<Item = Result<Line>> {
        let name = file.file_name();
        let mut opened = Some(File::open(self.folder.path.join(&name)).map(BufReader::new));
        let lines = std::iter::from_fn(move || {
            let mut text = String::new();
            let read = opened.take()?.and_then(|mut reader| {
                let length = reader.by_ref().take(MAX_LINE_BYTES).read_line(&mut text)?;
                opened = (length > 0).then_some(Ok(reader));
                Ok(text.trim_start_matches('\u{feff}').trim_end().to_owned())
            });
            let line = read.map(|text| Line { file: format!("{}/{name}", self.folder.name), text });
            Some(line.map_err(|error| self.folder.unreadable(&name, &error)))
        });
        lines.filter(|line| !line.as_ref().is_ok_and(|line| line.text.is_empty()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn marks_place_a_difference_or_an_early_or_late_end() {
        let trace = Trace::new(&[5, 6, 7], true);
        assert!(trace.matches(&[5, 6, 7]) && !trace.matches(&[5, 6, 7 + (1 << 40)]));
        let places = [&[5, 9, 7][..], &[5, 6], &[5, 6, 7, 8], &[5, 6, 7 + (1 << 40)], &[]];
        assert_eq!(places.map(|digests| trace.first_difference(digests)), [1, 2, 3, 2, 0]);
    }
}
