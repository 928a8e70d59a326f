//! `verify --why`: where a run with a failed claim ended, and what would give the player's numbers.

use std::collections::VecDeque;
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use super::judge::Resimulation;
use super::{Receipt, Verdict, Verifier};
use crate::case::Case;
use crate::error::Result;
use crate::event::Event;
use crate::evidence::Inquiry;

/// So many receipts before one are tried as the game that came before it.
const MOST_EARLIER: usize = 16;

/// It is for receipts that are judged one at a time.
pub struct Why {
    time: Duration,
    jobs: usize,
    /// The last cases, each with its game and version. The latest is first.
    earlier: Mutex<VecDeque<(String, u32, Case)>>,
}

impl Why {
    pub fn new(time: Duration, jobs: usize) -> Self {
        Self { time, jobs, earlier: Mutex::default() }
    }

    /// Notes a case, and gives the earlier ones of its version.
    fn follow(&self, receipt: &Receipt<'_>, case: &Case) -> Vec<Case> {
        let mut known = self.earlier.lock().unwrap_or_else(PoisonError::into_inner);
        let own = known
            .iter()
            .filter(|(game, version, _)| *game == receipt.game.name && *version == receipt.version);
        let earlier = own.map(|(.., case)| case.clone()).collect();
        known.push_front((receipt.game.name.clone(), receipt.version, case.clone()));
        known.truncate(MOST_EARLIER);
        earlier
    }
}

impl Verifier {
    /// It never makes a verdict `verified`.
    pub(super) fn look_into(
        &self,
        why: &Why,
        receipt: &Receipt<'_>,
        replayed: &mut Resimulation<'_>,
    ) -> Result<()> {
        let Resimulation { judgement, version, case, .. } = replayed;
        let (earlier, game) = (why.follow(receipt, case), &version.game);
        if judgement.verdict == Verdict::Verified {
            return Ok(());
        }
        let ended = judgement.ticks.unwrap_or_default();
        let unused: Vec<u32> = case
            .entries(&game.schema)
            .map(|entry| entry[0].tick)
            .filter(|tick| *tick >= ended)
            .collect();
        (judgement.unused_inputs, judgement.first_unused_tick) =
            (Some(unused.len()), unused.first().copied());
        if judgement.verdict == Verdict::WrongVersion {
            return Ok(());
        }
        let log = match receipt.log(game, case) {
            Ok(log) if log.checkpoints.is_empty() => return Ok(()),
            Ok(log) => log,
            Err(problem) => {
                (self.listener)(Event::Warning(&format!(
                    "a receipt is not looked into, as its checkpoints cannot be read: {problem}"
                )));
                return Ok(());
            }
        };
        let lineup = self.peers(version)?;
        let inquiry = Inquiry {
            project: &self.project,
            lineup,
            case,
            earlier,
            tries_installed: self.peers.is_empty(),
            tries_releases: false,
            time: why.time,
            jobs: why.jobs,
            listener: &*self.listener,
        };
        let Some(mut finding) = inquiry.examine(vec![log])?.findings.pop() else { return Ok(()) };
        if let Some(repro) = &mut finding.repro {
            *repro = self
                .project
                .relative(&self.set_aside_if_outdated(self.project.root.join(&repro), game)?);
        }
        let evidence =
            finding.detail.evidence.as_ref().filter(|_| judgement.verdict == Verdict::Rejected);
        if let Some((evidence, how)) =
            evidence.and_then(|own| Some((own, own.reproduced.as_ref()?)))
        {
            judgement.reason += &format!(", but it is reproduced {how}");
            if evidence.confirmed {
                (judgement.verdict, judgement.repro) = (Verdict::Desync, finding.repro.clone());
            }
        }
        judgement.why = Some(finding);
        Ok(())
    }
}
