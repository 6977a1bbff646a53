/** Something that the cluster did, or that a script line printed. */
export interface Happening {
  /**
   * From the cluster: `notable`, `fault`, `loss`. From the script: `scene`, `caption`, `question` and `answer`
   * (an `ask`), `fact` (a `print`), `tool`, `warning`, `held` and `failed` (an `expect` or a `wait until`), `refused`.
   */
  kind:
    | "notable"
    | "fault"
    | "loss"
    | "scene"
    | "caption"
    | "question"
    | "answer"
    | "fact"
    | "tool"
    | "warning"
    | "held"
    | "failed"
    | "refused";
  /** In simulated milliseconds. */
  time: number;
  text: string;
}

/** A line was refused, or an expectation failed. `cause` says why. */
export class ScriptError extends Error {
  /** Counted from 1, in the text that was given. */
  line: number;
}

/** What can be done to a run, with or without a picture of it. */
export interface Runnable {
  /** The moment in view, in simulated milliseconds. */
  readonly time: number;
  /** The script so far. `highwater run` replays it exactly. */
  readonly script: string;
  /**
   * Runs lines now, at full speed, and gives what happened. Calls take turns. It rejects with a
   * ScriptError: a refusal leaves the run as it was, and a failed expectation does not stop it.
   */
  run(lines: string): Promise<Happening[]>;
  /** The value that `print` would give: `fact("isr orders-0")` may be `"2,3"`. */
  fact(query: string): string;
  /** Goes to any moment, past or future. */
  seek(time: number): Promise<void>;
}

/** Dispatches each Happening as a `highwater-event`. */
export interface Engine extends Runnable, EventTarget {
  /** The same as `trace_hash` from `highwater run --json`. */
  readonly traceHash: string;
  /** A hash of the run's whole state. The same as `digest` from `highwater run --json`. */
  digest(): string;
  /** Gives back the run's memory. */
  free(): void;
}

/** Runs all of `script`, by default three brokers and three controllers. Rejects with a ScriptError. */
export function createEngine(script?: string): Promise<Engine>;
