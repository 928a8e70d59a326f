//! Boards, records, ghosts, rewards and the review queue, as the API shows them.

use jiff::Timestamp;
use rusqlite::types::Type;
use rusqlite::{Connection, OptionalExtension, Result, Row, params};
use serde::de::DeserializeOwned;
use serde_json::{Value as Json, json};

use super::Store;
use crate::leaderboard::Leaderboard;
use crate::project::leaderboard::ScoreOrder;

/// What [`summary`] reads, from `runs`.
const SUMMARY: &str =
    "runs.id, runs.game, runs.board, runs.period, name, version, judgement, seconds,
    submitted, status, flags, EXISTS (SELECT 1 FROM rewards WHERE rewards.run = runs.id)";
/// The position of the first column after those.
const EXTRA: usize = 12;

/// What a place on a board depends on. Of two equal scores, the earlier run is ahead.
pub struct Standing<'a> {
    pub period: &'a str,
    pub score: f64,
    pub run: i64,
}

impl Store {
    /// Players' ids are left out, as a board is public.
    pub fn leaderboard(
        &self,
        board: &Leaderboard,
        period: &str,
        offset: u32,
        limit: u32,
    ) -> Result<Vec<Json>> {
        let sql = format!(
            "SELECT {SUMMARY} FROM entries JOIN runs ON runs.id = entries.run
             WHERE entries.game = ? AND entries.board = ? AND entries.period = ?
             ORDER BY entries.score {}, entries.run LIMIT ? OFFSET ?",
            direction(board.settings.order)
        );
        let mut rank = u64::from(offset);
        self.list(&sql, params![board.game.name, board.name, period, limit, offset], |row| {
            rank += 1;
            let run = summary(row)?;
            let shown = ["run", "name", "score", "seconds", "version", "submitted_at"];
            Ok([("rank", rank.into())]
                .into_iter()
                .chain(shown.map(|key| (key, run[key].clone())))
                .collect())
        })
    }

    /// A player's runs, newest first, whether or not a board shows them.
    pub fn runs_of(&self, game: &str, player: &str, before: i64, limit: u32) -> Result<Vec<Json>> {
        let sql = format!(
            "SELECT {SUMMARY} FROM runs WHERE game = ? AND player = ? AND id < ? ORDER BY id DESC LIMIT ?"
        );
        self.list(&sql, params![game, player, before, limit], summary)
    }

    /// A run's game and board.
    pub fn board_of(&self, run: i64) -> Result<Option<(String, String)>> {
        let sql = "SELECT game, board FROM runs WHERE id = ?";
        self.reader().query_row(sql, [run], |row| row.try_into()).optional()
    }

