//! What entitles a player to submit a run: a token, or a seed that everyone knows.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::{Value as Json, json};

use super::api_error::{ApiError, ApiResult};
use super::clock::{parse_day, utc_day};
use super::leaderboard::{Leaderboard, Seed, setup_json};
use super::secrets::{self, Signed};
use super::{Referee, names};
use crate::case::{Case, Domain, Schema};
use crate::files;
use crate::project::leaderboard::LeaderboardKind;
use crate::verify::Receipt;

#[derive(Serialize, Deserialize)]
pub struct Token {
    pub id: String,
    player: String,
    game: String,
    board: String,
    version: u32,
    setup_sha256: String,
    pub period: String,
    /// In milliseconds.
    pub issued: i64,
    pub expires: i64,
}

impl Signed for Token {
    const LABEL: &str = "run1";
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct TokenRequest {
    /// The rules version of the client.
    version: u32,
    level: Option<Json>,
    /// The one that the run will have, so that it can be refused before any play.
    name: Option<String>,
}

impl Referee {
    pub fn issue_token(
        &self,
        board: &Leaderboard,
        player: String,
        request: TokenRequest,
        now: Timestamp,
    ) -> ApiResult<Json> {
        let game = &board.game;
        if request.version != game.version {
            let message = format!("the rules are at version {}; refresh the game", game.version);
            return Err(ApiError::conflict("refresh", message));
        }
        names::filter(request.name.as_deref(), &board.settings)?;
        let schema = self.verifier.current_schema(&board.game)?;
        let seed = match (board.settings.kind, &request.level) {
            (LeaderboardKind::Open, None) => Seed::Random(u64::from_le_bytes(secrets::random()?)),
            (LeaderboardKind::Daily, None) => Seed::Day(utc_day(now)),
            (LeaderboardKind::Level, Some(level)) => Seed::Level(level),
            _ => {
                return Err(ApiError::bad_request(
                    "`level` goes with a board of levels, and no other",
                ));
            }
        };
        let setup = board.setup(schema, seed).map_err(ApiError::bad_request)?;
        let period = match seed {
            Seed::Random(_) => String::new(),
            Seed::Day(day) => day.to_string(),
            Seed::Level(_) => board.level_of(schema, &setup).unwrap_or_default(),
        };
        let (setup, expires) = (setup_json(schema, &setup), now + board.settings.token_lifetime);
        let token = Token {
            id: hex::encode(secrets::random::<16>()?),
            player,
            game: game.name.clone(),
            board: board.name.clone(),
            version: game.version,
            setup_sha256: files::sha256(setup.to_string().as_bytes()),
            period,
            issued: now.as_millisecond(),
            expires: expires.as_millisecond(),
        };
        Ok(json!({
            "token": self.secrets.signing.sign(&token),
            "game": game.name,
            "version": game.version,
            "setup": setup,
            "period": token.period,
            "expires_at": expires.to_string(),
        }))
    }

    /// The receipt's token, if it has one, provided that it is ours and is this player's.
    pub fn token_of(
        &self,
        receipt: &Receipt<'_>,
        board: &Leaderboard,
        player: &str,
    ) -> ApiResult<Option<Token>> {
        let text = receipt.optional::<String>("token").map_err(ApiError::bad_request)?;
        let Some(text) = text else {
            return match board.settings.offline {
                true => Ok(None),
                false => Err(ApiError::forbidden(
                    "token_required",
                    "this board takes no run without a token",
                )),
            };
        };
        let token: Token = self.secrets.signing.check(&text).ok_or_else(|| {
            ApiError::forbidden("token_invalid", "the token was altered, or is not this referee's")
        })?;
        if token.player != player {
            Err(ApiError::forbidden("token_borrowed", "the token is another player's"))
        } else if token.game != board.game.name || token.board != board.name {
            Err(ApiError::forbidden("token_mismatch", "the token is for another game or board"))
        } else if token.version != receipt.version {
            Err(ApiError::forbidden("token_mismatch", "the token is for another rules version"))
        } else {
            Ok(Some(token))
        }
    }
}

impl Token {
    pub fn covers(&self, schema: &Schema, case: &Case, now: Timestamp) -> ApiResult<()> {
        let setup = setup_json(schema, &case.setup).to_string();
        if now.as_millisecond() > self.expires {
            Err(ApiError::forbidden("token_expired", "the token has expired"))
        } else if files::sha256(setup.as_bytes()) != self.setup_sha256 {
            Err(ApiError::forbidden("token_mismatch", "the token is for another setup"))
        } else {
            Ok(())
        }
    }
}

/// The day or level of a run without a token, provided that it was played from the board's setup.
pub fn offline_period(
    board: &Leaderboard,
    receipt: &Receipt<'_>,
    schema: &Schema,
    case: &Case,
    now: Timestamp,
) -> ApiResult<String> {
    let seed_field = board.seed_field(schema);
    let seed_value = seed_field.map(|position| case.setup[position].to_json()).unwrap_or_default();
    let (period, seed) = if board.settings.kind == LeaderboardKind::Level {
        (board.level_of(schema, &case.setup).unwrap_or_default(), Seed::Level(&seed_value))
    } else {
        let is_day_key = |position: &usize| {
            matches!(schema.setup[*position].domain, Domain::Date | Domain::Text)
        };
        let key = receipt.optional::<String>("day").map_err(ApiError::bad_request)?;
        let key = key.as_deref().or(seed_field.filter(is_day_key).and(seed_value.as_str()));
        let day = key.and_then(parse_day).ok_or_else(|| {
            ApiError::bad_request("a daily without a token needs `day`, written YYYY-MM-DD")
        })?;
        let age = (utc_day(now) - day).get_days();
        if !(0..=board.settings.grace_days.into()).contains(&age) {
            return Err(ApiError::unfit("day_closed", format!("the daily of {day} is not open")));
        }
        (day.to_string(), Seed::Day(day))
    };
    if board.setup(schema, seed).is_ok_and(|setup| setup == case.setup) {
        Ok(period)
    } else {
        Err(ApiError::unfit("wrong_setup", "this is not the board's setup for that day or level"))
    }
}
