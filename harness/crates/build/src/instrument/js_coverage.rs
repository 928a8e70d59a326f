//! Counts how often each part of a JavaScript bundle runs.
//!
//! Each call of the instrumented bundle sets `__samerun.counters` to a fresh `Uint8Array`, whose
//! length is a multiple of 64. A counter stops at 255.

use std::collections::BTreeMap;

use oxc_ast::AstKind;
use oxc_ast::ast::{
    ArrowFunctionExpression, AssignmentExpression, BlockStatement, CatchClause, ClassElement,
    ConditionalExpression, DoWhileStatement, Expression, ForInStatement, ForOfStatement,
    ForStatement, FunctionBody, IfStatement, LogicalExpression, Statement, SwitchCase,
    WhileStatement,
};
use oxc_ast_visit::{Visit, walk};
use oxc_semantic::Semantic;
use oxc_span::{GetSpan, SourceType, Span};

use crate::error::{Error, Result, Source};
use crate::syntax::{self, Edits, Lines, range};

const COUNTERS: &str = "__samerun$hits";

/// With `only`, statements that touch none of those lines are left as they are.
pub fn instrument(code: &str, only: Option<&[u32]>) -> Result<String> {
    syntax::analyse(bundle_source(code), SourceType::script(), |semantic| {
        let Coverage { mut edits, counters, factory_start, .. } = plan(semantic, only);
        let start =
            factory_start.ok_or_else(|| Error::Storage("the bundle is not a function".into()))?;
        let bytes =
            format!("__samerun.counters = new Uint8Array({})", counters.next_multiple_of(64));
        edits
            .append(start, format!(";const {COUNTERS} = new Uint8ClampedArray(({bytes}).buffer);"));
        if only.is_some() {
            announce_private_fields(semantic, &mut edits);
        }
        Ok(edits.apply(code))
    })
}

/// A running script has no way to ask for a class's private fields.
fn announce_private_fields(semantic: &Semantic<'_>, edits: &mut Edits) {
    for class in semantic.nodes().iter().filter_map(|node| node.kind().as_class_body()) {
        let name = |element: &ClassElement<'_>| match element {
            ClassElement::PropertyDefinition(field)
                if !field.r#static
                    && !field.value.as_ref().is_some_and(Expression::is_function) =>
            {
                Some(format!("#{}", field.key.private_name()?))
            }
            _ => None,
        };
        let names: Vec<String> = class.body.iter().filter_map(name).collect();
        if !names.is_empty() {
            let names = serde_json::json!(names);
            edits.append(
                class.span.start + 1,
                format!("static {{ __samerun.notePrivateFields(this, {names}); }}"),
            );
        }
    }
}

pub(super) fn bundle_source(code: &str) -> Source<'_> {
    Source { name: "the bundle", text: code }
}

pub(super) fn plan<'c>(semantic: &'c Semantic<'_>, only: Option<&'c [u32]>) -> Coverage<'c> {
    let code = semantic.source_text();
    let mut coverage = Coverage {
        code,
        only,
        lines: Lines::new(code),
        edits: Edits::default(),
        counters: 0,
        guard: None,
        guards: BTreeMap::new(),
        entries: BTreeMap::new(),
        jumps: 0,
        factory_start: None,
    };
    coverage.visit_program(semantic.nodes().program());
    coverage
}

pub(super) struct Coverage<'c> {
    code: &'c str,
    only: Option<&'c [u32]>,
    pub lines: Lines,
    edits: Edits,
    counters: usize,
    /// The counter that guards the code being visited.
    guard: Option<usize>,
    /// Where `only` is given: for each offset at which code starts, the counter that rises when it runs.
    pub guards: BTreeMap<u32, usize>,
    /// The counter of each function's entry, by the start of its body.
    pub entries: BTreeMap<u32, usize>,
    /// The `return`, `break`, `continue` and `throw` statements seen so far in this function.
    jumps: usize,
    /// Where the statements of the outermost function start.
    factory_start: Option<u32>,
}

