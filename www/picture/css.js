// Reads computed styles, whose lengths are all in px or %.

/** @type {Map<string, {hex: string, alpha: number}>} */
const colours = new Map();
/** @type {OffscreenCanvasRenderingContext2D | undefined} */
let pen;

/**
 * Any CSS colour as #rrggbb, which every SVG reader knows, and its opacity.
 * @param {string} css
 */
export function colourOf(css) {
  const known = colours.get(css);
  if (known) return known;
  pen ??= /** @type {OffscreenCanvasRenderingContext2D} */ (
    new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true })
  );
  pen.reset();
  pen.fillStyle = css;
  pen.fillRect(0, 0, 1, 1);
  const [red, green, blue, alpha] = pen.getImageData(0, 0, 1, 1).data;
  const colour = { hex: `#${((red << 16) | (green << 8) | blue).toString(16).padStart(6, "0")}`, alpha: alpha / 255 };
  colours.set(css, colour);
  return colour;
}

/** @param {string} colour */
export function isVisible(colour) {
  return colour !== "none" && colourOf(colour).alpha > 0;
}

/**
 * In pixels. A computed `calc()` is only ever a sum.
 * @param {string} css
 * @param {number} whole What 100% is.
 */
export function lengthOf(css, whole = 0) {
  let sum = 0;
  for (const [, minus, number, percent] of css.matchAll(/(- )?(-?[\d.]+(?:e[+-]?\d+)?)(%)?/g)) {
    sum += (minus ? -1 : 1) * Number(number) * (percent ? whole / 100 : 1);
  }
  return sum;
}

/**
 * The parts of a list, with whatever is in brackets kept whole.
 * @param {string} css
 * @param {"," | " "} separator
 */
export function split(css, separator) {
  const parts = [""];
  let depth = 0;
  for (const letter of css) {
    depth += Number(letter === "(") - Number(letter === ")");
    if (letter === separator && depth === 0) parts.push("");
    else parts[parts.length - 1] += letter;
  }
  return parts.map((part) => part.trim()).filter(Boolean);
}

/**
 * The name and the arguments of a function such as `polygon(0 0, 1px 0)`.
 * @param {string} css
 */
export function callOf(css) {
  const [, name = "", inside = ""] = /^([\w-]+)\((.*)\)/s.exec(css) ?? [];
  return { name, parts: split(inside, ",") };
}

/**
 * What the transform properties do to a box of this size, about its transform origin.
 * @param {CSSStyleDeclaration} style
 * @param {{width: number, height: number}} size
 */
export function transformOf({ translate, rotate, scale, transform }, { width, height }) {
  const [x, y = "0"] = split(translate, " ");
  const [across, down = across] = scale === "none" ? [1] : split(scale, " ").map(Number);
  return new DOMMatrix()
    .translateSelf(lengthOf(x, width), lengthOf(y, height))
    .rotateSelf(lengthOf(rotate))
    .scaleSelf(across, down)
    .multiplySelf(new DOMMatrix(transform));
}
