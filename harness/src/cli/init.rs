//! `samerun init`.

use std::path::{Path, PathBuf};

use serde_json::json;

use super::{CommonFlags, Status};
use crate::error::Result;
use crate::event::OUTCOME_FORMAT;
use crate::report::{print, printable};
use crate::scaffold::{self, Template, Written};

#[derive(clap::Args)]
pub struct Args {
    /// The folder to write in, which is made if need be
    #[arg(default_value = ".")]
    dir: PathBuf,
    /// The game's language
    #[arg(long, value_enum, default_value = "js")]
    template: Template,
}

pub(super) fn run(args: Args, common: &CommonFlags) -> Result<Status> {
    let Written { files, to_ignore } = scaffold::write(args.template, &args.dir)?;
    let folder = args.dir.to_string_lossy();
    if common.json {
        print(
            json!({ "format": OUTCOME_FORMAT, "folder": folder, "files": files, "to_ignore": to_ignore }),
        );
        return Ok(Status::Clean);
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
    print(format!("next, run `samerun check`{}", if is_here { "" } else { " in that folder" }));
    Ok(Status::Clean)
}
