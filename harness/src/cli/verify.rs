//! `samerun verify`.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::Serialize;

use super::{CommonFlags, Status};
use crate::error::{Error, Result};
use crate::event::Event;
use crate::project::Project;
use crate::report::{Whereabouts, count, grouped, print, print_aside, printable};
use samerun_verify::{Judgement, STANDARD_INPUT, Verdict, Verifier, judge_files};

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
    let verifier = Verifier::with(project, common.runtime.clone(), |event| {
        if let Event::Warning(text) = event {
            print_aside(format!("warning: {}", printable(text)));
        }
    })?;
    let mut summary = Summary::default();
    let finished = judge_files(&verifier, &args.files, common.jobs(), |origin, judgement| {
        let file = args.files[origin.file].to_string_lossy();
        if common.json {
            let line = JsonLine { judgement: &judgement, file: &file, line: origin.line };
            print(serde_json::to_string(&line).expect("a judgement is JSON"));
        } else if !args.quiet || judgement.verdict != Verdict::Verified {
            print(one_line(&format!(
                "{file}:{}: {}",
                origin.line,
                describe(&verifier.project, &judgement)
            )));
        }
        summary.add(&verifier, judgement);
    });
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
