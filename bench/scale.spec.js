// Prints what large clusters cost. It asserts no target.
import { test } from "../tests/browser/playground.js";
import { largeScene } from "./large-scene.js";
import { TRACED_MS, cpuSeconds, frameTimes, megabytes, openAt, playAtNormalSpeed, watchMemory } from "./measure.js";

const SETTLED_MS = 20_000;
const AGED_MINUTES = 10;
const COMPARED = "wait 30s\n";

test("the large scene's memory", async ({ playground, page }) => {
  await watchMemory(page);
  await openAt(playground, largeScene(), AGED_MINUTES * 60_000);
  console.log(
    `Large scene: ${(await megabytes(page)).toFixed(0)} MB after ${AGED_MINUTES} minutes (target: under 300)`,
  );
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
