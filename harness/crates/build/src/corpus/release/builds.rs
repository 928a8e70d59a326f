//! The wasm module and the JavaScript bundles of a release.

use std::sync::Arc;

use serde_json::{Map, Value as Json, json};
use wasm_encoder::RawSection;
use wasmparser::{Parser, Payload};

use super::manifest::{Hash, ScriptFile, WasmFile};
use super::{Folder, Manifest};
use crate::build::{Builds, Bundle, Module, data};
use crate::error::{Error, Result};

/// Today's builds as a release would keep them.
pub fn as_frozen(builds: &Builds) -> Result<Builds> {
    let module = |module: &Module| {
        let bytes = without_debug_info(&module.bytes)
            .map_err(|error| Error::Build(format!("the wasm module is malformed: {error}")))?;
        Ok(Module { bytes: bytes.into(), compiler: module.compiler.clone() })
    };
    // JavaScript reads both line ends alike, even inside a template.
    let bundle = |bundle: &Arc<Bundle>| {
        let mut bundle = Bundle::clone(bundle);
        bundle.code = bundle.code.replace("\r\n", "\n").replace('\r', "\n");
        Arc::new(bundle)
    };
    Ok(Builds {
        wasm: builds.wasm.as_ref().map(module).transpose()?,
        bundles: builds.bundles.iter().map(bundle).collect(),
        ..Builds::default()
    })
}

/// Custom sections other than the data files cannot change a run, and are often most of a module.
fn without_debug_info(module: &[u8]) -> wasmparser::Result<Vec<u8>> {
    let mut stripped = wasm_encoder::Module::new();
    for payload in Parser::new(0).parse_all(module) {
        let payload = payload?;
        if let Some((id, range)) = payload.as_section()
            && !matches!(&payload, Payload::CustomSection(own) if own.name() != data::SECTION)
        {
            stripped.section(&RawSection { id, data: &module[range] });
        }
    }
    Ok(stripped.finish())
}

/// Lists the builds in a manifest, and gives each file's name and contents.
pub(super) fn files(builds: &Builds, manifest: &mut Manifest) -> Vec<(String, Vec<u8>)> {
    let mut files = Vec::new();
    if let Some(module) = &builds.wasm {
        let wasm = WasmFile { sha256: Hash::of(&module.bytes), compiler: module.compiler.clone() };
        files.push((wasm.file_name(), module.bytes.to_vec()));
        manifest.wasm = Some(wasm);
    }
    for bundle in &builds.bundles {
        let whole = json!(**bundle);
        let lines =
            format!("{}\n", json!({ "files": whole["files"], "stretches": whole["stretches"] }));
        let script = ScriptFile {
            sha256: Hash::of(bundle.code.as_bytes()),
            entry: bundle.entry.clone(),
            lines_sha256: Hash::of(lines.as_bytes()),
        };
        files.push((script.file_name(), bundle.code.clone().into()));
        files.push((script.lines_file_name(), lines.into()));
        manifest.js.push(script);
    }
    files
}

pub(super) fn read(folder: &Folder, manifest: &Manifest) -> Result<Builds> {
    let module = |wasm: &WasmFile| {
        let bytes = folder.read(&wasm.file_name())?;
        folder.check_hash(&wasm.file_name(), Hash::of(&bytes).as_str(), &wasm.sha256)?;
        Ok(Module { bytes: bytes.into(), compiler: wasm.compiler.clone() })
    };
    let text = |file: &str, hash: &Hash| {
        let text = folder.read_text(file)?;
        folder.check_hash(file, Hash::of(text.as_bytes()).as_str(), hash).map(|()| text)
    };
    let bundle = |script: &ScriptFile| {
        let lines_file = script.lines_file_name();
        let malformed = |error| folder.damaged(&lines_file, format!("is malformed ({error})"));
        let mut members: Map<String, Json> =
            serde_json::from_str(&text(&lines_file, &script.lines_sha256)?).map_err(malformed)?;
        members.insert("entry".into(), script.entry.as_str().into());
        members.insert("code".into(), text(&script.file_name(), &script.sha256)?.into());
        serde_json::from_value(members.into()).map(Arc::new).map_err(malformed)
    };
    Ok(Builds {
        wasm: manifest.wasm.as_ref().map(module).transpose()?,
        bundles: manifest.js.iter().map(bundle).collect::<Result<_>>()?,
        ..Builds::default()
    })
}
