//! Reading and writing the properties of each kind of object.

use super::{Access, At, Field, HOST, Kind, ObjectId, Phase, Solver, Task, TaskId, Value};
use crate::lint::flow::program::{BUILT_INS, Key, Name, Place, Write};

#[derive(Clone, Copy)]
pub struct Loading {
    pub to: Value,
    pub key: Key,
    pub at: At,
}

#[derive(Clone, Copy)]
pub struct Storing {
    pub value: Value,
    /// What else the place then depends on.
    pub guard: Option<Value>,
    pub through: Value,
    pub write: Write,
    pub place: Option<Place>,
    pub at: At,
}

impl Storing {
    /// A store that is no change of the game's own making.
    pub fn of(value: Value, at: At) -> Self {
        Self { value, guard: None, through: value, write: Write::Builds, place: None, at }
    }
}

#[derive(Clone, Copy)]
pub enum Reader {
    Fields(Value, At),
    Items(Value, At),
    SpreadInto(ObjectId, Storing),
}

impl Solver<'_> {
    pub(super) fn field(&mut self, object: ObjectId, name: Name) -> Value {
        if let Some(field) = self.objects[object].fields.get(&name) {
            return field.value;
        }
        let value = self.value();
        self.objects[object].fields.insert(name, Field { value, is_written: false });
        match self.objects[object].kind {
            Kind::Closure { .. } if name == Name::PROTOTYPE => {
                let prototype = self.object(Kind::Record, self.objects[object].phase);
                self.add(value, prototype);
            }
            Kind::Global => self.supply_global(name, value),
            Kind::Host => self.listen_if_handler(name, value),
            _ => {}
        }
        value
    }

    pub(super) fn written_field(&mut self, object: ObjectId, name: Name) -> Value {
        let value = self.field(object, name);
        let old = self.objects[object].fields.insert(name, Field { value, is_written: true });
        if old.is_some_and(|old| !old.is_written) && name != Name::PARENT {
            for reader in self.objects[object].readers.clone() {
                self.show(reader, name, value);
            }
        }
        value
    }

    fn subscribe(&mut self, object: ObjectId, reader: Reader) {
        self.objects[object].readers.push(reader);
        for (name, value) in self.objects[object].own_fields().collect::<Vec<_>>() {
            self.show(reader, name, value);
        }
    }

    fn show(&mut self, reader: Reader, name: Name, field: Value) {
        match reader {
            Reader::Items(..) if !self.program.is_index(name) => {}
            Reader::Items(to, at) | Reader::Fields(to, at) => self.read(to, field, at),
            // As a task, since a chain of copies may be as long as the program.
            Reader::SpreadInto(target, storing) => {
                let (value, holder) = (self.value(), self.holding(target));
                self.read(value, field, storing.at);
                let is_partial = name == Name::ANY && storing.write == Write::Replaces;
                let write = if is_partial { Write::Adds } else { storing.write };
                self.watch(holder, Task::Store(name, Storing { value, write, ..storing }));
            }
        }
    }

    pub(super) fn load(&mut self, task: TaskId, object: ObjectId, loading: Loading) {
        let Loading { to, key, at } = loading;
        let kind = self.objects[object].kind;
        let is_list = matches!(kind, Kind::List | Kind::Unseen { .. });
        let name = if let Key::Named(name) = key { name } else { Name::ANY };
        match kind {
            Kind::Host if key == Key::Count => return,
            Kind::Library { contents, .. } if key == Key::Count => {
                return self.derive(to, contents);
            }
            Kind::Library { contents, .. } => {
                self.add(to, object);
                return self.derive(to, contents);
            }
            // `window[name]` mostly picks a browser's prefixed function, and not one of the game's.
            Kind::Global if key == Key::Computed => return self.add(to, HOST),
            Kind::Host => {
                let field = self.field(HOST, name);
                self.copy(to, field);
                return self.add(to, HOST);
            }
            Kind::Unseen { root } if key != Key::Count => self.make_up_part(object, root, name),
            _ => {}
        }
        if key == Key::Count || is_list && [Name::LENGTH, Name::SIZE].contains(&name) {
            let location = self.field(object, Name::ANY);
            self.derive(to, location);
            self.note(at, Access::Read { location, to, is_count: true });
        }
        match key {
            Key::Count => return,
            Key::Items => return self.subscribe(object, Reader::Items(to, at)),
            Key::Computed if kind == Kind::List => {
                return self.subscribe(object, Reader::Items(to, at));
            }
            Key::Computed => self.subscribe(object, Reader::Fields(to, at)),
            Key::Named(name) => {
                let may_be_any = match kind {
                    Kind::List => self.program.is_index(name),
                    Kind::Unseen { .. } => {
                        self.program.is_index(name) || !self.is_list_member(name)
                    }
                    Kind::Global => false,
                    _ => name != Name::PROTOTYPE,
                };
                for name in [Some(name), may_be_any.then_some(Name::ANY)].into_iter().flatten() {
                    let field = self.field(object, name);
                    self.read(to, field, at);
                }
            }
        }
        let parent = match key {
            Key::Named(Name::PROTOTYPE | Name::PARENT) => return,
            Key::Named(_) if is_list => self.imported(BUILT_INS, Name::LIST_METHODS),
            _ => self.field(object, Name::PARENT),
        };
        if self.inherited.insert((task, parent)) {
            self.watch_again(parent, task);
        }
    }

    fn is_list_member(&mut self, name: Name) -> bool {
        let methods = self.imported(BUILT_INS, Name::LIST_METHODS);
        let has = |id: ObjectId| self.objects[id].fields.get(&name).is_some_and(|it| it.is_written);
        name == Name::LENGTH || self.objects_in(methods).any(has)
    }

    fn make_up_part(&mut self, object: ObjectId, root: ObjectId, name: Name) {
        let part = self.unseen_parts.get(&(root, name)).copied();
        let part =
            part.unwrap_or_else(|| self.object(Kind::Unseen { root }, self.objects[root].phase));
        self.unseen_parts.insert((root, name), part);
        let field = self.written_field(object, name);
        self.add(field, part);
    }

    pub(super) fn store(&mut self, object: ObjectId, mut name: Name, mut storing: Storing) {
        let kind = self.objects[object].kind;
        if let Kind::Library { contents, given } = kind {
            if self.phase(storing.at) != Phase::Draw {
                self.copy(given, storing.value);
                self.cells[contents].sources.extend(storing.guard);
            }
            return;
        } else if kind == Kind::List && name == Name::LENGTH {
            (name, storing.write) = (Name::ANY, Write::Adds);
        }
        // In play, a loop over the keys of a record is more likely to add to it than to reset it.
        let resets = kind == Kind::List || self.phase(storing.at) == Phase::Init;
        if storing.write == Write::Sweeps && resets {
            self.note(storing.at, Access::Empty(object));
        }
        let field = self.written_field(object, name);
        self.write(field, storing);
    }

    pub(super) fn spread(&mut self, target: ObjectId, source: ObjectId, storing: Storing) {
        if !matches!(self.objects[source].kind, Kind::Record | Kind::List | Kind::Closure { .. }) {
            let value = self.derived([storing.value]);
            self.store(target, Name::ANY, Storing::of(value, storing.at));
        }
        if self.objects[source].kind != Kind::Host {
            self.subscribe(source, Reader::SpreadInto(target, storing));
        }
    }
}
