// The Cluster view as a user meets it. tests/store/cluster.rs checks what it decides to draw.
import { axeOn } from "./axe.js";
import { element, expect, test, textSizes } from "./host.js";
import { layoutFaults } from "./layout.js";

const ONE_PARTITION = `cluster controllers=1
view cluster
topic orders assignment=1:2:3
producer shop topic=orders rate=5/s
wait 3s
`;
const THREE_OF_EACH = `view cluster
topic orders partitions=3 min.insync.replicas=2
producer shop topic=orders rate=5/s
consumer app1 topics=orders group.id=billing
consumer app2 topics=orders group.id=billing
wait 12s
`;
const ZONES = `cluster brokers=6 racks=a,b,c\n${THREE_OF_EACH}`;

const replica = (it, broker) => it.node(broker).locator('[data-partition="orders-0"]');
const view = (page) => page.locator('[data-view="cluster"]');
const overflow = (page) => view(page).evaluate((root) => root.scrollHeight - root.clientHeight);

async function play(it, script) {
  await it.openAtEnd(script);
  await it.setSpeed("16×");
  await it.click("Play");
}

/** An element that is paused at the end of `script`. */
async function embed(host, script, attributes = "") {
  await host.open(element(attributes, `${script}say "Here."\n`));
  await host.with((el) => el.goToStep(1));
  return host.page.locator("kafka-playground");
}

test("a link is cut by pointing at its ends, and healed and slowed from its label", async ({
  playground: it,
  page,
}) => {
  await play(it, ONE_PARTITION);
  await it.click("Cut or slow a link", "Pick broker 1", "Pick controller 101");
  await expect(replica(it, "b2")).toContainText("Leader");
  await expect(replica(it, "b1")).toContainText("Thinks it leads");

  const link = it.button("Link between broker 1 and controller 101");
  await link.click();
  await page.keyboard.press("Escape");
  await expect(link).toBeFocused();
  await page.keyboard.press("Enter");
  await it.button("Heal").press("Enter");
  await expect(replica(it, "b1")).toContainText("In sync");
  await expect(link).toHaveCount(0);
  await it.click("Slow to 500ms");
  await expect(link).toHaveText("+500 ms");
  expect(await it.script()).toMatch(/cut b1 c1\n[^]*heal b1 c1\n[^]*slow b1 c1 500ms\n/);
});

test("the keyboard alone cuts a link one way, and Esc backs out", async ({ playground: it, page }) => {
  await it.openAtEnd(ONE_PARTITION);
  const start = it.button("Cut or slow a link");
  await start.press("Enter");
  await expect(it.button("Pick producer shop")).toBeFocused();
  await page.keyboard.press("Escape");
  await expect(start).toBeFocused();

  await page.keyboard.press("Enter");
  await it.button("Cut one way").press("Enter");
  await it.button("Pick broker 2").press("Enter");
  await expect(view(page).getByRole("status")).toHaveText("Pick what broker 2 cannot reach.");
  await page.keyboard.press("ArrowLeft");
  await page.keyboard.press("Enter");
  const link = it.button("Link between broker 2 and broker 1");
  await expect(link).toHaveAttribute("aria-description", "broker 2 cannot connect to broker 1");
  await expect(page.getByRole("list", { name: "Traffic" })).toContainText(
    "broker 2 copies from broker 1, but nothing gets through",
  );
  expect(await it.script()).toContain("cut b2 -> b1\n");
});

test("zones are cut from each other, cut off, and healed", async ({ playground: it, page }) => {
  await it.openAtEnd(ZONES);
  const corner = { position: { x: 20, y: 20 } };
  const pick = async (...zones) => {
    await it.click("Cut or slow a link");
    for (const zone of zones) await it.button(`Pick zone ${zone}`).click(corner);
  };
  await pick("a", "b");
  await it.click("Link between zone a and zone b", "Heal");
  await pick("c", "c");
  const zone = page.getByRole("group", { name: "Zone c" });
  await expect(zone).toContainText("cut off");
  await it.click("Inspect zone c");
  await expect(it.side).toContainText("cut off · 3 of 3 running");
  await it.click("Heal its links", "Kill all");
  await expect(zone).not.toContainText("cut off");
  await expect(it.node("b6")).toContainText("killed");
  expect(await it.script()).toMatch(
    /cut zone:a zone:b\nheal zone:a zone:b\nisolate zone:c\nheal zone:c\nkill zone:c\n/,
  );
});

test("a replica leads to its partition and to why it is out of sync", async ({ playground: it }) => {
  await it.openAtEnd(`${ONE_PARTITION}kill b3\nwait 12s\n`);
  await expect(replica(it, "b3")).toContainText(/Out of sync.*\d+ behind/);
  await it.click("Inspect orders-0 on broker 3");
  await expect(it.side).toContainText("Under-replicated");
  await replica(it, "b3").getByText("Out of sync").click();
  await expect(it.side).toContainText("You kill broker 3.");
});

