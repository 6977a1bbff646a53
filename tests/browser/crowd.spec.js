// A cluster with more processes and partitions than the stage has room for.
import { expect, test } from "./playground.js";

const SCRIPT = "cluster brokers=14\ntopic orders assignment=1:2:3,1:2:3,2:3:4,2:3:4,12:13:14\n";
const shown = (page) => page.locator("[data-node]").evaluateAll((all) => all.map((card) => card.dataset.node));

test("a chip puts a broker on the stage, and a square brings a partition into view", async ({
  playground: it,
  page,
}) => {
  await it.openAtEnd(SCRIPT);
  await expect.poll(() => shown(page)).toEqual(["b1", "b2", "b3", "b4"]);

  await it.click("Show broker 13: running", "Kill broker 13", "Show broker 1: running");
  await expect(it.button("Show broker 13: killed")).toHaveAttribute("aria-pressed", "true");
  expect(await shown(page)).toEqual(["b2", "b3", "b4", "b13"]);

  await it.setSpeed("16×");
  await it.click("Play", "Show orders-4: Under-replicated");
  await expect(it.fact("orders-4", "isr")).toHaveText("12, 14");
  expect(await shown(page)).toEqual(["b2", "b3", "b4", "b12", "b13", "b14"]);

  await page.keyboard.press("ArrowLeft");
  await expect(it.button("Show orders-3: Healthy")).toBeFocused();
});
