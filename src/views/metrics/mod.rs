//! The Metrics view: what would monitoring show?
//!
//! The alerts are on top, and under them a few graphs that all cover the timeline's stretch of time.

mod alerts;
mod graph;
mod key;
mod plot;

pub(super) use key::marks;

use std::rc::Rc;

use highwater_analysis::monitoring::{BOARDS, Board};
use highwater_engine::metrics::Metric;
use highwater_syntax::{Detail, View};
use highwater_wording::language::translate;
use web_sys::HtmlSelectElement;
use yew::prelude::*;

use super::ViewProps;
use super::parts::ViewFrame;
use crate::hooks::{use_selector, use_store};
use crate::store::{Action, Control};
use crate::widgets::{Choice, Segmented};
use alerts::{ActiveAlerts, Rules};
use graph::GraphCard;
use key::Key;

#[component]
pub fn MetricsView(&ViewProps { of_compared_run }: &ViewProps) -> Html {
    let store = use_store();
    let shows_alerts = use_selector(|store| store.stage().details.shows(Detail::Alerts, true));
    let version = use_selector(move |store| store.dashboard_version(of_compared_run));
    let dashboard = use_memo(version, |_| store.read(|store| store.dashboard(of_compared_run)));
    let axis = Rc::new(dashboard.axis.clone());
    html! {
        <ViewFrame view={View::Metrics} label={t!("Metrics")} {of_compared_run}>
            <div class="metrics-board">
                <div class="metrics-top">
                    <BoardSwitch chosen={dashboard.metrics.clone()} />
                    if shows_alerts { <ActiveAlerts alerts={dashboard.alerts.clone()} /> }
                </div>
                if dashboard.metrics.is_empty() {
                    <Rules alerts={dashboard.alerts.clone()} axis={axis.clone()} />
                } else if dashboard.graphs.is_empty() {
                    <p class="note">{ t!("No process in this run has these metrics. Add a producer or a consumer.") }</p>
                } else {
                    <div class="metrics-graphs" data-count={dashboard.graphs.len().to_string()}>
                        for graph in &dashboard.graphs {
                            <GraphCard key={graph.metric.name()} graph={Rc::new(graph.clone())} axis={axis.clone()} />
                        }
                    </div>
                }
                <Key {axis} />
            </div>
        </ViewFrame>
    }
}

#[derive(Properties, PartialEq)]
struct BoardSwitchProps {
    chosen: Vec<Metric>,
}

#[component]
fn BoardSwitch(BoardSwitchProps { chosen }: &BoardSwitchProps) -> Html {
    let store = use_store();
    let is_offered = use_selector(|store| {
        store.options.has_control(Control::Menus) && !store.talk.is_presenting()
    });
    let choice = |board: &Board| Choice {
        text: translate(board.title).into(),
        is_chosen: board.metrics == chosen,
        onclick: store.callback(Action::SetGraphs(board.metrics.into())),
        ..Choice::default()
    };
    let choices: Vec<_> = BOARDS.iter().map(choice).collect();
    let onchange = move |event: Event| {
        let index = event.target_unchecked_into::<HtmlSelectElement>().selected_index();
        if let Some(board) = BOARDS.get(index as usize) {
            store.dispatch(Action::SetGraphs(board.metrics.into()));
        }
    };
    // The styles show the row where it fits, and otherwise the list.
    html! {
        if is_offered {
            <Segmented label={t!("Graphs")} choices={choices.clone()} />
            <select aria-label={t!("Graphs")} {onchange}>
                for choice in &choices { <option selected={choice.is_chosen}>{ &choice.text }</option> }
                if !choices.iter().any(|choice| choice.is_chosen) {
                    <option selected=true disabled=true>{ t!("Graphs") }</option>
                }
            </select>
        }
    }
}