impl Coverage<'_> {
    /// Makes a new counter the guard, and gives the expression that raises it.
    fn count(&mut self) -> String {
        self.guard = Some(self.counters);
        self.counters += 1;
        format!("++{COUNTERS}[{}]", self.counters - 1)
    }

    fn count_at(&mut self, offset: u32) {
        let count = self.count();
        self.edits.insert(offset, format!(";{count};"));
    }

    fn restoring_guard(&mut self, visit: impl FnOnce(&mut Self)) {
        let outer = self.guard;
        visit(self);
        self.guard = outer;
    }

    fn arm(&mut self, statement: &Statement<'_>) {
        self.restoring_guard(|coverage| {
            let count = coverage.count();
            coverage.edits.wrap(statement.span(), format!("{{{count};"), "}");
            coverage.visit_statement(statement);
        });
    }

    fn operand(&mut self, expression: &Expression<'_>) {
        self.restoring_guard(|coverage| {
            let count = coverage.count();
            coverage.edits.wrap(expression.span(), format!("({count},"), ")");
            coverage.visit_expression(expression);
        });
    }

    fn branch(&mut self, branch: &IfStatement<'_>, needs_else: bool) {
        self.note(branch.span);
        if branch.alternate.is_none() && needs_else {
            self.restoring_guard(|coverage| {
                let count = coverage.count();
                coverage.edits.append(branch.span.end, format!("else {count};"));
            });
        }
        self.visit_expression(&branch.test);
        self.arm(&branch.consequent);
        branch.alternate.iter().for_each(|alternate| self.arm(alternate));
    }

    fn sequence(&mut self, statements: &[Statement<'_>]) {
        let mut may_have_left = false;
        for (index, statement) in statements.iter().enumerate() {
            if self.is_left_out(statement.span()) {
                continue;
            }
            // A declared function is there whether or not control gets this far.
            if matches!(statement, Statement::FunctionDeclaration(_) | Statement::EmptyStatement(_))
            {
                self.visit_statement(statement);
                continue;
            }
            if may_have_left {
                self.count_at(statement.span().start);
            }
            let jumps_before = self.jumps;
            match statement {
                // The counter of the next statement serves as that of the `else`.
                Statement::IfStatement(branch) if ends_in_jump(&branch.consequent) => {
                    self.branch(branch, index + 1 == statements.len());
                }
                _ => self.visit_statement(statement),
            }
            may_have_left = self.jumps > jumps_before;
        }
    }

    fn note(&mut self, span: Span) {
        if let Some(guard) = self.guard.filter(|_| self.only.is_some()) {
            self.guards.entry(span.start).or_insert(guard);
        }
    }

    fn is_left_out(&self, span: Span) -> bool {
        self.only.is_some_and(|only| {
            let next = only.partition_point(|&line| line < self.lines.line(span.start));
            only.get(next).is_none_or(|&line| line > self.lines.line(span.end))
        })
    }
}

fn is_jump(statement: &Statement<'_>) -> bool {
    matches!(
        statement,
        Statement::ReturnStatement(_)
            | Statement::BreakStatement(_)
            | Statement::ContinueStatement(_)
            | Statement::ThrowStatement(_)
    )
}

fn ends_in_jump(statement: &Statement<'_>) -> bool {
    match statement {
        Statement::BlockStatement(block) => block.body.last().is_some_and(is_jump),
        _ => is_jump(statement),
    }
}

