//! Writes a game's part of a trace. A game's own program reads these lines by their first characters.

use samerun_sdk::trace::Rows;
use serde_json::{Value as Json, json};

use super::{FORMAT, id_of};
use crate::case::{Case, file};
use crate::error::{Error, Result};
use crate::parallel;
use crate::project::Game;
use crate::runtime::{Report, Request, Runtime, Watch, spelled_input, spelled_setup};

/// A trace's last line.
pub const END: &str = "{\"end\":true}";

/// Adds the lines of a game and its named cases, and gives how many ticks were played.
pub fn write(
    game: &Game,
    runtime: &dyn Runtime,
    cases: &[(String, Case)],
    jobs: usize,
    out: &mut String,
) -> Result<u64> {
    let (about, mask) = (runtime.about(), json!(game.rules.mask));
    let header = json!({
        "format": FORMAT,
        "trace": format!("{} ({}), {} {}", about.name, about.version, std::env::consts::ARCH, std::env::consts::OS),
        "game": game.name,
        "export": game.sources.export,
        "version": game.version,
        "ignore": paths(&mask, "ignored"),
        "unordered": paths(&mask, "unordered"),
        "signed_zero": game.rules.signed_zero,
    });
    out.push_str(&format!("{header}\n"));
    let mut ticks = 0;
    for traced in parallel::map(jobs, cases.iter().collect(), |(name, case)| {
        of_case(game, runtime, name, case)
    }) {
        let (lines, played) = traced?;
        out.push_str(&lines);
        ticks += u64::from(played);
    }
    Ok(ticks)
}

/// The paths at which a mask, as JSON, has this flag. Each is a list of steps, with null for any.
fn paths(mask: &Json, flag: &str) -> Vec<Vec<Json>> {
    let named =
        mask["keys"].as_object().into_iter().flatten().map(|(key, child)| (json!(key), child));
    let children = named.chain(Some((Json::Null, &mask["any"])).filter(|(_, any)| !any.is_null()));
    let below = children.flat_map(|(step, child)| {
        paths(child, flag).into_iter().map(move |rest| [vec![step.clone()], rest].concat())
    });
    (mask[flag] == true).then(Vec::new).into_iter().chain(below).collect()
}

fn of_case(game: &Game, runtime: &dyn Runtime, name: &str, case: &Case) -> Result<(String, u32)> {
    let (schema, watch) = (&game.schema, Watch { lists_moves: false, ..Watch::all(Report::State) });
    let (mut writer, mut rows) = (Rows::default(), Vec::new());
    let run = runtime.observe(
        &Request::new(watch, &game.rules, game.limits).whole(case),
        &mut |sight| {
            rows.push(writer.state(sight.tick, sight.bytes, sight.over, &game.rules));
        },
    )?;
    rows.extend(
        run.failure()
            .map(|failure| Ok(Rows::failure(rows.len() as u32, failure.message.as_bytes()))),
    );
    let rows: Vec<String> = rows
        .into_iter()
        .collect::<Result<_, _>>()
        .map_err(|error| Error::runtime(&runtime.about().name, error))?;

    let about = json!({ "case": name, "id": id_of(game, case), "file": file::to_json(&game.name, schema, case) });
    let mut lines =
        format!("{about}\n{}\n", json!({ "setup": spelled_setup(schema, &case.setup) }));
    let (mut stretches, mut left) = (case.stretches(schema, 0..case.ticks), 1);
    for row in rows {
        if left == 0
            && let Some((input, ticks)) = stretches.advance()
        {
            lines += &format!("{}\n", json!({ "input": spelled_input(schema, input) }));
            left = ticks;
        }
        left = left.saturating_sub(1);
        lines += &(row + "\n");
    }
    Ok((lines, run.tick))
}
