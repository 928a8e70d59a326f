//! The cases and receipts in the files that `release --add` is given.

use std::fmt::Display;
use std::fs::File;
use std::io::BufReader;
use std::path::Path;

use crate::case::Case;
use crate::case::file::{Document, MAX_FILE_BYTES};
use crate::error::{Error, Result, Source};
use crate::files::MIB;
use crate::project::{Game, Project};
use crate::verify::{Claim, Piece, Receipt, Splitter, reason};

/// One case or receipt.
pub struct Entry {
    /// Its file and line.
    pub place: String,
    pub text: String,
}

pub fn entries(path: &Path) -> Result<impl Iterator<Item = Result<Entry>>> {
    let file = File::open(path).map_err(Error::file(path))?;
    let mut splitter = Splitter::new(BufReader::new(file), MAX_FILE_BYTES as usize);
    let pieces = std::iter::from_fn(move || splitter.next_piece().transpose());
    Ok(pieces.map(move |piece| {
        let Piece { line, bytes } = piece.map_err(Error::file(path))?;
        let mut entry = Entry { place: format!("{}:{line}", path.display()), text: String::new() };
        if bytes.len() as u64 > MAX_FILE_BYTES {
            return Err(entry.mistake(format!("past the limit of {} MiB", MAX_FILE_BYTES / MIB)));
        }
        entry.text = String::from_utf8(bytes).map_err(|_| entry.mistake("not UTF-8"))?;
        Ok(entry)
    }))
}

impl Entry {
    pub fn mistake(&self, problem: impl Display) -> Error {
        Error::Refused(format!("{}: {problem}; nothing was added", self.place))
    }

    /// Places within the entry's own text would mislead, so only the message is kept.
    fn relocate(&self, error: Error) -> Error {
        self.mistake(reason(error))
    }

    fn document(&self) -> Result<Document<'_>> {
        let source = Source { name: &self.place, text: &self.text };
        Document::parse(source, source.text).map_err(|error| self.relocate(error))
    }

    /// Its game and version. A case that names no version belongs to the current one.
    pub fn destination<'g>(
        &self,
        project: &'g Project,
        games: &[&Game],
    ) -> Result<(&'g Game, u32)> {
        let document = self.document()?;
        let game = project.game(&document.game).map_err(|error| self.mistake(error))?;
        if games.iter().all(|chosen| chosen.name != game.name) {
            let name = &game.name;
            return Err(
                self.mistake(format!("this is for {name}, which is not among the games named"))
            );
        }
        let version = document.object.optional("version").map_err(|error| self.relocate(error))?;
        Ok((game, version.unwrap_or(game.version)))
    }

    /// What names a version or claims a score is read as the referee reads it.
    pub fn read(&self, project: &Project, released: &Game) -> Result<(Case, Option<Claim>)> {
        let (document, schema) = (self.document()?, &released.schema);
        if ["version", "claimed_score"].iter().any(|key| document.object.get(key).is_some()) {
            let read = Receipt::parse(project, self.text.as_bytes())
                .and_then(|receipt| Ok((receipt.case(schema)?, receipt.claim)));
            return read.map_err(|reason| self.mistake(reason));
        }
        let case = document.case(schema).map_err(|error| self.relocate(error))?;
        if case.ticks > schema.ticks {
            return Err(
                self.mistake(format!("`ticks` is past the game's longest run, {}", schema.ticks))
            );
        }
        Ok((case, None))
    }
}
