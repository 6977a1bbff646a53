// The stage as a picture. It is traced from the page's own layout into plain shapes and text, so it
// looks the same and opens in slide tools and READMEs, which draw no HTML.
import { paint } from "./picture/canvas.js";
import { asSVG } from "./picture/svg.js";
import { Tracer } from "./picture/tracer.js";

const PARTS = [".toolbar", ".compare, [data-view]", ".narration, .caption[data-tone=plain]"];
/** What scrolls on the page is drawn in full. */
const SCROLLERS = "[data-view], .compare-runs";
const MARGIN = 12;
const PNG_SCALE = 2;

/** @param {HTMLElement} root */
export function stageAsSVG(root) {
  return asSVG(traceStage(root));
}

/**
 * Paints the stage on `canvas`, and returns the same picture as SVG.
 * @param {HTMLElement} root
 * @param {HTMLCanvasElement} canvas
 */
export function takeStill(root, canvas) {
  const picture = traceStage(root);
  Object.assign(canvas, { width: picture.width * PNG_SCALE, height: picture.height * PNG_SCALE });
  paint(picture, canvas);
  return asSVG(picture);
}

/**
 * Chromium's `toBlob` waits for idle time, and may take seven seconds to give up on it. This takes a frame or two.
 * @param {HTMLCanvasElement} canvas
 * @returns {Promise<Blob>}
 */
export async function asPNG(canvas) {
  const [, base64] = canvas.toDataURL().split(",");
  if (!base64) throw new RangeError("The canvas is too large to encode.");
  return new Blob([Uint8Array.from(atob(base64), (byte) => byte.charCodeAt(0))], { type: "image/png" });
}

/**
 * The encoders are large and seldom needed, so they are fetched only now.
 * @param {Parameters<typeof import("./camera.js").open>} settings
 */
export async function openCamera(...settings) {
  return (await import("./camera.js")).open(...settings);
}

/**
 * The settings, the view and the caption, one under another.
 * @param {HTMLElement} root
 * @returns {import("./picture/marks.js").Picture}
 */
function traceStage(root) {
  for (const animation of root.getAnimations({ subtree: true })) {
    if (animation.effect?.getComputedTiming().endTime !== Infinity) animation.finish();
  }
  const app = /** @type {HTMLElement} */ (root.querySelector(".app"));
  // A slide deck scales its slides.
  const zoom = root.getBoundingClientRect().width / root.offsetWidth;
  const marks = [];
  let [width, height] = [0, MARGIN];
  for (const part of PARTS.map((selector) => root.querySelector(selector))) {
    if (!part?.checkVisibility()) continue;
    const scroller = part.matches(SCROLLERS) ? part : part.querySelector(SCROLLERS);
    scroller?.scrollTo(0, 0);
    const box = part.getBoundingClientRect();
    const origin = { x: box.x - MARGIN * zoom, y: box.y - height * zoom };
    marks.push(...new Tracer(origin, zoom, SCROLLERS).trace(part));
    width = Math.max(width, Math.ceil(box.width / zoom) + 2 * MARGIN);
    height += Math.ceil(box.height / zoom) + (scroller ? scroller.scrollHeight - scroller.clientHeight : 0) + MARGIN;
  }
  const ground = getComputedStyle(app.querySelector(".page, .embed, .presenter") ?? app).backgroundColor;
  return { width, height, ground, marks };
}
