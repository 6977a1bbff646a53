import { expect, test } from "./playground.js";

const dialog = (page) => page.getByRole("dialog");

test("a compacted log has gaps, and each says what made it", async ({ playground: it, page }) => {
  await it.open(`cluster brokers=2 controllers=1 log.cleaner.backoff.ms=500
topic users assignment=1:2
producer app topic=users`);
  await it.click("Inspect topic users", "Retention and compaction…");
  await dialog(page).getByLabel("cleanup.policy").selectOption("compact");
  await dialog(page).getByLabel("segment.ms").fill("1");
  await dialog(page).getByLabel("min.cleanable.dirty.ratio").fill("0");
  await it.click("Apply");
  await expect(page.locator("[data-topic=users]")).toContainText("compacted");

  const [leader, follower] = [it.node("b1"), it.node("b2")];
  const send = async (item, key, offset) => {
    await it.click("Inspect producer app", item);
    await it.fill({ Key: key });
    await it.click("Send");
    await expect(follower.locator(`[data-fate][data-offset="${offset}"]`)).toBeVisible();
  };
  await send("Send a keyed record…", "ann", 0);
  await send("Send a tombstone…", "ann", 1);
  await expect(leader.locator("[data-tombstone]")).toHaveAttribute("data-key", "ann");
  await leader.locator('[data-fate][data-offset="0"]').click();
  await expect(it.side.getByText("Offset 1 has the same key, but is in the active segment")).toBeVisible();
  await page.keyboard.press("Escape");
  await it.click("Play");

  await send("Send a keyed record…", "bob", 2);
  for (const replica of [leader, follower]) {
    await expect(replica.locator("[data-gap=compacted]")).toHaveAttribute("data-offset", "0");
    await expect(replica.locator("[data-fate]")).toHaveText(["1ann", "2bob"]);
    await expect(replica.locator(":has(> [data-segment=active]) [data-fate]")).toHaveText("2bob");
  }
  await follower.locator("[data-gap]").click();
  await expect(it.side.getByText("Why has broker 2 no record at offset 0 of users-0?")).toBeVisible();
  await expect(it.side.getByText("Offset 0 had key ann. Offset 1 is a later record")).toBeVisible();
  await page.keyboard.press("Escape");
  await it.click("Play");

  await it.click("Inspect producer app", "Send a record");
  await expect(it.node("app")).toContainText("INVALID_RECORD");
  await expect(it.counter("lost")).toHaveText("0");
  expect(await it.script()).toContain("send app key=ann value=null");
});

test("retention moves the log's start, and loses nothing", async ({ playground: it }) => {
  await it.open(`cluster brokers=1 controllers=1 log.initial.task.delay.ms=0 log.retention.check.interval.ms=500
topic orders retention.ms=1000
producer shop topic=orders
send shop 3`);
  const replica = it.node("b1");
  await expect(replica.locator("[data-gap=deleted]")).toHaveCount(3);
  await expect(it.counter("lost")).toHaveText("0");
  await replica.getByText("starts at 3").click();
  await expect(it.side.getByText("Why has broker 1 no record at offset 2 of orders-0?")).toBeVisible();
  await expect(it.side.getByText("over 1 s old (retention.ms)").last()).toBeVisible();
});
