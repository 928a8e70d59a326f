//! Which conditions are tried on which runtimes, and in which cases.

use fastrand::Rng;

use crate::case::Case;
use crate::error::Result;
use crate::event::{ConditionSummary, Skipped};
use crate::oracle::{Condition, Experiment, Fit, Oracle, Variation, conditions};
use crate::runtime::{About, Hook, Lineup};

/// So many cases at the start are put through every condition.
const THOROUGH_CASES: u64 = 3;

/// One condition on one runtime.
pub struct Pairing {
    pub condition: &'static dyn Condition,
    pub runtime: String,
    fit: Fit,
    lacks: Option<Hook>,
    runs: u64,
}

pub struct Plan {
    pub pairings: Vec<Pairing>,
    /// The conditions that were asked for.
    conditions: &'static [&'static dyn Condition],
    /// A lone runtime is compared with a repeat of itself in every case.
    always_repeats: bool,
}

/// One runtime for each build, since a condition tests the game's code and not the engine.
pub fn homes(lineup: &Lineup) -> Vec<&About> {
    let mut runtimes: Vec<&About> = lineup.runtimes.iter().map(|runtime| runtime.about()).collect();
    runtimes.sort_by_key(|about| !about.can.count_work);
    let mut homes: Vec<&About> = Vec::new();
    for about in runtimes {
        if !homes.iter().any(|home| home.shares_build(about)) {
            homes.push(about);
        }
    }
    homes
}

impl Plan {
    pub fn new(oracle: &Oracle<'_>, wants_conditions: bool) -> Result<Self> {
        let lineup = oracle.lineup;
        let always_repeats = lineup.runtimes.len() == 1;
        let conditions = match (wants_conditions, always_repeats) {
            (true, _) => conditions::ALL,
            (false, true) => &[conditions::SELF_COMPARISON],
            (false, false) => &[],
        };
        let mut plan = Self { pairings: Vec::new(), conditions, always_repeats };
        for home in homes(lineup) {
            for &condition in conditions {
                let fit = condition.fit(lineup, home);
                let mut pairing =
                    Pairing { condition, runtime: home.name.clone(), fit, lacks: None, runs: 0 };
                if fit == Fit::Applies && !condition.needs().is_empty() {
                    let mut trial = pairing.experiment(
                        lineup,
                        Case::idle(&lineup.game.schema, 1),
                        &mut Rng::with_seed(0),
                    );
                    trial
                        .variation
                        .iter_mut()
                        .for_each(|variation| variation.choices.ticks = vec![0, 1]);
                    pairing.lacks = oracle.judge(&trial, None)?.lacks;
                }
                plan.pairings.push(pairing);
            }
        }
        Ok(plan)
    }

    /// The pairings for the case with this number. Each runtime's take turns, `turns` to a case.
    pub fn for_case(&self, number: u64, turns: u64) -> Vec<usize> {
        let possible: Vec<usize> =
            (0..self.pairings.len()).filter(|&at| self.pairings[at].obstacle().is_none()).collect();
        if number < THOROUGH_CASES {
            return possible;
        }
        let mut chosen = Vec::new();
        // Fresh and guided cases alternate, and each condition must meet both.
        let first = Rng::with_seed(number).usize(..1 << 20);
        for own in possible.chunk_by(|&a, &b| self.pairings[a].runtime == self.pairings[b].runtime)
        {
            let (always, in_turn) = own.split_at(usize::from(self.always_repeats));
            chosen.extend(always);
            chosen.extend(
                in_turn
                    .iter()
                    .cycle()
                    .skip(first % in_turn.len().max(1))
                    .take(in_turn.len().min(turns as usize)),
            );
        }
        chosen
    }

    pub fn record(&mut self, pairing: usize, lacks: Option<Hook>) {
        let pairing = &mut self.pairings[pairing];
        pairing.lacks = pairing.lacks.or(lacks);
        pairing.runs += 1;
    }

    pub fn summaries(&self) -> Vec<ConditionSummary> {
        let summary = |condition: &&dyn Condition| {
            let mut summary =
                ConditionSummary { name: condition.name().into(), ..ConditionSummary::default() };
            for pairing in
                self.pairings.iter().filter(|pairing| pairing.condition.name() == condition.name())
            {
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
            summary
        };
        self.conditions.iter().map(summary).collect()
    }
}

impl Pairing {
    /// Why it cannot be tried, if it cannot.
    fn obstacle(&self) -> Option<String> {
        match self.fit {
            Fit::Applies => self.lacks.map(|hook| format!("the game has no `{hook}`")),
            Fit::NothingToChange => Some("this build has nothing to change".into()),
            Fit::Unsupported => Some("samerun cannot do this for such a build".into()),
        }
    }

    pub fn experiment(&self, lineup: &Lineup, case: Case, rng: &mut Rng) -> Experiment {
        let choices = self.condition.choose(&lineup.game.schema, &case, rng);
        Experiment {
            case,
            variation: Some(Variation {
                condition: self.condition,
                runtime: self.runtime.clone(),
                choices,
            }),
        }
    }
}
