// One picture of each view, saved as a user would save it.
import { writeFileSync } from "node:fs";
import { saved } from "../browser/pictures.js";
import { test } from "../browser/playground.js";
import { openAtEnd, pathOf } from "./manual.js";

const SCENES = {
  logs: `view logs hide=buttons
topic orders assignment=1:2:3 min.insync.replicas=2
consumer bill topics=orders group.id=billing auto.offset.reset=earliest
wait until group-state billing == Stable
producer shop topic=orders rate=1/s acks=1
wait 4500ms
cut b1 b2,b3
wait 2s
kill b1
heal
set shop rate=0/s
wait 12s
`,
  cluster: `cluster racks=a,b,c
view cluster hide=buttons
topic orders assignment=1:2:3,2:3:1,3:1:2 min.insync.replicas=2
consumer bill topics=orders group.id=billing auto.offset.reset=earliest
wait until group-state billing == Stable
producer shop topic=orders rate=1/s keys=a,b,c,d,e,f,g
wait 4s
isolate zone:c
wait 14s
`,
  quorum: `cluster latency=100ms
view quorum hide=buttons
topic orders
kill controller
wait until active-controller cluster == none
wait until active-controller cluster != none
wait 1s
`,
  groups: `view groups hide=buttons
show keys
topic orders partitions=3
consumer bill1 topics=orders group.id=billing auto.offset.reset=earliest
consumer bill2 topics=orders group.id=billing auto.offset.reset=earliest
wait until group-state billing == Stable
wait 31s
producer shop topic=orders rate=2/s keys=ann,bob,cy,dan,eve
wait 7s
`,
  metrics: `view metrics hide=settings,counters
topic orders assignment=1:2:3,2:3:1,3:1:2 min.insync.replicas=2
producer shop topic=orders rate=6/s keys=a,b,c,d,e,f,g
wait 25s
kill b3
wait 40s
`,
};

test.use({ viewport: { width: 1200, height: 700 } });

for (const [view, script] of Object.entries(SCENES)) {
  test(`the ${view} view`, async ({ playground: it }) => {
    await openAtEnd(it, script);
    await it.click("Share", "Picture or video");
    writeFileSync(pathOf(`docs/pictures/${view}-view.svg`), (await saved(it, "Save SVG")).bytes);
  });
}
