//! Which log directory holds each replica (KIP-858).
//!
//! A directory gets a random id when it is formatted, and a broker registers with the ids that it
//! has. A replica in any other directory is offline and cannot lead. So a wiped broker leads nothing
//! until it has told the controller that its replicas are in the new directory.

use std::rc::Rc;

use super::Controller;
use crate::errors::ApiError;
use crate::ids::NodeId;
use crate::kernel::Context;
use crate::metadata::{MetadataRecord, PartitionRegistration};
use crate::notes::{ChangeTrigger, Decision};
use crate::protocol::{AssignReplicasToDirsRequest, Response};

impl Controller {
    /// Puts each new replica in its broker's one directory, and forgets those that are gone.
    pub(super) fn place_in_directories(&self, state: &mut PartitionRegistration) {
        state.directories.retain(|broker, _| state.replicas.contains(broker));
        for &broker in &state.replicas {
            if let Some(registration) = self.image.brokers.get(&broker) {
                state.directories.get_or_insert_with(broker, || registration.directory);
            }
        }
    }

    pub(super) fn is_in_online_directory(
        &self,
        state: &PartitionRegistration,
        broker: NodeId,
    ) -> bool {
        let online = self.image.brokers.get(&broker).map(|registration| registration.directory);
        state.directories.get(&broker).is_none_or(|&assigned| Some(assigned) == online)
    }

    /// Handles AssignReplicasToDirs. A broker that is wiped within its old session sends this before
    /// it can register, so the directory is unknown, and the replicas leave their ISRs.
    ///
    /// An assignment elects nobody. If it comes after the broker was unfenced, a partition that only
    /// this replica can lead waits for the next election.
    pub(super) fn assign_directory(
        &mut self,
        ctx: &mut Context,
        request: AssignReplicasToDirsRequest,
    ) -> Result<Response, ApiError> {
        let AssignReplicasToDirsRequest { broker, broker_epoch, directory, mut partitions } =
            request;
        let is_online = self.registration(broker, broker_epoch)?.directory == directory;
        partitions.retain(|name| {
            self.image.partition(name).is_some_and(|it| it.replicas.contains(&broker))
        });
        let decision = Decision::DirectoryAssigned { broker, replicas: partitions.len() as u32 };
        let cause = ctx.note(decision, &[ctx.blame(broker, 0)]);
        for name in &partitions {
            let Some(mut state) = self.image.partition(name).map(|it| (**it).clone()) else {
                continue;
            };
            if state.directories.insert(broker, directory) != Some(directory) {
                state.partition_epoch = state.partition_epoch.next();
                self.write(MetadataRecord::PartitionChange(name.clone(), Rc::new(state)), cause);
            }
        }
        for name in partitions.iter().filter(|_| !is_online) {
            let Some(mut change) = self.begin_change(name) else { continue };
            change.leaving = Some(broker);
            change.target.isr.retain(|&replica| replica != broker);
            self.decide(ctx, change, ChangeTrigger::UnknownDirectory(broker), cause);
        }
        Ok(Response::AssignReplicasToDirs)
    }
}
