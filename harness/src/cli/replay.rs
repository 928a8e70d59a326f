use super::{Shared, Status};
use crate::error::Result;
#[derive(clap::Args)]
pub struct ReplayArgs {}
#[derive(clap::Args)]
pub struct ShrinkArgs {}
pub(super) fn replay(args: ReplayArgs, shared: &Shared) -> Result<Status> {
    todo!()
}
pub(super) fn shrink(args: ShrinkArgs, shared: &Shared) -> Result<Status> {
    todo!()
}
