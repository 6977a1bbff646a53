//! Recognises the records that a real producer sends again.
//!
//! The auditor can find a duplicate only if both copies have the same id, and nothing on the wire
//! says that a batch is a retry. A retry has the same keys, values, headers and timestamps, though it
//! may be cut into other batches. So a record counts as one that was sent before if it is just like a
//! record of the same client and partition that was never confirmed.

use std::collections::{HashMap, VecDeque};
use std::rc::Rc;

use highwater_engine::ids::{HostId, TopicPartition};
use highwater_engine::log::ProducerStamp;

use super::ProducedBatch;

/// As many as an idempotent producer may have in flight.
const STAMPED_BATCHES_KEPT: usize = 5;

#[derive(Default)]
pub(crate) struct Attempts(HashMap<(HostId, TopicPartition), Sends>);

/// What one client has sent to one partition.
#[derive(Default)]
struct Sends {
    /// The serials of the records whose last attempt failed, by fingerprint, oldest first.
    unconfirmed: HashMap<u64, VecDeque<u32>>,
    /// Each producer id's latest batches. A client may send one again although it was confirmed, if
    /// it gave up just as the answer came, and the leader then takes it for the same batch.
    stamped: HashMap<i64, VecDeque<(ProducerStamp, Rc<Attempt>)>>,
}

/// One sending of one batch.
pub(crate) struct Attempt {
    client: HostId,
    partition: TopicPartition,
    fingerprints: Vec<u64>,
    serials: Vec<u32>,
}

impl Attempts {
    /// Gives the batch's records their ids. New records take serials from `next_serial` on.
    pub(crate) fn begin(
        &mut self,
        client: HostId,
        partition: &TopicPartition,
        produced: &mut ProducedBatch,
        next_serial: &mut u32,
    ) -> Rc<Attempt> {
        let Sends { unconfirmed, stamped } = self.0.entry((client, partition.clone())).or_default();
        let (fingerprints, stamp) =
            (std::mem::take(&mut produced.fingerprints), produced.batch.stamp);
        let mut recent = stamp.map(|stamp| stamped.entry(stamp.producer_id).or_default());
        let mut same_batch = recent.iter().flat_map(|it| it.iter());
        let same_batch = same_batch
            .find(|(its, before)| Some(*its) == stamp && before.fingerprints == fingerprints);
        let same_batch = same_batch.map(|(_, before)| before.clone());
        let mut serials = Vec::with_capacity(fingerprints.len());
        for (index, record) in produced.batch.records.iter_mut().enumerate() {
            let failed = take_oldest(unconfirmed, fingerprints[index]);
            let known = same_batch.as_ref().map(|before| before.serials[index]).or(failed);
            record.id.serial = known.unwrap_or(*next_serial);
            *next_serial += u32::from(known.is_none());
            serials.push(record.id.serial);
        }
        let attempt =
            Rc::new(Attempt { client, partition: partition.clone(), fingerprints, serials });
        if let Some((recent, stamp)) = recent.as_mut().zip(stamp).filter(|_| same_batch.is_none()) {
            recent.truncate(STAMPED_BATCHES_KEPT - 1);
            recent.push_front((stamp, attempt.clone()));
        }
        attempt
    }

    /// The client was given an error or no answer, and may send these records again.
    pub(crate) fn fail(&mut self, attempt: &Attempt) {
        let sends = self.0.entry((attempt.client, attempt.partition.clone())).or_default();
        for (&fingerprint, &serial) in attempt.fingerprints.iter().zip(&attempt.serials) {
            let alike = sends.unconfirmed.entry(fingerprint).or_default();
            if let Err(place) = alike.binary_search(&serial) {
                alike.insert(place, serial);
            }
        }
    }
}

fn take_oldest(unconfirmed: &mut HashMap<u64, VecDeque<u32>>, fingerprint: u64) -> Option<u32> {
    let alike = unconfirmed.get_mut(&fingerprint)?;
    let serial = alike.pop_front();
    if alike.is_empty() {
        unconfirmed.remove(&fingerprint);
    }
    serial
}
