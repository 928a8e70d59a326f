//! Declaring, reading and shrinking nested fields.

use super::*;

#[test]
fn commands_are_dropped_reordered_and_simplified() {
    let slip = "if (orders.some((one) => one.n >= 2) && orders.some((one) => one.type === 'wait')) game.total++;\n// Emptying";
    let project = with_slip("// Emptying", slip);
    let found = project.run("check --json --cases 30 --runtime quickjs").only_finding();
    let orders = json!([{ "type": "wait" }, { "type": "add", "n": 2, "id": "0" }]);
    assert_eq!(found["case"]["tape"][0]["input"], json!({ "orders": orders }));
    assert_eq!(
        (&found["case"]["ticks"], &found["case"]["setup"]),
        (&json!(1), &json!({ "deck": [0] }))
    );
    assert!(project.read("reports/report.html").contains("&quot;n&quot;:2"));
}

#[test]
fn a_value_that_does_not_fit_is_named_by_its_path() {
    let project = fixture("");
    let deep = format!("{}1{}", "[".repeat(5000), "]".repeat(5000));
    for (input, problem) in [
        (
            r#""orders": [{ "type": "wait" }, { "type": "add", "n": 6, "id": "1" }]"#,
            "`orders` at `[1].n` must be an integer from -5 to 5, not 6",
        ),
        (r#""orders": [{ "type": "ad" }]"#, "has no variant `ad`; did you mean `add`?"),
        (r#""orders": [{ "type": "add", "n": 1 }]"#, "lacks `id`"),
        (r#""orders": [{ "type": "wait", "n": 1 }]"#, "has no field `n`"),
        (r#""orders": [{ "type": "wait", "type": "add" }]"#, "`type` is given twice"),
        (r#""orders": [{}, {}, {}, {}]"#, "a list of at most 3"),
        (r#""stance": "high""#, "at `high` lacks `by`"),
        (r#""aim": [true]"#, "not a list of 1"),
        (r#""chat": "0g""#, "4 bytes"),
        (r#""chat": [256]"#, "from 0 to 255"),
        (r#""play": 9007199254740993"#, "past 2^53"),
        (&format!(r#""play": {deep}"#), "nested more than 16 deep"),
    ] {
        project.write(
            "case.json",
            case(json!([{ "tick": 0, "input": "?" }])).replace("\"?\"", &format!("{{ {input} }}")),
        );
        project.run("replay case.json --runtime quickjs").exits(2).says(problem);
    }
}

#[test]
fn a_declaration_that_cannot_work_is_refused_at_its_field() {
    let deep = format!("{}'bool'{}", "{ optional = ".repeat(17), " }".repeat(17));
    for (field, problem) in [
        ("input.x = { list = 'bool' }", "needs `max`"),
        ("input.x = 'bytes'", "needs `max`"),
        ("input.x = { list = 'bool', max = 70000 }", "from 0 to 65536"),
        ("input.x = { list = { type = 'bytes', max = 999 }, max = 999 }", "more than 100000 parts"),
        ("input.x = { list = 'bool', max = 1, record = {} }", "`list` goes without `record`"),
        (
            "input.x = { record = { y = { type = 'bool', pulse = true } } }",
            "field `y`: `pulse` goes on the input",
        ),
        ("input.x = { record = { '$int' = 'bool' } }", "cannot start with `$`"),
        ("input.x = { variants = {} }", "from 1 to 256 variants"),
        ("input.x = { tag = 't', variants = { a = { t = 'bool' } } }", "`t` is the tag"),
        ("input.x = { tag = 't', variants = { a = ['bool'] } }", "need names"),
        ("input.x = { list = 'move', max = 2 }", "is not nested"),
        ("setup.x = 'move'", "a field of the input itself"),
        ("input = { x = 'move', y = 'move' }", "one move field"),
        ("input = 'derived'", "for a Rust game"),
        (&format!("input.x = {deep}"), "nested more than 16 deep"),
    ] {
        Project::js(field, "").run("check").exits(2).says("samerun.toml:").says(problem);
    }
}
