//! Questions about a client's application, and about what holds it back.

use crate::ids::{HostId, NoteId, Text};
use crate::notes::{Exit, GroupEvent, GroupNote, NoteKind, Throttle, Unreadable};
use crate::specs::HostSpec;
use crate::time::Millis;
use crate::world::World;
use crate::world::{Host, ProcessStatus};

impl World {
    /// The throttles that a client is under now: at most one for each broker and kind of quota.
    pub fn throttles(&self, client: HostId) -> impl Iterator<Item = &Throttle> {
        let ledger = self.auditor().client(client).into_iter();
        let latest = ledger.flat_map(|ledger| ledger.throttles.values());
        latest.map(|(throttle, _)| throttle).filter(|throttle| self.now() < throttle.wait.until)
    }

    /// The record that a consumer is stuck on, or has exited over, and the note that tells of it.
    /// A share consumer is never stuck on one.
    pub fn unreadable_record(&self, consumer: HostId) -> Option<(&Unreadable, NoteId)> {
        let host = self.host(consumer);
        let is_held_up = match (host.consumer(), host.status) {
            (Some(application), _) => application.is_at_unreadable,
            (None, status) => status == ProcessStatus::Down(Exit::PollThrew),
        };
        let is_share = matches!(&host.spec, HostSpec::Consumer(spec) if spec.is_share());
        let note =
            self.auditor().client(consumer).filter(|_| is_held_up && !is_share)?.last_error?.1?;
        match &self.notes().get(note)?.kind {
            NoteKind::Group(GroupNote { event: GroupEvent::Unreadable(record, _), .. }) => {
                Some((record, note))
            }
            _ => None,
        }
    }
}

impl Host {
    /// The topics that a producer or a processor writes to: its own, and then any other that a
    /// `send` to its running process has named.
    pub fn written_topics(&self) -> Vec<Text> {
        let spec = match (self.producer(), &self.spec) {
            (Some(application), _) => Some(&application.spec),
            (None, HostSpec::Producer(spec)) => Some(spec),
            (None, HostSpec::Consumer(spec)) => spec.output.as_ref().map(|it| &it.producer),
            (None, _) => None,
        };
        let named = self.producer().into_iter().flat_map(|it| it.producer.used_topics());
        let seen = self.outside().into_iter().flat_map(|it| it.writes.keys()).map(|it| &it.topic);
        let mut topics = Vec::new();
        for topic in spec.into_iter().flat_map(|spec| &spec.topics).chain(named).chain(seen) {
            if !topics.contains(topic) {
                topics.push(topic.clone());
            }
        }
        topics
    }

    /// The timestamp that the application chose for one of its recent records, if it chose one.
    pub fn chosen_timestamp(&self, serial: u32) -> Option<Millis> {
        self.disk.sent.of(serial).timestamp
    }
}
