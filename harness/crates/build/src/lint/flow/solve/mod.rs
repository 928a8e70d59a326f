//! Which objects each value may be, which functions run, and what each value depends on.
//!
//! It is an inclusion-based points-to analysis that ignores the order of statements. An object
//! stands for all that one expression makes in one frame, and a frame for all the calls of one
//! closure that share a context.

mod calls;
mod frames;
mod object_set;
mod outside;
mod properties;

use std::collections::{BTreeMap, HashMap, HashSet, VecDeque};

pub use self::calls::Hook;
use self::calls::Invocation;
use self::object_set::ObjectSet;
use self::properties::{Loading, Reader, Storing};
use super::program::{FunctionId, ModuleId, Name, Place, Program, Write};

/// A value takes about as much memory as this many steps do.
const STEPS_PER_VALUE: usize = 10;

#[derive(Clone, Copy)]
pub struct Effort {
    /// How many callers tell the calls of a function apart.
    pub depth: usize,
    pub most_steps: usize,
}

pub type Value = usize;
pub type ObjectId = usize;
pub type FrameId = usize;
type TaskId = usize;

pub const GLOBAL: ObjectId = 0;
const HOST: ObjectId = 1;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Phase {
    /// While the modules load.
    Load,
    Init,
    Play,
    Draw,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Context {
    pub phase: Phase,
    /// The latest calls that led here.
    callers: Vec<Place>,
}

#[derive(Default)]
pub struct Cell {
    objects: ObjectSet,
    /// Those of them that its copies and tasks have yet to see.
    news: ObjectSet,
    copies: Vec<Value>,
    /// What is done with each of them.
    tasks: Vec<TaskId>,
    /// The values that it depends on.
    pub sources: Vec<Value>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Record,
    List,
    /// Its parts are made up when they are asked for, one for each name under the same `root`.
    Unseen {
        root: ObjectId,
    },
    Closure {
        function: FunctionId,
        outer: FrameId,
    },
    Global,
    /// All of the browser and the standard library. Its methods keep nothing that they are given.
    Host,
    /// All of one package. Whatever it is given may come back out of it.
    Library {
        contents: Value,
        given: Value,
    },
}

#[derive(Clone, Copy)]
pub struct Field {
    pub value: Value,
    is_written: bool,
}

pub struct Object {
    pub kind: Kind,
    /// When it is made.
    pub phase: Phase,
    pub fields: BTreeMap<Name, Field>,
    /// Who takes every field, including those that are yet to be found.
    readers: Vec<Reader>,
}

impl Object {
    pub fn own_fields(&self) -> impl Iterator<Item = (Name, Value)> {
        let fields =
            self.fields.iter().filter(|(name, it)| it.is_written && **name != Name::PARENT);
        fields.map(|(name, field)| (*name, field.value))
    }
}

pub struct Frame {
    pub function: FunctionId,
    /// The frame that made the closure.
    pub outer: Option<FrameId>,
    /// The value of its first local.
    pub base: Value,
    pub context: Context,
    /// What it does outside itself while a hook runs, each with the index of its operation.
    pub accesses: Vec<(usize, Access)>,
}

pub enum Access {
    Read { location: Value, to: Value, is_count: bool },
    Write { location: Value, through: Value, write: Write, place: Place },
    Empty(ObjectId),
    Call { frame: FrameId, is_certain: bool },
}

/// A frame, and the index of one of its operations.
type At = Option<(FrameId, usize)>;

#[derive(Clone, Copy)]
enum Task {
    Load(Loading),
    Store(Name, Storing),
    /// The object takes the properties of the storing's value.
    SpreadInto(Storing),
    SpreadFrom(ObjectId, Storing),
    Empty(At),
    Call(usize),
    /// The object is handed to this library.
    Escape(ObjectId),
}

pub struct Solver<'p> {
    pub program: &'p Program,
    effort: Effort,
    pub cells: Vec<Cell>,
    pub objects: Vec<Object>,
    pub frames: Vec<Frame>,
    /// The one frame of each module's top level.
    pub top_frames: HashMap<FunctionId, FrameId>,
    /// By module.
    pub exports: Vec<Value>,
    imports: HashMap<(ModuleId, Name), Value>,
    known_frames: HashMap<(ObjectId, Context), FrameId>,
    unseen_parts: HashMap<(ObjectId, Name), ObjectId>,
    /// The loads that have gone on to an object's prototype.
    inherited: HashSet<(TaskId, Value)>,
    invocations: Vec<Invocation>,
    tasks: Vec<Task>,
    pending: VecDeque<(TaskId, ObjectId)>,
    /// The values that have news.
    changed: VecDeque<Value>,
    started_frames: usize,
    settled_invocations: usize,
    steps: usize,
}

