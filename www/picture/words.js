// Text, in the lines that the browser has broken it into.
import { isVisible, lengthOf } from "./css.js";
import { rectangle } from "./marks.js";

/** @import {Box, Mark} from "./marks.js" */
/** @typedef {{text: string, box: Box}} Line */

/** Each in em, downwards from the middle of a line. */
const BASELINE = 0.36;
const RULES = { underline: 0.52, "line-through": 0.05 };

/**
 * In the window's pixels.
 * @param {Text} node
 * @param {number} edge Where an ellipsis takes the place of the rest.
 * @returns {Line[]}
 */
export function linesOf(node, edge = Infinity) {
  const range = new Range();
  range.setStart(node, node.data.search(/\S|$/));
  range.setEnd(node, Math.max(node.data.trimEnd().length, range.startOffset));
  if (range.collapsed) return [];
  const boxes = range.getClientRects();
  if (boxes.length === 1 && boxes[0].right <= edge) {
    return [{ text: node.data.trim().replace(/\s+/g, " "), box: boxes[0] }];
  }
  /** @type {Line[]} */
  const lines = [];
  for (const { 0: letter, index } of node.data.matchAll(/\S/gu)) {
    range.setStart(node, index);
    range.setEnd(node, index + letter.length);
    const { x, y, width, height } = range.getBoundingClientRect();
    const isCut = x + width + height * 0.75 > edge;
    const [line, shown, right] = [lines.at(-1), isCut ? "…" : letter, x + (isCut ? height * 0.7 : width)];
    if (line && Math.abs(y - line.box.y) < height / 2) {
      line.text += /\s/.test(node.data[index - 1]) ? ` ${shown}` : shown;
      line.box.width = right - line.box.x;
    } else {
      lines.push({ text: shown, box: { x, y, width: right - x, height } });
    }
    if (isCut) break;
  }
  return lines;
}

/**
 * @param {Line} line In the picture's pixels.
 * @param {CSSStyleDeclaration} style
 * @param {{scale: number, decorations: string}} from What the boxes around it do to it.
 * @returns {Mark[]}
 */
export function traceLine({ text, box }, style, { scale, decorations }) {
  const { color: colour, fontFamily: family, fontWeight: weight } = style;
  if (!isVisible(colour) || box.width <= 0) return [];
  const size = lengthOf(style.fontSize) * scale;
  const [{ x, width }, middle] = [box, box.y + box.height / 2];
  /** @type {Mark[]} */
  const marks = [
    {
      kind: "words",
      text: style.textTransform === "uppercase" ? text.toUpperCase() : text,
      x,
      y: middle + size * BASELINE,
      width,
      colour,
      font: { family, size, weight, style: style.fontStyle },
    },
  ];
  for (const [rule, drop] of Object.entries(RULES)) {
    if (!decorations.includes(rule)) continue;
    const height = Math.max(size / 12, 1);
    const path = rectangle({ x, y: middle + size * drop - height / 2, width, height });
    marks.push({ kind: "shape", path, matrix: new DOMMatrix(), fill: colour });
  }
  return marks;
}
