//! A request, as `js/worker.js` takes it: the `Order` of `js/worker.d.ts`.

use std::fmt::Write;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value as Json, json};

use crate::case::{Case, Field, FieldValue, Schema};
use crate::project::Game;
use crate::{Operation, Request, Saved, javascript};

/// What an engine is to load.
pub enum Source<'a> {
    Script(&'a str),
    Module(&'a str),
}

/// One line of ASCII, since the shells read their input as Latin-1.
pub fn line(
    game: &Game,
    request: &Request<'_>,
    source: &Source<'_>,
    careful: bool,
    warm: bool,
) -> String {
    let writer =
        ValueWriter { schema: &game.schema, is_encoded: matches!(source, Source::Module(_)) };
    let cases = request.cases.iter().enumerate();
    let cases: Vec<Json> =
        cases.map(|(position, case)| writer.case(case, position, request)).collect();
    let (script, module) = match source {
        Source::Script(file) => (Some(file), None),
        Source::Module(file) => (None, Some(file)),
    };
    let mut order = json!({
        "script": script,
        "module": module,
        "name": BASE64_STANDARD.encode(&game.sources.export),
        "settings": javascript::settings(game, &request.world),
        "operations": request.operations.iter().map(operation).collect::<Json>(),
        "watch": request.watch,
        "rules": request.rules,
        "memoryBytes": request.limits.memory_bytes,
        "careful": careful,
        "warm": warm,
        "reportsProbes": request.world.reports_probes(),
        "counts": request.world.flavour.has_counters(),
    });
    order["cases"] = cases.into();
    ascii(order.to_string()) + "\n"
}

fn operation(operation: &Operation) -> Json {
    match operation {
        Operation::Init { case } => json!({ "do": "init", "case": case }),
        Operation::Play { case, until, watched, renders } => {
            json!({ "do": "play", "case": case, "until": until, "watched": watched, "renders": renders })
        }
        Operation::Look => json!({ "do": "look" }),
        Operation::Save => json!({ "do": "save" }),
        Operation::Load(saved) => {
            let saved = saved.as_ref().map(|Saved { tick, bytes }| {
                json!({ "tick": tick, "text": String::from_utf8_lossy(bytes) })
            });
            json!({ "do": "load", "saved": saved })
        }
    }
}

struct ValueWriter<'a> {
    schema: &'a Schema,
    /// Whether values go in the SDK's encoding, for a wasm module.
    is_encoded: bool,
}

impl ValueWriter<'_> {
    /// Only the ticks that the request can play are written out.
    fn case(&self, case: &Case, position: usize, request: &Request<'_>) -> Json {
        let starts = request.operations.iter().filter_map(|operation| match operation {
            Operation::Init { .. } => Some(0),
            Operation::Load(saved) => saved.as_ref().map(|saved| saved.tick),
            _ => None,
        });
        let ends = request.operations.iter().filter_map(|operation| match operation {
            Operation::Play { case, until, .. } if *case == position => Some(*until),
            _ => None,
        });
        let mut tick = starts.min().unwrap_or_default();
        let mut stretches = case.stretches(self.schema, tick..ends.max().unwrap_or_default());
        let (mut ends, mut inputs) = (Vec::new(), Vec::new());
        let consults = self.schema.consults_game(case);
        while let Some((input, ticks)) = stretches.advance() {
            tick += ticks;
            ends.push(Json::from(tick));
            inputs.push(match self.is_encoded && !consults {
                true => self.encoded(input, Schema::encode_input),
                false => carried(&self.schema.input, input),
            });
        }
        let setup = match self.is_encoded {
            true => self.encoded(&case.setup, Schema::encode_setup),
            false => carried(&self.schema.setup, &case.setup),
        };
        let (ends, inputs, consults) = (ends.into(), inputs.into(), consults.into());
        Json::from_iter([
            ("setup", setup),
            ("ends", ends),
            ("inputs", inputs),
            ("consults", consults),
        ])
    }

    fn encoded(
        &self,
        values: &[FieldValue],
        encode: fn(&Schema, &[FieldValue], &mut Vec<u8>),
    ) -> Json {
        let mut bytes = Vec::new();
        encode(self.schema, values, &mut bytes);
        BASE64_STANDARD.encode(bytes).into()
    }
}

fn carried(fields: &[Field], values: &[FieldValue]) -> Json {
    fields
        .iter()
        .cycle()
        .zip(values)
        .map(|(field, value)| javascript::carried(field, value))
        .collect()
}

fn ascii(json: String) -> String {
    if json.is_ascii() {
        return json;
    }
    json.encode_utf16().fold(String::new(), |mut text, unit| {
        match u8::try_from(unit) {
            Ok(byte @ ..0x80) => text.push(byte.into()),
            _ => drop(write!(text, "\\u{unit:04x}")),
        }
        text
    })
}
