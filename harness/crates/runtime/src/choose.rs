//! Makes one tick's input of what a tape plans, by asking the game for its moves and its bot.
//!
//! `js/choose.js` does the same inside an engine.

use samerun_sdk::encoding::{self, Reader};
use serde_json::Value as Json;

use crate::case::{Field, FieldValue, MAX_SAFE_INTEGER, Open, Schema};
use crate::error::suggest;
use crate::moves::{Moves, with_moves};
use crate::{Call, Hook, How, Instance, Refusal};

pub struct Chooser<'a> {
    schema: &'a Schema,
    /// Each player's moves in the current state, once they have been asked for.
    listed: Vec<Option<Moves>>,
    /// The hook that a refusal came from.
    pub hook: Hook,
}

/// What becomes of a move on the tape that is not legal. The game never gets it.
#[derive(Clone, Copy, PartialEq)]
pub enum IllegalMove {
    EndsRun,
    /// By the nearest legal one, or by none.
    IsReplaced,
}

impl<'a> Chooser<'a> {
    pub fn new(schema: &'a Schema) -> Self {
        Self { schema, listed: Vec::new(), hook: Hook::Moves }
    }

    /// To be called whenever the state may have changed.
    #[inline]
    pub fn forget(&mut self) {
        self.listed.clear();
    }

    /// `None` if the game is over.
    fn moves(
        &mut self,
        game: &mut (impl Instance + ?Sized),
        tick: u32,
        player: u16,
    ) -> Call<Option<&Moves>> {
        self.listed.resize_with(self.schema.player_count().into(), || None);
        let listed = &mut self.listed[usize::from(player)];
        if listed.is_none() {
            self.hook = Hook::Moves;
            game.enter(Hook::Moves, tick);
            let (over, bytes) = game.moves(player)?;
            if !over {
                *listed = Some(Moves::decode(&mut Reader::new(bytes)).map_err(Refusal::Unfit)?);
            }
        }
        Ok(listed.as_ref())
    }

    /// Asks for every player's moves, for [`add_moves`](Self::add_moves).
    pub fn list(&mut self, game: &mut (impl Instance + ?Sized), tick: u32) -> Call<()> {
        self.forget();
        (0..self.schema.player_count())
            .try_for_each(|player| self.moves(game, tick, player).map(drop))
    }

    pub fn add_moves(&self, state: &[u8]) -> Vec<u8> {
        let none = Moves::default();
        with_moves(state, self.schema, self.listed.iter().map(|own| own.as_ref().unwrap_or(&none)))
    }

    /// The input to step with, or `None` if the game is over.
    pub fn choose(
        &mut self,
        game: &mut (impl Instance + ?Sized),
        tick: u32,
        planned: &[FieldValue],
        illegal: IllegalMove,
    ) -> Call<Option<Vec<FieldValue>>> {
        let (schema, mut input) = (self.schema, planned.to_vec());
        for (player, own) in (0..).zip(input.chunks_mut(schema.input.len().max(1))) {
            // The bot has all of a player's fields or none.
            let bot =
                if let FieldValue::Open(Open::Bot(seed)) = own[0] { Some(seed) } else { None };
            if let Some(seed) = bot {
                self.hook = Hook::Bot;
                game.enter(Hook::Bot, tick);
                let seed = seed ^ tick.wrapping_mul(0x2545_f491);
                let (false, bytes) = game.bot(player, seed)? else { return Ok(None) };
                own.clone_from_slice(&bots_input(&schema.input, bytes).map_err(Refusal::Unfit)?);
            }
            let made = schema.move_field().map(|field| &mut own[field]);
            let Some(made) = made.filter(|made| **made != FieldValue::Null) else { continue };
            let Some(moves) = self.moves(game, tick, player)? else { return Ok(None) };
            match made {
                FieldValue::Open(Open::Pick(along)) => *made = moves.pick(*along),
                _ if moves.has(made) => {}
                _ if bot.is_some() => {
                    let problem =
                        format!("`bot` gives the move {made}, which `moves` does not list");
                    return Err(Refusal::Unfit(problem));
                }
                _ if illegal == IllegalMove::IsReplaced => *made = moves.nearest(made),
                _ => {
                    self.hook = Hook::Step;
                    let whose = schema.players.map(|_| format!(" for player {player}"));
                    return Err(Refusal::failed(
                        How::Illegal,
                        format!(
                            "the move {:.200} of tick {tick} is not legal{}",
                            made.to_string(),
                            whose.unwrap_or_default()
                        ),
                    ));
                }
            }
        }
        Ok(Some(input))
    }
}

/// A field that the bot leaves out rests.
fn bots_input(fields: &[Field], bytes: &[u8]) -> Result<Vec<FieldValue>, String> {
    let given: Option<serde_json::Map<String, Json>> = encoding::decode(&mut Reader::new(bytes))
        .map_err(|error| format!("`bot` must give one player's input: {error}"))?;
    let mut given = given.unwrap_or_default();
    if let Some(name) = given.keys().find(|name| fields.iter().all(|own| own.name != **name)) {
        let advice = suggest(name, fields.iter().map(|field| field.name.as_str()));
        return Err(format!("`bot` gives `{name}`, which is not a declared input field; {advice}"));
    }
    fields
        .iter()
        .map(|field| given_value(field, given.remove(&field.name).unwrap_or_default()))
        .collect()
}

/// Reads a value that the game gave, in which integers are exact.
pub fn given_value(field: &Field, json: Json) -> Result<FieldValue, String> {
    value_of_game(field, json).map_err(|problem| format!("`bot` gives an input whose {problem}"))
}

/// A field's value as a game spells it. Null is the field's default.
pub fn value_of_game(field: &Field, mut json: Json) -> Result<FieldValue, String> {
    fn quote_wide(json: &mut Json) {
        match json {
            Json::Array(items) => items.iter_mut().for_each(quote_wide),
            Json::Object(members) => members.values_mut().for_each(quote_wide),
            _ if json.as_u64() > Some(MAX_SAFE_INTEGER as u64) => *json = json.to_string().into(),
            _ => {}
        }
    }
    if json.is_null() {
        return Ok(field.default.clone());
    }
    quote_wide(&mut json);
    field.domain.read(&json).map_err(|problem| format!("`{}` {problem}", field.name))
}
