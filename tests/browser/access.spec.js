// Keyboard, screen reader, WCAG 2.2 AA, and room for every word.
import { axeOn } from "./axe.js";
import { element, expect, test } from "./host.js";
import { layoutFaults } from "./layout.js";
import { EVENTFUL, FEATUREFUL, compare, eachCoursePage, eachPanel, openEventful } from "./tour.js";

const WCAG = ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "wcag22aa"];
const WIDTHS = [360, 720, 1366, 1920];
const NARRATED = `${EVENTFUL}say "Two brokers are down."\nwait 1s\nsay "The end."\n`;
const EVERYTHING =
  'controls="acks,min-isr,elr,kill,menus,why,speed" panels="clients,controllers,legend,events,network"';

// Colours are judged when they have stopped fading.
test.use({ contextOptions: { reducedMotion: "reduce" } });

/** Only colours depend on the theme, so the dark one is checked for those alone. */
async function expectAccessible(page, name, within) {
  for (const colorScheme of ["light", "dark"]) {
    await page.emulateMedia({ colorScheme });
    const axe = await axeOn(page);
    if (within) axe.include({ fromShadowDom: ["#playground", within] });
    const { violations } = await (
      colorScheme === "light" ? axe.withTags(WCAG) : axe.withRules(["color-contrast", "link-in-text-block"])
    ).analyze();
    const found = violations.flatMap(({ id, nodes }) =>
      nodes.map(({ html, failureSummary }) => `${id}: ${html.slice(0, 160)} ${failureSummary}`),
    );
    expect.soft(found, `${name}, ${colorScheme}`).toEqual([]);
  }
}

async function resize(page, width, height) {
  await page.setViewportSize({ width, height });
  // The stage is laid out again on the frame after its size is seen to change.
  for (let frames = 0; frames < 3; frames++) await page.evaluate(() => new Promise(requestAnimationFrame));
}

async function expectRoom(page, name, part = ".app") {
  for (const width of WIDTHS) {
    // A narrow page is tall, since its caption floats over whatever has to be scrolled to.
    await resize(page, width, { 1366: 680, 1920: 1080 }[width] ?? 3000);
    expect.soft(await page.locator(part).first().evaluate(layoutFaults), `${name} at ${width} px`).toEqual([]);
  }
}

test("axe finds nothing on the first screen, in the page or in its panels", async ({ playground: it, page }) => {
  test.slow();
  await it.open();
  await it.click("Pause");
  await expectAccessible(page, "the first screen");
  await it.openAtEnd(EVENTFUL);
  await expectAccessible(page, "the page");
  await eachPanel(it, "en", (name, panel) => expectAccessible(page, name, panel));
  await compare(it);
  await resize(page, 360, 800);
  await expectAccessible(page, "two runs on a phone");
  await it.openAtEnd(FEATUREFUL);
  await expectAccessible(page, "transactions and keys on a phone");
});

test("axe finds nothing in the course", async ({ playground: it, page }) => {
  await eachCoursePage(it, "en", (name, part) => expectAccessible(page, name, part));
});

test("axe finds nothing in the page in Japanese", async ({ playground: it, page }) => {
  await openEventful(it, "ja");
  await expectAccessible(page, "the page");
});

test("axe finds nothing in an embed or in presenter mode", async ({ host, page }) => {
  await host.open(`<html lang="en"><title>Guide</title>${element(EVERYTHING, NARRATED)}`);
  await host.with((el) => el.goToStep(1));
  await expect(page.locator('[data-counter="lost"] dd')).not.toHaveText("0");
  await expectAccessible(page, "an embed");
  await host.with((el) => el.present());
  await page.keyboard.press("?");
  await expectAccessible(page, "presenter mode");
});

