//! What a runtime is asked to do, and what it answers.

use std::borrow::Cow;
use std::fmt;

use serde::{Deserialize, Serialize};
use serde_json::Value as Json;

use crate::World;
use crate::case::Case;
use crate::event::Place;
use crate::project::Limits;
use crate::state::Rules;

/// Everything that one instance of a game is to do.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Request<'a> {
    /// The cases that `operations` refer to by position.
    pub cases: Vec<Cow<'a, Case>>,
    pub operations: Vec<Operation>,
    pub watch: Watch,
    pub rules: Cow<'a, Rules>,
    pub limits: Limits,
    pub world: World,
    pub start: Start,
}

/// Which instance of a game may carry out a request.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Start {
    /// One in which nothing is left of any other request.
    #[default]
    Fresh,
    /// Also one that earlier warm requests ended well in, with whatever they left outside the game.
    Warm,
}

/// The instance keeps a current tick, which the stand-in clock follows.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Operation {
    /// Replaces the game with a new one from a case's setup, at tick 0.
    Init { case: usize },
    /// Steps with a case's inputs from the current tick to `until`, or until the game is over. After
    /// each step it calls `render` that many times and then, if `watched`, does what `Look` does,
    /// except that nothing is reported unless the watch is of every tick. An illegal move ends watched
    /// play, and gives way to a legal one in any other.
    Play { case: usize, until: u32, watched: bool, renders: u8 },
    /// Checks the invariant if the watch asks for that, and reports the current state.
    Look,
    /// Keeps the game's save and the current tick, in place of any earlier ones.
    Save,
    /// Replaces the game, and sets the current tick. `None` loads what `Save` kept.
    Load(Option<Saved>),
    /// Has the game keep a snapshot of itself or, if it makes none, does what `Save` does.
    Checkpoint,
    /// Goes back to the last `Checkpoint` in the live game. With no snapshot and no `restore`, it does what `Load` does.
    RollBack,
    /// Hands the game's own recording of the run to the observer.
    Record,
    /// Hands the observer the encoded result of `import` for a replay file of the game's own.
    Import(Vec<u8>),
    /// In a session: copies the game into a slot. One that cannot be copied lacks `save`.
    Keep { slot: u32 },
    /// In a session: puts a copy back, and sets the current tick. One that is of no more use lacks `load`.
    Return { slot: u32, tick: u32 },
    /// Plays unwatched, and reports the state after every `stride` ticks and at the end, with no moves
    /// in it. Then comes [`Snapshot::END_OF_ROAM`].
    Roam { case: usize, until: u32, stride: u32 },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Saved {
    pub tick: u32,
    /// Opaque, and good only for the runtime that made them.
    pub bytes: Vec<u8>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Watch {
    pub report: Report,
    pub every_tick: bool,
    /// Above 1, a watch of every tick reports only the multiples of this, and then the last state.
    pub stride: u32,
    /// Whether a state has the players' legal moves in it, where the game has moves.
    pub lists_moves: bool,
    /// Whether to call the `invariant` hook, if there is one, at every watched state.
    pub invariant: bool,
}

impl Watch {
    /// The last state alone, at the speed of a bare replay.
    pub fn last(report: Report) -> Self {
        Self { report, every_tick: false, stride: 1, lists_moves: true, invariant: false }
    }

    pub fn all(report: Report) -> Self {
        Self { every_tick: true, ..Self::last(report) }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Report {
    /// Adds the state's digest to [`Run::digests`].
    Digest,
    /// Hands the encoded state to the observer. What the rules ignore may be missing from it.
    State,
    /// Hands the encoded result of `draw` to the observer.
    Picture,
    /// Hands the encoded result of `checksum` to the observer.
    Checksum,
    /// Hands the observer a PNG of the page, once the request has ended. Only a real browser can.
    Screenshot,
    /// Before each step whose input is not as the tape has it, hands the observer an encoded list of
    /// slots, each with its value.
    Choices,
}

impl Report {
    /// The hook that gives what is reported.
    pub(crate) fn hook(self) -> Hook {
        match self {
            Self::Picture | Self::Screenshot => Hook::Draw,
            Self::Checksum => Hook::Checksum,
            Self::Digest | Self::State | Self::Choices => Hook::State,
        }
    }
}

/// What a hook gave: a state, a picture or a checksum in the SDK's encoding, or a recording.
#[derive(Clone, Copy, Debug)]
pub struct Snapshot<'a> {
    pub tick: u32,
    pub over: bool,
    pub bytes: &'a [u8],
}

impl Snapshot<'_> {
    /// The tick of what is no state: the `u32` position of each coverage counter that has newly left zero.
    pub const END_OF_ROAM: u32 = u32::MAX;
}

pub type Observer<'a> = &'a mut dyn FnMut(Snapshot<'_>);

impl<'a> Request<'a> {
    /// A request with no operations yet.
    pub fn new(watch: Watch, rules: &'a Rules, limits: Limits) -> Self {
        let rules = Cow::Borrowed(rules);
        Self {
            cases: Vec::new(),
            operations: Vec::new(),
            watch,
            rules,
            limits,
            world: World::default(),
            start: Start::Fresh,
        }
    }

    /// Adds one whole watched run of a case.
    pub fn whole(self, case: &'a Case) -> Self {
        self.start(case).play(case, case.ticks).finish()
    }

    /// Adds the start of a watched run.
    pub fn start(mut self, case: &'a Case) -> Self {
        let init = Operation::Init { case: self.position(case) };
        let look = self.watch.every_tick.then_some(Operation::Look);
        self.operations.extend([init].into_iter().chain(look));
        self
    }

    /// Adds watched play.
    pub fn play(mut self, case: &'a Case, until: u32) -> Self {
        let case = self.position(case);
        self.then(Operation::Play { case, until, watched: true, renders: 0 })
    }

    /// Adds play that reports nothing.
    pub fn play_unwatched(mut self, case: &'a Case, until: u32) -> Self {
        let case = self.position(case);
        self.then(Operation::Play { case, until, watched: false, renders: 0 })
    }

    /// Adds the end of a watched run.
    pub fn finish(self) -> Self {
        if self.watch.every_tick && self.watch.stride == 1 {
            self
        } else {
            self.then(Operation::Look)
        }
    }

    pub fn then(mut self, operation: Operation) -> Self {
        self.operations.push(operation);
        self
    }

    /// The number by which operations refer to a case.
    pub fn position(&mut self, case: &'a Case) -> usize {
        self.cases.iter().position(|known| std::ptr::eq(known.as_ref(), case)).unwrap_or_else(
            || {
                self.cases.push(Cow::Borrowed(case));
                self.cases.len() - 1
            },
        )
    }
}

/// What came of a request.
#[derive(Clone, Debug, Default)]
pub struct Run {
    /// In the order in which they were reported, up to any failure.
    pub digests: Vec<u64>,
    /// The current tick at the end.
    pub tick: u32,
    /// What the last `Save` kept.
    pub saved: Option<Saved>,
    /// Why the run ended early, if it did. A game that is over has not ended early.
    pub stop: Option<Stop>,
    /// Whether a NaN was digested.
    pub has_nan: bool,
    /// What a flavour with counters counted in this request.
    pub counters: Vec<u8>,
    /// The fuel that wasmtime burnt.
    pub fuel: u64,
    /// What the probes recorded.
    pub probed: Option<Json>,
}

impl Run {
    pub fn failure(&self) -> Option<&Failure> {
        match &self.stop {
            Some(Stop::Failed(failure)) => Some(failure),
            _ => None,
        }
    }

    pub fn illegal_move(&self) -> Option<&Failure> {
        self.failure().filter(|failure| failure.how == How::Illegal)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Stop {
    /// The request needs an optional hook that the game does not have.
    Lacks(Hook),
    Failed(Failure),
}

/// A call into the game that did not come back well.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Failure {
    pub how: How,
    pub hook: Hook,
    /// The state that was being made or read: 0 in `init`, and t + 1 in the step of tick t.
    pub tick: u32,
    pub message: String,
    pub place: Option<Place>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum How {
    /// A panic, trap, exception, signal or exit. From the `invariant` hook, it is a broken rule.
    Crash,
    /// Past the limit of work or time.
    Hang,
    /// Past the limit of memory.
    Memory,
    /// Out of stack. That ceiling is the engine's own, so it is a fault only if all reach it.
    Stack,
    /// The tape has a move that the game does not list, so the step was not made. It is the case's fault.
    Illegal,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Hook {
    Init,
    Step,
    /// Reading the state, and `over` with it.
    State,
    Save,
    Load,
    Render,
    Invariant,
    Draw,
    Moves,
    Bot,
    Checksum,
    Restore,
    Record,
    Import,
}

impl fmt::Display for Hook {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}
