//! The temporary folder that an engine reads its scripts and its game from.

use std::collections::HashMap;
use std::fs;
use std::path::Path;
use std::sync::{Mutex, PoisonError};

use samerun_sdk::sources::{JS_DIGEST, JS_HASH};
use serde_json::Value as Json;
use tempfile::TempDir;

use super::table::EngineKind;
use crate::build::Bundle;
use crate::error::{Error, Result};
use crate::instrument::{self, Flavour};
use crate::preludes::{Prelude, as_script};

pub const MAIN: &str = "main.js";
pub const MODULE: &str = "game.wasm";

macro_rules! script {
    ($name:literal) => {
        (concat!("samerun/", $name), include_str!(concat!("../../js/", $name)))
    };
}

/// Evaluated before the preludes, which may wrap what it adds.
const POLYFILLS: (&str, &str) = script!("polyfills.js");
/// Evaluated after the preludes.
const WORKER_SCRIPTS: &[(&str, &str)] = &[
    script!("bytes.js"),
    ("samerun/hash.js", JS_HASH),
    ("samerun/digest.js", JS_DIGEST),
    script!("encode.js"),
    script!("decode.js"),
    script!("digest-encoded.js"),
    script!("globals.js"),
    script!("wasi.js"),
    script!("wasi-files.js"),
    script!("wasm-guest.js"),
    script!("choose.js"),
    script!("drive.js"),
];

pub struct Stage {
    folder: TempDir,
    preludes: Vec<&'static Prelude>,
    flavours: Mutex<HashMap<Flavour, String>>,
}

impl Stage {
    pub fn new(kind: &EngineKind, preludes: Vec<&'static Prelude>) -> Result<Self> {
        let folder = tempfile::Builder::new().prefix("samerun-").tempdir();
        let folder = folder.map_err(Error::file(&std::env::temp_dir()))?;
        let stage = Self { folder, preludes, flavours: Mutex::default() };
        for (name, code) in stage.scripts(true) {
            stage.write(name, as_script(code).as_bytes())?;
        }
        stage.write(MAIN, [kind.host, include_str!("../../js/worker.js")].concat().as_bytes())?;
        // Keeps an engine from taking settings from a package that happens to lie above the folder.
        stage.write("package.json", b"{}")?;
        Ok(stage)
    }

    pub fn path(&self) -> &Path {
        self.folder.path()
    }

    pub fn write(&self, name: &str, bytes: &[u8]) -> Result<()> {
        let path = self.path().join(name);
        let folder = path.parent().unwrap_or(self.path());
        fs::create_dir_all(folder)
            .and_then(|()| fs::write(&path, bytes))
            .map_err(Error::file(&path))
    }

    /// The name of the file that holds a bundle in one flavour.
    pub fn script(&self, bundle: &Bundle, flavour: Flavour) -> Result<String> {
        let mut flavours = self.flavours.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(name) = flavours.get(&flavour) {
            return Ok(name.clone());
        }
        let name = format!("{}/{}", flavours.len(), Bundle::SCRIPT_NAME);
        self.write(&name, instrument::javascript(bundle, flavour)?.as_bytes())?;
        Ok(flavours.entry(flavour).or_insert(name).clone())
    }

    /// A worker's first line, which names the scripts that it is to evaluate.
    pub fn greeting(&self, has_probes: bool) -> String {
        format!("{}\n", self.scripts(has_probes).map(|(name, _)| name).collect::<Json>())
    }

    /// Each script's name and code, in the order of evaluation.
    fn scripts(&self, has_probes: bool) -> impl Iterator<Item = (&'static str, &'static str)> {
        let preludes =
            self.preludes.iter().filter(move |prelude| has_probes || !prelude.for_probes);
        let preludes = preludes.map(|prelude| (prelude.name, prelude.code));
        [POLYFILLS].into_iter().chain(preludes).chain(WORKER_SCRIPTS.iter().copied())
    }
}
