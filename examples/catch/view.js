// The clock, `Math.sin` and the pixel ratio reach only the picture, so they are no finding.

const canvas = /** @type {HTMLCanvasElement} */ (document.getElementById("field"));
const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));

function draw() {
  pen.clearRect(0, 0, FIELD.width, FIELD.height);
  pen.fillStyle = "#6cc4ff";
  pen.beginPath();
  pen.arc(drop.x, drop.y, 7 + Math.sin(Date.now() / 90), 0, 2 * Math.PI);
  pen.fill();
  pen.strokeStyle = "#ffc66c";
  pen.lineWidth = 4 / devicePixelRatio;
  pen.strokeRect(basket.x - basket.width / 2, FIELD.height - 20, basket.width, 16);
  /** @type {HTMLElement} */ (document.getElementById("tally")).textContent = `${score}`;
}
