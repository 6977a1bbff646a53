import { readFileSync, readdirSync } from "node:fs";
import { createEngine } from "../../dist/engine-node.js";
import { ASSETS, SCENE, element, expect, test } from "./host.js";
import { runNatively } from "./playground.js";

const failOver = async (el) => {
  await el.run("kill b1\nwait 15s");
  return el.fact("isr orders-0");
};
const rejection = (el, lines) => el.run(lines).catch(({ name, line, cause }) => ({ name, line, cause }));

test("the API runs lines, reads facts, seeks and resets", async ({ host, playground }) => {
  await host.open(element('autoplay="false"'));
  const start = await host.with((el) => el.time);
  expect(await host.with(failOver)).toBe("2,3");
  await expect(playground.fact("orders-0", "leader")).toHaveText("2");
  const { time, script } = await host.with(({ time, script }) => ({ time, script }));
  expect(time).toBe(start + 15_000);
  expect(runNatively(`${script}print isr orders-0`)).toContain("isr orders-0 = 2,3");

  await host.with((el, to) => el.seek(to), start + 1000);
  await expect(playground.fact("orders-0", "leader")).toHaveText("1");
  await host.with((el) => el.reset());
  expect(await host.with((el) => el.script)).not.toContain("kill");
  await host.with((el) => el.play());
  await playground.grows(playground.counter("acked"), 2);
  await host.with((el) => el.pause());
  await expect(playground.button("Play")).toBeVisible();
});

test("a call rejects with its line and cause, and a refusal costs nothing", async ({ host }) => {
  await host.open(element('autoplay="false"'));
  const before = await host.with((el) => el.script);
  expect(await host.with(rejection, "wait 1s\nkil b1")).toMatchObject({ name: "ScriptError", line: 2, cause: /kill/ });
  expect(await host.with(rejection, "kill b1\n\nwait 1s\nkill b9")).toMatchObject({ line: 4, cause: /b9/ });
  expect(await host.with((el) => el.script)).toBe(before);
  expect(await host.with(rejection, "expect leader orders-0 == 3")).toMatchObject({ line: 1, cause: /actual 1/ });
});

test("clicks and what follows from them are DOM events", async ({ host, playground, page }) => {
  await host.open(element('controls="kill,speed"'));
  await page.evaluate(() => {
    window.heard = [];
    for (const type of ["highwater-event", "highwater-change"]) {
      document.addEventListener(type, ({ detail }) => window.heard.push(detail.text ?? detail.script));
    }
  });
  await playground.click("Kill broker 1");
  await playground.setSpeed("16×");
  await expect(playground.fact("orders-0", "leader")).toHaveText("2");
  await expect.poll(() => page.evaluate(() => window.heard.join("\n"))).toMatch(/kill b1[^]*fence/);
});

test("attributes choose the script, controls, panels, theme and language", async ({ host, playground, page }) => {
  const files = { "scene.hw": "\uFEFFcluster brokers=2\r\ntopic pay\r\n" };
  await host.open(
    element('src="scene.hw" controls="min-isr" panels="Controllers, events" theme="dark" language="ja"', ""),
    { files },
  );
  await expect(playground.button("min.insync.replicas=2")).toBeVisible();
  await expect(playground.button("ブローカー1を強制終了")).toBeHidden();
  await expect(playground.controller("c1")).toBeVisible();
  await expect(page.getByRole("list", { name: "イベント" })).toBeVisible();
  await expect(page.locator(".app")).toHaveCSS("color-scheme", "dark");
  expect(await host.with((el) => [el.lang, el.fact("brokers cluster")])).toEqual(["ja", "2"]);

  await host.with((el) => el.setAttribute("controls", "kill"));
  await expect(playground.button("ブローカー1を強制終了")).toBeVisible();
  await host.with((el) => (el.setAttribute("lesson", "min-isr"), el.removeAttribute("src")));
  await expect(page.locator(".narration-text")).toContainText("3つのレプリカが同期しています");
});

test("a reader steps through a lesson, leaves it, and returns", async ({ host, playground, page }) => {
  await host.open(element('lesson="acks-1-loses"', ""));
  await expect(page.locator(".narration-count")).toHaveText("1 / 5");
  await playground.click("Next");
  await expect(page.locator(".narration-count")).toHaveText("2 / 5");
  // The kill is in this same millisecond, and must not show yet.
  await expect(playground.button("Kill broker 1")).toBeVisible();
  await playground.click("Kill broker 3");
  await expect(page.locator(".narration-text")).toContainText("What if");
  await playground.click("Return to step");
  await expect(playground.button("Kill broker 3")).toBeVisible();
  await host.with((el) => el.goToStep(3));
  await expect(playground.counter("lost")).toHaveText("3");
  await playground.click("Back");
  await expect(playground.counter("lost")).toHaveText("0");
});

test("with autoplay, a lesson goes from caption to caption by itself", async ({ host, page }) => {
  await host.open(element("autoplay", `${SCENE}say one\nsay two\nwait 1s\nsay three`));
  for (const caption of ["one", "two", "three"]) await expect(page.locator(".narration-text")).toHaveText(caption);
});

