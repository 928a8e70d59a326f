//! How far play got in the cases that were compared.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, OnceLock};

use super::audit::Audit;
use crate::build::Bundle;
use fastrand::Rng;

use crate::case::{Case, generate};
use crate::error::Result;
use crate::event::{GameSummary, Kind, Lines, MustReach, Phase, Reach, Unreached};
use crate::explain::tolerate;
use crate::instrument::Flavour;
use crate::instrument::line_map::LineMap;
use crate::oracle::Oracle;
use crate::runtime::{
    Counted, Hook, Lineup, Observer, Operation, Report, Request, Runtime, Stop, Watch,
};
use crate::state::{Target, Value};
use crate::timings;

const LIGHT_SECONDS: f64 = 0.005;
const FUNCTIONS_LISTED: usize = 10;
/// So many cases are measured even once every line has run, as a mistake may be in a part of a line.
const FEWEST_MEASURED: u64 = 16;

/// Plays compared cases again, to see what they reach. Many threads may use it at once.
pub struct Measurer {
    scripts: Vec<Script>,
    /// Each with whether it is known to be met, so that nobody need look for it.
    targets: Vec<(Target, AtomicBool)>,
    /// Whether the game declares no score, and a state was seen to have none.
    lacks_score: AtomicBool,
    pub audit: Audit,
}

/// A bundle, or the wasm build of a compiled game.
struct Script {
    name: String,
    code: Code,
    /// Whether every line and function is known to be reached.
    is_exhausted: AtomicBool,
    lacks_render: AtomicBool,
    lacks_draw: AtomicBool,
}

enum Code {
    /// The map is `None` if the bundle cannot be instrumented.
    Bundle(Arc<Bundle>, OnceLock<Option<LineMap>>),
    Module(Arc<Counted>),
}

/// What some cases have reached.
#[derive(Clone, Default)]
pub struct Reached {
    best_score: Option<f64>,
    longest_run: u32,
    cases: u64,
    /// Whether any case's last state was read.
    has_ended: bool,
    /// By position in `must_reach`, whether each was met, of those whose value was seen.
    targets: BTreeMap<usize, bool>,
    /// For each bundle's entry file, whether each counter has risen.
    counters: BTreeMap<String, Vec<bool>>,
}

impl Reached {
    pub fn add(&mut self, other: &Self) {
        self.note_score(other.best_score);
        self.note_run(other.longest_run);
        self.has_ended |= other.has_ended;
        self.cases += other.cases;
        other.targets.iter().for_each(|(&at, &is_met)| self.note_target(at, is_met));
        self.add_lines(other);
    }

    pub fn add_lines(&mut self, other: &Self) {
        other
            .counters
            .iter()
            .for_each(|(entry, risen)| self.note_counters(entry, risen.iter().copied()));
    }

    pub fn note_run(&mut self, ticks: u32) {
        self.longest_run = self.longest_run.max(ticks);
    }

    /// `None` if the bundle was never measured.
    pub fn has_run(&self, bundle: &Bundle, counter: usize) -> Option<bool> {
        self.counters.get(&bundle.entry)?.get(counter).copied()
    }

    fn note_target(&mut self, position: usize, is_met: bool) {
        *self.targets.entry(position).or_default() |= is_met;
    }

    fn note_score(&mut self, score: Option<f64>) {
        self.best_score = self
            .best_score
            .into_iter()
            .chain(score.filter(|score| score.is_finite()))
            .reduce(f64::max);
    }

    fn note_counters(&mut self, entry: &str, risen: impl ExactSizeIterator<Item = bool>) {
        if risen.len() > 0 {
            let known =
                self.counters.entry(entry.into()).or_insert_with(|| vec![false; risen.len()]);
            known.iter_mut().zip(risen).for_each(|(known, risen)| *known |= risen);
        }
    }
}

