// What a speaker does, and sees.
import { expect, test } from "./host.js";
import { linkTo } from "./playground.js";

export const caption = (page) => page.locator(".narration-text");
export const stage = (page) => page.locator(".presenter-stage");

export async function press(page, ...keys) {
  for (const key of keys) await page.keyboard.press(key);
}

export async function present({ page }, script) {
  await page.goto(`./${linkTo(script)}`);
  await page.getByRole("button", { name: "Present" }).click();
  await expect(page.locator(".presenter .narration-count")).toContainText("1 /");
}

export async function save(playground, button) {
  const [download] = await Promise.all([playground.page.waitForEvent("download"), playground.click(button)]);
  const path = test.info().outputPath(download.suggestedFilename());
  await download.saveAs(path);
  return path;
}
