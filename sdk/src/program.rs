//! The line protocol of `docs/protocol.md`, as a translation to the ABI. A game never names this module.
//!
//! It uses nothing else of this crate, since samerun also links it with games that have an older SDK.

use std::fmt::Write as _;
use std::io::{self, BufRead, Write};

/// By the number of their operations, from 1.
const REQUESTS: [&str; 18] = [
    "hello",
    "init",
    "step",
    "state",
    "save",
    "load",
    "render",
    "invariant",
    "draw",
    "",
    "moves",
    "bot",
    "",
    "",
    "checksum",
    "restore",
    "record",
    "import",
];
const HELLO: &str =
    r#"ok {"protocol":1,"version":"Rust","hooks":["checksum","restore","record","import"]}"#;
const HEADER: usize = 8;

mod tag {
    pub const FALSE: u8 = 1;
    pub const TRUE: u8 = 2;
    pub const I32: u8 = 3;
    pub const I64: u8 = 4;
    pub const U64: u8 = 5;
    pub const F64: u8 = 6;
    pub const BIG: u8 = 7;
    pub const TEXT: u8 = 8;
    pub const LIST: u8 = 9;
    pub const RECORD: u8 = 10;
    pub const MAP: u8 = 11;
    pub const END: u8 = 12;
}

/// Answers requests until the input ends. `call` performs an operation, and gives the reply with its header.
pub fn serve(mut call: impl FnMut(u32, &[u8]) -> Vec<u8>) -> io::Result<()> {
    for line in io::stdin().lock().lines() {
        let line = line?;
        let (word, json) = line.split_once(' ').unwrap_or((&line, ""));
        let reply = match (1..).zip(REQUESTS).find(|(_, own)| *own == word) {
            Some((operation, _)) => answer(word, &call(operation, &argument(word, json))),
            None => "absent".into(),
        };
        let mut out = io::stdout().lock();
        out.write_all(format!("@samerun {reply}\n").as_bytes())?;
        out.flush()?;
    }
    Ok(())
}

fn argument(word: &str, json: &str) -> Vec<u8> {
    let after = |key: &str| json.split_once(&format!("\"{key}\":")).map_or("", |(_, rest)| rest);
    let number = |key| {
        after(key)
            .split([',', '}'])
            .next()
            .and_then(|own| own.parse::<u32>().ok())
            .unwrap_or_default()
    };
    match word {
        "hello" => read_text(&mut after("game")).into(),
        "step" => [&[tag::I32, 1, 0, 0, 0], &encode(json)[..], &[tag::END]].concat(),
        "load" | "restore" | "import" => (1..json.len())
            .step_by(2)
            .filter_map(|at| u8::from_str_radix(json.get(at..at + 2)?, 16).ok())
            .collect(),
        "moves" | "bot" => [number("player"), number("seed")].map(u32::to_le_bytes).concat(),
        _ => encode(json),
    }
}

/// Takes a string off the front. samerun escapes only ASCII characters.
fn read_text(json: &mut &str) -> String {
    let (mut text, mut characters) = (String::new(), json.get(1..).unwrap_or_default().chars());
    while let Some(own) = characters.next().filter(|own| *own != '"') {
        text.push(match (own == '\\').then(|| characters.next()).flatten() {
            None => own,
            Some('u') => u8::from_str_radix(&String::from_iter(characters.by_ref().take(4)), 16)
                .unwrap_or_default()
                .into(),
            Some(letter) => "bfnrt".find(letter).map_or(letter, |at| b"\x08\x0c\n\r\t"[at].into()),
        });
    }
    *json = characters.as_str();
    text
}

/// Reads JSON as samerun writes it, and no other.
pub(crate) fn encode(mut json: &str) -> Vec<u8> {
    let mut out = Vec::new();
    while let Some(first) = json.chars().next() {
        let mut token = |tag: u8, payload: &[u8]| out.extend([&[tag], payload].concat());
        if let Some((digits, rest)) =
            json.strip_prefix("{\"$int\":\"").and_then(|rest| rest.split_once("\"}"))
        {
            token(tag::U64, &digits.parse::<u64>().unwrap_or_default().to_le_bytes());
            json = rest;
        } else if first == '"' {
            let text = read_text(&mut json);
            token(tag::TEXT, &[&(text.len() as u32).to_le_bytes(), text.as_bytes()].concat());
        } else if "{[]},:".contains(first) {
            let tags = [('{', tag::RECORD), ('[', tag::LIST), (']', tag::END), ('}', tag::END)];
            tags.iter().filter(|(own, _)| *own == first).for_each(|(_, tag)| token(*tag, &[]));
            json = &json[1..];
        } else {
            let word;
            (word, json) = json.split_at(json.find([',', ']', '}']).unwrap_or(json.len()));
            match (word, word.parse::<i64>(), word.parse::<f64>()) {
                ("true" | "false", ..) => {
                    token(if word == "true" { tag::TRUE } else { tag::FALSE }, &[])
                }
                (_, Ok(whole), _) => token(tag::I64, &whole.to_le_bytes()),
                (.., Ok(number)) => token(tag::F64, &number.to_le_bytes()),
                _ => token(0, &[]),
            }
        }
    }
    out
}