impl Measurer {
    pub fn new(lineup: &Lineup) -> Self {
        let script = |(name, code)| Script {
            name,
            code,
            is_exhausted: false.into(),
            lacks_render: false.into(),
            lacks_draw: false.into(),
        };
        let bundles = lineup
            .builds
            .bundles
            .iter()
            .map(|own| (own.entry.clone(), Code::Bundle(own.clone(), OnceLock::new())));
        let module = lineup.counted(&|_| {}).map(|own| ("wasm".into(), Code::Module(own)));
        let targets = lineup.game.must_reach.iter().map(|target| (target.clone(), false.into()));
        Self {
            scripts: bundles.chain(module).map(script).collect(),
            targets: targets.collect(),
            lacks_score: false.into(),
            audit: Audit::new(&lineup.game),
        }
    }

    /// Spares later cases the search for what has been met.
    pub fn settle(&self, reached: &Reached) {
        reached.targets.iter().for_each(|(&at, &is_met)| self.targets[at].1.store(is_met, Relaxed));
        for script in self.scripts.iter().filter(|_| reached.cases >= FEWEST_MEASURED) {
            let Some((map, risen)) = script.map().zip(reached.counters.get(&script.name)) else {
                continue;
            };
            let mut counters = map
                .lines
                .iter()
                .map(|(_, counter)| counter)
                .chain(map.functions.iter().map(|counted| &counted.counter));
            script
                .is_exhausted
                .store(counters.all(|&counter| risen.get(counter) == Some(&true)), Relaxed);
        }
    }

    pub fn has_unmet_targets(&self) -> bool {
        self.targets.iter().any(|(_, is_met)| !is_met.load(Relaxed))
    }

    /// Plays a case on the builds that the oracle compares. `draw` takes a run of its own, so it is called only if `draws`.
    pub fn measure(&self, oracle: &Oracle<'_>, case: &Case, draws: bool) -> Result<Reached> {
        timings::in_phase(Phase::Reach, || {
            let (lineup, mut reached) = (oracle.lineup, Reached { cases: 1, ..Reached::default() });
            let (score_path, ticks, mut last) =
                (lineup.game.score_path(), lineup.game.schema.ticks, None);
            let read_score = |state: &[u8]| {
                Value::find(state, &score_path).ok().and_then(|value| value.number())
            };
            let hosts = lineup.fastest_of_each_build(ticks);

            // An edit may be to a part of a line, and so may a mistake that the audit looks for.
            let seeks_edits = oracle.disagreement == Kind::Drift;
            for script in self
                .scripts
                .iter()
                .filter(|script| seeks_edits || draws || !script.is_exhausted.load(Relaxed))
            {
                let host = match &script.code {
                    Code::Bundle(bundle, _) => hosts.iter().copied().find(|host| {
                        host.about().bundle().is_some_and(|own| Arc::ptr_eq(own, bundle))
                    }),
                    // With no optimization, a heavy game would spend most of its time here.
                    Code::Module(counted) => Some(&counted.runtime).filter(|own| {
                        draws || lineup.cost(own.about()).of(case.ticks) < LIGHT_SECONDS
                    }),
                };
                if let Some(host) = host {
                    script.count(
                        oracle,
                        host.as_ref(),
                        case,
                        draws,
                        (&mut reached, &self.audit),
                        &mut |sight| {
                            last = Some((read_score(sight.bytes), sight.tick));
                            self.audit.see(sight);
                        },
                    )?;
                }
            }
            let mut has_read_every_tick = false;
            // The last state may raise a doubt, which takes a second turn.
            for _ in 0..2 {
                let every_tick = self.has_unmet_targets() || self.audit.wants_every_tick();
                let is_needed = every_tick || last.is_none() && !self.lacks_score.load(Relaxed);
                if has_read_every_tick || !is_needed {
                    break;
                }
                has_read_every_tick = every_tick;
                // A release's build, which comes second, has no say in what today's reaches.
                let runtime = if oracle.releases.is_empty() {
                    lineup.fastest(ticks)
                } else {
                    &lineup.runtimes[0]
                };
                let request =
                    blank(oracle, Watch { every_tick, ..Watch::last(Report::State) }).whole(case);
                runtime.observe(&request, &mut |sight| {
                    last = Some((read_score(sight.bytes), sight.tick));
                    self.audit.see(sight);
                    for (at, (target, is_met)) in self.targets.iter().enumerate() {
                        if !is_met.load(Relaxed)
                            && let Some(is_met) = target.test(sight.bytes)
                        {
                            reached.note_target(at, is_met);
                        }
                    }
                })?;
            }
            self.lacks_score
                .fetch_or(lineup.game.score.is_none() && matches!(last, Some((None, _))), Relaxed);
            reached.has_ended = last.is_some();
            let (score, ticks) = last.unwrap_or_default();
            reached.note_score(score);
            reached.note_run(ticks);
            Ok(reached)
        })
    }

