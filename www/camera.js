// Takes the frames of a video or a GIF from a playground that src/panels/film plays out of sight.
import { GifRecorder } from "./camera/gif.js";
import { VideoRecorder } from "./camera/video.js";
import { paint } from "./picture/canvas.js";
import { Tracer } from "./picture/tracer.js";

/**
 * Gives no camera if the browser cannot encode a video.
 * @param {HTMLElement} set An empty element in a playground, where the filmed one will be.
 * @param {HTMLCanvasElement} canvas Each frame is painted on it, and is of its size.
 * @param {boolean} isGif
 * @param {number} frameMs
 */
export async function open(set, canvas, isGif, frameMs) {
  const recorder = isGif ? new GifRecorder(canvas, frameMs) : await VideoRecorder.start(canvas, frameMs);
  return recorder && new Camera(set, canvas, recorder, frameMs);
}

class Camera {
  /** Where the filmed playground goes. */
  root = Object.assign(document.createElement("div"), { className: "root" });
  #canvas;
  #recorder;
  #frameMs;
  /** The playground has changed since it was last looked at, and since it was last painted. */
  #isRestless = false;
  #isStale = true;
  #hasBegun = false;
  #observer = new MutationObserver(() => (this.#isRestless = this.#isStale = true));
  /** @type {WeakSet<Animation>} */
  #held = new WeakSet();

  /**
   * @param {HTMLElement} set
   * @param {HTMLCanvasElement} canvas
   * @param {GifRecorder | VideoRecorder} recorder
   * @param {number} frameMs
   */
  constructor(set, canvas, recorder, frameMs) {
    this.#canvas = canvas;
    this.#recorder = recorder;
    this.#frameMs = frameMs;
    Object.assign(set.style, { width: `${canvas.width}px`, height: `${canvas.height}px` });
    const shadow = set.attachShadow({ mode: "closed" });
    shadow.adoptedStyleSheets = [.../** @type {ShadowRoot} */ (set.getRootNode()).adoptedStyleSheets];
    shadow.append(this.root);
    this.#observer.observe(this.root, { subtree: true, childList: true, attributes: true, characterData: true });
  }

  get extension() {
    return this.#recorder.extension;
  }

  /** Lets the browser lay the playground out. Returns whether nothing has changed since the last call. */
  async hasSettled() {
    // Yew renders in a microtask, so this comes after it, and before any transition has moved.
    await new Promise((rendered) => setTimeout(rendered));
    this.#holdAnimations();
    await new Promise(requestAnimationFrame);
    const wasRestless = this.#isRestless;
    this.#isRestless = false;
    return !wasRestless && !this.root.querySelector("[aria-busy=true]");
  }

  /** @param {boolean} hasMoved Requests in flight move without any change to the page's tree. */
  async shoot(hasMoved) {
    const animations = this.#holdAnimations();
    for (const animation of animations) {
      const time = Number(animation.currentTime) + this.#frameMs;
      const end = Number(animation.effect?.getComputedTiming().endTime);
      // A slide shows the first frame until it is played, so nothing is still fading in there.
      if (end === Infinity || (this.#hasBegun && time < end)) animation.currentTime = time;
      else animation.finish();
    }
    this.#hasBegun = true;
    const isNew = hasMoved || this.#isStale || animations.length > 0;
    this.#isStale = false;
    if (isNew) this.#paint();
    await this.#recorder.add(isNew);
  }

  /** The file. */
  async finish() {
    return this.#recorder.finish();
  }

  close() {
    this.#observer.disconnect();
    this.#recorder.close();
  }

  /** Transitions keep the film's time, however long a frame takes to make. Returns those under way. */
  #holdAnimations() {
    const animations = this.root.getAnimations({ subtree: true }).filter((it) => it.playState !== "finished");
    for (const animation of animations.filter((it) => !this.#held.has(it))) {
      this.#held.add(animation);
      animation.pause();
      animation.currentTime = 0;
    }
    return animations;
  }

  #paint() {
    const slide = /** @type {Element} */ (this.root.querySelector(".presenter"));
    const { width, height } = this.#canvas;
    const marks = new Tracer(slide.getBoundingClientRect()).trace(slide);
    paint({ width, height, ground: getComputedStyle(slide).backgroundColor, marks }, this.#canvas);
  }
}
