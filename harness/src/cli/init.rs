//! `samerun init`.

use std::path::{Path, PathBuf};

use serde_json::json;

use super::{CommonFlags, Status};
use crate::error::Result;
use crate::event::OUTCOME_FORMAT;
use crate::report::{own_command, print, printable};
use crate::scaffold::{self, Template, Written};

#[derive(clap::Args)]
pub struct Args {
    /// The folder to write in, which is made if need be
    #[arg(default_value = ".")]
    dir: PathBuf,
    /// Write a small working game in this language [default: fit the project in DIR, or else js]
    #[arg(long, value_enum)]
    template: Option<Template>,
}

pub(super) fn run(args: Args, common: &CommonFlags) -> Result<Status> {
    let plan = match args.template {
        Some(template) => template.plan(),
        None => scaffold::survey(&args.dir)?.unwrap_or_else(|| Template::Js.plan()),
    };
    let Written { files, to_ignore } = scaffold::write(&plan, &args.dir)?;
    let folder = args.dir.to_string_lossy();
    if common.json {
        print(json!({
            "format": OUTCOME_FORMAT,
            "folder": folder,
            "files": files,
            "to_ignore": to_ignore,
            "found": plan.found,
            "steps": plan.steps,
        }));
        return Ok(Status::Clean);
    }
    if let Some(found) = &plan.found {
        print(printable(&format!("found {}", found.description)));
    }
    let mut entries: Vec<&str> =
        files.iter().filter_map(|file| file.split_inclusive('/').next()).collect();
    entries.dedup();
    let is_here = args.dir == Path::new(".");
    let place = if is_here { String::new() } else { format!(" in {}", printable(&folder)) };
    print(format!("wrote {}{place}", entries.join(", ")));
    if !to_ignore.is_empty() {
        print(format!("left .gitignore as it is; add {} to it", to_ignore.join(", ")));
    }
    let check =
        format!("run `{} check`{}", own_command(), if is_here { "" } else { " in that folder" });
    if plan.steps.is_empty() {
        print(format!("next, {check}"));
    } else {
        print("next:");
        for (step, number) in plan.steps.iter().chain([&check]).zip(1..) {
            print(printable(&format!("  {number}. {step}")));
        }
    }
    Ok(Status::Clean)
}
