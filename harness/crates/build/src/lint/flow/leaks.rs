//! Module state: the places through which one run can affect the next.
//!
//! A place leaks if it outlives a run, a hook changes it, and the state may depend on what it held
//! before `init` or the same hook replaced that.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet, VecDeque};
use std::rc::Rc;

use super::program::{Content, Name, Op, Place, Write};
use super::slice::Slice;
use super::solve::{Access, Field, FrameId, GLOBAL, Hook, Kind, Phase, Solver, Value};

/// How deep calls are followed in search of resets.
const MOST_CALLERS: usize = 100;

pub struct Leak {
    pub name: String,
    /// Where it changes.
    pub place: Place,
}

pub fn find(solver: &Solver<'_>, slice: &Slice, init: Hook, later: &[Hook]) -> Vec<Leak> {
    let hooks: Vec<Value> = later.iter().chain([&init]).map(|hook| hook.function).collect();
    let uses = Uses::new(solver, slice);
    // Only what could leak needs to be followed in the order of the code.
    let suspects = lasting(solver, &hooks, |place| uses.read.contains(&place));
    let suspects = suspects.iter().map(|it| it.value).filter(|it| uses.replaced.contains(it));
    let mut order = Order { solver, slice, suspects: suspects.collect(), known: HashMap::new() };
    let at_start = order.of_hook(init);
    let mut stale = uses.read_after_init.clone();
    later.iter().for_each(|hook| stale.extend(&order.of_hook(*hook).stale));
    stale.retain(|place| !at_start.replaced.contains(place));
    stale.extend(&at_start.stale);
    let is_stale = |place| match order.suspects.contains(&place) {
        true => stale.contains(&place),
        false => uses.read.contains(&place),
    };

    let places = lasting(solver, &hooks, is_stale);
    let (mut leaks, mut is_covered) = (BTreeMap::new(), vec![false; places.len()]);
    for (index, place) in places.iter().enumerate() {
        // What is inside a leak is no news.
        is_covered[index] = place.holder.is_some_and(|holder| is_covered[holder]);
        if !is_covered[index]
            && let Some(change) = uses.first_change(solver, place)
        {
            is_covered[index] = true;
            leaks.entry(part_of(&place.name)).or_insert_with(Vec::new).push((change, &place.name));
        }
    }
    // The fields of one thing mostly have one cure, so they are one hazard.
    let leak = |(part, changes): (&str, Vec<(Place, &String)>)| {
        let (place, name) = changes.iter().min()?;
        let is_alone = changes.iter().all(|(_, other)| other == name);
        Some(Leak { name: if is_alone { name } else { part }.into(), place: *place })
    };
    leaks.into_iter().filter_map(leak).collect()
}

/// The `a.b` of `a.b.c`.
fn part_of(name: &str) -> &str {
    name.match_indices('.').nth(1).map_or(name, |(dot, _)| &name[..dot])
}

/// A variable or a property that outlives a run.
struct Lasting {
    value: Value,
    name: String,
    holder: Option<usize>,
    /// For a part of something that a hook made, the place that keeps it for the next run.
    cache: Option<Value>,
}

