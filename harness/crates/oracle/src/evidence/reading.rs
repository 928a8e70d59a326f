//! Plays a case on one side, and takes at each of a log's checkpoints the measure that the log has there.

use std::collections::BTreeSet;

use samerun_sdk::digest::digest;

use super::checksum::{Checksum, greatest_divisor};
use super::log::{Checkpoint, Log, Measure};
use crate::case::Case;
use crate::error::{Error, Result};
use crate::oracle::{Oracle, Side};
use crate::runtime::{Report, Run, Stop, Watch};
use crate::state::{Rules, Value};

/// A side's own value at each of the first checkpoints of a log.
#[derive(Clone, Default)]
pub struct Reading {
    /// `None` where the side did not get that far.
    pub values: Vec<Option<Checksum>>,
    /// How many of them agree with the log before the first that does not.
    pub agreed: usize,
    pub stop: Option<Stop>,
}

/// What a side reported last at a tick.
pub struct Sight {
    pub over: bool,
    pub bytes: Vec<u8>,
}

impl Reading {
    pub fn take(
        oracle: &Oracle<'_>,
        side: Side<'_>,
        case: &Case,
        log: &Log,
        count: usize,
    ) -> Result<Self> {
        let checkpoints = &log.checkpoints[..count];
        let mut reading = Self { values: vec![None; count], ..Self::default() };
        for report in [Report::Checksum, Report::State] {
            let is_own = |own: &Checkpoint| {
                (own.measure == Measure::Checksum) == (report == Report::Checksum)
            };
            let positions: Vec<usize> = (0..count).filter(|&at| is_own(&checkpoints[at])).collect();
            let ticks: Vec<u32> = positions.iter().map(|&at| checkpoints[at].tick).collect();
            let mut problem = None;
            let run = watch(oracle, side, case, report, &ticks, |nth, sight| {
                match measure(oracle, log, checkpoints[positions[nth]].measure, sight) {
                    Ok(value) => reading.values[positions[nth]] = value,
                    Err(reason) => problem = Some(reason),
                }
            })?;
            if let Some(reason) = problem {
                return Err(Error::runtime(&side.name(), reason));
            }
            reading.stop = reading.stop.or(run.stop);
        }
        reading.agreed = (0..count).take_while(|&at| reading.agrees(log, at)).count();
        Ok(reading)
    }

    pub fn agrees(&self, log: &Log, at: usize) -> bool {
        self.values[at].as_ref().is_some_and(|own| own.matches(&log.checkpoints[at].value))
    }

    /// How unlikely it is, in bits, that another side hits by luck the log's first `count` values where this one
    /// misses them. A gap that stays the same counts once.
    pub fn surprise(&self, log: &Log, count: usize) -> f64 {
        let missed = (0..count).filter(|&at| !self.agrees(log, at));
        let mut seen = BTreeSet::new();
        let gaps = missed
            .filter_map(|at| Some(log.checkpoints[at].value.distance(self.values[at].as_ref()?)));
        gaps.filter(|gap| seen.insert(*gap)).map(|gap| (gap.max(1) as f64).log2()).sum()
    }
}

/// Plays up to the last of these ticks, which are in order, and gives `take` the position and sight of each
/// that is reached. A game that is over stays as it is.
pub fn watch(
    oracle: &Oracle<'_>,
    side: Side<'_>,
    case: &Case,
    report: Report,
    ticks: &[u32],
    mut take: impl FnMut(usize, &Sight),
) -> Result<Run> {
    let Some((&end, earlier)) = ticks.split_last() else { return Ok(Run::default()) };
    let stride = earlier
        .iter()
        .filter(|&&tick| tick < end)
        .fold(0, |stride, &tick| greatest_divisor(stride, tick.into())) as u32;
    let watch = Watch {
        stride: if stride == 0 { u32::MAX } else { stride },
        lists_moves: false,
        ..Watch::all(report)
    };
    let mut last = None;
    let run = side.play(oracle, &case.cut(end), watch, &oracle.world, &mut |seen| {
        let sight = last.insert(Sight { over: seen.over, bytes: seen.bytes.into() });
        let first = ticks.partition_point(|&tick| tick < seen.tick);
        (first..ticks.len())
            .take_while(|&at| ticks[at] == seen.tick)
            .for_each(|at| take(at, sight));
    })?;
    if let (Some(last), None) = (&last, &run.stop) {
        (ticks.partition_point(|&tick| tick <= run.tick)..ticks.len())
            .for_each(|at| take(at, last));
    }
    Ok(run)
}

fn measure(
    oracle: &Oracle<'_>,
    log: &Log,
    measure: Measure,
    Sight { over, bytes }: &Sight,
) -> Result<Option<Checksum>, String> {
    let digested =
        |over, rules| digest(bytes, over, rules).map(|own| Some(Checksum::of_digest(own.value)));
    let measured = match measure {
        Measure::Digest => digested(*over, &oracle.rules),
        Measure::State => digested(false, &log.rules),
        Measure::Score => Value::find(bytes, &oracle.lineup.game.score_path())
            .map(|score| Checksum::of_value(&score)),
        Measure::Checksum => {
            let value =
                Value::decode(bytes, &Rules::default()).map_err(|error| error.to_string())?;
            let refuse = || {
                format!(
                    "`checksum` must give a number, text or bytes, and gives {}",
                    value.type_name()
                )
            };
            return Checksum::of_value(&value).map(Some).ok_or_else(refuse);
        }
    };
    measured.map_err(|error| format!("a state cannot be read: {error}"))
}
