package example;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.internals.RecordHeader;

/** All that a record carries, in a form that can be compared. Each character stands for a byte. */
record Order(int partition, long timestamp, String key, String value, List<Header> headers) {
  /** Among them are absent keys and values, bytes that are no text, and repeated headers. */
  static List<Order> first(int count) {
    long now = System.currentTimeMillis();
    return IntStream.range(0, count).mapToObj(n -> number(n, now)).toList();
  }

  private static Order number(int n, long now) {
    String key = n % 7 == 0 ? null : "\u00ff\0order-" + n;
    String value = n % 11 == 0 ? null : "\u00fe" + n + "tea ".repeat(250);
    List<Header> headers =
        List.of(
            new RecordHeader("trace", bytes("\0" + n)),
            new RecordHeader("trace", bytes("")),
            new RecordHeader("注文", null));
    return new Order(n % 2, now - n, key, value, headers);
  }

  static Order readFrom(ConsumerRecord<byte[], byte[]> it) {
    List<Header> headers = List.of(it.headers().toArray());
    return new Order(it.partition(), it.timestamp(), text(it.key()), text(it.value()), headers);
  }

  /** Keeps the order within each partition, which is all that Kafka promises. */
  static List<Order> byPartition(List<Order> orders) {
    return orders.stream().sorted(Comparator.comparing(Order::partition)).toList();
  }

  ProducerRecord<byte[], byte[]> to(String topic) {
    return new ProducerRecord<>(topic, partition, timestamp, bytes(key), bytes(value), headers);
  }

  private static byte[] bytes(String text) {
    return text == null ? null : text.getBytes(ISO_8859_1);
  }

  private static String text(byte[] bytes) {
    return bytes == null ? null : new String(bytes, ISO_8859_1);
  }
}
