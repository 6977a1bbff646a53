//! The group coordinator. A broker coordinates the groups whose partition of
//! `__consumer_offsets` it leads.

mod assignors;
mod classic;
mod coordinator;
mod discovery;
mod migration;
mod notes;
mod offsets;
mod pending;
mod reconciliation;
mod runtime;
mod sessions;
mod shard;
mod share_state;
mod state;

pub use assignors::{Assignor, Racks, TopicLayout};
pub(crate) use assignors::{Candidate, replica_racks};
pub use coordinator::GroupCoordinator;
pub(crate) use coordinator::group_settings;
pub(crate) use discovery::find_coordinator;
pub use discovery::{coordinator_of, partition_for};
pub use notes::{
    Departure, GroupEvent, GroupNote, RebalanceReason, Release, ResetReason, TopicChange,
};
pub(crate) use pending::PendingOffsets;
pub(crate) use runtime::CoordinatorLog;
pub use runtime::CoordinatorRecord;
pub use state::{Group, GroupMetadata, GroupRecord, Member, MemberState, Phase, Session};

use crate::sim::Random;
use crate::types::Text;

const HEX: &[u8] = b"0123456789abcdef";
const BASE64: &[u8] = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789";

/// A classic member's id is its name and a UUID. Other members' ids look like base 64.
pub(crate) fn new_member_id(random: &mut Random, classic_name: Option<&str>) -> Text {
    let (shape, digits) = match classic_name {
        Some(_) => ("-xxxxxxxx-xxxx-4xxx-axxx-xxxxxxxxxxxx", HEX),
        None => ("xxxxxxxxxxxxxxxxxxxxxA", BASE64),
    };
    let mut id = String::from(classic_name.unwrap_or_default());
    for place in shape.chars() {
        let digit = random.pick(digits).filter(|_| place == 'x');
        id.push(digit.map_or(place, |&digit| digit.into()));
    }
    id.into()
}
