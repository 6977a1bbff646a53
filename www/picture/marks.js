// What a picture is made of. tracer.js makes these from the page, and svg.js and canvas.js draw them.

/**
 * Lengths are in CSS pixels, and colours are any that CSS has.
 * @typedef {{width: number, height: number, ground: string, marks: Mark[]}} Picture
 * @typedef {Group | Shape | Words | Bitmap} Mark
 * @typedef {{x: number, y: number, width: number, height: number}} Box
 *
 * SVG path data, and what takes it to its place in the picture.
 * @typedef {{path: string, matrix: DOMMatrixReadOnly, isEvenOdd?: boolean}} Outline
 *
 * @typedef {{kind: "group", marks: Mark[], opacity?: number, clip?: Outline}} Group
 * @typedef {Outline & {kind: "shape", fill?: string | Gradient, stroke?: Stroke}} Shape
 * @typedef {{colour: string, width: number, dashes?: number[], dashOffset?: number, cap?: string, join?: string}} Stroke
 * @typedef {{x1: number, y1: number, x2: number, y2: number, stops: {at: number, colour: string}[]}} Gradient
 *
 * One line, from the left end of its baseline.
 * @typedef {{kind: "words", text: string, x: number, y: number, width: number, colour: string, font: Font}} Words
 * @typedef {{family: string, size: number, weight: string, style: string}} Font
 *
 * @typedef {{kind: "bitmap", canvas: HTMLCanvasElement, box: Box}} Bitmap
 */

/** Beyond the edge of any picture. */
const FAR = 20_000;

/**
 * `marks`, of which only what is inside every one of `clips` shows.
 * @param {Outline[]} clips
 * @param {Mark[]} marks
 * @returns {Mark[]}
 */
export function clipped(clips, marks) {
  return clips.reduceRight((inner, clip) => [{ kind: "group", clip, marks: inner }], marks);
}

/**
 * All that `outline` does not hold.
 * @param {Outline} outline
 * @returns {Outline}
 */
export function outside({ path, matrix }) {
  return { path: rectangle({ x: -FAR, y: -FAR, width: 2 * FAR, height: 2 * FAR }) + path, matrix, isEvenOdd: true };
}

/**
 * Path data.
 * @param {Box} box
 * @param {number[][]} corners The two radii of each, clockwise from the top left.
 */
export function rectangle({ x, y, width, height }, corners = []) {
  const [right, bottom] = [x + width, y + height];
  if (corners.flat().every((radius) => radius <= 0)) return data`M${x} ${y}H${right}V${bottom}H${x}Z`;
  const [[ax, ay], [bx, by], [cx, cy], [dx, dy]] = corners;
  return [
    data`M${x} ${y + ay}A${ax} ${ay} 0 0 1 ${x + ax} ${y}`,
    data`H${right - bx}A${bx} ${by} 0 0 1 ${right} ${y + by}`,
    data`V${bottom - cy}A${cx} ${cy} 0 0 1 ${right - cx} ${bottom}`,
    data`H${x + dx}A${dx} ${dy} 0 0 1 ${x} ${bottom - dy}Z`,
  ].join("");
}

/**
 * Path data. It starts at the right and goes clockwise, as SVG's does, which matters to its dashes.
 * @param {Box} box
 */
export function ellipse({ x, y, width, height }) {
  const [rx, ry] = [width / 2, height / 2];
  return data`M${x + width} ${y + ry}A${rx} ${ry} 0 0 1 ${x} ${y + ry}A${rx} ${ry} 0 0 1 ${x + width} ${y + ry}Z`;
}

/**
 * Path data.
 * @param {number[][]} points
 */
export function polygon(points) {
  return `M${points.map((point) => point.map(round).join(" ")).join("L")}Z`;
}

/**
 * A template whose numbers are rounded.
 * @param {TemplateStringsArray} text
 * @param {number[]} numbers
 */
export function data(text, ...numbers) {
  return String.raw(text, ...numbers.map(round));
}

/** @param {number} length */
export function round(length) {
  return Math.round(length * 100) / 100;
}
