// Rewinding, stepping, forking and undoing.
import { LOSS, SCENE } from "./loss.js";
import { expect, test } from "./playground.js";

const slider = (page) => page.getByRole("slider", { name: "Timeline" });

test("acting in the past forks the run, and undo brings the old one back", async ({ playground: it, page }) => {
  await it.openAtEnd(LOSS);
  await expect(it.counter("lost")).toHaveText("5");

  await slider(page).fill("10000");
  await expect(it.clock).toHaveText("0:10.0");
  await expect(it.counter("lost")).toHaveText("0");
  await expect(it.events).not.toContainText(/You kill/);
  await it.click("Kill broker 3");
  expect(await it.script()).toMatch(/send shop 2\nwait \d+m?s\nkill b3\n$/);

  await it.click("Undo");
  expect(await it.script()).toBe(LOSS);
  await slider(page).press("End");
  await expect(it.counter("lost")).toHaveText("5");
  await it.click("Redo");
  await expect(it.button("Start broker 3")).toBeVisible();
});

test("marks move between events, and so do the buttons that show while paused", async ({ playground: it, page }) => {
  await it.openAtEnd(LOSS);
  await it.click("Play");
  await expect(it.button("Step back")).toBeHidden();
  await page.getByTitle("You kill broker 1").click();
  await expect(it.button("Start broker 1")).toBeVisible();
  await it.click("Step back");
  await expect(it.button("Kill broker 1")).toBeVisible();
  await it.click("Step");
  await expect(it.button("Start broker 1")).toBeVisible();
  await it.click("Previous event");
  await expect(it.events.getByRole("listitem").last()).toContainText("send 5 records");
  await expect(it.events.getByRole("listitem").nth(-2)).toContainText("You cut");
  await it.click("Next event");
  await expect(it.events.getByRole("listitem").last()).toContainText(/You kill(ed)? broker 1/);
});

test("an edited script reruns, and a wrong one keeps the run and the edit", async ({ playground: it, page }) => {
  await it.openAtEnd(LOSS);
  await it.click("More", "Script");
  const editor = page.getByRole("textbox", { name: "Script", exact: true });
  await editor.fill("topic sales\nkil b1");
  await it.click("Run from the start");
  await expect(page.getByRole("alert")).toContainText("line 2");
  await expect(it.counter("lost")).toHaveText("5");
  await it.click("Commands", "Script");
  await expect(editor).toHaveValue("topic sales\nkil b1");

  await editor.fill("topic sales\nkill b1");
  await editor.press("Control+Enter");
  await expect(it.fact("sales-0", "leader")).toBeVisible();
  await it.click("Undo");
  await expect(editor).toHaveValue(LOSS);
});

test("the timeline stays in view under a stage that is taller than the window", async ({ playground: it, page }) => {
  await page.setViewportSize({ width: 1366, height: 680 });
  await it.openAtEnd(SCENE.replace("cluster", "cluster brokers=12").replace("1:2:3", "1:2:3:4:5:6:7:8:9:10:11:12"));
  await expect(it.node("b12")).not.toBeInViewport({ ratio: 1 });
  await expect(slider(page)).toBeInViewport();
});
