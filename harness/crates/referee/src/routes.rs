//! The HTTP API. `openapi.json` describes it.

use std::future::poll_fn;
use std::pin::{Pin, pin};
use std::sync::Arc;

use axum::body::{Body, HttpBody};
use axum::extract::{FromRequestParts, Path, Query};
use axum::http::request::Parts;
use axum::http::{Method, StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::routing::{MethodRouter, get, post};
use jiff::Timestamp;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value as Json, json};
use tokio::time::sleep;

use super::api_error::{ApiError, ApiResult};
use super::clock::{parse_day, utc_day};
use super::connections::{LAST_CHANCE, SILENCE, Stopping};
use super::leaderboard::{Leaderboard, Seed, setup_json};
use super::pool::Pool;
use super::submission::{Attestation, Submission};
use super::{Referee, access};
use crate::project::leaderboard::LeaderboardKind;

const OPENAPI: &str = include_str!("openapi.json");
/// The largest body that is no receipt.
const SMALL_BODY_BYTES: usize = 4096;
const USUAL_PAGE: u32 = 50;
const LONGEST_PAGE: u32 = 500;

pub type Shared = (Arc<Referee>, Arc<Pool>);

pub fn table() -> Vec<(Method, &'static str, MethodRouter<Shared>)> {
    macro_rules! routes {
        ($($method:ident $path:literal => $route:expr,)*) => { vec![$((Method::$method, $path, $route)),*] };
    }
    routes! {
        GET "/health" => get(health),
        GET "/openapi.json" => get(async || json_text(OPENAPI)),
        GET "/v1/games" => get(games),
        POST "/v1/passes" => post(pass),
        GET "/v1/games/{game}/boards/{board}" => get(leaderboard),
        GET "/v1/games/{game}/boards/{board}/daily" => get(daily),
        POST "/v1/games/{game}/boards/{board}/tokens" => post(token),
        POST "/v1/games/{game}/boards/{board}/runs" => post(submit),
        GET "/v1/games/{game}/record" => get(record),
        GET "/v1/ghosts/{run}" => get(ghost),
        GET "/v1/rewards" => get(rewards),
        GET "/v1/reviews" => get(reviews),
        GET "/v1/reviews/{run}" => get(evidence),
        POST "/v1/reviews/{run}" => post(review),
    }
}

/// Every query parameter of every route. A misspelt one is refused, as it could drop an attestation.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Parameters {
    player: Option<String>,
    attestation: Option<Attested>,
    attested_sha256: Option<String>,
    period: Option<String>,
    offset: Option<u32>,
    limit: Option<u32>,
    before: Option<i64>,
    after: Option<i64>,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Attested {
    Passed,
    Failed,
}

/// Every part of every route's path.
#[derive(Deserialize)]
struct Segments {
    #[serde(default)]
    game: String,
    #[serde(default)]
    board: String,
    #[serde(default)]
    run: i64,
}

/// A request, but for its body.
struct RequestHead {
    referee: Arc<Referee>,
    pool: Arc<Pool>,
    head: Parts,
    path: Segments,
    query: Parameters,
    now: Timestamp,
}

impl FromRequestParts<Shared> for RequestHead {
    type Rejection = ApiError;

    async fn from_request_parts(head: &mut Parts, shared: &Shared) -> ApiResult<Self> {
        let Path(path) =
            Path::from_request_parts(head, shared).await.map_err(ApiError::bad_request)?;
        let Query(query) = Query::try_from_uri(&head.uri).map_err(ApiError::bad_request)?;
        let (referee, pool) = shared.clone();
        Ok(Self { now: referee.clock.now()?, referee, pool, head: head.clone(), path, query })
    }
}

impl RequestHead {
    fn board(&self) -> ApiResult<&Leaderboard> {
        self.referee.board(&self.path.game, &self.path.board)
    }

    /// The board of the run in the path.
    fn board_of_run(&self) -> ApiResult<&Leaderboard> {
        let found = self.referee.store.board_of(self.path.run)?;
        let (game, board) = found.ok_or_else(|| ApiError::not_found("there is no such run"))?;
        self.referee.board(&game, &board)
    }

    fn caller(&self) -> ApiResult<access::Caller> {
        self.referee.caller(&self.head, self.query.player.as_deref(), self.now)
    }

    /// Counts a write to the board, and says who makes it.
    fn writer(&self) -> ApiResult<access::Caller> {
        self.referee.count_write(&self.head, self.board()?.settings.writes_per_minute, self.now)?;
        self.caller()
    }

    fn limit(&self) -> u32 {
        self.query.limit.unwrap_or(USUAL_PAGE).min(LONGEST_PAGE)
    }

