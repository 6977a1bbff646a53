//! The values of the configs that are about records: their codec, timestamps and deserializers.

use serde::{Deserialize, Serialize};

use super::settings::Setting;
use super::{ConfigKind, Configs};

/// A producer's `compression.type`, and what a batch is compressed with.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Codec {
    #[default]
    None,
    Gzip,
    Snappy,
    Lz4,
    Zstd,
}

impl Codec {
    const ALL: [Self; 5] = [Self::None, Self::Gzip, Self::Snappy, Self::Lz4, Self::Zstd];

    pub fn name(self) -> &'static str {
        ["none", "gzip", "snappy", "lz4", "zstd"][self as usize]
    }
}

impl Setting for Codec {
    fn read(configs: &Configs, kind: ConfigKind, name: &str) -> Self {
        // A topic calls `none` by the name `uncompressed`.
        let written = configs.effective(kind, name);
        Self::ALL.into_iter().find(|codec| codec.name() == written).unwrap_or(Self::None)
    }
}

/// A topic's `compression.type`. With `producer` there is none, and each batch keeps its codec.
impl Setting for Option<Codec> {
    fn read(configs: &Configs, kind: ConfigKind, name: &str) -> Self {
        (configs.effective(kind, name) != "producer").then(|| Codec::read(configs, kind, name))
    }
}

/// `message.timestamp.type`: whose clock a record's timestamp is from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum TimestampType {
    /// The application's, or else its producer's.
    #[default]
    CreateTime,
    /// The leader's.
    LogAppendTime,
}

impl TimestampType {
    pub fn name(self) -> &'static str {
        ["CreateTime", "LogAppendTime"][self as usize]
    }
}

impl Setting for TimestampType {
    fn read(configs: &Configs, kind: ConfigKind, name: &str) -> Self {
        let is_leaders = configs.effective(kind, name) == Self::LogAppendTime.name();
        if is_leaders { Self::LogAppendTime } else { Self::CreateTime }
    }
}

/// One of the deserializers that come with Kafka.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Deserializer {
    /// Takes any bytes. It also stands for those of bytes, and for a class that the model lacks.
    #[default]
    String,
    Boolean,
    Short,
    Integer,
    Long,
    Float,
    Double,
    Uuid,
    Void,
}

impl Deserializer {
    const CLASSES: [(&str, Self); 12] = [
        ("StringDeserializer", Self::String),
        ("BooleanDeserializer", Self::Boolean),
        ("ShortDeserializer", Self::Short),
        ("IntegerDeserializer", Self::Integer),
        ("LongDeserializer", Self::Long),
        ("FloatDeserializer", Self::Float),
        ("DoubleDeserializer", Self::Double),
        ("UUIDDeserializer", Self::Uuid),
        ("VoidDeserializer", Self::Void),
        ("ByteArrayDeserializer", Self::String),
        ("ByteBufferDeserializer", Self::String),
        ("BytesDeserializer", Self::String),
    ];
    pub const PACKAGE: &str = "org.apache.kafka.common.serialization.";

    /// None for a class that the model does not have.
    pub fn of_class(class: &str) -> Option<Self> {
        let name = class.trim().strip_prefix(Self::PACKAGE)?;
        Self::CLASSES.iter().find(|(known, _)| *known == name).map(|&(_, it)| it)
    }

    /// The classes that the model has, without their package.
    pub fn class_names() -> impl Iterator<Item = &'static str> {
        Self::CLASSES.iter().map(|&(name, _)| name)
    }

    pub fn class_name(self) -> &'static str {
        Self::CLASSES[self as usize].0
    }

    /// How many bytes it needs, if it takes only one length.
    pub fn length(self) -> Option<usize> {
        match self {
            Self::Boolean => Some(1),
            Self::Short => Some(2),
            Self::Integer | Self::Float => Some(4),
            Self::Long | Self::Double => Some(8),
            Self::String | Self::Uuid | Self::Void => None,
        }
    }

    /// Whether it returns, and does not throw. A consumer never gives it a null.
    pub fn reads(self, bytes: &[u8]) -> bool {
        match self {
            Self::String => true,
            Self::Void => false,
            Self::Boolean => matches!(bytes, [0 | 1]),
            Self::Uuid => uuid_fields(bytes).is_some(),
            _ => self.length() == Some(bytes.len()),
        }
    }
}

/// The five numbers in a UUID's text. Like Java's `UUID.fromString`, this takes them at any width.
pub fn uuid_fields(bytes: &[u8]) -> Option<[i64; 5]> {
    let text = str::from_utf8(bytes).ok().filter(|text| text.len() <= 36)?;
    let fields = text.split('-').map(|field| i64::from_str_radix(field, 16).ok());
    fields.collect::<Option<Vec<_>>>()?.try_into().ok()
}

impl Setting for Deserializer {
    fn read(configs: &Configs, kind: ConfigKind, name: &str) -> Self {
        Self::of_class(configs.effective(kind, name)).unwrap_or_default()
    }
}
