package highwater;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.apache.kafka.common.message.VotersRecordJsonConverter;
import org.apache.kafka.common.metadata.MetadataJsonConverters;
import org.apache.kafka.common.protocol.ByteBufferAccessor;
import org.apache.kafka.common.record.internal.ControlRecordType;
import org.apache.kafka.common.record.internal.ControlRecordUtils;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.apache.kafka.common.record.internal.Record;
import org.apache.kafka.common.record.internal.RecordBatch;
import org.apache.kafka.common.utils.Utils;
import org.apache.kafka.metadata.MetadataRecordSerde;
import org.apache.kafka.server.common.ApiMessageAndVersion;

/** Decodes segment files. They tell the truth even when their node is down or cut off. */
final class LogFiles {
  /** Longer values are filler, and are not reported. */
  private static final int LONGEST_VALUE = 1000;

  private LogFiles() {}

  /** The entries of a partition's log, from an offset on. */
  static ArrayNode read(Path directory, long from) throws IOException {
    boolean metadata = directory.endsWith("__cluster_metadata-0");
    ArrayNode entries = Wire.JSON.createArrayNode();
    for (RecordBatch batch : batches(directory)) {
      if (batch.lastOffset() < from) {
        continue;
      }
      for (Record record : batch) {
        ObjectNode entry = entries.addObject();
        entry.put("offset", record.offset());
        entry.put("epoch", batch.partitionLeaderEpoch());
        entry.put("timestamp", record.timestamp());
        if (batch.isTransactional()) {
          entry.put("transaction", batch.producerId());
        }
        if (batch.isControlBatch()) {
          describeControl(record, entry);
        } else if (metadata) {
          describeMetadata(record, entry);
        } else {
          entry.put("id", Events.id(record.headers()));
          entry.put("preloaded", List.of(record.headers()).contains(Events.PRELOADED));
          entry.put("tombstone", !record.hasValue());
          if (record.valueSize() <= LONGEST_VALUE) {
            entry.put("value", record.hasValue() ? Utils.utf8(record.value()) : "null");
          }
          entry.put("key", record.hasKey() ? Utils.utf8(record.key()) : null);
        }
      }
    }
    return entries;
  }

  private static List<RecordBatch> batches(Path directory) throws IOException {
    List<RecordBatch> batches = new ArrayList<>();
    if (!Files.isDirectory(directory)) {
      return batches;
    }
    try (Stream<Path> files = Files.list(directory)) {
      for (Path segment : files.filter(f -> f.toString().endsWith(".log")).sorted().toList()) {
        ByteBuffer bytes = ByteBuffer.wrap(Files.readAllBytes(segment));
        MemoryRecords.readableRecords(bytes).batches().forEach(batches::add);
      }
    }
    return batches;
  }

  private static void describeControl(Record record, ObjectNode entry) {
    ControlRecordType type = ControlRecordType.parse(record.key());
    entry.put("kind", type.name());
    if (type == ControlRecordType.KRAFT_VOTERS) {
      var voters = ControlRecordUtils.deserializeVotersRecord(record);
      entry.set("data", VotersRecordJsonConverter.write(voters, voters.version()));
    }
  }

  private static void describeMetadata(Record record, ObjectNode entry) {
    ApiMessageAndVersion decoded =
        MetadataRecordSerde.INSTANCE.read(
            new ByteBufferAccessor(record.value()), record.valueSize());
    entry.put("kind", decoded.message().getClass().getSimpleName());
    entry.set("data", MetadataJsonConverters.writeJson(decoded.message(), decoded.version()));
  }
}
