//! Finds the line at fault in Rust, C and C++, on builds that tell what they do.
//!
//! A call to the platform is confirmed by changing it alone. Failing that, two builds are traced to where they part.

mod calls;
mod parting;
mod played;
mod wording;

use self::played::Player;
use super::prober::tolerate;
use super::{Explanation, Facts, SideState};
use crate::build::Variant;
use crate::error::Result;
use crate::event::{Cause, Class, Kind};
use crate::oracle::{Change, Choices, Condition, Fit, Side, Variation, conditions};
use crate::runtime::{Code, Interposition, Source};
use crate::state::State;

pub fn explain(facts: &Facts<'_>, found: &mut Explanation) -> Result<()> {
    let lineup = facts.oracle.lineup;
    if !lineup.can_rebuild(false) && !lineup.can_rebuild(true)
        || facts.oracle.disagreement != Kind::Mismatch
    {
        return Ok(());
    }
    let player = Player::new(facts);
    let is_compiled = |[own, other]: &&[SideState<'_>; 2]| {
        matches!(
            (&own.side.runtime.about().code, &other.side.runtime.about().code),
            (Code::Native, Code::Wasm { .. } | Code::Foreign)
        )
    };
    let mut causes = match (facts.varied, facts.disagreeing().iter().find(is_compiled)) {
        (Some(varied), _) => under_condition(&player, varied)?,
        (None, Some(pair)) if lineup.can_rebuild(false) => between_builds(&player, pair)?,
        _ => return Ok(()),
    };
    causes.dedup_by(|a, b| (&a.file, a.line, &a.class) == (&b.file, b.line, &b.class));
    let is_rust = lineup.game.sources.rust.is_some();
    found.help = causes
        .iter()
        .find_map(|cause| wording::help(&cause.class, is_rust))
        .map(Into::into)
        .or(found.help.take());
    found.causes.splice(..0, causes);
    Ok(())
}

fn under_condition(player: &Player<'_>, varied: Side<'_>) -> Result<Vec<Cause>> {
    let (Some(Variation { condition, choices, .. }), about) =
        (varied.variation, varied.runtime.about())
    else {
        return Ok(Vec::new());
    };
    let Facts { oracle, experiment, symptom, .. } = player.facts;
    let change = condition.change(oracle.lineup, choices).filter(|change| change.is_for(about));
    match change {
        Some(_) if symptom.failure().is_some() => {
            let run = tolerate(varied.play(
                oracle,
                &experiment.case,
                oracle.watch(),
                &oracle.world,
                &mut |_| {},
            ))?;
            Ok(run.and_then(|run| serde_json::from_value(run.probed?).ok()).unwrap_or_default())
        }
        Some(change) => {
            // Each standard library has its own sort, whose ties can be tried alone.
            let is_sort = |own: &Change| {
                change.class == Class::StandardLibrary
                    && own.interposition.as_ref().is_some_and(|own| own.varied == [Source::Sort])
            };
            let causes = of_platform(player, &suspects(player, is_sort))?;
            if causes.is_empty() { of_change(player, &change, &varied.name()) } else { Ok(causes) }
        }
        None if condition.shows_by_chance()
            && matches!(about.code, Code::Native)
            && symptom.path().is_some() =>
        {
            of_chance(player)
        }
        None => Ok(Vec::new()),
    }
}

/// `name` is that of the side which has the change.
fn of_change(player: &Player<'_>, change: &Change, name: &str) -> Result<Vec<Cause>> {
    let mut by_calls = calls::of_change(player, change.stand_in.as_deref().unwrap_or(change))?;
    // A rounding may take some ticks to show, and one cure serves for all of them.
    if let Some(stand_in) = &change.stand_in {
        let later = calls::of_change(&player.playing_on(), stand_in)?;
        let is_new = |cause: &&Cause| {
            by_calls.iter().all(|known| (&known.file, known.line) != (&cause.file, cause.line))
        };
        by_calls.extend(later.iter().filter(is_new).cloned().collect::<Vec<_>>());
    }
    if !by_calls.is_empty() {
        return Ok(by_calls);
    }
    let plain = Variant { is_wasm: change.variant.is_wasm, ..Variant::default() };
    let sides = [
        (&plain, Interposition::default()),
        (&change.variant, change.interposition.clone().unwrap_or_default()),
    ];
    let class =
        if change.interposition.is_some() { Class::FirstDifference } else { change.class.clone() };
    parting::causes(player, sides, [if plain.is_wasm { "wasm" } else { "native" }, name], class)
}

