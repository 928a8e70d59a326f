//! The hazards of a game with an adapter: its entry file, and all that it imports.

use std::collections::{HashMap, VecDeque};
use std::path::{Path, PathBuf};

use oxc_span::SourceType;

use super::code::{LintedFile, request};
use super::flow::{self, Content, Leak, Linking, ModuleId, Program};
use super::rules::Rule;
use super::scan::Scan;
use super::{Hazard, Linted};
use crate::error::{Error, Result, Source};
use crate::files;
use crate::project::{Game, Project};
use crate::syntax::{self, range};

pub fn hazards(
    project: &Project,
    game: &Game,
    entry: &Path,
    linted: &mut Linted,
) -> Result<Vec<Hazard>> {
    let mut reader = Reader {
        project,
        linted,
        program: Program::new()?,
        files: HashMap::new(),
        packages: HashMap::new(),
        unread: VecDeque::new(),
    };
    let adapter = reader.file(entry)?;
    let mut scans = Vec::new();
    while let Some((path, module, language)) = reader.unread.pop_front() {
        scans.push((module, project.relative(&path), reader.read(&path, module, language)?));
    }
    let reach = flow::of_adapter(&reader.program, adapter, &flow::ignored_paths(game));
    if reach.is_none() {
        linted.unfollowed.extend(scans.first().map(|(_, file, _)| file.clone()));
    }
    let mut hazards = Vec::new();
    for (module, file, scan) in &scans {
        let locate = |line| Some((file.clone(), line));
        hazards.extend(scan.hazards(reach.as_ref(), &locate));
        let leaks = reach.iter().flat_map(|reach| &reach.leaks);
        for Leak { name, place } in leaks.filter(|leak| leak.place.module == *module) {
            let message = format!(
                "`{name}` lives outside the game and changes during play, so one run can affect the next"
            );
            hazards.extend(scan.hazard(Rule::ModuleState, place.span, &message, &locate));
        }
    }
    Ok(hazards)
}

struct Reader<'r> {
    project: &'r Project,
    linted: &'r mut Linted,
    program: Program,
    files: HashMap<PathBuf, ModuleId>,
    packages: HashMap<String, ModuleId>,
    unread: VecDeque<(PathBuf, ModuleId, SourceType)>,
}

impl Reader<'_> {
    fn file(&mut self, path: &Path) -> Result<ModuleId> {
        let path = path.canonicalize().map_err(Error::file(path))?;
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
                self.linted.files.insert(name);
                module
            }
        };
        self.files.insert(path, module);
        Ok(module)
    }

    fn package(&mut self, name: &str) -> ModuleId {
        self.linted.packages.insert(name.into());
        let module = self.packages.entry(name.into());
        *module.or_insert_with(|| self.program.add_module(Content::Library))
    }

    fn read(&mut self, path: &Path, module: ModuleId, language: SourceType) -> Result<Scan> {
        let (name, text) = (self.project.relative(path), syntax::read(path)?);
        let source = Source { name: &name, text: &text };
        let language = language.with_jsx(language.is_jsx() || language.is_javascript());
        syntax::analyse(source, language, |semantic| {
            let mut imports = HashMap::new();
            for (specifier, span) in semantic.nodes().iter().filter_map(|it| request(it.kind())) {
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
            let code = LintedFile::new(semantic);
            let slots = flow::lower(&mut self.program, &code, module, Linking::Module(&imports));
            Scan::new(source, &code, &slots, &[])
        })
    }
}
