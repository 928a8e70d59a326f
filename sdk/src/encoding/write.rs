//! Writing values token by token.

use super::tag;

/// Appends tokens to a buffer. The caller keeps them balanced.
#[derive(Debug)]
pub struct Writer<'a>(pub &'a mut Vec<u8>);

impl Writer<'_> {
    /// A token with no payload: null, a boolean, or the start or end of a container.
    #[inline]
    pub fn tag(&mut self, tag: u8) {
        self.0.push(tag);
    }

    /// A boolean.
    #[inline]
    pub fn bool(&mut self, value: bool) {
        self.tag(if value { tag::TRUE } else { tag::FALSE });
    }

    /// An integer, in the narrowest spelling that holds it.
    #[inline]
    pub fn integer(&mut self, value: i128) {
        if let Ok(small) = i32::try_from(value) {
            self.word(tag::I32, small.to_le_bytes());
        } else if let Ok(signed) = i64::try_from(value) {
            self.double_word(tag::I64, signed.to_le_bytes());
        } else if let Ok(unsigned) = u64::try_from(value) {
            self.double_word(tag::U64, unsigned.to_le_bytes());
        } else {
            self.big(&value.to_string());
        }
    }

    /// An integer of any size, from its decimal digits.
    pub fn big(&mut self, digits: &str) {
        self.counted(tag::BIG, digits.as_bytes());
    }

    /// A float.
    #[inline]
    pub fn float(&mut self, value: f64) {
        self.double_word(tag::F64, value.to_le_bytes());
    }

    /// A text or a key.
    #[inline]
    pub fn text(&mut self, utf8: &[u8]) {
        self.counted(tag::TEXT, utf8);
    }

    #[inline]
    fn counted(&mut self, tag: u8, bytes: &[u8]) {
        self.word(tag, (bytes.len() as u32).to_le_bytes());
        self.0.extend_from_slice(bytes);
    }

    #[inline]
    fn word(&mut self, tag: u8, [a, b, c, d]: [u8; 4]) {
        self.0.extend_from_slice(&[tag, a, b, c, d]);
    }

    #[inline]
    fn double_word(&mut self, tag: u8, payload: [u8; 8]) {
        let mut token = [tag; 9];
        token[1..].copy_from_slice(&payload);
        self.0.extend_from_slice(&token);
    }
}
