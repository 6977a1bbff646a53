// What is on a talk's slide: its scenes, what each step remembers, and how large it is drawn.
import { readFileSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { createEngine } from "../../dist/engine-node.js";
import { element, expect, test, textSizes } from "./host.js";
import { layoutFaults } from "./layout.js";
import { runNatively } from "./playground.js";
import { caption, present, press, save, stage } from "./talk.js";

test.use({ viewport: { width: 1920, height: 1080 } });

const losing = (title, producer, count) => `scene "${title}"
topic orders assignment=1:2:3
producer ${producer} topic=orders acks=1
wait 1s
cut b1 b2,b3
send ${producer} ${count}
wait until acked ${producer} == ${count}
say "Only broker 1 has them."
kill b1
wait until lost orders == ${count} within 30s
`;
const TWO_LOSSES = `${losing("First", "shop", 7)}say "Seven records are gone."
${losing("Second", "till", 5)}say "Five records are gone."
`;

const viewOn = (page) => page.locator("[data-view]");
const fitted = (page) => expect(stage(page)).toHaveAttribute("aria-busy", "false");

test("a later scene has none of the producers or losses of an earlier one", async ({ playground, page }) => {
  const expectOnly = async (title, text, producer, lost) => {
    await expect(caption(page)).toHaveText(text);
    await expect(page.getByRole("heading", { name: title })).toBeVisible();
    await expect(playground.counter("lost")).toHaveText(lost);
    await expect(page.locator('[data-node="shop"], [data-node="till"]')).toHaveAttribute("data-node", producer);
  };
  await present(playground, TWO_LOSSES);
  await press(page, "End");
  await expectOnly("Second", "Five records are gone.", "till", "5");
  await press(page, "ArrowLeft", "ArrowLeft");
  await expectOnly("First", "Seven records are gone.", "shop", "7");
  await press(page, "ArrowRight");
  await expectOnly("Second", "Only broker 1 has them.", "till", "0");
});

test("the page shows one scene at a time, and a reload stays in it", async ({ playground, page }) => {
  await playground.openAtEnd("scene One\ntopic a\nscene Two\ncluster brokers=5\ntopic b replicas=5\n");
  await expect(page.getByRole("heading", { name: "One" })).toBeVisible();
  await playground.click("Next scene");
  await page.reload();
  await expect(page.getByRole("heading", { name: "Two" })).toBeVisible();
  await expect(playground.node("b5")).toBeVisible();
  await playground.click("Scene 2 of 2", "One");
  await expect(playground.node("b5")).toBeHidden();
});

test("the engine runs every scene as the command line does, and takes more", async () => {
  const kafka = await createEngine(TWO_LOSSES);
  expect(kafka.fact("lost orders")).toBe("5");
  const happened = await kafka.run("scene Third\nprint brokers cluster\nscene Fourth\ncluster brokers=1\nwait 1s");
  const told = happened.filter(({ kind }) => ["scene", "fact"].includes(kind)).map(({ text }) => text);
  expect(told).toEqual(["# Third", "brokers cluster = 3", "# Fourth"]);
  expect(JSON.parse(runNatively(kafka.script, "--json")).digest).toBe(kafka.digest());

  const script = kafka.script;
  await expect(kafka.run("scene Fifth\nscene Sixth\nwait 1s\nkill b9")).rejects.toMatchObject({ line: 4 });
  await expect(kafka.run("wait 1s\nscene Fifth")).rejects.toMatchObject({ line: 2 });
  expect([kafka.script, kafka.fact("brokers cluster")]).toEqual([script, "1"]);
  await expect(createEngine(`expect brokers cluster == 9\n${TWO_LOSSES}`)).rejects.toMatchObject({ line: 1 });
});

test("offline, a step has the topic that it was written on, and L kills its leader", async ({ playground, page }) => {
  await playground.openAtEnd("topic audit assignment=1:2:3\ntopic orders assignment=3:1:2\nwait 1s\n");
  await page.getByRole("button", { name: "Show orders-0" }).click();
  await expect(playground.fact("orders-0", "leader")).toHaveText("3");
  await playground.click("Share", "Talk");
  await page.getByLabel("Caption for this moment").fill("Broker 3 leads orders.");
  await playground.click("Add caption");
  await page.goto(pathToFileURL(await save(playground, "Save for offline")).href);

  await expect(caption(page)).toHaveText("Broker 3 leads orders.");
  await expect.soft(playground.fact("orders-0", "leader")).toHaveText("3");
  await press(page, "l");
  await expect(page.getByRole("button", { name: /^Start broker/ })).toHaveAccessibleName("Start broker 3");
});

test("offline, steps keep their view and spotlight both ways, and V is for one step", async ({ playground, page }) => {
  const addCaption = async (text, lit) => {
    await playground.click("Share", "Talk");
    await page.getByLabel("Caption for this moment").fill(text);
    await page.getByLabel("Spotlight").selectOption(lit);
    await playground.click("Add caption", "Close");
  };
  const expectStep = async (text, view, lit) => {
    await expect(caption(page)).toHaveText(text);
    await expect(viewOn(page)).toHaveAttribute("data-view", view);
    await expect(page.locator(lit ? `[data-lit="${lit}"]` : "[data-lit]")).toHaveCount(lit ? 1 : 0);
  };
  await playground.openAtEnd("topic orders\nwait 1s\n");
  await addCaption("One", "b2");
  await playground.click("Quorum");
  await addCaption("Two", "");
  await playground.click("Share", "Talk");
  await page.goto(pathToFileURL(await save(playground, "Save for offline")).href);

  await expectStep("One", "logs", "b2");
  await press(page, "v");
  await expect(viewOn(page)).toHaveAttribute("data-view", "cluster");
  await press(page, "ArrowRight");
  await expectStep("Two", "quorum");
  await page.reload();
  await expectStep("Two", "quorum");
  await press(page, "Shift+V");
  await expect(viewOn(page)).toHaveAttribute("data-view", "cluster");
  await press(page, "ArrowLeft");
  await expectStep("One", "logs", "b2");
});

test("a small scene is drawn larger, but never at the cost of a partition", async ({ playground, page }) => {
  const small = "scene Small\ntopic orders\nproducer shop topic=orders\nsend shop 3\nwait 1s\nsay one\n";
  await present(playground, `${small}scene Wide\ntopic orders partitions=4\nsay two\n`);
  await fitted(page);
  expect(Math.min(...(await textSizes(stage(page))))).toBeGreaterThanOrEqual(34);
  await press(page, "End");
  await expect(caption(page)).toHaveText("two");
  await fitted(page);
  await expect(playground.fact("orders-3", "leader")).toBeInViewport();
});

const EXAMPLE = readFileSync(new URL("../../www/examples/talk.hw", import.meta.url), "utf8");
const STEPS = EXAMPLE.match(/^say /gm).length;

for (const [language, words] of [
  ["en", /[a-z]{4}/],
  ["ja", /[ぁ-ヿ]/],
]) {
  test(`each step of the example talk fills its slide, in large type: ${language}`, async ({ host, page }) => {
    test.slow();
    const translation = readFileSync(new URL("../../www/examples/talk.ja.json", import.meta.url), "utf8");
    await host.open(element(`present src="talk.hw" translation="ja.json" language="${language}"`, ""), {
      files: { "talk.hw": EXAMPLE, "ja.json": translation },
    });
    await host.with((el) => Object.assign(el.style, { position: "fixed", inset: "0" }) && null);
    for (let step = 1; step <= STEPS; step++) {
      await host.with((el, step) => el.goToStep(step), step);
      await expect(page.locator(".narration-count")).toHaveText(`${step} / ${STEPS}`);
      await expect(caption(page)).toHaveText(words);
      await fitted(page);
      await expect.poll(() => page.locator(".app").evaluate(layoutFaults), `step ${step}`).toEqual([]);
      expect(Math.min(...(await textSizes(stage(page)))), `step ${step}`).toBeGreaterThanOrEqual(24);
    }
  });
}
