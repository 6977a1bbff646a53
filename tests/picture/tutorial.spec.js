// Follows docs/tutorial.md step by step, so that its pictures are current and its words true.
import { readFileSync } from "node:fs";
import { expect, test } from "../browser/playground.js";
import { pathOf, writeSmall } from "./manual.js";

const SCRIPT = /```\n([^`]*)```/.exec(readFileSync(pathOf("docs/tutorial.md"), "utf8"))[1];

test("the tutorial", async ({ playground: it, page }) => {
  const picture = async (name) => {
    await page.mouse.move(0, 0);
    writeSmall(`docs/pictures/tutorial-${name}.png`, [await page.screenshot({ animations: "disabled" })]);
  };
  const view = (name) => page.getByRole("group", { name: "View", exact: true }).getByRole("button", { name }).click();

  await test.step("read the stage", async () => {
    await it.open();
    await it.click("Pause");
    // Paused, so that the picture and the kill are of a moment with records at risk.
    while ((await it.node("b1").locator('[data-fate="uncommitted"]').count()) < 2) await it.click("Step");
    await picture("stage");
  });

  await test.step("lose a record", async () => {
    await it.click("Kill broker 1", "Play");
    await expect(it.fact("orders-0", "leader")).toHaveText("2");
    await it.counter("lost").getByRole("button").click();
    await expect(it.side).toContainText("broker.session.timeout.ms");
    await expect(it.button("Replay with acks=all")).toBeVisible();
    await picture("why");
  });

  await test.step("prevent it", async () => {
    await it.click("Try again with acks=all");
    await expect(it.caption).toContainText("Nothing is lost");
    await expect(it.counter("lost")).toHaveText("0");
    await it.click("Undo");
    await expect(it.counter("lost")).not.toHaveText("0");
  });

  await test.step("build your own", async () => {
    await it.click("More");
    await page.locator(".menu-item[aria-label=Script]").click();
    await page.getByRole("textbox", { name: "Script", exact: true }).fill(SCRIPT);
    await it.click("Run from the start", "Close the drawer");

    await view("Groups");
    await expect(page.locator("[data-view]")).toContainText("lag");
    await it
      .node("bill2")
      .getByRole("button", { name: /^Inspect/ })
      .click();
    await it.side.getByRole("button", { name: /^Stop/ }).click();
    await expect(it.node("bill1")).toContainText(/p0.*p1.*p2/);

    await view("Quorum");
    const leader = page.locator(".quorum-voter[data-leads]");
    const first = await leader.getAttribute("data-controller");
    await leader.getByRole("button", { name: /^Kill/ }).click();
    await expect(leader).not.toHaveAttribute("data-controller", first);

    await view("Cluster");
    await page.keyboard.press("Escape");
    const led = (broker) => it.node(broker).locator("[data-partition^=orders][data-standing=leader]");
    await expect(led("b1")).toHaveCount(1);
    await it.click("Kill broker 1");
    await expect(led("b2").or(led("b3"))).toHaveCount(3);
    await it.click("Pause");
    await picture("cluster");
  });

  await test.step("take it with you", async () => {
    await it.click("Share");
    for (const way of ["Link or file", "Embed", "Picture or video", "Talk"]) await expect(it.button(way)).toBeVisible();
  });
});