    /// Puts what was reached into a summary, with every line that was not if `lists_lines`.
    pub fn summarize(&self, reached: &Reached, summary: &mut GameSummary, lists_lines: bool) {
        let must_reach = self.targets.iter().enumerate().map(|(at, (target, _))| MustReach {
            target: target.text.clone(),
            met: reached.targets.get(&at) == Some(&true),
            absent: reached.has_ended && !reached.targets.contains_key(&at),
        });
        let mut reach = Reach {
            best_score: reached.best_score,
            longest_run: reached.longest_run,
            must_reach: must_reach.collect(),
            ..Reach::default()
        };
        // Several bundles may hold one file, and one of them is enough to reach its lines.
        let (mut lines, mut functions) = (BTreeMap::new(), BTreeMap::new());
        for script in &self.scripts {
            let (Some(map), Some(risen)) = (script.map(), reached.counters.get(&script.name))
            else {
                let was_tried = matches!(&script.code, Code::Bundle(_, map) if map.get().is_some());
                summary.notes.extend(
                    was_tried.then(|| {
                        format!("which lines of {} ran could not be measured", script.name)
                    }),
                );
                continue;
            };
            let has_risen = |counter: usize| risen.get(counter) == Some(&true);
            for (place, counter) in &map.lines {
                *lines.entry(place).or_insert(false) |= has_risen(*counter);
            }
            for counted in map.functions.iter().filter(|counted| counted.made.is_none_or(has_risen))
            {
                let function = &counted.function;
                functions
                    .entry((Reverse(function.lines), &function.file, function.line, &function.name))
                    .or_insert((function, false))
                    .1 |= has_risen(counted.counter);
            }
        }
        reach.lines = (!lines.is_empty()).then(|| Lines {
            reached: lines.values().filter(|has_run| **has_run).count() as u64,
            total: lines.len() as u64,
        });
        let never_entered = functions.into_values().filter(|(_, is_entered)| !is_entered);
        reach.never_entered =
            never_entered.map(|(function, _)| function.clone()).take(FUNCTIONS_LISTED).collect();
        summary.reach = Some(reach);
        let missed: Vec<_> = lines
            .into_iter()
            .filter(|(_, has_run)| lists_lines && !has_run)
            .map(|(place, _)| place)
            .collect();
        let by_file = missed.chunk_by(|a, b| a.file == b.file);
        summary.unreached = by_file
            .map(|places| Unreached {
                file: places[0].file.clone(),
                lines: places.iter().map(|place| place.line).collect(),
            })
            .collect();
    }
}

fn blank<'a>(oracle: &'a Oracle<'_>, watch: Watch) -> Request<'a> {
    Request { start: oracle.start, ..Request::new(watch, &oracle.rules, oracle.limits) }
}

impl Script {
    fn map(&self) -> Option<&LineMap> {
        match &self.code {
            Code::Bundle(_, map) => map.get()?.as_ref(),
            Code::Module(counted) => Some(&counted.map),
        }
    }

