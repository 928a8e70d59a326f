// A classic script: the page's other scripts see these names.

const FIELD = { width: 400, height: 300 };
let score = 0;
let lives = 3;
const basket = { x: 200, width: 64 };
let drop = newDrop();

function newDrop() {
  return { x: 10 + Math.floor(Math.random() * (FIELD.width - 20)), y: 0, speed: 3 + score / 4 };
}

/** @param {Record<string, boolean>} keys */
function play(keys) {
  const push = (keys.ArrowRight ? 5 : 0) - (keys.ArrowLeft ? 5 : 0);
  basket.x = Math.max(0, Math.min(FIELD.width, basket.x + push));
  drop.y += drop.speed;
  if (drop.y < FIELD.height - 20) return;
  if (Math.abs(drop.x - basket.x) <= basket.width / 2) score++;
  else lives--;
  drop = newDrop();
}
