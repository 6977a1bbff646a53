package highwater;

import com.fasterxml.jackson.databind.JsonNode;
import java.lang.management.ManagementFactory;
import java.util.HashMap;
import java.util.Map;
import javax.management.JMException;
import javax.management.MBeanServer;
import javax.management.ObjectName;

/**
 * Reads this JVM's MBeans for the driver. The question comes on standard input, so a process that
 * is cut off from the network can still be read.
 */
final class Beans {
  private Beans() {}

  /** Answers with each wanted metric that exists and is a number. */
  static void report(JsonNode wanted) {
    MBeanServer server = ManagementFactory.getPlatformMBeanServer();
    Map<String, Double> values = new HashMap<>();
    for (JsonNode metric : wanted) {
      try {
        for (ObjectName bean : server.queryNames(new ObjectName(text(metric, "mbean")), null)) {
          if (server.getAttribute(bean, text(metric, "attribute")) instanceof Number value
              && Double.isFinite(value.doubleValue())) {
            values.put(text(metric, "name"), value.doubleValue());
          }
        }
      } catch (JMException absent) {
        // Kafka registers some metrics only when they are first used, and removes them as it stops.
      }
    }
    Wire.write(Map.of("metrics", values));
  }

  private static String text(JsonNode metric, String field) {
    return metric.get(field).asText();
  }
}
