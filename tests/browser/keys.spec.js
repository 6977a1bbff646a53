import { expect, test } from "./playground.js";

const THREE_PARTITIONS = "cluster brokers=1 controllers=1\ntopic orders partitions=3\n";

test("colours by key, follows one, and shows the hot partition", async ({ playground: it, page }) => {
  await it.openAtEnd(`${THREE_PARTITIONS}producer shop topic=orders keys=big,big,big,big,a,c\nsend shop 6\nwait 2s\n`);
  await expect(it.counter("acked")).toHaveText("6");
  await expect(page.locator("[data-key]")).toHaveCount(0);

  await it.click("Inspect topic orders");
  await it.side.getByRole("button", { name: /key$/ }).click();
  await expect(it.node("b1").locator('[data-partition="orders-0"] [data-key="big"]')).toHaveCount(4);
  await expect(page.locator("[data-load] b")).toHaveText(["67%", "33%", "0%"]);

  await page.locator("[data-view]").getByRole("button", { name: "Follow key a" }).click();
  await expect(page.locator("[data-key]:not([data-dimmed])")).toHaveCount(1);
  await expect(page.locator("[data-load]")).toHaveText("orders-1 100%");
});

test("another partitioner scatters a key", async ({ playground: it, page }) => {
  await it.open(`${THREE_PARTITIONS}show keys big\nproducer shop topic=orders keys=big rate=5/s\n`);
  await expect(page.locator("[data-load]")).toHaveCount(1);
  await it.click("Inspect producer shop");
  await it.side.getByText("Keys and partitioner").click();
  await it.click("Partition round-robin");
  await expect(page.locator("[data-load]")).toHaveCount(3);
});

test("clicks skew the keys, and write them as numbers without a failure", async ({ playground: it, page }) => {
  await it.open(`${THREE_PARTITIONS}show keys\nproducer shop topic=orders keys=a,b rate=5/s\n`);
  await it.click("Inspect producer shop");
  await it.side.getByText("Keys and partitioner").click();
  await it.click("Use the keys 1 to 6", "Make one key hot", "Write keys as numbers");
  await expect(page.getByTitle(/key 1, written as a number/).nth(2)).toBeVisible();
  await expect(it.counter("failed")).toBeHidden();
});

test("a consumer reads from the follower in its rack, and from the leader once that is gone", async ({
  playground: it,
  page,
}) => {
  await it.open(`cluster racks=a,b,c replica.selector.class=org.apache.kafka.common.replica.RackAwareReplicaSelector
    topic orders assignment=1:2:3
    producer shop topic=orders rate=1/s
    consumer app assign=orders-0`);
  await it.click("Inspect consumer app");
  await it.side.getByText("Where it reads").click();
  await it.click("Read in rack c");
  await expect(it.node("app")).toContainText(/reads from follower 3, \d+ ms later/);
  await expect(page.locator("[data-client=app]")).toHaveAttribute("data-broker", "b3");
  await it.click("Kill broker 3");
  await expect(it.node("app")).toContainText("follower 3 does not answer");
  await expect(it.node("app")).toContainText("reads from leader 1");
});
