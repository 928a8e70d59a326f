//! Reading values token by token.

use super::{Error, tag};

/// One token of the encoding.
#[derive(Clone, Copy, Debug, PartialEq)]
#[allow(missing_docs)]
pub enum Token<'a> {
    Null,
    Bool(bool),
    Signed(i64),
    Unsigned(u64),
    Float(f64),
    /// Decimal digits with no leading zero, after an optional minus.
    Big(&'a str),
    /// UTF-8, in which JavaScript's lone surrogates may appear as three bytes each.
    Text(&'a [u8]),
    List,
    Record,
    Map,
    End,
}

/// A cursor over encoded bytes, which may be malformed.
#[derive(Clone, Debug)]
pub struct Reader<'a>(&'a [u8]);

impl<'a> Reader<'a> {
    /// Starts at the first byte.
    #[inline]
    pub fn new(bytes: &'a [u8]) -> Self {
        Self(bytes)
    }

    /// The next token.
    #[inline(always)]
    pub fn token(&mut self) -> Result<Token<'a>, Error> {
        let [tag] = self.take()?;
        Ok(match tag {
            tag::NULL => Token::Null,
            tag::FALSE => Token::Bool(false),
            tag::TRUE => Token::Bool(true),
            tag::I32 => Token::Signed(i32::from_le_bytes(self.take()?).into()),
            tag::I64 => Token::Signed(i64::from_le_bytes(self.take()?)),
            tag::U64 => Token::Unsigned(u64::from_le_bytes(self.take()?)),
            tag::F64 => Token::Float(f64::from_le_bytes(self.take()?)),
            tag::BIG => Token::Big(digits(self.counted()?)?),
            tag::TEXT => Token::Text(self.counted()?),
            tag::LIST => Token::List,
            tag::RECORD => Token::Record,
            tag::MAP => Token::Map,
            tag::END => Token::End,
            _ => return Err(Error::new(format_args!("unknown tag {tag}"))),
        })
    }

    /// The next key of a record or map, or `None` at its end.
    #[inline(always)]
    pub fn key(&mut self) -> Result<Option<&'a [u8]>, Error> {
        match self.take()? {
            [tag::TEXT] => self.counted().map(Some),
            [tag::END] => Ok(None),
            _ => Err(Error::new("a key is not text")),
        }
    }

    /// Consumes the next token if it is `tag`, which has no payload.
    #[inline]
    pub fn eat(&mut self, tag: u8) -> bool {
        let found = self.0.first() == Some(&tag);
        if found {
            self.0 = &self.0[1..];
        }
        found
    }

    /// Passes over one whole value.
    pub fn skip(&mut self) -> Result<(), Error> {
        let mut open = 0usize;
        loop {
            match self.token()? {
                Token::List | Token::Record | Token::Map => open += 1,
                Token::End => open = open.checked_sub(1).ok_or_else(Error::stray_end)?,
                _ => {}
            }
            if open == 0 {
                return Ok(());
            }
        }
    }

    /// Passes over one whole value, and gives its bytes.
    pub(crate) fn value(&mut self) -> Result<&'a [u8], Error> {
        let from = self.0;
        self.skip().map(|()| &from[..from.len() - self.0.len()])
    }

    /// Fails unless every byte has been read.
    pub fn finish(&self) -> Result<(), Error> {
        if self.0.is_empty() { Ok(()) } else { Err(Error::new("bytes follow the value")) }
    }

    #[inline(always)]
    fn take<const N: usize>(&mut self) -> Result<[u8; N], Error> {
        let (head, rest) = self.0.split_first_chunk().ok_or_else(cut_short)?;
        self.0 = rest;
        Ok(*head)
    }

    #[inline(always)]
    fn counted(&mut self) -> Result<&'a [u8], Error> {
        let length = u32::from_le_bytes(self.take()?) as usize;
        let (head, rest) = self.0.split_at_checked(length).ok_or_else(cut_short)?;
        self.0 = rest;
        Ok(head)
    }
}

fn cut_short() -> Error {
    Error::new("the value is cut short")
}

fn digits(bytes: &[u8]) -> Result<&str, Error> {
    let magnitude = bytes.strip_prefix(b"-").unwrap_or(bytes);
    let canonical = bytes == b"0"
        || (matches!(magnitude.first(), Some(b'1'..=b'9'))
            && magnitude.iter().all(u8::is_ascii_digit));
    std::str::from_utf8(bytes)
        .ok()
        .filter(|_| canonical)
        .ok_or_else(|| Error::new("a big integer is not plain decimal digits"))
}
