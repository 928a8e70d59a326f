//! Puts a log's disagreement with the runtimes into the words and values of a finding.

use super::explanation::{Explanation, Reproduction};
use super::log::{Checkpoint, Measure};
use super::reading::{self, Reading};
use super::{Compared, Inquiry};
use crate::case::file;
use crate::error::Result;
use crate::event::{Cause, Class, Detail, EvidenceReport, FieldDifference, Finding, Group, Kind};
use crate::files;
use crate::oracle::{Oracle, Side, group};
use crate::runtime::{Report, Stop};
use crate::state::{self, State};

const MOST_FIELDS: usize = 50;
const UNEXPLAINED: &str = "nothing that was tried gives these numbers, so the file may be altered, or of another case or build. Name an earlier game with --after. Where a condition changes the run, `samerun shrink` on the case alone gives its line";
const UNSEEN: &str = "the checksum shows a difference that the state does not; put what it reads into the state, to get a line and a repro";

pub fn finding(
    inquiry: &Inquiry<'_>,
    compared: &Compared<'_>,
    all: &[Compared<'_>],
    explanation: Explanation,
) -> Result<Finding> {
    let (game, log) = (&inquiry.lineup.game, compared.log);
    let position = compared.nearest_dissenter().1.agreed;
    let tick = log.checkpoints[position].tick;
    let fields = fields(inquiry, compared, all, position)?;
    let by_field = fields.first().filter(|_| log.checkpoints[position].measure == Measure::State);
    let groups =
        by_field.map_or_else(|| groups(compared, all, position), |first| first.groups.clone());
    let dissenters = compared.sides.iter().filter(|(_, own)| own.agreed <= position);
    let dissenters: Vec<&str> =
        dissenters.map(|(runtime, _)| runtime.about().name.as_str()).collect();
    let evidence = EvidenceReport {
        file: log.name.clone(),
        last_agreeing_tick: log.last_tick_before(position),
        first_differing_tick: tick,
        tried: explanation.tried,
        ..EvidenceReport::default()
    };
    let mut finding = Finding {
        game: game.name.clone(),
        kind: Kind::Mismatch,
        tick,
        path: fields.first().map(|first| first.path.clone()),
        groups,
        causes: Vec::new(),
        repro: None,
        changes: inquiry.case.entries(&game.schema).count(),
        allowed: false,
        id: files::sha256(
            format!("{:?}", (&game.name, tick, &log.checkpoints[position].value)).as_bytes(),
        )[..12]
            .into(),
        message: format!("{} differs from {}", log.name, dissenters.join(", ")),
        detail: Detail {
            fields,
            hits: 1,
            help: Some(UNEXPLAINED.into()),
            config: inquiry.project.config.clone(),
            runtimes: inquiry.lineup.summaries(),
            case: file::to_json(&game.name, &game.schema, inquiry.case),
            ..Detail::default()
        },
    };
    finding.detail.evidence = Some(match explanation.reproduction {
        Some(reproduction) => add_reproduction(&mut finding, evidence, reproduction, compared),
        None => evidence,
    });
    Ok(finding)
}

fn add_reproduction(
    finding: &mut Finding,
    evidence: EvidenceReport,
    reproduction: Reproduction,
    compared: &Compared<'_>,
) -> EvidenceReport {
    let (checkpoints, Reproduction { how, agreed, is_beyond_chance, finding: ordinary, help }) =
        (&compared.log.checkpoints, reproduction);
    let reproduced = match checkpoints.get(agreed) {
        Some(next) => format!("only before tick {}, {how}", next.tick),
        None if is_beyond_chance => format!("in full, {how}"),
        None => format!("{how}; but so few bits may agree by chance"),
    };
    let confirmed = is_beyond_chance && agreed == checkpoints.len();
    finding.detail.help = help.or_else(|| Some(UNSEEN.into()));
    if let Some(Finding { causes, repro, changes, id, detail, .. }) = ordinary {
        (finding.causes, finding.repro, finding.changes, finding.id) = (causes, repro, changes, id);
        let Detail { help, condition, shrunk_from, shrink_seconds, case, .. } = detail;
        finding.detail = Detail {
            help,
            condition,
            shrunk_from,
            shrink_seconds,
            case,
            ..std::mem::take(&mut finding.detail)
        };
    }
    if finding.causes.iter().all(|cause| !cause.confirmed) {
        finding.causes.push(Cause {
            class: Class::Reproduced,
            message: format!("the same run comes {how}"),
            confirmed,
            ..Cause::default()
        });
    }
    finding.causes.iter_mut().for_each(|cause| cause.confirmed &= confirmed);
    EvidenceReport { reproduced: Some(reproduced), confirmed, ..evidence }
}

/// Who has what at a checkpoint. Another log with none like it sides with a runtime that it is known to follow past there.
fn groups(compared: &Compared<'_>, all: &[Compared<'_>], position: usize) -> Vec<Group> {
    let Checkpoint { tick, measure, value, .. } = &compared.log.checkpoints[position];
    let word = match measure {
        Measure::Checksum => "checksum",
        Measure::Score => "score",
        Measure::Digest | Measure::State => "digest",
    };
    let say = |own: &super::checksum::Checksum| {
        format!("{word} {}", if own.matches(value) { value } else { own }.spelled_like(value))
    };
    let of_runtime = |reading: &Reading| match (&reading.values[position], &reading.stop) {
        (Some(own), _) => say(own),
        (None, Some(Stop::Failed(failure))) => {
            format!("fails at tick {}: {}", failure.tick, failure.message)
        }
        (None, _) => format!("no {word}"),
    };
    let mut sides: Vec<(String, String)> = compared
        .sides
        .iter()
        .map(|(runtime, own)| (runtime.about().name.clone(), of_runtime(own)))
        .collect();
    for other in all {
        let own =
            other.log.checkpoints.iter().find(|own| (own.tick, own.measure) == (*tick, *measure));
        let followed = || {
            sides
                .iter()
                .find(|(name, _)| other.follows(name, *tick))
                .map(|(_, value)| value.clone())
        };
        if let Some(value) = own.map(|own| say(&own.value)).or_else(followed) {
            sides.push((other.log.name.clone(), value));
        }
    }
    group(sides, Clone::clone)
}

