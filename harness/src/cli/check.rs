use super::{Shared, Status};
use crate::error::Result;
#[derive(clap::Args)]
pub struct Args {}
pub(super) fn check(args: Args, shared: &Shared) -> Result<Status> {
    todo!()
}
pub(super) fn fuzz(args: Args, shared: &Shared) -> Result<Status> {
    todo!()
}
