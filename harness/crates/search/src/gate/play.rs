//! Playing one replay on one runtime.

use crate::case::Case;
use crate::corpus::release::{self, Replay, Trace};
use crate::error::{Error, Result};
use crate::project::Game;
use crate::runtime::{Report, Request, Run, Runtime, Watch, read_last_state};
use crate::state::{Path, Rules, State, Value};

/// Plays cases as a game's archive does.
pub struct Player<'a> {
    pub game: &'a Game,
    pub rules: Rules,
    /// The game's own rules, except that they hide no score.
    score_rules: Rules,
}

impl<'a> Player<'a> {
    pub fn new(game: &'a Game) -> Self {
        let mut ignored = release::declared_paths(game, "ignore");
        ignored.retain(|path| !path.covers(&game.score_path()));
        Self {
            game,
            rules: release::digest_rules(game),
            score_rules: ignoring(&Rules::default(), &ignored),
        }
    }

    /// The same player, blind to more paths.
    pub fn ignoring(mut self, paths: &[Path]) -> Self {
        self.rules = ignoring(&self.rules, paths);
        self
    }

    pub fn run(&self, runtime: &dyn Runtime, case: &Case) -> Result<Run> {
        let watch = Watch { every_tick: self.game.every_tick, ..Watch::last(Report::Digest) };
        runtime.run(&Request::new(watch, &self.rules, self.game.limits).whole(case))
    }

    /// Whether a runtime gives a replay's digests.
    pub fn reproduces(&self, runtime: &dyn Runtime, replay: &Replay) -> Result<bool> {
        let run = self.run(runtime, &replay.case)?;
        Ok(run.stop.is_none() && replay.trace.matches(&run.digests))
    }

    /// `None` unless the run ends with a finite number as its score.
    pub fn score(&self, runtime: &dyn Runtime, case: &Case) -> Result<Option<f64>> {
        let value = self.exact_score(runtime, case)?;
        Ok(value.and_then(|value| value.number()).filter(|score| score.is_finite()))
    }

    pub fn exact_score(&self, runtime: &dyn Runtime, case: &Case) -> Result<Option<Value>> {
        let path = self.game.score_path();
        self.last(runtime, case, &self.score_rules, |bytes, _| Value::find(bytes, &path))
    }

    pub fn last_state(&self, runtime: &dyn Runtime, case: &Case) -> Result<Option<State>> {
        self.last(runtime, case, &self.rules, |bytes, over| State::decode(bytes, over, &self.rules))
    }

    fn last<T>(
        &self,
        runtime: &dyn Runtime,
        case: &Case,
        rules: &Rules,
        read: impl Fn(&[u8], bool) -> Result<T, samerun_sdk::encoding::Error>,
    ) -> Result<Option<T>> {
        let request = Request::new(Watch::last(Report::State), rules, self.game.limits).whole(case);
        let name = &runtime.about().name;
        Ok(read_last_state(name, |observer| runtime.observe(&request, observer), read)?.0)
    }

    /// What the archive keeps of a case, or why the game cannot play it to its end.
    pub fn record(
        &self,
        runtime: &dyn Runtime,
        mut case: Case,
        keeps_marks: bool,
    ) -> Result<Result<Replay, Run>> {
        case.tidy(&self.game.schema);
        let run = self.run(runtime, &case)?;
        if run.stop.is_some() {
            return Ok(Err(run));
        }
        Ok(Ok(Replay {
            id: Replay::id_of(self.game, &case),
            score: self.score(runtime, &case)?,
            trace: Trace::new(&run.digests, keeps_marks),
            case,
        }))
    }
}

pub fn ignoring(rules: &Rules, paths: &[Path]) -> Rules {
    let mut rules = rules.clone();
    paths.iter().for_each(|path| path.with_steps(|steps| rules.mask.ignore(steps)));
    rules
}

pub fn unreadable(runtime: &dyn Runtime, error: samerun_sdk::encoding::Error) -> Error {
    Error::runtime(&runtime.about().name, format!("the state cannot be read: {error}"))
}

/// The error for a frozen build that no longer does what it did.
pub fn not_reproduced(release: &release::Release, runtime: &dyn Runtime, replay: &Replay) -> Error {
    let about = runtime.about();
    Error::Storage(format!(
        "{}: replay {} no longer gives its digests on its own frozen build, {} ({}); the engine or this machine's maths differs from when it was archived",
        release.name(),
        replay.id,
        about.name,
        about.version
    ))
}

pub fn score_text(score: Option<f64>) -> String {
    score.map_or_else(|| "none".into(), |score| Value::Number(score).to_string())
}
