// What a <kafka-playground> is once it has loaded.
import { Engine, errorOf } from "./engine-core.js";
import { asFailure } from "./failure.js";
import { Mounted } from "./mount.js";
import { stageAsSVG } from "./picture.js";

/**
 * A failure shows in the element, and is thrown too.
 * @param {HTMLElement} host
 * @param {AbortSignal} removal
 */
export async function embed(host, removal) {
  removal.throwIfAborted();
  const mounted = new Mounted(host, host.textContent?.trim());
  removal.addEventListener("abort", () => mounted.stop());
  await mounted.open(async (playgrounds) => {
    // An element that is on screen before its end tag is parsed does not have all of its text.
    if (document.readyState === "loading") {
      await new Promise((parsed) => document.addEventListener("DOMContentLoaded", parsed, { once: true }));
    }
    return playgrounds.forElement(host);
  });
  removal.throwIfAborted();
  if (mounted.failure) throw errorOf(mounted.failure);
  mounted.playground?.fit(host, mounted.root);
  return new Embedded(host, mounted, removal);
}

export class Embedded {
  #host;
  #mounted;
  #announcedRevision;
  #announcedStep = 0;
  #callsAtWork = 0;
  #isOnScreen = false;

  /**
   * @param {HTMLElement} host
   * @param {Mounted} mounted
   * @param {AbortSignal} removal
   */
  constructor(host, mounted, removal) {
    this.#host = host;
    this.#mounted = mounted;
    this.#announcedRevision = this.playground.revision();
    this.engine = new Engine(this.playground.openRun());
    this.engine.addEventListener("highwater-event", (event) =>
      this.#tell(event.type, /** @type {CustomEvent} */ (event).detail),
    );
    removal.addEventListener("abort", () => mounted.failure?.kind === "crashed" || this.engine.free());
    mounted.addEventListener("change", () => this.#report());
  }

  get playground() {
    const { playground, failure } = this.#mounted;
    if (!playground) throw failure ? errorOf(failure) : new Error("This <kafka-playground> has been removed.");
    return playground;
  }

  /** @param {boolean} isOnScreen */
  setOnScreen(isOnScreen) {
    this.#isOnScreen = isOnScreen;
    this.#restIfIdle();
  }

  configure() {
    try {
      this.#mounted.playground?.configure(this.#host);
    } catch (thrown) {
      this.#mounted.fail(asFailure(thrown));
    }
  }

  /**
   * Keeps frames and clicks off the run while a call works on it.
   * @template T
   * @param {(engine: Engine) => Promise<T>} call
   */
  async drive(call) {
    this.#callsAtWork++;
    this.#restIfIdle();
    try {
      return await call(this.engine);
    } finally {
      this.#callsAtWork--;
      this.#restIfIdle();
    }
  }

  /** @param {number} step Counted from 1. */
  goToStep(step) {
    const steps = this.playground.position()?.steps ?? 0;
    if (!Number.isInteger(step) || step < 1 || step > steps)
      throw new RangeError(`There is no step ${step}: the script has ${steps}.`);
    this.playground.goToStep(step - 1);
  }

  toSVG() {
    return stageAsSVG(this.#mounted.root);
  }

  #restIfIdle() {
    this.#mounted.root.toggleAttribute("data-busy", this.#callsAtWork > 0);
    this.#mounted.playground?.setResting(!this.#isOnScreen || this.#callsAtWork > 0);
  }

  #report() {
    if (this.#callsAtWork > 0) return;
    try {
      this.playground.checkScript();
    } catch (thrown) {
      const failure = asFailure(thrown);
      this.#mounted.fail(failure);
      return this.#tell("highwater-error", errorOf(failure));
    }
    const [revision, position] = [this.playground.revision(), this.playground.position()];
    if (revision !== this.#announcedRevision) this.#tell("highwater-change", { script: this.engine.script });
    if (position && position.step !== this.#announcedStep) this.#tell("highwater-step", position);
    this.#announcedRevision = revision;
    this.#announcedStep = position?.step ?? 0;
    this.engine.announce();
  }

  /**
   * @param {string} type
   * @param {unknown} detail
   */
  #tell(type, detail) {
    // Later, because a listener may remove the element, which frees the run.
    queueMicrotask(() => this.#host.dispatchEvent(new CustomEvent(type, { detail, bubbles: true })));
  }
}
