// Prints what large clusters cost. It asserts no target.
import { test } from "../tests/browser/playground.js";
import { largeScene } from "./large-scene.js";
import { cpuSeconds, frameTimes, megabytes, openAt, percentile, simulatedMs, watchMemory } from "./measure.js";

const TRACED_MS = 20_000;
const SETTLED_MS = 20_000;
const AGED_MINUTES = 10;
const COMPARED = "wait 30s\n";

async function playAtNormalSpeed(playground, page, browser) {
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

test("the large scene", async ({ playground, page, browser }) => {
  await openAt(playground, largeScene(), SETTLED_MS);
  console.log(`Large scene: ${await playAtNormalSpeed(playground, page, browser)} (target: 1×, under 16)`);
});

test("the large scene's memory", async ({ playground, page }) => {
  await watchMemory(page);
  await openAt(playground, largeScene(), AGED_MINUTES * 60_000);
  console.log(`  and ${(await megabytes(page)).toFixed(0)} MB after ${AGED_MINUTES} minutes (target: under 300)`);
});

test("the huge scene", async ({ playground, page, browser }) => {
  await openAt(playground, largeScene({ brokers: 100, partitions: 5000 }), SETTLED_MS);
  console.log(`100 brokers and 5,000 partitions: ${await playAtNormalSpeed(playground, page, browser)}`);
  const { longestTask } = await frameTimes(page, browser, async () => {
    await page
      .getByRole("button", { name: /^Kill broker/ })
      .first()
      .click();
    await playground.setSpeed("64×");
    await page.waitForTimeout(TRACED_MS / 2);
  });
  console.log(`  and at 64× with a broker killed, a longest task of ${longestTask.toFixed(0)} ms`);
});

test("ten times as much", async ({ playground, page }) => {
  await openAt(playground, "cluster", 0);
  const run = async (script) => (await (await import("./engine.js")).createEngine(script)).free();
  const cost = (size) => cpuSeconds(page, () => page.evaluate(run, largeScene(size) + COMPARED));
  // Once for the compiler to warm up.
  await cost({});
  const middle = await cost({});
  for (const what of ["partitions", "rate"]) {
    const ratios = [middle / (await cost({ [what]: 100 })), (await cost({ [what]: 10_000 })) / middle];
    console.log(
      `Ten times the ${what}: ${ratios.map((it) => it.toFixed(1)).join(" and ")} times the cost, from 100 and from 1,000 (target: 12 or less)`,
    );
  }
});