    async fn bytes(&self, mut body: Body, most: usize) -> ApiResult<Vec<u8>> {
        let mut stopping =
            self.head.extensions.get::<Stopping>().expect("the server adds it").clone();
        let mut last_chance = pin!(async {
            stopping.begun().await;
            sleep(LAST_CHANCE).await;
        });
        let too_large = || {
            let message =
                format!("the body is cut short, or larger than the limit of {most} bytes");
            ApiError::new(StatusCode::PAYLOAD_TOO_LARGE, "too_large", message)
        };
        let mut bytes = Vec::new();
        while bytes.len() <= most {
            let next = poll_fn(|context| Pin::new(&mut body).poll_frame(context));
            let frame = tokio::select! {
                frame = next => frame,
                () = sleep(SILENCE) => return Err(ApiError::new(StatusCode::REQUEST_TIMEOUT, "timeout", "the rest of the body did not come")),
                () = &mut last_chance => return Err(ApiError::busy("the referee is stopping; send it again")),
            };
            let Some(frame) = frame else { return Ok(bytes) };
            bytes.extend(frame.map_err(|_| too_large())?.into_data().unwrap_or_default());
        }
        Err(too_large())
    }

    async fn json<T: DeserializeOwned>(&self, body: Body) -> ApiResult<T> {
        serde_json::from_slice(&self.bytes(body, SMALL_BODY_BYTES).await?)
            .map_err(ApiError::bad_request)
    }

    /// Does work that waits for the database, away from the threads that serve connections.
    async fn blocking<T: Send + 'static>(
        self,
        work: impl FnOnce(&Self) -> ApiResult<T> + Send + 'static,
    ) -> ApiResult<T> {
        tokio::task::spawn_blocking(move || work(&self)).await.map_err(ApiError::internal)?
    }
}

type Reply = ApiResult<axum::Json<Json>>;

fn json_text(text: impl Into<Body>) -> Response {
    ([(header::CONTENT_TYPE, "application/json")], text.into()).into_response()
}

async fn health(call: RequestHead) -> Reply {
    let health = call.blocking(|call| Ok(call.referee.store.health())).await?;
    health.map_err(|cause| {
        tracing::error!(cause, "the database cannot be written");
        ApiError::new(
            StatusCode::SERVICE_UNAVAILABLE,
            "storage",
            "runs cannot be stored; see the log",
        )
    })?;
    Ok(json!({ "status": "ok" }).into())
}

async fn games(call: RequestHead) -> Reply {
    let describe = |boards: &[Leaderboard]| {
        let game = &boards[0].game;
        let board = |Leaderboard { name, settings, versions, .. }: &Leaderboard| {
            let (kind, keep, order, offline) =
                (settings.kind, settings.keep, settings.order, settings.offline);
            (
                name.clone(),
                json!({ "kind": kind, "keep": keep, "order": order, "offline": offline, "versions": versions }),
            )
        };
        json!({
            "name": game.name,
            "version": game.version,
            "ticks": game.schema.ticks,
            "tick_rate": game.tick_rate,
            "players": game.schema.players,
            "input": game.declaration.get("input"),
            "boards": boards.iter().map(board).collect::<Map<_, _>>(),
        })
    };
    let by_game = call.referee.boards.chunk_by(|a, b| a.game.name == b.game.name);
    Ok(json!({ "games": by_game.map(describe).collect::<Json>() }).into())
}

async fn pass(call: RequestHead, body: Body) -> Reply {
    #[derive(Deserialize)]
    #[serde(deny_unknown_fields)]
    struct PassRequest {
        player: String,
    }
    access::require(&call.referee.secrets.backend, &call.head)?;
    let PassRequest { player } = call.json(body).await?;
    call.referee.issue_pass(&player, call.now).map(Into::into)
}

async fn leaderboard(call: RequestHead) -> Reply {
    call.blocking(|call| {
        let board = call.board()?;
        let period = match (board.settings.kind, call.query.period.as_deref()) {
            (LeaderboardKind::Open, None | Some("")) => String::new(),
            (LeaderboardKind::Daily, None) => utc_day(call.now).to_string(),
            (LeaderboardKind::Daily, Some(day)) if parse_day(day).is_some() => day.into(),
            (LeaderboardKind::Level, Some(level)) => level.into(),
            (LeaderboardKind::Open, _) => {
                return Err(ApiError::bad_request("an open board has no periods"));
            }
            _ => {
                return Err(ApiError::bad_request(
                    "`period` must be the level, or the day as YYYY-MM-DD",
                ));
            }
        };
        let offset = call.query.offset.unwrap_or_default();
        let entries = call.referee.store.leaderboard(board, &period, offset, call.limit())?;
        Ok(json!({ "period": period, "entries": entries }).into())
    })
    .await
}

async fn daily(call: RequestHead) -> Reply {
    let board = call.board()?;
    if board.settings.kind != LeaderboardKind::Daily {
        return Err(ApiError::not_found("this board is no daily"));
    }
    let (day, schema) = (utc_day(call.now), call.referee.verifier.current_schema(&board.game)?);
    let setup =
        setup_json(schema, &board.setup(schema, Seed::Day(day)).map_err(ApiError::internal)?);
    let game = &board.game;
    Ok(json!({ "game": game.name, "version": game.version, "day": day.to_string(), "setup": setup }).into())
}

