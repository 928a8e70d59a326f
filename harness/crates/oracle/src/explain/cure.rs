//! Tries changes on a script, the *patient*, to see which make it agree with another side.

use std::cell::OnceCell;

use fastrand::Rng;

use super::culprits::least;
use super::forks::{Fork, Taking};
use super::lab::{self, Lab, Seen, tolerate};
use super::{PORTABLE_MATH, Witness, ways};
use crate::case::{Case, generate};
use crate::error::Result;
use crate::event::{Cause, Class};
use crate::instrument::Flavour;
use crate::oracle::Side;
use crate::runtime::{Operation, Report, Request, Saved, Watch, World};
use crate::state::{self, Path, State};

/// A longer case is tried from a save, if the game can make one.
const SHORT_TICKS: u32 = 8;
/// How far a cure is tested past the end of the case, and on each of a few other cases.
const TESTED_TICKS: u32 = 150;
const OTHER_CASES: u64 = 3;
const MOST_COMPARED_FIELDS: usize = 500;
/// Many changes may happen to cure one tick, so only the best few lines are named.
const MOST_RULE_CAUSES: usize = 3;

pub struct Patient<'a> {
    pub lab: &'a Lab<'a>,
    pub side: Side<'a>,
    pub goal: Witness<'a>,
    pub usual: State,
    /// The forks of the unchanged run, the latest first.
    pub forks: Vec<Fork>,
    /// The fields in which the unchanged run differs from the goal.
    differing: Vec<Path>,
    start: Option<Saved>,
    most_work: Option<u64>,
    tests: OnceCell<Vec<Test>>,
}

#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Effect {
    Fails,
    None,
    Changes,
    /// The field at issue agrees, and no other is worse.
    MendsField,
    Mends,
}

/// A case on which a change must do no harm.
struct Test {
    case: Case,
    digests: Vec<u64>,
    /// How many states agree with no change.
    usual_reach: usize,
}

pub struct Cure {
    pub causes: Vec<Cause>,
    /// How many more states of the tests agree than did.
    gain: usize,
    /// Whether they all do.
    pub is_complete: bool,
}

impl<'a> Patient<'a> {
    /// `None` where the side runs no script, or the probes cannot follow it.
    pub fn admit(lab: &'a Lab<'a>, side: Side<'a>, goal: Witness<'a>) -> Result<Option<Self>> {
        if side.runtime.about().bundle().is_none() {
            return Ok(None);
        }
        let Some(usual) = lab.look(side, &lab.oracle.world)?.state else { return Ok(None) };
        let mut patient = Self {
            lab,
            side,
            goal,
            differing: differing(&usual, goal.state),
            usual,
            forks: Vec::new(),
            start: None,
            most_work: None,
            tests: OnceCell::new(),
        };
        patient.start = patient.save_before_focus()?;
        Ok((patient.survey()? || patient.start_over()?).then_some(patient))
    }

    /// The same patient, tried from the start of its case, unless it already is.
    pub fn without_shortcut(&self) -> Result<Option<Self>> {
        if self.start.is_none() {
            return Ok(None);
        }
        let (usual, differing) = (self.usual.clone(), self.differing.clone());
        let mut whole = Self {
            usual,
            differing,
            forks: Vec::new(),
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
        let Lab { case, focus, .. } = *self.lab;
        if focus <= SHORT_TICKS || self.side.variation.is_some() {
            return Ok(None);
        }
        let request = self.request(self.lab.oracle.world.clone()).start(case).play(case, focus);
        Ok(tolerate(self.side.runtime.run(&request.then(Operation::Save)))?
            .and_then(|run| run.saved))
    }

    /// Lists the forks, and says whether the probes left the run as it was.
    fn survey(&mut self) -> Result<bool> {
        self.most_work = None;
        let seen = self.look(&Taking { focus: self.lab.focus, ..Taking::only(&[]) })?;
        self.most_work = Some(2 * seen.report::<u64>("work") + 10_000);
        self.forks = seen.forks().firsts;
        self.forks.retain(|fork| lab::place(self.side, fork.site).is_some());
        self.forks.sort_by_key(|fork| std::cmp::Reverse(fork.order));
        Ok(seen.state.as_ref() == Some(&self.usual))
    }

    fn request(&self, world: World) -> Request<'a> {
        let oracle = &self.lab.oracle;
        Request { world, ..Request::new(Watch::last(Report::State), &oracle.rules, oracle.limits) }
    }

    fn world(&self, taking: &Taking) -> World {
        let world = taking.within(self.lab.world(Flavour::Operators));
        let is_maths = |(way, _): &(String, u64)| ways::named(way).class == Class::MathLibrary;
        let mut only = taking.only.iter().flatten().peekable();
        if only.peek().is_none() || only.any(is_maths) {
            world.probing("offerPortable", PORTABLE_MATH)
        } else {
            world
        }
    }

    pub fn look(&self, taking: &Taking) -> Result<Seen> {
        let world = self.world(&Taking { most_work: self.most_work, ..taking.clone() });
        let Some(start) = &self.start else { return self.lab.look(self.side, &world) };
        let case = self.lab.case;
        let request = self.request(world).then(Operation::Load(Some(start.clone())));
        let mut state = None;
        let run =
            self.side.runtime.observe(&request.play(case, case.ticks).finish(), &mut |sight| {
                state = State::decode(sight.bytes, sight.over, &self.lab.oracle.rules).ok();
            });
        let Some(run) = tolerate(run)? else { return Ok(Seen::default()) };
        self.lab.charge(&run, 1);
        Ok(Seen::new(state, run))
    }

    pub fn effect(&self, taking: &Taking) -> Result<Effect> {
        Ok(self.judge(self.look(taking)?.state.as_ref()))
    }

