//! A game compared with itself in `cargo test`, with no engine and no samerun.

mod declaration;
mod play;
mod trial;
mod values;

use std::fmt::{self, Write};
use std::marker::PhantomData;

use self::declaration::Value;
use self::play::{Player, Run, Stop};
use self::trial::{Condition, Schema, Trial};
use crate::digest::{Mask, Rules, fields};
use crate::input::Keys;
use crate::program::{Spelling, to_json};
use crate::{Input, Random, Sim};

/// Plays generated cases twice: again, after another run, through saves and through rollbacks.
///
/// ```
/// # use serde::{Deserialize, Serialize};
/// #[derive(Deserialize, samerun_sdk::Input)]
/// struct Setup { seed: u32 }
/// #[derive(Deserialize, samerun_sdk::Input)]
/// struct Controls { #[input(min = -1, max = 1)] walk: i8 }
/// # #[derive(Clone, Serialize)] struct Game { x: i64 }
/// # impl samerun_sdk::Sim for Game {
/// #     type Setup = Setup;
/// #     type Input = Controls;
/// #     fn init(setup: Setup) -> Self { Game { x: setup.seed.into() } }
/// #     fn step(&mut self, input: &Controls) { self.x += i64::from(input.walk) }
/// #     fn state(&self) -> impl Serialize { self }
/// # }
///
/// samerun_sdk::synctest::<Game>();
/// ```
///
/// # Panics
///
/// With the smallest case found, if two runs differ or the game fails. [`SyncTest`] has the settings.
#[track_caller]
pub fn synctest<G: Sim<Setup: Input, Input: Input>>() {
    match SyncTest::<G>::new().run() {
        Ok(summary) => println!("{summary}"),
        Err(failure) => panic!("{failure}"),
    }
}

/// [`synctest`], with settings.
pub struct SyncTest<G> {
    cases: u32,
    ticks: u32,
    seed: u32,
    players: Option<usize>,
    rules: Rules,
    game: PhantomData<fn() -> G>,
}

/// What went wrong, with the case that shows it.
#[derive(Clone)]
pub struct SyncFailure(String);

impl fmt::Display for SyncFailure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

/// As `Display`, so that `unwrap` shows the case on its own lines.
impl fmt::Debug for SyncFailure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for SyncFailure {}

impl<G: Sim<Setup: Input, Input: Input>> Default for SyncTest<G> {
    fn default() -> Self {
        Self::new()
    }
}

impl<G: Sim<Setup: Input, Input: Input>> SyncTest<G> {
    /// 50 cases of up to 300 ticks.
    pub fn new() -> Self {
        Self {
            cases: 50,
            ticks: 300,
            seed: 0,
            players: None,
            rules: Rules::default(),
            game: PhantomData,
        }
    }

    /// How many cases to generate.
    pub fn cases(self, cases: u32) -> Self {
        Self { cases, ..self }
    }

    /// The length of the longest case.
    pub fn ticks(self, ticks: u32) -> Self {
        Self { ticks, ..self }
    }

    /// Chooses the cases.
    pub fn seed(self, seed: u32) -> Self {
        Self { seed, ..self }
    }

    /// The length of an input that is a `Vec`. The default is 2.
    pub fn players(self, players: usize) -> Self {
        Self { players: Some(players), ..self }
    }

    /// Leaves a path of the state out, such as `sparks[*].x`.
    pub fn ignore(mut self, path: &str) -> Self {
        self.rules.mask.ignore(&Mask::steps(path));
        self
    }

    /// Makes the order of the list at a path no part of the state.
    pub fn unordered(mut self, path: &str) -> Self {
        self.rules.mask.unorder(&Mask::steps(path));
        self
    }

    /// Gives a line that says what was compared, and which conditions could not run.
    pub fn run(&self) -> Result<String, SyncFailure> {
        let (schema, mut random) = (self.schema()?, Random(self.seed));
        let player = Player { schema: &schema, rules: &self.rules };
        let mut conditions =
            vec![Condition::Repeat, Condition::Leak, Condition::Restore, Condition::Rollback];
        let (mut ticks, mut not_run) = (0, String::new());
        for number in 1..=self.cases {
            // Short cases come first, since they are the quickest to shrink.
            let case = schema
                .case(self.ticks.min(number.saturating_mul(self.ticks.div_ceil(8))), &mut random);
            let plain = player.plain::<G>(&case);
            ticks += plain.inputs.len();
            for condition in conditions.clone() {
                let trial = schema.trial(condition, &case, &mut random);
                let varied = player.varied::<G>(&trial);
                if let Some(Stop::Lacks(hook)) = varied.stop {
                    conditions.retain(|own| *own != condition);
                    let _ = write!(
                        not_run,
                        "; {} did not run, as the game has no {hook}",
                        name(condition)
                    );
                } else if parting(&plain, &varied).is_some() {
                    return Err(self.failure(&player, trial, [plain, varied]));
                }
            }
        }
        if ticks == 0 {
            return Err(SyncFailure("no tick was played, so nothing was compared".into()));
        }
        let names: Vec<String> = conditions.into_iter().map(name).collect();
        Ok(format!("{} cases and {ticks} ticks under {}{not_run}", self.cases, names.join(", ")))
    }

