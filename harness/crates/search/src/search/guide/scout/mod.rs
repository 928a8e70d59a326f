//! The runtime on which the guided search plays. Nothing that it sees is a verdict.

mod counted;
mod far;
mod near;

use std::sync::Arc;

use self::counted::{CountedWasm, lasting_start};
use self::far::{Far, Remote};
use self::near::Near;
use super::lookout::Lookout;
use crate::build::{Bundle, Module};
use crate::case::Case;
use crate::error::{Error, Result};
use crate::instrument::{Flavour, wasm_coverage};
use crate::project::{Game, Limits, Project};
use crate::runtime::{
    About, Call, Capabilities, Execution, Lineup, QuickJs, Refusal, Start, Wasm, World,
};

pub enum Scout<'a> {
    Wasm {
        runtime: Box<Wasm>,
        counters: usize,
        lasting_start: Option<usize>,
    },
    QuickJs(Box<QuickJs>),
    /// A runtime that shows its states and not its code.
    Blind(Remote<'a>),
}

/// One live copy of a game, which can return to a base and play on from there.
///
/// Its cost is in rough nanoseconds, worked out from counts so that it is the same on every machine.
pub trait Camp {
    /// Plays a case, and makes its end the base.
    fn pitch(&mut self, case: Case, lookout: &mut Lookout<'_>) -> Call<()>;
    /// Moves the base on by this play.
    fn advance(&mut self, play: &Case) -> Call<()>;
    /// Plays on from the base, showing the lookout some ticks and always the last.
    fn roam(&mut self, play: &Case, looks: Looks, lookout: &mut Lookout<'_>) -> Call<()>;
    /// The ticks that each return to the base has to play again.
    fn ticks_to_return(&self) -> u32;
    fn spent(&self) -> Spent;
}

/// Which states of a run are read, since that costs more than playing.
#[derive(Clone, Copy)]
pub enum Looks {
    /// The first few, and then one in so many.
    Every(u32),
    Last,
}

impl Looks {
    pub fn includes(self, ticks_played: u32) -> bool {
        const FIRST_FEW: u32 = 12;
        matches!(self, Self::Every(stride) if ticks_played <= FIRST_FEW || ticks_played.is_multiple_of(stride))
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Spent {
    pub nanoseconds: u64,
    pub ticks: u64,
}

impl<'a> Scout<'a> {
    /// The fastest that the lineup allows.
    pub fn choose(project: &Project, lineup: &'a Lineup, start: Start) -> Self {
        let blind = || {
            let is_heavy = lineup.builds.bundles.iter().any(|bundle| is_too_heavy(lineup, bundle));
            let reason = if is_heavy {
                "the game is too heavy to explore in QuickJS"
            } else {
                "no build can be played with counters in it"
            };
            Self::Blind(Remote::new(lineup, start, reason))
        };
        Self::wasm(project, lineup)
            .or_else(|| Self::javascript(lineup).next())
            .unwrap_or_else(blind)
    }

    fn wasm(project: &Project, lineup: &Lineup) -> Option<Self> {
        let plain = &lineup.builds.wasm.as_ref()?.bytes;
        let (covered, lasting_start) =
            (wasm_coverage::instrument(plain).ok()?, lasting_start(plain));
        let module = Module { bytes: covered.bytes.into(), compiler: None };
        let runtime = Box::new(Wasm::compile(project, &lineup.game, "wasm", &module).ok()?);
        Some(Self::Wasm { runtime, counters: covered.counters.next_multiple_of(64), lasting_start })
            .filter(|scout| scout.can_play(&lineup.game))
    }

    /// One for each JavaScript file that QuickJS can run soon enough.
    pub fn javascript(lineup: &Lineup) -> impl Iterator<Item = Self> {
        let open = |bundle| QuickJs::new(&lineup.game, "quickjs", "quickjs".into(), bundle).ok();
        lineup
            .builds
            .bundles
            .iter()
            .filter(|bundle| !is_too_heavy(lineup, bundle))
            .filter_map(open)
            .map(|runtime| Self::QuickJs(Box::new(runtime)))
            .filter(|scout| scout.can_play(&lineup.game))
    }

    fn can_play(&self, game: &Game) -> bool {
        let atlas = super::atlas::Atlas::default();
        self.camp(game, game.limits).is_ok_and(|mut camp| {
            let pitched = camp
                .pitch(Case::idle(&game.schema, 0), &mut Lookout::new(&atlas, &game.rules.mask));
            !matches!(pitched, Err(Refusal::Unfit(_)))
        })
    }

    pub fn camp<'s>(&'s self, game: &'s Game, limits: Limits) -> Result<Box<dyn Camp + 's>> {
        let base = Case::idle(&game.schema, 0);
        Ok(match self {
            Self::Wasm { runtime, counters, lasting_start } => {
                let mut instance = runtime.instantiate(limits, &World::default())?;
                let exports = &mut instance.exports;
                let mut memory = |name| exports.instance.get_memory(&mut exports.store, name);
                let lasting = memory("memory").zip(*lasting_start);
                let counter_memory = memory(wasm_coverage::MEMORY).ok_or_else(|| {
                    Error::runtime("wasm", "the instrumented module has no counters")
                })?;
                Box::new(Near::new(
                    CountedWasm { instance, counter_memory, counters: *counters, lasting },
                    &game.schema,
                    base,
                ))
            }
            Self::QuickJs(runtime) => {
                let world = World { flavour: Flavour::Covered, ..World::default() };
                Box::new(Near::new(
                    runtime.instantiate(&game.rules, limits, &world)?,
                    &game.schema,
                    base,
                ))
            }
            Self::Blind(remote) => {
                Box::new(Far { remote: *remote, game, limits, base, spent: Spent::default() })
            }
        })
    }
}

/// Whether a case of a script takes so long in QuickJS that a compiling engine explores it better, even blind.
fn is_too_heavy(lineup: &Lineup, bundle: &Arc<Bundle>) -> bool {
    const MOST_SECONDS: f64 = 1.0;
    let mut abouts = lineup.runtimes.iter().map(|runtime| runtime.about());
    let compiling = abouts.find(|about| {
        about.execution == Execution::Jit
            && about.bundle().is_some_and(|own| Arc::ptr_eq(own, bundle))
    });
    compiling.is_some_and(|about| {
        let interpreted = About {
            execution: Execution::Interpreted,
            can: Capabilities::default(),
            ..about.clone()
        };
        lineup.cost(&interpreted).of(lineup.game.schema.ticks) > MOST_SECONDS
    })
}
