//! Builds a game in C or C++: natively, for wasm32, or as a program for another platform.

mod compiler;
mod objects;

use std::fs;
use std::path::{Path, PathBuf};

pub use compiler::{Compiler, GET_CC, GET_CLANG, GET_WASI_LIBC, GET_WASI_LIBCXX};
use samerun_sdk::sources::{C_HEADER, C_MATH_HEADER, C_RECORD_HEADER};

use self::compiler::Platform;
use self::objects::Unit;
use super::variant::{Detail, Hooks, Variant, approximate_functions};
use super::{keep_copy, keep_text, run_tool};
use crate::error::{Error, Result};
use crate::event::{Event, Listener};
use crate::project::{CSources, Project};
use crate::{files, parallel, sys};

/// wasm has no exceptions that clang's C++ can use, so a throw is left as a call that samerun refuses.
const THROWING: &str = "__cxa_allocate_exception\n__cxa_free_exception\n__cxa_throw\n__cxa_rethrow\n__cxa_begin_catch\n__cxa_end_catch\n";

/// The declared files and then those that the patterns match, each once.
pub fn source_files(sources: &CSources) -> Vec<PathBuf> {
    let mut all = sources.files.clone();
    for path in sources.patterns.iter().flat_map(|own| glob::glob(own)).flatten().flatten() {
        if path.is_file()
            && !has_extension(&path, &["h", "hh", "hpp", "hxx", "inl"])
            && !all.contains(&path)
        {
            all.push(path);
        }
    }
    all
}

pub fn has_cpp(sources: &CSources) -> bool {
    source_files(sources).iter().any(|file| is_cpp(file))
}

fn has_extension(file: &Path, extensions: &[&str]) -> bool {
    file.extension().is_some_and(|end| extensions.iter().any(|own| end == *own))
}

fn is_cpp(file: &Path) -> bool {
    has_extension(file, &["cc", "cpp", "cxx", "c++", "C"])
}

fn is_prebuilt(file: &Path) -> bool {
    has_extension(file, &["o", "obj", "a", "lib", "so", "dylib"])
}

fn is_for_linker(flag: &str) -> bool {
    ["-l", "-L", "-Wl,"].iter().any(|start| flag.starts_with(start))
        || !flag.starts_with('-') && is_prebuilt(Path::new(flag))
}

/// One build of a game's sources.
pub struct Job<'a> {
    pub project: &'a Project,
    pub compiler: &'a Compiler,
    pub sources: &'a CSources,
    pub variant: &'a Variant,
}

