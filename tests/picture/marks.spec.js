// A small picture of each mark that the manual explains, traced from a run in which it appears.
import { writeFileSync } from "node:fs";
import { LOSS } from "../browser/loss.js";
import { test } from "../browser/playground.js";
import { openAtEnd, pathOf } from "./manual.js";

/** The run is stepped on, by 100 ms at a time, until a mark is there. */
const MOST_STEPS = 80;

const inLegend = (words) => ({ words });
const onTimeline = (kind) => `.scrubber-mark[data-kind=${kind}]`;
const inLane = (work) => `.groups-lane-work[data-work=${work}]`;
const replicaTag = (standing) => `[data-partition][data-standing=${standing}] .cluster-replica-tag`;

const TRANSACTIONS = `topic orders
producer shop topic=orders transactional.id=shop
begin shop
send shop
commit shop
wait 1s
begin shop
send shop
wait 1s
abort shop
wait 1s
begin shop
send shop
wait 1s
`;
const READERS = `topic orders
producer shop topic=orders rate=1/s
wait 1500ms
consumer late topics=orders
consumer again topics=orders commit=never auto.offset.reset=earliest
consumer slow topics=orders work=3s handlers=2 auto.offset.reset=earliest
wait 4s
stop again
start again
wait 6s
`;
const SHARERS = `topic jobs
kafka-configs.sh --alter --entity-type groups --entity-name workers --add-config share.auto.offset.reset=earliest
producer shop topic=jobs
share-consumer stuck topics=jobs group.id=workers ack=never
send shop 2
wait until received stuck == 2 within 40s
`;
const BROKEN_LINKS = `topic orders assignment=1:2:3,2:3:1,3:1:2
producer shop topic=orders rate=3/s acks=1 keys=a,b,c,d,e,f,g
consumer bill assign=orders-0,orders-1,orders-2 commit=never
wait 2s
cut shop b1
slow shop b2 1s
pause b3
wait 3s
`;
const OLD_LEADER = `topic orders assignment=1:2:3
producer shop topic=orders rate=1/s acks=1
wait 2s
cut b1 b2,b3,c1,c2,c3
wait 12s
`;

