// What a newcomer meets: one question, one picture and one next move.
import { expect, test } from "./playground.js";

test.use({ viewport: { width: 1366, height: 680 } });

const CONTROLS = "button, a[href], input, select, textarea, summary, [role=button], [tabindex]:not([tabindex='-1'])";

/** How far the document, and each part of it that could scroll, overflows. */
const overflow = (page) =>
  page
    .locator("html, .page, .page-main, .page-stage, [data-view]")
    .evaluateAll((all) =>
      all.map((it) => Math.max(it.scrollHeight - it.clientHeight, it.scrollWidth - it.clientWidth)),
    );

test("one click shows a loss, and the next shows the same kill with acks=all", async ({ playground: it, page }) => {
  await it.open();
  await expect(page.getByRole("heading", { name: "Can Kafka lose a record it has acknowledged?" })).toBeVisible();
  await expect(it.button("acks=1")).toHaveAttribute("aria-pressed", "true");
  await it.click("Kill broker 1");
  // About one moment in a thousand loses nothing, and the page then offers one that does.
  await expect(it.caption).toContainText(/that nobody else had|by luck/);
  if (await it.button("Kill it a moment later").isVisible()) await it.click("Kill it a moment later");

  await expect(it.caption).toContainText("that nobody else had. Broker 2 leads now");
  await expect(it.counter("lost")).toHaveText(/^[1-4]$/);
  await expect(page.locator('[data-fate="lost"]').first()).toBeInViewport();
  await expect(it.events.getByRole("listitem").filter({ hasText: "lost" })).toBeInViewport();
  expect(await overflow(page)).toEqual([0, 0, 0, 0, 0]);

  await it.click("Try again with acks=all");
  await expect(it.button("acks=all")).toHaveAttribute("aria-pressed", "true");
  await expect(it.caption).toContainText("Nothing is lost");
  await expect(it.counter("lost")).toHaveText("0");
  await expect(it.button("Start broker 1")).toBeVisible();
});

for (const locale of ["en-US", "ja-JP"]) {
  test.describe(`in ${locale}`, () => {
    test.use({ locale });

    test("it fits a laptop with no scrolling, and has at most 35 controls", async ({ playground: it, page }) => {
      await it.open();
      await it.grows(it.counter("acked"), 2);
      expect(await page.locator(CONTROLS).filter({ visible: true }).count()).toBeLessThanOrEqual(35);
      expect(await overflow(page)).toEqual([0, 0, 0, 0, 0]);
    });
  });
}

test("a scenario asks its question, and its one move answers it", async ({ playground: it, page }) => {
  await it.open();
  await it.click("Scenarios", "What if two of three brokers die?", "Kill both followers");
  await it.setSpeed("16×");
  await expect(page.getByRole("heading", { name: "What if two of three brokers die?" })).toBeVisible();
  await expect(it.caption).toContainText("so it refuses writes");
  await expect(it.fact("orders-0", "isr")).toHaveText("1");
});

test("a double-click, or a held Enter, is one action", async ({ playground: it }) => {
  await it.open();
  await it.button("Kill broker 1").dblclick({ delay: 60 });
  await it.button("Kill broker 2").focus();
  for (let repeats = 0; repeats < 4; repeats++) await it.page.keyboard.down("Enter");
  await it.page.keyboard.up("Enter");
  await it.button("Scenarios").dblclick({ delay: 60 });
  await it.click("Close");
  expect((await it.script()).match(/^(kill|start) .*/gm)).toEqual(["kill b1", "kill b2"]);
});

test("a change shows as pending where it was made, while paused and with no controller", async ({
  playground: it,
  page,
}) => {
  await it.openAtEnd(
    "topic orders assignment=1:2:3\nproducer shop topic=orders rate=2/s\nwait 2s\nkill c1,c2,c3,b1\nwait 5s\n",
  );
  await it.click("acks=1", "min.insync.replicas=2");
  const [acks, minIsr] = ["acks", "min.insync.replicas"].map((name) => page.locator(`[data-setting="${name}"]`));
  await expect(it.button("acks=all")).toHaveAttribute("aria-pressed", "true");
  await expect(acks.locator("[data-pending]")).toHaveText("1");
  await expect(acks.getByRole("status")).toContainText("old producer");
  await expect(it.button("min.insync.replicas=1")).toHaveAttribute("aria-pressed", "true");
  await expect(minIsr.getByRole("status")).toContainText("controller");

  await it.click("Start broker 1");
  await it.type("start c1,c2,c3");
  await it.setSpeed("16×");
  await it.click("Play");
  await expect(it.button("acks=1")).toHaveAttribute("aria-pressed", "true");
  await expect(it.button("min.insync.replicas=2")).toHaveAttribute("aria-pressed", "true");
  await expect(page.locator("[data-pending]")).toHaveCount(0);
});

test("a topic that is asked for while paused shows as pending", async ({ playground: it, page }) => {
  await it.openAtEnd("topic orders\n");
  await it.click("Your cluster", "Topic…");
  await it.fill({ Name: "clicks" });
  await it.click("Create");
  await expect(page.locator(".story-pending")).toContainText("clicks");
});

test("Why on a producer that waits for nothing says so", async ({ playground: it }) => {
  await it.openAtEnd(
    "topic orders assignment=1:2:3\nproducer shop topic=orders acks=1 rate=2/s\nkill b2,b3\nwait 3s\n",
  );
  await it.click("Inspect producer shop");
  await it.side.getByRole("button", { name: "Why?" }).first().click();
  await expect(it.side).toContainText("it waits for nothing");
});

test("the keyboard keeps its place from one move to the next", async ({ playground: it, page }) => {
  await it.open();
  await it.button("Kill the leader").press("Enter");
  await expect(it.caption).toContainText(/that nobody else had|by luck/);
  await expect(it.caption).toBeFocused();
  await page.keyboard.press("Tab");
  await expect(it.caption.getByRole("button")).toBeFocused();
});
