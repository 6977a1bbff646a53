// The page as a user meets it: by the names of its controls and the text on its stage.
import { test as base, expect } from "@playwright/test";
import { execFileSync } from "node:child_process";
import { deflateSync } from "node:zlib";

export { expect };

export const test = base.extend({
  playground: async ({ page }, use) => {
    const errors = [];
    page.on("pageerror", (error) => errors.push(error.message));
    await use(new Playground(page));
    expect(errors).toEqual([]);
  },
});

/** What `highwater run` prints for a script. */
export function runNatively(script, ...flags) {
  const options = { input: script, encoding: "utf8", stdio: "pipe" };
  return execFileSync(process.env.HIGHWATER_CLI, ["run", "-", ...flags], options);
}

/** The fragment of a link to a script, paused at a moment. */
export function linkTo(script, at = 0) {
  const data = deflateSync(script).toString("base64url");
  return `#v=1&t=${at}&n=${data.length}&run=${data}`;
}

/** The moment at which a script ends. */
export function endOf(script) {
  return JSON.parse(runNatively(script, "--json")).time_ms;
}

export class Playground {
  constructor(page) {
    this.page = page;
  }

  /** Opens the page on its opening scene, or plays `script` from the moment that its scene is set. */
  async open(script) {
    await this.page.goto("./");
    await expect(this.page.locator("[data-view]")).toBeVisible();
    if (script === undefined) return;
    await this.click("Share", "Link or file");
    const file = { name: "run.hw", mimeType: "text/plain", buffer: Buffer.from(script) };
    await this.page.locator("dialog [type=file]").setInputFiles(file);
    await expect(this.page.getByRole("dialog")).toBeHidden();
  }

  /** Opens the page paused at the end of `script`. */
  async openAtEnd(script) {
    const end = endOf(script);
    await this.page.goto(`./${linkTo(script, end)}`);
    await expect(this.clock).toHaveText(clock(end));
  }

  button(name) {
    return this.page.getByRole("button", { name, exact: true });
  }

  async click(...names) {
    for (const name of names) await this.button(name).click();
  }

  /** @param {string} speed Such as "16×". */
  async setSpeed(speed) {
    await this.page.locator(".transport-speed > button").click();
    await this.click(speed);
  }

  async fill(fields) {
    for (const [label, value] of Object.entries(fields)) {
      await this.page.getByRole("dialog").getByLabel(label, { exact: true }).fill(value);
    }
  }

  /** Enters a line in the console, and leaves the console open. */
  async type(line) {
    const prompt = this.page.getByLabel("Script line or Kafka command");
    if (!(await prompt.isVisible())) await this.click("Console");
    await prompt.fill(line);
    await prompt.press("Enter");
  }

  get clock() {
    return this.page.locator(".transport-clock");
  }

  get caption() {
    return this.page.locator(".caption");
  }

  /** The inspector, or the answer to a "Why?". */
  get side() {
    return this.page.locator(".side");
  }

  get events() {
    return this.page.getByRole("list", { name: "Events" });
  }

  fact(partition, name) {
    return this.page.locator(`[data-partition="${partition}"] [data-fact="${name}"]`);
  }

  counter(name) {
    return this.page.locator(`[data-counter="${name}"] dd`);
  }

  /** A broker or client on the stage. */
  node(name) {
    return this.page.locator(`[data-node="${name}"]`);
  }

  controller(name) {
    return this.page.locator(`[data-controller="${name}"]`);
  }

  /** The script so far, from the drawer, which it leaves closed. */
  async script() {
    await this.click("More");
    await this.page.locator(".menu-item[aria-label=Script]").click();
    const text = await this.page.getByRole("textbox", { name: "Script", exact: true }).inputValue();
    await this.click("Close the drawer");
    return text;
  }

  /** Waits until the number that `locator` shows has grown by `amount`. */
  async grows(locator, amount) {
    const start = await number(locator);
    await expect.poll(() => number(locator)).toBeGreaterThanOrEqual(start + amount);
  }
}

export async function number(locator) {
  return Number(await locator.textContent());
}

function clock(ms) {
  // Without the hours and the first digit of the minutes, while those are zero.
  return new Date(ms)
    .toISOString()
    .slice(11, 21)
    .replace(/^(00:)?0/, "");
}