impl<'p> Solver<'p> {
    pub fn new(program: &'p Program, effort: Effort) -> Self {
        let mut solver = Self {
            program,
            effort,
            cells: Vec::new(),
            objects: Vec::new(),
            frames: Vec::new(),
            top_frames: HashMap::new(),
            exports: Vec::new(),
            imports: HashMap::new(),
            known_frames: HashMap::new(),
            unseen_parts: HashMap::new(),
            inherited: HashSet::new(),
            invocations: Vec::new(),
            tasks: Vec::new(),
            pending: VecDeque::new(),
            changed: VecDeque::new(),
            started_frames: 0,
            settled_invocations: 0,
            steps: 0,
        };
        solver.object(Kind::Global, Phase::Load);
        solver.object(Kind::Host, Phase::Load);
        solver.link_modules();
        solver
    }

    /// `None` if it is too much work.
    pub fn solve(&mut self) -> Option<()> {
        while self.steps + self.pending.len() + self.cells.len() * STEPS_PER_VALUE
            < self.effort.most_steps
        {
            if self.started_frames < self.frames.len() {
                self.started_frames += 1;
                self.start(self.started_frames - 1);
            } else if let Some((task, object)) = self.pending.pop_front() {
                self.steps += 1;
                self.run(task, object);
            } else if let Some(value) = self.changed.pop_front() {
                self.pass_on(value);
            } else if self.settled_invocations < self.invocations.len() {
                self.settled_invocations += 1;
                self.settle(self.settled_invocations - 1);
            } else {
                return Some(());
            }
        }
        None
    }

    fn run(&mut self, task: TaskId, object: ObjectId) {
        match self.tasks[task] {
            Task::Load(loading) => self.load(task, object, loading),
            Task::Store(name, storing) => self.store(object, name, storing),
            Task::SpreadInto(storing) => {
                self.watch(storing.value, Task::SpreadFrom(object, storing))
            }
            Task::SpreadFrom(target, storing) => self.spread(target, object, storing),
            Task::Empty(at) => {
                if matches!(self.objects[object].kind, Kind::List | Kind::Unseen { .. }) {
                    self.note(at, Access::Empty(object));
                }
            }
            Task::Call(invocation) => self.call(invocation, object),
            Task::Escape(library) => self.escape(library, object),
        }
    }

    pub fn value(&mut self) -> Value {
        self.cells.push(Cell::default());
        self.cells.len() - 1
    }

    fn derived(&mut self, sources: impl IntoIterator<Item = Value>) -> Value {
        let value = self.value();
        self.cells[value].sources.extend(sources);
        value
    }

    fn holding(&mut self, object: ObjectId) -> Value {
        let value = self.value();
        self.add(value, object);
        value
    }

    fn object(&mut self, kind: Kind, phase: Phase) -> ObjectId {
        self.objects.push(Object { kind, phase, fields: BTreeMap::new(), readers: Vec::new() });
        self.objects.len() - 1
    }

    pub fn unseen_data(&mut self, phase: Phase) -> Value {
        let object = self.object(Kind::Unseen { root: self.objects.len() }, phase);
        self.holding(object)
    }

    pub fn objects_in(&self, value: Value) -> impl Iterator<Item = ObjectId> {
        self.cells[value].objects.iter()
    }

    fn add(&mut self, value: Value, object: ObjectId) {
        self.gain(value, ObjectSet::of(object).without(&self.cells[value].objects));
    }

    fn gain(&mut self, value: Value, new: ObjectSet) {
        let cell = &mut self.cells[value];
        if cell.news.is_empty() && !new.is_empty() {
            self.changed.push_back(value);
        }
        cell.objects.extend(&new);
        cell.news.extend(&new);
    }

    fn pass_on(&mut self, value: Value) {
        let cell = &mut self.cells[value];
        let news = std::mem::take(&mut cell.news);
        for &task in &cell.tasks {
            self.pending.extend(news.iter().map(|object| (task, object)));
        }
        for index in 0..cell.copies.len() {
            let to = self.cells[value].copies[index];
            self.steps += 1;
            self.gain(to, news.without(&self.cells[to].objects));
        }
    }

    /// Does a task for each object that a value is, or turns out to be.
    fn watch(&mut self, value: Value, task: Task) {
        self.tasks.push(task);
        self.watch_again(value, self.tasks.len() - 1);
    }

    fn watch_again(&mut self, value: Value, task: TaskId) {
        let cell = &mut self.cells[value];
        cell.tasks.push(task);
        self.pending.extend(cell.objects.without(&cell.news).iter().map(|object| (task, object)));
    }

    fn derive(&mut self, to: Value, from: Value) {
        self.cells[to].sources.push(from);
    }

    pub fn copy(&mut self, to: Value, from: Value) {
        self.derive(to, from);
        self.steps += 1;
        self.cells[from].copies.push(to);
        self.gain(to, self.cells[from].objects.without(&self.cells[to].objects));
    }

    fn phase(&self, at: At) -> Phase {
        at.map_or(Phase::Play, |(frame, _)| self.frames[frame].context.phase)
    }

    fn note(&mut self, at: At, access: Access) {
        if let Some((frame, op)) = at.filter(|_| self.phase(at) != Phase::Load) {
            self.frames[frame].accesses.push((op, access));
        }
    }
}
