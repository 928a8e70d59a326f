// A worker's input and output in Node.js, and in Deno and Bun, which have its modules.
/** @type {(serve: Serve) => Promise<void>} */
globalThis.__samerunHost = async (serve) => {
  "use strict";

  const { readFileSync, readSync, writeSync } = await import("node:fs");
  const { runInThisContext } = await import("node:vm");
  const { setImmediate } = await import("node:timers");
  const { Buffer } = await import("node:buffer");
  // Importing it opens the standard streams, which makes their pipes refuse to wait.
  const process = globalThis.process ?? (await import("node:process")).default;
  // A promise that a game drops is no failure in a browser either.
  process.on("unhandledRejection", () => {});

  const neverSet = new Int32Array(new SharedArrayBuffer(4));
  const { wait } = Atomics;

  /**
   * A game that touches `process.stdout` makes the pipe refuse to wait.
   * @param {() => number} transfer
   */
  function patiently(transfer) {
    for (;;) {
      try {
        return transfer();
      } catch (error) {
        if (/** @type {any} */ (error).code !== "EAGAIN") throw error;
        wait(neverSet, 0, 0, 1);
      }
    }
  }

  const chunk = Buffer.alloc(1 << 16);
  await serve({
    // Nothing is sent before the last line is answered, so a line ends where a read does.
    readLine() {
      let line = "";
      for (;;) {
        const count = patiently(() => readSync(0, chunk, 0, chunk.length, null));
        if (count === 0) return null;
        line += chunk.toString("latin1", 0, count);
        if (chunk[count - 1] === 10) return line;
      }
    },
    writeLine(line) {
      const bytes = Buffer.from(`${line}\n`, "latin1");
      for (let sent = 0; sent < bytes.length; ) {
        sent += patiently(() => writeSync(1, bytes, sent, Math.min(bytes.length - sent, chunk.length)));
      }
    },
    evaluate: (file) => runInThisContext(readFileSync(file, "utf8"), { filename: file }),
    readBytes: (file) => readFileSync(file),
    idle: () => new Promise((resolve) => void setImmediate(resolve)),
    base64: (bytes) => Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length).toString("base64"),
  });
};
