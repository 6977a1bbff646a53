import java.io.IOException;
import java.lang.reflect.Field;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.coordinator.group.GroupConfig;
import org.apache.kafka.server.config.DynamicBrokerConfig;
import org.apache.kafka.server.config.QuotaConfig;
import org.apache.kafka.storage.internals.log.LogConfig;

/**
 * Writes the tables beside this file from Kafka's own definitions; catalogue.rs explains the
 * columns. Run it here with Kafka's jars: {@code java -cp 'LIBS/*' Generate.java}.
 */
public final class Generate {
    private Generate() {}

    public static void main(String[] arguments) throws Exception {
        Set<String> dynamic = new HashSet<>(DynamicBrokerConfig.ALL_DYNAMIC_CONFIGS);
        dynamic.removeAll((Set<?>) constant(DynamicBrokerConfig.class, "PER_BROKER_CONFIGS"));

        Map<String, String> producer = rows(ProducerConfig.configDef(), Set.of());
        Map<String, String> consumer = rows(ConsumerConfig.configDef(), Set.of());
        Map<String, String> server = rows(kafka.server.KafkaConfig.configDef(), dynamic);
        ConfigDef throttles = QuotaConfig.brokerQuotaConfigs();
        server.putAll(rows(throttles, throttles.names()));
        Map<String, String> client = takeShared(producer, consumer);
        write("shared", takeShared(client, server));
        write("client", client);
        write("producer", producer);
        write("consumer", consumer);
        write("server", server);
        write("topic", rows((ConfigDef) constant(LogConfig.class, "CONFIG"), Set.of()));
        write("group", rows((ConfigDef) constant(GroupConfig.class, "CONFIG_DEF"), Set.of()));
    }

    private static Object constant(Class<?> owner, String name) throws ReflectiveOperationException {
        Field field = owner.getDeclaredField(name);
        field.setAccessible(true);
        return field.get(null);
    }

    private static Map<String, String> rows(ConfigDef definitions, Set<String> dynamic) {
        Map<String, String> rows = new TreeMap<>();
        for (ConfigDef.ConfigKey key : definitions.configKeys().values()) {
            String flags = (dynamic.contains(key.name) ? "*" : "") + (key.internalConfig ? "_" : "");
            String row = String.join("\t", key.name, letter(key.type) + flags, fallback(key), rule(key));
            rows.put(key.name, row.stripTrailing());
        }
        return rows;
    }

    private static char letter(ConfigDef.Type type) {
        return switch (type) {
            case SHORT -> 'h';
            case LIST -> ',';
            case CLASS -> 's';
            default -> Character.toLowerCase(type.name().charAt(0));
        };
    }

    private static String fallback(ConfigDef.ConfigKey key) {
        boolean security = key.name.startsWith("ssl.") || key.name.startsWith("sasl.");
        if (security || !key.hasDefault() || key.defaultValue == null) {
            return "";
        }
        return ConfigDef.convertToString(key.defaultValue, key.type).replace("class ", "");
    }

    private static String rule(ConfigDef.ConfigKey key) {
        String text = String.valueOf(key.validator);
        if (key.validator instanceof ConfigDef.NonEmptyString) {
            return "+";
        }
        if (key.validator instanceof ConfigDef.Range || text.endsWith("] or -1")) {
            return text.replaceAll("[\\[\\]]", "").replaceAll(",?\\.\\.\\.,?", "..").replace(" or ", " ");
        }
        if (!text.endsWith("]")) {
            return "";
        }
        String choices = text.substring(text.indexOf('[') + 1, text.length() - 1).replace(", ", "|");
        if (key.validator instanceof ConfigDef.CaseInsensitiveValidString
                || key.name.equals(ConsumerConfig.SHARE_ACQUIRE_MODE_CONFIG)) {
            boolean lower = fallback(key).matches("[a-z].*");
            return "~" + (lower ? choices.toLowerCase(Locale.ROOT) : choices);
        }
        return choices;
    }

    /** Moves the rows that both tables hold into a table of their own. */
    private static Map<String, String> takeShared(Map<String, String> one, Map<String, String> other) {
        Map<String, String> shared = new TreeMap<>(one);
        shared.entrySet().retainAll(other.entrySet());
        one.keySet().removeAll(shared.keySet());
        other.keySet().removeAll(shared.keySet());
        return shared;
    }

    private static void write(String name, Map<String, String> rows) throws IOException {
        Files.writeString(Path.of(name + ".tsv"), String.join("\n", rows.values()) + "\n");
    }
}
