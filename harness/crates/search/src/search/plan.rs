//! Which conditions are tried on which runtimes, and in which cases.

use std::time::Duration;

use fastrand::Rng;

use super::schedule::Schedule;
use crate::case::Case;
use crate::error::Result;
use crate::event::{ConditionSummary, Skipped};
use crate::oracle::{Choices, Condition, Experiment, Fit, Oracle, Side, Variation, conditions};
use crate::project::Limits;
use crate::runtime::{Hook, Lineup, Operation, Report, Request, Runtime, Start, Stop, Watch};

/// So many cases at the start are put through every condition.
const THOROUGH_CASES: u64 = 3;
/// Where a fresh instance costs more than this, the first cases share the conditions among them.
pub const COSTLY_START_SECONDS: f64 = 0.2;
/// So many passes show that warm instances are safe.
const VOUCHING_PASSES: u64 = 2;

/// One condition on one runtime.
pub struct Pairing {
    condition: &'static dyn Condition,
    runtime: String,
    /// False where it was not asked for, and runs only to vouch for warm instances.
    pub is_reported: bool,
    /// Whether it runs in every case, for want of a second runtime.
    is_constant: bool,
    /// How often it runs when its turn comes. It is below 1 where it costs far more than a plain case.
    chance: f64,
    /// Whether its runtime may not use warm instances until it has passed.
    vouches: bool,
    fit: Fit,
    lacks: Option<Hook>,
    runs: u64,
    passes: u64,
}

/// How one run of a pairing went.
#[derive(Clone, Copy)]
pub struct Tried {
    pub pairing: usize,
    pub lacks: Option<Hook>,
    pub has_passed: bool,
}

#[derive(Default)]
pub struct Plan {
    pub pairings: Vec<Pairing>,
    starts_slowly: bool,
}

impl Plan {
    /// Conditions run on the fastest runtime of each build, since they test the game and not the engine.
    pub fn new(lineup: &Lineup, schedule: &Schedule, wants_conditions: bool) -> Result<Self> {
        let ticks = lineup.game.schema.ticks;
        let wanted = if wants_conditions { conditions::of_game(&lineup.game)? } else { Vec::new() };
        let mut plan = Self::default();
        for host in lineup.fastest_of_each_build(ticks) {
            let about = host.about();
            plan.starts_slowly |= lineup.cost(about).fresh_start > COSTLY_START_SECONDS;
            let mut peers = lineup.runtimes.iter().map(|peer| peer.about());
            let stays_warm = peers.any(|peer| peer.shares_build(about) && peer.can.stay_warm);
            for &condition in conditions::ALL {
                let is_constant = schedule.has_lone_regular()
                    && condition.name() == conditions::SELF_COMPARISON.name();
                let is_reported =
                    is_constant || wanted.iter().any(|own| own.name() == condition.name());
                let vouches = stays_warm && condition.vouches_for_warm_instances();
                if !is_reported && !vouches {
                    continue;
                }
                let fit = condition.fit(lineup, about);
                if fit == Fit::OfOtherBuilds {
                    continue;
                }
                let asked_before = plan.pairings.iter().find(|other| {
                    other.runtime == about.name && other.condition.needs() == condition.needs()
                });
                let lacks = match asked_before {
                    Some(other) => other.lacks,
                    None => missing_hook(lineup, host.as_ref(), condition.needs())?,
                };
                let variation = Variation {
                    condition,
                    runtime: about.name.clone(),
                    choices: Choices::default(),
                };
                let cost = Side { runtime: host.as_ref(), variation: Some(&variation) }.cost(
                    lineup,
                    ticks,
                    Start::Warm,
                );
                let chance = (2.0 * schedule.regular.of(ticks) + 0.01) / cost;
                plan.pairings.push(Pairing {
                    condition,
                    runtime: variation.runtime,
                    is_reported,
                    is_constant,
                    chance,
                    vouches,
                    fit,
                    lacks,
                    runs: 0,
                    passes: 0,
                });
            }
        }
        Ok(plan)
    }

    /// Whether some runtime keeps instances, and no earlier run was seen to change a later one.
    pub fn vouches_for_warm_instances(&self) -> bool {
        let mut vouching = self.pairings.iter().filter(|pairing| pairing.vouches).peekable();
        vouching.peek().is_some()
            && vouching
                .all(|pairing| pairing.passes >= VOUCHING_PASSES && pairing.passes == pairing.runs)
    }

    fn possible(&self, is_wanted: impl Fn(&Pairing) -> bool) -> Vec<usize> {
        let pairings = self.pairings.iter().enumerate();
        pairings
            .filter(|(_, pairing)| pairing.obstacle().is_none() && is_wanted(pairing))
            .map(|(at, _)| at)
            .collect()
    }

    /// Every pairing that was asked for.
    pub fn all(&self) -> Vec<usize> {
        self.possible(|pairing| pairing.is_reported)
    }

    /// The pairings without which a case would be compared with nothing.
    pub fn essential(&self) -> Vec<usize> {
        self.possible(|pairing| pairing.is_constant)
    }

