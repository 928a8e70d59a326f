//! Each of samerun's parsers, fed any bytes. A panic here is a bug: errors are expected, and what is
//! accepted must also hold up in use.

use std::sync::LazyLock;

use samerun_sdk::digest::digest;
use samerun_sdk::encoding::Reader;

use crate::case::{Case, generate};
use crate::corpus::StoredCase;
use crate::error::{Result, Source};
use crate::project::{Game, Project};
use crate::runtime::{Reply, parse_reply};
use crate::state::{Rules, State, differences};
use samerun_verify::Receipt;

/// A game with a field of every type, and one whose tape can be a string of held keys.
const EVERY_FIELD: &str = r#"
[game.g]
command = { none = ["none"] }
players = 2
score = "score"
setup = { seed = "u64", day = "date", name = "text", mode = ["a", "b"] }
input = { x = { min = -1.0, max = 1.0 }, n = "i32", go = { type = "bool", pulse = true } }

[game.keys]
command = { none = ["none"] }
input = { left = "bool", right = "bool" }
"#;

static PROJECT: LazyLock<Project> =
    LazyLock::new(|| project(EVERY_FIELD).expect("the declaration above is valid"));

fn project(text: &str) -> Result<Project> {
    Project::parse(Source { name: "samerun.toml", text }, "/".into())
}

/// Renders the error too, as its snippet does arithmetic on positions.
fn accepted<T>(result: Result<T>) -> Option<T> {
    result.map_err(|error| error.to_string()).ok()
}

/// Whatever declaration is accepted must give cases that its own reader takes back.
pub fn config(bytes: &[u8]) {
    let Some(project) = str::from_utf8(bytes).ok().and_then(|text| accepted(project(text))) else {
        return;
    };
    for game in project.games.iter().take(2) {
        let mut game = game.clone();
        game.schema.ticks = game.schema.ticks.min(20);
        assert_is_storable(&game, generate::case(&game.schema, &mut fastrand::Rng::with_seed(0)));
    }
}

/// Whatever case is accepted must be written and read back unchanged.
pub fn case(bytes: &[u8]) {
    let game = &PROJECT.games[0];
    let read = |text: &str| StoredCase::parse(Source { name: "case.json", text }, |_| Ok(game));
    if let Some(stored) = str::from_utf8(bytes).ok().and_then(|text| accepted(read(text))) {
        let text = stored.text(game);
        assert_eq!(accepted(read(&text)).map(|again| again.text(game)), Some(text));
    }
}

/// The bytes are two states. Their digests must differ just when a difference can be shown.
pub fn encoding(bytes: &[u8]) {
    let (first, second) = bytes.split_at(bytes.len() / 2);
    let rules = Rules::default();
    let read = |bytes| {
        let (state, digest) = (State::decode(bytes, false, &rules), digest(bytes, false, &rules));
        Some((state.ok()?, digest.ok()?.value))
    };
    if let (Some((a, digest_a)), Some((b, digest_b))) = (read(first), read(second)) {
        let differences = differences(&[&a, &b], 1);
        assert_eq!(digest_a == digest_b, differences.is_empty(), "{a:?}\n{b:?}");
    }
}

/// Whatever reply is accepted must hold a value that the SDK's reader can walk.
pub fn protocol(bytes: &[u8]) {
    if let Ok(Reply::Done { value, .. }) = parse_reply(bytes) {
        Reader::new(&value).skip().expect("an accepted value is well formed");
    }
}

/// Whatever receipt is accepted must hold a case that a case file can.
pub fn receipt(bytes: &[u8]) {
    let Ok(receipt) = Receipt::parse(&PROJECT, bytes) else { return };
    if let (Ok(case), Ok(_)) = (receipt.case(&receipt.game.schema), receipt.transcript_holds()) {
        assert_is_storable(receipt.game, case);
    }
}

fn assert_is_storable(game: &Game, case: Case) {
    let text = StoredCase::plain(game, case.clone()).text(game);
    let read = StoredCase::parse(Source { name: "case.json", text: &text }, |_| Ok(game));
    assert_eq!(read.map(|stored| stored.case).map_err(|error| error.to_string()), Ok(case));
}
