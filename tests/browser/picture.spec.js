// SVG and PNG: each view's picture is held against a screenshot of it.
import { Viewer, saved, screenshotOf } from "./pictures.js";
import { expect, test } from "./playground.js";

/** Around and between the parts of a picture. */
const MARGIN = 12;
const MARKUP = "</text><b>bold</b> &amp; <img src=x>";

const SCENES = {
  "Logs after a loss": `view logs show=page-cache,epochs
topic orders assignment=1:2:3,2:3:1
producer shop topic=orders rate=2/s acks=1 keys=a,b,c
consumer app topics=orders auto.offset.reset=earliest
wait 6s
cut b1 b2
cut b1 b3
wait 2s
kill b1
wait 11s
slow shop b2 1s
wait 1s
`,
  "Cluster with a zone cut off": `cluster brokers=6 racks=a,b,c
view cluster
topic orders partitions=3 replicas=3
producer shop topic=orders rate=2/s keys=a,b,c,d
consumer app topics=orders auto.offset.reset=earliest
wait 5s
isolate zone:c
slow b1 b2 2s
wait 12s
`,
  "Quorum in an election": `cluster latency=100ms
view quorum
topic orders
kill controller
wait 2600ms
`,
  "Groups with keys and a dead member": `view groups
show keys
topic orders partitions=3
producer shop topic=orders rate=3/s keys=a,b,c,d
consumer app1 topics=orders group.id=billing auto.offset.reset=earliest
consumer app2 topics=orders group.id=billing auto.offset.reset=earliest
wait 12s
kill app2
wait 3s
`,
  "Metrics with an alert firing": `view metrics
topic orders partitions=3
producer shop topic=orders rate=3/s keys=a,b,c,d
wait 12s
kill b3
wait 30s
`,
};

for (const colorScheme of ["light", "dark"]) {
  for (const [name, script] of Object.entries(SCENES)) {
    test(`${name}, ${colorScheme}`, async ({ playground: it, page, context }) => {
      await page.emulateMedia({ colorScheme });
      await it.openAtEnd(script);
      const [view, toolbar] = [page.locator("[data-view]"), await page.locator(".toolbar").boundingBox()];
      // An SVG has nothing of the canvas that the Logs view paints its requests on.
      const [withFlights, without] = [await screenshotOf(view), await screenshotOf(view, "canvas")];
      const box = await view.boundingBox();
      await it.click("Share", "Picture or video");
      const [svg, png] = [await saved(it, "Save SVG"), await saved(it, "Save PNG")];

      const top = toolbar ? 2 * MARGIN + Math.ceil(toolbar.height) : MARGIN;
      const corner = { x: MARGIN - (box.x % 1), y: top - (box.y % 1) };
      const viewer = await Viewer.open(context);
      expect(await viewer.differences(without, svg.bytes, { ...corner, type: "image/svg+xml" })).toEqual([]);
      expect(await viewer.differences(withFlights, png.bytes, { ...corner, scale: 2 })).toEqual([]);
    });
  }
}

test("a caption is text in the SVG, whatever it says", async ({ playground: it, page }) => {
  await it.openAtEnd(`topic orders\nsay '${MARKUP}'\n`);
  await it.click("Share", "Picture or video");
  const { bytes } = await saved(it, "Save SVG");
  const read = (svg) => {
    const file = new DOMParser().parseFromString(svg, "image/svg+xml");
    return [file.documentElement.textContent, file.querySelectorAll("b, img, script, parsererror").length];
  };
  const [text, strays] = await page.evaluate(read, bytes.toString());
  expect(text).toContain("Broker 1");
  expect(text).toContain(MARKUP);
  expect(strays).toBe(0);
});
