// The stand-alone page: one playground that fills the window.
// The Embed dialog previews a real element.
import "./highwater.js";
import { Mounted } from "./mount.js";

const host = /** @type {HTMLElement} */ (document.getElementById("playground"));
const mounted = new Mounted(host);
// Until the wasm has arrived, the host's own content stands in.
host.shadowRoot?.append(document.createElement("slot"));
mounted.open((playgrounds) => playgrounds.forPage());
