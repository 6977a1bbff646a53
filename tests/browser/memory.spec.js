// A run that reaches its memory limit.
import { expect, linkTo, test } from "./playground.js";

// Records that wait to be sent count too, which fills a run without taking the memory.
const OVERFLOWING = `topic orders
producer stuck topic=orders
producer shop topic=orders
wait 1s
pause stuck
${"send stuck 100000\n".repeat(23)}set shop rate=10000/s
wait 1m
`;

test("a run stops at its memory limit, and again after a reload", async ({ playground: it, page }) => {
  await page.goto(`./${linkTo(OVERFLOWING, 60_000)}`);
  const stop = "Line 30: the run stops here, at its memory limit of 500 MB";
  await expect(it.caption).toContainText(stop, { timeout: 60_000 });
  const moment = await it.clock.textContent();
  await page.reload();
  await expect(it.caption).toContainText(stop, { timeout: 60_000 });
  await expect(it.clock).toHaveText(moment);
  await it.click("Edit the script");
  await expect(page.getByRole("textbox", { name: "Script", exact: true })).toHaveValue(OVERFLOWING);
});