/** Each has a script, and by the name of its file, each mark's selector or its words in the legend. */
const SCENES = {
  "a loss": {
    script: `topic orders assignment=1:2:3
producer shop topic=orders acks=1 rate=1/s
consumer bill topics=orders work=1s
wait 5s
say "Soon"
wait 5s
cut b1 b2,b3
wait 2s
kill b1
wait 40s
`,
    marks: {
      "record-replicated": inLegend("below the high watermark"),
      "record-unreplicated": inLegend("above the high watermark"),
      "record-acknowledged-early": inLegend("acknowledged early"),
      "record-lost": inLegend("acknowledged, then lost"),
      "record-ghost": inLegend("lost, and in no log"),
      "record-unflushed": inLegend("only in the page cache"),
      "record-flushed": inLegend("flushed to disk"),
      "record-new-epoch": inLegend("new leader epoch"),
      "high-watermark": inLegend("high watermark"),
      "flight-records": inLegend("records in flight"),
      "flight-fetch": inLegend("fetch"),
      "timeline-action": onTimeline("action"),
      "timeline-change": onTimeline("notable"),
      "timeline-loss": onTimeline("loss"),
      "timeline-caption": onTimeline("caption"),
    },
  },
  "a dead follower": {
    script: "topic orders assignment=1:2:3\nkill b2\nwait 12s\n",
    marks: { "timeline-fault": onTimeline("fault") },
  },
  "a comparison": {
    script: LOSS,
    compare: "acks=all",
    marks: { "timeline-divergence": onTimeline("divergence") },
  },
  "a duplicate": {
    script: `topic orders assignment=1:2
producer shop topic=orders enable.idempotence=false request.timeout.ms=3000
send shop
wait 1s
pause b2
send shop &
wait until duplicated orders > 0
`,
    marks: { "record-duplicated": inLegend("written more than once") },
  },
  "a cleaned log": {
    script: `topic users cleanup.policy=compact,delete segment.ms=1000 retention.ms=1000
producer app topic=users rate=1/s keys=a,b
wait 40s
`,
    marks: {
      "segment-closed": inLegend("closed segment"),
      "segment-active": inLegend("active segment"),
      "gap-deleted": inLegend("deleted by retention"),
      "gap-compacted": inLegend("removed by compaction"),
      "record-tombstone": inLegend("tombstone"),
    },
  },
  "transactions in Logs": {
    script: TRANSACTIONS,
    marks: {
      "transaction-open": inLegend("open transaction"),
      "transaction-committed": inLegend("committed transaction"),
      "transaction-aborted": inLegend("aborted"),
      "marker-commit": inLegend("commit marker"),
      "marker-abort": inLegend("abort marker"),
      "last-stable-offset": inLegend("last stable offset"),
    },
  },
  "readers in Logs": {
    script: READERS,
    marks: {
      "logs-next": inLegend("next offset"),
      "logs-committed": inLegend("committed offset"),
      "logs-unfinished": inLegend("polled, unfinished"),
      "logs-finished": inLegend("finished"),
      "logs-at-risk": inLegend("committed, unfinished"),
      "logs-skipped": inLegend("skipped"),
      "logs-reprocessed": inLegend("reprocessed"),
    },
  },
  "a share group in Logs": {
    script: SHARERS,
    marks: {
      "logs-available": inLegend("available"),
      "logs-acquired": inLegend("acquired"),
      "logs-acknowledged": inLegend("acknowledged"),
      "logs-archived": inLegend("archived"),
    },
  },
  "broken links": {
    script: BROKEN_LINKS,
    marks: {
      "arrow-cut": ".logs-wires-arrow[data-state=cut]",
      "arrow-slow": ".logs-wires-arrow[data-state=slow]",
      "arrow-silent": ".logs-wires-arrow[data-state=silent]",
      "arrow-read": ".logs-wires-arrow[data-state=open][data-direction=read]",
    },
  },
  "an old leader": { script: OLD_LEADER, marks: { "arrow-stale": ".logs-wires-arrow[data-state=stale]" } },
  "a large topic": {
    script: "topic orders partitions=8\nproducer shop topic=orders\nsend shop partition=0\nwait 1s\n",
    marks: {
      "arrow-write": ".logs-wires-arrow[data-state=open][data-direction=write]",
      "partition-empty": ".logs-health-square:not([data-filled]):not([aria-pressed=true])",
      "partition-filled": ".logs-health-square[data-filled]",
    },
  },
  "replicas in Cluster": {
    script: `view cluster
topic orders assignment=1:2:3
topic audit assignment=3
producer shop topic=orders acks=1
send shop 3
wait 1s
kill b3
send shop 2
wait 12s
`,
    marks: {
      "replica-leader": replicaTag("leader"),
      "replica-in-sync": replicaTag("in-sync"),
      "replica-out-of-sync": replicaTag("out-of-sync"),
      "replica-offline": replicaTag("offline"),
      "replica-behind": '[data-partition="orders-0"][data-standing=out-of-sync] .cluster-replica-records',
      "controller-active": ".cluster-controller[data-active] .cluster-controller-hexagon",
      "controller-standby": ".cluster-controller:not([data-active]) .cluster-controller-hexagon",
    },
  },
  "traffic in Cluster": {
    script: `cluster latency=100ms\nview cluster\n${OLD_LEADER}`,
    marks: {
      "cluster-records": "[data-cargo=records]",
      "cluster-ack": "[data-cargo=ack]",
      "cluster-arrow": ".cluster-wire[data-traffic][data-state=open]",
      "cluster-arrow-stale": ".cluster-wire[data-traffic][data-state=stale]",
    },
  },
  "refusals in Cluster": {
    script: `cluster latency=100ms
view cluster
topic orders assignment=1:2 min.insync.replicas=2
stop b2
producer shop topic=orders rate=2/s
wait 2s
`,
    marks: { "cluster-error": "[data-cargo=error]" },
  },
  voters: {
    script: "cluster latency=100ms\nview quorum\nwait 1s\nisolate controller\nwait 1s\n",
    marks: {
      "voter-leader": ".quorum-voter[data-leads] .quorum-voter-dial",
      "voter-follower": ".quorum-voter:not([data-leads], [data-prospective]) .quorum-voter-dial",
      "voter-prospective": ".quorum-voter[data-prospective] .quorum-voter-dial",
    },
  },
  "an election": {
    script: "cluster latency=100ms\nview quorum\nkill controller\nwait 1s\n",
    marks: {
      "quorum-pre-vote": ".quorum-wires-arrow[data-call=awaited][data-pre-vote]",
      "quorum-vote": ".quorum-wires-arrow[data-call=awaited]:not([data-pre-vote])",
    },
  },
  "readers in Groups": {
    script: `view groups\n${READERS}`,
    marks: {
      "groups-finished": inLane("finished"),
      "groups-unfinished": inLane("unfinished"),
      "groups-skipped": inLane("skipped"),
      "groups-reprocessed": inLane("reprocessed"),
      "groups-position": ".groups-lane-position",
      "groups-committed": ".groups-lane-commit",
    },
  },
  "a share group in Groups": { script: `view groups\n${SHARERS}`, marks: { "groups-locked": inLane("acquired") } },
  "a dead member in Groups": {
    script: "view groups\ntopic orders\nconsumer bill topics=orders\nwait 5s\nkill bill\nwait 1s\n",
    marks: { "groups-unread": ".groups-wires-arrow:not([data-state=open])" },
  },
  "transactions in Groups": {
    script: `view groups\n${TRANSACTIONS}`,
    marks: {
      "groups-open": ".groups-tile[data-offset][data-part=open]",
      "groups-aborted": ".groups-tile[data-offset][data-part=aborted]",
    },
  },
};

