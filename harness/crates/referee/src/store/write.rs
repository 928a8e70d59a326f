//! Storing runs and reviews. Each is one transaction, in which the rules that depend on other runs
//! are applied, so that requests which race cannot both win.

use jiff::Timestamp;
use rusqlite::{Connection, OptionalExtension, params};
use serde_json::{Value as Json, json};

use super::read::{self, Standing, direction, parsed};
use super::{Flag, Store};
use crate::api_error::{ApiError, ApiResult};
use crate::clock::utc_day;
use crate::leaderboard::Leaderboard;
use crate::project::leaderboard::{Keep, LeaderboardKind, ScoreOrder};
use crate::tokens::Token;
use crate::verify::{Judgement, Verdict};

/// What tells one submission from another.
pub struct Attempt<'a> {
    pub board: &'a Leaderboard,
    pub player: &'a str,
    pub token: Option<&'a Token>,
    pub payload_sha256: String,
    pub now: Timestamp,
}

pub struct NewRun<'a> {
    pub period: String,
    pub name: String,
    pub score: f64,
    pub seconds: f64,
    pub flags: Vec<Flag>,
    pub tape_sha256: String,
    /// How many changes of input were played.
    pub inputs: usize,
    pub ghost: Json,
    pub judgement: &'a Judgement,
    pub payload: &'a [u8],
}

pub struct Stored {
    pub run: Json,
    /// False for a retry.
    pub is_new: bool,
}

impl Store {
    /// The answer to a retry. A token that was spent otherwise, or a full day, is a refusal.
    pub fn earlier_answer(&self, attempt: &Attempt<'_>) -> ApiResult<Option<Stored>> {
        // One snapshot, or a twin that commits between two queries would look like another run.
        let mut reader = self.reader();
        let snapshot = reader.transaction_with_behavior(rusqlite::TransactionBehavior::Deferred)?;
        earlier_answer(&snapshot, attempt)
    }

    /// Spends the token, counts the submission, and stores the run unless it was refused.
    pub fn record(&self, attempt: &Attempt<'_>, run: ApiResult<NewRun<'_>>) -> ApiResult<Stored> {
        let mut writer = self.writer();
        let db = writer.transaction()?;
        if let Some(earlier) = earlier_answer(&db, attempt)? {
            return Ok(earlier);
        }
        let day = utc_day(attempt.now);
        execute(
            &db,
            "DELETE FROM usage WHERE day < ?",
            [day.yesterday().unwrap_or(day).to_string()],
        )?;
        execute(
            &db,
            "INSERT INTO usage VALUES (?, ?, ?, 1) ON CONFLICT DO UPDATE SET submissions = submissions + 1",
            params![day.to_string(), attempt.board.game.name, attempt.player],
        )?;
        let answer = match run {
            Ok(run) => {
                let id = insert(&db, attempt, run)?;
                Ok(Stored { run: read::own_run(&db, attempt.board, id)?, is_new: true })
            }
            Err(refusal) => {
                remember_refusal(&db, attempt, &refusal)?;
                Err(refusal)
            }
        };
        db.commit()?;
        answer
    }

    /// Approves or dismisses a held run. Giving the same decision again changes nothing.
    pub fn review(
        &self,
        board: &Leaderboard,
        run: i64,
        approve: bool,
        now: Timestamp,
    ) -> ApiResult<Json> {
        let mut writer = self.writer();
        let db = writer.transaction()?;
        let (status, flags, judgement, reviewed): (String, Vec<Flag>, Json, Option<i64>) = db
            .query_row(
                "SELECT status, flags, judgement, reviewed FROM runs WHERE id = ?",
                [run],
                |row| Ok((row.get(0)?, parsed(row, 1)?, parsed(row, 2)?, row.get(3)?)),
            )?;
        let decided = match approve {
            false => "dismissed",
            true if flags.iter().any(Flag::unranks) || judgement["score"].is_null() => "unranked",
            true => "accepted",
        };
        if status == "held" {
            let sql = "UPDATE runs SET status = ?, reviewed = ? WHERE id = ?";
            execute(&db, sql, params![decided, now.as_millisecond(), run])?;
            if decided == "accepted" {
                rank_and_pay(&db, board, run)?;
            }
        } else if status != decided || reviewed.is_none() {
            return Err(ApiError::conflict("not_held", format!("this run is already {status}")));
        }
        let answer = read::own_run(&db, board, run)?;
        db.commit()?;
        Ok(answer)
    }

