//! Finds the Math calls, sorts, clock reads and random draws that make one script run two ways.

use super::Witness;
use super::culprits::{least, take_group};
use super::forks::{Fork, Taking};
use super::lab::{self, Lab, Seen};
use crate::case::Case;
use crate::error::Result;
use crate::event::{Cause, Class};
use crate::oracle::{Choices, Side, Variation};
use crate::runtime::World;
use crate::state::State;

const MOST_CAUSES: usize = 8;
/// Seeds, zones and locales. One alone might happen to give the usual result.
const ELSEWHERE: [(u32, &str, &str); 3] = [
    (1, "America/St_Johns", "de-DE"),
    (2, "Pacific/Kiritimati", "sv-SE"),
    (3, "America/Santiago", "tr-TR"),
];
/// A library's calls cannot be mended one by one, so those of the next few ticks are named too.
const LIBRARY_TICKS: u32 = 30;

/// One side in a world that offers forks. With none taken, it ends in `usual`.
struct Enquiry<'a> {
    lab: &'a Lab<'a>,
    side: Side<'a>,
    world: World,
    usual: Option<State>,
}

pub fn of_condition(lab: &Lab<'_>, varied: Side<'_>) -> Result<Vec<Cause>> {
    let causes_in =
        |lab| Enquiry::new(lab, varied, lab.oracle.world.clone())?.causes(&varied.name());
    let mut causes = causes_in(lab)?;
    let longer = Case { ticks: lab.case.ticks + LIBRARY_TICKS, ..lab.case.clone() };
    let later = Lab { case: &longer, ..lab.clone() };
    if lab.path.is_some() && causes.iter().any(|cause| cause.caller.is_some()) {
        for cause in causes_in(&later)? {
            let is_new = |known: &Cause| (&known.file, known.line) != (&cause.file, cause.line);
            if cause.caller.is_some() && causes.len() < MOST_CAUSES && causes.iter().all(is_new) {
                causes.push(cause);
            }
        }
    }
    Ok(causes)
}

/// Gives one engine the other's maths results, or both the same sort, to see if they then agree.
pub fn of_engines(lab: &Lab<'_>, own: Witness<'_>, other: Witness<'_>) -> Result<Vec<Cause>> {
    let plain = lab.oracle.world.clone().reaching_powers();
    for algorithm in [None, Some("insertion"), Some("merge")] {
        let sorting = algorithm.map_or(plain.clone(), |name| plain.clone().probing("sort", name));
        let recorded = lab.look(other.side, &sorting.clone().probing("recordMaths", true))?;
        let world = sorting.probing("mathsResults", recorded.report::<serde_json::Value>("maths"));
        let substituted = lab.look(own.side, &world)?.state;
        if substituted.is_some()
            && lab.agree(substituted.as_ref(), recorded.state.as_ref())
            && !lab.agree(substituted.as_ref(), Some(own.state))
        {
            return Enquiry::new(lab, own.side, world)?.causes(&other.side.name());
        }
    }
    Ok(Vec::new())
}

/// The sorts and reads of the surroundings on which a script's field rests. A port has others.
pub fn of_port(lab: &Lab<'_>, side: Side<'_>, state: &State) -> Result<Vec<Cause>> {
    let usual = lab.oracle.world.clone();
    let sorting = ["merge", "insertion"].map(|algorithm| usual.clone().probing("sort", algorithm));
    let ambient = ELSEWHERE.map(|(seed, zone, locale)| World {
        clock_shift_ms: i64::from(seed) * 43_210_987_654,
        random_seed: seed,
        zone: Some(zone.into()),
        locale: Some(locale.into()),
        ..usual.clone()
    });
    for world in sorting.into_iter().chain(ambient) {
        let other = lab.look(side, &world)?.state;
        if other.is_some() && !lab.agree(other.as_ref(), Some(state)) {
            return Enquiry::new(lab, side, world)?.causes(&side.name());
        }
    }
    Ok(Vec::new())
}

/// A wasm module's reads have no line, but each can be changed alone.
pub fn of_system(lab: &Lab<'_>, varied: Side<'_>, variation: &Variation) -> Result<Vec<Cause>> {
    let usual = lab.look(Side::plain(varied.runtime), &lab.oracle.world)?.state;
    let mut causes = Vec::new();
    for option in &variation.choices.options {
        let choices = Choices { options: vec![option.clone()], ..Choices::default() };
        let alone = Variation { choices, ..variation.clone() };
        let seen = lab.look(Side { variation: Some(&alone), ..varied }, &lab.oracle.world)?;
        if !lab.agree(seen.state.as_ref(), usual.as_ref()) {
            let (class, what) = if option.starts_with("clock=") {
                (Class::Clock, "clock")
            } else {
                (Class::Random, "random bytes")
            };
            causes.push(lab::cause(class, format!("the module reads WASI's {what}"), None, &[]));
        }
    }
    Ok(causes)
}

impl<'a> Enquiry<'a> {
    fn new(lab: &'a Lab<'a>, side: Side<'a>, world: World) -> Result<Self> {
        lab.begin();
        let usual = lab.look(Side::plain(side.runtime), &lab.oracle.world)?.state;
        Ok(Self { lab, side, world, usual })
    }

    fn look(&self, taking: &Taking) -> Result<Seen> {
        self.lab.look(self.side, &taking.within(self.world.clone()))
    }

    fn differs(&self, taking: &Taking, anywhere: bool) -> Result<bool> {
        let state = self.look(taking)?.state;
        Ok(!self.lab.agree(state.as_ref(), self.usual.as_ref()) || anywhere && state != self.usual)
    }

    /// Those of the field at issue come first, and then those of the others that differ.
    fn causes(&self, peer: &str) -> Result<Vec<Cause>> {
        let mut causes = Vec::new();
        if self.differs(&Taking::only(&[]), true)? {
            return Ok(causes);
        }
        let mut pool = self.look(&Taking::all())?.forks().firsts;
        for anywhere in [false, true] {
            while causes.is_empty() || causes.len() < MOST_CAUSES && !self.lab.is_spent() {
                let group =
                    take_group(&mut pool, |some| self.differs(&Taking::only(some), anywhere))?;
                for fork in &group {
                    let fork = self.first_responsible(fork, group.len() == 1, anywhere)?;
                    causes.extend(self.comparator(&fork));
                    causes.push(fork.cause(self.side, peer));
                }
                if group.is_empty() {
                    break;
                }
            }
        }
        Ok(causes)
    }

    /// The call at a site by which the difference is there.
    fn first_responsible(&self, site: &Fork, is_alone: bool, anywhere: bool) -> Result<Fork> {
        let first = |limit| Taking { limit: Some(limit), ..Taking::one(site) };
        let calls = if is_alone { self.look(&Taking::one(site))?.forks().taken } else { 1 };
        let limit = least(1, calls.max(1), |limit| self.differs(&first(limit), anywhere))?;
        Ok(self.look(&first(limit))?.forks().last.unwrap_or_else(|| site.clone()))
    }

    fn comparator(&self, sort: &Fork) -> Option<Cause> {
        let message = format!("the comparator {}", sort.remark.as_ref()?);
        let callers = lab::frames(self.side, &sort.stack);
        // The stack runs from inside the comparator, through the probe, to the caller of the sort.
        let inside = sort.inner.split("stackInside").next().unwrap_or_default();
        let place =
            lab::frames(self.side, inside).pop().or_else(|| lab::place(self.side, sort.site));
        Some(lab::cause(sort.way().class.clone(), message, place, &callers))
    }
}
