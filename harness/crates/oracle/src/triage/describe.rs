//! Puts a sighting into the words and values of a finding.

use fastrand::Rng;

use super::reduce::Sighting;
use crate::case::file;
use crate::case::generate::played_on;
use crate::error::Result;
use crate::event::{Cause, Class, Detail, FieldDifference, Finding, Group, Kind};
use crate::explain::{self, Explanation};
use crate::files;
use crate::oracle::{Evidence, Experiment, Oracle, group};
use crate::runtime::{Failure, Hook, How};
use crate::state::{Difference, Step, Value};

/// How far past a repro's end its difference is followed.
const TICKS_FOLLOWED: u32 = 3600;

pub fn finding(
    oracle: &Oracle<'_>,
    sighting: &Sighting,
    explanation: Explanation,
) -> Result<Finding> {
    let Sighting { experiment, symptom } = sighting;
    let (game, focused) = (&oracle.lineup.game, oracle.focused_on(symptom));
    let Explanation { mut causes, remark, help } = explanation;
    let mut detail = Detail { remark, help, hits: 1, ..Detail::default() };
    let change = experiment
        .variation
        .as_ref()
        .map(|variation| variation.condition.describe(&variation.choices));
    let (message, groups) = match &symptom.evidence {
        Evidence::Rule { side, message, .. } => {
            (message.clone(), group([(side.clone(), message)], ToString::to_string))
        }
        Evidence::Failure { side, failure } => {
            if let Some(place) = failure.place.clone().filter(|_| causes.is_empty()) {
                let message = format!("`{}` fails", failure.hook);
                causes.push(Cause {
                    class: Class::Failure(symptom.kind),
                    file: Some(place.file),
                    line: Some(place.line),
                    message,
                    ..Cause::default()
                });
            }
            let change = change.map(|change| format!(", {change}")).unwrap_or_default();
            (
                format!("{}{change}", failure_text(failure)),
                who_fails(oracle, sighting, side, failure)?,
            )
        }
        Evidence::States { sides, differences, .. } => {
            let field = |difference: &Difference| FieldDifference {
                path: difference.path.to_string(),
                groups: group(sides.iter().cloned().zip(&difference.values), |value| {
                    value.brief_among(&difference.values)
                }),
            };
            detail.fields = differences.iter().map(field).collect();
            let groups =
                detail.fields.first().map(|first| first.groups.clone()).unwrap_or_default();
            let message = match (change, shape_difference(differences, symptom.tick)) {
                (Some(change), _) => format!("the run changes {change}"),
                (None, Some(shape)) => {
                    let message = format!("the states differ in shape: {}", shape.what);
                    causes = vec![Cause {
                        class: Class::StateShape,
                        message: shape.what,
                        ..Cause::default()
                    }];
                    (detail.remark, detail.help) = (None, Some(shape.help.into()));
                    message
                }
                (None, None) if symptom.kind == Kind::Drift => {
                    format!("the rules have changed, and the version is still {}", game.version)
                }
                (None, None) if symptom.kind == Kind::Flaky => {
                    "the runtimes disagreed once, and then no more".into()
                }
                (None, None) => "the runtimes disagree".into(),
            };
            let shown: Vec<String> = groups.iter().map(|group| group.runtimes[0].clone()).collect();
            if !shown.is_empty() {
                detail.growth = explain::growth(&focused, &continued(oracle, sighting), symptom)?;
                detail.frames = explain::frames(&focused, experiment, symptom, &shown)?;
            }
            (message, groups)
        }
    };
    if let Some(variation) = &experiment.variation {
        detail.condition = Some(variation.condition.name().into());
        detail.help.get_or_insert_with(|| variation.condition.help().into());
    } else if symptom.kind == Kind::Drift {
        detail.help = Some("undo the change, or raise `version` and run `samerun release`".into());
    }
    detail.runtimes = oracle.lineup.summaries();
    detail.runtimes.retain(|runtime| {
        experiment.variation.as_ref().is_none_or(|variation| variation.runtime == runtime.name)
    });
    detail.reason = symptom.allowed_by.map(|entry| game.allow[entry].reason.clone());
    detail.case = file::to_json(&game.name, &game.schema, &experiment.case);
    let identity = confirmed(&causes)
        .min()
        .map_or_else(|| symptom.signature().key, |cause| format!("{cause:?}"));
    Ok(Finding {
        id: files::sha256(format!("{:?} {} {identity}", game.name, symptom.kind).as_bytes())[..12]
            .into(),
        game: game.name.clone(),
        kind: symptom.kind,
        tick: symptom.tick,
        path: symptom.path().map(ToString::to_string),
        groups,
        causes,
        repro: None,
        changes: experiment.case.entries(&game.schema).count(),
        allowed: symptom.allowed_by.is_some(),
        message,
        detail,
    })
}

