//! How a producer comes to know its topic, and to forget it. It follows `ProducerMetadata`.

use super::{Producer, SentRequest};
use crate::ids::Cause;
use crate::kernel::Context;
use crate::notes::ProducerNote;
use crate::protocol::MetadataResponse;

impl Producer {
    /// Keeps the topic in the metadata for another `metadata.max.idle.ms`.
    pub(super) fn use_topic(&mut self, ctx: &Context) {
        self.network.track_topic(&self.topic);
        self.topic_expires_at = ctx.now() + self.settings.topic_max_idle;
    }

    fn knows_partitions(&self) -> bool {
        self.network.metadata.partition_count(&self.topic) > 0
    }

    /// Asks for metadata if that is due, and notes it if a rebootstrap made it forget the topic.
    pub(super) fn refresh_metadata(&mut self, ctx: &mut Context) {
        let knew_partitions = self.knows_partitions();
        if let Some(node) = self.network.refresh_metadata(ctx, self.max_in_flight()) {
            self.sent.get_or_default(node).push_back(SentRequest::Metadata);
        }
        if knew_partitions && !self.knows_partitions() {
            let note = ProducerNote::Rebootstrapped { topic: self.topic.clone() };
            self.rebootstrap = ctx.note(note, &[self.blame_brokers(ctx)]);
        }
    }

    pub(super) fn on_metadata(&mut self, ctx: &mut Context, response: MetadataResponse) {
        self.rebootstrap = None;
        self.network.on_metadata(ctx, response);
        if ctx.now() >= self.topic_expires_at {
            self.network.metadata.topics.remove(&self.topic);
        }
    }

    /// The latest action that keeps the producer from one of the brokers that it knows.
    pub(super) fn blame_brokers(&self, ctx: &Context) -> Cause {
        let brokers = self.network.metadata.brokers.iter();
        brokers.filter_map(|&broker| ctx.blame(broker, ctx.now())).max()
    }
}
