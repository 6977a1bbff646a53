package example;

import static example.Order.byPartition;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Future;
import java.util.function.Predicate;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Kafka's own Java client against {@code highwater serve}. */
class JavaClientTest {
  private static final String CLUSTER =
      """
      cluster brokers=3 broker.session.timeout.ms=3000 broker.heartbeat.interval.ms=500 \
        group.initial.rebalance.delay.ms=0 transaction.state.log.num.partitions=1 \
        group.consumer.min.heartbeat.interval.ms=500 group.consumer.heartbeat.interval.ms=500
      topic __transaction_state assignment=1:2:3 cleanup.policy=compact min.insync.replicas=2
      topic orders assignment=1:2:3,2:3:1 min.insync.replicas=2
      topic invoices assignment=2:3:1,3:1:2 min.insync.replicas=2
      """;

  private Highwater kafka;

  @BeforeEach
  void start() throws IOException {
    kafka = new Highwater(CLUSTER, "--fail-on", "lost,duplicated");
  }

  @AfterEach
  void theAuditorFindsNothing() throws InterruptedException {
    var verdict = kafka.stop();
    assertEquals(0, verdict.exitCode(), verdict.report());
  }

  @ParameterizedTest
  @CsvSource({
    "classic, none", "classic, gzip", "classic, snappy", "classic, lz4", "classic, zstd",
    "consumer, none", "consumer, gzip", "consumer, snappy", "consumer, lz4", "consumer, zstd"
  })
  void aGroupReadsAllThatWasSentThroughALeadersDeath(String protocol, String codec)
      throws Exception {
    List<Order> orders = Order.first(300);
    try (var shop = producer("shop", Map.of("compression.type", codec));
        var a = member("a", "billing", "orders", protocol);
        var b = member("b", "billing", "orders", protocol)) {
      pollUntil(List.of(a, b), read -> a.assignment().size() == 1 && b.assignment().size() == 1);
      await(send(shop, "orders", orders.subList(0, 100)));

      // The next leader gets records that are not acknowledged, so it must know their retries.
      kafka.run("cut b1 b3");
      var sends = send(shop, "orders", orders.subList(100, 200));
      kafka.run("wait until log-end orders-0@b2 > 50", "kill b1");
      await(send(shop, "orders", orders.subList(200, 300)));
      await(sends);

      List<Order> received = pollUntil(List.of(a, b), read -> read.size() >= orders.size());
      assertEquals(byPartition(orders), byPartition(received));
      a.commitSync();
      b.commitSync();
    }
    assertEquals("2", kafka.fact("leader orders-0"));
    assertEquals("150", kafka.fact("records orders-0"));
    assertEquals("150", kafka.fact("committed billing/orders-0"));
    assertEquals(!codec.equals("none"), Long.parseLong(kafka.fact("log-size orders-0")) < 100_000);
  }

  /** One transaction is aborted and done again. The coordinator dies in a later one. */
  @ParameterizedTest
  @ValueSource(strings = {"Ongoing", "PrepareCommit"})
  void aProcessorIsExactlyOnceThroughItsCoordinatorsDeath(String diesIn) throws Exception {
    List<Order> orders = Order.first(100);
    try (var shop = producer("shop", Map.of())) {
      await(send(shop, "orders", orders));
    }

    try (var source = member("biller", "billing", "orders", "classic");
        var biller = producer("biller", Map.of("transactional.id", "biller"))) {
      biller.initTransactions();
      for (int round = 1, billed = 0; billed < orders.size(); ) {
        var records = source.poll(Duration.ofSeconds(1));
        if (records.isEmpty()) {
          continue;
        }
        List<Order> batch = new ArrayList<>();
        records.forEach(it -> batch.add(Order.readFrom(it)));
        biller.beginTransaction();
        await(send(biller, "invoices", batch));
        biller.sendOffsetsToTransaction(records.nextOffsets(), source.groupMetadata());
        if (round == 2) {
          biller.abortTransaction();
          records.partitions().forEach(it -> source.seek(it, records.records(it).get(0).offset()));
        } else {
          commit(biller, round == 4 ? diesIn : "");
          billed += batch.size();
        }
        round++;
      }
    }

    try (var reader = member("reader", "audit", "invoices", "classic")) {
      List<Order> invoices = pollUntil(List.of(reader), read -> read.size() >= orders.size());
      assertEquals(byPartition(orders), byPartition(invoices));
    }
    kafka.run("wait until transaction-state biller == CompleteCommit");
    int written = count("records invoices-0") + count("records invoices-1");
    assertEquals(orders.size(), written - count("aborted invoices"));
    assertEquals(2, count("leader __transaction_state-0"));
    assertEquals(50, count("committed billing/orders-0"));
    assertEquals(50, count("committed billing/orders-1"));
  }

  /** Commits, and kills the coordinator when the transaction is in the state {@code diesIn}. */
  private void commit(Producer<byte[], byte[]> biller, String diesIn) throws IOException {
    switch (diesIn) {
      case "Ongoing" -> {
        kafka.run("expect transaction-state biller == Ongoing", "kill b1");
        biller.commitTransaction();
      }
      case "PrepareCommit" -> {
        kafka.run("hold b1 b2 WriteTxnMarkers", "hold b1 b3 WriteTxnMarkers");
        biller.commitTransaction();
        kafka.run("expect transaction-state biller == PrepareCommit", "kill b1");
      }
      default -> biller.commitTransaction();
    }
  }

  private int count(String query) throws IOException {
    return Integer.parseInt(kafka.fact(query));
  }

  private Map<String, Object> settings(String name, Map<String, Object> others) {
    Map<String, Object> settings = new HashMap<>(others);
    settings.putAll(Map.of("bootstrap.servers", kafka.bootstrapServers(), "client.id", name));
    return settings;
  }

  private Producer<byte[], byte[]> producer(String name, Map<String, Object> others) {
    var bytes = new ByteArraySerializer();
    return new KafkaProducer<>(settings(name, others), bytes, bytes);
  }

  private Consumer<byte[], byte[]> member(
      String name, String group, String topic, String protocol) {
    var settings = settings(name, Map.of("group.id", group, "group.protocol", protocol));
    settings.putAll(Map.of("auto.offset.reset", "earliest", "isolation.level", "read_committed"));
    settings.putAll(Map.of("enable.auto.commit", false, "max.poll.records", 20));
    if (protocol.equals("classic")) {
      settings.put("heartbeat.interval.ms", 500);
    }
    var bytes = new ByteArrayDeserializer();
    var consumer = new KafkaConsumer<>(settings, bytes, bytes);
    consumer.subscribe(List.of(topic));
    return consumer;
  }

  private static List<Future<RecordMetadata>> send(
      Producer<byte[], byte[]> producer, String topic, List<Order> orders) {
    return orders.stream().map(it -> producer.send(it.to(topic))).toList();
  }

  private static void await(List<Future<RecordMetadata>> sends) throws Exception {
    for (var send : sends) {
      send.get();
    }
  }

  /** The test's time limit interrupts a poll that would go on for ever. */
  private static List<Order> pollUntil(
      List<Consumer<byte[], byte[]>> members, Predicate<List<Order>> isDone) {
    List<Order> read = new ArrayList<>();
    while (!isDone.test(read)) {
      for (var member : members) {
        member.poll(Duration.ofMillis(50)).forEach(it -> read.add(Order.readFrom(it)));
      }
    }
    return read;
  }
}
