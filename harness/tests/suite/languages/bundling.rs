//! The table `bundle`, wasm packages, and the output of `build`.

use crate::languages::CHECK;
use crate::languages::bundled::bundled;

/// A module that imports `add` from `./glue.js`, and exports `twice(n)`, which is `add(n, n)`.
const WASM: &[u8] = b"\0asm\x01\0\0\0\x01\x0c\x02\x60\x02\x7f\x7f\x01\x7f\x60\x01\x7f\x01\x7f\
\x02\x11\x01\x09./glue.js\x03add\0\0\x03\x02\x01\x01\x07\x09\x01\x05twice\0\x01\x0a\x0a\x01\x08\0\x20\0\x20\0\x10\0\x0b";
const HOOKS: &str =
    "\nexport const init = () => ({ n: 0 });\nexport function step(game) { game.n = value(); }";

#[test]
#[ignore = "needs esbuild, from `npm ci`"]
fn the_bundle_table_and_binary_imports_reach_the_game() {
    let game = "import { size } from '@/size.js'; import glow from './glow.frag'; import raw from './glow.frag?raw';\n\
                import table from './table.bin'; import { Howl } from 'howler';\n\
                new Howl({}).play();\nconst value = () => `${size} ${glow} ${raw} ${table[1]} ${__LEVEL__}`;";
    let files = [
        ("game.js", &*format!("{game}{HOOKS}")),
        ("src/size.js", "export const size = 3;"),
        ("glow.frag", "glow"),
        ("table.bin", "AB"),
    ];
    let project = bundled("game.js", &files);
    let declared = "must_reach = ['n == \"3 glow glow 66 7\"']\n\
        bundle = { alias = { '@' = 'src' }, loader = { '.frag' = 'text' }, define = { __LEVEL__ = 7 }, external = ['howler'] }\nengines";
    project.edit("samerun.toml", "engines", declared);
    project.run(CHECK).exits(0);
    project.edit("samerun.toml", "must_reach", "# must_reach");
    project.edit("game.js", "${size}", "${new Howl().volume()}");
    project.run(CHECK).exits(1).says("`howler` is under `bundle.external`");
}

#[test]
#[ignore = "needs esbuild, from `npm ci`"]
fn wasm_packages_load_as_in_a_browser_on_node_too() {
    let as_module =
        "import * as wasm from './maths.wasm';\nexport const twice = (n) => wasm.twice(n);";
    let by_fetch = "const isNode = typeof process === 'object', isWorker = typeof importScripts === 'function';\n\
        if (isNode || !isWorker) require('fs').readFileSync('maths.wasm');\nimport * as glue from './glue.js';\n\
        const response = fetch(new URL('maths.wasm', import.meta.url));\n\
        export const { twice } = (await WebAssembly.instantiateStreaming(response, { './glue.js': glue })).instance.exports;";
    for package in [as_module, by_fetch] {
        let files = [
            (
                "game.js",
                &*format!(
                    "import {{ twice }} from 'maths';\nconst value = () => twice(21);{HOOKS}"
                ),
            ),
            ("node_modules/maths/index.js", package),
            ("node_modules/maths/glue.js", "export const add = (a, b) => a + b;"),
        ];
        let project = bundled("game.js", &files);
        project.write("node_modules/maths/maths.wasm", WASM);
        project.edit(
            "samerun.toml",
            "engines = [\"quickjs\"]",
            "engines = ['node']\nmust_reach = ['n == 42']",
        );
        project.run(CHECK).exits(0);
    }
}

#[test]
#[ignore = "needs esbuild, from `npm ci`"]
fn the_output_of_build_is_not_bundled_again_and_its_map_is_followed() {
    let rules = "export function value(): number {\n  const é = 'ü';\n  if (typeof process === 'object') require('fs');\n  throw new Error(é);\n}";
    let files = [
        ("src/game.js", &*format!("import {{ value }} from './rules';{HOOKS}")),
        ("src/rules.ts", rules),
    ];
    for flags in
        ["--format=esm --sourcemap --minify --charset=utf8", "--format=cjs --sourcemap=inline"]
    {
        let project = bundled("out/game.js", &files);
        // Where samerun would look, there is then no esbuild.
        std::fs::rename(project.path("node_modules/.bin"), project.path("tools")).unwrap();
        let build = format!(
            "build = 'tools/esbuild src/game.js --bundle --external:fs {flags} --outfile=out/game.js'\nengines"
        );
        project.edit("samerun.toml", "engines", &build);
        project.run("check --cases 2").exits(1).says("src/rules.ts:4");
    }
}

#[test]
#[ignore = "needs esbuild, from `npm ci`"]
fn a_page_of_typescript_modules_lends_its_variables_to_the_state() {
    let page = "<script type=module src='/src/main.ts'></script>\n<script type=module>\nimport { rise } from './src/rise';\n\
                let score = 0;\nsetInterval(() => (score += rise() * innerWidth), 10);\n</script>";
    let files = [
        ("index.html", page),
        (
            "src/main.ts",
            "import { rise } from './rise';\nlet ticks: number = 0;\nsetInterval(() => (ticks += rise()), 10);",
        ),
        ("src/rise.ts", "let score = 1;\nexport const rise = (): number => score;"),
    ];
    let project = bundled("", &files);
    project.write("samerun.toml", "[game.g]\npage = 'index.html'\nstate = '({ ticks, score })'\nticks = 9\nengines = ['quickjs']");
    project
        .run("check --cases 3")
        .exits(1)
        .says("ambient in g at tick 1: score")
        .says("index.html:5");
}
