//! From one file's tree to the operations of a [`Program`].

mod assignments;
mod calls;
mod expressions;
mod functions;
mod modules;
mod statements;

use std::collections::HashMap;

use oxc_ast::AstKind;
use oxc_semantic::{NodeId, SymbolId};

use super::program::{
    BUILT_INS, Content, Effect, Function, FunctionId, Key, ModuleId, Name, Op, Place, Program,
    Shape, Slot, Write, local,
};
use crate::lint::code::LintedFile;

/// How a file stands to the others.
pub enum Linking<'l> {
    Module {
        /// The module that each of its specifiers names.
        imports: &'l HashMap<String, ModuleId>,
        /// The names of its top level, if it has them, that can be read as globals.
        lent: &'l [String],
    },
    /// Its top-level names are globals.
    Script,
}

/// Adds a file to the program as `module`, and gives the slot of each of its expressions.
pub fn lower(
    program: &mut Program,
    code: &LintedFile<'_, '_>,
    module: ModuleId,
    linking: Linking<'_>,
) -> HashMap<NodeId, Slot> {
    let top = program.functions.len();
    program.functions.push(Function { locals: local::FIRST_PARAMETER, ..Function::default() });
    program.modules[module].content = Content::Code(top);
    let this = match linking {
        Linking::Module { .. } => Slot::Exports(module),
        Linking::Script => Slot::Global(program.name("globalThis")),
    };
    let mut lowering = Lowering {
        program,
        code,
        module,
        linking,
        top,
        variables: HashMap::new(),
        owners: HashMap::new(),
        slots: HashMap::new(),
        scope: Scope::new(top, this),
    };
    let body = &code.semantic.nodes().program().body;
    body.iter().for_each(|statement| lowering.import(statement.node_id()));
    body.iter().for_each(|statement| lowering.statement(statement.node_id()));
    lowering.lend();
    lowering.slots
}

struct Lowering<'l, 'a> {
    program: &'l mut Program,
    code: &'l LintedFile<'l, 'a>,
    module: ModuleId,
    linking: Linking<'l>,
    top: FunctionId,
    variables: HashMap<SymbolId, Slot>,
    /// The function that each function's node became.
    owners: HashMap<NodeId, FunctionId>,
    slots: HashMap<NodeId, Slot>,
    scope: Scope<'a>,
}

/// Where in a function the lowering is.
struct Scope<'a> {
    function: FunctionId,
    this: Slot,
    /// The function whose `arguments` are in sight.
    arguments_of: FunctionId,
    superclass: Option<Slot>,
    /// The object of the TypeScript namespace that takes the exports.
    namespace: Option<Slot>,
    /// What decides that the code here runs.
    guard: Option<Slot>,
    /// The guards of the jumps so far, which decide that later code runs too.
    jumps: Vec<(Jump, Slot)>,
    /// Whether this is the body of a loop, or of a callback.
    repeats: bool,
    /// Whether this is the body of a loop that runs while a list has a length.
    drains: bool,
    /// The place that the `if` around has found to be empty, as it is written, and its body.
    missing: Option<(&'a str, NodeId)>,
}

#[derive(Clone, Copy, PartialEq)]
enum Jump {
    Break,
    Continue,
    /// Further than the nearest loop.
    Far,
}

impl Scope<'_> {
    fn new(function: FunctionId, this: Slot) -> Self {
        Self {
            function,
            this,
            arguments_of: function,
            superclass: None,
            namespace: None,
            guard: None,
            jumps: Vec::new(),
            repeats: false,
            drains: false,
            missing: None,
        }
    }
}

impl Lowering<'_, '_> {
    fn emit(&mut self, op: Op) {
        self.program.functions[self.scope.function].ops.push(op);
    }

    fn local_of(&mut self, function: FunctionId) -> usize {
        self.program.functions[function].locals += 1;
        self.program.functions[function].locals - 1
    }

    fn temporary(&mut self) -> Slot {
        Slot::Local(self.scope.function, self.local_of(self.scope.function))
    }

