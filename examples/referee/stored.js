// What outlives a reload: the player's name, and the runs that the referee has not yet answered for.

/** @typedef {{ token: string, name: string }} Receipt */

const RUN = "unsent-run:";

/** A browser may refuse storage, or have no room. The page then works until it is closed.
 * @template T @param {(storage: Storage) => T} use @returns {T | undefined} */
function withStorage(use) {
  try {
    return use(localStorage);
  } catch {
    return undefined;
  }
}

export const storedName = () => withStorage((storage) => storage.getItem("name")) ?? "";

/** @param {string} name */
export const keepName = (name) => withStorage((storage) => storage.setItem("name", name));

/** Each run has a key of its own, so that two tabs cannot overwrite each other. Says whether it was kept.
 * @param {Receipt} receipt */
export function keepRun(receipt) {
  const keep = (/** @type {Storage} */ storage) => {
    storage.setItem(RUN + receipt.token, JSON.stringify(receipt));
    return true;
  };
  return withStorage(keep) ?? false;
}

/** @param {Receipt} receipt */
export const forgetRun = (receipt) => withStorage((storage) => storage.removeItem(RUN + receipt.token));

/** @returns {Receipt[]} */
export function unsentRuns() {
  const read = (/** @type {Storage} */ storage) =>
    Object.keys(storage).filter((key) => key.startsWith(RUN)).map((key) => JSON.parse(storage[key]));
  return withStorage(read) ?? [];
}
