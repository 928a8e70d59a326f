//! The rules of one board, and their defaults.

use std::time::Duration;

use serde::{Deserialize, Deserializer, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    /// Every run gets a fresh seed.
    Open,
    /// The seed comes from the UTC day.
    Daily,
    /// The player chooses a level, which is the seed.
    Level,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum WrongClaim {
    Refuse,
    Replace,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Keep {
    First,
    Best,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Order {
    Highest,
    Lowest,
}

/// The keys of `[game.NAME.referee]`, whose values were checked when the project was read.
#[derive(Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    pub kind: Kind,
    /// The setup field that the server fills in.
    pub seed: Option<String>,
    /// Values for the other setup fields, in place of their defaults.
    pub setup: toml::Table,
    pub wrong_claim: WrongClaim,
    #[serde(deserialize_with = "duration")]
    pub token_lifetime: Duration,
    pub real_time: bool,
    pub slow_factor: f64,
    #[serde(deserialize_with = "duration")]
    pub slow_allowance: Duration,
    pub unique_tapes: bool,
    /// Besides the current one. Left out, the release before it.
    pub accepted_versions: Option<Vec<u32>>,
    pub offline: bool,
    pub grace_days: u16,
    pub keep: Keep,
    pub order: Order,
    must_finish: Option<bool>,
    pub pays: bool,
    pay_from: Option<f64>,
    pub review_top: u32,
    pub require_attestation: bool,
    pub writes_per_minute: u32,
    pub burst: u32,
    #[serde(deserialize_with = "duration")]
    pub burst_window: Duration,
    pub submissions_per_day: u32,
    pub max_seconds: u32,
    pub name_length: usize,
    pub blocked_words: Vec<String>,
    pub ghosts: bool,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            kind: Kind::Open,
            seed: None,
            setup: toml::Table::new(),
            wrong_claim: WrongClaim::Refuse,
            token_lifetime: Duration::from_secs(15 * 60),
            real_time: true,
            slow_factor: 2.0,
            slow_allowance: Duration::from_secs(5 * 60),
            unique_tapes: true,
            accepted_versions: None,
            offline: false,
            grace_days: 1,
            keep: Keep::First,
            order: Order::Highest,
            must_finish: None,
            pays: true,
            pay_from: None,
            review_top: 0,
            require_attestation: false,
            writes_per_minute: 30,
            burst: 5,
            burst_window: Duration::from_secs(10),
            submissions_per_day: 200,
            max_seconds: 3600,
            name_length: 24,
            blocked_words: ["admin", "moderator", "fuck", "shit", "nazi"].map(Into::into).into(),
            ghosts: true,
        }
    }
}

impl Settings {
    /// A board's own keys, over those of its game.
    pub fn merged(game: &toml::Table, board: &toml::Table) -> Result<Self, toml::de::Error> {
        let mut table = game.clone();
        table.extend(board.clone());
        let setups = [game, board].map(|table| table.get("setup").and_then(toml::Value::as_table));
        let setup = setups.into_iter().flatten().flat_map(Clone::clone).collect();
        table.remove("boards");
        table.try_into().map(|settings| Self { setup, ..settings })
    }

    /// Where less is better, stopping early would win.
    pub fn must_finish(&self) -> bool {
        self.must_finish.unwrap_or(self.order == Order::Lowest)
    }

    pub fn earns_pay(&self, score: f64) -> bool {
        let is_enough = match (self.order, self.pay_from) {
            (Order::Highest, None) => score > 0.0,
            (Order::Highest, Some(least)) => score >= least,
            (Order::Lowest, most) => most.is_none_or(|most| score <= most),
        };
        self.pays && self.kind != Kind::Open && is_enough
    }
}

fn duration<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Duration, D::Error> {
    humantime::parse_duration(&String::deserialize(deserializer)?).map_err(serde::de::Error::custom)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::error::Source;
    use crate::project::Project;

    #[test]
    fn the_project_file_takes_exactly_these_keys() {
        let text = "[game.g]\njs = \"g.js\"\nbuild = \"make\"\nreferee = { nonsense = 1 }";
        let refused =
            Project::parse(Source { name: "", text }, "/".into()).unwrap_err().to_string();
        let checked = refused.split_once("(known: boards, ").unwrap().1.split_once(')').unwrap().0;
        let refused = toml::from_str::<Settings>("nonsense = 1").unwrap_err();
        let read = refused.message().split_once("one of ").unwrap().1.replace('`', "");
        assert_eq!(checked, read);
    }
}
