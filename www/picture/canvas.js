// Paints a picture on a canvas. Its SVG cannot be drawn there in its place, because a strict content
// security policy lets no image be made from text.

/** @import {Gradient, Mark, Outline, Picture, Shape, Words} from "./marks.js" */
/** @typedef {CanvasRenderingContext2D} Pen */

/**
 * Fills the canvas.
 * @param {Picture} picture
 * @param {HTMLCanvasElement} canvas
 */
export function paint({ width, height, ground, marks }, canvas) {
  // Each picture is read back, to be encoded.
  const pen = /** @type {Pen} */ (canvas.getContext("2d", { willReadFrequently: true }));
  pen.reset();
  pen.scale(canvas.width / width, canvas.height / height);
  pen.fillStyle = ground;
  pen.fillRect(0, 0, width, height);
  marks.forEach((mark) => draw(mark, pen));
}

/**
 * @param {Mark} mark
 * @param {Pen} pen
 */
function draw(mark, pen) {
  pen.save();
  if (mark.kind === "shape") drawShape(mark, pen);
  else if (mark.kind === "words") write(mark, pen);
  else if (mark.kind === "bitmap") {
    const { canvas, box } = mark;
    if (canvas.width * canvas.height > 0) pen.drawImage(canvas, box.x, box.y, box.width, box.height);
  } else {
    if (mark.clip) clip(mark.clip, pen);
    // Each mark fades by itself, which differs from the page only where two of them overlap.
    pen.globalAlpha *= mark.opacity ?? 1;
    mark.marks.forEach((inner) => draw(inner, pen));
  }
  pen.restore();
}

/**
 * @param {Outline} outline
 * @param {Pen} pen
 */
function clip({ path, matrix, isEvenOdd }, pen) {
  const placed = new Path2D();
  placed.addPath(new Path2D(path), matrix);
  pen.clip(placed, isEvenOdd ? "evenodd" : "nonzero");
}

/**
 * @param {Shape} shape
 * @param {Pen} pen
 */
function drawShape({ path, matrix: { a, b, c, d, e, f }, isEvenOdd, fill, stroke }, pen) {
  const outline = new Path2D(path);
  pen.transform(a, b, c, d, e, f);
  if (fill) {
    pen.fillStyle = typeof fill === "string" ? fill : gradient(fill, pen);
    pen.fill(outline, isEvenOdd ? "evenodd" : "nonzero");
  }
  if (stroke) {
    const { colour, width, dashes = [], dashOffset = 0, cap = "butt", join = "miter" } = stroke;
    Object.assign(pen, { strokeStyle: colour, lineWidth: width, lineDashOffset: dashOffset });
    Object.assign(pen, { lineCap: cap, lineJoin: join });
    pen.setLineDash(dashes);
    pen.stroke(outline);
  }
}

/**
 * @param {Gradient} gradient
 * @param {Pen} pen
 */
function gradient({ x1, y1, x2, y2, stops }, pen) {
  const made = pen.createLinearGradient(x1, y1, x2, y2);
  for (const { at, colour } of stops) made.addColorStop(at, colour);
  return made;
}

/**
 * A canvas has no tabular figures, so a line is stretched to the width that it had on the page.
 * @param {Words} words
 * @param {Pen} pen
 */
function write({ text, x, y, width, colour, font }, pen) {
  pen.font = `${font.style} ${font.weight} ${font.size}px ${font.family}`;
  pen.fillStyle = colour;
  const natural = pen.measureText(text).width;
  // A narrow figure stands in the middle of its place instead.
  const stretch = text.length === 1 ? Math.min(width / natural, 1) : width / natural;
  pen.translate(x + (width - natural * stretch) / 2, y);
  pen.scale(stretch, 1);
  pen.fillText(text, 0, 0);
}
