//! `samerun lint` on real projects.

use std::collections::BTreeSet;

use crate::common::{Project, Ran};
use serde_json::json;

/// Lints a file in which each hazard's line ends in `//! RULE`, and requires exactly those.
#[track_caller]
fn finds_the_marked(file: &str, code: &str) {
    finds_the_marked_in(&[(file, code)]);
}

/// The same for several files, of which the first is the adapter.
#[track_caller]
fn finds_the_marked_in(files: &[(&str, &str)]) {
    let config =
        format!("[game.g]\njs = \"{}\"\nignore = [\"sparks\", \"ships[*].glow\"]\n", files[0].0);
    let ran = Project::new(&[files, &[("samerun.toml", &config)]].concat()).run("lint --json");
    let marked = files.iter().flat_map(|(file, code)| {
        let lines = code.lines().zip(1..);
        lines.filter_map(move |(line, number)| Some((*file, number, line.split_once("//! ")?.1)))
    });
    let marked: BTreeSet<(&str, u64, &str)> = marked.collect();
    let json = ran.json();
    let hazards = json["hazards"].as_array().unwrap_or_else(|| panic!("{json}"));
    let found = hazards.iter().map(|h| {
        (h["file"].as_str().unwrap(), h["line"].as_u64().unwrap(), h["rule"].as_str().unwrap())
    });
    let found: BTreeSet<_> = found.collect();
    let describe = |(file, line, rule): &(&str, u64, &str)| {
        let (_, code) = files.iter().find(|(name, _)| name == file).unwrap();
        format!("{rule}: {}", code.lines().nth(*line as usize - 1).unwrap())
    };
    let missed: Vec<String> = marked.difference(&found).map(describe).collect();
    let false_alarms: Vec<String> = found.difference(&marked).map(describe).collect();
    assert!(
        missed.is_empty() && false_alarms.is_empty(),
        "missed {missed:#?}\nfalse alarms {false_alarms:#?}"
    );
    assert_eq!(json["unfollowed"], json!([]));
    ran.exits(i32::from(!marked.is_empty()));
}

#[test]
fn approximate_maths_is_found_under_any_name_and_exact_maths_is_not() {
    finds_the_marked(
        "game.js",
        r#"
        const { sin, sqrt } = Math, M = globalThis.Math, BITS = 8;
        export const { cos } = Math; //! approximate-math
        export function step(g) {
          g.a = sin(g.t) + cos(g.t); //! approximate-math
          g.a = M["atan2"](g.y, g.x); //! approximate-math
          g.a = g.list.map(Math.exp); //! approximate-math
          g.a = Math?.hypot(g.x, g.y); //! approximate-math
          g.a = g.x ** 2; //! approximate-math
          g.a **= 0.5; //! approximate-math
          g.a = Math.pow(10, -3); //! approximate-math
          g.a = 10 ** 30; //! approximate-math
          g.a = Math.log(2); //! approximate-math
          g.a = sqrt(g.x) + Math.fround(g.x) + Math.imul(g.x, 0x9e3779b1) + Math.floor(g.x) * Math.PI;
          g.a = Math.cos(0) + Math.exp(-0) + Math.log(1) + g.x ** 0 + Math.atan2(0, 1);
          g.a = 2 ** 32 + Math.pow(3, BITS) + (-2) ** 3 + 2 ** (g.n & 31) + (g.n & 255) ** 2;
          g.a = 2n ** g.big + BigInt(g.n) ** g.big;
          g.a = "Math.sin(x)"; // Math.sin(x)
        }"#,
    );
}

#[test]
fn a_local_with_a_built_ins_name_is_no_hazard() {
    finds_the_marked(
        "game.ts",
        r#"
        import { performance } from "some-package";
        class Date { static now() { return 1; } getDay() { return 2; } }
        type Formatter = Intl.NumberFormat | ReturnType<typeof setTimeout>;
        function turn(Math: any, g: any) { g.a = Math.sin(g.t) + Math.random(); }
        export function step(g: any) {
          turn(g.table, g);
          g.a = Date.now() + new Date().getDay() + performance.now();
          { const Math = g.table; g.a = Math.cos(g.t); }
          g.a = (Math as any).cos(g.t)!; //! approximate-math
        }"#,
    );
}

