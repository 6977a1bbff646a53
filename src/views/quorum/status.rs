//! Who is in charge, and those that have no say in it.

use std::rc::Rc;

use highwater_analysis::view::{Kind, Process, Stage};
use highwater_syntax::Detail;
use yew::prelude::*;

use crate::format::{number, process_name};
use crate::states::Tone;
use crate::store::{Selection, Subject};
use crate::views::parts::access::{
    Inspect, PowerButton, askable, inspect_label, selection_of, use_access,
};
use crate::views::parts::strain::faults_in_brief;
use crate::views::parts::tag::{note, unusual_life};

#[derive(Properties, PartialEq)]
pub struct StatusProps {
    pub stage: Rc<Stage>,
}

#[component]
pub fn Status(StatusProps { stage }: &StatusProps) -> Html {
    let access = use_access();
    let Some(consensus) = &stage.quorum.consensus else { return Html::default() };
    let (tone, headline) = match stage.quorum.active {
        Some(id) => (Tone::Good, t!("Controller {id} is active")),
        None => (Tone::Bad, t!("No active controller")),
    };
    let kind = if stage.quorum.dynamic { t!("dynamic quorum") } else { t!("static quorum") };
    // No record passes through a controller, so clients are drawn only for an author who asks.
    let is_asked_for = |(client, _): &&(Process, u64)| {
        let detail =
            if client.kind == Kind::Producer { Detail::Producers } else { Detail::Consumers };
        stage.details.shows(detail, false)
    };
    html! {
        <div class="quorum-status">
            <div class="view-tags">
                { askable(Subject::Quorum, html! { <b class="quorum-headline" data-tone={tone.name()}>{ headline }</b> }) }
                <Inspect selection={Selection::Quorum} class="quorum-count"
                    label={t!("Inspect the controllers")}>
                    { kind }
                </Inspect>
            </div>
            <div class="view-tags">
                for process in &consensus.observers {
                    <span key={&*process.name} class="quorum-bystander" data-controller={process.name.clone()}>
                        { name(process) }
                        { note(t!("not a voter")) }
                        { unusual_life(process).unwrap_or_default() }
                        { faults_in_brief(process) }
                        if access.kills_in_place { <PowerButton process={process.clone()} /> }
                    </span>
                }
                for (process, records) in consensus.clients.iter().filter(is_asked_for) {
                    <span key={&*process.name} class="quorum-bystander" data-node={process.name.clone()}>
                        { name(process) }
                        { match process.kind {
                            Kind::Producer => t!("{records} acknowledged"),
                            _ => t!("{records} received", records = number(records)),
                        } }
                        { unusual_life(process).unwrap_or_default() }
                    </span>
                }
            </div>
        </div>
    }
}

fn name(process: &Process) -> Html {
    html! {
        <Inspect selection={selection_of(process)} label={inspect_label(process)}>
            { process_name(process) }
        </Inspect>
    }
}
