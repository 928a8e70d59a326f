//! From a submitted receipt to a stored run, or to a refusal.

use jiff::Timestamp;

use super::api_error::{ApiError, ApiResult};
use super::leaderboard::Leaderboard;
use super::store::{Attempt, Flag, NewRun, Stored};
use super::tokens::{Token, offline_period};
use super::{Referee, names};
use crate::case::{Case, Change, Schema, file};
use crate::project::leaderboard::WrongClaim;
use crate::verify::{Judgement, Receipt, Resimulation, Verdict};
use crate::{files, interrupt};

pub struct Submission<'a> {
    pub board: &'a Leaderboard,
    pub player: &'a str,
    /// The request's body, which is a receipt.
    pub payload: &'a [u8],
    pub attestation: Option<Attestation>,
    /// When the last byte arrived. Waiting for a worker is not held against the player.
    pub now: Timestamp,
}

/// What the game's backend learned from a device's platform.
pub struct Attestation {
    pub passed: bool,
    pub payload_sha256: String,
}

impl Referee {
    pub fn submit(&self, submission: &Submission<'_>) -> ApiResult<Stored> {
        let Submission { board, player, payload, now, .. } = *submission;
        let invalid = |reason| ApiError::unfit("invalid", reason);
        let receipt = Receipt::parse(&self.verifier.project, payload).map_err(invalid)?;
        if receipt.game.name != board.game.name {
            return Err(invalid("the receipt is for another game".into()));
        }
        let token = self.token_of(&receipt, board, player)?;
        let attempt = Attempt {
            board,
            player,
            token: token.as_ref(),
            payload_sha256: files::sha256(payload),
            now,
        };
        if let Some(earlier) = self.store.earlier_answer(&attempt)? {
            return Ok(earlier);
        }
        self.count_burst(submission)?;
        let name = receipt.optional::<String>("name").map_err(invalid)?;
        let name = names::filter(name.as_deref(), &board.settings)?;
        let reported_seconds = receipt.optional::<f64>("seconds").map_err(invalid)?;
        let transcript_holds = receipt.transcript_holds().map_err(invalid)?;
        if !board.versions.contains(&receipt.version) {
            let message = format!("version {} is not accepted; refresh the game", receipt.version);
            return Err(ApiError::conflict("refresh", message));
        }
        let (version, case) =
            self.verifier.admit(&receipt).map_err(|judgement| match judgement.verdict {
                Verdict::Invalid => invalid(judgement.reason),
                _ => ApiError::internal(judgement.reason),
            })?;
        let schema = &version.game.schema;
        let period = match &token {
            Some(token) => token.covers(schema, &case, now).map(|()| token.period.clone())?,
            None => offline_period(board, &receipt, schema, &case, now)?,
        };

        // From here on the token is spent, so that nobody can try one tape after another on it.
        let most = board.settings.replay_time;
        let Some(replayed) =
            interrupt::within(Some(most), || self.verifier.resimulate(&receipt, version, case))?
        else {
            let message = format!("the run could not be judged within {most:?} (`replay_time`)");
            return self.store.record(&attempt, Err(ApiError::unfit("too_costly", message)));
        };
        if replayed.judgement.verdict == Verdict::Invalid {
            return self.store.record(&attempt, Err(invalid(replayed.judgement.reason)));
        }
        let pace = RunLength::of(&replayed, token.as_ref(), now);
        let run = assess(submission, &replayed, &pace).map(|(score, mut flags)| {
            flags.extend((!transcript_holds).then_some(Flag::TranscriptMismatch));
            flags.extend(attestation_flag(submission, &attempt.payload_sha256));
            let played = replayed.case.cut(replayed.judgement.ticks.unwrap_or_default());
            NewRun {
                period,
                name,
                score,
                seconds: pace.clamp(reported_seconds, board.settings.max_seconds),
                flags,
                tape_sha256: tape_hash(schema, &played),
                inputs: played.tape.len(),
                ghost: file::to_json(&board.game.name, schema, &played),
                judgement: &replayed.judgement,
                payload,
            }
        });
        let stored = self.store.record(&attempt, run)?;
        if replayed.judgement.verdict == Verdict::Desync {
            let _ = self.desync_stored.try_send(());
        }
        Ok(stored)
    }

