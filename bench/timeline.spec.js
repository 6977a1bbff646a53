// Prints the figures for seeking, long runs and sweeps. It asserts no target: timings vary by machine.
import { readFileSync } from "node:fs";
import { element, test } from "../tests/browser/host.js";
import { openAt } from "./measure.js";

const scene = readFileSync(new URL("scene.hw", import.meta.url), "utf8");
const HOUR_MS = 3_600_000;
const SEEKS = 200;

test("seek", async ({ host }) => {
  await host.open(element('autoplay="false"', scene));
  const seekAbout = async (el, [hourMs, seeks]) => {
    await el.run("wait 1h");
    const times = [];
    for (let turn = 1; turn <= seeks; turn++) {
      const start = performance.now();
      await el.seek((turn * 2_224_922) % hourMs);
      times.push(performance.now() - start);
      await new Promise(requestAnimationFrame);
    }
    return Math.max(...times);
  };
  const slowest = await host.with(seekAbout, [HOUR_MS, SEEKS]);
  console.log(`Slowest of ${SEEKS} seeks in an hour: ${slowest.toFixed(0)} ms (target: under 50)`);
});

test("dashboard", async ({ playground, page }) => {
  await openAt(playground, `${scene}wait 30m\nkill b1\nwait 1m\nstart b1\nwait 29m\n`, HOUR_MS);
  const open = async (button) => {
    const start = performance.now();
    button.click();
    // A line has no length until its plot has been measured, and is painted in the frame after.
    const line = () => button.getRootNode().querySelector(".metrics-plot .metrics-line");
    while (!(line()?.getBBox().width > 100)) await new Promise(requestAnimationFrame);
    await new Promise(requestAnimationFrame);
    return performance.now() - start;
  };
  const ms = await page.getByRole("button", { name: "Metrics" }).evaluate(open);
  console.log(`Opening the dashboard of an hour: ${ms.toFixed(0)} ms (target: under 500)`);
});

test("sweep", async ({ playground, page }) => {
  await openAt(playground, `${scene}wait 20s\nkill b1\nwait 20s\nstart b1\nwait 20s\n`, 60_000);
  await playground.click("More", "Sweep");
  await playground.fill({ Seeds: "50" });
  const [dialog, start] = [page.getByRole("dialog"), performance.now()];
  await page.keyboard.press("Enter");
  await dialog.getByRole("progressbar").waitFor();
  await dialog.getByRole("progressbar").waitFor({ state: "hidden" });
  const seconds = (performance.now() - start) / 1000;
  console.log(
    `Sweep of a minute, ${await dialog.getByRole("status").textContent()}: ${seconds.toFixed(1)} s (target: under 15)`,
  );
});
