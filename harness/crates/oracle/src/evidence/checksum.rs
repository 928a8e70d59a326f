//! A checksum as a game gives it or a file spells it. Two spellings of one value match.

use crate::state::Value;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Checksum {
    text: String,
    /// Each integer that it may stand for. A negative one also stands for its bits at each usual width.
    readings: Vec<u128>,
    /// The bits of the float that it is, where that is no integer which a float holds exactly.
    float: Option<u64>,
    is_hex: bool,
}

impl Checksum {
    /// Digits alone may be decimal or hexadecimal, unless they came as a JSON number.
    pub fn parse(text: &str, is_number: bool) -> Self {
        let text = text.trim();
        let prefixed = ["0x", "0X"].iter().find_map(|prefix| text.strip_prefix(prefix));
        let whole = text.strip_suffix(".0").unwrap_or(text);
        let mut readings = Vec::from_iter(whole.parse::<u128>().ok());
        let is_decimal = !readings.is_empty();
        if let Ok(negative @ ..0) = whole.parse::<i128>() {
            let widths =
                [8, 16, 32, 64, 128].into_iter().filter(|width| negative >> (width - 1) == -1);
            readings.extend(widths.map(|width| negative as u128 & u128::MAX >> (128 - width)));
        }
        let hex = u128::from_str_radix(prefixed.unwrap_or(text), 16).ok().filter(|_| !is_number);
        readings.extend(hex);
        let float = text
            .parse::<f64>()
            .ok()
            .filter(|_| !is_decimal && hex.is_none() && readings.is_empty());
        readings.extend(without_separators(text).filter(|_| !is_number));
        Self {
            text: text.into(),
            readings,
            float: float.map(f64::to_bits),
            is_hex: hex.is_some() && !is_decimal,
        }
    }

    pub fn of_digest(digest: u64) -> Self {
        Self {
            text: format!("{digest:016x}"),
            readings: vec![digest.into()],
            float: None,
            is_hex: true,
        }
    }

    /// `None` for a value that is no number, text or list of bytes.
    pub fn of_value(value: &Value) -> Option<Self> {
        Some(match value {
            Value::Number(_) | Value::Big(_) => Self::parse(&value.to_string(), true),
            Value::Text(text) => Self::parse(text, false),
            Value::List(items) => {
                let byte = |item: &Value| {
                    item.to_string().parse::<u8>().ok().map(|own| format!("{own:02x}"))
                };
                Self::parse(&items.iter().map(byte).collect::<Option<String>>()?, false)
            }
            _ => return None,
        })
    }

    pub fn matches(&self, other: &Self) -> bool {
        let bare = |own: &Self| own.text.trim_start_matches("0x").to_owned();
        self.readings.iter().any(|own| other.readings.contains(own))
            || self.float.is_some() && self.float == other.float
            || self.readings.is_empty() && bare(self).eq_ignore_ascii_case(&bare(other))
    }

    /// Roughly how many values lie as near to `other` as this does, and so could have been hit by luck instead.
    pub fn distance(&self, other: &Self) -> u128 {
        let gaps = self.readings.iter().flat_map(|a| {
            other.readings.iter().map(move |b| a.abs_diff(*b) / greatest_divisor(*a, *b).max(1))
        });
        let of_floats = || self.float.zip(other.float).map(|(a, b)| a.abs_diff(b).into());
        let of_texts = || {
            1 << (4 * self.text.bytes().zip(other.text.bytes()).filter(|(a, b)| a != b).count())
                .min(64)
        };
        gaps.min().or_else(of_floats).unwrap_or_else(of_texts)
    }

    /// Its text, in hexadecimal if `model` is, so that the eye can compare the two.
    pub fn spelled_like(&self, model: &Self) -> String {
        match self.readings.first() {
            Some(number) if model.is_hex && !self.is_hex => {
                let digits = model.text.trim_start_matches("0x").trim_start_matches("0X");
                format!(
                    "{}{number:0width$x}",
                    &model.text[..model.text.len() - digits.len()],
                    width = digits.len()
                )
            }
            _ => format!("{:.120}", self.text),
        }
    }
}

/// The integer that a spreadsheet has written in groups of three digits.
fn without_separators(text: &str) -> Option<u128> {
    let groups: Vec<&str> = text.split([',', '.', ' ', '\'', '\u{a0}', '\u{202f}']).collect();
    let (first, rest) = groups.split_first()?;
    let is_grouped = (1..=3).contains(&first.len()) && rest.iter().all(|group| group.len() == 3);
    groups.concat().parse().ok().filter(|_| is_grouped && !rest.is_empty())
}

pub fn greatest_divisor(a: u128, b: u128) -> u128 {
    if b == 0 { a } else { greatest_divisor(b, a % b) }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn gives(number: f64, written: &str) -> bool {
        Checksum::of_value(&Value::Number(number))
            .unwrap()
            .matches(&Checksum::parse(written, false))
    }

    #[test]
    fn one_value_has_many_spellings() {
        for written in ["4294967040", "-256", "0xFFFFFF00", "ffffff00", " 4294967040.0"] {
            assert!(gives(4_294_967_040.0, written) && gives(-256.0, written), "{written}");
        }
        assert!(gives(1_234_567.0, "1,234,567") && gives(1234.0, "1 234") && !gives(123.0, "1,23"));
        assert!(gives(16.0, "10") && gives(10.0, "10") && gives(0.1, "1.0e-1"));
        assert!(
            !gives(17.0, "10")
                && !gives(0.1, "0.10000000000000002")
                && !gives(1.0, "-1")
                && !gives(1.0, "")
        );
        assert!(!Checksum::parse("10", true).matches(&Checksum::parse("16", true)));
    }

    #[test]
    fn round_scores_are_near_each_other() {
        let distance = |a, b| Checksum::parse(a, true).distance(&Checksum::parse(b, true));
        assert_eq!([distance("30000", "10000"), distance("30001", "10000")], [2, 20001]);
    }
}
