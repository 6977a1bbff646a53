//! What a producer keeps for each topic, and how it comes to know a topic and to forget it. It
//! follows `ProducerMetadata`.

use super::compression::CompressionEstimate;
use super::partitioner::Partitioner;
use super::{Producer, SentRequest};
use crate::ids::{Cause, Text};
use crate::kernel::Context;
use crate::notes::ProducerNote;
use crate::protocol::MetadataResponse;
use crate::time::Millis;

/// A topic that the producer has sent to.
#[derive(Clone, Debug, Default, Hash)]
pub(super) struct UsedTopic {
    /// The first Metadata response after this time drops its metadata (`metadata.max.idle.ms`).
    expires_at: Millis,
    pub partitioner: Partitioner,
    pub compression: CompressionEstimate,
    /// Whether a note says that one of its batches had to be split.
    pub is_split_noted: bool,
}

impl Producer {
    /// The topics that the application has sent to.
    pub fn used_topics(&self) -> impl Iterator<Item = &Text> {
        self.topics.keys()
    }

    pub(super) fn topic_mut(&mut self, topic: &Text) -> &mut UsedTopic {
        self.topics.get_or_default(topic.clone())
    }

    /// Keeps the topic in the metadata for another `metadata.max.idle.ms`.
    pub(super) fn use_topic(&mut self, ctx: &Context, topic: &Text) {
        self.network.track_topic(topic);
        self.topic_mut(topic).expires_at = ctx.now() + self.settings.topic_max_idle;
    }

    fn knows_partitions(&self) -> bool {
        self.network.metadata.topics.values().any(|topic| !topic.leaders.is_empty())
    }

    /// Asks for metadata if that is due, and notes it if a rebootstrap made it forget its topics.
    pub(super) fn refresh_metadata(&mut self, ctx: &mut Context) {
        let knew_partitions = self.knows_partitions();
        if let Some(node) = self.network.refresh_metadata(ctx, self.max_in_flight()) {
            self.sent.get_or_default(node).push_back(SentRequest::Metadata);
        }
        if knew_partitions && !self.knows_partitions() {
            let topics = self.network.metadata.topics.keys().cloned().collect();
            let note = ProducerNote::Rebootstrapped { topics };
            self.rebootstrap = ctx.note(note, &[self.blame_brokers(ctx)]);
        }
    }

    pub(super) fn on_metadata(&mut self, ctx: &mut Context, response: MetadataResponse) {
        self.rebootstrap = None;
        self.network.on_metadata(ctx, response);
        let is_in_use =
            |name: &Text| self.topics.get(name).is_some_and(|it| ctx.now() < it.expires_at);
        self.network.metadata.topics.retain(|name, _| is_in_use(name));
    }

    /// The latest action that keeps the producer from one of the brokers that it knows.
    pub(super) fn blame_brokers(&self, ctx: &Context) -> Cause {
        let brokers = self.network.metadata.brokers.iter();
        brokers.filter_map(|&broker| ctx.blame(broker, ctx.now())).max()
    }
}
