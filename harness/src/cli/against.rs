//! `--against`: a case held to what other machines wrote down of it.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use super::CommonFlags;
use super::import::{Importer, read_case};
use crate::case::Case;
use crate::case::file::Object;
use crate::corpus::{CaseKind, StoredCase};
use crate::error::{Result, Source};
use crate::event::{Event, Finding, GameSummary, Listener};
use crate::evidence::{Inquiry, Log, USUAL_TIME};
use crate::project::Project;
use crate::runtime::Lineup;

/// So many of the corpus's replays are tried as the game that came before.
const MOST_RECORDED: usize = 16;

#[derive(clap::Args)]
pub struct AgainstFlags {
    /// Checksums, digests or states of this run from another machine, as JSON lines or CSV. Repeatable
    #[arg(long, value_name = "FILE")]
    against: Vec<PathBuf>,
    /// A run that the player may have played just before this one. Repeatable
    #[arg(long, value_name = "CASE")]
    after: Vec<PathBuf>,
    /// How long to look for what reproduces each file, builds aside [default: 35s]
    #[arg(long, value_name = "DURATION", value_parser = humantime::parse_duration)]
    time: Option<Duration>,
}

/// A case file that has been read, and the runtimes of its game.
pub struct Subject<'a> {
    pub source: Source<'a>,
    pub case: &'a Case,
    pub lineup: &'a Lineup,
    pub importer: Option<&'a Importer>,
}

impl AgainstFlags {
    /// The summary has only notes, unless there are findings.
    pub fn examine(
        &self,
        project: &Project,
        subject: Subject<'_>,
        common: &CommonFlags,
        listener: Listener<'_>,
    ) -> Result<(GameSummary, Vec<Finding>)> {
        let (started, Subject { source, case, lineup, importer }) = (Instant::now(), subject);
        let (game, object) = (&lineup.game, Object::parse(source, source.text)?);
        for key in object.keys().filter(|key| looks_like_evidence(key)) {
            listener(Event::Warning(&format!(
                "`{key:.60}` in {} is not compared; give such values as `checkpoints`, or in a file for --against",
                source.name
            )));
        }
        let own =
            object.get("checkpoints").map(|list| Log::of_checkpoints(source, list, game, case));
        let given =
            self.against.iter().map(|path| Log::read(path, &path.to_string_lossy(), game, case));
        let mut logs = own.into_iter().chain(given).collect::<Result<Vec<_>>>()?;
        if logs.first().is_some_and(|own| own.checkpoints.is_empty()) {
            logs.remove(0);
            listener(Event::Warning(&format!(
                "`checkpoints` in {} has no `checksum`, `digest` or `state` to compare",
                source.name
            )));
        }
        if logs.is_empty() {
            return Ok(Default::default());
        }

        let read = |path: &PathBuf| {
            let (name, text) = read_case(importer, path)?;
            Ok(StoredCase::parse(Source { name: &name, text: &text }, |_| Ok(game))?.case)
        };
        let mut earlier = self.after.iter().map(read).collect::<Result<Vec<Case>>>()?;
        earlier.extend(
            CaseKind::Replays
                .read_usable(project, game, listener)?
                .into_iter()
                .take(MOST_RECORDED)
                .map(|(_, case)| case),
        );
        let inquiry = Inquiry {
            project,
            lineup,
            case,
            earlier,
            tries_installed: common.runtime.is_empty(),
            tries_releases: true,
            time: self.time.unwrap_or(USUAL_TIME),
            jobs: common.jobs(),
            listener,
        };
        let examined = inquiry.examine(logs)?;
        let summary = GameSummary {
            name: game.name.clone(),
            version: game.version,
            runtimes: lineup.summaries(),
            skipped: lineup.skipped.clone(),
            cases: 1,
            ticks: examined
                .findings
                .iter()
                .map(|finding| finding.tick.into())
                .max()
                .unwrap_or_default(),
            seconds: started.elapsed().as_secs_f64(),
            notes: examined.notes,
            ..GameSummary::default()
        };
        Ok((summary, examined.findings))
    }
}

fn looks_like_evidence(key: &str) -> bool {
    let key = key.to_lowercase();
    key != "checkpoints"
        && ["checksum", "checkpoint", "digest", "crc", "hashes", "states"]
            .iter()
            .any(|word| key.contains(word))
}
