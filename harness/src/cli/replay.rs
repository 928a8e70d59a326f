//! `samerun replay` and `samerun shrink`.

use std::path::PathBuf;

use super::against::{AgainstFlags, Subject};
use super::import::{ImportFlags, Importer, read_case};
use super::session::{self, Storing};
use super::{CommonFlags, Status};
use crate::build::Builder;
use crate::corpus::StoredCase;
use crate::error::{Error, Result, Source};
use crate::event::{Event, Finding, GameSummary, Kind, Listener, StateAt};
use crate::explain;
use crate::gate;
use crate::oracle::{Oracle, Side, conditions, group};
use crate::project::Project;
use crate::report::count;
use crate::runtime::Lineup;
use crate::search::{self, Examination};
use crate::state::Value;
use samerun_verify::Claim;

#[derive(clap::Args)]
pub struct ReplayArgs {
    #[command(flatten)]
    shared: CaseArgs,
    /// Also print each runtime's state at this tick
    #[arg(long, value_name = "TICK")]
    at: Option<u32>,
    /// Replace JavaScript's approximate Math functions by the portable ones, to see if that cures it
    #[arg(long)]
    portable_math: bool,
    /// Try every condition on the case, and not only the one that it names
    #[arg(long)]
    conditions: bool,
}

#[derive(clap::Args)]
pub struct CaseArgs {
    /// A case file or a receipt
    case: PathBuf,
    #[command(flatten)]
    against: AgainstFlags,
    #[command(flatten)]
    import: ImportFlags,
}

/// A case file, and its game's runtimes.
struct Opened {
    path: PathBuf,
    name: String,
    text: String,
    importer: Option<Importer>,
    file: StoredCase,
    lineup: Lineup,
    disagreement: Kind,
}

impl Opened {
    fn source(&self) -> Source<'_> {
        Source { name: &self.name, text: &self.text }
    }

    fn against_logs(
        &self,
        project: &Project,
        args: &CaseArgs,
        common: &CommonFlags,
        listener: Listener<'_>,
    ) -> Result<(GameSummary, Vec<Finding>)> {
        let subject = Subject {
            source: self.source(),
            case: &self.file.case,
            lineup: &self.lineup,
            importer: self.importer.as_ref(),
        };
        args.against.examine(project, subject, common, listener)
    }

    fn oracle(&self) -> Oracle<'_> {
        match self.disagreement {
            Kind::Drift => {
                Oracle::against_release(&self.lineup, std::slice::from_ref(&self.lineup))
            }
            kind => Oracle::new(&self.lineup, kind),
        }
    }
}

fn open(
    project: &Project,
    args: &CaseArgs,
    all_conditions: bool,
    common: &CommonFlags,
    listener: Listener<'_>,
) -> Result<Opened> {
    let (path, importer) = (&args.case, args.import.importer(project, common, listener)?);
    let (name, text) = read_case(importer.as_ref(), path)?;
    let file = StoredCase::parse(Source { name: &name, text: &text }, |name| project.game(name))?;
    let (game, selection) = (project.game(&file.game)?, common.selection());
    let is_drift = file.finding.as_ref().is_some_and(|note| note.kind == Kind::Drift.to_string());
    let game = &if is_drift { gate::as_released(project, game)? } else { game.clone() };
    selection.check_names(&[game])?;
    let mut builder = Builder::new(project, listener);
    let lineup = Lineup::assemble(&mut builder, game, &selection)?;
    let named = file.condition.as_ref().and_then(|note| conditions::named(&note.name));
    let mut needed = if all_conditions { conditions::of_game(game)? } else { Vec::new() };
    needed.extend(named.filter(|named| needed.iter().all(|other| other.name() != named.name())));
    conditions::prepare(&needed, &lineup, listener)?;
    if let Some(version) = file.version.filter(|version| *version != game.version) {
        listener(Event::Warning(&format!(
            "the case is of version {version}, and is replayed under today's rules, version {}",
            game.version
        )));
    }
    let path = crate::files::canonical(path).unwrap_or_else(|_| path.into());
    let (lineup, disagreement) = match gate::lineup_for_drift(project, &lineup, &file, listener)? {
        Some(pair) => (pair, Kind::Drift),
        None => (lineup, Kind::Mismatch),
    };
    Ok(Opened { path, name, text, importer, file, lineup, disagreement })
}

