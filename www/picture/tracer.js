// Walks a part of the page, and notes what the browser has drawn, in the order in which it draws.
import { StyledBox } from "./boxes.js";
import { lengthOf, split, transformOf } from "./css.js";
import { traceDrawing } from "./drawings.js";
import { clipped } from "./marks.js";
import { linesOf, traceLine } from "./words.js";

/** @import {Box, Mark, Outline} from "./marks.js" */

/** Nobody can press anything in a picture. A question's choices are part of the question, and a link of its sentence. */
const LEFT_OUT = [
  ".button:not(.narration-choice, p > *)",
  ".unseen",
  ".refusal",
  ".narration-steps",
  ".narration-room",
  ".presenter-toast",
  ".presenter-commentary:empty",
].join();

/**
 * What the boxes around an element do to it.
 * @typedef {object} Around
 * @property {DOMMatrixReadOnly} turn Their rotation and scale.
 * @property {string} decorations Such as `underline`.
 * @property {number} edge Where an ellipsis ends its text, in the window's pixels.
 * @property {{order: number, marks: Mark[]}[]} raised What their stacking context draws apart from the rest.
 * @property {Outline[]} clips Those since that context began.
 */

export class Tracer {
  #zoom;
  #toPicture;
  #uncut;

  /**
   * @param {{x: number, y: number}} origin Where the picture's top left corner is in the window.
   * @param {number} zoom How many of the window's pixels make one of the picture's.
   * @param {string} uncut Selects what is drawn with all that overflows it.
   */
  constructor(origin, zoom = 1, uncut = ":not(*)") {
    this.#zoom = zoom;
    this.#toPicture = new DOMMatrix().scaleSelf(1 / zoom).translateSelf(-origin.x, -origin.y);
    this.#uncut = uncut;
  }

  /** @param {Element} element */
  trace(element) {
    /** @type {Around} */
    const around = { turn: new DOMMatrix(), decorations: "", edge: Infinity, raised: [], clips: [] };
    return stacked(this.#element(element, around), around.raised);
  }

  /**
   * @param {Element} element
   * @param {Around} around
   * @returns {Mark[]}
   */
  #element(element, around) {
    const style = getComputedStyle(element);
    if (style.display === "none" || style.opacity === "0" || element.matches(LEFT_OUT)) return [];
    if (style.display === "contents") return this.#children(element, style, around);
    const isTransformed = [style.transform, style.translate, style.rotate, style.scale].some((it) => it !== "none");
    const turn = isTransformed ? around.turn.multiply(transformOf(style, { width: 0, height: 0 })) : around.turn;
    const isContext = isTransformed || style.zIndex !== "auto" || style.opacity !== "1" || style.clipPath !== "none";
    const { raised, clips } = isContext ? { raised: [], clips: [] } : around;
    // Its place among what is raised comes before those of the boxes inside it.
    const layer = isContext || style.position !== "static" ? raise(style, around) : undefined;

    const boxes = this.#boxesOf(element, style, turn);
    if (boxes.length === 0) return [];
    const cuts = style.overflowX !== "visible" && !element.matches(this.#uncut) ? [boxes[0].insideBorders()] : [];
    // A dotted line says that a word can be pointed at, which it cannot in a picture.
    const decorations = around.decorations + (style.textDecorationStyle === "solid" ? style.textDecorationLine : "");
    const edge = ellipsisAt(element, style) ?? around.edge;
    const inside = { turn, decorations, edge, raised, clips: [...clips, ...cuts] };
    const contents = this.#contents(element, boxes[0], inside);
    // A drawing has already seen to its own opacity.
    const opacity = element instanceof SVGSVGElement ? 1 : Number(style.opacity);
    const marks = [
      ...boxes.flatMap((box) => box.marks()),
      ...stacked(contents.length ? clipped(cuts, contents) : [], isContext ? raised : []),
      ...(element.matches(":focus-visible") ? [] : boxes.flatMap((box) => box.outline())),
    ];
    const whole = faded(clipped(boxes[0].clips(), marks), opacity);
    if (!layer) return whole;
    if (whole.length) layer.marks = clipped(around.clips, whole);
    return [];
  }

  /**
   * One, or one for each line of an inline element.
   * @param {Element} element
   * @param {CSSStyleDeclaration} style
   * @param {DOMMatrixReadOnly} turn
   */
  #boxesOf(element, style, { a, b, c, d }) {
    if (a * d === b * c) return [];
    return [...element.getClientRects()].map((rect) => {
      const { x, y, width, height } = this.#place(rect);
      // The window knows only the upright box around one that is turned, but they share a centre.
      const size =
        b || c
          ? { width: lengthOf(style.width), height: lengthOf(style.height) }
          : { width: width / Math.abs(a), height: height / Math.abs(d) };
      const centred = new DOMMatrix([a, b, c, d, x + width / 2, y + height / 2]);
      return new StyledBox(style, size, centred.translateSelf(-size.width / 2, -size.height / 2));
    });
  }

