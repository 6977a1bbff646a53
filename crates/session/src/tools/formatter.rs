//! How `kafka-console-consumer.sh` prints a record (`DefaultMessageFormatter`).
//!
//! The tool's consumer takes plain bytes, and it is the formatter that deserializes them. So a
//! record that it cannot read has been consumed, and is committed like any other.

use highwater_engine::config::{Configs, Deserializer, uuid_fields};
use highwater_engine::log::{Record, RecordPart};
use highwater_engine::protocol::ConsumerRecord;

use super::Exception;
use super::console_clients::is_true;
use super::text::java_decimal;

#[derive(Clone, Debug)]
pub(crate) struct Formatter {
    pub(super) properties: Configs,
    /// `--skip-message-on-error`
    pub(super) skips_errors: bool,
}

impl Formatter {
    pub(super) fn null_literal(&self) -> &str {
        self.properties.get("null.literal").unwrap_or("null")
    }

    /// The parts of a record that it prints, each with its deserializer.
    pub(super) fn deserializers(&self) -> impl Iterator<Item = (RecordPart, Deserializer)> {
        let prints_value = self.properties.get("print.value").is_none()
            || is_true(&self.properties, "print.value");
        let parts = [
            (RecordPart::Key, "key.deserializer", is_true(&self.properties, "print.key")),
            (RecordPart::Value, "value.deserializer", prints_value),
        ];
        parts.into_iter().filter(|(.., is_printed)| *is_printed).map(|(part, name, _)| {
            (part, self.properties.get(name).and_then(Deserializer::of_class).unwrap_or_default())
        })
    }

    /// What the tool prints for the record, and the exception that ends the tool, if one does.
    pub(crate) fn format(&self, it: &ConsumerRecord) -> (String, Option<Exception>) {
        let stamp = format!("{}:{}", it.record.timestamp_type.name(), it.record.timestamp);
        let columns = [
            ("print.timestamp", stamp),
            ("print.partition", format!("Partition:{}", it.partition.partition)),
            ("print.offset", format!("Offset:{}", it.offset)),
            ("print.delivery", "Delivery:NOT_PRESENT".into()),
            // The tool copies each record without its epoch.
            ("print.epoch", "Epoch:NOT_PRESENT".into()),
            ("print.headers", "NO_HEADERS".into()),
        ];
        let shown = columns.into_iter().filter(|(name, _)| is_true(&self.properties, name));
        let mut cells: Vec<String> = shown.map(|(_, cell)| cell).collect();
        let separator = self.properties.get("key.separator").unwrap_or("\t");
        for (part, deserializer) in self.deserializers() {
            let Some(cell) = self.cell(&it.record, part, deserializer) else {
                // The columns before it have been written.
                let begun: String = cells.iter().flat_map(|cell| [cell, separator]).collect();
                let thrown = exception(deserializer, &self.bytes(&it.record, part));
                return match self.skips_errors {
                    true => (
                        format!(
                            "{begun}ERROR Error processing message, skipping this message: \n{thrown}\n"
                        ),
                        None,
                    ),
                    false => (begun, Some(thrown)),
                };
            };
            cells.push(cell);
        }
        (cells.join(separator) + self.properties.get("line.separator").unwrap_or("\n"), None)
    }

    /// The formatter gives a deserializer `null.literal` in place of a null.
    fn bytes(&self, record: &Record, part: RecordPart) -> Vec<u8> {
        record.bytes_of(part).unwrap_or_else(|| self.null_literal().into())
    }

    /// None if the deserializer throws.
    fn cell(
        &self,
        record: &Record,
        part: RecordPart,
        deserializer: Deserializer,
    ) -> Option<String> {
        if deserializer == Deserializer::String || record.is_preloaded() {
            let text = if part == RecordPart::Key { &record.key } else { &record.value };
            return Some(text.as_deref().unwrap_or(self.null_literal()).into());
        }
        let bytes = Some(self.bytes(record, part)).filter(|bytes| deserializer.reads(bytes))?;
        let bits = bytes.iter().fold(0_u64, |bits, &byte| bits << 8 | u64::from(byte));
        Some(match deserializer {
            Deserializer::Boolean => (bits == 1).to_string(),
            Deserializer::Short => (bits as i16).to_string(),
            Deserializer::Integer => (bits as i32).to_string(),
            Deserializer::Long => (bits as i64).to_string(),
            Deserializer::Float => java_decimal(f32::from_bits(bits as u32)),
            Deserializer::Double => java_decimal(f64::from_bits(bits)),
            _ => {
                let fields = uuid_fields(&bytes)?.into_iter().zip([8, 4, 4, 4, 12]);
                let digits = |(field, width): (i64, usize)| {
                    format!("{:0width$x}", field & ((1 << (4 * width)) - 1))
                };
                fields.map(digits).collect::<Vec<_>>().join("-")
            }
        })
    }
}

fn exception(deserializer: Deserializer, bytes: &[u8]) -> Exception {
    let message = match (deserializer, bytes) {
        (Deserializer::Void, _) => {
            return Exception::illegal_argument(
                "Data should be null for a VoidDeserializer.".into(),
            );
        }
        (Deserializer::Uuid, _) => "Error parsing data into UUID".into(),
        (Deserializer::Boolean, &[byte]) => {
            format!("Unexpected byte received by BooleanDeserializer: {}", byte as i8)
        }
        // This one does not name itself.
        (Deserializer::Float, _) => "Size of data received by Deserializer is not 4".into(),
        _ => format!(
            "Size of data received by {} is not {}",
            deserializer.class_name(),
            deserializer.length().unwrap_or_default()
        ),
    };
    Exception::of("org.apache.kafka.common.errors", "SerializationException", message)
}
