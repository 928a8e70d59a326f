// The data files of a module, as `src/wasm/files.rs` has them.
(() => {
  "use strict";

  const [BADF, INVAL, ISDIR, MFILE, NOENT, NOTDIR, ROFS] = [8, 28, 31, 33, 44, 54, 69];
  const [ROOT, DIRECTORY, REGULAR_FILE, MOST_OPEN] = [3, 3, 4, 1024];
  const [CREATES_OR_TRUNCATES, WANTS_DIRECTORY, WRITES] = [9, 2, 64n];

  /** @param {ArrayBuffer} section */
  function filesIn(section) {
    const [view, files] = [new DataView(section), new Map()];
    let at = 0;
    function part() {
      const bytes = new Uint8Array(section, at + 4, view.getUint32(at, true));
      at += 4 + bytes.length;
      return bytes;
    }
    while (at < section.byteLength) files.set(new TextDecoder().decode(part()), part());
    return /** @type {Map<string, Uint8Array>} */ (files);
  }

  /** @type {(folder: string, path: string) => string} */
  function joined(folder, path) {
    const parts = [];
    for (const part of `${folder}/${path}`.split("/")) {
      if (part === "..") parts.pop();
      else if (part !== "" && part !== ".") parts.push(part);
    }
    return parts.join("/");
  }

  /** @type {(a: Uint8Array, b: Uint8Array) => number} */
  function byBytes(a, b) {
    const at = a.findIndex((byte, place) => byte !== b[place]);
    return at < 0 ? a.length - b.length : a[at] - (b[at] ?? -1);
  }

  // Each call throws its errno.
  __samerun.fileCalls = (module) => {
    const [section] = WebAssembly.Module.customSections(module, "samerun.files");
    if (!section) return /** @type {WasiCalls} */ ({});
    const files = filesIn(section);
    /** @type {({ path: string, position: number } | null)[]} */
    const open = [{ path: "", position: 0 }];
    const fail = (/** @type {number} */ errno) => {
      throw errno;
    };
    const entry = (/** @type {number} */ file) => open[file - ROOT] ?? fail(BADF);
    /** @param {string} folder */
    function children(folder) {
      const start = folder && `${folder}/`;
      return new Set([...files.keys()].filter((name) => name.startsWith(start)).map((name) => name.slice(start.length).split("/")[0]));
    }
    const kindOf = (/** @type {string} */ path) => (files.has(path) ? REGULAR_FILE : children(path).size > 0 ? DIRECTORY : fail(NOENT));
    /** @type {(memory: DataView, folder: number, at: number, length: number) => string} */
    const pathAt = (memory, folder, at, length) => joined(entry(folder).path, new TextDecoder().decode(new Uint8Array(memory.buffer, at, length)));
    /** @type {(memory: DataView, at: number, words: (number | bigint)[]) => void} */
    const writeWords = (memory, at, words) => words.forEach((word, place) => memory.setBigUint64(at + 8 * place, BigInt(word), true));
    /** @type {(memory: DataView, path: string, at: number) => void} */
    const writeStat = (memory, path, at) => writeWords(memory, at, [0, 0, kindOf(path), 1, files.get(path)?.length ?? 0, 0, 0, 0]);
    /** @type {(memory: DataView, file: number, offset: bigint, whence: number, at: number) => void} */
    function seek(memory, file, offset, whence, at) {
      const own = entry(file);
      const position = [0, own.position, files.get(own.path)?.length ?? 0][whence] + Number(offset);
      writeWords(memory, at, [(own.position = position >= 0 ? position : fail(INVAL))]);
    }
    return {
      fd_prestat_get: (memory, file, at) => (file === ROOT ? writeWords(memory, at, [2 ** 32]) : BADF),
      fd_prestat_dir_name: (memory, _file, at) => memory.setUint8(at, ".".charCodeAt(0)),
      path_open(memory, folder, _lookup, pathStart, length, flags, rights, _inherited, _ownFlags, at) {
        const path = pathAt(memory, folder, pathStart, length);
        if (flags & CREATES_OR_TRUNCATES || (rights & WRITES && !(flags & WANTS_DIRECTORY))) return ROFS;
        if (kindOf(path) !== DIRECTORY && flags & WANTS_DIRECTORY) return NOTDIR;
        const free = open.includes(null) ? open.indexOf(null) : open.length;
        if (free === MOST_OPEN) return MFILE;
        open[free] = { path, position: 0 };
        memory.setUint32(at, ROOT + free, true);
      },
      path_filestat_get: (memory, folder, _lookup, pathStart, length, at) => writeStat(memory, pathAt(memory, folder, pathStart, length), at),
      fd_filestat_get: (memory, file, at) => writeStat(memory, entry(file).path, at),
      fd_fdstat_get: (memory, file, at) => writeWords(memory, at, [kindOf(entry(file).path), -1n, -1n]),
      fd_read(memory, file, vectors, count, read) {
        const own = entry(file);
        const [whole, start] = [files.get(own.path) ?? fail(ISDIR), own.position];
        for (let vector = 0; vector < count; vector++) {
          const [at, room] = [0, 4].map((part) => memory.getUint32(vectors + 8 * vector + part, true));
          const part = whole.subarray(own.position, own.position + room);
          new Uint8Array(memory.buffer).set(part, at);
          own.position += part.length;
        }
        memory.setUint32(read, own.position - start, true);
      },
      fd_seek: seek,
      fd_tell: (memory, file, at) => seek(memory, file, 0n, 1, at),
      fd_readdir(memory, file, buffer, room, skipped, used) {
        const [folder, encode] = [entry(file).path, (/** @type {string} */ name) => new TextEncoder().encode(name)];
        const names = [encode("."), encode(".."), ...[...children(folder)].map(encode).sort(byBytes)];
        const listing = names.slice(Number(skipped)).flatMap((name, place) => {
          const [head, next] = [new Uint8Array(24), Number(skipped) + place + 1];
          writeWords(new DataView(head.buffer), 0, [next, next, name.length + kindOf(joined(folder, new TextDecoder().decode(name))) * 2 ** 32]);
          return [...head, ...name];
        });
        new Uint8Array(memory.buffer).set(listing.slice(0, room), buffer);
        memory.setUint32(used, Math.min(room, listing.length), true);
      },
      fd_close(_memory, file) {
        entry(file);
        open[file - ROOT] = null;
      },
    };
  };
})();
