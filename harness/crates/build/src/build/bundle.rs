//! A JavaScript game as one script that every engine can evaluate afresh for each case.

use std::path::Path;

use serde::{Deserialize, Serialize};

use super::esbuild::{self, Output};
use super::link::{EsModule, Graph, LinkedScript, Loaded, link};
use crate::error::{Error, Result};
use crate::event::Place;
use crate::project::{Project, Surroundings};

/// The name under which engines must evaluate a bundle, so that its stack frames can be found.
pub const SCRIPT_NAME: &str = "samerun-game.js";

/// Releases store this as JSON.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Bundle {
    /// The entry file, relative to the project.
    pub entry: String,
    /// A script whose value is an async function. Each call of it runs the game's modules with fresh
    /// state, and gives the entry's exports.
    pub code: String,
    /// The files that the code comes from, relative to the project.
    #[serde(default)]
    files: Vec<String>,
    /// In the order of the code. The lines between stretches are the linker's or the bundler's.
    #[serde(default)]
    stretches: Vec<Stretch>,
}

/// Lines of the code that are consecutive lines of one file.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(from = "[u32; 4]", into = "[u32; 4]")]
struct Stretch {
    first_line: u32,
    length: u32,
    file: u32,
    first_line_in_file: u32,
}

impl From<[u32; 4]> for Stretch {
    fn from([first_line, length, file, first_line_in_file]: [u32; 4]) -> Self {
        Self { first_line, length, file, first_line_in_file }
    }
}

impl From<Stretch> for [u32; 4] {
    fn from(stretch: Stretch) -> Self {
        [stretch.first_line, stretch.length, stretch.file, stretch.first_line_in_file]
    }
}

impl Bundle {
    pub const SCRIPT_NAME: &str = SCRIPT_NAME;

    pub fn build(project: &Project, entry: &Path, surroundings: Surroundings) -> Result<Self> {
        let name = project.relative(entry);
        match Graph::load(project, entry, surroundings)? {
            Loaded::Plain(graph) => Self::of_modules(name, &graph, surroundings),
            Loaded::NeedsBundler(reason) => {
                Self::of_output(name, esbuild::bundle(project, entry, &reason)?, surroundings)
            }
        }
    }

    fn of_modules(entry: String, graph: &Graph, surroundings: Surroundings) -> Result<Self> {
        let LinkedScript { code, first_lines } = link(graph, surroundings)?;
        let files = graph.modules.iter().map(|module| module.file.clone()).collect();
        let stretches = (0..).zip(&graph.modules).zip(first_lines);
        let stretches = stretches.map(|((file, module), first_line)| {
            let length = module.text.lines().count() as u32;
            Stretch { first_line, length, file, first_line_in_file: 1 }
        });
        Ok(Self { entry, code, files, stretches: stretches.collect() })
    }

    fn of_output(
        entry: String,
        Output { text, places }: Output,
        surroundings: Surroundings,
    ) -> Result<Self> {
        let parsed = EsModule::parse(entry.clone(), text).and_then(|module| {
            let Some((name, span)) = module.requests.first() else { return Ok(module) };
            Err(module
                .mistake(*span, format!("`{name}` cannot be bundled; install it as a package")))
        });
        let module = parsed.map_err(|error| {
            let Error::Mistake(mistake) = &error else { return error };
            let place = places.get(mistake.line - 1).and_then(Option::as_ref);
            let place = place.map_or_else(|| entry.clone(), Place::to_string);
            Error::Build(format!("{place}: {}", mistake.message))
        })?;
        let LinkedScript { code, first_lines } = link(&Graph::single(module), surroundings)?;
        let mut bundle = Self { entry, code, files: Vec::new(), stretches: Vec::new() };
        for (line, place) in (first_lines[0]..).zip(places) {
            if let Some(place) = place {
                bundle.add_line(line, place);
            }
        }
        Ok(bundle)
    }

    fn add_line(&mut self, line: u32, place: Place) {
        let file = self.files.iter().rposition(|file| *file == place.file).unwrap_or_else(|| {
            self.files.push(place.file);
            self.files.len() - 1
        }) as u32;
        let next = Stretch { first_line: line, length: 1, file, first_line_in_file: place.line };
        match self.stretches.last_mut() {
            Some(last)
                if last.file == file
                    && last.first_line + last.length == line
                    && last.first_line_in_file + last.length == place.line =>
            {
                last.length += 1;
            }
            _ => self.stretches.push(next),
        }
    }

    /// Whether a word occurs in the code, past the two lines with which the linker starts every bundle.
    pub fn mentions(&self, word: &str) -> bool {
        self.code.splitn(3, '\n').last().is_some_and(|rest| rest.contains(word))
    }

    /// The user's file and line behind a line of `code`, counted from 1.
    pub fn place(&self, line: u32) -> Option<Place> {
        let started = self.stretches.partition_point(|stretch| stretch.first_line <= line);
        let stretch = self.stretches[..started].last()?;
        let offset = line.checked_sub(stretch.first_line).filter(|&at| at < stretch.length)?;
        let file = self.files.get(stretch.file as usize)?.clone();
        Some(Place { file, line: stretch.first_line_in_file.checked_add(offset)? })
    }

    /// The lines of `code` that come from the user's own files, in order.
    pub fn own_lines(&self) -> Vec<u32> {
        let is_own = |stretch: &&Stretch| {
            self.files
                .get(stretch.file as usize)
                .is_some_and(|file| !crate::files::is_library(file))
        };
        let own = self.stretches.iter().filter(is_own);
        own.flat_map(|stretch| stretch.first_line..stretch.first_line + stretch.length).collect()
    }

    /// The place to show for an exception: the user's own innermost line, or else a package's.
    pub fn blame(&self, stack: &str) -> Option<Place> {
        self.frames(stack).min_by_key(Place::is_library)
    }

    /// The places of the game's frames in any engine's stack trace, innermost first.
    pub fn frames<'a>(&'a self, stack: &'a str) -> impl Iterator<Item = Place> + 'a {
        stack.lines().filter_map(|frame| {
            let position = frame.rsplit_once(SCRIPT_NAME)?.1.strip_prefix(':')?;
            self.place(position.trim_end_matches(')').split(':').next()?.parse().ok()?)
        })
    }
}
