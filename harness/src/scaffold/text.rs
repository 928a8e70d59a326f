//! Putting users' names and paths into files, where they must stay text.

/// A string literal that TOML and JavaScript read alike. It has no line break, so it is safe in a
/// comment too.
pub fn quoted(text: &str) -> String {
    let escaped = |c: char| match c {
        '"' | '\\' => format!("\\{c}"),
        _ if c.is_control() || matches!(c, '\u{2028}' | '\u{2029}') => {
            format!("\\u{:04X}", c as u32)
        }
        _ => c.into(),
    };
    format!("\"{}\"", text.chars().map(escaped).collect::<String>())
}

/// A name that needs no quotes or escapes in any file. It is `fallback` if nothing is left of it.
pub fn plain_name(text: &str, joint: &str, fallback: &str) -> String {
    let words = text.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    let name = words.collect::<Vec<_>>().join(joint).to_ascii_lowercase();
    if name.is_empty() { fallback.into() } else { name }
}

/// A file of `templates/adapters`, with the game's name in it and `lines` at its one mark for them.
pub fn filled(template: &str, game: &str, lines: &[String]) -> String {
    let line = |line: &str| match line.ends_with("PROJECT_LINES") {
        true => lines.iter().map(|line| format!("{line}\n")).collect(),
        false => line.replace("GAME_NAME", game) + "\n",
    };
    template.lines().map(line).collect()
}
