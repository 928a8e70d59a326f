//! Plays a trial's two sides. Each instance is a thread, whose thread-local state starts fresh.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::thread;

use serde::de::DeserializeOwned;

use super::trial::{Case, Condition, Schema, Tick, Trial};
use super::values;
use crate::Sim;
use crate::digest::{Rules, digest};
use crate::encoding::{self, Reader, tag};
use crate::sim::if_implemented;

const STACK_BYTES: usize = 32 << 20;

pub enum Stop {
    /// The game has no such hook.
    Lacks(&'static str),
    Failed(String),
}

#[derive(Default)]
pub struct Run {
    pub digests: Vec<u64>,
    pub last_state: Vec<u8>,
    pub is_over: bool,
    /// Encoded, as each step of the case got them.
    pub inputs: Vec<Vec<u8>>,
    /// The same for the last earlier run or wrong play.
    pub inputs_aside: Vec<Vec<u8>>,
    pub stop: Option<Stop>,
}

pub struct Player<'a> {
    pub schema: &'a Schema,
    pub rules: &'a Rules,
}

impl Player<'_> {
    pub fn plain<G: Sim>(&self, case: &Case) -> Run {
        let mut run = Run::default();
        in_fresh_instance(&mut run, |run| self.whole::<G>(case, run, |_, _| Ok(())));
        run
    }

    pub fn varied<G: Sim>(&self, Trial { condition, case, aside }: &Trial) -> Run {
        let mut run = Run::default();
        match condition {
            Condition::Repeat => return self.plain::<G>(case),
            Condition::Restore => self.restored::<G>(case, &mut run),
            Condition::Leak => in_fresh_instance(&mut run, |run| {
                self.play_aside(&mut init::<G>(aside)?, aside, run)?;
                self.whole::<G>(case, run, |_, _| Ok(()))
            }),
            Condition::Rollback => in_fresh_instance(&mut run, |run| {
                self.whole::<G>(case, run, |game, run| self.roll_back(game, aside, run))
            }),
        }
        run
    }

    fn whole<G: Sim>(
        &self,
        case: &Case,
        run: &mut Run,
        at_save: impl Fn(&mut G, &mut Run) -> Result<(), Stop>,
    ) -> Result<(), Stop> {
        let mut game = init::<G>(case)?;
        self.look(&game, run)?;
        for tick in &case.ticks {
            if tick.is_saved && !game.over() {
                at_save(&mut game, run)?;
            }
            self.advance(&mut game, tick, run)?;
        }
        Ok(())
    }

    fn restored<G: Sim>(&self, case: &Case, run: &mut Run) {
        let (mut saved, mut start): (Option<Vec<u8>>, _) = (None, 0);
        for end in
            (0..=case.ticks.len()).filter(|&at| case.ticks.get(at).is_none_or(|tick| tick.is_saved))
        {
            let ticks = &case.ticks[std::mem::replace(&mut start, end)..end];
            in_fresh_instance(run, |run| {
                let mut game = saved.as_deref().map_or_else(|| init::<G>(case), load)?;
                if saved.is_none() {
                    self.look(&game, run)?;
                }
                ticks.iter().try_for_each(|tick| self.advance(&mut game, tick, run))?;
                saved = Some(game.save().ok_or(Stop::Lacks("`save`"))?);
                Ok(())
            });
            if run.stop.is_some() || run.is_over {
                return;
            }
        }
    }

    fn roll_back<G: Sim>(&self, game: &mut G, wrong: &Case, run: &mut Run) -> Result<(), Stop> {
        if let Some(snapshot) = game.snapshot() {
            return self.play_aside(game, wrong, run).map(|()| snapshot.put_back(game));
        }
        let saved = game.save().ok_or(Stop::Lacks("`snapshot` or `save`"))?;
        self.play_aside(game, wrong, run)?;
        match if_implemented(|| game.restore(&saved)) {
            Some(restored) => restored.map_err(Stop::Failed),
            None => load(&saved).map(|loaded| *game = loaded),
        }
    }

    fn play_aside<G: Sim>(&self, game: &mut G, aside: &Case, run: &mut Run) -> Result<(), Stop> {
        run.inputs_aside.clear();
        for tick in &aside.ticks {
            run.inputs_aside.extend(self.step(game, tick)?);
        }
        Ok(())
    }

    fn advance<G: Sim>(&self, game: &mut G, tick: &Tick, run: &mut Run) -> Result<(), Stop> {
        if !game.over() {
            // It is kept first, so that a step that panics is shown with its input.
            run.inputs.push(self.encoded(game, tick));
            game.step(&decode(&run.inputs[run.inputs.len() - 1])?);
            self.look(game, run)?;
        }
        Ok(())
    }

    /// Gives the encoded input, unless the game is over.
    fn step<G: Sim>(&self, game: &mut G, tick: &Tick) -> Result<Option<Vec<u8>>, Stop> {
        let Some(input) = (!game.over()).then(|| self.encoded(game, tick)) else { return Ok(None) };
        game.step(&decode(&input)?);
        Ok(Some(input))
    }

    fn encoded<G: Sim>(&self, game: &G, tick: &Tick) -> Vec<u8> {
        let mut bytes = Vec::from_iter(self.schema.players.map(|_| tag::LIST));
        for (player, input) in tick.inputs.iter().enumerate() {
            values::encode(input, &|place| legal_move(game, player, place), &mut bytes);
        }
        bytes.extend(self.schema.players.map(|_| tag::END));
        bytes
    }

    fn look<G: Sim>(&self, game: &G, run: &mut Run) -> Result<(), Stop> {
        game.invariant().map_err(Stop::Failed)?;
        run.last_state.clear();
        run.is_over = game.over();
        let digested = encoding::encode(&game.state(), &mut run.last_state)
            .and_then(|()| digest(&run.last_state, run.is_over, self.rules));
        run.digests.push(
            digested
                .map_err(|error| Stop::Failed(format!("the state cannot be compared: {error}")))?
                .value,
        );
        Ok(())
    }
}

