//! What is assumed of code that is not read: the browser, the standard library and packages.

use super::calls::Invocation;
use super::properties::{Loading, Storing};
use super::{GLOBAL, HOST, Kind, ObjectId, Phase, Solver, Task, Value};
use crate::lint::code::is_global_object;
use crate::lint::flow::program::{Key, Name, Write};

/// The globals that keep nothing of the game's. Any other that it does not define is a library.
const HOST_GLOBALS: &str = "
    Array BigInt Boolean Date Error Function Intl JSON Math Number Object Promise RangeError Reflect
    RegExp String Symbol Temporal TextDecoder TextEncoder TypeError URL URLSearchParams atob btoa
    crypto decodeURIComponent encodeURIComponent isFinite isNaN parseFloat parseInt console print
    performance process setTimeout setInterval setImmediate clearTimeout clearInterval queueMicrotask
    requestAnimationFrame cancelAnimationFrame addEventListener removeEventListener alert confirm
    prompt document navigator location history screen localStorage sessionStorage fetch matchMedia
    getComputedStyle innerWidth innerHeight devicePixelRatio speechSynthesis Audio AudioContext
    webkitAudioContext Image ImageData OffscreenCanvas Path2D XMLHttpRequest $ jQuery";

impl Solver<'_> {
    pub(super) fn supply_global(&mut self, name: Name, value: Value) {
        let text = self.program.text(name);
        if is_global_object(text) {
            self.add(value, GLOBAL);
        } else if HOST_GLOBALS.split_whitespace().any(|known| known == text) {
            self.add(value, HOST);
        } else if !self.program.defined.contains(&name)
            && ![Name::ANY, Name::PARENT].contains(&name)
        {
            let library = self.library();
            self.add(value, library);
        }
        self.listen_if_handler(name, value);
    }

    /// The browser calls what is put in `onclick` and its kin.
    pub(super) fn listen_if_handler(&mut self, name: Name, handler: Value) {
        let event = self.program.text(name).strip_prefix("on");
        if event.is_some_and(|event| event.bytes().all(|letter| letter.is_ascii_lowercase())) {
            let (host, mut call) = (self.holding(HOST), self.invocation(None));
            (call.this, call.spread) = (Some(host), Some(host));
            self.derive(call.entry, handler);
            self.invoke(handler, call);
        }
    }

    /// Once nothing more can be found, a call of no known function is one of a string, a number,
    /// a date or a promise.
    pub(super) fn settle(&mut self, id: usize) {
        let call = &self.invocations[id];
        if call.is_tentative || call.has_left || !call.targets.is_empty() {
            return;
        }
        let (call, given) = (call.clone(), self.value());
        let method = call.method.map_or("", |name| self.program.text(name));
        if let Some(this) = call.this {
            let (to, at) = (call.result, call.at);
            if method == "then" {
                self.copy(given, this);
            } else if !method.starts_with("set") {
                self.watch(this, Task::Load(Loading { to, key: Key::Count, at }));
            } else {
                // As `setHours` does to a date, and `setFloat32` to a view.
                let (value, guard) = (self.derived([call.result]), Some(call.entry));
                let (write, place) = (Write::Sweeps, call.place);
                let storing = Storing { value, guard, through: this, write, place, at };
                self.watch(this, Task::Store(Name::ANY, storing));
            }
        }
        if let Some(name) = call.method.filter(|name| self.program.defined.contains(name)) {
            // The game may have added it to `String.prototype` or the like.
            let added = self.field(HOST, name);
            self.watch(added, Task::Call(id));
        }
        self.leave(id, given);
    }

    pub(super) fn call_host(&mut self, id: usize) {
        let host = self.holding(HOST);
        self.add(self.invocations[id].result, HOST);
        self.leave(id, host);
    }

    /// The result depends on the arguments, and those that are functions are called with `given`.
    fn leave(&mut self, id: usize, given: Value) {
        self.invocations[id].has_left = true;
        let call = self.invocations[id].clone();
        let arguments = self.value();
        call.arguments.iter().chain(&call.spread).for_each(|it| self.copy(arguments, *it));
        self.derive(call.result, arguments);
        // A built-in that is given no callback calls nothing in its place.
        if call.place.is_none() {
            return;
        }
        self.derive(given, call.result);
        let mut callback = Invocation {
            this: Some(given),
            spread: Some(given),
            entry: self.derived([call.entry, call.result]),
            is_certain: false,
            place: call.place,
            ..self.invocation(call.at)
        };
        let method = call.method.map_or("", |name| self.program.text(name));
        if method == "addEventListener" {
            callback.context.phase = Phase::Play;
        }
        let answer = self.invoke(arguments, callback);
        if method == "then" {
            self.copy(call.result, answer)
        } else {
            self.derive(call.result, answer)
        }
    }

    pub(super) fn library(&mut self) -> ObjectId {
        let given = self.value();
        let contents = self.derived([given]);
        let library = self.object(Kind::Library { contents, given }, Phase::Load);
        self.watch(given, Task::Escape(library));
        library
    }

    /// A value that is some part of a library.
    fn part_of(&mut self, library: ObjectId, contents: Value) -> Value {
        let part = self.holding(library);
        self.derive(part, contents);
        part
    }

    pub(super) fn call_library(&mut self, id: usize, library: ObjectId) {
        let Kind::Library { contents, given } = self.objects[library].kind else { return };
        let (call, part) = (self.invocations[id].clone(), self.part_of(library, contents));
        self.copy(call.result, part);
        let for_callbacks = self.part_of(library, contents);
        self.leave(id, for_callbacks);
        if call.context.phase == Phase::Draw {
            return;
        }
        self.cells[contents].sources.extend([call.entry, call.result]);
        call.this.into_iter().for_each(|this| self.copy(given, this));
        let change = self.derived([contents]);
        for &argument in call.arguments.iter().chain(&call.spread) {
            self.copy(given, argument);
            self.watch(argument, Task::Store(Name::ANY, Storing::of(change, None)));
        }
    }

    /// A library may read all that is in an object, and call any function that it finds there.
    pub(super) fn escape(&mut self, library: ObjectId, object: ObjectId) {
        let Kind::Library { contents, given } = self.objects[library].kind else { return };
        let holder = self.holding(object);
        let (callee, this) = match self.objects[object].kind {
            Kind::Host | Kind::Global => return,
            Kind::Library { contents: other, .. } => return self.derive(contents, other),
            Kind::Closure { function, .. } if self.program.functions[function].is_model => return,
            Kind::Closure { function, .. } if self.program.functions[function].is_class => {
                (holder, None)
            }
            Kind::Closure { .. } => (holder, Some(self.part_of(library, contents))),
            _ => {
                let to = self.value();
                self.watch(holder, Task::Load(Loading { to, key: Key::Computed, at: None }));
                self.copy(given, to);
                (to, Some(holder))
            }
        };
        let spread = Some(self.part_of(library, contents));
        let call = Invocation { this, spread, entry: contents, ..self.invocation(None) };
        let result = self.invoke(callee, call);
        self.copy(given, result);
    }
}
