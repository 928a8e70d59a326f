//! Joins ES modules into one script, with the language's semantics and the users' own lines.
//!
//! Each module becomes a generator. Up to its one `yield`, it hands out a reader for each exported
//! variable, so that functions are hoisted across a cycle; after it comes the module's own text.
//! An import is a plain constant wherever that cannot be told from a live binding, since a call
//! for each use is slow in an interpreter.
//!
//! Engines cannot load the modules themselves: they keep a module for good, and a case needs fresh ones.

mod graph;
mod module;

use std::collections::{BTreeMap, BTreeSet};

pub use graph::{Graph, Loaded, Loading};
pub use module::EsModule;

use super::source_map::Mapped;
use crate::error::Result;
use crate::project::Surroundings;
use graph::Binding;
use module::{AnonymousDefault, Export, Use};

/// The start of every name that the linker and the instrumenters add.
const RESERVED: &str = "__samerun";

/// Namespaces start out with getters, and settle into plain values once all modules have run.
const HELPERS: &str = "\
const { create: $$create, defineProperty: $$define, freeze: $$freeze } = Object; \
const $$namespace = () => $$define($$create(null), Symbol.toStringTag, { value: 'Module' }); \
const $$live = (namespace, name, get) => $$define(namespace, name, { get, enumerable: true, configurable: true }); \
const $$settle = (namespace, name) => $$define(namespace, name, { value: namespace[name] }); \
const $$import = async (name) => { throw new Error(`cannot import ${name}: only a literal path can be bundled`); };";

/// Under surroundings 1, where `import()` decides when modules run, each is started through this.
const ONCE: &str = "const $$started = new Map(); \
const $$once = (run) => $$started.get(run) ?? $$started.set(run, (async () => run.next())()).get(run); ";

/// `import.meta.env` as Vite has it in a build for players.
const ENVIRONMENT: &str =
    "{ MODE: 'production', PROD: true, DEV: false, SSR: false, BASE_URL: '/' }";

pub fn link(graph: &Graph, surroundings: Surroundings) -> Result<Mapped> {
    let plan = LinkPlan::new(graph, surroundings)?;
    let mut code =
        format!("(async () => {{ 'use strict';\n{}", HELPERS.replace("$$", "__samerun$"));
    for binding in &plan.variables {
        code += &format!(" let {};", reader(*binding));
    }
    for module in plan.namespaces.keys() {
        code += &format!(" const {} = {RESERVED}$namespace();", namespace(*module));
    }
    let mut linked = Mapped::default();
    linked.push(&code);
    for (number, module) in graph.modules.iter().enumerate() {
        let (head, body) = plan.function(number);
        linked.push(&head);
        linked.push_placed(&body, &module.line_places());
        linked.push(&format!("}})(); {RESERVED}$run{number}.next();"));
    }
    linked.push(&format!("{} return {}; }})", plan.evaluation(), namespace(0)));
    Ok(linked)
}

struct LinkPlan<'a> {
    graph: &'a Graph,
    surroundings: Surroundings,
    /// The modules that run at the start.
    order: Vec<usize>,
    /// The modules that an `import()` names. With any, the order is known only at run time.
    lazy: BTreeSet<usize>,
    /// Each module's place in `order`.
    turns: Vec<usize>,
    /// What each import of each module stands for.
    imports: Vec<Vec<Binding<'a>>>,
    namespaces: BTreeMap<usize, BTreeMap<&'a str, Binding<'a>>>,
    /// The variables that are read from outside their module.
    variables: BTreeSet<Binding<'a>>,
    /// The modules whose functions can be called before their turn.
    reached_early: BTreeSet<usize>,
}

