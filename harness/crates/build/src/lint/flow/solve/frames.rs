//! Giving a function's slots their values in one frame, and setting its operations to work.

use std::collections::HashSet;

use super::properties::{Loading, Storing};
use super::{Access, At, Context, Field, Frame, FrameId, GLOBAL, Kind, Phase, Solver, Task, Value};
use crate::lint::code::MOST_HOPS;
use crate::lint::flow::program::{
    BUILT_INS, Content, Effect, FunctionId, ITERATOR, Key, ModuleId, Name, Op, Shape, Slot, Write,
    local,
};

impl Solver<'_> {
    pub(super) fn frame(
        &mut self,
        function: FunctionId,
        outer: Option<FrameId>,
        context: Context,
    ) -> FrameId {
        let base = self.cells.len();
        self.cells.resize_with(base + self.program.functions[function].locals, Default::default);
        self.frames.push(Frame { function, outer, base, context, accesses: Vec::new() });
        self.frames.len() - 1
    }

    pub(super) fn link_modules(&mut self) {
        let modules = &self.program.modules;
        for module in modules {
            let exports = match module.content {
                Content::Data => self.unseen_data(Phase::Load),
                Content::Library => {
                    let library = self.library();
                    self.holding(library)
                }
                Content::Code(top) => {
                    let frame = self.frame(top, None, Context::of(Phase::Load));
                    self.top_frames.insert(top, frame);
                    let namespace = self.object(Kind::Record, Phase::Load);
                    self.holding(namespace)
                }
            };
            self.exports.push(exports);
        }
        for (id, module) in modules.iter().enumerate() {
            let Some(namespace) = self.objects_in(self.exports[id]).next() else { continue };
            for &(name, slot) in &module.exports {
                let value = self.resolve(None, slot);
                self.objects[namespace].fields.insert(name, Field { value, is_written: true });
            }
            module.passes_on.iter().for_each(|it| self.copy(self.exports[id], self.exports[*it]));
        }
    }

    pub fn resolve(&mut self, frame: Option<FrameId>, slot: Slot) -> Value {
        match slot {
            Slot::Local(function, index) => {
                let mut around = std::iter::successors(frame, |it| self.frames[*it].outer);
                let owner = around.find(|it| self.frames[*it].function == function);
                match owner.or_else(|| self.top_frames.get(&function).copied()) {
                    Some(owner) => self.frames[owner].base + index,
                    None => self.value(),
                }
            }
            Slot::Global(name) => self.field(GLOBAL, name),
            Slot::Exports(module) => self.exports[module],
            Slot::Import(module, name) => self.imported(module, name),
        }
    }

    pub(super) fn imported(&mut self, module: ModuleId, name: Name) -> Value {
        if let Some(value) = self.imports.get(&(module, name)) {
            return *value;
        }
        let value = match self.exported(module, name) {
            Some(slot) => self.resolve(None, slot),
            // CommonJS, a package or data.
            None => {
                let (to, exports) = (self.value(), self.exports[module]);
                self.watch(exports, Task::Load(Loading { to, key: Key::Named(name), at: None }));
                if name == Name::DEFAULT {
                    self.copy(to, exports);
                }
                to
            }
        };
        self.imports.insert((module, name), value);
        value
    }

    /// The variable behind an export, through any modules that only pass it on.
    fn exported(&self, module: ModuleId, name: Name) -> Option<Slot> {
        let (mut pending, mut seen) = (vec![(module, name, 0)], HashSet::new());
        while let Some((module, name, hops)) = pending.pop() {
            if hops > MOST_HOPS || !seen.insert((module, name)) {
                continue;
            }
            let module = &self.program.modules[module];
            match module.exports.iter().find(|(exported, _)| *exported == name) {
                Some(&(_, Slot::Import(from, name)))
                    if !self.program.modules[from].exports.is_empty()
                        || !self.program.modules[from].passes_on.is_empty() =>
                {
                    pending.push((from, name, hops + 1));
                }
                Some((_, slot)) => return Some(*slot),
                None => pending.extend(module.passes_on.iter().map(|it| (*it, name, hops + 1))),
            }
        }
        None
    }

    pub(super) fn start(&mut self, frame: FrameId) {
        let function = &self.program.functions[self.frames[frame].function];
        for (index, op) in function.ops.iter().enumerate() {
            self.start_op(frame, Some((frame, index)), op);
        }
    }

    fn start_op(&mut self, frame: FrameId, at: At, op: &Op) {
        let mut value = |slot: &Slot| self.resolve(Some(frame), *slot);
        match op {
            Op::Copy { to, from } => {
                let (to, from) = (value(to), value(from));
                self.copy(to, from);
            }
            Op::Derive { to, from } => {
                let (to, from) = (value(to), value(from));
                self.derive(to, from);
            }
            Op::Read { to, variable } => {
                let (to, location) = (value(to), value(variable));
                self.read(to, location, at);
            }
            Op::Assign { variable, value, effect } => {
                self.assign(frame, at, *variable, *value, *effect);
            }
            Op::Make { to, shape } => {
                let to = value(to);
                let kind = match *shape {
                    Shape::Record => Kind::Record,
                    Shape::List => Kind::List,
                    Shape::Unseen => Kind::Unseen { root: self.objects.len() },
                    Shape::Function(function) => Kind::Closure { function, outer: frame },
                };
                let object = self.object(kind, self.phase(at));
                self.add(to, object);
            }
            Op::Load { to, object, key } => {
                let (to, object) = (value(to), value(object));
                self.derive(to, object);
                self.watch(object, Task::Load(Loading { to, key: *key, at }));
                if let Key::Named(name) = key
                    && let Some(getter) = self.program.getters.get(name)
                {
                    let result = self.call_accessor(at, object, *getter, None);
                    self.copy(to, result);
                } else if *key == Key::Items
                    && let Some(iterator) = self.program.known_name(ITERATOR)
                {
                    let items = self.call_accessor(at, object, iterator, None);
                    self.watch(items, Task::Load(Loading { to, key: Key::Items, at }));
                }
            }
            Op::Store { object, name, value: stored, effect } => {
                let (object, stored) = (value(object), value(stored));
                let storing = self.storing(frame, at, object, stored, *effect);
                self.watch(object, Task::Store(*name, storing));
                if let Some(setter) = self.program.setters.get(name) {
                    self.call_accessor(at, object, *setter, Some(storing));
                }
            }
            Op::Spread { to, from, effect } => {
                let (to, from) = (value(to), value(from));
                let mut storing = self.storing(frame, at, to, from, *effect);
                storing.guard = Some(self.derived(storing.guard.into_iter().chain([from])));
                self.watch(to, Task::SpreadInto(storing));
            }
            Op::Empty { list } => {
                let list = value(list);
                self.watch(list, Task::Empty(at));
            }
            Op::Call(call) => self.start_call(frame, at, call),
            Op::Fork | Op::Otherwise | Op::Join | Op::Return => {}
        }
    }

    fn assign(&mut self, frame: FrameId, at: At, variable: Slot, value: Slot, effect: Effect) {
        let value = self.resolve(Some(frame), value);
        let location = match variable {
            Slot::Global(name) => self.written_field(GLOBAL, name),
            _ => self.resolve(Some(frame), variable),
        };
        if matches!(variable, Slot::Local(owner, _) if owner == self.frames[frame].function) {
            // Each call has its own, so it does not matter what led to the call.
            let guard = effect.guard.map(|guard| self.resolve(Some(frame), guard));
            self.cells[location].sources.extend(guard);
            self.copy(location, value);
        } else {
            let storing = self.storing(frame, at, value, value, effect);
            self.write(location, storing);
        }
    }

    /// What decides that something in a frame happens.
    pub(super) fn guard(&mut self, frame: FrameId, guard: Option<Slot>, more: Value) -> Value {
        let guard = guard.map(|guard| self.resolve(Some(frame), guard));
        self.derived([self.frames[frame].base + local::ENTRY, more].into_iter().chain(guard))
    }

    fn storing(
        &mut self,
        frame: FrameId,
        at: At,
        through: Value,
        value: Value,
        effect: Effect,
    ) -> Storing {
        let Effect { write, guard, place } = effect;
        let guard = (write != Write::Builds).then(|| self.guard(frame, guard, through));
        let caller = self.frames[frame].context.callers.last().copied();
        let place = if place.module == BUILT_INS { caller } else { Some(place) };
        Storing { value, guard, through, write, place, at }
    }

    pub(super) fn read(&mut self, to: Value, location: Value, at: At) {
        self.copy(to, location);
        self.note(at, Access::Read { location, to, is_count: false });
    }

    pub(super) fn write(&mut self, location: Value, storing: Storing) {
        let Storing { value, guard, through, write, place, at } = storing;
        self.copy(location, value);
        self.cells[location].sources.extend(guard);
        if let Some(place) = place.filter(|_| write != Write::Builds) {
            self.note(at, Access::Write { location, through, write, place });
        }
    }
}
