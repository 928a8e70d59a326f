//! `samerun.toml` and case files: their rules, and the ways in which people type them.

use crate::common::{Project, Ran};
use serde_json::{Value as Json, json};

/// Its state is all that it was given.
const ECHO: &str = "export const init = (setup) => ({ setup, inputs: [] });
export function step(game, input) { game.inputs.push(input); }";

const FIELDS: &str = r#"ticks = 10
players = 2

[game.g.setup]
seed = "u32"
wide = "u64"
day = "date"
name = "text"

[game.g.input]
dir = { min = -1, max = 63, default = -1 }
dash = { type = "bool", pulse = true }
lean = { min = -1.0, max = 1.0 }"#;

const CASE: &str = include_str!("../fixtures/formats/case-1.json");

fn with_case() -> Project {
    let project = Project::js(FIELDS, ECHO);
    project.write("case.json", CASE);
    project
}

#[track_caller]
fn state_at(project: &Project, tick: u32) -> Json {
    let ran = project.run(&format!("replay case.json --at {tick} --json"));
    ran.exits(0).json()["games"][0]["states"][0]["state"].take()
}

fn write_case(project: &Project, setup: Json, ticks: u32, tape: Json) {
    let case = json!({ "format": 1, "game": "g", "setup": setup, "ticks": ticks, "tape": tape });
    project.write("case.json", case.to_string());
}

#[track_caller]
fn is_refused(ran: Ran, place: &str, words: &str) {
    let ran = ran.exits(2).says(place).says(words);
    assert!(!ran.stderr.contains("struct ") && !ran.stderr.contains("expected u"), "{ran:?}");
}

#[test]
fn a_tape_holds_its_inputs_and_a_pulse_lasts_one_tick() {
    let state = state_at(&with_case(), 6);
    let setup =
        json!({ "seed": 42, "wide": "18446744073709551615", "day": "2024-02-29", "name": "饺子" });
    assert_eq!(state["setup"], setup);
    let lane = |player: usize, field: &str| -> Json {
        state["inputs"]
            .as_array()
            .unwrap()
            .iter()
            .map(|input| input[player][field].clone())
            .collect()
    };
    assert_eq!(lane(0, "dir"), json!([16, 16, 16, 16, -1, -1]));
    assert_eq!(lane(1, "dir"), json!([-1, -1, 3, 3, 3, 3]));
    assert_eq!(lane(0, "dash"), json!([false, false, true, false, false, false]));
    assert_eq!(lane(0, "lean"), json!([0, 0, 0.25, 0.25, 0.25, 0.25]));
}

#[test]
fn an_input_starts_at_its_default() {
    let project = Project::js(
        r#"[game.g.input]
        flag = "bool"
        engines = ["off", "on"]
        list = ["b", "a"]
        around = { min = -5, max = 5 }
        above = { min = 3, max = 5 }
        below = { min = -2.5, max = -0.5 }
        chosen = { one_of = [1, 2], default = 2 }
        wide = { type = "u64", min = 7, max = "18446744073709551615" }
        day = { type = "date", default = 2024-02-29 }
        "方向" = "text"
        __proto__ = { type = "i32", default = 4 }"#,
        ECHO,
    );
    write_case(&project, json!({ "seed": 1 }), 1, json!([]));
    let resting = json!({
        "flag": false, "engines": "off", "list": "b", "around": 0, "above": 3, "below": -0.5, "chosen": 2, "wide": 7,
        "day": "2024-02-29", "方向": "", "__proto__": 4,
    });
    assert_eq!(state_at(&project, 1)["inputs"], json!([resting]));
}

#[test]
fn a_setup_field_with_a_default_may_be_left_out_of_a_case() {
    let twist = "twist = { one_of = [\"none\", \"wind\"], default = \"wind\" }";
    let project = Project::js(&format!("[game.g.setup]\nseed = \"u32\"\n{twist}"), ECHO);
    write_case(&project, json!({ "seed": 1 }), 1, json!([]));
    assert_eq!(state_at(&project, 0)["setup"], json!({ "seed": 1, "twist": "wind" }));
    write_case(&project, json!({ "twist": "none" }), 1, json!([]));
    project.run("replay case.json").exits(2).says("`seed` is missing from the setup");
}

