//! The cluster's metadata: the records of the metadata log, and the image that replaying them
//! builds.
//!
//! With KRaft (KIP-500, KIP-631), what a cluster knows about itself is a log, `__cluster_metadata`.
//! The active controller appends a [`MetadataRecord`] for each change, and the quorum commits it.
//! Every broker fetches the log, and applies the committed records, in order, to its own
//! [`MetadataImage`].
//!
//! Nobody tells a broker that it leads a partition: it reads that in the log. Two nodes at the same
//! offset have the same image, and a node that cannot fetch goes on acting on an old one.
//!
//! | File | Holds | In Kafka |
//! |---|---|---|
//! | `records.rs` | The records, and what they register | `PartitionRegistration` and the like |
//! | `image.rs` | The image, and snapshots of it (KIP-630) | `MetadataImage`, `MetadataDelta` |
//! | `features.rs` | Feature flags (KIP-584) | `Feature` |
//! | `quotas.rs` | Client quotas, and which one applies | `ClientQuotasImage` |
//! | `voters.rs` | The quorum's voters (KIP-853) | `VoterSet`, `ReplicaKey` |
//!
//! # Where it departs
//!
//! - A partition's change carries its whole new state, where Kafka's has only the changed fields.
//! - A partition's record has its topic's name, where Kafka's has the id.
//! - There are no ACLs or leader recovery states.
//! - Records and registrations carry causes, which point at notes and decide nothing.

mod features;
mod image;
mod quotas;
mod records;
mod voters;

pub use features::{ELR_VERSION, FEATURES, Feature, KRAFT_VERSION, METADATA_VERSION};
pub(crate) use features::{GROUP_VERSION, SHARE_VERSION};
pub(crate) use image::MetadataDelta;
pub use image::{MetadataImage, Snapshot, TopicImage};
pub use quotas::{
    ANONYMOUS, ClientQuotas, EntityName, Quota, QuotaChange, QuotaEntity, QuotaKey, QuotaValue,
};
pub use records::{
    BrokerRegistration, ConfigResource, MetadataBatch, MetadataRecord, PartitionRegistration,
};
pub use voters::{ReplicaKey, VoterSet};