/// The file, line and class of each confirmed cause that has a place.
pub fn confirmed(causes: &[Cause]) -> impl Iterator<Item = (&str, u32, String)> + Clone {
    causes
        .iter()
        .filter(|cause| cause.confirmed)
        .filter_map(|cause| Some((cause.file.as_deref()?, cause.line?, cause.class.to_string())))
}

/// A repro ends at its fault, so it is played on to see what becomes of the difference.
fn continued(oracle: &Oracle<'_>, Sighting { experiment, symptom }: &Sighting) -> Experiment {
    let more = if experiment.case.ticks > symptom.tick { 0 } else { TICKS_FOLLOWED };
    let case = played_on(
        &oracle.lineup.game.schema,
        experiment.case.clone(),
        more,
        &mut Rng::with_seed(0),
    );
    Experiment { case, ..experiment.clone() }
}

fn failure_text(failure: &Failure) -> String {
    match (failure.hook, failure.how) {
        (Hook::Invariant, How::Crash) => failure.message.clone(),
        (hook, _) => format!("in `{hook}`, {}", failure.message),
    }
}

/// The comparison stops at the first side that fails, so the others are asked here.
fn who_fails(
    oracle: &Oracle<'_>,
    sighting: &Sighting,
    failed: &str,
    failure: &Failure,
) -> Result<Vec<Group>> {
    let cheap = sighting.cheap_oracle(oracle);
    let case = sighting.cut(oracle).experiment.case;
    let mut sides = Vec::new();
    for side in cheap.sides(&sighting.experiment) {
        let own = if side.name() == failed {
            Some(failure.clone())
        } else {
            side.play(&cheap, &case, cheap.watch(), &cheap.world, &mut |_| {})?.failure().cloned()
        };
        // Each engine words a limit in its own way.
        let own = own.map(|own| {
            if own.how == failure.how && own.how != How::Crash {
                failure.message.clone()
            } else {
                own.message
            }
        });
        sides.push((side.name(), own.unwrap_or_else(|| Group::NO_FAILURE.into())));
    }
    Ok(group(sides, String::clone))
}

struct Shape {
    what: String,
    help: &'static str,
}

/// Fields that one side has and another lacks, if that is what the first difference is.
fn shape_difference(differences: &[Difference], tick: u32) -> Option<Shape> {
    let key = |difference: &Difference| match difference.path.0.last() {
        Some(Step::Key(key)) if difference.values.contains(&Value::Null) => Some(key.clone()),
        _ => None,
    };
    let first = key(differences.first()?)?;
    let bare = |key: &str| key.replace(['_', '-'], "").to_lowercase();
    let twin = differences
        .iter()
        .filter_map(key)
        .find(|other| *other != first && bare(other) == bare(&first));
    match twin {
        Some(twin) => {
            let style = if first.contains('_') != twin.contains('_') { "snake_case against camelCase" } else { "one name spelled two ways" };
            let help = "spell the fields alike, for instance with `#[serde(rename_all = \"camelCase\")]` on the Rust state";
            Some(Shape { what: format!("{style}, `{first}` against `{twin}`"), help })
        }
        None => (tick == 0).then(|| Shape {
            what: format!("only some runtimes have `{}`", differences[0].path),
            help: "give every build the same fields, or leave this one out with `state()` or `ignore`",
        }),
    }
}