    /// Plays a case with counters in the game's own lines, and calls each hook that the game has.
    fn count(
        &self,
        oracle: &Oracle<'_>,
        runtime: &dyn Runtime,
        case: &Case,
        draws: bool,
        (reached, audit): (&mut Reached, &Audit),
        last_state: Observer<'_>,
    ) -> Result<()> {
        if matches!(&self.code, Code::Bundle(bundle, map) if map.get_or_init(|| LineMap::of(bundle).ok()).is_none())
        {
            return Ok(());
        }
        // Says whether the game lacks the hook.
        let mut run =
            |mut request: Request<'_>, hook: Hook, observer: Observer<'_>| -> Result<bool> {
                (request.world.flavour, request.limits) =
                    (Flavour::OwnLines, request.limits.for_probes());
                let run = tolerate(runtime.observe(&request, observer))?.unwrap_or_default();
                reached.note_counters(&self.name, run.counters.iter().map(|count| *count > 0));
                match &self.code {
                    Code::Bundle(bundle, _) => audit.take_notes(bundle, run.probed),
                    Code::Module(_) => audit.take_left_out(run.probed),
                }
                Ok(run.stop == Some(Stop::Lacks(hook)))
            };
        let play = |until, renders| Operation::Play { case: 0, until, watched: false, renders };
        loop {
            let renders = u8::from(!self.lacks_render.load(Relaxed));
            let mut request =
                blank(oracle, Watch { invariant: true, ..Watch::last(Report::State) }).start(case);
            let parts = [
                play(case.ticks.min(1), renders),
                play(case.ticks.saturating_sub(1), 0),
                play(case.ticks, renders),
            ];
            request.operations.extend(parts.into_iter().chain([
                Operation::Look,
                Operation::Save,
                Operation::Load(None),
            ]));
            if !run(request, Hook::Render, last_state)? {
                break;
            }
            self.lacks_render.store(true, Relaxed);
        }
        if !self.lacks_draw.load(Relaxed) && draws {
            let request = blank(oracle, Watch::last(Report::Picture))
                .start(case)
                .then(Operation::Look)
                .then(play(case.ticks, 0))
                .then(Operation::Look);
            self.lacks_draw.fetch_or(run(request, Hook::Draw, &mut |_| {})?, Relaxed);
        }
        if let (Code::Bundle(bundle, _), true) = (&self.code, draws) {
            let played =
                |report| blank(oracle, Watch::last(report)).start(case).then(play(case.ticks, 0));
            let may_have = |hook: Hook| bundle.code.contains(&hook.to_string());
            if may_have(Hook::Checksum) {
                run(played(Report::Checksum).then(Operation::Look), Hook::Checksum, &mut |_| {})?;
            }
            if may_have(Hook::Restore) {
                run(
                    played(Report::State).then(Operation::Checkpoint).then(Operation::RollBack),
                    Hook::Restore,
                    &mut |_| {},
                )?;
            }
            if may_have(Hook::Record) && may_have(Hook::Import) {
                let mut recording = Vec::new();
                run(played(Report::State).then(Operation::Record), Hook::Record, &mut |sight| {
                    recording = sight.bytes.into()
                })?;
                run(
                    blank(oracle, Watch::last(Report::State)).then(Operation::Import(recording)),
                    Hook::Import,
                    &mut |_| {},
                )?;
            }
        }
        if draws
            && case.ticks > 0
            && !matches!(&self.code, Code::Bundle(bundle, _) if !bundle.code.contains("bot"))
        {
            // The tape has the bot's inputs and no longer calls it, so it is given the last tick.
            let (schema, mut ending) = (&oracle.lineup.game.schema, case.clone());
            generate::bot_throughout(schema, &mut ending, case.ticks - 1, &mut Rng::with_seed(0));
            let request = blank(oracle, Watch::last(Report::Digest)).start(&ending);
            run(request.then(play(case.ticks, 0)), Hook::Bot, &mut |_| {})?;
        }
        Ok(())
    }
}