impl<'a> Visit<'a> for Coverage<'_> {
    fn enter_node(&mut self, node: AstKind<'a>) {
        self.note(node.span());
    }

    fn visit_statement(&mut self, statement: &Statement<'a>) {
        self.jumps += usize::from(is_jump(statement));
        let may_lack_semicolon = is_jump(statement)
            || matches!(
                statement,
                Statement::ExpressionStatement(_) | Statement::VariableDeclaration(_)
            );
        // Once it ends in an added parenthesis, it could run on into the next line.
        if may_lack_semicolon && !self.code[range(statement.span())].ends_with(';') {
            self.edits.append(statement.span().end, ";");
        }
        walk::walk_statement(self, statement);
    }

    fn visit_function_body(&mut self, body: &FunctionBody<'a>) {
        let start = body.directives.last().map_or(body.span.start + 1, |last| last.span.end);
        self.factory_start.get_or_insert(start);
        self.entries.insert(body.span.start, self.counters);
        let outer_jumps = self.jumps;
        self.restoring_guard(|coverage| {
            coverage.count_at(start);
            coverage.sequence(&body.statements);
        });
        self.jumps = outer_jumps;
    }

    fn visit_arrow_function_expression(&mut self, arrow: &ArrowFunctionExpression<'a>) {
        match arrow.body.as_expression() {
            // The linker's readers of variables are of this form, and say nothing of the game.
            None | Some(Expression::Identifier(_)) => {
                walk::walk_arrow_function_expression(self, arrow);
            }
            Some(body) => {
                self.visit_formal_parameters(&arrow.params);
                self.entries.insert(body.span().start, self.counters);
                self.operand(body);
            }
        }
    }

    fn visit_block_statement(&mut self, block: &BlockStatement<'a>) {
        self.restoring_guard(|coverage| coverage.sequence(&block.body));
    }

    fn visit_if_statement(&mut self, branch: &IfStatement<'a>) {
        self.branch(branch, true);
    }

    fn visit_switch_case(&mut self, case: &SwitchCase<'a>) {
        self.restoring_guard(|coverage| {
            let count = format!("{};", coverage.count());
            match case.consequent.first() {
                Some(first) => coverage.edits.insert(first.span().start, count),
                None => coverage.edits.append(case.span.end, count),
            }
            case.test.iter().for_each(|test| coverage.visit_expression(test));
            coverage.sequence(&case.consequent);
        });
    }

    fn visit_catch_clause(&mut self, clause: &CatchClause<'a>) {
        self.restoring_guard(|coverage| {
            coverage.count_at(clause.body.span.start + 1);
            walk::walk_catch_clause(coverage, clause);
        });
    }

    fn visit_conditional_expression(&mut self, choice: &ConditionalExpression<'a>) {
        self.visit_expression(&choice.test);
        self.operand(&choice.consequent);
        self.operand(&choice.alternate);
    }

    fn visit_logical_expression(&mut self, logical: &LogicalExpression<'a>) {
        self.visit_expression(&logical.left);
        self.operand(&logical.right);
    }

    fn visit_assignment_expression(&mut self, assignment: &AssignmentExpression<'a>) {
        // Behind a comma, a function would not take the variable's name.
        if assignment.operator.is_logical() && !assignment.right.is_anonymous_function_definition()
        {
            self.visit_assignment_target(&assignment.left);
            self.operand(&assignment.right);
        } else {
            walk::walk_assignment_expression(self, assignment);
        }
    }

    fn visit_while_statement(&mut self, repeat: &WhileStatement<'a>) {
        self.visit_expression(&repeat.test);
        self.arm(&repeat.body);
    }

    fn visit_do_while_statement(&mut self, repeat: &DoWhileStatement<'a>) {
        self.note(repeat.span);
        self.arm(&repeat.body);
        self.visit_expression(&repeat.test);
    }

    fn visit_for_statement(&mut self, repeat: &ForStatement<'a>) {
        self.note(repeat.span);
        repeat.init.iter().for_each(|init| self.visit_for_statement_init(init));
        repeat.test.iter().chain(&repeat.update).for_each(|part| self.visit_expression(part));
        self.arm(&repeat.body);
    }

    fn visit_for_in_statement(&mut self, repeat: &ForInStatement<'a>) {
        self.visit_for_statement_left(&repeat.left);
        self.visit_expression(&repeat.right);
        self.arm(&repeat.body);
    }

    fn visit_for_of_statement(&mut self, repeat: &ForOfStatement<'a>) {
        self.visit_for_statement_left(&repeat.left);
        self.visit_expression(&repeat.right);
        self.arm(&repeat.body);
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use rquickjs::{CatchResultExt, Context, Runtime};

    use super::*;

    const BUNDLE: &str = "(() => { 'use strict';
return (n) => {
  let log = [], i = 0
  if (n === 1)
    return 'early'
  if (n === 2) if (n > 5) log.push('never'); else log.push('dangling')
  if (n === 3) log.push('three')
  switch (n) { case 4: case 5: log.push('falls'); break; default: }
  outer: for (let a = 0; a < (n === 6 ? 300 : 1); a++) for (const b of [1]) continue outer
  n === 7 && i++
  [log].forEach((list) => ({ i }))
  try { if (n === 8) throw 1 } catch {
    log.push('caught')
  }
  let late = n === 9 ? null : 1, named
  late ??= 2; named ||= () => {}
  do i++; while (i < 3)
  return log + i + late + named.name + (function () { 'use strict'
    return this })()
} })";

    /// The result for `n`, and the counters after it.
    fn run(code: &str, n: u32) -> (String, Vec<u8>) {
        let runtime = Runtime::new().unwrap();
        Context::full(&runtime).unwrap().with(|js| {
            let script =
                format!("globalThis.__samerun = {{ counters: [] }}; (0, eval)({code:?})()({n})");
            let result = js.eval(script).catch(&js).unwrap();
            (result, js.eval("[...__samerun.counters]").unwrap())
        })
    }

    #[test]
    fn results_and_lines_stay_and_every_path_counts_differently() {
        let covered = instrument(BUNDLE, None).unwrap();
        assert_eq!(covered.lines().count(), BUNDLE.lines().count());
        let mut profiles = BTreeSet::new();
        for n in 0..10 {
            let (result, counters) = run(&covered, n);
            assert_eq!(result, run(BUNDLE, n).0, "for {n}");
            assert_eq!(counters.len() % 64, 0);
            assert_eq!(counters.contains(&255), n == 6, "a counter stops at 255");
            assert!(profiles.insert(counters), "{n} counts like an earlier path");
        }
    }

    #[test]
    fn guards_give_the_lines_that_did_not_run() {
        let all: Vec<u32> = (1..=BUNDLE.lines().count() as u32).collect();
        let firsts = syntax::analyse(bundle_source(BUNDLE), SourceType::script(), |semantic| {
            let coverage = plan(semantic, Some(&all));
            Ok(BTreeMap::from_iter(
                coverage
                    .guards
                    .iter()
                    .rev()
                    .map(|(&at, &counter)| (coverage.lines.line(at), counter)),
            ))
        })
        .unwrap();
        let unreached = |n| {
            let counters = run(&instrument(BUNDLE, Some(&all)).unwrap(), n).1;
            Vec::from_iter(
                firsts
                    .iter()
                    .filter(|(_, counter)| counters[**counter] == 0)
                    .map(|(line, _)| *line),
            )
        };
        assert_eq!(unreached(0), [5, 13]);
        assert_eq!(unreached(8), [5]);
        assert_eq!(unreached(1), [6, 7, 8, 9, 10, 11, 12, 13, 15, 16, 17, 18, 19]);
    }
}
