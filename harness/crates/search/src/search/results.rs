//! All that one command learns of one game, however many searches that takes.

use std::sync::Arc;

use super::Options;
use super::reach::{Measurer, Reached};
use crate::corpus::release::as_frozen;
use crate::error::{Error, Result};
use crate::event::{Event, Finding, GameSummary, Listener, SearchLimit};
use crate::files::sha256;
use crate::project::Project;
use crate::runtime::Lineup;
use crate::timings;
use crate::triage::Triage;

pub struct Results<'a> {
    pub project: &'a Project,
    pub listener: Listener<'a>,
    pub triage: Triage<'a>,
    pub measurer: Arc<Measurer>,
    pub reached: Reached,
    /// What was reached in comparisons with a release.
    pub reached_against_release: Reached,
    /// Findings that no experiment shows, such as a changed declaration.
    pub other_findings: Vec<Finding>,
    /// Whether the summary lists every line that was not reached.
    pub lists_lines: bool,
    builds: String,
}

impl<'a> Results<'a> {
    pub fn new(
        project: &'a Project,
        lineup: &Lineup,
        options: &Options,
        listener: Listener<'a>,
    ) -> Self {
        let mut triage = Triage::new(project, listener);
        triage.shrinks = options.shrinks;
        triage.shortcuts = Some(super::explore::shortcuts);
        Self {
            project,
            listener,
            triage,
            measurer: Arc::new(Measurer::new(lineup)),
            reached: Reached::default(),
            reached_against_release: Reached::default(),
            other_findings: Vec::new(),
            lists_lines: false,
            builds: builds_hash(project, lineup),
        }
    }

    pub fn has_open(&self) -> bool {
        self.triage.has_open() || self.other_findings.iter().any(|finding| !finding.allowed)
    }

    pub fn findings(&self) -> Vec<Finding> {
        [self.triage.findings(), self.other_findings.clone()].concat()
    }

    pub fn add_reach(&mut self, reached: &Reached, is_against_release: bool) {
        self.reached.add(reached);
        self.measurer.settle(&self.reached);
        if is_against_release {
            self.reached_against_release.add(reached);
        }
    }

    /// Sends `GameFinished`. Gives the reason why the run proves too little, if it does. Shards know
    /// that only once they are joined, and a search that was stopped has not had its chance.
    pub fn report(&self, mut summary: GameSummary, options: &Options) -> Option<String> {
        self.measurer.summarize(&self.reached, &mut summary, self.lists_lines);
        summary.warnings.extend(self.measurer.audit.warnings());
        summary.builds.clone_from(&self.builds);
        summary.timings = timings::of(&summary.name);
        (self.listener)(Event::GameFinished { game: &summary, findings: &self.findings() });
        let was_stopped = summary
            .ended
            .is_some_and(|ended| matches!(ended.by, SearchLimit::FailFast | SearchLimit::Hangs));
        let is_whole = options.shard.is_none_or(|shard| shard.count == 1) && !was_stopped;
        summary.reach.filter(|_| is_whole)?.shortfall(&summary.name)
    }
}

/// The end of a command whose games gave these shortfalls.
pub fn require_reach(shortfalls: Vec<String>) -> Result<()> {
    if shortfalls.is_empty() { Ok(()) } else { Err(Error::Refused(shortfalls.join("\n"))) }
}

/// A hash of what a game is run from. Native code holds the machine's paths, so it counts only where
/// there is no wasm to stand for it.
fn builds_hash(project: &Project, Lineup { game, builds, .. }: &Lineup) -> String {
    let frozen = as_frozen(builds).unwrap_or_default();
    let native = builds.native.iter().filter(|_| frozen.wasm.is_none()).map(|own| own.path.clone());
    let words = game.sources.commands.iter().flat_map(|(_, words)| words);
    let named = words.filter(|word| !word.starts_with('/')).map(|word| project.root.join(word));
    let mut hashes = vec![sha256(game.declaration.to_string().as_bytes())];
    hashes.extend(frozen.wasm.iter().map(|module| sha256(&module.bytes)));
    hashes.extend(frozen.bundles.iter().map(|bundle| sha256(bundle.code.as_bytes())));
    hashes.extend(
        native
            .chain(named)
            .filter(|path| path.is_file())
            .flat_map(std::fs::read)
            .map(|bytes| sha256(&bytes)),
    );
    sha256(hashes.concat().as_bytes())[..16].into()
}
