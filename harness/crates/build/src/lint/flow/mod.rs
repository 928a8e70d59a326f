//! Which values of a whole program can reach its state.
//!
//! Each file is lowered to a `Program`. `solve` then finds what every variable may hold and so which
//! functions run, starting from the hooks, and notes what each value depends on. The state's
//! dependencies are what matters. A function is followed anew for each short chain of callers, so a
//! helper that the rules and the drawing share does not mix their values.

mod leaks;
mod lower;
mod program;
mod slice;
mod solve;

use std::collections::{HashMap, HashSet};

use oxc_span::SourceType;

pub use self::leaks::Leak;
pub use self::lower::{Linking, lower};
pub use self::program::{Content, ModuleId, Program, Slot};
use self::slice::Slice;
use self::solve::{Effort, Phase, Solver};
use super::code::LintedFile;
use crate::error::{Result, Source};
use crate::project::Game;
use crate::state::Path as StatePath;
use crate::syntax;

/// A program that is too much work at one depth is tried at the next, which tells less apart.
const EFFORTS: [Effort; 3] = [
    Effort { depth: 3, most_steps: 4_000_000 },
    Effort { depth: 1, most_steps: 6_000_000 },
    Effort { depth: 0, most_steps: 10_000_000 },
];

/// The hooks that are given the game, and whether what they return is compared or played.
const HOOKS: [(&str, Phase, bool); 12] = [
    ("step", Phase::Play, false),
    ("over", Phase::Play, true),
    ("checksum", Phase::Play, true),
    ("moves", Phase::Play, true),
    ("bot", Phase::Play, true),
    ("save", Phase::Play, false),
    ("restore", Phase::Play, false),
    ("record", Phase::Play, false),
    ("invariant", Phase::Play, false),
    ("render", Phase::Draw, false),
    ("draw", Phase::Draw, false),
    ("state", Phase::Play, false),
];

pub struct Reach {
    slots: HashSet<Slot>,
    pub leaks: Vec<Leak>,
}

impl Reach {
    pub fn includes(&self, slot: Slot) -> bool {
        self.slots.contains(&slot)
    }
}

impl Program {
    /// A program that holds only the built-ins.
    pub fn new() -> Result<Self> {
        let mut program = Self::empty();
        let source = Source { name: "built-ins.js", text: include_str!("built-ins.js") };
        syntax::analyse(source, SourceType::mjs(), |semantic| {
            let module = program.add_module(Content::Library);
            lower(
                &mut program,
                &LintedFile::new(semantic),
                module,
                Linking::Module { imports: &HashMap::new(), lent: &[] },
            );
            Ok(())
        })?;
        for hook in HOOKS.map(|(name, ..)| name).into_iter().chain(["init", "load", "import"]) {
            program.name(hook);
        }
        Ok(program)
    }
}

pub fn ignored_paths(game: &Game) -> Vec<StatePath> {
    let paths = game.declaration.get("ignore").cloned();
    paths.and_then(|paths| paths.try_into().ok()).unwrap_or_default()
}

/// `None` if the program is too large to follow, or its hooks are not to be found.
pub fn of_adapter(program: &Program, adapter: ModuleId, ignored: &[StatePath]) -> Option<Reach> {
    EFFORTS.into_iter().find_map(|effort| {
        let mut solver = Solver::new(program, effort);
        let (game, outside) = (solver.value(), solver.unseen_data(Phase::Init));
        let init = solver.call_hook(adapter, "init", Phase::Init, vec![outside]);
        let load = solver.call_hook(adapter, "load", Phase::Play, vec![outside]);
        let import = solver.call_hook(adapter, "import", Phase::Play, vec![outside]);
        solver.copy(game, init.result);
        solver.copy(game, load.result);
        let input = solver.unseen_data(Phase::Play);
        let hooks =
            HOOKS.map(|(name, phase, _)| solver.call_hook(adapter, name, phase, vec![game, input]));
        solver.solve()?;
        let ([step, .., state], is_there) =
            (hooks, |value| solver.objects_in(value).next().is_some());
        let state = if is_there(state.function) { state.result } else { game };
        if !is_there(init.function) && !is_there(step.function) {
            return None;
        } else if !is_there(game) {
            let any_game = solver.unseen_data(Phase::Init);
            solver.copy(game, any_game);
            solver.solve()?;
        }
        let results = hooks.iter().zip(HOOKS).filter(|(_, (.., is_compared))| *is_compared);
        let results = results.map(|(hook, _)| hook.result).chain([import.result]);
        let slice = Slice::new(&solver, state, ignored, results);
        let later = [hooks.as_slice(), &[load, import]].concat();
        let leaks = leaks::find(&solver, &slice, init, &later);
        Some(Reach { slots: slice.slots(&solver), leaks })
    })
}

/// `compared` are the state, and then whatever else is compared. `None` if the program is too large to follow.
pub fn of_page(program: &Program, compared: &[Slot], ignored: &[StatePath]) -> Option<Reach> {
    EFFORTS.into_iter().find_map(|effort| {
        let mut solver = Solver::new(program, effort);
        let values: Vec<_> = compared.iter().map(|slot| solver.resolve(None, *slot)).collect();
        solver.solve()?;
        let (state, more) = values.split_first()?;
        let slice = Slice::new(&solver, *state, ignored, more.iter().copied());
        Some(Reach { slots: slice.slots(&solver), leaks: Vec::new() })
    })
}
