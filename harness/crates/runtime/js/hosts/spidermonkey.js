// A worker's input and output in SpiderMonkey's shell.
/** @type {(serve: Serve) => Promise<void>} */
globalThis.__samerunHost = (serve) => {
  "use strict";

  const { readline, print, evaluate, read, ignoreUnhandledRejections } = /** @type {any} */ (globalThis);
  ignoreUnhandledRejections?.();
  return serve({
    readLine: () => readline() || null,
    writeLine: (line) => print(line),
    evaluate: (file) => evaluate(read(file), { fileName: file }),
    readBytes: (file) => read(file, "binary"),
  });
};
