// What the scripts in this folder share: averages, durations and the exit status.

/** NaN for no numbers. @param {number[]} numbers */
export function median(numbers) {
  const sorted = [...numbers].sort((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}

/** @param {number[]} numbers */
export function geometricMean(numbers) {
  return Math.exp(numbers.reduce((sum, number) => sum + Math.log(number), 0) / numbers.length);
}

/** @param {string} flag @param {string} text such as `20s` or `2m` */
export function seconds(flag, text) {
  const match = /^([1-9]\d*)([sm])$/.exec(text);
  if (!match) throw new Error(`${flag} must be whole seconds or minutes, such as 20s or 2m, not ${text}`);
  return Number(match[1]) * (match[2] === "m" ? 60 : 1);
}

/** @param {string} flag @param {string} text @param {number} least */
export function wholeNumber(flag, text, least) {
  if (!/^\d+$/.test(text) || Number(text) < least) {
    throw new Error(`${flag} must be a whole number from ${least}, not ${text}`);
  }
  return Number(text);
}

/** Exits as samerun does: with what `main` returns, or with 2 if it could not do its job.
 * @param {() => number | Promise<number>} main */
export async function runScript(main) {
  try {
    process.exitCode = await main();
  } catch (error) {
    console.error(`error: ${error instanceof Error ? error.message : error}`);
    process.exitCode = 2;
  }
}
