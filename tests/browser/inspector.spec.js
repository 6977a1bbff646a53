// The inspector and its forms. What each button does to the cluster is tested in src/panels.
import { expect, test } from "./playground.js";

const SCENE = `cluster brokers=3 controllers=3
topic orders assignment=1:2:3
producer shop topic=orders rate=2/s
consumer bill topics=orders group.id=billing
wait 10s
`;

const heading = (it) => it.side.getByRole("heading", { level: 2 });
const inside = (it, name) => it.side.getByRole("button", { name, exact: true });

test("one thing leads to the next, and to why", async ({ playground: it }) => {
  await it.openAtEnd(SCENE);
  await it.click("Inspect consumer bill");
  for (const [link, name] of [
    ["Group billing", "Group billing"],
    ["orders-0", "orders-0"],
    ["orders", "Topic orders"],
    ["orders-0", "orders-0"],
    ["Broker 2", "Broker 2"],
  ]) {
    await inside(it, link).press("Enter");
    await expect(heading(it)).toHaveText(name);
    await expect(it.side.locator(":focus")).toHaveCount(1);
  }
  await inside(it, "Why?").click();
  await expect(it.side).toHaveAccessibleName("Why?");
});

test("Kill turns into Start under the focus, and a double-click kills once", async ({ playground: it }) => {
  await it.openAtEnd(SCENE);
  await it.click("Inspect producer shop");
  await inside(it, "Kill producer shop").dblclick();
  await expect(inside(it, "Start producer shop")).toBeFocused();
  await expect(inside(it, "Freeze")).toBeDisabled();
  expect(await it.script()).toMatch(/kill shop\n$/);
});

test("a refusal shows where it was asked for, and not on the next thing", async ({ playground: it }) => {
  await it.openAtEnd(SCENE);
  await it.click("Inspect the controllers", "Controller 101", "Remove from the quorum");
  await expect(it.side.getByRole("alert")).toBeVisible();
  await inside(it, "Controllers").click();
  await inside(it, "Controller 102").click();
  await expect(heading(it)).toHaveText("Controller 102");
  await expect(it.side.getByRole("alert")).toHaveCount(0);
  expect(await it.script()).toBe(SCENE);
});

test("a change made while paused shows what it waits for", async ({ playground: it }) => {
  await it.openAtEnd(SCENE);
  await it.click("Inspect topic orders", "Allow unclean election");
  const pending = it.side.getByText(/unclean\.leader\.election\.enable → true: Waits for/);
  await expect(pending).toBeInViewport();
  await it.click("Play");
  await expect(it.button("Forbid unclean election")).toBeVisible();
  await expect(pending).toBeHidden();
});

test("what is selected may vanish, and come back", async ({ playground: it }) => {
  await it.openAtEnd(`${SCENE}producer late topic=orders\nwait 50ms\n`);
  await it.click("Inspect producer late", "Step back");
  await expect(it.side).toContainText("not in the cluster at this moment");
  await it.click("Play");
  await expect(heading(it)).toHaveText("Producer late");
});

test("a refused form keeps what was typed, and a new topic comes into view", async ({ playground: it, page }) => {
  await it.open(SCENE);
  await it.click("Your cluster", "Topic…");
  const form = page.getByRole("dialog", { name: "Create a topic" });
  await expect(form.getByLabel("Name")).toBeFocused();
  await it.fill({ Name: "refunds", "Replication factor": "9" });
  await page.keyboard.press("Enter");
  await expect(form.getByRole("alert")).toContainText(/replication factor/i);
  await expect(form.getByLabel("Name")).toHaveValue("refunds");
  await it.fill({ "Replication factor": "2" });
  await it.click("Create");
  await expect(form).toBeHidden();
  await expect(it.button("Inspect topic refunds")).toBeVisible();
});

test("the cluster's menu fits a laptop's window", async ({ playground: it, page }) => {
  await page.setViewportSize({ width: 1366, height: 680 });
  await it.open("cluster racks=a,b,c\ntopic orders\n");
  await it.click("Your cluster");
  await expect(it.button("Kill rack c")).toBeInViewport({ ratio: 1 });
});

test("a new cluster in a lesson's free play stays in the lesson", async ({ playground: it, page }) => {
  await page.goto("./#lesson=acks-1-loses&step=free");
  await expect(page.locator(".course-suggestion")).toBeVisible();
  await it.click("Your cluster", "New cluster…");
  await it.fill({ Brokers: "4" });
  await it.click("Start cluster");
  await expect(it.node("b4")).toBeVisible();
  await expect(page).toHaveURL(/lesson=acks-1-loses&step=free/);
});
