// Two runs side by side, and one join under three protocols.
import { LOSS } from "./loss.js";
import { expect, test } from "./playground.js";

test("compared runs take the same clicks, and mark where they part", async ({ playground: it, page }) => {
  await it.openAtEnd(LOSS);
  await it.click("More", "Compare");
  await it.fill({ Setting: "acks=2" });
  await it.click("Run side by side");
  await expect(page.getByRole("alert")).toContainText("ConfigException");
  await it.fill({ Setting: "acks=all" });
  await it.click("Run side by side");
  const [original, changed] = ["Your run", "With acks=all"].map((name) => page.getByRole("region", { name }));
  await expect(original.locator("[data-counter=lost] dd")).toHaveText("5");
  await expect(changed.locator("[data-counter=acked] dd")).toHaveText("7");
  await expect(changed.locator("[data-counter=lost] dd")).toHaveText("0");

  await changed.getByRole("button", { name: "Kill broker 3" }).click();
  await expect(it.button("Start broker 3")).toHaveCount(2);
  await expect(page.locator(".scrubber [data-kind=divergence]")).toHaveCount(1);
  await page.getByRole("button", { name: "First divergence" }).click();
  await expect(it.button("Kill broker 3")).toHaveCount(2);

  await it.click("Keep acks=all");
  expect(await it.script()).toBe(`${LOSS.replace("acks=1", "acks=all")}kill b3\n`);
});

test("the compared run says why of its own, until the comparison stops", async ({ playground: it, page }) => {
  await it.openAtEnd(LOSS);
  await it.click("More", "Compare");
  await page.getByRole("dialog").getByRole("button", { name: "acks=0" }).click();
  await page.getByRole("region", { name: "With acks=0" }).getByRole("button", { name: "lost: why?" }).click();
  await expect(it.side.getByRole("list", { name: "Causes" }).first()).toContainText("acks=0");
  await it.click("Stop comparing");
  await expect(it.side).toBeHidden();
  await expect(page.locator(".app")).toBeFocused();
  await expect(it.counter("lost")).toHaveText("5");
});

test("the same join pauses differently in each protocol, and can be watched", async ({ playground: it, page }) => {
  await it.open();
  await it.click("More", "Compare", "Compare rebalance pauses");
  const protocol = (name) => page.getByRole("region", { name });
  await expect(protocol("Eager")).toContainText("6 of 6 pause");
  await expect(protocol("Cooperative")).toContainText("2 of 6 pause");
  await expect(protocol("KIP-848")).toContainText("2 of 6 pause");
  await it.fill({ Partitions: "3" });
  await it.click("Run all three");
  await expect(protocol("Eager")).toContainText("3 of 3 pause");
  await expect(page.getByRole("spinbutton", { name: "Partitions" })).toHaveValue("3");

  await it.click("Watch Eager");
  await expect(page.getByText(/No owner for/).first()).toBeVisible();
  await it.click("Back to my run");
  await expect(it.node("bill")).toBeVisible();
});
