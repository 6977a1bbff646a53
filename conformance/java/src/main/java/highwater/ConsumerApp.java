package highwater;

import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerRebalanceListener;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.RecordDeserializationException;

/** The poll loop of a consumer, or of a processor, which also sends each record on. */
final class ConsumerApp implements ConsumerRebalanceListener {
  private final Client client;
  private final String commit;
  private final boolean transactional;
  private final KafkaConsumer<String, String> consumer;
  private final KafkaProducer<String, byte[]> output;
  private final Handlers handlers;
  private final Deque<Retry> retries = new ArrayDeque<>();

  private Map<String, Object> readReplicas = Map.of();

  private record Retry(long dueAt, Map<TopicPartition, OffsetAndMetadata> offsets) {}

  ConsumerApp(Client client) {
    this.client = client;
    this.commit = client.job.get("commit").asText();
    this.consumer = Client.consumer(client.configs);
    this.output = client.job.has("to") ? Client.producer(client.configs) : null;
    this.transactional = output != null && client.configs.containsKey("transactional.id");
    int threads = client.job.path("handlers").asInt();
    this.handlers = threads > 0 ? new Handlers(client, threads) : null;
  }

  void run() throws InterruptedException {
    Events.simple("started");
    Events.watchThrottle(consumer.metrics(), "fetch-throttle-time-max");
    try {
      if (transactional) {
        output.initTransactions();
      }
      attach();
      while (!client.stopping()) {
        commitInBackground();
        applyBackPressure();
        ConsumerRecords<String, String> batch = poll();
        reportReadReplicas();
        if (!batch.isEmpty()) {
          Events.counted("received", batch.count());
          handle(batch);
        }
      }
    } catch (RuntimeException e) {
      // Told before closing, which can take long and fail records in its turn.
      Events.error(e);
    } finally {
      if (handlers != null) {
        handlers.abandon();
      }
      if (output != null) {
        output.close();
      }
      consumer.close();
    }
  }

  private ConsumerRecords<String, String> poll() throws InterruptedException {
    try {
      return consumer.poll(Duration.ofMillis(100));
    } catch (RecordDeserializationException e) {
      if (client.skips(e)) {
        consumer.seek(e.topicPartition(), e.offset() + 1);
      }
      return ConsumerRecords.empty();
    }
  }

  private void reportReadReplicas() {
    if (!client.configs.containsKey("client.rack")) {
      return;
    }
    Map<String, Object> replicas = new HashMap<>();
    consumer.metrics().forEach((name, metric) -> {
      if (name.name().equals("preferred-read-replica")) {
        String partition = name.tags().get("topic") + "-" + name.tags().get("partition");
        replicas.put(partition, metric.metricValue());
      }
    });
    if (!replicas.equals(readReplicas)) {
      readReplicas = replicas;
      Wire.write(Map.of("event", "read-replicas", "replicas", replicas));
    }
  }

  private void attach() {
    if (client.job.has("assign")) {
      List<TopicPartition> partitions =
          Wire.strings(client.job.get("assign")).stream().map(Wire::partition).toList();
      consumer.assign(partitions);
      for (var position : client.job.get("seek").properties()) {
        consumer.seek(Wire.partition(position.getKey()), position.getValue().asLong());
      }
      onPartitionsAssigned(partitions);
    } else {
      consumer.subscribe(Wire.strings(client.job.get("topics")), this);
    }
  }

  private void handle(ConsumerRecords<String, String> batch) throws InterruptedException {
    if (transactional) {
      output.beginTransaction();
      work(batch);
      boolean inside = client.job.get("offsets").asText().equals("inside");
      if (inside) {
        output.sendOffsetsToTransaction(batch.nextOffsets(), consumer.groupMetadata());
      }
      output.commitTransaction();
      if (!inside) {
        commitIf("after", consumer::commitSync);
      }
      return;
    }
    commitIf("before", consumer::commitSync);
    work(batch);
    if (output != null) {
      output.flush();
    }
    commitIf("after", consumer::commitSync);
    commitIf("last-record", () -> consumer.commitSync(afterLastRecords(batch)));
    commitIf("async", consumer::commitAsync);
    commitIf("async-retry", () -> consumer.commitAsync(this::retryIfFailed));
    if (handlers == null) {
      commitIf("finished", consumer::commitAsync);
    }
  }

  private static Map<TopicPartition, OffsetAndMetadata> afterLastRecords(
      ConsumerRecords<String, String> batch) {
    Map<TopicPartition, OffsetAndMetadata> offsets = new HashMap<>();
    for (ConsumerRecord<String, String> record : batch) {
      offsets.put(
          new TopicPartition(record.topic(), record.partition()),
          new OffsetAndMetadata(record.offset() + 1, record.leaderEpoch(), ""));
    }
    return offsets;
  }

  private void retryIfFailed(Map<TopicPartition, OffsetAndMetadata> offsets, Exception failure) {
    if (failure != null && offsets != null) {
      long delay = client.job.get("retry_after").asLong();
      retries.add(new Retry(System.currentTimeMillis() + delay, offsets));
    }
  }

  private void commitInBackground() {
    while (!retries.isEmpty() && retries.peek().dueAt() <= System.currentTimeMillis()) {
      consumer.commitAsync(retries.remove().offsets(), this::retryIfFailed);
    }
    if (handlers != null) {
      commitIf("finished", () -> consumer.commitAsync(handlers.newlyFinished(), null));
    }
  }

  private void applyBackPressure() {
    Object limit =
        client.configs.getOrDefault(
            ConsumerConfig.MAX_POLL_RECORDS_CONFIG, ConsumerConfig.DEFAULT_MAX_POLL_RECORDS);
    if (handlers != null && handlers.backlog() >= Integer.parseInt(limit.toString())) {
      consumer.pause(consumer.assignment());
    } else {
      consumer.resume(consumer.paused());
    }
  }

  private void work(ConsumerRecords<String, String> batch) throws InterruptedException {
    if (handlers != null) {
      handlers.take(batch);
      return;
    }
    for (ConsumerRecord<String, String> record : batch) {
      client.work(record);
      if (output != null) {
        String id = Events.id(record.headers().toArray());
        String topic = client.job.get("to").asText();
        String sink = client.job.get("sink").asText();
        if (!sink.equals("none")) {
          Wire.write(Map.of("event", "sink-written", "id", id, "dedupes", sink.equals("dedupe")));
        }
        byte[] value = Values.bytes(record.value());
        output.send(Events.tagged(id, topic, null, null, record.key(), value), Events.outcome(id));
      }
      Events.finished(record);
    }
  }

  private void commitIf(String style, Runnable call) {
    try {
      if (commit.equals(style)) {
        call.run();
      }
    } catch (KafkaException e) {
      Events.error(e);
    }
  }

  @Override
  public void onPartitionsAssigned(Collection<TopicPartition> partitions) {
    Events.ownership("assigned", partitions);
  }

  @Override
  public void onPartitionsRevoked(Collection<TopicPartition> partitions) {
    Events.ownership("revoked", partitions);
    if (handlers != null) {
      handlers.drop(partitions);
    }
  }
}
