// What a reader gets of the author's scene, and what an element's attributes make of it.
import { element, expect, test } from "./host.js";

const snippet = (page, name) => page.getByRole("textbox", { name, exact: true }).inputValue();
/** Without its first two lines, since the host has its own copy of the loader. */
const copiedElement = async (page) => /<kafka-playground[^]*/.exec(await snippet(page, "Element"))[0];
const SLOW_FOLLOWERS = `topic orders assignment=1:2:3 min.insync.replicas=2
slow b1,b2,b3 b1,b2,b3 700ms
producer shop topic=orders rate=5/s
wait 20s
`;

async function setAcksLateAndEmbed(it) {
  await it.openAtEnd(SLOW_FOLLOWERS);
  await it.click("acks=1");
  await it.click("Play");
  await expect(it.button("acks=1")).toHaveAttribute("aria-pressed", "true");
  await it.click("Pause", "Share", "Embed");
}

test("a reader gets the acks that the author set late, and keeps their own", async ({ host, playground: it, page }) => {
  await setAcksLateAndEmbed(it);
  await host.open(await copiedElement(page));
  await expect(it.button("acks=1")).toHaveAttribute("aria-pressed", "true");
  await host.with((el) => el.run("wait 3s"));
  await it.click("Kill broker 1");
  await host.with((el) => el.run("wait 15s"));
  expect(Number(await host.with((el) => el.fact("lost orders")))).toBeGreaterThan(0);

  await it.click("Reset", "acks=0");
  await host.with((el) => el.run("wait 40s"));
  expect(await host.with((el) => el.fact("config shop/acks"))).toBe("0");
});

test("a replay starts before the author's actions, and makes them again", async ({ host, playground: it, page }) => {
  await setAcksLateAndEmbed(it);
  await it.click("Replay");
  await expect
    .poll(() => page.locator("kafka-playground").evaluate((el) => el.textContent))
    .not.toContain("start-here");
  await host.open(await copiedElement(page));
  expect(await host.with((el) => el.fact("config shop/acks"))).toBe("all");
  await host.with((el) => el.seek(40_000));
  expect(await host.with((el) => el.fact("config shop/acks"))).toBe("1");
});

test("the view and the details reach the preview and the frame", async ({ host, playground: it, page }) => {
  await it.openAtEnd("topic orders assignment=1:2:3\n");
  await it.click("Quorum", "Share", "Embed");
  const preview = page.locator("kafka-playground");
  await expect(preview.locator("[data-view]")).toHaveAttribute("data-view", "quorum");
  await it.click("logs");
  await expect(preview.getByRole("button", { name: "Kill broker 1" })).toBeVisible();
  await page.getByText("Each detail shows when it matters").click();
  await page.getByRole("group", { name: "buttons" }).getByRole("button", { name: "hide" }).click();
  await expect(preview.getByRole("button", { name: "Kill broker 1" })).toBeHidden();

  await host.open(await snippet(page, "Iframe"), { loader: false });
  const inside = page.frameLocator("iframe");
  await expect(inside.locator('[data-view="logs"] [data-node="b1"]')).toBeVisible();
  await expect(inside.getByRole("button", { name: "Kill broker 1" })).toBeHidden();
});

test("a lesson is embedded at the step in view", async ({ host, playground: it, page }) => {
  await page.goto("./#lesson=acks-1-loses");
  await it.click("Next");
  await expect(page.locator(".narration-count")).toHaveText("2 / 5");
  await it.click("Share", "Embed");
  await host.open(await copiedElement(page));
  await expect(page.locator(".narration-count")).toHaveText("2 / 5");
  await it.click("Back");
  await expect(page.locator(".narration-count")).toHaveText("1 / 5");
});

test("attributes choose the view and the topic, and may offer the reader the views", async ({
  host,
  playground,
  page,
}) => {
  await host.open(element('view="groups" topic="pay"', "topic orders\ntopic pay\nview quorum\n"));
  await expect(page.locator('[data-view="groups"] [data-partition="pay-0"]').first()).toBeVisible();
  await expect(playground.button("Logs")).toBeHidden();
  await host.with((el) => el.setAttribute("controls", "views"));
  await playground.click("Logs");
  await expect(page.locator('[data-view="logs"] [data-partition="pay-0"]').first()).toBeVisible();
  await host.with((el) => el.removeAttribute("view"));
  await expect(page.locator("[data-view]")).toHaveAttribute("data-view", "quorum");
});

for (const [file, letters] of [
  ["article.html", /^[ -~]+$/],
  ["article.ja.html", /[ぁ-ん]/],
]) {
  test(`${file} has six figures in its language, whose heights stand still`, async ({ page }) => {
    test.slow();
    await page.goto(`examples/${file}`);
    const figures = await page.locator("kafka-playground").all();
    expect(figures).toHaveLength(6);
    for (const figure of figures) {
      await figure.evaluate((el) => el.ready);
      const height = await figure.evaluate((el) => el.offsetHeight);
      expect(height).toBeLessThanOrEqual(640);
      const steps = await figure.evaluate((el) => el.script.match(/^say /gm).length);
      for (let step = 1; step <= steps; step++) {
        await figure.evaluate((el, step) => el.goToStep(step), step);
        await expect(figure.locator(".narration-count")).toHaveText(`${step} / ${steps}`);
        await expect(figure.locator(".narration-text")).toHaveText(letters);
        expect(await figure.evaluate((el) => el.offsetHeight)).toBe(height);
      }
    }
  });
}
