//! `samerun corpus`.

use std::io::ErrorKind;
use std::path::PathBuf;

use serde_json::{Value as Json, json};

use super::{CommonFlags, Status, session};
use crate::build::Builder;
use crate::corpus::{CaseKind, release};
use crate::error::{Error, Result};
use crate::event::{Event, Listener, OUTCOME_FORMAT};
use crate::project::{Game, Project};
use crate::report::{count, grouped, print, printable};
use crate::runtime::Lineup;
use crate::{files, gate, search};

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    /// List the repros, replays, learned cases and releases
    List {
        /// The games to list [default: all]
        #[arg(value_name = "GAME")]
        games: Vec<String>,
    },
    /// Take in the cases and releases of other corpora, without duplicates
    Merge {
        /// A corpus folder, or a project that has one
        #[arg(value_name = "DIR", required = true)]
        folders: Vec<PathBuf>,
    },
    /// Keep a smallest set of the learned cases that has the coverage of them all
    Prune {
        /// The games to prune [default: all]
        #[arg(value_name = "GAME")]
        games: Vec<String>,
    },
}

/// What is said of one game, to programs and to people.
struct GameListing {
    json: Json,
    lines: Vec<String>,
}

pub(super) fn run(args: Args, common: &CommonFlags) -> Result<Status> {
    let project = common.playable_project()?;
    let terminal = session::terminal(common, &project);
    let listener = |event: Event<'_>| terminal.show(&event);
    let answers: Vec<GameListing> = match args.action {
        Action::List { games } => project
            .select(&games)?
            .into_iter()
            .map(|game| list(&project, game))
            .collect::<Result<_>>()?,
        Action::Merge { folders } => merge(&project, &folders, &listener)?,
        Action::Prune { games } => {
            let (games, mut builder) = (project.select(&games)?, Builder::new(&project, &listener));
            common.selection().check_names(&games)?;
            games
                .into_iter()
                .map(|game| prune(&mut builder, game, common))
                .collect::<Result<_>>()?
        }
    };
    drop(terminal);
    if common.json {
        let games: Vec<Json> = answers.into_iter().map(|answer| answer.json).collect();
        print(json!({ "format": OUTCOME_FORMAT, "games": games }));
    } else {
        answers.iter().flat_map(|answer| &answer.lines).for_each(|line| print(printable(line)));
    }
    Ok(Status::Clean)
}

fn list(project: &Project, game: &Game) -> Result<GameListing> {
    let row = |label: &str, text: String| format!("  {label:12} {text}");
    let mut lines = vec![format!("{} (version {})", game.name, game.version)];
    let (mut releases, mut repros) = (Vec::new(), Vec::new());
    let _lock = release::lock_for_reading(project, &game.name)?;
    for release in release::open_all(project, &game.name)? {
        let (version, replays) = (release.game.version, release.manifest.replay_count());
        let scripts = release.builds.bundles.iter().map(|bundle| bundle.entry.as_str());
        let builds: Vec<&str> = release.builds.wasm.iter().map(|_| "wasm").chain(scripts).collect();
        let frozen = if builds.is_empty() { "digests only".into() } else { builds.join(", ") };
        lines.push(row(
            &format!("release {version}"),
            format!("{}; {frozen}", count(replays, "replay")),
        ));
        releases.push(json!({ "version": version, "replays": replays, "builds": builds, "folder": release.name() }));
    }
    let mut retired = files::list(&gate::retired_folder(project, game), "json")?.len();
    for path in CaseKind::Repros.paths(project, game)? {
        // The next `gate` or `release` moves it, and today's declaration may not read it.
        if gate::retirement(project, game, &path).is_some() {
            retired += 1;
            continue;
        }
        let file = project.relative(&path);
        let stored = crate::corpus::StoredCase::read(&path, &file, |_| Ok(game))?;
        let (ticks, changes) = (stored.case.ticks, stored.case.entries(&game.schema).count());
        let shows = stored.finding.as_ref().map(|finding| {
            let subject = finding.path.as_ref().unwrap_or(&finding.message);
            format!("; {} at tick {}: {subject}", finding.kind, finding.tick)
        });
        let size =
            format!("{} and {}", count(ticks.into(), "tick"), count(changes as u64, "input"));
        lines.push(row("repro", format!("{file}: {size}{}", shows.unwrap_or_default())));
        repros.push(json!({ "file": file, "version": stored.version, "ticks": ticks, "changes": changes, "finding": stored.finding }));
    }
    if repros.is_empty() {
        lines.push(row("repros", "0".into()));
    }
    let mut json = json!({ "name": game.name, "version": game.version, "releases": releases, "repros": repros });
    let counted = |kind: CaseKind| Ok::<_, Error>((kind.name(), kind.paths(project, game)?.len()));
    for (name, number) in
        [counted(CaseKind::Replays)?, counted(CaseKind::Learned)?, ("retired", retired)]
    {
        json[name] = number.into();
        lines.push(row(name, grouped(number as u64)));
    }
    Ok(GameListing { json, lines })
}

fn merge(
    project: &Project,
    folders: &[PathBuf],
    listener: Listener<'_>,
) -> Result<Vec<GameListing>> {
    let answer = |merged: gate::Merged| GameListing {
        lines: vec![format!(
            "{}: took in {}, {} and {}; left out {}",
            merged.name,
            count(merged.cases, "case"),
            count(merged.releases, "release"),
            count(merged.archived_replays, "archived replay"),
            count(merged.duplicates, "duplicate")
        )],
        json: json!(merged),
    };
    Ok(gate::merge(project, folders, listener)?.into_iter().map(answer).collect())
}

fn prune(builder: &mut Builder<'_>, game: &Game, common: &CommonFlags) -> Result<GameListing> {
    let project = builder.project;
    // Two prunes at once could each delete what the other keeps.
    let _lock = release::lock_for_writing(project, &game.name)?;
    let (paths, cases): (Vec<_>, Vec<_>) =
        CaseKind::Learned.read_usable(project, game, builder.listener)?.into_iter().unzip();
    let mut kept = Vec::new();
    if !cases.is_empty() {
        let lineup = Lineup::assemble(builder, game, &common.selection())?;
        kept = search::covering_set(project, &lineup, &cases, common.jobs())?;
        crate::interrupt::check()?;
    }
    for (_, path) in
        paths.iter().enumerate().filter(|(position, _)| kept.binary_search(position).is_err())
    {
        match std::fs::remove_file(path) {
            Err(error) if error.kind() != ErrorKind::NotFound => {
                return Err(Error::file(path)(error));
            }
            _ => {}
        }
    }
    Ok(GameListing {
        json: json!({ "name": game.name, "kept": kept.len(), "deleted": paths.len() - kept.len() }),
        lines: vec![format!(
            "{}: kept {} of {}",
            game.name,
            grouped(kept.len() as u64),
            count(paths.len() as u64, "learned case")
        )],
    })
}
