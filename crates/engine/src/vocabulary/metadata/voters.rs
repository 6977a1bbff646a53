//! Who votes in the quorum.

use std::rc::Rc;

use serde::{Deserialize, Serialize};

use crate::ids::{NodeId, Uuid};

/// The controllers that elect the quorum's leader, and of which a majority commits a record.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct VoterSet(Rc<[ReplicaKey]>);

impl VoterSet {
    pub(crate) fn includes(&self, replica: ReplicaKey) -> bool {
        self.iter().any(|voter| voter.matches(replica))
    }

    pub fn majority(&self) -> usize {
        self.len() / 2 + 1
    }
}

impl std::ops::Deref for VoterSet {
    type Target = [ReplicaKey];

    fn deref(&self) -> &[ReplicaKey] {
        &self.0
    }
}

impl FromIterator<ReplicaKey> for VoterSet {
    fn from_iter<I: IntoIterator<Item = ReplicaKey>>(keys: I) -> Self {
        Self(keys.into_iter().collect::<Vec<_>>().into())
    }
}

/// A replica of the metadata log: a node together with its disk. A node with a new disk has
/// forgotten its votes and its log, so it counts as another replica (KIP-853).
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct ReplicaKey {
    pub id: NodeId,
    /// A static voter has none, so any disk under its id counts.
    pub directory: Option<Uuid>,
}

impl ReplicaKey {
    /// Whether this voter is that replica.
    pub(crate) fn matches(self, replica: Self) -> bool {
        self.id == replica.id && (self.directory.is_none() || self.directory == replica.directory)
    }
}
