// A caption is no use to a reader who cannot see what it names.
import { readFileSync, readdirSync } from "node:fs";
import { element, expect, test } from "./host.js";
import { layoutFaults } from "./layout.js";
import { namedIn } from "./names.js";

const ROOT = new URL("../../", import.meta.url);
const scriptsIn = (folder) =>
  readdirSync(new URL(folder, ROOT))
    .filter((file) => file.endsWith(".hw"))
    .map((file) => ({ name: file, script: readFileSync(new URL(folder + file, ROOT), "utf8") }));
const SCRIPTS = ["lessons/", "www/examples/"].flatMap(scriptsIn);
const BATCH = 12;

test.use({ viewport: { width: 736, height: 1000 }, reducedMotion: "reduce" });

/** Shows each step in turn, and tells what is named and not drawn, and what is drawn badly. */
async function faultsOf(host, scripts) {
  const files = Object.fromEntries(scripts.map(({ name, script }) => [name, script]));
  await host.open("", { files });
  const [faults, playground] = [[], host.page.locator("kafka-playground")];
  for (const { name, script } of scripts) {
    await host.page.evaluate((html) => (document.body.innerHTML = html), element(`src="${name}"`, ""));
    const captions = [...script.matchAll(/^say "((?:[^"\\]|\\.)*)"/gm)];
    for (const [index, caption] of captions.entries()) {
      await host.with((el, step) => el.goToStep(step), index + 1);
      await expect(playground.locator(".narration")).toContainText(`${index + 1} / ${captions.length}`);
      await host.page.evaluate(() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))));
      const found = await playground.locator(".app").evaluate(layoutFaults);
      for (const { words, selector } of namedIn(caption[1], script.slice(0, caption.index))) {
        const drawn = playground.locator("[data-view]").locator(selector).filter({ visible: true });
        if ((await drawn.count()) === 0) found.push(`${words} is not drawn`);
      }
      faults.push(...found.map((fault) => `${name}, step ${index + 1}: ${fault}`));
    }
  }
  return faults;
}

for (let first = 0; first < SCRIPTS.length; first += BATCH) {
  const batch = SCRIPTS.slice(first, first + BATCH);
  test(`at 720 px, captions name only what is drawn: ${batch[0].name} to ${batch.at(-1).name}`, async ({ host }) => {
    expect(await faultsOf(host, batch)).toEqual([]);
  });
}

test("a caption that names what is not drawn is found out", async ({ host }) => {
  const script = `topic orders partitions=9 replicas=3
producer shop topic=orders
view logs hide=producers
say "shop writes partitions 0 and 8 to brokers 1, 2 and 7, and orders-5 too. c3 looks on."`;
  const faults = await faultsOf(host, [{ name: "wrong.hw", script }]);
  expect(faults.map((fault) => fault.replace(/.*: | is not drawn/g, "")).sort()).toEqual([
    "broker 7",
    "controller 3",
    "orders-5",
    "partition 8",
    "shop",
  ]);
});
