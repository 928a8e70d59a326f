//! What one ES module imports and exports, and the edits that make its text a function's body.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use oxc_ast::AstKind;
use oxc_ast::ast::{
    ExportDefaultDeclaration, ExportDefaultDeclarationKind, Expression, ImportDeclaration,
    ImportDeclarationSpecifier, ModuleDeclaration, Statement, StringLiteral,
};
use oxc_semantic::{AstNode, Semantic, SymbolId};
use oxc_span::{GetSpan, SourceType, Span};

use super::{RESERVED, quoted};
use crate::error::{Error, Result, Source};
use crate::event::Place;
use crate::syntax::{self, Edits, range};

#[derive(Debug, Default)]
pub struct EsModule {
    /// Relative to the project.
    pub file: String,
    /// The query and fragment of the URL that it was imported by.
    pub suffix: String,
    pub text: String,
    /// The files that it names, in order.
    pub requests: Vec<(String, Span)>,
    /// The literal paths of its `import()` calls, each with the whole call.
    pub lazy_requests: Vec<(String, Span)>,
    pub imports: Vec<Import>,
    pub exports: BTreeMap<String, Export>,
    /// The requests of `export *`.
    pub stars: Vec<usize>,
    pub edits: Edits,
    pub anonymous_default: Option<AnonymousDefault>,
    pub awaits: bool,
    pub reads_meta: bool,
    /// The first thing in it that takes a bundler.
    pub needs_bundler: Option<&'static str>,
    /// Whether it has more of that than a bundler's output does, which only tests for `require`.
    pub is_unbundled: bool,
    pub is_commonjs: bool,
    /// Whether it calls `require` or `import()` for one of Node's modules.
    pub names_node_modules: bool,
    /// Its variables, each with the offset of its declaration.
    pub top_level: Vec<(String, u32)>,
    /// Where each line comes from, if not from that line of `file`.
    pub places: Option<Vec<Option<Place>>>,
    /// Statements that run before its text.
    pub prologue: String,
}

/// Those that a compiler's glue loads where it finds itself on Node.
pub fn is_node_module(name: &str) -> bool {
    const NAMES: [&str; 8] =
        ["child_process", "crypto", "fs", "module", "path", "perf_hooks", "url", "worker_threads"];
    name.starts_with("node:") || NAMES.contains(&name.split('/').next().unwrap_or_default())
}

/// A default export that the language names `default`.
#[derive(Clone, Copy, Debug)]
pub enum AnonymousDefault {
    Hoisted,
    Expression(Span),
}

/// An export of a requested module or, with no name, its namespace.
#[derive(Clone, Debug)]
pub struct Foreign {
    pub request: usize,
    pub name: Option<String>,
    pub span: Span,
}

#[derive(Debug)]
pub struct Import {
    pub local: String,
    pub from: Foreign,
    pub uses: Vec<(Span, Use)>,
}

#[derive(Clone, Copy, Debug)]
pub enum Use {
    Plain,
    /// `{ name }`
    Shorthand,
    /// `new name()`, or `new name.member()`
    Constructed,
}

#[derive(Debug)]
pub enum Export {
    Local { name: String, reassigned: bool },
    Forwarded(Foreign),
}

impl EsModule {
    pub fn parse(file: String, text: String) -> Result<Self> {
        let source = Source { name: &file, text: &text };
        let read_as = |language| {
            syntax::analyse(source, language, |semantic| {
                ModuleReader {
                    source,
                    semantic,
                    module: Self::default(),
                    constructed: HashSet::new(),
                }
                .read()
            })
        };
        let module = read_as(SourceType::mjs()).or_else(|mistake| {
            let mut dialects = [SourceType::jsx(), SourceType::cjs()].into_iter().flat_map(read_as);
            dialects.find(|module| module.needs_bundler.is_some()).ok_or(mistake)
        })?;
        Ok(Self { file, text, ..module })
    }

    /// A JSON file, whose value is its default export.
    pub fn json(file: String, text: &str) -> Result<Self> {
        Source { name: &file, text }.json::<serde::de::IgnoredAny>(text)?;
        Self::parse(file, format!("export default JSON.parse({});", quoted(text)))
    }

