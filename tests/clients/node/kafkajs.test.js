// kafkajs, which shares no code with Kafka's client or with librdkafka, against `highwater serve`.
import kafkajs from "kafkajs";
import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { serve } from "./highwater.js";

const { Kafka, CompressionTypes, Partitioners, logLevel } = kafkajs;

const CLUSTER = `
cluster brokers=3 broker.session.timeout.ms=3000 broker.heartbeat.interval.ms=500 group.initial.rebalance.delay.ms=0
topic orders assignment=1:2:3,2:3:1 min.insync.replicas=2
`;
const RETRY = { retries: 100, maxRetryTime: 1000 };
const STARTED = Date.now();

const bytes = (text) => Buffer.from(text, "latin1");

/** Among them are absent keys and values, bytes that are no text, and repeated headers. */
const order = (n) => ({
  partition: n % 2,
  key: n % 7 === 0 ? null : bytes(`\xff\0order-${n}`),
  value: n % 11 === 0 ? null : bytes(`\xfe${n}${"tea ".repeat(250)}`),
  headers: { trace: [bytes(`\0${n}`), bytes("again")], 注文: bytes("") },
  timestamp: String(STARTED - n),
});

/** Keeps the order within each partition, which is all that Kafka promises. */
const byPartition = (orders) => orders.toSorted((a, b) => a.partition - b.partition);

/**
 * When kafkajs retries a send, it passes over each broker that has answered part of it. So in a send to two
 * partitions, it would report success without retrying the one whose leader has moved to the other's.
 */
function sendEachPartition(producer, orders, compression) {
  const to = (partition) => orders.filter((it) => it.partition === partition);
  return Promise.all([to(0), to(1)].map((messages) => producer.send({ topic: "orders", messages, compression })));
}

/** Joins a group, and gives the first `count` records that it gets. */
async function read(consumer, count) {
  await consumer.subscribe({ topic: "orders", fromBeginning: true });
  const received = [];
  await new Promise((resolve, reject) => {
    const eachMessage = async ({ partition, message: { key, value, headers, timestamp } }) => {
      if (received.push({ partition, key, value, headers, timestamp }) === count) resolve();
    };
    consumer.run({ eachMessage }).catch(reject);
  });
  return received;
}

describe("a group reads all that was sent through a leader's death", { concurrency: true, timeout: 300_000 }, () => {
  // Its other codecs are separate packages.
  for (const codec of ["None", "GZIP"]) {
    test(codec, async (t) => {
      const kafka = await serve(CLUSTER, "--fail-on", "lost,duplicated");
      const client = (clientId) => new Kafka({ clientId, brokers: kafka.brokers, logLevel: logLevel.NOTHING });
      const createPartitioner = Partitioners.DefaultPartitioner;
      const shop = client("shop").producer({ idempotent: true, createPartitioner, retry: RETRY });
      const reader = client("reader").consumer({ groupId: "billing", maxWaitTimeInMs: 200, retry: RETRY });
      t.after(() => Promise.all([shop.disconnect(), reader.disconnect(), kafka.stop()]));
      const send = (messages) => sendEachPartition(shop, messages, CompressionTypes[codec]);
      const orders = Array.from({ length: 300 }, (_, n) => order(n));

      await shop.connect();
      await send(orders.slice(0, 100));
      // The next leader gets records that are not acknowledged, so it must know their retries.
      await kafka.run("cut b1 b3");
      await Promise.all([send(orders.slice(100, 200)), kafka.run("wait until log-end orders-0@b2 > 50", "kill b1")]);
      await send(orders.slice(200));

      assert.deepEqual(byPartition(await read(reader, orders.length)), byPartition(orders));
      await kafka.run("wait until committed billing/orders-0 == 150", "wait until committed billing/orders-1 == 150");
      await reader.disconnect();
      assert.equal(await kafka.fact("leader orders-0"), "2");
      assert.equal(await kafka.fact("records orders-0"), "150");
      assert.equal(Number(await kafka.fact("log-size orders-0")) < 100_000, codec !== "None");
      const { exitCode, report } = await kafka.stop();
      assert.equal(exitCode, 0, report);
    });
  }
});
