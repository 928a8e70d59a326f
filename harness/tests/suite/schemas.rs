//! The JSON Schemas in schemas/, against real files and against the parser.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::common::{Project, Ran, repository};
use serde_json::{Value as Json, json};

const CONFIGURATION: &str = "schemas/samerun.schema.json";
const CASE: &str = "schemas/case.schema.json";
const GAME: &str =
    "export const init = () => ({ t: 0 });\nexport function step(game) { game.t++; }";

fn read(path: impl AsRef<Path>) -> String {
    fs::read_to_string(repository().join(path)).unwrap()
}

/// What the schema finds wrong with each document.
fn complaints(schema: &str, documents: &[Json]) -> Vec<Option<String>> {
    let project = Project::new(&[("documents.json", &json!(documents).to_string())]);
    let mut node = Command::new("node");
    node.current_dir(repository()).args(["harness/tests/suite/validate.js", schema]);
    let ran = Ran::of(node.arg(project.path("documents.json")));
    assert_eq!(ran.status, 0, "this test needs node and `npm ci`\n{}", ran.stderr);
    serde_json::from_value(ran.json()).unwrap()
}

/// As an editor gives TOML to a schema, with a bare date as text.
fn as_json(value: toml::Value) -> Json {
    match value {
        toml::Value::Datetime(date) => date.to_string().into(),
        toml::Value::Table(table) => {
            table.into_iter().map(|(key, it)| (key, as_json(it))).collect()
        }
        other => json!(other),
    }
}

fn files_under(folder: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let is_ours = |path: &PathBuf| {
        let name = path.file_name().unwrap().to_string_lossy();
        !name.starts_with('.') && !["target", "node_modules", "reports"].contains(&&*name)
    };
    paths
        .filter(is_ours)
        .flat_map(|path| if path.is_dir() { files_under(&path) } else { vec![path] })
        .collect()
}

#[test]
#[ignore = "needs ajv, from `npm ci`"]
fn every_configuration_and_case_in_the_repository_is_valid() {
    let (mut configurations, mut cases) = (Vec::new(), Vec::new());
    for path in files_under(repository()) {
        let extension = path.extension().and_then(|extension| extension.to_str());
        if extension == Some("toml") && read(&path).contains("[game.") {
            configurations.push((as_json(toml::from_str(&read(&path)).unwrap()), path));
        } else if extension == Some("json") && read(&path).contains("\"tape\": [") {
            let document: Json = serde_json::from_str(&read(&path)).unwrap();
            cases.extend(document.get("tape").is_some().then_some((document, path)));
        }
    }
    for (schema, files) in [(CONFIGURATION, configurations), (CASE, cases)] {
        assert!(files.len() > 10, "too few files were found for {schema}");
        let (documents, paths): (Vec<_>, Vec<_>) = files.into_iter().unzip();
        for (complaint, path) in complaints(schema, &documents).into_iter().zip(paths) {
            assert_eq!(complaint, None, "{}", path.display());
        }
    }
}

/// A `samerun.toml`, as JSON, with one value set. A `0` among the steps makes a list.
fn configuration_with(steps: &[String], value: Json) -> Json {
    let mut whole = json!({ "game": { "g": { "js": "game.js", "engines": ["quickjs"] } } });
    let place = steps.iter().fold(&mut whole, |place, step| {
        if step == "0" {
            *place = json!([null]);
            return &mut place[0];
        } else if !place.is_object() {
            *place = json!({});
        }
        &mut place[step]
    });
    *place = value;
    whole
}

fn check(configuration: &Json) -> Ran {
    let text = toml::to_string(configuration).unwrap();
    Project::new(&[("samerun.toml", &text), ("game.js", GAME)])
        .run("check --cases 1 --no-conditions --json")
}

/// Every part of the configuration's schema, with the steps to a value that it describes.
fn parts(whole: &Json, part: &Json, steps: Vec<String>, found: &mut Vec<(Vec<String>, Json)>) {
    let after = |step: &str| [steps.clone(), vec![step.into()]].concat();
    if let Some(pointer) = part["$ref"].as_str() {
        // A board's settings are a referee's and a field's parts are fields, so they would go on for ever.
        let holders = ["boards", "list", "record", "tuple", "optional", "variants"];
        if !steps.iter().any(|step| holders.contains(&step.as_str())) {
            parts(whole, whole.pointer(&pointer[1..]).unwrap(), steps, found);
        }
        return;
    }
    found.push((steps.clone(), part.clone()));
    for choice in ["anyOf", "allOf"].iter().filter_map(|key| part[key].as_array()).flatten() {
        parts(whole, choice, steps.clone(), found);
    }
    for (key, inner) in part["properties"].as_object().into_iter().flatten() {
        parts(whole, inner, after(key), found);
    }
    for (key, step) in [("items", "0"), ("additionalProperties", "g")] {
        if part[key].is_object() {
            parts(whole, &part[key], after(step), found);
        }
    }
}

