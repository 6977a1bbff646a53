// How the benchmarks read Chromium's clocks and heaps.
import { expect, linkTo } from "../tests/browser/playground.js";

export const TRACED_MS = 20_000;

export const percentile = (values, share) => values.toSorted((a, b) => a - b)[Math.floor(values.length * share)];

/** The seconds of CPU time that the page's main thread spends on `work`. */
export async function cpuSeconds(page, work) {
  const devtools = await page.context().newCDPSession(page);
  await devtools.send("Performance.enable");
  const read = async () =>
    (await devtools.send("Performance.getMetrics")).metrics.find(({ name }) => name === "ThreadTime").value;
  const before = await read();
  await work();
  return (await read()) - before;
}

/** Keeps the memory of the next wasm instance in `window.wasmMemory`. Call it before the page opens. */
export function watchMemory(page) {
  return page.addInitScript(() => {
    const { instantiateStreaming } = WebAssembly;
    WebAssembly.instantiateStreaming = async (...source) => {
      const result = await instantiateStreaming(...source);
      window.wasmMemory = result.instance.exports.memory;
      return result;
    };
  });
}

/** In MB: the wasm's memory, and the JavaScript heap after a collection. */
export async function megabytes(page) {
  const wasm = await page.evaluate(() => window.wasmMemory.buffer.byteLength);
  const devtools = await page.context().newCDPSession(page);
  await devtools.send("HeapProfiler.collectGarbage");
  return (wasm + (await devtools.send("Runtime.getHeapUsage")).usedSize) / 1e6;
}

/** The milliseconds on the page's clock. */
export async function simulatedMs(playground) {
  const parts = (await playground.clock.textContent()).split(":").map(Number);
  return parts.reduce((sum, part) => sum * 60 + part, 0) * 1000;
}

/** Opens the page on `script`, paused at a moment. */
export async function openAt(playground, script, at) {
  await playground.page.goto(`./${linkTo(script, at)}`);
  await expect.poll(() => simulatedMs(playground), { timeout: 500_000 }).toBe(at);
}

/** The CPU milliseconds of each frame during `work`, and of the longest task. */
export async function frameTimes(page, browser, work) {
  await browser.startTracing(page, { categories: ["devtools.timeline", "disabled-by-default-devtools.timeline"] });
  await work();
  const { traceEvents } = JSON.parse(await browser.stopTracing());

  // Every task on the main thread is charged to the latest frame to have begun by its end.
  const starts = traceEvents.filter(({ name }) => name === "FireAnimationFrame").sort((a, b) => a.ts - b.ts);
  const frames = starts.map(() => 0);
  let longestTask = 0;
  for (const { name, pid, tid, ts, dur, tdur } of traceEvents) {
    if (name !== "RunTask" || pid !== starts[0].pid || tid !== starts[0].tid || !tdur) continue;
    const frame = starts.findLastIndex((start) => start.ts <= ts + dur);
    if (frame >= 0) frames[frame] += tdur / 1000;
    longestTask = Math.max(longestTask, tdur / 1000);
  }
  return { frames, longestTask };
}

/** Plays a paused run, and words its pace and its frame time. */
export async function playAtNormalSpeed(playground, page, browser) {
  const now = async () => [await simulatedMs(playground), performance.now()];
  await playground.setSpeed("1×");
  await playground.click("Play");
  let pace;
  const times = await frameTimes(page, browser, async () => {
    const before = await now();
    await page.waitForTimeout(TRACED_MS);
    const after = await now();
    pace = (after[0] - before[0]) / (after[1] - before[1]);
  });
  return `${pace.toFixed(2)}× real time, ${percentile(times.frames, 0.95).toFixed(1)} ms at the 95th percentile of ${times.frames.length} frames`;
}
