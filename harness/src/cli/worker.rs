//! `samerun __worker`.

use super::Status;
use crate::error::Result;

#[derive(clap::Args)]
pub struct Args {}

pub(super) fn run(args: Args) -> Result<Status> {
    todo!()
}
