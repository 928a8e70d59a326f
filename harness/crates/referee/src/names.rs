//! The filter for the names that boards show. It stops accidents and lazy abuse, not determined abuse.

use super::api_error::{ApiError, ApiResult};
use crate::project::leaderboard::Settings;

const UNNAMED: &str = "anonymous";

pub fn filter(name: Option<&str>, settings: &Settings) -> ApiResult<String> {
    let name = name.map(str::trim).filter(|name| !name.is_empty());
    let Some(name) = name else { return Ok(UNNAMED.into()) };
    let is_blocked = |word: &String| !fold(word).is_empty() && fold(name).contains(&fold(word));
    let problem = if name.chars().nth(settings.name_length).is_some() {
        format!("a name has at most {} characters", settings.name_length)
    } else if name.chars().any(is_unseen) {
        "a name has no control or invisible characters".into()
    } else if settings.blocked_words.iter().any(is_blocked) {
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

/// Letters alone, in lower case, with the usual stand-ins undone.
fn fold(text: &str) -> String {
    let letter = |character| match character {
        '0' => 'o',
        '1' | '!' => 'i',
        '3' => 'e',
        '4' | '@' => 'a',
        '5' | '$' => 's',
        '7' => 't',
        other => other,
    };
    text.to_lowercase()
        .chars()
        .map(letter)
        .filter(|character| character.is_alphanumeric())
        .collect()
}
