// Draws the shapes of the `draw` hook. The page has this file and `page.js` in one script.

/** @typedef {Record<string, any>} Shape */
/** @typedef {{ tick: number, sides: (Shape[] | null)[] }} Frame */
/** @typedef {{ left: number, top: number, right: number, bottom: number }} Box */

const CANVAS_WIDTH = 640;
const MARGIN = 12;
/** How many times as far as all nearer shapes one may reach, and still be in the picture. */
const [FARTHEST_SHAPE, LARGEST_BACKDROP] = [12, 150];
/** In a colour channel's 255 steps. */
const FAINTEST_CHANGE = 16;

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
 * One box for every frame, so that the picture holds still. It leaves out the few shapes, if any, that are
 * so far off or so large that the others would be too small to see.
 * @param {Frame[]} frames
 * @returns {Box}
 */
export function boundsOf(frames) {
  const boxes = frames.flatMap((frame) => frame.sides.flat()).flatMap((shape) => (shape && boxOf(shape)) ?? []);
  if (boxes.length === 0) return { left: 0, top: 0, right: 1, bottom: 1 };
  const median = (/** @type {number[]} */ all) => all.sort((a, b) => a - b)[(all.length - 1) >> 1];
  const x = median(boxes.map((box) => (box.left + box.right) / 2));
  const y = median(boxes.map((box) => (box.top + box.bottom) / 2));
  const reach = (/** @type {Box} */ box) => Math.max(x - box.left, box.right - x, y - box.top, box.bottom - y);
  boxes.sort((a, b) => reach(a) - reach(b));
  const all = { ...boxes[0] };
  for (const [at, box] of boxes.entries()) {
    const isBackdrop = box.left <= x && x <= box.right && box.top <= y && y <= box.bottom;
    const most = reach(all) * (isBackdrop ? LARGEST_BACKDROP : FARTHEST_SHAPE);
    if (2 * at >= boxes.length && most > 0 && reach(box) > most) continue;
    all.left = Math.min(all.left, box.left);
    all.top = Math.min(all.top, box.top);
    all.right = Math.max(all.right, box.right);
    all.bottom = Math.max(all.bottom, box.bottom);
  }
  return all;
}

/**
 * Engines list a shape's keys in their own order.
 * @param {Shape} shape
 */
const identity = (shape) => JSON.stringify(shape, Object.keys(shape ?? {}).sort());

/**
 * The canvas's height, and a function that gives a shape in its pixels.
 * @param {Box} bounds
 */
export function viewOf(bounds) {
  const [width, depth] = [bounds.right - bounds.left || 1, bounds.bottom - bounds.top || 1];
  const height = Math.round(CANVAS_WIDTH * Math.min(Math.max(depth / width, 0.4), 1.2));
  const scale = Math.min((CANVAS_WIDTH - 2 * MARGIN) / width, (height - 2 * MARGIN) / depth);
  const toX = (/** @type {number} */ x) => CANVAS_WIDTH / 2 + (x - bounds.left - width / 2) * scale;
  const toY = (/** @type {number} */ y) => height / 2 + (y - bounds.top - depth / 2) * scale;
  /** @type {(shape: Shape) => Shape} */
  const place = ({ x, y, x2, y2, w, h, r, size, ...rest }) =>
    ({ ...rest, x: toX(x), y: toY(y), x2: toX(x2), y2: toY(y2), w: w * scale, h: h * scale, r: Math.abs(r) * scale, size: size * scale });
  return { height, place };
}

/**
 * @param {CanvasRenderingContext2D} pen
 * @param {Shape[] | null} shapes in pixels
 */
