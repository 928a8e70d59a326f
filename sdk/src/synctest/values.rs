//! Values of a declared field: drawn at random, at rest, and encoded.

use super::declaration::Value;
use crate::Random;
use crate::encoding::{Writer, tag};

const USUAL_LENGTH: i128 = 8;

pub fn is_pulse(field: &Value) -> bool {
    *field.get("pulse") == Value::Bool(true) || field.get("type").text() == "move"
}

pub fn resting(field: &Value) -> Value {
    make(field, &mut None)
}

pub fn drawn(field: &Value, random: &mut Random) -> Value {
    make(field, &mut Some(random))
}

/// Each value that lacks one item of one list, where the declaration allows a list so short.
pub fn shortened(field: &Value, value: &Value) -> Vec<Value> {
    match value {
        Value::List(items) if *field.get("list") != Value::Null => {
            let least = field.get("min").integer().unwrap_or(0);
            let without = |at| Value::List([&items[..at], &items[at + 1..]].concat());
            (0..items.len()).filter(|_| items.len() as i128 > least).map(without).collect()
        }
        Value::Record(members) => (0..members.len())
            .flat_map(|at| {
                let (name, member) = &members[at];
                shortened(field.get("record").get(name), member).into_iter().map(move |own| {
                    let mut members = members.clone();
                    members[at].1 = own;
                    Value::Record(members)
                })
            })
            .collect(),
        _ => Vec::new(),
    }
}

/// With no generator, every choice is the simplest.
fn make(field: &Value, random: &mut Option<&mut Random>) -> Value {
    let (min, max) = (field.get("min"), field.get("max"));
    let between = |random: &mut Option<&mut Random>, least, most| {
        integer(min.integer().unwrap_or(least), max.integer().unwrap_or(most), random)
    };
    let one_of = |count: usize, random: &mut Option<&mut Random>| {
        random.as_mut().map_or(0, |own| own.below(count as u32) as usize)
    };
    if random.is_none() && *field.get("default") != Value::Null {
        return field.get("default").clone();
    }
    let is_shape = |(key, _): &&(String, Value)| {
        ["one_of", "list", "record", "tuple", "optional", "variants"].contains(&key.as_str())
    };
    let shape = field.members().iter().find(is_shape).map(|(key, value)| (key.as_str(), value));
    match shape.unwrap_or((field.get("type").text(), &Value::Null)) {
        ("one_of", Value::List(values)) => values[one_of(values.len(), random)].clone(),
        ("list", item) => {
            Value::List((0..between(random, 0, USUAL_LENGTH)).map(|_| make(item, random)).collect())
        }
        ("record", fields) => Value::Record(
            fields.members().iter().map(|(name, own)| (name.clone(), make(own, random))).collect(),
        ),
        ("tuple", Value::List(fields)) => {
            Value::List(fields.iter().map(|own| make(own, random)).collect())
        }
        ("optional", inner) if one_of(3, random) > 0 => make(inner, random),
        ("optional", _) => Value::Null,
        ("variants", Value::Record(variants)) => {
            let (name, payload) = &variants[one_of(variants.len(), random)];
            let payload = if let Value::List(fields) = payload {
                Some(make(&fields[0], random))
            } else {
                None
            };
            match (field.get("tag"), payload) {
                (Value::Text(tag), payload) => {
                    let named = [(tag.clone(), Value::Text(name.clone()))];
                    Value::Record(
                        [&named[..], payload.as_ref().map_or(&[][..], Value::members)].concat(),
                    )
                }
                (_, Some(payload)) => Value::Record(vec![(name.clone(), payload)]),
                (_, None) => Value::Text(name.clone()),
            }
        }
        ("move", _) => random.as_mut().map_or(Value::Null, |own| Value::Pick(own.word())),
        ("bool", _) => Value::Bool(one_of(2, random) == 1),
        ("bytes", _) => Value::List(
            (0..between(random, 0, USUAL_LENGTH))
                .map(|_| Value::Integer(integer(0, 255, random)))
                .collect(),
        ),
        ("text", _) => Value::Text(
            (0..between(random, 0, USUAL_LENGTH))
                .map(|_| ['a', 'Z', '7', ' ', 'é', '饺', '😀'][one_of(7, random)])
                .collect(),
        ),
        _ => match (min, max, random.as_mut()) {
            (Value::Float(min), Value::Float(max), Some(own)) => {
                Value::Float((min + (max - min) * own.fraction()).min(*max))
            }
            (Value::Float(min), Value::Float(max), None) => Value::Float(0f64.max(*min).min(*max)),
            _ => Value::Integer(between(random, 0, u64::MAX.into())),
        },
    }
}

/// The ends of a range come often, since rules break there.
fn integer(min: i128, max: i128, random: &mut Option<&mut Random>) -> i128 {
    let Some(random) = random else { return 0.max(min).min(max) };
    match random.below(8) {
        0 => min,
        1 => max,
        _ => {
            min + (i128::from(random.word()) << 32 | i128::from(random.word()))
                % (max - min + 1).max(1)
        }
    }
}

/// `pick` gives the encoding of a legal move.
pub fn encode(value: &Value, pick: &dyn Fn(u32) -> Vec<u8>, out: &mut Vec<u8>) {
    let mut writer = Writer(out);
    match value {
        Value::Null => writer.tag(tag::NULL),
        Value::Bool(flag) => writer.bool(*flag),
        Value::Integer(number) => writer.integer(*number),
        Value::Float(number) => writer.float(*number),
        Value::Text(text) => writer.text(text.as_bytes()),
        Value::Pick(place) => out.extend(pick(*place)),
        Value::List(items) => {
            out.push(tag::LIST);
            items.iter().for_each(|item| encode(item, pick, out));
            out.push(tag::END);
        }
        Value::Record(members) => {
            out.push(tag::RECORD);
            for (name, member) in members {
                Writer(out).text(name.as_bytes());
                encode(member, pick, out);
            }
            out.push(tag::END);
        }
    }
}
