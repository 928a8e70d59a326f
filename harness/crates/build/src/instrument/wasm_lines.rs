//! What the counters of a wasm module with DWARF say of the user's lines and functions.

use std::collections::BTreeSet;

use super::line_map::{CountedFunction, LineMap};
use super::wasm_coverage::counted_ranges;
use crate::build::Symbols;
use crate::event::Function;
use crate::project::Project;

/// Derived code has the lines of its type, and nobody wrote it.
const DERIVED: [&str; 8] = [
    "serde",
    "::fmt::Debug",
    "::clone::Clone",
    "::cmp::",
    "::hash::Hash",
    "::default::Default",
    "samerun_sdk::input",
    "__cxx_global",
];

impl LineMap {
    /// `None` if the module has no lines of the user's.
    pub fn of_module(project: &Project, module: &[u8]) -> Option<Self> {
        let symbols = Symbols::new(project, module);
        let (mut map, mut first_counter) = (Self { lines: Vec::new(), functions: Vec::new() }, 0);
        for (range, starts) in counted_ranges(module).ok()? {
            let counter = first_counter;
            first_counter += starts.len();
            let rows = symbols.own_lines(range.clone());
            let Some(frames) =
                rows.first().map(|(address, _)| symbols.frames((*address).max(range.start)))
            else {
                continue;
            };
            let Some(own) = frames.last().filter(|own| {
                !own.is_in_sdk && !DERIVED.iter().any(|word| own.function.contains(word))
            }) else {
                continue;
            };
            let mut lines = BTreeSet::new();
            for (address, place) in &rows {
                let governing =
                    starts.iter().zip(counter..).filter(|(start, _)| *start <= address).max();
                lines.insert((place.clone(), governing.map_or(counter, |(_, counter)| counter)));
            }
            let places: BTreeSet<_> = rows.iter().map(|(_, place)| place).collect();
            let (first, name) = (&rows[0].1, short_name(&own.function));
            if !name.contains("closure") && !name.contains("operator()") && !starts.is_empty() {
                let function = Function {
                    name,
                    file: first.file.clone(),
                    line: first.line,
                    lines: places.len() as u32,
                };
                map.functions.push(CountedFunction { function, counter, made: None });
            }
            map.lines.extend(lines);
        }
        (!map.lines.is_empty()).then_some(map)
    }
}

/// The last part of a path, without its type arguments.
fn short_name(function: &str) -> String {
    let mut depth = 0;
    let outside = function.chars().filter(|own| {
        depth += i32::from(*own == '<');
        let is_outside = depth == 0;
        depth -= i32::from(*own == '>' && depth > 0);
        is_outside
    });
    outside.collect::<String>().trim_end_matches(':').rsplit("::").next().unwrap_or_default().into()
}
