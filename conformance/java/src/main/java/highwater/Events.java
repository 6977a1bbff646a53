package highwater;

import java.nio.charset.StandardCharsets;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.Callback;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.Metric;
import org.apache.kafka.common.MetricName;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.internals.RecordHeader;
import org.apache.kafka.common.protocol.Errors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What a client application tells the driver. A header names each record, so it can be traced. */
final class Events {
  private static final String ID_HEADER = "id";

  /** The model's applications log their clients' exceptions under this name too. */
  static final Logger LOG = LoggerFactory.getLogger("application");

  /** What a preloaded record has in place of a name. */
  static final Header PRELOADED = new RecordHeader("preloaded", new byte[0]);

  private Events() {}

  static ProducerRecord<String, byte[]> tagged(
      String id, String topic, Integer partition, Long timestamp, String key, byte[] value) {
    Header header = new RecordHeader(ID_HEADER, id.getBytes(StandardCharsets.UTF_8));
    return new ProducerRecord<>(topic, partition, timestamp, key, value, List.of(header));
  }

  static String id(Header[] headers) {
    for (Header header : headers) {
      if (header.key().equals(ID_HEADER)) {
        return new String(header.value(), StandardCharsets.UTF_8);
      }
    }
    return null;
  }

  static void simple(String event) {
    Wire.write(Map.of("event", event));
  }

  static Callback outcome(String id) {
    // A send into a failed transaction fails twice: at once, and when its batch is dropped.
    AtomicBoolean hasFailed = new AtomicBoolean();
    return (at, failure) -> {
      if (failure != null) {
        LOG.error("A send failed: {}", failure.toString());
        String event = hasFailed.getAndSet(true) ? "error" : "failed";
        Wire.write(Map.of("event", event, "error", errorName(failure)));
        return;
      }
      Wire.write(
          Map.of(
              "event", "acked",
              "id", id,
              "topic", at.topic(),
              "partition", at.partition(),
              "offset", at.offset()));
    };
  }

  static void counted(String event, int count) {
    Wire.write(Map.of("event", event, "count", count));
  }

  static void finished(ConsumerRecord<String, String> record) {
    String partition = record.topic() + "-" + record.partition();
    Wire.write(Map.of("event", "finished", "partition", partition, "offset", record.offset()));
  }

  static void ownership(String event, Collection<TopicPartition> partitions) {
    List<String> names = partitions.stream().map(TopicPartition::toString).toList();
    Wire.write(Map.of("event", event, "partitions", names));
  }

  /** Reports, from now on, each rise in the longest time that a broker has throttled a client. */
  static void watchThrottle(Map<MetricName, ? extends Metric> metrics, String metricName) {
    Metric metric =
        metrics.values().stream()
            .filter(it -> it.metricName().name().equals(metricName))
            .findAny()
            .orElseThrow();
    AtomicLong longest = new AtomicLong();
    Runnable look =
        () -> {
          long millis = ((Number) metric.metricValue()).longValue();
          if (millis > longest.getAndAccumulate(millis, Math::max)) {
            Wire.write(Map.of("event", "throttled", "millis", millis));
          }
        };
    Executors.newScheduledThreadPool(1).scheduleAtFixedRate(look, 0, 100, TimeUnit.MILLISECONDS);
  }

  static void error(Throwable failure) {
    failure.printStackTrace();
    Wire.write(Map.of("event", "error", "error", errorName(failure)));
  }

  /** The protocol's name for the unwrapped error, or else the exception's own. */
  private static String errorName(Throwable failure) {
    if (failure.getClass() == KafkaException.class && failure.getCause() != null) {
      return errorName(failure.getCause());
    }
    for (Errors error : Errors.values()) {
      if (failure.getClass().isInstance(error.exception())
          && error.exception().getClass().isInstance(failure)) {
        return error.name();
      }
    }
    return failure.getClass().getSimpleName();
  }
}
