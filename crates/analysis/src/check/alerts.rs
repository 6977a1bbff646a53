//! Which alerts a case sets off.

use highwater_engine::time::Millis;
use highwater_session::Session;
use highwater_session::monitoring::rule;
use highwater_syntax::{Alert, AlertState, Keyword};
use highwater_wording::duration;

use super::{Cell, Check, Finding, Grade, WATCHED_MS};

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
    /// Points out the cases that do harm and fire no alert, if there are any.
    pub fn silent_failures(&self) -> Option<String> {
        let silent: Vec<_> = self.rows().filter(|(_, it)| it.is_silent_failure()).collect();
        let (count, example) = (silent.len(), silent.first()?.0);
        let [what, how] = self.label(example);
        let example = if how.is_empty() { what } else { format!("{what}, {how}") };
        Some(t!(
            "In {count} {count|case|cases} something stays down or is lost, and no alert fires. The first is: {example}."
        ))
    }
}

pub(super) fn note() -> String {
    t!(
        "Alerts are timed from the fault. NodeDown waits {}, which is longer than a case keeps nodes away. It would follow a kill or a power loss, but no isolation.",
        duration(rule(Alert::NodeDown).wait)
    )
}