pub(super) fn replay(args: ReplayArgs, common: &CommonFlags) -> Result<Status> {
    session::run(common, Storing::Nothing, None, |project, listener| {
        let opened = open(project, &args.shared, args.conditions, common, listener)?;
        let (Opened { path, file, lineup, .. }, mut oracle) = (&opened, opened.oracle());
        let states = |oracle: &Oracle<'_>| {
            args.at.map_or(Ok(Vec::new()), |tick| states_at(oracle, file, tick))
        };
        let how = Examination { path, conditions: args.conditions, shrinks: false };
        let (mut summary, mut findings) =
            opened.against_logs(project, &args.shared, common, listener)?;
        let (agreements, logs_agree) = (std::mem::take(&mut summary.notes), findings.is_empty());
        if logs_agree {
            (summary, findings) = search::examine(project, oracle.clone(), file, how, listener)?;
        }
        if args.portable_math && logs_agree {
            let failed_before = !findings.is_empty();
            oracle.world = explain::portable_math_world();
            (summary, findings) = search::examine(project, oracle.clone(), file, how, listener)?;
            let effect = match (failed_before, findings.is_empty()) {
                _ if lineup.builds.bundles.is_empty() => {
                    "--portable-math changes only JavaScript, and this game has none; in Rust, use `samerun_sdk::math`"
                }
                (true, true) => {
                    "portable maths would fix this: the case fails without it and passes with it"
                }
                (true, false) => "portable maths would not fix this: the case fails with it too",
                (false, true) => "the case passes with portable maths and without",
                (false, false) => {
                    "the case fails only with portable maths, so a build that it does not reach must use it too"
                }
            };
            summary.notes.push(effect.into());
        }
        if opened.importer.is_some() && logs_agree {
            // The file is no case, so a command that names it alone would not run.
            findings.iter_mut().for_each(|finding| finding.repro = None);
        }
        summary.notes.extend(agreements);
        summary.notes.extend(ending_notes(&oracle, &opened)?);
        summary.states = states(&oracle)?;
        listener(Event::GameFinished { game: &summary, findings: &findings });
        Ok(())
    })
}

/// What the verdict leaves out: a receipt's claim, and inputs that come after the game's end.
fn ending_notes(oracle: &Oracle<'_>, opened: &Opened) -> Result<Vec<String>> {
    let (game, case) = (&oracle.lineup.game, &opened.file.case);
    let claim = Claim::in_file(&opened.name, &opened.text)?;
    let (mut notes, mut scores) = (Vec::new(), Vec::new());
    for runtime in oracle.lineup.runtimes.iter().take(if claim.is_some() { usize::MAX } else { 1 })
    {
        let side = Side::plain(runtime.as_ref());
        let (state, run) =
            side.last_state(&oracle.clone().without_invariant(), case, &oracle.world)?;
        let unused = case.entries(&game.schema).filter(|entry| entry[0].tick >= run.tick).count();
        if scores.is_empty() && state.is_some() && unused > 0 {
            notes.push(format!(
                "the game is over at tick {} of {}, which leaves {} unused",
                run.tick,
                case.ticks,
                count(unused as u64, "input")
            ));
        }
        scores.push((side.name(), state.map(|state| state.at(&game.score_path()))));
    }
    if let Some(claim) = claim {
        let say = |score: &Option<Value>| match score {
            Some(score) if claim.is(score) => "that score".into(),
            Some(score) if score.number().is_some() => score.to_string(),
            _ => "no score".into(),
        };
        let groups = group(scores, say)
            .into_iter()
            .map(|own| format!("{} on {}", own.value, own.runtimes.join(", ")));
        notes.push(format!(
            "the receipt claims {claim}, and today's builds give {}; `samerun verify` judges it",
            groups.collect::<Vec<_>>().join(", and ")
        ));
    }
    Ok(notes)
}

fn states_at(oracle: &Oracle<'_>, file: &StoredCase, tick: u32) -> Result<Vec<StateAt>> {
    if tick > file.case.ticks {
        return Err(Error::Refused(format!(
            "--at {tick} is past the end of the case, which has {} ticks",
            file.case.ticks
        )));
    }
    let (case, mut states) = (file.case.cut(tick), Vec::new());
    for runtime in &oracle.lineup.runtimes {
        let side = Side::plain(runtime.as_ref());
        let (state, run) = side.last_state(oracle, &case, &oracle.world)?;
        states.push((side.name(), (run.tick, state)));
    }
    let at = |runtimes: Vec<String>| {
        let (tick, state) = states
            .iter()
            .find(|(name, _)| *name == runtimes[0])
            .map(|(_, seen)| seen.clone())
            .unwrap_or_default();
        StateAt {
            runtimes,
            tick,
            over: state.as_ref().is_some_and(|state| state.over),
            state: state.map(|state| state.value.to_json()),
        }
    };
    Ok(group(states.clone(), |_| String::new())
        .into_iter()
        .map(|group| at(group.runtimes))
        .collect())
}

pub(super) fn shrink(args: CaseArgs, common: &CommonFlags) -> Result<Status> {
    session::run(common, Storing::Nothing, None, |project, listener| {
        let opened = open(project, &args, false, common, listener)?;
        let Opened { path, file, disagreement, .. } = &opened;
        let examine = |conditions| {
            search::examine(
                project,
                opened.oracle(),
                file,
                Examination { path, conditions, shrinks: true },
                listener,
            )
        };
        let (mut summary, mut findings) = opened.against_logs(project, &args, common, listener)?;
        let agreements = std::mem::take(&mut summary.notes);
        if findings.is_empty() {
            (summary, findings) = examine(false)?;
        }
        if findings.is_empty() && *disagreement == Kind::Mismatch {
            conditions::prepare(
                &conditions::of_game(&opened.lineup.game)?,
                &opened.lineup,
                listener,
            )?;
            (summary, findings) = examine(true)?;
        }
        summary.notes.extend(agreements);
        if findings.is_empty() {
            summary.notes.push("the case does not fail here, so there is nothing to shrink".into());
        }
        listener(Event::GameFinished { game: &summary, findings: &findings });
        Ok(())
    })
}
