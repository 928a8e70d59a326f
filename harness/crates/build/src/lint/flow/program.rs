//! A game's code, reduced to the operations that move values. It outlives each file's tree.

use std::collections::{HashMap, HashSet};

use oxc_span::Span;

pub type FunctionId = usize;
pub type ModuleId = usize;

/// The module that holds `built-ins.js`.
pub const BUILT_INS: ModuleId = 0;

/// The name under which an object's own way of iterating is kept.
pub const ITERATOR: &str = "Symbol.iterator";

/// The name of a property, a global or an export.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Name(usize);

impl Name {
    /// Stands for every key that is only known when the code runs.
    pub const ANY: Self = Self(0);
    pub const PARENT: Self = Self(1);
    pub const PROTOTYPE: Self = Self(2);
    pub const LENGTH: Self = Self(3);
    pub const SIZE: Self = Self(4);
    pub const DEFAULT: Self = Self(5);
    pub const LIST_METHODS: Self = Self(6);
    const TEXTS: [&str; 7] =
        ["[]", "__proto__", "prototype", "length", "size", "default", "Array.prototype"];
}

/// A variable, or the result of an expression.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Slot {
    Local(FunctionId, usize),
    Global(Name),
    Import(ModuleId, Name),
    /// What `require` gives.
    Exports(ModuleId),
}

/// The locals that every function starts with. Its parameters follow them.
pub mod local {
    /// Whatever decides that the function is called.
    pub const ENTRY: usize = 0;
    pub const THIS: usize = 1;
    pub const RESULT: usize = 2;
    pub const EVERY_ARGUMENT: usize = 3;
    pub const OTHER_ARGUMENTS: usize = 4;
    pub const FIRST_PARAMETER: usize = 5;
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Key {
    Named(Name),
    Computed,
    /// What iterating gives.
    Items,
    /// Which keys there are, and not what they hold.
    Count,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Shape {
    Record,
    /// An array, a `Map` or a `Set`.
    List,
    /// Data whose layout the code does not show, such as parsed JSON.
    Unseen,
    Function(FunctionId),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Write {
    /// Gives a new thing its first value.
    Builds,
    /// Gives the whole place a new value.
    Replaces,
    /// Replaces one item after another, in a loop.
    Sweeps,
    /// Changes some item, and leaves the others.
    Adds,
    /// Makes something on its first use.
    Caches,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Place {
    pub module: ModuleId,
    pub span: Span,
}

#[derive(Clone, Copy, Debug)]
pub struct Effect {
    pub write: Write,
    /// What decides, within its function, that it happens.
    pub guard: Option<Slot>,
    pub place: Place,
}

#[derive(Clone, Debug)]
pub struct Call {
    pub result: Slot,
    pub callee: Slot,
    pub this: Option<Slot>,
    pub arguments: Vec<Slot>,
    /// The arguments from the first `...` on, whose positions are unknown.
    pub spread: Option<Slot>,
    pub method: Option<Name>,
    pub is_new: bool,
    /// Whether it only happens if the callee is a function of the game's.
    pub is_tentative: bool,
    pub guard: Option<Slot>,
    pub place: Place,
}

/// In the order in which they run.
#[derive(Clone, Debug)]
pub enum Op {
    Copy {
        to: Slot,
        from: Slot,
    },
    /// `to` depends on `from`, and is none of its objects.
    Derive {
        to: Slot,
        from: Slot,
    },
    Read {
        to: Slot,
        variable: Slot,
    },
    Assign {
        variable: Slot,
        value: Slot,
        effect: Effect,
    },
    Make {
        to: Slot,
        shape: Shape,
    },
    Load {
        to: Slot,
        object: Slot,
        key: Key,
    },
    Store {
        object: Slot,
        name: Name,
        value: Slot,
        effect: Effect,
    },
    /// Copies each property under its own name.
    Spread {
        to: Slot,
        from: Slot,
        effect: Effect,
    },
    /// A list forgets all of its items.
    Empty {
        list: Slot,
    },
    Call(Box<Call>),
    /// The code up to `Otherwise` runs, or that from there to `Join`.
    Fork,
    Otherwise,
    Join,
    Return,
}

#[derive(Debug, Default)]
pub struct Function {
    pub ops: Vec<Op>,
    pub locals: usize,
    pub parameters: usize,
    pub variables: Vec<(usize, Name)>,
    /// Whether it stands for a built-in. What it does is then put down to its caller.
    pub is_model: bool,
    pub is_class: bool,
    pub uses_arguments: bool,
}

#[derive(Debug, Default)]
pub enum Content {
    /// A package, or anything else that is not read.
    #[default]
    Library,
    Data,
    Code(FunctionId),
}

#[derive(Debug, Default)]
pub struct Module {
    pub content: Content,
    pub exports: Vec<(Name, Slot)>,
    /// The modules of its `export *`.
    pub passes_on: Vec<ModuleId>,
}

#[derive(Debug)]
pub struct Program {
    pub modules: Vec<Module>,
    pub functions: Vec<Function>,
    /// The names that the code gives a value. Any other global comes from outside it.
    pub defined: HashSet<Name>,
    /// For a property's name, the name under which its accessors are kept.
    pub getters: HashMap<Name, Name>,
    pub setters: HashMap<Name, Name>,
    /// The code that runs to make something on its first use.
    pub cache_fillings: Vec<Place>,
    texts: Vec<String>,
    names: HashMap<String, Name>,
}

impl Program {
    pub(super) fn empty() -> Self {
        Self {
            modules: Vec::new(),
            functions: Vec::new(),
            defined: HashSet::new(),
            getters: HashMap::new(),
            setters: HashMap::new(),
            cache_fillings: Vec::new(),
            texts: Name::TEXTS.map(String::from).into(),
            names: Name::TEXTS.into_iter().map(String::from).zip((0..).map(Name)).collect(),
        }
    }

    pub fn add_module(&mut self, content: Content) -> ModuleId {
        self.modules.push(Module { content, ..Module::default() });
        self.modules.len() - 1
    }

    pub fn name(&mut self, text: &str) -> Name {
        self.known_name(text).unwrap_or_else(|| {
            let name = Name(self.texts.len());
            self.texts.push(text.into());
            self.names.insert(text.into(), name);
            name
        })
    }

    pub fn known_name(&self, text: &str) -> Option<Name> {
        self.names.get(text).copied()
    }

    pub fn text(&self, name: Name) -> &str {
        &self.texts[name.0]
    }

    /// Whether a name is that of an item, and not of a field.
    pub fn is_index(&self, name: Name) -> bool {
        name == Name::ANY || self.text(name).starts_with(|c: char| c.is_ascii_digit())
    }
}
