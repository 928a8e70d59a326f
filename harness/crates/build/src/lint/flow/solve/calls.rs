//! Calls of the game's own functions.

use super::properties::{Loading, Storing};
use super::{Access, At, Context, FrameId, Kind, ObjectId, Phase, Solver, Task, Value};
use crate::lint::flow::program::{BUILT_INS, Call, FunctionId, Key, ModuleId, Name, Place, local};

/// A call in one frame, or one that samerun, the browser or a library makes.
#[derive(Clone)]
pub struct Invocation {
    pub result: Value,
    pub this: Option<Value>,
    pub arguments: Vec<Value>,
    pub spread: Option<Value>,
    /// What decides that it happens.
    pub entry: Value,
    pub method: Option<Name>,
    pub is_new: bool,
    /// Whether it only happens if the callee is a function of the game's.
    pub is_tentative: bool,
    /// Whether it has happened by the time that the code goes on.
    pub is_certain: bool,
    pub context: Context,
    pub place: Option<Place>,
    pub at: At,
    pub targets: Vec<FrameId>,
    pub has_left: bool,
}

#[derive(Clone, Copy)]
pub struct Hook {
    pub function: Value,
    pub result: Value,
    invocation: usize,
}

impl Context {
    pub(super) fn of(phase: Phase) -> Self {
        Self { phase, callers: Vec::new() }
    }
}

impl Solver<'_> {
    /// A tentative call with no arguments, made at `at` or else from outside.
    pub(super) fn invocation(&mut self, at: At) -> Invocation {
        let context = at.map(|(frame, _)| self.frames[frame].context.clone());
        Invocation {
            result: self.value(),
            this: None,
            arguments: Vec::new(),
            spread: None,
            entry: self.value(),
            method: None,
            is_new: false,
            is_tentative: true,
            is_certain: true,
            context: context.unwrap_or(Context::of(Phase::Play)),
            place: None,
            at,
            targets: Vec::new(),
            has_left: false,
        }
    }

    pub(super) fn invoke(&mut self, callee: Value, invocation: Invocation) -> Value {
        let result = invocation.result;
        self.invocations.push(invocation);
        self.watch(callee, Task::Call(self.invocations.len() - 1));
        result
    }

    pub fn call_hook(
        &mut self,
        adapter: ModuleId,
        name: &str,
        phase: Phase,
        arguments: Vec<Value>,
    ) -> Hook {
        let function = match self.program.known_name(name) {
            Some(name) => self.imported(adapter, name),
            None => self.value(),
        };
        let invocation = self.invocations.len();
        let call = Invocation {
            arguments,
            context: Context::of(phase),
            is_tentative: false,
            // A hook that is not there does nothing with the game.
            has_left: true,
            ..self.invocation(None)
        };
        Hook { function, result: self.invoke(function, call), invocation }
    }

    pub fn targets(&self, hook: Hook) -> &[FrameId] {
        &self.invocations[hook.invocation].targets
    }

    pub(super) fn start_call(&mut self, frame: FrameId, at: At, call: &Call) {
        let mut value = |slot| self.resolve(Some(frame), slot);
        let (callee, result) = (value(call.callee), value(call.result));
        let (this, spread) = (call.this.map(&mut value), call.spread.map(&mut value));
        let arguments = call.arguments.iter().copied().map(value).collect();
        self.derive(result, callee);
        let invocation = Invocation {
            result,
            this,
            arguments,
            spread,
            entry: self.guard(frame, call.guard, callee),
            method: call.method,
            is_new: call.is_new,
            is_tentative: call.is_tentative,
            is_certain: true,
            context: self.frames[frame].context.clone(),
            place: Some(call.place).filter(|place| place.module != BUILT_INS),
            at,
            targets: Vec::new(),
            has_left: false,
        };
        self.invoke(callee, invocation);
    }

    /// Calls a getter, or a setter with what is `stored`.
    pub(super) fn call_accessor(
        &mut self,
        at: At,
        object: Value,
        accessor: Name,
        stored: Option<Storing>,
    ) -> Value {
        let (to, mut call) = (self.value(), self.invocation(at));
        self.watch(object, Task::Load(Loading { to, key: Key::Named(accessor), at }));
        call.this = Some(object);
        if let Some(Storing { value, guard, place, .. }) = stored {
            (call.arguments, call.place) = (vec![value], place);
            self.cells[call.entry].sources.extend(guard);
        }
        self.invoke(to, call)
    }

    pub(super) fn call(&mut self, id: usize, callee: ObjectId) {
        match self.objects[callee].kind {
            Kind::Closure { function, outer } => self.enter(id, callee, function, outer),
            _ if self.invocations[id].is_tentative => {}
            Kind::Library { .. } => self.call_library(id, callee),
            Kind::Host => self.call_host(id),
            _ => {}
        }
    }

    fn enter(&mut self, id: usize, closure: ObjectId, function: FunctionId, outer: FrameId) {
        let (call, code) = (self.invocations[id].clone(), &self.program.functions[function]);
        let mut context = call.context;
        context.callers.extend(call.place);
        // A built-in always knows its caller, so that two lists never meet in it.
        let kept = self.effort.depth + usize::from(code.is_model);
        context.callers.drain(..context.callers.len().saturating_sub(kept));
        let key = (closure, context);
        let frame = self.known_frames.get(&key).copied();
        let frame = frame.unwrap_or_else(|| self.frame(function, Some(outer), key.1.clone()));
        let (base, phase) = (self.frames[frame].base, key.1.phase);
        self.known_frames.insert(key, frame);
        self.invocations[id].targets.push(frame);
        self.note(call.at, Access::Call { frame, is_certain: call.is_certain });

        self.derive(base + local::ENTRY, call.entry);
        self.copy(call.result, base + local::RESULT);
        if !code.is_model && (call.is_new || code.is_class && call.this.is_none()) {
            let instance = self.object(Kind::Record, phase);
            let parent = self.written_field(instance, Name::PARENT);
            let prototype = self.field(closure, Name::PROTOTYPE);
            self.copy(parent, prototype);
            self.add(base + local::THIS, instance);
            self.add(call.result, instance);
        } else if let Some(this) = call.this {
            self.copy(base + local::THIS, this);
        }
        let parameter = |position| match position < code.parameters {
            true => base + local::FIRST_PARAMETER + position,
            false => base + local::OTHER_ARGUMENTS,
        };
        for (position, argument) in call.arguments.iter().enumerate() {
            self.copy(parameter(position), *argument);
        }
        if let Some(spread) = call.spread {
            let first = call.arguments.len().min(code.parameters);
            (first..=code.parameters).for_each(|position| self.copy(parameter(position), spread));
        }
        if code.uses_arguments {
            let every = call.arguments.iter().chain(&call.spread);
            every.for_each(|argument| self.copy(base + local::EVERY_ARGUMENT, *argument));
        }
    }
}
