// An element is as tall as it needs to be, and so is a frame where its page allows it.
import { readFileSync } from "node:fs";
import { ASSETS, element, expect, test } from "./host.js";
import { linkTo } from "./playground.js";

const SMALL = "cluster brokers=1\ntopic orders\nsay Small\n";
const GROWING = `${SMALL}add-broker\nadd-broker\nadd-broker\nadd-broker\nwait 5s\nsay Larger\nkill b2\nwait 12s\nsay "${"A caption takes more lines on a phone. ".repeat(5)}"\n`;
const heightOf = (locator) => locator.evaluate((it) => it.offsetHeight);
const frame = (origin, more = "") =>
  `<iframe src="${origin}${ASSETS}embed.html${linkTo(SMALL)}" width="720" height="900" frameborder="0" ${more}></iframe>`;

test.use({ viewport: { width: 736, height: 1000 } });

async function expectFitted(page, selector = "iframe") {
  const inside = page.frameLocator(selector);
  await expect(inside.locator(".narration-text")).toHaveText("Small");
  const needed = await heightOf(inside.locator("kafka-playground"));
  expect(needed).toBeLessThan(320);
  await expect.poll(async () => Math.abs((await heightOf(page.locator(selector))) - needed)).toBeLessThanOrEqual(1);
}

test("a small figure gives back the place that was kept, unless rows asks for it", async ({ host, page }) => {
  await host.open(element("", SMALL) + element('rows="4"', SMALL) + element('height="333"', SMALL), { loader: false });
  const heights = () => page.locator("kafka-playground").evaluateAll((all) => all.map((it) => it.offsetHeight));
  expect(await heights()).toEqual([530, 530, 333]);
  await page.evaluate((url) => import(url).then(() => {}), `${ASSETS}highwater.js`);
  const [small, roomy] = [await host.with((el) => el.offsetHeight), await host.with((el) => el.offsetHeight, null, 1)];
  expect(small).toBeLessThan(320);
  expect(roomy).toBe(530);
});

test("it is as tall as its tallest step from the first, at any width", async ({ host, page }) => {
  await host.open(element("", GROWING) + element("", SMALL));
  const heightsOfSteps = async (el) => {
    const heights = [];
    for (const step of [1, 2, 3, 1]) {
      await el.goToStep(step);
      await new Promise((drawn) => requestAnimationFrame(() => requestAnimationFrame(drawn)));
      heights.push(el.offsetHeight);
    }
    return [...new Set(heights)];
  };
  const wide = await host.with(heightsOfSteps);
  expect(wide).toHaveLength(1);
  expect(wide[0]).toBeGreaterThan((await host.with((el) => el.offsetHeight, null, 1)) + 150);

  const playground = page.locator("kafka-playground").first();
  await page.setViewportSize({ width: 376, height: 1000 });
  await expect.poll(() => heightOf(playground)).toBeGreaterThan(wide[0]);
  await page.setViewportSize({ width: 736, height: 1000 });
  await expect.poll(() => heightOf(playground)).toBe(wide[0]);
});

test("a frame of the page's origin fits by itself, unless the page's styles size it", async ({ host, page }) => {
  await host.open(frame("", 'id="free"') + frame("", 'id="fixed" style="height: 500px"'), { loader: false });
  await expectFitted(page, "#free");
  await expect(page.frameLocator("#fixed").locator(".narration-text")).toHaveText("Small");
  expect(await heightOf(page.locator("#fixed"))).toBe(500);
});

test("a frame of another origin fits once the page has the loader, which heeds no other frame", async ({
  host,
  page,
}) => {
  const boast = '<script>parent.postMessage({ type: "highwater-height", height: 5000 }, "*")</script>';
  await host.open("", { files: { "other.html": boast } });
  const elsewhere = host.origin;
  await host.open(frame(elsewhere, 'id="ours"'), { loader: false });
  await expect(page.frameLocator("#ours").locator(".narration-text")).toHaveText("Small");
  expect(await heightOf(page.locator("#ours"))).toBe(900);
  await page.evaluate((url) => import(url).then(() => {}), `${ASSETS}highwater.js`);
  await expectFitted(page, "#ours");

  await page.evaluate(async (src) => {
    const heard = new Promise((done) => addEventListener("message", ({ data }) => data.height === 5000 && done()));
    document.body.append(Object.assign(document.createElement("iframe"), { id: "other", src, height: 100 }));
    await heard;
  }, `${elsewhere}/guide/other.html`);
  await expect(page.locator("#other")).toHaveAttribute("height", "100");
  await expectFitted(page, "#ours");
});

test("the manual's listener fits a frame too", async ({ host, page }) => {
  const manual = readFileSync(new URL("../../docs/embedding.md", import.meta.url), "utf8");
  const [listener] = /const frame = [^`]*/.exec(manual);
  await host.open("");
  await host.open(`${frame(host.origin)}<script>${listener}</script>`, { loader: false });
  await expectFitted(page);
});
