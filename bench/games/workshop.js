// Build two carts from raw stuff before winter. A feast or a trade undoes much of the work.

/** What each job takes and gives. @type {Record<string, Record<string, number>>} */
export const JOBS = {
  none: {},
  chop: { wood: 1 },
  mine: { ore: 1 },
  plank: { wood: -3, plank: 1 },
  smelt: { ore: -2, wood: -1, iron: 1 },
  gear: { iron: -2, gear: 1 },
  engine: { gear: -3, iron: -2, engine: 1 },
  cart: { engine: -1, plank: -6, gear: -2, cart: 1 },
};

export const init = () => ({ stock: /** @type {Record<string, number>} */ ({ wood: 0, ore: 0, plank: 0, iron: 0, gear: 0, engine: 0, cart: 0 }), score: 0 });

/** @param {ReturnType<typeof init>} game @param {{ job: string }} input */
export function step(game, { job }) {
  const { stock } = game;
  if (job === "feast") stock.wood = stock.plank = 0;
  if (job === "trade") stock.iron = stock.gear = 0;
  const changes = Object.entries(JOBS[job] ?? {});
  if (changes.some(([good, change]) => stock[good] + change < 0)) return;
  for (const [good, change] of changes) stock[good] += change;
  if (job === "cart") game.score += 50 * stock.cart;
}
