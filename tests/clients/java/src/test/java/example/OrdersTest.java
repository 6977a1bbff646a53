package example;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.Map;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.Test;

class OrdersTest {
  private static final String CLUSTER =
      """
      cluster brokers=3 broker.session.timeout.ms=3000 broker.heartbeat.interval.ms=500
      topic orders assignment=1:2:3 min.insync.replicas=2
      """;

  @Test
  void noOrderIsLostWithItsLeader() throws Exception {
    try (var kafka = new Highwater(CLUSTER, "--fail-on", "lost,duplicated")) {
      Map<String, Object> settings =
          Map.of("bootstrap.servers", kafka.bootstrapServers(), "client.id", "shop", "acks", "all");
      var text = new StringSerializer();
      try (var shop = new KafkaProducer<>(settings, text, text)) {
        shop.send(new ProducerRecord<>("orders", "order-1", "tea")).get();

        // Only the leader gets the second order, and then it dies.
        kafka.run("wait until high-watermark orders-0 == 1", "cut b1 b2,b3");
        var second = shop.send(new ProducerRecord<>("orders", "order-2", "milk"));
        kafka.run("wait until log-end orders-0 == 2", "kill b1");
        kafka.run("wait until leader orders-0 == 2");
        second.get();
      }

      String orders = kafka.fact("keys orders-0");
      var verdict = kafka.stop();
      assertEquals(0, verdict.exitCode(), verdict.report());
      assertEquals("order-1,order-2", orders);
    }
  }
}
