//! What a report shows beside a fault: who else fails, how a difference grows, and pictures of it.

use fastrand::Rng;

use super::sighting::Sighting;
use crate::case::generate::played_on;
use crate::error::Result;
use crate::event::{Frame, Group, Growth, Screenshot};
use crate::explain;
use crate::oracle::{Evidence, Experiment, Oracle, group};
use crate::runtime::{Failure, How};

/// How far past a repro's end its difference is followed, and for how long on a heavy game.
const TICKS_FOLLOWED: u32 = 3600;
const SECONDS_FOLLOWED: f64 = 0.5;

#[derive(Default)]
pub struct Illustration {
    pub who_fails: Option<Vec<Group>>,
    pub growth: Option<Growth>,
    pub frames: Vec<Frame>,
    pub screenshots: Vec<Screenshot>,
}

pub fn illustrate(oracle: &Oracle<'_>, sighting: &Sighting) -> Result<Illustration> {
    let Sighting { experiment, symptom, .. } = sighting;
    let mut illustration = Illustration::default();
    match &symptom.evidence {
        Evidence::Failure { side, failure } => {
            let groups = who_fails(oracle, sighting, side, failure)?;
            // A page that hangs or fills its memory cannot be photographed.
            if failure.how == How::Crash {
                illustration.screenshots =
                    explain::screenshots(oracle, experiment, symptom.tick, &groups)?;
            }
            let shown: Vec<String> =
                groups.iter().map(|group| symptom.fastest_of(group, oracle.lineup)).collect();
            illustration.frames = explain::frames(oracle, experiment, symptom, &shown)?;
            illustration.who_fails = Some(groups);
        }
        Evidence::States { sides, differences, .. } if !differences.is_empty() => {
            let groups =
                group(sides.iter().cloned().zip(&differences[0].values), |_| String::new());
            let shown: Vec<String> =
                groups.iter().map(|group| symptom.fastest_of(group, oracle.lineup)).collect();
            let focused = oracle.focused_on(symptom);
            illustration.growth = explain::growth(&focused, &continued(oracle, sighting), symptom)?;
            illustration.frames = explain::frames(&focused, experiment, symptom, &shown)?;
            illustration.screenshots =
                explain::screenshots(oracle, experiment, symptom.tick, &groups)?;
        }
        _ => {}
    }
    Ok(illustration)
}

/// A repro ends at its fault, so it is played on to see what becomes of the difference.
fn continued(oracle: &Oracle<'_>, Sighting { experiment, symptom, .. }: &Sighting) -> Experiment {
    let (lineup, witnesses) = (oracle.lineup, symptom.witnesses(oracle.lineup));
    let runtimes = witnesses.iter().filter_map(|name| lineup.runtime(name));
    let affordable =
        runtimes.map(|runtime| (SECONDS_FOLLOWED / lineup.cost(runtime.about()).tick) as u32);
    let more = if experiment.case.ticks > symptom.tick {
        0
    } else {
        affordable.fold(TICKS_FOLLOWED, u32::min)
    };
    let case =
        played_on(&lineup.game.schema, experiment.case.clone(), more, &mut Rng::with_seed(0));
    Experiment { case, ..experiment.clone() }
}

/// The comparison stops at the first side that fails, so the others are asked here.
fn who_fails(
    oracle: &Oracle<'_>,
    sighting: &Sighting,
    failed: &str,
    failure: &Failure,
) -> Result<Vec<Group>> {
    let cheap = sighting.cheap_oracle(oracle).among(Some(sighting.worth_asking(oracle)));
    let case = sighting.cut(oracle).experiment.case;
    let mut sides = Vec::new();
    for side in cheap.sides(&sighting.experiment) {
        let own = if side.name() == failed {
            Some(failure.clone())
        } else {
            side.play(&cheap, &case, cheap.watch(), &cheap.world, &mut |_| {})?.failure().cloned()
        };
        // Each engine words a limit in its own way.
        let own = own.map(|own| {
            if own.how == failure.how && own.how != How::Crash {
                failure.message.clone()
            } else {
                own.message
            }
        });
        sides.push((side.name(), own.unwrap_or_else(|| Group::NO_FAILURE.into())));
    }
    Ok(group(sides, String::clone))
}
