//! What a page finds around it. Each page checks itself, on the light DOM and in every browser under test.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::json;

use crate::common::Project;
use crate::common::engines::engines;

/// A PNG of 3 by 2 pixels.
const PICTURE: &str =
    "iVBORw0KGgoAAAANSUhEUgAAAAMAAAACCAIAAAASFvFNAAAAC0lEQVR4nGNgwAQAABQAAX3+Hu4AAAAASUVORK5CYII=";

const PAGE: &str = r#"<!doctype html>
<link rel=stylesheet href="look/look.css">
<script>
  var log = [], ticks = 0, passed = 0;
  function is(actual, expected) {
    if (JSON.stringify(actual) !== JSON.stringify(expected)) throw new Error(`${JSON.stringify(actual)} is not ${JSON.stringify(expected)}`);
    passed++;
  }
  is([document.body, document.readyState, typeof later, typeof process, typeof require], [null, "loading", "undefined", "undefined", "undefined"]);
  document.addEventListener("DOMContentLoaded", () => log.push("ready"));
</script>
<script type=module>
  import { twice } from "maths";
  const inModule = twice(shared);
  log.push("module");
</script>
<script type=importmap>{ "imports": { "maths": "./js/maths.js" } }</script>
<script defer src="js/deferred.js"></script>
<body onload="log.push('load'); loaded()">
<canvas id=board width=200 height=100></canvas>
<table><tr><td class=cell>a<td class=cell>b</table>
<button id=go onclick="log.push('go ' + shared + ' ' + this.id)">go</button>
<script src="js/sloppy.js?v=2"></script>
<script src="/js/strict.js"></script>
<script type="x-shader/x-vertex">void main() {</script>
<script>
  is([window.hoisted, window.shared, shared, implicit, first, kept, inBlock(), new Shape().sides], [1, undefined, 21, 3, 4, "k", 5, 3]);
  is([later(), later.name, sloppyThis() === window, strictThis()], ["replaced", "later", true, undefined]);
  is([board.width, board.offsetWidth, document.querySelectorAll("tbody td").length, document.currentScript.localName], [200, 400, 2, "script"]);
  var name = 5;
  is([name, innerWidth, innerHeight, devicePixelRatio, matchMedia("(max-width: 600px)").matches, location.pathname], ["5", 1280, 720, 1, false, "/index.html"]);

  const picture = new Image(), missing = new Image();
  picture.onload = () => log.push(`picture ${picture.width}x${picture.height}`);
  picture.src = "art/" + "dot.png";
  missing.onerror = () => log.push("no picture");
  missing.src = "https://example.invalid/a.png";
  const added = document.createElement("script");
  added.src = "js/added.js";
  document.head.append(added);

  async function loaded() {
    is(log.splice(0).sort(), ["added", "deferred", "load", "module", "no picture", "picture 3x2", "ready"]);
    is(await (await fetch(`level${2}.json`)).json(), { size: 2 });
    is([(await fetch("nothing.json")).status, await fetch("https://example.invalid/").catch((error) => error.name)], [404, "TypeError"]);
    const request = new XMLHttpRequest();
    request.open("GET", "level2.json");
    await new Promise((resolve) => ((request.onload = resolve), request.send()));
    is(request.responseText, '{ "size": 2 }');
    await new Promise((resolve) => new AudioContext().decodeAudioData(new ArrayBuffer(0), resolve));
    localStorage.best = 7;
    is([localStorage.getItem("best"), localStorage.getItem("worst")], ["7", null]);
    localStorage.clear();
    board.addEventListener("ping", function () { log.push(this.id); });
    document.body.addEventListener("ping", () => log.push("captured"), true);
    addEventListener("ping", () => log.push("bubbled"));
    board.dispatchEvent(new CustomEvent("ping", { bubbles: true }));
    is(log.splice(0), ["captured", "board", "bubbled"]);
    const holder = document.body.appendChild(document.createElement("div"));
    holder.innerHTML = "<i class=x></i><i class=x></i>";
    for (const all = holder.getElementsByClassName("x"); all.length > 0; ) all[0].remove();
    holder.innerText = 12;
    is(holder.textContent, "12");
    window.isLoaded = true;
  }

  for (const type of ["keydown", "keypress", "keyup"]) addEventListener(type, (e) => log.push(`${type} ${e.key} ${e.code} ${e.keyCode} ${e.shiftKey}`));
  for (const type of ["mousemove", "mousedown", "click"]) {
    board.addEventListener(type, (e) => {
      const box = board.getBoundingClientRect();
      log.push(`${type} ${((e.clientX - box.left) * board.width) / box.width}`);
    });
  }
  for (const cell of document.querySelectorAll(".cell")) cell.onclick = () => log.push(cell.textContent);

  const EXPECTED = [
    ["timer", "job", "frame 17"],
    ["keydown Shift ShiftLeft 16 true", "keydown a KeyA 65 true", "keypress a KeyA 97 true"],
    ["keyup a KeyA 65 true", "mousemove 30", "mousedown 30"],
    ["go 21 go", "b", "click 30"],
  ];
  function begin(fromModule) {
    is([window.isLoaded, fromModule], [true, 42]);
    const start = performance.now();
    requestAnimationFrame(function frame(now) {
      if (ticks === 0) log.push(`frame ${Math.round(now - start)}`);
      is(log.splice(0), EXPECTED[ticks++] ?? []);
      if (ticks === 5) location.reload();
      requestAnimationFrame(frame);
    });
    setTimeout(() => (log.push("timer"), queueMicrotask(() => log.push("job"))), 16);
  }
</script>"#;

const FILES: [(&str, &str); 8] = [
    ("index.html", PAGE),
    (
        "js/sloppy.js",
        "var hoisted = 1, { first } = { first: 4 }\nimplicit = 3\nconst shared = 21\nclass Shape { sides = 3 }\n\
         for (var kept in { k: 1 });\nif (true) { function inBlock() { return 5 } }\n\
         function later() { return 'first' }\nfunction sloppyThis() { return this }\nis(later(), 'first')",
    ),
    (
        "js/strict.js",
        "'use strict';\nfunction later() { return 'replaced' }\nfunction strictThis() { return this }",
    ),
    (
        "js/deferred.js",
        "is([log.includes('module'), log.includes('ready')], [true, false]); log.push('deferred');",
    ),
    ("js/added.js", "log.push('added');"),
    ("js/maths.js", "export const twice = (n) => 2 * n;"),
    ("look/look.css", "canvas { width: 400px; margin: 13px }"),
    ("level2.json", r#"{ "size": 2 }"#),
];

const DECLARATION: &str = r##"
page = "index.html"
state = "({ ticks, passed, board, is })"
start = "await new Promise((resolve) => setTimeout(resolve, 100)), begin(inModule)"
[game.g.input]
shift = { type = "bool", key = "Shift" }
a = { type = "bool", key = "KeyA", pulse = true }
x = { min = 0, max = 199, pointer = "x" }
down = { type = "bool", pointer = "down", pulse = true }
go = { type = "bool", click = "#go", pulse = true }
cell = { min = -1, max = 1, default = -1, click = ".cell" }
"##;

#[test]
fn a_page_loads_and_takes_its_input_alike_on_every_engine() {
    let engines = [vec!["quickjs".into()], engines()].concat();
    let project = Project::new(&FILES);
    project.write("art/dot.png", BASE64_STANDARD.decode(PICTURE).unwrap());
    project.write("samerun.toml", format!("[game.g]\nengines = {engines:?}{DECLARATION}"));
    let tape = json!([
        { "tick": 1, "input": { "shift": true, "a": true } },
        { "tick": 2, "input": { "x": 30, "down": true } },
        { "tick": 3, "input": { "go": true, "cell": 1 } },
    ]);
    // The second load of the page must find nothing of the first.
    let condition = json!({ "name": "leak", "runtime": engines.last() });
    let mut case =
        json!({ "format": 1, "game": "g", "setup": { "seed": 1 }, "ticks": 9, "tape": tape });
    project.write("case.json", case.to_string());
    let ran = project
        .run("replay case.json --at 5")
        .exits(0)
        .says(r#""ticks": 5"#)
        .says(r#""passed": 20"#);
    assert!(engines.iter().all(|engine| ran.stdout.contains(engine)), "{ran:?}");
    case["condition"] = condition;
    project.write("case.json", case.to_string());
    project.run(&format!("replay case.json --runtime {}", engines.last().unwrap())).exits(0);
}

#[test]
fn an_adapter_gets_a_document_frames_and_a_seeded_generator() {
    let game = "const canvas = document.body.appendChild(document.createElement('canvas'));\n\
        export function init() {\n  const game = { frames: 0, drawn: Math.random(), width: canvas.width };\n\
        const frame = () => { game.frames++; canvas.getContext('webgl2').clear(0); requestAnimationFrame(frame); };\n\
        requestAnimationFrame(frame);\n  return game;\n}\nexport function step(game) {}";
    let declared = "ticks = 9\nmust_reach = ['frames == 9', 'width == 300']\ndom = true\n";
    Project::js(&format!("{declared}seed_random = 'seed'"), game).run("check --cases 8").exits(0);
    let unseeded = Project::js(declared, game).run("check --cases 8 --json").only_finding();
    assert_eq!((&unseeded["kind"], &unseeded["causes"][0]["line"]), (&json!("ambient"), &json!(3)));
}

#[test]
fn what_samerun_loads_for_a_page_draws_nothing_from_its_generator() {
    let first_draw = |before: &str| {
        let script = format!("{before}; const x = Math.random();");
        let project = super::page("state = '({ x })'\nseed_random = 'seed'", &script);
        project.write(
            "case.json",
            r#"{"format":1,"game":"g","setup":{"seed":1},"ticks":1,"tape":[]}"#,
        );
        let outcome = project.run("replay case.json --at 0 --json").exits(0).json();
        outcome["games"][0]["states"][0]["state"]["x"].as_f64().unwrap()
    };
    assert_eq!(
        first_draw(""),
        first_draw("new URL('a', location.href); document.body.innerHTML = '<p>'")
    );
}
