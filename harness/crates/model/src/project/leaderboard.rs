//! The rules of one of the referee's leaderboards, and their defaults.

use std::collections::BTreeMap;
use std::time::Duration;

use serde::de::{self, IgnoredAny};
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::{Value as Json, json};

use crate::case::Field;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum LeaderboardKind {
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
pub enum ScoreOrder {
    Highest,
    Lowest,
}

/// The keys of `[game.NAME.referee]`, and of each of its boards.
#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    /// Here so that the key is known. Each board becomes settings of its own.
    #[serde(rename = "boards")]
    _boards: BTreeMap<String, IgnoredAny>,
    pub kind: LeaderboardKind,
    /// The setup field that the server fills in.
    pub seed: Option<String>,
    /// Values for the other setup fields, in place of their defaults.
    pub setup: toml::Table,
    pub wrong_claim: WrongClaim,
    #[serde(deserialize_with = "duration")]
    pub token_lifetime: Duration,
    /// How long judging one submission may take.
    #[serde(deserialize_with = "duration")]
    pub replay_time: Duration,
    pub real_time: bool,
    pub slow_factor: f64,
    #[serde(deserialize_with = "duration")]
    pub slow_allowance: Duration,
    pub unique_tapes: bool,
    /// The fewest inputs in a tape that two players will not both play by chance.
    pub unique_from: u32,
    /// Besides the current one. Left out, the release before it.
    pub accepted_versions: Option<Vec<u32>>,
    pub offline: bool,
    pub grace_days: u16,
    pub keep: Keep,
    pub order: ScoreOrder,
    must_finish: Option<bool>,
    pub pays: bool,
    pub(super) pay_from: Option<f64>,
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
            _boards: BTreeMap::new(),
            kind: LeaderboardKind::Open,
            seed: None,
            setup: toml::Table::new(),
            wrong_claim: WrongClaim::Refuse,
            token_lifetime: Duration::from_secs(15 * 60),
            replay_time: Duration::from_secs(20),
            real_time: true,
            slow_factor: 2.0,
            slow_allowance: Duration::from_secs(5 * 60),
            unique_tapes: true,
            unique_from: 1,
            accepted_versions: None,
            offline: false,
            grace_days: 1,
            keep: Keep::First,
            order: ScoreOrder::Highest,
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
            blocked_words: [
                "admin",
                "administrator",
                "moderator",
                "*fuck*",
                "shit",
                "shithead",
                "bullshit",
                "nazi",
            ]
            .map(Into::into)
            .into(),
            ghosts: true,
        }
    }
}

impl Settings {
    /// The boards of a game that declares none and names no `kind`.
    pub(super) fn main_and_daily(self) -> Vec<(String, Self)> {
        let main = Self { offline: false, ..self.clone() };
        vec![("main".into(), main), ("daily".into(), Self { kind: LeaderboardKind::Daily, ..self })]
    }

    /// The value of a setup field that is not the seed.
    pub fn fixed_value(&self, field: &Field) -> Json {
        match self.setup.get(&field.name) {
            None => field.default.to_json(),
            Some(toml::Value::Datetime(date)) => date.to_string().into(),
            Some(value) => json!(value),
        }
    }

    /// Where less is better, stopping early would win.
    pub fn must_finish(&self) -> bool {
        self.must_finish.unwrap_or(self.order == ScoreOrder::Lowest)
    }

    pub fn earns_pay(&self, score: f64) -> bool {
        let is_enough = match (self.order, self.pay_from) {
            (ScoreOrder::Highest, None) => score > 0.0,
            (ScoreOrder::Highest, Some(least)) => score >= least,
            (ScoreOrder::Lowest, most) => most.is_none_or(|most| score <= most),
        };
        self.pays && self.kind != LeaderboardKind::Open && is_enough
    }
}

fn duration<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Duration, D::Error> {
    let duration = humantime::parse_duration(&String::deserialize(deserializer)?).ok();
    let duration = duration.filter(|duration| duration.as_secs() <= 7 * 24 * 3600);
    duration.ok_or_else(|| de::Error::custom("this must be a duration from \"0s\" to \"7d\""))
}
