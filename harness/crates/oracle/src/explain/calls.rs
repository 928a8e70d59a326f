//! Finds the Math calls, sorts, clock reads and random draws that make one script run two ways.

use std::cell::OnceCell;

use super::bisect::{least, take_group};
use super::{Explanation, Facts, SideState, wording};

use super::prober::{self, Observation, Prober};
use crate::case::Case;
use crate::error::Result;
use crate::event::Cause;
use crate::oracle::conditions::Exposes;
use crate::oracle::{Choices, Side, Variation};
use crate::runtime::probes::{Filter, Interval, Intervention, SortAlgorithm, Substitution};
use crate::runtime::{Screen, World};
use crate::state::State;

const MOST_CAUSES: usize = 8;
/// Seeds, zones and locales. One alone might happen to give the usual result.
const ELSEWHERE: [(u32, &str, &str); 3] = [
    (1, "America/St_Johns", "de-DE"),
    (2, "Pacific/Kiritimati", "sv-SE"),
    (3, "America/Santiago", "tr-TR"),
];
/// A library's calls cannot be fixed one by one, so those of the next few ticks are named too.
const LIBRARY_TICKS: u32 = 30;

/// One side in a world that offers interventions. With none applied, it ends in `usual`.
struct CallSearch<'a> {
    prober: &'a Prober<'a>,
    side: Side<'a>,
    world: World,
    usual: Option<State>,
    /// That of the first cause found.
    first: OnceCell<Substitution>,
}

/// The calls in a script whose results a condition changes.
pub fn under_condition(facts: &Facts<'_>, found: &mut Explanation) -> Result<()> {
    let Some((varied, exposes)) = facts.exposed() else { return Ok(()) };
    match (exposes, varied.runtime.about().bundle()) {
        (Exposes::Calls, Some(_)) => {}
        // An earlier run changes what a page reads from storage.
        (Exposes::SideEffects(Interval::EarlierRun), Some(bundle)) if bundle.has_dom() => {}
        _ => return Ok(()),
    }
    let (prober, causes) = (&facts.prober, &mut found.causes);
    let search_in = |prober| CallSearch::new(prober, varied, prober.oracle.world.clone());
    let search = search_in(prober)?;
    causes.extend(search.causes(&varied.name())?);
    // More frames in a tick are no single call, so the search cannot name them.
    let has_frames = varied.variation.is_some_and(|own| own.choices.option("frames").is_some());
    let first = search.first.get().copied().or(has_frames.then_some(Substitution::FrameTime));
    found.help = first.and_then(wording::help_for_page).map(Into::into);
    let longer = Case { ticks: prober.case.ticks + LIBRARY_TICKS, ..prober.case.clone() };
    let later = Prober { case: &longer, ..prober.clone() };
    if prober.path.is_some() && causes.iter().any(|cause| cause.caller.is_some()) {
        for cause in search_in(&later)?.causes(&varied.name())? {
            let is_new = |known: &Cause| (&known.file, known.line) != (&cause.file, cause.line);
            if cause.caller.is_some() && causes.len() < MOST_CAUSES && causes.iter().all(is_new) {
                causes.push(cause);
            }
        }
    }
    Ok(())
}

/// Gives one engine the other's maths results, or both the same sort, to see if they then agree.
pub fn between_engines(facts: &Facts<'_>, found: &mut Explanation) -> Result<()> {
    let pair = facts.disagreeing().iter().find(|[a, b]| prober::share_script(a.side, b.side));
    let Some([own, other]) = pair else { return Ok(()) };
    let prober = &facts.prober;
    for algorithm in [None, Some(SortAlgorithm::Insertion), Some(SortAlgorithm::Merge)] {
        let sorting =
            prober.oracle.world.clone().reaching_powers().probing(|probes| probes.sort = algorithm);
        let recording = sorting.clone().probing(|probes| probes.record_maths = true);
        let recorded = prober.run(other.side, &recording)?;
        let world = sorting.probing(|probes| probes.maths_results = recorded.report.maths);
        let substituted = prober.run(own.side, &world)?.state;
        if substituted.is_some()
            && prober.agree(substituted.as_ref(), recorded.state.as_ref())
            && !prober.agree(substituted.as_ref(), Some(own.state))
        {
            found
                .causes
                .extend(CallSearch::new(prober, own.side, world)?.causes(&other.side.name())?);
            break;
        }
    }
    Ok(())
}

/// The light DOM's guesses at the layout on which the field rests, where a real browser disagrees.
pub fn between_doms(facts: &Facts<'_>, found: &mut Explanation) -> Result<()> {
    let is_real = |end: &SideState<'_>| end.side.runtime.about().can.take_screenshots;
    let pair = facts.disagreeing().iter().find(|[light, real]| !is_real(light) && is_real(real));
    let Some([light, real]) = pair.filter(|[a, b]| prober::share_script(a.side, b.side)) else {
        return Ok(());
    };
    if found.causes.is_empty() {
        // The guesses vary on any screen but the usual one.
        let mut world = facts.prober.oracle.world.clone();
        world.screen.size = Some(Screen::USUAL_SIZE.map(|side| side + 1));
        let search = CallSearch::new(&facts.prober, light.side, world)?;
        found.causes = search.causes_among(|own| own == Substitution::Layout, &real.side.name())?;
        found.help =
            search.first.get().and_then(|own| wording::help_for_page(*own)).map(Into::into);
    }
    Ok(())
}

