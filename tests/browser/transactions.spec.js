import { expect, test } from "./playground.js";

const SCENE = `cluster brokers=3 controllers=1 group.initial.rebalance.delay.ms=0
topic orders assignment=1:2:3
consumer reader topics=orders auto.offset.reset=earliest isolation.level=read_committed
`;

const parts = (it, part) => it.node("b1").locator(`[data-part="${part}"]`);

async function writeTwoRecords(it) {
  await it.open(SCENE);
  await it.click("Your cluster", "Transactional producer…");
  await it.page.getByRole("dialog").getByRole("button", { name: "Add", exact: true }).click();
  await it.click(
    "Inspect producer writer1",
    "Begin producer writer1",
    "Send producer writer1",
    "Send producer writer1",
  );
  await expect(parts(it, "open")).toHaveCount(2);
}

test("an open transaction holds read_committed back, and an abort lets it pass", async ({ playground: it, page }) => {
  await writeTwoRecords(it);
  await expect(it.fact("orders-0", "last-stable")).toHaveText("0");
  await it.node("reader").getByText("Waits for a transaction").click();
  await expect(it.side).toContainText("where transaction writer1 begins");

  await it.click("Play", "Inspect producer writer1", "Abort producer writer1");
  await expect(parts(it, "aborted")).toHaveCount(2);
  await expect(it.node("reader")).toContainText("next offset 3");
  await expect(page.locator('[data-group="reader"] [data-work]')).toHaveCount(0);
  await parts(it, "abort-marker").click();
  await expect(it.side).toContainText("An abort marker takes offset 2");

  await it.click("Play", "Inspect producer writer1");
  await it.click("Begin producer writer1", "Send producer writer1", "Commit producer writer1");
  await expect(parts(it, "committed")).toHaveCount(1);
  await expect(parts(it, "commit-marker")).toHaveCount(1);
  await expect(page.locator('[data-group="reader"] [data-work="finished"]')).toHaveCount(1);
});

test("a twin fences a producer, which finds out when it commits", async ({ playground: it }) => {
  await writeTwoRecords(it);
  await it.click("Start a twin");
  await expect(parts(it, "aborted")).toHaveCount(2);
  await expect(it.node("writer1")).toContainText("Fenced, and unaware");
  await it.click("Commit producer writer1");
  await expect(it.node("writer1")).toContainText("PRODUCER_FENCED");
  await expect(it.node("writer2")).toContainText("No transaction");
  await it.page.keyboard.press("Escape");
  await it.click("All events");
  await expect(it.events).toContainText("a newer producer has its transactional.id");
});

test("a processor that is killed repeats writes to its sink, and not its output", async ({ playground: it, page }) => {
  await it.open(`${SCENE}producer shop topic=orders\nsend shop 6\n`);
  await it.click("Your cluster", "Processor…");
  await it.fill({ "Work a record": "1s", Configs: "group.instance.id=job1" });
  const form = page.getByRole("dialog");
  await form.getByLabel("Outside sink").selectOption("plain");
  await form.getByRole("button", { name: "Add", exact: true }).click();
  await it.click("Inspect processor job1");
  await expect(it.node("job1")).toContainText(/Outside sink: [1-3] write/);
  await it.click("Kill processor job1", "Start processor job1");
  await expect(it.node("job1")).toContainText(/\d repeated/);
  await expect(it.counter("duplicated")).toBeHidden();
});
