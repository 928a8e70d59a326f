//! The flags that several commands share.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use crate::error::Result;
use crate::event::{Asked, Shard};
use crate::parallel;
use crate::project::Project;
use crate::runtime::Selection;
use crate::search::{Options, Strategy};

#[derive(clap::Args)]
pub struct CommonFlags {
    /// The samerun.toml to use [default: the nearest, from the working folder up]
    #[arg(long, global = true, value_name = "PATH")]
    pub config: Option<PathBuf>,
    /// Print JSON on standard output, and nothing else there
    #[arg(long, global = true)]
    pub json: bool,
    /// Use only these runtimes or engines
    #[arg(long, global = true, value_name = "A,B", value_delimiter = ',')]
    pub runtime: Vec<String>,
    /// How many workers to run [default: one for each core]
    #[arg(long, short, global = true, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    /// Say where the time went, by phase and runtime
    #[arg(long, global = true)]
    pub timings: bool,
}

impl CommonFlags {
    pub fn project(&self) -> Result<Project> {
        self.config.as_ref().map_or_else(Project::discover, Project::load)
    }

    /// The project with its derived fields, which may take a build.
    pub fn playable_project(&self) -> Result<Project> {
        let mut project = self.project()?;
        let terminal = super::session::terminal(self, &project);
        crate::runtime::derive_fields(&mut project, &|event| terminal.show(&event))?;
        Ok(project)
    }

    pub fn selection(&self) -> Selection {
        Selection { names: self.runtime.clone(), ..Selection::default() }
    }

    pub fn jobs(&self) -> usize {
        self.jobs.map_or_else(parallel::cores, usize::from)
    }
}

#[derive(clap::Args)]
pub struct SearchFlags {
    /// How many cases to search for each game [default: 200, which check gives 60 s; for fuzz, no limit]
    #[arg(long, value_name = "N")]
    pub cases: Option<u64>,
    /// How long to take in all, builds aside, such as 30s or 2h. Alone, it lifts the case count
    #[arg(long, value_name = "DURATION", value_parser = humantime::parse_duration)]
    pub time: Option<Duration>,
    /// Chooses the cases [default: 0; for fuzz, a fresh one]
    #[arg(long, value_name = "N")]
    pub seed: Option<u64>,
    /// How cases are made
    #[arg(long, value_enum, default_value = "guided")]
    strategy: Strategy,
    /// Do part I of N of the work, counted from 1
    #[arg(long, value_name = "I/N", value_parser = shard)]
    pub shard: Option<Shard>,
    /// Compare runtimes only, without running any again under changed conditions
    #[arg(long)]
    no_conditions: bool,
    /// Stop at the first finding
    #[arg(long)]
    fail_fast: bool,
    /// Store findings as they are met, without minimizing or explaining them
    #[arg(long)]
    no_shrink: bool,
    /// Fail if there is a warning about a game
    #[arg(long)]
    pub deny_warnings: bool,
}

impl SearchFlags {
    /// `seed` is the one that the command takes where none is given, unless it draws one.
    pub fn asked(&self, command: &str, seed: Option<u64>) -> Asked {
        let mut flags = vec![format!("--strategy {:?}", self.strategy).to_lowercase()];
        flags.extend(self.cases.map(|cases| format!("--cases {cases}")));
        flags.extend(self.no_conditions.then(|| "--no-conditions".into()));
        Asked {
            command: command.into(),
            seed: self.seed.or(seed),
            flags: flags.join(" "),
            deny_warnings: self.deny_warnings,
        }
    }

    pub fn options(&self, common: &CommonFlags) -> Options {
        Options {
            cases: self.cases.or(Options::default().cases.filter(|_| self.time.is_none())),
            time: self.time,
            time_per_game: None,
            seed: self.seed.unwrap_or_default(),
            strategy: self.strategy,
            shard: self.shard,
            conditions: !self.no_conditions,
            fail_fast: self.fail_fast,
            shrinks: !self.no_shrink,
            jobs: common.jobs(),
            denies_warnings: self.deny_warnings,
        }
    }
}

fn shard(text: &str) -> Result<Shard, String> {
    let parts = text.split_once('/').and_then(|(index, count)| {
        Some(Shard { index: index.parse().ok()?, count: count.parse().ok()? })
    });
    parts
        .filter(|shard| (1..=shard.count).contains(&shard.index))
        .ok_or_else(|| "write it as I/N with I from 1 to N, such as 2/4".into())
}