    /// A value that depends on these, and is no object.
    fn derived(&mut self, sources: impl IntoIterator<Item = Slot>) -> Slot {
        let to = self.temporary();
        sources.into_iter().for_each(|from| self.emit(Op::Derive { to, from }));
        to
    }

    fn either(&mut self, sources: impl IntoIterator<Item = Slot>) -> Slot {
        let to = self.temporary();
        sources.into_iter().for_each(|from| self.emit(Op::Copy { to, from }));
        to
    }

    fn make(&mut self, shape: Shape) -> Slot {
        let to = self.temporary();
        self.emit(Op::Make { to, shape });
        to
    }

    fn list_of(&mut self, items: impl IntoIterator<Item = Slot>, node: NodeId) -> Slot {
        let list = self.make(Shape::List);
        items.into_iter().for_each(|item| self.build(list, Name::ANY, item, node));
        list
    }

    fn load(&mut self, object: Slot, key: Key) -> Slot {
        let to = self.temporary();
        self.emit(Op::Load { to, object, key });
        to
    }

    /// Gives a new object a property.
    fn build(&mut self, object: Slot, name: Name, value: Slot, node: NodeId) {
        let effect = self.effect(Write::Builds, node);
        self.emit(Op::Store { object, name, value, effect });
    }

    fn place(&self, node: NodeId) -> Place {
        Place { module: self.module, span: self.code.span(node) }
    }

    fn effect(&self, write: Write, node: NodeId) -> Effect {
        let guard = self.scope.guard.filter(|_| write != Write::Builds);
        Effect { write, guard, place: self.place(node) }
    }

    fn variable(&mut self, symbol: SymbolId) -> Slot {
        if let Some(slot) = self.variables.get(&symbol) {
            return *slot;
        }
        let scoping = self.code.semantic.scoping();
        let name = self.program.name(scoping.symbol_name(symbol));
        let is_at_top = scoping.symbol_scope_id(symbol) == scoping.root_scope_id();
        let slot = if is_at_top && matches!(self.linking, Linking::Script) {
            Slot::Global(name)
        } else {
            let mut around = self.code.functions(self.code.declaration(symbol));
            let owner = around.find_map(|node| self.owners.get(&node).copied()).unwrap_or(self.top);
            let index = self.local_of(owner);
            self.program.functions[owner].variables.push((index, name));
            Slot::Local(owner, index)
        };
        self.variables.insert(symbol, slot);
        slot
    }

    /// The variable that a name declares or refers to.
    fn named(&mut self, node: NodeId) -> Slot {
        match (self.code.kind(node), self.code.symbol(node)) {
            (AstKind::BindingIdentifier(name), _) => self.variable(name.symbol_id()),
            (_, Some(symbol)) => self.variable(symbol),
            _ => Slot::Global(self.program.name(self.code.text(node))),
        }
    }

    /// The model in `built-ins.js` of what an expression stands for.
    fn model(&self, node: NodeId) -> Option<Slot> {
        let name = self.program.known_name(&self.code.global(node)?)?;
        let mut models = self.program.modules[BUILT_INS].exports.iter();
        models.any(|(modelled, _)| *modelled == name).then_some(Slot::Import(BUILT_INS, name))
    }

    /// Lowers code that only runs if `test` says so.
    fn guarded<T>(&mut self, test: Slot, lower: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.scope.guard;
        self.scope.guard = Some(self.derived(outer.into_iter().chain([test])));
        let lowered = lower(self);
        self.scope.guard = outer;
        lowered
    }

    fn branches<T, U>(
        &mut self,
        test: Slot,
        one: impl FnOnce(&mut Self) -> T,
        other: impl FnOnce(&mut Self) -> U,
    ) -> (T, U) {
        self.emit(Op::Fork);
        let one = self.guarded(test, one);
        self.emit(Op::Otherwise);
        let other = self.guarded(test, other);
        self.emit(Op::Join);
        (one, other)
    }
}
