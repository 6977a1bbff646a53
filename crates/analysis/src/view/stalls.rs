//! What stands still on a link that works: a request that is held, and data that TCP has yet to
//! send again.

use std::collections::BTreeMap;

use highwater_engine::World;
use highwater_engine::ids::HostId;
use highwater_engine::inspect::{Host, Payload, Transit};
use highwater_syntax::{REQUEST_NAMES, quote};
use highwater_wording::phrases;

use super::Kind;

/// An order to keep back one request.
#[derive(Clone, Debug, PartialEq)]
pub struct Hold {
    /// The receiver, as a script names it and as a sentence does.
    pub to: String,
    pub to_in_words: String,
    pub request: &'static str,
    /// False while it waits for such a request.
    pub has_caught: bool,
}

impl Hold {
    /// Whether it keeps records from passing between its two ends.
    pub fn stops_records(&self) -> bool {
        self.has_caught && matches!(self.request, "Produce" | "Fetch" | "ShareFetch")
    }
}

/// The connections between two processes that stay silent after a cut has healed.
#[derive(Clone, Debug, PartialEq)]
pub struct Resend {
    pub opener: String,
    pub acceptor: String,
    /// Until the last of them is tried again.
    pub left_ms: u64,
}

pub(super) fn holds(world: &World, sender: &Host) -> Vec<Hold> {
    let own = world.network().holds().iter().filter(|hold| hold.from == sender.id);
    let describe = own.map(|hold| Hold {
        to: world.host(hold.to).name.to_string(),
        to_in_words: phrases::host(world, hold.to),
        request: hold.request,
        has_caught: hold.has_caught,
    });
    describe.collect()
}

pub(super) fn resends(world: &World) -> Vec<Resend> {
    let stalled: Vec<_> =
        world.network().in_transit().filter(|it| it.resend_at.is_some()).collect();
    let pipe = |it: &Transit| (it.from, it.to, it.channel, it.resend_at);
    let mut latest = BTreeMap::new();
    for packets in stalled.chunk_by(|one, next| pipe(one) == pipe(next)) {
        let Transit { from, to, resend_at, payload, .. } = packets[packets.len() - 1];
        let ends = match payload {
            Payload::Request(_) | Payload::Connect => (from, to),
            Payload::Response(_) | Payload::Accept => (to, from),
            // Its sender has given up on the connection, so nobody waits for it.
            _ => continue,
        };
        let at = latest.entry(ends).or_default();
        *at = resend_at.max(*at);
    }
    let name = |id: HostId| world.host(id).name.to_string();
    let resend = |((opener, acceptor), at): (_, Option<u64>)| {
        let left_ms = at?.saturating_sub(world.now());
        Some(Resend { opener: name(opener), acceptor: name(acceptor), left_ms })
    };
    latest
        .into_iter()
        .filter(|((opener, _), _)| *opener != HostId::ADMIN)
        .filter_map(resend)
        .collect()
}

/// Whether a `hold` for its ends and its kind would catch it, if none like it is ahead of it.
pub fn can_be_held(transit: &Transit) -> bool {
    matches!(transit.payload, Payload::Request(it) if REQUEST_NAMES.contains(&it.api_name()))
        && !(transit.arrived || transit.is_held || transit.from == HostId::ADMIN)
}

pub fn hold_line(from: &str, to: &str, request: &str) -> String {
    format!("hold {} {} {}", quote(from), quote(to), quote(request))
}

pub fn release_line(from: &str, to: &str) -> String {
    format!("release {} {}", quote(from), quote(to))
}

/// The requests worth holding that a process of this kind sends, the commonest first.
#[rustfmt::skip]
pub fn requests_sent_by(kind: Kind) -> &'static [&'static str] {
    match kind {
        Kind::Producer => &["Produce", "Metadata", "InitProducerId", "FindCoordinator", "EndTxn"],
        Kind::Consumer => &[
            "OffsetCommit", "Fetch", "Heartbeat", "JoinGroup", "SyncGroup", "LeaveGroup",
            "ConsumerGroupHeartbeat", "OffsetFetch", "ListOffsets", "Metadata", "FindCoordinator",
            "ShareFetch", "ShareAcknowledge", "ShareGroupHeartbeat",
        ],
        Kind::Processor => &[
            "Produce", "TxnOffsetCommit", "EndTxn", "OffsetCommit", "Fetch", "Heartbeat",
            "JoinGroup", "SyncGroup", "ConsumerGroupHeartbeat", "InitProducerId", "Metadata",
        ],
        Kind::Broker => &[
            "Fetch", "BrokerHeartbeat", "AlterPartition", "BrokerRegistration",
            "AssignReplicasToDirs", "AddPartitionsToTxn", "WriteTxnMarkers", "WriteShareGroupState",
        ],
        Kind::Controller => &["Fetch", "Vote", "BeginQuorumEpoch", "EndQuorumEpoch", "FetchSnapshot"],
    }
}
