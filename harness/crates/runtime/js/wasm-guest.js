// A wasm module that exports the ABI of `docs/abi.md`, as a guest whose values are already encoded.
(() => {
  "use strict";

  const samerun = __samerun;
  const { fromBase64 } = samerun.bytes;
  const [SELECT, INIT, PLAY, STATE, SAVE, LOAD, RENDER, INVARIANT, DRAW, LAST_PANIC, MOVES, BOT] = [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12];
  const [CHECKSUM, RESTORE, RECORD, IMPORT, SNAPSHOT, REWIND] = [15, 16, 17, 18, 19, 20];
  const HOOKS = ["", "", "init", "step", "state", "save", "load", "render", "invariant", "draw", "", "moves", "bot", "", "", "checksum", "restore", "record", "import", "save", "restore"];
  const [OK, ABSENT, FAILED] = [0, 1, 2];
  const ABI_VERSION = 1;
  const ONE_TICK = [3, 1, 0, 0, 0];
  const END = 12;
  const WASI = "wasi_snapshot_preview1";
  const BINDGEN = "__wbindgen_placeholder__";

  /** @type {(how: Thrown["how"], message: string) => unknown} */
  const failure = (how, message) => new samerun.Stop({ thrown: { how, message, stack: "" } });
  const EXITED_WELL = failure("crash", "the game exited with status 0");
  /** @param {number} status */
  function exit(status) {
    throw status === 0 && samerun.caller === "modules" ? EXITED_WELL : failure("crash", samerun.withErrors(`the game exited with status ${status}`));
  }

  /** AssemblyScript passes a message, a file, a line and a column. Its text is UTF-16, behind its length.
   * @type {(memory: WebAssembly.Memory, parameters: any[]) => never} */
  function abort({ buffer }, [message, file, line, column]) {
    const read = (/** @type {number} */ at) => {
      if (!(at >= 4 && at <= buffer.byteLength)) return "";
      return new TextDecoder("utf-16le").decode(buffer.slice(at, at + Math.min(2000, new DataView(buffer).getUint32(at - 4, true))));
    };
    throw failure("crash", read(file) ? `aborted at ${read(file)}:${line}:${column}: ${read(message)}` : samerun.withErrors("the game aborted"));
  }
  const textOf = (/** @type {Uint8Array} */ bytes) => new TextDecoder().decode(bytes);

  /** `Date.now` and `Math.random`, as `src/wasm/bindgen.rs` has them. Their namesakes take an object.
   * @type {(name: string, refuse: () => never) => (...parameters: unknown[]) => number} */
  function standIn(name, refuse) {
    const own = /^__wbg_now_[^_]+$/.test(name) ? () => Date.now() : /^__wbg_random_[^_]+$/.test(name) ? () => Math.random() : refuse;
    return (...parameters) => (parameters.length === 0 ? own() : refuse());
  }

  /**
   * Crates often link glue that they never call, so only a call to it is an error.
   * @param {WebAssembly.Module} module
   * @param {() => WebAssembly.Memory} memory
   */
  function importsOf(module, memory) {
    const [imports, fileCalls] = [Object.create(null), samerun.fileCalls(module)];
    for (const { module: from, name } of WebAssembly.Module.imports(module)) {
      const refuse = () => {
        throw failure(null, `the game calls \`${name}\` of \`${from}\`, which samerun does not provide`);
      };
      const other = from === "env" && name === "abort" ? (/** @type {any[]} */ ...parameters) => abort(memory(), parameters) : from === BINDGEN ? standIn(name, refuse) : refuse;
      (imports[from] ??= Object.create(null))[name] = from !== WASI ? other : name === "proc_exit" ? exit : samerun.wasiCall(name, memory, fileCalls);
    }
    return imports;
  }

  /**
   * Rust's own stack lies at the bottom of memory, so running out of it is an access out of bounds.
   * @param {Thrown} thrown
   */
  function isRecursing({ message, stack }) {
    const frames = stack.split("\n").filter((frame) => frame.includes("wasm"));
    return /out of bounds/i.test(message) && frames.length >= 8 && new Set(frames).size <= frames.length / 2;
  }

  samerun.compileWasm = (bytes) => {
    if (typeof WebAssembly === "undefined") throw failure(null, "this engine cannot run the module, since it has no WebAssembly");
    try {
      return new WebAssembly.Module(bytes);
    } catch (error) {
      throw failure(null, `this engine cannot run the module: ${error}`);
    }
  };

  samerun.openWasm = (module, { name, memoryBytes, settings }) => {
    const imports = importsOf(module, () => exports.memory);
    if (WASI in imports || BINDGEN in imports || settings.world.probes) samerun.reset(settings);
    else samerun.enter("modules", 0);
    /** @type {any} */
    let exports = { memory: new WebAssembly.Memory({ initial: 0 }) };
    exports = new WebAssembly.Instance(module, imports).exports;
    const { samerun_abi: version, samerun_argument: argument, samerun_call: call, memory } = exports;
    if (!version || !argument || !call || !memory) throw failure(null, "the module does not export samerun's ABI; is `export!` or `samerun.h` in it?");
    try {
      // A command sets up its language's runtime and then exits, which is no failure yet.
      (exports._initialize ?? exports._start)?.();
    } catch (error) {
      if (error !== EXITED_WELL) throw error instanceof samerun.Stop ? error : failure("crash", samerun.withErrors(String(error)));
    }
    if (version() !== ABI_VERSION) throw failure(null, `the game has ABI ${version()}, and this samerun knows ${ABI_VERSION}`);
    let heap = new Uint8Array(memory.buffer);
    let view = new DataView(memory.buffer);

    /** Growing a memory empties the views of it. */
    function refresh() {
      if (heap.length > 0) return;
      heap = new Uint8Array(memory.buffer);
      view = new DataView(memory.buffer);
      if (heap.length > memoryBytes) throw failure("memory", "");
    }

    const bodyAt = (/** @type {number} */ address) => heap.subarray(address + 8, address + 8 + view.getUint32(address + 4, true));

    /** @type {(exported: (value: number) => number, value: number) => number} */
    function enter(exported, value) {
      let address;
      try {
        address = exported(value) >>> 0;
      } catch (error) {
        throw error instanceof samerun.Stop ? error : explain(samerun.describe(error));
      }
      refresh();
      return address;
    }

    /** @param {Thrown} thrown */
    function explain(thrown) {
      refresh();
      if (thrown.how === "stack" || isRecursing(thrown)) return failure("stack", "the stack overflowed");
      try {
        const address = call(LAST_PANIC) >>> 0;
        refresh();
        if (view.getUint32(address, true) === FAILED) return failure("crash", textOf(bodyAt(address)));
      } catch {
        // The trap's own words stand.
      }
      // JavaScriptCore quotes the call, which is samerun's and not the game's.
      return failure(thrown.how, samerun.withErrors(thrown.message.replace(/ \(evaluating .*/, "")));
    }

    /** @param {Uint8Array} bytes */
    function give(bytes) {
      const address = enter(argument, bytes.length);
      heap.set(bytes, address);
    }

    /** @type {(operation: number, tick: number) => number} */
    function ask(operation, tick) {
      samerun.enter(HOOKS[operation], tick);
      if (operation === INIT || operation === LOAD || HOOKS[operation] === "restore") for (const restart of samerun.onNewGame) restart();
      const address = enter(call, operation);
      const status = view.getUint32(address, true);
      if (status === OK) return address;
      throw status === ABSENT ? new samerun.Stop("absent") : failure(status === FAILED ? "crash" : null, textOf(bodyAt(address)));
    }

    /** Null if the game is over. @type {(operation: number, tick: number, words: number[], nothing: unknown) => any} */
    function consult(operation, tick, words, nothing) {
      give(new Uint8Array(Uint32Array.from(words).buffer));
      const body = bodyAt(ask(operation, tick));
      return body[0] ? null : (samerun.decode(body.subarray(1)) ?? nothing);
    }

    const makeInput = samerun.objectMaker(settings.input, settings.players);
    give(fromBase64(name));
    const selected = enter(call, SELECT);
    if (view.getUint32(selected, true) !== OK) throw failure(null, `the build exports no game \`${textOf(fromBase64(name))}\``);
    /** @type {Uint8Array} */
    let state = new Uint8Array();
    return {
      async init(tick, setup) {
        give(fromBase64(/** @type {string} */ (setup)));
        ask(INIT, tick);
      },
      hold(input) {
        const bytes = typeof input === "string" ? fromBase64(input) : samerun.encode(makeInput(input), undefined, true);
        const tape = new Uint8Array(ONE_TICK.length + bytes.length + 1).fill(END);
        tape.set(ONE_TICK);
        tape.set(bytes, ONE_TICK.length);
        give(tape);
      },
      step(tick) {
        const address = ask(PLAY, tick - 1);
        return view.getUint32(address + 8, true) > 0;
      },
      over(tick) {
        state = bodyAt(ask(STATE, tick));
        return state[0] !== 0;
      },
      state: () => state.subarray(1),
      save: (tick) => bodyAt(ask(SAVE, tick)),
      async load(tick, saved) {
        give(/** @type {Uint8Array} */ (saved));
        ask(LOAD, tick);
      },
      snapshot: (tick) => void ask(SNAPSHOT, tick),
      async restore(tick, saved) {
        if (saved) give(/** @type {Uint8Array} */ (saved));
        ask(saved ? RESTORE : REWIND, tick);
      },
      checksum: (tick) => bodyAt(ask(CHECKSUM, tick)),
      record: (tick) => bodyAt(ask(RECORD, tick)),
      import(raw) {
        give(raw);
        return bodyAt(ask(IMPORT, 0));
      },
      render: (tick) => void ask(RENDER, tick),
      invariant: (tick) => void ask(INVARIANT, tick),
      draw: (tick) => bodyAt(ask(DRAW, tick)),
      moves: (tick, player) => consult(MOVES, tick, [player], []),
      bot: (tick, player, seed) => consult(BOT, tick, [player, seed], {}),
    };
  };
})();
