// Links, files and reloads, in a browser. tests/store has the link format and what a reload keeps.
import { readFileSync } from "node:fs";
import { Playground, expect, test } from "./playground.js";

const sample = (name) => readFileSync(new URL(`../links/${name}`, import.meta.url), "utf8");

/** The opening scene, paused, with a secret set and a broker killed. */
async function tampered(it) {
  await it.open();
  await it.type("set shop ssl.key.password=hunter2");
  await it.click("Close the drawer", "Pause", "Kill broker 1", "Next event", "Next event", "Step back");
}

/** All that the stage and the clock say. */
const view = (page) => page.locator("[data-view], .counters, .transport-clock").allTextContents();

test("a link opens the same run, moment, theme and edits in a fresh browser", async ({
  playground: it,
  page,
  browser,
}) => {
  await tampered(it);
  await it.click("More", "Switch between light and dark", "More", "Script");
  await page.getByRole("textbox", { name: "Script", exact: true }).fill("topic draft");
  await it.click("Close the drawer", "Share", "Link or file");
  const link = await page.getByRole("textbox", { name: "Link" }).inputValue();

  const context = await browser.newContext({ viewport: page.viewportSize() });
  const fresh = new Playground(await context.newPage());
  await fresh.page.goto(link);
  await expect.poll(() => view(fresh.page)).toEqual(await view(page));
  await expect(fresh.page.locator(".app")).toHaveCSS("color-scheme", "dark");
  expect(await fresh.script()).toBe("topic draft");
  await context.close();
});

test("a reload restores the run", async ({ playground: it, page }) => {
  await tampered(it);
  const before = await view(page);
  await page.addInitScript(() => (window.kept = JSON.stringify(sessionStorage)));
  await page.reload();
  await expect.poll(() => view(page)).toEqual(before);
  expect(await page.evaluate(() => window.kept)).toContain("ssl.key.password=hidden");
  expect(await page.evaluate(() => window.kept)).not.toContain("hunter2");
});

test("a link opens its own run again after a reload and a click", async ({ playground: it, page }) => {
  const link = `./${sample("v1/loss.link").trim()}`;
  await page.goto(link);
  await expect(it.counter("lost")).toHaveText("5");
  await page.reload();
  await it.click("Kill broker 3");
  await expect(page).not.toHaveURL(/#/);
  await page.goto(link);
  await expect(it.button("Kill broker 3")).toBeVisible();
  expect(await it.script()).toBe(sample("v1/loss.hw"));
});

test("a link that cannot be opened says why, and the run stays", async ({ playground: it, page }) => {
  await tampered(it);
  const [before, good] = [await it.script(), sample("v1/clicks.link").trim()];
  await page.evaluate((hash) => (location.hash = hash), good.slice(0, -9));
  await expect(page.getByRole("alert")).toContainText("cut off");
  expect(await it.script()).toBe(before);

  await page.evaluate((hash) => (location.hash = hash), good);
  await expect(page.getByRole("alert")).toBeHidden();
  await expect(page.getByRole("region", { name: "With acks=1" })).toBeVisible();
});

test("a run is saved without its secrets, and files open as people save them", async ({ playground: it, page }) => {
  await tampered(it);
  const download = page.waitForEvent("download");
  await it.click("Share", "Link or file", "Save .hw file");
  const saved = readFileSync(await (await download).path(), "utf8");
  expect(saved).toMatch(/ssl.key.password=hidden\n(wait .*\n)?kill b1\nwait /);

  const choose = (buffer) =>
    page.locator("[type=file]").setInputFiles({ name: "run.hw", mimeType: "text/plain", buffer });
  const refused = [
    [Buffer.from("topic sales", "utf16le"), "not UTF-8"],
    [Buffer.alloc(3_000_000, "#"), "larger than 2 MiB"],
    [Buffer.from("topic sales\ntopic sales"), "line 2"],
  ];
  for (const [bytes, reason] of refused) {
    await choose(bytes);
    await expect(page.getByRole("alert")).toContainText(reason);
  }
  await expect(it.node("b1")).toContainText(/killed/i);
  await choose(Buffer.from("\ufeff# My run\r\n\r\nTopic\tsales assignment=3:1\r\n"));
  await expect(it.fact("sales-0", "leader")).toHaveText("3");
  await expect(page.getByRole("heading", { name: "My run" })).toBeVisible();
});

test("the dialog shows the script that the link holds, comments included", async ({ playground: it, page }) => {
  await it.openAtEnd("# Ask Ada first\ntopic orders\nproducer shop topic=orders sasl.passwd=hunter2\n");
  await it.click("Share", "Link or file");
  const shown = page.getByRole("group", { name: "The script that the link and the file hold" });
  await expect(shown).toContainText("# Ask Ada first");
  await expect(shown).toContainText("sasl.passwd=hidden");
});
