// Writes a picture as an SVG file.
import { colourOf } from "./css.js";
import { round } from "./marks.js";

/** @import {Gradient, Mark, Outline, Picture, Stroke, Words} from "./marks.js" */
/** @typedef {Record<string, string | number | undefined>} Attributes */

const SVG = "http://www.w3.org/2000/svg";

/** @param {Picture} picture */
export function asSVG({ width, height, ground, marks }) {
  const svg = make("svg", { role: "img", width, height, viewBox: `0 0 ${width} ${height}` });
  const writer = new Writer(svg);
  svg.append(make("rect", { width, height, ...ink("fill", ground) }), ...marks.flatMap((it) => writer.write(it)));
  return new XMLSerializer().serializeToString(svg);
}

class Writer {
  #svg;
  #definitions;

  /** @param {Element} svg */
  constructor(svg) {
    this.#svg = svg;
    this.#definitions = svg.appendChild(make("defs", {}));
  }

  /**
   * @param {Mark} mark
   * @returns {Element[]}
   */
  write(mark) {
    // Requests in flight are painted on a canvas, which has no shapes to trace.
    if (mark.kind === "bitmap") return [];
    if (mark.kind === "words") return [this.#words(mark)];
    if (mark.kind === "shape") {
      const fill = typeof mark.fill === "object" ? { fill: this.#gradient(mark.fill) } : ink("fill", mark.fill);
      return [make("path", { ...placed(mark, "fill-rule"), ...fill, ...(mark.stroke && stroked(mark.stroke)) })];
    }
    const children = mark.marks.flatMap((it) => this.write(it));
    if (children.length === 0) return [];
    const clip = mark.clip && this.#define("clipPath", {}, [make("path", placed(mark.clip, "clip-rule"))]);
    return [make("g", { opacity: unless(1, mark.opacity), "clip-path": clip }, children)];
  }

  /** @param {Words} words */
  #words({ text, x, y, width, colour, font }) {
    // Nearly all text is in one family, which is said once.
    if (!this.#svg.hasAttribute("font-family")) this.#svg.setAttribute("font-family", font.family);
    const attributes = {
      x,
      y,
      ...ink("fill", colour),
      "font-family": unless(this.#svg.getAttribute("font-family"), font.family),
      "font-size": font.size,
      "font-weight": unless("400", font.weight),
      "font-style": unless("normal", font.style),
      // The reader's fonts are not ours.
      textLength: width,
      lengthAdjust: "spacingAndGlyphs",
    };
    // XML has no way to write these.
    return make("text", attributes, [text.replace(/[\p{Cc}\p{Cs}\uFFFE\uFFFF]/gu, "\uFFFD")]);
  }

  /** @param {Gradient} gradient */
  #gradient({ stops, ...ends }) {
    const written = stops.map(({ at, colour }) => {
      const { hex, alpha } = colourOf(colour);
      return make("stop", { offset: at.toFixed(4), "stop-color": hex, "stop-opacity": unless(1, alpha) });
    });
    return this.#define("linearGradient", { gradientUnits: "userSpaceOnUse", ...ends }, written);
  }

  /**
   * Returns how to refer to it.
   * @param {string} tag
   * @param {Attributes} attributes
   * @param {Element[]} children
   */
  #define(tag, attributes, children) {
    const id = `d${this.#definitions.childElementCount}`;
    this.#definitions.append(make(tag, { id, ...attributes }, children));
    return `url(#${id})`;
  }
}

/**
 * @param {Outline} outline
 * @param {string} rule The attribute that says what is inside it.
 */
function placed({ path, matrix: { a, b, c, d, e, f }, isEvenOdd }, rule) {
  const [turn, shift] = [[a, b, c, d].map((it) => +it.toFixed(4)).join(" "), `${round(e)} ${round(f)}`];
  const transform = turn === "1 0 0 1" ? `translate(${shift})` : `matrix(${turn} ${shift})`;
  return { d: path, transform: unless("translate(0 0)", transform), [rule]: isEvenOdd ? "evenodd" : undefined };
}

/** @param {Stroke} stroke */
function stroked({ colour, width, dashes, dashOffset, cap, join }) {
  return {
    ...ink("stroke", colour),
    "stroke-width": width,
    "stroke-dasharray": dashes?.map(round).join(" "),
    "stroke-dashoffset": unless(0, dashOffset),
    "stroke-linecap": unless("butt", cap),
    "stroke-linejoin": unless("miter", join),
  };
}

/**
 * @param {"fill" | "stroke"} name
 * @param {string | undefined} colour
 */
function ink(name, colour = "transparent") {
  const { hex, alpha } = colourOf(colour);
  return alpha ? { [name]: hex, [`${name}-opacity`]: unless(1, alpha) } : { [name]: "none" };
}

/**
 * Leaves out an attribute that would say nothing.
 * @template T
 * @param {unknown} usual
 * @param {T} value
 */
function unless(usual, value) {
  return value === usual ? undefined : value;
}

/**
 * @param {string} tag
 * @param {Attributes} attributes
 * @param {(Element | string)[]} children
 */
function make(tag, attributes, children = []) {
  const element = document.createElementNS(SVG, tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (value !== undefined) element.setAttribute(name, `${typeof value === "number" ? round(value) : value}`);
  }
  element.append(...children);
  return element;
}
