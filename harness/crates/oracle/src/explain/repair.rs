//! Tries substitutions on a script, the *subject*. Those that make it agree with another side are
//! *repairs*.

use std::cell::OnceCell;

use fastrand::Rng;

use super::bisect::least;

use super::prober::{self, Observation, Prober, tolerate};
use super::{PORTABLE_MATH, SideState, wording};
use crate::case::{Case, generate};
use crate::error::Result;
use crate::event::{Cause, Class};
use crate::instrument::Flavour;
use crate::oracle::Side;
use crate::runtime::probes::{Filter, Intervention};
use crate::runtime::{Operation, Report, Request, Saved, Watch, World};
use crate::state::{self, Path, State};

/// A longer case is tried from a save, if the game can make one.
const SHORT_TICKS: u32 = 8;
/// How far a repair is tested past the end of the case, and on each of a few other cases.
const TESTED_TICKS: u32 = 150;
const OTHER_CASES: u64 = 3;
const MOST_COMPARED_FIELDS: usize = 500;
/// Many changes may happen to repair one tick, so only the best few lines are named.
const MOST_RULE_CAUSES: usize = 3;

pub struct Subject<'a> {
    pub prober: &'a Prober<'a>,
    pub side: Side<'a>,
    pub goal: SideState<'a>,
    pub usual: State,
    /// The interventions of the unchanged run, the latest first.
    pub interventions: Vec<Intervention>,
    /// The fields in which the unchanged run differs from the goal.
    differing: Vec<Path>,
    start: Option<Saved>,
    most_work: Option<u64>,
    tests: OnceCell<Vec<RegressionCase>>,
}

#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Impact {
    Fails,
    None,
    Changes,
    /// The field at issue agrees, and no other is worse.
    RepairsField,
    Repairs,
}

/// A case on which a change must do no harm.
struct RegressionCase {
    case: Case,
    digests: Vec<u64>,
    /// How many states agree with no change.
    usual_reach: usize,
}

pub struct Repair {
    pub causes: Vec<Cause>,
    /// How many more states of the tests agree than did.
    gain: usize,
    /// Whether they all do.
    pub is_complete: bool,
}

impl<'a> Subject<'a> {
    /// `None` where the side runs no script, or the probes cannot follow it.
    pub fn new(
        prober: &'a Prober<'a>,
        side: Side<'a>,
        goal: SideState<'a>,
    ) -> Result<Option<Self>> {
        if side.runtime.about().bundle().is_none() {
            return Ok(None);
        }
        let Some(usual) = prober.run(side, &prober.oracle.world)?.state else { return Ok(None) };
        let mut subject = Self {
            prober,
            side,
            goal,
            differing: differing(&usual, goal.state),
            usual,
            interventions: Vec::new(),
            start: None,
            most_work: None,
            tests: OnceCell::new(),
        };
        subject.start = subject.save_before_focus()?;
        Ok((subject.survey()? || subject.start_over()?).then_some(subject))
    }

    /// The same subject, tried from the start of its case, unless it already is.
    pub fn without_shortcut(&self) -> Result<Option<Self>> {
        if self.start.is_none() {
            return Ok(None);
        }
        let (usual, differing) = (self.usual.clone(), self.differing.clone());
        let mut whole = Self {
            usual,
            differing,
            interventions: Vec::new(),
            start: None,
            tests: OnceCell::new(),
            ..*self
        };
        Ok(whole.survey()?.then_some(whole))
    }

    fn start_over(&mut self) -> Result<bool> {
        Ok(self.start.take().is_some() && self.survey()?)
    }

    fn save_before_focus(&self) -> Result<Option<Saved>> {
        let Prober { case, focus, .. } = *self.prober;
        if focus <= SHORT_TICKS || self.side.variation.is_some() {
            return Ok(None);
        }
        let request = self.request(self.prober.oracle.world.clone()).start(case).play(case, focus);
        Ok(tolerate(self.side.runtime.run(&request.then(Operation::Save)))?
            .and_then(|run| run.saved))
    }

