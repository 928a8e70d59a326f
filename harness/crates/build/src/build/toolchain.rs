//! The Rust toolchain that builds a game.

use std::path::{Path, PathBuf};
use std::process::Command;

use super::run_tool;
use crate::error::{Error, Result};
use crate::event::{Event, Listener};
use crate::files;

pub const GET_RUST: &str = "install Rust from https://rustup.rs";

/// What to do where cargo printed that the crate's pinned toolchain will not serve.
pub fn advice_on_pin(printed: &str) -> Option<&'static str> {
    let is_missing = printed.contains("toolchain '") && printed.contains("is not installed");
    let is_old = ["edition2024", "`2024` edition", "requires rustc"]
        .iter()
        .any(|sign| printed.contains(sign));
    (is_missing || is_old).then_some(
        "samerun's SDK needs Rust 1.85 or later; to pass over a `rust-toolchain` file, set RUSTUP_TOOLCHAIN=stable",
    )
}

/// Tools run in the crate's folder, where its `rust-toolchain.toml` applies.
pub fn rustc_command(folder: &Path) -> Result<Command> {
    let name = std::env::var_os("RUSTC").unwrap_or_else(|| "rustc".into());
    let missing = |_| Error::Build(format!("a Rust game needs cargo and rustc; {GET_RUST}"));
    let mut rustc = Command::new(which::which(name).map_err(missing)?);
    rustc.current_dir(folder);
    Ok(rustc)
}

fn rustc(folder: &Path, arguments: &[&str]) -> Result<String> {
    let mut rustc = rustc_command(folder)?;
    rustc.args(arguments);
    match run_tool(rustc, "rustc does not run") {
        Err(Error::Build(said)) if let Some(advice) = advice_on_pin(&said) => {
            Err(Error::Build(format!("{said}\nhelp: {advice}")))
        }
        printed => Ok(printed?.trim().into()),
    }
}

pub fn rustc_version(folder: &Path) -> Result<String> {
    Ok(rustc(folder, &["--version"])?.split(' ').take(2).collect::<Vec<_>>().join(" "))
}

/// The target that rustc itself runs on.
pub fn host(folder: &Path) -> Result<String> {
    let about = rustc(folder, &["--version", "--verbose"])?;
    let host = about.lines().find_map(|line| line.strip_prefix("host: "));
    host.map(Into::into).ok_or_else(|| Error::Build(format!("rustc names no host in\n{about}")))
}

/// Where a target's standard library is, or would be.
pub fn target_library(folder: &Path, target: &str) -> Result<PathBuf> {
    rustc(folder, &["--print", "target-libdir", "--target", target]).map(Into::into)
}

/// Adds a target's standard library through rustup if it is missing.
pub fn ensure_target(folder: &Path, target: &str, listener: Listener<'_>) -> Result<()> {
    if target_library(folder, target)?.is_dir() {
        return Ok(());
    }
    // Two rustups at once corrupt a download. Without a lock, one at a time is still likely.
    let _lock = files::lock(&std::env::temp_dir().join("samerun-rustup.lock"));
    listener(Event::Warning(&format!(
        "the {target} target is missing; adding it with `rustup target add {target}`"
    )));
    let mut rustup = Command::new("rustup");
    rustup.args(["target", "add", target]).current_dir(folder);
    run_tool(rustup, "rustup failed").map(drop).map_err(|error| match error {
        Error::Build(cause) => Error::Build(format!(
            "the {target} target is missing and could not be added. Install it with `rustup target add \
             {target}`, or install your distribution's Rust standard library for {target}\n{cause}"
        )),
        other => other,
    })
}
