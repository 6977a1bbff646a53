// Prints how long a large rebalance takes to simulate. It asserts no target: timings vary by machine.
import { expect, test } from "../tests/browser/playground.js";
import { openAt } from "./measure.js";

const MEMBERS = 100;
const PARTITIONS = 1000;
const RUNS = 3;
const PROTOCOLS = {
  eager: "",
  cooperative: "partition.assignment.strategy=org.apache.kafka.clients.consumer.CooperativeStickyAssignor",
  "KIP-848": "group.protocol=consumer",
};

for (const [name, configs] of Object.entries(PROTOCOLS)) {
  test(`rebalance, ${name}`, async ({ playground, page }) => {
    const consumer = (number) => `consumer m${number} topics=orders group.id=big ${configs}\n`;
    const group = Array.from({ length: MEMBERS - 1 }, (_, index) => consumer(index + 1)).join("");
    const before = `topic orders partitions=${PARTITIONS}\n${group}wait 20s\nexpect group-state big == Stable\n`;
    const join = `${consumer(MEMBERS)}wait until assigned-count m${MEMBERS} == ${PARTITIONS / MEMBERS}\nwait until group-state big == Stable\n`;
    await openAt(playground, "cluster", 0);
    const rebalance = async ([before, join]) => {
      const engine = await (await import("./engine.js")).createEngine(before);
      const [start, from] = [performance.now(), engine.time];
      await engine.run(join);
      const result = {
        ms: performance.now() - start,
        simulated: engine.time - from,
        members: engine.fact("members big"),
      };
      engine.free();
      return result;
    };
    const results = [];
    for (let run = 0; run < RUNS; run++) results.push(await page.evaluate(rebalance, [before, join]));
    const { ms, simulated, members } = results.sort((a, b) => a.ms - b.ms)[Math.floor(RUNS / 2)];
    expect(members).toBe(String(MEMBERS));
    console.log(
      `Rebalance of ${MEMBERS} members over ${PARTITIONS} partitions, ${name}: ${ms.toFixed(0)} ms for ${simulated} simulated ms (target: under 200)`,
    );
  });
}
