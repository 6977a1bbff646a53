// An iframe of embed.html is as tall as its playground, where the page around it lets it be.

/** The `type` of a frame's message, which also has the `height` that it needs in CSS pixels. */
const NEEDS = "highwater-height";
/** A page sends this to the frames that may have spoken before it listened. */
const ASKS = "highwater-height?";
const TALLEST = 10_000;

/**
 * In the frame: keeps it as tall as `content`.
 * @param {HTMLElement} content
 */
export function fitFrameTo(content) {
  const tell = () => {
    // A slide takes the box that it is given.
    if (content.querySelector("[present]")) return;
    const height = Math.ceil(content.getBoundingClientRect().height);
    if (frameElement) resize(frameElement, height);
    // Only a frame of the same origin knows its page's, and a height is no secret.
    else if (parent !== window) parent.postMessage({ type: NEEDS, height }, "*");
  };
  new ResizeObserver(tell).observe(content);
  addEventListener("message", ({ source, data }) => source === parent && data?.type === ASKS && tell());
}

/** In the page: gives each of Highwater's frames the height that it asks for itself. */
export function answerFrames() {
  addEventListener("message", ({ source, data }) => {
    if (data?.type !== NEEDS) return;
    const frame = ownFrames().find(({ contentWindow }) => contentWindow && contentWindow === source);
    if (frame) resize(frame, data.height);
  });
  for (const frame of ownFrames()) frame.contentWindow?.postMessage({ type: ASKS }, "*");
}

/** Other frames, such as an advertisement's, get no say in their size. Some hosts drop `.html`. */
function ownFrames() {
  return [...document.querySelectorAll("iframe")].filter(({ src }) => /^[^?#]*\/embed(\.html)?(\?[^#]*)?#/.test(src));
}

/**
 * Through the attribute, so that a height in the page's own styles still wins.
 * @param {Element} frame
 * @param {unknown} height
 */
function resize(frame, height) {
  if (typeof height !== "number" || !(height > 0) || frame.getAttribute("height")?.includes("%")) return;
  const { offsetHeight, clientHeight } = /** @type {HTMLElement} */ (frame);
  const border = getComputedStyle(frame).boxSizing === "border-box" ? offsetHeight - clientHeight : 0;
  frame.setAttribute("height", String(Math.min(height, TALLEST) + border));
}
