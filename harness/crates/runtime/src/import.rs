//! Turns one of a game's own replay files into a case, by way of its `import` hook.

use samerun_sdk::encoding::{self, Reader};
use serde_json::{Map, Value as Json};

use crate::case::{Case, Change, MAX_TAPE_ENTRIES, MAX_TICKS, Schema};
use crate::choose::value_of_game;
use crate::error::{Result, suggest};
use crate::{Failure, Hook, How, Operation, Report, Request, Runtime, Stop, Watch};

pub struct Imported {
    pub case: Case,
    /// The other keys that the hook gave, such as `claimed_score`.
    pub notes: Map<String, Json>,
}

/// `blank` is a request with no operations. The inner error says why the file gave no case.
pub fn import(
    runtime: &dyn Runtime,
    schema: &Schema,
    blank: Request<'_>,
    raw: Vec<u8>,
) -> Result<Result<Imported, Stop>> {
    let request = Request { watch: Watch::last(Report::State), ..blank };
    let mut given = Vec::new();
    let run = runtime
        .observe(&request.then(Operation::Import(raw)), &mut |sight| given = sight.bytes.into())?;
    let unfit = |problem| {
        let message = format!("its result does not fit the declaration: {problem}");
        Stop::Failed(Failure { how: How::Crash, hook: Hook::Import, tick: 0, message, place: None })
    };
    Ok(run.stop.map_or_else(|| read(schema, &given).map_err(unfit), Err))
}

fn read(schema: &Schema, encoded: &[u8]) -> Result<Imported, String> {
    const SHAPE: &str = "it must be a record with `setup`, and either `inputs` or `tape`";
    let given = encoding::decode(&mut Reader::new(encoded)).map_err(|error| error.to_string())?;
    let Json::Object(mut notes) = given else { return Err(SHAPE.into()) };
    notes.retain(|key, value| !value.is_null() && key != "format" && key != "game");
    let [setup, inputs, tape, ticks] =
        ["setup", "inputs", "tape", "ticks"].map(|key| notes.shift_remove(key));

    let mut case = Case::idle(schema, 0);
    let setup = members("`setup`", setup.unwrap_or_default())?;
    if let Some(field) =
        schema.setup.iter().find(|own| !own.optional && !setup.contains_key(&own.name))
    {
        return Err(format!("`{}` is missing from the setup", field.name));
    }
    for (name, value) in setup {
        let position = position_of(&schema.setup, "setup", &name)?;
        case.setup[position] = value_of_game(&schema.setup[position], value)?;
    }

    match (inputs, tape) {
        (Some(Json::Array(inputs)), None) => {
            for (tick, input) in (0..).zip(inputs) {
                let of_players = match input {
                    Json::Array(of_players) => of_players,
                    input => vec![input],
                };
                for (player, input) in (0..).zip(of_players) {
                    add(schema, &mut case, tick, player, input)?;
                }
            }
        }
        (None, Some(Json::Array(entries))) => {
            for entry in entries {
                let mut entry = members("a tape's entry", entry)?;
                let mut take = |key| entry.remove(key).filter(|value| !value.is_null());
                let (tick, player) = (count("tick", take("tick"))?, take("player"));
                let player = count("player", player.or(Some(0.into())))?;
                let input = take("input").ok_or("a tape's entry has no `input`")?;
                add(schema, &mut case, tick, player, input)?;
            }
        }
        _ => return Err(SHAPE.into()),
    }
    if ticks.is_some() {
        case.ticks = count("ticks", ticks)?;
    }
    case.tidy(schema);
    if case.entries(schema).count() > MAX_TAPE_ENTRIES {
        return Err(format!("it is past the limit of {MAX_TAPE_ENTRIES} tape entries"));
    }
    Ok(Imported { case, notes })
}

fn add(
    schema: &Schema,
    case: &mut Case,
    tick: u32,
    player: u32,
    input: Json,
) -> Result<(), String> {
    let at_tick = |problem| format!("at tick {tick}, {problem}");
    if player >= schema.player_count().into() {
        return Err(at_tick(format!("there is no player {player}; they are counted from 0")));
    }
    case.ticks = case.ticks.max(tick + 1);
    for (name, value) in members("an input", input).map_err(at_tick)? {
        let position = position_of(&schema.input, "input", &name).map_err(at_tick)?;
        let value = value_of_game(&schema.input[position], value).map_err(at_tick)?;
        case.tape.push(Change { tick, slot: schema.slot(player as u16, position), value });
    }
    Ok(())
}

fn members(what: &str, json: Json) -> Result<Map<String, Json>, String> {
    match json {
        Json::Object(members) => Ok(members),
        Json::Null => Ok(Map::new()),
        _ => Err(format!("{what} must be a record")),
    }
}

fn position_of(fields: &[crate::case::Field], what: &str, name: &str) -> Result<usize, String> {
    fields.iter().position(|field| field.name == name).ok_or_else(|| {
        let advice = suggest(name, fields.iter().map(|field| field.name.as_str()));
        format!("`{name}` is not a declared {what} field; {advice}")
    })
}

fn count(key: &str, json: Option<Json>) -> Result<u32, String> {
    let number = json.as_ref().and_then(Json::as_f64);
    let whole = number.filter(|own| own.fract() == 0.0 && (0.0..MAX_TICKS.into()).contains(own));
    whole.map(|own| own as u32).ok_or_else(|| {
        format!(
            "`{key}` must be an integer from 0 to below {MAX_TICKS}, and is {:.40}",
            json.unwrap_or_default().to_string()
        )
    })
}
