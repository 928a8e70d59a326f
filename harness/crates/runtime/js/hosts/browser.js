// A worker's input and output in a browser. A game with a DOM runs in a frame. Any other runs in a Web Worker,
// and the page passes its lines on, so that what it last said gets out even if it never returns.
/** @type {(serve: Serve) => Promise<void>} */
globalThis.__samerunHost = async (serve) => {
  "use strict";

  const global = /** @type {any} */ (globalThis);
  const isFrame = !!global.frameElement;
  if (global.document && !isFrame) {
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
  const folder = global.location.href.replace(/[^/]*$/, "");
  const post = global.postMessage.bind(global);
  /** @type {(path: string, options?: { type?: XMLHttpRequestResponseType, body?: string }) => any} */
  const ask = (path, { type, body } = {}) => {
    const request = new XMLHttpRequest();
    request.open(body ? "POST" : "GET", folder + path, false);
    if (type) request.responseType = type;
    request.send(body);
    return request.status === 200 ? request.response : null;
  };
  const { port1: from, port2: to } = new MessageChannel();
  // What a game posts is its own printing.
  global.postMessage = () => {};
  // A document cannot be replaced while it is being parsed.
  if (isFrame) await new Promise((resolve) => global.addEventListener("load", () => global.setTimeout(resolve)));
  const isPhotographed = global.frameElement?.hasAttribute("data-photographed");
  // Nobody looks at it, and painting it would take longer than the game.
  if (isFrame && !isPhotographed) global.frameElement.style.opacity = "0";
  let linesLeft = isPhotographed ? 2 : Infinity;
  await serve({
    // The greeting and one order are all that come before a screenshot, and a frame that waits is not drawn.
    readLine: () => (linesLeft-- > 0 && ask("input")) || null,
    writeLine: (line) => (isFrame ? ask("output", { body: `${line}\n` }) : post(`${line}\n`)),
    evaluate: (file) => evaluate(`${ask(file)}\n//# sourceURL=${file}`),
    readBytes: (file) => new Uint8Array(ask(file, { type: "arraybuffer" })),
    idle: () =>
      new Promise((resolve) => {
        to.onmessage = () => resolve();
        from.postMessage(null);
      }),
  });
};
