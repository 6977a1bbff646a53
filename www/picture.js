// The stage as a picture. It is traced from the page's own layout into plain SVG shapes and text,
// so it looks the same and opens in slide tools and READMEs, which draw no HTML.

const SVG = "http://www.w3.org/2000/svg";
const PARTS = [".toolbar", ".compare, [data-view]", ".narration, .caption[data-tone=plain]"];
const LEFT_OUT = "canvas, .button, .unseen, .refusal, .narration-steps, .narration-room";
/** What scrolls on the page is drawn in full. */
const SCROLLERS = "[data-view], .compare-runs";
const SHAPE_STYLES = ["opacity", "stroke-width", "stroke-dasharray", "stroke-linecap", "stroke-linejoin"];
const SIDES = ["top", "right", "bottom", "left"];
const MARGIN = 12;
const PNG_SCALE = 2;

/** @typedef {{x: number, y: number, width: number, height: number}} Box */

/** @param {HTMLElement} root */
export function stageAsSVG(root) {
  for (const animation of root.getAnimations({ subtree: true })) {
    if (animation.effect?.getComputedTiming().endTime !== Infinity) animation.finish();
  }
  const app = /** @type {HTMLElement} */ (root.querySelector(".app"));
  const style = getComputedStyle(app);
  const svg = shape("svg", { role: "img", "font-family": style.fontFamily });
  const tracer = new Tracer(root);
  let [width, height] = [0, MARGIN];
  for (const part of PARTS.map((selector) => root.querySelector(selector))) {
    if (!part?.checkVisibility()) continue;
    const box = tracer.box(wholeOf(part));
    const group = shape("g", { transform: `translate(${round(MARGIN - box.x)} ${round(height - box.y)})` });
    tracer.trace(part, group);
    group.append(...tracer.takeRaised());
    svg.append(group);
    width = Math.max(width, Math.ceil(box.width) + 2 * MARGIN);
    height += Math.ceil(box.height) + MARGIN;
  }
  const ground = getComputedStyle(app.querySelector(".page, .embed, .presenter") ?? app).backgroundColor;
  svg.prepend(shape("rect", { width, height, fill: tracer.colour(ground) }));
  Object.entries({ width, height, viewBox: `0 0 ${width} ${height}` }).forEach(([name, value]) =>
    svg.setAttribute(name, `${value}`),
  );
  return new XMLSerializer().serializeToString(svg);
}

/**
 * @param {string} svg
 * @returns {Promise<Blob>}
 */
export async function asPNG(svg) {
  const image = Object.assign(new Image(), { src: `data:image/svg+xml,${encodeURIComponent(svg)}` });
  await image.decode();
  const canvas = new OffscreenCanvas(image.width * PNG_SCALE, image.height * PNG_SCALE);
  canvas.getContext("2d")?.drawImage(image, 0, 0, canvas.width, canvas.height);
  return canvas.convertToBlob();
}

