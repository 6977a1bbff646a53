// What the makers of the manual's pictures share. `cargo xtask picture` runs them; it needs ffmpeg.
import { execFileSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import { expect, linkTo } from "../browser/playground.js";

/** A file of the repository. */
export const pathOf = (path) => fileURLToPath(new URL(`../../${path}`, import.meta.url));

/** Opens the page paused at the end of `script`. */
export async function openAtEnd({ page }, script) {
  const { createEngine } = await import("../../dist/engine-node.js");
  const end = (await createEngine(script)).time;
  await page.goto(`./${linkTo(script, end)}`);
  await expect(page.getByRole("slider", { name: "Timeline" })).toHaveValue(String(end));
}

/** Writes screenshots as one file with few colours, which makes it a third of the size. */
export function writeSmall(path, screenshots, framesASecond = 1) {
  const palette = "split[a][b];[a]palettegen=max_colors=96[p];[b][p]paletteuse=dither=none";
  const input = ["-framerate", String(framesASecond), "-f", "image2pipe", "-i", "-"];
  const flags = ["-loglevel", "error", "-y", ...input, "-vf", palette];
  execFileSync("ffmpeg", [...flags, pathOf(path)], { input: Buffer.concat(screenshots) });
}
