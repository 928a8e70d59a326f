//! The C ABI that `export!` emits, which `docs/abi.md` defines. A game never names this module.

use std::cell::RefCell;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;

use crate::encoding::{self, Reader, Writer, tag};
use crate::sim::if_implemented;
use crate::{Random, Sim, Snapshot};

/// What `samerun_abi` returns.
pub const VERSION: u32 = 1;

/// A reply starts with a `u32` status and a `u32` length.
pub const REPLY_HEADER: usize = 8;

/// The arguments of `samerun_call`.
pub mod operation {
    pub const GAMES: u32 = 0;
    pub const SELECT: u32 = 1;
    pub const INIT: u32 = 2;
    pub const PLAY: u32 = 3;
    pub const STATE: u32 = 4;
    pub const SAVE: u32 = 5;
    pub const LOAD: u32 = 6;
    pub const RENDER: u32 = 7;
    pub const INVARIANT: u32 = 8;
    pub const DRAW: u32 = 9;
    pub const LAST_PANIC: u32 = 10;
    pub const MOVES: u32 = 11;
    pub const BOT: u32 = 12;
    pub const DECLARATION: u32 = 13;
    pub const LEFT_OUT: u32 = 14;
    pub const CHECKSUM: u32 = 15;
    pub const RESTORE: u32 = 16;
    pub const RECORD: u32 = 17;
    pub const IMPORT: u32 = 18;
    pub const SNAPSHOT: u32 = 19;
    pub const REWIND: u32 = 20;
}

/// The statuses of a reply. The body of a failure is its message.
pub mod status {
    pub const OK: u32 = 0;
    /// The game has no such hook.
    pub const ABSENT: u32 = 1;
    /// The game failed: a panic, a refused save, a broken invariant.
    pub const FAILED: u32 = 2;
    /// The game and its declaration do not fit each other.
    pub const UNFIT: u32 = 3;
}

/// A status other than `OK`, and its message.
pub struct Refusal(u32, String);

#[derive(Clone, Copy)]
pub struct Export {
    pub name: &'static str,
    pub slot: fn() -> Box<dyn Slot>,
    /// What the game's setup and its input declare, if they derive `Input`.
    pub declarations: fn() -> [Option<String>; 2],
}

/// Holds the current game of one type.
pub trait Slot {
    fn perform(
        &mut self,
        operation: u32,
        argument: &[u8],
        out: &mut Vec<u8>,
    ) -> Result<(), Refusal>;
}

pub fn slot<G: Sim + 'static>() -> Box<dyn Slot> {
    Box::new(Current::<G> { game: None, snapshot: None })
}

struct Current<G> {
    game: Option<G>,
    snapshot: Option<Snapshot<G>>,
}

fn unfit(what: &str) -> impl Fn(encoding::Error) -> Refusal {
    move |error| Refusal(status::UNFIT, format!("{what}: {error}"))
}

fn failed(message: String) -> Refusal {
    Refusal(status::FAILED, message)
}

fn absent() -> Refusal {
    Refusal(status::ABSENT, String::new())
}

