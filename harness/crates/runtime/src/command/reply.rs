//! Reads a reply of the line protocol, which `docs/protocol.md` defines.
//!
//! Its values are JSON with exact integers and bare `NaN`, which serde_json would round or refuse.

use samerun_sdk::encoding::{MAX_DEPTH, Writer, tag};
use serde::Deserialize;
use serde::de::{Deserializer, Visitor};

use crate::How;
use crate::event::Place;

/// What a program answered.
#[derive(Debug, PartialEq)]
pub enum Reply {
    /// `ok` or `over`, with the value in the SDK's encoding. No value is null.
    Done {
        over: bool,
        value: Vec<u8>,
    },
    Absent,
    Failed {
        how: How,
        message: String,
        place: Option<Place>,
    },
    Unfit(String),
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "expected a string, or an object with a `message`")]
enum Reason {
    Plain(String),
    Detailed { message: String, how: Option<How>, file: Option<String>, line: Option<u32> },
}

/// Reads what follows the marker on a line. An error says what is wrong and where.
pub fn parse_reply(line: &[u8]) -> Result<Reply, String> {
    let (word, rest) = split_word(line);
    let reason = || serde_json::from_slice::<Reason>(rest).map_err(|error| error.to_string());
    Ok(match word {
        b"ok" | b"over" => {
            let mut parser = Parser { rest, out: Vec::new() };
            parser.whole().map_err(|problem| {
                format!("{problem} at byte {}", line.trim_ascii_end().len() - parser.rest.len() + 1)
            })?;
            Reply::Done { over: word == b"over", value: parser.out }
        }
        b"absent" => Reply::Absent,
        b"failed" => match reason()? {
            Reason::Plain(message) => Reply::Failed { how: How::Crash, message, place: None },
            Reason::Detailed { message, how, file, line } => {
                let place = file.zip(line).map(|(file, line)| Place { file, line });
                Reply::Failed { how: how.unwrap_or(How::Crash), message, place }
            }
        },
        b"unfit" => {
            let (Reason::Plain(message) | Reason::Detailed { message, .. }) = reason()?;
            Reply::Unfit(message)
        }
        _ => return Err("expected `ok`, `over`, `absent`, `failed` or `unfit`".into()),
    })
}

/// A reply's word, and the text of its value.
pub fn split_word(line: &[u8]) -> (&[u8], &[u8]) {
    let line = line.trim_ascii();
    let (word, rest) =
        line.split_at(line.iter().position(u8::is_ascii_whitespace).unwrap_or(line.len()));
    (word, rest.trim_ascii_start())
}

struct Parser<'a> {
    rest: &'a [u8],
    out: Vec<u8>,
}

type Parsed<T = ()> = Result<T, &'static str>;

