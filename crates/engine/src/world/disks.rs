//! Carries out the user's actions on a node's drive.

use super::World;
use crate::actions::DiskAction;
use crate::ids::{HostId, NoteId, Uuid};
use crate::notes::NoteKind;
use crate::observations::Observation;

impl World {
    pub(super) fn act_on_drive(&mut self, id: HostId, action: DiskAction, note: NoteId) {
        let (now, cause) = (self.now(), Some(note));
        let drive = &mut self.host_mut(id).disk.drive;
        let slowed_before = drive.slowed_by;
        match action {
            DiskAction::Fill => drive.filled_by = cause,
            DiskAction::Slow(time) => (drive.write_time, drive.slowed_by) = (time, cause),
            DiskAction::Heal => {
                (drive.filled_by, drive.write_time, drive.slowed_by) = (None, 0, None)
            }
            DiskAction::Resize(bytes) => {
                (drive.capacity, drive.resized_by, drive.filled_by) = (bytes, cause, None)
            }
            DiskAction::RecoverIn(time) => drive.next_recovery = Some((time, cause)),
        }
        let slowed_by = drive.slowed_by;
        if slowed_by != slowed_before {
            let faults = &mut self.kernel.network.faults;
            faults.end_strain(now, id, None, slowed_before);
            slowed_by.into_iter().for_each(|note| faults.begin_strain(id, None, note));
        }
    }

    /// Gives the node a healthy, empty disk of the same capacity.
    pub(super) fn wipe(&mut self, id: HostId, cluster_id: Option<Uuid>, note: NoteId) {
        self.act_on_drive(id, DiskAction::Heal, note);
        let drive = &mut self.host_mut(id).disk.drive;
        drive.wiped_by = Some(note);
        drive.trim_torn_write();
        self.format_disk(id, cluster_id, false);
        self.report_data_loss(id, note, true);
    }

    /// Takes the page cache from a machine that has lost power.
    pub(super) fn drop_page_cache(&mut self, id: HostId, power_loss: NoteId) {
        let now = self.now();
        let dropped = self.host_mut(id).disk.lose_power(now);
        if dropped > 0 {
            let kind = NoteKind::UnflushedRecordsDropped(dropped);
            let loss = self.kernel.notes.add(now, Some(id), kind, &[Some(power_loss)]);
            self.report_data_loss(id, loss, false);
        }
    }

    fn report_data_loss(&mut self, id: HostId, note: NoteId, wiped: bool) {
        self.kernel.observations.push(Observation::DiskLostData { cause: Some(note), wiped });
        self.audit(id);
    }
}
