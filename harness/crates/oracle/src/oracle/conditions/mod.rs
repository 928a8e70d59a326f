//! Conditions: one runtime run again under a change that must not matter.

mod ambient;
mod builds;
mod heap;
mod last_bit;
mod leak;
mod overflow;
mod playback;
mod render;
mod repeat;
mod restore;
mod rollback;
mod sanitizers;
mod sort;
mod threads;

use fastrand::Rng;
pub use playback::played_back;
pub use rollback::reloading;

use super::{Change, Clues, change};
use crate::case::{Case, Schema};
use crate::error::{Error, Result, suggest};
use crate::event::{Class, Kind, Listener};
use crate::project::{Game, Placed};
use crate::runtime::probes::Interval;
use crate::runtime::{About, Lineup, Observer, Operation, Request, Run, Runtime, World};

/// What a lone runtime is compared under, for want of a second.
pub const SELF_COMPARISON: &dyn Condition = &repeat::Repeat;

/// Where several conditions show one fault, it is reported under the earliest here.
pub const ALL: &[&dyn Condition] = &[
    &repeat::Repeat,
    &leak::Leak,
    &restore::Restore,
    &rollback::Rollback,
    &playback::Playback,
    &render::Render,
    &ambient::Ambient,
    &last_bit::LastBit,
    &sort::Sort,
    &overflow::Overflow,
    &sanitizers::Sanitizers,
    &heap::Heap,
    &threads::Threads,
    &builds::nan_sign::NAN_SIGN,
    &builds::char_sign::CHAR_SIGN,
    &builds::fma::FMA,
    &builds::debug::DEBUG,
    &builds::compiler::OTHER_COMPILER,
    &builds::standard_library::STANDARD_LIBRARY,
];

pub trait Condition: Sync + std::fmt::Debug {
    /// Stored in repros, so it never changes.
    fn name(&self) -> &'static str;

    fn kind(&self) -> Kind;

    /// Operations on a new game that call each optional hook which it needs.
    fn needs(&self) -> &'static [Operation] {
        &[]
    }

    /// What it does to a compiled game, if anything.
    fn change(&self, _lineup: &Lineup, _choices: &Choices) -> Option<Change> {
        None
    }

    fn fit(&self, _lineup: &Lineup, _runtime: &About) -> Fit {
        Fit::Applies
    }

    /// The kinds under which its faults show too, and which say less about them.
    fn outranks(&self) -> &'static [Kind] {
        &[]
    }

    /// Whether it only imitates what runtimes may do differently, so that a real mismatch says more.
    fn yields_to_mismatch(&self) -> bool {
        false
    }

    /// Whether a run under it may pass by luck, and so is tried several times.
    fn shows_by_chance(&self) -> bool {
        false
    }

    /// Whether its fault makes any two runs differ, so that no other difference in the same case says more.
    fn taints_all_runs(&self) -> bool {
        self.shows_by_chance()
    }

    /// Whether what it does to a tick may rest on later ticks, so that cutting a case there can hide its fault.
    fn looks_ahead(&self) -> bool {
        false
    }

    /// The choices that tell whether a symptom of a kind that it outranks is its own fault.
    fn cross_check(&self, _case: &Case, _runtime: &About) -> Option<Choices> {
        None
    }

    /// Where the causes of its faults are to be looked for.
    fn exposes(&self) -> Option<Exposes> {
        None
    }

    /// What one of its options changes for a wasm module: a class of cause, and WASI's name for it.
    fn wasi_source(&self, _option: &str) -> Option<(Class, &'static str)> {
        None
    }

    /// Whether its change means the same on a warm instance.
    fn takes_warm_instance(&self) -> bool {
        false
    }

    /// Whether passing it shows that warm instances are safe.
    fn vouches_for_warm_instances(&self) -> bool {
        false
    }

    /// What playing a case of this length under these choices takes.
    fn effort(&self, ticks: u32, _choices: &Choices) -> Effort {
        Effort { fresh_starts: (!self.takes_warm_instance()).into(), ticks }
    }

    /// Draws the details of the change for one case.
    fn choose(&self, _schema: &Schema, _case: &Case, _rng: &mut Rng) -> Choices {
        Choices::default()
    }

    /// Adds the options that only such a runtime has.
    fn adapt(&self, _choices: &mut Choices, _game: &Game, _runtime: &About) {}

    /// Choices under which a player's machine may have played, the likeliest first.
    fn guesses(&self, clues: &Clues<'_>) -> Vec<Choices> {
        clues.draws(self, 3)
    }

    /// Finer guesses, in rounds of falling likelihood, for a run that some guess has changed. Each adds to
    /// `so_far`, which gives the player's run up to the clues' window.
    fn refinements(&self, clues: &Clues<'_>, so_far: &Choices) -> Result<Vec<Vec<Choices>>> {
        Ok(Vec::from_iter((*so_far == Choices::default()).then(|| clues.draws(self, 60))))
    }

    /// Plays the case under the change, reporting the same ticks as a plain run would.
    fn play(&self, base: BaseRun<'_>, choices: &Choices, observer: Observer<'_>) -> Result<Run>;

    /// Ends the sentence "the run changes ...".
    fn describe(&self, choices: &Choices) -> String;

    /// What usually cures it.
    fn help(&self) -> &'static str;
}