#[test]
fn entries_after_the_game_is_over_are_unused() {
    let code = format!("{ECHO}\nexport const over = (game) => game.inputs.length === 2;");
    let project = Project::js("input = { fire = \"bool\" }", &code);
    write_case(
        &project,
        json!({ "seed": 1 }),
        9,
        json!([{ "tick": 5, "input": { "fire": true } }]),
    );
    assert_eq!(state_at(&project, 9)["inputs"], json!([{ "fire": false }, { "fire": false }]));
}

#[test]
fn a_search_keeps_to_the_declared_values_and_length() {
    let project = Project::js(
        "input = { far = { min = -1.7e308, max = 1.7e308 }, few = { type = \"u32\", max = 3 } }",
        "export const init = ({ seed }) => ({ t: 0, seed });
         export function step(game, { far, few }) {
           if (++game.t > 600 || game.seed !== game.seed >>> 0) throw new Error('not the defaults');
           if (!Number.isFinite(far) || ![0, 1, 2, 3].includes(few)) throw new Error('out of range');
         }
         export function invariant(game) { if (game.t === 600) throw new Error('the last tick'); }",
    );
    let found = project.run("check --cases 40 --no-conditions --json").only_finding();
    assert_eq!(json!([found["kind"], found["tick"]]), json!(["invariant", 600]));
}

#[test]
fn paths_and_output_lie_beside_the_configuration() {
    let project = Project::new(&[
        ("my game/samerun.toml", "[game.g]\njs = \"src/game.js\"\nengines = [\"quickjs\"]"),
        (
            "my game/src/game.js",
            "export const init = () => ({});\nexport function step() { throw 1; }",
        ),
    ]);
    let ran = Ran::of(project.command("check --cases 1 --config").arg("my game/samerun.toml"));
    ran.exits(1).says("samerun replay 'my game/corpus/g/repros/");
    let ran = Ran::of(project.command("check --cases 1").current_dir(project.path("my game/src")));
    ran.exits(1).says("samerun replay ../corpus/g/repros/");
    assert_eq!(
        (project.list("."), project.list("my game/src")),
        (vec!["my game".into()], vec!["game.js".into()])
    );
    assert!(project.path("my game/reports/report.html").exists());
}

#[test]
fn the_version_is_1_and_the_clock_runs_at_60_ticks_a_second_unless_declared() {
    let code = "export const init = () => ({ times: [] });
        export function step(game) { game.times.push(Date.now()); }";
    for (declaration, version, ms) in [("", 1, 1000), ("version = 3\ntick_rate = 7.5", 3, 8000)] {
        let project = Project::js(declaration, code);
        write_case(&project, json!({ "seed": 1 }), 61, json!([]));
        let game = &project.run("replay case.json --at 61 --json").json()["games"][0];
        let time = |tick: usize| game["states"][0]["state"]["times"][tick].as_i64().unwrap();
        assert_eq!((&game["version"], time(60) - time(0)), (&json!(version), ms));
    }
}

#[test]
fn build_makes_the_files_and_a_declared_engine_is_required() {
    let config = "[game.g]\njs = \"out.js\"\nbuild = \"cp in.js out.js\"\nengines = [\"quickjs\"]";
    let project = Project::new(&[("samerun.toml", config), ("in.js", ECHO)]);
    project.edit("samerun.toml", "js =", "ticks = 5\njs =");
    project.run("check --cases 2").exits(0);
    project.edit("samerun.toml", "js\"]", "js\", { engine = \"node\", path = \"./absent\" }]");
    project.run("check --cases 2").exits(2).says("absent");
    project.edit("samerun.toml", "cp in.js", "cp gone.js");
    project.run("check --cases 2").exits(2).says("the build command");
}

