// The main flows in a stock Firefox, which Playwright cannot drive. `cargo xtask test` runs them.
import assert from "node:assert/strict";
import { mkdtempSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";
import { launch } from "puppeteer-core";

const SITE = process.env.HIGHWATER_URL;
const MARKUP = "</script><img src=x onerror=alert(1)>";

const browser = await launch({ browser: "firefox", executablePath: process.env.FIREFOX, timeout: 120_000 });
after(() => browser.close());
const page = await browser.newPage();
await page.setViewport({ width: 1366, height: 680 });
page.setDefaultTimeout(60_000);

/** Polls, because Puppeteer's own waiting does not notice changes in a shadow root. */
function shows(selector, text = "") {
  const found = (selector, text) => {
    const parts = document.querySelector("#playground, kafka-playground")?.shadowRoot?.querySelectorAll(selector);
    return [...(parts ?? [])].find((part) => part.textContent.includes(text) && part.checkVisibility());
  };
  return page.waitForFunction(found, { polling: 100 }, selector, text);
}

const click = async (selector, text) => (await shows(selector, text)).click();
const textOf = async (selector) => (await shows(selector)).evaluate((part) => part.textContent);

async function press(...keys) {
  for (const key of keys) await page.keyboard.press(key);
}

test("one click shows a loss, and the next shows the same kill with acks=all", async () => {
  await page.goto(SITE);
  await click('[aria-label="Kill broker 1"]');
  await shows(".caption button");
  // About one moment in a thousand loses nothing, and the page then offers one that does.
  if ((await textOf(".caption")).includes("by luck")) await click(".caption button");
  await shows(".caption", "that nobody else had");
  await shows('[data-fate="lost"]');
  assert.match(await textOf('[data-counter="lost"] dd'), /^[1-4]$/);
  assert.equal(await page.evaluate(() => document.documentElement.scrollHeight), 680);

  await click("button", "Try again with acks=all");
  await shows(".caption", "Nothing is lost");
  assert.equal(await textOf('[data-counter="lost"] dd'), "0");
});

test("an element's buttons, API and picture", async () => {
  await page.goto(`${SITE}examples/index.html`);
  await shows(".narration-count", "1 / 5");
  await click("button", "Next");
  await shows(".narration-count", "2 / 5");
  await click('[aria-label="Kill broker 1"]');
  await shows('[data-counter="lost"] dd', "3");
  const [isr, svg] = await page.$eval("#driven", async (el) => {
    await el.run("kill b1\nwait 15s");
    return [el.fact("isr orders-0"), await el.toSVG()];
  });
  assert.equal(isr, "2,3");
  assert.match(svg, /Broker 1/);
});

test("the frame page, and a whole talk by keyboard", async () => {
  await page.goto(`${SITE}embed.html#lesson=acks-1-loses`);
  await click(".narration-text");
  await press("p");
  await shows(".presenter .narration-count", "1 / 5");
  for (const [index, step] of [2, 3, 4, 5, 4, 3, 2, 1].entries()) {
    // The second step ends in a question.
    if (index === 1) await press("PageDown");
    await press(index < 4 ? "PageDown" : "ArrowLeft");
    await shows(".narration-count", `${step} / 5`);
  }
  await press("l");
  await shows('[data-node="b2"]', "Leader");
  await press("r");
  await shows('[data-node="b1"]', "Leader");
});

test("a caption written in the page stays text in the offline file", async () => {
  await page.goto(SITE);
  await click("button", "Share");
  await click("button", "Talk");
  await (await shows(".talk-new input")).type(`${MARKUP}\n`);
  await shows(".talk-steps li");
  await page.evaluate(() => {
    URL.createObjectURL = (blob) => ((window.saved = blob), "#");
  });
  await click("button", "Save for offline");
  await page.waitForFunction(() => window.saved, { polling: 100 });
  const file = join(mkdtempSync(join(tmpdir(), "highwater-")), "talk.html");
  writeFileSync(file, await page.evaluate(() => window.saved.text()));
  await page.goto(pathToFileURL(file).href);
  await shows(".presenter .narration-text", MARKUP);
  await press("l");
  await shows(".narration-text", "What if");
});

test("the stage is saved as a PNG, a GIF and a video, which Firefox can show", async () => {
  await page.goto(SITE);
  await click("button", "Share");
  await click("button", "Picture or video");
  await click(".film button", "16×");
  await page.evaluate(() => {
    const { createObjectURL } = URL;
    URL.createObjectURL = (blob) => ((window.saved = createObjectURL(blob)), "#");
    HTMLAnchorElement.prototype.click = () => {};
  });
  /** Its size, and how many of its first frame's pixels are blue, as the producer is. */
  const look = async (tag) => {
    const media = Object.assign(document.createElement(tag), { src: window.saved });
    window.saved = undefined;
    await new Promise((onload, onerror) => Object.assign(media, { onload, onloadeddata: onload, onerror }));
    const size = [media.videoWidth ?? media.width, media.videoHeight ?? media.height];
    const pen = new OffscreenCanvas(...size).getContext("2d");
    pen.drawImage(media, 0, 0);
    const { data } = pen.getImageData(0, 0, ...size);
    return { size, blue: data.filter((red, index) => index % 4 === 0 && data[index + 2] - red > 120).length };
  };
  for (const [button, tag, size] of [
    ["Save PNG", "img"],
    ["Save GIF", "img", [960, 540]],
    ["Save video", "video", [1920, 1080]],
  ]) {
    await click(".film button", button);
    await page.waitForFunction(() => window.saved, { polling: 100, timeout: 180_000 });
    const seen = await page.evaluate(look, tag);
    if (size) assert.deepEqual(seen.size, size);
    assert.ok(seen.blue > 3000, `${button}: ${seen.blue}`);
  }
});
