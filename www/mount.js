// Puts a playground in an element's shadow root, or the card that says why it cannot be there.
import { asFailure, failureCard } from "./failure.js";
import css from "./generated/styles.css";
import { loadWasm, panicListeners } from "./wasm.js";

/** @typedef {import("./generated/highwater_web.js").Playground} Playground */
/** @typedef {import("./failure.js").Failure} Failure */

/** Unlike a <style>, an adopted sheet needs nothing of a host's content security policy. */
const sheet = new CSSStyleSheet();
sheet.replaceSync(css);

/** Dispatches `change` soon after the playground has changed. */
export class Mounted extends EventTarget {
  /** @type {Playground | undefined} */
  playground;
  /** @type {Failure | undefined} */
  failure;
  root = newRoot();
  #host;
  #shadow;
  /** Kept outside the wasm, so that it outlives a crash. */
  #script;
  #revision = -1;
  #isStopped = false;

  /**
   * @param {HTMLElement} host
   * @param {string} [script] What to show if the wasm never reads it.
   */
  constructor(host, script = "") {
    super();
    this.#script = script;
    this.#host = host;
    this.#shadow = host.shadowRoot ?? host.attachShadow({ mode: "open" });
    if (!this.#shadow.adoptedStyleSheets.includes(sheet)) this.#shadow.adoptedStyleSheets.push(sheet);
    panicListeners.add(this.#crash);
  }

  /**
   * A failure shows in the host.
   * @param {(playgrounds: typeof import("./generated/highwater_web.js").Playground) => Promise<Playground>} create
   */
  async open(create) {
    const wasm = await loadWasm().catch((error) => this.fail({ kind: "unloaded", message: String(error) }));
    const playground = wasm && (await create(wasm.Playground).catch((thrown) => this.fail(asFailure(thrown))));
    if (!playground) return;
    if (this.#isStopped) return playground.destroy();
    this.playground = playground;
    this.#shadow.replaceChildren(this.root);
    // Later, because the wasm is still at work when it calls.
    playground.mount(this.root, () => queueMicrotask(() => this.#changed()));
    this.#changed();
  }

  /** @param {Failure} failure */
  fail(failure) {
    if (this.#isStopped) return;
    this.failure = failure;
    this.stop();
    const root = newRoot();
    const language = this.#host.matches(":lang(ja)") ? "ja" : "en";
    root.append(failureCard(failure, failure.script ?? this.#script, language));
    this.#shadow.replaceChildren(root);
  }

  stop() {
    const { playground } = this;
    this.playground = undefined;
    this.#isStopped = true;
    panicListeners.delete(this.#crash);
    // After a crash the wasm cannot be called, even to free.
    if (this.failure?.kind !== "crashed") playground?.destroy();
  }

  #changed() {
    if (!this.playground) return;
    const revision = this.playground.revision();
    if (revision !== this.#revision) this.#script = this.playground.script();
    this.#revision = revision;
    this.dispatchEvent(new Event("change"));
  }

  /** @param {string} message */
  #crash = (message) => this.fail({ kind: "crashed", message });
}

function newRoot() {
  return Object.assign(document.createElement("div"), { className: "root" });
}
