//! Findings name their causes, in games of many styles. A line that must be named ends in `// here`.

use crate::common::Project;
use serde_json::Value as Json;

const PUSH: &str = "ticks = 60\n[game.g.input]\npush = { min = -3, max = 3 }";
const CHECK: &str = "check --json --cases 40";

fn two_files(declaration: &str, a: &str, b: &str) -> Project {
    let config = format!(
        "[game.g]\njs = [\"a.js\", \"b.js\"]\nengines = [\"quickjs\"]\n{declaration}\n{PUSH}"
    );
    Project::new(&[("samerun.toml", &config), ("a.js", a), ("b.js", b)])
}

/// A game whose third line works out `value` from `n`, the tick, and `push` and `seed`.
fn computing(expression: &str) -> String {
    format!(
        "export const init = ({{ seed }}) => ({{ seed, n: 0, out: 0 }});
        function work(n, push, seed) {{
          const value = {expression}; // here
          return value;
        }}
        export function step(game, {{ push }}) {{
          game.out = work(++game.n, push, game.seed);
        }}"
    )
}

/// Requires a cause of this class on each marked line of a file.
#[track_caller]
fn assert_names(project: &Project, finding: &Json, file: &str, class: &str) {
    let text = project.read(file);
    let marked: Vec<_> =
        (1..).zip(text.lines()).filter(|(_, line)| line.ends_with("// here")).collect();
    assert!(!marked.is_empty());
    for (number, line) in marked {
        let is_it = |cause: &Json| {
            cause["file"] == file && cause["line"] == number && cause["class"] == class
        };
        let causes = &finding["causes"];
        assert!(causes.as_array().unwrap().iter().any(is_it), "no {class} at {line}: {causes:#}");
    }
}

#[track_caller]
fn finding_in(code: &str, class: &str) -> Json {
    let project = Project::js(PUSH, code);
    let finding = project.run(CHECK).only_finding();
    assert_names(&project, &finding, "game.js", class);
    finding
}

fn message(finding: &Json) -> &str {
    finding["causes"][0]["message"].as_str().unwrap()
}

#[test]
fn the_expression_that_another_language_works_out_differently_is_named() {
    for (class, own, other) in [
        (
            "lost-bits",
            "(seed * 1103515245 + 12345) % 2147483648",
            "Number((BigInt(seed) * 1103515245n + 12345n) % 2147483648n)",
        ),
        (
            "lost-bits",
            "Number(BigInt(seed) << 30n | 1n) & 7",
            "Number((BigInt(seed) << 30n | 1n) & 7n)",
        ),
        ("signedness", "(seed ^ n << 31) >> 8", "Math.floor(((seed ^ n << 31) >>> 0) / 256)"),
        ("rounding", "Math.round(push / 2)", "Math.sign(push) * ((Math.abs(push) + 1) >> 1)"),
        ("rounding", "Math.floor(push / 2 + 0.5)", "Math.sign(push) * ((Math.abs(push) + 1) >> 1)"),
        ("rounding", "Math.floor(push / 2)", "Number(BigInt(push) / 2n)"),
        ("remainder", "push % 4", "push & 3"),
        ("overflow", "n + 4294967290", "Number(BigInt.asUintN(32, BigInt(n) + 4294967290n))"),
        ("float-width", "n / 7", "new DataView(Float32Array.of(n / 7).buffer).getFloat32(0, true)"),
        ("float-width", "new Float32Array([n / 7])[0]", "n / 7"),
        ("text", "[...'a😀'].length + n", "3 + n"),
    ] {
        let project = two_files("", &computing(own), &computing(other));
        let finding = project.run(CHECK).only_finding();
        assert_names(&project, &finding, "a.js", class);
        assert_eq!(finding["causes"][0]["confirmed"], true, "{own}");
    }
}

#[test]
fn a_port_that_reads_its_surroundings_or_sorts_badly_is_named() {
    for (class, own, other) in [
        ("random", "Math.floor(Math.random() * 1000)", "n"),
        ("clock", "Date.now()", "n"),
        ("comparator", "[1, 3, 2].sort((a, b) => (a % 2 > b % 2 ? 1 : -1)).join('')", "'none'"),
    ] {
        let project = two_files("", &computing(own), &computing(other));
        assert_names(&project, &project.run(CHECK).only_finding(), "a.js", class);
    }
}