test("a mistake shows in its own element alone", async ({ host, page }) => {
  const mistakes = [
    [element("", "\n  topic orders\n  kil b1"), /line 2: .*kill/],
    [element("", "topic orders\nwait 20s\nkill b9"), /line 3: .*b9/],
    [element('lesson="nope"', ""), /lesson="nope".*404/],
    [element('controls="acks,kil"'), /no “kil”/],
    [element("", "topic orders<h1>a comment</h1>"), /Markdown/],
  ];
  await host.open(mistakes.map(([html]) => html).join("") + element());
  for (const [index, [, message]] of mistakes.entries()) {
    const broken = page.locator("kafka-playground").nth(index);
    await broken.scrollIntoViewIfNeeded();
    await expect(broken.getByRole("alert")).toContainText(message);
  }
  expect(
    await page
      .locator("kafka-playground")
      .first()
      .evaluate((el) => el.ready.catch(({ line }) => line)),
  ).toBe(2);
  expect(await host.with(failOver, null, mistakes.length)).toBe("2,3");
});

test("a script may be a generator's code block", async ({ host }) => {
  const block =
    "<pre><button>Copy</button><code><span># hi<br></span><span><br></span><span>topic pay<br></span></code></pre>";
  await host.open(element('autoplay="false"', block));
  expect(await host.with((el) => el.script)).toBe("# hi\n\ntopic pay\n");
});

test("it works under a strict policy", async ({ host, playground, page }) => {
  const headers = { "Content-Security-Policy": "default-src 'self'; script-src 'self' 'wasm-unsafe-eval'" };
  const files = {
    "watch.js": `window.violations = []; addEventListener("securitypolicyviolation", (it) => violations.push(it.violatedDirective));`,
  };
  await host.open(
    `<script src="watch.js"></script>${element('lesson="min-isr" panels="clients,events,network"', "")}`,
    { headers, files },
  );
  await playground.click("Next", "Inspect broker 1");
  await expect(playground.side).toBeVisible();
  await page.keyboard.press("Escape");
  expect(await host.with(failOver)).not.toContain("1");
  expect(await host.with((el) => el.toSVG())).toContain("Broker 1");
  await host.with((el) => el.present());
  await expect(page.locator(".presenter")).toHaveCSS("position", "fixed");
  expect(await page.evaluate(() => window.violations)).toEqual([]);
});

test("it works from another origin, whose wasm has the wrong type", async ({ host }) => {
  await host.open(element('lesson="leader-failover"', ""), {
    cdn: true,
    types: { ".wasm": "application/octet-stream" },
  });
  expect(await host.with(failOver)).toBe("2,3");
});

test("the frame page takes a lesson, and explains an empty address", async ({ playground, page }) => {
  await page.goto("embed.html#lesson=min-isr&controls=none");
  await expect(page.locator(".narration-count")).toHaveText("1 / 4");
  await expect(playground.button("Kill broker 1")).toBeHidden();
  await page.goto("embed.html#");
  await expect(page.getByRole("alert")).toContainText("holds no run");
});

test("the examples run", async ({ playground, page }) => {
  await page.goto("examples/index.html");
  await playground.click("Kill the leader and wait 15 s");
  await expect(page.locator("output")).toHaveText("Broker 2 leads, and the ISR is 2,3.");
  await page.evaluate(() => Promise.all([...document.querySelectorAll("kafka-playground")].map((el) => el.ready)));
  await page.goto("examples/talk.html");
  await expect(page.locator(".presenter .narration-count")).toHaveText("1 / 22");
});

test("the engine alone gives the command line's run, in Node and in a browser", async ({ host, page }) => {
  const kafka = await createEngine(SCENE);
  const happened = await kafka.run("kill b1\nwait 15s\nprint leader orders-0");
  expect(happened.at(-1)).toEqual({ kind: "fact", time: kafka.time, text: "leader orders-0 = 2" });
  const { trace_hash, digest } = JSON.parse(runNatively(kafka.script, "--json"));
  expect([kafka.traceHash, kafka.digest()]).toEqual([trace_hash, digest]);
  await expect(createEngine("topic a\n\nwait 1s\nkill b9")).rejects.toMatchObject({ line: 4 });

  await host.open("", { loader: false });
  const inBrowser = async ([url, script]) => (await (await import(url)).createEngine(script)).digest();
  expect(await page.evaluate(inBrowser, [`${ASSETS}engine.js`, kafka.script])).toBe(digest);
  kafka.free();
  expect(() => kafka.time).toThrow("freed");
});

test("every scenario passes in the wasm, and ends in the state that it has natively", async () => {
  const folder = new URL("../scenarios/", import.meta.url);
  const names = readdirSync(folder, { recursive: true }).filter((name) => name.endsWith(".hw"));
  const failures = [];
  for (const name of names) {
    const script = readFileSync(new URL(name, folder), "utf8");
    await createEngine(script).then(
      (engine) => {
        if (engine.digest() !== JSON.parse(runNatively(script, "--json")).digest) failures.push(`${name}: other state`);
        engine.free();
      },
      (error) => failures.push(`${name}: ${error.message}`),
    );
  }
  expect(names.length).toBeGreaterThan(100);
  expect(failures).toEqual([]);
});
