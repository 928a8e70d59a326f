//! Tests the digests that the JavaScript runtimes give against `sdk/tests/vectors.json`.

use std::fs;

use serde_json::Value as Json;

use super::{Lineup, Report, Request, Selection, Watch};
use crate::build::Builder;
use crate::case::{Case, FieldValue};
use crate::project::Project;
use crate::state::Rules;

fn rules_of(vector: &Json) -> Rules {
    let paths = |key: &str| {
        let paths = vector[key].as_array().into_iter().flatten();
        paths.map(|path| path.as_array().unwrap().iter().map(Json::as_str).collect::<Vec<_>>())
    };
    let mut rules = Rules { signed_zero: vector["signed_zero"] == true, ..Rules::default() };
    paths("ignore").for_each(|path| rules.mask.ignore(&path));
    paths("unordered").for_each(|path| rules.mask.unorder(&path));
    rules
}

#[test]
fn every_engine_gives_the_pinned_digests() {
    const GAME: &str = "
        export const init = ({ source, over }) => ({ value: (0, eval)(`(${source})`), over });
        export const step = () => {};
        export const state = (game) => game.value;
        export const over = (game) => game.over;";
    let folder = tempfile::tempdir().unwrap();
    let config = "[game.g]\njs = 'game.js'\nsetup = { source = 'text', over = 'bool' }\ninput = { x = 'bool' }";
    fs::write(folder.path().join("samerun.toml"), config).unwrap();
    fs::write(folder.path().join("game.js"), GAME).unwrap();
    let project = Project::load(folder.path().join("samerun.toml")).unwrap();
    let game = project.game("g").unwrap();
    let more = std::env::var("SAMERUN_TEST_ENGINES").unwrap_or_default();
    let more = more.split(',').filter(|name| super::engines::kinds().any(|kind| kind == *name));
    let names = ["quickjs", "node"].into_iter().chain(more).map(String::from).collect();
    let selection = Selection { names, ..Selection::default() };
    let lineup = Lineup::assemble(&mut Builder::new(&project, &|_| {}), game, &selection).unwrap();

    let file = concat!(env!("CARGO_MANIFEST_DIR"), "/../../../sdk/tests/vectors.json");
    let file: Json = serde_json::from_slice(&fs::read(file).unwrap()).unwrap();
    for vector in file["vectors"].as_array().unwrap() {
        let rules = rules_of(vector);
        for source in vector["js"].as_array().unwrap() {
            let text = FieldValue::Text(source.as_str().unwrap().into());
            let setup = vec![text, FieldValue::Bool(vector["over"] == true)];
            let case = Case { setup, ticks: 0, tape: Vec::new() };
            let request =
                Request::new(Watch::last(Report::Digest), &rules, game.limits).whole(&case);
            for runtime in &lineup.runtimes {
                let (run, name) = (runtime.run(&request).unwrap(), &runtime.about().name);
                assert_eq!(run.stop, None, "{source} on {name}");
                assert_eq!(
                    format!("{:016x}", run.digests[0]),
                    vector["digest"],
                    "{source} on {name}"
                );
                assert_eq!(run.has_nan, vector["has_nan"] == true, "{source} on {name}");
            }
        }
    }
}
