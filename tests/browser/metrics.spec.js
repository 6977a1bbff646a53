// The Metrics view, its alerts, and the log lines beside it.
import { axeOn } from "./axe.js";
import { element, expect, test, textSizes } from "./host.js";
import { layoutFaults } from "./layout.js";
import { endOf, linkTo } from "./playground.js";
import { speak } from "./tour.js";

const OUTAGE = `view metrics
topic orders assignment=1:2:3 min.insync.replicas=2
producer shop topic=orders rate=2/s
consumer billing topics=orders
wait 20s
cut b3 -> b1
wait 80s
`;

const view = (page) => page.locator('[data-view="metrics"]');
const graph = (page, metric) => page.locator(`[data-metric="${metric}"]`);
const rows = (page) => page.locator(".log-lines-row");
const search = (page) => page.getByRole("searchbox");

test("a broker killed from its graph falls silent, and an alert waits and then fires", async ({
  playground: it,
  page,
}) => {
  await page.setViewportSize({ width: 1366, height: 680 });
  await it.open();
  await it.click("More", "Metrics");
  const underReplicated = graph(page, "UnderReplicatedPartitions");
  await expect(view(page)).toContainText("No alert is firing");
  await underReplicated.getByRole("button", { name: "Inspect b3" }).click();
  await it.side.getByRole("button", { name: /^Kill/ }).click();
  await expect(underReplicated).toContainText(/b1 0.*b3 no data/);

  await it.setSpeed("16×");
  const alert = view(page).locator('[data-alert="UnderReplicatedPartitions"]');
  await expect(alert).toHaveAttribute("data-state", "firing");
  await expect(underReplicated).toContainText(/b1 [1-9]/);
  await expect(underReplicated.locator(".metrics-firing")).toHaveCount(1);
  await expect(page.locator('[data-alert-span="UnderReplicatedPartitions"]')).toBeVisible();
  expect(await view(page).evaluate((root) => root.scrollHeight - root.clientHeight)).toBe(0);
});

test("a click on a point goes to its moment and says why", async ({ playground: it, page }) => {
  await it.openAtEnd(OUTAGE);
  const plot = graph(page, "UnderReplicatedPartitions").locator(".metrics-plot");
  const { width } = await plot.boundingBox();
  await plot.click({ position: { x: 0.87 * width, y: 6 } });
  await expect(it.clock).toHaveText(/^1:(29|3[01])\.0/);
  await expect(it.side).toContainText(/Why is UnderReplicatedPartitions \d on broker 1\?/);
  await expect(it.side).toContainText("You block the connections opened by broker 3 to broker 1");
});

test("two compared runs each have their graphs", async ({ page }) => {
  await page.goto(`./${linkTo(OUTAGE, endOf(OUTAGE))}&compare=replica.lag.time.max.ms%3D600000`);
  await expect(page.locator(".compare [aria-busy=false]")).toHaveCount(2);
  await expect(view(page).locator(".metrics-alerts")).toHaveText([/Firing · UnderReplicated/, /^No alert is firing/]);
});

test("an embed draws the graphs that its step names, and nothing of what is to come", async ({ host, page }) => {
  const script = `topic orders assignment=1:2:3
say "All is well." view=metrics graphs=UnderReplicatedPartitions,LeaderCount
kill b1
wait 30s
say "Broker 2 reports it."`;
  await host.open(element('panels="log-lines"', script));
  await expect(view(page).getByRole("figure")).toHaveCount(2);
  await expect(view(page).locator(".metrics-mark")).toHaveCount(0);
  await expect(rows(page).filter({ hasText: "Fencing broker 1" })).toHaveCount(0);

  await host.with((el) => el.goToStep(2));
  await expect(graph(page, "LeaderCount")).toContainText(/b1 no data.*b2 1/);
  await expect(rows(page).filter({ hasText: "Fencing broker 1" })).toHaveCount(1);
  expect(Math.min(...(await textSizes(view(page))))).toBeGreaterThanOrEqual(14);
});

for (const [language, width] of [
  ["en", 1366],
  ["ja", 1366],
  ["ja", 375],
]) {
  test(`every board is tidy and accessible, in ${language} at ${width} px`, async ({ playground: it, page }) => {
    await page.setViewportSize({ width, height: 768 });
    await speak(it, language);
    await it.openAtEnd(OUTAGE);
    for (const [index, board] of (await view(page).locator(".segmented button").all()).entries()) {
      await (width > 720 ? board.click() : view(page).getByRole("combobox").selectOption({ index }));
      await expect(board).toHaveAttribute("aria-pressed", "true");
      expect(await view(page).evaluate(layoutFaults)).toEqual([]);
      if (language === "ja") continue;
      const axe = await axeOn(page);
      expect((await axe.analyze()).violations).toEqual([]);
    }
  });
}

test("log lines are filtered, and each has its moment and its Why", async ({ playground: it, page }) => {
  await it.openAtEnd(OUTAGE);
  await it.click("More", "Log lines");
  await expect(rows(page).last()).toBeInViewport();
  await page.getByLabel("Process", { exact: true }).selectOption("b3");
  await it.click("WARN and up");
  await expect(rows(page).first()).toContainText(/b3WARN/);
  await expect(rows(page).filter({ hasText: "INFO" })).toHaveCount(0);

  await it.click("All levels");
  await page.getByLabel("Process", { exact: true }).selectOption("b1");
  await search(page).fill("partition orders-0 broker=1] shrinking");
  const line = rows(page).filter({ hasText: "orders-0" });
  await expect(line).toContainText("Shrinking ISR from 1,2,3 to 1,2");
  await line.getByRole("button", { name: "Why?" }).click();
  await expect(it.side).toContainText("replica.lag.time.max.ms");
  await expect(it.clock).toHaveText((await line.getByRole("button").first().textContent()).slice(0, -2));
});

test("a line from one's own logs leads to a lesson that prints it", async ({ playground: it, page }) => {
  await it.open();
  await it.click("More", "Log lines");
  await search(page).fill("2024-05-01 ERROR something of our own went badly wrong");
  const about = page.getByRole("group", { name: "About this line" });
  await expect(about).toContainText("That is not one of");

  await search(page).fill(
    "[2024-05-01 03:12:44,120] INFO [Partition pay-7 broker=4] Shrinking ISR from 4,5,6 to 4,5. (kafka.cluster.Partition)",
  );
  await expect(about.getByRole("button", { name: /^Scenario/ }).first()).toBeAttached();
  const lesson = about.getByRole("link").first();
  const address = await lesson.getAttribute("href");
  await lesson.click();
  await expect(page).toHaveURL(new RegExp(address));
  await expect(page.locator(".narration")).toBeVisible();
  await expect(rows(page).first()).toContainText("Shrinking ISR");
});

test("markup in a name stays text in a log line", async ({ playground: it, page }) => {
  const markup = "<img/><b>bold</b>";
  await it.openAtEnd(`topic orders\nconsumer app topics=orders group.id='${markup}'\nwait 10s\n`);
  await it.click("More", "Log lines");
  await expect(rows(page).filter({ hasText: markup }).first()).toBeAttached();
  await expect(rows(page).locator("img, code b")).toHaveCount(0);
});
