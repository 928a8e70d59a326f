//! Saves as JSON. With serde_json's `float_roundtrip`, every finite float comes back bit for bit.

use serde::Serialize;
use serde::de::DeserializeOwned;

pub(crate) fn save(game: &impl Serialize) -> Option<Vec<u8>> {
    serde_json::to_vec(game).ok()
}

pub(crate) fn load<G: DeserializeOwned>(saved: &[u8]) -> Result<G, String> {
    serde_json::from_slice(saved).map_err(|error| format!("the save is damaged: {error}"))
}