/// The module's variables and all that they lead to, as far as `is_read` lets it through.
fn lasting(solver: &Solver<'_>, hooks: &[Value], is_read: impl Fn(Value) -> bool) -> Vec<Lasting> {
    let program = solver.program;
    let root = |value, name: &str| Lasting { value, name: name.into(), holder: None, cache: None };
    let variables = |frame: FrameId| {
        let frame = &solver.frames[frame];
        let variables = program.functions[frame.function].variables.iter();
        variables.map(move |(index, name)| (frame.base + index, program.text(*name)))
    };
    let tops = program.modules.iter().filter_map(|module| match module.content {
        Content::Code(top) => solver.top_frames.get(&top).copied(),
        _ => None,
    });
    let globals = solver.objects[GLOBAL].own_fields().map(|(name, it)| (it, program.text(name)));
    let named = tops.flat_map(variables).chain(globals).filter(|(value, _)| is_read(*value));
    let mut pending: VecDeque<Lasting> = named.map(|(value, name)| root(value, name)).collect();
    pending.extend(solver.exports.iter().chain(hooks).map(|value| root(*value, "exports")));
    let (mut places, mut seen, mut opened) = (Vec::new(), HashSet::new(), HashSet::new());
    while let Some(place) = pending.pop_front() {
        if !seen.insert(place.value) {
            continue;
        }
        let holder = Some(places.len());
        for id in solver.objects_in(place.value).filter(|id| opened.insert(*id)) {
            let object = &solver.objects[id];
            if matches!(object.kind, Kind::Host | Kind::Global | Kind::Library { .. }) {
                continue;
            }
            let cache = (object.phase != Phase::Load).then(|| place.cache.unwrap_or(place.value));
            for (&field, &Field { value, .. }) in &object.fields {
                let is_inherited = field == Name::PARENT || field == Name::PROTOTYPE;
                let name = match is_inherited || program.is_index(field) {
                    true => place.name.clone(),
                    false => format!("{}.{}", place.name, program.text(field)),
                };
                if is_inherited || is_read(value) {
                    pending.push_back(Lasting { value, name, holder, cache });
                }
            }
            if let Kind::Closure { outer, .. } = object.kind {
                let frames = std::iter::successors(Some(outer), |it| solver.frames[*it].outer);
                let captured = frames.flat_map(variables).filter(|(value, _)| is_read(*value));
                pending
                    .extend(captured.map(|(value, name)| Lasting { holder, ..root(value, name) }));
            }
        }
        places.push(place);
    }
    places
}

struct Change {
    place: Place,
    phase: Phase,
    /// The object, as the code that changes it has it.
    through: Value,
}

/// What the hooks do to each place, in no order.
#[derive(Default)]
struct Uses {
    /// The places whose values matter.
    read: HashSet<Value>,
    /// Those of them that count as read once `init` is done.
    read_after_init: BTreeSet<Value>,
    replaced: HashSet<Value>,
    changes: HashMap<Value, Vec<Change>>,
}

impl Uses {
    fn new(solver: &Solver<'_>, slice: &Slice) -> Self {
        let mut uses = Self::default();
        uses.read.extend(&slice.compared);
        uses.read_after_init.extend(&slice.compared);
        for frame in &solver.frames {
            let phase = frame.context.phase;
            for (_, access) in &frame.accesses {
                uses.replaced.extend(replaced_by(solver, access));
                match *access {
                    Access::Read { location, to, is_count } if slice.includes(to) => {
                        uses.read.insert(location);
                        if is_count && phase == Phase::Init {
                            uses.read_after_init.insert(location);
                        }
                    }
                    Access::Write { location, through, write, place }
                        if !matches!(write, Write::Builds | Write::Caches) =>
                    {
                        let change = Change { place, phase, through };
                        uses.changes.entry(location).or_default().push(change);
                    }
                    _ => {}
                }
            }
        }
        uses
    }

    fn first_change(&self, solver: &Solver<'_>, lasting: &Lasting) -> Option<Place> {
        // Filling a table on its first use is no change to it.
        let counts = |change: &&Change| {
            let Place { module, span } = change.place;
            let mut fillings = solver.program.cache_fillings.iter();
            lasting.cache.is_none_or(|cache| {
                !fillings.any(|it| it.module == module && it.span.contains_inclusive(span))
                    && comes_from(solver, change.through, cache)
            })
        };
        let mut changes: Vec<&Change> = self.changes.get(&lasting.value)?.iter().collect();
        changes.sort_by_key(|change| (change.phase == Phase::Init, change.place));
        changes.into_iter().find(counts).map(|change| change.place)
    }
}

