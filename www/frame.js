// The page for an iframe. Its fragment is a link's, or `lesson=NAME`, with the element's attributes.
import { fitFrameTo } from "./frame-height.js";
import "./highwater.js";
import { loadWasm } from "./wasm.js";

const ATTRIBUTES = [
  "lesson",
  "view",
  "topic",
  "show",
  "hide",
  "controls",
  "panels",
  "rows",
  "theme",
  "language",
  "autoplay",
  "present",
];

async function show() {
  const playground = document.createElement("kafka-playground");
  for (const [name, value] of new URLSearchParams(location.hash.slice(1))) {
    if (ATTRIBUTES.includes(name)) playground.setAttribute(name, value);
  }
  // Until it has loaded, it keeps the height that the page gave the frame.
  if (!playground.hasAttribute("rows")) playground.setAttribute("height", String(innerHeight));
  /** @type {{script: string, at: number} | null} */
  const run = await (await loadWasm()).readFrameAddress(location.hash);
  playground.textContent = run?.script ?? "";
  document.body.replaceChildren(playground);
  // The element shows its own failures.
  if (run?.at) await playground.seek(run.at).catch(() => {});
}

function showOrExplain() {
  show().catch(({ message }) => {
    document.body.replaceChildren(Object.assign(document.createElement("p"), { role: "alert", textContent: message }));
  });
}

fitFrameTo(document.body);
addEventListener("hashchange", showOrExplain);
showOrExplain();