    pub fn judge(&self, state: Option<&State>) -> Effect {
        let is_no_worse = |state| {
            differing(state, self.goal.state).iter().all(|path| self.differing.contains(path))
        };
        match state {
            None => Effect::Fails,
            Some(state) if state == self.goal.state => Effect::Mends,
            Some(state) if *state == self.usual => Effect::None,
            Some(own) if self.lab.agree(state, Some(self.goal.state)) && is_no_worse(own) => {
                Effect::MendsField
            }
            Some(_) => Effect::Changes,
        }
    }

    /// A change that is made in every tick, as a cure, unless it breaks what agreed before.
    pub fn lasting_cure(&self, forks: &[Fork], taking: &Taking) -> Result<Option<Cure>> {
        let (mut gain, mut is_complete) = (0, true);
        for test in self.tests()? {
            let most_work = self.most_work.map(|work| work * u64::from(test.case.ticks + 1));
            let world = self.world(&Taking { most_work, ..taking.clone() });
            let reach = self.reach(&test.case, &test.digests, &world)?;
            let Some(more) = reach.checked_sub(test.usual_reach) else { return Ok(None) };
            gain += more;
            is_complete &= reach == test.digests.len();
        }
        let mut causes = Vec::new();
        for fork in forks {
            let skip = if forks.len() == 1 { self.first_needed(taking)? } else { 0 };
            causes.push(
                self.cause(fork, &Taking { skip, amount: taking.amount, ..Taking::one(fork) })?,
            );
        }
        Ok(Some(Cure { causes, gain, is_complete }))
    }

    /// A change in the divergent tick alone, as a cure.
    pub fn passing_cure(&self, fork: &Fork, taking: &Taking) -> Result<Cure> {
        Ok(Cure { causes: vec![self.cause(fork, taking)?], gain: 0, is_complete: false })
    }

    /// How many of a site's first forks make no difference to a cure.
    fn first_needed(&self, taking: &Taking) -> Result<u64> {
        let calls = if self.lab.is_spent() { 1 } else { self.look(taking)?.forks().taken };
        let is_lost =
            |skip| Ok(self.effect(&Taking { skip, ..taking.clone() })? < Effect::MendsField);
        Ok(least(1, calls.max(1), is_lost)? - 1)
    }

    /// The first fork that is taken, in words.
    pub fn cause(&self, fork: &Fork, taking: &Taking) -> Result<Cause> {
        let taken = self.look(&Taking { limit: Some(1), ..taking.clone() })?.forks().last;
        Ok(taken.as_ref().unwrap_or(fork).cause(self.side, &self.goal.side.name()))
    }

    fn digests(&self, side: Side<'_>, case: &Case, world: &World) -> Result<Vec<u64>> {
        let oracle = &self.lab.oracle;
        let watch = Watch { invariant: false, ..oracle.watch() };
        let run = tolerate(side.play(oracle, case, watch, world, &mut |_| {}))?.unwrap_or_default();
        self.lab.charge(&run, run.tick);
        Ok(run.digests)
    }

    fn reach(&self, case: &Case, digests: &[u64], world: &World) -> Result<usize> {
        let own = self.digests(self.side, case, world)?;
        Ok(own.iter().zip(digests).take_while(|(own, other)| own == other).count())
    }

    fn tests(&self) -> Result<&[Test]> {
        if let Some(tests) = self.tests.get() {
            return Ok(tests);
        }
        let (oracle, mut rng) = (&self.lab.oracle, Rng::with_seed(0));
        let (schema, mut longer) = (&oracle.lineup.game.schema, self.lab.case.clone());
        let more = longer.ticks..schema.ticks.min(longer.ticks + TESTED_TICKS).max(longer.ticks);
        longer.ticks = more.end;
        generate::play(schema, &mut longer, more, &mut rng);
        let others = (0..OTHER_CASES).map(|_| generate::case(schema, &mut rng).cut(TESTED_TICKS));
        let mut tests = Vec::new();
        for case in [longer].into_iter().chain(others) {
            let digests = self.digests(self.goal.side, &case, &oracle.world)?;
            let usual_reach = self.reach(&case, &digests, &oracle.world)?;
            tests.push(Test { case, digests, usual_reach });
        }
        Ok(self.tests.get_or_init(|| tests))
    }
}

fn differing(a: &State, b: &State) -> Vec<Path> {
    state::differences(&[a, b], MOST_COMPARED_FIELDS).into_iter().map(|field| field.path).collect()
}

/// The causes of the cures that hold up best. Another language's arithmetic is a better account
/// than a slip in a rule, unless the slip explains more.
pub fn best(mut cures: Vec<Cure>) -> Vec<Cause> {
    cures.sort_by_key(|cure| std::cmp::Reverse((cure.is_complete, cure.gain)));
    let is_rule = |cure: &Cure| cure.causes.iter().all(|cause| cause.class == Class::Rule);
    let Some(first) = cures.first() else { return Vec::new() };
    let (top, is_slip) = ((first.is_complete, first.gain), is_rule(first));
    cures.retain(|cure| match is_slip {
        true => is_rule(cure),
        false => !is_rule(cure) && (cure.is_complete, cure.gain) == top,
    });
    let mut causes: Vec<Cause> = Vec::new();
    for cause in cures.into_iter().flat_map(|cure| cure.causes) {
        let is_alike = |known: &Cause| {
            (&known.file, known.line, &known.class) == (&cause.file, cause.line, &cause.class)
        };
        if !causes.iter().any(is_alike) && (!is_slip || causes.len() < MOST_RULE_CAUSES) {
            causes.push(cause);
        }
    }
    causes
}
