//! Follows the waits that brokers put on clients. A client with `acks=0` never hears of them.

use super::{AuditContext, Auditor};
use crate::ids::{Cause, HostId};
use crate::notes::Throttle;

impl Auditor {
    pub(super) fn on_throttled(&mut self, ctx: &AuditContext, throttle: Throttle, note: Cause) {
        let client = self.ledger.clients.get_or_default(throttle.client);
        let length = throttle.wait.until - throttle.wait.since;
        client.longest_throttle = client.longest_throttle.max(length);
        if ctx.hosts[throttle.client.index()].has_process() {
            client.throttles.insert((throttle.broker, throttle.quota.key), (throttle, note));
        }
    }

    /// A throttle is on a connection, so the client's next process starts without any.
    pub(super) fn forget_throttles(&mut self, host: HostId) {
        if let Some(client) = self.ledger.clients.get_mut(&host) {
            client.throttles.clear();
        }
    }
}
