//! Rust, C and C++: the faults that other builds show, and their lines.

mod builds;
mod conditions;
mod reports;
mod targets;

use serde_json::Value as Json;

use crate::common::Project;

const FIELDS: &str =
    "ticks = 200\ninput = { dx = { min = -1, max = 1 }, act = { type = 'bool', pulse = true } }";

/// A game whose `step` has these lines, each of which may use `dx`, `act` and `value`.
fn c_game(file: &str, declaration: &str, above: &str, step: &str) -> Project {
    let code = format!(
        "#include <samerun.h>\n{above}
static double value;
static void init(samerun_fields setup) {{ value = samerun_get_uint(setup, \"seed\") % 7; }}
static void step(samerun_fields input) {{
    int dx = (int)samerun_get_int(input, \"dx\"), act = samerun_get_bool(input, \"act\");
    value += dx + act;
    {step}
}}
static void state(samerun_out *out) {{ samerun_put_float(out, \"value\", value); }}
SAMERUN_EXPORT({{.name = \"g\", .init = init, .step = step, .state = state}})\n"
    );
    Project::new(&[
        ("samerun.toml", &format!("[game.g]\nc = '{file}'\n{declaration}\n{FIELDS}")),
        (file, &code),
    ])
}

/// The same in Rust, where `value` is `self.value`.
fn rust_game(declaration: &str, above: &str, step: &str) -> Project {
    let code = format!(
        "use serde::{{Deserialize, Serialize}};\n{above}
#[derive(Deserialize)] pub struct Setup {{ seed: u32 }}
#[derive(Deserialize)] pub struct Input {{ dx: i32, act: bool }}
#[derive(Serialize)] pub struct Game {{ value: f64 }}
impl samerun_sdk::Sim for Game {{
    type Setup = Setup;
    type Input = Input;
    fn init(setup: Setup) -> Self {{ Game {{ value: (setup.seed % 7).into() }} }}
    fn step(&mut self, &Input {{ dx, act }}: &Input) {{
        self.value += f64::from(dx + i32::from(act));
        {step}
    }}
    fn state(&self) -> impl Serialize {{ self }}
}}
samerun_sdk::export!(\"g\" => Game);\n"
    );
    Project::rust(&format!("{declaration}\n{FIELDS}"), &code)
}

/// Requires a cause of this class on the line of `file` that has `text`.
#[track_caller]
fn assert_names(project: &Project, finding: &Json, class: &str, file: &str, text: &str) {
    let line = 1 + project.read(file).lines().position(|line| line.contains(text)).unwrap();
    let is_it =
        |cause: &Json| cause["class"] == class && cause["file"] == file && cause["line"] == line;
    assert!(
        finding["causes"].as_array().unwrap().iter().any(is_it),
        "no {class} at {file}:{line} in {} {:#}",
        finding["message"],
        finding["causes"]
    );
}
