//! A request, as `js/worker.js` takes it: the `Order` of `js/worker.d.ts`.

use std::borrow::Cow;
use std::fmt::Write;
use std::ops::Range;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::Serialize;
use serde_json::{Value as Json, json};

use crate::case::{Case, Field, FieldValue, Schema};
use crate::instrument::Flavour;
use crate::project::Game;
use crate::{Operation, Request, Saved, javascript};

/// What an engine is to load.
pub enum Source<'a> {
    Script { file: &'a str, has_dom: bool },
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

/// Exploring sends thousands of cases and operations at once, and a tree of JSON values for them would
/// cost more than playing them.
#[derive(Serialize)]
struct Order<'a> {
    #[serde(flatten)]
    head: Json,
    operations: Vec<Instruction<'a>>,
    cases: Vec<OrderedCase>,
}

#[derive(Serialize)]
#[serde(tag = "do", rename_all = "lowercase")]
enum Instruction<'a> {
    Init { case: usize },
    Play { case: usize, until: u32, watched: bool, renders: u8 },
    Keep { slot: u32 },
    Return { slot: u32, tick: u32 },
    Roam { case: usize, until: u32, stride: u32 },
    Look,
    Save,
    Load { saved: Option<SavedText<'a>> },
    Checkpoint,
    RollBack,
    Record,
    Import { raw: String },
}

#[derive(Serialize)]
struct SavedText<'a> {
    tick: u32,
    text: Cow<'a, str>,
}

#[derive(Serialize)]
struct OrderedCase {
    setup: Json,
    ends: Vec<u32>,
    inputs: Vec<Json>,
    consults: bool,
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
            Operation::Init { .. } | Operation::Load(None) | Operation::RollBack => start = 0,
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
    let cases = cases.map(|(case, (start, end))| writer.case(case, start..end)).collect();
    let (script, module) = match source {
        Source::Script { file, .. } => (Some(file), None),
        Source::Module(file) => (None, Some(file)),
    };
    let head = json!({
        "script": script,
        "module": module,
        "name": BASE64_STANDARD.encode(&game.sources.export),
        "settings": javascript::settings(game, &request.world, matches!(source, Source::Script { has_dom: true, .. })),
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
    let order =
        Order { head, operations: request.operations.iter().map(instruction).collect(), cases };
    ascii(serde_json::to_string(&order).expect("an order is JSON")) + "\n"
}

fn instruction(operation: &Operation) -> Instruction<'_> {
    match *operation {
        Operation::Init { case } => Instruction::Init { case },
        Operation::Play { case, until, watched, renders } => {
            Instruction::Play { case, until, watched, renders }
        }
        Operation::Keep { slot } => Instruction::Keep { slot },
        Operation::Return { slot, tick } => Instruction::Return { slot, tick },
        Operation::Roam { case, until, stride } => Instruction::Roam { case, until, stride },
        Operation::Look => Instruction::Look,
        Operation::Save => Instruction::Save,
        Operation::Checkpoint => Instruction::Checkpoint,
        Operation::RollBack => Instruction::RollBack,
        Operation::Record => Instruction::Record,
        Operation::Import(ref raw) => Instruction::Import { raw: BASE64_STANDARD.encode(raw) },
        Operation::Load(ref saved) => Instruction::Load {
            saved: saved.as_ref().map(|Saved { tick, bytes }| SavedText {
                tick: *tick,
                text: String::from_utf8_lossy(bytes),
            }),
        },
    }
}

struct ValueWriter<'a> {
    schema: &'a Schema,
    /// Whether values go in the SDK's encoding, for a wasm module.
    is_encoded: bool,
}

impl ValueWriter<'_> {
    /// Only the ticks that the request can play are written out.
    fn case(&self, case: &Case, ticks: Range<u32>) -> OrderedCase {
        let mut tick = ticks.start;
        let mut stretches = case.stretches(self.schema, ticks);
        let (mut ends, mut inputs) = (Vec::new(), Vec::new());
        let consults = self.schema.consults_game(case);
        while let Some((input, ticks)) = stretches.advance() {
            tick += ticks;
            ends.push(tick);
            inputs.push(match self.is_encoded && !consults {
                true => self.encoded(input, Schema::encode_input),
                false => carried(&self.schema.input, input),
            });
        }
        let setup = match self.is_encoded {
            true => self.encoded(&case.setup, Schema::encode_setup),
            false => carried(&self.schema.setup, &case.setup),
        };
        OrderedCase { setup, ends, inputs, consults }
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