async fn token(call: RequestHead, body: Body) -> Reply {
    let caller = call.writer()?;
    let request = call.json(body).await?;
    call.referee.issue_token(call.board()?, caller.player, request, call.now).map(Into::into)
}

async fn submit(call: RequestHead, body: Body) -> ApiResult<Response> {
    let caller = call.writer()?;
    let attestation = match (call.query.attestation, call.query.attested_sha256.clone()) {
        (None, None) => None,
        _ if !caller.is_backend => {
            return Err(ApiError::forbidden(
                "backend_only",
                "only the backend gives an attestation",
            ));
        }
        (Some(result), Some(payload_sha256)) => {
            Some(Attestation { passed: result == Attested::Passed, payload_sha256 })
        }
        _ => return Err(ApiError::bad_request("`attestation` and `attested_sha256` go together")),
    };
    let payload = call.bytes(body, call.board()?.game.receipts.bytes).await?;
    // Read again, or a body that is sent slowly would buy time to play.
    let now = call.referee.clock.now()?;
    let (pool, player) = (call.pool.clone(), caller.player.clone());
    let stored = pool.run(&player, move || {
        let (board, player) = (call.board()?, caller.player.as_str());
        let stored = call.referee.submit(&Submission {
            board,
            player,
            payload: &payload,
            attestation,
            now,
        })?;
        if stored.is_new {
            let (run, status) = (stored.run["run"].as_i64(), stored.run["status"].as_str());
            tracing::info!(
                run,
                game = board.game.name,
                board = board.name,
                player,
                status,
                "a run was stored"
            );
        }
        Ok(stored)
    });
    let stored = stored.await?;
    let status = if stored.is_new { StatusCode::CREATED } else { StatusCode::OK };
    Ok((status, axum::Json(stored.run)).into_response())
}

async fn record(call: RequestHead) -> Reply {
    let player = call.caller()?.player;
    call.blocking(move |call| {
        if call.referee.boards.iter().all(|board| board.game.name != call.path.game) {
            return Err(ApiError::not_found("there is no such game; see /v1/games"));
        }
        let before = call.query.before.unwrap_or(i64::MAX);
        Ok(json!({ "runs": call.referee.store.runs_of(&call.path.game, &player, before, call.limit())? }).into())
    })
    .await
}

async fn ghost(call: RequestHead) -> Reply {
    call.blocking(|call| {
        let is_shared = call.board_of_run()?.settings.ghosts;
        let ghost = call.referee.store.ghost(call.path.run)?.filter(|_| is_shared);
        ghost.map(Into::into).ok_or_else(|| ApiError::not_found("there is no such run"))
    })
    .await
}

async fn rewards(call: RequestHead) -> Reply {
    access::require(&call.referee.secrets.backend, &call.head)?;
    let (after, limit) = (call.query.after.unwrap_or_default(), call.limit());
    let rewards = call.blocking(move |call| Ok(call.referee.store.rewards(after, limit)?)).await?;
    Ok(json!({ "rewards": rewards }).into())
}

async fn reviews(call: RequestHead) -> Reply {
    access::require(&call.referee.secrets.admin, &call.head)?;
    let (after, limit) = (call.query.after.unwrap_or_default(), call.limit());
    let runs = call.blocking(move |call| Ok(call.referee.store.held(after, limit)?)).await?;
    Ok(json!({ "runs": runs }).into())
}

async fn evidence(call: RequestHead) -> ApiResult<Response> {
    access::require(&call.referee.secrets.admin, &call.head)?;
    let payload = call.blocking(|call| Ok(call.referee.store.payload(call.path.run)?)).await?;
    payload.map(json_text).ok_or_else(|| ApiError::not_found("no such run was ever held"))
}

async fn review(call: RequestHead, body: Body) -> Reply {
    #[derive(Deserialize)]
    #[serde(deny_unknown_fields)]
    struct Decision {
        approve: bool,
    }
    access::require(&call.referee.secrets.admin, &call.head)?;
    let Decision { approve } = call.json(body).await?;
    call.blocking(move |call| {
        let run =
            call.referee.store.review(call.board_of_run()?, call.path.run, approve, call.now)?;
        tracing::info!(run = call.path.run, approve, "a run was reviewed");
        Ok(run.into())
    })
    .await
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    #[test]
    fn the_openapi_document_lists_exactly_the_routes() {
        let document: Json = serde_json::from_str(OPENAPI).unwrap();
        let described = document["paths"].as_object().unwrap().iter().flat_map(|(path, item)| {
            item.as_object()
                .unwrap()
                .keys()
                .map(move |method| format!("{} {path}", method.to_uppercase()))
        });
        let served = table().into_iter().map(|(method, path, _)| format!("{method} {path}"));
        assert_eq!(described.collect::<BTreeSet<_>>(), served.collect());
        for reference in OPENAPI.split("\"#").skip(1) {
            let pointer = reference.split('"').next().unwrap();
            assert!(document.pointer(pointer).is_some(), "{pointer}");
        }
    }
}
