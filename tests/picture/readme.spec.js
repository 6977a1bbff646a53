// Films the first screen for the README.
import { expect, test } from "../browser/playground.js";
import { writeSmall } from "./manual.js";

const FRAMES_A_SECOND = 5;

test("a leader dies under acks=1", async ({ playground: it, page }) => {
  // The page's clock moves only between frames, so that a slow screenshot skips nothing.
  await page.clock.install();
  await it.open();
  await page.clock.pauseAt(await page.evaluate(() => Date.now() + 1000));
  const frames = [];
  const filmUntil = async (isDone) => {
    for (let count = 1; !(await isDone(count)); count++) {
      await page.clock.runFor(1000 / FRAMES_A_SECOND);
      frames.push(await page.screenshot({ animations: "disabled" }));
    }
  };
  const unreplicated = () => it.node("b1").locator('[data-fate="uncommitted"]').count();
  await filmUntil(async (count) => count > 12 && (await unreplicated()) === 3);
  await it.button("Kill broker 1").dispatchEvent("click");
  await filmUntil(() => it.button("Try again with acks=all").isVisible());
  await filmUntil((count) => count > 24);
  frames.push(...Array(3 * FRAMES_A_SECOND).fill(frames.at(-1)));
  await expect(it.counter("lost")).not.toHaveText("0");

  writeSmall("docs/playground.gif", frames, FRAMES_A_SECOND);
});
