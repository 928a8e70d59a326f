//! Keeps a tick, plays on with wrong inputs, goes back in the same instance, and plays the right ones.
//!
//! It goes back as the game's netcode does: by its snapshot or its `restore`, and by `load` only for want of those.

use std::collections::BTreeSet;

use fastrand::Rng;

use super::{
    BaseRun, Choices, Clues, Condition, Effort, Exposes, list_ticks, some_ticks, unknown_option,
    unless_aside_fails,
};
use crate::case::{Case, Change, Schema, generate};
use crate::error::Result;
use crate::event::Kind;
use crate::oracle::Variation;
use crate::runtime::probes::Interval;
use crate::runtime::{Observer, Operation, Run};

/// The most ticks of wrong input before a rollback.
const DEEPEST: u32 = 60;
/// The most ticks that netcode usually predicts.
const USUAL_DEPTH: u32 = 8;
const BY_LOAD: &str = "load";

#[derive(Debug)]
pub struct Rollback;

/// How netcode fills in the inputs that it has not yet got. Each is an option, whose value is for how many ticks.
const PREDICTIONS: [(&str, Prediction); 3] = [
    ("repeated", Prediction::Repeated),
    ("predicted", Prediction::Held),
    ("resimulated", Prediction::Right),
];

#[derive(Clone, Copy, PartialEq)]
enum Prediction {
    /// The last tick's input comes again, with its pulses.
    Repeated,
    /// Held inputs stay, and there is no pulse.
    Held,
    Right,
}

/// What is played between keeping a tick and going back to it.
enum Detour<'a> {
    /// Another case, counted from the tick that is kept.
    Wrong(&'a Case),
    /// For one player, or for all.
    Predicted { how: Prediction, ticks: u32, player: Option<u16> },
}

impl<'a> Detour<'a> {
    /// The error is an option that it does not know.
    fn of(choices: &'a Choices, idle: &'a Case) -> Result<Self, &'a str> {
        let (mut predicted, mut player) = (None, None);
        for option in choices.options.iter().filter(|option| *option != BY_LOAD) {
            let (name, number) = option.split_once('=').ok_or(option.as_str())?;
            let number: u16 = number.parse().map_err(|_| option.as_str())?;
            match PREDICTIONS.iter().find(|(own, _)| *own == name) {
                Some((_, how)) => predicted = Some((*how, number.into())),
                None if name == "player" => player = Some(number),
                None => return Err(option),
            }
        }
        let wrong = Self::Wrong(choices.other.as_ref().unwrap_or(idle));
        Ok(predicted.map_or(wrong, |(how, ticks)| Self::Predicted { how, ticks, player }))
    }

    /// The case up to `tick`, and then the detour.
    fn after(&self, schema: &Schema, case: &Case, tick: u32) -> Case {
        match *self {
            Self::Wrong(wrong) => {
                let mut detour = case.cut(tick).followed_by(wrong, schema);
                generate::pick_moves(
                    schema,
                    &mut detour,
                    tick..tick + wrong.ticks,
                    &mut Rng::with_seed(0),
                );
                detour
            }
            Self::Predicted { how, ticks, player } => {
                let is_late = |change: &Change| {
                    how != Prediction::Right
                        && player.is_none_or(|own| own == schema.player(change.slot))
                };
                let mut detour = Case { ticks: tick + ticks, ..case.cut(tick + ticks) };
                detour.tape.retain(|change| change.tick < tick || !is_late(change));
                let last = case.tape[..case.changes_before(tick)]
                    .iter()
                    .rev()
                    .take_while(|change| change.tick + 1 == tick);
                for change in last.filter(|change| how == Prediction::Repeated && is_late(change)) {
                    detour
                        .tape
                        .extend((tick..tick + ticks).map(|tick| Change { tick, ..change.clone() }));
                }
                detour.tape.sort_by_key(|change| (change.tick, change.slot));
                detour
            }
        }
    }
}