pub fn encoded_setup(case: &Case) -> Vec<u8> {
    let mut bytes = Vec::new();
    values::encode(&case.setup, &|_| vec![tag::NULL], &mut bytes);
    bytes
}

fn init<G: Sim>(case: &Case) -> Result<G, Stop> {
    decode(&encoded_setup(case)).map(G::init)
}

fn load<G: Sim>(saved: &[u8]) -> Result<G, Stop> {
    if_implemented(|| G::load(saved)).ok_or(Stop::Lacks("`load`"))?.map_err(Stop::Failed)
}

fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, Stop> {
    encoding::decode(&mut Reader::new(bytes))
        .map_err(|error| Stop::Failed(format!("a type refuses a value that it declares: {error}")))
}

/// Null where there is none. The moves are sorted, since a game may list them in any order.
fn legal_move<G: Sim>(game: &G, player: usize, place: u32) -> Vec<u8> {
    let mut listed = Vec::new();
    let is_written = encoding::encode(&game.moves(player), &mut listed).is_ok();
    let mut reader = Reader::new(&listed);
    let is_list = is_written && reader.eat(tag::LIST);
    let mut moves: Vec<&[u8]> =
        std::iter::from_fn(|| (is_list && !reader.eat(tag::END)).then(|| reader.value().ok())?)
            .collect();
    moves.sort_unstable();
    moves.get(place as usize % moves.len().max(1)).map_or(vec![tag::NULL], |own| own.to_vec())
}

/// On a system with no threads, the work is done on this one.
fn in_fresh_instance(run: &mut Run, mut work: impl FnMut(&mut Run) -> Result<(), Stop> + Send) {
    let mut caught = || {
        let ended = catch_unwind(AssertUnwindSafe(|| work(run))).unwrap_or_else(|panic| {
            let message = panic
                .downcast_ref::<String>()
                .map(String::as_str)
                .or(panic.downcast_ref::<&str>().copied());
            Err(Stop::Failed(format!("it panics: {}", message.unwrap_or("with no message"))))
        });
        run.stop = ended.err();
    };
    if !thread::scope(|scope| {
        thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, &mut caught).is_ok()
    }) {
        caught();
    }
}
