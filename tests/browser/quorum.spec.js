// The Quorum view: an election as a person sees it.
import { axeOn } from "./axe.js";
import { element, expect, test, textSizes } from "./host.js";
import { layoutFaults } from "./layout.js";
import { compare } from "./tour.js";

const CLUSTER = "view quorum\ntopic orders partitions=3\nwait 2s\n";
/** Both followers time out together, and stand against each other. */
const splitVote = (options = "") =>
  `cluster latency=100ms ${options}\n${CLUSTER}kill controller\nwait 2700ms\nsay "Nobody wins."\nwait 6s\nsay "One does."`;

const view = (page) => page.locator('[data-view="quorum"]');
const voters = (page) => view(page).getByRole("list", { name: "Voters" }).getByRole("listitem");
const tallies = (page, name) => view(page).getByRole("group", { name });
const log = (page) => view(page).getByRole("table", { name: "Metadata log" });
const settle = (page) =>
  page.evaluate(() => new Promise((it) => requestAnimationFrame(() => requestAnimationFrame(it))));

async function openStep(host, script, step, attributes = "") {
  await host.open(element(attributes, script));
  await host.with((el, step) => el.goToStep(step), step);
  await settle(host.page);
}

test("killing the leader plays an election slowly enough to follow", async ({ playground: it, page }) => {
  await page.setViewportSize({ width: 1366, height: 680 });
  await it.open();
  await it.click("Quorum");
  await voters(page)
    .filter({ hasText: "Leader" })
    .getByRole("button", { name: /^Kill controller/ })
    .click();
  await expect(view(page)).toContainText("No active controller");
  // Each of these lasts for a simulated millisecond or two, so look at every frame.
  const seen = await view(page).evaluate(async (root) => {
    const [seen, words] = [new Set(), ["fetch fails", "Prospective", "Candidate", "Voted for", "is active"]];
    while (!seen.has("is active")) {
      await new Promise(requestAnimationFrame);
      for (const word of words) if (root.textContent.includes(word)) seen.add(word);
      if (root.scrollHeight > root.clientHeight) seen.add("a scroll bar");
    }
    return [...seen];
  });
  expect(seen).toEqual(["fetch fails", "Prospective", "Candidate", "Voted for", "is active"]);
  await expect(tallies(page, /^Votes for/)).toContainText("elected");
  await expect(tallies(page, /^Pre-votes for/)).toContainText("no answer");
  await expect(
    log(page)
      .getByRole("columnheader", { name: /^10\d elected/ })
      .last(),
  ).toBeVisible();
});

test("a split vote has a tally for each candidate, with the reason for each refusal", async ({ host, page }) => {
  await openStep(host, splitVote(), 1);
  await expect(view(page)).toContainText("Split vote");
  await expect(tallies(page, /^Votes for/)).toHaveCount(2);
  for (const tally of await tallies(page, /^Votes for/).all())
    await expect(tally.getByRole("listitem")).toHaveText([/its own vote/, /no answer/, /refused: voted for itself/]);

  const svg = await host.with((el) => el.toSVG());
  for (const words of ["Split vote", "Candidate", "majority: 2 of 3", "Metadata log"]) expect(svg).toContain(words);
  const arrow = view(page).locator('g[data-call="refused"] path').first();
  const thickness = await arrow.evaluate((it) => parseFloat(getComputedStyle(it).strokeWidth));
  expect(svg.split(`stroke-width="${thickness}"`).length - 1, "arrows of refusal").toBe(2);
});

test("a voter opens the inspector, and the keyboard asks why of a decision", async ({ playground: it, page }) => {
  await it.open(`${CLUSTER}kill b1\nwait 12s\nstart-here`);
  await voters(page).first().getByRole("button", { name: "Inspect controller 101" }).click();
  await expect(it.side).toContainText("Quorum epoch");

  await view(page)
    .getByRole("button", { name: /^Ask why/ })
    .press("Enter");
  const decision = log(page).locator("[data-ask]", { hasText: "broker 1 fenced" });
  for (const key of ["ArrowDown", "ArrowRight"])
    for (let presses = 0; presses < 12; presses++) {
      if (await decision.evaluate((it) => it.matches(":focus"))) break;
      await page.keyboard.press(key);
    }
  await page.keyboard.press("Enter");
  await expect(it.side).toContainText("You kill broker 1");
});

test("each of two compared runs has its own quorum", async ({ playground: it, page }) => {
  await page.setViewportSize({ width: 1366, height: 680 });
  await compare(it);
  await it.click("Quorum");
  await expect(log(page)).toHaveCount(2);
  await settle(page);
  for (const run of await view(page).all()) expect(await run.evaluate(layoutFaults)).toEqual([]);
});

test("an author can leave out the log and the epochs, and add the clients", async ({ host, page }) => {
  const script = `topic orders\nproducer shop topic=orders\nsend shop 3\nwait 2s\nsay one focus=raft-log
    say two view=quorum hide=metadata-log,epochs show=producers`;
  await openStep(host, script, 1);
  await expect(log(page)).toContainText("orders created");
  await expect(view(page).locator('[data-node="shop"]')).toHaveCount(0);
  await host.with((el) => el.goToStep(2));
  await expect(view(page).locator('[data-node="shop"]')).toContainText("3 acknowledged");
  await expect(view(page)).not.toContainText(/epoch|Metadata log/);
});

test("three voters and three brokers fit 720 by 640, in text of 14 px", async ({ host, page }) => {
  await page.setViewportSize({ width: 736, height: 900 });
  await openStep(host, splitVote(), 1);
  expect((await page.locator("kafka-playground").boundingBox()).height).toBeLessThanOrEqual(640);
  expect(Math.min(...(await textSizes(view(page))))).toBeGreaterThanOrEqual(14);
});

for (const [language, count] of ["en", "ja"].flatMap((it) => [1, 2, 3, 4, 5, 6, 7].map((count) => [it, count]))) {
  test(`no words collide at any width: ${count} voting, in ${language}`, async ({ host, page }) => {
    await page.emulateMedia({ reducedMotion: "reduce" });
    await openStep(host, splitVote(`controllers=${count}`), 1, `language="${language}"`);
    await expect(view(page).locator("[data-controller]")).toHaveCount(count);
    for (const width of [360, 736, 1100]) {
      await page.setViewportSize({ width, height: 1600 });
      // The voters are seated on the frame after their room is seen to change.
      await settle(page);
      await settle(page);
      expect.soft(await view(page).evaluate(layoutFaults), `at ${width} px`).toEqual([]);
    }
  });
}

test("axe finds nothing, in light or dark", async ({ host, page }) => {
  const script = `cluster latency=100ms\n${CLUSTER}isolate controller\nwait 2200ms\nsay one\nwait 6s\nsay two`;
  for (const [step, colorScheme] of [1, 2].flatMap((step) => ["light", "dark"].map((it) => [step, it]))) {
    await page.emulateMedia({ colorScheme, reducedMotion: "reduce" });
    await openStep(host, script, step, 'theme="auto" controls="kill,menus,why"');
    const axe = (await axeOn(page)).withTags(["wcag2a", "wcag2aa", "wcag21aa", "wcag22aa"]);
    const { violations } = await axe.include({ fromShadowDom: ["kafka-playground", "[data-view]"] }).analyze();
    expect.soft(violations.flatMap(({ id, nodes }) => nodes.map((it) => `${id}: ${it.html}`))).toEqual([]);
  }
});
