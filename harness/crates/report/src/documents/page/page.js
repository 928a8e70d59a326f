// The theme button, and the tick slider that draws each side of a finding.

/** @typedef {Record<string, any>} Shape */
/** @typedef {{ tick: number, sides: (Shape[] | null)[] }} Frame */
/** @typedef {{ left: number, top: number, right: number, bottom: number }} Box */

const CANVAS_WIDTH = 640;
const MARGIN = 12;
const FRAME_MS = 80;

/**
 * @param {ParentNode} parent
 * @param {string} selector
 * @returns {any}
 */
const find = (parent, selector) => parent.querySelector(selector);

/**
 * @param {Shape} shape
 * @returns {Box | null} null for what is no shape, or is nowhere
 */
function boxOf(shape) {
  const { kind, x, y, w, h, r, x2, y2, size, text } = shape ?? {};
  const corners = new Map([
    ["rect", [x, y, x + w, y + h]],
    ["circle", [x - r, y - r, x + r, y + r]],
    ["line", [x, y, x2, y2]],
    ["text", [x, y, x + String(text).length * size * 0.6, y + size]],
  ]).get(kind);
  if (!corners || ![x, y, ...corners].every(Number.isFinite)) return null;
  const [xs, ys] = [[corners[0], corners[2]], [corners[1], corners[3]]];
  return { left: Math.min(...xs), top: Math.min(...ys), right: Math.max(...xs), bottom: Math.max(...ys) };
}

/**
 * One box for every frame, so that the picture holds still.
 * @param {Frame[]} frames
 * @returns {Box}
 */
function boundsOf(frames) {
  const all = { left: Infinity, top: Infinity, right: -Infinity, bottom: -Infinity };
  for (const box of frames.flatMap((frame) => frame.sides.flat()).map((shape) => shape && boxOf(shape))) {
    if (!box) continue;
    all.left = Math.min(all.left, box.left);
    all.top = Math.min(all.top, box.top);
    all.right = Math.max(all.right, box.right);
    all.bottom = Math.max(all.bottom, box.bottom);
  }
  return all.left <= all.right ? all : { left: 0, top: 0, right: 1, bottom: 1 };
}

/**
 * Engines list a shape's keys in their own order.
 * @param {Shape} shape
 */
const identity = (shape) => JSON.stringify(shape, Object.keys(shape ?? {}).sort());

/**
 * @param {HTMLCanvasElement} canvas
 * @param {Box} bounds
 * @param {Frame} frame
 * @param {number} side
 */
function paint(canvas, bounds, frame, side) {
  const [width, height] = [bounds.right - bounds.left || 1, bounds.bottom - bounds.top || 1];
  canvas.width = CANVAS_WIDTH;
  canvas.height = CANVAS_WIDTH * Math.min(Math.max(height / width, 0.4), 1.2);
  const pen = canvas.getContext("2d");
  if (!pen) return;
  const shapes = frame.sides[side];
  if (!Array.isArray(shapes)) {
    Object.assign(pen, { fillStyle: "#c9cfdb", font: "28px system-ui, sans-serif", textAlign: "center" });
    pen.fillText("no picture at this tick", canvas.width / 2, canvas.height / 2);
    return;
  }
  const scale = Math.min((canvas.width - 2 * MARGIN) / width, (canvas.height - 2 * MARGIN) / height);
  /** @param {number} x */
  const toX = (x) => canvas.width / 2 + (x - bounds.left - width / 2) * scale;
  /** @param {number} y */
  const toY = (y) => canvas.height / 2 + (y - bounds.top - height / 2) * scale;
  const others = frame.sides.filter((other) => Array.isArray(other)).map((other) => new Set(other.map(identity)));
  const rings = new Path2D();
  Object.assign(pen, { lineWidth: 2, textBaseline: "top" });
  for (const shape of shapes) {
    const box = boxOf(shape);
    if (!box) continue;
    const [x, y] = [toX(shape.x), toY(shape.y)];
    // A canvas ignores a colour that it cannot read, and would keep the last shape's.
    pen.fillStyle = pen.strokeStyle = "#c9cfdb";
    pen.fillStyle = pen.strokeStyle = shape.color;
    pen.beginPath();
    if (shape.kind === "rect") pen.rect(x, y, shape.w * scale, shape.h * scale);
    if (shape.kind === "circle") pen.arc(x, y, Math.abs(shape.r) * scale, 0, 2 * Math.PI);
    pen.fill();
    if (shape.kind === "line") {
      pen.moveTo(x, y);
      pen.lineTo(toX(shape.x2), toY(shape.y2));
      pen.stroke();
    } else if (shape.kind === "text") {
      pen.font = `${shape.size * scale}px monospace`;
      pen.fillText(String(shape.text), x, y);
    }
    if (others.some((other) => !other.has(identity(shape)))) {
      const size = [(box.right - box.left) * scale + 20, (box.bottom - box.top) * scale + 20];
      rings.roundRect(toX(box.left) - 10, toY(box.top) - 10, size[0], size[1], 18);
    }
  }
  Object.assign(pen, { strokeStyle: "#ff5d73", lineWidth: 4 });
  pen.stroke(rings);
}

