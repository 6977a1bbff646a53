package highwater;

import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ThreadLocalRandom;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.serialization.Deserializer;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.utils.Utils;

/** The bytes that producers write, and how consumers read them. */
final class Values {
  private Values() {}

  static byte[] bytes(String text) {
    return text == null ? null : text.getBytes(StandardCharsets.UTF_8);
  }

  /** Random bytes and then one repeated letter. Any codec shrinks it to about the random part. */
  static byte[] filler(int size, int randomBytes) {
    byte[] random = new byte[randomBytes];
    ThreadLocalRandom.current().nextBytes(random);
    byte[] value = Arrays.copyOf(random, size);
    Arrays.fill(value, randomBytes, size, (byte) 'x');
    return value;
  }

  /** Reads a "key" or a "value" with the class that the script names, and gives it as text. */
  static Deserializer<String> deserializer(Map<String, Object> configs, String part) {
    Object name = configs.getOrDefault(part + ".deserializer", StringDeserializer.class.getName());
    try {
      Deserializer<?> named = Utils.newInstance(name.toString(), Deserializer.class);
      return (topic, bytes) -> Objects.toString(named.deserialize(topic, bytes), null);
    } catch (ClassNotFoundException e) {
      throw new KafkaException(e);
    }
  }
}