    pub fn set_repro(&self, run: i64, repro: &str) -> rusqlite::Result<()> {
        execute(&self.writer(), "UPDATE desyncs SET repro = ? WHERE run = ?", params![repro, run])
    }
}

fn execute(db: &Connection, sql: &str, values: impl rusqlite::Params) -> rusqlite::Result<()> {
    db.prepare_cached(sql)?.execute(values).map(drop)
}

/// The first column of the first row, if there is one.
fn value<T: rusqlite::types::FromSql>(
    db: &Connection,
    sql: &str,
    values: impl rusqlite::Params,
) -> rusqlite::Result<Option<T>> {
    db.prepare_cached(sql)?.query_row(values, |row| row.get(0)).optional()
}

fn earlier_answer(db: &Connection, attempt: &Attempt<'_>) -> ApiResult<Option<Stored>> {
    let Attempt { board, player, token, payload_sha256, now } = attempt;
    let sql =
        "SELECT id FROM runs WHERE game = ? AND board = ? AND player = ? AND payload_sha256 = ?";
    if let Some(id) = value(db, sql, params![board.game.name, board.name, player, payload_sha256])?
    {
        return Ok(Some(Stored { run: read::own_run(db, board, id)?, is_new: false }));
    }
    if let Some(Token { id, .. }) = token {
        let refused = db
            .prepare_cached("SELECT payload_sha256, refusal FROM refused_tokens WHERE token = ?")?
            .query_row([id], |row| Ok((row.get::<_, String>(0)?, parsed::<ApiError>(row, 1)?)))
            .optional()?;
        let has_run = value::<i64>(db, "SELECT id FROM runs WHERE token = ?", [id])?.is_some();
        match refused {
            Some((payload, refusal)) if payload == *payload_sha256 => return Err(refusal),
            None if !has_run => {}
            _ => {
                return Err(ApiError::conflict("token_used", "the token was spent on another run"));
            }
        }
    }
    let sql = "SELECT submissions FROM usage WHERE day = ? AND game = ? AND player = ?";
    let today = value(db, sql, params![utc_day(*now).to_string(), board.game.name, player])?;
    if today.is_some_and(|today: u32| today >= board.settings.submissions_per_day) {
        let wait =
            std::time::Duration::from_secs(86_400 - now.as_second().rem_euclid(86_400) as u64);
        return Err(ApiError::too_many("daily_limit", "no more runs today", wait));
    }
    Ok(None)
}

fn remember_refusal(
    db: &Connection,
    attempt: &Attempt<'_>,
    refusal: &ApiError,
) -> rusqlite::Result<()> {
    // Kept for a day more, for requests that arrived in time and are still waiting.
    let long_expired = attempt.now.as_millisecond() - 86_400_000;
    execute(db, "DELETE FROM refused_tokens WHERE expires < ?", [long_expired])?;
    attempt.token.map_or(Ok(()), |token| {
        let row =
            params![token.id, attempt.payload_sha256, json!(refusal).to_string(), token.expires];
        execute(db, "INSERT INTO refused_tokens VALUES (?, ?, ?, ?)", row)
    })
}