    fn schema(&self) -> Result<Schema, SyncFailure> {
        let [setup, input] =
            [G::Setup::declare(Keys::default()), G::Input::declare(Keys::default())]
                .map(|own| Value::parse(&own));
        let fixed =
            input.get("min").integer().filter(|min| Some(*min) == input.get("max").integer());
        let (input, players) = match input.get("list") {
            Value::Null => (input, None),
            one => {
                (one.clone(), Some(fixed.map(|count| count as usize).or(self.players).unwrap_or(2)))
            }
        };
        if *input.get("record") == Value::Null {
            return Err(SyncFailure(
                "the input must be a struct with named fields, or a list of one for each player"
                    .into(),
            ));
        }
        Ok(Schema { setup, input, players })
    }

    fn failure(&self, player: &Player<'_>, mut trial: Trial, mut runs: [Run; 2]) -> SyncFailure {
        // A flaky game may agree with itself by luck, so the runs of the last failure are kept.
        let tries = if trial.condition == Condition::Repeat { 4 } else { 1 };
        let mut fails = |trial: &Trial| {
            (0..tries).find_map(|_| {
                let own = [player.plain::<G>(&trial.case), player.varied::<G>(trial)];
                parting(&own[0], &own[1]).inspect(|_| runs = own)
            })
        };
        trial.case.ticks.truncate(fails(&trial).unwrap_or(usize::MAX));
        let trial = player.schema.shrink(trial, &mut fails);
        fails(&trial);
        SyncFailure(describe(&trial, &runs, &self.rules))
    }
}

fn name(condition: Condition) -> String {
    format!("{condition:?}").to_lowercase()
}

/// The first tick whose state differs or cannot be reached.
fn parting(plain: &Run, varied: &Run) -> Option<usize> {
    let has_failed = [plain, varied].iter().any(|run| matches!(run.stop, Some(Stop::Failed(_))));
    let shared = plain.digests.iter().zip(&varied.digests).take_while(|(a, b)| a == b).count();
    (has_failed || plain.digests != varied.digests && varied.stop.is_none()).then_some(shared)
}

fn describe(trial: &Trial, [plain, varied]: &[Run; 2], rules: &Rules) -> String {
    let tick = parting(plain, varied).unwrap_or_default();
    let saves: Vec<usize> =
        (0..).zip(&trial.case.ticks).filter(|(_, own)| own.is_saved).map(|(at, _)| at).collect();
    let change = match trial.condition {
        Condition::Repeat => {
            "when it is played again; look for a `static`, a hash map's order or a clock".into()
        }
        Condition::Leak => "when another run was played before it".into(),
        Condition::Restore => format!("when it is saved at ticks {saves:?} and loaded afresh"),
        Condition::Rollback => format!("when it is rolled back to ticks {saves:?}"),
    };
    let mut text = match (&plain.stop, &varied.stop) {
        (Some(Stop::Failed(message)), _) => {
            format!("the game fails at tick {}: {message}", plain.digests.len())
        }
        (_, Some(Stop::Failed(message))) => {
            format!("{}: the game fails at tick {tick} {change}: {message}", name(trial.condition))
        }
        _ => {
            let [a, b] = [plain, varied]
                .map(|run| fields(&run.last_state, run.is_over, rules).unwrap_or_default());
            let differing = a
                .keys()
                .chain(b.keys().filter(|key| !a.contains_key(*key)))
                .filter(|key| a.get(*key) != b.get(*key));
            let differing: Vec<&str> = differing.map(String::as_str).collect();
            let [usual, changed] =
                [plain, varied].map(|run| to_json(&run.last_state, Spelling::State));
            format!(
                "{}: the run changes at tick {tick} {change}\n  fields: {}\n  usual: {usual:.1000}\n  changed: {changed:.1000}",
                name(trial.condition),
                differing.join(", ")
            )
        }
    };
    let json = |bytes: &[u8]| to_json(bytes, Spelling::Case);
    let _ = write!(text, "\n  setup: {}", json(&play::encoded_setup(&trial.case)));
    if trial.condition == Condition::Leak {
        let _ = write!(text, "\n  earlier setup: {}", json(&play::encoded_setup(&trial.aside)));
    }
    let aside = if trial.condition == Condition::Leak { "earlier input" } else { "wrong input" };
    for (label, inputs) in [("input", &plain.inputs), (aside, &varied.inputs_aside)] {
        let mut start = 0;
        for alike in inputs.chunk_by(|a, b| a == b) {
            let ticks = if alike.len() == 1 {
                start.to_string()
            } else {
                format!("{start} to {}", start + alike.len() - 1)
            };
            let _ = write!(text, "\n  {label} {ticks}: {}", json(&alike[0]));
            start += alike.len();
        }
    }
    text
}
