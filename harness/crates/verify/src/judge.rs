//! From a receipt to its verdict.

use std::sync::Arc;

use super::versions::Version;
use super::{Judgement, Receipt, Verdict, Verifier};
use crate::case::Case;
use crate::error::{Error, Result};
use crate::project::Game;
use crate::runtime::{Lineup, Report, Request, Runtime, Watch, read_last_state};
use crate::state::Value;

/// A receipt that was replayed.
pub struct Resimulation<'a> {
    pub judgement: Judgement,
    pub version: &'a Version,
    pub case: Case,
    /// For a desync: who gives the claim.
    pub(super) peer: Option<Peer<'a>>,
}

pub(super) struct Peer<'a> {
    pub runtime: &'a Arc<dyn Runtime>,
    pub lineup: &'a Lineup,
    /// Whether it is one of today's builds, which the release has a frozen twin of.
    pub is_unreleased: bool,
}

/// How one runtime's replay ended.
struct ReplayResult {
    /// Or what the runtime does instead, as the rest of a sentence.
    score: Result<Value, String>,
    ticks: u32,
    over: bool,
    /// What is wrong with the move that ended it, if one did.
    illegal_move: Option<String>,
}

impl ReplayResult {
    fn supports(&self, receipt: &Receipt<'_>) -> bool {
        self.score
            .as_ref()
            .is_ok_and(|score| receipt.claim.as_ref().is_none_or(|claim| claim.is(score)))
    }
}

