//! Puts a fault into the words and values of a finding.

use super::fault::Fault;
use crate::case::file;
use crate::event::{Cause, Class, Detail, FieldDifference, Finding, Group, Kind};
use crate::files;
use crate::oracle::{Evidence, group};
use crate::project::{Game, Project};
use crate::runtime::{Failure, Hook, How};
use crate::state::{Difference, Step, Value};

pub fn finding(project: &Project, fault: &Fault) -> Finding {
    let (game, experiment, symptom) =
        (&fault.game, &fault.sighting.experiment, &fault.sighting.symptom);
    let mut causes = fault.explanation.causes.clone();
    let mut detail = Detail {
        remark: fault.explanation.remark.clone(),
        help: fault.explanation.help.clone(),
        hits: fault.hits,
        config: project.config.clone(),
        spreads_to: fault.spreads_to.iter().map(ToString::to_string).collect(),
        unfinished: !fault.is_finished,
        runtimes: fault.runtimes.clone(),
        reason: symptom.allowed_by.map(|entry| game.allow[entry].reason.clone()),
        case: file::to_json(&game.name, &game.schema, &experiment.case),
        growth: fault.illustration.growth.clone(),
        frames: fault.illustration.frames.clone(),
        screenshots: fault.illustration.screenshots.clone(),
        shrink_seconds: fault.shrink_seconds,
        ..Detail::default()
    };
    if let Some(met) = fault.met {
        (detail.found_after_cases, detail.found_after_seconds) = (met.cases, met.seconds);
        detail.shrunk_from = Some(fault.first_size);
    }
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
                causes.push(Cause {
                    class: Class::Failure(symptom.kind),
                    file: Some(panic_file(project, game, place.file)),
                    line: Some(place.line),
                    message: format!("`{}` fails", failure.hook),
                    ..Cause::default()
                });
            }
            let change = change.map(|change| format!(", {change}")).unwrap_or_default();
            let alone =
                || vec![Group { runtimes: vec![side.clone()], value: failure.message.clone() }];
            (
                format!("{}{change}", failure_text(failure)),
                fault.illustration.who_fails.clone().unwrap_or_else(alone),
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
            let is_edit = causes.iter().any(|cause| cause.class == Class::ChangedCode);
            let message =
                match (change, shape_difference(differences, symptom.tick).filter(|_| !is_edit)) {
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
            (message, groups)
        }
    };
    if let Some(variation) = &experiment.variation {
        detail.condition = Some(variation.condition.name().into());
        detail.help.get_or_insert_with(|| variation.condition.help().into());
        detail.runtimes.retain(|runtime| variation.runtime == runtime.name);
    } else if symptom.kind == Kind::Drift {
        detail.help = Some(drift_help(game));
    }
    let id = match confirmed(&causes).min() {
        Some((file, line, _)) if causes[0].class == Class::ChangedCode => {
            drift_id(game, &serde_json::json!([file, line]).to_string())
        }
        cause => {
            let identity =
                cause.map_or_else(|| symptom.signature().key, |cause| format!("{cause:?}"));
            files::sha256(format!("{:?} {} {identity}", game.name, symptom.kind).as_bytes())[..12]
                .into()
        }
    };
    Finding {
        id,
        game: game.name.clone(),
        kind: symptom.kind,
        tick: symptom.tick,
        path: symptom.path().map(ToString::to_string),
        groups,
        causes,
        repro: fault.repro.as_ref().map(|repro| project.relative(&repro.path)),
        changes: experiment.case.entries(&game.schema).count(),
        allowed: symptom.allowed_by.is_some(),
        message,
        detail,
    }
}

/// The file, line and class of each confirmed cause that has a place.
pub fn confirmed(causes: &[Cause]) -> impl Iterator<Item = (&str, u32, String)> + Clone {
    let confirmed = causes.iter().filter(|cause| cause.confirmed);
    confirmed
        .filter_map(|cause| Some((cause.file.as_deref()?, cause.line?, cause.class.to_string())))
}

/// `key` tells one drift of a version from its others.
pub fn drift_id(game: &Game, key: &str) -> String {
    let identity = serde_json::json!([game.name, game.version, Kind::Drift, key]);
    files::sha256(identity.to_string().as_bytes())[..12].into()
}

pub fn drift_help(game: &Game) -> String {
    format!(
        "undo the change or, if it is meant, set `version = {}` and run `samerun release`",
        game.version.saturating_add(1)
    )
}

/// A Rust panic names its file from the crate's workspace, and a cause does from the project.
fn panic_file(project: &Project, game: &Game, file: String) -> String {
    let folders = game
        .sources
        .rust
        .iter()
        .filter(|_| file.ends_with(".rs"))
        .flat_map(|rust| rust.folder.ancestors());
    let found = folders.map(|folder| folder.join(&file)).find(|path| path.is_file());
    found.map_or(file, |path| project.relative(&path))
}

fn failure_text(failure: &Failure) -> String {
    match (failure.hook, failure.how) {
        (Hook::Invariant, How::Crash) => failure.message.clone(),
        (hook, _) => format!("in `{hook}`, {}", failure.message),
    }
}

struct Description {
    what: String,
    help: &'static str,
}

/// Fields that one side has and another lacks, if that is what the first difference is.
fn shape_difference(differences: &[Difference], tick: u32) -> Option<Description> {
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
            Some(Description { what: format!("{style}, `{first}` against `{twin}`"), help })
        }
        None => (tick == 0).then(|| Description {
            what: format!("only some runtimes have `{}`", differences[0].path),
            help: "give every build the same fields, or leave this one out with `state()` or `ignore`",
        }),
    }
}
