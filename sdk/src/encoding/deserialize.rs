//! From the encoding to a game's `Setup` and `Input` types.

use serde::de::value::{MapAccessDeserializer, StrDeserializer};
use serde::de::{self, DeserializeOwned, DeserializeSeed, Visitor};

use super::{Error, MAX_DEPTH, Reader, Token, tag};

/// Reads the next value as a `T`.
pub fn decode<T: DeserializeOwned>(reader: &mut Reader<'_>) -> Result<T, Error> {
    T::deserialize(&mut Decoder { reader, depth: 0 })
}

struct Decoder<'r, 'de> {
    reader: &'r mut Reader<'de>,
    depth: usize,
}

#[inline]
fn utf8(bytes: &[u8]) -> Result<&str, Error> {
    std::str::from_utf8(bytes).map_err(Error::new)
}

impl<'r, 'de> Decoder<'r, 'de> {
    #[inline]
    fn contents<T>(
        &mut self,
        visit: impl FnOnce(Contents<'_, 'r, 'de>) -> Result<T, Error>,
    ) -> Result<T, Error> {
        self.depth += 1;
        if self.depth > MAX_DEPTH {
            return Err(Error::too_deep());
        }
        let value = visit(Contents { decoder: self, key: "" })?;
        self.depth -= 1;
        if self.reader.eat(tag::END) {
            Ok(value)
        } else {
            Err(Error::new("there are more items than the type holds"))
        }
    }
}

impl<'de> de::Deserializer<'de> for &mut Decoder<'_, 'de> {
    type Error = Error;

    #[inline]
    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        match self.reader.token()? {
            Token::Null => visitor.visit_unit(),
            Token::Bool(flag) => visitor.visit_bool(flag),
            Token::Signed(number) => visitor.visit_i64(number),
            Token::Unsigned(number) => visitor.visit_u64(number),
            Token::Float(number) => visitor.visit_f64(number),
            Token::Big(digits) => visitor.visit_i128(digits.parse().map_err(Error::new)?),
            Token::Text(bytes) => visitor.visit_borrowed_str(utf8(bytes)?),
            Token::List => self.contents(|items| visitor.visit_seq(items)),
            Token::Record | Token::Map => self.contents(|fields| visitor.visit_map(fields)),
            Token::End => Err(Error::stray_end()),
        }
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        if self.reader.eat(tag::NULL) { visitor.visit_none() } else { visitor.visit_some(self) }
    }

    /// A game that wants no setup or no input may say `()`, whatever is declared.
    fn deserialize_unit<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        self.reader.skip()?;
        visitor.visit_unit()
    }

    fn deserialize_unit_struct<V: Visitor<'de>>(
        self,
        _: &str,
        visitor: V,
    ) -> Result<V::Value, Error> {
        self.deserialize_unit(visitor)
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(
        self,
        _: &str,
        visitor: V,
    ) -> Result<V::Value, Error> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &str,
        _: &[&str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        match self.reader.token()? {
            Token::Text(bytes) => visitor.visit_enum(StrDeserializer::new(utf8(bytes)?)),
            Token::Record | Token::Map => {
                self.contents(|variant| visitor.visit_enum(MapAccessDeserializer::new(variant)))
            }
            _ => Err(Error::new("an enum needs a field with `variants`, or a list of their names")),
        }
    }

    serde::forward_to_deserialize_any! {
        bool i8 i16 i32 i64 i128 u8 u16 u32 u64 u128 f32 f64 char str string bytes byte_buf
        seq tuple tuple_struct map struct identifier ignored_any
    }
}

/// The inside of a container. It leaves the closing token for [`Decoder::contents`].
struct Contents<'d, 'r, 'de> {
    decoder: &'d mut Decoder<'r, 'de>,
    key: &'de str,
}

impl Contents<'_, '_, '_> {
    #[inline]
    fn at_end(&self) -> bool {
        self.decoder.reader.clone().eat(tag::END)
    }
}

impl<'de> de::SeqAccess<'de> for Contents<'_, '_, 'de> {
    type Error = Error;

    fn next_element_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, Error> {
        if self.at_end() { Ok(None) } else { seed.deserialize(&mut *self.decoder).map(Some) }
    }
}

impl<'de> de::MapAccess<'de> for Contents<'_, '_, 'de> {
    type Error = Error;

    #[inline]
    fn next_key_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, Error> {
        if self.at_end() {
            return Ok(None);
        }
        self.key = utf8(self.decoder.reader.key()?.unwrap_or_default())?;
        seed.deserialize(StrDeserializer::new(self.key)).map(Some)
    }

    #[inline]
    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value, Error> {
        seed.deserialize(&mut *self.decoder).map_err(|error| error.within(self.key))
    }
}
