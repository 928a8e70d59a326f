//! Walks JSON text that is known to be valid. It checks no syntax, and so reads a tape several times
//! faster than serde does.

use std::borrow::Cow;

use serde_json::Value as Json;

use super::json::{self, Plain};

pub struct Cursor<'a> {
    text: &'a str,
    at: usize,
}

impl<'a> Cursor<'a> {
    pub fn new(valid_json: &'a str) -> Self {
        Self { text: valid_json, at: 0 }
    }

    /// The first byte of the next token. Commas and colons are no tokens.
    #[inline]
    pub fn peek(&mut self) -> u8 {
        self.skip_while(|byte| matches!(byte, 0..=b' ' | b',' | b':'));
        self.text.as_bytes().get(self.at).copied().unwrap_or_default()
    }

    /// Passes over a bracket, if it is next.
    #[inline]
    pub fn eat(&mut self, bracket: u8) -> bool {
        let is_next = self.peek() == bracket;
        self.at += usize::from(is_next);
        is_next
    }

    /// An object's next key, or `None` once its end has been passed.
    #[inline]
    pub fn key(&mut self) -> Result<Option<Cow<'a, str>>, String> {
        if self.eat(b'}') { Ok(None) } else { self.string().map(Some) }
    }

    /// The string that is next.
    #[inline]
    pub fn string(&mut self) -> Result<Cow<'a, str>, String> {
        let start = self.at;
        let mut has_escapes = false;
        loop {
            self.at += 1;
            self.skip_while(|byte| byte != b'"' && byte != b'\\');
            self.at += 1;
            if self.text.as_bytes()[self.at - 1] == b'"' {
                break;
            }
            has_escapes = true;
        }
        match has_escapes {
            false => Ok(self.text[start + 1..self.at - 1].into()),
            true => json::read::<String>("a text", &self.text[start..self.at]).map(Cow::Owned),
        }
    }

    #[inline]
    pub fn plain(&mut self) -> Result<Plain, String> {
        let (first, start) = (self.peek(), self.at);
        match first {
            b'"' => return self.string().map(|text| Plain(text.into())),
            b'[' | b'{' => return Err("expected a number, text, true or false".into()),
            _ => self.skip_while(|byte| !matches!(byte, 0..=b' ' | b',' | b']' | b'}')),
        }
        let word = &self.text[start..self.at];
        match first {
            b'n' => Ok(Plain(Json::Null)),
            b't' | b'f' => Ok(Plain(Json::Bool(first == b't'))),
            _ => word
                .parse::<i64>()
                .map(|n| Plain(n.into()))
                .or_else(|_| json::read("a number", word)),
        }
    }

    #[inline]
    fn skip_while(&mut self, is_skipped: impl Fn(u8) -> bool) {
        let rest = &self.text.as_bytes()[self.at..];
        self.at += rest.iter().position(|byte| !is_skipped(*byte)).unwrap_or(rest.len());
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn walk(cursor: &mut Cursor<'_>) -> Json {
        if cursor.eat(b'[') {
            std::iter::from_fn(|| (!cursor.eat(b']')).then(|| walk(cursor))).collect()
        } else if cursor.eat(b'{') {
            std::iter::from_fn(|| Some((cursor.key().unwrap()?, walk(cursor)))).collect()
        } else {
            cursor.plain().unwrap().0
        }
    }

    fn any_json() -> impl Strategy<Value = Json> {
        let text = || prop::collection::vec(any::<char>(), 0..6).prop_map(String::from_iter);
        let plain = prop_oneof![
            any::<Option<bool>>().prop_map(Json::from),
            any::<i64>().prop_map(Json::from),
            any::<u64>().prop_map(Json::from),
            any::<f64>().prop_map(Json::from),
            text().prop_map(Json::from),
        ];
        plain.prop_recursive(3, 30, 5, move |inner| {
            prop_oneof![
                prop::collection::vec(inner.clone(), 0..5).prop_map(Json::from),
                prop::collection::vec((text(), inner), 0..5).prop_map(Json::from_iter),
            ]
        })
    }

    proptest! {
        #[test]
        fn it_reads_what_serde_wrote(json in any_json()) {
            for text in [format!("{json}"), format!("{json:#}")] {
                prop_assert_eq!(&walk(&mut Cursor::new(&text)), &json);
            }
        }
    }

    #[test]
    fn valid_syntax_with_no_value_is_an_error() {
        for text in ["1e999", r#""\ud800""#] {
            assert!(Cursor::new(text).plain().is_err());
        }
    }
}
