// Disks, links, copies, quotas and held requests, by clicking. tests/store has the rules for when each is drawn.
import { axeOn } from "./axe.js";
import { element, expect, test } from "./host.js";
import { layoutFaults } from "./layout.js";

const SHOP = "topic orders assignment=1:2:3\nproducer shop topic=orders rate=5/s\nwait 2s\n";
const SLOW_NETWORK = `cluster latency=200ms
topic orders assignment=1:2:3
producer shop topic=orders acks=1
send shop
wait 5s
send shop &
wait 100ms
`;
const STRAINED = `cluster bandwidth=1MB/s disk=1GB
topic orders partitions=3
kafka-configs.sh --alter --client noisy --add-config producer_byte_rate=10000
preload orders 900MB size=100
producer noisy topic=orders client.id=noisy rate=50/s size=1000
kill b3
wait 10s
wipe b3
start b3
slow-disk b2 10ms
wait 20s
`;

test("a replaced broker's copy is drawn with its time left, and the wait is skipped", async ({ playground: it }) => {
  await it.openAtEnd(`cluster bandwidth=1MB/s\n${SHOP}`);
  await it.click("Inspect topic orders", "Preload…");
  await it.fill({ "Size of all its partitions": "300MB" });
  await it.click("Preload", "Kill broker 3", "Inspect broker 3", "Wipe the disk", "Start broker 3", "Play");
  // Until the old session has run out, the caption is about that.
  await expect(it.button("Skip the wait")).toBeVisible({ timeout: 60_000 });
  await expect(it.node("b3")).toContainText(/MB to copy, about \d\smin left/);
  await it.click("Pause");
  await expect(it.node("b3")).toContainText(/\d+% copied/);
  await expect(it.node("b3")).toContainText("link saturated");
  await expect(it.page.locator(".view")).toContainText("no benchmark of Kafka");
  await it.click("Skip the wait");
  await expect(it.fact("orders-0", "isr")).toHaveText("1, 2, 3");
});

test("a full disk halts a broker, which starts again once it is repaired", async ({ playground: it }) => {
  await it.openAtEnd(SHOP);
  await it.click("Inspect broker 1", "Fill its disk", "Play");
  await expect(it.node("b1")).toContainText(/halted[^]*disk full/);
  await expect(it.fact("orders-0", "isr")).toHaveText("2, 3");
  await it.click("Repair the disk", "Start broker 1");
  await expect(it.fact("orders-0", "isr")).toHaveText("1, 2, 3");
  await expect(it.node("b1")).not.toContainText("disk full");
});

test("a request is clicked in flight, held, and released with the keyboard", async ({ playground: it, page }) => {
  await it.openAtEnd(`${SLOW_NETWORK}view cluster\n`);
  await page.getByRole("img", { name: "Records in flight" }).click();
  await it.click("Hold Produce from shop to b1", "Play");
  await expect(it.node("shop")).toContainText("Produce to broker 1 is held");
  await expect(page.getByRole("img", { name: "Produce held" })).toBeVisible();
  await it.click("More", "Requests");
  await expect(it.counter("acked")).toHaveText("1");
  await it.button("Release Produce from shop to b1").press("Enter");
  await it.click("Play");
  await expect(it.counter("acked")).toHaveText("2");
});

test("a request that is painted on the Logs view is held by clicking it", async ({ playground: it, page }) => {
  await it.openAtEnd(SLOW_NETWORK);
  // The only thing that is painted solid blue is the record on its way.
  const findRecord = (canvas) => {
    const { data, width } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
    const at = new Uint32Array(data.buffer).findIndex(
      (_, i) => data[4 * i + 3] === 255 && data[4 * i + 2] - data[4 * i] > 150,
    );
    const { left, top } = canvas.getBoundingClientRect();
    return at < 0 ? null : [left + (at % width), top + Math.floor(at / width) + 8];
  };
  const canvas = page.locator(".logs-flights");
  await expect.poll(() => canvas.evaluate(findRecord)).not.toBeNull();
  await page.mouse.click(...(await canvas.evaluate(findRecord)));
  await it.click("Hold Produce from shop to b1");
  await expect(it.node("shop")).toContainText("Produce to broker 1 is held");
});

test("a quota throttles a producer until it is removed", async ({ playground: it }) => {
  await it.openAtEnd("topic orders assignment=1\nproducer shop topic=orders rate=50/s size=5000\nwait 1s\n");
  await it.click("Inspect producer shop", "Limit what it sends…");
  await it.fill({ "For each broker, at most": "0" });
  await it.click("Apply");
  await expect(it.page.getByRole("dialog")).toContainText("a speed above zero");
  await it.fill({ "For each broker, at most": "20kB/s" });
  await it.click("Apply", "Play");
  await expect(it.node("shop")).toContainText("throttled quota 20 kB/s");
  await it.click("Remove producer_byte_rate");
  await expect(it.node("shop")).not.toContainText("quota");
});

for (const language of ["en", "ja"]) {
  test(`gauges and long offsets fit an article's column, in ${language}`, async ({ host, page }) => {
    await page.setViewportSize({ width: 736, height: 1000 });
    await host.open(element(`language="${language}" autoplay="false"`, `${STRAINED}start-here\n`));
    for (const view of ["logs", "cluster"]) {
      await host.with((el, view) => el.setAttribute("view", view), view);
      await expect(page.locator(`[data-view=${view}] [data-gauge]`)).toHaveCount(6);
      expect.soft(await page.locator(".app").first().evaluate(layoutFaults), view).toEqual([]);
    }
  });
}

test("gauges and tags pass axe", async ({ playground: it, page }) => {
  await it.openAtEnd(STRAINED);
  await it.click("Inspect broker 3");
  const axe = (await axeOn(page)).withTags(["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "wcag22aa"]);
  expect((await axe.analyze()).violations).toEqual([]);
});
