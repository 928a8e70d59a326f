//! Each condition catches a planted fault, under one kind and as one finding, and raises no false alarm.

use crate::common::Project;
use serde_json::Value as Json;

const PUSH: &str = "ticks = 60\n[game.g.input]\npush = { min = -3, max = 3 }";
const CHECK: &str = "check --json --cases 40";

/// The one finding of a game, after seeing that its repro replays it.
#[track_caller]
fn finding_of(project: &Project, kind: &str, condition: &str) -> Json {
    let finding = project.run(CHECK).only_finding();
    assert_eq!(finding["kind"], kind, "{finding:#}");
    assert_eq!(finding["condition"].as_str().unwrap_or_default(), condition, "{finding:#}");
    let replay = format!("replay --json {}", finding["repro"].as_str().unwrap());
    assert_eq!(project.run(&replay).only_finding()["kind"], kind);
    finding
}

/// A game whose `step` adds an expression of `push` and `game.tick` to a field.
fn adding(prologue: &str, expression: &str) -> Project {
    let code = format!(
        "{prologue}\nexport const init = () => ({{ tick: 0, sum: 0 }});
        export function step(game, {{ push }}) {{ game.tick++; game.sum += {expression}; }}"
    );
    Project::js(PUSH, &code)
}

#[test]
fn the_small_cases_give_their_listed_answers() {
    let answers = [
        ("lost-bits", "mismatch", "gold", 1, "lost-bits", "client.js", 3..=3),
        ("diagonal-spawn", "fragile", "side", 1, "math-library", "game.js", 6..=7),
        ("forgotten-charge", "restore", "damage", 2, "lost-in-save", "game.js", 9..=9),
    ];
    let check = |name: &str| {
        let project = Project::copy_of(&format!("harness/tests/fixtures/cases/{name}"));
        project.run("check --json --runtime quickjs --cases 40")
    };
    for (name, kind, path, changes, class, file, lines) in answers {
        let finding = check(name).only_finding();
        let cause = &finding["causes"][0];
        let words = [&finding["kind"], &finding["path"], &cause["class"], &cause["file"]];
        assert_eq!(words, [kind, path, class, file], "{finding:#}");
        assert_eq!(finding["changes"], changes, "{name}");
        assert!(lines.contains(&cause["line"].as_u64().unwrap()), "{name}: {cause}");
    }
    check("sound").exits(0);
}

#[test]
fn every_approximate_function_is_moved() {
    let unary =
        "sin cos tan asin acos atan sinh cosh tanh asinh atanh exp expm1 log log2 log10 log1p cbrt";
    let mut calls: Vec<String> = unary.split(' ').map(|name| format!("Math.{name}(x)")).collect();
    let others =
        ["Math.acosh(x + 1)", "Math.atan2(x, 2)", "Math.hypot(x, 2)", "Math.pow(x, 2)", "x ** 2"];
    calls.extend(others.map(String::from));
    let game = |(number, call): (usize, &String)| {
        let code = format!(
            "export const init = () => ({{ y: 0 }});\nexport function step(game) {{ const x = 0.3; game.y = {call}; }}"
        );
        let table =
            format!("[game.g{number}]\njs = \"{number}.js\"\nengines = [\"quickjs\"]\nticks = 2\n");
        (table, code)
    };
    let (tables, codes): (String, Vec<String>) = calls.iter().enumerate().map(game).unzip();
    let project = Project::new(&[("samerun.toml", &tables)]);
    codes
        .iter()
        .enumerate()
        .for_each(|(number, code)| project.write(&format!("{number}.js"), code));
    let outcome = project.run("check --json --cases 3").exits(1).json();
    let findings = outcome["findings"].as_array().unwrap();
    assert_eq!(findings.len(), calls.len());
    assert!(
        findings.iter().all(|found| found["kind"] == "fragile" && found["causes"][0]["line"] == 2)
    );
}

