//! Changes how the user's own packages are built. Those from a registry stay as they are, and so are not built again.

use std::collections::BTreeSet;
use std::process::Command;

use super::Recipe;
use crate::build::variant::{Detail, Variant, approximate_functions};
use crate::build::{keep_text, run_tool};
use crate::error::{Error, Result};
use crate::project::Project;
use crate::sys;

/// Cargo has no flags for one package, so this adds them to the packages whose profile has a mark.
const TRACING_WRAPPER: &str = r#"#!/bin/sh
case " $* " in
*" codegen-units=13 "*)
  exec "$@" -Cforce-frame-pointers=yes -Cpasses=sancov-module -Cllvm-args=-sanitizer-coverage-level=2 \
    -Cllvm-args=-sanitizer-coverage-prune-blocks=0 -Cllvm-args=-sanitizer-coverage-trace-pc \
    -Cllvm-args=-sanitizer-coverage-trace-compares -Cllvm-args=-sanitizer-coverage-trace-stores ;;
esac
exec "$@"
"#;
const TRACING_MARK: &str = "codegen-units=13";

impl Recipe {
    /// Gives the flags for the game's crate alone.
    pub(super) fn vary(
        &self,
        project: &Project,
        variant: &Variant,
        target: &str,
        cargo: &mut Command,
    ) -> Result<Vec<String>> {
        let mut profile = variant.profile.clone();
        let mut flags: Vec<String> = variant.rustc_flags.iter().map(|&flag| flag.into()).collect();
        if variant.detail >= Detail::Lines {
            profile.extend(["opt-level=0", "debug=2"]);
            flags.push("-Cstrip=none".into());
            let exports = approximate_functions().into_iter().filter(|_| self.is_wasm());
            flags.extend(exports.map(|name| format!("-Clink-arg=--export-if-defined={name}")));
        }
        if variant.detail == Detail::Steps {
            let wrapper = keep_text(project, "shim/rustc-wrapper", TRACING_WRAPPER)?;
            sys::make_executable(&wrapper).map_err(Error::file(&wrapper))?;
            cargo.env("RUSTC_WRAPPER", wrapper);
            profile.push(TRACING_MARK);
            flags.extend(self.is_wasm().then(|| "-Clink-arg=--allow-undefined".into()));
        }
        let packages =
            if profile.is_empty() { BTreeSet::new() } else { self.own_packages(target)? };
        for (package, key) in
            packages.iter().flat_map(|package| profile.iter().map(move |key| (package, key)))
        {
            cargo.args(["--config", &format!("profile.release.package.\"{package}\".{key}")]);
        }
        Ok(flags)
    }

    /// The packages that are taken from folders. A bare name merges with the user's own override for it,
    /// where cargo would refuse a second spelling.
    fn own_packages(&self, target: &str) -> Result<BTreeSet<String>> {
        let mut tree = self.cargo("tree", target);
        tree.args(["--edges", "normal,no-proc-macro", "--prefix", "none"]);
        let listed = run_tool(tree, "cannot list the crate's dependencies")?;
        let own = listed.lines().filter_map(|line| {
            let (name, rest) = line.split_once(" v")?;
            let (_, source) = rest.split_once(" (")?;
            let is_folder = std::path::Path::new(source).is_absolute();
            (is_folder && name != "samerun-sdk").then(|| name.to_owned())
        });
        Ok(own.collect())
    }
}
