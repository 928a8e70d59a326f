//! Modules of samerun's own for the imports that esbuild leaves in its output.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use base64::prelude::{BASE64_STANDARD, Engine};
use wasmparser::{Parser, Payload};

use super::link::{EsModule, quoted};
use crate::error::{Error, Result};
use crate::project::Project;
use crate::syntax;

/// The start of the name under which a bundle exports a module that some wasm imports from.
pub const GLUE: &str = "samerun$glue";

/// A wasm file that is imported as a module, as wasm-bindgen's packages for bundlers have it.
pub struct WasmImport {
    pub path: PathBuf,
    bytes: Vec<u8>,
    /// The modules that it imports from, as it names them.
    pub glue: Vec<String>,
    exports: Vec<String>,
}

impl WasmImport {
    /// Those that these JavaScript files import names from. A default import is the file's bytes.
    pub fn all(project: &Project, files: BTreeSet<&str>) -> Result<Vec<Self>> {
        let mut paths = BTreeSet::new();
        for file in files {
            let path = project.root.join(file);
            let Ok(text) = syntax::read(&path) else { continue };
            let is_import = |line: &&str| {
                line.contains("import") && line.contains(" as ") || line.contains("import {")
            };
            for line in text.lines().filter(|line| line.contains(".wasm")).filter(is_import) {
                // One line parses alike in TypeScript and in JavaScript.
                let Ok(module) = EsModule::parse(file.into(), line.into()) else { continue };
                let named = module.requests.iter().enumerate();
                let named =
                    named.filter(|(at, own)| own.0.ends_with(".wasm") && module.takes_names(*at));
                paths.extend(named.filter_map(|(_, own)| locate(&path, &own.0)));
            }
        }
        paths.into_iter().map(Self::read).collect()
    }

    fn read(path: PathBuf) -> Result<Self> {
        let bytes = fs::read(&path).map_err(Error::file(&path))?;
        let malformed = |error| Error::file(&path)(std::io::Error::other(error));
        let (mut glue, mut exports) = (BTreeSet::new(), Vec::new());
        for payload in Parser::new(0).parse_all(&bytes) {
            match payload.map_err(malformed)? {
                Payload::ImportSection(imports) => {
                    glue.extend(imports.into_imports().flatten().map(|own| own.module.to_owned()));
                }
                Payload::ExportSection(own) => {
                    exports.extend(own.into_iter().flatten().map(|own| own.name.to_owned()));
                }
                _ => {}
            }
        }
        Ok(Self { path, bytes, glue: glue.into_iter().collect(), exports })
    }

    /// Its one request is the bundle, which exports the glue of the wasm with this number. That has
    /// not run yet, so each import is looked up when it is called.
    pub fn module(&self, number: usize) -> String {
        let imports = self.glue.iter().enumerate().map(|(at, name)| {
            format!(
                "{}: new Proxy({{}}, {{ get: (_, name) => (...all) => bundle.{GLUE}{number}_{at}[name](...all) }})",
                quoted(name)
            )
        });
        let exports = self.exports.iter().map(|name| quoted(name)).enumerate().map(|(at, name)| {
            format!("const own{at} = wasm[{name}]; export {{ own{at} as {name} }};")
        });
        format!(
            "import * as bundle from 'bundle';\n\
             const text = atob('{}'), bytes = new Uint8Array(text.length);\n\
             for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);\n\
             const wasm = new WebAssembly.Instance(new WebAssembly.Module(bytes), {{ {} }}).exports;\n{}",
            BASE64_STANDARD.encode(&self.bytes),
            imports.collect::<Vec<_>>().join(", "),
            exports.collect::<String>(),
        )
    }
}

/// The file that an import names, beside its importer or in a package.
pub fn locate(importer: &Path, specifier: &str) -> Option<PathBuf> {
    let path = &*syntax::split_url(specifier).0;
    let found = match syntax::is_relative(path) {
        true => Some(importer.with_file_name(path)).filter(|own| own.is_file()),
        false => (importer.ancestors().map(|folder| folder.join("node_modules").join(path)))
            .find(|own| own.is_file()),
    };
    found.map(|path| crate::files::normalized(&path))
}

/// Whether an entry of `bundle.external` covers an import, as esbuild decides.
pub fn is_external(pattern: &str, specifier: &str) -> bool {
    match pattern.split_once('*') {
        Some((start, end)) => specifier.starts_with(start) && specifier.ends_with(end),
        None => specifier
            .strip_prefix(pattern)
            .is_some_and(|rest| rest.is_empty() || rest.starts_with('/')),
    }
}

/// A module that has each of these exports, and does nothing.
pub fn left_out(specifier: &str, names: BTreeSet<&str>) -> String {
    let exports: Vec<String> =
        names.iter().map(|name| format!("nothing as {}", quoted(name))).collect();
    format!(
        "const nothing = __samerun.leftOut({}); export {{ {} }};",
        quoted(specifier),
        exports.join(", ")
    )
}
