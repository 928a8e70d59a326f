//! When two states are equal: JavaScript against JavaScript, and Rust against JavaScript.

use std::collections::BTreeSet;

use crate::common::{Project, Ran};
use serde_json::{Value as Json, json};

/// QuickJS's values are read by Rust, and those of every other engine by a script.
const ENGINES: &str = "engines = [\"quickjs\", \"node\"]";
const CHECK: &str = "check --cases 2 --no-conditions --json";

/// Two implementations, each with `state` and maybe more hooks after a clock `g.t`.
fn pair(declaration: &str, a: &str, b: &str) -> Project {
    let game = |hooks| {
        format!(
            "export const init = (setup) => ({{ t: 0, ...setup }});
             export function step(g) {{ g.t++; }}\n{hooks}"
        )
    };
    let config =
        format!("[game.g]\njs = [\"a.js\", \"b.js\"]\n{ENGINES}\nticks = 6\n{declaration}");
    Project::new(&[("samerun.toml", &config), ("a.js", &game(a)), ("b.js", &game(b))])
}

/// Checks two states that are the clock and these fields.
fn compare(declaration: &str, a: &str, b: &str) -> Ran {
    let state = |fields| format!("export const state = (g) => ({{ t: g.t, {fields} }});");
    pair(declaration, &state(a), &state(b)).run(CHECK)
}

#[track_caller]
fn differs(ran: Ran, tick: u32, path: &str, values: [&str; 2]) -> Json {
    let found = ran.only_finding();
    let shown: Vec<&Json> =
        found["groups"].as_array().unwrap().iter().map(|g| &g["value"]).collect();
    assert_eq!(
        json!([found["kind"], found["tick"], found["path"], shown]),
        json!(["mismatch", tick, path, values])
    );
    found
}

/// A name, and a value as each side writes it.
type Values<'a> = [(&'a str, &'a str, &'a str)];

/// The `state` of one side. The setup's `show` picks an unequal value, so each is digested alone.
fn js_state(equal: &Values, unequal: &Values, is_first: bool) -> String {
    let entry =
        |(name, a, b): &(&str, &str, &str)| format!("{name}: {}", if is_first { a } else { b });
    let list = |values: &Values| values.iter().map(entry).collect::<Vec<_>>().join(", ");
    format!(
        "class Point {{ constructor(x, y) {{ this.x = x; this.y = y; }} get sum() {{ return 1; }} }}
         const equal = () => ({{ {} }}), unequal = () => ({{ {} }});
         export const state = (g) => ({{ t: g.t, ...equal(), [g.show]: unequal()[g.show] }});",
        list(equal),
        list(unequal)
    )
}

fn show_field(unequal: &Values) -> String {
    let names: Vec<&str> = unequal.iter().map(|(name, ..)| *name).collect();
    format!("setup = {{ show = {names:?} }}")
}

/// Every unequal value must be one finding, and nothing else may be.
#[track_caller]
fn finds_only_the_unequal(project: &Project, unequal: &Values) {
    for (name, ..) in unequal {
        let case =
            json!({ "format": 1, "game": "g", "setup": { "show": name }, "ticks": 1, "tape": [] });
        project.write(&format!("corpus/g/repros/{name}.json"), case.to_string());
    }
    let outcome = project.run(CHECK).exits(1).json();
    let mut found = BTreeSet::new();
    for finding in outcome["findings"].as_array().unwrap() {
        assert_eq!(json!([finding["kind"], finding["tick"]]), json!(["mismatch", 0]), "{finding}");
        let groups = finding["groups"].as_array().unwrap();
        assert!(groups.len() == 2 && groups[0]["value"] != groups[1]["value"], "{groups:?}");
        let fields = finding["fields"].as_array().unwrap().iter();
        found.extend(
            fields.map(|field| field["path"].as_str().unwrap().split(['.', '[']).next().unwrap()),
        );
    }
    assert_eq!(found, unequal.iter().map(|(name, ..)| *name).collect());
}

