// Runs `highwater serve` for one test. Copy this file into your own tests.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";

/**
 * Starts a cluster on free ports.
 * @param {string} script What sets it up.
 * @param {string[]} flags
 */
export async function serve(script, ...flags) {
  const directory = await mkdtemp(join(tmpdir(), "highwater-"));
  const file = join(directory, "cluster.hw");
  await writeFile(file, script);
  const server = spawn(process.env.HIGHWATER ?? "highwater", ["serve", file, "--port", "0", ...flags], {
    stdio: ["pipe", "pipe", "inherit"],
  });
  const exit = once(server, "exit");
  const output = createInterface(server.stdout)[Symbol.asyncIterator]();

  async function readLine() {
    const { value, done } = await output.next();
    if (done) throw new Error("highwater has ended; its standard error says why");
    return value;
  }

  /**
   * Returns once these script lines have run, with what they printed.
   * @param {string[]} lines
   */
  async function run(...lines) {
    server.stdin.write([...lines, "say done", ""].join("\n"));
    const printed = [];
    for (let line = await readLine(); line !== "done"; line = await readLine()) printed.push(line);
    return printed;
  }

  /** @param {string} query */
  async function fact(query) {
    // The script's own lines may have printed something before it.
    const lines = await run(`print ${query}`);
    return lines[lines.length - 1].replace(`${query} = `, "");
  }

  async function stop() {
    server.kill();
    let report = "";
    for await (const line of output) report += `${line}\n`;
    const [exitCode] = await exit;
    return { exitCode, report };
  }

  const ready = await readLine().finally(() => rm(directory, { recursive: true }));
  return { brokers: ready.replace("bootstrap.servers=", "").split(","), run, fact, stop };
}
