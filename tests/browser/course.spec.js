// The course as a learner meets it: the contents, a lesson and a challenge.
import { readFileSync, readdirSync } from "node:fs";
import { element, expect, test } from "./host.js";

const { chapters } = JSON.parse(readFileSync(new URL("../../lessons/course.json", import.meta.url), "utf8"));
const TOTAL = chapters.flatMap(({ lessons }) => lessons).length;
const RECORDED = readdirSync(new URL("../../conformance/recordings/lessons", import.meta.url)).length;

const narration = (page) => page.locator(".narration-text");
const count = (page) => page.locator(".narration-count");
const storedProgress = (page) => page.evaluate(() => localStorage.getItem("highwater course"));

test("nothing of the course is fetched until it is asked for", async ({ playground, page }) => {
  const requests = [];
  page.on("request", (request) => requests.push(request.url()));
  await playground.open();
  expect(requests.filter((url) => /course|lessons/.test(url))).toEqual([]);
});

test("a learner picks a lesson, predicts, plays freely, and is remembered", async ({ playground, page }) => {
  await playground.open();
  await playground.click("Course");
  const contents = page.getByRole("dialog", { name: "Course" });
  await expect(contents.getByRole("heading", { level: 3 })).toHaveCount(chapters.length + 2);
  await expect(contents).toContainText(`0 of ${TOTAL} finished`);
  await expect(contents).toContainText(`${RECORDED} of ${TOTAL} were also run on real Kafka 4.3.1`);
  await contents.getByRole("link", { name: "Start the course" }).click();
  await expect(page.getByRole("heading", { name: "Topics, partitions and offsets" })).toBeFocused();
  await expect(page.getByRole("link", { name: "Checked on real Kafka 4.3.1" })).toBeVisible();

  await playground.click("Next");
  await expect(narration(page)).toContainText("That number is its offset");
  await playground.click("Next");
  await expect(narration(page)).toContainText("Which offset does it get?");
  await playground.click("Offset 3");
  await expect(narration(page)).toContainText("Not quite. Answer: Offset 0");
  await playground.click("Back", "Next", "Offset 0");
  await expect(narration(page)).toContainText("Right Every partition counts from 0");
  await playground.click("Next", "Free play", "Kill broker 2");

  await page.reload();
  await expect(page.locator(".course-suggestion")).toContainText("Kill broker 2");
  await expect(playground.button("Start broker 2")).toBeVisible();
  await playground.click("Course");
  await expect(contents).toContainText(`1 of ${TOTAL} finished`);
  await expect(contents.getByRole("link", { name: /Topics, partitions and offsets Finished/ })).toBeVisible();
  await playground.click("Close");
  await page.getByRole("link", { name: "Next lesson" }).click();
  await expect(page).toHaveURL(/#lesson=replicas$/);
  await expect(narration(page)).toContainText("three replicas");
});

test("stored progress is read, and a reset of it can be undone", async ({ playground, page }) => {
  const stored = '["topics-and-offsets","challenges/cold-start"]';
  await page.addInitScript((stored) => localStorage.setItem("highwater course", stored), stored);
  await page.goto("./#course");
  await expect(page.getByRole("img", { name: "Finished" })).toHaveCount(2);
  await expect(page.getByRole("link", { name: "Continue the course" })).toHaveAttribute("href", "#lesson=replicas");
  await playground.click("Reset progress");
  await expect(page.getByRole("dialog")).toContainText(`0 of ${TOTAL} finished`);
  expect(await storedProgress(page)).toBe("[]");
  await playground.click("Undo the reset");
  await expect(page.getByRole("img", { name: "Finished" })).toHaveCount(2);
  expect(await storedProgress(page)).toBe(stored);
});

test("addresses open steps, a wrong one leaves the run alone, and Back returns", async ({ playground, page }) => {
  await page.goto("./#course");
  await expect(page.getByRole("dialog")).toBeVisible();
  await page.goto("./#lesson=acks-1-loses&step=3");
  await expect(count(page)).toHaveText("3 / 5");
  await expect(page.getByRole("dialog")).toBeHidden();
  await page.keyboard.press("ArrowLeft");
  await expect(page).toHaveURL(/step=2$/);
  await expect(page.locator(".scrubber-note")).toBeHidden();
  await page.goto("./#lesson=../secret");
  await expect(page.getByRole("alert")).toContainText("nothing called “../secret”");
  await expect(count(page)).toHaveText("2 / 5");
  await page.goto("./#lesson=incident-jepsen&step=99");
  await expect(page.getByRole("link", { name: "Read the report" })).toHaveAttribute("href", /aphyr\.com/);
  await expect(playground.fact("today-0", "leader")).toHaveText("none");
  await playground.click("Cluster");
  await expect(playground.node("b2").locator('[data-partition="today-0"]')).toContainText("No leader");
  await playground.click("Leave");
  await expect(page.getByRole("heading", { name: /Can Kafka lose/ })).toBeVisible();
  await expect(page).not.toHaveURL(/#/);
  await page.goBack();
  await expect(page.getByRole("link", { name: "Read the report" })).toBeVisible();
});

test("a double-click on Next or on Free play is one click", async ({ playground, page }) => {
  await page.goto("./#lesson=acks-1-loses&step=2");
  await playground.button("Next").dblclick();
  await expect(playground.button("All seven")).toBeVisible();
  await page.goto("./#lesson=acks-1-loses&step=5");
  await playground.button("Free play").dblclick();
  await expect(playground.button("Keep this run")).toBeVisible();
  expect(page.url()).toMatch(/#lesson=acks-1-loses&step=free$/);
});

test("a prediction by keyboard, and a suggested line by a click", async ({ playground, page }) => {
  await page.goto("./#lesson=null-keys");
  await playground.button("Next").focus();
  for (const key of ["Enter", "Tab", "Tab", "Enter"]) await page.keyboard.press(key);
  await expect(narration(page)).toContainText("Right All three");
  await expect(playground.button("Next")).toBeFocused();
  await page.goto("./#lesson=null-keys&step=free");
  await playground.click("Run set shop rate=200/s", "Logs");
  await playground.grows(playground.counter("acked"), 50);
});

test("a lesson is presented, with its question, and goes on in the page", async ({ playground, page }) => {
  await page.goto("./#lesson=acks-1-loses&step=2");
  await expect(count(page)).toHaveText("2 / 5");
  for (const key of ["p", "Space", "a", "a"]) await page.keyboard.press(key);
  const marked = page.locator(".presenter").getByRole("button", { name: "Three", pressed: true });
  await expect(marked).toBeInViewport({ ratio: 1 });
  for (const key of ["Space", "Space"]) await page.keyboard.press(key);
  await expect(narration(page)).toContainText("Right Broker 2 takes over");
  await page.keyboard.press("Escape");
  await expect(page.locator(".course-bar .narration-count")).toHaveText("3 / 5");
  await expect(playground.button("Next")).toBeVisible();
});

test("a slow machine drops no key that is pressed while it draws", async ({ page, context }) => {
  await page.goto("./#lesson=acks-1-loses&step=2");
  await expect(count(page)).toHaveText("2 / 5");
  const devtools = await context.newCDPSession(page);
  await devtools.send("Emulation.setCPUThrottlingRate", { rate: 20 });
  await Promise.all(["p", "t", "Space", "a"].map((key) => page.keyboard.press(key)));
  await expect(page.locator(".presenter")).toHaveAttribute("data-theme", "dark");
  await expect(page.getByRole("button", { name: "None", pressed: true })).toBeVisible();
});

test("a link made during a what-if holds the lesson, and says so", async ({ playground, page }) => {
  await page.goto("./#lesson=acks-1-loses");
  await playground.click("Kill broker 2", "Share", "Link or file");
  await expect(playground.button("Save the what-if")).toBeVisible();
  await page.goto(await page.getByLabel("Link", { exact: true }).inputValue());
  expect(await playground.script()).toContain("The last copy of the three is gone.");
});

for (const [fragment, lastBroker] of [
  ["lesson=acks-1-loses&step=3", 3],
  ["lesson=elr&step=free", 2],
  ["challenge=restart-every-broker", 3],
]) {
  test(`${fragment} fits a laptop's screen`, async ({ playground, page }) => {
    await page.setViewportSize({ width: 1366, height: 680 });
    await page.goto(`./#${fragment}`);
    await expect(page.locator(".course-bar")).toBeInViewport({ ratio: 1 });
    await expect(playground.button(`Kill broker ${lastBroker}`)).toBeInViewport({ ratio: 1 });
    expect(await page.locator(".page-main").evaluate((it) => it.scrollHeight - it.clientHeight)).toBe(0);
  });
}

test("a phone shows a lesson's brokers on its first screen", async ({ playground, page }) => {
  await page.setViewportSize({ width: 360, height: 740 });
  await page.goto("./#lesson=topics-and-offsets&step=3");
  await expect(playground.node("b1")).toBeInViewport();
  await expect(playground.button("Next")).toBeInViewport();
});

test("an embed asks in the height that it has", async ({ host, playground, page }) => {
  await page.setViewportSize({ width: 732, height: 800 });
  await host.open(element('lesson="leader-failover"', ""));
  const height = () => host.with((el) => el.offsetHeight);
  expect(await height()).toBe(530);
  await playground.click("Next");
  expect(await height()).toBe(530);
  await page.locator(".narration-choice", { hasText: "Broker 2" }).click();
  await expect(narration(page)).toContainText("Answer: Still broker 1");
  expect(await height()).toBe(530);
});

test("an embedded lesson shows the controllers that it is about, and no marks of what is to come", async ({
  host,
  playground,
  page,
}) => {
  await host.open(element('lesson="dynamic-quorum" view="logs" controls="timeline"', ""));
  await host.with((el) => el.goToStep(3));
  await expect(playground.controller("c2")).toBeVisible();
  await expect(page.locator(".scrubber-marks")).toHaveCSS("visibility", "hidden");
  await host.with((el) => el.setAttribute("panels", "none"));
  await expect(playground.controller("c2")).toBeHidden();
});

test("an embedded incident links to its report", async ({ host, page }) => {
  await host.open(element('lesson="incident-two-hashes"', ""));
  await expect(page.getByRole("link", { name: "Read the report" })).toHaveAttribute("href", /kafkajs\/issues/);
});

test("a challenge is refereed, won and remembered", async ({ playground, page }) => {
  await page.goto("./#challenge=rebalance-loop");
  const verdict = page.locator(".course-verdict");
  await expect(page.getByRole("img", { name: "Not met" })).toHaveCount(1);
  await playground.click("Hint");
  await expect(page.getByText("How many records fit in it?")).toBeVisible();
  await playground.type("set app work=0ms");
  await expect(verdict).toContainText("“set app work=0ms” is against the rules");
  await playground.click("Start over");
  await expect(verdict).toBeEmpty();
  await playground.type("set app max.poll.records=4");
  await playground.setSpeed("16×");
  await expect(verdict).toContainText("Solved");
  await playground.click("Course");
  await expect(page.getByRole("link", { name: /rebalance loop Finished/ })).toBeVisible();
});

test.describe("in Japanese", () => {
  test.use({ locale: "ja-JP" });

  test("the contents, a lesson, its events and its terms", async ({ playground, page }) => {
    await page.goto("./#course");
    await page.getByRole("link", { name: /リーダーが落ちると何が起きるか/ }).click();
    await expect(narration(page)).toContainText("ブローカー1がリーダーで");
    await expect(page.locator(".page-story")).toContainText("ここでブローカー1を強制終了します");
    await narration(page).getByText("リーダー", { exact: true }).hover();
    await expect(page.getByRole("tooltip")).toContainText("書き込みを受け付けるレプリカ");
    await page.keyboard.press("ArrowRight");
    await expect(playground.button("ブローカー1のまま")).toBeVisible();
  });

  test("a challenge's brief, also after a reload and a switch of language", async ({ playground, page }) => {
    const brief = page.locator(".course-brief");
    await page.goto("./#challenge=cold-start");
    await expect(brief).toContainText("ブローカー");
    await page.reload();
    await expect(brief).toContainText("ブローカー");
    await playground.click("その他", "English");
    await expect(brief).toContainText("Every broker is down");
    await expect(page.locator(".page")).not.toContainText("ブローカー");
    await playground.click("More", "日本語");
    await expect(brief).toContainText("ブローカー");
    await expect(page.locator(".page")).not.toContainText("Every broker is down");
  });

  test("an embed", async ({ host, page }) => {
    await host.open(element('lesson="min-isr" language="ja"', ""));
    await expect(narration(page)).toContainText("3つのレプリカが同期しています");
  });
});
