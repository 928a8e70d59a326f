//! `samerun trace` and `samerun compare`.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use fastrand::Rng;
use serde_json::json;

use super::{CommonFlags, Status, session};
use crate::build::Builder;
use crate::case::{Case, generate};
use crate::corpus::CaseKind;
use crate::error::{Error, Result};
use crate::event::{Event, OUTCOME_FORMAT, Outcome};
use crate::evidence::trace;
use crate::files;
use crate::project::{Game, Project};
use crate::report::{Terminal, Whereabouts, count, print, printable};
use crate::runtime::{Code, Lineup, Runtime, Start, runtime_names, settle};

/// Where `compare` puts the cases that differ.
const COMPARED_FOLDER: &str = "reports/compared";

#[derive(clap::Args)]
pub struct TraceArgs {
    /// The games to trace [default: all]
    #[arg(value_name = "GAME")]
    games: Vec<String>,
    /// The file to write
    #[arg(long, short, value_name = "FILE", default_value = "trace.jsonl")]
    output: PathBuf,
    /// How many generated cases to add to each game's stored ones
    #[arg(long, value_name = "N", default_value_t = 10)]
    cases: u64,
    /// Chooses those cases
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
}

#[derive(clap::Args)]
pub struct CompareArgs {
    /// One trace from each machine
    #[arg(value_name = "TRACE", num_args = 2.., required = true)]
    traces: Vec<PathBuf>,
}

pub(super) fn trace(args: TraceArgs, common: &CommonFlags) -> Result<Status> {
    let project = common.playable_project()?;
    let (games, terminal) = (project.select(&args.games)?, session::terminal(common, &project));
    let listener = |event: Event<'_>| terminal.show(&event);
    common.selection().check_names(&games)?;
    let (mut builder, mut text, mut traced) =
        (Builder::new(&project, &listener), String::new(), Vec::new());
    for game in games {
        let mut selection = common.selection();
        selection.names.extend(
            runtime_names(game)
                .into_iter()
                .find(|name| name == "native" && common.runtime.is_empty()),
        );
        let lineup = Lineup::assemble(&mut builder, game, &selection)?;
        let runtime = most_of_this_machine(&lineup);
        let cases = cases(&project, game, runtime, &args)?;
        let ticks = trace::write(game, runtime, &cases, common.jobs(), &mut text)?;
        if ticks == 0 {
            return Err(Error::Refused(format!(
                "{} played no tick, so its trace would compare nothing",
                game.name
            )));
        }
        traced.push((game.name.clone(), runtime.about().name.clone(), cases.len() as u64, ticks));
    }
    files::write_atomic(&args.output, format!("{text}{}\n", trace::END).as_bytes())?;
    drop(terminal);
    if common.json {
        let game = |(name, runtime, cases, ticks): &_| json!({ "name": name, "runtime": runtime, "cases": cases, "ticks": ticks });
        print(
            json!({ "format": OUTCOME_FORMAT, "games": traced.iter().map(game).collect::<Vec<_>>() }),
        );
        return Ok(Status::Clean);
    }
    for (name, runtime, cases, ticks) in traced {
        print(printable(&format!(
            "{name}: {} and {} on {runtime}",
            count(cases, "case"),
            count(ticks, "tick")
        )));
    }
    print(printable(&format!("wrote {}", args.output.display())));
    Ok(Status::Clean)
}

/// wasm computes alike everywhere, and QuickJS is on no player's machine.
fn most_of_this_machine(lineup: &Lineup) -> &dyn Runtime {
    let rank = |runtime: &&dyn Runtime| match runtime.about().code {
        Code::Native => 0,
        Code::Command => 1,
        Code::JavaScript(_) => 2 + u8::from(runtime.about().can.count_work),
        Code::Foreign | Code::Wasm { .. } => 4,
    };
    lineup.runtimes.iter().map(AsRef::as_ref).min_by_key(rank).expect("a lineup has a runtime")
}

fn cases(
    project: &Project,
    game: &Game,
    runtime: &dyn Runtime,
    args: &TraceArgs,
) -> Result<Vec<(String, Case)>> {
    let mut cases = Vec::new();
    for kind in CaseKind::ALL {
        cases.extend(
            kind.read(project, game)?
                .into_iter()
                .map(|(path, stored)| (project.relative(&path), stored.case)),
        );
    }
    let mut rng = Rng::with_seed(args.seed);
    for number in 1..=args.cases {
        let case = generate::case(&game.schema, &mut rng);
        let case = if case.is_open() {
            settle(runtime, game, &case, Start::Fresh, game.limits)?.0
        } else {
            case
        };
        cases.push((format!("generated case {number}"), case));
    }
    let mut seen = HashSet::new();
    cases.retain_mut(|(_, case)| {
        case.tidy(&game.schema);
        seen.insert(case.clone())
    });
    Ok(cases)
}

pub(super) fn compare(args: CompareArgs, common: &CommonFlags) -> Result<Status> {
    let terminal = Terminal::new(!common.json, Whereabouts::default());
    let compared = trace::compare(&args.traces, Path::new(COMPARED_FOLDER))?;
    compared
        .iter()
        .for_each(|(game, findings)| terminal.show(&Event::GameFinished { game, findings }));
    let (games, findings): (Vec<_>, Vec<_>) = compared.into_iter().unzip();
    let outcome = Outcome::new(games, findings.concat(), None);
    terminal.conclude(&outcome);
    if common.json {
        print(json!(outcome));
    }
    Ok(outcome.verdict.into())
}
