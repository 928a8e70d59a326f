//! Edits that the gate passes without having seen them at work.

use super::*;

/// No run is long enough for a bonus.
const BONUS: &str = "const BONUS = 500;
const DOUBLE_BONUS = 2 * BONUS;
function reward(game) {
  game.score += DOUBLE_BONUS;
  game.lane = 0;
}
";

fn with_bonus() -> Project {
    let code = BOSS
        .replace("game.lane = lane;", "game.lane = lane;\n  if (game.tick > 999) reward(game);");
    released(Project::js(DECLARATION, &format!("{BONUS}{code}")))
}

fn warnings_after(old: &str, new: &str) -> Vec<String> {
    let project = with_bonus();
    project.edit("game.js", old, new);
    let ran = quick(&project, "gate --json").exits(0);
    let listed = ran.json()["games"][0]["unexercised"].as_array().cloned().unwrap_or_default();
    let warnings = listed
        .iter()
        .map(|edit| format!("game.js:{}: {}", edit["line"], edit["message"].as_str().unwrap()));
    warnings.inspect(|warning| assert!(ran.stderr.contains(warning), "{}", ran.stderr)).collect()
}

#[test]
fn a_changed_line_that_never_ran_is_named() {
    let expected =
        "game.js:5: this line has changed since version 1, and no compared case ran the change";
    assert_eq!(warnings_after("game.lane = 0", "game.lane = 1"), [expected]);
    assert_eq!(
        warnings_after("999) reward(game)", "999) reward({ ...game })").len(),
        1,
        "a part of a line that ran"
    );
}

#[test]
fn a_changed_constant_is_named_with_the_readers_that_never_ran() {
    let expected = "game.js:1: `BONUS` has changed since version 1, and no compared case ran the code that reads it at game.js:4";
    assert_eq!(warnings_after("BONUS = 500", "BONUS = 600"), [expected]);
}

#[test]
fn an_edit_that_ran_or_changes_no_code_is_not() {
    assert_eq!(warnings_after("game.tick += 1", "game.tick++"), [""; 0]);
    assert_eq!(
        warnings_after("  game.lane = 0;", "  // Back to the start.\n\n    game.lane = 0;"),
        [""; 0]
    );
}