function paint(pen, shapes) {
  if (!shapes) {
    Object.assign(pen, { fillStyle: "#c9cfdb", font: "28px system-ui, sans-serif", textAlign: "center" });
    return pen.fillText("no picture at this tick", pen.canvas.width / 2, pen.canvas.height / 2);
  }
  Object.assign(pen, { lineWidth: 2, textBaseline: "top" });
  for (const { kind, x, y, x2, y2, w, h, r, size, text, color } of shapes) {
    // A canvas ignores a colour that it cannot read, and would keep the last shape's.
    pen.fillStyle = pen.strokeStyle = "#c9cfdb";
    pen.fillStyle = pen.strokeStyle = color;
    pen.beginPath();
    if (kind === "rect") pen.rect(x, y, w, h);
    if (kind === "circle") pen.arc(x, y, r, 0, 2 * Math.PI);
    pen.fill();
    if (kind === "line") {
      pen.moveTo(x, y);
      pen.lineTo(x2, y2);
      pen.stroke();
    } else if (kind === "text") {
      pen.font = `${size}px monospace`;
      pen.fillText(String(text), x, y);
    }
  }
}

/** @type {(a: Shape, b: Shape) => boolean} */
const looksAlike = (a, b) => Object.keys(a).every((key) => (typeof a[key] === "number" ? !(Math.abs(a[key] - b[key]) >= 1) : a[key] === b[key]));

/**
 * Whether two pictures differ within a box. They do not where a shape is covered, or is off the canvas.
 * @param {ImageData} a
 * @param {ImageData} b
 * @param {Box} box
 */
function pixelsDiffer(a, b, { left, top, right, bottom }) {
  const [from, to] = [Math.max(0, Math.floor(left) - 1), Math.min(a.width, Math.ceil(right) + 1)];
  for (let row = Math.max(0, Math.floor(top) - 1); row < Math.min(a.height, bottom + 1); row++) {
    for (let at = 4 * (row * a.width + from); at < 4 * (row * a.width + to); at++) {
      if (Math.abs(a.data[at] - b.data[at]) > FAINTEST_CHANGE) return true;
    }
  }
  return false;
}

/**
 * Draws each side, rings what can be seen to differ, and says how alike the sides are.
 * @param {HTMLCanvasElement[]} canvases
 * @param {ReturnType<typeof viewOf>} view
 * @param {Frame} frame
 */
export function drawFrame(canvases, view, frame) {
  const sides = canvases.flatMap((canvas, side) => {
    Object.assign(canvas, { width: CANVAS_WIDTH, height: view.height });
    const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d", { willReadFrequently: true }));
    const given = frame.sides[side];
    const shapes = Array.isArray(given) ? given.filter(boxOf).map(view.place) : null;
    paint(pen, shapes);
    return shapes && given ? [{ pen, shapes, text: given.map(identity).join(), pixels: pen.getImageData(0, 0, canvas.width, canvas.height) }] : [];
  });
  let [rings, isCut] = [0, false];
  for (const own of sides) {
    Object.assign(own.pen, { strokeStyle: "#ff5d73", lineWidth: 4 }).beginPath();
    const others = sides.filter((other) => other.text !== own.text);
    for (const [at, shape] of own.shapes.entries()) {
      const box = boxOf(shape);
      if (!box) continue;
      isCut ||= box.right < 0 || box.bottom < 0 || box.left > CANVAS_WIDTH || box.top > view.height;
      // A shape's twin is most often at the same place in the list.
      const lacksTwin = (/** @type {Shape[]} */ all) => !(all[at] && looksAlike(shape, all[at])) && !all.some((twin) => looksAlike(shape, twin));
      if (!others.some((other) => lacksTwin(other.shapes) && pixelsDiffer(own.pixels, other.pixels, box))) continue;
      own.pen.roundRect(box.left - 10, box.top - 10, box.right - box.left + 20, box.bottom - box.top + 20, 18);
      rings++;
    }
    own.pen.stroke();
  }
  const isAlike = sides.every((own) => own.text === sides[0].text);
  const likeness = sides.length < 2 ? [] : [rings > 0 ? "rings mark what differs" : isAlike ? "drawn alike at this tick" : "no difference can be seen"];
  return [...likeness, ...(isCut ? ["a far-off shape is left out"] : [])].join("; ");
}
