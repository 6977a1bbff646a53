//! Two runs side by side, under a line that says where they first differ.

use highwater_analysis::compare::Divergence;
use yew::prelude::*;

use crate::format;
use crate::hooks::{use_focus_while_open, use_selector, use_store};
use crate::shell::Counters;
use crate::store::analysis::ComparisonSummary;
use crate::store::{Action, Playback, Store};
use crate::views::CurrentView;
use crate::widgets::{Button, Look, Refusal};

#[component]
pub fn ComparedRuns() -> Html {
    let (node, summary) = (use_node_ref(), use_selector(Store::comparison_summary));
    // Keep and Stop comparing take themselves away, and would drop the focus.
    use_focus_while_open(node.clone(), |_| ());
    html! {
        <div ref={node} class="compare">
            if let Some(summary) = summary {
                <DivergenceLine summary={summary.clone()} />
                <Refusal reason={summary.refusal} />
                <div class="compare-runs">
                    <ComparedRun name={t!("Your run")} is_changed=false is_behind=false />
                    <ComparedRun name={t!("With {0}", summary.setting)} is_changed=true
                        is_behind={summary.is_behind} />
                </div>
            }
        </div>
    }
}

#[derive(Properties, PartialEq)]
struct DivergenceLineProps {
    summary: ComparisonSummary,
}

#[component]
fn DivergenceLine(DivergenceLineProps { summary }: &DivergenceLineProps) -> Html {
    let store = use_store();
    let setting = &summary.setting;
    html! {
        <div class="compare-divergence">
            <p>
                if let Some(divergence) = &summary.divergence {
                    <Button look={Look::Link} onclick={store.callback(Playback::Seek(divergence.at))}>
                        { t!("First divergence, at {0}", format::clock(divergence.at)) }
                    </Button>
                    { " " }{ tell(divergence, setting) }
                } else {
                    { t!("Same script, seed and faults; clicks apply to both. No event differs so far.") }
                }
            </p>
            <div class="compare-buttons">
                <Button onclick={store.callback(Action::KeepCompared)}>{ t!("Keep {0}", setting) }</Button>
                <Button onclick={store.callback(Action::StopComparing)}>{ t!("Stop comparing") }</Button>
            </div>
        </div>
    }
}

fn tell(divergence: &Divergence, setting: &str) -> String {
    let event = &divergence.text;
    match (divergence.is_in_changed_run, divergence.later_by) {
        (true, None) => t!("Only with {0}: {1}", setting, event),
        (false, None) => t!("Only in your run: {event}"),
        (true, Some(_)) => t!("Sooner with {setting}: {event}"),
        (false, Some(_)) => t!("Sooner in your run: {event}"),
    }
}

#[derive(Properties, PartialEq)]
struct ComparedRunProps {
    name: AttrValue,
    is_changed: bool,
    is_behind: bool,
}

#[component]
fn ComparedRun(ComparedRunProps { name, is_changed, is_behind }: &ComparedRunProps) -> Html {
    html! {
        <section class="compare-run" data-side={if *is_changed { "changed" } else { "original" }}
            aria-label={name} aria-busy={is_behind.to_string()}>
            <header><h2>{ name }</h2><Counters of_compared_run={*is_changed} /></header>
            <CurrentView of_compared_run={*is_changed} />
        </section>
    }
}
