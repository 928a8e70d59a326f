//! What samerun is doing, on standard error: a bar in a terminal, and elsewhere a line now and then.

use std::collections::HashMap;
use std::io::IsTerminal;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};

use super::{count, grouped, one_line, print_aside};
use crate::event::{GameSummary, Phase};

/// The first piped line comes after this pause. Each pause is twice the last, up to the longest.
const FIRST_PAUSE: Duration = Duration::from_secs(1);
const LONGEST_PAUSE: Duration = Duration::from_secs(15);

pub struct Progress {
    /// Hidden unless standard error is a terminal, and still the keeper of the message.
    bar: ProgressBar,
    /// The latest of each game, in words.
    counts: Mutex<HashMap<String, String>>,
    /// Dropping it ends the thread that prints lines.
    _alive: mpsc::Sender<()>,
}

impl Progress {
    pub fn start() -> Self {
        let bar = ProgressBar::with_draw_target(None, ProgressDrawTarget::stderr());
        let (alive, ended) = mpsc::channel();
        if std::io::stderr().is_terminal() {
            bar.enable_steady_tick(Duration::from_millis(120));
        } else {
            let (bar, mut pause) = (bar.clone(), FIRST_PAUSE);
            std::thread::spawn(move || {
                while ended.recv_timeout(pause) == Err(RecvTimeoutError::Timeout)
                    && !bar.is_finished()
                {
                    if !bar.message().is_empty() {
                        print_aside(format!("[{} s] {}", bar.elapsed().as_secs(), bar.message()));
                    }
                    pause = LONGEST_PAUSE.min(2 * pause);
                }
            });
        }
        Self { bar, counts: Mutex::default(), _alive: alive }
    }

    /// A step that has no counts.
    pub fn working(&self, what: &str) {
        self.set(false, one_line(what));
    }

    pub fn count(&self, game: &GameSummary, planned_cases: Option<u64>, findings: usize) {
        let cases = planned_cases.map_or_else(
            || count(game.cases, "case"),
            |planned| format!("{} of {}", grouped(game.cases), count(planned, "case")),
        );
        let counts = format!(
            "{cases}, {}, {}",
            count(game.ticks, "tick"),
            count(findings as u64, "finding")
        );
        self.counts
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .insert(game.name.clone(), counts);
        match planned_cases {
            Some(planned) => self.bar.set_length(planned),
            None => self.bar.unset_length(),
        }
        self.bar.set_position(game.cases);
    }

    pub fn phase(&self, game: &str, phase: Phase) {
        let counts = self.counts.lock().unwrap_or_else(PoisonError::into_inner).get(game).cloned();
        let has_bar = counts.is_some() && self.bar.length().is_some();
        self.set(
            has_bar,
            format!("{}: {phase}; {}", one_line(game), counts.as_deref().unwrap_or("0 cases")),
        );
    }

    /// Prints without the bar in the way.
    pub fn suspend(&self, print: impl FnOnce()) {
        self.bar.suspend(print);
    }

    pub fn finish(&self) {
        self.bar.finish_and_clear();
    }

    fn set(&self, has_bar: bool, message: String) {
        let template = if has_bar {
            "{bar:20} {elapsed} {wide_msg}"
        } else {
            "{spinner} {elapsed} {wide_msg}"
        };
        if let Ok(style) = ProgressStyle::with_template(template) {
            self.bar.set_style(style);
        }
        self.bar.set_message(message);
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.finish();
    }
}