    /// Whether it asks one of its requests for more than the default export.
    pub fn takes_names(&self, request: usize) -> bool {
        let forwarded = self.exports.values().filter_map(|export| match export {
            Export::Forwarded(from) => Some(from),
            Export::Local { .. } => None,
        });
        let mut taken = self.imports.iter().map(|import| &import.from).chain(forwarded);
        self.stars.contains(&request)
            || taken.any(|from| from.request == request && from.name.as_deref() != Some("default"))
    }

    /// The names that it takes from a module. A namespace has only a default, and any member that is named.
    pub fn names_taken_from(&self, specifier: &str) -> BTreeSet<&str> {
        let mut names = BTreeSet::from(["default"]);
        let is_from = |from: &Foreign| self.requests[from.request].0 == specifier;
        for import in self.imports.iter().filter(|import| is_from(&import.from)) {
            names.extend(import.from.name.as_deref());
            let uses = import.uses.iter().filter(|_| import.from.name.is_none());
            let members =
                uses.filter_map(|(span, _)| self.text[span.end as usize..].strip_prefix('.'));
            let ends_name = |own: char| !own.is_alphanumeric() && !"_$".contains(own);
            names.extend(members.filter_map(|rest| rest.split(ends_name).next()));
        }
        for export in self.exports.values() {
            if let Export::Forwarded(from) = export {
                names.extend(from.name.as_deref().filter(|_| is_from(from)));
            }
        }
        names
    }

    pub fn line_places(&self) -> Vec<Option<Place>> {
        let own = || super::Mapped::of_file(&self.file, 1, self.text.clone()).places;
        self.places.clone().unwrap_or_else(own)
    }

    /// Where the code at an offset comes from.
    pub fn place(&self, offset: u32) -> Option<Place> {
        let index = self.text[..offset as usize].matches('\n').count();
        match &self.places {
            Some(places) => places.get(index)?.clone(),
            None => Some(Place { file: self.file.clone(), line: index as u32 + 1 }),
        }
    }

    pub fn mistake(&self, span: Span, message: impl ToString) -> Error {
        Source { name: &self.file, text: &self.text }.mistake(range(span), message)
    }
}

struct ModuleReader<'r, 'a> {
    source: Source<'r>,
    semantic: &'r Semantic<'a>,
    module: EsModule,
    /// The offsets at which the callees of `new` start.
    constructed: HashSet<u32>,
}

