package highwater;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.clients.producer.Callback;
import org.apache.kafka.clients.producer.KafkaProducer;

/** A single-threaded application that does its commands in order, and sends at a rate between. */
final class ProducerApp {
  private final Client client;
  private final KafkaProducer<String, byte[]> producer;
  private final List<String> topics;
  private final List<String> keys;
  private long number;
  private long intervalNanos;
  private long dueNanos;

  ProducerApp(Client client) {
    this.client = client;
    this.producer = Client.producer(client.configs);
    this.topics = Wire.strings(client.job.get("topics"));
    this.keys = Wire.strings(client.job.get("keys"));
    this.number = client.job.get("sent").asLong();
  }

  void run() throws InterruptedException {
    Events.simple("started");
    Events.watchThrottle(producer.metrics(), "produce-throttle-time-max");
    if (client.configs.containsKey("transactional.id")) {
      attempt(producer::initTransactions);
    }
    setRate(client.job);
    while (true) {
      JsonNode command = nextCommand();
      switch (command.path("do").asText()) {
        case "send" -> {
          // Reported first: a pause between two sends could split their batch.
          int count = command.get("count").asInt();
          Events.counted("sent", count);
          for (int i = 0; i < count; i++) {
            send(command, number++);
          }
        }
        case "resend" -> {
          for (long i = Math.max(0, number - command.get("count").asInt()); i < number; i++) {
            send(command, i);
          }
        }
        case "rate" -> setRate(command);
        case "begin" -> attempt(producer::beginTransaction);
        case "commit" -> attempt(producer::commitTransaction);
        case "abort" -> attempt(producer::abortTransaction);
        case "stop" -> {
          producer.close();
          return;
        }
        default -> throw new IllegalArgumentException("not for a producer: " + command);
      }
    }
  }

  private void setRate(JsonNode source) {
    long perHour = source.get("per_hour").asLong();
    intervalNanos = perHour == 0 ? 0 : TimeUnit.HOURS.toNanos(1) / perHour;
    dueNanos = System.nanoTime() + intervalNanos;
  }

  private JsonNode nextCommand() throws InterruptedException {
    while (intervalNanos > 0) {
      JsonNode command = client.commands.poll(dueNanos - System.nanoTime(), TimeUnit.NANOSECONDS);
      if (command != null) {
        return command;
      }
      Events.counted("sent", 1);
      send(MissingNode.getInstance(), number++);
      // Time spent blocked or frozen is not made up for with a burst.
      dueNanos = Math.max(dueNanos + intervalNanos, System.nanoTime());
    }
    return client.commands.take();
  }

  private void send(JsonNode options, long serial) {
    String keyInTurn = keys.isEmpty() ? null : keys.get((int) (serial % keys.size()));
    String key = options.hasNonNull("key") ? options.get("key").asText() : keyInTurn;
    byte[] value = options.has("value") ? Values.bytes(options.get("value").textValue()) : filler();
    Long timestamp = options.hasNonNull("timestamp") ? options.get("timestamp").asLong() : null;
    Integer partition = options.hasNonNull("partition") ? options.get("partition").asInt() : null;
    String id = client.job.get("name").asText() + "#" + serial;
    String topicInTurn = topics.get((int) (serial % topics.size()));
    String topic = options.hasNonNull("topic") ? options.get("topic").asText() : topicInTurn;
    Callback outcome = Events.outcome(id);
    try {
      producer.send(Events.tagged(id, topic, partition, timestamp, key, value), outcome);
    } catch (RuntimeException e) {
      outcome.onCompletion(null, e);
    }
  }

  private byte[] filler() {
    int size = client.job.get("size").asInt();
    JsonNode ratio = client.job.get("ratio_hundredths");
    return Values.filler(size, ratio.isNull() ? 0 : (int) (100L * size / ratio.asInt()));
  }

  private static void attempt(Runnable step) {
    try {
      step.run();
    } catch (RuntimeException e) {
      Events.error(e);
    }
  }
}
