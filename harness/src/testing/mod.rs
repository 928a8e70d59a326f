//! samerun inside `cargo test` and libFuzzer.
//!
//! ```no_run
//! use proptest::prelude::*;
//! use samerun::testing::Harness;
//! # fn test<MyGame: samerun_sdk::Sim + 'static>() -> Result<(), samerun::Error> {
//!
//! let harness = Harness::linked::<MyGame>("samerun.toml", "my-game")?;
//! proptest!(|(case in harness.cases())| harness.assert_same(&case));
//! # Ok(()) }
//! ```

mod sketch;

use std::collections::HashMap;
use std::fmt;
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

use arbitrary::Unstructured;
use proptest::strategy::Strategy;

use self::sketch::Sketch;
use crate::build::Builder;
use crate::corpus::StoredCase;
use crate::error::Result;
use crate::event::{Event, Finding, Kind};
use crate::oracle::{Experiment, Oracle, Signature, Variation, conditions};
use crate::project::{Game, Project};
use crate::runtime::{Lineup, Linked, Selection};
use crate::{case, parallel, report, search};

/// One game of a project, built and ready on its declared runtimes.
pub struct Harness {
    project: Project,
    pub(crate) lineup: Lineup,
    game: Arc<Game>,
    /// proptest meets one fault many times while it shrinks, and one repro is enough.
    reported: Mutex<HashMap<Signature, String>>,
}

/// A setup, a tape and a length. It prints as a case file, which `samerun replay` reads.
#[derive(Clone)]
pub struct Case {
    game: Arc<Game>,
    pub(crate) case: case::Case,
}

impl fmt::Debug for Case {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&StoredCase::plain(&self.game, self.case.clone()).text(&self.game))
    }
}

impl Harness {
    /// Builds a game of the `samerun.toml` at `config`, as `samerun gate` does.
    ///
    /// A native build runs inside the `samerun` program, which must be on `PATH` or named by
    /// `SAMERUN_BIN`. [`linked`](Self::linked) needs no such program.
    pub fn open(config: impl AsRef<Path>, game: &str) -> Result<Self> {
        Self::assemble(config.as_ref(), game, |_| None)
    }

    /// The same, but `native` is `G`, running in this process where a debugger or libFuzzer sees it.
    pub fn linked<G: samerun_sdk::Sim + 'static>(
        config: impl AsRef<Path>,
        game: &str,
    ) -> Result<Self> {
        Self::assemble(config.as_ref(), game, |game| Some(Linked::new::<G>(&game.schema)))
    }

    fn assemble(config: &Path, name: &str, link: fn(&Game) -> Option<Linked>) -> Result<Self> {
        let mut project = Project::load(config)?;
        project.game(name)?;
        project.games.retain(|game| game.name == name);
        parallel::with_game_stack(|| crate::runtime::derive_fields(&mut project, &|_| {}))?;
        let game = project.game(name)?.clone();
        let linked = link(&game);
        let selection =
            Selection { declared_only: true, has_native: linked.is_some(), ..Selection::default() };
        let mut lineup = parallel::with_game_stack(|| {
            Lineup::assemble(&mut Builder::new(&project, &|_| {}), &game, &selection)
        })?;
        if let Some(linked) = linked {
            lineup.runtimes.insert(0, Arc::new(linked));
        }
        Ok(Self { project, lineup, game: Arc::new(game), reported: Mutex::default() })
    }

    /// A proptest strategy for the game's cases.
    pub fn cases(&self) -> impl Strategy<Value = Case> + use<> {
        let game = self.game.clone();
        Sketch::strategy(&game.schema)
            .prop_map(move |sketch| Case { case: sketch.case(&game.schema), game: game.clone() })
    }

    /// The case that a fuzzer's bytes stand for. It uses them all.
    pub fn arbitrary_case(&self, bytes: &mut Unstructured<'_>) -> arbitrary::Result<Case> {
        let case = Sketch::arbitrary(&self.game.schema, bytes)?.case(&self.game.schema);
        Ok(Case { game: self.game.clone(), case })
    }

    /// Reads a case file, such as a player's recorded run.
    pub fn read_case(&self, path: impl AsRef<Path>) -> Result<Case> {
        let path = path.as_ref();
        let stored = StoredCase::read(path, &path.to_string_lossy(), |_| Ok(&self.game))?;
        Ok(Case { game: self.game.clone(), case: stored.case })
    }

    /// Runs a case on every runtime, or twice on a lone one.
    ///
    /// # Panics
    /// If the runs differ or the game fails, with the finding, whose minimized repro is stored in the
    /// corpus. Also if the case could not be compared.
    #[track_caller]
    pub fn assert_same(&self, case: &Case) {
        assert!(case.game.schema == self.game.schema, "the case is for another game");
        conclude(parallel::with_game_stack(|| self.complaints(&case.case)));
    }

    /// Does what `samerun check` does: the repros, the guided search and the conditions.
    ///
    /// # Panics
    /// With the findings, if there are any, or if nothing could be compared.
    #[track_caller]
    pub fn assert_check(&self) {
        conclude(parallel::with_game_stack(|| {
            let lineup = self.lineup.clone();
            let (project, options) = (&self.project, search::Options::default());
            conditions::prepare(&conditions::of_game(&self.game)?, &lineup, &|_| {})?;
            let described = Mutex::new(String::new());
            search::check_all(project, &[lineup], &options, false, &|event| {
                if let Event::GameFinished { findings, .. } = event {
                    *described.lock().unwrap_or_else(PoisonError::into_inner) =
                        self.describe(findings);
                }
            })?;
            Ok(described.into_inner().unwrap_or_else(PoisonError::into_inner))
        }));
    }

    /// Empty if the case passes.
    fn complaints(&self, case: &case::Case) -> Result<String> {
        let oracle = Oracle::new(&self.lineup, Kind::Mismatch);
        let variation = match &self.lineup.runtimes[..] {
            [lone] => Some(Variation::of_itself(&lone.about().name)),
            _ => None,
        };
        let case = match case.is_open() {
            true => self.lineup.settled(case.clone(), oracle.start, oracle.limits)?,
            false => case.clone(),
        };
        let experiment = Experiment { case, variation };
        let (comparison, symptoms) = oracle.judge_fully(&experiment, None)?;
        let Some(symptom) = symptoms.iter().find(|symptom| symptom.allowed_by.is_none()) else {
            let ceiling = "an engine ran out of stack, so the case was not compared to its end";
            let unfinished = comparison.inconclusive.then(|| ceiling.into());
            return Ok(comparison.illegal_move.or(unfinished).unwrap_or_default());
        };
        let mut reported = self.reported.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(text) = reported.get(&symptom.signature()) {
            return Ok(text.clone());
        }
        let mut text =
            self.describe(&crate::triage::minimize(&self.project, &oracle, &experiment)?);
        if text.is_empty() {
            text = format!("a {} at tick {} did not show again", symptom.kind, symptom.tick);
        }
        Ok(reported.entry(symptom.signature()).or_insert(text).clone())
    }

    fn describe(&self, findings: &[Finding]) -> String {
        let folder = report::Whereabouts::from_anywhere(&self.project);
        let failing = findings.iter().filter(|finding| !finding.allowed);
        let texts: Vec<String> = failing.map(|finding| report::render(finding, &folder)).collect();
        anstream::adapter::strip_str(&texts.join("\n\n")).to_string()
    }
}

#[track_caller]
fn conclude(complaints: Result<String>) {
    match complaints {
        Ok(text) => assert!(text.is_empty(), "{text}"),
        Err(error) => panic!("samerun could not compare the game: {error}"),
    }
}