/** @param {HTMLElement} finding */
function startPlayer(finding) {
  const player = find(finding, ".player");
  if (!player) return;
  /** @type {Frame[]} */
  const frames = JSON.parse(find(player, "script").textContent);
  const [slider, readout, button, likeness] = ["input", "output", "button", ".likeness"].map((name) => find(player, name));
  const [timeline, cursor] = [find(finding, ".timeline"), find(finding, ".cursor")];
  const faultTick = Number(finding.dataset.tick);
  const bounds = boundsOf(frames);
  const last = frames.length - 1;
  let timer = 0;

  /** @param {number} position */
  function show(position) {
    const frame = frames[position];
    slider.value = position;
    slider.setAttribute("aria-valuetext", `tick ${frame.tick}`);
    readout.textContent = `tick ${frame.tick}`;
    readout.classList.toggle("diverged", frame.tick >= faultTick);
    [...player.querySelectorAll("canvas")].forEach((canvas, side) => paint(canvas, bounds, frame, side));
    const pictures = new Set(frame.sides.map((shapes) => (Array.isArray(shapes) ? shapes.map(identity).join() : null)));
    likeness.textContent = pictures.size > 1 ? "rings mark the shapes that differ" : "drawn alike at this tick";
    if (!timeline) return;
    const share = frame.tick / Number(timeline.dataset.span);
    cursor.hidden = share > 1;
    cursor.style.left = `${share * 100}%`;
  }

  function pause() {
    clearInterval(timer);
    timer = 0;
    button.textContent = "Play";
  }

  button.addEventListener("click", () => {
    if (timer) return pause();
    if (slider.valueAsNumber === last) show(0);
    button.textContent = "Pause";
    timer = window.setInterval(() => (slider.valueAsNumber < last ? show(slider.valueAsNumber + 1) : pause()), FRAME_MS);
  });
  slider.addEventListener("input", () => {
    pause();
    show(slider.valueAsNumber);
  });
  slider.max = last;
  player.hidden = false;
  const atFault = frames.findIndex((frame) => frame.tick >= faultTick);
  show(atFault < 0 ? last : atFault);
}

function startThemeButton() {
  const button = find(document, "#theme");
  let isDark = matchMedia("(prefers-color-scheme: dark)").matches;
  button.setAttribute("aria-pressed", isDark);
  button.addEventListener("click", () => {
    isDark = !isDark;
    document.documentElement.dataset.theme = isDark ? "dark" : "light";
    button.setAttribute("aria-pressed", isDark);
  });
  button.hidden = false;
}

startThemeButton();
document.querySelectorAll("article").forEach(startPlayer);
