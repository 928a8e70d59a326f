//! `samerun verify`.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::Serialize;

use super::import::ImportFlags;
use super::{CommonFlags, Status};
use crate::error::{Error, Result};
use crate::event::Event;
use crate::evidence::USUAL_TIME;
use crate::project::Project;
use crate::report::{Whereabouts, count, grouped, print, print_aside, printable, render};
use samerun_verify::{Judgement, STANDARD_INPUT, Verdict, Verifier, Why, judge_files};

#[derive(clap::Args)]
pub struct Args {
    /// Files with one receipt, or one a line. `-`, or none, is standard input
    #[arg(value_name = "FILE", default_value = STANDARD_INPUT, hide_default_value = true)]
    files: Vec<PathBuf>,
    /// Leave out the lines of verified receipts
    #[arg(long, short, conflicts_with = "json")]
    quiet: bool,
    /// Reject a run that stops before the game is over or at its longest
    #[arg(long)]
    must_finish: bool,
    /// For each failed claim, say where the run ended, and look for what reproduces it
    #[arg(long)]
    why: bool,
    /// How long --why looks for each, builds aside [default: 35s]
    #[arg(long, value_name = "DURATION", value_parser = humantime::parse_duration, requires = "why")]
    time: Option<Duration>,
    #[command(flatten)]
    import: ImportFlags,
}

#[derive(Serialize)]
struct JsonLine<'a> {
    #[serde(flatten)]
    judgement: &'a Judgement,
    file: &'a str,
    line: u64,
}

pub(super) fn run(args: Args, common: &CommonFlags) -> Result<Status> {
    let mut project = common.project()?;
    project.games.iter_mut().for_each(|game| game.receipts.must_finish |= args.must_finish);
    let is_file = |path: &&PathBuf| *path != Path::new(STANDARD_INPUT);
    for path in args.files.iter().filter(is_file) {
        path.metadata().map_err(Error::file(path))?;
    }
    let mut verifier = Verifier::with(project, common.runtime.clone(), |event| {
        if let Event::Warning(text) = event {
            print_aside(format!("warning: {}", printable(text)));
        }
    })?;
    verifier.why = args.why.then(|| Why::new(args.time.unwrap_or(USUAL_TIME), common.jobs()));
    let importer = args.import.importer(&verifier.project, common, &|_| {})?;
    let mut summary = Summary::default();
    let mut take = |file: &Path, line: u64, judgement: Judgement| {
        let file = file.to_string_lossy();
        if common.json {
            print(
                serde_json::to_string(&JsonLine { judgement: &judgement, file: &file, line })
                    .expect("a judgement is JSON"),
            );
        } else if !args.quiet || judgement.verdict != Verdict::Verified {
            print(one_line(&format!("{file}:{line}: {}", describe(&verifier.project, &judgement))));
            print_why(&verifier.project, &judgement);
        }
        summary.add(&verifier, judgement);
    };
    let finished = match &importer {
        Some(importer) => args.files.iter().try_for_each(|path| {
            take(
                path,
                1,
                match importer.read(path)? {
                    Ok(text) => verifier.verify(text),
                    Err(reason) => Judgement::unread(reason),
                },
            );
            Ok(())
        }),
        // An earlier receipt may be the cause of a later one's claim, so `--why` takes them in turn.
        None => judge_files(
            &verifier,
            &args.files,
            if args.why { 1 } else { common.jobs() },
            |origin, judgement| {
                take(&args.files[origin.file], origin.line, judgement);
            },
        ),
    };
    summary.lines().for_each(|line| if common.json { print_aside(line) } else { print(line) });
    finished.and_then(|()| summary.status())
}

fn describe(project: &Project, judgement: &Judgement) -> String {
    let Judgement { verdict, reason, repro, .. } = judgement;
    let command =
        |repro| Whereabouts::from_here(project).replay_command(repro, project.config.as_deref());
    let repro = repro.as_deref().map(|repro| format!("; see `{}`", command(repro)));
    format!("{verdict}: {reason}{}", repro.unwrap_or_default())
}

fn print_why(project: &Project, judgement: &Judgement) {
    if let (Some(ticks), Some(unused)) = (judgement.ticks, judgement.unused_inputs) {
        let unused = judgement.first_unused_tick.map_or("no input is unused".into(), |first| {
            format!("it leaves {} unused, from tick {first} on", count(unused as u64, "input"))
        });
        print(format!("the run ends at tick {ticks}, and {unused}"));
    }
    judgement.why.iter().for_each(|finding| {
        print(format!("{}\n", render(finding, &Whereabouts::from_here(project))))
    });
}

/// A reason may quote a receipt, which must not be able to write a line of its own.
fn one_line(text: &str) -> String {
    printable(text).replace('\n', "\\n")
}

/// Verdicts by game and version. Unknown versions share a row, so that receipts cannot grow it.
#[derive(Default)]
struct Summary(BTreeMap<(Option<String>, Option<u32>), BTreeMap<Verdict, u64>>);

impl Summary {
    fn add(&mut self, verifier: &Verifier, judgement: Judgement) {
        let game = judgement.game.as_ref().and_then(|name| verifier.project.game(name).ok());
        let version = judgement.version.filter(|number| {
            game.is_some_and(|game| {
                game.version == *number || verifier.released(game).contains(number)
            })
        });
        *self
            .0
            .entry((judgement.game, version))
            .or_default()
            .entry(judgement.verdict)
            .or_default() += 1;
    }

    fn lines(&self) -> impl Iterator<Item = String> {
        self.0.iter().map(|(key, counts)| {
            let subject = match key {
                (Some(game), Some(version)) => format!("{game} version {version}"),
                (Some(game), None) => format!("{game}, unknown versions"),
                (None, _) => "unreadable".into(),
            };
            let parts: Vec<String> = counts
                .iter()
                .map(|(verdict, number)| format!("{} {verdict}", grouped(*number)))
                .collect();
            let total = count(counts.values().sum(), "receipt");
            one_line(&format!("{subject}: {total}: {}", parts.join(", ")))
        })
    }

    fn status(&self) -> Result<Status> {
        let verdicts = || self.0.values().flat_map(BTreeMap::keys);
        if self.0.is_empty() {
            Err(Error::Refused("there is no receipt in the input, so nothing was verified".into()))
        } else if verdicts().any(|verdict| *verdict == Verdict::Error) {
            Ok(Status::Failed)
        } else if verdicts().all(|verdict| *verdict == Verdict::Verified) {
            Ok(Status::Clean)
        } else {
            Ok(Status::Findings)
        }
    }
}