#[test]
fn javascript_values_compare_as_values() {
    let equal = [
        ("bigint", "5", "5n"),
        ("exactBigint", "2 ** 64", "2n ** 64n"),
        ("hugeBigint", "-(10n ** 40n) - 1n", "-1n - 10n ** 40n"),
        ("zero", "0", "-0"),
        ("nan", "NaN", "new Float64Array(new BigUint64Array([0xfff8000000000001n]).buffer)[0]"),
        ("keyOrder", "{ x: 1, y: 2 }", "{ y: 2, x: 1 }"),
        ("instance", "new Point(1, 2)", "{ x: 1, y: 2 }"),
        ("hidden", "Object.defineProperty({ x: 1 }, 'y', { value: 2 })", "{ x: 1 }"),
        ("bare", "Object.assign(Object.create(null), { x: 1 })", "{ x: 1 }"),
        ("map", "new Map([['b', 2], ['a', 1]])", "{ a: 1, b: 2 }"),
        ("numberKeys", "new Map([[7, 'x'], [-8n, 'y']])", "{ '-8': 'y', '7': 'x' }"),
        ("typed", "new Int16Array([1, -2])", "[1, -2]"),
        ("typedBig", "new BigInt64Array([3n])", "new Float32Array([3])"),
        ("bytes", "new Uint8Array([1, 2]).buffer", "[1, 2]"),
        ("set", "new Set([3, 1])", "[3, 1]"),
        ("date", "new Date(86400000)", "86400000"),
        ("nothing", "null", "undefined"),
        ("missing", "{ a: null, b: undefined }", "{}"),
        ("hole", "[1, , 3]", "[1, null, 3]"),
        ("shared", "((one) => [one, one])({ x: 1 })", "[{ x: 1 }, { x: 1 }]"),
    ];
    let unequal = [
        ("ulp", "0.1 + 0.2", "0.3"),
        ("single", "new Float32Array([0.1])", "[0.1]"),
        ("rounded", "2 ** 53", "2n ** 53n + 1n"),
        ("infinite", "Infinity", "-Infinity"),
        ("nanOrNull", "NaN", "null"),
        ("digits", "5", "'5'"),
        ("flag", "1", "true"),
        ("falsy", "0", "null"),
        ("blank", "''", "null"),
        ("accent", "'\\u00e9'", "'e\\u0301'"),
        ("surrogate", "'\\ud800'", "'\\ud801'"),
        ("longText", "'x'.repeat(500) + 'a'", "'x'.repeat(500) + 'b'"),
        ("order", "[1, 2]", "[2, 1]"),
        ("setOrder", "new Set([1, 2])", "new Set([2, 1])"),
        ("length", "[1]", "[1, null]"),
        ("nesting", "[[1], [2]]", "[[1, 2], []]"),
        ("container", "[]", "{}"),
        ("swapped", "{ x: 1, y: 2 }", "{ x: 2, y: 1 }"),
        ("moment", "new Date(0)", "new Date(1)"),
    ];
    let [a, b] = [true, false].map(|is_first| js_state(&equal, &unequal, is_first));
    finds_only_the_unequal(&pair(&show_field(&unequal), &a, &b), &unequal);
}

