//! `samerun lint` on pages.

use crate::common::Project;

fn page(files: &[(&str, &str)], keys: &str) -> Project {
    let config = format!("[game.g]\npage = \"index.html\"\n{keys}\n");
    Project::new(&[files, &[("samerun.toml", &config)]].concat())
}

/// Each hazard as `file:line:column rule`.
#[track_caller]
fn found(files: &[(&str, &str)], keys: &str) -> Vec<String> {
    let json = page(files, keys).run("lint --json").json();
    let hazards = json["hazards"].as_array().unwrap_or_else(|| panic!("{json}"));
    let shown = hazards.iter().map(|it| {
        format!("{}:{}:{} {}", it["file"], it["line"], it["column"], it["rule"]).replace('"', "")
    });
    shown.collect()
}

const UTIL: &str = "\
function between(a, b) { return a + Math.random() * (b - a); }
function clamp(x, most) { return Math.min(Math.max(x, 0), most); }
function unused() { score = Date.now(); }";
const GAME: &str = "\
var canvas = document.querySelector('canvas'), pen = canvas.getContext('2d');
let score = 0, drop = { x: 0, y: 0 }, stars = [];
basket = { x: 010 };
canvas.width = window.innerWidth;
canvas.height = window.innerHeight;
window.onkeydown = function () { basket.x = clamp(basket.x + Math.cos(score), canvas.width); };
function frame() {
  if (++drop.y > 400) { drop = { x: between(0, 400), y: 0 }; score++; }
  stars.push({ x: Math.random(), y: clamp(Math.sin(Date.now()), 1) });
  stars.forEach(function (star) { pen.fillRect(star.x, star.y, 1, canvas.height); });
  document.title = score.toLocaleString();
  requestAnimationFrame(frame);
}
setTimeout(frame, 10);";
const CATCH: [(&str, &str); 3] = [
    ("index.html", "<canvas></canvas><script src=util.js></script><script src=game.js></script>"),
    ("util.js", UTIL),
    ("game.js", GAME),
];

#[test]
fn only_what_reaches_the_expressions_is_a_hazard() {
    assert_eq!(
        found(&CATCH, "state = '({ score, basket, drop })'"),
        ["game.js:4:16 host", "game.js:6:62 approximate-math", "util.js:1:37 random"]
    );
    assert!(found(&CATCH, "state = 'drop'\nseed_random = 'seed'").is_empty());
    assert_eq!(found(&CATCH, "state = 'stars.map((it) => it.x)'"), ["game.js:9:19 random"]);
    assert_eq!(found(&CATCH, "state = '0'\nover = 'drop.x > 9'"), ["util.js:1:37 random"]);
    assert_eq!(found(&CATCH, "state = 'score'\nstart = 'unused()'"), ["util.js:3:29 clock"]);
}

#[test]
fn code_in_the_page_has_the_pages_lines() {
    let html = "<p>\n<b onclick='roll(); a = Date.now(); return false'></b>\n\
                <script>var a, b; function roll() { b = Math.random(); }</script>";
    assert_eq!(
        found(&[("index.html", html)], "state = '[a, b]'"),
        ["index.html:2:25 clock", "index.html:3:41 random"]
    );
}

#[test]
fn the_state_may_be_in_a_module() {
    let files = [
        ("index.html", "<script type=module>import './main.ts'; let t = Date.now();</script>"),
        ("main.ts", "import { roll } from './dice';\nlet n: number = roll(), m = Math.sin(n);"),
        ("dice.ts", "export const roll = () => Math.random();"),
    ];
    assert_eq!(found(&files, "state = 'n'"), ["dice.ts:1:27 random"]);
    assert_eq!(found(&files, "state = 't'"), ["index.html:1:49 clock"]);
}

#[test]
fn a_library_is_named_and_may_keep_what_it_is_given() {
    let files = [
        ("index.html", "<script src=engine.min.js></script><script src=game.js></script>"),
        ("engine.min.js", "var Engine = { id: Math.random() };"),
        (
            "game.js",
            "var ball;\nnew Engine.Game({ scene: { create() { ball = this.add.ball(); }, update } });\n\
             function update() { ball.push(Math.sin(ball.angle)); }",
        ),
    ];
    assert_eq!(found(&files, "state = 'ball.x'"), ["game.js:3:31 approximate-math"]);
    page(&files, "state = 'ball.x'").run("lint").says("being packages: engine.min.js");
}

#[test]
fn mistakes_name_the_users_file() {
    let broken = [CATCH[0], CATCH[1], ("game.js", "var a;\nvar = 1;")];
    page(&broken, "state = 'a'").run("lint").exits(2).says("game.js:2");
    page(&CATCH[..2], "state = 'a'").run("lint").exits(2).says("there is no file `game.js`");
    page(&CATCH, "state = 'score); (drop'").run("lint").exits(2).says("one JavaScript expression");
}
