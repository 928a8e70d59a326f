//! A short hash for each field of a state, by which two traces tell which field differs. `docs/abi.md` defines it.

use std::collections::BTreeMap;

use super::{Hash, Mark, Mask, Rules, START, Walk};
use crate::encoding::{Error, Reader, Token, tag};

/// What lies deeper counts as one field.
const DEEPEST: usize = 4;

/// Each field is a pattern such as `hazards[*].x`.
pub fn fields(state: &[u8], over: bool, rules: &Rules) -> Result<BTreeMap<String, u32>, Error> {
    let mut walk =
        Walk { reader: Reader::new(state), signed_zero: rules.signed_zero, has_nan: false };
    let mut sums = BTreeMap::from([("$over".into(), over.into())]);
    walk.add_fields(&mut sums, &mut String::new(), START, Some(&rules.mask), 0)?;
    Ok(sums)
}

impl Walk<'_> {
    /// `place` is a hash of the steps to the value.
    fn add_fields(
        &mut self,
        sums: &mut BTreeMap<String, u32>,
        pattern: &mut String,
        place: Hash,
        mask: Option<&Mask>,
        depth: usize,
    ) -> Result<(), Error> {
        let (length, mut ahead) = (pattern.len(), self.reader.clone());
        let is_split = depth < DEEPEST && !mask.is_some_and(Mask::is_unordered);
        match ahead.token()? {
            token if token == Token::Null || mask.is_some_and(Mask::is_ignored) => {
                self.reader.skip()?
            }
            Token::List if is_split => {
                self.reader = ahead;
                pattern.push_str("[*]");
                let mut index = 0;
                while !self.reader.eat(tag::END) {
                    let item_mask = mask.and_then(|mask| mask.at_index(index));
                    self.add_fields(
                        sums,
                        pattern,
                        place.absorb(index as u32, 0),
                        item_mask,
                        depth + 1,
                    )?;
                    index += 1;
                }
            }
            Token::Record | Token::Map if is_split => {
                self.reader = ahead;
                while let Some(key) = self.reader.key()? {
                    let is_letter = |byte: &u8| {
                        byte.is_ascii_alphabetic()
                            || *byte == b'_'
                            || depth == 0 && byte.is_ascii_digit()
                    };
                    pattern.truncate(length);
                    match std::str::from_utf8(key) {
                        Ok(name) if key.iter().all(is_letter) => {
                            pattern.extend([if length == 0 { "" } else { "." }, name])
                        }
                        _ => pattern.push_str("[*]"),
                    }
                    self.add_fields(
                        sums,
                        pattern,
                        place.bytes(Mark::Text, key),
                        mask.and_then(|mask| mask.at_key(key)),
                        depth + 1,
                    )?;
                }
            }
            _ => {
                let hash = self.value(place, mask, depth)?.spread().low;
                let name = if length == 0 { "$" } else { pattern.as_str() };
                match sums.get_mut(name) {
                    Some(sum) => *sum = sum.wrapping_add(hash),
                    None => drop(sums.insert(name.into(), hash)),
                }
            }
        }
        pattern.truncate(length);
        Ok(())
    }
}
