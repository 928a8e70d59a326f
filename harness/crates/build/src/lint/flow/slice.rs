//! The values that the state depends on.

use std::collections::HashSet;

use super::program::{Name, Slot};
use super::solve::{GLOBAL, Kind, Solver, Value};
use crate::state::{Path as StatePath, Step};

pub struct Slice {
    matters: Vec<bool>,
    /// The places that are themselves compared.
    pub compared: HashSet<Value>,
}

impl Slice {
    /// The slice of all that is in `state` but for its `ignored` paths, and of all that is in `more`.
    pub fn new(
        solver: &Solver<'_>,
        state: Value,
        ignored: &[StatePath],
        more: impl IntoIterator<Item = Value>,
    ) -> Self {
        let mut roots = vec![(state, ignored.iter().map(|path| path.0.as_slice()).collect())];
        roots.extend(more.into_iter().map(|value| (value, Vec::new())));
        let compared = contents(solver, roots);
        let mut matters = vec![false; solver.cells.len()];
        let mut pending: Vec<Value> = compared.iter().copied().collect();
        while let Some(value) = pending.pop() {
            if !std::mem::replace(&mut matters[value], true) {
                pending.extend(&solver.cells[value].sources);
            }
        }
        Self { matters, compared }
    }

    pub fn includes(&self, value: Value) -> bool {
        self.matters[value]
    }

    /// The slots that matter in some call of their function.
    pub fn slots(&self, solver: &Solver<'_>) -> HashSet<Slot> {
        let locals = solver.frames.iter().flat_map(|frame| {
            let count = solver.program.functions[frame.function].locals;
            (0..count).map(|index| (Slot::Local(frame.function, index), frame.base + index))
        });
        let globals = solver.objects[GLOBAL].fields.iter();
        let globals = globals.map(|(name, field)| (Slot::Global(*name), field.value));
        locals.chain(globals).filter(|(_, value)| self.includes(*value)).map(|it| it.0).collect()
    }
}

/// Some values and every place inside them. Each comes with the paths that are left out of it.
fn contents(solver: &Solver<'_>, mut pending: Vec<(Value, Vec<&[Step]>)>) -> HashSet<Value> {
    let (mut places, mut opened) = (HashSet::new(), HashSet::new());
    while let Some((value, ignored)) = pending.pop() {
        if ignored.iter().any(|path| path.is_empty()) {
            continue;
        }
        places.insert(value);
        for id in solver.objects_in(value) {
            let object = &solver.objects[id];
            match object.kind {
                Kind::Library { contents, .. } => drop(places.insert(contents)),
                Kind::Host | Kind::Global | Kind::Closure { .. } => {}
                _ if !opened.insert((id, ignored.clone())) => {}
                _ => pending.extend(object.own_fields().map(|(name, value)| {
                    let is_step = |step: &Step| {
                        step.text()
                            .is_none_or(|key| name != Name::ANY && key == solver.program.text(name))
                    };
                    let inside = ignored.iter().filter(|path| is_step(&path[0]));
                    (value, inside.map(|path| &path[1..]).collect())
                })),
            }
        }
    }
    places
}
