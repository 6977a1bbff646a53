// A run with no user interface. The element's API is this one, over the run that it shows.
import { asFailure } from "./failure.js";
import { loadWasm } from "./wasm.js";

/** @typedef {import("./generated/highwater_web.js").Run} Run */
/** @typedef {import("./failure.js").Failure} Failure */
/** @typedef {import("./package/engine.js").Happening} Happening */
/** @typedef {import("./package/engine.js").Engine} Declared */

/** Long work lets the page breathe this often. */
const SLICE_MS = 12;
const STEPS_BETWEEN_LOOKS = 100;

export class ScriptError extends Error {
  name = "ScriptError";

  /** @param {Failure} failure */
  constructor({ message, cause, line }) {
    super(message, { cause });
    this.line = line ?? 1;
  }
}

/** @param {Failure} failure */
export function errorOf(failure) {
  return failure.kind === "refused" ? new ScriptError(failure) : new Error(failure.message);
}

/**
 * Runs all of `script` at full speed.
 * @param {string} [script]
 */
export async function createEngine(script = "") {
  const { Run } = await loadWasm();
  const run = refusing(() => new Run(script));
  const engine = new Engine(run);
  try {
    await inSlices((steps) => run.runInserted(steps));
    refusing(() => run.judgeInserted(script));
  } catch (error) {
    engine.free();
    throw error;
  }
  run.news();
  return engine;
}

/** @implements {Declared} */
export class Engine extends EventTarget {
  /** @type {Run | undefined} */
  #handle;
  /** @type {Promise<unknown>} */
  #queue = Promise.resolve();

  /** @param {Run} run */
  constructor(run) {
    super();
    this.#handle = run;
  }

  get #run() {
    if (!this.#handle) throw new Error("This run has been freed: it was removed, or its script failed.");
    return this.#handle;
  }

  get time() {
    return this.#run.now();
  }

  get script() {
    return this.#run.script();
  }

  get traceHash() {
    return this.#run.traceHash();
  }

  digest() {
    return this.#run.digest();
  }

  /** @param {string} lines */
  run(lines) {
    return this.#inTurn(async () => {
      if (!refusing(() => this.#run.insert(lines))) return [];
      await inSlices((steps) => this.#run.runInserted(steps));
      refusing(() => this.#run.judgeInserted(lines));
      return this.announce();
    });
  }

  /** @param {string} query */
  fact(query) {
    return refusing(() => this.#run.fact(query));
  }

  /** @param {number} time */
  async seek(time) {
    if (!Number.isFinite(time) || time < 0) throw new RangeError("seek takes simulated milliseconds, from 0 up.");
    await this.#inTurn(() => inSlices(() => this.#run.seek(time)));
  }

  free() {
    this.#handle?.free();
    this.#handle = undefined;
  }

  /** Tells listeners what has happened since the last call, and returns it. */
  announce() {
    /** @type {Happening[]} */
    const news = this.#handle?.news() ?? [];
    for (const detail of news) this.dispatchEvent(new CustomEvent("highwater-event", { detail }));
    return news;
  }

  /**
   * @template T
   * @param {() => Promise<T>} task
   */
  #inTurn(task) {
    const done = this.#queue.then(task).finally(() => this.announce());
    this.#queue = done.catch(() => {});
    return done;
  }
}

/**
 * The wasm refuses a line by throwing plain data.
 * @template T
 * @param {() => T} call
 */
function refusing(call) {
  try {
    return call();
  } catch (error) {
    throw error instanceof Error ? error : errorOf(asFailure(error));
  }
}

/** @param {(steps: number) => boolean} work Returns whether it is done. */
async function inSlices(work) {
  let began = performance.now();
  while (!work(STEPS_BETWEEN_LOOKS)) {
    if (performance.now() - began < SLICE_MS) continue;
    await nextTask();
    began = performance.now();
  }
}

/** Unlike a timer, a message is not slowed down when it is repeated or the tab is hidden. */
async function nextTask() {
  const { port1, port2 } = new MessageChannel();
  await new Promise((onmessage) => {
    port1.onmessage = onmessage;
    port2.postMessage(0);
  });
  port1.close();
}
