//! What is said of one receipt. These types are also the JSON that `verify --json` prints.

use std::fmt;

use serde::Serialize;
use serde_json::Value as Json;

use super::receipt::{Claim, Receipt};
use crate::event::Finding;

/// What a receipt turned out to be. The first that applies is given.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Verdict {
    /// It is malformed, past a limit, or of an unknown version.
    Invalid,
    /// The authority, under the receipt's version, gives the claimed score, or none was claimed.
    Verified,
    /// Another runtime of that version gives it, or with `--why` a confirmed cause. This is the game's bug, not a cheat.
    Desync,
    /// The claim holds under another released version.
    WrongVersion,
    /// Nothing reproduces the claim, or the run had to be finished and is not.
    Rejected,
    /// It could not be judged, as when a release is damaged. This says nothing of the player.
    Error,
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// A verdict, and what it rests on.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Judgement {
    /// Only [`Verdict::Verified`] should ever be rewarded without review.
    pub verdict: Verdict,
    /// The authority's score, or null if it gave none. An integer past 2^53 is a decimal string.
    #[serde(skip_serializing_if = "Json::is_null")]
    pub score: Json,
    /// The receipt's claim, or null.
    #[serde(skip_serializing_if = "Json::is_null")]
    pub claimed_score: Json,
    /// Why, in a sentence. It may quote the receipt.
    pub reason: String,
    /// The receipt's game, if it could be read.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub game: Option<String>,
    /// The receipt's rules version, if it could be read.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub version: Option<u32>,
    /// The receipt's own `run_id`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub run_id: Option<String>,
    /// How many ticks the authority played before the receipt ended or the game was over.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ticks: Option<u32>,
    /// Whether the game was over by then, or at its longest.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub finished: Option<bool>,
    /// For a desync: the runtime that gives the claim.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub runtime: Option<String>,
    /// For a desync: the stored case that shows it, relative to the project.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub repro: Option<String>,
    /// For a wrong version: the version under which the claim holds.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub matching_version: Option<u32>,
    /// From `verify --why`: how many tape entries come after the authority's run has ended.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unused_inputs: Option<usize>,
    /// From `verify --why`: the tick of the first of those.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub first_unused_tick: Option<u32>,
    /// From `verify --why`: where the receipt parts from the runtimes, and what reproduces it.
    #[doc(hidden)]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub why: Option<Finding>,
}

impl Judgement {
    #[doc(hidden)]
    pub fn unread(reason: String) -> Self {
        Self {
            verdict: Verdict::Invalid,
            score: Json::Null,
            claimed_score: Json::Null,
            reason,
            game: None,
            version: None,
            run_id: None,
            ticks: None,
            finished: None,
            runtime: None,
            repro: None,
            matching_version: None,
            unused_inputs: None,
            first_unused_tick: None,
            why: None,
        }
    }

    pub(super) fn of(receipt: &Receipt<'_>, verdict: Verdict, reason: String) -> Self {
        Self {
            verdict,
            claimed_score: receipt.claim.as_ref().map(Claim::to_json).unwrap_or_default(),
            game: Some(receipt.game.name.clone()),
            version: Some(receipt.version),
            run_id: receipt.run_id.clone(),
            ..Self::unread(reason)
        }
    }
}
