// The Logs view as a picture: where things are, and how they are reached.
import { element, expect, test } from "./host.js";
import { LOSS } from "./loss.js";

test.use({ viewport: { width: 1366, height: 680 } });

const stage = (page) => page.locator('[data-view="logs"]');
const record = (it, broker, offset) => it.node(broker).locator(`[data-offset="${offset}"]`);
const left = async (locator) => Math.round((await locator.boundingBox()).x);

test("the opening scene has at most 13 controls", async ({ playground: it, page }) => {
  await it.open();
  await expect(it.button("Inspect group billing")).toBeVisible();
  expect(await stage(page).locator("button, [role=button], [tabindex='0']").count()).toBeLessThanOrEqual(13);
});

for (const width of [360, 720, 1366]) {
  test(`at ${width} px, replicas line up and arrows end at the leader`, async ({ playground: it, page }) => {
    await page.setViewportSize({ width, height: 680 });
    await it.openAtEnd(`${LOSS}send shop\nwait 3s\n`);
    expect(await left(record(it, "b1", 2))).toBe(await left(record(it, "b2", 2)));
    const line = await left(page.locator(".logs-watermark-line"));
    expect(line).toBeGreaterThan(await left(record(it, "b1", 2)));
    expect(line).toBeLessThan(await left(record(it, "b1", 3)));

    const arrow = await page.locator("[data-client=shop] .wire-head").boundingBox();
    const leader = await it.node("b2").boundingBox();
    expect(Math.abs(arrow.x + arrow.width - leader.x)).toBeLessThan(8);
    expect(arrow.y).toBeGreaterThan(leader.y);
    expect(arrow.y).toBeLessThan(leader.y + leader.height);
    await expect(page.locator("[data-client=billing]")).toHaveAttribute("data-broker", "b2");
    expect(await stage(page).evaluate((view) => view.scrollWidth - view.clientWidth)).toBe(0);
  });
}

test("three partitions fit side by side on a laptop, and one on a phone", async ({ playground: it, page }) => {
  await it.openAtEnd("topic orders partitions=3\nproducer shop topic=orders\nconsumer bill topics=orders\n");
  await expect(page.locator("[data-fact=leader]")).toHaveCount(3);
  await page.setViewportSize({ width: 360, height: 740 });
  await expect(page.locator("[data-fact=leader]")).toHaveCount(1);
  await it.click("Show orders-1: Healthy");
  await expect(it.fact("orders-1", "leader")).toBeVisible();
});

test("a square tells whether its partition holds records", async ({ playground: it, page }) => {
  await it.openAtEnd("topic orders partitions=6\nproducer shop topic=orders\nsend shop key=ann\nwait 5s\n");
  await expect(page.locator(".logs-health-square")).toHaveCount(6);
  const filled = page.locator(".logs-health-square[data-filled]");
  await expect(filled).toHaveAccessibleDescription(/holds records/);
  await filled.click();
  await expect(record(it, "b1", 0)).toBeVisible();
});

test("an offset that is too long for its record is seen to be cut short", async ({ playground: it }) => {
  await it.openAtEnd("topic orders assignment=1\nproducer shop topic=orders\nsend shop 1002\nwait 5s\n");
  await expect(record(it, "b1", 999)).toHaveText("999");
  await expect(record(it, "b1", 1001)).toHaveText("’01");
});

test("a track slides as one, and holds the tallest record", async ({ playground: it }) => {
  await it.openAtEnd("show keys\ntopic orders assignment=1\nproducer shop topic=orders\nsend shop key=ann\nwait 5s\n");
  const track = it.node("b1").locator(".logs-track");
  const countSliding = (all) => all.filter((part) => getComputedStyle(part).animationName.includes("slide")).length;
  expect(await track.locator("*").evaluateAll(countSliding)).toBe(1);
  await expect(record(it, "b1", 0)).toHaveAttribute("data-key", "ann");
  expect((await record(it, "b1", 0).boundingBox()).height).toBeLessThanOrEqual((await track.boundingBox()).height);
});

