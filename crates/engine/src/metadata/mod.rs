//! The records of the metadata log, and the image of the cluster that replaying them builds.

mod features;
mod image;
mod records;

pub use features::{
    ELR_VERSION, FEATURES, Feature, GROUP_VERSION, KRAFT_VERSION, METADATA_VERSION, SHARE_VERSION,
};
pub use image::{MetadataImage, TopicImage};
pub use records::{
    BrokerRegistration, ConfigResource, MetadataBatch, MetadataRecord, PartitionRegistration,
};
