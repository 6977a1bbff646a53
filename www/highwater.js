// Defines <kafka-playground>. Everything else is fetched when one nears the viewport or is called.
import { answerFrames } from "./frame-height.js";
import sizing from "./generated/highwater.css";

/** @typedef {import("./embedded.js").Embedded} Embedded */
/** @typedef {import("./package/highwater.js").KafkaPlayground} Declared */

/** The attributes that say where the script is, and those that can change under a run. */
const SOURCES = ["src", "lesson"];
const OPTIONS = ["controls", "panels", "view", "topic", "show", "hide", "translation", "rows", "height"];
const NEAR = "400px";
/** In both languages, since the Japanese could not be fetched either. */
const UNLOADED = {
  en: "Highwater could not load. Check the connection, then reload.",
  ja: "Highwaterを読み込めませんでした。接続を確認して、再読み込みしてください。",
};

// Site generators import this on a server, where there is nothing to define.
const Base = globalThis.HTMLElement ?? Object;
/** @type {CSSStyleSheet | undefined} */
let sheet;

/** @implements {Declared} */
export class KafkaPlayground extends Base {
  static observedAttributes = [...SOURCES, ...OPTIONS, "language"];

  /** @type {Promise<Embedded> | undefined} */
  #loading;
  /** @type {Embedded | undefined} */
  #loaded;
  #removal = new AbortController();
  #isOnScreen = false;
  #ownSheet = new CSSStyleSheet();
  #nearness = new IntersectionObserver((seen) => seen.at(-1)?.isIntersecting && this.#load(), { rootMargin: NEAR });
  #visibility = new IntersectionObserver((seen) => {
    this.#isOnScreen = Boolean(seen.at(-1)?.isIntersecting);
    this.#loaded?.setOnScreen(this.#isOnScreen);
  });

  constructor() {
    super();
    if (!sheet) (sheet = new CSSStyleSheet()).replaceSync(sizing);
    this.attachShadow({ mode: "open", delegatesFocus: true }).adoptedStyleSheets = [sheet, this.#ownSheet];
    this.#keepPlace("");
  }

  connectedCallback() {
    this.#nearness.observe(this);
    this.#visibility.observe(this);
  }

  disconnectedCallback() {
    // An element that is only being moved is back by then, and keeps its run.
    queueMicrotask(() => {
      if (this.isConnected) return;
      this.#nearness.disconnect();
      this.#visibility.disconnect();
      this.#unload();
    });
  }

  /**
   * @param {string} name
   * @param {string | null} before
   * @param {string | null} after
   */
  attributeChangedCallback(name, before, after) {
    if (name === "language" && after !== null) this.lang = after;
    else if (name === "language") this.removeAttribute("lang");
    if (name === "height") this.#keepHeight(Number(after));
    if (!this.#loading || before === after) return;
    if (this.#loaded && !SOURCES.includes(name)) this.#loaded.configure();
    else if (name !== "language") {
      this.#unload();
      this.#load();
    }
  }

  get ready() {
    return this.#load().then(() => {});
  }

  get time() {
    return this.#now.engine.time;
  }

  get script() {
    return this.#now.engine.script;
  }

  get playing() {
    return this.#now.playground.isPlaying();
  }

  /** @param {string} query */
  fact(query) {
    return this.#now.engine.fact(query);
  }

  /** @param {string} lines */
  async run(lines) {
    return (await this.#load()).drive((engine) => engine.run(lines));
  }

  /** @param {number} time */
  async seek(time) {
    return (await this.#load()).drive((engine) => engine.seek(time));
  }

  async play() {
    (await this.#load()).playground.setPlaying(true);
  }

  async pause() {
    (await this.#load()).playground.setPlaying(false);
  }

  async reset() {
    (await this.#load()).playground.reset();
  }

  /** @param {number} step */
  async goToStep(step) {
    return (await this.#load()).goToStep(step);
  }

  async present() {
    (await this.#load()).playground.present();
  }

  async toSVG() {
    return (await this.#load()).toSVG();
  }

  /** @param {FocusOptions} [options] */
  focus(options) {
    // Until it has loaded, there is nothing in it to take the focus.
    if (this.#loaded) super.focus(options);
    else
      this.#load().then(
        () => super.focus(options),
        () => {},
      );
  }

  get #now() {
    this.#load();
    if (!this.#loaded) throw new Error("This <kafka-playground> has not loaded. Await its `ready` first.");
    return this.#loaded;
  }

  #load() {
    if (!this.#loading) {
      const { signal } = this.#removal;
      this.#loading = this.#open(signal);
      this.#loading.then(
        () => this.dispatchEvent(new CustomEvent("highwater-ready", { bubbles: true })),
        (detail) => signal.aborted || this.dispatchEvent(new CustomEvent("highwater-error", { detail, bubbles: true })),
      );
    }
    return this.#loading;
  }

  /** @param {AbortSignal} signal */
  async #open(signal) {
    const { embed } = await import("./embedded.js").catch((error) => {
      this.#keepPlace(this.matches(":lang(ja)") ? UNLOADED.ja : UNLOADED.en);
      throw error;
    });
    const embedded = await embed(this, signal);
    signal.throwIfAborted();
    embedded.setOnScreen(this.#isOnScreen);
    return (this.#loaded = embedded);
  }

  #unload() {
    this.#removal.abort();
    this.#removal = new AbortController();
    this.#loading = this.#loaded = undefined;
    this.#keepPlace("");
  }

  /**
   * Not every browser's style sheets can read a length from an attribute.
   * @param {number} height
   */
  #keepHeight(height) {
    this.#ownSheet.replaceSync(height > 0 ? `:host { --highwater-height: ${height}px }` : "");
  }

  /** @param {string} textContent */
  #keepPlace(textContent) {
    this.shadowRoot?.replaceChildren(Object.assign(document.createElement("div"), { className: "root", textContent }));
  }
}

if (globalThis.customElements && !customElements.get("kafka-playground")) {
  customElements.define("kafka-playground", KafkaPlayground);
  answerFrames();
}