#[test]
fn two_faults_in_one_value_are_both_named() {
    let own = computing("Math.round(-n / 2) * 100 +\n -n % 4");
    let project = two_files("", &own, &computing("-((n + 1) >> 1) * 100 + (-n & 3)"));
    let causes = project.run(CHECK).only_finding()["causes"].take();
    for (class, line) in [("rounding", 3), ("remainder", 4)] {
        let is_it = |cause: &Json| cause["class"] == class && cause["line"] == line;
        assert!(causes.as_array().unwrap().iter().any(is_it), "{causes:#}");
    }
}

#[test]
fn a_mutation_of_a_rule_is_named_after_the_last_write() {
    for (own, other) in [
        ("n > 20 ? 5 : 0", "n >= 20 ? 5 : 0"),
        ("n > 9 ? push * 12 : 0", "n > 9 ? push * 17 : 0"),
        ("push === 3 && n > 4 ? n : 0", "push === 3 && n > 4 && n % 3 ? n : 0"),
    ] {
        let project = two_files("", &computing(own), &computing(other));
        let finding = project.run(CHECK).only_finding();
        let first = &finding["causes"][0];
        assert!(
            first["class"] == "last-write" && first["line"] == 7 && first["confirmed"] == false,
            "{first}"
        );
        assert_names(&project, &finding, "a.js", "rule");
    }
}

#[test]
fn the_last_write_is_traced_through_every_kind_of_store() {
    for code in [
        "class Purse { #coins = 0; add(more) {
           this.#coins += more; // here
         } get coins() { return this.#coins; } }
         export const init = () => new Purse();
         export const step = (purse, { push }) => purse.add(push * VALUE);
         export const state = (purse) => ({ gold: purse.coins });",
        "export function init() { let total = 0; return { read: () => total, add(push) {
           total += push * VALUE // here
         } }; }
         export const step = (game, { push }) => game.add(push);
         export const state = (game) => ({ total: game.read() });",
        "export const init = () => ({ cells: new Int32Array(4), other: 0 });
         export function step({ cells }, { push }) {
           cells[push & 3] = push * VALUE; // here
           cells[0] = 0;
         }",
        "export const init = () => ({ byName: new Map() });
         export function step(game, { push }) {
           game.byName.set('last', push * VALUE); // here
           game.byName.set('other', 1);
           game.missing?.list.push(1).toFixed();
         }",
        "export const init = () => ({ hits: [], last: 0 });
         export function step(game, { push }) {
           game.hits.push(push * VALUE); // here
           game.hits.push(1);
           game.hits.push(2);
           game.hits.push(3);
         }",
        "export const init = () => ({ hits: 0, last: 0 });
         export function step(game, { push }) {
           game.hits = push * VALUE; // here
           Object.assign(game, { last: push });
         }",
        "export const init = () => ({ ships: [] });
         export function step(game, { push }) {
           game.ships = [{
             x: 1,
             y: push * VALUE, // here
           }];
         }
         export const state = ({ ships }) => ships.map((ship) => ({ ...ship }));",
        "export const init = () => ({ x: 0, y: 0 });
         export function step(game, { push }) {
           [game.x, game.y] = [1, push * VALUE]; // here
         }",
    ] {
        let project = two_files("", &code.replace("VALUE", "'7'"), &code.replace("VALUE", "'11'"));
        let findings = project.run(CHECK).exits(1).json()["findings"].take();
        assert_names(&project, &findings[0], "a.js", "last-write");
    }
}