test("no style asks :has() about a child's place, which restyles the stage for every record", async ({
  playground: it,
  page,
}) => {
  await it.open();
  const rules = await stage(page).evaluate((view) =>
    view.getRootNode().adoptedStyleSheets.flatMap((sheet) => [...sheet.cssRules].map((rule) => rule.cssText)),
  );
  expect(rules.join("")).toContain(".logs-headings");
  expect(rules.filter((rule) => /:has\([^{]*:nth-/.test(rule))).toEqual([]);
});

for (const step of ["combined-nodes&step=3", "fencing&step=3", "incident-shared-id&step=4"]) {
  test(`the stage of ${step} needs no scrolling`, async ({ page }) => {
    await page.goto(`./#lesson=${step}`);
    await expect(page.locator(".narration-count")).toContainText(`${step.at(-1)} /`);
    await expect
      .poll(() => page.locator("[data-view]").evaluate((view) => view.scrollHeight - view.clientHeight))
      .toBe(0);
  });
}

test("a slide has room for three partitions", async ({ playground: it, page }) => {
  await page.setViewportSize({ width: 1920, height: 1080 });
  await it.openAtEnd("topic orders partitions=3\nproducer shop topic=orders\nconsumer bill topics=orders\nwait 9s\n");
  await it.click("Present");
  await expect(page.locator(".presenter [data-fact=leader]")).toHaveCount(3);
});

test("a press on a card selects it, on a record asks why, and on Kill does neither", async ({ playground: it }) => {
  await it.openAtEnd(LOSS);
  await it.click("Kill broker 3");
  await expect(it.side).toBeHidden();
  await it.node("b2").click({ position: { x: 20, y: 20 } });
  await expect(it.node("b2")).toHaveAttribute("data-selected");
  await expect(it.side).toContainText("Broker 2");
  await record(it, "b1", 4).click();
  await expect(it.side).toContainText(/offset 4/i);
  await expect(it.node("b2")).not.toHaveAttribute("data-selected");
  await it.controller("c2").click();
  await expect(it.button("Inspect controller 102")).toHaveAttribute("aria-current", "true");
});

test("one tab stop and the arrow keys reach a record", async ({ playground: it, page }) => {
  await it.openAtEnd(LOSS);
  const pick = stage(page).getByRole("button", { name: "Ask why about any part" });
  const focused = stage(page).locator(":focus");
  await pick.press("Enter");
  await expect(focused).toHaveText("leader 2");
  await page.keyboard.press("Escape");
  await expect(pick).toBeFocused();

  await it.node("b2").getByRole("img", { name: "Offset 0" }).focus();
  await page.keyboard.press("ArrowRight");
  await expect(focused).toHaveAccessibleName(/^Offset 1/);
  await page.keyboard.press("Enter");
  await expect(it.side).toContainText(/offset 1/i);
});

test("a request in flight is painted, and a press on it asks about it", async ({ playground: it, page }) => {
  await it.openAtEnd(
    "topic orders assignment=1\nproducer shop topic=orders\nsend shop\nwait 5s\nslow shop b1 2s\nsend shop\nwait 1s\n",
  );
  await expect(it.node("shop")).toContainText("2 s delay to broker 1");
  // The topmost pixel that is fully inked belongs to a request, since trails are faint.
  const solidPoint = (canvas) => {
    const { data, width } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
    const pixel = Math.floor(data.findIndex((byte, index) => index % 4 === 3 && byte === 255) / 4);
    const { x, y } = canvas.getBoundingClientRect();
    return pixel < 0 ? undefined : [x + (pixel % width), y + Math.floor(pixel / width) + 4];
  };
  const canvas = stage(page).locator("canvas");
  await expect.poll(() => canvas.evaluate(solidPoint)).toBeDefined();
  await page.mouse.click(...(await canvas.evaluate(solidPoint)));
  await expect(it.side).toContainText("Produce");
});

test("an element without an inspector kills clients and controllers in place", async ({
  host,
  playground: it,
  page,
}) => {
  await host.open(element('controls="kill" panels="clients,controllers"'));
  await it.click("Kill producer shop", "Kill controller 101");
  await expect(it.button("Start producer shop")).toBeVisible();
  await expect(stage(page)).toContainText("Controllers: 2 of 3 up");
  await expect(stage(page).getByRole("button", { name: "Inspect" })).toHaveCount(0);
  await expect(stage(page).locator("[data-ask]")).toHaveCount(0);
});

test("an element shows only the parts that it asks for", async ({ host, playground: it, page }) => {
  await host.open(element('controls="none" panels="none"'));
  await expect(it.node("b1")).toBeVisible();
  await expect(stage(page).locator("[data-node=shop], [data-controller], button")).toHaveCount(0);
});
