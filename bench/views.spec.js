// Prints each view's frame time. It asserts no target: timings vary by machine.
import { readFileSync } from "node:fs";
import { expect, test } from "../tests/browser/playground.js";
import { largeScene } from "./large-scene.js";
import { openAt, playAtNormalSpeed } from "./measure.js";

const SETTLED_MS = 20_000;

/** In each, what its view is for happens while the frames are timed. */
const USUAL_SCENES = {
  Logs: `${readFileSync(new URL("scene.hw", import.meta.url), "utf8")}
wait 3s
kill b1
wait 12s
start b1
`,
  Cluster: `cluster brokers=6 racks=a,b,c latency=30ms
topic orders partitions=6 replicas=3
producer shop topic=orders rate=5/s keys=a,b,c,d,e,f,g,h
consumer app1 topics=orders group.id=billing
consumer app2 topics=orders group.id=billing
wait 5s
isolate zone:c
wait 11s
heal
`,
  Quorum: `cluster controllers=5 latency=100ms
topic orders
wait 2s
kill controller
wait 9s
kill controller
`,
  Groups: `topic orders partitions=3
producer shop topic=orders rate=5/s keys=a,b,c,d,e,f,g,h
consumer app1 topics=orders group.id=billing
consumer app2 topics=orders group.id=billing
wait 8s
consumer app3 topics=orders group.id=billing
wait 6s
stop app1
`,
  Metrics: `${readFileSync(new URL("scene.hw", import.meta.url), "utf8")}
kill b1
wait 15s
start b1
`,
};

async function show(playground, view) {
  await playground.page.getByRole("group", { name: "View", exact: true }).getByRole("button", { name: view }).click();
  await expect(playground.page.locator(`[data-view=${view.toLowerCase()}]`)).toBeVisible();
}

for (const [view, script] of Object.entries(USUAL_SCENES)) {
  test(`${view} in a usual scene`, async ({ playground, page, browser }) => {
    await playground.open(script);
    await playground.click("Pause");
    await show(playground, view);
    console.log(`${view} view, usual scene: ${await playAtNormalSpeed(playground, page, browser)} (target: under 16)`);
  });

  test(`${view} in the large scene`, async ({ playground, page, browser }) => {
    await openAt(playground, largeScene(), SETTLED_MS);
    await show(playground, view);
    console.log(
      `${view} view, large scene: ${await playAtNormalSpeed(playground, page, browser)} (target: 1×, under 16)`,
    );
  });
}
