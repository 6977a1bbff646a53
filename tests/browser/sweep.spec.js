// The run under many settings and seeds.
import { LOSS } from "./loss.js";
import { expect, test } from "./playground.js";

test("a sweep can be cancelled, its cells open their runs, and it goes with its script", async ({
  playground: it,
  page,
}) => {
  const dialog = page.getByRole("dialog");
  await it.openAtEnd(LOSS);
  await it.click("More", "Sweep");
  await it.fill({ Seeds: "10000" });
  await it.click("Run sweep");
  await expect.poll(() => page.getByRole("progressbar").evaluate((bar) => bar.value)).toBeGreaterThan(0);
  await it.click("Cancel");
  await expect(dialog.getByRole("status")).toHaveText(/Cancelled after \d+ of 60000 runs/);

  await page.getByLabel("Settings to vary").fill("acks=1,all");
  await it.fill({ Seeds: "3" });
  await it.click("Run sweep");
  await expect(dialog.getByRole("status")).toHaveText("6 of 6 runs");
  await expect(dialog).toContainText("not a benchmark of Kafka");
  const lost = (acks) =>
    dialog
      .getByRole("row", { name: `acks=${acks} ` })
      .getByRole("button")
      .nth(1);
  await expect(lost("1").locator("b")).toHaveText("15");
  await expect(lost("all")).toHaveText("0");

  await lost("all").click();
  expect(await it.script()).toContain(LOSS.replace("acks=1", "acks=all").replace("20ms", "20ms seed=1"));
  await it.click("More", "Sweep");
  await expect(lost("1").locator("b")).toHaveText("15");

  await it.click("Close", "Back to my run", "Kill broker 2", "More", "Sweep");
  await expect(page.getByLabel("Settings to vary")).toHaveValue("acks=1,all");
  await expect(dialog.getByRole("table")).toBeHidden();
});
