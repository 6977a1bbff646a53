// A video from the browser's own encoder.

/*! Mediabunny writes the video's container. Its source is at https://github.com/Vanilagy/mediabunny */
import { BufferTarget, CanvasSource, Mp4OutputFormat, Output, WebMOutputFormat } from "mediabunny";
import { QUALITY_HIGH, getFirstEncodableVideoCodec } from "mediabunny";

/** Every slide tool plays H.264 in MP4, but not every browser can make it. */
const CODECS = /** @type {const} */ (["avc", "vp9", "vp8"]);
const SECONDS_BETWEEN_KEY_FRAMES = 5;

export class VideoRecorder {
  #output;
  #source;
  #frameSeconds;
  #frames = 0;

  /**
   * Gives no recorder if the browser has no encoder.
   * @param {HTMLCanvasElement} canvas
   * @param {number} frameMs
   */
  static async start(canvas, frameMs) {
    const { width, height } = canvas;
    const codec = await getFirstEncodableVideoCodec([...CODECS], { width, height, quality: QUALITY_HIGH });
    if (!codec) return undefined;
    const recorder = new VideoRecorder(canvas, frameMs, codec);
    await recorder.#output.start();
    return recorder;
  }

  /**
   * @param {HTMLCanvasElement} canvas
   * @param {number} frameMs
   * @param {import("mediabunny").VideoCodec} codec
   */
  constructor(canvas, frameMs, codec) {
    this.extension = codec === "avc" ? "mp4" : "webm";
    const format = codec === "avc" ? new Mp4OutputFormat() : new WebMOutputFormat();
    this.#frameSeconds = frameMs / 1000;
    this.#output = new Output({ format, target: new BufferTarget() });
    const settings = { codec, quality: QUALITY_HIGH, keyFrameInterval: SECONDS_BETWEEN_KEY_FRAMES };
    this.#source = new CanvasSource(canvas, settings);
    this.#output.addVideoTrack(this.#source, { frameRate: 1000 / frameMs });
  }

  /** Adds what the canvas holds, new or not, since slide tools do best with a steady frame rate. */
  add() {
    return this.#source.add(this.#frames++ * this.#frameSeconds, this.#frameSeconds);
  }

  async finish() {
    await this.#output.finalize();
    return new Blob([this.#output.target.buffer ?? ""], { type: this.#output.format.mimeType });
  }

  /** Frees the encoder of a video that was not finished. */
  close() {
    if (this.#output.state === "started") this.#output.cancel();
  }
}
