// Terms that explain themselves. How they are found is tested in src/glossary.
import { element, expect, test } from "./host.js";

const LESSON = "./#lesson=acks-1-loses&step=3";
const term = (page, region, name) => page.locator(`${region} [data-term="${name}"]`).first();
const tip = (page) => page.getByRole("tooltip");

test("a tip stays while the pointer is on its term or on itself", async ({ page }) => {
  await page.clock.install();
  await page.goto(LESSON);
  await term(page, ".narration", "producer").hover();
  await expect(tip(page)).toContainText("A client that writes records");
  await tip(page).hover();
  await page.clock.fastForward(1000);
  await expect(tip(page)).toBeVisible();
  await page.mouse.move(0, 0);
  await expect(tip(page)).toBeHidden();
});

test("a lesson's terms take the focus, and keep it when Esc dismisses the tip", async ({ page }) => {
  await page.goto(LESSON);
  const producer = term(page, ".narration", "producer");
  await producer.focus();
  await expect(producer).toHaveAccessibleDescription(/writes records/);
  await expect(tip(page)).toBeVisible();
  await page.keyboard.press("Escape");
  await expect(tip(page)).toBeHidden();
  await expect(producer).toBeFocused();
});

test("the first screen's terms are no tab stops, and a setting explains its own", async ({ playground: it, page }) => {
  await it.open();
  await expect(term(page, ".toolbar", "min.insync.replicas")).toBeVisible();
  await expect(page.locator("[data-term][tabindex]")).toHaveCount(0);
  await it.button("min.insync.replicas=1").focus();
  await page.keyboard.press("Tab");
  await expect(tip(page)).toContainText("Default: 1");
});

test("Esc dismisses the tip, and not the panel or the form behind it", async ({ playground: it, page }) => {
  await it.openAtEnd("topic orders\nwait 1s\n");
  await it.click("Inspect partition orders-0");
  await term(page, ".side", "ISR").hover();
  await expect(tip(page)).toContainText("in-sync replicas");
  await page.keyboard.press("Escape");
  await expect(tip(page)).toBeHidden();

  await it.click("Your cluster", "New cluster…");
  await term(page, "dialog", "quorum").hover();
  await tip(page).hover();
  await page.keyboard.press("Escape");
  await expect(tip(page)).toBeHidden();
  await expect(page.getByRole("dialog")).toBeVisible();
  await expect(it.side).toBeVisible();
});

test("a marked sentence still changes with the run", async ({ playground: it, page }) => {
  await it.open();
  await expect(page.locator(".caption [data-term]").first()).toBeVisible();
  const before = await it.caption.getByRole("status").textContent();
  await it.node("b1").getByRole("button", { name: "Kill broker 1" }).click();
  await expect(it.caption).not.toContainText(before);
  await expect(it.caption).toContainText(/broker 1/i);
});

test("an element fetches the glossary only once the reader comes in", async ({ host, page }) => {
  await host.open(`<p>Docs</p>${element()}`);
  await host.playground.grows(host.playground.counter("acked"), 1);
  expect(host.requests.filter((path) => path.includes("glossary"))).toEqual([]);
  await page.locator("kafka-playground").hover();
  await term(page, ".toolbar", "acks").hover();
  await expect(tip(page)).toContainText("What a producer waits for");
});

test.describe("on a Japanese phone", () => {
  test.use({ locale: "ja-JP", hasTouch: true, viewport: { width: 360, height: 740 } });

  test("a tap opens a tip, and a tap elsewhere closes it", async ({ page }) => {
    await page.goto("./#lesson=acks-1-loses");
    await term(page, ".narration", "leader").tap();
    await expect(tip(page)).toContainText("書き込みを受け付けるレプリカ");
    await expect(tip(page)).toBeInViewport({ ratio: 1 });
    await page.getByRole("heading", { level: 1 }).tap();
    await expect(tip(page)).toBeHidden();
  });
});
