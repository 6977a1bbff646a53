// Prints what opening the page costs on a modest connection. It asserts no target.
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { extname } from "node:path";
import { gzipSync } from "node:zlib";
import { TYPES } from "../tests/browser/host.js";
import { test } from "../tests/browser/playground.js";
import { percentile } from "./measure.js";

const NETWORK = { offline: false, latency: 40, downloadThroughput: 10e6 / 8, uploadThroughput: 1e6 / 8 };
const RUNS = 3;
const UNTOUCHED_MS = 3000;

const files = new Map();
function gzipped(path) {
  if (!files.has(path))
    files.set(path, gzipSync(readFileSync(new URL(`../dist${path}`, import.meta.url)), { level: 9 }));
  return files.get(path);
}
const kilobytes = (paths) => (paths.reduce((sum, path) => sum + gzipped(path).length, 0) / 1000).toFixed(0);

/** Notes when the stage's clock first shows a second time. */
function watchClock() {
  let first;
  window.moved = new Promise(function look(resolve) {
    const shown = document.getElementById("playground")?.shadowRoot?.querySelector(".transport-clock")?.textContent;
    if (shown === (first ??= shown)) requestAnimationFrame(() => look(resolve));
    else resolve(performance.now());
  });
}

test("first load", async ({ browser }) => {
  const requests = [];
  const server = createServer(({ url }, response) => {
    requests.push(url);
    response
      .writeHead(200, { "Content-Type": TYPES[extname(url)] ?? "image/svg+xml", "Content-Encoding": "gzip" })
      .end(gzipped(url));
  });
  await new Promise((listening) => server.listen(0, "127.0.0.1", listening));
  async function visit(locale, stayMs) {
    requests.length = 0;
    const page = await browser.newPage({ locale });
    const devtools = await page.context().newCDPSession(page);
    await devtools.send("Network.enable");
    await devtools.send("Network.emulateNetworkConditions", NETWORK);
    await page.addInitScript(watchClock);
    await page.goto(`http://127.0.0.1:${server.address().port}/index.html`);
    const moved = await page.evaluate(() => window.moved);
    await page.waitForTimeout(stayMs);
    await page.close();
    return moved;
  }

  await visit("en-US", UNTOUCHED_MS);
  const wasm = requests.filter((path) => path.endsWith(".wasm"));
  console.log(
    `First load: ${kilobytes(requests)} kB gzipped, ${kilobytes(wasm)} kB of it wasm (target: about 900 or less)`,
  );
  await visit("ja-JP", UNTOUCHED_MS);
  console.log(`  and the first load in Japanese: ${kilobytes(requests)} kB`);
  const times = [];
  for (let run = 0; run < RUNS; run++) times.push(await visit("en-US", 0));
  console.log(`First moving frame at 10 Mbit/s: ${(percentile(times, 0.5) / 1000).toFixed(2)} s (target: within 1.5)`);
  server.close();
});
