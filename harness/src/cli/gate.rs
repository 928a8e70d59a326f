//! `samerun gate`.

use super::flags::SearchFlags;
use super::session::{self, Filing};
use super::{Shared, Status};
use crate::error::Result;
use crate::event::Listener;
use crate::gate::{self, Context};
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

pub(super) fn run(args: Args, shared: &Shared) -> Result<Status> {
    session::run(shared, Filing::Reports(args.search.shard), |project, listener| {
        let context = context(project, shared, &args.search, listener);
        gate::gate(&context, &project.select(&args.games)?, args.allow_unreleased)
    })
}

/// Only declared engines take part, so that what is on PATH cannot change the verdict.
pub(super) fn context<'a>(
    project: &'a Project,
    shared: &Shared,
    search: &SearchFlags,
    listener: Listener<'a>,
) -> Context<'a> {
    let selection = Selection { declared_only: true, ..shared.selection() };
    Context { project, selection, options: search.options(shared), listener }
}
