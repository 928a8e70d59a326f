//! TypeScript, packages and CommonJS, through esbuild.

use std::fs;
use std::os::unix::fs::symlink;

use crate::common::{Project, repository};
use crate::languages::{CHECK, PUSH};

/// A game in `entry` on QuickJS, with this repository's esbuild as its own.
pub fn bundled(entry: &str, files: &[(&str, &str)]) -> Project {
    let project = Project::new(files);
    let config = format!("[game.g]\njs = \"{entry}\"\nengines = [\"quickjs\"]\n{PUSH}\n");
    project.write("samerun.toml", config);
    let esbuild = repository().join("node_modules/.bin/esbuild");
    assert!(esbuild.exists(), "these tests need esbuild; run `npm ci`");
    fs::create_dir_all(project.path("node_modules/.bin")).unwrap();
    symlink(esbuild, project.path("node_modules/.bin/esbuild")).unwrap();
    project
}

const TYPESCRIPT: [(&str, &str); 4] = [
    (
        "src/game.ts",
        "import { add } from 'adder';\nimport { Move, size } from './rules';\n\ninterface Game {\n  total: number;\n}\n\
         export const init = (): Game => ({ total: 0 });\n\
         export function step(game: Game, input: { push: boolean }): void {\n  game.total = add(game.total, size(input.push ? Move.Push : Move.Rest));\n}\n",
    ),
    (
        "src/rules.ts",
        "export enum Move {\n  Rest,\n  Push,\n}\n\ntype Size = number;\n\nexport function size(move: Move): Size {\n  // fault\n  return move + 1;\n}\n",
    ),
    ("node_modules/adder/package.json", r#"{ "main": "main.js" }"#),
    (
        "node_modules/adder/main.js",
        "exports.add = function (a, b) {\n  // fault\n  return a + b;\n};\n",
    ),
];

#[test]
#[ignore = "needs esbuild, from `npm ci`"]
fn typescript_and_commonjs_map_back_to_the_users_line() {
    bundled("src/game.ts", &TYPESCRIPT).run(CHECK).exits(0);
    let text = "check --cases 10 --jobs 1";
    for (file, fault, status, place) in [
        ("src/rules.ts", "if (move === Move.Push) throw new Error('no');", 1, "src/rules.ts:9"),
        ("node_modules/adder/main.js", "if (b === 2) throw new Error('no');", 1, "src/game.ts:9"),
        ("src/rules.ts", "const = 1;", 2, "src/rules.ts:9"),
    ] {
        let project = bundled("src/game.ts", &TYPESCRIPT);
        project.edit(file, "// fault", fault);
        project.run(text).exits(status).says(place);
    }
}

#[test]
#[ignore = "needs esbuild, from `npm ci`"]
fn a_commonjs_file_can_be_the_game() {
    let game = "const { add } = require('adder');\n\
                module.exports = { init: () => ({ total: 0 }), step(game, input) { game.total = add(game.total, +input.push); } };";
    for entry in ["game.cjs", "game.js"] {
        bundled(entry, &[(entry, game), TYPESCRIPT[2], TYPESCRIPT[3]]).run(CHECK).exits(0);
    }
}

#[test]
#[ignore = "needs esbuild, from `npm ci`"]
fn without_esbuild_the_message_says_why_and_how_to_install_it() {
    let project = bundled("src/game.ts", &TYPESCRIPT);
    fs::remove_file(project.path("node_modules/.bin/esbuild")).unwrap();
    project
        .run_without_tools(CHECK)
        .exits(2)
        .says("src/game.ts")
        .says("npm install --save-dev esbuild");
}

#[test]
#[ignore = "needs esbuild, from `npm ci`"]
fn init_and_modules_may_await() {
    let game = "import { size } from './table.js';\n\
                export async function init() { await new Promise((done) => setTimeout(done, 5)); return { total: size }; }\n\
                export function step(game, input) { if (!(game.total >= 3)) throw new Error('not awaited'); game.total += input.push; }";
    let table = "export const size = await Promise.resolve(3);";
    // The first is linked by samerun, and the second bundled by esbuild.
    for entry in ["game.js", "game.ts"] {
        bundled(entry, &[(entry, game), ("table.js", table)]).run(CHECK).exits(0);
    }
}

#[test]
#[ignore = "needs esbuild, from `npm ci`"]
fn a_web_projects_habits_work() {
    let game = "import './look.css';\nimport hero from './hero.png';\nimport { size } from './level.json';\n\
                import { twice } from '@/maths';\n\
                if (import.meta.env.DEV || process.env.NODE_ENV !== 'production' || global !== globalThis) throw hero;\n\
                export const init = () => ({ total: 0 });\n\
                export function step(game) { if (twice(size) !== 6) throw new Error('wrong'); game.total++; }";
    let files = [
        ("game.js", game),
        ("look.css", "p { color: red }"),
        ("hero.png", "pixels"),
        ("level.json", r#"{ "size": 3 }"#),
        ("src/maths/index.ts", "export const twice = (n: number) => 2 * n;"),
        ("tsconfig.json", r#"{ "compilerOptions": { "paths": { "@/*": ["./src/*"] } } }"#),
    ];
    bundled("game.js", &files).run(CHECK).exits(0);
}

#[test]
#[ignore = "needs esbuild, from `npm ci`"]
fn an_import_that_cannot_be_bundled_gets_advice() {
    for (import, advice) in [
        ("node:fs", "without Node's modules"),
        ("left-out", "run `npm install`"),
        ("./glow.frag", "a `build` command"),
    ] {
        let game = format!("\nimport '{import}';");
        let ran = bundled("game.js", &[("game.js", &game), ("glow.frag", "")]).run(CHECK);
        let ran = ran.exits(2).says("game.js:2").says(advice);
        assert!(!ran.stderr.contains("external") && !ran.stderr.contains("--platform"), "{ran:?}");
    }
}
