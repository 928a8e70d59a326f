//! What every JavaScript runtime shares: the scripts around a game, and the reading of its errors.

use serde::Deserialize;
use serde_json::{Value as Json, json};

use super::{How, Refusal, World};
use crate::build::Bundle;
use crate::project::Game;

/// A script that is evaluated in the global scope before any game.
pub struct Prelude {
    pub name: &'static str,
    pub code: &'static str,
    /// QuickJS pays for a prelude at every case, so it takes only those whose words are in the
    /// game's code. With no words, it is always taken.
    pub words: &'static [&'static str],
    /// Whether it is needed only when the world has probes.
    pub for_probes: bool,
}

macro_rules! prelude {
    ($name:literal, $words:expr, $for_probes:literal) => {
        Prelude {
            name: concat!("samerun/", $name),
            code: include_str!(concat!("../../js/", $name)),
            words: $words,
            for_probes: $for_probes,
        }
    };
}

/// In the order of evaluation.
pub const PRELUDES: &[Prelude] = &[
    prelude!("guest.js", &[], false),
    prelude!("values.js", &[], false),
    prelude!("world.js", &[], false),
];

/// The `Settings` of `js/samerun.d.ts`.
pub fn settings(game: &Game, world: &World) -> Json {
    let names = |fields: &[crate::case::Field]| {
        fields.iter().map(|field| field.name.clone()).collect::<Vec<_>>()
    };
    json!({
        "setup": names(&game.schema.setup),
        "input": names(&game.schema.input),
        "players": game.schema.players,
        "tickRate": game.tick_rate,
        "world": world,
    })
}

/// What `__samerun.describe` makes of an exception.
#[derive(Debug, Deserialize)]
pub struct Thrown {
    /// `None` where the game breaks its contract or the engine cannot run it.
    how: Option<How>,
    message: String,
    stack: String,
}

impl Thrown {
    pub fn into_refusal(self, bundle: &Bundle) -> Refusal {
        let place = bundle.frames(&self.stack).next();
        match self.how {
            Some(how) => Refusal::Failed { how, message: self.message, place },
            None => {
                let place = place.map_or_else(|| bundle.entry.clone(), |place| place.to_string());
                Refusal::Unfit(format!("{place}: {}", self.message))
            }
        }
    }
}