const RUST_TYPES: &str = "use std::collections::{BTreeMap, HashMap, VecDeque};
use serde::{Deserialize, Serialize, Serializer, ser::SerializeMap};
#[derive(Serialize)] struct Point { x: i32, y: Option<i32> }
#[derive(Serialize)] struct Meters(f32);
#[derive(Serialize)] enum Order { Wait, Go(u8), Jump(u8, u8), Aim { at: u8 } }
#[derive(Serialize)] #[serde(tag = \"kind\")] enum Tagged { Aim { at: u8 } }
struct Bytes;
impl Serialize for Bytes {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> { out.serialize_bytes(&[1, 2]) }
}
#[derive(Deserialize)] struct Game { show: String, #[serde(skip)] t: u32 }
#[derive(Deserialize)] struct Input {}
impl samerun_sdk::Sim for Game {
    type Setup = Self;
    type Input = Input;
    fn init(setup: Self) -> Self { setup }
    fn step(&mut self, _: &Input) { self.t += 1 }
    fn state(&self) -> impl Serialize { self }
}
samerun_sdk::export!(\"g\" => Game);";

#[test]
fn rust_values_equal_their_javascript_twins() {
    let equal = [
        ("integer", "5u32", "5"),
        ("float", "5.0f64", "5n"),
        ("widened", "0.1f32", "Math.fround(0.1)"),
        ("widest", "(u64::MAX, i128::MIN)", "[2n ** 64n - 1n, -(2 ** 127)]"),
        ("zero", "-0.0f64", "0"),
        ("nan", "-f32::NAN", "NaN"),
        ("text", "('饺', \"😀\\0\")", "['饺', '😀\\0']"),
        ("record", "Point { x: 1, y: Some(2) }", "new Point(1, 2)"),
        ("none", "Point { x: 1, y: None }", "{ x: 1 }"),
        ("unit", "((), None::<u8>)", "[undefined, null]"),
        ("newtype", "Meters(1.5)", "1.5"),
        (
            "hashed",
            "HashMap::from([(1, 'a'), (-2, 'b'), (3, 'c')])",
            "{ 3: 'c', 1: 'a', '-2': 'b' }",
        ),
        ("sorted", "BTreeMap::from([(\"7\", 1)])", "new Map([[7, 1]])"),
        ("bytes", "Bytes", "new Uint8Array([1, 2])"),
        ("queue", "VecDeque::from([2, 1])", "new Set([2, 1])"),
        ("time", "86_400_000i64", "new Date(86400000)"),
        (
            "enums",
            "[Order::Wait, Order::Go(1), Order::Jump(1, 2), Order::Aim { at: 3 }]",
            "['Wait', { Go: 1 }, { Jump: [1, 2] }, { Aim: { at: 3 } }]",
        ),
        ("tagged", "Tagged::Aim { at: 3 }", "{ at: 3, kind: 'Aim' }"),
        ("bag", "[1, 2, 2]", "[2, 1, 2]"),
        ("bodies", "[Point { x: 1, y: Some(5) }]", "[{ x: 1, y: () => 6 }]"),
    ];
    let unequal = [
        ("single", "0.1f32", "0.1"),
        ("rounded", "u64::MAX", "2 ** 64"),
        ("signed", "u32::MAX", "-1"),
        ("variant", "Order::Wait", "0"),
        ("tuple", "(1, 2)", "[2, 1]"),
        ("absent", "None::<u8>", "0"),
    ];
    let write = |(name, value, _): &(&str, &str, &str)| {
        format!("map.serialize_entry({name:?}, &{value})?;")
    };
    let always: String = equal.iter().map(write).collect();
    let picked: String = unequal
        .iter()
        .map(|it| format!("if self.show == {:?} {{ {} }}", it.0, write(it)))
        .collect();
    let rust = format!(
        "{RUST_TYPES}\nimpl Serialize for Game {{
            fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {{
                let mut map = out.serialize_map(None)?;
                map.serialize_entry(\"t\", &self.t)?;\n{always}\n{picked}\nmap.end()
            }}
        }}"
    );
    let rules = "unordered = [\"bag\"]\nignore = [\"bodies[*].y\"]";
    let declaration =
        format!("js = \"b.js\"\n{ENGINES}\nticks = 2\n{rules}\n{}", show_field(&unequal));
    let project = Project::rust(&declaration, &rust);
    project.write("b.js", pair("", "", &js_state(&equal, &unequal, false)).read("b.js"));
    finds_only_the_unequal(&project, &unequal);
}

