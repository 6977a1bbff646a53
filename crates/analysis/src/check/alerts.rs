//! Which alerts a case sets off.

use highwater_engine::time::Millis;
use highwater_session::Session;
use highwater_session::monitoring::rule;
use highwater_syntax::{Alert, AlertState, Keyword};
use highwater_wording::duration;

use super::{Cell, Check, Finding, Grade, Service, WATCHED_MS};

/// Whether an alert is about to fire, so that a case should be watched for a little longer.
pub(super) fn is_any_about_to_fire(session: &Session) -> bool {
    let is_quick = |alert: &&Alert| rule(**alert).wait < WATCHED_MS;
    let mut quick = Alert::ALL.iter().filter(is_quick);
    quick.any(|&alert| session.monitoring().alerts.state(alert) == AlertState::Pending)
}

/// Each alert once, with how long after the fault it fired. One that was due before does not count.
pub(super) fn fired_after(session: &Session, fault_at: Millis) -> Vec<(Alert, Millis)> {
    let first_firing = |&alert: &Alert| {
        let episodes = session.monitoring().alerts.episodes();
        let new = episodes.filter(|it| it.alert == alert && it.since > fault_at);
        Some((alert, new.filter_map(|it| it.fired_at).min()? - fault_at))
    };
    let mut fired: Vec<_> = Alert::ALL.iter().filter_map(first_firing).collect();
    fired.sort_by_key(|(_, after)| *after);
    fired
}

impl Finding {
    /// Whether something stays down or is lost, and no alert fires.
    pub fn is_silent_failure(&self) -> bool {
        let has_no_controller = self.outage(Service::Controller).down > 0;
        self.was_tried() && self.alerts.is_empty() && (has_no_controller || !self.survives())
    }

    /// Of all the alerts, only an unclean election's means that records may be gone.
    fn has_untold_loss(&self) -> bool {
        let warns = self.alerts.iter().any(|(alert, _)| *alert == Alert::UncleanLeaderElection);
        self.lost > 0 && !self.alerts.is_empty() && !warns
    }

    pub(super) fn alerts_cell(&self) -> Cell {
        let tell = |&(alert, after): &(Alert, Millis)| {
            t!("{} after {}", alert.word(), duration(after.next_multiple_of(1_000)))
        };
        let mut told = self.alerts.iter().map(tell);
        let (grade, value) = match told.next() {
            _ if !self.was_tried() => (Grade::Interrupted, t!("Not tried")),
            Some(first) => (Grade::Alerted, first),
            None if self.is_silent_failure() => (Grade::Broken, t!("None, though it fails")),
            None => (Grade::Fine, t!("None")),
        };
        Cell { grade, value, detail: told.collect::<Vec<_>>().join(", "), reason: None }
    }
}

impl Check {
    /// Points out the harm that no alert tells of.
    pub fn blind_spots(&self) -> Vec<String> {
        let tally = |is_such: fn(&Finding) -> bool| {
            let cases: Vec<_> = self.rows().filter(|(_, finding)| is_such(finding)).collect();
            let [what, how] = self.label(cases.first()?.0);
            Some((cases.len(), if how.is_empty() { what } else { format!("{what}, {how}") }))
        };
        let silent = tally(Finding::is_silent_failure).map(|(count, example)| {
            t!("In {count} {count|case|cases} something stays down or is lost, and no alert fires. The first is: {example}.")
        });
        let untold = tally(Finding::has_untold_loss).map(|(count, example)| {
            t!("In {count} {count|case|cases} acknowledged records are lost, and the alerts tell only of the outage. The first is: {example}.")
        });
        silent.into_iter().chain(untold).collect()
    }
}

pub(super) fn note() -> String {
    t!(
        "Alerts are timed from the fault. NodeDown waits {}, which is longer than a case keeps nodes away. It would follow a kill or a power loss, but no isolation.",
        duration(rule(Alert::NodeDown).wait)
    )
}
