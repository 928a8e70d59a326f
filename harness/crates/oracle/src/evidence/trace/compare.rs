//! Compares the traces of several machines, down to the tick and the field.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::Deserialize;

use super::{Traced, read};
use crate::error::{Error, Result, Source};
use crate::event::{Detail, FieldDifference, Finding, GameSummary, Kind, RuntimeSummary};
use crate::evidence::log::MAX_FILE_BYTES;
use crate::files;
use crate::oracle::group;

#[derive(Clone, Default, Deserialize)]
struct Row {
    digest: Option<String>,
    failed: Option<String>,
    #[serde(default)]
    fields: BTreeMap<String, u32>,
}

/// Gives each game with its findings. The first case of each finding is written to `folder`.
pub fn compare(paths: &[PathBuf], folder: &Path) -> Result<Vec<(GameSummary, Vec<Finding>)>> {
    let names: Vec<String> = paths.iter().map(|path| path.to_string_lossy().into()).collect();
    let places = paths
        .iter()
        .map(|path| files::canonical(path).map_err(Error::file(path)))
        .collect::<Result<Vec<_>>>()?;
    if let Some(twice) = (1..places.len()).find(|&at| places[..at].contains(&places[at])) {
        return Err(Error::Refused(format!(
            "{} is given twice, and would only agree with itself",
            names[twice]
        )));
    }
    let texts = paths
        .iter()
        .map(|path| files::read_text(path, MAX_FILE_BYTES))
        .collect::<Result<Vec<_>>>()?;
    let sources: Vec<Source<'_>> =
        names.iter().zip(&texts).map(|(name, text)| Source { name, text }).collect();
    let traces = sources.iter().map(|source| read(*source)).collect::<Result<Vec<_>>>()?;
    let by_id: Vec<BTreeMap<&str, &Traced<'_>>> = traces
        .iter()
        .map(|cases| cases.iter().map(|own| (own.about.id.as_str(), own)).collect())
        .collect();
    for (name, cases) in names.iter().zip(&traces) {
        for (other, known) in names.iter().zip(&by_id) {
            if let Some(lone) = cases.iter().find(|own| !known.contains_key(own.about.id.as_str()))
            {
                let Traced { game, about, .. } = lone;
                return Err(Error::Refused(format!(
                    "{other} lacks a case that {name} has: {} of {game}. Make every trace from one commit, with the same flags",
                    about.case
                )));
            }
        }
    }

    let mut games = Vec::new();
    for cases in traces[0].chunk_by(|a, b| a.game == b.game) {
        let of_all = |case: &Traced<'_>| -> Vec<&Traced<'_>> {
            by_id.iter().map(|known| known[case.about.id.as_str()]).collect()
        };
        let runtime = |(name, own): (&String, &Traced<'_>)| RuntimeSummary {
            name: name.clone(),
            version: own.machine.clone(),
            ..RuntimeSummary::default()
        };
        let runtimes = names.iter().zip(of_all(&cases[0])).map(runtime).collect();
        let mut summary = GameSummary {
            name: cases[0].game.clone(),
            version: cases[0].version,
            cases: cases.len() as u64,
            runtimes,
            ..GameSummary::default()
        };
        let mut findings: Vec<Finding> = Vec::new();
        for case in cases {
            let (tick, rows) = first_difference(&sources, &of_all(case))?;
            summary.ticks += u64::from(tick.saturating_sub(1));
            let Some(rows) = rows else { continue };
            let mut found = finding(&names, case, tick, &rows)?;
            match findings.iter_mut().find(|known| known.id == found.id) {
                Some(known) => known.detail.hits += 1,
                None => {
                    let path = folder.join(format!(
                        "{}-{}.json",
                        files::safe_name(&case.game),
                        files::safe_name(&case.about.id)
                    ));
                    files::write_output(&path, format!("{}\n", case.about.file).as_bytes())?;
                    (found.repro, found.detail.runtimes) =
                        (Some(path.to_string_lossy().into()), summary.runtimes.clone());
                    findings.push(found);
                }
            }
        }
        games.push((summary, findings));
    }
    if games.is_empty()
        || games.iter().any(|(game, findings)| game.ticks == 0 && findings.is_empty())
    {
        return Err(Error::Refused(
            "the traces have a game with no tick, or no game, so nothing was compared".into(),
        ));
    }
    Ok(games)
}

/// The first tick at which the machines differ or one fails, with each one's row and all its fields there.
/// With none, the number of rows.
fn first_difference(
    sources: &[Source<'_>],
    cases: &[&Traced<'_>],
) -> Result<(u32, Option<Vec<Row>>)> {
    let mut lines: Vec<_> = cases
        .iter()
        .map(|own| own.lines.lines().filter(|line| line.starts_with("{\"tick\":")))
        .collect();
    let (mut rows, mut tick) = (vec![Row::default(); cases.len()], 0);
    loop {
        for ((row, lines), source) in rows.iter_mut().zip(&mut lines).zip(sources) {
            let next: Row =
                lines.next().map_or_else(|| Ok(Row::default()), |line| source.json(line))?;
            row.fields.extend(next.fields);
            (row.digest, row.failed) = (next.digest, next.failed);
        }
        if rows.iter().any(|row| row.digest != rows[0].digest || row.failed.is_some()) {
            return Ok((tick, Some(rows)));
        } else if rows[0].digest.is_none() {
            return Ok((tick, None));
        }
        tick += 1;
    }
}

fn finding(names: &[String], case: &Traced<'_>, tick: u32, rows: &[Row]) -> Result<Finding> {
    let sides = |say: &dyn Fn(&Row) -> String| {
        group(names.iter().cloned().zip(rows.iter().map(say)), Clone::clone)
    };
    let mut paths: Vec<&String> = rows.iter().flat_map(|row| row.fields.keys()).collect();
    paths.sort_by_key(|path| (path.starts_with('$'), *path));
    paths.dedup();
    let field = |path: &String| FieldDifference {
        path: path.clone(),
        groups: sides(&|row| {
            format!("hash {:08x}", row.fields.get(path).copied().unwrap_or_default())
        }),
    };
    let has_states = rows.iter().all(|row| row.digest.is_some());
    let fields: Vec<FieldDifference> =
        paths.into_iter().map(field).filter(|own| has_states && own.groups.len() > 1).collect();
    let groups = sides(&|row| match (&row.digest, &row.failed) {
        (Some(digest), _) => format!("digest {digest}"),
        (None, Some(message)) => format!("fails: {message}"),
        (None, None) => "has ended".into(),
    });
    let kind =
        if rows.iter().any(|row| row.failed.is_some()) { Kind::Crash } else { Kind::Mismatch };
    let (path, file): (_, serde_json::Value) = (
        fields.first().map(|first| first.path.clone()),
        Source { name: &names[0], text: case.about.file.get() }.json(case.about.file.get())?,
    );
    Ok(Finding {
        game: case.game.clone(),
        kind,
        tick,
        id: files::sha256(format!("{:?}", (&case.game, kind, &path)).as_bytes())[..12].into(),
        path,
        groups,
        causes: Vec::new(),
        repro: None,
        changes: file["tape"].as_array().map_or(0, Vec::len),
        allowed: false,
        message: format!("the machines do not all play {} through alike", case.about.case),
        detail: Detail {
            fields,
            hits: 1,
            help: Some(
                "to look for the line, add `--against` and one of the traces to this command"
                    .into(),
            ),
            case: file,
            ..Detail::default()
        },
    })
}
