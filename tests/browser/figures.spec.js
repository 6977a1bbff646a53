// A view as a figure in a column of documentation.
import { element, expect, test, textSizes } from "./host.js";
import { layoutFaults } from "./layout.js";

test.use({ viewport: { width: 736, height: 900 } });

const THREE = `topic orders partitions=3 replicas=3 min.insync.replicas=2
consumer app1 topics=orders group.id=billing auto.offset.reset=earliest
consumer app2 topics=orders group.id=billing auto.offset.reset=earliest
producer shop topic=orders rate=5/s keys=alice,bob,carol,dave,erin,frank
wait 90s
start-here
`;
const PARTITIONS = [0, 1, 2].map((index) => `[data-partition="orders-${index}"]`);
const nodes = (...names) => names.map((name) => `[data-node="${name}"]`);
const DRAWN = {
  logs: [...PARTITIONS, ...nodes("b1", "b2", "b3", "shop", "app1", "app2")],
  cluster: [...PARTITIONS, ...nodes("b1", "b2", "b3", "shop", "app1", "app2")],
  quorum: ["c1", "c2", "c3"].map((name) => `[data-controller="${name}"]`),
  groups: [...PARTITIONS, ...nodes("shop", "app1", "app2")],
};

for (const [name, drawn] of Object.entries(DRAWN)) {
  for (const language of ["en", "ja"]) {
    test(`three partitions, three brokers and two consumers fit 720 × 640: ${name}, ${language}`, async ({
      host,
      page,
    }) => {
      await host.open(element(`view="${name}" language="${language}" autoplay="false"`, THREE));
      await host.with(() => {});
      const view = page.locator(`[data-view="${name}"]`);
      for (const selector of drawn) await expect(view.locator(selector).first()).toBeVisible();
      const box = await page.locator("kafka-playground").boundingBox();
      expect(box.width).toBe(720);
      expect(box.height).toBeLessThanOrEqual(640);
      expect(await view.evaluate((it) => it.scrollHeight - it.clientHeight)).toBeLessThanOrEqual(1);
      expect(Math.min(...(await textSizes(view)))).toBeGreaterThanOrEqual(14);
      expect(await page.locator(".app").evaluate(layoutFaults)).toEqual([]);
    });
  }
}

const KEYS = `topic orders partitions=3 replicas=1
producer shop topic=orders
show keys
send shop key=alice
wait 2s
say "alice has a partition."
`;

test("a figure about keys has no counter, switch or replication, unless its author asks", async ({ host, page }) => {
  await host.open(element("", KEYS) + element('controls="acks" show="counters,replication"', KEYS));
  const [plain, asked] = [0, 1].map((index) => page.locator("kafka-playground").nth(index));
  await host.with(() => {}, null, 1);
  await expect(plain.locator('[data-key="ali"]')).toBeVisible();
  await expect(plain.locator("[data-counter], .setting, [data-fact]")).toHaveCount(0);
  await expect(asked.locator('[data-counter="lost"]')).toBeVisible();
  await expect(asked.getByRole("button", { name: "acks=1" })).toBeVisible();
  await expect(asked.locator('[data-fact="isr"]')).toHaveCount(3);
});

const OUTAGE = `topic orders assignment=1:2 min.insync.replicas=2
producer shop topic=orders
send shop 2
wait 40s
send shop 3
wait 1s
say "Two are old, and three are new."
power-off b1,b2
wait 20s
say "The power fails."
`;

test("unflushed records look unlike flushed ones, and leave ghosts that explain themselves", async ({ host, page }) => {
  await host.open(element("", OUTAGE));
  const record = (offset) => page.locator(`[data-node="b1"] [data-offset="${offset}"]`);
  const fill = (offset) => record(offset).evaluate((it) => getComputedStyle(it).backgroundColor);
  await expect(page.locator('[data-node="b1"]')).toContainText("3 only in the page cache");
  expect(await fill(1)).not.toBe(await fill(2));
  await expect(record(1).locator("..")).toHaveAccessibleName(/flushed to disk/);

  await host.with((el) => el.goToStep(2));
  const ghosts = page.getByRole("group", { name: "Lost records" }).getByRole("img");
  await expect(ghosts).toHaveText(["2", "3", "4"]);
  await expect(record(2)).toHaveCount(0);
  await ghosts.first().click();
  await expect(page.locator(".side")).toContainText(/power/);
});

test("a scene's title adds only its own line to the height of an element", async ({ host, page }) => {
  await host.open(element("", "scene Raft\ntopic orders\nwait 8s\nsay Hello view=quorum\n"));
  await host.with(() => {});
  expect((await page.locator("kafka-playground").boundingBox()).height).toBeLessThanOrEqual(640);
});

test("a spotlight scrolls to what it lights, and dims all that can be scrolled to", async ({ playground, page }) => {
  await page.setViewportSize({ width: 1280, height: 500 });
  await playground.openAtEnd("cluster brokers=6\ntopic orders replicas=6\nview logs spotlight=b6\nwait 1s\n");
  await expect(playground.node("b6")).toBeInViewport({ ratio: 0.9 });
  const view = page.locator(".view");
  expect(await view.evaluate((it) => it.scrollTop)).toBeGreaterThan(0);
  const height = await view.evaluate((it) => it.scrollHeight);
  await expect(page.locator(".view-veil > rect")).toHaveAttribute("height", String(height));
});

for (const [view, words, others] of [
  ["logs", "above the high watermark", "Out of sync"],
  ["cluster", "Out of sync", "above the high watermark"],
  ["quorum", "A candidate asks for a vote", "above the high watermark"],
  ["groups", "position (next to read)", "above the high watermark"],
]) {
  test(`the legend under the ${view} view explains that view's marks`, async ({ host, page }) => {
    await host.open(element(`view="${view}" panels="clients,legend" autoplay="false"`, THREE));
    const legend = page.getByRole("list", { name: "Legend" });
    await expect(legend).toContainText(words);
    await expect(legend).not.toContainText(others);
    await expect.poll(() => legend.evaluate(layoutFaults)).toEqual([]);
  });
}
