//! `samerun doctor`.

use super::{Shared, Status};
use crate::error::Result;

#[derive(clap::Args)]
pub struct Args {}

pub(super) fn run(args: Args, shared: &Shared) -> Result<Status> {
    todo!()
}
