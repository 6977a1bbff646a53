// Writing a talk, giving it, and taking it elsewhere.
import { readFileSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { element, expect, test, textSizes } from "./host.js";
import { linkTo } from "./playground.js";
import { caption, present, press, save, stage } from "./talk.js";

const TALK = readFileSync(new URL("../../lessons/acks-1-loses.hw", import.meta.url), "utf8");
const CAPTIONS = [...TALK.matchAll(/^say "(.*)"/gm)].map(([, text]) => text);
const MARKUP = `</script><!--<script></kafka-playground><img src=x onerror="window.injected=true">&amp;`;

test.use({ viewport: { width: 1920, height: 1080 } });

const isFullScreen = (page) => page.evaluate(() => Boolean(document.fullscreenElement));

async function expectStep(page, step) {
  await expect(caption(page)).toHaveText(CAPTIONS[step - 1]);
  await expect(page.locator(".narration-count")).toHaveText(`${step} / ${CAPTIONS.length}`);
}

async function openNotes(page) {
  const [notes] = await Promise.all([page.waitForEvent("popup"), press(page, "n")]);
  await expect(notes.locator(".notes")).toBeVisible();
  return notes;
}

test("a whole talk by keyboard, forward and back, in large type", async ({ playground, page }) => {
  await present(playground, TALK);
  await expect.poll(() => isFullScreen(page)).toBe(true);
  await expect(playground.button("Scenarios")).toBeHidden();
  const room = await stage(page).boundingBox();
  const pictures = [];
  // A second press finishes the motion, and the second step ends in a question.
  const presses = [[], ["ArrowRight"], ["Space", "Space", "Space"], ["PageDown"], ["ArrowDown", "ArrowDown"]];
  for (const [index, keys] of presses.entries()) {
    await press(page, ...keys);
    await expectStep(page, index + 1);
    pictures.push(await stage(page).textContent());
    expect(Math.min(...(await textSizes(stage(page))))).toBeGreaterThanOrEqual(28);
    expect(Math.min(...(await textSizes(caption(page))))).toBeGreaterThanOrEqual(42);
    await expect(caption(page)).toBeInViewport({ ratio: 1 });
    expect(await stage(page).boundingBox()).toEqual(room);
  }
  await expect(playground.counter("lost")).toHaveText("3");
  for (const [index, key] of ["ArrowLeft", "PageUp", "ArrowUp", "Shift+Space"].entries()) {
    await press(page, key);
    await expectStep(page, 4 - index);
    expect(await stage(page).textContent()).toBe(pictures[3 - index]);
  }
  await press(page, "Escape");
  await expect(playground.button("Scenarios")).toBeVisible();
  await expect.poll(() => isFullScreen(page)).toBe(false);
});

test("the speaker asks what if, and neither R nor a reload loses the talk", async ({ playground, page }) => {
  await present(playground, TALK);
  await press(page, "l");
  await expect(caption(page)).toContainText("What if");
  await expect(playground.button("Start broker 1")).toBeVisible();
  await press(page, "c");
  await expect(caption(page)).toContainText("controller");
  await press(page, "r");
  await expectStep(page, 1);
  await expect(playground.button("Kill broker 1")).toBeVisible();
  await press(page, "l");
  await page.reload();
  expect(await playground.script()).toBe(TALK);
});

test("the spotlight, the list of keys, and the notes window", async ({ playground, page }) => {
  const veil = page.locator(".view-veil");
  await present(playground, TALK);
  await press(page, "2");
  await expect(veil).toHaveAttribute("data-lit", "b2");
  const [hole, broker] = [veil.locator("mask rect").last(), await playground.node("b2").boundingBox()];
  const top = (await veil.boundingBox()).y + Number(await hole.getAttribute("y"));
  expect(Math.abs(top - broker.y)).toBeLessThan(10);
  await press(page, "s");
  await expect(veil).toHaveAttribute("data-lit", "b3");
  await playground.fact("orders-0", "isr").click();
  await expect(veil).toHaveAttribute("data-lit", "orders-0");
  await press(page, "0", "t", "?");
  await expect(veil).toBeHidden();
  await expect(page.locator(".presenter")).toHaveCSS("background-color", "rgb(0, 0, 0)");
  await expect(page.getByText("kill the active controller")).toBeVisible();
  await press(page, "?");

  const notes = await openNotes(page);
  await expect(notes.locator(".notes-text")).toContainText("the leader answers as soon as");
  await expect(notes.locator(".notes-text")).toHaveCSS("font-size", "30px");
  await press(notes, "PageDown");
  await expectStep(page, 2);
  await expect(notes.locator(".notes-text")).toContainText("Ask the room");
  await expect(notes.locator("footer")).toContainText("how many acknowledged records are lost?");
  await Promise.all([notes.waitForEvent("close"), press(page, "Escape")]);
});

test("records that are coloured by key leave the stage readable", async ({ playground, page }) => {
  const script = "topic orders\nproducer shop topic=orders keys=a,b\nsend shop 4\nwait 1s\nshow keys\nsay keys\n";
  await present(playground, script);
  const shadows = () =>
    page.locator(".app *").evaluateAll((all) => all.map((it) => getComputedStyle(it).boxShadow).join());
  // A shadow that spreads for hundreds of pixels darkens the screen.
  expect(await shadows()).not.toMatch(/ \d{3,}(\.\d+)?px/);
  await playground.click("Kill broker 1");
  await press(page, "?");
  expect(await shadows()).toMatch(/ \d{3,}(\.\d+)?px/);
  await press(page, "Escape", "Escape");
  await expect(playground.button("Scenarios")).toBeVisible();
  expect(await shadows()).not.toMatch(/ \d{3,}(\.\d+)?px/);
});

test("a scene with more rows than fit is drawn smaller", async ({ playground }) => {
  await present(playground, "cluster brokers=9\ntopic orders replicas=9\nwait 1s\nsay nine\n");
  await expect(playground.node("b9")).toBeInViewport({ ratio: 0.99 });
  const bottomOf = async (locator) => locator.evaluate((it) => it.getBoundingClientRect().bottom);
  const overlap = async () => (await bottomOf(playground.node("b9"))) - (await bottomOf(stage(playground.page)));
  await expect.poll(overlap).toBeLessThanOrEqual(1);
});

test("on a slide, a key past the last step is the deck's", async ({ host, page }) => {
  await host.open(element('present lesson="acks-1-loses"', ""));
  const { width, height } = await host.with((el) => {
    window.deck = [];
    document.addEventListener("keydown", ({ key }) => window.deck.push(key));
    el.focus();
    return el.getBoundingClientRect().toJSON();
  });
  expect(width / height).toBeCloseTo(16 / 9);
  await expectStep(page, 1);
  await press(page, "End", "ArrowLeft", "End");
  await expectStep(page, 5);
  await press(page, "PageDown", "Escape");
  expect(await page.evaluate(() => window.deck)).toEqual(["PageDown", "Escape"]);
});

test("an embed is presented over its host's page, and steps with the arrows", async ({ host, page }) => {
  await host.open(`<div style="transform: scale(0.5)">${element('lesson="acks-1-loses"', "")}</div>`);
  await host.with((el) => el.focus());
  await press(page, "p");
  await expect.poll(async () => (await page.locator(".presenter").boundingBox())?.width).toBe(1920);
  await press(page, "End", "Escape");
  await expect(page.locator(".presenter")).toBeHidden();
  await press(page, "ArrowLeft");
  await expectStep(page, 4);
});

test("what is half typed outlasts a click outside the dialog, and Esc", async ({ playground, page }) => {
  await playground.openAtEnd("topic orders\nwait 1s\nsay first\n");
  await playground.click("Share", "Talk");
  const draft = page.getByLabel("Caption for this moment");
  await expect(draft).toBeFocused();
  await page.keyboard.type("Half a");
  await page.mouse.click(5, 5);
  await expect(draft).toHaveValue("Half a");
  await page.getByLabel("Caption of step 1").fill("first of all");
  await press(page, "Escape");
  expect(await playground.script()).toContain("first of all");
  await playground.click("Share", "Talk");
  await expect(draft).toHaveValue("Half a");
});

test("a talk is written by clicking, and works offline", async ({ playground, page, context }) => {
  const addCaption = async (text, notes = "") => {
    await playground.click("Share", "Talk");
    await page.getByLabel("Caption for this moment").fill(text);
    await page.getByLabel("Speaker notes", { exact: true }).fill(notes);
    await playground.click("Add caption", "Close");
  };
  await playground.open("topic orders assignment=1:2:3\nproducer pay topic=orders ssl.key.password=hunter2\n");
  await addCaption("All is well.", "Smile.\nBreathe.");
  await playground.click("Kill broker 1");
  await playground.setSpeed("16×");
  await expect(playground.fact("orders-0", "leader")).toHaveText("2");
  await addCaption("A typo");
  await addCaption("Not needed");
  await playground.click("Share", "Talk", "Remove step 3");
  await page.getByLabel("Caption of step 2").fill('Broker 2 "leads", for $5.');
  const script = readFileSync(await save(playground, "Save script"), "utf8");
  expect(script.match(/^say /gm)).toHaveLength(2);
  const file = await save(playground, "Save for offline");
  expect(script + readFileSync(file, "utf8")).not.toContain("hunter2");

  const offline = await context.newPage();
  const requests = [];
  offline.on("request", (request) => requests.push(request.url()));
  await offline.goto(pathToFileURL(file).href);
  await expect(caption(offline)).toHaveText("All is well.");
  const notes = await openNotes(offline);
  await expect(notes.locator(".notes-text")).toHaveText("Smile. Breathe.");
  await press(notes, "Space", "Space");
  await expect(caption(offline)).toHaveText('Broker 2 "leads", for $5.');
  await expect(offline.locator('[data-partition="orders-0"] [data-fact="leader"]')).toHaveText("2");
  expect(requests.filter((url) => !/^(file|data):/.test(url))).toEqual([]);
});

test("a talk saved in Japanese is in Japanese offline", async ({ playground, page }) => {
  await page.goto(`./${linkTo(TALK)}`);
  await playground.click("More", "日本語", "共有", "発表");
  await page.goto(pathToFileURL(await save(playground, "オフライン用に保存")).href);
  await expect(stage(page)).toContainText("ブローカー");
});

test("a lesson saved in Japanese has its Japanese captions offline", async ({ playground, page }) => {
  await page.goto("./#lesson=acks-1-loses");
  await playground.click("More", "日本語");
  await expect(caption(page)).toContainText(/[ぁ-ヿ]/);
  const words = await caption(page).textContent();
  await playground.click("共有", "発表");
  await page.goto(pathToFileURL(await save(playground, "オフライン用に保存")).href);
  await expect(caption(page)).toHaveText(words);
});

test("markup in a caption or a record stays text in every export", async ({ host, playground, page }) => {
  const expectText = async (where) => {
    await expect(caption(where)).toHaveText(MARKUP);
    expect(await where.locator("kafka-playground").evaluate((el) => el.script)).toContain(`value='${MARKUP}'`);
    await expect(where.locator("img")).toHaveCount(0);
  };
  await playground.openAtEnd(
    `topic orders\n\nproducer shop topic=orders ssl.key.password=hunter2\nsend shop value='${MARKUP}'\nwait 1s\nsay '${MARKUP}' notes='${MARKUP}'\n`,
  );
  await expect(playground.caption).toHaveText(MARKUP);
  await playground.click("Share", "Talk");
  const file = await save(playground, "Save for offline");
  await playground.click("Close", "Share", "Embed");
  await expectText(page);
  const snippet = await page.getByLabel("Element", { exact: true }).inputValue();
  const frame = await page.getByLabel("Iframe", { exact: true }).inputValue();
  expect(snippet).not.toMatch(/hunter2|\n\s*\n/);
  await playground.click("Close", "Share", "Picture or video");
  const [svg, png] = [await save(playground, "Save SVG"), await save(playground, "Save PNG")];
  expect(readFileSync(png).subarray(1, 4).toString()).toBe("PNG");
  expect(await page.evaluate(() => window.injected)).toBeUndefined();

  await page.goto(pathToFileURL(svg).href);
  expect(await page.evaluate(() => document.documentElement.textContent)).toContain(MARKUP);
  expect(await page.evaluate(() => document.querySelectorAll("img, script, parsererror").length)).toBe(0);
  await page.goto(pathToFileURL(file).href);
  await expectText(page);
  const notes = await openNotes(page);
  await expect(notes.locator(".notes-text")).toHaveText(MARKUP);
  await notes.close();
  await host.open(snippet, { loader: false });
  await expectText(page);
  await host.open(frame, { loader: false });
  await expectText(page.frameLocator("iframe"));
});