impl<'a> LinkPlan<'a> {
    fn new(graph: &'a Graph, surroundings: Surroundings) -> Result<Self> {
        let order = graph.order(0);
        let mut turns = vec![0; graph.modules.len()];
        order.iter().enumerate().for_each(|(turn, &module)| turns[module] = turn);
        let mut plan = Self {
            graph,
            surroundings,
            order,
            lazy: graph.lazily_requested.iter().flatten().copied().collect(),
            turns,
            imports: Vec::new(),
            namespaces: BTreeMap::new(),
            variables: BTreeSet::new(),
            reached_early: BTreeSet::new(),
        };
        for (number, module) in graph.modules.iter().enumerate() {
            for export in module.exports.values() {
                if let Export::Forwarded(from) = export {
                    graph.binding(number, from)?;
                }
            }
            let bindings = module.imports.iter().map(|import| graph.binding(number, &import.from));
            let bindings: Vec<_> = bindings.collect::<Result<_>>()?;
            plan.imports.push(bindings);
        }
        let mut callable = BTreeSet::new();
        for number in plan.order.clone().into_iter().chain(0..graph.modules.len()) {
            plan.expose(plan.imports[number].clone(), plan.turns[number], &mut callable);
        }
        let roots = plan.lazy.iter().copied().chain([0]);
        plan.expose(roots.map(Binding::Namespace).collect(), usize::MAX, &mut callable);
        Ok(plan)
    }

    /// Notes that the module of this turn reads these bindings, all that is in them, and all that their
    /// functions read. `callable` has the modules that an earlier turn could call into already.
    fn expose(
        &mut self,
        mut pending: Vec<Binding<'a>>,
        turn: usize,
        callable: &mut BTreeSet<usize>,
    ) {
        let mut seen = BTreeSet::new();
        while let Some(binding) = pending.pop() {
            match binding {
                Binding::Variable { module, .. } => {
                    self.variables.insert(binding);
                    if callable.insert(module) {
                        self.reached_early.extend((self.turns[module] > turn).then_some(module));
                        pending.extend(&self.imports[module]);
                    }
                }
                Binding::Namespace(module) if seen.insert(module) => {
                    let members = self.namespaces.entry(module);
                    pending
                        .extend(members.or_insert_with(|| self.graph.namespace(module)).values());
                }
                Binding::Namespace(_) => {}
            }
        }
    }

    /// Whether the modules run one after another, in `order`.
    fn keeps_order(&self) -> bool {
        let may_wait_in_turn = self.surroundings == Surroundings::V1;
        self.lazy.is_empty()
            && (may_wait_in_turn || self.graph.modules[1..].iter().all(|module| !module.awaits))
    }

    /// The line that opens a module's generator, and the module's edited text.
    fn function(&self, number: usize) -> (String, String) {
        let module = &self.graph.modules[number];
        let kind = if module.awaits { "async function*" } else { "function*" };
        let mut head = format!("const {RESERVED}$run{number} = ({kind} () {{");
        for &binding in &self.variables {
            if let Binding::Variable { module, name, .. } = binding
                && module == number
            {
                head += &format!(" {} = () => {name};", reader(binding));
            }
        }
        if module.reads_meta {
            let url = quoted(&format!("file:///{}{}", module.file, module.suffix));
            head += &format!(" const {RESERVED}$meta = {{ url: {url}, env: {ENVIRONMENT} }};");
        }
        let mut constants = String::new();
        let mut edits = module.edits.clone();
        match module.anonymous_default.filter(|_| self.surroundings != Surroundings::V1) {
            Some(AnonymousDefault::Hoisted) => {
                head += &format!(
                    " {RESERVED}$define({RESERVED}$default, 'name', {{ value: 'default' }});"
                )
            }
            Some(AnonymousDefault::Expression(span)) => {
                edits.wrap(span, "{ default: ", " }.default")
            }
            None => {}
        }
        for ((_, call), loaded) in
            module.lazy_requests.iter().zip(&self.graph.lazily_requested[number])
        {
            edits.replace(*call, format!("{RESERVED}$load{loaded}()"));
        }
        for (import, &binding) in module.imports.iter().zip(&self.imports[number]) {
            let (local, value) = (&import.local, value(binding));
            match binding {
                Binding::Namespace(_) => head += &format!(" const {local} = {value};"),
                Binding::Variable { module, reassigned: false, .. }
                    if self.keeps_order()
                        && self.turns[module] < self.turns[number]
                        && !self.reached_early.contains(&number) =>
                {
                    constants += &format!(" const {local} = {value};");
                }
                Binding::Variable { .. } => {
                    for &(span, how) in &import.uses {
                        let text = match how {
                            Use::Plain => value.clone(),
                            Use::Shorthand => format!("{local}: {value}"),
                            Use::Constructed => format!("({value})"),
                        };
                        edits.replace(span, text);
                    }
                }
            }
        }
        (format!("{head} yield;{constants}{}", module.prologue), edits.apply(&module.text))
    }

