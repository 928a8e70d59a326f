//! `[game.NAME.receipts]` and `[game.NAME.referee]`.
//!
//! The referee's settings are only checked here, so that every command points at a mistake in them.
//! `serve` reads their values from the game's declaration, and knows their defaults.

use serde::Deserialize;
use serde::de::IgnoredAny;
use toml::Spanned;

use super::{Reader, Text};
use crate::case::{MAX_TAPE_ENTRIES, Schema, file::MAX_FILE_BYTES};
use crate::error::{Result, suggest};
use crate::project::game::ReceiptLimits;
use crate::project::syntax::Named;

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ReceiptsTable {
    max_entries: Option<Spanned<usize>>,
    max_bytes: Option<Spanned<usize>>,
}

/// The settings of a game's boards, or of one of them.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[allow(dead_code, reason = "most keys need only the check of their type")]
pub struct RefereeTable {
    boards: Named<RefereeTable>,
    kind: Option<Text>,
    seed: Option<Text>,
    setup: Named<IgnoredAny>,
    wrong_claim: Option<Text>,
    token_lifetime: Option<Text>,
    real_time: bool,
    slow_factor: Option<Spanned<f64>>,
    slow_allowance: Option<Text>,
    unique_tapes: bool,
    accepted_versions: Vec<u32>,
    offline: bool,
    grace_days: u16,
    keep: Option<Text>,
    order: Option<Text>,
    must_finish: bool,
    pays: bool,
    pay_from: Option<Spanned<f64>>,
    review_top: u32,
    require_attestation: bool,
    writes_per_minute: Option<Spanned<u32>>,
    burst: Option<Spanned<u32>>,
    burst_window: Option<Text>,
    submissions_per_day: Option<Spanned<u32>>,
    max_seconds: u32,
    name_length: Option<Spanned<u32>>,
    blocked_words: Vec<String>,
    ghosts: bool,
}

impl Reader<'_> {
    pub(super) fn receipt_limits(&self, table: ReceiptsTable) -> Result<ReceiptLimits> {
        let usual = ReceiptLimits::default();
        let entries = self.within("max_entries", table.max_entries, 1, MAX_TAPE_ENTRIES)?;
        let bytes = self.within("max_bytes", table.max_bytes, 256, MAX_FILE_BYTES as usize)?;
        Ok(ReceiptLimits {
            entries: entries.unwrap_or(usual.entries),
            bytes: bytes.unwrap_or(usual.bytes),
        })
    }

    pub(super) fn check_referee(&self, table: RefereeTable, schema: &Schema) -> Result<()> {
        let fields: Vec<&str> = schema.setup.iter().map(|field| field.name.as_str()).collect();
        for name in table.seed.iter().chain(table.setup.0.iter().map(|(name, _)| name)) {
            self.check_word("setup field", Some(name), &fields)?;
        }
        self.check_word("value", table.kind.as_ref(), &["open", "daily", "level"])?;
        self.check_word("value", table.wrong_claim.as_ref(), &["refuse", "replace"])?;
        self.check_word("value", table.keep.as_ref(), &["first", "best"])?;
        self.check_word("value", table.order.as_ref(), &["highest", "lowest"])?;
        for text in
            [table.token_lifetime, table.slow_allowance, table.burst_window].iter().flatten()
        {
            let duration = humantime::parse_duration(text.get_ref());
            if !duration.is_ok_and(|duration| duration.as_secs() <= 7 * 24 * 3600) {
                return Err(self.refuse(text, "this must be a duration from \"0s\" to \"7d\""));
            }
        }
        self.within("slow_factor", table.slow_factor, 1.0, 1e6)?;
        self.within("pay_from", table.pay_from, -1e18, 1e18)?;
        self.within("writes_per_minute", table.writes_per_minute, 1, u32::MAX)?;
        self.within("burst", table.burst, 1, u32::MAX)?;
        self.within("submissions_per_day", table.submissions_per_day, 1, u32::MAX)?;
        self.within("name_length", table.name_length, 1, 200)?;
        for (name, board) in table.boards.0 {
            if name.get_ref().is_empty() {
                return Err(self.refuse(&name, "a board's name is empty"));
            } else if let Some((inner, _)) = board.boards.0.first() {
                return Err(self.refuse(inner, "a board has no boards of its own"));
            }
            self.check_referee(board, schema)?;
        }
        Ok(())
    }

    fn check_word(&self, what: &str, word: Option<&Text>, known: &[&str]) -> Result<()> {
        word.filter(|word| !known.contains(&word.get_ref().as_str())).map_or(Ok(()), |word| {
            let advice = suggest(word.get_ref(), known.iter().copied());
            Err(self.refuse(word, format!("unknown {what} `{}`; {advice}", word.get_ref())))
        })
    }
}
