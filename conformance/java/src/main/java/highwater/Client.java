package highwater;

import com.fasterxml.jackson.databind.JsonNode;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.common.errors.RecordDeserializationException;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/**
 * One life of a client application. The JVM starts early and stands by until its job arrives,
 * because starting a client takes no time in a script.
 */
public final class Client {
  private static final Pattern STATED_WORK = Pattern.compile("work:(\\d+)s");

  final JsonNode job;
  final Map<String, Object> configs;
  final BlockingQueue<JsonNode> commands = new LinkedBlockingQueue<>();
  private volatile long workMs;
  private volatile boolean stopping;

  private Client(JsonNode job) {
    this.job = job;
    this.configs = Wire.configs(job.get("configs"));
    this.workMs = job.path("work").asLong();
  }

  public static void main(String[] args) {
    loadClasses();
    Events.simple("standing-by");
    Client client = new Client(Wire.read());
    new Thread(client::listen).start();
    try {
      switch (client.job.get("kind").asText()) {
        case "producer" -> new ProducerApp(client).run();
        case "share-consumer" -> new ShareConsumerApp(client).run();
        default -> new ConsumerApp(client).run();
      }
    } catch (RuntimeException | InterruptedException e) {
      Events.error(e);
    }
    Runtime.getRuntime().halt(0);
  }

  private static void loadClasses() {
    Map<String, Object> idle = Map.of("bootstrap.servers", "127.0.0.1:1", "client.id", "idle");
    producer(idle).close(Duration.ZERO);
    consumer(idle).close();
  }

  static KafkaProducer<String, byte[]> producer(Map<String, Object> configs) {
    return new KafkaProducer<>(
        Keys.withPartitioner(configs), Keys.serializer(configs), new ByteArraySerializer());
  }

  static KafkaConsumer<String, String> consumer(Map<String, Object> configs) {
    return new KafkaConsumer<>(
        configs, Values.deserializer(configs, "key"), Values.deserializer(configs, "value"));
  }

  private void listen() {
    while (true) {
      JsonNode command = Wire.read();
      if (command.has("metrics")) {
        Beans.report(command.get("metrics"));
        continue;
      }
      workMs = command.path("work").asLong(workMs);
      stopping |= command.path("do").asText().equals("stop");
      commands.add(command);
    }
  }

  boolean stopping() {
    return stopping;
  }

  /** Ends the application, unless it catches this. Returns whether to pass over the record. */
  boolean skips(RecordDeserializationException unreadable) throws InterruptedException {
    Events.LOG.error("A poll failed: {}", unreadable.toString());
    String reaction = job.get("on_unreadable").asText();
    if (reaction.equals("exit")) {
      throw unreadable;
    }
    Events.error(unreadable);
    if (reaction.equals("retry")) {
      Thread.sleep(1000);
    }
    return reaction.equals("skip");
  }

  void work(ConsumerRecord<String, String> record) throws InterruptedException {
    Matcher stated = STATED_WORK.matcher(String.valueOf(record.value()));
    Thread.sleep(stated.matches() ? Long.parseLong(stated.group(1)) * 1000 : workMs);
  }
}