    /// Lists the interventions, and says whether the probes left the run as it was.
    fn survey(&mut self) -> Result<bool> {
        self.most_work = None;
        let seen = self.run(&Filter { focus: self.prober.focus, ..Filter::only(&[]) })?;
        self.most_work = Some(2 * seen.report.work + 10_000);
        self.interventions = seen.report.interventions.firsts;
        self.interventions
            .retain(|intervention| prober::place(self.side, intervention.site).is_some());
        self.interventions.sort_by_key(|intervention| std::cmp::Reverse(intervention.order));
        Ok(seen.state.as_ref() == Some(&self.usual))
    }

    fn request(&self, world: World) -> Request<'a> {
        let oracle = &self.prober.oracle;
        Request { world, ..Request::new(Watch::last(Report::State), &oracle.rules, oracle.limits) }
    }

    fn world(&self, filter: &Filter) -> World {
        let only = filter.only.as_deref().unwrap_or_default();
        let needs_maths = only.is_empty()
            || only.iter().any(|(substitution, _)| substitution.class() == Class::MathLibrary);
        self.prober.world(Flavour::Operators).probing(|probes| {
            probes.filter = Some(filter.clone());
            probes.offer_portable = needs_maths.then(|| PORTABLE_MATH.into());
        })
    }

    pub fn run(&self, filter: &Filter) -> Result<Observation> {
        let world = self.world(&Filter { most_work: self.most_work, ..filter.clone() });
        let Some(start) = &self.start else { return self.prober.run(self.side, &world) };
        let case = self.prober.case;
        let request = self.request(world).then(Operation::Load(Some(start.clone())));
        let mut state = None;
        let run =
            self.side.runtime.observe(&request.play(case, case.ticks).finish(), &mut |sight| {
                state = State::decode(sight.bytes, sight.over, &self.prober.oracle.rules).ok();
            });
        let Some(run) = tolerate(run)? else { return Ok(Observation::default()) };
        Ok(Observation { state, report: self.prober.account(self.side, &run, 1)? })
    }

    pub fn impact(&self, filter: &Filter) -> Result<Impact> {
        Ok(self.judge(self.run(filter)?.state.as_ref()))
    }

    pub fn judge(&self, state: Option<&State>) -> Impact {
        let is_no_worse = |state| {
            differing(state, self.goal.state).iter().all(|path| self.differing.contains(path))
        };
        match state {
            None => Impact::Fails,
            Some(state) if state == self.goal.state => Impact::Repairs,
            Some(state) if *state == self.usual => Impact::None,
            Some(own) if self.prober.agree(state, Some(self.goal.state)) && is_no_worse(own) => {
                Impact::RepairsField
            }
            Some(_) => Impact::Changes,
        }
    }

    /// A change that is made in every tick, as a repair, unless it breaks what agreed before.
    pub fn lasting_repair(
        &self,
        interventions: &[Intervention],
        filter: &Filter,
    ) -> Result<Option<Repair>> {
        let (mut gain, mut is_complete) = (0, true);
        for test in self.tests()? {
            let most_work = self.most_work.map(|work| work * u64::from(test.case.ticks + 1));
            let world = self.world(&Filter { most_work, ..filter.clone() });
            let reach = self.reach(&test.case, &test.digests, &world)?;
            let Some(more) = reach.checked_sub(test.usual_reach) else { return Ok(None) };
            gain += more;
            is_complete &= reach == test.digests.len();
        }
        let mut causes = Vec::new();
        for intervention in interventions {
            let skip = if interventions.len() == 1 { self.first_needed(filter)? } else { 0 };
            causes.push(self.cause(
                intervention,
                &Filter { skip, amount: filter.amount, ..Filter::one(intervention) },
            )?);
        }
        Ok(Some(Repair { causes, gain, is_complete }))
    }

    /// A change in the divergent tick alone, as a repair.
    pub fn one_tick_repair(&self, intervention: &Intervention, filter: &Filter) -> Result<Repair> {
        Ok(Repair { causes: vec![self.cause(intervention, filter)?], gain: 0, is_complete: false })
    }

    /// How many of a site's first interventions make no difference to a repair.
    fn first_needed(&self, filter: &Filter) -> Result<u64> {
        let calls =
            if self.prober.is_spent() { 1 } else { self.run(filter)?.report.interventions.applied };
        let is_lost =
            |skip| Ok(self.impact(&Filter { skip, ..filter.clone() })? < Impact::RepairsField);
        Ok(least(1, calls.max(1), is_lost)? - 1)
    }

    /// The first intervention that is applied, in words.
    pub fn cause(&self, intervention: &Intervention, filter: &Filter) -> Result<Cause> {
        let applied =
            self.run(&Filter { limit: Some(1), ..filter.clone() })?.report.interventions.last;
        Ok(wording::cause(
            applied.as_ref().unwrap_or(intervention),
            self.side,
            &self.goal.side.name(),
        ))
    }

    fn digests(&self, side: Side<'_>, case: &Case, world: &World) -> Result<Vec<u64>> {
        let oracle = &self.prober.oracle;
        let watch = Watch { invariant: false, ..oracle.watch() };
        let run = tolerate(side.play(oracle, case, watch, world, &mut |_| {}))?.unwrap_or_default();
        self.prober.account(side, &run, run.tick)?;
        Ok(run.digests)
    }

    fn reach(&self, case: &Case, digests: &[u64], world: &World) -> Result<usize> {
        let own = self.digests(self.side, case, world)?;
        Ok(own.iter().zip(digests).take_while(|(own, other)| own == other).count())
    }

    fn tests(&self) -> Result<&[RegressionCase]> {
        if let Some(tests) = self.tests.get() {
            return Ok(tests);
        }
        let (oracle, mut rng) = (&self.prober.oracle, Rng::with_seed(0));
        let (schema, mut longer) = (&oracle.lineup.game.schema, self.prober.case.clone());
        let more = longer.ticks..schema.ticks.min(longer.ticks + TESTED_TICKS).max(longer.ticks);
        longer.ticks = more.end;
        generate::play(schema, &mut longer, more, &mut rng);
        let others = (0..OTHER_CASES).map(|_| generate::case(schema, &mut rng).cut(TESTED_TICKS));
        let mut tests = Vec::new();
        for case in [longer].into_iter().chain(others) {
            let digests = self.digests(self.goal.side, &case, &oracle.world)?;
            let usual_reach = self.reach(&case, &digests, &oracle.world)?;
            tests.push(RegressionCase { case, digests, usual_reach });
        }
        Ok(self.tests.get_or_init(|| tests))
    }
}

