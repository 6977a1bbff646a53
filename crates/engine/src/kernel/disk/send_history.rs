//! What an application remembers of its sends, so that it can repeat each as it was.

use crate::actions::SendOrder;

/// How many changes of key, value or partition a resend can reach back over.
const MOST_RUNS: usize = 100;

/// Runs of sends that were alike, each with the serial of its first record, oldest first.
#[derive(Clone, Debug, Default, Hash)]
pub(crate) struct SendHistory(Vec<(u32, SendOrder)>);

impl SendHistory {
    pub(crate) fn remember(&mut self, serial: u32, send: SendOrder) {
        let send = SendOrder { count: 1, ..send };
        if self.0.last().is_none_or(|(_, last)| *last != send) {
            if self.0.len() == MOST_RUNS {
                self.0.remove(0);
            }
            self.0.push((serial, send));
        }
    }

    /// How many of the records before `next_serial` are still remembered.
    pub(crate) fn reach(&self, next_serial: u32) -> u32 {
        self.0.first().map_or(0, |(first, _)| next_serial - first)
    }

    /// The send that made the record with this serial.
    pub(crate) fn of(&self, serial: u32) -> SendOrder {
        let run = self.0.iter().rfind(|(first, _)| *first <= serial);
        run.map(|(_, send)| send.clone()).unwrap_or_default()
    }
}
