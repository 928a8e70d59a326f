//! A request, as `js/worker.js` takes it: the `Order` of `js/worker.d.ts`.

use std::fmt::Write;
use std::ops::Range;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value as Json, json};

use crate::case::{Case, Field, FieldValue, Schema};
use crate::instrument::Flavour;
use crate::project::Game;
use crate::{Operation, Request, Saved, javascript};

/// What an engine is to load.
pub enum Source<'a> {
    Script(&'a str),
    Module(&'a str),
}

/// What becomes of a worker's instance.
#[derive(Clone, Copy, PartialEq)]
pub enum Keeping {
    Nothing,
    /// The order goes on with any that is left, and leaves it.
    Instance,
    /// The same, with its coverage counted anew.
    Recounted,
    /// The order makes a new one, and leaves it.
    FromNow,
}

/// One line of ASCII, since the shells read their input as Latin-1.
pub fn line(
    game: &Game,
    request: &Request<'_>,
    source: &Source<'_>,
    careful: bool,
    keeping: Keeping,
) -> String {
    let writer =
        ValueWriter { schema: &game.schema, is_encoded: matches!(source, Source::Module(_)) };
    let mut played = vec![(u32::MAX, 0); request.cases.len()];
    let mut start = 0;
    for operation in &request.operations {
        match *operation {
            Operation::Init { .. } | Operation::Load(None) => start = 0,
            Operation::Load(Some(Saved { tick, .. })) | Operation::Return { tick, .. } => {
                start = tick
            }
            Operation::Play { case, until, .. } | Operation::Roam { case, until, .. } => {
                played[case] = (played[case].0.min(start), played[case].1.max(until));
            }
            _ => {}
        }
    }
    let cases = request.cases.iter().zip(played);
    let cases: Vec<Json> =
        cases.map(|(case, (start, end))| writer.case(case, start..end)).collect();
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
        "warm": keeping != Keeping::Nothing,
        "reopens": keeping == Keeping::FromNow,
        "recounts": matches!(keeping, Keeping::Recounted | Keeping::FromNow),
        "reportsProbes": request.world.reports_probes(),
        "counts": request.world.flavour.has_counters() && request.world.flavour != Flavour::Covered,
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
        Operation::Keep { slot } => json!({ "do": "keep", "slot": slot }),
        Operation::Return { slot, tick } => json!({ "do": "return", "slot": slot, "tick": tick }),
        Operation::Roam { case, until, stride } => {
            json!({ "do": "roam", "case": case, "until": until, "stride": stride })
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
    fn case(&self, case: &Case, ticks: Range<u32>) -> Json {
        let mut tick = ticks.start;
        let mut stretches = case.stretches(self.schema, ticks);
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
