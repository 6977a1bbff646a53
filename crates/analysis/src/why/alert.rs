//! Why an alert is pending or firing: its rule, and then why the metric is as it is.

use highwater_session::Session;
use highwater_session::monitoring::{Test, rule};
use highwater_syntax::{Alert, Keyword};
use highwater_wording::phrases::rough_duration;

use super::{Evidence, metric, waiting};
use crate::monitoring::condition;

pub(super) fn title(alert: Alert) -> String {
    t!("What set off the alert {}?", alert.word())
}

pub(super) fn gather(session: &Session, alert: Alert, evidence: &mut Evidence) {
    evidence.remarks.push(t!("Its rule: {}", condition(alert)));
    let episodes = session.monitoring().alerts.active().filter(|it| it.alert == alert);
    let Some(oldest) = episodes.min_by_key(|episode| episode.since) else { return };
    evidence
        .remarks
        .push(t!("The condition has held for {}.", rough_duration(session.now() - oldest.since)));
    match (oldest.host.map(|id| session.world().host(id)), rule(alert).test) {
        (None, _) => waiting::of_quorum(session, evidence),
        (Some(host), Test::Silent) => waiting::of_host(session, host, evidence),
        (Some(host), Test::Above(of, _) | Test::SumIsNot(of, _) | Test::Rose(of, _)) => {
            metric::gather(session, host, of, evidence)
        }
    }
}
