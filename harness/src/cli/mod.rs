//! The command line.

mod against;
mod check;
mod corpus;
mod doctor;
mod flags;
mod gate;
mod import;
mod init;
mod lint;
mod release;
mod replay;
mod report;
#[cfg(feature = "serve")]
mod serve;
mod session;
mod trace;
mod verify;
mod worker;

use std::process::ExitCode;

use anstyle::AnsiColor;
use clap::{CommandFactory, Parser, Subcommand};
use serde_json::json;

use self::flags::CommonFlags;
use crate::error::{Error, Result};
use crate::event::Outcome;
use crate::report::{print, print_aside, printable};
use crate::{interrupt, parallel, runtime};

/// Checks that the same seed and inputs give the same run of a game on every runtime
#[derive(Parser)]
#[command(
    name = "samerun",
    version,
    after_help = "Exit status: 0 nothing found; 1 findings; 2 samerun could not do the job."
)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    common: CommonFlags,
}

#[derive(Subcommand)]
enum Command {
    /// Set up the project that is here, or write a small working one
    Init(init::Args),
    /// Replay the repros, then search a fixed number of cases
    Check(check::Args),
    /// Search from a fresh seed until --time or Ctrl-C, resuming earlier progress
    Fuzz(check::Args),
    /// Run one case everywhere and explain it
    Replay(replay::ReplayArgs),
    /// Minimize a failing case that came from elsewhere
    Shrink(replay::CaseArgs),
    /// Write this machine's digests of the corpus, to compare with another's
    Trace(trace::TraceArgs),
    /// Compare the traces of several machines, down to the tick and the field
    Compare(trace::CompareArgs),
    /// List, merge or prune the stored cases
    Corpus(corpus::Args),
    /// Freeze the current rules version
    Release(release::Args),
    /// Check, and hold the game to its archive and its version: the one command for CI
    Gate(gate::Args),
    /// Re-simulate receipts, and tell a cheat from a desync
    Verify(verify::Args),
    /// Run the referee over HTTP
    #[cfg(feature = "serve")]
    Serve(serve::Args),
    /// Point out hazards in a game's JavaScript or TypeScript without running it
    Lint(lint::Args),
    /// List the runtimes and tools that are installed, and how to get the rest
    Doctor(doctor::Args),
    /// Write the reports of earlier runs again, joining shards
    Report(report::Args),
    /// Print a shell's completion script
    Completions { shell: clap_complete::Shell },
    #[command(name = "__worker", hide = true)]
    Worker(worker::Args),
}

/// How a command that did its job ended.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Status {
    Clean = 0,
    Findings = 1,
    /// It could not do the job, and has said why.
    Failed = 2,
}

/// Runs the command that this process was given.
pub fn main() -> ExitCode {
    let Cli { command, common } = Cli::try_parse().unwrap_or_else(|misuse| {
        if misuse.use_stderr() && std::env::args_os().any(|argument| argument == "--json") {
            print_failed_outcome(misuse.to_string().trim_start_matches("error: ").trim_end());
        }
        misuse.exit()
    });
    runtime::work_in_own_program();
    let status = match command {
        // The worker forks, so it must start no thread.
        Command::Worker(args) => worker::run(args),
        #[cfg(feature = "serve")]
        Command::Serve(args) => parallel::with_game_stack(|| serve::run(args, &common)),
        command => {
            interrupt::listen().and_then(|()| parallel::with_game_stack(|| run(command, &common)))
        }
    };
    let status = status.unwrap_or_else(|error| {
        if common.json {
            print_failed_outcome(&error.to_string());
        }
        print_error(&error);
        Status::Failed
    });
    ExitCode::from(status as u8)
}

fn run(command: Command, common: &CommonFlags) -> Result<Status> {
    match command {
        Command::Init(args) => init::run(args, common),
        Command::Check(args) => check::check(args, common),
        Command::Fuzz(args) => check::fuzz(args, common),
        Command::Replay(args) => replay::replay(args, common),
        Command::Shrink(args) => replay::shrink(args, common),
        Command::Trace(args) => trace::trace(args, common),
        Command::Compare(args) => trace::compare(args, common),
        Command::Corpus(args) => corpus::run(args, common),
        Command::Release(args) => release::run(args, common),
        Command::Gate(args) => gate::run(args, common),
        Command::Verify(args) => verify::run(args, common),
        #[cfg(feature = "serve")]
        Command::Serve(args) => serve::run(args, common),
        Command::Lint(args) => lint::run(args, common),
        Command::Doctor(args) => doctor::run(args, common),
        Command::Report(args) => report::run(args, common),
        Command::Worker(args) => worker::run(args),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "samerun", &mut script);
            print(String::from_utf8_lossy(&script));
            Ok(Status::Clean)
        }
    }
}

fn print_failed_outcome(error: &str) {
    print(json!(Outcome::new(Vec::new(), Vec::new(), Some(error.into()))));
}

fn print_error(error: &Error) {
    let style = AnsiColor::Red.on_default().bold();
    print_aside(format!("{style}error:{style:#} {}", printable(&error.to_string())));
}