    /// An accepted run as a receipt, which claims the score that the replay gave.
    pub fn ghost(&self, run: i64) -> Result<Option<Json>> {
        let sql = format!(
            "SELECT {SUMMARY}, ghost FROM runs JOIN tapes ON tapes.run = runs.id
             WHERE id = ? AND status = 'accepted'"
        );
        let ghost = |row: &Row<'_>| {
            let (run, mut ghost): (Json, Json) = (summary(row)?, parsed(row, EXTRA)?);
            ghost["claimed_score"] = run["score"].clone();
            for key in ["version", "name", "period"] {
                ghost[key] = run[key].clone();
            }
            Ok(ghost)
        };
        Ok(self.list(&sql, [run], ghost)?.pop())
    }

    pub fn rewards(&self, after: i64, limit: u32) -> Result<Vec<Json>> {
        let sql = format!(
            "SELECT {SUMMARY}, paid.id, paid.player FROM rewards AS paid JOIN runs ON runs.id = paid.run
             WHERE paid.id > ? ORDER BY paid.id LIMIT ?"
        );
        self.list(&sql, params![after, limit], |row| {
            let mut reward = summary(row)?;
            reward["reward"] = row.get::<_, i64>(EXTRA)?.into();
            reward["player"] = row.get::<_, String>(EXTRA + 1)?.into();
            Ok(reward)
        })
    }

    /// The held runs, oldest first.
    pub fn held(&self, after: i64, limit: u32) -> Result<Vec<Json>> {
        let sql = format!(
            "SELECT {SUMMARY}, player, repro FROM runs LEFT JOIN desyncs ON desyncs.run = runs.id
             WHERE status = 'held' AND id > ? ORDER BY id LIMIT ?"
        );
        self.list(&sql, params![after, limit], |row| {
            let mut run = summary(row)?;
            run["player"] = row.get::<_, String>(EXTRA)?.into();
            run["repro"] = row.get::<_, Option<String>>(EXTRA + 1)?.into();
            run["judgement"] = parsed(row, 6)?;
            Ok(run)
        })
    }

    /// The request's body, for a run that is or was held.
    pub fn payload(&self, run: i64) -> Result<Option<Vec<u8>>> {
        let sql = "SELECT payload FROM tapes WHERE run = ? AND payload IS NOT NULL";
        self.reader().query_row(sql, [run], |row| row.get(0)).optional()
    }

    /// The first desync after a run that has no repro yet, with its payload.
    pub fn next_desync(&self, after: i64) -> Result<Option<(i64, Vec<u8>)>> {
        let sql = "SELECT run, payload FROM desyncs JOIN tapes USING (run)
                   WHERE run > ? AND repro IS NULL ORDER BY run LIMIT 1";
        self.reader().query_row(sql, [after], |row| row.try_into()).optional()
    }

    fn list(
        &self,
        sql: &str,
        values: impl rusqlite::Params,
        item: impl FnMut(&Row<'_>) -> Result<Json>,
    ) -> Result<Vec<Json>> {
        self.reader().prepare_cached(sql)?.query_map(values, item)?.collect()
    }
}

/// A run as its player sees it, with its place if the board shows it.
pub fn own_run(db: &Connection, board: &Leaderboard, id: i64) -> Result<Json> {
    let sql = format!(
        "SELECT {SUMMARY}, entries.score FROM runs LEFT JOIN entries ON entries.run = id WHERE id = ?"
    );
    db.prepare_cached(&sql)?.query_row([id], |row| {
        let (mut run, period) = (summary(row)?, row.get::<_, String>(3)?);
        let place = |score| rank(db, board, &Standing { period: &period, score, run: id });
        run["rank"] = row.get::<_, Option<f64>>(EXTRA)?.map(place).transpose()?.into();
        Ok(run)
    })
}

pub fn rank(db: &Connection, board: &Leaderboard, standing: &Standing<'_>) -> Result<u32> {
    let better = if board.settings.order == ScoreOrder::Highest { '>' } else { '<' };
    let sql = format!(
        "SELECT count(*) + 1 FROM entries WHERE game = ?1 AND board = ?2 AND period = ?3
         AND score {better}= ?4 AND (score {better} ?4 OR run < ?5)"
    );
    let Standing { period, score, run } = standing;
    db.prepare_cached(&sql)?
        .query_row(params![board.game.name, board.name, period, score, run], |row| row.get(0))
}

pub fn direction(order: ScoreOrder) -> &'static str {
    if order == ScoreOrder::Highest { "DESC" } else { "ASC" }
}

/// A column that holds JSON.
pub fn parsed<T: DeserializeOwned>(row: &Row<'_>, column: usize) -> Result<T> {
    serde_json::from_str(&row.get::<_, String>(column)?).map_err(|error| {
        rusqlite::Error::FromSqlConversionFailure(column, Type::Text, error.into())
    })
}

fn summary(row: &Row<'_>) -> Result<Json> {
    let text = |column| row.get::<_, String>(column);
    let judgement: Json = parsed(row, 6)?;
    let submitted = Timestamp::from_millisecond(row.get(8)?).unwrap_or_default();
    Ok(json!({
        "run": row.get::<_, i64>(0)?,
        "game": text(1)?,
        "board": text(2)?,
        "period": text(3)?,
        "name": text(4)?,
        "version": row.get::<_, u32>(5)?,
        "score": judgement["score"],
        "seconds": row.get::<_, f64>(7)?,
        "submitted_at": submitted.to_string(),
        "status": text(9)?,
        "flags": parsed::<Json>(row, 10)?,
        "rewarded": row.get::<_, bool>(11)?,
    }))
}