/// What a condition brings to light.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Exposes {
    /// Calls whose results it changes.
    Calls,
    /// What this interval of play does to state that is not compared.
    SideEffects(Interval),
    /// What the game's own recording loses.
    Recording,
}

#[derive(Clone, Copy)]
pub struct Effort {
    pub fresh_starts: u32,
    pub ticks: u32,
}

/// Whether a condition can be tried on a runtime.
#[derive(Clone, Debug, PartialEq)]
pub enum Fit {
    Applies,
    /// The build has nothing that the change would reach.
    NothingToChange,
    /// The change could matter, and samerun cannot make it in such a build.
    Unsupported,
    /// This machine lacks something, which the text names.
    Unavailable(String),
    /// The condition is about another language, or is tried on the game's other build.
    OfOtherBuilds,
}

impl Fit {
    pub(super) fn if_used(is_used: bool) -> Self {
        if is_used { Self::Applies } else { Self::NothingToChange }
    }

    /// For a change that only JavaScript can be given.
    fn of_script(runtime: &About, uses: impl FnOnce(&str) -> bool) -> Self {
        runtime.bundle().map_or(Self::Unsupported, |bundle| Self::if_used(uses(bundle.logic())))
    }
}

/// The details of a change, in a form that the shrinker can simplify without knowing the condition.
/// Any part of them may be deleted, and ticks may come to lie past the end of the case.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Choices {
    /// When things happen, in order.
    pub ticks: Vec<u32>,
    /// What is changed.
    pub options: Vec<String>,
    /// A second case to take play from.
    pub other: Option<Case>,
}

impl Choices {
    fn at(ticks: impl IntoIterator<Item = u32>) -> Self {
        Self { ticks: ticks.into_iter().collect(), ..Self::default() }
    }

    fn with(mut self, option: impl Into<String>) -> Self {
        self.options.push(option.into());
        self
    }

    /// The value of an option such as `seed=3`.
    pub(crate) fn option(&self, name: &str) -> Option<&str> {
        self.options.iter().find_map(|option| option.strip_prefix(name)?.strip_prefix('='))
    }

    /// The same, with one more tick.
    fn also_at(&self, tick: u32) -> Self {
        let mut more = self.clone();
        if let Err(position) = more.ticks.binary_search(&tick) {
            more.ticks.insert(position, tick);
        }
        more
    }
}

/// The run that a condition varies.
pub struct BaseRun<'a> {
    pub lineup: &'a Lineup,
    pub runtime: &'a dyn Runtime,
    pub case: &'a Case,
    /// A request with no operations yet.
    pub blank: Request<'a>,
}