impl<G: Sim> Slot for Current<G> {
    fn perform(
        &mut self,
        operation: u32,
        argument: &[u8],
        out: &mut Vec<u8>,
    ) -> Result<(), Refusal> {
        match (operation, self.game.as_mut()) {
            (operation::INIT, _) => {
                let setup = encoding::decode(&mut Reader::new(argument))
                    .map_err(unfit("the declared setup does not fit the game's `Setup`"))?;
                self.game = Some(G::init(setup));
            }
            (operation::LOAD, _) => {
                self.game =
                    Some(if_implemented(|| G::load(argument)).ok_or_else(absent)?.map_err(failed)?);
            }
            (operation::PLAY, Some(game)) => {
                let played = play(game, Reader::new(argument))
                    .map_err(unfit("the declared input does not fit the game's `Input`"))?;
                out.extend(played.to_le_bytes());
            }
            (operation::STATE, Some(game)) => {
                out.push(game.over().into());
                encoding::encode(&game.state(), out)
                    .map_err(unfit("the state cannot be compared"))?;
            }
            (operation::SAVE, Some(game)) => out.extend(game.save().ok_or_else(absent)?),
            (operation::RESTORE, Some(game)) => {
                if_implemented(|| game.restore(argument)).ok_or_else(absent)?.map_err(failed)?;
            }
            (operation::SNAPSHOT, Some(game)) => {
                self.snapshot = Some(game.snapshot().ok_or_else(absent)?)
            }
            (operation::REWIND, Some(game)) => {
                self.snapshot.as_ref().ok_or_else(absent)?.put_back(game)
            }
            (operation::CHECKSUM, Some(game)) => {
                let checksum = if_implemented(|| game.checksum()).ok_or_else(absent)?;
                encoding::encode(&checksum, out)
                    .map_err(unfit("the checksum cannot be written"))?;
            }
            (operation::RECORD, Some(game)) => out.extend(game.record().ok_or_else(absent)?),
            (operation::IMPORT, _) => {
                let run =
                    if_implemented(|| G::import(argument)).ok_or_else(absent)?.map_err(failed)?;
                encoding::encode(&run, out).map_err(unfit("the imported run cannot be written"))?;
            }
            (operation::RENDER, Some(game)) => {
                if_implemented(|| game.render()).ok_or_else(absent)?
            }
            (operation::INVARIANT, Some(game)) => {
                if_implemented(|| game.invariant()).ok_or_else(absent)?.map_err(failed)?;
            }
            (operation::DRAW, Some(game)) => {
                let shapes = if_implemented(|| game.draw()).ok_or_else(absent)?;
                encoding::encode(&shapes, out).map_err(unfit("the shapes cannot be written"))?;
            }
            (operation::MOVES | operation::BOT, Some(game)) if game.over() => {
                out.extend([1, tag::NULL]);
            }
            (operation::MOVES, Some(game)) => {
                let (player, _) = player_and_seed(argument);
                out.push(0);
                let moves = if_implemented(|| game.moves(player)).ok_or_else(absent)?;
                encoding::encode(&moves, out).map_err(unfit("the moves cannot be written"))?;
            }
            (operation::BOT, Some(game)) => {
                let (player, seed) = player_and_seed(argument);
                let random = &mut Random(seed);
                out.push(0);
                let written = if_implemented(|| encoding::encode(&game.bot(player, random), out));
                written.ok_or_else(absent)?.map_err(unfit("the bot's input cannot be written"))?;
            }
            _ => return Err(absent()),
        }
        Ok(())
    }
}

fn player_and_seed(argument: &[u8]) -> (usize, u32) {
    let word = |at: usize| {
        argument.get(at..).and_then(<[u8]>::first_chunk).map_or(0, |own| u32::from_le_bytes(*own))
    };
    (word(0) as usize, word(4))
}

/// Plays pairs of a tick count and an input until they end or the game is over.
fn play<G: Sim>(game: &mut G, mut tape: Reader<'_>) -> Result<u32, encoding::Error> {
    let mut played = 0;
    while !tape.eat(tag::END) {
        let ticks: u32 = encoding::decode(&mut tape)?;
        let input: G::Input = encoding::decode(&mut tape)?;
        for _ in 0..ticks {
            if game.over() {
                return Ok(played);
            }
            game.step(&input);
            played += 1;
        }
    }
    Ok(played)
}

/// One host's current game, and the buffers that they share.
#[derive(Default)]
pub struct Session {
    pub argument: Vec<u8>,
    selected: Option<(Export, Box<dyn Slot>)>,
    reply: Vec<u8>,
}

thread_local! {
    static SESSION: RefCell<Session> = RefCell::default();
    /// Apart from the session, which stays borrowed when a panic aborts a wasm call.
    static PANIC_REPLY: RefCell<Vec<u8>> = const { RefCell::new(Vec::new()) };
}

/// The body of `samerun_argument`.
pub fn argument(length: u32) -> *mut u8 {
    SESSION.with_borrow_mut(|session| {
        session.argument.resize(length as usize, 0);
        session.argument.as_mut_ptr()
    })
}

/// The body of `samerun_call`.
pub fn call(exports: &[Export], operation: u32) -> *const u8 {
    if operation == operation::LAST_PANIC {
        return last_panic();
    }
    SESSION.with_borrow_mut(|session| session.call(exports, operation).as_ptr())
}

fn last_panic() -> *const u8 {
    PANIC_REPLY.with_borrow_mut(|reply| {
        if reply.is_empty() {
            refuse(reply, absent());
        }
        reply.as_ptr()
    })
}

fn record_panics() {
    let print = panic::take_hook();
    panic::set_hook(Box::new(move |panic| {
        let message = panic.to_string().replacen(":\n", ": ", 1);
        PANIC_REPLY.with_borrow_mut(|reply| refuse(reply, failed(message)));
        print(panic);
    }));
}

fn refuse(reply: &mut Vec<u8>, Refusal(status, message): Refusal) {
    reply.clear();
    reply.extend(status.to_le_bytes());
    reply.extend((message.len() as u32).to_le_bytes());
    reply.extend(message.as_bytes());
}

