// Canvas contexts that draw nothing. What only a picture could tell is a guess, which `ambient` varies.
(() => {
  "use strict";

  const { web } = __samerun;
  const global = /** @type {any} */ (globalThis);
  const ignore = () => {};
  const ignoring = (/** @type {string} */ names) => Object.fromEntries(names.split(" ").map((name) => [name, ignore]));
  const PATHS = "arc arcTo bezierCurveTo closePath ellipse lineTo moveTo quadraticCurveTo rect roundRect";

  /** @type {(name: string, members?: object) => any} */
  function kind(name, members = {}) {
    const made = { [name]: class {} }[name];
    web.define(made.prototype, members);
    Object.defineProperty(made.prototype, Symbol.toStringTag, { value: name });
    return made;
  }

  class ImageData {
    /** @param {any[]} parts */
    constructor(...parts) {
      const data = typeof parts[0] === "object" ? parts.shift() : undefined;
      this.width = Math.abs(parts[0] | 0);
      this.height = Math.abs((parts[1] ?? data.length / 4 / this.width) | 0);
      this.data = data ?? new Uint8ClampedArray(4 * this.width * this.height);
    }
  }

  const CanvasGradient = kind("CanvasGradient", ignoring("addColorStop"));
  const CanvasPattern = kind("CanvasPattern", ignoring("setTransform"));
  const Path2D = kind("Path2D", ignoring(`${PATHS} addPath`));
  const CanvasRenderingContext2D = kind("CanvasRenderingContext2D", {
    ...ignoring(
      `${PATHS} beginPath clearRect clip drawFocusIfNeeded drawImage fill fillRect fillText putImageData reset resetTransform restore ` +
        "rotate save scale setLineDash setTransform stroke strokeRect strokeText transform translate",
    ),
    fillStyle: "#000000", strokeStyle: "#000000", font: "10px sans-serif", globalAlpha: 1, lineWidth: 1, imageSmoothingEnabled: true,
    globalCompositeOperation: "source-over", textAlign: "start", textBaseline: "alphabetic",
    createLinearGradient: () => new CanvasGradient(),
    createRadialGradient: () => new CanvasGradient(),
    createConicGradient: () => new CanvasGradient(),
    createPattern: () => new CanvasPattern(),
    createImageData: (/** @type {any} */ width, /** @type {number} */ height) => new ImageData(width.width ?? width, width.height ?? height),
    getLineDash: () => [],
    getContextAttributes: () => ({}),
    getTransform: () => ({ a: 1, b: 0, c: 0, d: 1, e: web.guess("getTransform().e", 0, 1), f: web.guess("getTransform().f", 0, 1) }),
    isPointInPath: () => web.guess("isPointInPath()", false, true),
    isPointInStroke: () => web.guess("isPointInStroke()", false, true),
    /** @type {(x: number, y: number, width: number, height: number) => ImageData} */
    getImageData(_x, _y, width, height) {
      const image = new ImageData(width, height);
      image.data.fill(web.guess("each byte of getImageData()", 0, 255));
      return image;
    },
    /** @this {any} @param {unknown} text */
    measureText(text) {
      const size = parseFloat(/([\d.]+)px/.exec(this.font)?.[1] ?? "10");
      const usual = (String(text).length * size) / 2;
      const width = web.guess("measureText().width", usual, usual * 1.125);
      const [above, below] = [size * 0.75, size * 0.25];
      return { width, actualBoundingBoxLeft: 0, actualBoundingBoxRight: width, actualBoundingBoxAscent: above, actualBoundingBoxDescent: below, fontBoundingBoxAscent: above, fontBoundingBoxDescent: below };
    },
  });

  /** What `getParameter` and its kin give. Any other limit is 16. @type {Record<string, unknown>} */
  const PARAMETERS = {
    VERSION: "WebGL 2.0", SHADING_LANGUAGE_VERSION: "WebGL GLSL ES 3.00", VENDOR: "samerun", RENDERER: "samerun",
    MAX_TEXTURE_SIZE: 8192, MAX_CUBE_MAP_TEXTURE_SIZE: 8192, MAX_RENDERBUFFER_SIZE: 8192, MAX_VERTEX_UNIFORM_VECTORS: 1024, MAX_FRAGMENT_UNIFORM_VECTORS: 1024,
    VIEWPORT: [0, 0, 0, 0], SCISSOR_BOX: [0, 0, 0, 0], COLOR_CLEAR_VALUE: [0, 0, 0, 0], MAX_VIEWPORT_DIMS: [8192, 8192], SAMPLES: [4],
    COMPILE_STATUS: true, LINK_STATUS: true, VALIDATE_STATUS: true, COMPLETION_STATUS_KHR: true, ACTIVE_UNIFORMS: 0, ACTIVE_ATTRIBUTES: 0, ACTIVE_UNIFORM_BLOCKS: 0,
  };
  /** A constant's value is its position here, past any number that WebGL itself uses. */
  const FIRST_CONSTANT = 0x10000;
  /** @type {string[]} */
  const constants = [];
  /** @param {string} name */
  function constant(name) {
    if (name === "NO_ERROR" || name === "NONE") return 0;
    return FIRST_CONSTANT + (constants.includes(name) ? constants.indexOf(name) : constants.push(name) - 1);
  }
  const parameter = (/** @type {any[]} */ ...inputs) => PARAMETERS[constants[inputs.at(-1) - FIRST_CONSTANT]] ?? 16;

  /** @type {Record<string, Function>} */
  const WEBGL_CALLS = {
    getParameter: parameter, getShaderParameter: parameter, getProgramParameter: parameter, getInternalformatParameter: parameter,
    getExtension: () => webGl({}),
    getSupportedExtensions: () => [],
    getContextAttributes: () => ({ alpha: true, depth: true, stencil: true }),
    getShaderPrecisionFormat: () => ({ precision: 23, rangeMin: 127, rangeMax: 127 }),
    checkFramebufferStatus: () => constant("FRAMEBUFFER_COMPLETE"),
    getError: () => 0, getAttribLocation: () => 0, getUniformBlockIndex: () => 0, isContextLost: () => false,
    getShaderInfoLog: () => "", getProgramInfoLog: () => "", getShaderSource: () => "", getUniformLocation: () => ({}), fenceSync: () => ({}),
  };

  /** WebGL has hundreds of calls and constants, so each is made when it is first asked for. @type {(target: any) => any} */
  function webGl(target) {
    /** @param {string} name */
    const member = (name) => (/^[A-Z]/.test(name) ? constant(name) : (WEBGL_CALLS[name] ?? (name.startsWith("create") ? () => ({}) : ignore)));
    return new Proxy(target, { get: (own, name) => (name in own || typeof name === "symbol" || name === "then" ? own[name] : (own[name] = member(name))) });
  }

  const webGlKinds = { WebGLRenderingContext: kind("WebGLRenderingContext"), WebGL2RenderingContext: kind("WebGL2RenderingContext") };
  web.blankContext = (canvas, name) => {
    if (name === "2d") return Object.defineProperty(new CanvasRenderingContext2D(), "canvas", { value: canvas });
    if (!name.includes("webgl")) return null;
    const context = new webGlKinds[name === "webgl2" ? "WebGL2RenderingContext" : "WebGLRenderingContext"]();
    return webGl(Object.defineProperties(context, { canvas: { value: canvas }, drawingBufferWidth: { get: () => canvas.width }, drawingBufferHeight: { get: () => canvas.height } }));
  };

  // A real browser draws in 2D. It renders WebGL only for a screenshot, since that is slow without a graphics card.
  if (!web.isReal) web.define(global, { CanvasRenderingContext2D, CanvasGradient, CanvasPattern, Path2D, ImageData });
  if (!web.isPhotographed) web.define(global, webGlKinds);
  web.shared.push(global.CanvasRenderingContext2D.prototype);
})();
