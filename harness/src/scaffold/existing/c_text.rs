//! What can be told from the text of a C or C++ source.

const ENTRY_POINTS: [&str; 5] = ["main", "wmain", "WinMain", "wWinMain", "SDL_main"];

pub fn defines_main(source: &str) -> bool {
    let code = without_comments_and_literals(source);
    let in_name = |c: char| c.is_alphanumeric() || c == '_';
    let mut uses = ENTRY_POINTS.iter().flat_map(|name| code.match_indices(name));
    uses.any(|(start, name)| {
        let (before, after) = (&code[..start], code[start + name.len()..].trim_start());
        // A definition has a type before its name, and no `;` straight after its parameters.
        let body = after.strip_prefix('(').and_then(|rest| rest.split_once(')'));
        let starts_body = |(_, rest): (&str, &str)| {
            rest.trim_start().starts_with(|c| in_name(c) || matches!(c, '{' | '#' | '-'))
        };
        !before.ends_with(in_name)
            && before.trim_end().ends_with(in_name)
            && body.is_some_and(starts_body)
    })
}

/// The names in its `#include "..."` lines.
pub fn includes(source: &str) -> impl Iterator<Item = &str> {
    source.lines().filter_map(|line| {
        let rest = line.trim_start().strip_prefix('#')?.trim_start().strip_prefix("include")?;
        Some(rest.trim_start().strip_prefix('"')?.split_once('"')?.0)
    })
}

fn without_comments_and_literals(mut source: &str) -> String {
    let mut code = String::new();
    while let Some(start) = source.find(['/', '"', '\'']) {
        code.push_str(&source[..start]);
        code.push(' ');
        let (mark, rest) = source[start..].split_at(1);
        source = match (mark, rest.chars().next()) {
            ("/", Some('/')) => &rest[rest.find('\n').unwrap_or(rest.len())..],
            ("/", Some('*')) => rest[1..].split_once("*/").map_or("", |(_, after)| after),
            ("/", _) => rest,
            _ => after_literal(rest, mark),
        };
    }
    code + source
}

/// A line's end ends a literal too, so that a stray quote hides little.
fn after_literal<'s>(text: &'s str, quote: &str) -> &'s str {
    let mut characters = text.chars();
    while let Some(character) = characters.next() {
        if character == '\\' {
            characters.next();
        } else if character == '\n' || quote.starts_with(character) {
            break;
        }
    }
    characters.as_str()
}
