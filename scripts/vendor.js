// Writes the libraries that are built into samerun, from the versions in package-lock.json.
// With --check it only says whether the files in the tree are those.
import { readFileSync, readdirSync, writeFileSync } from "node:fs";
import { build } from "esbuild";

const FOLDER = "harness/crates/runtime/js/vendor";
const LIBRARIES = {
  dom: 'export * from "linkedom"; export { imageDimensionsFromData } from "image-dimensions";',
  url: 'export { default as URL } from "core-js-pure/stable/url/index.js"; export { default as URLSearchParams } from "core-js-pure/stable/url-search-params/index.js";',
};
/** Parts that no run reaches, and that every fresh context would have to load. */
const LEFT_OUT = /^(cssomnom|dom-serializer|canvas$)|\/canvas\.cjs$/;
const NOTHING = "export const parse = () => ({ cssRules: [] }); export default { createCanvas: () => ({}) };";
/** The parser unpacks its tables of entities as it loads, which only `innerHTML` should pay for. */
const LAZY_PARSER = 'export function Parser(...inputs) { return new (require("htmlparser2").Parser)(...inputs); }';

/** @type {import("esbuild").Plugin} */
const leaveOut = {
  name: "leave-out",
  setup(bundler) {
    bundler.onResolve({ filter: LEFT_OUT }, () => ({ path: "nothing", namespace: "left-out" }));
    bundler.onLoad({ filter: /./, namespace: "left-out" }, () => ({ contents: NOTHING }));
    bundler.onResolve({ filter: /^htmlparser2$/, namespace: "file" }, () => ({ path: "parser", namespace: "lazy" }));
    bundler.onLoad({ filter: /./, namespace: "lazy" }, () => ({ contents: LAZY_PARSER, resolveDir: "." }));
  },
};

/** @param {string} folder */
function notice(folder) {
  const { name, version } = JSON.parse(readFileSync(`${folder}/package.json`, "utf8"));
  const licence = readdirSync(folder).find((file) => /^licen[cs]e/i.test(file));
  return `${name} ${version}\n\n${readFileSync(`${folder}/${licence}`, "utf8").replaceAll("\r", "").trim()}\n`;
}

/** @type {Record<string, string>} */
const files = {};
const packages = new Set();
for (const [name, contents] of Object.entries(LIBRARIES)) {
  const { outputFiles, metafile } = await build({
    stdin: { contents, resolveDir: "." },
    bundle: true, minify: true, write: false, metafile: true, legalComments: "none", lineLimit: 400,
    format: "iife", globalName: "library", target: "es2022", plugins: [leaveOut],
    // A library loads on first use, and only in engines that need it, so a draw would shift the game's stream.
    define: { "Math.random": "fixedDraw" }, banner: { js: "const fixedDraw = () => 0.5;" },
  });
  const used = Object.entries(Object.values(metafile.outputs)[0].inputs).filter(([, input]) => input.bytesInOutput > 0);
  for (const [path] of used) for (const folder of /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(path)?.slice(0, 1) ?? []) packages.add(folder);
  files[`${name}.js`] =
    `// Written by scripts/vendor.js. LICENSES.txt names the authors.\n__samerun.web.libraries.${name} = () => {\n${outputFiles[0].text}return library;\n};\n`;
}
files["LICENSES.txt"] = [...packages].sort().map(notice).join("\n----\n\n");

for (const [name, text] of Object.entries(files)) {
  if (!process.argv.includes("--check")) writeFileSync(`${FOLDER}/${name}`, text);
  else if (readFileSync(`${FOLDER}/${name}`, "utf8") !== text) throw new Error(`${FOLDER}/${name} is stale; run node scripts/vendor.js`);
}
