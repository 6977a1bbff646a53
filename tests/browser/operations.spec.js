// Operating a cluster by clicks, and what the stage shows of it. src/panels tests each offer natively.
import { expect, test } from "./playground.js";

const scene = (cluster, topic, rest = "") => `cluster ${cluster}
topic orders ${topic}
producer shop topic=orders rate=5/s
wait 3s
${rest}`;

async function open(it, ...parts) {
  await it.openAtEnd(scene(...parts));
  await it.setSpeed("16×");
  await it.click("Play");
}

test("an unclean election revives an offline partition, and loses records", async ({ playground: it }) => {
  await open(it, "", "assignment=1:2", "stop b2\nwait 10s\n");
  await it.click("Inspect broker 1", "Cut the power");
  await expect(it.node("b1")).toContainText(/powered off/i);
  await expect(it.fact("orders-0", "leader")).toHaveText("none");
  await expect(it.node("b1")).toContainText("ELR");
  await it.click("Start broker 2", "Inspect broker 2");
  await expect(it.side).toContainText("running");
  await expect(it.side).not.toContainText("fenced");
  await it.click("Inspect partition orders-0", "Unclean election");
  await expect(it.fact("orders-0", "leader")).toHaveText("2");
  await expect(it.counter("lost")).not.toHaveText("0");
});

test("a wiped broker has an empty log", async ({ playground: it }) => {
  await open(it, "", "assignment=1:2:3");
  await it.click("Kill broker 1", "Inspect broker 1", "Wipe the disk");
  await expect(it.node("b1").getByLabel("Log ends at offset 0")).toHaveCount(1);
});

test("the replication factor changes with progress, and can be cancelled", async ({ playground: it }) => {
  await open(it, "", "assignment=1:2", "cut b3 b1\n");
  await it.click("Inspect topic orders", "Set replication factor to 3");
  await expect(it.node("b3")).toContainText("Joining · 0% copied");
  await it.click("Cancel the reassignment");
  await expect(it.node("b3")).toContainText("no replica");
  await it.click("More", "Network", "Heal all", "Logs", "Set replication factor to 3");
  await expect(it.fact("orders-0", "isr")).toHaveText("1, 2, 3");
});

test("a broker is added, given replicas, and another is removed", async ({ playground: it, page }) => {
  await open(it, "racks=a,b,c", "assignment=1:2:3");
  await it.click("Your cluster", "Broker…");
  await it.fill({ Rack: "d" });
  await page.keyboard.press("Enter");
  await it.click("Inspect broker 4");
  await expect(it.side).toContainText("running · rack d");
  await it.click("Inspect partition orders-0", "Move replicas…");
  await it.fill({ "Broker ids, in order": "1, 2, 4" });
  await it.click("Apply");
  await expect(it.fact("orders-0", "isr")).toHaveText("1, 2, 4");
  await it.click("Inspect broker 3", "Remove from the cluster");
  await expect(it.node("b3")).toHaveCount(0);
});

test("a new cluster with a dynamic quorum gains a controller", async ({ playground: it, page }) => {
  await it.open();
  await it.click("Your cluster", "New cluster…");
  await page.getByRole("combobox", { name: "Quorum" }).selectOption("dynamic");
  await it.click("Start cluster");
  await it.setSpeed("16×");
  await it.click("Your cluster", "Controller", "Inspect controller 104");
  await expect(it.side).toContainText("Observer");
  await it.grows(it.counter("acked"), 15);
  await it.click("Add to the quorum");
  await expect(it.side).toContainText("Follower");
  await it.click("Inspect the controllers", "Show the Raft log");
  await expect(page.getByRole("table", { name: "Metadata log" })).toContainText("voters now 4");
  await expect(it.side).toContainText("VotersRecord");
});

test("with ELR off, the last replica stays in the ISR instead", async ({ playground: it }) => {
  await open(it, "", "assignment=1:2 min.insync.replicas=2");
  await it.click("Inspect the controllers", "ELR=off");
  await expect(it.button("ELR=off")).toHaveAttribute("aria-pressed", "true");
  await it.click("Kill broker 2");
  await expect(it.fact("orders-0", "isr")).toHaveText("1");
  await it.click("Kill broker 1");
  await expect(it.fact("orders-0", "leader")).toHaveText("none");
  await expect(it.fact("orders-0", "isr")).toHaveText("1");
  await expect(it.fact("orders-0", "elr")).toHaveCount(0);
});