#[test]
fn values_are_classed_where_no_expression_can_be_shown() {
    let drawing = |draws: u32| {
        format!(
            "export const init = () => ({{ rng: 88675123 }});
            export function step(game) {{ for (const _ of Array('{draws}' | 0)) {{
              game.rng = (Math.imul(game.rng ^ 0x5bd1e995, 747796405) + 11) >>> 0; // here
            }} }}"
        )
    };
    for (class, remark, a, b) in [
        ("order", "another order", computing("[n, 7, 9]"), computing("[9, n, 7]")),
        ("last-bit", "1 ulp apart", computing("+'0.3'"), computing("+'0.30000000000000004'")),
        ("float-width", "f32", computing("+'0.1'"), computing("+'0.10000000149011612'")),
        ("draws-ahead", "3 draws ahead in quickjs:b", drawing(1), drawing(4)),
    ] {
        let finding = two_files("", &a, &b).run(CHECK).only_finding();
        assert_eq!(finding["causes"][0]["class"], class, "{finding:#}");
        assert!(finding["remark"].as_str().unwrap().contains(remark), "{finding:#}");
    }
}

#[test]
fn only_the_maths_calls_that_reach_the_state_are_named() {
    let finding = finding_in(
        "const { sin, cos, exp } = Math;
        class Ship { x = 0; y = 0; fuel = 1.5;
          fly(push) {
            console.log(exp(push + 0.5));
            this.x = sin(push / 4); // here
            this.y = push && cos(push / 4); // here
            if (push) this.fuel **= 0.5; // here
          } }
        export const init = () => new Ship();
        export const step = (ship, { push }) => ship.fly(push);",
        "math-library",
    );
    assert_eq!(finding["causes"].as_array().unwrap().len(), 3);
    assert!(message(&finding).contains("Math.sin(0.25) gives 0.2474039592545229"), "{finding:#}");
}

#[test]
fn the_responsible_call_is_picked_from_many_at_one_line() {
    let finding = finding_in(
        "export const init = () => ({ n: 0, bits: 0 });
        export function step(game) {
          game.bits = Math.floor(Math.log2(++game.n + 4)); // here
        }",
        "math-library",
    );
    assert!(message(&finding).starts_with("Math.log2(8) gives 3, and"), "{finding:#}");
}

#[test]
fn a_probe_report_that_cannot_be_read_is_an_error() {
    let garble = "\nif (__samerun.reports) __samerun.reports.hidden = () => 'garbled';";
    let project = Project::js(PUSH, &(computing("Math.sin(n)") + garble));
    project.run("check --cases 40").exits(2).says("the probes' report cannot be read");
}

#[test]
fn a_comparator_is_named_with_its_contradiction() {
    let finding = finding_in(
        "const byRank = (a, b) => a.rank > b.rank; // here
        export const init = () => ({ first: 0 });
        export function step(game, { push }) {
          game.first = [{ rank: 2 }, { rank: push }, { rank: 1 }].sort(byRank)[0].rank; // here
        }",
        "comparator",
    );
    assert!(message(&finding).contains("with the two swapped"), "{finding:#}");
}