impl Parser<'_> {
    fn whole(&mut self) -> Parsed {
        if self.rest.is_empty() {
            self.rest = b"null";
        }
        self.value(0)?;
        if self.rest.is_empty() { Ok(()) } else { Err("expected the end of the line") }
    }

    fn eat(&mut self, token: &str) -> bool {
        self.rest = self.rest.trim_ascii_start();
        self.rest.strip_prefix(token.as_bytes()).map(|rest| self.rest = rest).is_some()
    }

    fn expect(&mut self, token: &str, problem: &'static str) -> Parsed {
        if self.eat(token) { Ok(()) } else { Err(problem) }
    }

    fn value(&mut self, depth: usize) -> Parsed {
        self.rest = self.rest.trim_ascii_start();
        match self.rest.first() {
            Some(b'"') => {
                let text = self.string()?;
                Writer(&mut self.out).text(&text);
            }
            Some(b'[') => self.list(depth)?,
            Some(b'{') => self.object(depth)?,
            _ => {
                let is_part = |byte: &&u8| byte.is_ascii_alphanumeric() || b"+-.".contains(byte);
                let (word, rest) = self.rest.split_at(self.rest.iter().take_while(is_part).count());
                match word {
                    b"null" => self.out.push(tag::NULL),
                    b"true" => self.out.push(tag::TRUE),
                    b"false" => self.out.push(tag::FALSE),
                    _ => {
                        self.integer(word).or_else(|| self.float(word)).ok_or("expected a value")?
                    }
                }
                self.rest = rest;
            }
        }
        Ok(())
    }

    fn integer(&mut self, word: &[u8]) -> Option<()> {
        let (text, mut out) = (str::from_utf8(word).ok()?, Writer(&mut self.out));
        match word.strip_prefix(b"-").unwrap_or(word) {
            _ if text == "-0" => out.float(-0.0),
            [] | [b'0', _, ..] => return None,
            digits if !digits.iter().all(u8::is_ascii_digit) => return None,
            _ => match text.parse() {
                Ok(number) => out.integer(number),
                Err(_) => out.big(text),
            },
        }
        Some(())
    }

    fn float(&mut self, word: &[u8]) -> Option<()> {
        let number = str::from_utf8(word).ok()?.parse().ok()?;
        Writer(&mut self.out).float(number);
        Some(())
    }

    fn string(&mut self) -> Parsed<Vec<u8>> {
        self.rest = self.rest.trim_ascii_start();
        let mut strings = serde_json::Deserializer::from_slice(self.rest).into_iter();
        let Text(bytes) = strings.next().and_then(Result::ok).ok_or("expected a string")?;
        self.rest = &self.rest[strings.byte_offset()..];
        Ok(bytes)
    }

    fn list(&mut self, depth: usize) -> Parsed {
        self.eat("[");
        self.items(tag::LIST, "]", depth, |parser| parser.value(depth + 1))
    }

    fn object(&mut self, depth: usize) -> Parsed {
        self.eat("{");
        let Some(form) =
            ["\"$int\"", "\"$float\"", "\"$map\""].into_iter().find(|key| self.eat(key))
        else {
            return self.entries(tag::RECORD, depth);
        };
        self.expect(":", "expected `:`")?;
        match form {
            "\"$int\"" => {
                self.string().and_then(|word| self.integer(&word).ok_or("expected digits"))?
            }
            "\"$float\"" => {
                self.string().and_then(|word| self.float(&word).ok_or("expected a float"))?
            }
            _ => self
                .expect("{", "expected an object")
                .and_then(|()| self.entries(tag::MAP, depth))?,
        }
        self.expect("}", "expected `}`")
    }

    fn entries(&mut self, tag: u8, depth: usize) -> Parsed {
        self.items(tag, "}", depth, |parser| {
            let key = parser.string()?;
            Writer(&mut parser.out).text(&key);
            parser.expect(":", "expected `:`")?;
            parser.value(depth + 1)
        })
    }

    fn items(
        &mut self,
        tag: u8,
        closer: &str,
        depth: usize,
        mut item: impl FnMut(&mut Self) -> Parsed,
    ) -> Parsed {
        if depth == MAX_DEPTH {
            return Err("the value nests past the limit of 256");
        }
        self.out.push(tag);
        if !self.eat(closer) {
            item(self)?;
            while !self.eat(closer) {
                self.expect(",", "expected `,` or a closing bracket")?;
                item(self)?;
            }
        }
        self.out.push(tag::END);
        Ok(())
    }
}

/// A string read as bytes, which lets a lone surrogate through in the form that the digest takes.
struct Text(Vec<u8>);

impl<'de> Deserialize<'de> for Text {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_bytes(Text(Vec::new()))
    }
}

impl Visitor<'_> for Text {
    type Value = Self;

    fn expecting(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("a string")
    }

    fn visit_bytes<E>(self, bytes: &[u8]) -> Result<Self, E> {
        Ok(Self(bytes.into()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::state::{Rules, Value};

    fn read(json: &str) -> String {
        let Ok(Reply::Done { value, .. }) = parse_reply(format!("ok {json}\r").as_bytes()) else {
            panic!("{json} is refused");
        };
        Value::decode(&value, &Rules { signed_zero: true, ..Rules::default() }).unwrap().to_string()
    }

    #[test]
    fn values_keep_what_plain_json_would_lose() {
        let huge = "-340282366920938463463374607431768211457";
        assert_eq!(read(huge), huge);
        assert_eq!(read(r#"[9007199254740993, {"$int": "7"}]"#), "[9007199254740993, 7]");
        assert_eq!(read(r#"[NaN,-Infinity,{"$float":"Infinity"}]"#), "[NaN, -Infinity, Infinity]");
        assert_eq!(read("[-0, -0.0, 0, 1e2, 0.1]"), "[-0, -0, 0, 100, 0.1]");
        assert_eq!(
            read(r#"{ "a" : {"$map":{"$int":true}}, "b":[] }"#),
            r#"{"a": {"$int": true}, "b": []}"#
        );
        assert_eq!(read(r#""\ud83d\ude00\n""#), r#""😀\n""#);
        assert_ne!(read(r#""\ud800""#), read(r#""\ud801""#));
        assert_eq!(read(""), "null");
    }

    #[test]
    fn a_failure_may_have_a_place() {
        let reply = parse_reply(br#"failed {"message":"m","file":"g.py","line":3,"how":"stack"}"#);
        let place = Some(Place { file: "g.py".into(), line: 3 });
        assert_eq!(reply, Ok(Reply::Failed { how: How::Stack, message: "m".into(), place }));
    }

    #[test]
    fn a_malformed_reply_is_refused_with_its_place() {
        assert_eq!(parse_reply(b"ok [1,]"), Err("expected a value at byte 7".into()));
        let deep = format!("ok {}", "[".repeat(100_000));
        for line in [
            "", "okay", "ok {", "ok {1:2}", "ok 1 2", "ok \"a", "ok -", "failed", "failed 3", &deep,
        ] {
            assert!(parse_reply(line.as_bytes()).is_err(), "{line}");
        }
    }
}
