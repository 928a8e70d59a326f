//! What an earlier samerun stored still opens. A fixture is never edited: a new format gets a new one.
//!
//! input.rs plays `case-1.json`, and reports.rs opens `outcome-1.json`.

use crate::common::{Project, repository};
use serde_json::{Value as Json, json};

const FIXTURES: &str = "harness/tests/fixtures/formats";

/// A game with a leak and a faulty `save`, with the corpus that `fuzz` left.
fn stored() -> Project {
    Project::copy_of(&format!("{FIXTURES}/project-1"))
}

#[test]
fn a_configuration_with_every_key_opens() {
    samerun::Project::load(repository().join(FIXTURES).join("samerun-1.toml")).unwrap();
}

#[test]
fn a_repro_shows_its_finding_again_and_passes_once_the_game_is_mended() {
    let project = stored();
    let repros = project.list("corpus/g/repros");
    assert_eq!(repros.len(), 2);
    for name in repros {
        let path = format!("corpus/g/repros/{name}");
        let file: Json = serde_json::from_str(&project.read(&path)).unwrap();
        let found = project.run(&format!("replay {path} --json")).only_finding();
        for key in ["kind", "tick", "path"] {
            assert_eq!(found[key], file["finding"][key], "{key} of {name}");
        }
    }
    project.edit("game.js", "record: best", "record: 0");
    project.edit("game.js", "{ ...game, charge: 0 }", "game");
    let game = &project.run("check --cases 4 --json").exits(0).json()["games"][0];
    assert_eq!(json!([game["replayed"], game["fixed"]]), json!([2, 2]));
}

#[test]
fn fuzz_resumes_from_learned_cases_and_check_ignores_them() {
    let project = stored();
    // No search would guess the learned case's seed.
    project.write(
        "game.js",
        "export const init = ({ seed }) => ({ t: 0, seed });
         export function step(game) {
           if (++game.t === 2 && String(Math.imul(game.seed, 7919)) === 'PRODUCT') throw new Error('resumed');
         }"
        .replace("PRODUCT", &1_386_621_873_i32.wrapping_mul(7919).to_string()),
    );
    std::fs::remove_dir_all(project.path("corpus/g/repros")).unwrap();
    project.run("check --cases 30").exits(0);
    project.run("fuzz --cases 30 --seed 0").exits(1).says("resumed");
}

#[test]
fn a_case_may_have_keys_of_a_later_samerun_and_not_a_later_format() {
    let project = stored();
    let path = format!("corpus/g/repros/{}", project.list("corpus/g/repros")[0]);
    project.edit(&path, "\"version\": 1,", "\"version\": 1, \"later\": [1],");
    project.edit(&path, "\"kind\":\"restore\"", "\"kind\":\"later\",\"later\":1");
    project.edit(&path, "\"name\":\"restore\"", "\"name\":\"restore\",\"later\":1");
    project.run(&format!("replay {path}")).exits(1);
    project.edit(&path, "\"format\": 1", "\"format\": 2");
    project.run("check").exits(2).says(&path).says("a newer samerun may read it");
}

#[test]
fn what_is_written_today_has_every_key_of_format_1() {
    fn require_keys(old: &Json, new: &Json, place: &str) {
        if let (Some(old), Some(new)) = (old.get(0), new.get(0)) {
            require_keys(old, new, place);
        }
        for (key, value) in old.as_object().into_iter().flatten().filter(|_| !new.is_null()) {
            let today = new.get(key).unwrap_or_else(|| panic!("{place}.{key} is gone"));
            // A case's keys are the game's own, and a cause may lack a place.
            if !["case", "causes"].contains(&key.as_str()) {
                require_keys(value, today, &format!("{place}.{key}"));
            }
        }
    }
    let old = serde_json::from_str(include_str!("../fixtures/formats/outcome-1.json")).unwrap();
    require_keys(&old, &stored().run("check --cases 4 --json").exits(1).json(), "outcome");
}
