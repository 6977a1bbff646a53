//! A record of a share group as its partition's leader tracks it: who holds it, and until when.

use crate::channels::ConnectionId;
use crate::ids::{Cause, HostId, Offset};
use crate::internal_topics::RecordState;
use crate::time::Countdown;

/// A record at or past a share group's start offset, like Kafka's `InFlightState` (KIP-932).
#[derive(Clone, Copy, Debug, Default, Hash)]
pub struct InFlightRecord {
    pub state: RecordState,
    /// How many times the record has been acquired.
    pub deliveries: u16,
    pub lock: Option<Lock>,
    /// Why it was last released or archived.
    pub cause: Cause,
    /// Its acknowledgement is being written, and nothing else may happen to it.
    pub(crate) is_changing: bool,
    /// None until it is first acquired.
    pub(crate) batch: Option<InFlightBatch>,
}

/// A member's hold on an acquired record. When it runs out, the record is released.
#[derive(Clone, Copy, Debug, Hash)]
pub struct Lock {
    pub holder: HostId,
    pub countdown: Countdown,
    pub(crate) session: ConnectionId,
}

/// Records that were first acquired together.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct InFlightBatch {
    pub first_offset: Offset,
    pub size: u32,
}