    /// The pairings for the case with this number. Each runtime's take turns.
    pub fn for_case(&self, number: u64) -> Vec<usize> {
        let mut chosen = self.possible(|pairing| {
            pairing.is_constant || pairing.vouches && pairing.runs < VOUCHING_PASSES
        });
        let mut in_turn = self.all();
        in_turn.retain(|&at| !self.pairings[at].is_constant);
        // Fresh and guided cases alternate, and each condition must meet both.
        let mut rng = Rng::with_seed(number);
        let (first, luck) = (rng.usize(..1 << 20), rng.f64());
        for own in in_turn.chunk_by(|&a, &b| self.pairings[a].runtime == self.pairings[b].runtime) {
            match number {
                0 | 1 if self.starts_slowly => {
                    chosen.extend(own.iter().skip(number as usize).step_by(2))
                }
                ..THOROUGH_CASES if !self.starts_slowly => chosen.extend(own),
                _ => {
                    chosen.extend(Some(own[first % own.len()]).filter(|&at| {
                        luck < self.pairings[at].chance || self.pairings[at].runs == 0
                    }))
                }
            }
        }
        chosen.sort_unstable();
        chosen.dedup();
        chosen
    }

    pub fn record(&mut self, Tried { pairing, lacks, has_passed }: Tried) {
        let pairing = &mut self.pairings[pairing];
        pairing.lacks = pairing.lacks.or(lacks);
        pairing.runs += 1;
        pairing.passes += u64::from(has_passed);
    }

    pub fn summaries(&self) -> Vec<ConditionSummary> {
        let summary = |condition: &&dyn Condition| {
            let mut summary =
                ConditionSummary { name: condition.name().into(), ..ConditionSummary::default() };
            let own = self.pairings.iter().filter(|pairing| {
                pairing.is_reported && pairing.condition.name() == condition.name()
            });
            for pairing in own {
                let unplayed = (pairing.runs == 0).then(|| "no case got far enough".into());
                match pairing.obstacle().or(unplayed) {
                    Some(reason) => {
                        summary.skipped.push(Skipped { name: pairing.runtime.clone(), reason })
                    }
                    None => {
                        summary.runs += pairing.runs;
                        summary.runtimes.push(pairing.runtime.clone());
                    }
                }
            }
            (summary.runs > 0 || !summary.skipped.is_empty()).then_some(summary)
        };
        conditions::ALL.iter().filter_map(summary).collect()
    }
}

/// The first hook that these operations need and a game lacks.
fn missing_hook(
    lineup: &Lineup,
    runtime: &dyn Runtime,
    needs: &[Operation],
) -> Result<Option<Hook>> {
    if needs.is_empty() {
        return Ok(None);
    }
    let (game, case) = (&lineup.game, Case::idle(&lineup.game.schema, 1));
    // A hang is the search's to find.
    let limits = Limits {
        work: game.limits.work.min(Limits::default().work / 10),
        time: game.limits.time.min(Duration::from_secs(1)),
        ..game.limits
    };
    let mut request = Request::new(Watch::last(Report::State), &game.rules, limits).start(&case);
    request.start = Start::Warm;
    request.operations.extend_from_slice(needs);
    Ok(if let Some(Stop::Lacks(hook)) = runtime.run(&request)?.stop { Some(hook) } else { None })
}

impl Pairing {
    /// Why it cannot be tried, if it cannot.
    fn obstacle(&self) -> Option<String> {
        match &self.fit {
            Fit::Unavailable(reason) => Some(reason.clone()),
            Fit::Applies => self.lacks.map(|hook| format!("the game has no `{hook}`")),
            Fit::NothingToChange => Some("this build has nothing to change".into()),
            Fit::Unsupported | Fit::OfOtherBuilds => {
                Some("samerun cannot do this for such a build".into())
            }
        }
    }

    pub fn condition(&self) -> &'static dyn Condition {
        self.condition
    }

    /// Draws the details of the change. On a heavy game it is made fewer times in a case.
    pub fn experiment(&self, oracle: &Oracle<'_>, case: Case, rng: &mut Rng) -> Result<Experiment> {
        let lineup = oracle.lineup;
        let mut choices = self.condition.choose(&lineup.game.schema, &case, rng);
        if let Some(open) = choices.other.take_if(|other| other.is_open()) {
            choices.other = Some(lineup.settled(open, oracle.start, oracle.limits)?);
        }
        let mut variation =
            Variation { condition: self.condition, runtime: self.runtime.clone(), choices };
        if let Some(runtime) = lineup.runtime(&self.runtime).map(AsRef::as_ref) {
            self.condition.adapt(&mut variation.choices, &lineup.game, runtime.about());
            let cost = |variation: Option<&Variation>| {
                Side { runtime, variation }.cost(lineup, case.ticks, Start::Fresh)
            };
            let allowance = (2.0 * cost(None)).max(0.5);
            while variation.choices.ticks.len() > 1 && cost(Some(&variation)) > allowance {
                variation.choices.ticks.remove(rng.usize(..variation.choices.ticks.len()));
            }
        }
        Ok(Experiment { case, variation: Some(variation) })
    }
}
