//! Follows a difference to the end of a run.

use super::named_side;
use super::prober::tolerate;
use crate::case::Case;
use crate::error::Result;
use crate::event::{Growth, GrowthPoint};
use crate::oracle::{Experiment, Oracle, Side, Symptom};
use crate::runtime::{Report, Watch};
use crate::state::{self, Difference, State, Value};

const MOST_POINTS: u32 = 100;
const MOST_FIELDS: usize = 10_000;
/// A difference below this share of its values, or of 1, is small.
const SMALL: f64 = 1e-6;

/// What one side did from the symptom on.
#[derive(Default)]
struct SampledRun {
    /// Some of its states, the last included, by tick.
    samples: Vec<(u32, bool, Vec<u8>)>,
    /// One for each tick.
    scores: Vec<Value>,
}

/// What becomes of a difference in an experiment that goes on after it.
pub fn growth(
    oracle: &Oracle<'_>,
    experiment: &Experiment,
    symptom: &Symptom,
) -> Result<Option<Growth>> {
    let game = &oracle.lineup.game;
    let case = experiment.case.cut(game.schema.ticks.max(symptom.tick));
    let mut courses = Vec::new();
    for side in symptom
        .witnesses(oracle.lineup)
        .iter()
        .filter_map(|name| named_side(oracle, experiment, name))
    {
        courses.push(follow(oracle, side, &case, symptom.tick)?);
    }
    let [a, b] = courses.as_slice() else { return Ok(None) };
    let decode =
        |(_, over, bytes): &(u32, bool, Vec<u8>)| State::decode(bytes, *over, &oracle.rules).ok();
    let compare = |(a, b): (&(u32, bool, Vec<u8>), _)| {
        Some((a.0, state::differences(&[&decode(a)?, &decode(b)?], MOST_FIELDS)))
    };
    let pairs = a.samples.iter().zip(&b.samples).filter(|(a, b)| a.0 == b.0);
    let compared: Vec<(u32, Vec<Difference>)> = pairs.filter_map(compare).collect();
    // A flaky game may not differ this time.
    if compared.first().is_none_or(|(_, differences)| differences.is_empty()) {
        return Ok(None);
    }
    let scores_differ = a.scores.iter().zip(&b.scores).any(|(a, b)| a != b);
    let reaches_score =
        game.score.as_ref().map(|_| scores_differ || a.scores.last() != b.scores.last());
    let ends = [a, b].map(|course| course.samples.last().map_or(0, |sample| sample.0));
    let (trend, mut summary) = trend(&compared, ends, symptom);
    summary += match reaches_score {
        Some(true) if trend == "heals" => ", after reaching the score",
        Some(true) => ", and reaches the score",
        Some(false) => ", and does not reach the score",
        None => "",
    };
    let point = |(tick, differences): &(u32, Vec<Difference>)| GrowthPoint {
        tick: *tick,
        distance: differences.iter().filter_map(distance).fold(0.0, f64::max),
        fields: differences.len(),
    };
    let points = compared.iter().map(point).collect();
    Ok(Some(Growth { trend: trend.into(), summary, reaches_score, points }))
}

fn follow(oracle: &Oracle<'_>, side: Side<'_>, case: &Case, from: u32) -> Result<SampledRun> {
    let stride = (case.ticks.saturating_sub(from) / MOST_POINTS).max(1);
    // Close to the symptom, where a difference may soon heal, every state is kept.
    let is_kept = |tick: u32| tick - from < 10 || (tick - from).is_multiple_of(stride);
    let watch = Watch { report: Report::State, invariant: false, ..oracle.watch() };
    let mut course = SampledRun::default();
    tolerate(side.play(oracle, case, watch, &oracle.world, &mut |sight| {
        if sight.tick < from {
            return;
        }
        course.samples.pop_if(|(tick, ..)| !is_kept(*tick));
        course.samples.push((sight.tick, sight.over, sight.bytes.to_vec()));
        let score = oracle.lineup.game.score.as_ref();
        course.scores.extend(score.and_then(|path| Value::find(sight.bytes, path).ok()));
    }))?;
    Ok(course)
}

fn distance(difference: &Difference) -> Option<f64> {
    let [a, b] = difference.values.as_slice() else { return None };
    Some((a.number()? - b.number()?).abs()).filter(|distance| distance.is_finite())
}

fn is_small(difference: &Difference) -> bool {
    let size = difference.values[0].number().unwrap_or_default().abs();
    distance(difference).is_some_and(|distance| distance < (SMALL * size.max(1.0)).min(0.5))
}

/// `compared` is never empty, and `ends` are the last ticks of the two sides.
fn trend(
    compared: &[(u32, Vec<Difference>)],
    ends: [u32; 2],
    symptom: &Symptom,
) -> (&'static str, String) {
    let ((start, first), (end, last)) = (&compared[0], &compared[compared.len() - 1]);
    let all = || compared.iter().flat_map(|(_, differences)| differences);
    let is_own = |field: &&Difference| {
        symptom.first_difference().is_some_and(|own| own.pattern == field.pattern)
    };
    let own = |fields: &[Difference]| {
        fields.iter().filter(is_own).filter_map(distance).fold(0.0, f64::max)
    };
    let widest = compared
        .iter()
        .map(|(tick, fields)| (own(fields), *tick))
        .max_by(|a, b| a.0.total_cmp(&b.0));
    let (widest, widest_at) = widest.unwrap_or_default();
    if ends[0] != ends[1] {
        let (early, late) = (ends[0].min(ends[1]), ends[0].max(ends[1]));
        (
            "grows",
            format!("grows until one run ends at tick {early} and the other goes on to {late}"),
        )
    } else if last.is_empty() {
        let healed = compared.iter().rev().take_while(|(_, fields)| fields.is_empty()).last();
        ("heals", format!("heals by tick {}", healed.map_or(*end, |(tick, _)| *tick)))
    } else if end == start {
        ("persists", "is there when the run ends".into())
    } else if all().all(is_small) {
        let most = all().filter_map(distance).fold(0.0, f64::max);
        ("stays-small", format!("stays within {} up to tick {end}", short(most)))
    } else if own(first) > 0.0 && widest > 4.0 * own(first) && own(last) > own(first) {
        ("grows", format!("grows to {} by tick {widest_at}", short(widest)))
    } else if last.len() > first.len() {
        ("grows", format!("spreads to {} fields by tick {end}", last.len()))
    } else {
        ("persists", format!("is still there at tick {end}"))
    }
}

/// A distance in two or three digits.
fn short(distance: f64) -> String {
    match distance {
        0.01..100.0 if distance.fract() != 0.0 => format!("{distance:.2}"),
        1.0..1e6 => format!("{distance:.0}"),
        _ => format!("{distance:.1e}"),
    }
}
