package highwater;

import java.time.Duration;
import java.util.Locale;
import org.apache.kafka.clients.consumer.AcknowledgeType;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaShareConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.RecordDeserializationException;

/** The poll loop of a share consumer. */
final class ShareConsumerApp {
  private final Client client;
  private final String ack;
  private final KafkaShareConsumer<String, String> consumer;

  ShareConsumerApp(Client client) {
    this.client = client;
    this.ack = client.job.get("ack").asText();
    this.consumer =
        new KafkaShareConsumer<>(
            client.configs,
            Values.deserializer(client.configs, "key"),
            Values.deserializer(client.configs, "value"));
  }

  void run() throws InterruptedException {
    Events.simple("started");
    try (consumer) {
      consumer.setAcknowledgementCommitCallback(
          (offsets, failure) -> {
            if (failure != null) {
              Events.error(failure);
            }
          });
      consumer.subscribe(Wire.strings(client.job.get("topics")));
      while (!client.stopping()) {
        ConsumerRecords<String, String> batch = poll();
        if (!batch.isEmpty()) {
          Events.counted("received", batch.count());
          handle(batch);
        }
      }
    }
  }

  private ConsumerRecords<String, String> poll() throws InterruptedException {
    try {
      return consumer.poll(Duration.ofMillis(100));
    } catch (RecordDeserializationException e) {
      if (client.skips(e) && acknowledgesExplicitly()) {
        TopicPartition at = e.topicPartition();
        consumer.acknowledge(at.topic(), at.partition(), e.offset(), AcknowledgeType.REJECT);
      }
      return ConsumerRecords.empty();
    }
  }

  private boolean acknowledgesExplicitly() {
    return "explicit".equals(client.configs.get("share.acknowledgement.mode"));
  }

  private void handle(ConsumerRecords<String, String> batch) throws InterruptedException {
    if (ack.equals("never")) {
      while (!client.stopping()) {
        client.commands.take();
      }
      return;
    }
    for (ConsumerRecord<String, String> record : batch) {
      client.work(record);
      Events.finished(record);
      if (acknowledgesExplicitly()) {
        consumer.acknowledge(record, AcknowledgeType.valueOf(ack.toUpperCase(Locale.ROOT)));
      }
    }
  }
}