impl Verifier {
    /// The error is the judgement of a receipt that was not replayed.
    pub(super) fn admit_and_resimulate<'a>(
        &'a self,
        receipt: &Receipt<'_>,
    ) -> Result<Resimulation<'a>, Box<Judgement>> {
        let (version, case) = self.admit(receipt)?;
        self.resimulate(receipt, version, case).map_err(|error| unjudged(receipt, &error))
    }

    /// Finds a receipt's version, and reads its case under that.
    #[doc(hidden)]
    pub fn admit(&self, receipt: &Receipt<'_>) -> Result<(&Version, Case), Box<Judgement>> {
        let invalid = |reason| Box::new(Judgement::of(receipt, Verdict::Invalid, reason));
        let Receipt { game, version: number, .. } = *receipt;
        let version = self.version(game, number).map_err(|error| unjudged(receipt, &error))?;
        let version = version.ok_or_else(|| {
            let known: Vec<String> = self.known_versions(game).map(u32::to_string).collect();
            invalid(format!(
                "unknown version {number} of {} (known: {})",
                game.name,
                known.join(", ")
            ))
        })?;
        Ok((version, receipt.case(&version.game.schema).map_err(invalid)?))
    }

    /// Plays an admitted case on the authority and, if that does not give the claim, on the others.
    #[doc(hidden)]
    pub fn resimulate<'a>(
        &'a self,
        receipt: &Receipt<'_>,
        version: &'a Version,
        case: Case,
    ) -> Result<Resimulation<'a>> {
        let authority = self.authority(version)?;
        let name = &authority.about().name;
        let ending = replay(authority.as_ref(), &version.game, &case)?;
        let outcome = match &ending.score {
            Ok(score) if score.number().is_some() => format!("{name} gives {score}"),
            Ok(_) if receipt.claim.is_none() => format!("{name} plays it through"),
            Ok(other) => return Err(no_score(&version.game, other)),
            Err(failure) => format!("{name} {failure}"),
        };
        let mut judgement = Judgement::of(receipt, Verdict::Verified, outcome);
        if let Some(score) = ending.score.as_ref().ok().filter(|score| score.number().is_some()) {
            judgement.score = score.to_json();
        }
        judgement.ticks = Some(ending.ticks);
        judgement.finished = Some(ending.over || ending.ticks == version.game.schema.ticks);
        let mut replayed = Resimulation { judgement, version, case, peer: None };
        if !ending.supports(receipt) {
            self.appeal(receipt, &mut replayed)?;
        }
        if let Some(problem) =
            ending.illegal_move.filter(|_| replayed.judgement.verdict == Verdict::Rejected)
        {
            (replayed.judgement.verdict, replayed.judgement.reason) = (Verdict::Invalid, problem);
        }
        Ok(replayed)
    }

    /// Looks for an innocent reason why the authority does not give the claim.
    fn appeal<'a>(&'a self, receipt: &Receipt<'_>, replayed: &mut Resimulation<'a>) -> Result<()> {
        replayed.peer = self.find_peer(receipt, replayed.version, &replayed.case)?;
        let judgement = &mut replayed.judgement;
        let claim = receipt.claim.as_ref().map(|claim| format!("the claimed {claim}"));
        let claim = claim.as_deref().unwrap_or("a score");
        if let Some(peer) = &replayed.peer {
            let name = &peer.runtime.about().name;
            let whose = if peer.is_unreleased { "today's " } else { "" };
            judgement.verdict = Verdict::Desync;
            judgement.reason += &format!(", but {whose}{name} gives {claim}");
            judgement.runtime = Some(name.clone());
        } else if let Some(number) = self.find_version(receipt)? {
            judgement.verdict = Verdict::WrongVersion;
            judgement.reason += &format!(", but version {number} gives {claim}");
            judgement.matching_version = Some(number);
        } else {
            judgement.verdict = Verdict::Rejected;
            judgement.reason += &format!(", and no runtime or version gives {claim}");
        }
        Ok(())
    }

    fn find_peer<'a>(
        &self,
        receipt: &Receipt<'_>,
        version: &'a Version,
        case: &Case,
    ) -> Result<Option<Peer<'a>>> {
        let authority = &self.authority(version)?.about().name;
        let ask = |lineup: &'a Lineup, is_unreleased: bool, case: &Case| {
            for runtime in &lineup.runtimes {
                if (is_unreleased || runtime.about().name != *authority)
                    && replay(runtime.as_ref(), &lineup.game, case)?.supports(receipt)
                {
                    return Ok(Some(Peer { runtime, lineup, is_unreleased }));
                }
            }
            Ok(None)
        };
        if let Some(peer) = ask(self.peers(version)?, false, case)? {
            return Ok(Some(peer));
        }
        let Some(today) = self.todays_builds(version)? else { return Ok(None) };
        receipt.case(&today.game.schema).map_or(Ok(None), |case| ask(today, true, &case))
    }

    /// The newest other release whose authority gives the claim.
    fn find_version(&self, receipt: &Receipt<'_>) -> Result<Option<u32>> {
        let others = self.released(receipt.game).iter().filter(|other| **other != receipt.version);
        for &number in others.rev().filter(|_| receipt.claim.is_some()) {
            if let Some(other) = self.version(receipt.game, number)?
                && (other.is_frozen() || number == receipt.game.version)
                && let Ok(case) = receipt.case(&other.game.schema)
                && replay(self.authority(other)?.as_ref(), &other.game, &case)?.supports(receipt)
            {
                return Ok(Some(number));
            }
        }
        Ok(None)
    }
}

fn unjudged(receipt: &Receipt<'_>, error: &Error) -> Box<Judgement> {
    Box::new(Judgement::of(receipt, Verdict::Error, error.to_string()))
}

fn no_score(game: &Game, found: &Value) -> Error {
    Error::Refused(format!(
        "the last state of {} has {} at `{}`, where a number should be; set `score` to the path of one that is not ignored",
        game.name,
        found.type_name(),
        game.score_path()
    ))
}

fn replay(runtime: &dyn Runtime, game: &Game, case: &Case) -> Result<ReplayResult> {
    let request = Request::new(Watch::last(Report::State), &game.rules, game.limits).whole(case);
    let (last, run) = read_last_state(
        &runtime.about().name,
        |observer| runtime.observe(&request, observer),
        |bytes, over| Ok((Value::find(bytes, &game.score_path())?, over)),
    )?;
    let (score, over) = match (run.failure(), last) {
        (Some(failure), _) => {
            (Err(format!("fails at tick {} ({})", failure.tick, failure.message)), false)
        }
        (None, Some((score, over))) => (Ok(score), over),
        (None, None) => return Err(Error::runtime(&runtime.about().name, "gave no state")),
    };
    let illegal_move = run.illegal_move().map(|failure| failure.message.clone());
    Ok(ReplayResult { score, ticks: run.tick, over, illegal_move })
}
