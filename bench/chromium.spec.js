// Prints the benchmark's figures from Chromium. It asserts no target: timings vary by machine.
import { readFileSync } from "node:fs";
import { test } from "../tests/browser/playground.js";
import { TRACED_MS, cpuSeconds, frameTimes, megabytes, openAt, percentile, watchMemory } from "./measure.js";

const scene = readFileSync(new URL("scene.hw", import.meta.url), "utf8");
const HOUR = 3600;
const RUNS = 3;

test("speed", async ({ playground, page }) => {
  await openAt(playground, "cluster", 0);
  const timed = async (script) => {
    const { createEngine } = await import("./engine.js");
    const engine = await createEngine(script);
    const start = performance.now();
    await engine.run("wait 1h");
    const elapsed = performance.now() - start;
    engine.free();
    return elapsed;
  };
  const [times, cpuTimes] = [[], []];
  for (let run = 0; run < RUNS; run++) {
    cpuTimes.push(await cpuSeconds(page, async () => times.push(await page.evaluate(timed, scene))));
  }
  const speed = HOUR / (percentile(times, 0.5) / 1000);
  console.log(`Chromium speed: ${speed.toFixed(0)} simulated s per s (target: 12000 or more)`);
  console.log(`  and ${(HOUR / percentile(cpuTimes, 0.5)).toFixed(0)} per second of main-thread CPU time`);
});

for (const [hours, target] of [
  [1, 50],
  [8, 200],
]) {
  test(`memory after ${hours} h`, async ({ playground, page }) => {
    await watchMemory(page);
    await openAt(playground, scene, hours * HOUR * 1000);
    console.log(
      `Memory after ${hours} h, with checkpoints: ${(await megabytes(page)).toFixed(0)} MB (target: under ${target})`,
    );
  });
}

for (const name of ["opening", "benchmark"]) {
  test(`frame time of the ${name} scene`, async ({ playground, page, browser }) => {
    await playground.open(name === "benchmark" ? scene : undefined);
    await playground.setSpeed("1×");
    const { frames } = await frameTimes(page, browser, () => page.waitForTimeout(TRACED_MS));
    const slow = percentile(frames, 0.95).toFixed(1);
    console.log(
      `Frame time of the ${name} scene: ${slow} ms at the 95th percentile of ${frames.length} frames (target: under 16)`,
    );
  });
}
