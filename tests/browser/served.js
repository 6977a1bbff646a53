// `highwater serve` with the built site, and a real application to run against it.
import kafkajs from "kafkajs";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, writeFileSync } from "node:fs";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { test as base } from "./playground.js";

// A short session, so that a dead leader is replaced in seconds.
const SCRIPT = `cluster brokers=3 broker.session.timeout.ms=3000 broker.heartbeat.interval.ms=500 group.initial.rebalance.delay.ms=0
topic orders assignment=1:2:3 min.insync.replicas=2
`;

export const test = base.extend({
  // eslint-disable-next-line no-empty-pattern -- Playwright reads a fixture's needs from this pattern.
  server: async ({}, use, { outputDir }) => {
    mkdirSync(outputDir, { recursive: true });
    writeFileSync(`${outputDir}/cluster.hw`, SCRIPT);
    const server = await Server.start(`${outputDir}/cluster.hw`);
    await use(server);
    await server.stop();
  },
  application: async ({ server }, use) => {
    const application = new Application(server.bootstrapServers);
    await use(application);
    await application.stop();
  },
});

export class Server {
  static async start(file) {
    const args = ["serve", file, "--port", "0", "--site", "dist"];
    const child = spawn(process.env.HIGHWATER_CLI, args, { stdio: "pipe" });
    const lines = createInterface(child.stdout)[Symbol.asyncIterator]();
    let complaints = "";
    child.stderr.on("data", (text) => (complaints += text));
    const read = async (name) => {
      const { value } = await lines.next();
      if (!value?.startsWith(`${name}=`)) throw new Error(`The server printed no ${name}: ${value}\n${complaints}`);
      return value.slice(name.length + 1);
    };
    return new Server(child, await read("bootstrap.servers"), await read("playground"));
  }

  constructor(child, bootstrapServers, playground) {
    Object.assign(this, { child, bootstrapServers, playground, exited: once(child, "exit") });
  }

  /** Gives it a script line on its standard input. */
  run(line) {
    this.child.stdin.write(`${line}\n`);
  }

  async stop(signal = "SIGTERM") {
    this.child.kill(signal);
    await this.exited;
  }
}

/** Writes numbered records to `orders` and reads them in a group, under one client.id as kafkajs does. */
export class Application {
  acknowledged = 0;
  received = new Set();
  #isStopping = false;

  constructor(bootstrapServers, clientId = "shop") {
    const retry = { retries: 8, initialRetryTime: 200, maxRetryTime: 500 };
    const brokers = bootstrapServers.split(",");
    this.kafka = new kafkajs.Kafka({ clientId, brokers, retry, logLevel: kafkajs.logLevel.NOTHING });
  }

  async produce(acks = -1) {
    this.producer = this.kafka.producer({ createPartitioner: kafkajs.Partitioners.DefaultPartitioner });
    await this.producer.connect();
    this.producing = this.#send(acks);
  }

  async consume(groupId = "billing") {
    this.consumer = this.kafka.consumer({ groupId, maxWaitTimeInMs: 300 });
    await this.consumer.connect();
    await this.consumer.subscribe({ topic: "orders", fromBeginning: true });
    await this.consumer.run({ eachMessage: async ({ message }) => void this.received.add(String(message.value)) });
  }

  async #send(acks) {
    while (!this.#isStopping) {
      const messages = [{ key: `customer-${this.acknowledged % 5}`, value: `order ${this.acknowledged}` }];
      // A send that has run out of retries is made again.
      await this.producer.send({ topic: "orders", acks, messages }).then(
        () => this.acknowledged++,
        () => {},
      );
      await sleep(200);
    }
  }

  async stop() {
    this.#isStopping = true;
    await this.producing;
    await Promise.all([this.producer?.disconnect(), this.consumer?.disconnect()]);
  }
}
