//! Statements, and what decides that each one runs.

use oxc_ast::AstKind;
use oxc_ast::ast::{Expression, Statement, SwitchStatement, TryStatement};
use oxc_semantic::NodeId;

use super::{Jump, Lowering};
use crate::lint::code::id;
use crate::lint::flow::program::{Key, Op, Slot, Write};

/// The global that carries a value from a `throw` to a `catch`. No program can spell it.
const THROWN: &str = "what is thrown";

impl<'a> Lowering<'_, 'a> {
    pub(super) fn statements(&mut self, statements: &[Statement<'a>]) {
        let outer = self.scope.guard;
        for statement in statements {
            let earlier = self.scope.jumps.len();
            self.statement(statement.node_id());
            let jumps: Vec<Slot> = self.scope.jumps[earlier..].iter().map(|jump| jump.1).collect();
            if !jumps.is_empty() {
                self.scope.guard = Some(self.derived(jumps.into_iter().chain(self.scope.guard)));
            }
        }
        self.scope.guard = outer;
    }

    pub(super) fn statement(&mut self, node: NodeId) {
        match self.code.kind(node) {
            AstKind::ExpressionStatement(it) => drop(self.expression(&it.expression)),
            AstKind::BlockStatement(it) => self.statements(&it.body),
            AstKind::LabeledStatement(it) => self.statement(it.body.node_id()),
            AstKind::WithStatement(it) => self.statement(it.body.node_id()),
            AstKind::Function(it) if it.body.is_some() => drop(self.function(node)),
            AstKind::Class(it) if !it.declare => drop(self.class(it, node)),
            AstKind::VariableDeclaration(it) => {
                for declarator in &it.declarations {
                    let value = match &declarator.init {
                        Some(value) => self.expression(value),
                        None => self.temporary(),
                    };
                    self.bind(declarator.id.node_id(), value, Write::Replaces);
                }
            }
            AstKind::IfStatement(it) => {
                let (test, missing) = (self.expression(&it.test), self.found_missing(&it.test));
                let then = |this: &mut Self| {
                    let outer = this.scope.missing;
                    this.scope.missing =
                        missing.map(|place| (place, it.consequent.node_id())).or(outer);
                    this.statement(it.consequent.node_id());
                    this.scope.missing = outer;
                };
                let otherwise = it.alternate.as_ref().map(Statement::node_id);
                self.branches(test, then, |this| otherwise.map(|node| this.statement(node)));
            }
            AstKind::SwitchStatement(it) => self.switch(it),
            AstKind::TryStatement(it) => self.attempt(it),
            AstKind::WhileStatement(it) => {
                let drains = self.drains(&it.test, &it.body);
                let outer = std::mem::replace(&mut self.scope.drains, drains);
                self.repeat(Some(&it.test), &it.body, None);
                self.scope.drains = outer;
            }
            AstKind::DoWhileStatement(it) => self.repeat(None, &it.body, Some(&it.test)),
            AstKind::ForStatement(it) => {
                match it.init.as_ref().map(|init| (init.as_expression(), init.node_id())) {
                    Some((Some(expression), _)) => drop(self.expression(expression)),
                    Some((None, declaration)) => self.statement(declaration),
                    None => {}
                }
                self.repeat(it.test.as_ref(), &it.body, it.update.as_ref());
            }
            AstKind::ForOfStatement(it) => {
                self.for_each(it.left.node_id(), &it.right, Key::Items, &it.body);
            }
            AstKind::ForInStatement(it) => {
                self.for_each(it.left.node_id(), &it.right, Key::Count, &it.body);
            }
            AstKind::ReturnStatement(it) => {
                let value = it.argument.as_ref().map(|value| self.expression(value));
                let value = value.unwrap_or_else(|| self.temporary());
                self.give(value);
                self.emit(Op::Return);
                self.jump(Jump::Far);
            }
            AstKind::ThrowStatement(it) => {
                let (value, variable) = (self.expression(&it.argument), self.thrown());
                self.emit(Op::Assign { variable, value, effect: self.effect(Write::Caches, node) });
                self.jump(Jump::Far);
            }
            AstKind::BreakStatement(it) if it.label.is_none() => self.jump(Jump::Break),
            AstKind::ContinueStatement(it) if it.label.is_none() => self.jump(Jump::Continue),
            AstKind::BreakStatement(_) | AstKind::ContinueStatement(_) => self.jump(Jump::Far),
            _ => self.export(node),
        }
    }

    fn jump(&mut self, jump: Jump) {
        self.scope.jumps.extend(self.scope.guard.map(|guard| (jump, guard)));
    }

    /// Forgets the jumps since `earlier` that land here.
    fn land(&mut self, earlier: usize, landing: &[Jump]) {
        let inner = self.scope.jumps.split_off(earlier);
        self.scope.jumps.extend(inner.into_iter().filter(|(jump, _)| !landing.contains(jump)));
    }

    fn thrown(&mut self) -> Slot {
        let name = self.program.name(THROWN);
        self.program.defined.insert(name);
        Slot::Global(name)
    }

    /// The `a` of `!a`, `a == null` or `a === undefined`.
    fn found_missing(&self, test: &Expression<'a>) -> Option<&'a str> {
        let place = match self.code.kind(id(test)) {
            AstKind::UnaryExpression(it) if it.operator.is_not() => &it.argument,
            AstKind::BinaryExpression(it)
                if it.operator.as_str().starts_with("==") && it.right.is_null_or_undefined() =>
            {
                &it.left
            }
            _ => return None,
        };
        Some(self.code.text(id(place)))
    }

    /// Whether a loop has the form of `while (list.length > 0) list.pop()`.
    fn drains(&self, test: &Expression<'a>, body: &Statement<'a>) -> bool {
        let length = match self.code.kind(id(test)) {
            AstKind::BinaryExpression(it) if it.right.is_number_0() => id(&it.left),
            _ => id(test),
        };
        matches!(self.code.member(length), Some((_, Some("length"))))
            && !matches!(body, Statement::BlockStatement(block) if block.body.len() > 1)
    }

    /// A loop that evaluates `before` and `after` around each round.
    fn repeat(
        &mut self,
        before: Option<&Expression<'a>>,
        body: &Statement<'a>,
        after: Option<&Expression<'a>>,
    ) {
        let goes_on = self.temporary();
        self.looped(goes_on, |this| {
            let before = before.map(|test| this.expression(test));
            this.statement(body.node_id());
            let after = after.map(|test| this.expression(test));
            before
                .or(after)
                .into_iter()
                .for_each(|from| this.emit(Op::Derive { to: goes_on, from }));
        });
    }

    fn for_each(&mut self, left: NodeId, right: &Expression<'a>, key: Key, body: &Statement<'a>) {
        let collection = self.expression(right);
        let (item, count) = (self.load(collection, key), self.load(collection, Key::Count));
        let target = match self.code.kind(left) {
            AstKind::VariableDeclaration(it) => it.declarations.first().map(|it| it.id.node_id()),
            _ => Some(left),
        };
        self.looped(count, |this| {
            target.into_iter().for_each(|target| this.bind(target, item, Write::Replaces));
            this.statement(body.node_id());
        });
    }

    fn looped(&mut self, goes_on: Slot, round: impl FnOnce(&mut Self)) {
        let earlier = self.scope.jumps.len();
        let outer = std::mem::replace(&mut self.scope.repeats, true);
        self.guarded(goes_on, round);
        self.scope.repeats = outer;
        self.land(earlier, &[Jump::Continue]);
        let jumps = self.scope.jumps[earlier..].to_vec();
        for (_, from) in jumps {
            self.emit(Op::Derive { to: goes_on, from });
        }
        self.land(earlier, &[Jump::Break]);
    }

    fn switch(&mut self, switch: &SwitchStatement<'a>) {
        let earlier = self.scope.jumps.len();
        let tests = switch.cases.iter().filter_map(|case| case.test.as_ref());
        let tests = std::iter::once(&switch.discriminant).chain(tests);
        let tests: Vec<Slot> = tests.map(|test| self.expression(test)).collect();
        let choice = self.derived(tests);
        let cases = switch.cases.iter().filter(|case| !case.consequent.is_empty());
        // With a `default`, the last case is what runs if no other does.
        let is_total = switch.cases.iter().any(|case| case.test.is_none());
        let forks = cases.clone().count().saturating_sub(is_total.into());
        for (index, case) in cases.enumerate() {
            (index < forks).then(|| self.emit(Op::Fork));
            self.guarded(choice, |this| this.statements(&case.consequent));
            (index < forks).then(|| self.emit(Op::Otherwise));
        }
        (0..forks).for_each(|_| self.emit(Op::Join));
        self.land(earlier, &[Jump::Break]);
    }

    fn attempt(&mut self, attempt: &TryStatement<'a>) {
        let thrown = self.thrown();
        self.guarded(thrown, |this| this.statements(&attempt.block.body));
        if let Some(handler) = &attempt.handler {
            let catch = |this: &mut Self| {
                if let Some(parameter) = &handler.param {
                    this.bind(parameter.pattern.node_id(), thrown, Write::Builds);
                }
                this.statements(&handler.body.body);
            };
            self.branches(thrown, catch, |_| ());
        }
        attempt.finalizer.iter().for_each(|block| self.statements(&block.body));
    }
}
