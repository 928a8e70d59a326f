//! `samerun release`.

use std::path::{Path, PathBuf};

use serde_json::json;

use super::flags::SearchFlags;
use super::gate::context;
use super::import::Importer;
use super::session::{self, Storing};
use super::{CommonFlags, Status};
use crate::error::{Error, Result};
use crate::event::{Event, OUTCOME_FORMAT, Verdict};
use crate::gate;
use crate::report::{count, grouped, print, printable};

#[derive(clap::Args)]
pub struct Args {
    /// The games to release [default: all]
    #[arg(value_name = "GAME")]
    games: Vec<String>,
    /// Add cases or receipts, one to a file or one a line, to the releases of their versions
    #[arg(long, value_name = "FILE", num_args = 1.., conflicts_with = "accept_shape")]
    add: Vec<PathBuf>,
    /// Take each file of --add for one of the game's own replays, and read it with its `import` hook
    #[arg(long, requires = "add")]
    import: bool,
    /// Accept fields that the state gained or lost since its release, if no rule changed
    #[arg(long)]
    accept_shape: bool,
    #[command(flatten)]
    search: SearchFlags,
}

pub(super) fn run(args: Args, common: &CommonFlags) -> Result<Status> {
    if args.search.shard.is_some() {
        return Err(Error::Refused(
            "a release is made in one piece, so it takes no --shard; merge the shards' corpora first".into(),
        ));
    } else if !args.add.is_empty() {
        return add(&args, common);
    }
    session::run(
        common,
        Storing::Nothing,
        Some(args.search.asked("release", Some(0))),
        |project, listener| {
            let context = context(project, common, &args.search, listener);
            gate::release(&context, &project.select(&args.games)?, args.accept_shape)
        },
    )
}

fn add(args: &Args, common: &CommonFlags) -> Result<Status> {
    let project = common.playable_project()?;
    let terminal = session::terminal(common, &project);
    let listener = |event: Event<'_>| terminal.show(&event);
    let context = context(&project, common, &args.search, &listener);
    let games = project.select(&args.games)?;
    let importer = args
        .import
        .then(|| Importer::open(&project, &games, "before --add", common, &listener))
        .transpose()?;
    let import = importer.map(|own| move |path: &Path| own.text_of(path));
    let releases =
        gate::add_replays(&context, &games, &args.add, import.as_ref().map(|own| own as _))?;
    drop(terminal);
    let verdict =
        if releases.iter().any(|added| added.left_out > 0) { Verdict::Fail } else { Verdict::Pass };
    if common.json {
        print(json!({ "format": OUTCOME_FORMAT, "verdict": verdict, "releases": releases }));
        return Ok(verdict.into());
    }
    for added in releases {
        print(format!(
            "{} version {}: added {} ({} already there, {} left out); it has {}",
            printable(&added.game),
            added.version,
            count(added.added, "replay"),
            grouped(added.duplicates),
            grouped(added.left_out),
            grouped(added.total)
        ));
    }
    Ok(verdict.into())
}