impl<'a> ModuleReader<'_, 'a> {
    fn read(mut self) -> Result<EsModule> {
        let program = self.semantic.nodes().program();
        for node in self.semantic.nodes().iter() {
            self.node(node)?;
        }
        for declaration in program.body.iter().filter_map(Statement::as_module_declaration) {
            self.declaration(declaration)?;
        }
        let scoping = self.semantic.scoping();
        let is_own = |symbol: &SymbolId| !scoping.symbol_flags(*symbol).is_import();
        let variables = scoping.iter_bindings_in(scoping.root_scope_id()).filter(is_own);
        let placed = |own| (scoping.symbol_name(own).into(), scoping.symbol_span(own).start);
        self.module.top_level = variables.map(placed).collect();
        // An import may stand below the `export { }` that passes it on.
        let EsModule { imports, exports, .. } = &mut self.module;
        for export in exports.values_mut() {
            if let Export::Local { name, .. } = export
                && let Some(import) = imports.iter().find(|import| import.local == *name)
            {
                *export = Export::Forwarded(import.from.clone());
            }
        }
        Ok(self.module)
    }

    fn node(&mut self, node: &AstNode<'a>) -> Result<()> {
        let nodes = self.semantic.nodes();
        let at_top_level = || {
            !nodes.ancestor_kinds(node.id()).any(|outer| {
                matches!(outer, AstKind::Function(_) | AstKind::ArrowFunctionExpression(_))
            })
        };
        let (module, span) = (&mut self.module, node.span());
        let mut needs_bundler = |feature, is_unbundled| {
            module.needs_bundler.get_or_insert(feature);
            module.is_unbundled |= is_unbundled;
        };
        match node.kind() {
            AstKind::BindingIdentifier(binding) if binding.name.starts_with(RESERVED) => {
                let message = format!("names that start with `{RESERVED}` are reserved");
                return Err(self.source.mistake(range(span), message));
            }
            AstKind::IdentifierReference(name)
                if matches!(name.name.as_str(), "require" | "module" | "exports")
                    && !self.semantic.scoping().has_binding(name.reference_id()) =>
            {
                let call = nodes.parent_kind(node.id()).as_call_expression();
                let required = match call.and_then(|own| own.arguments.first()?.as_expression()) {
                    Some(Expression::StringLiteral(path)) => Some(is_node_module(&path.value)),
                    _ => None,
                };
                let is_commonjs =
                    !nodes.program().body.iter().any(Statement::is_module_declaration);
                if call.is_some() || is_commonjs {
                    needs_bundler("CommonJS", required == Some(false));
                }
                module.is_commonjs = is_commonjs;
                module.names_node_modules |= required == Some(true);
            }
            AstKind::JSXElement(_) | AstKind::JSXFragment(_) => needs_bundler("JSX", true),
            AstKind::Decorator(_) => needs_bundler("a decorator", true),
            AstKind::VariableDeclaration(variables) if variables.kind.is_using() => {
                needs_bundler("`using`", true);
            }
            AstKind::ImportExpression(import) => {
                match &import.source {
                    Expression::StringLiteral(path) => {
                        module.lazy_requests.push((path.value.to_string(), span));
                        module.names_node_modules |= is_node_module(&path.value);
                    }
                    // esbuild bundles every file that a template or a sum could name.
                    other => needs_bundler(
                        "`import()` with a computed path",
                        matches!(
                            other,
                            Expression::TemplateLiteral(_) | Expression::BinaryExpression(_)
                        ),
                    ),
                }
                let keyword = Span::sized(span.start, "import".len() as u32);
                module.edits.replace(keyword, format!("{RESERVED}$import"));
            }
            AstKind::ImportMeta(_) => {
                module.reads_meta = true;
                module.edits.replace(span, format!("{RESERVED}$meta"));
            }
            AstKind::Hashbang(_) => module.edits.replace(span, ""),
            AstKind::AwaitExpression(_) => module.awaits |= at_top_level(),
            AstKind::ForOfStatement(each) => module.awaits |= each.r#await && at_top_level(),
            AstKind::NewExpression(new) => _ = self.constructed.insert(new.callee.span().start),
            AstKind::StringLiteral(_) => {
                syntax::escape_separators(span, self.source.text, &mut module.edits)
            }
            _ => {}
        }
        Ok(())
    }

    fn declaration(&mut self, declaration: &ModuleDeclaration<'a>) -> Result<()> {
        let mut removed = declaration.span();
        match declaration {
            ModuleDeclaration::ImportDeclaration(import) => self.import(import)?,
            ModuleDeclaration::ExportDefaultDeclaration(export) => {
                self.export_default(export);
                return Ok(());
            }
            ModuleDeclaration::ExportDeclaration(export) => {
                let declared = export.declaration.span();
                let scoping = self.semantic.scoping();
                let names: Vec<_> = match &export.declaration {
                    oxc_ast::ast::Declaration::VariableDeclaration(variables) => {
                        (variables.declarations.iter())
                            .flat_map(|variable| variable.id.get_binding_identifiers())
                            .collect()
                    }
                    other => other.id().into_iter().collect(),
                };
                for symbol in names.iter().map(|name| name.symbol_id()) {
                    self.export_local(scoping.symbol_name(symbol), symbol);
                }
                removed.end = declared.start.max(removed.start);
            }
            ModuleDeclaration::ExportNamedDeclaration(export) => {
                for specifier in &export.specifiers {
                    let local = specifier.local.name();
                    match self.semantic.scoping().get_root_binding(local.as_str().into()) {
                        Some(symbol) => self.export_local(&specifier.exported.name(), symbol),
                        None => {
                            let message = format!("`{local}` is exported but never declared");
                            return Err(self.source.mistake(range(specifier.span), message));
                        }
                    }
                }
            }
            ModuleDeclaration::ExportFromDeclaration(export) => {
                let request = self.request(&export.source);
                for specifier in &export.specifiers {
                    let name = Some(specifier.local.name().to_string());
                    let from = Foreign { request, name, span: specifier.local.span() };
                    self.export(&specifier.exported.name(), Export::Forwarded(from));
                }
            }
            ModuleDeclaration::ExportAllDeclaration(export) => {
                let request = self.request(&export.source);
                let from = Foreign { request, name: None, span: export.span };
                match &export.exported {
                    Some(exported) => self.export(&exported.name(), Export::Forwarded(from)),
                    None => self.module.stars.push(request),
                }
            }
            ModuleDeclaration::TSExportAssignment(_)
            | ModuleDeclaration::TSNamespaceExportDeclaration(_) => {}
        }
        // The semicolon keeps the statements on either side from running together.
        self.module.edits.replace(removed, ";");
        Ok(())
    }

    fn import(&mut self, import: &ImportDeclaration<'a>) -> Result<()> {
        let request = self.request(&import.source);
        for specifier in import.specifiers.iter().flatten() {
            let name = match specifier {
                ImportDeclarationSpecifier::ImportSpecifier(named) => {
                    Some(named.imported.name().to_string())
                }
                ImportDeclarationSpecifier::ImportDefaultSpecifier(_) => Some("default".into()),
                ImportDeclarationSpecifier::ImportNamespaceSpecifier(_) => None,
            };
            let local = specifier.local();
            let mut uses = Vec::new();
            for reference in self.semantic.symbol_references(local.symbol_id()) {
                let span = self.semantic.reference_span(reference);
                if reference.is_write() {
                    let message = format!("`{}` is an import, and cannot be assigned", local.name);
                    return Err(self.source.mistake(range(span), message));
                }
                uses.push(match self.semantic.nodes().parent_kind(reference.node_id()) {
                    AstKind::ObjectProperty(field) if field.shorthand => (span, Use::Shorthand),
                    _ if self.constructed.contains(&span.start) => (span, Use::Constructed),
                    _ => (span, Use::Plain),
                });
            }
            let from = Foreign { request, name, span: specifier.span() };
            self.module.imports.push(Import { local: local.name.to_string(), from, uses });
        }
        Ok(())
    }

    fn export_default(&mut self, export: &ExportDefaultDeclaration<'a>) {
        let keywords = Span::new(export.span.start, export.declaration.span().start);
        let (declared, function) = match &export.declaration {
            ExportDefaultDeclarationKind::FunctionDeclaration(function) => {
                (function.id.as_ref(), Some(function))
            }
            ExportDefaultDeclarationKind::ClassDeclaration(class) => (class.id.as_ref(), None),
            _ => (None, None),
        };
        let edits = &mut self.module.edits;
        if let Some(declared) = declared {
            edits.replace(keywords, ";");
            return self.export_local("default", declared.symbol_id());
        }
        let name = format!("{RESERVED}$default");
        if let Some(function) = function {
            edits.replace(keywords, ";");
            edits.insert(function.params.span.start, format!(" {name}"));
            self.module.anonymous_default = Some(AnonymousDefault::Hoisted);
        } else {
            let value = export.declaration.as_expression();
            self.module.anonymous_default = value
                .is_none_or(Expression::is_anonymous_function_definition)
                .then(|| AnonymousDefault::Expression(export.declaration.span()));
            edits.replace(keywords, format!(";const {name} = "));
            edits.append(export.span.end, ";");
        }
        self.export("default", Export::Local { name, reassigned: false });
    }

    fn export_local(&mut self, exported: &str, symbol: SymbolId) {
        let scoping = self.semantic.scoping();
        let reassigned =
            scoping.symbol_is_mutated(symbol) || scoping.root_scope_flags().contains_direct_eval();
        self.export(
            exported,
            Export::Local { name: scoping.symbol_name(symbol).into(), reassigned },
        );
    }

    fn export(&mut self, exported: &str, export: Export) {
        self.module.exports.insert(exported.into(), export);
    }

    fn request(&mut self, specifier: &StringLiteral<'a>) -> usize {
        self.module.requests.push((specifier.value.to_string(), specifier.span));
        self.module.requests.len() - 1
    }
}
