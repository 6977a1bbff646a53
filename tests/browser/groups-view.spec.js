// The Groups view: who reads what, and how far.
import { axeOn } from "./axe.js";
import { element, expect, test } from "./host.js";
import { layoutFaults } from "./layout.js";

const BILLING = "topics=orders group.id=billing commit=after auto.offset.reset=earliest";
const GROUP = `view groups
topic orders partitions=3 replicas=3
producer shop topic=orders
consumer app1 ${BILLING} client.id=app1
consumer app2 ${BILLING} client.id=app2
send shop 4 partition=0
send shop 3 partition=2
wait 20s
`;
const CRASH = `${GROUP}kill app2\nsend shop 2 partition=2\nwait 6s\n`;
const KEYS = `view groups
show keys
topic orders partitions=2
producer shop topic=orders
send shop 2 key=alice
send shop key=bob
wait 5s
`;
const PROCESSOR = `view groups
topic orders
topic receipts
producer shop topic=orders linger.ms=500
processor job from=orders to=receipts transactional.id=job sink=plain auto.offset.reset=earliest
wait until assigned-count job == 1
send shop 2
send shop value=work:5s
wait 3s
`;
const CROWD = `view groups
topic orders partitions=12
${Array.from({ length: 9 }, (_, n) => `consumer app${n} ${BILLING} client.id=app${n}`).join("\n")}
consumer audit topics=orders
wait 20s
kill app8
wait 2s
`;

test.use({ reducedMotion: "reduce" });

const row = (page, partition) => page.locator(`[data-view=groups] [data-partition="${partition}"]`);
const arrow = (page, from) => page.locator(`.groups-wires [data-from="${from}"]`);

async function embed(host, script, attributes = "") {
  await host.open(element(attributes, `${script}say "Look."\n`));
  await host.with((el) => el.goToStep(1));
  await expect(host.page.locator("[data-view=groups] [data-partition]").first()).toBeVisible();
  return host.page.locator("kafka-playground");
}

test("a dead member's partition stands still, with the timer that it waits for", async ({ playground: it, page }) => {
  await it.openAtEnd(CRASH);
  await expect(row(page, "orders-2")).toContainText("committed offset 3");
  await expect(row(page, "orders-2")).toContainText("nobody reads this: 6.0 s");
  await expect(it.node("app2")).toContainText(/still has p2.*session\.timeout\.ms/);
  await expect(arrow(page, "orders-2 lane billing")).toHaveAttribute("data-state", "silent");
  await row(page, "orders-2").getByText("nobody reads this").click();
  await expect(it.side).toContainText("session.timeout.ms");

  await it.openAtEnd(`${CRASH}wait 45s\n`);
  await expect(row(page, "orders-2")).toContainText(/app2 → nobody for 4\d\.\d s → app1/);
  await expect(arrow(page, "orders-2 lane billing")).toHaveAttribute("data-to", "app1");
  await expect(it.node("app1")).toContainText("owns p0, p1, p2");
});

test("an arrow runs from its lane to its owner", async ({ playground: it, page }) => {
  await it.openAtEnd(GROUP);
  const [head, pill] = [arrow(page, "orders-2 lane billing").locator(".wire-head"), it.node("app2")];
  const [tip, body] = [await head.boundingBox(), await pill.locator(".pill-body").boundingBox()];
  expect(Math.abs(tip.x + tip.width - body.x)).toBeLessThan(8);
  expect(tip.y > body.y && tip.y + tip.height < body.y + body.height).toBe(true);
});

test("arrows follow a change of font size", async ({ playground: it, page }) => {
  await it.openAtEnd(GROUP);
  await page.locator("[data-view]").evaluate((view) => view.style.setProperty("font-size", "17px"));
  const gap = async () => {
    const tip = await arrow(page, "orders-2 lane billing").locator(".wire-head").boundingBox();
    return Math.abs(tip.x + tip.width - (await it.node("app2").locator(".pill-body").boundingBox()).x);
  };
  await expect.poll(gap).toBeLessThan(8);
});

test("keys find their partitions, and one can be followed", async ({ playground: it, page }) => {
  await it.openAtEnd(KEYS);
  await expect(it.node("shop")).toContainText("murmur2 of key, mod 2");
  await expect(arrow(page, "shop key alice")).toHaveAttribute("data-to", "orders-1 head");
  await expect(row(page, "orders-1").locator("[data-key]")).toHaveText(["0alice", "1alice"]);
  await it.click("Follow key bob, which goes to p0");
  await expect(row(page, "orders-1").locator("[data-dimmed]")).toHaveCount(2);
  await expect(row(page, "orders-0").locator("[data-dimmed]")).toHaveCount(0);
});

