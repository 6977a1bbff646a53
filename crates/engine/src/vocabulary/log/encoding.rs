//! The bytes of a record's key and value. A broker never looks into them, so nothing makes a
//! producer's serializer and a consumer's deserializer agree.

use serde::{Deserialize, Serialize};

use super::Record;
use crate::config::{Deserializer, INTEGER_SERIALIZER, LONG_SERIALIZER, STRING_SERIALIZER};
use crate::ids::Text;

/// No deserializer tells a longer filler from one of this length.
const LONGEST_FILLER: u32 = 64;

/// Kafka sees only bytes, so the string "42" and the number 42 are two keys.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
pub enum Encoding {
    #[default]
    Utf8,
    Int32,
    Int64,
    /// Bytes from a real client that are no UTF-8, with two digits for each.
    Hex,
}

impl Encoding {
    pub(crate) fn of_serializer(class: &str) -> Option<Self> {
        match class.trim() {
            STRING_SERIALIZER => Some(Self::Utf8),
            INTEGER_SERIALIZER => Some(Self::Int32),
            LONG_SERIALIZER => Some(Self::Int64),
            _ => None,
        }
    }

    /// The text that stands for these bytes, and the encoding that gives them back.
    pub fn describe(bytes: &[u8]) -> (Text, Self) {
        match str::from_utf8(bytes) {
            Ok(text) => (text.into(), Self::Utf8),
            Err(_) => (hex::encode(bytes).into(), Self::Hex),
        }
    }

    /// None if the text is not a number that fits.
    pub(crate) fn serialize(self, text: &str) -> Option<Vec<u8>> {
        Some(match self {
            Self::Utf8 => text.into(),
            Self::Int32 => text.parse::<i32>().ok()?.to_be_bytes().into(),
            Self::Int64 => text.parse::<i64>().ok()?.to_be_bytes().into(),
            Self::Hex => hex::decode(text).ok()?,
        })
    }
}

/// The two parts of a record that are serialized.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum RecordPart {
    Key,
    Value,
}

impl Record {
    /// None for a null. A long filler is cut short.
    pub fn bytes_of(&self, part: RecordPart) -> Option<Vec<u8>> {
        match (part, self.value_encoding) {
            (RecordPart::Key, _) => self.key_encoding.serialize(self.key.as_ref()?),
            (RecordPart::Value, Some(encoding)) => encoding.serialize(self.value.as_ref()?),
            (RecordPart::Value, None) => {
                self.value.as_ref().map(|_| vec![b'v'; self.size.min(LONGEST_FILLER) as usize])
            }
        }
    }

    /// The first part that is not a number, although its serializer takes only numbers.
    pub(crate) fn unserializable_part(&self) -> Option<RecordPart> {
        let fails = |text: &Option<Text>, encoding: Encoding| {
            let number = text.as_ref().filter(|_| encoding != Encoding::Utf8);
            number.is_some_and(|number| encoding.serialize(number).is_none())
        };
        if fails(&self.key, self.key_encoding) {
            return Some(RecordPart::Key);
        }
        fails(&self.value, self.value_encoding?).then_some(RecordPart::Value)
    }

    /// How many bytes the part has.
    pub(crate) fn length_of(&self, part: RecordPart) -> usize {
        match (part, self.value_encoding) {
            (RecordPart::Value, None) => self.size as usize,
            _ => self.bytes_of(part).map_or(0, |bytes| bytes.len()),
        }
    }

    /// Whether a consumer with this deserializer gets past the part.
    pub(crate) fn is_readable(&self, part: RecordPart, deserializer: Deserializer) -> bool {
        deserializer == Deserializer::String
            || self.is_preloaded()
            || self.bytes_of(part).is_none_or(|bytes| deserializer.reads(&bytes))
    }
}
