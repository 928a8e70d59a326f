//! Where several states differ.

use std::collections::BTreeSet;

use super::path::is_plain_name;
use super::value::by_key;
use super::{Path, State, Step, Value};

/// One place at which the states do not all agree.
#[derive(Clone, Debug, PartialEq)]
pub struct Difference {
    pub path: Path,
    /// The path with its indices and data keys wildcarded, by which findings are told apart.
    pub pattern: Path,
    /// One for each state.
    pub values: Vec<Value>,
}

/// The first `most` differences, in the order of the first state's fields, with `$over` last.
pub fn differences(states: &[&State], most: usize) -> Vec<Difference> {
    if states.is_empty() {
        return Vec::new();
    }
    let mut walk =
        Walk { path: Path::default(), pattern: Path::default(), found: Vec::new(), most };
    walk.compare(&states.iter().map(|state| &state.value).collect::<Vec<_>>());
    let overs: Vec<Value> = states.iter().map(|state| Value::Bool(state.over)).collect();
    (walk.path, walk.pattern) = (Path::over(), Path::over());
    walk.compare(&overs.iter().collect::<Vec<_>>());
    walk.found
}

struct Walk {
    path: Path,
    pattern: Path,
    found: Vec<Difference>,
    most: usize,
}

impl Walk {
    fn compare(&mut self, values: &[&Value]) {
        if self.found.len() >= self.most || values.iter().all(|value| *value == values[0]) {
            return;
        }
        let found_before = self.found.len();
        self.compare_lists(values);
        self.compare_maps(values);
        // Scalars end up here, and so do lists that differ only by trailing nulls.
        if self.found.len() == found_before {
            let values = values.iter().map(|&value| value.clone()).collect();
            self.found.push(Difference {
                path: self.path.clone(),
                pattern: self.pattern.clone(),
                values,
            });
        }
    }

    fn compare_lists(&mut self, values: &[&Value]) -> Option<()> {
        let lists = values.iter().map(|value| match value {
            Value::List(items) => Some(items),
            _ => None,
        });
        let lists: Vec<&Vec<Value>> = lists.collect::<Option<_>>()?;
        for index in 0..lists.iter().map(|items| items.len()).max()? {
            let items: Vec<&Value> =
                lists.iter().map(|items| items.get(index).unwrap_or(&Value::Null)).collect();
            self.descend(Step::Index(index), true, &items);
        }
        Some(())
    }

    fn compare_maps(&mut self, values: &[&Value]) -> Option<()> {
        let maps = values.iter().map(|value| match value {
            Value::Map { entries, keys_are_data } => Some((entries, *keys_are_data)),
            _ => None,
        });
        let maps: Vec<_> = maps.collect::<Option<_>>()?;
        // A map at the top is a game's own fields, whatever type holds them.
        let all_data =
            !self.path.0.is_empty() && maps.iter().all(|(_, keys_are_data)| *keys_are_data);
        let lookups: Vec<_> = maps.iter().map(|(entries, _)| by_key(entries)).collect();
        let mut keys: Vec<&str> =
            maps.iter().flat_map(|(entries, _)| *entries).map(|(key, _)| key.as_str()).collect();
        if maps[0].1 {
            // A hash map's order changes from run to run, and the first difference must not.
            keys.sort_unstable();
        }
        let mut seen = BTreeSet::new();
        for key in keys.into_iter().filter(|key| seen.insert(*key)) {
            let fields: Vec<&Value> =
                lookups.iter().map(|map| *map.get(key).unwrap_or(&&Value::Null)).collect();
            let numbered = !self.path.0.is_empty() && key.contains(|c: char| c.is_ascii_digit());
            self.descend(
                Step::Key(key.into()),
                all_data || numbered || !is_plain_name(key),
                &fields,
            );
        }
        Some(())
    }

    fn descend(&mut self, step: Step, is_data: bool, values: &[&Value]) {
        self.pattern.0.push(if is_data { Step::Any } else { step.clone() });
        self.path.0.push(step);
        self.compare(values);
        self.path.0.pop();
        self.pattern.0.pop();
    }
}
