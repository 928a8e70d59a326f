//! What every JavaScript runtime shares: a game's settings, and the reading of its errors.

use serde::Deserialize;
use serde_json::{Value as Json, json};

use super::{How, Refusal, Screen, World};
use crate::build::Bundle;
use crate::case::{Domain, Field, FieldValue};
use crate::clock::Clock;
use crate::instrument::Flavour;
use crate::project::Game;
use crate::state::{Path, Step};

/// How many copies of a game a session keeps.
pub const SNAPSHOT_SLOTS: u32 = 256;

/// The `Settings` of `js/samerun.d.ts`.
pub fn settings(game: &Game, world: &World, has_dom: bool) -> Json {
    let clock = |world: &World| match has_dom {
        true => Clock::of_page(world.clock_shift_ms, game.tick_rate, &world.screen),
        false => Clock::new(world.clock_shift_ms, game.tick_rate),
    };
    let field = |field: &Field| {
        let form = match field.domain {
            Domain::Wide { .. } => "wide",
            Domain::Nested(_) => "nested",
            Domain::Move => "move",
            _ => "plain",
        };
        json!({ "name": field.name, "form": form, "pulse": field.pulse, "resting": carried(field, &field.default) })
    };
    let fields = |fields: &[Field]| fields.iter().map(field).collect::<Json>();
    json!({
        "setup": fields(&game.schema.setup),
        "input": fields(&game.schema.input),
        "players": game.schema.players,
        "surroundings": game.surroundings,
        "ignore": (world.flavour == Flavour::OwnLines).then_some(&game.rules.mask),
        "clocks": [clock(&World::default()), clock(world)],
        "usualSize": has_dom.then_some(Screen::USUAL_SIZE),
        "world": world,
    })
}

/// A value as `js/guest.js` takes it. A nested one is text, of which each tick gets its own copy.
pub fn carried(field: &Field, value: &FieldValue) -> Json {
    if value.is_open() || field.domain.is_scalar() {
        return value.to_json();
    }
    value.spelled(&tagged_integer, &|bytes| json!({ "$bytes": bytes })).to_string().into()
}

pub fn tagged_integer(number: u64) -> Json {
    json!({ "$int": number.to_string() })
}

/// What `__samerun.describe` makes of an exception.
#[derive(Debug, Deserialize)]
pub struct Thrown {
    /// `None` where the game breaks its contract or the engine cannot run it.
    pub how: Option<How>,
    pub message: String,
    stack: String,
}

impl Thrown {
    pub fn into_refusal(self, bundle: &Bundle) -> Refusal {
        let place = bundle.blame(&self.stack);
        match self.how {
            Some(how) => Refusal::Failed { how, message: self.message, place },
            None => {
                let place = place.map_or_else(|| bundle.entry.clone(), |place| place.to_string());
                Refusal::Unfit(format!("{place}: {}", self.message))
            }
        }
    }
}

/// The error for something in a state that cannot be compared.
pub fn opaque_message(what: &str, mut steps_innermost_first: Vec<Step>) -> String {
    const STEPS_SHOWN: usize = 12;
    steps_innermost_first.reverse();
    steps_innermost_first.truncate(STEPS_SHOWN);
    let path = Path(steps_innermost_first);
    format!(
        "the state has {what} at `{path}`, which cannot be compared; leave it out with a `state()` export or with `ignore` in samerun.toml"
    )
}