#[test]
fn a_crate_is_built_with_its_features() {
    let project = Project::rust(
        "",
        "#[derive(serde::Deserialize)] struct Nothing {}
         impl samerun_sdk::Sim for Nothing {
             type Setup = Self;
             type Input = Self;
             fn init(setup: Self) -> Self { setup }
             fn step(&mut self, _: &Self) {}
             fn state(&self) -> impl serde::Serialize { [cfg!(feature = \"x\"), cfg!(feature = \"y\")] }
         }
         samerun_sdk::export!(\"g\" => Nothing);",
    );
    project.edit(
        "sim/Cargo.toml",
        "[workspace]",
        "[features]\ndefault = [\"y\"]\nx = []\ny = []\n[workspace]",
    );
    project.edit(
        "samerun.toml",
        "\"sim\"",
        "{ path = \"sim\", features = [\"x\"], default_features = false }",
    );
    write_case(&project, json!({ "seed": 1 }), 1, json!([]));
    assert_eq!(state_at(&project, 1), json!([true, false]));
}

#[test]
fn limits_bound_one_call_and_the_memory() {
    let code = "export const init = () => ({ t: 0 });
        export function step(game) {
          for (let i = 0; i < 50000; i++) game.t++;
          game.t += new Uint8Array(8 << 20).length;
        }";
    let check =
        |limits| Project::js(&format!("ticks = 2\n{limits}"), code).run("check --cases 2 --json");
    check("").exits(0);
    assert_eq!(check("limits = { work = 1000 }").only_finding()["kind"], "hang");
    assert_eq!(check("limits = { memory_mib = 4 }").only_finding()["kind"], "crash");
}

#[test]
fn an_allowed_finding_is_listed_fails_nothing_and_hides_no_other() {
    let game = |n: u32, late: u32| {
        format!(
            "export const init = () => ({{ t: 0, trail: [{n}], x: 0 }});
             export function step(game) {{ if (++game.t === 2) game.x = {late}; }}"
        )
    };
    let config = "[game.g]\njs = [\"a.js\", \"b.js\"]\nengines = [\"quickjs\"]\nticks = 9
        allow = [{ kind = \"mismatch\", path = \"trail[*]\", reason = \"cosmetic\" }]";
    let project =
        Project::new(&[("samerun.toml", config), ("a.js", &game(1, 0)), ("b.js", &game(2, 0))]);
    let listed = |status| -> Json {
        let outcome = project.run("check --cases 8 --json").exits(status).json();
        outcome["findings"]
            .as_array()
            .unwrap()
            .iter()
            .map(|f| json!([f["path"], f["allowed"]]))
            .collect()
    };
    assert_eq!(listed(0), json!([["trail[0]", true]]));
    project.write("b.js", game(2, 5));
    assert_eq!(listed(1), json!([["trail[0]", true], ["x", false]]));
    project.run("check --runtime quickjs").exits(1).says("cosmetic").says("quickjs:a, quickjs:b");
}

#[test]
fn draws_holds_a_counter_to_its_rate() {
    let code = "export const init = () => ({ t: 0, rngs: [{ draws: 0 }] });
        export function step(game) { game.rngs[0].draws += ++game.t === 4 ? 2 : 3; }";
    for path in ["rngs[0].draws", "rngs.0.draws"] {
        let draws = format!("draws = {{ path = \"{path}\", per_tick = 3 }}");
        Project::js(&format!("ticks = 3\n{draws}"), code).run("check --cases 4").exits(0);
        let found = Project::js(&format!("ticks = 9\n{draws}"), code).run("check --cases 9 --json");
        assert_eq!(found.only_finding()["tick"], 4);
    }
}

#[test]
fn files_read_alike_however_they_are_saved() {
    let expected = state_at(&with_case(), 6);
    let saved: [fn(&str) -> String; 6] = [
        |text| text.replace('\n', "\r\n"),
        |text| format!("\u{feff}{text}"),
        |text| format!("\n\n{}\n\n", text.replace('\n', "  \n\n")),
        |text| text.replace('\n', "\n\t"),
        |text| text.trim_end().into(),
        |text| format!("\u{feff}\r\n{}", text.replace('\n', "\r\n")),
    ];
    for save in saved {
        let project = with_case();
        for file in ["samerun.toml", "case.json", "game.js"] {
            project.write(file, save(&project.read(file)));
        }
        assert_eq!(state_at(&project, 6), expected);
    }
}

#[test]
fn other_spellings_of_one_value_read_alike() {
    let project = with_case();
    let expected = state_at(&project, 6);
    for (old, new) in [
        ("\"seed\": 42", "\"seed\": 4.2e1"),
        ("\"dir\": 16", "\"dir\": 16.0"),
        ("0.25", "25E-2"),
        ("饺子", "\\u997a\\u5b50"),
        ("\"ticks\": 6", "\"ticks\": 6.0, \"note\": { \"by\": \"a player\" }"),
    ] {
        project.edit("case.json", old, new);
    }
    for (old, new) in [
        ("ticks = 10", "ticks = 1e1 # 十"),
        ("players = 2", "players = 0x2\nlimits = { work = 2e9, memory_mib = 1_024 }"),
        ("pulse = true }", "pulse = true,\n}"),
        ("min = -1.0, max = 1.0", "min = -1, max = +1.0"),
    ] {
        project.edit("samerun.toml", old, new);
    }
    assert_eq!(state_at(&project, 6), expected);
}

#[test]
fn another_encoding_is_refused_by_name() {
    for file in ["samerun.toml", "case.json"] {
        for mark in ["\u{feff}", ""] {
            let project = with_case();
            let text = format!("{mark}{}", project.read(file));
            project
                .write(file, text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<u8>>());
            is_refused(project.run("replay case.json"), file, "with the UTF-8 encoding");
        }
    }
}

#[test]
fn a_mistake_in_the_configuration_is_shown_on_its_line() {
    let mistakes = [
        ("tick = 5", "unknown key `tick`; did you mean `ticks`?"),
        ("tickRate = 5", "did you mean `tick_rate`?"),
        ("limits = { memory = 5 }", "did you mean `memory_mib`?"),
        ("input = { a = { type = \"bool\", puls = true } }", "did you mean `pulse`?"),
        ("input = { a = \"boolean\" }", "did you mean `bool`?"),
        ("compare = \"every_tick\"", "did you mean `every-tick`?"),
        ("js = \"game.js\"", "duplicate key"),
        ("ticks = \"3600\"", "`ticks` must be an integer from 1 to 100000000, without quotes"),
        ("ticks = 3.600", "`ticks` must be an integer"),
        ("ticks = 3,600", "expected newline"),
        ("ticks = ３６００", "full-width"),
        ("ticks = −5", "U+2212"),
        ("ticks =\u{a0}5", "U+00A0"),
        ("ticks = 0", "from 1 to"),
        ("players = -1", "`players` must be an integer from 1 to 64"),
        ("version = \"1.2.0\"", "`version` must be an integer"),
        ("tick_rate = nan", "`tick_rate` must be from"),
        ("score = “score”", "typographic quote"),
        ("score = \"players[*].score\"", "can have no `*`"),
        ("wasm = \"build\\game.wasm\"", "write a path with `/`"),
        ("wasm = \"out\\table.wasm\"", "write a path with `/`"),
        ("wasm = \"nowhere.wasm\"", "cannot find `nowhere.wasm`"),
        ("wasm = \".\"", "this is a folder"),
        ("rust = \"sim\"", "cannot find `sim/Cargo.toml`"),
        ("ignore = \"sparks\"", "expected a list in brackets, not the text \"sparks\""),
        ("ignore = [\"bodies[].id\"]", "is not a path"),
        ("ignore = [\"$over\"]", "cannot be ignored"),
        ("limits = 5", "expected keys and their values, not `5`"),
        ("limits = { time = \"soon\" }", "a duration"),
        ("draws = { path = \"n\" }", "missing key `per_tick`"),
        ("command = { python = [] }", "a program to run"),
        ("allow = [{ kind = \"fragile\", path = \"x\", reason = \" \" }]", "needs a reason"),
        (
            "allow = [{ kind = \"fragil\", path = \"x\", reason = \"r\" }]",
            "did you mean `fragile`?",
        ),
        ("input = { 方向 = \"bool\" }", "goes in \"quotes\""),
        ("input = { a = [] }", "is empty"),
        ("input = { a = \"f32\" }", "an analog value is written"),
        ("input = { a = { min = 2 } }", "both `min` and `max`"),
        ("input = { a = { min = 2, max = 1 } }", "`min` is above `max`"),
        ("input = { a = { min = 0.0, max = inf } }", "`max` must be finite"),
        ("input = { a = { min = 0, max = 1, default = 2 } }", "from 0 to 1, not 2"),
        ("input = { a = { type = \"u32\", min = -1 } }", "from 0 to 4294967295"),
        ("input = { a = { type = \"bool\", pulse = \"yes\" } }", "expected true or false"),
        ("input = { a = { type = \"date\", default = \"01/02/2024\" } }", "YYYY-MM-DD"),
        ("setup = { a = { type = \"bool\", pulse = true } }", "only an input can be a pulse"),
    ];
    for (line, words) in mistakes {
        is_refused(Project::js(line, ECHO).run("check"), "samerun.toml:4:", words);
    }
    for line in ["ticks = 50", "ignore = [\"sparks\"]", "engines = [\"node\"]"] {
        let project = Project::js(&format!("[game.g.input]\n{line}"), ECHO);
        is_refused(project.run("check"), "samerun.toml:5:", "goes above its `setup` and `input`");
    }
    let whole_files = [
        ("", "no game is declared"),
        ("[games.g]", "did you mean `game`?"),
        ("[game.g]", "nothing to run"),
        ("game.js = \"game.js\"", "expected keys and their values"),
    ];
    for (text, words) in whole_files {
        is_refused(Project::new(&[("samerun.toml", text)]).run("check"), "samerun.toml:1:", words);
    }
    Project::new(&[]).run("check").exits(2).says("samerun init");
}

#[test]
fn a_mistake_in_a_case_is_shown_on_its_line() {
    let mistakes = [
        (2, "\"format\": 1", "\"format\": 2", "a newer samerun may read it"),
        (3, "\"g\"", "\"G\"", "did you mean `g`?"),
        (3, "\"g\"", "'g'", "JSON quotes with \""),
        (3, "\"g\"", "“g”", "typographic quote"),
        (3, "\"game\":", "game:", "put it in \"quotes\""),
        (3, "\"game\":", "\"game\"：", "full-width"),
        (3, "\"g\",", "\"g\", // mine", "JSON has no comments"),
        (1, "\"tape\"", "\"Tape\"", "is `Tape` a misspelling"),
        (4, "42", "\"42\"", "`seed` must be an integer from 0 to 4294967295, not \"42\""),
        (4, "42", "4294967296", "`seed` must be an integer"),
        (4, "42", "042", "write it like 7"),
        (4, "42", "42, \"seed\": 43", "`seed` is given twice"),
        (4, "\"seed\": 42, ", "", "`seed` is missing"),
        (4, "\"18446744073709551615\"", "18446744073709551615", "a decimal string"),
        (4, "18446744073709551615", "18446744073709551616", "a decimal string"),
        (4, "2024-02-29", "2023-02-29", "a real date"),
        (4, "2024-02-29", "29.02.2024", "YYYY-MM-DD"),
        (4, "2024-02-29", "2024-2-9", "YYYY-MM-DD"),
        (4, "2024-02-29", "2024-02-29T00:00:00Z", "YYYY-MM-DD"),
        (5, "\"ticks\": 6", "\"ticks\": \"6\"", "without quotes"),
        (5, "\"ticks\": 6", "\"ticks\": 6.5", "`ticks` must be an integer"),
        (7, "{ \"tick\": 0", "[0, 0, 1, 0, 0], { \"tick\": 0", "tuples are for receipts"),
        (7, "\"tick\": 0", "\"tick\": -1", "`tick` must be an integer"),
        (7, "\"dir\": 16", "\"dir\": 64", "from -1 to 63, not 64"),
        (7, "\"dir\": 16", "\"dir\": [16]", "not a list"),
        (7, "\"dir\": 16", "\"dir\": null", "not null"),
        (7, "\"dir\": 16", "\"dri\": 16", "not a declared input field; did you mean `dir`?"),
        (7, "\"dir\": 16", "\"dir\": 16,", "comma"),
        (8, "true", "1", "true or false"),
        (8, "true", "True", "lower case"),
        (8, "0.25", "0,25", "decimal point"),
        (8, "0.25", ".25", "write a number like"),
        (8, "0.25", "NaN", "finite"),
        (8, "0.25", "1.5", "from -1.0 to 1.0"),
        (9, "\"player\": 1", "\"player\": 2", "`player` must be an integer from 0 to 1"),
        (9, "\"player\": 1", "\"player\": 0", "a second entry for tick 2"),
        (9, "\"player\": 1", "\"playr\": 1", "did you mean `player`?"),
        (10, "\"tick\": 4", "\"tick\": 1", "tick order"),
        (10, "\"tick\": 4", "\"tick\": 6", "below `ticks`"),
        (11, "-1 } }", "-1 } },", "comma"),
        (12, "]\n}\n", "]\n", "ends in the middle"),
        (13, "]\n}\n", "]\n}\n{}", "one JSON value"),
        (1, "{\n", "```json\n{\n", "Markdown fence"),
        (1, CASE, "", "it is empty"),
        (1, CASE, "[]", "expected an object, not a list"),
    ];
    let project = with_case();
    for (line, old, new, words) in mistakes {
        project.write("case.json", CASE);
        project.edit("case.json", old, new);
        is_refused(project.run("replay case.json"), &format!("case.json:{line}:"), words);
    }
    project.run("replay absent.json").exits(2).says("absent.json: ");
}
