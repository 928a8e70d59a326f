//! The other side of `js/writes.js`: which line last wrote a field, and how often it is written.

use serde::Deserialize;
use serde_json::{Value as Json, json};

use super::Witness;
use super::lab::{self, Lab, Seen, tolerate};
use super::values::{self, Relation};
use crate::case::Case;
use crate::error::Result;
use crate::event::{Cause, Class};
use crate::instrument::Flavour;
use crate::oracle::Side;
use crate::state::{Path, State, Step, Value};

/// How long a generator that is behind is given to catch up.
const TICKS_TO_CATCH_UP: u32 = 100;
const MOST_WRITES: usize = 3;

#[derive(Default, Deserialize)]
#[serde(default)]
struct Report {
    /// To one field in one call into the game, the last first.
    writes: Vec<Write>,
    stack: String,
    lead: Option<i64>,
}

#[derive(Deserialize)]
struct Write {
    site: u64,
    serial: u64,
    tick: u32,
    hook: String,
}

/// The line that last wrote the field at issue, and those that did just before. `state` is what the
/// side is known to end in.
pub fn last(lab: &Lab<'_>, side: Side<'_>, state: Option<&State>) -> Result<Vec<Cause>> {
    let is_script = side.runtime.about().bundle().is_some();
    let Some(path) = lab.path.filter(|path| is_script && **path != Path::over()) else {
        return Ok(Vec::new());
    };
    let look =
        |settings: Json| lab.look(side, &lab.world(Flavour::Writes).probing("writes", settings));
    let steps: Vec<String> = path.0.iter().filter_map(Step::text).collect();
    let value = state
        .map(|state| state.at(path))
        .filter(|value| matches!(value, Value::Number(_) | Value::Text(_) | Value::Bool(_)));
    let value = value.map(|value| value.to_json());
    let seen = look(json!({ "field": { "path": steps, "value": value, "since": lab.focus } }))?;
    let mut causes: Vec<Cause> = Vec::new();
    if state.is_some() && !lab.agree(seen.state.as_ref(), state) {
        return Ok(causes);
    }
    for write in seen.report::<Report>("writes").writes.into_iter().take(MOST_WRITES) {
        let Some(place) = lab::place(side, write.site) else { continue };
        let mut stack = String::new();
        if place.is_library() {
            stack = look(json!({ "stackAt": write.serial }))?.report::<Report>("writes").stack;
        }
        let (name, is_recent) = (side.name(), write.tick >= lab.focus);
        let message = match write.hook.as_str() {
            _ if !causes.is_empty() && !is_recent => break,
            _ if !causes.is_empty() => format!("before that, {name} wrote it"),
            "step" if is_recent => format!("{name} last wrote `{path}`"),
            "step" => format!("{name} last wrote `{path}`, in tick {},", write.tick),
            "modules" => format!("{name} last wrote `{path}`, while loading,"),
            hook => format!("{name} last wrote `{path}`, in `{hook}`,"),
        };
        let cause = lab::cause(Class::LastWrite, message, Some(place), &lab::frames(side, &stack));
        causes.push(Cause { confirmed: false, ..cause });
    }
    Ok(causes)
}

/// Whether one variable of a script takes both values in turn, as a generator's state would.
pub fn draws_ahead(
    lab: &Lab<'_>,
    own: Witness<'_>,
    other: Witness<'_>,
) -> Result<Option<Relation>> {
    let number = |witness: Witness<'_>| witness.state.at(lab.path?).number();
    let numbers = number(own).zip(number(other));
    let Some((a, b)) = numbers.filter(|&(a, b)| values::look_drawn(a, b)) else { return Ok(None) };
    if own.side.runtime.about().bundle().is_none() {
        return Ok(None);
    }
    let longer = Case { ticks: lab.case.ticks + TICKS_TO_CATCH_UP, ..lab.case.clone() };
    let world = lab.world(Flavour::Writes).probing("writes", json!({ "seek": [a, b] }));
    let run = tolerate(own.side.last_state(&lab.oracle, &longer, &world))?;
    let lead = run.and_then(|(state, run)| Seen::new(state, run).report::<Report>("writes").lead);
    Ok(lead.map(|lead| values::lead(own, other, lead)))
}
