//! `samerun gate`.

use super::flags::SearchFlags;
use super::session::{self, Storing};
use super::{CommonFlags, Status};
use crate::error::Result;
use crate::event::Listener;
use crate::gate::{self, Invocation};
use crate::project::Project;
use crate::runtime::Selection;

#[derive(clap::Args)]
pub struct Args {
    /// The games to gate [default: all]
    #[arg(value_name = "GAME")]
    games: Vec<String>,
    /// Do not fail for a current version that has no release yet
    #[arg(long)]
    allow_unreleased: bool,
    #[command(flatten)]
    search: SearchFlags,
}

pub(super) fn run(args: Args, common: &CommonFlags) -> Result<Status> {
    session::run(
        common,
        Storing::Reports(args.search.shard),
        Some(args.search.asked("gate", Some(0))),
        |project, listener| {
            let context = context(project, common, &args.search, listener);
            gate::gate(&context, &project.select(&args.games)?, args.allow_unreleased)
        },
    )
}

/// Only declared engines take part, so that what is on PATH cannot change the verdict.
pub(super) fn context<'a>(
    project: &'a Project,
    common: &CommonFlags,
    search: &SearchFlags,
    listener: Listener<'a>,
) -> Invocation<'a> {
    let selection = Selection { declared_only: true, ..common.selection() };
    Invocation { project, selection, options: search.options(common), listener }
}
