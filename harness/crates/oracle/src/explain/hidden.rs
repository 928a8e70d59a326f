//! The other side of `js/hidden.js`: the state behind a leak, a bad save or a `render` with effects.

use serde::Deserialize;
use serde_json::{Value as Json, json};

use super::culprits::take_group;
use super::cure::{self, Patient};
use super::lab::{self, Lab, Seen};
use super::{Witness, ports};
use crate::case::Case;
use crate::error::Result;
use crate::event::{Cause, Class};
use crate::instrument::Flavour;
use crate::oracle::{Choices, Side, Variation, conditions};
use crate::state::State;

const MOST_CULPRITS: usize = 4;

/// A variable, a field or an object's contents.
#[derive(Clone, Default, Deserialize)]
#[serde(default)]
struct Hidden {
    id: String,
    name: String,
    /// Its first change, and the stack there.
    site: u64,
    stack: String,
    /// What a save does to it.
    what: String,
    /// Where it is declared or made, where it is put into the game, and where `load` changes it.
    origin: Option<u64>,
    holder: Option<u64>,
    reloaded: Option<u64>,
}

struct Enquiry<'a> {
    lab: &'a Lab<'a>,
    side: Side<'a>,
    /// How a plain run ends.
    usual: Option<&'a State>,
}

pub fn causes(lab: &Lab<'_>, varied: Side<'_>, variation: &Variation) -> Result<Vec<Cause>> {
    lab.begin();
    let usual = lab.look(Side::plain(varied.runtime), &lab.oracle.world)?.state;
    let enquiry = Enquiry { lab, side: varied, usual: usual.as_ref() };
    match variation.condition.name() {
        "leak" => enquiry.remains("earlier-run", "outlives a run"),
        "render" => enquiry.effects_of_render(),
        name => {
            // A rollback with no wrong play is a save and a load in one instance.
            let other = Some(Case::idle(&lab.oracle.lineup.game.schema, 0));
            let choices = Choices { other, ..variation.choices.clone() };
            let reload =
                Variation { condition: conditions::ROLLBACK, choices, ..variation.clone() };
            let reloading =
                Enquiry { side: Side { variation: Some(&reload), ..varied }, ..enquiry };
            match reloading.losses()? {
                losses if !losses.is_empty() => Ok(losses),
                _ if name == "restore" => reloading.unsaved(),
                _ => enquiry.remains("detour", "is not rolled back"),
            }
        }
    }
}

impl Enquiry<'_> {
    fn look(&self, probe: &str, settings: Json) -> Result<Seen> {
        self.lab.look(self.side, &self.lab.world(Flavour::Writes).probing(probe, settings))
    }

    /// The suspects that make the run differ. `interfere` runs with some of them interfered with,
    /// which either `cures` the difference or brings it about.
    fn culprits(
        &self,
        cures: bool,
        interfere: impl Fn(Vec<&str>) -> Result<Seen>,
    ) -> Result<Vec<Hidden>> {
        let suspects: Vec<Hidden> = interfere(Vec::new())?.report("hidden");
        let differs = |active: &[Hidden]| {
            let ids = suspects.iter().map(|suspect| suspect.id.as_str());
            let ids = ids.filter(|id| active.iter().any(|active| active.id == *id) != cures);
            Ok(!self.lab.agree(interfere(ids.collect())?.state.as_ref(), self.usual))
        };
        let (mut pool, mut culprits) = (suspects.clone(), Vec::new());
        if pool.is_empty() || differs(&[])? {
            return Ok(culprits);
        }
        loop {
            let group = take_group(&mut pool, differs)?;
            let is_last = group.is_empty() || self.lab.is_spent();
            culprits.extend(group);
            if is_last || culprits.len() >= MOST_CULPRITS {
                return Ok(culprits);
            }
        }
    }

    fn undoing(&self, stretch: &str, cures: bool) -> Result<Vec<Hidden>> {
        self.culprits(cures, |undo| {
            self.look("remains", json!({ "stretch": stretch, "undo": undo }))
        })
    }

    fn cause(&self, class: Class, message: String, site: u64, stack: &str) -> Cause {
        lab::cause(class, message, lab::place(self.side, site), &lab::frames(self.side, stack))
    }

    /// The change to something outside the game, and the other lines that have to do with it.
    fn outside(&self, culprits: Vec<Hidden>, verdict: &str) -> Vec<Cause> {
        let mut causes: Vec<Cause> = Vec::new();
        for Hidden { name, site, stack, origin, holder, reloaded, .. } in culprits {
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

    fn remains(&self, stretch: &str, verdict: &str) -> Result<Vec<Cause>> {
        Ok(self.outside(self.undoing(stretch, true)?, verdict))
    }

    /// Undoing what has happened outside the game is like loading into a fresh instance.
    fn unsaved(&self) -> Result<Vec<Cause>> {
        let mut culprits = self.undoing("before-load", false)?;
        culprits.iter_mut().for_each(|culprit| culprit.holder = None);
        Ok(self.outside(culprits, "is outside the game and its save"))
    }

    fn effects_of_render(&self) -> Result<Vec<Cause>> {
        let mut causes = Vec::new();
        for Hidden { name, site, stack, .. } in self.undoing("render", true)? {
            let message = format!("`render` changes `{name}`");
            let change = self.cause(Class::RenderEffect, message, site, &stack);
            let frames = lab::frames(self.side, &stack);
            if frames.len() > 1 {
                let message = format!("`render` makes a call that changes `{name}`");
                causes.push(lab::cause(Class::RenderEffect, message, frames.last().cloned(), &[]));
            }
            // Many faults may change one thing, such as a generator, so it does not identify this one.
            causes.push(Cause { confirmed: frames.len() <= 1, ..change });
        }
        Ok(causes)
    }

    fn losses(&self) -> Result<Vec<Cause>> {
        let lost = self.culprits(true, |mend| self.look("losses", json!({ "mend": mend })))?;
        let cause = |Hidden { name, what, site, .. }| {
            self.cause(Class::LostInSave, format!("`{name}` {what}"), site, "")
        };
        let mut causes: Vec<Cause> = lost.into_iter().map(cause).collect();
        let goal = self.usual.map(|state| Witness { side: Side::plain(self.side.runtime), state });
        if let Some(goal) = goal.filter(|_| !causes.is_empty() && self.lab.path.is_some())
            && let Some(patient) = Patient::admit(self.lab, self.side, goal)?
        {
            let keeps_digits = |name| matches!(name, "unrounded" | "widen" | "wide-array");
            causes.splice(..0, cure::best(ports::cures(&patient, |way| keeps_digits(way.name))?));
        }
        Ok(causes)
    }
}
