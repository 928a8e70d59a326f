//! What a run tells the world: a stream of events, and the outcome that `--json` prints.

mod class;
mod context;
mod evidence;
mod rank;
mod work;

use std::fmt;

pub use class::Class;
pub use context::{DeclaredInput, Excerpt, Started};
pub use evidence::{Attempt, EvidenceReport};
pub use rank::rank;
use serde::{Deserialize, Serialize};
use serde_json::Value as Json;
pub use work::{
    Function, Lines, MustReach, Phase, Reach, SearchEnd, SearchLimit, Timing, Unexercised, Warning,
};

/// The version of the JSON that [`Outcome`] is written as.
pub const OUTCOME_FORMAT: u32 = 1;

/// Something that happened during a run.
#[derive(Debug)]
pub enum Event<'a> {
    /// A step that may take a while, such as a build.
    Working(&'a str),
    /// Something that the user should know, and that fails nothing.
    Warning(&'a str),
    /// The work on a game has come to another phase.
    Phase { game: &'a str, phase: Phase },
    /// A fault has just been met, and is stored. Shrinking and explaining may yet change it.
    Found(&'a Finding),
    /// How far the search of one game has come. It ends at `planned_cases`, if that is known.
    Progress { game: &'a GameSummary, planned_cases: Option<u64>, findings: usize },
    /// A game is done, and these are its findings.
    GameFinished { game: &'a GameSummary, findings: &'a [Finding] },
}

/// Where events go.
pub type Listener<'a> = &'a (dyn Fn(Event<'_>) + Sync);

/// The kinds of fault.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    /// Runtimes disagree.
    Mismatch,
    /// The game panics, traps, throws or passes its memory limit.
    Crash,
    /// The game passes its limit of work or time.
    Hang,
    /// One runtime disagrees with a repeat of itself.
    Flaky,
    /// An earlier run changes a later one.
    Leak,
    /// A run changes when it is saved and loaded.
    Restore,
    /// Rendering changes the run.
    Render,
    /// The run rests on something that the language leaves open.
    Fragile,
    /// The run rests on the clock, `Math.random`, the time zone, the locale or the screen.
    Ambient,
    /// A rule that the game states is broken.
    Invariant,
    /// The rules changed and the version did not.
    Drift,
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    Pass,
    Fail,
    Error,
}

/// Everything that one command found.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Outcome {
    pub format: u32,
    pub verdict: Verdict,
    pub games: Vec<GameSummary>,
    pub findings: Vec<Finding>,
    /// Why the verdict is `error`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
    /// Which part of a larger run this is.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub shard: Option<Shard>,
    /// What was asked for, which shards must have in common.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub asked: Option<Asked>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub started: Option<Started>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Asked {
    /// `check`, `fuzz`, `gate` or `release`.
    pub command: String,
    /// `None` where each run draws its own.
    pub seed: Option<u64>,
    /// The other flags that choose the cases.
    pub flags: String,
    pub deny_warnings: bool,
}

impl fmt::Display for Asked {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let seed = self.seed.map(|seed| format!(" --seed {seed}")).unwrap_or_default();
        let deny = if self.deny_warnings { " --deny-warnings" } else { "" };
        write!(f, "{} {}{seed}{deny}", self.command, self.flags)
    }
}

impl Outcome {
    pub fn new(games: Vec<GameSummary>, findings: Vec<Finding>, error: Option<String>) -> Self {
        let verdict = match error {
            Some(_) => Verdict::Error,
            None if findings.iter().any(|finding| !finding.allowed) => Verdict::Fail,
            None => Verdict::Pass,
        };
        Self {
            format: OUTCOME_FORMAT,
            verdict,
            games,
            findings,
            error,
            shard: None,
            asked: None,
            started: None,
        }
    }

    /// The same outcome as that of a command, which may take warnings for failures.
    pub fn of(self, asked: Option<Asked>, shard: Option<Shard>) -> Self {
        let mut outcome = Self { asked, shard, ..self };
        if outcome.verdict == Verdict::Pass && !outcome.denied_warnings().is_empty() {
            outcome.verdict = Verdict::Fail;
        }
        outcome
    }

    /// The warnings that fail it, each with its game. What another shard could take back waits for the join.
    pub fn denied_warnings(&self) -> Vec<(&str, Warning)> {
        let is_part = self.shard.is_some_and(|shard| shard.count > 1);
        let games = self
            .games
            .iter()
            .filter(|_| self.asked.as_ref().is_some_and(|asked| asked.deny_warnings));
        let all = games.flat_map(|game| game.all_warnings().map(|own| (game.name.as_str(), own)));
        all.filter(|(_, warning)| !(is_part && warning.of_all_cases)).collect()
    }
}

/// Part `index` of `count`, counted from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Shard {
    pub index: u32,
    pub count: u32,
}

impl Shard {
    /// Whether the item at this position of a list belongs to this shard.
    pub fn owns(self, position: u64) -> bool {
        position % u64::from(self.count) == u64::from(self.index - 1)
    }
}

/// The work done on one game.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct GameSummary {
    pub name: String,
    pub version: u32,
    pub runtimes: Vec<RuntimeSummary>,
    /// Cases of the search that were compared.
    pub cases: u64,
    /// Ticks that were compared, stored cases included. Each counts once for all runtimes.
    pub ticks: u64,
    /// Stored repros and replays that were run first.
    pub replayed: u64,
    /// Stored repros that no longer fail.
    pub fixed: u64,
    /// Cases in which an engine reached a ceiling of its own. They are no agreement.
    pub inconclusive: u64,
    /// Ticks that the guided search played to choose its cases.
    pub explored_ticks: u64,
    pub seconds: f64,
    /// A hash of the cases searched, in order, which shows that two runs searched alike.
    pub fingerprint: String,
    /// A hash of the builds and the declaration, which shards must have in common.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub builds: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<Warning>,
    /// The settings and flags by which less was compared than could have been.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub weakened: Vec<String>,
    pub skipped: Vec<Skipped>,
    pub conditions: Vec<ConditionSummary>,
    /// What ended the search.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ended: Option<SearchEnd>,
    /// How far play got in the cases that were compared.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reach: Option<Reach>,
    /// The edits since the release that `gate` did not see at work.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub unexercised: Vec<Unexercised>,
    /// What `--timings` asked for.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub timings: Vec<Timing>,
    /// Cases that were played on warm instances.
    #[serde(skip_serializing_if = "is_zero")]
    pub warm_cases: u64,
    /// How coverage grew.
    pub coverage: Vec<CoveragePoint>,
    /// Lines of JavaScript that no case reached.
    pub unreached: Vec<Unreached>,
    /// What `gate` learned from each release.
    pub archive: Vec<ReleaseSummary>,
    /// What `replay --at` asked for.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub states: Vec<StateAt>,
    /// Remarks for the user, such as that a lone runtime was compared with itself.
    pub notes: Vec<String>,
}

impl GameSummary {
    pub fn all_warnings(&self) -> impl Iterator<Item = Warning> {
        self.warnings.iter().cloned().chain(self.unexercised.iter().map(Warning::from))
    }
}

fn is_zero(count: &u64) -> bool {
    *count == 0
}

/// A state, and the runtimes that have it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct StateAt {
    pub runtimes: Vec<String>,
    /// Earlier than asked for if the game ended or failed before then.
    pub tick: u32,
    pub over: bool,
    /// `None` where the game failed.
    pub state: Option<Json>,
}

