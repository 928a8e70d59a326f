//! What entitles a player to submit a run: a token, or a seed that everyone knows.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::{Value as Json, json};

use super::Referee;
use super::board::{Board, Seed, setup_json};
use super::clock::{parse_day, utc_day};
use super::refusal::{Answer, Refusal};
use super::secrets::{self, Signed};
use super::settings::Kind;
use crate::case::{Case, Domain, Schema};
use crate::files;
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
}

impl Referee {
    pub fn issue_token(
        &self,
        board: &Board,
        player: String,
        request: TokenRequest,
        now: Timestamp,
    ) -> Answer<Json> {
        let game = &board.game;
        if request.version != game.version {
            let message = format!("the rules are at version {}; refresh the game", game.version);
            return Err(Refusal::conflict("refresh", message));
        }
        let schema = self.current_schema(board)?;
        let seed = match (board.settings.kind, &request.level) {
            (Kind::Open, None) => Seed::Random(u64::from_le_bytes(secrets::random()?)),
            (Kind::Daily, None) => Seed::Day(utc_day(now)),
            (Kind::Level, Some(level)) => Seed::Level(level),
            _ => {
                return Err(Refusal::bad_request(
                    "`level` goes with a board of levels, and no other",
                ));
            }
        };
        let setup = board.setup(schema, seed).map_err(Refusal::bad_request)?;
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

    /// The release's, where there is one, since that is what will judge the run.
    pub fn current_schema(&self, board: &Board) -> Answer<&Schema> {
        let version = self.verifier.version(&board.game, board.game.version)?;
        Ok(&version.expect("the current version is known").game.schema)
    }

    /// The receipt's token, if it has one, provided that it is ours and is this player's.
    pub fn token_of(
        &self,
        receipt: &Receipt<'_>,
        board: &Board,
        player: &str,
    ) -> Answer<Option<Token>> {
        let text = receipt.optional::<String>("token").map_err(Refusal::bad_request)?;
        let Some(text) = text else {
            return match board.settings.offline {
                true => Ok(None),
                false => Err(Refusal::forbidden(
                    "token_required",
                    "this board takes no run without a token",
                )),
            };
        };
        let token: Token = self.secrets.signing.check(&text).ok_or_else(|| {
            Refusal::forbidden("token_invalid", "the token was altered, or is not this referee's")
        })?;
        if token.player != player {
            Err(Refusal::forbidden("token_borrowed", "the token is another player's"))
        } else if token.game != board.game.name || token.board != board.name {
            Err(Refusal::forbidden("token_mismatch", "the token is for another game or board"))
        } else if token.version != receipt.version {
            Err(Refusal::forbidden("token_mismatch", "the token is for another rules version"))
        } else {
            Ok(Some(token))
        }
    }
}

impl Token {
    pub fn covers(&self, schema: &Schema, case: &Case, now: Timestamp) -> Answer<()> {
        let setup = setup_json(schema, &case.setup).to_string();
        if now.as_millisecond() > self.expires {
            Err(Refusal::forbidden("token_expired", "the token has expired"))
        } else if files::sha256(setup.as_bytes()) != self.setup_sha256 {
            Err(Refusal::forbidden("token_mismatch", "the token is for another setup"))
        } else {
            Ok(())
        }
    }
}

/// The day or level of a run without a token, provided that it was played from the board's setup.
pub fn offline_period(
    board: &Board,
    receipt: &Receipt<'_>,
    schema: &Schema,
    case: &Case,
    now: Timestamp,
) -> Answer<String> {
    let seed_field = board.seed_field(schema);
    let seed_value = seed_field.map(|position| case.setup[position].to_json()).unwrap_or_default();
    let (period, seed) = if board.settings.kind == Kind::Level {
        (board.level_of(schema, &case.setup).unwrap_or_default(), Seed::Level(&seed_value))
    } else {
        let is_day_key = |position: &usize| {
            matches!(schema.setup[*position].domain, Domain::Date | Domain::Text)
        };
        let key = receipt.optional::<String>("day").map_err(Refusal::bad_request)?;
        let key = key.as_deref().or(seed_field.filter(is_day_key).and(seed_value.as_str()));
        let day = key.and_then(parse_day).ok_or_else(|| {
            Refusal::bad_request("a daily without a token needs `day`, written YYYY-MM-DD")
        })?;
        let age = (utc_day(now) - day).get_days();
        if !(0..=board.settings.grace_days.into()).contains(&age) {
            return Err(Refusal::unfit("day_closed", format!("the daily of {day} is not open")));
        }
        (day.to_string(), Seed::Day(day))
    };
    if board.setup(schema, seed).is_ok_and(|setup| setup == case.setup) {
        Ok(period)
    } else {
        Err(Refusal::unfit("wrong_setup", "this is not the board's setup for that day or level"))
    }
}
