//! Carries share state between this broker's groups and partitions and the share coordinators.

use super::Broker;
use crate::ids::SHARE_GROUP_STATE_TOPIC;
use crate::kernel::Context;
use crate::metadata::MetadataImage;
use crate::protocol::{GroupAnswer, GroupResponse};
use crate::roles::share::{CallPurpose, Completion};

impl Broker {
    /// Sends the persister's due calls, and hands each finished one to the group coordinator or the
    /// share-partition that made it.
    pub(super) fn persist_share_state(&mut self, ctx: &mut Context, image: &MetadataImage) {
        for (key, state, tool) in std::mem::take(&mut self.groups.initializations) {
            self.find_coordinator(ctx, image, SHARE_GROUP_STATE_TOPIC, "");
            self.shares.persister.call(CallPurpose::Initialize(tool), key, state);
        }
        if !self.shares.persister.is_idle() {
            self.shares.persister.send_due(ctx, image);
        }
        let mut initialized = Vec::new();
        for completion in std::mem::take(&mut self.shares.persister.completed) {
            match completion.purpose {
                CallPurpose::Initialize(_) => initialized.push(completion),
                _ => self.shares.on_persisted(ctx, image, &self.replicas, completion),
            }
        }
        for alike in
            initialized.chunk_by(|a, b| (&a.key.group, a.purpose) == (&b.key.group, b.purpose))
        {
            self.groups.on_initialized(ctx, image, &mut self.replicas, alike);
            self.answer_tool(ctx, alike);
        }
    }

    /// Answers a tool that resets offsets, once all its calls have ended, with the last one's
    /// result.
    fn answer_tool(&self, ctx: &mut Context, completions: &[Completion]) {
        let Some(Completion { purpose, result, .. }) = completions.last() else { return };
        if let CallPurpose::Initialize(Some(tool)) = *purpose
            && !self.shares.persister.has_calls_for(*purpose)
        {
            let result = result.as_ref().map(|_| GroupAnswer::Done).map_err(|(error, _)| *error);
            ctx.respond(tool, GroupResponse::wrap(result, None));
        }
    }
}