  /**
   * @param {Element} element
   * @param {StyledBox} box
   * @param {Around} inside
   * @returns {Mark[]}
   */
  #contents(element, box, inside) {
    if (element instanceof SVGSVGElement) return traceDrawing(element, this.#toPicture);
    if (element instanceof HTMLCanvasElement) {
      return [{ kind: "bitmap", canvas: element, box: this.#place(element.getBoundingClientRect()) }];
    }
    return [
      ...pseudo(element, "::before", box, inside),
      ...this.#children(element, box.style, inside),
      ...pseudo(element, "::after", box, inside),
    ];
  }

  /**
   * @param {Element} element
   * @param {CSSStyleDeclaration} style
   * @param {Around} inside
   * @returns {Mark[]}
   */
  #children(element, style, inside) {
    return [...element.childNodes].flatMap((child) => {
      if (child instanceof Element) return this.#element(child, inside);
      if (!(child instanceof Text) || style.visibility !== "visible") return [];
      const from = { scale: Math.hypot(inside.turn.c, inside.turn.d), decorations: inside.decorations };
      const lines = linesOf(child, inside.edge);
      return lines.flatMap(({ text, box }) => traceLine({ text, box: this.#place(box) }, style, from));
    });
  }

  /**
   * From the window's pixels to the picture's.
   * @param {Box} box
   * @returns {Box}
   */
  #place({ x, y, width, height }) {
    const [{ e, f }, zoom] = [this.#toPicture, this.#zoom];
    return { x: x / zoom + e, y: y / zoom + f, width: width / zoom, height: height / zoom };
  }
}

/**
 * A card's edge, a record's dot, and the like. A pseudo-element cannot be measured, so it is drawn
 * only if it is positioned in its owner, where its style says where it is.
 * @param {Element} element
 * @param {string} name
 * @param {StyledBox} owner
 * @param {Around} around
 * @returns {Mark[]}
 */
function pseudo(element, name, owner, around) {
  const style = getComputedStyle(element, name);
  if (style.content === "none" || style.position !== "absolute" || style.display === "none") return [];
  const size = { width: lengthOf(style.width), height: lengthOf(style.height) };
  const x = element.clientLeft + lengthOf(style.left) + lengthOf(style.marginLeft);
  const y = element.clientTop + lengthOf(style.top) + lengthOf(style.marginTop);
  const [pivotX, pivotY] = split(style.transformOrigin, " ").map((it) => lengthOf(it));
  const matrix = owner.matrix
    .translate(x + pivotX, y + pivotY)
    .multiplySelf(transformOf(style, size))
    .translateSelf(-pivotX, -pivotY);
  const box = new StyledBox(style, size, matrix);
  const marks = faded(clipped(box.clips(), [...box.marks(), ...box.outline()]), Number(style.opacity));
  if (marks.length) raise(style, around).marks = clipped(around.clips, marks);
  return [];
}

/**
 * Keeps a place among what the stacking context draws apart from the rest.
 * @param {CSSStyleDeclaration} style
 * @param {Around} around
 */
function raise(style, around) {
  const layer = { order: Number(style.zIndex) || 0, marks: /** @type {Mark[]} */ ([]) };
  around.raised.push(layer);
  return layer;
}

/**
 * @param {Mark[]} inFlow
 * @param {Around["raised"]} raised
 */
function stacked(inFlow, raised) {
  // What has a negative z-index is under the flow, and all else over it.
  const layers = [{ order: -0.5, marks: inFlow }, ...raised];
  return layers.sort((a, b) => a.order - b.order).flatMap((layer) => layer.marks);
}

/**
 * @param {Mark[]} marks
 * @param {number} opacity
 * @returns {Mark[]}
 */
function faded(marks, opacity) {
  return opacity === 1 ? marks : [{ kind: "group", opacity, marks }];
}

/**
 * @param {Element} element
 * @param {CSSStyleDeclaration} style
 */
function ellipsisAt(element, style) {
  const isCut = style.textOverflow === "ellipsis" && element.scrollWidth > element.clientWidth;
  return isCut ? element.getBoundingClientRect().right - lengthOf(style.paddingRight) : undefined;
}
