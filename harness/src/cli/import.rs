//! `--import`: a game's own replay files, read by its `import` hook.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use super::CommonFlags;
use crate::build::Builder;
use crate::case::file::{self, MAX_FILE_BYTES};
use crate::error::{Error, Result};
use crate::event::Listener;
use crate::files::MIB;
use crate::project::{Game, Project};
use crate::runtime::{self, Lineup, Report, Request, Stop, Watch};

#[derive(clap::Args)]
pub struct ImportFlags {
    /// Take each file for one of the game's own replays, and read it with its `import` hook
    #[arg(long)]
    pub import: bool,
    /// The game whose replays they are [default: the only one]
    #[arg(long, value_name = "GAME", requires = "import")]
    game: Option<String>,
}

pub struct Importer(Lineup);

impl ImportFlags {
    pub fn importer(
        &self,
        project: &Project,
        common: &CommonFlags,
        listener: Listener<'_>,
    ) -> Result<Option<Importer>> {
        let open = || {
            Importer::open(
                project,
                &project.select(self.game.as_slice())?,
                "with --game",
                common,
                listener,
            )
        };
        self.import.then(open).transpose()
    }
}

impl Importer {
    /// `how_to_choose` ends the advice for when there are several games.
    pub fn open(
        project: &Project,
        games: &[&Game],
        how_to_choose: &str,
        common: &CommonFlags,
        listener: Listener<'_>,
    ) -> Result<Self> {
        let [game] = games else {
            return Err(Error::Refused(format!(
                "a replay file does not say which game it is of; name one {how_to_choose}"
            )));
        };
        let selection = runtime::Selection { declared_only: true, ..common.selection() };
        selection.check_names(games)?;
        Lineup::assemble(&mut Builder::new(project, listener), game, &selection).map(Self)
    }

    /// The text of the case or receipt that a replay file stands for.
    pub fn text_of(&self, path: &Path) -> Result<String> {
        self.read(path)?.map_err(|problem| Error::Refused(format!("{}: {problem}", path.display())))
    }

    /// The same, where the inner error is what is wrong with the file.
    pub fn read(&self, path: &Path) -> Result<Result<String, String>> {
        let (game, mut raw) = (&self.0.game, Vec::new());
        let input: Box<dyn Read> = match path == Path::new(samerun_verify::STANDARD_INPUT) {
            true => Box::new(std::io::stdin()),
            false => Box::new(File::open(path).map_err(Error::file(path))?),
        };
        if input.take(MAX_FILE_BYTES + 1).read_to_end(&mut raw).map_err(Error::file(path))? as u64
            > MAX_FILE_BYTES
        {
            return Ok(Err(format!("larger than the limit of {} MiB", MAX_FILE_BYTES / MIB)));
        }
        for own in &self.0.runtimes {
            let blank = Request::new(Watch::last(Report::State), &game.rules, game.limits);
            match runtime::import(own.as_ref(), &game.schema, blank, raw.clone())? {
                Ok(mut imported) => {
                    imported.notes.entry("version").or_insert(game.version.into());
                    return Ok(Ok(file::write(
                        &game.name,
                        &game.schema,
                        &imported.case,
                        &imported.notes,
                    )));
                }
                Err(Stop::Lacks(_)) => {}
                Err(Stop::Failed(failure)) => {
                    let place =
                        failure.place.map(|place| format!(" at {place}")).unwrap_or_default();
                    return Ok(Err(format!("`import` fails{place}: {}", failure.message)));
                }
            }
        }
        Err(Error::Refused(format!(
            "{} has no `import` hook. In JavaScript, write `export {{ readReplay as import }}`",
            game.name
        )))
    }
}

/// The name and text of a case file, or of what a replay file stands for.
pub fn read_case(importer: Option<&Importer>, path: &Path) -> Result<(String, String)> {
    Ok(match importer {
        Some(importer) => (format!("{} (imported)", path.display()), importer.text_of(path)?),
        None => (path.display().to_string(), crate::files::read_text(path, MAX_FILE_BYTES)?),
    })
}
