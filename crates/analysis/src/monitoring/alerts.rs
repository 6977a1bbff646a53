//! The alerts as they stand at a moment, and when they fired.

use highwater_engine::time::Millis;
use highwater_session::Session;
use highwater_session::monitoring::{Episode, Test, rule};
use highwater_syntax::{Alert, AlertState, Keyword};
use highwater_wording::duration;

#[derive(Clone, Debug, PartialEq)]
pub struct AlertStatus {
    pub alert: Alert,
    pub state: AlertState,
    /// Those for which it has got that far. Empty for an alert about the whole cluster.
    pub processes: Vec<String>,
    /// How long a pending alert has yet to wait.
    pub left: Millis,
}

/// A stretch of time in which an alert fired, for one process or another.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Firing {
    pub alert: Alert,
    pub from: Millis,
    /// None while it goes on.
    pub until: Option<Millis>,
}

/// One for each alert.
pub fn alert_statuses(session: &Session) -> Vec<AlertStatus> {
    let alerts = &session.monitoring().alerts;
    let status = |&alert: &Alert| {
        let state = alerts.state(alert);
        let active = alerts.active().filter(|it| it.alert == alert && it.state() == state);
        let name = |it: &Episode| Some(session.world().host(it.host?).name.to_string());
        let fires_at = active.clone().map(|it| it.since + rule(alert).wait).min();
        let left = fires_at.unwrap_or(0).saturating_sub(session.now());
        AlertStatus { alert, state, processes: active.filter_map(name).collect(), left }
    };
    Alert::ALL.iter().map(status).collect()
}

/// In order of alert, and then of time.
pub fn firings(session: &Session) -> Vec<Firing> {
    let fired =
        |it: &Episode| Some(Firing { alert: it.alert, from: it.fired_at?, until: it.resolved_at });
    let mut firings: Vec<_> = session.monitoring().alerts.episodes().filter_map(fired).collect();
    firings.sort_by_key(|it| (it.alert, it.from));
    firings.dedup_by(|next, last| {
        let overlaps = next.alert == last.alert && last.until.is_none_or(|end| next.from <= end);
        if overlaps {
            last.until = last.until.zip(next.until).map(|(one, other)| one.max(other));
        }
        overlaps
    });
    firings
}

/// When it fires, in words.
pub fn condition(alert: Alert) -> String {
    let (test, wait) = (rule(alert).test, duration(rule(alert).wait));
    let name = test.metric().map_or("", |metric| metric.name());
    match test {
        Test::Above(_, limit) => t!("{name} is above {limit} on any process, for {wait}."),
        Test::SumIsNot(_, wanted) => {
            t!("{name} does not add up to {wanted} over those that answer, for {wait}.")
        }
        Test::Rose(_, within) => t!("{name} has risen within the last {}.", duration(within)),
        Test::Silent => t!("A broker or controller reports no metrics, for {wait}."),
    }
}
