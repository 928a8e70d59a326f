//! The calls to the platform on which the differing field rests.

use super::played::{Played, Player, Step};
use super::{parting, wording};
use crate::build::{Detail, Variant};
use crate::error::Result;
use crate::event::{Cause, Class, Place};
use crate::explain::prober::tolerate;
use crate::oracle::Change;
use crate::runtime::trace::What;
use crate::runtime::{About, Answer, Code, Interposition, Source};
use crate::state::State;

const MOST_LINES_TRIED: usize = 24;
const MOST_CAUSES: usize = 4;
/// A change that is drawn may leave the field as it is by luck.
const SEEDS: u32 = 6;
/// One result that differs gives later calls other arguments.
const MOST_ROUNDS: usize = 8;
const MOST_QUESTIONS: usize = 20_000;

type Question = (String, f64, f64);

pub fn of_change(player: &Player<'_>, change: &Change) -> Result<Vec<Cause>> {
    let (Some(wanted), variant) = (&change.interposition, &change.variant) else {
        return Ok(Vec::new());
    };
    let Some(usual) = player.play(variant, Interposition::default())? else {
        return Ok(Vec::new());
    };
    // A game that varies by itself would seem to rest on anything.
    if !player
        .play(variant, Interposition::default())?
        .is_some_and(|again| player.agree(again.state.as_ref(), usual.state.as_ref()))
    {
        return Ok(Vec::new());
    }
    if !wanted.answers.is_empty() {
        let Some(answered) = player
            .record(variant, Interposition { recorded: vec![Source::Maths], ..wanted.clone() })?
        else {
            return Ok(Vec::new());
        };
        return of_answers(player, wanted, &answered, usual.state.as_ref(), "another library");
    }
    let mut causes = Vec::new();
    for &source in &wanted.varied {
        let is_drawn =
            [Source::Maths, Source::Random, Source::Heap, Source::Clock, Source::Threads]
                .contains(&source);
        for turn in 0..if is_drawn { SEEDS } else { 1 } {
            let mut alone = Interposition {
                varied: vec![source],
                seed: wanted.seed.wrapping_add(turn),
                threads: wanted.threads + turn,
                ..wanted.clone()
            };
            alone.zone.take_if(|_| source != Source::Zone);
            let recording = Interposition { recorded: vec![source], ..alone.clone() };
            let Some(varied) = player
                .record(variant, recording)?
                .filter(|own| !player.agree(own.state.as_ref(), usual.state.as_ref()))
            else {
                continue;
            };
            let steps = player.steps(&varied);
            let mut own = lines_that_matter(
                player,
                variant,
                &alone,
                &steps,
                usual.state.as_ref(),
                wording::call,
            )?;
            if [Source::Random, Source::Heap].contains(&source) {
                let ordered = parting::by_order(player, variant, &alone)?;
                // Only the first map of a thread asks for keys, and it may not be the one at fault.
                let draws_keys = steps.iter().any(|step| {
                    step.stack.libraries.iter().any(|name| name.contains("RandomState"))
                });
                own.retain(|_| {
                    !(draws_keys && ordered.iter().any(|cause| cause.class == Class::HashOrder))
                });
                own.splice(
                    ..0,
                    ordered.into_iter().filter(|cause| {
                        draws_keys || source == Source::Heap || cause.class != Class::HashOrder
                    }),
                );
            }
            causes.extend(own);
            break;
        }
    }
    Ok(causes)
}

/// Tries the calls of each line alone. Where none suffices, the first lines are given unconfirmed.
fn lines_that_matter(
    player: &Player<'_>,
    variant: &Variant,
    change: &Interposition,
    steps: &[Step],
    usual: Option<&State>,
    describe: impl Fn(&Step) -> Option<(Class, String)>,
) -> Result<Vec<Cause>> {
    let mut lines: Vec<(&Place, &Step, Vec<u64>)> = Vec::new();
    for step in steps {
        match lines.iter_mut().find(|(place, ..)| **place == step.stack.own[0]) {
            Some((_, shown, sites)) => {
                sites.extend((!sites.contains(&step.site)).then_some(step.site));
                // The call to show is the first in the last tick that has one.
                *shown = if step.tick > shown.tick { step } else { shown };
            }
            None => lines.push((&step.stack.own[0], step, vec![step.site])),
        }
    }
    lines.sort_by_key(|(_, step, _)| std::cmp::Reverse(step.tick));
    let cause = |place: &Place, step: &Step, confirmed| {
        let (class, message) = describe(step)?;
        Some(Cause {
            class,
            file: Some(place.file.clone()),
            line: Some(place.line),
            message,
            confirmed,
            caller: None,
        })
    };
    let mut causes = Vec::new();
    for (place, step, sites) in lines.iter().take(MOST_LINES_TRIED) {
        let alone =
            player.play(variant, Interposition { sites: Some(sites.clone()), ..change.clone() })?;
        if alone.is_some_and(|own| !player.agree(own.state.as_ref(), usual))
            && causes.len() < MOST_CAUSES
        {
            causes.extend(cause(place, step, true));
        }
    }
    // Wherever a compiler fuses, another run will round the other way.
    if causes.is_empty() || change.varied == [Source::Fused] {
        let is_new = |place: &Place| {
            causes
                .iter()
                .all(|own| (own.file.as_ref(), own.line) != (Some(&place.file), Some(place.line)))
        };
        let rest =
            lines.iter().filter(|(place, ..)| is_new(place)).take(MOST_CAUSES - causes.len());
        causes.extend(
            rest.filter_map(|(place, step, _)| cause(place, step, false)).collect::<Vec<_>>(),
        );
    }
    Ok(causes)
}