for (const language of ["en", "ja"]) {
  test(`nothing in the page overlaps or is cut off, in ${language}`, async ({ playground: it, page }) => {
    test.slow();
    await openEventful(it, language);
    await expectRoom(page, "the page");
    await eachPanel(it, language, async (name, panel) => {
      // A menu is placed as it opens.
      if (!panel.startsWith(".menu")) await expectRoom(page, name, panel);
    });
    await compare(it);
    await expectRoom(page, "two runs");
    await it.openAtEnd(FEATUREFUL);
    await expectRoom(page, "transactions and keys");
  });

  test(`nothing in the course overlaps or is cut off, in ${language}`, async ({ playground: it, page }) => {
    await eachCoursePage(it, language, (name, part) => expectRoom(page, name, part));
  });

  test(`nothing in an embed or a talk overlaps or is cut off, in ${language}`, async ({ host, page }) => {
    await host.open(element(`language="${language}"`, NARRATED));
    await host.with((el) => el.goToStep(1));
    await expect(page.locator('[data-counter="lost"] dd')).not.toHaveText("0");
    for (const mode of ["embedded", "presented"]) {
      for (const width of WIDTHS) {
        await resize(page, width, Math.max(640, Math.round((width * 9) / 16)));
        expect.soft(await page.locator(".root").evaluate(layoutFaults), `${mode} at ${width} px`).toEqual([]);
      }
      // Not in full screen, where the window cannot be resized.
      await host.with((el) => (Object.defineProperty(document, "fullscreenEnabled", { value: false }), el.present()));
      await expect(page.locator(".presenter")).toBeVisible();
      await expect(page.locator(".presenter-toast")).toBeEmpty();
    }
  });
}

test("the keyboard reaches every control, and the focus is never covered", async ({ playground: it, page }) => {
  await page.setViewportSize({ width: 1366, height: 680 });
  await openEventful(it, "en");
  await it.click("More", "Log lines", "Inspect broker 2");
  await page.locator(".app").evaluate((app) => {
    const controls = app.querySelectorAll(":is(a, button, input, summary):not([tabindex='-1'])");
    window.unseen = new Set([...controls].filter((control) => control.checkVisibility()));
    app.addEventListener("keyup", ({ target }) => {
      const { left, top, width, height } = target.getBoundingClientRect();
      const isOnTop = target.contains(app.getRootNode().elementFromPoint(left + width / 2, top + height / 2));
      if (isOnTop && getComputedStyle(target).outlineStyle !== "none") window.unseen.delete(target);
    });
  });
  const left = () => page.evaluate(() => window.unseen.size);
  for (let presses = 2 * (await left()); presses > 0 && (await left()) > 0; presses--) await page.keyboard.press("Tab");
  expect(await page.evaluate(() => [...window.unseen].map((control) => control.outerHTML))).toEqual([]);
});

test("Esc closes each panel in turn, and the focus returns to what opened it", async ({ playground: it, page }) => {
  await openEventful(it, "en");
  await it.button("Console").press("Enter");
  await expect(page.getByLabel("Script line or Kafka command")).toBeFocused();
  await it.button("Inspect broker 2").press("Enter");
  await expect(it.side).toBeFocused();
  await it.button("Share").press("Enter");
  for (const key of ["ArrowDown", "Enter"]) await page.keyboard.press(key);
  await expect(page.getByRole("textbox", { name: "Link" })).toBeFocused();

  for (const panel of ["dialog", ".side", ".drawer"]) {
    await expect(page.locator(panel)).toBeVisible();
    await page.keyboard.press("Escape");
    await expect(page.locator(panel)).toBeHidden();
    await expect(it.button("Share")).toBeFocused();
  }
  for (const opener of ["Inspect broker 2", "Console"]) {
    await it.button(opener).press("Enter");
    await expect(it.button(opener)).not.toBeFocused();
    await page.keyboard.press("Escape");
    await expect(it.button(opener)).toBeFocused();
  }
});

test("a screen reader hears of a failover", async ({ playground: it, page }) => {
  await it.open();
  const announcer = page.locator('.announcer[aria-live="polite"]');
  await expect(announcer).toBeEmpty();
  await it.click("Kill broker 1");
  await expect(announcer).toContainText(/broker 2/i);
  expect(await announcer.locator("p").count()).toBeLessThanOrEqual(3);
});

test("with reduced motion, nothing is animated", async ({ playground: it, page }) => {
  await it.open();
  await page.locator(".app").evaluate((app) => {
    window.animated = 0;
    new MutationObserver(() => (window.animated += app.getAnimations({ subtree: true }).length)).observe(app, {
      subtree: true,
      childList: true,
    });
  });
  await it.grows(it.counter("acked"), 8);
  expect(await page.evaluate(() => window.animated)).toBe(0);
});
