// CSS's linear gradients, which the stage uses for stripes and bars.
import { callOf, lengthOf, split } from "./css.js";

/** A repeating gradient is written out, and this keeps a fine one short. */
const MOST_STOPS = 1000;

/**
 * None for any other kind of image.
 * @param {string} css
 * @param {{width: number, height: number}} box
 * @returns {import("./marks.js").Gradient | undefined}
 */
export function gradientOf(css, { width, height }) {
  const { name, parts } = callOf(css);
  if (!name.endsWith("linear-gradient")) return undefined;
  const direction = /^to |deg$/.test(parts[0]) ? parts.shift() : undefined;
  const angle = angleOf(direction ?? "to bottom", width, height);
  const [across, down] = [Math.sin(angle), -Math.cos(angle)];
  const length = Math.abs(width * across) + Math.abs(height * down);
  const stops = stopsOf(parts, length);
  return {
    x1: (width - across * length) / 2,
    y1: (height - down * length) / 2,
    x2: (width + across * length) / 2,
    y2: (height + down * length) / 2,
    stops: (name.startsWith("repeating") ? repeated(stops) : stops).map(({ at, colour }) => ({
      at: Math.min(Math.max(at, 0), 1),
      colour,
    })),
  };
}

/**
 * In radians, clockwise from straight up.
 * @param {string} direction
 * @param {number} width
 * @param {number} height
 */
function angleOf(direction, width, height) {
  if (direction.endsWith("deg")) return (lengthOf(direction) * Math.PI) / 180;
  const has = (/** @type {string} */ side) => Number(direction.includes(side));
  return Math.atan2((has("right") - has("left")) * height, (has("top") - has("bottom")) * width);
}

/**
 * @param {string[]} parts
 * @param {number} length Of the gradient's line.
 */
function stopsOf(parts, length) {
  let reached = -Infinity;
  return parts.flatMap((part, index) => {
    const [colour, ...places] = split(part, " ");
    const shares = places.length ? places.map((it) => lengthOf(it, length) / length) : [index / (parts.length - 1)];
    return shares.map((share) => ({ at: (reached = Math.max(reached, share)), colour }));
  });
}

/** @param {{at: number, colour: string}[]} stops */
function repeated(stops) {
  const period = stops[stops.length - 1].at - stops[0].at;
  const all = [];
  for (let shift = 0; shift < 1 && all.length < MOST_STOPS; shift += period) {
    all.push(...stops.map(({ at, colour }) => ({ at: at + shift, colour })));
  }
  return all;
}
