// What runs in a file from "Save for offline", which src/talk/offline.rs makes.
import { provide } from "./assets.js";
import "./highwater.js";
import { loadWasm } from "./wasm.js";

/** @type {{script: string, wasm: string, files: Record<string, string>}} */
const { script, wasm, files } = JSON.parse(document.getElementById("talk")?.textContent ?? "");
provide(files);
const gzipped = await fetch(wasm);
await loadWasm(await new Response(gzipped.body?.pipeThrough(new DecompressionStream("gzip"))).arrayBuffer());

const playground = Object.assign(document.createElement("kafka-playground"), { textContent: script });
playground.toggleAttribute("present");
Object.assign(playground.style, { position: "fixed", inset: "0", aspectRatio: "auto" });
document.title = /^\s*#\s*(.+)/.exec(script)?.[1] ?? document.title;
document.body.append(playground);

// The address keeps the step, for a reload in the middle of a talk. In a frame, the address is the deck's.
if (window === parent) {
  const followAddress = () => {
    const step = /^#step=(\d+)$/.exec(location.hash)?.[1];
    if (step) playground.goToStep(Number(step)).catch(() => playground.goToStep(1));
  };
  followAddress();
  addEventListener("hashchange", followAddress);
  playground.addEventListener("highwater-step", (event) => {
    history.replaceState(null, "", `#step=${/** @type {CustomEvent} */ (event).detail.step}`);
  });
}

// The keys work without a click first, and again when a deck hands this frame the focus.
addEventListener("focus", () => playground.focus());
if (window === parent) playground.focus();

/** @type {Record<string, string>} */
const DECK_KEYS = {
  ArrowRight: "next",
  ArrowDown: "next",
  PageDown: "next",
  " ": "next",
  ArrowLeft: "prev",
  ArrowUp: "prev",
  PageUp: "prev",
};
// A key that the talk had no step for moves a reveal.js deck around this frame.
addEventListener("keydown", ({ key }) => {
  if (window === parent || !DECK_KEYS[key]) return;
  parent.postMessage(JSON.stringify({ method: DECK_KEYS[key], args: [] }), "*");
  parent.focus();
});
