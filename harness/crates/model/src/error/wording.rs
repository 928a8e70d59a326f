//! What JSON and TOML readers say, reworded for someone who typed the file and knows no Rust.

pub fn is_about_type(said: &str) -> bool {
    said.starts_with("invalid type: ") || said.starts_with("invalid value: ")
}

/// Turns "invalid type: sequence, expected u32" into "expected a whole number …, not a list".
pub fn without_type_names(said: &str) -> String {
    if let Some(what) = said.strip_prefix("EOF while parsing ") {
        return format!("the text ends in the middle of {what}");
    }
    let parts = said.split_once(": ").and_then(|(_, rest)| rest.rsplit_once(", expected "));
    let Some((found, expected)) = parts.filter(|_| is_about_type(said)) else {
        return said.replacen("missing field", "missing key", 1);
    };
    let expected = match expected {
        "u16" => "a whole number from 0 to 65535",
        "u32" => "a whole number from 0 to 4294967295",
        "u64" | "usize" => "a whole number from 0 up",
        "f64" => "a number",
        "a boolean" => "true or false",
        "a string" => "quoted text",
        "a sequence" => "a list in brackets",
        _ if expected == "a map" || expected.starts_with("struct ") => "keys and their values",
        _ => expected,
    };
    let found = match found.split_once(' ').unwrap_or((found, "")) {
        ("sequence", _) => "a list".into(),
        ("map", _) => "keys and their values".into(),
        ("string", text) => format!("the text {text}"),
        ("floating", number) => number.trim_start_matches("point ").into(),
        ("integer" | "boolean", value) => value.into(),
        _ => found.to_owned(),
    };
    format!("expected {expected}, not {found}")
}

/// Advice on a character that editors, chat programs and input methods put in unasked.
pub fn stray_character(marked: &str) -> Option<String> {
    marked.chars().find_map(|character| {
        let code = format!("U+{:04X}", u32::from(character));
        Some(match character {
            '\0' => "this looks like UTF-16: save the file with the UTF-8 encoding".into(),
            '‘' | '’' | '“' | '”' | '„' | '«' | '»' => {
                format!("{character} is a typographic quote: write a straight \"")
            }
            '−' | '–' | '—' => format!("{character} is {code}: write a plain -"),
            '\u{ff01}'..='\u{ff5e}' => format!("{character} is full-width: write it in ASCII"),
            '\u{200b}'..='\u{200f}' | '\u{2060}' | '\u{feff}' => {
                format!("an invisible {code} stands here: delete it")
            }
            _ if character.is_whitespace() && !character.is_ascii() => {
                format!("the space here is {code}: type a plain one")
            }
            _ => return None,
        })
    })
}

/// Advice on what JavaScript or Python allows and JSON does not. `rest` starts at the mistake.
pub fn json_habit(rest: &str, said: &str) -> Option<&'static str> {
    let starts = |words: &[&str]| words.iter().any(|word| rest.starts_with(word));
    Some(match said {
        _ if said.starts_with("control character") => "close the text with a straight \"",
        _ if starts(&["//", "/*", "#"]) => "JSON has no comments",
        _ if starts(&["'"]) => "JSON quotes with \", not '",
        _ if starts(&["True", "False", "TRUE", "FALSE"]) => "write true or false in lower case",
        _ if starts(&["NaN", "Infinity"]) => "a number must be finite",
        "trailing comma" => "JSON allows none before a closing bracket",
        "invalid number" => "write it like 7, -7 or 0.5",
        "trailing characters" => "one JSON value is expected here",
        "key must be a string" if rest.starts_with([']', '}']) => "remove the comma before this",
        "key must be a string" if rest.starts_with(|c: char| c.is_ascii_digit()) => {
            "a number has a decimal point, and no commas"
        }
        "key must be a string" if rest.starts_with(char::is_alphabetic) => "put it in \"quotes\"",
        "expected value" if rest.starts_with([']', '}']) => "remove the comma before this",
        "expected value" if rest.starts_with(['+', '.']) => "write a number like 7, -7 or 0.5",
        _ => return None,
    })
}
