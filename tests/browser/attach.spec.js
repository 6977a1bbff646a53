import { axeOn } from "./axe.js";
import { layoutFaults } from "./layout.js";
import { expect } from "./playground.js";
import { test } from "./served.js";

const badge = (page) => page.locator(".live-badge [role=status]");
const arrow = (page, direction) => page.locator(`.logs-wires-arrow[data-direction=${direction}]`);

test("a real application is on the stage, and goes on with the new leader when its own is killed", async ({
  page,
  playground,
  server,
  application,
}) => {
  await page.goto(server.playground);
  await expect(badge(page)).toHaveText("Live");
  await expect(page.locator(".live-servers code")).toHaveText(server.bootstrapServers);
  await expect(playground.caption).toContainText("No application has connected yet");

  await application.produce();
  await application.consume();
  await expect(playground.node("shop")).toContainText([/real application.*acknowledged/, /real application.*fetched/]);
  for (const direction of ["write", "read"]) await expect(arrow(page, direction)).toHaveAttribute("data-broker", "b1");
  // Records overlap and are faint while they slide in.
  await playground.click("Pause");
  await expect(badge(page)).toHaveText("Looking back");
  await expect.poll(() => page.locator(".app").evaluate(layoutFaults)).toEqual([]);
  expect((await (await axeOn(page)).analyze()).violations).toEqual([]);

  await playground.click("Kill broker 1");
  await expect(badge(page)).toHaveText("Live");
  for (const direction of ["write", "read"]) await expect(arrow(page, direction)).toHaveAttribute("data-broker", "b2");
  const next = `order ${application.acknowledged + 3}`;
  await expect.poll(() => application.received.has(next)).toBe(true);
  await playground.grows(playground.counter("acked"), 3);
  await expect(playground.counter("lost")).toHaveText("0");

  await playground.button("Inspect application shop").first().click();
  await expect(playground.side).toContainText("last wrote to broker 2");
  await expect(playground.side.getByRole("button", { name: /Kill|Freeze|Stop|Configure/ })).toHaveCount(0);
  await playground.side.getByRole("button", { name: "Isolate" }).click();
  await expect(arrow(page, "write")).toHaveAttribute("data-state", "cut");
  await playground.side.getByRole("button", { name: "Heal its links" }).click();
  await playground.grows(playground.counter("acked"), 3);

  await playground.click("Groups");
  await expect(page.getByRole("group", { name: "Group billing" })).toContainText("owns p0");
  await playground.click("Cluster");
  await expect(page.locator('[data-from="shop"][data-to="b2"]')).toBeAttached();
});

test("a page that attaches late can look back, ask why a real record was lost, and reload", async ({
  page,
  playground,
  server,
  application,
}) => {
  server.run("cut b1 b2\ncut b1 b3");
  await application.produce(1);
  await expect.poll(() => application.acknowledged).toBeGreaterThan(2);
  server.run("kill b1\nheal");

  await page.goto(server.playground);
  await expect(page.locator("[data-written=shop]")).toContainText("lost");
  await page.locator("[data-counter=lost] button").click();
  await expect(playground.side).toContainText("You kill broker 1");
  await expect(playground.side).not.toContainText("What would have prevented it?");
  await playground.side.getByText("This record's journey").first().click();
  await expect(playground.side).toContainText("Produce, acks=1");
  await expect(badge(page)).toHaveText("Looking back");

  await page.getByRole("slider", { name: "Timeline" }).press("Home");
  await expect(playground.node("shop")).toHaveCount(0);
  await playground.click("Back to live");
  await expect(badge(page)).toHaveText("Live");
  await playground.grows(playground.counter("acked"), 3);

  await page.reload();
  await expect(badge(page)).toHaveText("Live");
  await playground.type("kafka-topics.sh --list");
  await expect(page.locator(".console")).toContainText("orders");
  const stored = await page.evaluate(() => {
    dispatchEvent(new Event("pagehide"));
    return JSON.stringify([{ ...localStorage }, { ...sessionStorage }]);
  });
  expect(stored).toContain("highwater run");
  for (const secret of [server.playground.split("=")[1], "customer-", "cut b1"]) expect(stored).not.toContain(secret);
});

test("a wrong token is told, and leads to the ordinary playground", async ({ page, playground, server }) => {
  await page.goto(server.playground.replace(/=.*/, "=wrong"));
  await expect(page.getByRole("alert")).toContainText("refused this address's token");
  await playground.click("Use the playground without a server");
  await expect(playground.button("Scenarios")).toBeVisible();
  expect(page.url()).not.toContain("attach");
});

for (const [signal, words] of [
  ["SIGTERM", "You can still rewind this run and ask why, until you reload"],
  ["SIGKILL", "The connection to the server is lost"],
]) {
  test(`the run stays readable after the server ends by ${signal}`, async ({ page, playground, server }) => {
    await page.goto(server.playground);
    await playground.click("Kill broker 1");
    await expect(playground.button("Start broker 1")).toBeVisible();
    await server.stop(signal);
    await expect(badge(page)).toHaveText("Ended");
    await expect(playground.caption).toContainText(words);

    await playground.click("Start broker 1");
    await expect(page.getByRole("alert")).toContainText("nothing more can happen");
    await playground.click("Dismiss", "Previous event", "Step back");
    await expect(playground.button("Kill broker 1")).toBeVisible();
  });
}