impl Session {
    /// Performs an operation, and gives the reply with its header.
    pub fn call(&mut self, exports: &[Export], operation: u32) -> &[u8] {
        static HOOK: Once = Once::new();
        HOOK.call_once(record_panics);
        if panic::catch_unwind(AssertUnwindSafe(|| self.answer(exports, operation))).is_err() {
            last_panic();
            PANIC_REPLY.with_borrow(|reply| self.reply.clone_from(reply));
        }
        &self.reply
    }

    fn answer(&mut self, exports: &[Export], operation: u32) {
        self.reply.clear();
        self.reply.extend([0; REPLY_HEADER]);
        match self.perform(exports, operation) {
            Ok(()) => {
                let length = (self.reply.len() - REPLY_HEADER) as u32;
                self.reply[4..REPLY_HEADER].copy_from_slice(&length.to_le_bytes());
            }
            Err(refusal) => refuse(&mut self.reply, refusal),
        }
    }

    fn perform(&mut self, exports: &[Export], operation: u32) -> Result<(), Refusal> {
        match operation {
            operation::GAMES => {
                let mut out = Writer(&mut self.reply);
                out.tag(tag::LIST);
                exports.iter().for_each(|export| out.text(export.name.as_bytes()));
                out.tag(tag::END);
            }
            operation::SELECT => {
                let export = exports.iter().find(|export| export.name.as_bytes() == self.argument);
                self.selected =
                    Some(export.map(|export| (*export, (export.slot)())).ok_or_else(absent)?);
            }
            operation::LEFT_OUT => encoding::encode(&crate::ecs::left_out(), &mut self.reply)
                .map_err(unfit("names"))?,
            operation::DECLARATION => {
                let declarations = (self.selected.as_ref().ok_or_else(absent)?.0.declarations)();
                for (key, field) in ["setup", "input"].into_iter().zip(declarations) {
                    self.reply.extend(
                        field.map(|field| format!("{key} = {field}\n")).unwrap_or_default().bytes(),
                    );
                }
            }
            _ => self.selected.as_mut().ok_or_else(absent)?.1.perform(
                operation,
                &self.argument,
                &mut self.reply,
            )?,
        }
        Ok(())
    }
}

/// Exports games to samerun under the names that they have in `samerun.toml`. Use it once a crate.
#[macro_export]
macro_rules! export {
    ($($name:literal => $game:ty),+ $(,)?) => {
        const _: () = {
            // The names are samerun's own, so no other symbol can clash with them.
            #[unsafe(no_mangle)]
            extern "C" fn samerun_abi() -> u32 {
                $crate::abi::VERSION
            }

            #[unsafe(no_mangle)]
            extern "C" fn samerun_argument(length: u32) -> *mut u8 {
                $crate::abi::argument(length)
            }

            #[unsafe(no_mangle)]
            extern "C" fn samerun_call(operation: u32) -> *const u8 {
                let exports = $crate::exports!($($name => $game),+);
                $crate::abi::call(&exports, operation)
            }
        };
    };
}

/// Makes the `main` of a program that plays these games by the line protocol, for a `command`.
///
/// Started as `PROGRAM trace FROM TO`, it does what [`trace`](crate::trace()) does.
#[macro_export]
macro_rules! program {
    ($($name:literal => $game:ty),+ $(,)?) => {
        fn main() -> ::std::io::Result<()> {
            let (exports, mut session) = ($crate::exports!($($name => $game),+), $crate::abi::Session::default());
            let arguments: ::std::vec::Vec<_> = ::std::env::args_os().collect();
            match &arguments[..] {
                [_, word, from, to] if word == "trace" => return $crate::trace::retrace(&exports, from.as_ref(), to.as_ref()),
                _ => {}
            }
            $crate::program::serve(|operation, argument| {
                session.argument = argument.to_vec();
                session.call(&exports, operation).to_vec()
            })
        }
    };
}

#[doc(hidden)]
#[macro_export]
macro_rules! exports {
    ($($name:literal => $game:ty),+) => {{
        // Each type needs only one of the two traits.
        #[allow(unused_imports)]
        use $crate::input::{Derived as _, NotDerived as _};

        [$($crate::abi::Export {
            name: $name,
            slot: $crate::abi::slot::<$game>,
            declarations: || [
                (&$crate::input::Probe::<<$game as $crate::Sim>::Setup>(::core::marker::PhantomData)).declaration(),
                (&$crate::input::Probe::<<$game as $crate::Sim>::Input>(::core::marker::PhantomData)).declaration(),
            ],
        }),+]
    }};
}
