// An animated GIF, each of whose frames holds only the pixels that have changed.

/*! gifenc chooses the colours and compresses them.
 *
 * The MIT License (MIT)
 * Copyright (c) 2017 Matt DesLauriers
 *
 * Permission is hereby granted, free of charge, to any person obtaining a copy
 * of this software and associated documentation files (the "Software"), to deal
 * in the Software without restriction, including without limitation the rights
 * to use, copy, modify, merge, publish, distribute, sublicense, and/or sell
 * copies of the Software, and to permit persons to whom the Software is
 * furnished to do so, subject to the following conditions:
 *
 * The above copyright notice and this permission notice shall be included in all
 * copies or substantial portions of the Software.
 *
 * THE SOFTWARE IS PROVIDED "AS IS", WITHOUT WARRANTY OF ANY KIND,
 * EXPRESS OR IMPLIED, INCLUDING BUT NOT LIMITED TO THE WARRANTIES OF
 * MERCHANTABILITY, FITNESS FOR A PARTICULAR PURPOSE AND NONINFRINGEMENT.
 * IN NO EVENT SHALL THE AUTHORS OR COPYRIGHT HOLDERS BE LIABLE FOR ANY CLAIM,
 * DAMAGES OR OTHER LIABILITY, WHETHER IN AN ACTION OF CONTRACT, TORT OR
 * OTHERWISE, ARISING FROM, OUT OF OR IN CONNECTION WITH THE SOFTWARE OR THE USE
 * OR OTHER DEALINGS IN THE SOFTWARE.
 *
 */
import { GIFEncoder, nearestColorIndex, quantize } from "gifenc";

/** Of a frame's 256 colours, the first stands for "as before". */
const UNCHANGED = 0;
const MOST_COLOURS = 255;
const EXACT_COLOURS = 128;
/** GIF's word for leaving a frame in place under the next. */
const KEEP = 1;

export class GifRecorder {
  extension = "gif";
  #encoder = GIFEncoder();
  #canvas;
  #frameMs;
  /** @type {Uint32Array | undefined} */
  #shown;
  /**
   * A frame is written only when the next one comes, and so says how long it stays.
   * @type {{indexes: Uint8Array, palette: number[][], delay: number} | undefined}
   */
  #waiting;

  /**
   * @param {HTMLCanvasElement} canvas
   * @param {number} frameMs
   */
  constructor(canvas, frameMs) {
    this.#canvas = canvas;
    this.#frameMs = frameMs;
  }

  /** @param {boolean} isNew The canvas has been painted since the last frame. */
  add(isNew) {
    const changes = isNew ? this.#changes() : undefined;
    if (changes) {
      this.#writeWaiting();
      this.#waiting = { ...changes, delay: 0 };
    }
    if (this.#waiting) this.#waiting.delay += this.#frameMs;
  }

  finish() {
    this.#writeWaiting();
    this.#encoder.finish();
    return new Blob([this.#encoder.bytesView()], { type: "image/gif" });
  }

  close() {}

  /** The canvas in a palette of its own, unless it is the same as before. */
  #changes() {
    const { width, height } = this.#canvas;
    const pen = /** @type {CanvasRenderingContext2D} */ (this.#canvas.getContext("2d"));
    const [pixels, before] = [new Uint32Array(pen.getImageData(0, 0, width, height).data.buffer), this.#shown];
    this.#shown = pixels;
    /** @type {number[]} */
    const places = [];
    pixels.forEach((pixel, place) => pixel !== before?.[place] && places.push(place));
    if (places.length === 0) return undefined;
    const { palette, indexOf } = paletteFor(Uint32Array.from(places, (place) => pixels[place]));
    const indexes = new Uint8Array(pixels.length).fill(UNCHANGED);
    for (const place of places) indexes[place] = 1 + Number(indexOf.get(pixels[place]));
    return { indexes, palette: [[0, 0, 0], ...palette] };
  }

  #writeWaiting() {
    if (!this.#waiting) return;
    const [{ indexes, palette, delay }, { width, height }] = [this.#waiting, this.#canvas];
    const overlay = { transparent: true, transparentIndex: UNCHANGED, dispose: KEEP };
    this.#encoder.writeFrame(indexes, width, height, { palette, delay, ...overlay });
  }
}

/**
 * The commonest colours are kept exactly, or what had moved would leave a faint trace on the ground.
 * @param {Uint32Array} pixels
 */
function paletteFor(pixels) {
  /** @type {Map<number, number>} */
  const counts = new Map();
  for (const pixel of pixels) counts.set(pixel, (counts.get(pixel) ?? 0) + 1);
  const byUse = [...counts].sort((a, b) => b[1] - a[1]).map(([pixel]) => pixel);
  const bytes = (/** @type {number[]} */ colours) => new Uint8Array(Uint32Array.from(colours).buffer);
  const rgb = (/** @type {number} */ pixel) => [...bytes([pixel]).subarray(0, 3)];
  const palette = byUse.slice(0, EXACT_COLOURS).map(rgb);
  const rare = byUse.slice(EXACT_COLOURS);
  if (rare.length > 0) palette.push(...quantize(bytes(rare), MOST_COLOURS - EXACT_COLOURS));
  return { palette, indexOf: new Map(byUse.map((pixel) => [pixel, nearestColorIndex(palette, rgb(pixel))])) };
}
