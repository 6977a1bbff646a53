import type { Happening, Runnable } from "./engine.js";

export type { Happening };

/** The element's attributes. Lists have commas between their names. */
export interface KafkaPlaygroundAttributes {
  src?: string;
  lesson?: string;
  /** The address of a JSON file that has the captions in the element's language, by their English. */
  translation?: string;
  /** In place of the view that the script chooses. */
  view?: "logs" | "cluster" | "quorum" | "groups" | "metrics";
  /** The topic to put on the stage. */
  topic?: string;
  /** Details to draw whether or not they matter, such as `epochs,counters`. */
  show?: string;
  /** Details to leave out. */
  hide?: string;
  controls?: string;
  panels?: string;
  /** The place to keep until it loads, in CSS pixels. */
  height?: number | string;
  /** The least room to keep, in brokers and clients. */
  rows?: number | string;
  theme?: "light" | "dark" | "auto";
  autoplay?: "" | "false";
  present?: "";
  language?: "en" | "ja";
}

/** What an iframe of embed.html posts to a page of another origin, which may then resize it. */
export interface FrameHeightMessage {
  type: "highwater-height";
  /** In CSS pixels. */
  height: number;
}

export interface KafkaPlayground extends HTMLElement, Runnable {
  /** Loads the element at once. `time`, `script`, `playing` and `fact` need it to have resolved. */
  readonly ready: Promise<void>;
  readonly playing: boolean;
  play(): Promise<void>;
  pause(): Promise<void>;
  /** Starts the element's own script again. */
  reset(): Promise<void>;
  /** Goes to a `say` line, counted from 1. */
  goToStep(step: number): Promise<void>;
  /** Enters presenter mode. Browsers allow full screen only after a click or a key. */
  present(): Promise<void>;
  /** The stage, as the text of an SVG file. */
  toSVG(): Promise<string>;
}

export const KafkaPlayground: { new (): KafkaPlayground; prototype: KafkaPlayground };

/** The element's events. They bubble. */
export interface KafkaPlaygroundEventMap {
  "highwater-ready": CustomEvent<null>;
  "highwater-error": CustomEvent<Error>;
  "highwater-event": CustomEvent<Happening>;
  /** A click or a call has changed the script. */
  "highwater-change": CustomEvent<{ script: string }>;
  "highwater-step": CustomEvent<{ step: number; steps: number; text: string }>;
}

declare global {
  interface HTMLElementTagNameMap {
    "kafka-playground": KafkaPlayground;
  }
  interface GlobalEventHandlersEventMap extends KafkaPlaygroundEventMap {}
}
