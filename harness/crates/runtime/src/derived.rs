//! Asks a game's build for the fields that its types declare.

use crate::build::{Builder, Wanted};
use crate::error::{Error, Result};
use crate::event::Listener;
use crate::project::Project;
use crate::{Refusal, Wasm, World};

/// Gives every game the setup and the input that `samerun.toml` calls "derived".
pub fn derive_fields(project: &mut Project, listener: Listener<'_>) -> Result<()> {
    for position in 0..project.games.len() {
        let game = &project.games[position];
        if game.awaited_fields().is_empty() {
            continue;
        }
        let refuse = |why: &str| {
            Error::Refused(format!("the fields of {} cannot be derived: {why}", game.name))
        };
        let wanted = Wanted { native: false, wasm: true, js: false };
        let module = Builder::new(project, listener).build(game, wanted)?.wasm;
        let runtime = Wasm::compile(
            project,
            game,
            "wasm",
            &module.ok_or_else(|| refuse("it has no wasm build"))?,
        )?;
        let text = runtime.instantiate(game.limits, &World::default())?.declaration();
        let text = text.map_err(|refusal| match refusal {
            Refusal::Absent => refuse("its samerun-sdk is too old"),
            Refusal::Failed { message, .. } | Refusal::Unfit(message) => refuse(&message),
        })?;
        project.games[position].derive(&text)?;
    }
    Ok(())
}