#[test]
#[ignore = "needs esbuild, from `npm ci`"]
fn a_bundled_library_is_named_with_the_line_that_calls_it() {
    let project = Project::new(&[
        ("samerun.toml", &format!("[game.g]\njs = \"game.ts\"\nengines = [\"quickjs\"]\n{PUSH}")),
        ("node_modules/turns/package.json", r#"{ "name": "turns", "main": "index.js" }"#),
        (
            "node_modules/turns/index.js",
            "// Turns.\n\nexports.turn = function (angle) {\n  return Math.tan(angle); // here\n};\n",
        ),
        (
            "game.ts",
            "import { turn } from 'turns';
            interface Game { slope: number }
            export const init = (): Game => ({ slope: 0 });
            export function step(game: Game, { push }: { push: number }): void {
              game.slope = turn(push);
            }",
        ),
    ]);
    let esbuild = crate::common::repository().join("node_modules/esbuild");
    assert!(esbuild.exists(), "this test needs esbuild: run `npm ci`");
    std::fs::create_dir(project.path("node_modules/.bin")).unwrap();
    std::os::unix::fs::symlink(
        esbuild.join("bin/esbuild"),
        project.path("node_modules/.bin/esbuild"),
    )
    .unwrap();
    let finding = project.run(CHECK).only_finding();
    assert_names(&project, &finding, "node_modules/turns/index.js", "math-library");
    assert_eq!(finding["causes"][0]["caller"], serde_json::json!({ "file": "game.ts", "line": 5 }));
}

#[test]
fn a_call_in_a_vendored_script_names_its_caller() {
    let project = Project::new(&[
        ("samerun.toml", "[game.g]\njs = 'game.js'\nticks = 5\nengines = ['quickjs']"),
        ("vendor/dice.js", "export const roll = () => 1 + Math.random();"),
        (
            "game.js",
            "import { roll } from './vendor/dice.js';
            export const init = () => ({ x: 0 });
            export function step(game) { game.x += roll(); }",
        ),
    ]);
    let cause = &project.run("check --cases 5 --json").only_finding()["causes"][0];
    assert_eq!(cause["file"], "vendor/dice.js");
    assert_eq!(cause["caller"], serde_json::json!({ "file": "game.js", "line": 3 }));
}

#[test]
fn what_outlives_a_run_is_named() {
    finding_in(
        "let harmless = 0;
        class Unit { static count = 0; constructor() {
          this.id = Unit.count++; // here
        } }
        export const init = () => ({ units: [] });
        export function step(game, { push }) { harmless++; if (push > 0) game.units = [new Unit()]; }",
        "shared-state",
    );
    finding_in(
        "const START = { log: [] }; // here
        export const init = () => ({ ...START });
        export function step(game, { push }) {
          if (push) game.log.push(push); // here
        }",
        "shared-state",
    );
}

#[test]
fn what_a_save_loses_is_named() {
    let finding = finding_in(
        "export const init = () => ({ heat: { level: 0 }, burns: 0 });
        export function step(game) { if (++game.heat.level % 9 === 0) game.burns++; }
        export const state = ({ burns }) => ({ burns });
        export const save = ({ burns }) => String(burns);
        export const load = (saved) => ({ burns: +saved,
          heat: { level: 0 } }); // here",
        "lost-in-save",
    );
    assert!(message(&finding).starts_with("`heat.level` is "), "{finding:#}");
    finding_in(
        "let heat; // here
        export const init = () => (heat = 0, { burns: 0 }); // here
        export function step(game) { heat = (heat ?? 0) + 1; if (heat % 9 === 0) game.burns++; }
        export const save = (game) => JSON.stringify(game);
        export const load = (saved) => JSON.parse(saved);",
        "shared-state",
    );
    finding_in(
        "export const init = () => ({ x: 0 });
        export function step(game) { game.x += 1 / 3; }
        export const save = ({ x }) => x.toFixed(4); // here
        export const load = (saved) => ({ x: +saved });",
        "rounding",
    );
}

#[test]
fn the_line_of_render_that_changes_the_game_is_named() {
    finding_in(
        "let frames = 0;
        const draw = (game) => (game.rng = (game.rng * 75 + 74) % 65537); // here
        export const init = () => ({ rng: 1, roll: 0 });
        export function step(game) { game.roll = draw(game) % 6; }
        export function render(game) {
          frames++;
          console.log(draw(game)); // here
        }",
        "render-effect",
    );
}

#[test]
fn a_difference_is_followed_to_the_end_and_to_the_score() {
    let game = |step: &str, nudge: &str| {
        format!(
            "export const init = () => ({{ n: 0, x: 0.3, points: 0 }});
            export function step(game) {{ {step}; if (++game.n === 3) game.x += {nudge}; }}"
        )
    };
    for (trend, reaches_score, step) in [
        ("heals", false, "if (game.n === 6) game.x = 0"),
        ("stays-small", false, "game.x += 0.25"),
        ("grows", true, "game.x = 3.99 * game.x * (1 - game.x); game.points += game.x > 0.5"),
    ] {
        let project = two_files("score = \"points\"", &game(step, "0"), &game(step, "1e-9"));
        let growth = project.run(CHECK).only_finding()["growth"].take();
        assert!(growth["trend"] == trend && growth["reaches_score"] == reaches_score, "{growth}");
    }
}

#[test]
fn frames_show_each_side_around_the_fault() {
    let drawn = |expression| {
        computing(expression)
            + "\nexport const draw = ({ out }) => [{ kind: 'circle', x: out, y: 0, r: 1 }];"
    };
    let finding = two_files("", &drawn("n"), &drawn("Math.min(n, 4)")).run(CHECK).only_finding();
    let xs = |tick: usize| {
        [0, 1].map(|side| finding["frames"][tick]["sides"][side][0]["x"].as_u64().unwrap())
    };
    assert_eq!([xs(4), xs(5), xs(20)], [[4, 4], [5, 4], [20, 4]]);
}

#[test]
fn replay_says_whether_portable_maths_would_cure_a_finding() {
    for (expression, verdict) in
        [("Math.sin(n) + n ** 0.3", "would fix"), ("Math.cbrt(n + 1)", "would not fix")]
    {
        let project = Project::js(PUSH, &computing(expression));
        let repro = project.run(CHECK).only_finding()["repro"].take();
        project.run(&format!("replay --portable-math {}", repro.as_str().unwrap())).says(verdict);
    }
}

#[test]
fn two_engines_are_told_apart_by_the_call_in_which_they_differ() {
    let code = computing("Math.exp(n / 7 + push / 13) + Math.sqrt(n)");
    let project = Project::js(PUSH, &code);
    project.edit("samerun.toml", "\"quickjs\"", "\"quickjs\", \"node\"");
    let finding = project.run(CHECK).only_finding();
    assert_eq!(finding["kind"], "mismatch");
    assert_names(&project, &finding, "game.js", "math-library");
    assert!(
        message(&finding).contains(" in quickjs and ") && message(&finding).ends_with(" in node")
    );
}

#[test]
fn native_against_wasm_names_the_line() {
    let code = r#"
        #[derive(serde::Deserialize)]
        pub struct Setup { fault: String }
        #[derive(serde::Deserialize)]
        pub struct Input { push: i32 }
        #[derive(serde::Serialize)]
        pub struct Game { fault: String, n: u32, x: f64, y: f64, wide: u64 }
        impl samerun_sdk::Sim for Game {
            type Setup = Setup;
            type Input = Input;
            fn init(Setup { fault }: Setup) -> Self { Self { fault, n: 0, x: 0.0, y: 0.0, wide: 0 } }
            fn step(&mut self, input: &Input) {
                self.n += 1;
                match self.fault.as_str() {
                    "math-library" => *if input.push > 0 { &mut self.x } else { &mut self.y } = (f64::from(self.n) / 7.0).exp(),
                    "pointer-width" => self.wide = (u64::from(self.n) << 31) as usize as u64,
                    _ => self.wide = if cfg!(target_arch = "wasm32") { 70 } else { 3 },
                }
            }
            fn state(&self) -> impl serde::Serialize { self }
        }
        samerun_sdk::export!("g" => Game);"#;
    let project =
        Project::rust(&format!("engines = []\n{PUSH}\n[game.g.setup]\nfault = [\"FAULT\"]"), code);
    let config = project.read("samerun.toml");
    let finding_with = |fault: &str| {
        project.write("samerun.toml", config.replace("FAULT", fault));
        std::fs::remove_dir_all(project.path("corpus")).ok();
        project.run("check --json --cases 10 --no-conditions").only_finding()
    };
    for (fault, class, line) in [
        ("math-library", "math-library", 15),
        ("pointer-width", "pointer-width", 16),
        ("other", "first-difference", 17),
    ] {
        let causes = finding_with(fault)["causes"].take();
        let first = (&causes[0]["class"], &causes[0]["line"]);
        assert_eq!(first, (&class.into(), &line.into()), "{causes}");
    }
}

#[test]
fn an_invariant_that_one_side_breaks_is_traced_to_the_difference() {
    let checked = |expression| {
        computing(expression)
            + "\nexport function invariant({ out }) { if (out < 0) throw new Error('negative'); }"
    };
    let project = two_files("", &checked("push % 4"), &checked("push & 3"));
    assert_names(&project, &project.run(CHECK).only_finding(), "a.js", "remainder");
}
