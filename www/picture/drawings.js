// Inline SVG, such as icons and arrows, with its styles and transforms worked out.
import { isVisible, lengthOf, split } from "./css.js";
import { clipped, data, ellipse, outside, rectangle } from "./marks.js";

/** @import {Mark, Outline, Stroke} from "./marks.js" */

/**
 * @param {Element} element An `<svg>`, or a part of one.
 * @param {DOMMatrixReadOnly} toPicture From the window's pixels.
 * @returns {Mark[]}
 */
export function traceDrawing(element, toPicture) {
  const style = getComputedStyle(element);
  if (!(element instanceof SVGGraphicsElement) || element.matches("defs") || style.display === "none") return [];
  const matrix = toPicture.multiply(element.getScreenCTM() ?? undefined);
  const marks =
    element instanceof SVGGeometryElement
      ? clipped(holesIn(element, matrix), shapeOf(element, style, matrix))
      : [...element.children].flatMap((child) => traceDrawing(child, toPicture));
  const opacity = Number(style.opacity);
  return opacity === 1 ? marks : opacity === 0 ? [] : [{ kind: "group", opacity, marks }];
}

/**
 * @param {SVGGeometryElement} element
 * @param {CSSStyleDeclaration} style
 * @param {DOMMatrixReadOnly} matrix
 * @returns {Mark[]}
 */
function shapeOf(element, style, matrix) {
  const path = pathOf(element, style);
  if (style.visibility !== "visible" || !path) return [];
  const fill = isVisible(style.fill) ? faded(style.fill, style.fillOpacity) : undefined;
  // Such a stroke is as wide however its drawing is stretched, so the path is stretched without it.
  if (style.vectorEffect === "non-scaling-stroke") {
    const stroke = strokeOf(element, style, Math.sqrt(Math.abs(matrix.a * matrix.d - matrix.b * matrix.c)));
    return [{ kind: "shape", path, matrix, fill, stroke }];
  }
  return [
    { kind: "shape", path, matrix, isEvenOdd: style.fillRule === "evenodd", fill, stroke: strokeOf(element, style) },
  ];
}

/**
 * @param {SVGGeometryElement} element
 * @param {CSSStyleDeclaration} style
 */
function pathOf(element, style) {
  if (element instanceof SVGPathElement) {
    // The style has it partway through a transition.
    return /"(.*)"/.exec(style.getPropertyValue("d"))?.[1] ?? element.getAttribute("d");
  }
  if (element instanceof SVGLineElement) {
    const [x1, y1, x2, y2] = [element.x1, element.y1, element.x2, element.y2].map((it) => it.baseVal.value);
    return data`M${x1} ${y1}L${x2} ${y2}`;
  }
  if (element.matches("polygon, polyline")) {
    return `M${element.getAttribute("points")}${element.matches("polygon") ? "Z" : ""}`;
  }
  const box = element.getBBox();
  if (!(element instanceof SVGRectElement)) return ellipse(box);
  const radius = lengthOf(style.getPropertyValue("rx"), box.width) || element.rx.baseVal.value;
  return rectangle(box, Array(4).fill([Math.min(radius, box.width / 2), Math.min(radius, box.height / 2)]));
}

/**
 * @param {SVGGeometryElement} element
 * @param {CSSStyleDeclaration} style
 * @param {number} scale What its lengths are divided by.
 * @returns {Stroke | undefined}
 */
function strokeOf(element, style, scale = 1) {
  const width = lengthOf(style.strokeWidth) / scale;
  if (!isVisible(style.stroke) || !width) return undefined;
  const stated = Number(element.getAttribute("pathLength"));
  const unit = (stated ? element.getTotalLength() / stated : 1) / scale;
  const dashes = split(style.strokeDasharray, ",").map((dash) => lengthOf(dash) * unit);
  return {
    colour: faded(style.stroke, style.strokeOpacity),
    width,
    dashes: dashes.some(Boolean) ? dashes : undefined,
    dashOffset: lengthOf(style.strokeDashoffset) * unit,
    cap: style.strokeLinecap,
    join: style.strokeLinejoin,
  };
}

/**
 * A mask is taken for a sheet with holes in it, as the spotlight's is: each shape after its first.
 * @param {SVGGeometryElement} element
 * @param {DOMMatrixReadOnly} matrix
 * @returns {Outline[]}
 */
function holesIn(element, matrix) {
  const id = /#[\w-]+/.exec(element.getAttribute("mask") ?? "")?.[0];
  const shapes = id ? [...(element.ownerSVGElement?.querySelector(id)?.children ?? [])] : [];
  const holes = shapes.slice(1).filter((hole) => hole instanceof SVGRectElement);
  return holes.map((hole) => {
    const [x, y, width, height, rx] = [hole.x, hole.y, hole.width, hole.height, hole.rx].map((it) => it.baseVal.value);
    return outside({ path: rectangle({ x, y, width, height }, Array(4).fill([rx, rx])), matrix });
  });
}

/**
 * @param {string} colour
 * @param {string} opacity
 */
function faded(colour, opacity) {
  return opacity === "1" ? colour : `color-mix(in srgb, ${colour} ${Number(opacity) * 100}%, transparent)`;
}