/** Runs in the page. An arrow keeps its look and is straightened, since its length and way are the scene's. */
async function asSample(element) {
  const [{ Tracer }, { traceDrawing }, { asSVG }] = await Promise.all(
    ["tracer", "drawings", "svg"].map((name) => import(`./picture/${name}.js`)),
  );
  if (element instanceof SVGGElement) {
    const matrix = new DOMMatrix();
    const [line] = traceDrawing(element.querySelector("path"), matrix);
    const inPixels = (length) => length * line.matrix.a;
    const stroke = { ...line.stroke, width: inPixels(line.stroke.width), dashes: line.stroke.dashes?.map(inPixels) };
    const marks = [
      { kind: "shape", path: "M4 10H36", matrix, stroke },
      { kind: "shape", path: "M44 10L35 5V15Z", matrix, fill: stroke.colour },
    ];
    return asSVG({ width: 48, height: 20, ground: "white", marks });
  }
  const [MARGIN, WIDEST] = [5, 150];
  const { x, y, width, height } = element.getBoundingClientRect();
  const marks = new Tracer({ x: x - MARGIN, y: y - MARGIN }).trace(element);
  return asSVG({
    width: Math.min(Math.ceil(width), WIDEST) + 2 * MARGIN,
    height: Math.ceil(height) + 2 * MARGIN,
    ground: "white",
    marks,
  });
}

async function findInLegend(it, words) {
  if (await it.page.getByRole("dialog").isHidden()) await it.click("More", "Legend");
  const label = it.page.locator(".legend-sample + *", { hasText: new RegExp(`^${words}$`) });
  return it.page.getByRole("dialog").getByRole("listitem").filter({ has: label }).locator(".legend-sample");
}

async function findInRun(it, selector) {
  if (await it.page.getByRole("dialog").isVisible()) await it.click("Close");
  const found = it.page.locator(selector);
  for (let step = 0; step < MOST_STEPS && (await found.count()) === 0; step++) await it.click("Step");
  return found.first();
}

test.use({ viewport: { width: 1440, height: 900 }, reducedMotion: "reduce" });

for (const [name, { script, compare, marks }] of Object.entries(SCENES)) {
  test(`the marks of ${name}`, async ({ playground: it, page }) => {
    // The site has the tracer only inside its bundles.
    await page.route("**/picture/*.js", (route) =>
      route.fulfill({ path: pathOf(`www/picture/${route.request().url().split("/").at(-1)}`) }),
    );
    await openAtEnd(it, script);
    if (compare) {
      await it.click("More", "Compare");
      await page.getByRole("dialog").getByRole("button", { name: compare }).click();
    }
    for (const [file, mark] of Object.entries(marks)) {
      const element = await (mark.words ? findInLegend(it, mark.words) : findInRun(it, mark));
      writeFileSync(pathOf(`docs/pictures/${file}.svg`), await element.evaluate(asSample));
    }
  });
}