fn differing(a: &State, b: &State) -> Vec<Path> {
    state::differences(&[a, b], MOST_COMPARED_FIELDS).into_iter().map(|field| field.path).collect()
}

/// The causes of the repairs that hold up best. Another language's arithmetic is a better account
/// than a mutation of a rule, unless the mutation explains more.
pub fn best(mut repairs: Vec<Repair>) -> Vec<Cause> {
    repairs.sort_by_key(|repair| std::cmp::Reverse((repair.is_complete, repair.gain)));
    let is_rule = |repair: &Repair| repair.causes.iter().all(|cause| cause.class == Class::Rule);
    let Some(first) = repairs.first() else { return Vec::new() };
    let (top, is_mutation) = ((first.is_complete, first.gain), is_rule(first));
    repairs.retain(|repair| match is_mutation {
        true => is_rule(repair),
        false => !is_rule(repair) && (repair.is_complete, repair.gain) == top,
    });
    let mut causes: Vec<Cause> = Vec::new();
    for cause in repairs.into_iter().flat_map(|repair| repair.causes) {
        let is_alike = |known: &Cause| {
            (&known.file, known.line, &known.class) == (&cause.file, cause.line, &cause.class)
        };
        if !causes.iter().any(is_alike) && (!is_mutation || causes.len() < MOST_RULE_CAUSES) {
            causes.push(cause);
        }
    }
    causes
}