#[test]
fn the_last_bit_is_moved_both_ways() {
    for test in ["Math.log2(8) < 3", "Math.log2(8) > 3"] {
        finding_of(&adding("", &format!("{test} ? 1 : 0")), "fragile", "last-bit");
    }
}

#[test]
fn an_inconsistent_comparator_is_fragile() {
    let sorted = "[1, 2, 3, 4].toSorted((a, b) => (a % 2 > b % 2 ? 1 : -1))[0]";
    finding_of(&adding("", sorted), "fragile", "sort");
}

#[test]
fn each_part_of_the_surroundings_is_changed_and_named_alone() {
    for (class, expression) in [
        ("clock", "Date.now() % 7"),
        ("clock", "Math.floor(performance.now() - game.tick * 1000 / 60) > 3 ? 1 : 0"),
        ("clock", "new Date().getUTCFullYear()"),
        ("random", "Math.random() < 0.5 ? 1 : 0"),
        ("random", "crypto.getRandomValues(new Uint16Array(1))[0]"),
        ("time-zone", "new Date('2024-05-05').getDay()"),
        ("time-zone", "(new Date(2025, 11, 1) - new Date(2025, 5, 1)) / 3600000"),
        ("locale", "(1234.5).toLocaleString().indexOf(',')"),
        ("locale", "['z', 'ä'].sort((a, b) => a.localeCompare(b)).indexOf('z')"),
    ] {
        let finding = finding_of(&adding("", expression), "ambient", "ambient");
        let cause = &finding["causes"][0];
        assert!(cause["class"] == class && cause["line"] == 3, "{expression}: {finding:#}");
    }
}

#[test]
fn what_is_not_a_fault_passes() {
    let code = r#"
        const started = Date.now();
        export const init = () => ({ tick: 0, rng: 1, exact: [], zero: 0, bag: {}, order: [], day: "" });
        const draw = (game) => (game.rng = (Math.imul(game.rng, 1664525) + 1013904223) >>> 0);
        export function step(game, { push }) {
          const n = ++game.tick;
          game.exact = [Math.sqrt(n + 0.5), Math.fround(n / 7), Math.imul(n, 0x9e3779b1), Math.cos(0), Math.sin(0),
            Math.exp(0), Math.log(1), Math.atan2(0, 1), Math.pow(n / 7, 0), 2 ** 32, push ** 3, Math.pow(n, 4), String(3n ** 50n)];
          game.zero = push * 0;
          game.bag = n % 2 ? { a: 1, b: n } : { b: n, a: 1 };
          game.order = [5, 2, 8, 1, 4, 7, n].sort((a, b) => (a % 3) - (b % 3));
          game.day = new Date(Date.UTC(2024, 0, n)).toISOString() + (1234.5).toLocaleString("de-DE");
          console.log(Date.now() - started, performance.now(), Math.sin(n), Math.random(), new Date().toLocaleString());
          if (push > 0) draw(game);
        }
        let sparkle = 0;
        export const render = (game) => void (sparkle += Math.cos(game.tick) * Math.random());
        export const save = (game) => JSON.stringify(game);
        export const load = (saved) => JSON.parse(saved);"#;
    let outcome = Project::js(PUSH, code).run("check --json --cases 100").exits(0).json();
    let conditions = outcome["games"][0]["conditions"].as_array().unwrap();
    let idle = conditions.iter().filter(|condition| condition["runs"] == 0);
    assert_eq!(
        idle.map(|condition| &condition["name"]).collect::<Vec<_>>(),
        ["playback", "overflow"]
    );
}

#[test]
fn a_minus_zero_and_another_key_order_are_no_mismatch() {
    let game = |state: &str| {
        format!(
            "export const init = () => ({{}});\nexport function step(game, {{ push }}) {{ Object.assign(game, {state}); }}"
        )
    };
    let config = format!("[game.g]\njs = [\"a.js\", \"b.js\"]\nengines = [\"quickjs\"]\n{PUSH}");
    let (a, b) = (game("{ push, zero: push * 0 }"), game("{ zero: 0, push }"));
    Project::new(&[("samerun.toml", &config), ("a.js", &a), ("b.js", &b)]).run(CHECK).exits(0);
}

