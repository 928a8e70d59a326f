//! Plain ES modules, which samerun links with no other tool.

use std::process::Command;

use crate::common::{Project, Ran};
use crate::languages::{CHECK, PUSH};

/// Requires that `main.js` exports as `seen` what node's own loader gives for it.
fn links_as_node_does(files: &[(&str, &str)]) {
    let project = Project::new(files);
    project.write("package.json", r#"{ "type": "module" }"#);
    let mut node = Command::new(which::which("node").expect("these tests need node"));
    let script = "import('./main.js').then(({ seen }) => console.log(JSON.stringify(seen)))";
    let expected = Ran::of(node.args(["-e", script]).current_dir(project.root())).exits(0).json();
    let expected = serde_json::json!(expected.to_string());
    let game = format!(
        "import {{ seen }} from './main.js';\n\
         if (JSON.stringify(seen) !== JSON.stringify(JSON.parse({expected}))) throw new Error(JSON.stringify(seen));\n\
         export const init = () => ({{ ticks: 0 }});\n\
         export function step(game) {{ game.ticks++; }}"
    );
    project.write("game.js", game);
    project.write("samerun.toml", format!("[game.g]\njs = 'game.js'\n{PUSH}"));
    project.run_without_tools(CHECK).exits(0);
}

#[test]
fn every_form_of_import_and_export() {
    links_as_node_does(&[
        (
            "main.js",
            "\u{feff}import anonymous, { a, b as c, 'odd name' as odd, rest, Shape, default as again } from './all.js?v=2'\r\n\
             import * as passed from './lib/pass.js'\r\n\
             import Named, {} from './lib/class.mjs'\r\n\
             import value from './lib/value.js'\r\n\
             import level from './level.json' with { type: 'json' }\r\n\
             export const seen = [anonymous(), again(), { a, c }, odd, rest, new Shape().size, new Named().name, value, level,\r\n\
               Object.keys(passed), passed.all.a, passed.first, passed.default(), typeof this, typeof import.meta.url,\r\n\
               passed[Symbol.toStringTag], Object.getPrototypeOf(passed), ((a) => a)(9)] // no line end",
        ),
        (
            "all.js",
            "#!/usr/bin/env node\nexport const { a, inner: [b], ...rest } = { a: 1, inner: [2], z: 3 }\n\
             let odd = '\u{2028}'; export { odd as 'odd name' }\n\
             export class Shape { static #count = 0; static { Shape.#count = 4 } size = Shape.#count }\n\
             export async function* unused() {}\nexport default function () { return 5 }\n(0)",
        ),
        (
            "lib/pass.js",
            "export * from '../all.js'; export * from './clash.js'; export * as all from '../all.js';\n\
             export { a as first, default } from '../all.js'; export { late }; import { b as late } from '../all.js';",
        ),
        ("lib/clash.js", "export const b = 'ambiguous', own = 1;"),
        ("lib/class.mjs", "export default class Named { name = Named.name }"),
        ("lib/value.js", "export default { n: 1_000n > 2 ** 3 }\nexport {}"),
        ("level.json", "{\r\n \"__proto__\": [1, \"\\u00e9\"]\r\n}"),
    ]);
}

#[test]
fn bindings_are_live_and_cycles_run_in_order() {
    links_as_node_does(&[
        (
            "main.js",
            "import { seen } from './log.js'; import * as even from './even.js';\n\
             import { count, bump, Kind, tag } from './even.js';\n\
             seen.push(count); bump(); seen.push({ count }, even.count, new Kind().n, tag`x`, even.isEven(7));\n\
             export { seen };",
        ),
        ("log.js", "export const seen = [];"),
        (
            "even.js",
            "import { seen } from './log.js'; import { isOdd } from './odd.js';\n\
             seen.push('even'); export let count = 0, Kind, tag; export const limit = 3;\n\
             export function bump() { count++; Kind = class { n = 8 }; tag = function () { return typeof this; }; }\n\
             export function isEven(n) { return n === 0 || isOdd(n - 1); }",
        ),
        (
            "odd.js",
            "import { seen } from './log.js'; import { isEven, limit } from './even.js';\n\
             export function isOdd(n) { return n !== 0 && isEven(n - 1); }\n\
             seen.push('odd', isEven(4)); try { limit; } catch (error) { seen.push(error.name); }",
        ),
    ]);
}

#[test]
fn a_dynamic_import_runs_its_module_once_and_when_it_is_called() {
    links_as_node_does(&[
        (
            "main.js",
            "import { seen } from './log.js';\n\
             export const never = () => import('./never.js');\n\
             const loading = import('./late.js'); seen.push('main');\n\
             const [first, second] = await Promise.all([loading, import('./late.js')]);\n\
             seen.push(first === second, first.size, (await import('./log.js')).seen === seen);\n\
             for (const _ of [1, 2]) await import('./broken.js').catch((error) => seen.push(error));\n\
             export { seen };",
        ),
        ("log.js", "export const seen = ['log'];"),
        ("never.js", "import { seen } from './log.js'; seen.push('never'); export const n = 1;"),
        (
            "late.js",
            "import { seen } from './log.js'; import { n } from './slow.js'; seen.push('late'); export const size = n;",
        ),
        ("slow.js", "export let n = 0; for await (const part of [1, 2]) n += part;"),
        ("broken.js", "throw 'broken';"),
    ]);
}