fn comes_from(solver: &Solver<'_>, value: Value, origin: Value) -> bool {
    let (mut pending, mut seen) = (vec![value], HashSet::new());
    while let Some(value) = pending.pop() {
        if value == origin {
            return true;
        } else if seen.insert(value) {
            pending.extend(&solver.cells[value].sources);
        }
    }
    false
}

fn replaced_by(solver: &Solver<'_>, access: &Access) -> Vec<Value> {
    match *access {
        Access::Write { location, write: Write::Replaces, .. } => vec![location],
        Access::Empty(object) => {
            let object = &solver.objects[object];
            let is_item = |name| object.kind != Kind::List || solver.program.is_index(name);
            object.own_fields().filter(|(name, _)| is_item(*name)).map(|field| field.1).collect()
        }
        _ => Vec::new(),
    }
}

/// What one call does to the suspects.
#[derive(Default)]
struct Summary {
    /// Those whose earlier value it may use.
    stale: BTreeSet<Value>,
    /// Those that it replaces whichever way it goes. A loop is taken to run.
    replaced: BTreeSet<Value>,
}

struct Order<'o> {
    solver: &'o Solver<'o>,
    slice: &'o Slice,
    suspects: HashSet<Value>,
    known: HashMap<FrameId, Rc<Summary>>,
}

impl Order<'_> {
    fn of_hook(&mut self, hook: Hook) -> Summary {
        let mut whole = Summary::default();
        for &frame in self.solver.targets(hook) {
            let summary = self.of_call(frame, 0);
            whole.stale.extend(&summary.stale);
            whole.replaced.extend(&summary.replaced);
        }
        whole
    }

    fn of_call(&mut self, frame: FrameId, callers: usize) -> Rc<Summary> {
        if callers > MOST_CALLERS {
            return Rc::default();
        } else if !self.known.contains_key(&frame) {
            // A call of itself adds nothing.
            self.known.insert(frame, Rc::default());
            let summary = self.walk(frame, callers);
            self.known.insert(frame, Rc::new(summary));
        }
        self.known[&frame].clone()
    }

    fn walk(&mut self, frame: FrameId, callers: usize) -> Summary {
        let solver = self.solver;
        let frame = &solver.frames[frame];
        let mut accesses: Vec<&(usize, Access)> = frame.accesses.iter().collect();
        accesses.sort_by_key(|(op, _)| *op);
        let mut accesses = accesses.into_iter().peekable();
        let (mut stale, mut replaced) = (BTreeSet::new(), BTreeSet::new());
        let (mut forks, mut returns) = (Vec::new(), Vec::new());
        for (index, op) in solver.program.functions[frame.function].ops.iter().enumerate() {
            let mut newly: Vec<Value> = Vec::new();
            while let Some((_, access)) = accesses.next_if(|(op, _)| *op == index) {
                match *access {
                    // `init` may ask how long a list is in order to empty it.
                    Access::Read { is_count: true, .. } if frame.context.phase == Phase::Init => {}
                    Access::Read { location, to, .. } => {
                        let matters = self.slice.includes(to) && self.suspects.contains(&location);
                        stale
                            .extend((matters && !replaced.contains(&location)).then_some(location));
                    }
                    Access::Call { frame, is_certain } => {
                        let inner = self.of_call(frame, callers + 1);
                        stale.extend(inner.stale.difference(&replaced));
                        newly.extend(inner.replaced.iter().filter(|_| is_certain));
                    }
                    _ => newly.extend(replaced_by(solver, access)),
                }
            }
            replaced.extend(newly.into_iter().filter(|place| self.suspects.contains(place)));
            match (op, forks.last_mut()) {
                (Op::Fork, _) => forks.push(replaced.clone()),
                (Op::Otherwise, Some(before)) => std::mem::swap(before, &mut replaced),
                (Op::Join, _) => replaced = &replaced & &forks.pop().unwrap_or_default(),
                (Op::Return, _) => returns.push(replaced.clone()),
                _ => {}
            }
        }
        Summary { stale, replaced: returns.iter().fold(replaced, |all, one| &all & one) }
    }
}
