// Japanese: how it is chosen, where it reaches, and what it leaves alone.
import { translations } from "../strings/templates.js";
import { element, expect, test } from "./host.js";
import { EVENTFUL, FEATUREFUL, eachCoursePage, eachPanel, openEventful } from "./tour.js";

const words = (text) =>
  text
    .replace(/\{\w*[|}]/g, " ")
    .match(/(?<![\w.=/-])[a-z]{2,}(?![\w=/(-]|\.\w)/gi)
    ?.map((word) => word.toLowerCase()) ?? [];
/** Words that the English uses and that neither the Japanese nor the script does. */
const ENGLISH = new Set(translations().flatMap(({ english }) => words(english)));
for (const text of [(EVENTFUL + FEATUREFUL).replace(/^\S+/gm, ""), ...translations().map(({ japanese }) => japanese)])
  for (const word of words(text)) ENGLISH.delete(word);
/** Script words, and Kafka's own names and output. */
const AS_IT_IS =
  "[lang=en]:not(.app), [translate=no], kafka-playground, .course-line, code, pre, textarea, option, .setting .segmented, .embedding-names, .requests-card dl";

async function englishIn(locator) {
  const texts = await locator.evaluate((root, asItIs) => {
    const own = (it) => [...it.childNodes].filter((node) => node.nodeType === Node.TEXT_NODE).map((node) => node.data);
    const told = (it) =>
      ["aria-label", "aria-description", "aria-valuetext", "title"].map((name) => it.getAttribute(name) ?? "");
    return [root, ...root.querySelectorAll("*")]
      .filter((it) => !root.contains(it.closest(asItIs)))
      .flatMap((it) => [...own(it), ...told(it)]);
  }, AS_IT_IS);
  return [...new Set(texts.filter((text) => words(text).some((word) => ENGLISH.has(word))))];
}

test("no English is left after a switch to Japanese, or after a reload", async ({ playground: it, page }) => {
  await it.openAtEnd(EVENTFUL);
  await it.click("All events");
  const english = await englishIn(page.locator(".app"));
  expect(english).toContain("You kill broker 1. It gets no chance to hand over its work.");
  expect(english, "the timeline's tooltips").toContainEqual(expect.stringMatching(/^0:\d\d\.\d You kill/));
  await it.click("More", "日本語");
  for (const when of ["after the switch", "after a reload"]) {
    await expect(page.getByRole("list", { name: "イベント" })).toContainText("ブローカー1を強制終了しました。");
    expect.soft(await englishIn(page.locator(".app")), when).toEqual([]);
    await page.reload();
  }
  await eachPanel(it, "ja", async (name, panel) =>
    expect.soft(await englishIn(page.locator(panel).first()), name).toEqual([]),
  );
  await it.openAtEnd(FEATUREFUL);
  await expect(page.locator('[data-part="open"]').first()).toBeVisible();
  expect.soft(await englishIn(page.locator(".app"))).toEqual([]);
});

test("refusals are in Japanese, those of configs too", async ({ playground: it, page }) => {
  await openEventful(it, "ja");
  await it.click("その他", "スクリプト");
  const editor = page.getByRole("textbox", { name: "スクリプト", exact: true });
  await editor.fill("topic orders\nkil b1\n");
  await it.click("最初から実行");
  await expect(page.getByRole("alert")).toHaveText("2行目: `kil`というコマンドはありません。もしかして`kill`ですか？");
  expect(await editor.evaluate((text) => text.value.slice(text.selectionStart, text.selectionEnd))).toBe("kil b1");
  await editor.fill("topic orders\nproducer shop topic=orders acks=1 enable.idempotence=true\n");
  await it.click("最初から実行");
  await expect(page.getByRole("alert")).toContainText("ConfigException");
  expect(await englishIn(page.getByRole("alert"))).toEqual([]);
});

test("no English is left in the Japanese course", async ({ playground: it, page }) => {
  await eachCoursePage(it, "ja", async (name, part) =>
    expect.soft(await englishIn(page.locator(part)), name).toEqual([]),
  );
});

test.describe("in a Japanese browser", () => {
  test.use({ locale: "ja-JP" });

  test("the page is Japanese until it is switched, and the switch is remembered", async ({ playground: it, page }) => {
    await it.open();
    await expect(page.locator("html")).toHaveAttribute("lang", "ja");
    await expect(page).toHaveTitle(/障害プレイグラウンド/);
    await expect(page.getByText("AIによる翻訳")).toBeVisible();
    await it.click("ブローカー1を強制終了", "その他", "English");
    await expect(it.events).toContainText("You kill broker 1");
    await expect(page.locator("html")).toHaveAttribute("lang", "en");
    await page.reload();
    await expect(it.button("Start broker 1")).toBeVisible();
  });

  test("the page works in English when the Japanese does not arrive", async ({ playground: it, page }) => {
    await page.route("**/locales/ja.json", (route) => route.abort());
    await it.open();
    await expect(page.getByRole("alert")).toContainText("Japanese did not load");
    await it.click("Dismiss", "Kill broker 1");
    await expect(it.button("Start broker 1")).toBeVisible();
  });
});

test("two elements differ in language and in nothing else", async ({ host, page }) => {
  await host.open(element('autoplay="false"').repeat(2));
  await host.with(() => {});
  expect(host.requests.filter((path) => path.includes("ja.json"))).toEqual([]);
  await host.with((el) => el.setAttribute("language", "ja-JP"), undefined, 1);
  await expect(page.getByRole("button", { name: "ブローカー1を強制終了" })).toHaveCount(1);
  await expect(page.locator(".embed-credit")).toHaveText(["AIによる翻訳"]);
  const play = async (el) => {
    const news = await el.run("kill b1\nwait 15s");
    return {
      text: news[0].text,
      run: [el.script, el.fact("isr orders-0"), el.fact("log-end orders-0"), news.map(({ time }) => time)],
    };
  };
  const [japanese, english] = [await host.with(play, undefined, 1), await host.with(play)];
  expect([english.text, japanese.text]).toEqual([
    expect.stringContaining("You kill"),
    expect.stringContaining("強制終了しました"),
  ]);
  expect(japanese.run).toEqual(english.run);
  await expect(page.getByRole("button", { name: /^(Start broker 1|ブローカー1を起動)$/ })).toHaveText([
    "Start",
    "起動",
  ]);
  expect(await host.with((el) => el.run("\nkill b9").catch(({ line, cause }) => [line, cause]), undefined, 1)).toEqual([
    2,
    expect.stringMatching(/^`b9`という/),
  ]);
  expect(await host.with((el) => el.toSVG(), undefined, 1)).toContain("ブローカー1");
});

test("an element takes the language of the text around it", async ({ host, page }) => {
  await host.open(`<article lang="ja">${element('controls="fly"')}${element('language="en"')}</article>`);
  await expect(page.getByRole("alert")).toContainText("「fly」はありません");
  await expect(page.getByRole("button", { name: "Kill broker 1" })).toBeVisible();
});