    fn count_burst(&self, submission: &Submission<'_>) -> ApiResult<()> {
        let Submission { board, player, now, .. } = *submission;
        let key = (board.game.name.clone(), player.into());
        let admitted =
            self.bursts.admit(key, board.settings.burst, board.settings.burst_window, now);
        admitted.map_err(|wait| ApiError::too_many("burst_limited", "too many runs at once", wait))
    }

    /// Minimizes the stored desyncs after run `after` that have no repro, and gives the last one's id.
    pub fn keep_desyncs(&self, mut after: i64) -> rusqlite::Result<i64> {
        while let Some((run, payload)) = self.store.next_desync(after)? {
            match self.verifier.repro_of(&payload) {
                Ok(repro) => {
                    tracing::warn!(run, repro, "a desync was minimized");
                    self.store.set_repro(run, &repro)?;
                }
                Err(cause) => tracing::error!(run, cause, "a desync could not be minimized"),
            }
            after = run;
        }
        Ok(after)
    }
}

/// A run's length in seconds: by its ticks, and from token to submission where that is known.
struct RunLength {
    played: f64,
    elapsed: Option<f64>,
}

impl RunLength {
    fn of(replayed: &Resimulation<'_>, token: Option<&Token>, now: Timestamp) -> Self {
        // Not the receipt's own `ticks`, which could be padded past the end to excuse slow play.
        let ticks = f64::from(replayed.judgement.ticks.unwrap_or_default());
        let elapsed = token.map(|token| (now.as_millisecond() - token.issued) as f64 / 1000.0);
        Self { played: ticks / replayed.version.game.tick_rate, elapsed }
    }

    fn clamp(&self, reported: Option<f64>, max_seconds: u32) -> f64 {
        let most = self.elapsed.unwrap_or(f64::INFINITY).min(max_seconds.into());
        reported.unwrap_or_default().min(most).max(self.played)
    }
}

/// The score to store and the flags that the replay raises, unless it breaks a rule.
fn assess(
    submission: &Submission<'_>,
    replayed: &Resimulation<'_>,
    pace: &RunLength,
) -> ApiResult<(f64, Vec<Flag>)> {
    let settings = &submission.board.settings;
    let Judgement { verdict, score, reason, finished, .. } = &replayed.judgement;
    let mut flags = Vec::new();
    if let Some(elapsed) = pace.elapsed.filter(|_| settings.real_time) {
        let played = pace.played;
        if elapsed < played {
            let message = format!("a run of {played:.3} s came {elapsed:.3} s after its token");
            return Err(ApiError::unfit("too_fast", message));
        } else if elapsed > played * settings.slow_factor + settings.slow_allowance.as_secs_f64() {
            flags.push(Flag::Slow);
        }
    }
    match verdict {
        Verdict::Verified => {}
        Verdict::Desync => flags.push(Flag::Desync),
        Verdict::WrongVersion => flags.push(Flag::VersionMismatch),
        Verdict::Rejected if settings.wrong_claim == WrongClaim::Replace && !score.is_null() => {}
        _ => return Err(ApiError::unfit("rejected", reason)),
    }
    let number = score.as_f64().or_else(|| score.as_str()?.parse().ok());
    let number = number.filter(|number: &f64| number.is_finite());
    match number {
        // An authority that fails where a peer does not is a desync too, and must be seen.
        _ if *verdict == Verdict::Desync => Ok((number.unwrap_or_default(), flags)),
        None => Err(ApiError::unfit("no_score", format!("the run has no score to rank: {reason}"))),
        Some(_) if settings.must_finish() && *finished != Some(true) => Err(ApiError::unfit(
            "unfinished",
            "this board takes only runs that were played to the end",
        )),
        Some(number) => Ok((number, flags)),
    }
}

fn attestation_flag(submission: &Submission<'_>, payload_sha256: &str) -> Option<Flag> {
    match &submission.attestation {
        None => submission.board.settings.require_attestation.then_some(Flag::AttestationMissing),
        Some(Attestation { passed, payload_sha256: attested }) => {
            let holds = *passed && attested.eq_ignore_ascii_case(payload_sha256);
            (!holds).then_some(Flag::AttestationFailed)
        }
    }
}

/// The same for one play however it is spelled, and whatever follows the game's end.
fn tape_hash(schema: &Schema, played: &Case) -> String {
    let change = |change: &Change| {
        let (player, field) = (schema.player(change.slot), &schema.field(change.slot).name);
        format!("{} {player} {field} {}\n", change.tick, change.value)
    };
    files::sha256(played.tape.iter().map(change).collect::<String>().as_bytes())
}
