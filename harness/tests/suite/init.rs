//! `samerun init` in a project that exists.

use serde_json::json;
use toml::{Table, Value};

use crate::common::Project;

/// Runs `init`, requires that it changes none of `files`, and gives the one game that it declares.
#[track_caller]
fn initialized(files: &[(&str, &str)], kind: &str) -> (Project, Value) {
    let project = Project::new(files);
    assert_eq!(project.run("init --json").exits(0).json()["found"]["kind"], kind);
    files.iter().for_each(|(name, text)| assert_eq!(project.read(name), *text));
    let configuration: Table = project.read("samerun.toml").parse().unwrap();
    let game = configuration["game"].as_table().unwrap().values().next().unwrap().clone();
    (project, game)
}

fn page_with(script: &str) -> Value {
    initialized(&[("index.html", &format!("<script>{script}</script>"))], "page").1
}

fn keys(game: &Value) -> Vec<&str> {
    game["input"].as_table().unwrap().values().filter_map(|it| it.get("key")?.as_str()).collect()
}

fn state(game: &Value) -> String {
    game["state"].as_str().unwrap().split_whitespace().collect::<Vec<_>>().join(" ")
}

#[test]
fn a_page_gets_its_state_and_its_controls_guessed() {
    let page = r#"<!-- <script src="old.js"></script> -->
        <canvas id=field width="400" height="300"></canvas>
        <button id="pause" onclick="paused = !paused">pause</button>
        <script src="https://example.com/font.js"></script>
        <script src="js/tween.min.js"></script>
        <SCRIPT src='js/game.js?v=2'></SCRIPT>"#;
    let game = r#"
        const canvas = document.getElementById("field"), pen = canvas.getContext("2d"), SPEED = 3;
        let score = 0, paused = false, last = 0, timer = 0, picture, scale = 1, drops = [];
        const basket = { x: 0 };
        function frame(now) {
          last = now;
          scale = innerWidth / 400;
          for (i = 0; i < 3; i++) drops.push({ x: Math.random() * canvas.width });
          score += SPEED;
        }
        onload = () => { picture = new Image(); timer = setInterval(frame, 16); lives = 3; TOP = 9; };
        if (Storage.has("score")) score = Storage.get("score");
        onkeydown = (event) => { if (event.key === "a" || event.keyCode == 37) basket.x--; };
        canvas.addEventListener("mousemove", (event) => (basket.x = event.offsetX));
        canvas.onclick = () => lives--;
        document.querySelector('a[href="\\"]').addEventListener("click", () => (score = 0));"#;
    let library = "var tweens = []; function add() { tweens.push(1); }";
    let files = [("index.html", page), ("js/game.js", game), ("js/tween.min.js", library)];
    let (project, game) = initialized(&files, "page");
    assert_eq!(state(&game), "({ score, drops, basket, lives: window.lives })");
    assert_eq!(
        (game["page"].as_str(), game["seed_random"].as_str()),
        (Some("index.html"), Some("seed"))
    );
    assert_eq!(
        json!(game["input"]),
        json!({
            "key_a": { "type": "bool", "key": "KeyA" },
            "left": { "type": "bool", "key": "ArrowLeft" },
            "x": { "min": 0, "max": 399, "pointer": "x" },
            "press": { "type": "bool", "pointer": "down" },
            "a_href": { "type": "bool", "pulse": true, "click": r#"a[href="\"]"# },
            "pause": { "type": "bool", "pulse": true, "click": "#pause" },
        })
    );
    assert_eq!(project.list("."), [".gitignore", "index.html", "js", "samerun.toml"]);
    project.run("init").exits(2).says("would overwrite").says("samerun.toml");
    let told =
        Project::new(&files).run("init").exits(0).says("found a page, index.html, with 2 scripts");
    told.says("guesses").says("https://example.com/font.js").says("samerun check");
}

#[test]
fn keys_are_found_however_a_script_names_them() {
    for (script, expected) in [
        (
            "var KEY = { UP: 38, X: 88 }, DIR = { UP: 0 }; switch (e.which) { case KEY.UP: }",
            &["ArrowUp"][..],
        ),
        ("const move = { 40: 1, 87: 2 }[e.keyCode];", &["ArrowDown", "KeyW"]),
        (
            "held[e.key.toLowerCase()] = true; if (held.d || held[' ']) other.e++;",
            &["KeyD", "Space"],
        ),
        (
            "onkeydown = ({ code }) => down.add(code); if (down.has('KeyZ') && n === 13) go();",
            &["KeyZ"],
        ),
        (
            "const k = e.key; if (['r', 'Enter'].includes(k) && name === 'q') go();",
            &["KeyR", "Enter"],
        ),
        (
            "Game = { KEY: { LEFT: 37, A: 65, Z: 90 }, binds: [{ on: [Game.KEY.LEFT, Game.KEY.A] }] }; Object.keys.length;",
            &["ArrowLeft", "KeyA"],
        ),
    ] {
        assert_eq!(keys(&page_with(script)), expected, "{script}");
    }
}

#[test]
fn a_button_that_listens_for_a_press_is_an_input() {
    let game = page_with("$('#start').on('mousedown', begin);");
    assert_eq!(game["input"]["start"]["click"].as_str(), Some("#start"));
}

#[test]
fn a_page_that_is_not_built_yields_to_its_package_and_is_otherwise_an_error() {
    let page = ("app/index.html", r#"<script src="main.js"></script>"#);
    Project::new(&[page]).run("init").exits(2).says("there is no file `main.js`");
    let project = Project::new(&[page, ("package.json", "{}"), ("src/index.js", "")]);
    project.run("init").exits(0).says("found a package").says("since there is no file `main.js`");
}

#[test]
fn a_pinned_toolchain_that_is_missing_gets_advice() {
    let pin = ("rust-toolchain.toml", "[toolchain]\nchannel = '1.40.0'");
    let project = Project::new(&[("Cargo.toml", "[workspace]"), pin]);
    let mut init = project.command("init");
    let output =
        init.env_remove("RUSTUP_TOOLCHAIN").env("RUSTUP_AUTO_INSTALL", "0").output().unwrap();
    assert!(
        String::from_utf8_lossy(&output.stderr).contains("set RUSTUP_TOOLCHAIN=stable"),
        "{output:?}"
    );
}

#[test]
fn a_page_that_hides_its_game_is_compared_by_its_text() {
    let game = page_with("(function () { var score = 0; onkeyup = () => score++; })();");
    assert_eq!(state(&game), "document.body.textContent");
    assert_eq!(game.get("seed_random"), None);
}

#[test]
fn a_bundlers_page_wins_over_its_package_and_its_modules_are_read() {
    let world = "
        class Rock { x = 0; constructor(public world: World) {} fall() { this.x++; } }
        export class World {
          pen = document.querySelector('canvas')!.getContext('2d');
          rocks: Rock[] = [];
          score = 0;
          tick() { this.score++; this.rocks.push(new Rock(this)); }
        }";
    let files = [
        ("package.json", r#"{ "devDependencies": { "vite": "1" } }"#),
        ("index.html", r#"<script type="module" src="/src/main.ts"></script>"#),
        ("src/main.ts", "import { World } from './world'; const world = new World();"),
        ("src/world.ts", world),
    ];
    assert_eq!(
        state(&initialized(&files, "page").1),
        "({ world: { rocks: Object.values(world?.rocks ?? []).map((it) => ({ x: it?.x })), score: world?.score }, })"
    );
}

#[test]
fn a_packages_adapter_passes_only_once_it_is_filled_in() {
    let manifest = r#"{ "name": "@me/Odd \"name\"", "type": "module", "exports": { ".": { "import": "./a \"b\" #1.js" } } }"#;
    let rules = "export const advance = (game, by) => (game.score += by);";
    let (project, game) =
        initialized(&[("package.json", manifest), ("a \"b\" #1.js", rules)], "package");
    assert_eq!(game.get("dom"), None);
    let check = "check odd-name --cases 4 --jobs 1 --runtime quickjs";
    project.run(check).exits(2).says("fill in the adapter");
    project.edit("samerun-adapter.mjs", "\nthrow ", "\n// ");
    project.run(check).exits(2);
    project.edit(
        "samerun-adapter.mjs",
        "_input) {}",
        "_input) { project.advance(_game, _input.dx); }",
    );
    project.run(check).exits(0);
}

#[test]
fn a_package_that_draws_gets_a_dom() {
    let manifest = r#"{ "main": "dist/game.js", "dependencies": { "@pixi/core": "7" } }"#;
    let files = [("package.json", manifest), ("dist/game.js", ""), ("src/main.ts", "")];
    let (project, game) = initialized(&files, "package");
    assert_eq!(game["dom"].as_bool(), Some(true));
    assert!(project.read("samerun-adapter.mjs").contains(r#"from "./src/main.ts""#));
}

#[test]
fn a_workspace_gets_an_adapter_crate_for_its_rules() {
    let package = |name: &str| format!("[package]\nname = \"{name}\"\nedition = \"2024\"\n");
    let (app, art, rules) = (package("app"), package("art"), package("my-rules"));
    let files = [
        ("Cargo.toml", "[workspace]\nresolver = \"3\"\nmembers = [\"crates/*\"]\n"),
        ("Cargo.lock", "version = 4\n"),
        ("crates/app/Cargo.toml", &app),
        ("crates/app/src/main.rs", ""),
        ("crates/art/Cargo.toml", &art),
        ("crates/art/src/lib.rs", ""),
        ("crates/the \"rules\"/Cargo.toml", &rules),
        ("crates/the \"rules\"/src/lib.rs", ""),
    ];
    let (project, game) = initialized(&files, "crate");
    assert_eq!(game["rust"].as_str(), Some("samerun-adapter"));
    let manifest: Table = project.read("samerun-adapter/Cargo.toml").parse().unwrap();
    let dependencies = manifest["dependencies"].as_table().unwrap();
    assert_eq!(Vec::from_iter(dependencies.keys()), ["samerun-sdk", "serde", "my-rules"]);
    assert_eq!(dependencies["my-rules"]["path"].as_str(), Some("../crates/the \"rules\""));
    assert!(manifest.contains_key("workspace"));
    assert_eq!(project.read("samerun-adapter/Cargo.lock"), "version = 4\n");
    assert!(project.read("samerun-adapter/src/lib.rs").contains("\ncompile_error!("));
}

#[test]
fn c_sources_are_listed_without_main_and_pass_only_once_the_adapter_is_filled_in() {
    let files = [
        ("include/rules.h", "extern int score;\nvoid advance(int by);\n"),
        ("src/main.c", "#include \"rules.h\"\nint\nmain(void)\n{ advance(1); }\n"),
        (
            "src/rules.c",
            "#include \"rules.h\"\n/* int main() {} */\nint main(void);\nint score;\nvoid advance(int by) { score += by; }\n",
        ),
        ("tests/rules_test.c", "int score;"),
    ];
    let (project, game) = initialized(&files, "c");
    assert_eq!(
        json!(game["c"]),
        json!({ "files": ["samerun-adapter/adapter.c", "src/rules.c"], "flags": ["-Iinclude"] })
    );
    let (check, adapter) =
        ("check --cases 4 --jobs 1 --no-conditions --runtime native", "samerun-adapter/adapter.c");
    project.run(check).exits(2).says("fill in the adapter");
    project.edit(adapter, "\n#error", "\n//");
    project.edit(adapter, "(void)seed;", "score = seed % 9;");
    project.edit(adapter, "(void)dx,", "advance(dx),");
    project.edit(adapter, "\"score\", 0", "\"score\", score");
    project.run(check).exits(0);
}

#[test]
fn a_manifest_that_cannot_be_read_is_an_error_and_a_template_is_still_to_be_had() {
    for (manifest, said) in
        [("package.json", "package.json:1"), ("Cargo.toml", "cargo cannot read")]
    {
        let project = Project::new(&[(manifest, "{ oops")]);
        project.run("init").exits(2).says(said);
        assert_eq!(project.list("."), [manifest]);
        project.run("init --template js").exits(0).says("game.js");
    }
}
