// The Embed dialog: its snippets on someone else's site.
import { expect, test } from "./host.js";

const MARKUP = "</kafka-playground><b>bold</b> &amp; <img src=x>";
const SCRIPT = `topic orders

producer shop topic=orders ssl.key.password=hunter2
send shop value='${MARKUP}'
say '${MARKUP}'
`;

const snippet = (page, name) => page.getByRole("textbox", { name, exact: true }).inputValue();

async function expectText(where) {
  await expect(where.locator("kafka-playground .narration-text")).toContainText(MARKUP);
  expect(await where.locator("kafka-playground").evaluate((el) => el.script)).toContain(`value='${MARKUP}'`);
  await expect(where.locator("img")).toHaveCount(0);
}

test("a run's text stays text in the preview and in both snippets", async ({ host, playground: it, page }) => {
  await it.openAtEnd(SCRIPT);
  await it.click("Share", "Embed");
  await expectText(page);
  const [element, frame] = [await snippet(page, "Element"), await snippet(page, "Iframe")];
  expect(element).not.toMatch(/hunter2|\n\s*\n/);

  await host.open(element, { loader: false });
  await expectText(page);
  await host.open(frame, { loader: false });
  await expectText(page.frameLocator("iframe"));
});

test("the choices reach the preview, and an iframe is as tall as they need", async ({ host, playground: it, page }) => {
  await it.openAtEnd("topic orders assignment=1:2:3\n");
  await it.click("Share", "Embed");
  const preview = page.locator("kafka-playground");
  await expect(preview.getByRole("button", { name: "Kill broker 1" })).toBeVisible();
  await page.getByRole("checkbox", { name: "kill" }).uncheck();
  await page.getByRole("checkbox", { name: "events" }).check();
  await it.click("dark");
  await expect(preview.getByRole("button", { name: "Kill broker 1" })).toBeHidden();
  await expect(preview.getByRole("region", { name: "What happened" })).toBeVisible();
  expect(await snippet(page, "Element")).toMatch(
    /controls="acks,min-isr,menus,why" panels="clients,events".* theme="dark"/,
  );
  const { width, height } = await preview.boundingBox();
  await expect.poll(() => snippet(page, "Iframe")).toContain(`height="${Math.round(height)}"`);

  await host.open((await snippet(page, "Iframe")).replace("100%", width), { loader: false });
  const inside = page.frameLocator("iframe");
  await expect(inside.getByRole("region", { name: "What happened" })).toBeVisible();
  expect(await inside.locator("html").evaluate((html) => html.scrollHeight - innerHeight)).toBe(0);
});

test("speaker notes are embedded only when they are ticked", async ({ playground: it, page }) => {
  await it.openAtEnd("topic orders\nsay Hello notes='Speak slowly'\n");
  await it.click("Share", "Embed");
  expect(await snippet(page, "Element")).not.toContain("Speak slowly");
  await page.getByLabel("Include the speaker's notes").check();
  await expect.poll(() => snippet(page, "Element")).toContain("Speak slowly");
});
