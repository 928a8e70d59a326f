//! The referee's SQLite database.

mod read;
mod write;

use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use rusqlite::{Connection, TransactionBehavior};
use serde::{Deserialize, Serialize};

pub use write::{Attempt, NewRun, Stored};

use crate::error::{Error, Result};

/// Each takes the database to the next version. One that has been published never changes.
const MIGRATIONS: [&str; 1] = [include_str!("migrations/1.sql")];

pub struct Store {
    writer: Mutex<Connection>,
    /// A connection of its own, so that reading never waits for the disk to take a write.
    reader: Mutex<Connection>,
    folder: PathBuf,
    /// The last answer of [`health`](Self::health), and when it was found.
    health: Mutex<Option<(Instant, Result<(), String>)>>,
}

/// Why a run is not simply accepted.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Flag {
    Slow,
    CopiedTape,
    Desync,
    VersionMismatch,
    TranscriptMismatch,
    AttestationFailed,
    AttestationMissing,
    TopPlace,
}

impl Flag {
    /// Whether it keeps a run off the board for good. The others hold it for review.
    fn unranks(&self) -> bool {
        matches!(self, Self::Slow | Self::CopiedTape)
    }
}

impl Store {
    pub fn open(path: &Path) -> Result<Self> {
        let unusable = |cause: String| Error::Storage(format!("{}: {cause}", path.display()));
        let open = || {
            let mut writer = connect(path)?;
            let found = migrate(&mut writer)?;
            Ok((
                found,
                Self {
                    writer: writer.into(),
                    reader: connect(path)?.into(),
                    folder: path.with_file_name(""),
                    health: Mutex::default(),
                },
            ))
        };
        match open().map_err(|error: rusqlite::Error| unusable(error.to_string()))? {
            (found, _) if found > MIGRATIONS.len() => Err(unusable(format!(
                "a newer samerun made this database: its version is {found}, and this one knows {}",
                MIGRATIONS.len()
            ))),
            (_, store) => Ok(store),
        }
    }

    fn writer(&self) -> MutexGuard<'_, Connection> {
        self.writer.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn reader(&self) -> MutexGuard<'_, Connection> {
        self.reader.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Whether a run could be stored now. Anyone may ask, so the disk is tried once a second at most.
    pub fn health(&self) -> Result<(), String> {
        const ROOM_BYTES: usize = 256 << 10;
        let write = || -> Result<(), Box<dyn std::error::Error>> {
            // The log may have room left on a disk that has none.
            tempfile::tempfile_in(&self.folder)?.write_all(&vec![0xa5; ROOM_BYTES])?;
            let mut writer = self.writer();
            let db = writer.transaction()?;
            let version: u32 = db.pragma_query_value(None, "user_version", |row| row.get(0))?;
            db.pragma_update(None, "user_version", version)?;
            Ok(db.commit()?)
        };
        let mut last = self.health.lock().unwrap_or_else(PoisonError::into_inner);
        last.take_if(|(found, _)| found.elapsed() > Duration::from_secs(1));
        last.get_or_insert_with(|| (Instant::now(), write().map_err(|error| error.to_string())))
            .1
            .clone()
    }

    /// Moves the log into the main file, so that the one file is a whole copy.
    pub fn checkpoint(&self) -> rusqlite::Result<()> {
        self.writer().query_row("PRAGMA wal_checkpoint(TRUNCATE)", [], |_| Ok(()))
    }
}

fn connect(path: &Path) -> rusqlite::Result<Connection> {
    let mut connection = Connection::open(path)?;
    connection.busy_timeout(Duration::from_secs(10))?;
    connection.set_transaction_behavior(TransactionBehavior::Immediate);
    connection.set_prepared_statement_cache_capacity(64);
    connection.pragma_update(None, "journal_mode", "WAL")?;
    // A run is acknowledged only once it would outlast a power cut.
    connection.pragma_update(None, "synchronous", "FULL")?;
    connection.pragma_update(None, "foreign_keys", true)?;
    Ok(connection)
}

/// Gives the version that the database had.
fn migrate(connection: &mut Connection) -> rusqlite::Result<usize> {
    let transaction = connection.transaction()?;
    let found: usize = transaction.pragma_query_value(None, "user_version", |row| row.get(0))?;
    for (position, migration) in MIGRATIONS.iter().enumerate().skip(found) {
        transaction.execute_batch(migration)?;
        transaction.pragma_update(None, "user_version", position + 1)?;
    }
    transaction.commit().map(|()| found)
}
