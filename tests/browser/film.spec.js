// Videos and GIFs: what is saved is decoded, and held against presenter mode at the same step.
import { Viewer, saved, screenshotOf } from "./pictures.js";
import { expect, test } from "./playground.js";

const TALK = `view logs hide=buttons
topic orders assignment=1:2:3
producer shop topic=orders acks=1
send shop 2
wait 1s
say "Before"
cut b1 b2
cut b1 b3
send shop 3
wait 1s
kill b1
wait 10s
say "Three are lost." spotlight=b1
`;
const LONG_RUN = "topic orders\nproducer shop topic=orders rate=2/s\nwait 50s\n";

async function openDialog(it, script) {
  await it.openAtEnd(script);
  await it.click("Share", "Picture or video");
}

/** Screenshots of the talk's two steps, from the stage down. Above it, only a speaker has buttons. */
async function slides(it, [width, height]) {
  await it.page.unrouteAll();
  await it.page.setViewportSize({ width, height });
  await it.page.reload();
  await it.click("Present");
  const shots = [];
  for (const [key, caption] of Object.entries({ Home: "Before", End: "Three are lost." })) {
    await it.page.keyboard.press(key);
    await expect(it.page.locator(".narration-text")).toHaveText(caption);
    const stage = it.page.locator(".presenter-stage");
    await expect(stage).toHaveAttribute("aria-busy", "false");
    shots.push({ png: await screenshotOf(it.page.locator(".presenter")), below: (await stage.boundingBox()).y });
  }
  return shots;
}

for (const [button, decoder, name, size] of [
  ["Save GIF", "gif", /^highwater\.gif$/, [960, 540]],
  ["Save video", "video", /^highwater\.(mp4|webm)$/, [1920, 1080]],
]) {
  test(`${button} gives a talk's steps as they are presented, under a strict policy`, async ({
    playground: it,
    page,
    context,
    baseURL,
  }) => {
    const headers = { "content-security-policy": "default-src 'self' 'wasm-unsafe-eval'", "content-type": "text/html" };
    await page.route(baseURL, async (route) => route.fulfill({ response: await route.fetch(), headers }));
    const [complaints, fetched] = [[], []];
    page.on("console", (message) => message.type() === "error" && complaints.push(message.text()));
    page.on("request", (request) => fetched.push(request.url()));
    await openDialog(it, TALK);
    await it.click("16×");
    expect((await saved(it, "Save PNG")).bytes.subarray(1, 4).toString()).toBe("PNG");
    expect(fetched).not.toContain(`${baseURL}camera.js`);
    const file = await saved(it, button);
    await expect(page.getByRole("dialog").getByRole("status")).toContainText(`Saved ${file.name}`);
    expect(fetched).toContain(`${baseURL}camera.js`);
    expect([...complaints, ...fetched.filter((url) => !url.startsWith(baseURL))]).toEqual([]);

    const [before, after] = await slides(it, size);
    const viewer = await Viewer.open(context);
    const film = await viewer[decoder](file.bytes);
    expect(file.name).toMatch(name);
    expect(film.size).toEqual(size);
    // Nearly 4 s to read the captions, and 11 s of the run at 16×.
    expect(film.seconds).toBeCloseTo(4.7, 0);
    const differences = ({ png, below }, frame) => viewer.differences(png, frame, { below });
    expect(await differences(before, film.first)).toEqual([]);
    expect(await differences(after, film.last)).toEqual([]);
    expect((await differences(before, film.last)).length).toBeGreaterThan(50);
  });
}

test("a browser that cannot encode H.264 saves a WebM", async ({ playground: it, page, context }) => {
  await page.addInitScript(() => {
    const { isConfigSupported } = VideoEncoder;
    VideoEncoder.isConfigSupported = async (config) =>
      config.codec.startsWith("avc") ? { supported: false, config } : isConfigSupported.call(VideoEncoder, config);
  });
  await openDialog(it, LONG_RUN);
  await it.click("4×");
  await it.fill({ From: "20", To: "22" });
  const file = await saved(it, "Save video");
  expect(file.name).toBe("highwater.webm");
  const film = await (await Viewer.open(context)).video(file.bytes);
  expect(film.size).toEqual([1920, 1080]);
  // Half a second of the run, and a last look.
  expect(film.seconds).toBeCloseTo(2, 0);
});

test("a stretch lasts as long as its moments, and the run, its moment and Undo stay as they were", async ({
  playground: it,
  page,
  context,
}) => {
  await it.openAtEnd(LONG_RUN);
  await it.click("Kill broker 1", "Step", "Step back");
  const [moment, script] = [await it.clock.textContent(), await it.script()];
  await it.click("Share", "Picture or video", "4×");
  await it.fill({ From: "0:20", To: "28" });
  const { bytes } = await saved(it, "Save GIF");
  await it.click("Close");
  await expect(it.clock).toHaveText(moment);
  expect(await it.script()).toBe(script);
  await it.click("Undo");
  await expect(page.getByRole("button", { name: "Kill broker 1" })).toBeVisible();

  const film = await (await Viewer.open(context)).gif(bytes);
  // Two seconds of the run, and a last look.
  expect(film.seconds).toBeCloseTo(3.5, 1);
  expect(film.frameCount).toBeGreaterThan(15);
  expect(film.loops).toBe(true);
});

test("a playing run waits behind the dialog, and Cancel saves nothing", async ({ playground: it, page }) => {
  const downloads = [];
  page.on("download", (file) => downloads.push(file.suggestedFilename()));
  await it.openAtEnd(LONG_RUN);
  await it.click("Play", "Share", "Picture or video");
  const moment = await it.clock.textContent();
  await it.click("Save GIF");
  const progress = page.getByRole("progressbar", { name: "Filmed so far" });
  await expect.poll(() => progress.evaluate((bar) => bar.value)).toBeGreaterThan(0);
  await it.click("Cancel");
  await expect(page.getByRole("dialog").getByRole("status")).toHaveText("Cancelled.");
  await expect(it.button("Save GIF")).toBeFocused();
  await expect(it.clock).toHaveText(moment);
  await it.click("Close");
  await it.grows(it.counter("acked"), 2);
  expect(downloads).toEqual([]);
});

test("what cannot be filmed is refused with its reason", async ({ playground: it, page }) => {
  await page.addInitScript(() => delete window.VideoEncoder);
  await openDialog(it, LONG_RUN);
  const refusal = page.getByRole("dialog").getByRole("alert");
  for (const [To, button, reason] of [
    ["soon", "Save GIF", "“soon” is no moment"],
    ["0:01", "Save GIF", "The end must come after the start"],
    ["5:00", "Save GIF", "more than 1 minute."],
    ["600:00", "Save video", "more than 10 minutes."],
    ["0:21", "Save video", "This browser has no video encoder"],
  ]) {
    await it.fill({ From: "0:20", To });
    await it.click(button);
    await expect(refusal).toContainText(reason);
  }
});
