//! The other side of `js/hidden.js`: the state behind a leak, a bad save or a `render` with effects.

use super::bisect::take_group;
use super::prober::{self, Observation, Prober};
use super::repair::{self, Subject};
use super::{Explanation, Facts, SideState, ports};
use crate::error::Result;
use crate::event::{Cause, Class};
use crate::instrument::Flavour;
use crate::oracle::Side;
use crate::oracle::conditions::{self, Exposes};
use crate::runtime::probes::Substitution::{Unrounded, WideArray, Widen};
use crate::runtime::probes::{HiddenState, Interval, Probes};
use crate::state::State;

const MOST_RESPONSIBLE: usize = 4;

struct StateSearch<'a> {
    prober: &'a Prober<'a>,
    side: Side<'a>,
    /// How a plain run ends.
    usual: Option<&'a State>,
}

pub fn explain(facts: &Facts<'_>, found: &mut Explanation) -> Result<()> {
    let Some((varied, Exposes::SideEffects(interval))) = facts.exposed() else { return Ok(()) };
    let (Some(variation), Some(_)) = (varied.variation, varied.runtime.about().bundle()) else {
        return Ok(());
    };
    let prober = &facts.prober;
    prober.begin();
    let usual = prober.run(Side::plain(varied.runtime), &prober.oracle.world)?.state;
    let search = StateSearch { prober, side: varied, usual: usual.as_ref() };
    found.causes.extend(match interval {
        Interval::EarlierRun => search.side_effects(interval, "outlives a run")?,
        Interval::Render => search.effects_of_render()?,
        Interval::BeforeLoad | Interval::Detour => {
            // What a save loses shows with nothing between it and its load.
            let reload = conditions::reloading(variation, &prober.oracle.lineup.game.schema);
            let reloading =
                StateSearch { side: Side { variation: Some(&reload), ..varied }, ..search };
            match reloading.losses()? {
                losses if !losses.is_empty() => losses,
                _ if interval == Interval::BeforeLoad => reloading.unsaved()?,
                _ => search.side_effects(interval, "is not rolled back")?,
            }
        }
    });
    Ok(())
}

impl StateSearch<'_> {
    fn run(&self, set: impl FnOnce(&mut Probes)) -> Result<Observation> {
        self.prober.run(self.side, &self.prober.world(Flavour::Writes).probing(set))
    }

    /// The suspects that make the run differ. `interfere` runs with some of them interfered with,
    /// which either `repairs` the difference or brings it about.
    fn responsible(
        &self,
        repairs: bool,
        interfere: impl Fn(Vec<String>) -> Result<Observation>,
    ) -> Result<Vec<HiddenState>> {
        let suspects: Vec<HiddenState> = interfere(Vec::new())?.report.hidden;
        let differs = |active: &[HiddenState]| {
            let ids = suspects.iter().map(|suspect| suspect.id.clone());
            let ids = ids.filter(|id| active.iter().any(|active| active.id == *id) != repairs);
            Ok(!self.prober.agree(interfere(ids.collect())?.state.as_ref(), self.usual))
        };
        let (mut pool, mut responsible) = (suspects.clone(), Vec::new());
        if pool.is_empty() || differs(&[])? {
            return Ok(responsible);
        }
        loop {
            let group = take_group(&mut pool, differs)?;
            let is_last = group.is_empty() || self.prober.is_spent();
            responsible.extend(group);
            if is_last || responsible.len() >= MOST_RESPONSIBLE {
                return Ok(responsible);
            }
        }
    }

    fn undoing(&self, interval: Interval, repairs: bool) -> Result<Vec<HiddenState>> {
        self.responsible(repairs, |undo| {
            self.run(|probes| probes.side_effects = Some((interval, undo)))
        })
    }

    fn cause(&self, class: Class, message: String, site: u64, stack: &str) -> Cause {
        prober::cause(
            class,
            message,
            prober::place(self.side, site),
            &prober::frames(self.side, stack),
        )
    }

    /// The change to something outside the game, and the other lines that have to do with it.
    fn outside(&self, responsible: Vec<HiddenState>, verdict: &str) -> Vec<Cause> {
        let mut causes: Vec<Cause> = Vec::new();
        for HiddenState { name, site, stack, origin, holder, reloaded, .. } in responsible {
            let lines = [
                (Some(site), format!("`{name}` {verdict}, and is changed")),
                (origin, format!("what holds `{name}` is made only once,")),
                (holder, format!("`{name}` is put into the game without a copy")),
                (reloaded, format!("`load` changes `{name}` and does not put it right")),
            ];
            for (position, (site, message)) in lines.into_iter().enumerate() {
                let stack = if position == 0 { stack.as_str() } else { "" };
                let Some(site) = site else { continue };
                let cause = self.cause(Class::SharedState, message, site, stack);
                let is_new = |known: &Cause| (&known.file, known.line) != (&cause.file, cause.line);
                if cause.line.is_some() && causes.iter().all(is_new) {
                    causes.push(cause);
                }
            }
        }
        causes
    }

    fn side_effects(&self, interval: Interval, verdict: &str) -> Result<Vec<Cause>> {
        Ok(self.outside(self.undoing(interval, true)?, verdict))
    }

    /// Undoing what has happened outside the game is like loading into a fresh instance.
    fn unsaved(&self) -> Result<Vec<Cause>> {
        let mut responsible = self.undoing(Interval::BeforeLoad, false)?;
        responsible.iter_mut().for_each(|state| state.holder = None);
        Ok(self.outside(responsible, "is outside the game and its save"))
    }

    fn effects_of_render(&self) -> Result<Vec<Cause>> {
        let mut causes = Vec::new();
        for HiddenState { name, site, stack, .. } in self.undoing(Interval::Render, true)? {
            let message = format!("`render` changes `{name}`");
            let change = self.cause(Class::RenderEffect, message, site, &stack);
            let frames = prober::frames(self.side, &stack);
            if frames.len() > 1 {
                let message = format!("`render` makes a call that changes `{name}`");
                causes.push(prober::cause(
                    Class::RenderEffect,
                    message,
                    frames.last().cloned(),
                    &[],
                ));
            }
            // Many faults may change one thing, such as a generator, so it does not identify this one.
            causes.push(Cause { confirmed: frames.len() <= 1, ..change });
        }
        Ok(causes)
    }

    fn losses(&self) -> Result<Vec<Cause>> {
        let lost =
            self.responsible(true, |ids| self.run(|probes| probes.save_losses = Some(ids)))?;
        let cause = |HiddenState { name, what, site, .. }| {
            self.cause(Class::LostInSave, format!("`{name}` {what}"), site, "")
        };
        let mut causes: Vec<Cause> = lost.into_iter().map(cause).collect();
        let goal =
            self.usual.map(|state| SideState { side: Side::plain(self.side.runtime), state });
        if let Some(goal) = goal.filter(|_| !causes.is_empty() && self.prober.path.is_some())
            && let Some(subject) = Subject::new(self.prober, self.side, goal)?
        {
            let keeps_digits =
                |substitution: &_| matches!(substitution, Unrounded | Widen | WideArray);
            causes.splice(..0, repair::best(ports::find_repairs(&subject, keeps_digits)?));
        }
        Ok(causes)
    }
}
