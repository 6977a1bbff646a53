// Asking why: causes, waits, remedies, a record's journey and a request's fields.
import { element, expect, test } from "./host.js";
import { LOSS, SCENE } from "./loss.js";

const list = (it, name) => it.side.getByRole("list", { name });
const record = (it, broker, offset) => it.node(broker).locator(`[data-offset="${offset}"]`);

test("a loss says why, goes to its causes, and replays with what prevents it", async ({ playground: it, page }) => {
  await it.openAtEnd(LOSS);
  await record(it, "b1", 4).click();
  await expect(list(it, "Causes")).toContainText(/You cut.*acks=1.*You kill broker 1.*broker.session.timeout.ms/);

  const kill = list(it, "Causes").getByRole("listitem").filter({ hasText: "You kill broker 1" });
  await kill.getByRole("button", { name: "Go to" }).click();
  await expect(it.counter("lost")).toHaveText("0");
  await expect(it.fact("orders-0", "leader")).toHaveText("1");
  await expect(kill.locator("[aria-current]")).toBeVisible();

  await expect(it.side.getByRole("status")).toContainText("One prevents it");
  await it.click("Replay with acks=all");
  await it.setSpeed("16×");
  const counter = (run, name) => page.getByRole("region", { name: run }).locator(`[data-counter=${name}] dd`);
  await expect(counter("Your run", "lost")).toHaveText("5");
  await expect(counter("With acks=all", "acked")).toHaveText("7");
  await expect(counter("With acks=all", "lost")).toHaveText("0");
});

test("a leader, an event, a group and a stalled partition each say why", async ({ playground: it }) => {
  const inspectAndAsk = async (name) => {
    await it.click(name);
    await it.side.getByRole("button", { name: "Why?" }).first().click();
  };
  await it.openAtEnd(LOSS);
  await it.fact("orders-0", "leader").click();
  await expect(list(it, "Causes")).toContainText(/You kill broker 1.*Broker 2 becomes leader/);
  await inspectAndAsk("Inspect group billing");
  await expect(it.side.getByRole("heading", { level: 2 })).toContainText(/Why.*billing/);
  await it.click("Close");
  await it.click("All events");
  const fencing = it.events.getByRole("listitem").filter({ hasText: "controller fences broker 1:" }).first();
  await fencing.getByRole("button", { name: "Why?" }).click();
  await expect(list(it, "Causes").getByRole("listitem").last()).toContainText("broker.session.timeout.ms");

  await it.click("Kill broker 2");
  await expect(it.side).toBeHidden();
  await inspectAndAsk("Inspect partition orders-0");
  await expect(list(it, "Waiting for")).toContainText("broker.session.timeout.ms");
});

test("a record's journey reaches the consumer, and its request shows its fields", async ({ playground: it, page }) => {
  await it.openAtEnd(`${SCENE}send shop 1\nwait 20s\n`);
  await record(it, "b2", 0).click();
  const hop = (name) => list(it, "Journey").getByRole("button", { name });
  await expect(hop("b1 to b3: Fetch response")).toBeVisible();
  await expect(hop("b1 to billing: Fetch response")).toBeVisible();
  await expect(hop("OffsetCommit 1")).toBeVisible();

  await hop("shop to b1: Produce").click();
  await it.click("More", "Requests");
  const requests = page.getByRole("region", { name: "Requests in flight" }).getByRole("listitem");
  await expect(requests.filter({ hasText: "Produce request shop → b1" }).locator("[data-field=Acks] dd")).toHaveText(
    "1",
  );

  await it.click("More", "日本語");
  await expect(it.side.locator(".journey-hop").first()).toBeVisible();
  await expect(it.side).not.toContainText("appends at offset");
});

test("an element says why too", async ({ host, playground: it }) => {
  await host.open(element('autoplay="false"', LOSS));
  await host.with((el) => el.seek(38_000));
  await it.click("5 lost: why?");
  await expect(list(it, "Causes")).toContainText("You kill broker 1");
  await it.click("Replay with acks=all");
  await expect(it.button("Stop comparing")).toBeVisible();
});
