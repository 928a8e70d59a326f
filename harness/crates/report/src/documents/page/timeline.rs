//! A repro's tape as lanes: one for each input that it uses, laid out in percent.

use serde::Serialize;
use serde_json::Value as Json;

use super::chart::{Axis, Mark};
use super::clipped;
use crate::event::Finding;

/// Of a longer tape, those nearest the fault are drawn.
const MOST_ENTRIES: usize = 500;

#[derive(Serialize)]
pub struct Timeline {
    setup: Vec<(String, String)>,
    ticks: u64,
    /// The ticks at the left and the right edge.
    first: u64,
    last: u64,
    fault: f64,
    /// The inputs that were not at rest in the tick that made the faulty state.
    at_fault: Vec<ActiveInput>,
    lanes: Vec<Lane>,
    marks: Vec<Mark>,
    entries_left_out: usize,
}

#[derive(Serialize)]
struct ActiveInput {
    name: String,
    value: String,
    /// `None` for a pulse.
    held_since: Option<u64>,
}

#[derive(Serialize)]
struct Lane {
    name: String,
    is_pulse: bool,
    stretches: Vec<Stretch>,
}

/// An input's value, from the tick that sets it.
#[derive(Default, Serialize)]
struct Stretch {
    tick: u64,
    /// The first tick that no longer has it.
    until: u64,
    value: String,
    is_resting: bool,
    start: f64,
    end: f64,
    /// A pulse has a mark at one end, and its value beside that.
    is_marked_at_end: bool,
}

pub fn of(finding: &Finding) -> Option<Timeline> {
    let case = &finding.detail.case;
    let (ticks, tape) = (case["ticks"].as_u64()?, case["tape"].as_array()?);
    let fault = u64::from(finding.tick);
    let span = ticks.max(fault).max(1);
    let mut lanes = lanes(finding, tape, span)?;
    let at_fault = lanes.iter().filter_map(|lane| lane.active_in(fault.checked_sub(1)?)).collect();

    let tick_at = |position: usize| tape.get(position)?["tick"].as_u64();
    let before_fault = tape.partition_point(|entry| entry["tick"].as_u64() < Some(fault));
    let end = (before_fault + MOST_ENTRIES / 5).max(MOST_ENTRIES).min(tape.len());
    let start = end.saturating_sub(MOST_ENTRIES);
    let first = tick_at(start).filter(|_| start > 0).unwrap_or(0);
    let last = tick_at(end).unwrap_or(span);
    let axis = Axis::linear(first as f64, last as f64, 1.0);
    for lane in &mut lanes {
        lane.stretches.retain(|stretch| stretch.until > first && stretch.tick < last);
        lane.lay_out(&axis);
    }
    lanes.retain(|lane| !lane.stretches.is_empty());
    let setup = case["setup"].as_object().into_iter().flatten();
    Some(Timeline {
        setup: setup.map(|(name, value)| (name.clone(), shown(value))).collect(),
        ticks,
        first,
        last,
        fault: axis.percent(fault as f64),
        at_fault,
        lanes,
        marks: axis.marks(),
        entries_left_out: tape.len() - (end - start),
    })
}

fn lanes(finding: &Finding, tape: &[Json], span: u64) -> Option<Vec<Lane>> {
    let mut lanes: Vec<Lane> = Vec::new();
    for entry in tape {
        let tick = entry["tick"].as_u64()?;
        for (input, value) in entry["input"].as_object()? {
            let declared = finding.detail.inputs.iter().find(|own| own.name == *input);
            let is_pulse = declared.is_some_and(|own| own.pulse);
            let name = match entry["player"].as_u64() {
                Some(player) => format!("{input} (player {player})"),
                None => input.clone(),
            };
            let repeats = entry["ticks"].as_u64().unwrap_or(1);
            let stretch = Stretch {
                tick,
                until: if is_pulse { tick.saturating_add(repeats) } else { span },
                value: shown(value),
                is_resting: declared.is_some_and(|own| own.default == *value),
                ..Stretch::default()
            };
            match lanes.iter_mut().find(|lane| lane.name == name) {
                None => lanes.push(Lane { name, is_pulse, stretches: vec![stretch] }),
                Some(lane) => {
                    let earlier = lane.stretches.last_mut()?;
                    earlier.until = earlier.until.min(tick);
                    lane.stretches.push(stretch);
                }
            }
        }
    }
    Some(lanes)
}

impl Lane {
    fn active_in(&self, tick: u64) -> Option<ActiveInput> {
        let stretch = self.stretches.iter().find(|own| (own.tick..own.until).contains(&tick))?;
        (!stretch.is_resting).then(|| ActiveInput {
            name: self.name.clone(),
            value: stretch.value.clone(),
            held_since: (!self.is_pulse).then_some(stretch.tick),
        })
    }

    /// A pulse is too short to write in, so its value takes the roomier side, up to halfway to the next.
    fn lay_out(&mut self, axis: &Axis) {
        let starts: Vec<f64> =
            self.stretches.iter().map(|stretch| axis.percent(stretch.tick as f64)).collect();
        for (at, (stretch, &start)) in self.stretches.iter_mut().zip(&starts).enumerate() {
            let halfway = |other: &f64| (start + other) / 2.0;
            let left = starts[..at].last().map_or(0.0, halfway);
            let right = starts.get(at + 1).map_or(100.0, halfway);
            stretch.is_marked_at_end = self.is_pulse && start - left > right - start;
            (stretch.start, stretch.end) = match (self.is_pulse, stretch.is_marked_at_end) {
                (false, _) => (start, axis.percent(stretch.until as f64)),
                (true, false) => (start, right),
                (true, true) => (left, start),
            };
        }
    }
}

fn shown(value: &Json) -> String {
    // A list of commands is of no use unless it can be read whole.
    clipped(&value.to_string(), if value.is_array() || value.is_object() { 600 } else { 60 })
}
