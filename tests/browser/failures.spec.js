// What goes wrong says why, where it went wrong, and costs no run.
import { test as bare } from "@playwright/test";
import { readFile } from "node:fs/promises";
import { element, expect, test } from "./host.js";
import { Playground } from "./playground.js";

test("wasm that does not arrive is reported, with the script", async ({ host, page }) => {
  await page.route("**/*.wasm", (route) => route.fulfill({ status: 404 }));
  await host.open(element("", "topic orders\n"));
  await expect(page.getByRole("alert")).toContainText("Highwater could not load");
  await expect(page.getByRole("alert")).toContainText("topic orders");
});

bare("a panic is reported, and the script so far can be saved", async ({ page }) => {
  const it = new Playground(page);
  await it.open();
  await it.click("Kill broker 2");
  // Yew panics when the browser will not insert a node.
  await page.evaluate(() => {
    Node.prototype.insertBefore = () => {
      throw new Error("refused");
    };
  });
  await expect(page.getByRole("alert")).toContainText("Highwater has crashed");
  await expect(page.getByRole("alert")).toContainText("panicked");
  const download = page.waitForEvent("download");
  await page.getByRole("link", { name: "Save the script" }).click();
  expect(await readFile(await (await download).path(), "utf8")).toMatch(/^cluster (.|\n)*\nkill b2\n$/m);
});

test("a malformed script shows its line and cause", async ({ host, page }) => {
  await host.open(element("", "topic orders\nkil b1\n"));
  await expect(page.getByRole("alert")).toContainText(/line 2.*kil.*kill/s);
});

test("a refused form says why, keeps what was typed, and leaves the run alone", async ({ playground: it, page }) => {
  await it.open();
  const before = await it.script();
  await it.click("Your cluster", "Topic…");
  await it.fill({ Name: "big", "Replication factor": "9" });
  await it.click("Create");
  await expect(page.getByRole("dialog").getByRole("alert")).toContainText(/replication.factor/i);
  await expect(page.getByLabel("Name", { exact: true })).toHaveValue("big");
  await it.click("Cancel", "Your cluster", "New cluster…");
  await it.fill({ Brokers: "many" });
  await it.click("Start cluster");
  await expect(page.getByRole("dialog").getByRole("alert")).toContainText("many");
  await page.keyboard.press("Escape");
  expect(await it.script()).toBe(before);
  await it.setSpeed("4×");
  await it.grows(it.counter("acked"), 3);
});

test("a refused setting says why beside its control", async ({ playground: it, page }) => {
  await it.openAtEnd("topic orders\nproducer shop topic=orders enable.idempotence=true\n");
  await it.click("acks=1");
  await expect(page.locator(".toolbar").getByRole("alert")).toContainText("ConfigException");
  await expect(it.button("acks=all")).toHaveAttribute("aria-pressed", "true");
});

test("the inspector shows the error of a tool that Kafka would fail", async ({ playground: it, page }) => {
  await it.openAtEnd("topic orders assignment=1:2:3\n");
  await it.click("Inspect the controllers", "Inspect controller 103", "Remove from the quorum");
  await expect(it.side.getByRole("alert")).toContainText("kraft.version");
  await it.click("Inspect partition orders-0", "Move replicas…");
  await it.fill({ "Broker ids, in order": "1, 2, 9" });
  await it.click("Apply");
  await expect(page.getByRole("dialog").getByRole("alert")).toContainText("Unknown broker id 9");
  await it.click("Cancel");
  expect(await it.script()).toBe("topic orders assignment=1:2:3\n");
});

test("the console runs tools, refuses bad lines, and keeps text as text", async ({ playground: it, page }) => {
  await it.open();
  await it.type("kafka-topics.sh --describe --topic orders");
  await expect(page.locator(".console")).toContainText("Isr: 1,2,3");
  await it.type("kill b9");
  await expect(page.locator(".console").getByRole("alert")).toContainText("b9");
  expect(await it.script()).not.toContain("b9");
  await it.type("say '<img src=x onerror=alert(1)>'");
  await expect(it.caption).toContainText("<img src=x onerror=alert(1)>");
});
