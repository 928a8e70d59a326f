//! The trait that a game implements.

use std::cell::Cell;

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::{Random, Shape, Snapshot};

/// A game as samerun drives it: a start, a step and a state.
pub trait Sim: Sized {
    /// The fields under `[game.NAME.setup]`.
    type Setup: DeserializeOwned;
    /// The fields under `[game.NAME.input]`; a `Vec` of them where `players` is declared.
    type Input: DeserializeOwned;

    /// Makes state 0.
    fn init(setup: Self::Setup) -> Self;

    /// Advances the game by one tick.
    fn step(&mut self, input: &Self::Input);

    /// What must match on every runtime.
    fn state(&self) -> impl Serialize;

    /// Whether the run has ended.
    fn over(&self) -> bool {
        false
    }

    /// Everything that [`load`](Sim::load) needs to continue the run.
    fn save(&self) -> Option<Vec<u8>> {
        None
    }

    /// Continues from what [`save`](Sim::save) returned.
    fn load(_saved: &[u8]) -> Result<Self, String> {
        note_default_hook();
        Err("this game has no `load`".into())
    }

    /// Puts what [`save`](Sim::save) returned back into the live game, as rollback netcode does.
    fn restore(&mut self, _saved: &[u8]) -> Result<(), String> {
        note_default_hook();
        Err("this game has no `restore`".into())
    }

    /// What the game's netcode keeps to roll back to, where it keeps a clone and no bytes.
    fn snapshot(&mut self) -> Option<Snapshot<Self>> {
        None
    }

    /// The checksum that the game's netcode sends.
    fn checksum(&self) -> u128 {
        note_default_hook();
        0
    }

    /// The game's own replay file of the run so far.
    fn record(&self) -> Option<Vec<u8>> {
        None
    }

    /// Reads one of the game's own replay files, as a record with `setup` and either `inputs` or `tape`.
    fn import(_raw: &[u8]) -> Result<impl Serialize, String> {
        note_default_hook();
        Err::<(), _>("this game has no `import`".into())
    }

    /// Fails when a rule of the game is broken.
    fn invariant(&self) -> Result<(), String> {
        note_default_hook();
        Ok(())
    }

    /// The game's work for one displayed frame. It may fill caches, but must not change the run.
    fn render(&mut self) {
        note_default_hook();
    }

    /// A few shapes that picture the state in reports.
    fn draw(&self) -> Vec<Shape> {
        note_default_hook();
        Vec::new()
    }

    /// A list of the moves that a player may make now, where the input has a `"move"` field.
    fn moves(&self, _player: usize) -> impl Serialize {
        note_default_hook();
    }

    /// One player's input for this tick, as a skilled player would give it.
    fn bot(&self, _player: usize, _random: &mut Random) -> impl Serialize {
        note_default_hook();
    }
}

thread_local! {
    static DEFAULT_HOOK_RAN: Cell<bool> = const { Cell::new(false) };
}

fn note_default_hook() {
    DEFAULT_HOOK_RAN.set(true);
}

/// Calls a hook, and gives `None` if the game left it at its default.
pub(crate) fn if_implemented<T>(hook: impl FnOnce() -> T) -> Option<T> {
    DEFAULT_HOOK_RAN.set(false);
    let result = hook();
    (!DEFAULT_HOOK_RAN.get()).then_some(result)
}