const SAVES: &str = "export const save = (game) => JSON.stringify(game); export const load = (saved) => JSON.parse(saved);";

#[test]
fn a_counter_outside_the_game_is_a_leak_and_nothing_else() {
    finding_of(&adding(&format!("let next = 0; {SAVES}"), "push > 0 ? next++ : 0"), "leak", "leak");
}

#[test]
fn a_save_that_forgets_is_found_with_one_save_tick() {
    let forgetful = "export const save = (game) => String(game.sum); export const load = (saved) => ({ tick: 0, sum: +saved });
        export const state = ({ sum }) => ({ sum });";
    let project = adding(forgetful, "game.tick % 20 ? 0 : 1");
    let finding = project.run(CHECK).only_finding();
    assert_eq!((&finding["kind"], &finding["tick"]), (&"restore".into(), &20.into()));
    let repro: Json =
        serde_json::from_str(&project.read(finding["repro"].as_str().unwrap())).unwrap();
    assert_eq!(repro["condition"]["ticks"].as_array().unwrap().len(), 1, "{repro:#}");
}

#[test]
fn what_a_load_leaves_in_place_is_found_by_rollback() {
    let code = "const seen = new Set();
        export const init = () => (seen.clear(), { moves: [], kinds: 0 });
        export function step(game, { push }) { game.moves.push(push); game.kinds = seen.add(push).size; }
        export const save = (game) => JSON.stringify(game);
        export function load(saved) { const game = JSON.parse(saved); game.moves.forEach((move) => seen.add(move)); return game; }";
    let finding = finding_of(&Project::js(PUSH, code), "restore", "rollback");
    assert_eq!(finding["causes"][0]["line"], 3, "{finding:#}");
}

#[test]
fn a_render_with_effects_is_found() {
    finding_of(&adding("export const render = (game) => game.sum++;", "push"), "render", "render");
}

#[test]
fn a_broken_invariant_is_found_at_its_tick() {
    let hook =
        "export function invariant({ tick }) { if (tick === 7) throw new Error('unlucky'); }";
    let finding = finding_of(&adding(hook, "push"), "invariant", "");
    assert_eq!(finding["tick"], 7);
    assert!(finding["message"].as_str().unwrap().contains("unlucky"));
}

#[test]
fn draws_that_depend_on_play_fail_only_where_fixed_draws_are_declared() {
    let project = adding("", "push === 3 ? 3 : 2");
    project.run(CHECK).exits(0);
    project.edit("samerun.toml", "ticks", "draws = { path = \"sum\", per_tick = 2 }\nticks");
    let finding = finding_of(&project, "invariant", "");
    assert_eq!((&finding["path"], &finding["changes"]), (&"sum".into(), &1.into()));
    project.edit("game.js", "push === 3 ? 3 : 2", "2");
    project.run(CHECK).exits(0);
}

#[test]
fn an_allowed_finding_is_listed_hides_no_other_and_goes_stale() {
    let allow = format!(
        "allow = [{{ kind = \"fragile\", path = \"trail[*]\", reason = \"only drawn\" }}]\n{PUSH}"
    );
    let code = "export const init = () => ({ tick: 0, trail: [], x: 0 });
        export function step(game) { game.trail = [Math.sin(++game.tick)]; /* more */ }";
    let project = Project::js(&allow, code);
    let listed = project.run(CHECK).exits(0).json()["findings"].take();
    assert_eq!((&listed[0]["allowed"], &listed[0]["reason"]), (&true.into(), &"only drawn".into()));

    project.edit("game.js", "/* more */", "\nif (game.tick > 9) game.x = Math.exp(0.5);");
    let findings = project.run(CHECK).exits(1).json()["findings"].take();
    let failing = findings.as_array().unwrap().iter().filter(|finding| finding["allowed"] == false);
    assert_eq!(failing.map(|finding| &finding["path"]).collect::<Vec<_>>(), ["x"]);

    project.edit("game.js", "Math.sin", "Math.sqrt");
    project.edit("game.js", "Math.exp", "Math.sqrt");
    project.run("check --cases 40").exits(0).says("trail[*]").says("allow");
}