impl BaseRun<'_> {
    /// Plays the whole case in another world.
    fn play_in(self, world: World, observer: Observer<'_>) -> Result<Run> {
        let limits = self.blank.limits.for_probes();
        self.runtime.observe(&Request { world, limits, ..self.blank }.whole(self.case), observer)
    }
}

/// Makes the builds that these conditions need.
pub fn prepare(
    conditions: &[&dyn Condition],
    lineup: &Lineup,
    listener: Listener<'_>,
) -> Result<()> {
    let mut changes = conditions.iter().filter_map(|own| own.change(lineup, &Choices::default()));
    changes.try_for_each(|change| lineup.rebuilt(&change.variant, listener).map(drop))
}

/// The number in an option such as `seed=3`, or 0 where there is no option.
fn numbered_option(choices: &Choices, name: &str) -> Option<u32> {
    choices
        .options
        .first()
        .map_or(Some(0), |option| option.strip_prefix(name)?.strip_prefix('=')?.parse().ok())
}

/// For an option that samerun did not write, as in an edited repro.
fn unknown_option(condition: &dyn Condition, option: &str) -> Error {
    Error::Refused(format!("the condition `{}` has no option `{option}`", condition.name()))
}

/// The conditions that a game's declaration chooses.
pub fn of_game(game: &Game) -> Result<Vec<&'static dyn Condition>> {
    let Some(chosen) = &game.conditions else { return Ok(ALL.into()) };
    if let Some(Placed { name, place }) = chosen.iter().find(|own| named(&own.name).is_none()) {
        return Err(place.clone().saying(unknown(name)));
    }
    Ok(ALL
        .iter()
        .copied()
        .filter(|condition| chosen.iter().any(|own| own.name == condition.name()))
        .collect())
}

/// The message for a name that no condition has.
pub fn unknown(name: &str) -> String {
    format!(
        "unknown condition `{name}`; {}",
        suggest(name, ALL.iter().map(|condition| condition.name()))
    )
}

pub fn named(name: &str) -> Option<&'static dyn Condition> {
    ALL.iter().copied().find(|condition| condition.name() == name)
}

/// A few ticks of a case, in order. Many lie just after an input, where hidden state builds up,
/// and some at the start, before anything is used up.
fn some_ticks(case: &Case, most: usize, rng: &mut Rng) -> Vec<u32> {
    let tick = |rng: &mut Rng| match rng.u8(..6) {
        0 | 1 if !case.tape.is_empty() => {
            case.tape[rng.usize(..case.tape.len())].tick + rng.u32(1..=3)
        }
        2 => rng.u32(0..case.ticks.clamp(1, 4)),
        _ => rng.u32(0..case.ticks.max(1)),
    };
    let mut ticks: Vec<u32> = (0..rng.usize(1..=most)).map(|_| tick(rng)).collect();
    ticks.sort_unstable();
    ticks.dedup();
    ticks
}

/// "tick 3", or "ticks 3, 9".
fn list_ticks(ticks: &[u32]) -> String {
    const SHOWN: usize = 16;
    let numbers: Vec<String> = ticks.iter().take(SHOWN).map(u32::to_string).collect();
    let more = if ticks.len() > SHOWN {
        format!(" and {} more", ticks.len() - SHOWN)
    } else {
        String::new()
    };
    format!("tick{} {}{more}", if ticks.len() == 1 { "" } else { "s" }, numbers.join(", "))
}

/// Where the play that a condition adds fails by itself, that failure is the plain comparison's to
/// find. This gives a plain run in place of the varied one, which then shows nothing.
fn unless_aside_fails(
    base: &BaseRun<'_>,
    varied: Run,
    asides: impl IntoIterator<Item = Case>,
) -> Result<Run> {
    if varied.failure().is_some() {
        for aside in asides {
            let alone = base.runtime.run(&base.blank.clone().whole(&aside))?;
            if alone.failure().is_some() && alone.illegal_move().is_none() {
                return base.runtime.run(&base.blank.clone().whole(base.case));
            }
        }
    }
    Ok(varied)
}