fn configuration_parts() -> Vec<(Vec<String>, Json)> {
    let schema: Json = serde_json::from_str(&read(CONFIGURATION)).unwrap();
    let mut found = Vec::new();
    parts(&schema, &schema, Vec::new(), &mut found);
    found
}

/// The words that the parser offers in place of an unknown one.
fn offered(configuration: &Json) -> BTreeSet<String> {
    let error = check(configuration).exits(2).json()["error"].take();
    let advice = error.as_str().unwrap().split_once("did you mean `");
    let (_, advice) = advice.unwrap_or_else(|| panic!("{error} for {configuration}"));
    let words = match advice.split_once("(known: ") {
        Some((_, known)) => known.split(')').next(),
        None => advice.split('`').next(),
    };
    words.unwrap().split(", ").map(String::from).collect()
}

#[test]
#[ignore = "needs ajv, from `npm ci`"]
fn the_schema_has_the_parsers_keys_and_words_and_no_others() {
    let mut refused = Vec::new();
    for (steps, part) in configuration_parts() {
        let (wrong, expected): (Json, BTreeSet<String>) =
            if let Some(words) = part["enum"].as_array() {
                (json!("unheard"), words.iter().map(|word| word.as_str().unwrap().into()).collect())
            } else if part["additionalProperties"] == false {
                (
                    json!({ "unheard": 1 }),
                    part["properties"].as_object().unwrap().keys().cloned().collect(),
                )
            } else {
                continue;
            };
        refused.push(configuration_with(&steps, wrong));
        assert_eq!(offered(refused.last().unwrap()), expected, "at {}", steps.join("."));
    }
    assert!(refused.len() > 20);
    assert!(complaints(CONFIGURATION, &refused).iter().all(Option::is_some));
}

#[test]
fn the_schema_has_the_parsers_ranges() {
    let mut tried = 0;
    for (steps, part) in configuration_parts() {
        // These need other keys beside them.
        if part["type"] != "integer" || steps.contains(&"draws".into()) {
            continue;
        }
        for (bound, outwards) in [("minimum", -1), ("maximum", 1)] {
            let is_refused = |number: i64| {
                let text = toml::to_string(&configuration_with(&steps, json!(number))).unwrap();
                let project = Project::new(&[("samerun.toml", &text), ("game.js", GAME)]);
                samerun::Project::load(project.root()).is_err()
            };
            let edge = part[bound].as_i64().unwrap();
            assert!(
                !is_refused(edge) && is_refused(edge + outwards),
                "{bound} of {}",
                steps.join(".")
            );
            tried += 1;
        }
    }
    assert!(tried > 20);
}

#[test]
fn the_manual_names_every_key() {
    for (steps, part) in configuration_parts() {
        let is_referees = steps.contains(&"referee".into());
        let page = if is_referees { "docs/referee.md" } else { "docs/configuration.md" };
        let text = read(page);
        for key in part["properties"].as_object().into_iter().flatten().map(|(key, _)| key) {
            let forms =
                [format!("`{key}`"), format!(".{key}`"), format!("{key}."), format!("{key} = ")];
            assert!(forms.iter().any(|form| text.contains(form)), "{page} lacks `{key}`");
        }
    }
}

#[test]
#[ignore = "needs ajv, from `npm ci`"]
fn the_schema_and_the_parser_refuse_the_same_cases() {
    let sound = json!({
        "format": 1, "game": "g", "setup": { "seed": 1 }, "ticks": 2, "mine": [],
        "tape": [{ "tick": 0, "player": 0, "input": {} }],
    });
    let mut cases = vec![sound.clone()];
    for (parent, key) in ["format", "game", "setup", "ticks", "tape"]
        .map(|key| ("", key))
        .into_iter()
        .chain(["tick", "input"].map(|key| ("/tape/0", key)))
    {
        let [mut lacking, mut mistyped] = [sound.clone(), sound.clone()];
        lacking.pointer_mut(parent).unwrap().as_object_mut().unwrap().remove(key);
        mistyped.pointer_mut(parent).unwrap()[key] = json!(-1);
        cases.extend([lacking, mistyped]);
    }
    for (parent, key, value) in [
        ("", "format", json!(2)),
        ("", "ticks", json!(100_000_001)),
        ("", "version", json!("1")),
        ("", "condition", json!({})),
        ("/tape/0", "player", json!(64)),
        ("/tape/0", "mine", json!(1)),
    ] {
        cases.push(sound.clone());
        cases.last_mut().unwrap().pointer_mut(parent).unwrap()[key] = value;
    }
    let project = Project::js("", GAME);
    for (case, complaint) in cases.iter().zip(complaints(CASE, &cases)) {
        project.write("case.json", case.to_string());
        project.run("replay case.json").exits(if *case == sound { 0 } else { 2 });
        assert_eq!(complaint.is_none(), *case == sound, "{case}");
    }
}
