//! Plays the failing case on a build that tells what it does, and puts the user's lines to what it tells.

use std::collections::HashMap;
use std::rc::Rc;
use std::sync::Arc;

use fastrand::Rng;

use crate::build::{Detail, Symbols, Variant};
use crate::case::{Case, generate};
use crate::error::Result;
use crate::event::Place;
use crate::explain::Facts;
use crate::explain::prober::tolerate;
use crate::oracle::Side;
use crate::runtime::trace::{Trace, What};
use crate::runtime::{Interposition, Rebuilt, World};
use crate::state::State;

pub struct Player<'a> {
    pub facts: &'a Facts<'a>,
    /// It ends at the symptom.
    pub case: Case,
}

pub struct Played {
    pub state: Option<State>,
    pub trace: Trace,
    build: Arc<Rebuilt>,
}

/// An event that the user's code led to.
pub struct Step {
    pub tick: u32,
    pub what: What,
    pub site: u64,
    pub stack: Rc<Stack>,
}

#[derive(Default, PartialEq)]
pub struct Stack {
    /// The user's lines, the innermost first. It is never empty.
    pub own: Vec<Place>,
    /// The functions of libraries that the innermost of those has called, the outermost first.
    pub libraries: Vec<String>,
    /// Whether the event is in a function of the user's.
    pub is_direct: bool,
}

impl<'a> Player<'a> {
    pub fn new(facts: &'a Facts<'a>) -> Self {
        let (case, every_tick) = (&facts.experiment.case, facts.oracle.lineup.game.every_tick);
        Self { facts, case: case.cut(if every_tick { facts.symptom.tick } else { case.ticks }) }
    }

    /// The same, with some more play at the end.
    pub fn playing_on(&self) -> Self {
        let schema = &self.facts.oracle.lineup.game.schema;
        Self {
            facts: self.facts,
            case: generate::played_on(schema, self.case.clone(), 120, &mut Rng::with_seed(0)),
        }
    }

    pub fn agree(&self, a: Option<&State>, b: Option<&State>) -> bool {
        self.facts.prober.agree(a, b)
    }

    /// `None` where the build cannot be had or run.
    pub fn play(&self, variant: &Variant, interposition: Interposition) -> Result<Option<Played>> {
        let oracle = &self.facts.prober.oracle;
        if !oracle.lineup.can_rebuild(variant.is_wasm) {
            return Ok(None);
        }
        // One build serves for calls and for steps, where it can be had.
        let wants_steps = interposition.records_steps || !variant.is_wasm;
        let mut details = [Detail::Steps, Detail::Lines].into_iter().skip((!wants_steps).into());
        let build = loop {
            let Some(detail) = details.next() else { return Ok(None) };
            if let Ok(build) = oracle.lineup.rebuilt(&variant.telling(detail), &|_| {})? {
                break build;
            }
        };
        let interposition = Some(Interposition { holds_still: true, ..interposition }.into());
        let world = World { interposition, ..oracle.world.clone() };
        let played =
            tolerate(Side::plain(build.runtime.as_ref()).last_state(oracle, &self.case, &world))?;
        Ok(played.map(|(state, run)| Played { state, trace: Trace::read(&run.counters), build }))
    }

    /// The same, with the end of the case in its trace if the whole has no room there.
    pub fn record(
        &self,
        variant: &Variant,
        mut interposition: Interposition,
    ) -> Result<Option<Played>> {
        match self.play(variant, interposition.clone())? {
            Some(played)
                if played.trace.has_overflowed
                    && interposition.first_recorded_tick < self.case.ticks =>
            {
                interposition.first_recorded_tick = self.case.ticks;
                self.play(variant, interposition)
            }
            played => Ok(played),
        }
    }

    pub fn steps(&self, played: &Played) -> Vec<Step> {
        let symbols = played.build.symbols(&self.facts.oracle.lineup.variants.project);
        let mut stacks: HashMap<&[u64], Option<Rc<Stack>>> = HashMap::new();
        let events = played.trace.events.iter().filter_map(|event| {
            let stack = stacks
                .entry(&event.stack)
                .or_insert_with(|| read_stack(&symbols, &event.stack))
                .clone()?;
            Some(Step { tick: event.tick, what: event.what.clone(), site: event.site, stack })
        });
        events.collect()
    }
}

fn read_stack(symbols: &Symbols<'_>, offsets: &[u64]) -> Option<Rc<Stack>> {
    let mut stack = Stack::default();
    for (depth, offset) in offsets.iter().enumerate() {
        for frame in symbols.frames(*offset).iter() {
            match &frame.place {
                // Derived code has the lines of its type.
                Some(_) if frame.function.contains("serde") => return None,
                Some(place) => {
                    stack.is_direct |= depth == 0;
                    stack.own.extend((stack.own.last() != Some(place)).then(|| place.clone()));
                }
                None if stack.own.is_empty() && !frame.is_in_sdk => {
                    stack.libraries.insert(0, frame.function.clone())
                }
                None => {}
            }
        }
    }
    (!stack.own.is_empty()).then(|| stack.into())
}