#[test]
fn what_the_machine_supplies_is_found() {
    finds_the_marked(
        "game.js",
        r#"
        export function step(g, { day }) {
          if (Math.random() < 0.5) g.a++; //! random
          g.rng = g.options.random || Math.random; //! random
          crypto.getRandomValues(g.bytes); //! random
          g.a = Date.now(); //! clock
          g.a = +new Date; //! clock
          g.a = window.performance.now(); //! clock
          g.a = new Date(2024, 1, 2); //! local-time
          g.a = new Date(day + "T00:00:00"); //! local-time
          g.a = Date.parse("March 3, 2024"); //! local-time
          g.a = new Date(day).getDay(); //! local-time
          g.date.setHours(0); //! local-time
          g.a = new Date(`${day}T00:00:00Z`).getUTCDay() + Date.parse("2024-03-03") + Date.UTC(2024, 1);
          g.a = new Date("2024-03-03T10:00:00+02:00").getTime() + (g.b instanceof Date);
          g.names.sort((a, b) => a.localeCompare(b)); //! locale
          g.a = g.score.toLocaleString(); //! locale
          g.a = new Intl.NumberFormat().format(g.score); //! locale
          setTimeout(() => g.a++, 10); //! host
          g.a = new WeakRef(g.b); //! host
        }"#,
    );
}

#[test]
fn inconsistent_comparators_are_found_and_ties_are_fine() {
    finds_the_marked(
        "game.js",
        r#"
        function byRank(a, b) { return a.rank > b.rank; }
        function byName(a, b) { if (a.name < b.name) return -1; if (a.name > b.name) return 1; }
        export function step(g) {
          g.list.sort((a, b) => a > b); //! comparator
          g.list.sort(byRank); //! comparator
          g.a = g.list.toSorted((a, b) => (a > b ? 1 : 0)); //! comparator
          g.list.sort((a, b) => (a.x > b.x ? 1 : -1)); //! comparator
          g.list.sort(() => next(g) - 0.5); //! comparator
          g.list.sort((a, b) => a.x - b.x || g.rng.next() - 0.5); //! comparator
          g.list.sort((a, b) => a.x - b.x || a.y - b.y).sort(byName).sort();
          g.list.sort((a, b) => (a < b ? -1 : a > b ? 1 : 0)).sort((a, b) => (a > b) - (a < b));
          g.list.sort((a, b) => (a < b ? -1 : a > b)).sort(() => 0);
          g.list.sort((a, b) => { const has = (x) => x > 0; return has(a) - has(b); });
        }"#,
    );
}

#[test]
fn multiplies_that_lose_bits_are_found() {
    finds_the_marked(
        "game.js",
        r#"
        const PRIME = 16777619;
        export function step(g) {
          g.a = (g.level * 2654435761 + 88172645) >>> 0; //! lost-bits
          g.a = (g.s * 1103515245 + 12345) % 2147483648; //! lost-bits
          g.a = ((g.t ^ (g.t >>> 15)) * (g.t | 1)) | 0; //! lost-bits
          g.hash ^= g.byte;
          g.hash *= PRIME; //! lost-bits
          const wide = g.s * 0x85ebca6b; //! lost-bits
          g.a = wide & 0xffff;
          g.a = (g.s * 1664525 + 1013904223) >>> 0;
          g.a = (g.s * 16807) % 2147483647;
          g.a = ((g.s & 0xffff) * 0x85ebca6b) | 0;
          g.a = ((g.x * 4294967296) >>> 0) + ((g.x * 0xffffffff) >>> 0) + ((g.x * g.y) | 0);
          g.a = (g.big * 6364136223846793005n) & 0xffffffffn;
          g.far = g.x * 149597871;
        }"#,
    );
}

#[test]
fn module_state_is_found_unless_it_is_harmless() {
    finds_the_marked(
        "game.js",
        r#"
        let nextId = 0, seed = 0, steps = 0, lazy;
        const pool = [], seen = new Set(), table = [], tuning = { speed: 1 };
        const float = new Float32Array(1), bits = new Uint32Array(float.buffer);
        const Vector = { add: (a, b) => a + b };
        class Body { static made = 0; id = Body.made++; } //! module-state
        function fill() { for (let i = 0; i < 9; i++) table.push(i); }
        fill();
        export function init(setup) { seed = setup.seed; seen.clear(); return {}; }
        export function step(g) {
          g.id = nextId++; //! module-state
          g.spare = pool.pop(); //! module-state
          tuning.speed *= 2; //! module-state
          globalThis.count += 1; //! module-state
          g.a = tuning.speed + (seed = seed + 1) + seen.add(g.id).size + table[2] + Vector.add(1, 2);
          float[0] = g.x;
          lazy ??= [1, 2];
          g.a = bits[0] + float[0] + lazy[0] + new Body().id + globalThis.count;
          console.log(++steps);
        }"#,
    );
}

