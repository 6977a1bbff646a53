// Someone else's site: a server of the test's own, with their page and a copy of dist/.
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { extname } from "node:path";
import { test as base } from "./playground.js";

export { expect } from "./playground.js";

export const SCENE = `
  topic orders assignment=1:2:3 min.insync.replicas=2
  producer shop topic=orders rate=2/s
`;
export const ASSETS = "/docs/v2/assets/";
export const TYPES = {
  ".js": "text/javascript",
  ".css": "text/css",
  ".html": "text/html",
  ".wasm": "application/wasm",
};

export const element = (attributes = "", script = SCENE) =>
  `<kafka-playground ${attributes}>${script}</kafka-playground>`;

export const test = base.extend({
  host: async ({ playground, page }, use) => {
    const host = new Host(playground, page);
    await use(host);
    host.close();
  },
});

class Host {
  /** Every path that was asked for. */
  requests = [];
  #servers = [];

  constructor(playground, page) {
    this.playground = playground;
    this.page = page;
  }

  /** With `cdn`, the assets come from a second origin. `files` are served beside the page. */
  async open(body, { cdn, headers, types, files, loader = true } = {}) {
    const assets = (cdn ? await this.#serve({}, { "Access-Control-Allow-Origin": "*" }, types) : "") + ASSETS;
    const html = `<!doctype html><meta charset="utf-8"><meta name="viewport" content="width=device-width">
      <link rel="stylesheet" href="${assets}highwater.css">
      ${loader ? `<script type="module" src="${assets}highwater.js"></script>` : ""}<body>${body}`;
    this.origin = await this.#serve({ "index.html": html, ...files }, headers, types);
    await this.page.goto(`${this.origin}/guide/index.html`);
  }

  /** Calls `use` with the element, once it is ready. */
  async with(use, argument, index = 0) {
    const locator = this.page.locator("kafka-playground").nth(index);
    await locator.evaluate((el) => el.ready);
    return locator.evaluate(use, argument);
  }

  close() {
    for (const server of this.#servers) server.close().closeAllConnections();
  }

  async #serve(files, headers, types) {
    const server = createServer(async ({ url }, response) => {
      this.requests.push(url);
      const inDist = () => readFile(new URL(`../../dist/${url.slice(ASSETS.length)}`, import.meta.url)).catch(() => {});
      const body = url.startsWith(ASSETS) ? await inDist() : files[url.replace("/guide/", "")];
      const type = { ...TYPES, ...types }[extname(url)] ?? "text/plain";
      response.writeHead(body ? 200 : 404, { "Content-Type": type, ...headers }).end(body);
    });
    this.#servers.push(server);
    await new Promise((listening) => server.listen(0, "127.0.0.1", listening));
    return `http://127.0.0.1:${server.address().port}`;
  }
}

/** The sizes, in px, of the visible text under `locator`. */
export function textSizes(locator) {
  return locator.evaluate((root) => {
    const hasText = (it) => [...it.childNodes].some((node) => node.nodeType === Node.TEXT_NODE && node.data.trim());
    const shown = [root, ...root.querySelectorAll("*")].filter((it) => hasText(it) && it.checkVisibility());
    return shown.map((it) => parseFloat(getComputedStyle(it).fontSize));
  });
}