class Tracer {
  /** @type {{group: Element, zIndex: number}[]} */
  #raised = [];
  #clips = 0;
  #pen = /** @type {OffscreenCanvasRenderingContext2D} */ (
    new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true })
  );

  /** @param {HTMLElement} root */
  constructor(root) {
    this.origin = root.getBoundingClientRect();
    /** A slide deck scales its slides. */
    this.zoom = this.origin.width / root.offsetWidth;
  }

  /** What has a z-index, in the order in which it is drawn over the rest. */
  takeRaised() {
    const raised = this.#raised.splice(0).sort((a, b) => a.zIndex - b.zIndex);
    return raised.map(({ group }) => group);
  }

  /**
   * @param {Box} rect
   * @returns {Box}
   */
  box({ x, y, width, height }) {
    const { origin, zoom } = this;
    return { x: (x - origin.x) / zoom, y: (y - origin.y) / zoom, width: width / zoom, height: height / zoom };
  }

  /**
   * Any CSS colour as #rrggbb, which every SVG reader knows.
   * @param {string} css
   */
  colour(css) {
    this.#pen.reset();
    this.#pen.fillStyle = css;
    this.#pen.fillRect(0, 0, 1, 1);
    const [red, green, blue, alpha] = this.#pen.getImageData(0, 0, 1, 1).data;
    return alpha ? `#${((red << 16) | (green << 8) | blue).toString(16).padStart(6, "0")}` : "none";
  }

  /**
   * @param {Element} element
   * @param {Element} parent
   */
  trace(element, parent) {
    const style = getComputedStyle(element);
    if (style.display === "none" || style.visibility === "hidden" || element.matches(LEFT_OUT)) return;
    const box = this.box(element.getBoundingClientRect());
    if (element instanceof SVGSVGElement) return parent.append(this.#drawing(element, box));
    const isRaised = style.zIndex !== "auto";
    const outer =
      style.opacity === "1" && !isRaised ? parent : parent.appendChild(shape("g", { opacity: style.opacity }));
    if (isRaised) this.#raised.push({ group: outer, zIndex: Number(style.zIndex) });
    this.#paint(style, box, outer);
    const inner =
      style.overflowX === "visible" || element.matches(SCROLLERS) ? outer : this.#clipped(style, box, outer);
    this.#pseudo(element, "::before", box, inner);
    for (const child of element.childNodes) {
      if (child instanceof Element) this.trace(child, inner);
      else if (child instanceof Text) this.#text(child, style, inner);
    }
    this.#pseudo(element, "::after", box, inner);
  }

  /**
   * @param {CSSStyleDeclaration} style
   * @param {Box} box
   * @param {Element} parent
   */
  #paint(style, box, parent) {
    const { x, y, width, height } = box;
    const [fill, rx] = [this.colour(style.backgroundColor), radius(style, box)];
    if (fill !== "none") parent.append(shape("rect", { ...box, rx, fill }));
    const borders = SIDES.map((side) => this.#border(style, side));
    if (borders.every((border) => JSON.stringify(border) === JSON.stringify(borders[0]))) {
      const edge = borders[0]?.["stroke-width"] ?? 0;
      const inset = { x: x + edge / 2, y: y + edge / 2, width: width - edge, height: height - edge };
      if (edge) parent.append(shape("rect", { ...inset, rx, fill: "none", ...borders[0] }));
      return;
    }
    for (const [side, border] of borders.entries()) {
      if (!border) continue;
      const half = border["stroke-width"] / 2;
      const at = [y + half, x + width - half, y + height - half, x + half][side];
      const ends = side % 2 ? { x1: at, x2: at, y1: y, y2: y + height } : { x1: x, x2: x + width, y1: at, y2: at };
      parent.append(shape("line", { ...ends, ...border }));
    }
  }

  /**
   * One side's border as the attributes of a stroke, if it can be seen.
   * @param {CSSStyleDeclaration} style
   * @param {string} side
   */
  #border(style, side) {
    const [width, kind, colour] = ["width", "style", "color"].map((it) =>
      style.getPropertyValue(`border-${side}-${it}`),
    );
    const edge = parseFloat(width);
    const stroke = edge ? this.colour(colour) : "none";
    const dashes = { dashed: `${edge * 3} ${edge * 2}`, dotted: `${edge} ${edge}` }[kind] ?? "none";
    return stroke === "none" ? undefined : { stroke, "stroke-width": edge, "stroke-dasharray": dashes };
  }

  /**
   * @param {CSSStyleDeclaration} style
   * @param {Box} box
   * @param {Element} parent
   */
  #clipped(style, box, parent) {
    const id = `clip${this.#clips++}`;
    parent.appendChild(shape("clipPath", { id })).append(shape("rect", { ...box, rx: radius(style, box) }));
    return parent.appendChild(shape("g", { "clip-path": `url(#${id})` }));
  }

  /**
   * A card's edge, a record's dot, and the mark of a gap.
   * @param {Element} element
   * @param {string} name
   * @param {Box} owner
   * @param {Element} parent
   */
  #pseudo(element, name, owner, parent) {
    const style = getComputedStyle(element, name);
    const [left, top, width, height] = [style.left, style.top, style.width, style.height].map(parseFloat);
    if (style.content !== '""' || style.position !== "absolute") return;
    const [x, y] = [owner.x + element.clientLeft + left, owner.y + element.clientTop + top];
    this.#paint(style, { x, y, width, height }, parent);
  }

  /**
   * One <text> for each line that the browser has broken it into.
   * @param {Text} node
   * @param {CSSStyleDeclaration} style
   * @param {Element} parent
   */
  #text(node, style, parent) {
    const range = new Range();
    /** @type {{text: string, box: Box}[]} */
    const lines = [];
    for (const { 0: letter, index } of node.data.matchAll(/\S/gu)) {
      range.setStart(node, index);
      range.setEnd(node, index + letter.length);
      const box = this.box(range.getBoundingClientRect());
      const line = lines.at(-1);
      if (line && Math.abs(box.y - line.box.y) < box.height / 2) {
        line.text += /\s/.test(node.data[index - 1]) ? ` ${letter}` : letter;
        line.box.width = box.x + box.width - line.box.x;
      } else {
        lines.push({ text: letter, box });
      }
    }
    for (const { text, box } of lines) {
      const line = parent.appendChild(this.#line(text, style, box));
      // The reader's fonts are not ours.
      line.setAttribute("textLength", `${round(box.width)}`);
      line.setAttribute("lengthAdjust", "spacingAndGlyphs");
    }
  }

  /**
   * @param {string} text
   * @param {CSSStyleDeclaration} style
   * @param {Box} box
   */
  #line(text, style, box) {
    const size = parseFloat(style.fontSize);
    const line = shape("text", {
      x: box.x,
      y: box.y + box.height / 2 + size * 0.36,
      fill: this.colour(style.color),
      "font-size": size,
    });
    if (Number(style.fontWeight) > 500) line.setAttribute("font-weight", "bold");
    if (style.fontFamily.includes("monospace")) line.setAttribute("font-family", style.fontFamily);
    if (style.textDecorationLine === "line-through") line.setAttribute("text-decoration", "line-through");
    // XML has no way to write these.
    line.textContent = text.replace(/[\p{Cc}\p{Cs}\uFFFE\uFFFF]/gu, "\uFFFD");
    return line;
  }

  /**
   * An icon, or the arrows.
   * @param {SVGSVGElement} svg
   * @param {Box} box
   */
  #drawing(svg, box) {
    const viewBox = svg.getAttribute("viewBox") ?? `0 0 ${round(box.width)} ${round(box.height)}`;
    const copy = shape("svg", { ...box, viewBox, overflow: "visible" });
    for (const part of svg.querySelectorAll(":not(g)")) {
      const style = getComputedStyle(part);
      const clone = copy.appendChild(/** @type {Element} */ (part.cloneNode()));
      for (const name of ["fill", "stroke"]) {
        const paint = style.getPropertyValue(name);
        clone.setAttribute(name, paint === "none" ? paint : this.colour(paint));
      }
      for (const name of SHAPE_STYLES) clone.setAttribute(name, style.getPropertyValue(name));
    }
    return copy;
  }
}

/**
 * The box that `part` would take if nothing in it had to scroll.
 * @param {Element} part
 * @returns {Box}
 */
function wholeOf(part) {
  const { x, y, width, height } = part.getBoundingClientRect();
  const scroller = part.matches(SCROLLERS) ? part : part.querySelector(SCROLLERS);
  if (!scroller) return { x, y, width, height };
  scroller.scrollTo(0, 0);
  const zoom = width / part.clientWidth;
  return { x, y, width, height: height + (scroller.scrollHeight - scroller.clientHeight) * zoom };
}

/**
 * @param {CSSStyleDeclaration} style
 * @param {Box} box
 */
function radius(style, { width, height }) {
  return Math.min(parseFloat(style.borderTopLeftRadius), width / 2, height / 2);
}

/** @param {number} length */
function round(length) {
  return Math.round(length * 10) / 10;
}

/**
 * @param {string} tag
 * @param {Record<string, string | number | undefined>} attributes
 */
function shape(tag, attributes) {
  const element = document.createElementNS(SVG, tag);
  for (const [name, value] of Object.entries(attributes))
    element.setAttribute(name, `${typeof value === "number" ? round(value) : value}`);
  return element;
}
