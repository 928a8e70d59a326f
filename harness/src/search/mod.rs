//! Looks for faults.

use std::time::Duration;

use crate::case::Case;
use crate::error::Result;
use crate::event::{Finding, GameSummary, Listener, Shard};
use crate::oracle::{Experiment, Oracle};
use crate::project::Project;
use crate::runtime::Lineup;

#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum)]
pub enum Strategy {
    /// Go on from cases that reached new code or new states
    Guided,
    /// Make every case afresh
    Random,
}

#[derive(Clone, Debug)]
pub struct Options {
    /// The search ends at whichever of these two is reached first, or at Ctrl-C.
    pub cases: Option<u64>,
    pub time: Option<Duration>,
    pub seed: u64,
    pub strategy: Strategy,
    pub shard: Option<Shard>,
    pub conditions: bool,
    pub fail_fast: bool,
    pub jobs: usize,
}

pub struct Searched {
    pub summary: GameSummary,
    pub findings: Vec<Finding>,
    /// The cases that reached something new.
    pub discoveries: Vec<Case>,
}

/// Replays the stored cases, then searches. It stores repros and sends `Progress`; the caller sends
/// `GameFinished`. An oracle for `Drift` replays only the drift repros of the game's version.
pub fn check(
    project: &Project,
    oracle: Oracle<'_>,
    options: &Options,
    listener: Listener<'_>,
) -> Result<Searched> {
    todo!()
}

/// Minimizes, explains and stores whatever one experiment shows.
pub fn minimize(
    project: &Project,
    oracle: &Oracle<'_>,
    experiment: &Experiment,
) -> Result<Vec<Finding>> {
    todo!()
}

/// The positions of a small set of the cases that reaches all the code that they all reach.
pub fn covering_set(
    project: &Project,
    lineup: &Lineup,
    cases: &[Case],
    jobs: usize,
) -> Result<Vec<usize>> {
    todo!()
}
