//! Imports and exports.

use oxc_ast::AstKind;
use oxc_ast::ast::{Declaration, ImportDeclarationSpecifier as Specifier};
use oxc_semantic::NodeId;

use super::{Linking, Lowering};
use crate::lint::flow::program::{ModuleId, Name, Op, Shape, Slot, Write};

impl<'a> Lowering<'_, 'a> {
    fn module_named(&self, specifier: &str) -> Option<ModuleId> {
        match self.linking {
            Linking::Module { imports, .. } => imports.get(specifier).copied(),
            Linking::Script => None,
        }
    }

    /// What `require` or `import()` gives for this argument.
    pub(super) fn required(&self, specifier: NodeId) -> Option<Slot> {
        let AstKind::StringLiteral(text) = self.code.kind(specifier) else { return None };
        self.module_named(text.value.as_str()).map(Slot::Exports)
    }

    /// An imported name is the other module's own variable, so that both see one reset.
    pub(super) fn import(&mut self, statement: NodeId) {
        let AstKind::ImportDeclaration(import) = self.code.kind(statement) else { return };
        let Some(module) = self.module_named(import.source.value.as_str()) else { return };
        for specifier in import.specifiers.iter().flatten() {
            let slot = match specifier {
                Specifier::ImportSpecifier(it) => {
                    Slot::Import(module, self.program.name(it.imported.name().as_str()))
                }
                Specifier::ImportDefaultSpecifier(_) => Slot::Import(module, Name::DEFAULT),
                Specifier::ImportNamespaceSpecifier(_) => Slot::Exports(module),
            };
            self.variables.insert(specifier.local().symbol_id(), slot);
        }
    }

    pub(super) fn lend(&mut self) {
        let Linking::Module { lent, .. } = self.linking else { return };
        let scoping = self.code.semantic.scoping();
        for symbol in scoping.iter_bindings_in(scoping.root_scope_id()) {
            let name = scoping.symbol_name(symbol);
            if lent.iter().any(|own| own == name) {
                let (to, from) = (Slot::Global(self.program.name(name)), self.variable(symbol));
                self.emit(Op::Copy { to, from });
            }
        }
    }

    pub(super) fn export(&mut self, node: NodeId) {
        match self.code.kind(node) {
            AstKind::ExportDeclaration(it) => {
                self.statement(it.declaration.node_id());
                let names = match &it.declaration {
                    Declaration::VariableDeclaration(it) => it
                        .declarations
                        .iter()
                        .flat_map(|it| it.id.get_binding_identifiers())
                        .collect(),
                    other => Vec::from_iter(other.id()),
                };
                for name in names {
                    let variable = self.variable(name.symbol_id());
                    self.export_as(name.name.as_str(), variable, node);
                }
            }
            AstKind::ExportNamedDeclaration(it) => {
                for specifier in &it.specifiers {
                    let variable = self.named(specifier.local.node_id());
                    self.slots.insert(specifier.local.node_id(), variable);
                    self.export_as(specifier.exported.name().as_str(), variable, node);
                }
            }
            AstKind::ExportDefaultDeclaration(it) => {
                let value = match it.declaration.as_expression() {
                    Some(expression) => self.expression(expression),
                    None => self.value(it.declaration.node_id()),
                };
                self.export_as("default", value, node);
            }
            AstKind::ExportFromDeclaration(it) => {
                let Some(module) = self.module_named(it.source.value.as_str()) else { return };
                for specifier in &it.specifiers {
                    let name = self.program.name(specifier.local.name().as_str());
                    let exported = specifier.exported.name();
                    self.export_as(exported.as_str(), Slot::Import(module, name), node);
                }
            }
            AstKind::ExportAllDeclaration(it) => {
                let Some(module) = self.module_named(it.source.value.as_str()) else { return };
                match &it.exported {
                    Some(name) => self.export_as(name.name().as_str(), Slot::Exports(module), node),
                    None => self.program.modules[self.module].passes_on.push(module),
                }
            }
            AstKind::TSExportAssignment(it) => {
                let from = self.expression(&it.expression);
                self.emit(Op::Copy { to: Slot::Exports(self.module), from });
            }
            AstKind::TSNamespaceDeclaration(it) => {
                let namespace = self.make(Shape::Record);
                self.bind(it.id.node_id(), namespace, Write::Builds);
                let outer = self.scope.namespace.replace(namespace);
                self.statement(it.body.node_id());
                self.scope.namespace = outer;
            }
            AstKind::TSModuleBlock(it) => self.statements(&it.body),
            _ => {}
        }
    }

    fn export_as(&mut self, name: &str, slot: Slot, node: NodeId) {
        let name = self.program.name(name);
        match self.scope.namespace {
            Some(namespace) => self.build(namespace, name, slot, node),
            None => self.program.modules[self.module].exports.push((name, slot)),
        }
    }
}
