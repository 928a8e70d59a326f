//! The filter for the names that boards show. It stops accidents and lazy abuse, not determined abuse.

use heck::ToSnakeCase;
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;
use unicode_width::UnicodeWidthChar;

use super::api_error::{ApiError, ApiResult};
use crate::project::leaderboard::Settings;

const UNNAMED: &str = "anonymous";

pub fn filter(name: Option<&str>, settings: &Settings) -> ApiResult<String> {
    let name = name.map(str::trim).filter(|name| !name.is_empty());
    let Some(name) = name else { return Ok(UNNAMED.into()) };
    let problem = if name.chars().nth(settings.name_length).is_some() {
        format!("a name has at most {} characters", settings.name_length)
    } else if name.chars().any(is_unseen) || !name.chars().any(leaves_a_mark) {
        "a name has no control or invisible characters".into()
    } else if is_blocked(name, &settings.blocked_words) {
        "this name has a blocked word in it".into()
    } else {
        return Ok(name.into());
    };
    Err(ApiError::unfit("bad_name", problem))
}

/// Whether a character hides or steers the text around it. Joiners are left to scripts and emoji.
pub fn is_unseen(character: char) -> bool {
    character.is_control()
        || matches!(
            character,
            '\u{ad}' | '\u{61c}' | '\u{200b}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}'
                | '\u{2060}'..='\u{206f}' | '\u{3164}' | '\u{feff}'
        )
}

fn leaves_a_mark(character: char) -> bool {
    // These take room, and show nothing in it.
    let is_blank =
        matches!(character, '\u{115f}' | '\u{2800}' | '\u{fff9}'..='\u{fffc}' | '\u{1d159}');
    character.width().is_some_and(|width| width > 0) && !character.is_whitespace() && !is_blank
}

/// Whether one or more whole words of a name, run together, spell a blocked word or its plural. A `*` at
/// either end of an entry stands for the rest of one word.
fn is_blocked(name: &str, blocked: &[String]) -> bool {
    let spells = |entry: &String, words: &[String]| {
        let wanted = self::words(entry, as_letter).concat();
        let is_it =
            |run: &[String], text: String| match (entry.starts_with('*'), entry.ends_with('*')) {
                _ if text.strip_prefix(&wanted).is_some_and(|rest| matches!(rest, "" | "s")) => {
                    true
                }
                _ if run.len() > 1 => false,
                (true, true) => text.contains(&wanted),
                (false, true) => text.starts_with(&wanted),
                (true, false) => text.ends_with(&wanted),
                (false, false) => false,
            };
        let mut runs =
            (0..words.len()).flat_map(|first| (first..words.len()).map(move |last| first..=last));
        !wanted.is_empty() && runs.any(|run| is_it(&words[run.clone()], words[run].concat()))
    };
    // A digit may stand for a letter, as in "adm1n", or end a word, as in "admin1".
    let trimmed = name.trim_matches(|character: char| character.is_ascii_digit());
    let as_gap = |character: char| if character.is_ascii_digit() { ' ' } else { character };
    let readings = [words(name, as_letter), words(trimmed, as_letter), words(name, as_gap)];
    blocked.iter().any(|entry| readings.iter().any(|words| spells(entry, words)))
}

/// In lower case and without accents. A word also ends where a capital follows a small letter.
fn words(text: &str, read: fn(char) -> char) -> Vec<String> {
    let plain: String = text.nfkd().filter(|own| !is_combining_mark(*own)).map(read).collect();
    plain.to_snake_case().split('_').map(Into::into).collect()
}

fn as_letter(character: char) -> char {
    match character {
        '0' => 'o',
        '1' | '!' => 'i',
        '3' => 'e',
        '4' | '@' => 'a',
        '5' | '$' => 's',
        '7' => 't',
        other => other,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn passes(name: &&str) -> bool {
        filter(Some(name), &Settings::default()).is_ok()
    }

    #[test]
    fn a_blocked_word_inside_another_is_no_match() {
        let names = [
            "Yoshito",
            "Nazir",
            "Badminton",
            "Matsushita 7",
            "AshItaka",
            "Jeff Uckfield",
            "李明",
            "👩‍🚀",
            "42",
        ];
        assert_eq!(names.into_iter().filter(|name| !passes(name)).collect::<Vec<_>>(), [""; 0]);
    }

    #[test]
    fn blocked_words_and_invisible_names_are_refused_however_they_are_spelled() {
        let names = [
            "Admin",
            "xXAdminXx",
            "the_admin99",
            "adm1n",
            "ADM1N7",
            "a.d.m.i.n",
            "ＡＤＭＩＮ",
            "ádmín",
            "nazis",
            "motherfucker",
            "\u{2800}",
            "\u{200d}\u{fe0f}",
            "\u{115f}\u{1160}",
            "\u{ffa0}",
            "\u{e0041}",
            "\u{34f} \u{180e}",
        ];
        assert_eq!(names.into_iter().filter(passes).collect::<Vec<_>>(), [""; 0]);
    }
}