impl Condition for Rollback {
    fn name(&self) -> &'static str {
        "rollback"
    }

    fn kind(&self) -> Kind {
        Kind::Restore
    }

    fn exposes(&self) -> Option<Exposes> {
        Some(Exposes::SideEffects(Interval::Detour))
    }

    fn takes_warm_instance(&self) -> bool {
        true
    }

    fn effort(&self, ticks: u32, choices: &Choices) -> Effort {
        let wrong = choices.other.as_ref().map_or(USUAL_DEPTH, |wrong| wrong.ticks);
        Effort { fresh_starts: 0, ticks: ticks + wrong * choices.ticks.len() as u32 }
    }

    fn needs(&self) -> &'static [Operation] {
        &[Operation::Checkpoint, Operation::RollBack]
    }

    fn choose(&self, schema: &Schema, case: &Case, rng: &mut Rng) -> Choices {
        let mut wrong = Case::idle(schema, rng.u32(1..=DEEPEST));
        let ticks = 0..wrong.ticks;
        generate::play(schema, &mut wrong, ticks, rng);
        // Other moves are legal at each save, so `play` picks them.
        wrong.tape.retain(|change| !change.value.is_open());
        Choices { ticks: some_ticks(case, 12, rng), other: Some(wrong), ..Choices::default() }
    }

    fn guesses(&self, clues: &Clues<'_>) -> Vec<Choices> {
        let window = Choices::at(clues.window.clone().step_by(1 + clues.window.len() / 16));
        let mut guesses = [2, USUAL_DEPTH]
            .into_iter()
            .flat_map(|depth| late_inputs(clues, None, depth))
            .collect::<Vec<_>>();
        guesses.extend(["resimulated=2", "predicted=8"].map(|option| window.clone().with(option)));
        guesses.extend(clues.draws(self, 4));
        guesses
    }

    /// Inputs that all come equally late, a test that goes back in every tick, and then one more rollback.
    fn refinements(&self, clues: &Clues<'_>, so_far: &Choices) -> Result<Vec<Vec<Choices>>> {
        let once_more = |earlier: &[Choices]| {
            clues.suspect_ticks().map(|ticks| {
                ticks
                    .iter()
                    .flat_map(|&tick| earlier.iter().map(move |own| own.also_at(tick)))
                    .collect()
            })
        };
        if !so_far.ticks.is_empty() {
            return Ok(once_more(std::slice::from_ref(so_far)).into());
        }
        let players = [None].into_iter().chain((0..clues.schema().players.unwrap_or(0)).map(Some));
        let late: Vec<Choices> = players
            .flat_map(|player| {
                (1..=2 * USUAL_DEPTH).flat_map(move |depth| late_inputs(clues, player, depth))
            })
            .collect();
        let tested: Vec<Choices> = (1..=USUAL_DEPTH)
            .map(|depth| Choices::at(0..clues.case.ticks).with(format!("resimulated={depth}")))
            .collect();
        let styles = late.iter().take(2 * USUAL_DEPTH as usize).chain(&tested[..2]);
        let [within, before] = once_more(
            &styles.map(|own| Choices { ticks: Vec::new(), ..own.clone() }).collect::<Vec<_>>(),
        );
        Ok(vec![[late, tested].concat(), within, clues.draws(self, 500), before])
    }

    fn play(&self, base: BaseRun<'_>, choices: &Choices, observer: Observer<'_>) -> Result<Run> {
        let (schema, case) = (&base.lineup.game.schema, base.case);
        let idle = Case::idle(schema, 1);
        let detour = Detour::of(choices, &idle).map_err(|option| unknown_option(self, option))?;
        let (keep, go_back) = match choices.options.iter().any(|option| option == BY_LOAD) {
            true => (Operation::Save, Operation::Load(None)),
            false => (Operation::Checkpoint, Operation::RollBack),
        };
        let ticks = choices.ticks.iter().copied().filter(|&tick| tick < case.ticks);
        let wholes = ticks.map(|tick| (tick, detour.after(schema, case, tick)));
        let detours: Vec<(u32, Case)> =
            wholes.clone().map(|(tick, whole)| (tick, whole.known_from(schema, tick))).collect();
        let mut request = base.blank.clone().start(case);
        for (tick, detour) in &detours {
            request = request
                .play(case, *tick)
                .then(keep.clone())
                .play_unwatched(detour, detour.ticks)
                .then(go_back.clone());
        }
        let run = base.runtime.observe(&request.play(case, case.ticks).finish(), observer)?;
        let failed_at = run.failure().map_or(0, |failure| failure.tick);
        let asides = wholes.map(|(_, whole)| whole).filter(|whole| whole.ticks >= failed_at);
        unless_aside_fails(&base, run, asides)
    }

    fn describe(&self, choices: &Choices) -> String {
        let idle = Case { setup: Vec::new(), ticks: 1, tape: Vec::new() };
        let inputs = match Detour::of(choices, &idle) {
            Ok(Detour::Predicted { how: Prediction::Right, .. }) => "the same inputs".into(),
            Ok(Detour::Predicted { ticks, player, .. }) => {
                let whose = player.map(|player| format!("player {player}'s ")).unwrap_or_default();
                format!("{whose}inputs predicted {ticks} ahead")
            }
            _ => "other inputs".into(),
        };
        format!(
            "when it is saved at {}, played on with {inputs}, and rolled back",
            list_ticks(&choices.ticks)
        )
    }

    fn help(&self) -> &'static str {
        "a rollback does not undo everything that `step` does: look for state that is unsaved, shared or outside the game"
    }
}

/// Netcode goes back wherever an input that came late is not the one that it predicted, in either way.
fn late_inputs(clues: &Clues<'_>, player: Option<u16>, depth: u32) -> [Choices; 2] {
    let schema = clues.schema();
    [PREDICTIONS[0], PREDICTIONS[1]].map(|(name, how)| {
        let changes = clues
            .case
            .tape
            .iter()
            .filter(|change| player.is_none_or(|own| own == schema.player(change.slot)));
        let ends_too = |change: &Change| {
            u32::from(how == Prediction::Repeated && schema.field(change.slot).pulse)
        };
        let ticks: BTreeSet<u32> =
            changes.flat_map(|change| change.tick..=change.tick + ends_too(change)).collect();
        let mut choices = Choices::at(ticks).with(format!("{name}={depth}"));
        choices.options.extend(player.map(|player| format!("player={player}")));
        choices
    })
}

/// The saves of a variation, each put back at once into the instance that made it.
pub fn reloading(variation: &Variation, schema: &Schema) -> Variation {
    let choices = Choices {
        other: Some(Case::idle(schema, 0)),
        ..Choices::at(variation.choices.ticks.clone())
    };
    let is_rollback = variation.condition.name() == Rollback.name();
    let choices = if is_rollback { choices } else { choices.with(BY_LOAD) };
    Variation { condition: &Rollback, choices, ..variation.clone() }
}
