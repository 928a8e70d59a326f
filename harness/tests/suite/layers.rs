//! A module imports only from the layers before its own, as docs/architecture.md has them.

use std::fs;
use std::path::{Path, PathBuf};

/// Within a row, too, each may use only those before it, so there can be no cycle.
const ORDER: &str = "
    error interrupt sys files event timings parallel state case project
    syntax build instrument corpus lint outline
    runtime
    oracle shrink explain triage evidence
    verify search gate report serve
    scaffold testing unstable cli";

pub fn sources(path: &Path) -> Vec<PathBuf> {
    match fs::read_dir(path) {
        Ok(entries) => entries.flat_map(|entry| sources(&entry.unwrap().path())).collect(),
        Err(_) => {
            Vec::from_iter(path.extension().is_some_and(|end| end == "rs").then(|| path.into()))
        }
    }
}

/// The names after `crate::`, alone or in braces.
fn imports(code: &str) -> Vec<&str> {
    let is_break = |c: char| !c.is_alphanumeric() && c != '_';
    let paths = code.split("crate::").skip(1).flat_map(|rest| match rest.strip_prefix('{') {
        Some(group) => group[..group.find('}').unwrap()].split(',').collect(),
        None => vec![rest],
    });
    paths.filter_map(|path| path.trim_start().split(is_break).next()).collect()
}

#[test]
fn a_case_flows_one_way() {
    let rank = |name: &str| ORDER.split_whitespace().position(|known| known == name);
    let mut backwards = Vec::new();
    // Cargo holds the crates to their order, so only those of several modules are read.
    let crates = ["", "crates/model", "crates/build", "crates/oracle", "crates/search"];
    let folders = crates.map(|name| Path::new(env!("CARGO_MANIFEST_DIR")).join(name).join("src"));
    for entry in folders.iter().flat_map(|folder| fs::read_dir(folder).unwrap()) {
        let path = entry.unwrap().path();
        let module = path.file_stem().unwrap().to_str().unwrap();
        if ["lib", "main"].contains(&module) {
            continue;
        }
        let own = rank(module).unwrap_or_else(|| panic!("give `{module}` its place in ORDER"));
        for file in sources(&path) {
            let code = fs::read_to_string(&file).unwrap();
            let later = imports(&code).into_iter().filter(|name| rank(name) > Some(own));
            backwards.extend(later.map(|name| format!("{} uses {name}", file.display())));
        }
    }
    assert!(backwards.is_empty(), "{backwards:#?}");
}

/// Their types are private to `conditions`, which leaves their names and the kinds that only they give.
#[test]
fn no_module_outside_conditions_names_one() {
    let harness = Path::new(env!("CARGO_MANIFEST_DIR"));
    let conditions = harness.join("crates/oracle/src/oracle/conditions");
    let mut banned = ["Leak", "Restore", "Render", "Ambient", "Fragile"]
        .map(|kind| format!("Kind::{kind}"))
        .to_vec();
    let is_part_of_another = |file: &Path| file.parent().unwrap().with_extension("rs").exists();
    for file in sources(&conditions)
        .iter()
        .filter(|file| !file.ends_with("mod.rs") && !is_part_of_another(file))
    {
        let name = file.file_stem().unwrap().to_str().unwrap();
        let quoted = format!("{:?}", name.replace('_', "-"));
        assert!(
            fs::read_to_string(file).unwrap().contains(&quoted),
            "name {file:?} after its condition"
        );
        banned.extend([quoted, format!("conditions::{}", name.to_uppercase())]);
    }
    let users = ["src", "crates/oracle/src", "crates/search/src"];
    let files = users.iter().flat_map(|folder| sources(&harness.join(folder)));
    for file in files.filter(|file| !file.starts_with(&conditions)) {
        let code = fs::read_to_string(&file).unwrap();
        assert_eq!(banned.iter().find(|name| code.contains(*name)), None, "in {file:?}");
    }
}