/// Gives the native build the other side's results, and names the calls at which that changes the field.
pub fn of_maths_library(player: &Player<'_>, other: &About) -> Result<Vec<Cause>> {
    let (plain, mut change) = (Variant::default(), Interposition::default());
    let is_same = |a: &Question, b: &Question| {
        a.0 == b.0 && [a.1, a.2].map(f64::to_bits) == [b.1, b.2].map(f64::to_bits)
    };
    let (mut usual, mut last) = (None, None);
    for _ in 0..MOST_ROUNDS {
        let Some(played) = player
            .record(&plain, Interposition { recorded: vec![Source::Maths], ..change.clone() })?
        else {
            break;
        };
        let mut new: Vec<(Question, f64)> = Vec::new();
        let calls = played.trace.events.iter().rev().take(MOST_QUESTIONS);
        let mut seen = std::collections::HashSet::new();
        for event in calls {
            let What::Call { function, arguments: [a, b], result, .. } = &event.what else {
                continue;
            };
            let question = (function.clone(), *a, *b);
            if seen.insert((function, a.to_bits(), b.to_bits()))
                && !change.answers.iter().any(|own| {
                    is_same(&(own.function.clone(), own.arguments[0], own.arguments[1]), &question)
                })
            {
                new.push((question, *result));
            }
        }
        let asked: Vec<Question> = new.iter().map(|(question, _)| question.clone()).collect();
        let results = if asked.is_empty() { Vec::new() } else { ask(player, other, &asked)? };
        let known = change.answers.len();
        for (((function, a, b), own), theirs) in new.into_iter().zip(results) {
            let differing = theirs.filter(|theirs| *theirs != own && !theirs.is_nan());
            change.answers.extend(differing.map(|result| Answer {
                function,
                arguments: [a, b],
                result,
            }));
        }
        usual.get_or_insert_with(|| played.state.clone());
        last = Some(played);
        if change.answers.len() == known {
            break;
        }
    }
    let (Some(usual), Some(last)) = (usual, last) else { return Ok(Vec::new()) };
    of_answers(player, &change, &last, usual.as_ref(), &other.name)
}

/// The calls whose answers change the field. `answered` has been played with them, and they are those of `peer`.
fn of_answers(
    player: &Player<'_>,
    change: &Interposition,
    answered: &Played,
    usual: Option<&State>,
    peer: &str,
) -> Result<Vec<Cause>> {
    if player.agree(answered.state.as_ref(), usual) {
        return Ok(Vec::new());
    }
    let answer = |step: &Step| {
        let What::Call { function, arguments, .. } = &step.what else { return None };
        change.answers.iter().find(|own| {
            own.function == *function
                && own.arguments.map(f64::to_bits) == arguments.map(f64::to_bits)
        })
    };
    let mut steps = player.steps(answered);
    steps.retain(|step| answer(step).is_some());
    let describe = |step: &Step| {
        Some((Class::MathLibrary, wording::other_result(step, answer(step)?.result, peer)?))
    };
    lines_that_matter(player, &Variant::default(), change, &steps, usual, describe)
}

fn ask(player: &Player<'_>, other: &About, questions: &[Question]) -> Result<Vec<Option<f64>>> {
    let lineup = player.facts.oracle.lineup;
    let results = if let Code::Wasm { .. } = other.code {
        let built = lineup.rebuilt(&Variant::wasm().telling(Detail::Lines), &|_| {})?.ok();
        built.and_then(|own| own.wasm.clone()).map(|wasm| wasm.evaluate(questions))
    } else {
        let foreign = lineup.builds.foreign.iter().find(|own| own.target.name() == other.name);
        foreign.map(|own| {
            Ok(own.evaluate(&lineup.variants.project, questions)?.into_iter().map(Some).collect())
        })
    };
    Ok(tolerate(results.transpose())?.flatten().unwrap_or_default())
}
