//! A bot's random numbers.

/// Random numbers for one call of [`Sim::bot`](crate::Sim::bot). They are not the game's own.
#[derive(Debug)]
pub struct Random(pub(crate) u32);

impl Random {
    /// Any `u32`.
    pub fn word(&mut self) -> u32 {
        self.0 = self.0.wrapping_add(0x9e37_79b9);
        let word = (self.0 ^ self.0 >> 16).wrapping_mul(0x85eb_ca6b);
        let word = (word ^ word >> 13).wrapping_mul(0xc2b2_ae35);
        word ^ word >> 16
    }

    /// A number from 0 to below `end`, or 0 if that is 0.
    pub fn below(&mut self, end: u32) -> u32 {
        ((u64::from(self.word()) * u64::from(end)) >> 32) as u32
    }

    /// A number from 0 to below 1.
    pub fn fraction(&mut self) -> f64 {
        f64::from(self.word()) / 4_294_967_296.0
    }
}
