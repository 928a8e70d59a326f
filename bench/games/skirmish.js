// Two players build towers on ten sites each. A tick brings any number of orders, carried out in turn.

/** @typedef {{ type: string, site: number, target: number }} Order */
/** @typedef {{ gold: number, towers: number[] }} Side */

const PRICE = 20;
const TOP_LEVEL = 5;

export const init = () => ({ sides: [0, 1].map(() => ({ gold: 50, towers: [1, 1, 1, 0, 0, 0, 0, 0, 0, 0] })) });

/** @param {Side} side @param {number} site */
function raise(side, site) {
  if (side.gold < PRICE || side.towers[site] === TOP_LEVEL) return;
  side.gold -= PRICE;
  side.towers[site]++;
}

/** @param {Side} side @param {Side} enemy @param {Order[]} orders */
function obey(side, enemy, orders) {
  const before = [...side.towers];
  for (const { type, site, target } of orders) {
    if (type === "build" && before[site] === 0 && side.towers[site] === 0) raise(side, site);
    if (type === "upgrade" && before[site] > 0 && side.towers[site] > 0) raise(side, site);
    if (type === "attack" && side.towers[site] > enemy.towers[target]) enemy.towers[target] = 0;
    if (type === "sell") {
      side.gold += (side.towers[site] * PRICE) / 2;
      side.towers[site] = 0;
    }
  }
  side.gold += 1;
}

/** @param {ReturnType<typeof init>} game @param {{ orders: Order[] }[]} inputs */
export function step({ sides }, inputs) {
  inputs.forEach(({ orders }, player) => obey(sides[player], sides[1 - player], orders));
}
