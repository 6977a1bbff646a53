package highwater;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import kafka.tools.StorageTool;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.protocol.ApiKeys;
import org.apache.kafka.common.requests.AbstractResponse;
import org.apache.kafka.common.requests.FetchRequest;
import org.apache.kafka.common.requests.FetchResponse;
import org.apache.kafka.common.requests.RequestHeader;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.apache.kafka.common.utils.Utils;

/** Answers the driver's questions that need Kafka's own classes. */
public final class Probe {
  /** The last Fetch version that names topics, so that no topic id is needed. */
  private static final short FETCH_VERSION = 12;

  private static final int TIMEOUT_MS = 3000;

  private Probe() {}

  public static void main(String[] args) {
    while (true) {
      JsonNode question = Wire.read();
      try {
        Wire.write(Map.of("Ok", answer(question)));
      } catch (IOException | ExecutionException | InterruptedException | RuntimeException e) {
        Wire.write(Map.of("Err", e.toString()));
      }
    }
  }

  private static Object answer(JsonNode question)
      throws IOException, ExecutionException, InterruptedException {
    return switch (question.get("ask").asText()) {
      case "format" ->
          StorageTool.execute(
              Wire.strings(question.get("args")).toArray(String[]::new), System.err);
      case "log" ->
          LogFiles.read(Path.of(question.get("directory").asText()), question.get("from").asLong());
      case "offsets" -> offsets(question);
      case "api-key" -> apiKey(question.get("name").asText());
      case "preload" -> preload(question);
      case "client-config" -> clientConfig(question);
      default -> askAdmin(question);
    };
  }

  /** Fetches from one replica, leader or not, for the offsets that come with every response. */
  private static Object offsets(JsonNode question) throws IOException {
    var wanted =
        new FetchRequest.PartitionData(
            Uuid.ZERO_UUID, question.get("from").asLong(), -1, 1, Optional.empty());
    var partitions = Map.of(Wire.partition(question.get("partition").asText()), wanted);
    FetchRequest request =
        FetchRequest.Builder.forConsumer(FETCH_VERSION, 0, 0, partitions).build(FETCH_VERSION);
    RequestHeader header = new RequestHeader(ApiKeys.FETCH, FETCH_VERSION, "probe", 1);
    byte[] bytes = Utils.toArray(request.serializeWithHeader(header));
    try (Socket socket = new Socket(question.get("host").asText(), 9092)) {
      socket.setSoTimeout(TIMEOUT_MS);
      DataOutputStream out = new DataOutputStream(socket.getOutputStream());
      out.writeInt(bytes.length);
      out.write(bytes);
      DataInputStream in = new DataInputStream(socket.getInputStream());
      ByteBuffer reply = ByteBuffer.wrap(in.readNBytes(in.readInt()));
      var response = (FetchResponse) AbstractResponse.parseResponse(reply, header);
      var data = response.data().responses().get(0).partitions().get(0);
      if (data.errorCode() != 0) {
        throw new IOException("the replica answers " + response.errorCounts());
      }
      return Map.of(
          "log-start", data.logStartOffset(),
          "high-watermark", data.highWatermark(),
          "last-stable", data.lastStableOffset());
    }
  }

  private static short apiKey(String name) {
    return Stream.of(ApiKeys.values()).filter(it -> it.name.equals(name)).findAny().orElseThrow().id;
  }

  /** Writes records to a topic's partitions in turn, and waits until they are acknowledged. */
  private static int preload(JsonNode question) throws ExecutionException, InterruptedException {
    String topic = question.get("topic").asText();
    byte[] value = Values.filler(question.get("size").asInt(), 0);
    List<Future<RecordMetadata>> sends = new ArrayList<>();
    try (var producer =
        Client.producer(Map.of("bootstrap.servers", question.get("bootstrap").asText()))) {
      int partitions = producer.partitionsFor(topic).size();
      for (int i = 0; i < question.get("count").asInt(); i++) {
        var record = new ProducerRecord<String, byte[]>(topic, i % partitions, null, value);
        record.headers().add(Events.PRELOADED);
        sends.add(producer.send(record));
      }
    }
    for (Future<RecordMetadata> send : sends) {
      send.get();
    }
    return sends.size();
  }

  private static Object clientConfig(JsonNode question) {
    Map<String, Object> given = Wire.configs(question.get("configs"));
    given.put("key.serializer", StringSerializer.class);
    given.put("value.serializer", StringSerializer.class);
    given.put("key.deserializer", StringDeserializer.class);
    given.put("value.deserializer", StringDeserializer.class);
    AbstractConfig config =
        question.get("producer").asBoolean() ? new ProducerConfig(given) : new ConsumerConfig(given);
    String key = question.get("key").asText();
    String value = ConfigDef.convertToString(config.values().get(key), config.typeOf(key));
    return value == null ? "none" : value;
  }

  private static Object askAdmin(JsonNode question)
      throws ExecutionException, InterruptedException {
    String name = question.get("name").asText();
    Admin admin =
        Admin.create(
            Map.of(
                "bootstrap.servers", question.get("bootstrap").asText(),
                "request.timeout.ms", TIMEOUT_MS,
                "default.api.timeout.ms", TIMEOUT_MS));
    try {
      return switch (question.get("ask").asText()) {
        case "consumer-group" -> {
          var group = admin.describeConsumerGroups(List.of(name)).all().get().get(name);
          yield group(group.groupState(), group.members().size(), group.coordinator().id());
        }
        case "share-group" -> {
          var group = admin.describeShareGroups(List.of(name)).all().get().get(name);
          yield group(group.groupState(), group.members().size(), group.coordinator().id());
        }
        case "transaction" -> {
          var it = admin.describeTransactions(List.of(name)).description(name).get();
          yield Map.of("state", it.state().toString(), "coordinator", it.coordinatorId());
        }
        case "committed" -> {
          Map<String, Long> offsets = new HashMap<>();
          admin
              .listConsumerGroupOffsets(name)
              .partitionsToOffsetAndMetadata()
              .get()
              .forEach((partition, at) -> offsets.put(partition.toString(), at.offset()));
          yield offsets;
        }
        case "config" -> {
          var type = ConfigResource.Type.valueOf(question.get("type").asText());
          var resource = new ConfigResource(type, name);
          var config = admin.describeConfigs(List.of(resource)).all().get().get(resource);
          String value = config.get(question.get("key").asText()).value();
          yield value == null ? "none" : value;
        }
        default -> throw new IllegalArgumentException("unknown question: " + question);
      };
    } finally {
      admin.close(Duration.ZERO);
    }
  }

  private static Object group(Object state, int members, int coordinator) {
    return Map.of("state", state.toString(), "members", members, "coordinator", coordinator);
  }
}