/// The conditions that can be tried on the game's compiled builds.
fn suspects(
    player: &Player<'_>,
    is_wanted: impl Fn(&Change) -> bool,
) -> Vec<(&'static dyn Condition, Change)> {
    let lineup = player.facts.oracle.lineup;
    let changes = conditions::ALL
        .iter()
        .filter_map(|&own| Some((own, own.change(lineup, &Choices::default())?)));
    let applies = |(condition, change): &(&dyn Condition, Change)| {
        let mut abouts = lineup.runtimes.iter().map(|runtime| runtime.about());
        condition.kind() != Kind::Crash
            && abouts
                .any(|about| change.is_for(about) && condition.fit(lineup, about) == Fit::Applies)
    };
    changes.filter(|(_, change)| is_wanted(change)).filter(applies).collect()
}

/// The first that the field rests on, of what a platform may answer in many ways.
fn of_platform(
    player: &Player<'_>,
    suspects: &[(&'static dyn Condition, Change)],
) -> Result<Vec<Cause>> {
    let is_open = |change: &&Change| {
        change.interposition.as_ref().is_some_and(|own| own.varied != [Source::Maths])
    };
    for change in suspects.iter().map(|(_, change)| change).filter(is_open) {
        let causes = calls::of_change(player, change)?;
        if !causes.is_empty() {
            return Ok(causes);
        }
    }
    Ok(Vec::new())
}

fn of_chance(player: &Player<'_>) -> Result<Vec<Cause>> {
    let suspects = suspects(player, |change| {
        change.interposition.as_ref().is_some_and(|own| {
            own.varied
                .iter()
                .any(|source| [Source::Random, Source::Heap, Source::Threads].contains(source))
        })
    });
    let causes = of_platform(player, &suspects)?;
    if !causes.is_empty() {
        return Ok(causes);
    }
    let twice = || (Variant::default(), Interposition::default());
    let [one, other] = [twice(), twice()];
    parting::causes(
        player,
        [(&one.0, one.1), (&other.0, other.1)],
        ["one run", "another"],
        Class::FirstDifference,
    )
}

fn between_builds(player: &Player<'_>, [native, other]: &[SideState<'_>; 2]) -> Result<Vec<Cause>> {
    let (oracle, name) = (player.facts.oracle, other.side.name());
    let mut causes = calls::of_maths_library(player, other.side.runtime.about())?;
    if !causes.is_empty() {
        return Ok(causes);
    }
    let suspects = suspects(player, |_| true);
    causes = of_platform(player, &suspects)?;
    if !causes.is_empty() {
        return Ok(causes);
    }
    let is_as_other = |state: Option<&State>| player.agree(state, Some(other.state));
    for (condition, change) in suspects.iter().filter(|(_, change)| change.interposition.is_none())
    {
        let variation = Variation {
            condition: *condition,
            runtime: native.side.name(),
            choices: Choices::default(),
        };
        let varied = tolerate(Side { variation: Some(&variation), ..native.side }.last_state(
            oracle,
            &player.case,
            &oracle.world,
        ))?;
        let state = varied.and_then(|(state, _)| state);
        // Two compilers that both fuse may not do so at the same places.
        let may_be = change.stand_in.is_some()
            && matches!(other.side.runtime.about().code, Code::Foreign)
            && !player.agree(state.as_ref(), Some(native.state));
        if is_as_other(state.as_ref()) || may_be {
            return of_change(player, change, &name);
        }
    }
    // Another platform may side with wasm, as one whose `long` has 32 bits does.
    let wasm = player.play(&Variant::wasm(), Interposition::default())?;
    let is_wasm = matches!(other.side.runtime.about().code, Code::Wasm { .. })
        || wasm.is_some_and(|own| is_as_other(own.state.as_ref()));
    let sides = [
        (&Variant::default(), Interposition::default()),
        (&if is_wasm { Variant::wasm() } else { Variant::default() }, Interposition::default()),
    ];
    parting::causes(player, sides, ["native", &name], Class::FirstDifference)
}
