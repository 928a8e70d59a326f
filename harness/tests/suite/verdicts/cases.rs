//! The small projects in `fixtures/verdicts`, each of which once had a wrong verdict.

use super::*;
use crate::common::engines::wants;

fn case(name: &str) -> Project {
    let project = Project::copy_of(&format!("harness/tests/fixtures/verdicts/{name}"));
    project.write("samerun.toml", project.read("samerun.toml").replace(",\"jsc\"", ""));
    project
}

fn check(name: &str) -> crate::common::Ran {
    case(name).run("check --cases 6 --runtime quickjs,node")
}

#[test]
fn an_adapter_that_plays_nothing_is_an_error() {
    check("async-over").exits(2).says("`over` returns a promise");
    check("empty-step").exits(2).says("the same as its run's first");
}

#[test]
fn an_invariant_that_returns_false_has_failed() {
    let finding = case("invariant-false").run(CHECK).only_finding();
    assert_eq!(json!([finding["kind"], finding["changes"]]), json!(["invariant", 1]));
}

#[test]
fn what_is_misspelt_or_unseen_is_named() {
    check("misspelt-input")
        .exits(0)
        .says("g.js:1: the input `dX` is read")
        .says("did you mean `dx`?");
    check("private-field")
        .exits(0)
        .says("`ship` in the state of g has a private field, `#x`, which is not compared");
}

#[test]
fn honest_receipts_are_verified() {
    for name in ["microtask", "module-order"] {
        check(name).exits(0);
        case(name).run("verify receipt.json").exits(0);
    }
    let collation = case("collation");
    collation.run("verify receipt.json").exits(2).says("it has no Intl").says("`authority`");
    collation.run("verify receipt.json --runtime node").exits(0).says("node gives 4");
}

#[test]
fn sound_games_pass() {
    assert_eq!(states(&case("module-cycle"), 1, "quickjs,node")[0]["state"]["v"], 6);
    let dates = states(&case("date-text"), 1, &all_engines());
    assert_eq!(json!([dates[0]["state"]["days"], dates[1]]), json!([4, null]));
    for name in ["module-cycle", "date-text", "uuid"] {
        check(name).exits(0);
    }
    case("subtle").run("check --cases 6 --runtime node").exits(0);
    check("subtle").exits(2).says("it has no crypto.subtle");
}

#[test]
fn the_monotonic_clock_never_goes_back() {
    if wants("clang") {
        let project = case("monotonic");
        // Nor from one game to the next.
        project.edit("game.c", "back=0;", "back=now()<last;");
        project.run("check --cases 6 --runtime wasm,wasm@node").exits(0);
    }
}
