//! The referee's one source of time.

use std::path::PathBuf;

use jiff::Timestamp;
use jiff::civil::Date;
use jiff::tz::TimeZone;

use crate::error::{Error, Result};
use crate::files;

pub enum TimeSource {
    System,
    /// A file that holds the time, which a test rewrites to let minutes or days pass.
    File(PathBuf),
}

impl TimeSource {
    pub(super) fn now(&self) -> Result<Timestamp> {
        let Self::File(path) = self else { return Ok(Timestamp::now()) };
        files::read_text(path, files::MIB)?.trim().parse().map_err(|error| {
            let path = path.display();
            Error::Refused(format!("{path} must hold a time such as 2026-03-08T23:58:00Z: {error}"))
        })
    }
}

pub fn utc_day(time: Timestamp) -> Date {
    TimeZone::UTC.to_datetime(time).date()
}

/// Reads a day key, which has one spelling only.
pub fn parse_day(text: &str) -> Option<Date> {
    text.parse().ok().filter(|day: &Date| day.to_string() == text)
}
