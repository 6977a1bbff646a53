// Runs the importer's own wasm module, so that long work never holds the page up.
import instantiate, { answer } from "./generated/importer.js";

onmessage = async ({ data: request }) => {
  try {
    await instantiate({ module_or_path: new URL("importer_bg.wasm", import.meta.url) });
    postMessage(answer(request));
  } catch {
    // The page takes anything that is not a reply for a failure.
    postMessage(null);
  }
};
