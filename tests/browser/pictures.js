// Saved pictures and films, decoded by the browser and compared with what it drew itself.
import { readFile } from "node:fs/promises";

/** Presses a button, and returns the file that it saves. */
export async function saved(playground, button) {
  const download = playground.page.waitForEvent("download", { timeout: 170_000 });
  await playground.click(button);
  const file = await download;
  return { name: file.suggestedFilename(), bytes: await readFile(await file.path()) };
}

/** A screenshot without what no picture has. */
export function screenshotOf(locator, alsoHidden = ":not(*)") {
  const hidden = `.button:not(.narration-choice), .narration-steps, .presenter-toast, ${alsoHidden}`;
  return locator.screenshot({ animations: "disabled", style: `${hidden} { opacity: 0 !important }` });
}

/** Opens files in a page of its own, which has no content security policy. */
export class Viewer {
  static async open(context) {
    const viewer = Object.assign(new Viewer(), { page: await context.newPage() });
    // Decoders are only for secure pages, which those on loopback count as.
    await viewer.page.goto("./icon.svg");
    await viewer.page.evaluate(() => {
      // In base64. Encoding to a Blob instead could wait seconds for idle time.
      window.asPNG = (frame, [width, height]) => {
        const canvas = document.createElementNS("http://www.w3.org/1999/xhtml", "canvas");
        Object.assign(canvas, { width, height }).getContext("2d").drawImage(frame, 0, 0);
        return canvas.toDataURL().split(",")[1];
      };
    });
    return viewer;
  }

  /** A GIF's size, its length in seconds, and its first and last frames as PNG. */
  async gif(bytes) {
    const decode = async (base64) => {
      const decoder = new ImageDecoder({ type: "image/gif", data: Uint8Array.fromBase64(base64) });
      await Promise.all([decoder.tracks.ready, decoder.completed]);
      const { frameCount, repetitionCount } = decoder.tracks.selectedTrack;
      const film = { seconds: 0, frameCount, loops: repetitionCount === Infinity, ends: [] };
      for (let frameIndex = 0; frameIndex < frameCount; frameIndex++) {
        const { image } = await decoder.decode({ frameIndex });
        Object.assign(film, { size: [image.displayWidth, image.displayHeight] });
        film.seconds += image.duration / 1e6;
        if (frameIndex === 0 || frameIndex === frameCount - 1) {
          film.ends.push(window.asPNG(image, film.size));
        }
        image.close();
      }
      return film;
    };
    return withBuffers(await this.page.evaluate(decode, bytes.toString("base64")));
  }

  /** The same of a video. */
  async video(bytes) {
    const decode = async (base64) => {
      const video = document.createElementNS("http://www.w3.org/1999/xhtml", "video");
      const happens = (event) =>
        new Promise((resolve, reject) => Object.assign(video, { [`on${event}`]: resolve, onerror: reject }));
      video.src = URL.createObjectURL(new Blob([Uint8Array.fromBase64(base64)]));
      await happens("loadeddata");
      const film = { seconds: video.duration, size: [video.videoWidth, video.videoHeight], ends: [] };
      for (const time of [0.01, video.duration - 0.01]) {
        video.currentTime = time;
        await happens("seeked");
        film.ends.push(window.asPNG(video, film.size));
      }
      return film;
    };
    return withBuffers(await this.page.evaluate(decode, bytes.toString("base64")));
  }

  /**
   * The places at which a picture differs from a screenshot. Each is a square of 8 px whose mean colour is off, so
   * the smoothing of edges does not count, and a missing mark or word does. `x` and `y` say where the
   * screenshot's corner is in the picture, and only what is `below` a height is compared.
   */
  differences(screenshot, picture, { type = "image/png", scale = 1, x = 0, y = 0, below = 0 } = {}) {
    const compare = async ({ files, type, scale, x, y, below }) => {
      const [SQUARE, TOLERANCE] = [8, 48];
      const load = async (base64, type) => {
        const image = Object.assign(new Image(), { src: `data:${type};base64,${base64}` });
        await image.decode();
        return image;
      };
      const [expected, actual] = [await load(files[0], "image/png"), await load(files[1], type)];
      const { width, height } = expected;
      const [before, after] = [
        [expected, 0, 0],
        [actual, -x, -y, actual.width / scale, actual.height / scale],
      ].map((placed) => {
        const pen = new OffscreenCanvas(width, height).getContext("2d");
        pen.drawImage(...placed);
        return pen.getImageData(0, 0, width, height).data;
      });
      const places = [];
      for (let top = Math.ceil(below); top + SQUARE < height; top += SQUARE) {
        for (let left = 0; left + SQUARE < width; left += SQUARE) {
          const sums = [0, 0, 0, 0];
          for (let row = top; row < top + SQUARE; row++) {
            const start = 4 * (row * width + left);
            for (let at = start; at < start + 4 * SQUARE; at++) sums[at % 4] += before[at] - after[at];
          }
          if (sums.some((sum) => Math.abs(sum) / SQUARE ** 2 > TOLERANCE)) places.push(`${left},${top}`);
        }
      }
      return places;
    };
    const files = [screenshot, picture].map((bytes) => bytes.toString("base64"));
    return this.page.evaluate(compare, { files, type, scale, x, y, below });
  }
}

function withBuffers({ ends, ...film }) {
  const [first, last] = ends.map((base64) => Buffer.from(base64, "base64"));
  return { ...film, first, last };
}
