// The failure report in the page. tests/store/report.rs has its logic.
import { expect, test } from "./playground.js";

test("the failure report tells what survives, a row opens its run, and my cluster stays mine", async ({
  playground: it,
  page,
}) => {
  await it.openAtEnd("cluster brokers=2 controllers=1\ntopic orders assignment=1:2\nproducer shop topic=orders acks=1");
  await it.click("Your cluster", "Failure report");
  const report = page.getByRole("dialog", { name: "Failure report" });
  await expect(report).toContainText("13 cases tried", { timeout: 120_000 });
  await expect(report).toContainText("Does not survive the loss of 1 node: 3 of 10 cases fail.");
  const cell = report.getByRole("row", { name: /: b1 kill/ }).locator('[data-title="Acknowledged, then lost"]');
  const [lost] = (await cell.textContent()).split(" ");
  expect(Number(lost)).toBeGreaterThan(0);

  await it.click("Open the run: b1 kill");
  await expect(it.counter("lost")).toHaveText(lost);
  await it.click("Your cluster", "Failure report");
  await expect(report).toContainText("13 cases tried");
  await it.click("Close", "Your cluster", "Export");
  await expect(page.getByLabel("File", { exact: true })).toContainText("producer-shop");
  await expect(page.getByLabel("File", { exact: true })).not.toContainText("check");
});

test("a large cluster is sampled, shows progress, and can be cancelled", async ({ playground: it, page }) => {
  await it.openAtEnd("cluster brokers=25\ntopic orders partitions=25");
  await it.click("Your cluster", "Failure report");
  const report = page.getByRole("dialog", { name: "Failure report" });
  await expect(report).toContainText("Sampled: 20 of 300 pairs of brokers.");
  await expect(report.getByRole("progressbar")).toBeVisible();
  await it.click("Cancel");
  await expect(report).toContainText(/Cancelled after \d+ of 133 cases/);
  await expect(report).not.toContainText("Survives");

  await it.fill({ "Most brokers, pairs or racks to try": "2" });
  await it.click("Check again");
  await expect(report).toContainText("Sampled: 2 of 300 pairs of brokers.");
});

test("a verdict names what it assumes, and opens a run with the worse value", async ({ playground: it, page }) => {
  await it.openAtEnd("cluster brokers=2 controllers=1\ntopic orders\nproducer shop topic=orders transactional.id=x");
  await it.click("Your cluster", "Failure report");
  const report = page.getByRole("dialog", { name: "Failure report" });
  await expect(report).toContainText("Survives the loss of 1 node", { timeout: 120_000 });
  await expect(report.getByRole("columnheader", { name: "Transactions commit" })).toBeVisible();
  const assumption = report.getByRole("listitem").filter({ hasText: /^Assumes offsets.+With 1, it does not survive/ });
  await assumption.getByRole("button", { name: "Open such a run" }).click();
  await expect.poll(() => it.script()).toContain("offsets.topic.replication.factor=1");
});
