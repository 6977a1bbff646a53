// A drill as a learner meets it, and as a trainer shares it.
import { axeOn } from "./axe.js";
import { element, expect, test } from "./host.js";
import { linkTo } from "./playground.js";

const DRILL = `# Night shift
topic orders assignment=1:2:3
producer shop topic=orders rate=2/s
cause "Broker 2 is <b>down</b>" notes="The OOM killer struck."
  kill b2
  repair start b2
decoy "A disk is full"
goal "Every replica is in sync" under-replicated cluster == 0
wait 30s
drill "An alert has fired."
`;
const TRUTH = /OOM killer|kill b2|is killed|You kill/;

const debrief = (page) => page.locator(".drill-verdict");
const violations = async (page) => (await (await axeOn(page)).analyze()).violations;

async function makeMove(page, move, target) {
  await page.getByLabel("Move", { exact: true }).selectOption(move);
  if (target) await page.getByLabel("Aimed at").selectOption(target);
  await page.getByRole("button", { name: "Make the move" }).click();
}

test("a learner takes a drill of the course by clicks alone", async ({ playground, page }) => {
  await page.goto("./#course");
  await page.getByRole("link", { name: "Payments are down" }).click();
  await expect(page.locator(".drill-call")).toContainText("payments is offline");
  await page.goto("./#drill=payments-offline&seed=8");
  await expect(page).toHaveURL(/#drill=payments-offline&seed=8$/);

  await playground.click("Topics");
  await expect(page.getByRole("log", { name: "Console output" })).toContainText("Leader: none");
  await makeMove(page, "Start a process", "b2");
  await expect(page.locator(".drill").getByRole("alert")).toContainText("is running");
  await makeMove(page, "Free or repair a disk", "b1");
  await makeMove(page, "Start a process", "b1");
  await page.getByRole("radio", { name: "Broker 1's disk is full" }).check();
  expect(await page.locator(".drill-answers").textContent()).not.toMatch(/ \d/);
  expect(await violations(page)).toEqual([]);

  await page.reload();
  await expect(page.getByRole("list", { name: "Your moves" })).toHaveText("heal-disk b1start b1");
  await playground.click("Close the incident");
  await expect(debrief(page)).toContainText("Solved");
  await expect(page.getByRole("list", { name: "Causes" })).toContainText("The disk of broker 1 fills up.");
  await expect(playground.counter("lost")).toHaveText("0");
  expect(await violations(page)).toEqual([]);
  expect(await page.evaluate(() => localStorage.getItem("highwater course"))).toBe('["drills/payments-offline"]');
  await page.getByRole("link", { name: "Next drill" }).click();
  await expect(page.getByRole("heading", { name: "All green" })).toBeFocused();
});

test("a trainer's link hides the truth until the drill is over", async ({ playground, page }) => {
  const everything = () => page.locator(".app").innerHTML();
  await page.goto(`./${linkTo(DRILL)}`);
  await expect(page.getByRole("radio", { name: "Broker 2 is <b>down</b>" })).toBeVisible();
  await playground.click("Wait 30 s");
  await page.keyboard.press("p");
  await playground.type("print fenced b2");
  await expect(page.getByRole("alert")).toContainText("cannot look behind the scenes");
  await expect(page.getByRole("group", { name: "Tools" }).getByRole("button")).toHaveText(["Commands", "Log lines"]);
  await page.getByRole("group", { name: "Tools" }).getByRole("button", { name: "Log lines" }).click();
  await playground.click("Share", "Link or file");
  await expect(page.getByRole("dialog")).toContainText("gives the answers away");
  expect(await everything()).not.toMatch(TRUTH);
  await expect(page.locator("[data-view]")).toHaveAttribute("data-view", "metrics");
  await expect(page.locator(".scrubber-mark, .counters, .caption, .story, .presenter")).toHaveCount(0);
  await expect(page.getByRole("button", { name: /why\?|undo|redo/i })).toHaveCount(0);

  await playground.click("Close", "Give up");
  await expect(debrief(page)).toContainText("Not repaired");
  expect(await everything()).toMatch(TRUTH);
  await playground.click("Try again");
  await expect(page.getByRole("heading", { name: "Night shift" })).toBeVisible();
  await expect(playground.button("Give up")).toBeVisible();
});

test("on a laptop, the drawer leaves both rows of graphs in sight", async ({ playground, page }) => {
  await page.setViewportSize({ width: 1366, height: 680 });
  await page.goto("./#drill=checkout-times-out&seed=11");
  await playground.click("Log lines");
  await expect(page.locator(".drawer")).toBeVisible();
  expect((await page.locator(".page-stage").boundingBox()).height).toBeGreaterThan(280);
});

test("an element runs a drill", async ({ host, page }) => {
  await host.open(element("", `<script type="text/plain">${DRILL}</script>`));
  await makeMove(page, "Start a process", "b2");
  await page.getByRole("radio", { name: "A disk is full" }).check();
  expect(await page.locator(".app").innerHTML()).not.toMatch(TRUTH);
  await page.getByRole("button", { name: "Close the incident" }).click();
  await expect(debrief(page)).toContainText("Repaired, but without the right cause.");
});

test.describe("in Japanese, on a phone", () => {
  test.use({ locale: "ja", viewport: { width: 390, height: 760 } });

  test("an unclean election ends the outage, and loses the drill", async ({ playground, page }) => {
    await page.goto("./#drill=payments-offline&seed=1");
    await page.getByRole("radio", { name: "ブローカー1のプロセスが強制終了された" }).check();
    await page.getByLabel("操作", { exact: true }).selectOption("アンクリーン選出を強行");
    await playground.click("実行する", "対応を完了する");
    await expect(debrief(page)).toContainText("ack済みのレコードが失われました。");
    await expect(debrief(page)).toBeInViewport();
    await expect(page.locator(".drill-outcomes")).toContainText("消失しました");
  });
});
