//! Something that a state may meet, such as `rows >= 4`.

use std::cmp::Ordering;
use std::str::FromStr;

use serde::Deserialize;
use serde_json::Value as Json;

use super::{Path, Step, Value};

/// The longer signs come first, and each lists the orders of value and literal that meet it.
const COMPARISONS: [(&str, &[Ordering]); 6] = [
    ("==", &[Ordering::Equal]),
    ("!=", &[Ordering::Less, Ordering::Greater]),
    ("<=", &[Ordering::Less, Ordering::Equal]),
    (">=", &[Ordering::Greater, Ordering::Equal]),
    ("<", &[Ordering::Less]),
    (">", &[Ordering::Greater]),
];

#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "String")]
pub struct Target {
    pub text: String,
    pub path: Path,
    orders: &'static [Ordering],
    literal: Value,
}

impl Target {
    pub fn is_met_by(&self, state: &[u8]) -> bool {
        self.test(state) == Some(true)
    }

    /// Whether an encoded state meets it, or `None` if it has no value of the literal's type at the path.
    pub fn test(&self, state: &[u8]) -> Option<bool> {
        let value = match Value::find(state, &self.path) {
            Ok(Value::Null) => match self.list().map(|list| Value::find(state, &list)) {
                Some(Ok(Value::List(items))) => Value::Number(items.len() as f64),
                _ => return None,
            },
            found => found.unwrap_or(Value::Null),
        };
        let order = match (&value, &self.literal) {
            (Value::Bool(own), Value::Bool(wanted)) => Some(own.cmp(wanted)),
            (Value::Text(own), Value::Text(wanted)) => Some(own.cmp(wanted)),
            _ => value.number()?.partial_cmp(&self.literal.number()?),
        };
        Some(order.is_some_and(|order| self.orders.contains(&order)))
    }

    /// The path before a closing `length`.
    pub fn list(&self) -> Option<Path> {
        match self.path.0.split_last() {
            Some((Step::Key(key), list)) if key == "length" => Some(Path(list.into())),
            _ => None,
        }
    }

    /// Whether the value must rise to meet it, if only rising or only falling can.
    pub fn rises(&self) -> Option<bool> {
        let [above, below] =
            [Ordering::Greater, Ordering::Less].map(|order| self.orders.contains(&order));
        (above != below).then_some(above)
    }
}

impl FromStr for Target {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        // A quoted key may hold a sign, so the first sign that has a path before it is the one.
        let split = |(at, _): (usize, &str)| {
            let (sign, orders) =
                COMPARISONS.iter().find(|(sign, _)| text[at..].starts_with(sign))?;
            Some((text[..at].trim().parse::<Path>().ok()?, *orders, text[at + sign.len()..].trim()))
        };
        let (path, orders, written) = text.match_indices(['=', '!', '<', '>']).find_map(split).ok_or_else(|| {
format!("`{text}` must be a path, one of == != < <= > >=, and a literal, as in `rows >= 4`")
})?;
        let single_quoted = written.strip_prefix('\'').and_then(|rest| rest.strip_suffix('\''));
        let literal = match (serde_json::from_str(written), single_quoted) {
            (Ok(Json::Number(number)), _) => Value::Number(number.as_f64().unwrap_or_default()),
            (Ok(Json::Bool(flag)), _) => Value::Bool(flag),
            (Ok(Json::String(text)), _) => Value::Text(text),
            (_, Some(text)) => Value::Text(text.into()),
            _ => return Err(format!("`{text}` must end in a number, true, false or quoted text")),
        };
        let target = Self { text: text.trim().into(), path, orders, literal };
        if target.path.0.contains(&Step::Any) {
            Err(format!("`{}` must name one value, so it can have no `*`", target.path))
        } else if target.rises().is_some() && target.literal.number().is_none() {
            Err(format!("in `{text}`, only == and != can compare what is not a number"))
        } else {
            Ok(target)
        }
    }
}

impl TryFrom<String> for Target {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_target_compares_a_value_of_its_own_type() {
        let state = json!({ "rows": 4, "boss": { "phase": "a<b" }, "won": false, "keys": [7, 8], "a>b": 1 });
        let mut bytes = Vec::new();
        samerun_sdk::encoding::encode(&state, &mut bytes).unwrap();
        let is_met = |text: &str| text.parse::<Target>().unwrap().is_met_by(&bytes);
        for text in [
            "rows>=4",
            "rows < 4.5",
            "boss.phase == 'a<b'",
            "won != true",
            "keys.length == 2",
            "keys[1] > 7",
            r#"["a>b"] == 1"#,
        ] {
            assert!(is_met(text), "{text}");
        }
        for text in
            ["rows > 4", "rows != 4", "row != 4", "won == 0", "rows != \"4\"", "boss.length >= 0"]
        {
            assert!(!is_met(text), "{text}");
        }
    }

    #[test]
    fn a_malformed_target_is_refused_with_its_cause() {
        for (text, cause) in [
            ("rows = 4", "one of =="),
            (">= 4", "a path"),
            ("rows >= four", "must end in"),
            ("rows === 4", "must end in"),
            ("a[*] == 1", "no `*`"),
            ("name > 'a'", "only =="),
        ] {
            assert!(text.parse::<Target>().unwrap_err().contains(cause), "{text}");
        }
    }
}