#[test]
fn every_kind_of_field_reaches_rust_and_javascript_alike() {
    let declaration = format!(
        "js = \"game.js\"\n{ENGINES}\nticks = 12\nplayers = 2
         [game.g.setup]
         seed = \"u32\"\nwide = \"u64\"\nday = \"date\"\nname = \"text\"
         [game.g.input]
         dir = {{ min = -1, max = 63, default = -1 }}
         dash = {{ type = \"bool\", pulse = true }}
         lean = {{ min = -1.0, max = 1.0 }}
         aim = \"i32\"\ngear = [\"low\", \"high\"]\nstep = {{ one_of = [5, 10], pulse = true }}"
    );
    let project = Project::rust(
        &declaration,
        "use serde::{Deserialize, Serialize};
         #[derive(Serialize, Deserialize)] struct Setup { seed: u32, wide: u64, day: String, name: String }
         #[derive(Clone, Serialize, Deserialize)] #[serde(rename_all = \"lowercase\")] enum Gear { Low, High }
         #[derive(Clone, Serialize, Deserialize)]
         struct Input { dir: i8, dash: bool, lean: f64, aim: i32, gear: Gear, step: u8 }
         #[derive(Serialize)] struct Game { setup: Setup, last_inputs: Vec<Input>, tick_count: u32 }
         impl samerun_sdk::Sim for Game {
             type Setup = Setup;
             type Input = Vec<Input>;
             fn init(setup: Setup) -> Self { Self { setup, last_inputs: Vec::new(), tick_count: 0 } }
             fn step(&mut self, input: &Vec<Input>) { self.last_inputs = input.clone(); self.tick_count += 1 }
             fn state(&self) -> impl Serialize { self }
         }
         samerun_sdk::export!(\"g\" => Game);",
    );
    let js = "export function init(setup) {
                if (typeof setup.wide !== 'bigint') throw new Error('a u64 is a BigInt');
                return { setup, last_inputs: [], tick_count: 0 };
              }
              export function step(g, input) { g.last_inputs = input; g.tick_count++; }";
    project.write("game.js", js);
    project.run("check --cases 60 --no-conditions").exits(0);

    project.write("case.json", include_str!("../fixtures/formats/case-1.json"));
    let outcome = project.run("replay case.json --at 3 --json").exits(0).json();
    let states = outcome["games"][0]["states"].as_array().unwrap();
    let input = |dir, dash, lean| json!({ "dir": dir, "dash": dash, "lean": lean, "aim": 0, "gear": "low", "step": 5 });
    assert_eq!(states.len(), 1);
    assert_eq!(
        states[0]["state"]["last_inputs"],
        json!([input(16, true, json!(0.25)), input(3, false, json!(0))])
    );

    project.write(
        "game.js",
        js.replace("last_inputs", "lastInputs").replace("tick_count", "tickCount"),
    );
    let found = project.run(CHECK).only_finding();
    assert_eq!(found["tick"], 0);
    let words = "snake_case against camelCase, `last_inputs` against `lastInputs`";
    assert!(found["message"].as_str().unwrap().contains(words), "{found}");
    assert!(found["help"].as_str().unwrap().contains("rename_all"), "{found}");
}

#[test]
fn a_difference_of_one_tick_is_found_unless_only_the_end_is_compared() {
    let blip = "x: g.t === 3 ? 1 : 0";
    differs(compare("", "x: 0", blip), 3, "x", ["0", "1"]);
    differs(compare("", "x: 0", "x: g.t === 0 ? 1 : 0"), 0, "x", ["0", "1"]);

    let ends = |x: &str| {
        format!("export const state = (g) => ({{ t: g.t, x: {x} }}), over = (g) => g.t === 6;")
    };
    let whole_run =
        json!({ "format": 1, "game": "g", "setup": { "seed": 0 }, "ticks": 6, "tape": [] });
    let replay = |x| {
        let project = pair("compare = \"final\"", &ends("0"), &ends(x));
        project.write("case.json", whole_run.to_string());
        project.run("replay case.json --json")
    };
    replay("g.t === 3 ? 1 : 0").exits(0);
    differs(replay("g.t >= 3 ? 1 : 0"), 6, "x", ["0", "1"]);
}

#[test]
fn over_is_compared_at_every_state() {
    let over = |tick| format!("export const over = (g) => g.t >= {tick};");
    differs(pair("", &over(4), &over(2)).run(CHECK), 2, "$over", ["false", "true"]);
    differs(pair("", "", &over(0)).run(CHECK), 0, "$over", ["false", "true"]);
    pair("", &over(2), &over(2)).run(CHECK).exits(0);
}

#[test]
fn ignore_leaves_out_its_paths_and_no_more() {
    let rules =
        r#"ignore = ["sparks", "bodies[*].id", "cells[\"3,4\"]", "$.pair[1]", "units.*.hp"]"#;
    let state = |n: u32, x: u32| {
        format!(
            "sparks: [{n}], bodies: [{{ id: {n} }}, {{ id: {n}, x: {x} }}], pair: [0, {n}],
             cells: {{ '3,4': {n}, '4,4': 0 }}, units: new Map([[7, {{ hp: {n} }}]])"
        )
    };
    compare(rules, &state(1, 0), &state(2, 0)).exits(0);
    differs(compare(rules, &state(1, 0), &state(2, 9)), 0, "bodies[1].x", ["0", "9"]);
    differs(
        compare(rules, "inner: { sparks: 1 }", "inner: { sparks: 2 }"),
        0,
        "inner.sparks",
        ["1", "2"],
    );
}

#[test]
fn unordered_forgets_the_order_and_keeps_the_count() {
    let rules = "unordered = [\"pickups\", \"rooms[*].doors\"]\nignore = [\"pickups[*].id\"]";
    let a = "pickups: [{ x: 1, id: 1 }, { x: 2, id: 2 }], rooms: [{ doors: new Set([1, 2]) }]";
    let b = "pickups: [{ id: 1, x: 2n }, { id: 2, x: 1 }], rooms: [{ doors: [2, 1] }]";
    compare(rules, a, b).exits(0);
    differs(
        compare(rules, "pickups: [1, 1, 2]", "pickups: [2, 1, 2]"),
        0,
        "pickups[1]",
        ["1", "2"],
    );
    let inner = compare(rules, "pickups: [[1, 2]]", "pickups: [[2, 1]]");
    differs(inner, 0, "pickups[0][0]", ["1", "2"]);
}

#[test]
fn bits_tell_the_zeros_apart_and_warn_of_nan() {
    let bits = "floats = \"bits\"";
    differs(compare(bits, "x: 0", "x: -0"), 0, "x", ["0", "-0"]);
    assert!(!compare(bits, "x: 0", "x: 0n").exits(0).stderr.contains("NaN"));
    compare(bits, "x: NaN", "x: 0 / 0").exits(0).says("held a NaN");
    assert!(!compare("", "x: NaN", "x: NaN").exits(0).stderr.contains("held a NaN"));
}

#[test]
fn a_path_quotes_an_unusual_key_and_can_be_ignored_as_printed() {
    let keys = [
        ("3,4", r#"cells["3,4"]"#),
        ("a.b", r#"cells["a.b"]"#),
        ("", r#"cells[""]"#),
        ("*", r#"cells["*"]"#),
        ("say \"]", r#"cells["say \"]"]"#),
        ("饺子", "cells.饺子"),
        ("__proto__", "cells.__proto__"),
    ];
    for (key, path) in keys {
        let [a, b] = [1, 2].map(|n| format!("cells: {{ [{key:?}]: {n} }}"));
        differs(compare("", &a, &b), 0, path, ["1", "2"]);
        compare(&format!("ignore = ['{path}']"), &a, &b).exits(0);
    }
}

#[test]
fn what_is_no_data_is_an_error_that_names_its_path() {
    let opaque = [
        ("((ring) => (ring.next = ring))({})", "a cycle at `held[0].next`"),
        ("() => 1", "a function at `held[0]`"),
        ("new (class Vault { #gold = 1; })()", "Vault with no visible field at `held[0]`"),
    ];
    for (value, words) in opaque {
        let state = format!("export const state = (g) => ({{ t: g.t, held: [{value}] }});");
        for engine in ["quickjs", "node"] {
            let ran = pair("", &state, &state).run(&format!("{CHECK} --runtime {engine}"));
            ran.exits(2).says(words).says("`state()`").says("`ignore`");
        }
        pair("ignore = [\"held\"]", &state, &state).run(CHECK).exits(0);
    }
}

#[test]
fn a_search_that_saw_one_state_is_an_error() {
    let still = "export const state = () => ({ x: 1 });";
    pair("", still, still).run(CHECK).exits(2).says("every state of g was the same");
    compare("ignore = [\"t\"]", "x: 1", "x: 1").exits(2).says("`ignore`");
}

#[test]
fn failures_at_one_wildcarded_path_are_one_finding() {
    let state = |n: u32| {
        format!(
            "export const state = (g) => ({{ t: g.t,
               ships: [0, 1, 2].map((i) => ({{ x: g.at === i ? {n} : 0 }})),
               cells: new Map(['a', 'b'].map((key, i) => [key, g.at === 3 + i ? {n} : 0])) }});"
        )
    };
    let project = pair("setup = { at = { min = 0, max = 4 } }", &state(1), &state(2));
    let outcome = project.run("check --cases 60 --no-conditions --json").exits(1).json();
    let mut paths: Vec<&str> = outcome["findings"]
        .as_array()
        .unwrap()
        .iter()
        .map(|f| &f["path"].as_str().unwrap()[..5])
        .collect();
    paths.sort_unstable();
    assert_eq!(paths, ["cells", "ships"]);
}
