// An HTML box as shapes: its shadows, background, borders and outline, and what clips it.
import { callOf, isVisible, lengthOf, split } from "./css.js";
import { gradientOf } from "./gradients.js";
import { clipped, data, ellipse, outside, polygon, rectangle } from "./marks.js";

/** @import {Mark, Outline} from "./marks.js" */
/** @typedef {{width: number, kind: string, colour: string}} Line */

const SIDES = ["top", "right", "bottom", "left"];
const CORNERS = ["top-left", "top-right", "bottom-right", "bottom-left"];

export class StyledBox {
  /**
   * @param {CSSStyleDeclaration} style
   * @param {{width: number, height: number}} size Of its border box, before any transform.
   * @param {DOMMatrixReadOnly} matrix Takes the top left corner of that box to its place in the picture.
   */
  constructor(style, { width, height }, matrix) {
    this.style = style;
    this.width = width;
    this.height = height;
    this.matrix = matrix;
  }

  /** What is under its contents. */
  marks() {
    if (this.style.visibility !== "visible" || this.width * this.height <= 0) return [];
    return [...this.#shadows(false), ...this.#background(), ...this.#shadows(true), ...this.#borders()];
  }

  /** What is over its contents. */
  outline() {
    const { outlineStyle: kind, outlineColor: colour, outlineWidth, outlineOffset } = this.style;
    if (kind === "none" || this.style.visibility !== "visible") return [];
    const width = lengthOf(outlineWidth);
    return this.#ring({ width, kind, colour }, -lengthOf(outlineOffset) - width);
  }

  /** Where `overflow` cuts its contents off. */
  insideBorders() {
    return this.#inset(SIDES.map((side) => this.#border(side).width));
  }

  /**
   * Its `clip-path`, if it has one.
   * @returns {Outline[]}
   */
  clips() {
    const { width, height, matrix } = this;
    const { name, parts } = callOf(this.style.clipPath);
    const lengths = parts.map((part) => split(part, " "));
    if (name === "polygon") {
      return [{ path: polygon(lengths.map(([x, y]) => [lengthOf(x, width), lengthOf(y, height)])), matrix }];
    }
    if (name === "circle") {
      const radius = lengthOf(lengths[0][0], Math.hypot(width, height) / Math.SQRT2);
      const box = { x: width / 2 - radius, y: height / 2 - radius, width: 2 * radius, height: 2 * radius };
      return [{ path: ellipse(box), matrix }];
    }
    if (name !== "inset") return [];
    const [top, right = top, bottom = top, left = right] = split(parts[0].split(" round ")[0], " ");
    return [this.#inset([top, right, bottom, left].map((it, side) => lengthOf(it, side % 2 ? width : height)))];
  }

  /**
   * Its rounded edge, moved inwards on each side.
   * @param {number[]} insets Clockwise from the top, or one for all.
   * @returns {Outline}
   */
  #inset([top, right = top, bottom = top, left = top]) {
    const [width, height] = [this.width - left - right, this.height - top - bottom].map((it) => Math.max(it, 0));
    const corners = this.#corners().map(([across, down], corner) => [
      across && Math.max(across - [left, right, right, left][corner], 0),
      down && Math.max(down - [top, top, bottom, bottom][corner], 0),
    ]);
    return { path: rectangle({ x: left, y: top, width, height }, corners), matrix: this.matrix };
  }

  /** Radii that would overlap all shrink alike, as in CSS. */
  #corners() {
    const { style, width, height } = this;
    const radii = CORNERS.map((corner) => {
      const [across, down = across] = split(style.getPropertyValue(`border-${corner}-radius`), " ");
      return [lengthOf(across, width), lengthOf(down, height)];
    });
    const [[ax, ay], [bx, by], [cx, cy], [dx, dy]] = radii;
    const fit = Math.min(1, width / Math.max(ax + bx, dx + cx), height / Math.max(ay + dy, by + cy));
    return radii.map((corner) => corner.map((radius) => radius * fit || 0));
  }

  /** @returns {Mark[]} */
  #background() {
    const { backgroundColor, backgroundImage } = this.style;
    const gradients = split(backgroundImage, ",").flatMap((layer) => gradientOf(layer, this) ?? []);
    const fills = [...(isVisible(backgroundColor) ? [backgroundColor] : []), ...gradients.reverse()];
    return fills.map((fill) => ({ kind: "shape", ...this.#inset([0]), fill }));
  }

  /**
   * A blurred shadow is drawn sharp, and paler.
   * @param {boolean} areInset
   */
  #shadows(areInset) {
    if (this.style.boxShadow === "none") return [];
    const shadows = split(this.style.boxShadow, ",").map((shadow) => split(shadow, " "));
    return shadows.reverse().flatMap(([fill, ...rest]) => {
      if (rest.includes("inset") !== areInset || !isVisible(fill)) return [];
      const [x, y, blur, spread] = rest.map((it) => lengthOf(it));
      const borders = SIDES.map((side) => (areInset ? this.#border(side).width : 0));
      const reach = (spread + Math.min(blur / 4, 1)) * (areInset ? 1 : -1);
      const edge = this.#inset([y, -x, -y, x].map((shift, side) => borders[side] + reach + shift));
      /** @type {Mark} */
      const shape = { kind: "shape", ...(areInset ? outside(edge) : edge), fill };
      const clip = areInset ? this.insideBorders() : outside(this.#inset([0]));
      return [/** @type {Mark} */ ({ kind: "group", clip, opacity: blur ? 0.5 : 1, marks: [shape] })];
    });
  }

  /** @returns {Mark[]} */
  #borders() {
    const borders = SIDES.map((side) => this.#border(side));
    if (new Set(borders.map((border) => JSON.stringify(border))).size === 1) return this.#ring(borders[0], 0);
    return borders.flatMap((border, side) => {
      if (!border.width || !isVisible(border.colour)) return [];
      const clips = [this.#share(side, borders), outside(this.insideBorders())];
      return border.kind === "solid"
        ? clipped(clips, [{ kind: "shape", ...this.#inset([0]), fill: border.colour }])
        : [this.#brokenSide(side, border)];
    });
  }

  /**
   * @param {string} side
   * @returns {Line}
   */
  #border(side) {
    const read = (/** @type {string} */ part) => this.style.getPropertyValue(`border-${side}-${part}`);
    const kind = read("style");
    if (kind === "none") return { width: 0, kind, colour: "none" };
    return { width: lengthOf(read("width")), kind, colour: read("color") };
  }

  /**
   * The part of the box that belongs to one side's border. Borders meet on their corner's diagonal.
   * @param {number} side
   * @param {Line[]} borders
   * @returns {Outline}
   */
  #share(side, borders) {
    const { width, height, matrix } = this;
    const [top, right, bottom, left] = borders.map((border) => border.width);
    const reach = Math.min(width / (left + right), height / (top + bottom));
    const diagonals = [
      [0, 0, left, top],
      [width, 0, -right, top],
      [width, height, -right, -bottom],
      [0, height, left, -bottom],
    ];
    const [start, end] = [side, (side + 1) % 4].map((corner) => {
      const [x, y, dx, dy] = diagonals[corner];
      return { outer: [x, y], inner: [x + dx * reach, y + dy * reach] };
    });
    return { path: polygon([start.outer, end.outer, end.inner, start.inner]), matrix };
  }

  /**
   * @param {number} side
   * @param {Line} line
   * @returns {Mark}
   */
  #brokenSide(side, line) {
    const { width, height, matrix } = this;
    const at = [line.width / 2, width - line.width / 2, height - line.width / 2, line.width / 2][side];
    const path = side % 2 ? data`M${at} 0V${height}` : data`M0 ${at}H${width}`;
    return { kind: "shape", path, matrix, stroke: strokeOf(line) };
  }

  /**
   * A line all the way round, whose outer edge is `inset` inside the box's.
   * @param {Line} line
   * @param {number} inset
   * @returns {Mark[]}
   */
  #ring(line, inset) {
    if (!line.width || !isVisible(line.colour)) return [];
    if (line.kind !== "double") {
      return [{ kind: "shape", ...this.#inset([inset + line.width / 2]), stroke: strokeOf(line) }];
    }
    const third = { ...line, kind: "solid", width: line.width / 3 };
    return [...this.#ring(third, inset), ...this.#ring(third, inset + 2 * third.width)];
  }
}

/** @param {Line} line */
function strokeOf({ width, kind, colour }) {
  return { colour, width, dashes: { dashed: [width * 3, width * 2], dotted: [width, width] }[kind] };
}
