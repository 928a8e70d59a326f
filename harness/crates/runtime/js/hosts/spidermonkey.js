// A worker's input and output in SpiderMonkey's shell.
/** @type {(serve: Serve) => Promise<void>} */
globalThis.__samerunHost = (serve) => {
  "use strict";

  const { readline, print, evaluate, read, drainJobQueue, ignoreUnhandledRejections } = /** @type {any} */ (globalThis);
  ignoreUnhandledRejections?.();
  /** @type {(() => void)[]} */
  const idlers = [];
  const served = serve({
    readLine: () => readline() || null,
    writeLine: (line) => print(line),
    evaluate: (file) => evaluate(read(file), { fileName: file }),
    readBytes: (file) => read(file, "binary"),
    idle: () => new Promise((resolve) => void idlers.push(resolve)),
  });
  // The shell has no timers, so this is its event loop.
  for (drainJobQueue(); idlers.length > 0; drainJobQueue()) idlers.shift()?.();
  return served;
};