    fn evaluation(&self) -> String {
        let (mut before, mut after) = (String::new(), String::new());
        for (&module, members) in &self.namespaces {
            let object = namespace(module);
            for (name, &binding) in members {
                let name = quoted(name);
                before += &format!("{RESERVED}$live({object}, {name}, {}); ", reader(binding));
                if self.lazy.is_empty()
                    && !matches!(binding, Binding::Variable { reassigned: true, .. })
                {
                    after += &format!("{RESERVED}$settle({object}, {name}); ");
                }
            }
            after += &format!("{RESERVED}$freeze({object}); ");
        }
        let modules = &self.graph.modules;
        let waits = modules.len() > 1 && modules.iter().any(|module| module.awaits);
        if self.surroundings != Surroundings::V1 && (waits || !self.lazy.is_empty()) {
            return before + &self.scheduled() + &after;
        }
        if !self.lazy.is_empty() {
            before += &ONCE.replace("$$", "__samerun$");
        }
        for &module in &self.lazy {
            let (runs, exports) = (self.runs(&self.graph.order(module)), namespace(module));
            before += &format!(
                "const {RESERVED}$load{module} = async () => {{ await null; {runs}return {exports}; }}; "
            );
        }
        before + &self.runs(&self.order) + &after
    }

    /// The statements that leave the order to the prelude `modules.js`.
    fn scheduled(&self) -> String {
        let modules = self.graph.modules.iter().zip(&self.graph.requested).enumerate();
        let records: Vec<String> = modules
            .map(|(number, (module, requested))| {
                format!("[{RESERVED}$run{number}, {}, {requested:?}]", module.awaits)
            })
            .collect();
        let mut code = format!(
            "const {RESERVED}$modules = await {RESERVED}.modules([{}]); ",
            records.join(", ")
        );
        for &module in &self.lazy {
            code += &format!(
                "const {RESERVED}$load{module} = () => {RESERVED}$modules.load({module}, {}); ",
                namespace(module)
            );
        }
        code + &format!("await {RESERVED}$modules.evaluate(0); ")
    }

    /// The statements that run these modules in turn.
    fn runs(&self, order: &[usize]) -> String {
        let run = |&number: &usize| {
            if !self.lazy.is_empty() {
                return format!("await {RESERVED}$once({RESERVED}$run{number}); ");
            }
            let wait = if self.graph.modules[number].awaits { "await " } else { "" };
            format!("{wait}{RESERVED}$run{number}.next(); ")
        };
        order.iter().map(run).collect()
    }
}

fn namespace(module: usize) -> String {
    format!("{RESERVED}$exports{module}")
}

/// An expression for a function that gives a binding's present value.
fn reader(binding: Binding<'_>) -> String {
    match binding {
        Binding::Variable { module, name, .. } => format!("{RESERVED}${module}${name}"),
        Binding::Namespace(module) => format!("() => {}", namespace(module)),
    }
}

fn value(binding: Binding<'_>) -> String {
    match binding {
        Binding::Variable { .. } => format!("{}()", reader(binding)),
        Binding::Namespace(module) => namespace(module),
    }
}

pub fn quoted(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}