/// The replays of one release, as `gate` found them. Shards add these up.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct ReleaseSummary {
    pub version: u32,
    /// How many were checked.
    pub replays: u64,
    /// For the release before a bump: what today's rules do to its replays.
    pub bump: Option<Bump>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Bump {
    pub to_version: u32,
    pub replays_changed: u64,
    /// The earliest tick at which any replay changes, and the field that does.
    pub first_tick: Option<u32>,
    pub first_path: Option<String>,
    pub scores_changed: u64,
    /// Ranked within the replays that this run checked.
    pub ranks_changed: u64,
    /// The largest moves, up to a limit.
    pub moves: Vec<ScoreMove>,
    /// A shard lists the scores of all its replays, so that joined shards can be ranked as one.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub scores: Vec<ScoreMove>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct ScoreMove {
    pub replay: String,
    pub old_score: Option<f64>,
    pub new_score: Option<f64>,
    pub old_rank: u64,
    pub new_rank: u64,
}

/// A runtime that took part.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct RuntimeSummary {
    /// Such as `wasm` or `node:client`.
    pub name: String,
    /// The engine or compiler behind it.
    pub version: String,
    /// In a game's summary: the search's cases that it played, and the ticks compared on it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cases: Option<u64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub ticks: Option<u64>,
    /// The share of the cases that it is given, where it is far slower than the others.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub share: Option<f64>,
}

