//! From any `Serialize` type to the encoding, with the shapes that `serde_json` gives.

use serde::ser::{self, Serialize};

use super::{Error, MAX_DEPTH, Reader, Token, Writer, tag};

/// Appends `value` to `out`.
pub fn encode<T: Serialize + ?Sized>(value: &T, out: &mut Vec<u8>) -> Result<(), Error> {
    value.serialize(&mut Encoder { out: Writer(out), depth: 0 })
}

struct Encoder<'a> {
    out: Writer<'a>,
    depth: usize,
}

impl Encoder<'_> {
    #[inline]
    fn open(&mut self, tag: u8) -> Result<&mut Self, Error> {
        self.depth += 1;
        if self.depth > MAX_DEPTH {
            return Err(Error::too_deep());
        }
        self.out.tag(tag);
        Ok(self)
    }

    #[inline]
    fn close(&mut self, containers: usize) -> Result<(), Error> {
        self.depth -= containers;
        (0..containers).for_each(|_| self.out.tag(tag::END));
        Ok(())
    }

    fn open_variant(&mut self, variant: &str, tag: u8) -> Result<&mut Self, Error> {
        self.open(tag::RECORD)?.out.text(variant.as_bytes());
        self.open(tag)
    }

    #[inline]
    fn field<T: Serialize + ?Sized>(&mut self, key: &str, value: &T) -> Result<(), Error> {
        self.out.text(key.as_bytes());
        value.serialize(self).map_err(|error| error.within(key))
    }

    /// Rewrites the key that was just written from `start` on as text.
    fn key_to_text(&mut self, start: usize) -> Result<(), Error> {
        let text = match Reader::new(&self.out.0[start..]).token()? {
            Token::Text(_) => return Ok(()),
            Token::Signed(number) => number.to_string(),
            Token::Unsigned(number) => number.to_string(),
            Token::Big(digits) => digits.into(),
            Token::Bool(flag) => flag.to_string(),
            _ => {
                return Err(Error::new(
                    "a map key is neither text nor an integer; in `state()`, turn the keys into \
                     text or the map into a sorted list",
                ));
            }
        };
        self.out.0.truncate(start);
        self.out.text(text.as_bytes());
        Ok(())
    }
}

macro_rules! integers {
    ($($method:ident: $type:ty),*) => {$(
        #[inline]
        fn $method(self, value: $type) -> Result<(), Error> {
            self.out.integer(value.into());
            Ok(())
        }
    )*};
}

impl ser::Serializer for &mut Encoder<'_> {
    type Ok = ();
    type Error = Error;
    type SerializeSeq = Self;
    type SerializeTuple = Self;
    type SerializeTupleStruct = Self;
    type SerializeTupleVariant = Self;
    type SerializeMap = Self;
    type SerializeStruct = Self;
    type SerializeStructVariant = Self;

    integers!(serialize_i8: i8, serialize_i16: i16, serialize_i32: i32, serialize_i64: i64);
    integers!(serialize_u8: u8, serialize_u16: u16, serialize_u32: u32, serialize_u64: u64);
    integers!(serialize_i128: i128);

    fn serialize_u128(self, value: u128) -> Result<(), Error> {
        self.out.big(&value.to_string());
        Ok(())
    }

    #[inline]
    fn serialize_bool(self, value: bool) -> Result<(), Error> {
        self.out.bool(value);
        Ok(())
    }

    #[inline]
    fn serialize_f32(self, value: f32) -> Result<(), Error> {
        self.serialize_f64(value.into())
    }

    #[inline]
    fn serialize_f64(self, value: f64) -> Result<(), Error> {
        self.out.float(value);
        Ok(())
    }

    fn serialize_char(self, value: char) -> Result<(), Error> {
        self.serialize_str(value.encode_utf8(&mut [0; 4]))
    }

    #[inline]
    fn serialize_str(self, value: &str) -> Result<(), Error> {
        self.out.text(value.as_bytes());
        Ok(())
    }

    fn serialize_bytes(self, value: &[u8]) -> Result<(), Error> {
        self.collect_seq(value)
    }

    #[inline]
    fn serialize_none(self) -> Result<(), Error> {
        self.serialize_unit()
    }

    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Result<(), Error> {
        value.serialize(self)
    }

    #[inline]
    fn serialize_unit(self) -> Result<(), Error> {
        self.out.tag(tag::NULL);
        Ok(())
    }

    fn serialize_unit_struct(self, _: &str) -> Result<(), Error> {
        self.serialize_unit()
    }

    fn serialize_unit_variant(self, _: &str, _: u32, variant: &str) -> Result<(), Error> {
        self.serialize_str(variant)
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(
        self,
        _: &str,
        value: &T,
    ) -> Result<(), Error> {
        value.serialize(self)
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        _: &str,
        _: u32,
        variant: &str,
        value: &T,
    ) -> Result<(), Error> {
        self.open(tag::RECORD)?.field(variant, value)?;
        self.close(1)
    }

    #[inline]
    fn serialize_seq(self, _: Option<usize>) -> Result<Self, Error> {
        self.open(tag::LIST)
    }

    #[inline]
    fn serialize_tuple(self, _: usize) -> Result<Self, Error> {
        self.open(tag::LIST)
    }

    fn serialize_tuple_struct(self, _: &str, _: usize) -> Result<Self, Error> {
        self.open(tag::LIST)
    }

    fn serialize_tuple_variant(
        self,
        _: &str,
        _: u32,
        variant: &str,
        _: usize,
    ) -> Result<Self, Error> {
        self.open_variant(variant, tag::LIST)
    }

    fn serialize_map(self, _: Option<usize>) -> Result<Self, Error> {
        self.open(tag::MAP)
    }

    #[inline]
    fn serialize_struct(self, _: &str, _: usize) -> Result<Self, Error> {
        self.open(tag::RECORD)
    }

    fn serialize_struct_variant(
        self,
        _: &str,
        _: u32,
        variant: &str,
        _: usize,
    ) -> Result<Self, Error> {
        self.open_variant(variant, tag::RECORD)
    }
}

macro_rules! container {
    ($trait:ident closes $containers:literal { $($methods:tt)* }) => {
        impl ser::$trait for &mut Encoder<'_> {
            type Ok = ();
            type Error = Error;

            $($methods)*

            #[inline]
            fn end(self) -> Result<(), Error> {
                self.close($containers)
            }
        }
    };
    ($trait:ident closes $containers:literal, items by $method:ident) => {
        container!($trait closes $containers {
            #[inline]
            fn $method<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<(), Error> {
                value.serialize(&mut **self)
            }
        });
    };
    ($trait:ident closes $containers:literal, named fields) => {
        container!($trait closes $containers {
            #[inline]
            fn serialize_field<T: Serialize + ?Sized>(&mut self, key: &str, value: &T) -> Result<(), Error> {
                self.field(key, value)
            }
        });
    };
}

container!(SerializeSeq closes 1, items by serialize_element);
container!(SerializeTuple closes 1, items by serialize_element);
container!(SerializeTupleStruct closes 1, items by serialize_field);
container!(SerializeTupleVariant closes 2, items by serialize_field);
container!(SerializeStruct closes 1, named fields);
container!(SerializeStructVariant closes 2, named fields);
container!(SerializeMap closes 1 {
    fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> Result<(), Error> {
        let start = self.out.0.len();
        key.serialize(&mut **self)?;
        self.key_to_text(start)
    }

    fn serialize_value<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<(), Error> {
        value.serialize(&mut **self)
    }
});