/// The sorts and reads of the surroundings on which a script's field rests. A port has others.
pub fn of_port(prober: &Prober<'_>, side: Side<'_>, state: &State) -> Result<Vec<Cause>> {
    let usual = prober.oracle.world.clone();
    let sorting = [SortAlgorithm::Merge, SortAlgorithm::Insertion]
        .map(|algorithm| usual.clone().probing(|probes| probes.sort = Some(algorithm)));
    let ambient = ELSEWHERE.map(|(seed, zone, locale)| World {
        clock_shift_ms: i64::from(seed) * 43_210_987_654,
        random_seed: seed,
        zone: Some(zone.into()),
        locale: Some(locale.into()),
        ..usual.clone()
    });
    for world in sorting.into_iter().chain(ambient) {
        let other = prober.run(side, &world)?.state;
        if other.is_some() && !prober.agree(other.as_ref(), Some(state)) {
            return CallSearch::new(prober, side, world)?.causes(&side.name());
        }
    }
    Ok(Vec::new())
}

/// A wasm module's reads have no line, but each can be changed alone.
pub fn of_wasi(facts: &Facts<'_>, found: &mut Explanation) -> Result<()> {
    let Some((varied, Exposes::Calls)) = facts.exposed() else { return Ok(()) };
    let (Some(variation), None) = (varied.variation, varied.runtime.about().bundle()) else {
        return Ok(());
    };
    let prober = &facts.prober;
    let usual = prober.run(Side::plain(varied.runtime), &prober.oracle.world)?.state;
    for option in &variation.choices.options {
        let Some((class, what)) = variation.condition.wasi_source(option) else { continue };
        let choices = Choices { options: vec![option.clone()], ..Choices::default() };
        let alone = Variation { choices, ..variation.clone() };
        let seen = prober.run(Side { variation: Some(&alone), ..varied }, &prober.oracle.world)?;
        if !prober.agree(seen.state.as_ref(), usual.as_ref()) {
            found.causes.push(prober::cause(
                class,
                format!("the module reads WASI's {what}"),
                None,
                &[],
            ));
        }
    }
    Ok(())
}

impl<'a> CallSearch<'a> {
    fn new(prober: &'a Prober<'a>, side: Side<'a>, world: World) -> Result<Self> {
        prober.begin();
        let usual = prober.run(Side::plain(side.runtime), &prober.oracle.world)?.state;
        Ok(Self { prober, side, world, usual, first: OnceCell::new() })
    }

    fn run(&self, filter: &Filter) -> Result<Observation> {
        self.prober.run(
            self.side,
            &self.world.clone().probing(|probes| probes.filter = Some(filter.clone())),
        )
    }

    fn differs(&self, filter: &Filter, anywhere: bool) -> Result<bool> {
        let state = self.run(filter)?.state;
        Ok(!self.prober.agree(state.as_ref(), self.usual.as_ref())
            || anywhere && state != self.usual)
    }

    fn causes(&self, peer: &str) -> Result<Vec<Cause>> {
        self.causes_among(|_| true, peer)
    }

    /// Those of the field at issue come first, and then those of the others that differ.
    fn causes_among(&self, wanted: fn(Substitution) -> bool, peer: &str) -> Result<Vec<Cause>> {
        let mut causes = Vec::new();
        if self.differs(&Filter::only(&[]), true)? {
            return Ok(causes);
        }
        let mut pool = self.run(&Filter::all())?.report.interventions.firsts;
        pool.retain(|own| wanted(own.substitution));
        for anywhere in [false, true] {
            while causes.is_empty() || causes.len() < MOST_CAUSES && !self.prober.is_spent() {
                let group =
                    take_group(&mut pool, |some| self.differs(&Filter::only(some), anywhere))?;
                for intervention in &group {
                    let intervention =
                        self.first_responsible(intervention, group.len() == 1, anywhere)?;
                    self.first.get_or_init(|| intervention.substitution);
                    causes.extend(self.comparator(&intervention));
                    causes.push(wording::cause(&intervention, self.side, peer));
                }
                if group.is_empty() {
                    break;
                }
            }
        }
        Ok(causes)
    }

    /// The call at a site by which the difference is there.
    fn first_responsible(
        &self,
        site: &Intervention,
        is_alone: bool,
        anywhere: bool,
    ) -> Result<Intervention> {
        let first = |limit| Filter { limit: Some(limit), ..Filter::one(site) };
        let calls =
            if is_alone { self.run(&Filter::one(site))?.report.interventions.applied } else { 1 };
        let limit = least(1, calls.max(1), |limit| self.differs(&first(limit), anywhere))?;
        Ok(self.run(&first(limit))?.report.interventions.last.unwrap_or_else(|| site.clone()))
    }

    fn comparator(&self, sort: &Intervention) -> Option<Cause> {
        let message = format!("the comparator {}", sort.remark.as_ref()?);
        let callers = prober::frames(self.side, &sort.stack);
        // The stack runs from inside the comparator, through the probe, to the caller of the sort.
        let inside = sort.inner.split("stackInside").next().unwrap_or_default();
        let place =
            prober::frames(self.side, inside).pop().or_else(|| prober::place(self.side, sort.site));
        Some(prober::cause(sort.substitution.class(), message, place, &callers))
    }
}
