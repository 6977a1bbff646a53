// An element is a guest in someone else's page.
import { ASSETS, element, expect, test, textSizes } from "./host.js";

const GAP = '<div style="height: 3000px"></div>';
const HOSTILE = `<style>
  * { font: italic 40px/3 serif !important; color: lime !important; letter-spacing: 9px !important; text-transform: uppercase; direction: rtl; }
  div, span, button, b, .logs-row, .logs-record, .root { display: none !important; background: red !important; }
  *::before { content: "x"; }
  :root { --ink: red; --slot: 9em; --card: red; }
</style>`;
const frames = (page, count) =>
  page.evaluate(async (left) => {
    while (left--) await new Promise(requestAnimationFrame);
  }, count);
const wasmRequests = (host) => host.requests.filter((url) => url.endsWith(".wasm"));

test("ten elements share one download, and hostile styles cross neither way", async ({ host, page }) => {
  const look = (el) =>
    [".logs-record", ".logs-role", ".logs-broker .button", ".app"].map((selector) => {
      const { color, backgroundColor, font, letterSpacing, textTransform, direction, display } = getComputedStyle(
        el.shadowRoot.querySelector(selector),
      );
      return { color, backgroundColor, font, letterSpacing, textTransform, direction, display };
    });
  await host.open(`${element('autoplay="false"').repeat(10)}<p class="note button menu">Host text</p>`);
  for (let index = 0; index < 10; index++) {
    await host.with((el, victim) => el.run(`wait 3s\nkill b${victim}\nwait 15s`), (index % 3) + 1, index);
  }
  expect(wasmRequests(host)).toHaveLength(1);
  await expect(page.locator("p.button")).toHaveCSS("display", "block");
  expect(await page.evaluate(() => [document.styleSheets.length, document.adoptedStyleSheets.length])).toEqual([1, 0]);

  const calm = await host.with(look);
  await page.evaluate((html) => document.head.insertAdjacentHTML("beforeend", html), HOSTILE);
  expect(await host.with(look)).toEqual(calm);
  for (let index = 0; index < 10; index++) {
    const isr = page.locator("kafka-playground").nth(index).locator('[data-fact="isr"]');
    await expect(isr).toHaveText(["2, 3", "1, 3", "1, 2"][index % 3]);
    await expect(isr).toBeVisible();
  }
});

test("it loads near the viewport, and rests off screen", async ({ host, playground, page }) => {
  await host.open(GAP + element());
  await frames(page, 10);
  expect(wasmRequests(host)).toEqual([]);
  await page.locator("kafka-playground").scrollIntoViewIfNeeded();
  await playground.grows(playground.counter("acked"), 1);

  await page.evaluate(() => scrollTo(0, 0));
  await frames(page, 5);
  const time = await host.with((el) => el.time);
  await frames(page, 20);
  expect(await host.with((el) => el.time)).toBe(time);
  await page.locator("kafka-playground").scrollIntoViewIfNeeded();
  await expect.poll(() => host.with((el) => el.time)).toBeGreaterThan(time);
});

test("a call loads it at once, a move keeps its run, and removal frees it", async ({ host, page }) => {
  await host.open(GAP + element());
  await page.locator("kafka-playground").evaluate((el) => el.run("kill b1"));
  await host.with((el) => document.body.prepend(el));
  expect(await host.with((el) => el.script)).toContain("kill b1");
  const left = await host.with(async (el) => {
    el.remove();
    await new Promise(requestAnimationFrame);
    const count = el.shadowRoot.querySelectorAll("*").length;
    document.body.prepend(el);
    return count;
  });
  expect(left).toBe(1);
  expect(await host.with((el) => el.script)).not.toContain("kill b1");

  await page.evaluate(() => {
    window.removed = new WeakRef(document.querySelector("kafka-playground"));
    window.removed.deref().remove();
  });
  const isCollected = () => page.requestGC().then(() => page.evaluate(() => !window.removed.deref()));
  await expect.poll(isCollected).toBe(true);
});

for (const width of [360, 700, 1100]) {
  test(`it does not shift the layout at ${width} px`, async ({ host, page }) => {
    await page.setViewportSize({ width: width + 16, height: 800 });
    const lessons = ["acks-1-loses", "min-isr", "leader-failover"].map((name) => element(`lesson="${name}"`, ""));
    const crowded = element('lesson="quorum-lost" panels="clients,controllers,legend,events,network"', "");
    await host.open(
      [element('autoplay="false"'), element('autoplay="false" panels="none" rows="3"'), ...lessons, crowded].join(""),
      { loader: false },
    );
    const heights = () => page.locator("kafka-playground").evaluateAll((all) => all.map((el) => el.offsetHeight));
    const reserved = await heights();
    await page.evaluate((url) => import(url).then(() => {}), `${ASSETS}highwater.js`);
    expect(await heights()).toEqual(reserved);
    for (let step = 1; step <= 4; step++) {
      await page.locator("kafka-playground").evaluateAll(async (all, step) => {
        for (const el of all)
          await (el.hasAttribute("lesson") ? el.goToStep(step) : el.run(step === 2 ? "kill b1" : "wait 8s"));
      }, step);
      await frames(page, 2);
      expect(await heights(), `step ${step}`).toEqual(reserved);
    }
  });
}

test("keys and the wheel stay the page's until it has the focus", async ({ host, page }) => {
  await host.open(element('lesson="min-isr" panels="events"', "") + GAP);
  await host.with((el) => el.goToStep(4));
  await page.locator(".story").hover();
  await page.mouse.wheel(0, 100);
  await expect.poll(() => page.evaluate(() => scrollY)).toBe(100);
  for (const key of ["ArrowLeft", "p"]) await page.keyboard.press(key);
  await expect(page.locator(".narration-count")).toHaveText("4 / 4");
  await expect(page.locator(".presenter")).toHaveCount(0);

  await page.locator(".narration-text").click();
  await page.keyboard.press("ArrowLeft");
  await expect(page.locator(".narration-count")).toHaveText("3 / 4");
});

test.describe("on a phone", () => {
  test.use({ viewport: { width: 360, height: 740 }, hasTouch: true });

  test("it fits, is legible, and answers to touch", async ({ host, playground, page }) => {
    await host.open(element());
    await playground.button("acks=1").tap();
    await playground.button("Kill broker 1").tap();
    await expect(playground.fact("orders-0", "leader")).toHaveText("2");
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(360);
    expect(Math.min(...(await textSizes(page.locator("[data-view]"))))).toBeGreaterThanOrEqual(14);
  });
});
