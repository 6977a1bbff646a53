// Prints what an element costs its host page. It asserts no target.
import { readFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { ASSETS, SCENE, element, test } from "../tests/browser/host.js";
import { watchMemory } from "./measure.js";

const FURTHER = 10;
const MOUNTS = 100;
const TRACED_MS = 3000;

const gzipped = (urls) => {
  const read = (url) => readFileSync(new URL(`../dist/${url.slice(ASSETS.length)}`, import.meta.url));
  return (
    urls
      .filter((url) => url.startsWith(ASSETS))
      .reduce((sum, url) => sum + gzipSync(read(url), { level: 9 }).length, 0) / 1000
  );
};

/** In MB: the wasm's memory, the JavaScript and DOM heaps after a collection, and the canvases. */
async function memory(page) {
  const own = await page.evaluate(() => {
    const elements = [...document.querySelectorAll("kafka-playground")];
    const canvases = elements.flatMap((el) => [...el.shadowRoot.querySelectorAll("canvas")]);
    return canvases.reduce((sum, { width, height }) => sum + 4 * width * height, window.wasmMemory.buffer.byteLength);
  });
  const devtools = await page.context().newCDPSession(page);
  for (let round = 0; round < 3; round++) await devtools.send("HeapProfiler.collectGarbage");
  const { usedSize, embedderHeapUsedSize } = await devtools.send("Runtime.getHeapUsage");
  return (own + usedSize + embedderHeapUsedSize) / 1e6;
}

/** Adds elements one by one, and lets each run for a simulated minute and draw. */
function mount(page, count, keep) {
  return page.evaluate(
    async ([count, keep, textContent]) => {
      while (count--) {
        const el = Object.assign(document.createElement("kafka-playground"), { textContent });
        document.body.prepend(el);
        await el.run("wait 60s");
        for (let frame = 0; frame < 3; frame++) await new Promise(requestAnimationFrame);
        if (!keep) el.remove();
      }
    },
    [count, keep, SCENE],
  );
}

test.use({ viewport: { width: 716, height: 900 } });

test("an embed's download, and its work off screen", async ({ host, page, browser }) => {
  await host.open(`<div style="height: 3000px"></div>${element()}`);
  console.log(`Loader with its stylesheet: ${gzipped(host.requests).toFixed(1)} kB gzipped (target: under 5)`);
  await host.with((el) => el.play());
  console.log(`An embed's first load: ${gzipped(host.requests).toFixed(0)} kB gzipped (target: about 900 or less)`);
  await page.waitForTimeout(500);
  await browser.startTracing(page, { categories: ["devtools.timeline"] });
  await page.waitForTimeout(TRACED_MS);
  const { traceEvents } = JSON.parse(await browser.stopTracing());
  const work = traceEvents.filter(({ name }) =>
    ["FireAnimationFrame", "TimerFire", "FunctionCall", "Layout"].includes(name),
  );
  console.log(`Off screen: ${work.length} callbacks and layouts in ${TRACED_MS / 1000} s (target: 0)`);
});

test("an embed's memory", async ({ host, page }) => {
  await watchMemory(page);
  await host.open("");
  await mount(page, 1, true);
  const first = await memory(page);
  await mount(page, FURTHER, true);
  console.log(`Each further element: ${(((await memory(page)) - first) / FURTHER).toFixed(1)} MB (target: under 5)`);

  await page.reload();
  const levels = [];
  for (const count of [20, MOUNTS, MOUNTS]) {
    await mount(page, count, false);
    levels.push((await memory(page)).toFixed(1));
  }
  console.log(`Memory after 20 mounts and removals, and each ${MOUNTS} more: ${levels.join(", ")} MB (target: level)`);
});
