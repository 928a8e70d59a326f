//! Which of the runtimes that need installing a run of the tests covers.
//!
//! QuickJS, node, Rust and natively built C are always tested.
//! `SAMERUN_TEST_ENGINES` adds any of `jsc,spidermonkey,chromium,firefox,deno,bun,clang,python`.

use std::io::Write;

/// The engines outside samerun's process that this run tests.
pub fn engines() -> Vec<String> {
    let named = named().into_iter().filter(|name| !["node", "clang", "python"].contains(&&**name));
    ["node".into()].into_iter().chain(named).collect()
}

fn named() -> Vec<String> {
    let list = std::env::var("SAMERUN_TEST_ENGINES").unwrap_or_default();
    list.split(',').map(str::trim).filter(|name| !name.is_empty()).map(Into::into).collect()
}

pub fn wants(tool: &str) -> bool {
    let wants = named().iter().any(|name| name == tool);
    if !wants {
        announce(&format!("NOT tested: {tool}, which SAMERUN_TEST_ENGINES does not name"));
    }
    wants
}

/// Unlike `eprintln!`, this shows when a test passes too.
pub fn announce(line: &str) {
    std::io::stderr().write_all(format!("{line}\n").as_bytes()).unwrap();
}
