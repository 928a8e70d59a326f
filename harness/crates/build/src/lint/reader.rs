//! Reads a game's own files, and all that they import, into one program.

use std::collections::{HashMap, VecDeque};
use std::path::{Path, PathBuf};

use oxc_span::SourceType;

use super::Linted;
use super::code::{LintedFile, request};
use super::flow::{self, Content, Linking, ModuleId, Program};
use super::rules::TIMERS;
use super::scan::Scan;
use crate::build::CodeKind;
use crate::error::{Error, Result, Source};
use crate::files;
use crate::project::{Game, Project};
use crate::syntax::{self, range};

pub struct Reader<'r> {
    pub program: Program,
    /// The names that a page's expressions may take from the top level of a module.
    pub sought: Vec<String>,
    project: &'r Project,
    linted: &'r mut Linted,
    /// The built-ins that samerun makes repeatable for this game.
    steadied: Vec<&'static str>,
    files: HashMap<PathBuf, ModuleId>,
    packages: HashMap<String, ModuleId>,
    unread: VecDeque<(PathBuf, ModuleId, SourceType)>,
    scans: Vec<(ModuleId, Scan)>,
}

impl<'r> Reader<'r> {
    pub fn new(project: &'r Project, game: &Game, linted: &'r mut Linted) -> Result<Self> {
        let has_frames = game.sources.page.is_some() || game.sources.dom;
        let timers = TIMERS.into_iter().filter(|_| has_frames);
        let random = game.sources.seed_random.as_ref().map(|_| "Math.random");
        Ok(Self {
            program: Program::new()?,
            sought: Vec::new(),
            project,
            linted,
            steadied: timers.chain(random).collect(),
            files: HashMap::new(),
            packages: HashMap::new(),
            unread: VecDeque::new(),
            scans: Vec::new(),
        })
    }

    /// Adds a module, which `finish` reads.
    pub fn file(&mut self, path: &Path) -> Result<ModuleId> {
        let path = files::canonical(path).map_err(Error::file(path))?;
        if let Some(module) = self.files.get(&path) {
            return Ok(*module);
        }
        let name = self.project.relative(&path);
        let module = match SourceType::from_path(&path) {
            Err(_) => self.program.add_module(Content::Data),
            Ok(_) if files::is_library(&name) => self.package(&name),
            Ok(language) => {
                let module = self.program.add_module(Content::Library);
                self.unread.push_back((path.clone(), module, language));
                module
            }
        };
        self.files.insert(path, module);
        Ok(module)
    }

    pub fn package(&mut self, name: &str) -> ModuleId {
        self.linted.packages.insert(name.into());
        let module = self.packages.entry(name.into());
        *module.or_insert_with(|| self.program.add_module(Content::Library))
    }

    /// Reads code of a page that nothing can import.
    pub fn script(&mut self, path: &Path, text: &str, kind: CodeKind) -> Result<()> {
        let language = match kind {
            CodeKind::Module => SourceType::mjs(),
            CodeKind::Classic => SourceType::script(),
            // It may `return`.
            CodeKind::Handler => SourceType::cjs(),
        };
        let module = self.program.add_module(Content::Library);
        self.read(path, text, module, language, kind == CodeKind::Module)
    }

    pub fn finish(mut self) -> Result<(Program, Vec<(ModuleId, Scan)>)> {
        while let Some((path, module, language)) = self.unread.pop_front() {
            let language = language.with_jsx(language.is_jsx() || language.is_javascript());
            self.read(&path, &syntax::read(&path)?, module, language, true)?;
        }
        Ok((self.program, self.scans))
    }

    fn read(
        &mut self,
        path: &Path,
        text: &str,
        module: ModuleId,
        language: SourceType,
        is_module: bool,
    ) -> Result<()> {
        let name = self.project.relative(path);
        let source = Source { name: &name, text };
        let scan = syntax::analyse(source, language, |semantic| {
            let mut imports = HashMap::new();
            let requests = semantic.nodes().iter().filter_map(|it| request(it.kind()));
            for (specifier, span) in requests.filter(|_| is_module) {
                let imported = if !syntax::is_relative(specifier) {
                    self.package(specifier)
                } else if let Some(imported) = syntax::resolve(path, specifier) {
                    self.file(&imported)?
                } else if path.with_file_name(specifier).is_dir() {
                    self.package(specifier)
                } else if syntax::resolve(path, &format!("{specifier}.d")).is_some() {
                    continue;
                } else {
                    let message = format!("there is no file `{specifier}`");
                    return Err(source.mistake(range(span), message));
                };
                imports.insert(specifier.to_owned(), imported);
            }
            let linking = match is_module {
                true => Linking::Module { imports: &imports, lent: &self.sought },
                false => Linking::Script,
            };
            let code = LintedFile::new(semantic);
            let slots = flow::lower(&mut self.program, &code, module, linking);
            Scan::new(source, &code, &slots, &self.steadied)
        })?;
        self.scans.push((module, scan));
        self.linted.files.insert(name);
        Ok(())
    }
}