/// One crate, whose game has the fault that its setup names.
const RUST_GAME: &str = r#"
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use serde::{Deserialize, Serialize};

static OUTSIDE: AtomicU32 = AtomicU32::new(0);

#[derive(Deserialize)]
pub struct Setup { fault: String }
#[derive(Deserialize)]
pub struct Input { push: i32 }
#[derive(Serialize)]
pub struct Game { fault: String, sum: u32, order: Vec<u32>, #[serde(skip)] hidden: u32 }

impl samerun_sdk::Sim for Game {
    type Setup = Setup;
    type Input = Input;
    fn init(Setup { fault }: Setup) -> Self {
        if fault == "rollback" { OUTSIDE.store(0, Relaxed) }
        Self { fault, sum: 0, order: Vec::new(), hidden: 0 }
    }
    fn step(&mut self, input: &Input) {
        self.hidden += 1;
        match self.fault.as_str() {
            "repeat" => self.order = std::collections::HashSet::<u32>::from_iter(0..9).into_iter().collect(),
            "leak" => self.sum = OUTSIDE.fetch_add(1, Relaxed),
            "restore" => self.sum = self.hidden / 10,
            "rollback" => self.sum = OUTSIDE.fetch_max(input.push.unsigned_abs(), Relaxed).max(input.push.unsigned_abs()),
            "render" => self.sum = self.hidden,
            "overflow" => self.sum = self.sum * 1000 + 7,
            _ => self.sum += 1,
        }
    }
    fn state(&self) -> impl Serialize { self }
    fn render(&mut self) { self.hidden += u32::from(self.fault == "render") }
    fn invariant(&self) -> Result<(), String> {
        if self.fault == "invariant" && self.sum == 5 { Err("five".into()) } else { Ok(()) }
    }
    fn save(&self) -> Option<Vec<u8>> {
        let hidden = if self.fault == "restore" { 0 } else { self.hidden };
        Some(format!("{} {} {hidden}", self.fault, self.sum).into())
    }
    fn load(saved: &[u8]) -> Result<Self, String> {
        let words: Vec<&str> = std::str::from_utf8(saved).unwrap().split(' ').collect();
        let sum = words[1].parse().unwrap();
        if words[0] == "rollback" { OUTSIDE.fetch_max(sum, Relaxed); }
        Ok(Self { fault: words[0].into(), sum, order: Vec::new(), hidden: words[2].parse().unwrap() })
    }
}
samerun_sdk::export!("g" => Game);
"#;

#[test]
fn conditions_reach_a_rust_game() {
    let declaration = format!("engines = []\n{PUSH}\n[game.g.setup]\nfault = [\"sound\"]");
    let project = Project::rust(&declaration, RUST_GAME);
    project.run(CHECK).exits(0);
    let config = project.read("samerun.toml");
    for (fault, kind) in [
        ("repeat", "flaky"),
        ("leak", "leak"),
        ("restore", "restore"),
        ("rollback", "restore"),
        ("render", "render"),
        ("overflow", "crash"),
        ("invariant", "invariant"),
    ] {
        project.write("samerun.toml", config.replace("sound", fault));
        std::fs::remove_dir_all(project.path("corpus")).ok();
        let finding = project.run(CHECK).only_finding();
        assert_eq!(finding["kind"], kind, "{fault}: {finding:#}");
        // A rollback also shows what a fresh instance would.
        if !matches!(fault, "invariant" | "restore") {
            assert_eq!(finding["condition"], fault);
        }
    }
}
