//! `samerun lint`.

use std::path::PathBuf;

use anstyle::AnsiColor;

use super::{CommonFlags, Status};
use crate::error::{Error, Result};
use crate::files;
use crate::lint::{self, Linted};
use crate::report::{count, print, printable};

#[derive(clap::Args)]
pub struct Args {
    /// The games to lint [default: all]
    #[arg(value_name = "GAME")]
    games: Vec<String>,
    /// Write SARIF 2.1.0 to PATH or, with no PATH, print it in place of the usual output
    #[arg(long, value_name = "PATH", num_args = 0..=1, default_missing_value = "-")]
    sarif: Option<PathBuf>,
}

pub(super) fn run(args: Args, common: &CommonFlags) -> Result<Status> {
    let project = common.project()?;
    let prints_sarif = args.sarif.as_ref().is_some_and(|path| path.as_os_str() == "-");
    if prints_sarif && common.json {
        return Err(Error::Refused(
            "--json and --sarif both want standard output; give --sarif a path".into(),
        ));
    }
    if let Some(game) = args.sarif.as_ref().and_then(|path| project.game(path.to_str()?).ok()) {
        let name = &game.name;
        return Err(Error::Refused(format!(
            "`{name}` is a game, and --sarif would write a file of that name; put the game first, or write ./{name}"
        )));
    }
    let linted = lint::lint(&project, &project.select(&args.games)?)?;
    if let Some(path) = &args.sarif {
        // Code scanning looks for files from the top of the repository.
        let top = project.root.ancestors().find(|folder| folder.join(".git").exists());
        let sarif =
            format!("{:#}", linted.to_sarif(&project.folder_from(top.unwrap_or(&project.root))));
        if prints_sarif {
            print(sarif)
        } else {
            files::write_output(path, (sarif + "\n").as_bytes())?
        }
    }
    if common.json {
        print(linted.to_json());
    } else if !prints_sarif {
        show(&linted, &project.folder_from(".".as_ref()));
    }
    Ok(linted.verdict().into())
}

fn show(linted: &Linted, folder: &str) {
    for hazard in &linted.hazards {
        print(lint::output::snippet(hazard, folder) + "\n");
    }
    if !linted.skipped.is_empty() {
        print(printable(&format!(
            "not linted, for want of JavaScript: {}",
            linted.skipped.join(", ")
        )));
    }
    if !linted.packages.is_empty() {
        let packages: Vec<&str> = linted.packages.iter().map(String::as_str).collect();
        print(printable(&format!("not linted, being packages: {}", packages.join(", "))));
    }
    for file in &linted.unfollowed {
        print(printable(&format!(
            "values in {file} could not be followed: hazards that miss the state are listed too, and `module-state` is not"
        )));
    }
    let (color, verdict, hazards) = match linted.hazards.len() {
        0 => (AnsiColor::Green, "pass", "no hazards".into()),
        hazards => (AnsiColor::Red, "fail", count(hazards as u64, "hazard")),
    };
    let style = color.on_default().bold();
    let suppressed = if linted.suppressed > 0 {
        format!(", and {} suppressed", linted.suppressed)
    } else {
        String::new()
    };
    print(format!(
        "{style}{verdict}{style:#}: {hazards} in {}{suppressed}",
        count(linted.files.len() as u64, "file")
    ));
}