test("a request on a slow network is drawn on its wire, and answers Why", async ({ playground: it, page }) => {
  await it.openAtEnd(`cluster latency=400ms\nview cluster\ntopic orders assignment=1\nproducer shop topic=orders
send shop\nwait until acked shop == 1\nsend shop\nwait 200ms\n`);
  await view(page).getByRole("img", { name: "Records in flight" }).click();
  await expect(it.side).toContainText("Produce");
});

test('panels="network" leads to the links, with no other control', async ({ host, playground: it }) => {
  await embed(host, "topic orders\n", 'controls="none" panels="network"');
  await it.click("Cluster", "Cut or slow a link", "Pick broker 1", "Pick broker 2");
  await expect(host.page.getByRole("img", { name: "Link between broker 1 and broker 2: cut" })).toBeVisible();
  await it.click("Heal all");
  await expect(host.page.getByRole("img", { name: /^Link between/ })).toHaveCount(0);
});

test("three of each fit 720 by 640, and a picture of them has their words and wires", async ({ host, page }) => {
  await page.setViewportSize({ width: 736, height: 900 });
  const playground = await embed(host, `${THREE_OF_EACH}cut b1 b2\n`);
  await expect(view(page).locator("[data-partition]")).toHaveCount(9);
  expect((await playground.boundingBox()).height).toBeLessThanOrEqual(640);
  expect(Math.min(...(await textSizes(view(page))))).toBeGreaterThanOrEqual(14);
  const wire = await view(page)
    .locator('[data-traffic="produce"] > path')
    .first()
    .evaluate((path) => getComputedStyle(path).d.replace(/path|[ ()"]/g, ""));
  const svg = await host.with((el) => el.toSVG());
  for (const words of [">Broker 3<", ">orders-2<", ">cut<"]) expect(svg).toContain(words);
  expect(svg.replaceAll(" ", "")).toContain(wire);
});

test("one topic without replication is a band across the brokers, and has nothing to scroll", async ({
  host,
  page,
}) => {
  await embed(host, "view cluster hide=controllers,replication,buttons\ntopic orders partitions=3\n");
  await expect(view(page).locator("[data-partition]")).toHaveText([/^Partition/, /^Partition/, /^Partition/]);
  const band = await view(page).locator(".cluster-wire-band").boundingBox();
  for (const part of await view(page).locator("[data-partition], [data-topic]").all()) {
    const { x, y, width, height } = await part.boundingBox();
    expect(x > band.x && x + width < band.x + band.width && y > band.y && y + height < band.y + band.height).toBe(true);
  }
  expect(await overflow(page)).toBe(0);
});

for (const [name, script] of Object.entries({
  "three of each, with faults": `${THREE_OF_EACH}cut b1 b2\nslow b3 c1 500ms\nkill app2\nwait 4s\n`,
  "a zone that is cut off": `${ZONES}isolate zone:c\nwait 12s\n`,
  "thirty brokers": `cluster brokers=30 racks=a,b,c\nview cluster\ntopic orders partitions=1000\nkill b4\nwait 10s\n`,
})) {
  test(`nothing overlaps or scrolls at 1366 by 680, or overlaps at 360: ${name}`, async ({ playground: it, page }) => {
    await page.setViewportSize({ width: 1366, height: 680 });
    await it.openAtEnd(script);
    await expect.poll(() => overflow(page)).toBe(0);
    await expect.poll(() => view(page).evaluate(layoutFaults)).toEqual([]);
    await page.setViewportSize({ width: 360, height: 680 });
    await expect.poll(() => view(page).evaluate(layoutFaults)).toEqual([]);
  });
}

test("two compared runs each have their own picture", async ({ playground: it, page }) => {
  await it.openAtEnd(`${ONE_PARTITION}cut b1 b2,b3\nwait 5s\n`);
  await it.click("More", "Compare");
  await page.getByRole("dialog").getByRole("button", { name: "acks=0" }).click();
  await expect(it.button("Link between broker 1 and broker 3")).toHaveCount(2);
  await expect.poll(() => page.locator(".compare").evaluate(layoutFaults)).toEqual([]);
});

test("axe finds nothing in the view, or while a link is being picked", async ({ playground: it, page }) => {
  await it.openAtEnd(`${ZONES}isolate zone:c\ncut b1 b2\nkill b4\nwait 12s\n`);
  const violations = async () => {
    const axe = (await axeOn(page)).include({ fromShadowDom: ["#playground", "[data-view]"] });
    return (await axe.analyze()).violations.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html}`));
  };
  for (const colorScheme of ["light", "dark"]) {
    await page.emulateMedia({ colorScheme });
    expect(await violations()).toEqual([]);
  }
  await it.click("Cut or slow a link");
  expect(await violations()).toEqual([]);
});
