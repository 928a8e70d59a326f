//! Holds replies to the OpenAPI document. A unit test holds its list of routes to the router's.

use std::sync::LazyLock;

use serde_json::{Value as Json, json};

use crate::serve::referee::{Referee, Reply, with};

static DOCUMENT: LazyLock<Json> = LazyLock::new(|| {
    serde_json::from_str(include_str!("../../../crates/referee/src/openapi.json")).unwrap()
});

pub fn check(method: &str, path: &str, reply: &Reply) {
    let segments: Vec<&str> = path.split('?').next().unwrap().split('/').collect();
    let is_route = |template: &str| {
        let fits = |(part, own): (&str, &&str)| part.starts_with('{') || part == *own;
        template.split('/').count() == segments.len()
            && template.split('/').zip(&segments).all(fits)
    };
    let route = DOCUMENT["paths"].as_object().unwrap().iter().find(|(path, _)| is_route(path));
    let Some(operation) = route.and_then(|(_, item)| item.get(method.to_lowercase())) else {
        assert!(method == "OPTIONS" || matches!(reply.status, 404 | 405), "{method} {path}");
        return;
    };
    let listed = operation["responses"].get(reply.status.to_string());
    if let (Some(listed), Some(code)) = (listed, reply.body["error"].as_str()) {
        let description = listed["description"].as_str().unwrap();
        assert!(description.contains(&format!("`{code}`")), "{path} does not list {code}");
    }
    let response = resolve(listed.unwrap_or(&operation["responses"]["default"]));
    let problem = misfit(&response["content"]["application/json"]["schema"], &reply.body);
    assert_eq!(problem, None, "{method} {path} gave {reply:?}");
}

fn resolve(node: &Json) -> &Json {
    node["$ref"].as_str().map_or(node, |pointer| DOCUMENT.pointer(&pointer[1..]).unwrap())
}

/// One item or a list of them.
fn each(node: &Json) -> &[Json] {
    match node {
        Json::Null => &[],
        Json::Array(items) => items,
        one => std::slice::from_ref(one),
    }
}

/// Knows the keywords that the document uses. A member that is not described is a misfit too.
fn misfit(schema: &Json, value: &Json) -> Option<String> {
    let schema = resolve(schema);
    let parts: Vec<&Json> = each(&schema["allOf"]).iter().map(resolve).chain([schema]).collect();
    let has_type = |name: &Json| match name.as_str().unwrap() {
        "object" => value.is_object(),
        "array" => value.is_array(),
        "string" => value.is_string(),
        "integer" => value.is_i64(),
        "number" => value.is_number(),
        "boolean" => value.is_boolean(),
        _ => value.is_null(),
    };
    for part in &parts {
        let (types, allowed) =
            (each(&part["type"]), each(part.get("const").unwrap_or(&part["enum"])));
        let is_missing = |key: &&Json| value.get(key.as_str().unwrap()).is_none();
        if !(types.is_empty() || types.iter().any(has_type))
            || !(allowed.is_empty() || allowed.contains(value))
        {
            return Some(format!("{value} is not {part}"));
        } else if let Some(key) = each(&part["required"]).iter().find(is_missing) {
            return Some(format!("{key} is missing"));
        }
    }
    let is_closed = parts.iter().any(|part| part.get("properties").is_some());
    let member = |(key, member): (&String, &Json)| {
        let described = parts.iter().find_map(|part| part["properties"].get(key));
        match described.or(schema.get("additionalProperties")) {
            Some(schema) => misfit(schema, member),
            None => is_closed.then(|| format!("`{key}` is not described")),
        }
    };
    match value {
        Json::Array(items) => items.iter().find_map(|item| misfit(&schema["items"], item)),
        Json::Object(members) => members.iter().find_map(member),
        _ => None,
    }
}

#[test]
fn a_reply_that_departs_from_the_document_is_noticed() {
    let schema = json!({ "$ref": "#/components/schemas/Run" });
    let referee = Referee::new("");
    let run = referee.player("ann", "main").scores(5);
    assert_eq!(misfit(&schema, &run), None);
    for change in [json!({ "extra": 1 }), json!({ "run": "1" }), json!({ "flags": ["odd"] })] {
        assert!(misfit(&schema, &with(&run, change)).is_some());
    }
    assert!(misfit(&schema, &json!({})).is_some());
}

#[test]
fn every_described_route_is_served_and_takes_exactly_the_described_credentials() {
    let referee = Referee::new("review_top = 1\nboards.daily.kind = 'daily'");
    let ann = referee.player("ann", "daily");
    referee.review(&ann.scores(5), true).is(200);
    assert_eq!(referee.get("/openapi.json", "").is(200), *DOCUMENT);
    let credentials = [
        ("pass", ann.pass.clone()),
        ("backend", referee.secret("backend")),
        ("admin", referee.secret("admin")),
        ("nobody", "a-guess-of-some-length".into()),
    ];
    for (template, item) in DOCUMENT["paths"].as_object().unwrap() {
        let path =
            template.replace("{game}", "g").replace("{board}", "daily").replace("{run}", "1");
        for (method, operation) in item.as_object().unwrap() {
            for (who, bearer) in &credentials {
                let path = format!("{path}?player=ann");
                let reply = match method.as_str() {
                    "get" => referee.get(&path, bearer),
                    _ => referee.post(&path, bearer, &json!({})),
                };
                let security = each(&operation["security"]);
                let expected: &[u16] = match method.as_str() {
                    _ if !security.is_empty() && !security.contains(&json!({ *who: [] })) => &[401],
                    "get" => &[200],
                    _ => &[400, 422],
                };
                assert!(expected.contains(&reply.status), "{who} at {method} {path}: {reply:?}");
            }
        }
    }
}
