//! What a game declares about its cases.

use samerun_sdk::encoding::{Writer, tag};
use serde::{Deserialize, Serialize};

use super::value::encode_record;
use super::{Case, Domain, Field, FieldValue};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Schema {
    pub setup: Vec<Field>,
    /// The fields of one player.
    pub input: Vec<Field>,
    /// `Some` makes the input a list, even of one.
    pub players: Option<u16>,
    /// The longest run.
    pub ticks: u32,
}

impl Schema {
    pub fn player_count(&self) -> u16 {
        self.players.unwrap_or(1)
    }

    /// How many input values there are in one tick, over all players.
    pub fn slots(&self) -> u16 {
        self.player_count() * self.input.len() as u16
    }

    pub fn slot(&self, player: u16, field: usize) -> u16 {
        player * self.input.len() as u16 + field as u16
    }

    #[inline]
    pub fn field(&self, slot: u16) -> &Field {
        // The first player needs no division, and this runs for every change of every case.
        self.input
            .get(usize::from(slot))
            .unwrap_or_else(|| &self.input[usize::from(slot) % self.input.len()])
    }

    pub fn player(&self, slot: u16) -> u16 {
        slot / self.input.len() as u16
    }

    /// The position of the input field that holds a move.
    pub fn move_field(&self) -> Option<usize> {
        self.input.iter().position(|field| matches!(field.domain, Domain::Move))
    }

    /// Whether the game must be asked about a case's input before each tick.
    pub fn consults_game(&self, case: &Case) -> bool {
        self.move_field().is_some() || case.is_open()
    }

    /// Every slot at its default.
    pub fn resting_input(&self) -> Vec<FieldValue> {
        (0..self.slots()).map(|slot| self.field(slot).default.clone()).collect()
    }

    /// Appends a setup in the SDK's encoding.
    pub fn encode_setup(&self, setup: &[FieldValue], out: &mut Vec<u8>) {
        encode_fields(&self.setup, setup, &mut Writer(out));
    }

    /// Appends one tick's input in the SDK's encoding.
    pub fn encode_input(&self, input: &[FieldValue], out: &mut Vec<u8>) {
        let mut out = Writer(out);
        let Some(players) = self.players else {
            return encode_fields(&self.input, input, &mut out);
        };
        out.tag(tag::LIST);
        for player in 0..players {
            encode_fields(&self.input, &input[usize::from(self.slot(player, 0))..], &mut out);
        }
        out.tag(tag::END);
    }
}

fn encode_fields(fields: &[Field], values: &[FieldValue], out: &mut Writer<'_>) {
    encode_record(fields.iter().map(|field| &field.name).zip(values), out);
}