fn insert(db: &Connection, attempt: &Attempt<'_>, mut run: NewRun<'_>) -> rusqlite::Result<i64> {
    let Attempt { board, player, .. } = *attempt;
    let is_telling = run.inputs >= board.settings.unique_from as usize;
    if board.settings.unique_tapes && is_telling && is_copy(db, attempt, &run)? {
        run.flags.push(Flag::CopiedTape);
    }
    if !run.flags.iter().any(Flag::unranks) && takes_top_place(db, attempt, &run)? {
        run.flags.push(Flag::TopPlace);
    }
    let status = match &run.flags[..] {
        [] => "accepted",
        flags if flags.iter().all(Flag::unranks) => "unranked",
        _ => "held",
    };
    execute(
        db,
        "INSERT INTO runs (game, board, period, player, name, version, score, judgement, seconds,
             status, flags, token, payload_sha256, tape_sha256, submitted)
         VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        params![
            board.game.name,
            board.name,
            run.period,
            player,
            run.name,
            run.judgement.version,
            run.score,
            json!(run.judgement).to_string(),
            run.seconds,
            status,
            json!(run.flags).to_string(),
            attempt.token.map(|token| &token.id),
            attempt.payload_sha256,
            run.tape_sha256,
            attempt.now.as_millisecond(),
        ],
    )?;
    let id = db.last_insert_rowid();
    let payload = (status == "held").then_some(run.payload);
    execute(db, "INSERT INTO tapes VALUES (?, ?, ?)", params![id, run.ghost.to_string(), payload])?;
    if run.judgement.verdict == Verdict::Desync {
        execute(db, "INSERT INTO desyncs (run) VALUES (?)", [id])?;
    } else if status == "accepted" {
        rank_and_pay(db, board, id)?;
    }
    Ok(id)
}

/// Whether another player was the first to submit this tape.
fn is_copy(db: &Connection, attempt: &Attempt<'_>, run: &NewRun<'_>) -> rusqlite::Result<bool> {
    let first: Option<String> = value(
        db,
        "SELECT player FROM runs WHERE tape_sha256 = ? AND game = ? AND board = ? AND period = ?
         ORDER BY id LIMIT 1",
        params![run.tape_sha256, attempt.board.game.name, attempt.board.name, run.period],
    )?;
    Ok(first.is_some_and(|first| first != attempt.player))
}

/// Whether the run would become the player's entry, among the first `review_top`.
fn takes_top_place(
    db: &Connection,
    attempt: &Attempt<'_>,
    run: &NewRun<'_>,
) -> rusqlite::Result<bool> {
    let (board, settings) = (attempt.board, &attempt.board.settings);
    if settings.review_top == 0 {
        return Ok(false);
    }
    let own: Option<f64> = value(
        db,
        "SELECT score FROM entries WHERE game = ? AND board = ? AND period = ? AND player = ?",
        params![board.game.name, board.name, run.period, attempt.player],
    )?;
    let replaces_own = own.is_none_or(|own| match (settings.keep, settings.order) {
        (Keep::First, _) => false,
        (Keep::Best, ScoreOrder::Highest) => run.score > own,
        (Keep::Best, ScoreOrder::Lowest) => run.score < own,
    });
    let standing = Standing { period: &run.period, score: run.score, run: i64::MAX };
    Ok(replaces_own && read::rank(db, board, &standing)? <= settings.review_top)
}

/// Gives an accepted run its effect: on the player's entry, and on their pay.
fn rank_and_pay(db: &Connection, board: &Leaderboard, run: i64) -> rusqlite::Result<()> {
    let settings = &board.settings;
    let preference = match settings.keep {
        Keep::First => "own.id".into(),
        Keep::Best => format!("own.score {}, own.id", direction(settings.order)),
    };
    let choose = format!(
        "INSERT OR REPLACE INTO entries
         SELECT game, board, period, player, own.id, own.score
         FROM runs AS new JOIN runs AS own USING (game, player, board, period)
         WHERE new.id = ? AND own.status = 'accepted' ORDER BY {preference} LIMIT 1"
    );
    execute(db, &choose, [run])?;
    if value(db, "SELECT score FROM runs WHERE id = ?", [run])?
        .is_some_and(|score| settings.earns_pay(score))
    {
        execute(
            db,
            "INSERT INTO rewards (run, game, board, player, level, day)
             SELECT id, game, board, player, iif(?2, period, NULL), iif(?2, NULL, period)
             FROM runs WHERE id = ?1 ON CONFLICT DO NOTHING",
            params![run, settings.kind == LeaderboardKind::Level],
        )?;
    }
    Ok(())
}
