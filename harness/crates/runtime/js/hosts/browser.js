// A worker's input and output in a browser. The game runs in a Web Worker, and the page passes its
// lines on, so that what it last said gets out even if it never returns.
/** @type {(serve: Serve) => Promise<void>} */
globalThis.__samerunHost = async (serve) => {
  "use strict";

  const global = /** @type {any} */ (globalThis);
  if (global.document) {
    let unsent = "";
    let sending = Promise.resolve();
    const send = async () => {
      const body = unsent;
      unsent = "";
      if (body) await fetch("output", { method: "POST", body });
    };
    new Worker("main.js").onmessage = ({ data }) => {
      if (!unsent) sending = sending.then(send);
      unsent += data;
    };
    return;
  }

  const { XMLHttpRequest, eval: evaluate } = global;
  const post = global.postMessage.bind(global);
  /** @type {(path: string, type: XMLHttpRequestResponseType) => any} */
  const get = (path, type) => {
    const request = new XMLHttpRequest();
    request.open("GET", path, false);
    request.responseType = type;
    request.send();
    return request.status === 200 ? request.response : null;
  };
  const { port1: from, port2: to } = new MessageChannel();
  // What a game posts is its own printing.
  global.postMessage = () => {};
  await serve({
    readLine: () => get("input", "text") || null,
    writeLine: (line) => post(`${line}\n`),
    evaluate: (file) => evaluate(`${get(file, "text")}\n//# sourceURL=${file}`),
    readBytes: (file) => new Uint8Array(get(file, "arraybuffer")),
    idle: () =>
      new Promise((resolve) => {
        to.onmessage = () => resolve();
        from.postMessage(null);
      }),
  });
};
