//! The other side of `js/writes.js`: which line last wrote a field, and how often it is written.

use super::prober::{self, Observation, Prober};
use super::values::{self, Relation};
use super::{Explanation, Facts, SideState, builds, named_side};
use crate::case::Case;
use crate::error::Result;
use crate::event::{Cause, Class};
use crate::instrument::Flavour;
use crate::oracle::{Evidence, Side};
use crate::runtime::probes::WriteQuery;
use crate::state::{State, Step, Value};

/// How long a generator that is behind is given to catch up.
const TICKS_TO_CATCH_UP: u32 = 100;
const MOST_WRITES: usize = 3;

/// The last write to a path about which a declared rule is broken.
pub fn of_broken_rule(facts: &Facts<'_>, found: &mut Explanation) -> Result<()> {
    if let Evidence::Rule { side, .. } = &facts.symptom.evidence
        && let Some(side) = named_side(facts.oracle, facts.experiment, side)
    {
        found.causes.extend(last(&facts.prober, facts.prober.script_side(side), None)?);
    }
    Ok(())
}

/// Classifies the two values, and adds the last write where no better line is known.
pub fn of_difference(facts: &Facts<'_>, found: &mut Explanation) -> Result<()> {
    let Facts { prober, pairs, .. } = facts;
    let (Some(&[own, other]), Some(path)) = (pairs.first(), prober.path) else { return Ok(()) };
    let mut relation = values::relate(own, other, path);
    if found.causes.iter().any(|cause| cause.class != Class::Rule) {
        found.remark = relation.map(|relation| relation.words);
        return Ok(());
    }
    if relation.as_ref().is_none_or(|relation| relation.class.is_none()) {
        relation = draws_ahead(prober, own, other)?.or(relation);
    }
    let mut writers: Vec<SideState<'_>> = Vec::new();
    if !pairs.iter().any(builds::is_native_and_wasm) {
        for &[own, _] in pairs.iter().filter(|[own, _]| !prober::is_glue(own.side)) {
            if writers.iter().all(|known| !prober::share_script(known.side, own.side)) {
                writers.push(own);
            }
        }
    }
    let mut written = Vec::new();
    for writer in writers {
        written.extend(last(prober, writer.side, Some(writer.state))?);
    }
    if let Some(Relation { class: Some(class), words }) = &relation {
        if written.is_empty() {
            written.push(Cause { message: format!("the values are {words}"), ..Cause::default() });
        }
        written.iter_mut().for_each(|cause| cause.class = class.clone());
    }
    found.causes.splice(..0, written);
    found.remark = relation.map(|relation| relation.words);
    Ok(())
}

/// The line that last wrote the field at issue, and those that did just before. `state` is what the
/// side is known to end in.
fn last(prober: &Prober<'_>, side: Side<'_>, state: Option<&State>) -> Result<Vec<Cause>> {
    let is_script = side.runtime.about().bundle().is_some();
    let Some(path) = prober.path.filter(|path| is_script && !path.is_computed()) else {
        return Ok(Vec::new());
    };

    let steps: Vec<String> = path.0.iter().filter_map(Step::text).collect();
    let value = state
        .map(|state| state.at(path))
        .filter(|value| matches!(value, Value::Number(_) | Value::Text(_) | Value::Bool(_)));
    let value = value.map(|value| value.to_json());
    let seen = ask(prober, side, WriteQuery::Field { path: steps, value, since: prober.focus })?;
    let mut causes: Vec<Cause> = Vec::new();
    if state.is_some() && !prober.agree(seen.state.as_ref(), state) {
        return Ok(causes);
    }
    for write in seen.report.writes.last.into_iter().take(MOST_WRITES) {
        let Some(place) = prober::place(side, write.site) else { continue };
        let mut stack = String::new();
        if place.is_library() {
            stack = ask(prober, side, WriteQuery::StackAt(write.serial))?.report.writes.stack;
        }
        let (name, is_recent) = (side.name(), write.tick >= prober.focus);
        let message = match write.hook.as_str() {
            _ if !causes.is_empty() && !is_recent => break,
            _ if !causes.is_empty() => format!("before that, {name} wrote it"),
            "step" if is_recent => format!("{name} last wrote `{path}`"),
            "step" => format!("{name} last wrote `{path}`, in tick {},", write.tick),
            "modules" => format!("{name} last wrote `{path}`, while loading,"),
            hook => format!("{name} last wrote `{path}`, in `{hook}`,"),
        };
        let cause =
            prober::cause(Class::LastWrite, message, Some(place), &prober::frames(side, &stack));
        causes.push(Cause { confirmed: false, ..cause });
    }
    Ok(causes)
}

/// Whether one variable of a script takes both values in turn, as a generator's state would.
fn draws_ahead(
    prober: &Prober<'_>,
    own: SideState<'_>,
    other: SideState<'_>,
) -> Result<Option<Relation>> {
    let number = |end: SideState<'_>| end.state.at(prober.path?).number();
    let numbers = number(own).zip(number(other));
    let Some((a, b)) = numbers.filter(|&(a, b)| values::look_drawn(a, b)) else { return Ok(None) };
    if own.side.runtime.about().bundle().is_none() {
        return Ok(None);
    }
    let longer = Case { ticks: prober.case.ticks + TICKS_TO_CATCH_UP, ..prober.case.clone() };
    let later = Prober { case: &longer, ..prober.clone() };
    let lead = ask(&later, own.side, WriteQuery::Seek([a, b]))?.report.writes.lead;
    Ok(lead.map(|lead| values::lead(own, other, lead)))
}

fn ask(prober: &Prober<'_>, side: Side<'_>, query: WriteQuery) -> Result<Observation> {
    prober.run(side, &prober.world(Flavour::Writes).probing(|probes| probes.writes = Some(query)))
}
