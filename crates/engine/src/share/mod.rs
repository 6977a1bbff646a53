//! Share groups on a broker. A partition's leader locks records for members, and a share
//! coordinator keeps what became of them in `__share_group_state`.

mod acquisition;
mod coordinator;
mod partition;
mod persister;
mod sessions;

pub(crate) use coordinator::ShareCoordinator;
pub use partition::{InFlightRecord, Lock, SharePartition};
pub(crate) use persister::{Completion, Persister, Purpose};
pub use sessions::ShareSessions;