impl Job<'_> {
    /// Gives a file that no later build overwrites.
    pub fn build(&self, listener: Listener<'_>) -> Result<PathBuf> {
        let Self { project, compiler, sources, variant } = *self;
        let mut all = source_files(sources);
        let in_flags = sources.flags.iter().map(|flag| project.root.join(flag));
        all.extend(
            in_flags.filter(|path| path.is_file() && (is_cpp(path) || has_extension(path, &["c"]))),
        );
        let name = |file: &PathBuf| argument(project.relative(file));
        let named = match &all[..] {
            [] => return Err(Error::Build("`c` matches no source".into())),
            [first, _, _, _, ..] => format!("{} and {} more", name(first), all.len() - 1),
            _ => all.iter().map(name).collect::<Vec<_>>().join(", "),
        };
        let (place, extension) = match &compiler.platform {
            Platform::Native => ("this machine", std::env::consts::DLL_EXTENSION),
            Platform::Foreign(triple) => {
                (triple.as_str(), if triple.contains("windows") { "exe" } else { "bin" })
            }
            Platform::Wasi | Platform::Freestanding => ("wasm32", "wasm"),
        };
        let (what, has_cpp) = (
            format!("{named} for {place}{}", variant.words()),
            all.iter().any(|file| is_cpp(file)),
        );
        let (failure, advise) =
            (format!("cannot build {what}"), |error| compiler.advise(error, has_cpp));

        let (prebuilt, compiled): (Vec<_>, Vec<_>) = all.iter().partition(|file| is_prebuilt(file));
        let unit = |file: &&PathBuf| {
            let hooks_fused = variant.hooks == Hooks::Fused;
            Ok(Unit {
                project,
                compiler,
                source: name(file),
                flags: self.compile_flags(is_cpp(file), &all)?,
                hooks_fused,
            })
        };
        let units = compiled.iter().map(unit).collect::<Result<Vec<_>>>()?;
        let cached: Vec<_> = units.iter().map(|unit| (unit, unit.cached())).collect();
        if cached.iter().any(|(_, path)| path.is_none()) {
            listener(Event::Working(&format!("building {what}")));
        }
        let objects = parallel::map(parallel::cores(), cached, |(unit, path)| {
            path.map_or_else(|| unit.compile(&failure), Ok)
        });
        let objects = objects.into_iter().collect::<Result<Vec<_>>>().map_err(advise)?;

        let mut words: Vec<String> =
            objects.iter().chain(prebuilt.iter().copied()).map(name).collect();
        words.extend(self.link_flags(has_cpp, &all)?);
        let link = || {
            let cache = project.cache_folder();
            let scratch = tempfile::tempdir_in(&cache).map_err(Error::file(&cache))?;
            let (mut command, output) =
                (compiler.command(), scratch.path().join(format!("game.{extension}")));
            command
                .args(&words)
                .args(["-o", &project.relative(&output)])
                .current_dir(&project.root);
            run_tool(command, &failure).map_err(advise)?;
            fs::read(&output).map_err(Error::file(&output))
        };
        // Nothing tells when the project's own libraries change.
        let names_code =
            |flag: &String| flag.starts_with('@') || is_for_linker(flag) && !flag.starts_with("-l");
        if !prebuilt.is_empty() || sources.flags.iter().any(names_code) {
            return keep_copy(project, link()?, extension);
        }
        let key = files::sha256(format!("{:?}", (&compiler.version, &words)).as_bytes());
        let path = project.cache_folder().join(format!("builds/c-{}.{extension}", &key[..32]));
        files::cached(&path, link)?;
        Ok(path)
    }

    /// The project's flags, but for any that name a source.
    fn own_flags<'s>(&'s self, all: &'s [PathBuf]) -> impl Iterator<Item = &'s String> {
        self.sources.flags.iter().filter(|flag| !all.contains(&self.project.root.join(flag)))
    }

    fn compile_flags(&self, is_cpp: bool, all: &[PathBuf]) -> Result<Vec<String>> {
        let Self { project, compiler, variant, .. } = *self;
        let mut flags =
            vec!["-O2".into(), format!("-I{}", project.relative(&write_header(project)?))];
        // Before version 16, clang's C++ is older than GCC's.
        let is_old =
            (10..16).any(|major| compiler.version.contains(&format!("clang version {major}.")));
        flags.extend((is_cpp && is_old).then(|| "-std=gnu++17".into()));
        flags.extend(variant.weak_flags.iter().map(|&flag| flag.into()));
        let fits_language =
            |flag: &str| !flag.starts_with("-std=") || flag.contains("++") == is_cpp;
        flags.extend(
            self.own_flags(all).filter(|flag| !is_for_linker(flag) && fits_language(flag)).cloned(),
        );
        flags.extend(variant.flags.iter().map(|&flag| flag.into()));
        let mut add = |more: &[&str]| flags.extend(more.iter().map(|&flag| flag.into()));
        if *variant != Variant::default() && *variant != Variant::wasm()
            || matches!(compiler.platform, Platform::Foreign(_))
        {
            // The plain builds are there to warn, and `-Werror` is meant for those.
            add(&["-w"]);
        }
        if variant.detail >= Detail::Lines {
            add(&["-O0", "-gdwarf-4", "-fno-lto", "-fno-omit-frame-pointer", "-U_FORTIFY_SOURCE"]);
        }
        match (variant.detail, compiler.is_clang()) {
            (Detail::Steps, true) => {
                add(&["-fsanitize-coverage=bb,no-prune,trace-pc,trace-cmp,trace-stores"])
            }
            (Detail::Steps, false) => {
                add(&["-fsanitize-coverage=trace-pc,trace-cmp", "-fsanitize=thread"])
            }
            _ => {}
        }
        if variant.detail == Detail::Steps && compiler.is_clang() && !compiler.is_for_wasm() {
            add(&["-finstrument-functions-after-inlining"]);
        }
        if variant.hooks == Hooks::Sorts && is_cpp {
            let header = keep_text(
                project,
                "include/samerun_sorts.hpp",
                include_str!("../../../c/sorts.hpp"),
            )?;
            add(&["-include", &project.relative(&header)]);
        }
        Ok(flags)
    }

    fn link_flags(&self, has_cpp: bool, all: &[PathBuf]) -> Result<Vec<String>> {
        let Self { project, compiler, variant, .. } = *self;
        let mut flags: Vec<String> =
            self.own_flags(all).filter(|flag| !flag.starts_with("-std=")).cloned().collect();
        flags.extend(variant.flags.iter().map(|&flag| flag.into()));
        let is_sanitized = flags.iter().any(|flag| flag.starts_with("-fsanitize="));
        let uses_libcxx =
            flags.iter().any(|flag| flag == "-stdlib=libc++") || compiler.version.contains("Apple");
        let mut add = |more: &[&str]| flags.extend(more.iter().map(|&flag| flag.into()));
        match compiler.is_for_wasm() {
            true if has_cpp && compiler.file("libc++.a").is_some() => {
                let throwing =
                    project.relative(&keep_text(project, "include/throwing.txt", THROWING)?);
                add(&["-lc++", "-lc++abi", &format!("-Wl,--allow-undefined-file={throwing}")]);
            }
            false if has_cpp && !compiler.has_microsofts_library() => {
                add(&[if uses_libcxx { "-lc++" } else { "-lstdc++" }])
            }
            _ => {}
        }
        add(&compiler.link_flags);
        if compiler.is_clang() {
            add(&["-Qunused-arguments"]);
            add(if is_sanitized { &["-shared-libsan"] } else { &[] });
        }
        if compiler.platform == Platform::Native && !variant.needs_shim() && !is_sanitized {
            add(sys::NO_UNDEFINED.as_slice());
        } else if compiler.is_for_wasm() && variant.detail >= Detail::Lines {
            add(&[
                "-O0",
                if variant.detail == Detail::Steps { "-Wl,--allow-undefined" } else { "-g" },
            ]);
            flags.extend(
                approximate_functions()
                    .iter()
                    .map(|name| format!("-Wl,--export-if-defined={name}")),
            );
        }
        Ok(flags)
    }
}

/// Puts the SDK's headers where compilers and editors can find them, and gives their folder.
pub fn write_header(project: &Project) -> Result<PathBuf> {
    keep_text(project, "include/samerun.h", C_HEADER)?;
    keep_text(project, "include/samerun_math.h", C_MATH_HEADER)?;
    keep_text(project, "include/samerun_record.h", C_RECORD_HEADER)?;
    Ok(project.cache_folder().join("include"))
}

/// A file's name in a form that a compiler cannot take for an option.
fn argument(name: String) -> String {
    if name.starts_with(['-', '@']) { format!("./{name}") } else { name }
}
