// The buttons, and the tick slider of each finding.

import { boundsOf, drawFrame, viewOf } from "./pictures.js";

const FRAME_MS = 80;

/**
 * @param {ParentNode} parent
 * @param {string} selector
 * @returns {any}
 */
const find = (parent, selector) => parent.querySelector(selector);

/** @param {HTMLElement} finding */
function startPlayer(finding) {
  const player = find(finding, ".player");
  if (!player) return;
  /** @type {import("./pictures.js").Frame[]} */
  const frames = JSON.parse(find(player, "script").textContent);
  const [slider, readout, button, likeness] = ["input", "output", "button", ".likeness"].map((name) => find(player, name));
  const [timeline, cursor] = [find(finding, ".timeline"), find(finding, ".cursor")];
  const faultTick = Number(finding.dataset.tick);
  const view = viewOf(boundsOf(frames));
  const last = frames.length - 1;
  let timer = 0;

  /** @param {number} position */
  function show(position) {
    const frame = frames[position];
    slider.value = position;
    slider.setAttribute("aria-valuetext", `tick ${frame.tick}`);
    readout.textContent = `tick ${frame.tick}`;
    readout.classList.toggle("diverged", frame.tick >= faultTick);
    likeness.textContent = drawFrame([...player.querySelectorAll("canvas")], view, frame);
    if (!timeline) return;
    const share = (frame.tick - timeline.dataset.first) / (timeline.dataset.last - timeline.dataset.first);
    cursor.hidden = share < 0 || share > 1;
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
  // Where every side fails, the last picture is that of the tick before.
  const atFault = frames.findIndex((frame) => frame.tick >= faultTick);
  const start = atFault < 0 ? last : atFault;
  find(player, ".fault").style.setProperty("--share", last > 0 ? start / last : 0);
  show(start);
}

/** @param {Element} command */
function startCopyButton(command) {
  const [text, button] = [find(command, "pre"), find(command, "button")];
  button.addEventListener("click", async () => {
    try {
      await navigator.clipboard.writeText(text.textContent);
      button.textContent = "Copied";
    } catch {
      // A page that is served without TLS, or within a sandbox, has no clipboard.
      getSelection()?.selectAllChildren(text);
      button.textContent = "Selected";
    }
  });
  button.addEventListener("blur", () => (button.textContent = "Copy"));
  button.hidden = false;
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
document.querySelectorAll(".command").forEach(startCopyButton);
