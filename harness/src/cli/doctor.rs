//! `samerun doctor`.

use std::path::Path;

use anstyle::{AnsiColor, Style};
use serde::Serialize;
use serde_json::json;

use super::{CommonFlags, Status};
use crate::build;
use crate::error::{Error, Result};
use crate::event::OUTCOME_FORMAT;
use crate::report::{print, printable};
use crate::runtime::{self, QuickJs, Wasm};

#[derive(clap::Args)]
pub struct Args {}

#[derive(Default, Serialize)]
struct ToolStatus {
    name: String,
    found: bool,
    version: Option<String>,
    /// `None` for what is built in.
    path: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    needed_for: Option<&'static str>,
    /// `None` for what was found.
    how_to_get: Option<String>,
}

impl ToolStatus {
    fn built_in(name: &str, version: String) -> Self {
        Self { name: name.into(), found: true, version: Some(version), ..Self::default() }
    }

    fn outside(name: &str, found: Option<(impl AsRef<Path>, String)>, how_to_get: &str) -> Self {
        match found {
            Some((path, version)) => Self {
                path: Some(path.as_ref().to_string_lossy().into()),
                ..Self::built_in(name, version)
            },
            None => {
                Self { name: name.into(), how_to_get: Some(how_to_get.into()), ..Self::default() }
            }
        }
    }
}

pub(super) fn run(_: Args, common: &CommonFlags) -> Result<Status> {
    // A project only adds its own tools, so a missing or broken one matters only if it was named.
    let folder = match common.project() {
        Ok(project) => project.root,
        Err(error) if common.config.is_some() => return Err(error),
        Err(_) => std::env::current_dir().map_err(Error::file(Path::new(".")))?,
    };
    let mut runtimes = vec![
        ToolStatus::built_in(
            "native",
            format!("{} {}", std::env::consts::ARCH, std::env::consts::OS),
        ),
        ToolStatus::built_in("wasm", Wasm::engine_version()),
        ToolStatus::built_in("quickjs", QuickJs::engine_version()),
    ];
    let engines = runtime::survey().into_iter();
    runtimes.extend(
        engines.map(|engine| ToolStatus::outside(engine.name, engine.found, engine.how_to_get)),
    );
    let tools = build::survey(&folder).into_iter().map(|tool| ToolStatus {
        needed_for: Some(tool.needed_for),
        ..ToolStatus::outside(tool.name, tool.found, &tool.how_to_get)
    });
    let tools: Vec<ToolStatus> = tools.collect();
    crate::interrupt::check()?;
    let version = env!("CARGO_PKG_VERSION");
    if common.json {
        print(
            json!({ "format": OUTCOME_FORMAT, "version": version, "runtimes": runtimes, "tools": tools }),
        );
    } else {
        print(format!("samerun {version}"));
        print_table("runtimes", &runtimes);
        print_table("tools", &tools);
    }
    Ok(Status::Clean)
}

fn print_table(title: &str, entries: &[ToolStatus]) {
    let (bold, warning) = (Style::new().bold(), AnsiColor::Yellow.on_default());
    print(format!("\n{bold}{title}{bold:#}"));
    let width = entries.iter().map(|entry| entry.name.len()).max().unwrap_or(0);
    for ToolStatus { name, version, path, needed_for, how_to_get, .. } in entries {
        let text = match version {
            Some(version) => {
                printable(&format!("{version}  ({})", path.as_deref().unwrap_or("built in")))
            }
            None => {
                let purpose = needed_for.map(|what| format!("for {what}, ")).unwrap_or_default();
                let advice = how_to_get.as_deref().unwrap_or_default();
                format!("{warning}missing{warning:#}: {purpose}{advice}")
            }
        };
        print(format!("  {name:width$}  {text}"));
    }
}
