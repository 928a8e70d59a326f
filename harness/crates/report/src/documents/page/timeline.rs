//! A repro's tape as lanes: one for each input that it uses, laid out in percent.

use serde::Serialize;
use serde_json::Value as Json;

use super::chart::{Axis, Mark};
use super::clipped;
use crate::event::Finding;
use crate::project::Project;

const MOST_ENTRIES: usize = 500;

#[derive(Serialize)]
pub struct Timeline {
    setup: Vec<(String, String)>,
    ticks: u64,
    /// The tick at the right edge.
    span: u64,
    fault: f64,
    lanes: Vec<Lane>,
    marks: Vec<Mark>,
    entries_left_out: usize,
}

#[derive(Serialize)]
struct Lane {
    name: String,
    stretches: Vec<HeldValue>,
}

/// An input's value, from the tick that sets it.
#[derive(Serialize)]
struct HeldValue {
    tick: u64,
    value: String,
    start: f64,
    end: f64,
    is_resting: bool,
}

pub fn of(project: &Project, finding: &Finding) -> Option<Timeline> {
    let case = &finding.detail.case;
    let (ticks, tape) = (case["ticks"].as_u64()?, case["tape"].as_array()?);
    let declared = project.game(&finding.game).map_or(&[][..], |game| &game.schema.input);
    let span = ticks.max(finding.tick.into()).max(1);
    let axis = Axis::linear(0.0, span as f64, 1.0);
    let mut lanes: Vec<Lane> = Vec::new();
    for entry in tape.iter().take(MOST_ENTRIES) {
        let tick = entry["tick"].as_u64()?;
        for (input, value) in entry["input"].as_object()? {
            let field = declared.iter().find(|field| field.name == *input);
            let name = match entry["player"].as_u64() {
                Some(player) => format!("{input} (player {player})"),
                None => input.clone(),
            };
            let end =
                if field.is_some_and(|field| field.pulse) { tick.saturating_add(1) } else { ticks };
            let stretch = HeldValue {
                tick,
                value: shown(value),
                start: axis.percent(tick as f64),
                end: axis.percent(end as f64),
                is_resting: field.is_some_and(|field| field.default.to_json() == *value),
            };
            match lanes.iter_mut().find(|lane| lane.name == name) {
                None => lanes.push(Lane { name, stretches: vec![stretch] }),
                Some(lane) => {
                    let held = lane.stretches.last_mut()?;
                    held.end = held.end.min(stretch.start);
                    lane.stretches.push(stretch);
                }
            }
        }
    }
    let setup = case["setup"].as_object().into_iter().flatten();
    Some(Timeline {
        setup: setup.map(|(name, value)| (name.clone(), shown(value))).collect(),
        ticks,
        span,
        fault: axis.percent(finding.tick.into()),
        lanes,
        marks: axis.marks(),
        entries_left_out: tape.len().saturating_sub(MOST_ENTRIES),
    })
}

fn shown(value: &Json) -> String {
    // A list of commands is of no use unless it can be read whole.
    clipped(&value.to_string(), if value.is_array() || value.is_object() { 600 } else { 60 })
}
