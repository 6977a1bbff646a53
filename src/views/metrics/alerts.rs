//! The alerts that are pending or firing, and the list of all their rules.

use std::rc::Rc;

use highwater_analysis::monitoring::{AlertStatus, condition};
use highwater_session::monitoring::rule;
use highwater_syntax::{Alert, AlertState, Keyword};
use yew::prelude::*;

use super::plot::{Backdrop, Veil};
use crate::format;
use crate::hooks::{use_language, use_size};
use crate::states::Tone;
use crate::store::Subject;
use crate::store::views::metrics::Axis;
use crate::views::parts::access::askable;
use crate::views::parts::tag::{arc, breakable_at_capitals, icon_tag, note};
use crate::widgets::Icon;

/// Beyond this many, an alert only counts its processes.
const MOST_NAMED: usize = 3;

#[derive(Properties, PartialEq)]
pub struct ActiveAlertsProps {
    pub alerts: Vec<AlertStatus>,
}

#[component]
pub fn ActiveAlerts(ActiveAlertsProps { alerts }: &ActiveAlertsProps) -> Html {
    use_language();
    let in_state = |state| alerts.iter().filter(move |status| status.state == state);
    html! {
        <ul class="metrics-alerts" aria-label={t!("Alerts")}>
            if in_state(AlertState::Firing).next().is_none() {
                <li>{ icon_tag(Tone::Good, Icon::DONE, t!("No alert is firing")) }</li>
            }
            for status in in_state(AlertState::Firing).chain(in_state(AlertState::Pending)) {
                <li key={status.alert.word()} data-alert={status.alert.word()} data-state={status.state.word()}
                    title={condition(status.alert)}>
                    { state_tag(status, &format!("{} {}", status.alert.word(), processes(status))) }
                </li>
            }
        </ul>
    }
}

#[derive(Properties, PartialEq)]
pub struct RulesProps {
    pub alerts: Vec<AlertStatus>,
    pub axis: Rc<Axis>,
}

#[component]
pub fn Rules(RulesProps { alerts, axis }: &RulesProps) -> Html {
    use_language();
    html! {
        <ul class="metrics-rules" aria-label={t!("Alert rules")}>
            for status in alerts {
                <li data-rule={status.alert.word()} data-state={status.state.word()}>
                    <b>{ breakable_at_capitals(status.alert.word()) }</b>
                    <p class="note">{ condition(status.alert) }</p>
                    <div>{ state_tag(status, &processes(status)) }</div>
                    <Lane alert={status.alert} axis={axis.clone()} />
                </li>
            }
        </ul>
    }
}

#[derive(Properties, PartialEq)]
struct LaneProps {
    alert: Alert,
    axis: Rc<Axis>,
}

/// When one alert fired.
#[component]
fn Lane(LaneProps { alert, axis }: &LaneProps) -> Html {
    let node = use_node_ref();
    let size = use_size(node.clone());
    html! {
        <div ref={node} class="metrics-plot" aria-hidden="true">
            <svg><Backdrop alert={*alert} axis={axis.clone()} {size} /><Veil axis={axis.clone()} {size} /></svg>
        </div>
    }
}

fn processes(status: &AlertStatus) -> String {
    match status.processes.len() {
        0 => String::new(),
        1..=MOST_NAMED => t!("on {}", status.processes.join(", ")),
        count => t!("on {count} processes"),
    }
}

/// `what` is firing, or soon will. A press asks why.
fn state_tag(status: &AlertStatus, what: &str) -> Html {
    let words =
        |state: String| if what.is_empty() { state } else { format!("{state} · {}", what.trim()) };
    let tag = match status.state {
        AlertState::Inactive => return note(t!("Not firing")),
        AlertState::Firing => icon_tag(Tone::Bad, Icon::BELL, words(t!("Firing"))),
        AlertState::Pending => html! {
            <span class="view-countdown">
                { arc(status.left, rule(status.alert).wait) }
                { words(t!("Fires in {}", format::clock_in_seconds(status.left + 999))) }
            </span>
        },
    };
    askable(Subject::Alert(status.alert), tag)
}