#[test]
fn what_never_reaches_the_state_is_no_hazard() {
    finds_the_marked(
        "game.js",
        r#"
        const now = () => performance.now();
        const wobble = (pen, t) => pen.move(Math.sin(t));
        export function step(game) {
          const started = now();
          console.log(`took ${(Date.now() - started).toFixed(1)} ms`, Math.random());
          game.glow = Math.sin(Date.now());
          game.heat = Math.sin(game.x); //! approximate-math
          game.x += game.heat;
        }
        export const state = ({ x }) => ({ x });
        export function render(game) {
          wobble(screen, game.glow);
          game.x = Math.random(); //! random
        }
        export const draw = (game) => [{ kind: "circle", x: Math.cos(game.x), y: game.glow }];"#,
    );
    finds_the_marked(
        "game.js",
        r#"
        export function step(game) {
          game.sparks = Math.random();
          game.glow = Math.random(); //! random
        }"#,
    );
}

#[test]
fn resets_are_followed_through_helpers_methods_and_files() {
    let adapter = r#"
        import { restart, advance, snapshot } from "./rules.js";
        import * as world from "./world.js";
        export function init(setup) { restart(setup); return {}; }
        export const step = (_, input) => advance(input);
        export const state = () => ({ ...snapshot(), bodies: world.bodies, ticks: world.ticks });"#;
    let world = r#"
        export const bodies = [];
        export let ticks = 0;
        export function tick() { ticks++; bodies.push({ age: ticks }); }
        export function forget() { ticks = 0; }
        export const empty = (list) => { list.length = 0; };
        export class Counter {
          #count = 0;
          next() { return this.#count++; }
          rewind() { this.#count = 0; }
        }
        export class Wallet { coins = 0; earn() { return ++this.coins; } } //! module-state
        export const generator = (seed) => () => (seed = (seed + 7) % 100);
        export const dealer = (card) => () => card++; //! module-state"#;
    let rules = r#"
        import { bodies, tick, forget, empty, Counter, Wallet, generator, dealer } from "./world.js";
        const ids = new Counter(), wallet = new Wallet(), deal = dealer(0);
        const seen = new Map(), heights = new Int32Array(4), queue = [], stack = [], trail = [];
        const grid = [[0, 0], [0, 0]], held = { left: false }, player = { x: 0, hp: 3, gold: 0 };
        const START = { x: 0, hp: 3 }, LEVELS = [{ bricks: 9 }];
        let random = generator(1), board = makeBoard(), level, speed = 1, next = 0, current, mode;
        function makeBoard() { return { cells: [] }; }
        const parts = [{ reset() { seen.clear(); heights.fill(0); } }, { reset: () => ids.rewind() }];
        function deep() { deeper(); }
        function deeper() { deepest(); }
        function deepest() { empty(bodies); forget(); parts.forEach((part) => part.reset()); }
        export function restart(setup) {
          deep();
          queue.splice(0, queue.length);
          while (stack.length > 0) stack.pop();
          for (const row of grid) for (let x = 0; x < row.length; x++) row[x] = 0;
          for (const key in held) held[key] = false;
          Object.assign(player, START);
          [random, board, level] = [generator(setup.seed), makeBoard(), LEVELS[0]];
          if (setup.hard) mode = 2; else mode = 1;
          if (setup.hard) speed = 2;
          current = next;
          next = 0;
        }
        export function advance(input) {
          tick();
          seen.set(ids.next(), wallet.earn() + deal() + random());
          heights[input.x]++;
          queue.push(1), stack.push(2), board.cells.push(3), mode++;
          grid[input.y][input.x] = 1;
          held[input.key] = true;
          player.x += held.left, player.hp--;
          player.gold++; //! module-state
          level.bricks--; //! module-state
          trail.push(player.x); //! module-state
          speed += 1; //! module-state
          next++; //! module-state
        }
        export const snapshot = () =>
          ({ seen, heights, queue, stack, trail, grid, player, board, level, speed, current, mode });"#;
    finds_the_marked_in(&[("game.js", adapter), ("world.js", world), ("rules.js", rules)]);
}

#[test]
fn scratch_space_and_tables_made_on_first_use_do_not_leak() {
    finds_the_marked(
        "game.js",
        r#"
        const vector = (x, y) => ({ x, y }), ORIGIN = vector(0, 0), spare = vector(0, 0), near = [];
        let i, squares, cubes, history, started, last;
        function build() { const table = []; for (let n = 0; n < 9; n++) table.push(n * n); return table; }
        export const init = () => ({ at: vector(1, 1), home: ORIGIN, sum: 0 });
        export function step(g) {
          g.at.x++;
          spare.x = g.at.x;
          near.length = 0;
          for (i = 0; i < 3; i++) near.push(spare.x + i);
          squares ??= build();
          if (!cubes) { cubes = []; for (let n = 0; n < 9; n++) cubes.push(n * n * n); }
          history ??= [];
          history.push(g.sum); //! module-state
          if (!started) { started = true; g.sum++; } //! module-state
          if (g.sum > 5) last = g.sum; //! module-state
          g.sum += near[1] + squares[2] + cubes[2] + history.length + last;
        }"#,
    );
}

#[test]
fn drawing_text_sound_and_dead_code_are_no_hazard_even_inside_step() {
    let adapter = r#"
        import { World } from "./world.ts";
        export const init = () => new World();
        export const step = (world) => world.frame();
        export const state = ({ ships, score }) => ({ ships, score });"#;
    let world = r#"
        const { between, clamp, say } = require("./util.cjs");
        const pen = document.querySelector("canvas")!.getContext("2d")!, sound = new AudioContext();
        let frames = 0, shake = 0, best = 0;
        class Thing { constructor(public x: number) {} move(by: number) { this.x += clamp(by); } }
        class Ship extends Thing {
          glow = Math.random();
          get heading() { return Math.atan2(this.x, 1); } //! approximate-math
          steer() { super.move(this.heading); }
        }
        export class World {
          ships = [new Ship(0)];
          dust: Thing[] = [];
          score = 0;
          frame() {
            this.ships.forEach(this.fly.bind(this));
            this.dust.push(new Thing(between(0, Math.cos(frames++))));
            for (const speck of this.dust) speck.move(Math.sin(speck.x));
            if (Math.random() < 0.1) shake = clamp(Math.exp(shake));
            best = Math.max(best, this.score);
            this.paint();
            if (Date.now() % 2) return; //! clock
            this.score += `${pen.canvas.width}`.length;
          }
          fly(ship: Ship) { ship.steer(); ship.glow *= Math.sin(frames); }
          paint() {
            for (const { x } of [...this.dust, ...this.ships]) pen.fillRect(x + shake, 0, 1, 1);
            sound.createOscillator().frequency.value = 440 * 2 ** (this.score / 12);
            say(best.toLocaleString());
            setTimeout(() => say(""), 500);
            pen.canvas.dataset[this.score] = Math.random();
          }
          cheat() { this.score = Math.random(); }
        }"#;
    let util = r#"
        exports.between = (least, most) => least + Math.random() * (most - least);
        exports.clamp = (value) => Math.min(Math.max(value, -1), 1);
        module.exports.say = (text) => { document.title = text; };"#;
    finds_the_marked_in(&[("game.js", adapter), ("world.ts", world), ("util.cjs", util)]);
}

#[test]
fn values_are_followed_through_the_languages_own_machinery() {
    finds_the_marked(
        "game.js",
        r#"
        const view = new DataView(new ArrayBuffer(8)), MAP = [[0]], SHARED = [[0]], listeners = {};
        const copy = (value) => (Array.isArray(value) ? value.map(copy) : value);
        class Dice { *[Symbol.iterator]() { yield Math.random(); } } //! random
        class Pile extends Array {}
        function risk() { if (Math.random() < 0.5) throw new Error(); } //! random
        Number.prototype.wobble = function () { return Math.sin(this); }; //! approximate-math
        (listeners.hit ??= []).push((g, by) => (g.hp -= by));
        export const init = () => ({ hp: 9, map: copy(MAP), shared: [...SHARED], pile: new Pile() });
        export function step(g, { x, y, event }) {
          g.map[y][x] = 1;
          g.shared[y][x] = 1; //! module-state
          for (const roll of new Dice()) g.hp += roll.wobble();
          try { risk(); g.hp++; } catch {}
          g.pile.push(Date.now()); //! clock
          g.name = `${[performance.now()]}`; //! clock
          g.map.some(() => g.hp++ < Math.random()); //! random
          listeners[event].forEach((listener) => listener(g, Math.exp(x))); //! approximate-math
          view.setFloat64(0, Math.cos(x)); //! approximate-math
          g.bits = view.getUint32(0);
        }"#,
    );
}

#[test]
fn what_goes_into_a_package_matters_if_the_state_comes_out_of_it() {
    finds_the_marked(
        "game.js",
        r#"
        import { World, nudge } from "physics";
        import { Sprite } from "pictures";
        export function init() {
          const g = { world: new World(), sprite: new Sprite(), wind: { x: 0 }, hits: 0 };
          g.world.on("hit", () => (g.hits += Math.random())); //! random
          return g;
        }
        export function step(g) {
          g.world.ball.push(Math.sin(g.hits)); //! approximate-math
          nudge(g.wind, Date.now()); //! clock
          g.sprite.rotation = Math.cos(g.hits);
        }
        export const draw = (g) => g.world.outline(Math.random());
        export const state = (g) => [g.world.ball.x, g.wind.x, g.hits];"#,
    );
}

#[test]
fn a_comment_suppresses_its_rule_on_one_line() {
    finds_the_marked(
        "game.js",
        r#"
        // samerun-lint-ignore-file locale: names are ASCII
        export function step(g) {
          // samerun-lint-ignore approximate-math, clock: rounded to a whole number below
          g.a = Math.sin(Date.now());
          g.a = Math.sin(g.t); //! approximate-math
          g.a = Math.sin(g.t); // samerun-lint-ignore
          g.a = Math.sin(g.t); /* samerun-lint-ignore clock */ //! approximate-math
          g.a = g.name.localeCompare("a");
        }"#,
    );
    let misspelt = Project::js("", "// samerun-lint-ignore clokc\n");
    misspelt.run("lint").exits(2).says("game.js:1").says("did you mean `clock`?");
}

fn with_imports() -> Project {
    Project::new(&[
        ("samerun.toml", "[game.g]\njs = \"game.js\"\n[game.h]\njs = \"clean.js\"\n"),
        (
            "game.js",
            "import data from './data.json';\nimport 'physics';\nexport * from './my lib';\n",
        ),
        (
            "my lib/index.ts",
            "\u{feff}import '../game.js';\r\nexport const é = (t: number) => Math.sin(t);\r\n",
        ),
        ("data.json", "{}"),
        ("unused.js", "export const t = Date.now();"),
        ("clean.js", "export const init = () => ({});"),
        ("node_modules/physics/index.js", "export const t = Date.now();"),
    ])
}

#[test]
fn imports_are_followed_and_shown_as_snippets() {
    let project = with_imports();
    let ran =
        project.run("lint").exits(1).says("hazard[approximate-math]").says("my lib/index.ts:2:33");
    let ran = ran.says("^^^^^^^^^^^").says("being packages: physics").says("1 hazard in 3 files");
    let ran = ran.says("values in game.js could not be followed");
    assert!(!ran.stdout.contains('\x1b'));
    project.run("lint h").exits(0).says("no hazards in 1 file");
}

#[test]
fn sarif_goes_to_standard_output_or_a_file() {
    let project = with_imports();
    let sarif = project.run("lint --sarif").exits(1).json();
    assert_eq!(sarif["version"], "2.1.0");
    let (run, result) = (&sarif["runs"][0], &sarif["runs"][0]["results"][0]);
    assert_eq!(
        run["tool"]["driver"]["rules"][result["ruleIndex"].as_u64().unwrap() as usize]["id"],
        result["ruleId"]
    );
    let place = &result["locations"][0]["physicalLocation"];
    assert!(place["artifactLocation"]["uri"].as_str().unwrap().ends_with("my%20lib/index.ts"));
    assert_eq!(place["region"], json!({ "startLine": 2, "startColumn": 33, "endColumn": 44 }));
    project.run("lint --sarif out/lint.sarif").exits(1).says("1 hazard");
    assert_eq!(
        serde_json::from_str::<serde_json::Value>(&project.read("out/lint.sarif")).unwrap(),
        sarif
    );
    project.run("lint --sarif g").exits(2).says("put the game first");
}

#[test]
fn what_cannot_be_linted_is_an_error() {
    let no_js = Project::new(&[("samerun.toml", "[game.g]\nwasm = \"g.wasm\"\n"), ("g.wasm", "")]);
    no_js.run("lint").exits(2).says("nothing to lint");
    Project::js("", "export function step( {").run("lint").exits(2).says("game.js:1");
    Project::js("", "\nimport './gone.js';")
        .run("lint")
        .exits(2)
        .says("game.js:2")
        .says("no file `./gone.js`");
}

#[test]
fn the_reference_games_have_no_hazard() {
    let mut command = Project::new(&[]).command("lint");
    Ran::of(command.current_dir(crate::common::repository())).exits(0);
}
