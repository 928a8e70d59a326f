// A worker's input and output in JavaScriptCore's shell.
/** @type {(serve: Serve) => Promise<void>} */
globalThis.__samerunHost = (serve) => {
  "use strict";

  const { readline, print, load, readFile, setTimeout } = /** @type {any} */ (globalThis);
  return serve({
    readLine: () => readline() || null,
    writeLine: (line) => print(line),
    evaluate: (file) => load(file),
    readBytes: (file) => readFile(file, "binary"),
    idle: () => new Promise((resolve) => void setTimeout(resolve, 0)),
  });
};
