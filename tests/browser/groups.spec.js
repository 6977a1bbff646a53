// Consumer groups and share groups, on the stage and in the inspector.
import { expect, runNatively, test } from "./playground.js";

const SCENE = "cluster latency=10ms\ntopic orders partitions=2\nproducer shop topic=orders linger.ms=500\n";
const BILL = "topics=orders group.id=billing auto.offset.reset=earliest";

/** Runs more lines after what has been clicked, and leaves the page paused at their end. */
async function then(it, lines) {
  await it.openAtEnd(`${await it.script()}${lines}\n`);
}

const progress = (page, partition) => page.locator(`[data-group] [data-partition="${partition}"]`);
const why = (it, list) => it.side.getByRole("list", { name: list });

test("a rebalance shows who owns what, who is idle, and what stands still", async ({ playground: it, page }) => {
  const members = `consumer bill1 ${BILL}\nconsumer bill2 ${BILL}`;
  await it.openAtEnd(`${SCENE}${members}\nwait 15s\nsend shop partition=0 value=work:10s\nwait 1s\n`);
  await expect(
    it
      .node("bill1")
      .or(it.node("bill2"))
      .getByText(/^partition \d$/),
  ).toHaveCount(2);
  await it.click("Inspect group billing", "Add a consumer to group billing");
  await then(it, "wait 6s");
  await expect(progress(page, "orders-1")).toContainText(/No owner for [3-6]\.\d s/);
  await expect(progress(page, "orders-0")).not.toContainText("No owner");
  await progress(page, "orders-1").getByText("No owner").click();
  await expect(why(it, "Waiting for")).toContainText("max.poll.interval.ms");

  await then(it, "wait 10s");
  await expect(progress(page, "orders-1")).toContainText(/last pause \d+\.\d s/);
  await expect(page.getByText("Idle: no partitions")).toHaveCount(1);
});

for (const [commit, harm, causes] of [
  ["before", "skipped", /You kill consumer bill1.*committed past work that was never finished/],
  ["after", "reprocessed", /You kill consumer bill1.*the committed offset was behind it/],
]) {
  test(`a crash with commit=${commit} leaves records ${harm}, and each says why`, async ({ playground: it, page }) => {
    await it.openAtEnd(`${SCENE}consumer bill1 ${BILL} session.timeout.ms=6000\nwait 10s\n`);
    await it.click("Inspect group billing", `commit=${commit}`, "work=1s");
    await then(it, "wait 10s\nsend shop 6 partition=0\nwait until received bill1 == 6\nwait 3500ms");
    const cell = progress(page, "orders-0");
    await expect(cell).toContainText("bill1: next offset 6");
    await expect(cell.locator("[data-work=finished]")).toHaveCount(3);
    await expect(cell.locator(`[data-work=${commit === "before" ? "at-risk" : "unfinished"}]`)).toHaveCount(3);
    await expect(cell).toContainText(`committed offset ${commit === "before" ? 6 : 0}`);

    await it.click("Inspect consumer bill1", "Kill consumer bill1", "Start consumer bill1");
    await then(it, "wait 25s");
    await expect(cell).toContainText(`3 ${harm}`);
    await expect(cell.locator(`[data-work=${harm}]`)).toHaveCount(3);
    await cell.locator(`[data-work=${harm}]`).last().click();
    await expect(why(it, "Causes")).toContainText(causes);
    expect(runNatively(`${await it.script()}print ${harm} billing\n`)).toContain(`${harm} billing = 3`);
  });
}

test("a share record whose lock expires is delivered again", async ({ playground: it, page }) => {
  await it.openAtEnd(`${SCENE}wait 1s\n`);
  await it.click("Your cluster", "Share consumer…");
  await page.getByRole("dialog").getByLabel("Acknowledgement").selectOption("never");
  await it.click("Add");
  await then(it, "wait 20s\nsend shop partition=0\nwait 2s");
  const record = (state) => progress(page, "orders-0").getByTitle(`Offset 0: ${state}`);
  await expect(progress(page, "orders-0")).toContainText("worker1 holds 0");
  await record("acquired, delivery count 1").click();
  await expect(why(it, "Waiting for")).toContainText("share.record.lock.duration.ms");

  await then(it, "wait 31s");
  await expect(record("available, delivery count 1")).toBeVisible();
  await it.click("Inspect group workers", "ack=accept");
  await then(it, "wait 20s");
  await record("acknowledged, delivery count 2").click();
  await expect(why(it, "Causes")).toContainText(/worker1 loses its lock.*Delivery 2 is next/);
});

test("a group's setting is refused, or pending, beside its control", async ({ playground: it, page }) => {
  await it.openAtEnd(`${SCENE}consumer bill1 ${BILL}\nconsumer bill2 ${BILL} session.timeout.ms=6000\nwait 15s\n`);
  const before = await it.script();
  const setting = (name) => it.side.locator(`[data-setting=${name}]`);
  await it.click("Inspect group billing", "protocol=consumer");
  await expect(setting("protocol").getByRole("alert")).toContainText(/ConfigException.*session\.timeout\.ms/);
  await expect(it.button("protocol=classic")).toHaveAttribute("aria-pressed", "true");
  await expect(page.locator("[data-view]").getByText(/^partition \d$/)).toHaveCount(2);
  expect(await it.script()).toBe(before);

  await it.click("assignor=sticky");
  await expect(setting("assignor").getByRole("status")).toContainText("Waits for the old consumer");
  await expect(it.button("assignor=range")).toHaveAttribute("aria-pressed", "true");
  await it.click("Play");
  await expect(it.button("assignor=sticky")).toHaveAttribute("aria-pressed", "true");
});
