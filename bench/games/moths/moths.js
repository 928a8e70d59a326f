// A page with no adapter: steer a net after moths. It takes fixed steps, whatever the pace of its frames.

const STEP_MS = 1000 / 60;
const night = /** @type {HTMLCanvasElement} */ (document.getElementById("night"));
const pen = /** @type {CanvasRenderingContext2D} */ (night.getContext("2d"));
const net = { x: 160, push: 0 };
/** @type {{ x: number, y: number }[]} */
let moths = [];
let score = 0;
let steps = 0;
let flicker = 1;

addEventListener("keydown", ({ key }) => (net.push = key === "ArrowLeft" ? -1 : key === "ArrowRight" ? 1 : net.push));
addEventListener("keyup", () => (net.push = 0));

function step() {
  net.x = Math.max(0, Math.min(night.width, net.x + 4 * net.push));
  if (steps++ % 20 === 0) moths.push({ x: Math.floor(Math.random() * night.width), y: 0 });
  for (const moth of moths) moth.y += 3;
  score += moths.filter((moth) => moth.y >= night.height && Math.abs(moth.x - net.x) < 24).length;
  moths = moths.filter((moth) => moth.y < night.height);
}

function draw() {
  flicker = (flicker * 75) % 65537;
  night.style.height = `${innerHeight}px`;
  pen.fillStyle = `rgb(10 10 ${30 + (flicker % 8)})`;
  pen.fillRect(0, 0, night.width, night.height);
  pen.fillStyle = "white";
  for (const moth of moths) pen.fillRect(moth.x - 3, moth.y - 3, 6, 6);
  pen.fillRect(net.x - 24, night.height - 6, 48, 6);
}

let played = performance.now();
/** @param {number} now */
function frame(now) {
  for (; played + STEP_MS <= now; played += STEP_MS) step();
  draw();
  requestAnimationFrame(frame);
}
requestAnimationFrame(frame);
