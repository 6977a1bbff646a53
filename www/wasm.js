// The one wasm instance that every playground and engine on a page shares.
import instantiate, * as wasm from "./generated/highwater_web.js";

/** @type {Promise<typeof wasm> | undefined} */
let loading;

/**
 * Called when a call has ended halfway, which spoils the instance for all who use it.
 * @type {Set<(message: string) => void>}
 */
export const panicListeners = new Set();

/** A function, since a file from "Save for offline" may have no address to start from. */
export function wasmAddress() {
  return new URL("highwater_web_bg.wasm", import.meta.url);
}

/**
 * The first call decides where it comes from: `bytes`, or else the file beside this one.
 * @param {BufferSource} [bytes]
 */
export function loadWasm(bytes) {
  loading ??= instantiate({ module_or_path: bytes ?? wasmAddress() }).then(
    () => {
      wasm.onPanic((/** @type {string} */ message) => panicListeners.forEach((listener) => listener(message)));
      return wasm;
    },
    (error) => {
      loading = undefined;
      throw error;
    },
  );
  return loading;
}