test("a transaction frames a processor's output and offset, but not its sink", async ({ playground: it, page }) => {
  await it.openAtEnd(PROCESSOR);
  const frame = page.locator("[data-transactional]");
  await expect(frame.locator('[data-partition="receipts-0"] [data-part=open]')).toHaveCount(2);
  await expect(frame).toContainText("3, if it commits");
  await expect(frame.locator('[data-sink], [data-partition="orders-0"]')).toHaveCount(0);
  await expect(page.locator("[data-sink=job]")).toContainText("2 writes");

  await it.openAtEnd(`${PROCESSOR}wait 5s\n`);
  await expect(frame.locator("[data-part=committed]")).toHaveCount(3);
  await expect(row(page, "orders-0")).toContainText("committed offset 3");
});

test("the keyboard inspects a group and asks why of a record", async ({ playground: it, page }) => {
  await it.openAtEnd(GROUP);
  await it.button("Inspect group billing").press("Enter");
  await expect(it.side.getByRole("button", { name: "Add a consumer to group billing" })).toBeVisible();
  await page.locator(".view-pick").press("Enter");
  await page.keyboard.press("ArrowRight");
  await expect(row(page, "orders-0").getByRole("img", { name: "Offset 1", exact: true })).toBeFocused();
  await page.keyboard.press("Enter");
  await expect(it.side).toContainText(/offset 1/i);
});

test("a crowd is summarised, and any partition is a click away", async ({ playground: it, page }) => {
  await it.openAtEnd(CROWD);
  await expect(page.locator("[data-group=billing]")).toContainText(/\d more/);
  await expect(row(page, "orders-11")).toHaveCount(0);
  await it.click("Show orders-11, which some group leaves unread");
  await expect(row(page, "orders-11")).toContainText("not reading: 2.0 s");
  await expect(it.node("app8")).toContainText("still has p11");
});

test("compared runs each have their own rows", async ({ playground: it, page }) => {
  await it.openAtEnd(`${CRASH}wait 10s\n`);
  await it.click("More", "Compare");
  await it.fill({ Setting: "session.timeout.ms=6000" });
  await it.click("Run side by side");
  await expect(row(page, "orders-2").first()).toContainText("nobody reads this");
  await expect(row(page, "orders-2").last()).toContainText("read by app1");
  expect(await page.locator(".compare").evaluate(layoutFaults)).toEqual([]);
});

test("three partitions and two consumers fit 720 by 640, and export as drawn", async ({ host, page }) => {
  await page.setViewportSize({ width: 736, height: 900 });
  const playground = await embed(host, CRASH);
  expect((await playground.boundingBox()).height).toBeLessThanOrEqual(640);
  await expect(page.locator("[data-view] [data-partition]")).toHaveCount(3);
  const sizes = await page
    .locator("[data-view] *")
    .evaluateAll((all) => all.map((it) => getComputedStyle(it).fontSize));
  expect(Math.min(...sizes.map(parseFloat))).toBeGreaterThanOrEqual(14);
  const svg = await host.with((el) => el.toSVG());
  for (const words of ["committed offset 3", "nobody reads this", "still has p2"]) expect(svg).toContain(words);
});

for (const [name, script] of Object.entries({ CRASH, KEYS, PROCESSOR, CROWD })) {
  test(`${name.toLowerCase()}: every word has room, and axe finds nothing`, async ({ host, page }) => {
    const playground = await embed(host, script, 'theme="auto" controls="kill,why,menus"');
    for (const [width, colorScheme] of [
      [360, "light"],
      [736, "dark"],
      [1366, "light"],
    ]) {
      await page.setViewportSize({ width, height: 900 });
      await page.emulateMedia({ colorScheme });
      await expect.poll(() => playground.locator(".app").evaluate(layoutFaults)).toEqual([]);
      const axe = (await axeOn(page)).include({ fromShadowDom: ["kafka-playground", ".view"] });
      const { violations } = await axe.withTags(["wcag2a", "wcag2aa", "wcag22aa"]).analyze();
      expect(violations.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html}`))).toEqual([]);
    }
  });
}
