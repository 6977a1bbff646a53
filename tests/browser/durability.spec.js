// What the stage shows as a leader dies, and that its numbers are those of the native run.
import { ASSETS, expect, test } from "./host.js";
import { LOSS } from "./loss.js";
import { number, runNatively } from "./playground.js";

const STREAM = `topic orders assignment=1:2:3 min.insync.replicas=2
producer shop topic=orders rate=5/s
consumer bill topics=orders group.id=billing
wait 12s
`;

test("it opens on a running cluster", async ({ playground: it }) => {
  await it.open();
  await expect(it.fact("orders-0", "leader")).toHaveText("1");
  await expect(it.fact("orders-0", "isr")).toHaveText("1, 2, 3");
  await expect(it.controller("c1")).toContainText(/Active|Follower/);
  await expect(it.node("b1")).toContainText("only here");
  await it.grows(it.counter("acked"), 3);
  await it.grows(it.fact("orders-0", "high-watermark"), 3);
});

test("acks=1 loses what only the killed leader had", async ({ playground: it }) => {
  await it.openAtEnd(LOSS.slice(0, LOSS.indexOf("kill b1")));
  const leader = it.node("b1");
  await expect(leader).toContainText("5 acknowledged, only here");
  await expect(leader.locator('[data-fate="uncommitted"]')).toHaveCount(5);

  await it.click("Kill broker 1");
  await expect(leader).toContainText("broker.session.timeout.ms");
  await it.setSpeed("16×");
  await it.click("Play");
  await expect(it.fact("orders-0", "leader")).toHaveText("2");
  await expect(it.fact("orders-0", "isr")).toHaveText("2, 3");
  await expect(leader).toContainText("fenced");
  await expect(leader).toContainText("5 acknowledged, then lost");
  await expect(leader.locator('[data-fate="lost"]')).toHaveCount(5);
  await expect(it.counter("lost")).toHaveText("5");
  await expect(it.caption).toContainText(/lost|nobody else had/);
  await expect(it.events).toContainText(/lost/i);
});

test("acks=all loses nothing, and the script replays to the numbers on the stage", async ({ playground: it, page }) => {
  const script = `${STREAM}kill b1\nwait 30s\n`;
  await it.openAtEnd(script);
  await expect(it.fact("orders-0", "leader")).toHaveText("2");
  await expect(it.counter("lost")).toHaveText("0");
  await expect(it.counter("duplicated")).toBeHidden();

  await it.click("Inspect group billing");
  const digits = (text) => text.match(/\d+/)[0];
  const log = it.node("b3").getByRole("group", { name: "Log ends at" });
  const shown = {
    "high-watermark orders-0": await number(it.fact("orders-0", "high-watermark")),
    "log-end orders-0@b3": digits(await log.getAttribute("aria-label")),
    "acked shop": await number(it.counter("acked")),
    "lag billing": await number(it.counter("lag")),
    "committed billing/orders-0": digits(await page.locator("[data-pointer=committed]").textContent()),
  };
  const prints = Object.keys(shown).map((fact) => `print ${fact}\n`);
  const output = runNatively(script + prints.join(""));
  for (const [fact, value] of Object.entries(shown)) expect(output).toContain(`${fact} = ${value}\n`);
});

test("min.insync.replicas above the ISR leaves an eligible leader", async ({ playground: it }) => {
  await it.openAtEnd(STREAM);
  await it.setSpeed("16×");
  await it.click("min.insync.replicas=3", "Play");
  await expect(it.button("min.insync.replicas=3")).toHaveAttribute("aria-pressed", "true");
  await it.click("Kill broker 3");
  await expect(it.fact("orders-0", "isr")).toHaveText("1, 2");
  await expect(it.fact("orders-0", "elr")).toHaveText("3");
  await expect(it.node("b3")).toContainText("Eligible leader (ELR)");
  await expect(it.events).toContainText("min.insync.replicas");
  expect(await it.script()).toMatch(/min.insync.replicas=3 &\n(.|\n)*kill b3\n/);
});

test("a script gives the same trace hash natively and in Chromium", async ({ host, page }) => {
  const script = `cluster brokers=3 controllers=3 latency=3ms seed=7
topic orders partitions=3 min.insync.replicas=2
producer shop topic=orders rate=20/s acks=1
consumer bill topics=orders
wait 10s
kill controller
power-off leader:orders-0
wait 20s
pause b3
wait 15s
resume b3
wait 20s
`;
  await host.open("", { loader: false });
  const inChromium = await page.evaluate(
    async ([url, script]) => {
      const engine = await (await import(url)).createEngine(script);
      return engine.digest();
    },
    [`${ASSETS}engine.js`, script],
  );
  expect(inChromium).toMatch(/^[0-9a-f]{16}$/);
  expect(runNatively(script, "--json")).toContain(inChromium);
  expect(runNatively(script, "--json", "--seed", "8")).not.toContain(inChromium);
});