fn answer(word: &str, reply: &[u8]) -> String {
    let (body, mut out) = (&reply[HEADER..], String::new());
    match (reply[0], word) {
        (1, "hello") => out += "unfit \"the program has no such game\"",
        (1, _) => out += "absent",
        (status @ 2.., _) => {
            out += if status == 2 { "failed " } else { "unfit " };
            out += &to_json_text(body);
        }
        (_, "hello") => out += HELLO,
        (_, "step") if body[0] == 0 => out += "over",
        (_, "draw" | "checksum" | "import") => {
            out += "ok ";
            out += &to_json(body, Spelling::State);
        }
        (_, "state" | "moves" | "bot") => {
            out += if body[0] != 0 { "over " } else { "ok " };
            out += &to_json(&body[1..], Spelling::State);
        }
        (_, "save" | "record") => {
            out = body.iter().fold(String::from("ok \""), |out, byte| out + &format!("{byte:02x}"))
                + "\""
        }
        _ => out += "ok",
    }
    out
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Spelling {
    State,
    /// With no tagged objects, and with a wide integer as text.
    Case,
}

/// `bytes` must be one well-formed value.
pub(crate) fn to_json(mut bytes: &[u8], spelling: Spelling) -> String {
    let mut out = String::new();
    print_value(&mut bytes, spelling, &mut out);
    out
}

pub(crate) fn to_json_text(bytes: &[u8]) -> String {
    let mut out = String::new();
    print_text(bytes, &mut out);
    out
}

fn print_text(bytes: &[u8], out: &mut String) {
    out.push('"');
    for own in String::from_utf8_lossy(bytes).chars() {
        if own < ' ' || own == '"' || own == '\\' {
            let _ = write!(out, "\\u{:04x}", own as u32);
        } else {
            out.push(own);
        }
    }
    out.push('"');
}

fn take<'a>(bytes: &mut &'a [u8], count: usize) -> &'a [u8] {
    let (taken, rest) = bytes.split_at(count);
    *bytes = rest;
    taken
}

fn word(bytes: &mut &[u8], size: usize) -> u64 {
    take(bytes, size).iter().rev().fold(0, |word, byte| word << 8 | u64::from(*byte))
}

fn print_value(bytes: &mut &[u8], spelling: Spelling, out: &mut String) {
    let own = take(bytes, 1)[0];
    let _ = match own {
        tag::FALSE | tag::TRUE => write!(out, "{}", own == tag::TRUE),
        tag::I32 => write!(out, "{}", word(bytes, 4) as i32),
        tag::I64 | tag::U64 => {
            let word = word(bytes, 8);
            let number = if own == tag::I64 { i128::from(word as i64) } else { word.into() };
            let quote = if spelling == Spelling::Case && number >= 1 << 53 { "\"" } else { "" };
            write!(out, "{quote}{number}{quote}")
        }
        tag::F64 => match f64::from_bits(word(bytes, 8)) {
            number if number.is_finite() => write!(out, "{number:?}"),
            number => {
                write!(out, "{{\"$float\":\"{}\"}}", number.to_string().replace("inf", "Infinity"))
            }
        },
        tag::BIG | tag::TEXT => {
            let length = word(bytes, 4) as usize;
            let text = take(bytes, length);
            return if own == tag::TEXT {
                print_text(text, out)
            } else {
                out.push_str(&String::from_utf8_lossy(text))
            };
        }
        tag::LIST | tag::RECORD | tag::MAP => {
            // A first key that starts with a dollar could be taken for one of the protocol's own.
            let is_wrapped = own == tag::MAP
                || own == tag::RECORD && bytes[0] != tag::END && bytes.get(5) == Some(&b'$');
            let [open, close] = if is_wrapped && spelling == Spelling::State {
                ["{\"$map\":{", "}}"]
            } else if own == tag::LIST {
                ["[", "]"]
            } else {
                ["{", "}"]
            };
            out.push_str(open);
            let mut count = 0;
            while bytes[0] != tag::END {
                out.extend((count > 0).then_some(if own != tag::LIST && count % 2 == 1 {
                    ':'
                } else {
                    ','
                }));
                print_value(bytes, spelling, out);
                count += 1;
            }
            take(bytes, 1);
            write!(out, "{close}")
        }
        _ => write!(out, "null"),
    };
}