/// The fields that differ in the log's first state that does, from the checkpoint at `position` on.
fn fields(
    inquiry: &Inquiry<'_>,
    compared: &Compared<'_>,
    all: &[Compared<'_>],
    position: usize,
) -> Result<Vec<FieldDifference>> {
    let (log, (_, usual)) = (compared.log, compared.nearest_dissenter());
    let differing = (position..log.checkpoints.len())
        .find(|&at| log.checkpoints[at].measure == Measure::State && !usual.agrees(log, at));
    let Some(tick) = differing.map(|at| log.checkpoints[at].tick) else { return Ok(Vec::new()) };
    let (oracle, mut sides) = (Oracle::new(inquiry.lineup, Kind::Mismatch), Vec::new());
    let decode = |bytes: &[u8]| State::decode(bytes, false, &log.rules).ok();
    for (runtime, _) in &compared.sides {
        let mut state = None;
        reading::watch(
            &oracle,
            Side::plain(runtime.as_ref()),
            inquiry.case,
            Report::State,
            &[tick],
            |_, sight| state = decode(&sight.bytes),
        )?;
        sides.extend(state.map(|state| (runtime.about().name.clone(), state)));
    }
    for other in all {
        let own = other
            .log
            .checkpoints
            .iter()
            .find(|own| (own.tick, own.measure) == (tick, Measure::State));
        let followed = || {
            sides.iter().find(|(name, _)| other.follows(name, tick)).map(|(_, state)| state.clone())
        };
        if let Some(state) = own.and_then(|own| decode(&own.state)).or_else(followed) {
            sides.push((other.log.name.clone(), state));
        }
    }
    let differences =
        state::differences(&sides.iter().map(|(_, state)| state).collect::<Vec<_>>(), MOST_FIELDS);
    let field = |own: &state::Difference| FieldDifference {
        path: own.path.to_string(),
        groups: group(sides.iter().map(|(name, _)| name.clone()).zip(&own.values), |value| {
            value.brief_among(&own.values)
        }),
    };
    Ok(differences.iter().map(field).collect())
}
