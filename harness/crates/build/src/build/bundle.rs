//! A JavaScript game as one script that every engine can evaluate afresh for each case.

use serde::{Deserialize, Serialize};
use serde_json::{Value as Json, json};

use super::source_map::Mapped;
use crate::event::Place;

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

/// What stands in for a browser around a bundle. `js/web/` has each.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Host {
    /// Files to load, and no document.
    Worker,
    /// A document for an adapter.
    Dom,
    Page,
}

impl Host {
    /// How the third line of such a bundle starts. Releases rest on these.
    pub const fn call(self) -> &'static str {
        match self {
            Self::Worker => "return __samerun.web.worker(",
            Self::Dom => "return __samerun.web.dom(",
            Self::Page => "return __samerun.web.page(",
        }
    }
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

    pub(super) fn new(entry: String, Mapped { text, places }: Mapped) -> Self {
        let mut bundle = Self { entry, code: text, files: Vec::new(), stretches: Vec::new() };
        for (line, place) in (1..).zip(places) {
            if let Some(place) = place {
                bundle.add_line(line, place);
            }
        }
        bundle
    }

    /// The data stands on the second line, where no word of it is taken for code.
    pub(super) fn hosted(
        entry: String,
        host: Host,
        site: &Json,
        assets: &Json,
        game: &Mapped,
    ) -> Self {
        let data = format!(
            "const __samerun$site = {}, __samerun$assets = {assets};",
            json!(site.to_string())
        );
        let mut code = Mapped::default();
        code.push("(async () => {");
        code.push(&data.replace('\u{2028}', "\\u2028").replace('\u{2029}', "\\u2029"));
        code.push(&format!("{}__samerun$site, __samerun$assets,", host.call()));
        code.push_placed(&game.text, &game.places);
        code.push("); })");
        Self::new(entry, code)
    }

    /// What the code needs of a browser, if anything.
    pub fn host(&self) -> Option<Host> {
        [Host::Worker, Host::Dom, Host::Page]
            .into_iter()
            .find(|host| self.logic().starts_with(host.call()))
    }

    pub fn has_dom(&self) -> bool {
        matches!(self.host(), Some(Host::Dom | Host::Page))
    }

    /// The code past its first two lines, which hold the linker's helpers or a host's data.
    pub fn logic(&self) -> &str {
        self.code.splitn(3, '\n').last().unwrap_or_default()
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

    pub fn mentions(&self, word: &str) -> bool {
        self.logic().contains(word)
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