/// A runtime that could not take part.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Skipped {
    pub name: String,
    pub reason: String,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct ConditionSummary {
    pub name: String,
    pub runs: u64,
    /// Where it ran.
    pub runtimes: Vec<String>,
    /// Where it could not, such as for want of a hook.
    pub skipped: Vec<Skipped>,
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct CoveragePoint {
    pub seconds: f64,
    pub cases: u64,
    /// Blocks of code reached.
    pub blocks: u64,
    /// Novel facts about the state that were reached.
    pub features: u64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Unreached {
    pub file: String,
    pub lines: Vec<u32>,
}

/// One distinct fault.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Finding {
    /// The game's name.
    pub game: String,
    /// What kind of fault it is.
    pub kind: Kind,
    /// The first state that differs, or that could not be reached.
    pub tick: u32,
    /// The first field that differs.
    pub path: Option<String>,
    /// Who sides with whom on that field, or on failing.
    pub groups: Vec<Group>,
    /// What is responsible, where that could be shown.
    pub causes: Vec<Cause>,
    /// The case file that shows it, relative to the project.
    pub repro: Option<String>,
    /// The number of tape entries in the repro.
    pub changes: usize,
    /// Whether an `allow` entry accepts it.
    pub allowed: bool,
    /// The same for one fault in every run and on every machine.
    pub id: String,
    /// What happened, in a sentence.
    pub message: String,
    #[serde(flatten)]
    pub detail: Detail,
}

/// The parts of a finding that only reports show.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Detail {
    /// Every field that differs at the first tick, up to a limit.
    pub fields: Vec<FieldDifference>,
    /// The fields that came to differ later, which the search then left out to go on comparing.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub spreads_to: Vec<String>,
    /// Whether shrinking or explaining was cut short or left out.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub unfinished: bool,
    /// The condition under which it shows, by name.
    pub condition: Option<String>,
    /// The versions of the runtimes involved.
    pub runtimes: Vec<RuntimeSummary>,
    /// How the values relate, such as "1 ulp apart".
    pub remark: Option<String>,
    /// What becomes of the difference after its first tick.
    pub growth: Option<Growth>,
    pub help: Option<String>,
    /// The project's file, where it is not called `samerun.toml`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub config: Option<String>,
    /// The `allow` entry's reason.
    pub reason: Option<String>,
    /// The size of the case before it was minimized.
    pub shrunk_from: Option<Size>,
    /// How many cases showed it.
    pub hits: u64,
    /// How much searching came before the first of them.
    pub found_after_cases: u64,
    pub found_after_seconds: f64,
    pub shrink_seconds: f64,
    /// The repro, as its file has it.
    pub case: Json,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub inputs: Vec<DeclaredInput>,
    /// The source at each cause, as it was.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub excerpts: Vec<Excerpt>,
    /// The `draw` hook's pictures of the ticks around the fault.
    pub frames: Vec<Frame>,
    /// What a real browser shows of a page at the fault.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub screenshots: Vec<Screenshot>,
    /// For a mismatch with a file from another machine: where it parts, and what was tried.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub evidence: Option<EvidenceReport>,
}

/// One side of a finding, as a browser shows it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Screenshot {
    /// The side that was played for it, such as `chromium+ambient`.
    pub side: String,
    /// A PNG file in base64.
    pub png: String,
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Size {
    pub ticks: u32,
    pub changes: usize,
}

/// Runtimes that agree with each other.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Group {
    /// Their names. A runtime under a condition is written `quickjs+restore`.
    pub runtimes: Vec<String>,
    /// What they have, as text.
    pub value: String,
}

impl Group {
    /// The value of runtimes that go on where others fail.
    pub const NO_FAILURE: &str = "no failure";
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct FieldDifference {
    pub path: String,
    pub groups: Vec<Group>,
}

/// One thing that is responsible for a finding.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Cause {
    /// Such as `math-library` or `lost-bits`.
    pub class: Class,
    /// Relative to the project.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub file: Option<String>,
    /// Counted from 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line: Option<u32>,
    /// The cause in words, without its place.
    pub message: String,
    /// Whether changing this alone was seen to change the finding.
    pub confirmed: bool,
    /// Where `file` is a library's: the user's own line that called into it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub caller: Option<Place>,
}

/// A line of a file.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Place {
    /// Relative to the project.
    pub file: String,
    /// Counted from 1.
    pub line: u32,
}

impl Place {
    /// Whether this is in an installed package, and not in the user's own code.
    pub fn is_library(&self) -> bool {
        crate::files::is_library(&self.file)
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.file, self.line)
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Growth {
    /// `heals`, `stays-small`, `grows` or `persists`.
    pub trend: String,
    /// The trend in words, such as "grows to 3.1 by tick 900".
    pub summary: String,
    /// `None` where the game declares no score.
    pub reaches_score: Option<bool>,
    /// Samples of the run, for a plot.
    pub points: Vec<GrowthPoint>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct GrowthPoint {
    pub tick: u32,
    /// The largest distance between two numbers at one path.
    pub distance: f64,
    /// How many fields differ.
    pub fields: usize,
}

/// One tick as each group draws it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Frame {
    pub tick: u32,
    /// A list of shapes for each of the finding's groups, or null where it has none.
    pub sides: Vec<Json>,
}
