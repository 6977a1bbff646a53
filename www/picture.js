// The stage as a picture. It is traced from the page's own layout into plain SVG shapes and text,
// so it looks the same and opens in slide tools and READMEs, which draw no HTML.

const SVG = "http://www.w3.org/2000/svg";
const PARTS = [".toolbar", ".app > :is(.stage, .compared)", ".narrated .narration", ".caption[data-tone=plain]"];
const LEFT_OUT = "canvas, .buttons, .icon-only, .why, .head > button, .refusal";
const ICON_STYLES = ["fill", "stroke", "stroke-width", "stroke-linecap", "stroke-linejoin"];
const MARGIN = 12;
const PNG_SCALE = 2;

/** @typedef {{x: number, y: number, width: number, height: number}} Box */

/** @param {HTMLElement} root */
export function stageAsSVG(root) {
  for (const animation of root.getAnimations({ subtree: true })) animation.finish();
  const style = getComputedStyle(root);
  const svg = shape("svg", { role: "img", "font-family": style.fontFamily });
  const tracer = new Tracer(root);
  let [width, height] = [0, MARGIN];
  for (const part of PARTS.map((selector) => root.querySelector(selector))) {
    if (!part?.checkVisibility()) continue;
    const box = tracer.box(part.getBoundingClientRect());
    const group = shape("g", { transform: `translate(${round(MARGIN - box.x)} ${round(height - box.y)})` });
    tracer.trace(part, group);
    group.append(...tracer.raised.splice(0));
    svg.append(group);
    width = Math.max(width, Math.ceil(box.width) + 2 * MARGIN);
    height += Math.ceil(box.height) + MARGIN;
  }
  svg.prepend(shape("rect", { width, height, fill: tracer.colour(style.backgroundColor) }));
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
  /** @type {Element[]} What has a z-index, to be drawn last. */
  raised = [];
  #clips = 0;
  #pen = /** @type {OffscreenCanvasRenderingContext2D} */ (
    new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true })
  );

  /** @param {HTMLElement} root */
  constructor(root) {
    this.origin = root.getBoundingClientRect();
    /** A slide deck scales its slides. */
    this.zoom = this.origin.width / root.offsetWidth;
    const swatch = root.appendChild(document.createElement("i"));
    swatch.style.color = "var(--well)";
    this.stillColour = this.colour(getComputedStyle(swatch).color);
    swatch.remove();
  }

  /**
   * @param {DOMRect} rect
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
    if (element instanceof SVGSVGElement) return parent.append(this.#icon(element, box));
    const isRaised = style.zIndex !== "auto";
    const outer =
      style.opacity === "1" && !isRaised ? parent : parent.appendChild(shape("g", { opacity: style.opacity }));
    if (isRaised) this.raised.push(outer);
    this.#paint(style, box, outer);
    const inner = style.overflowX === "visible" ? outer : this.#clipped(style, box, outer);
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
    const fill = style.backgroundImage === "none" ? this.colour(style.backgroundColor) : this.stillColour;
    const edge = parseFloat(style.borderLeftWidth);
    const stroke = edge ? this.colour(style.borderLeftColor) : "none";
    if (fill !== "none" || stroke !== "none") {
      const inset = { x: box.x + edge / 2, y: box.y + edge / 2, width: box.width - edge, height: box.height - edge };
      const dashes = style.borderLeftStyle === "solid" ? "none" : `${edge * 3} ${edge * 2}`;
      const outline = stroke === "none" ? {} : { stroke, "stroke-width": edge, "stroke-dasharray": dashes };
      parent.append(shape("rect", { ...inset, rx: radius(style, box), fill, ...outline }));
    }
    // The grid's lines are inset shadows.
    for (const [, colour, dx, dy] of style.boxShadow.matchAll(/(\w+\([^)]*\)) (-?\d+)px (-?\d+)px 0px 0px inset/g)) {
      const line = dx !== "0" ? { width: 1 } : { y: dy === "-1" ? box.y + box.height - 1 : box.y, height: 1 };
      parent.append(shape("rect", { ...box, ...line, fill: this.colour(colour) }));
    }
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
   * The high watermark's line, a record's dot, and the break in an axis.
   * @param {Element} element
   * @param {string} name
   * @param {Box} owner
   * @param {Element} parent
   */
  #pseudo(element, name, owner, parent) {
    const style = getComputedStyle(element, name);
    const [left, top, width, height] = [style.left, style.top, style.width, style.height].map(parseFloat);
    if (!style.content.startsWith('"') || !width) return;
    if (style.position === "absolute") {
      const [x, y] = [owner.x + element.clientLeft + left, owner.y + element.clientTop + top];
      this.#paint(style, { x, y, width, height }, parent);
    } else if (style.content !== '""') {
      const text = this.#line(style.content.slice(1, -1), style, { ...owner, x: owner.x + owner.width - width / 2 });
      text.setAttribute("text-anchor", "middle");
      parent.append(text);
    }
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
   * @param {SVGSVGElement} icon
   * @param {Box} box
   */
  #icon(icon, box) {
    const copy = shape("svg", { ...box, viewBox: icon.getAttribute("viewBox") ?? "" });
    for (const part of icon.children) {
      const style = getComputedStyle(part);
      const clone = copy.appendChild(/** @type {Element} */ (part.cloneNode()));
      for (const name of ICON_STYLES) clone.setAttribute(name, style.getPropertyValue(name));
    }
    return copy;
  }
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
