//! The Quorum view: who is in charge, and who agrees?
//!
//! The voters sit in a ring, with what they ask of each other between them. Beside them are the
//! tallies of the latest election, and each node's copy of the metadata log.

mod answer;
mod election;
mod legend;
mod metadata_log;
mod ring;
mod status;
mod tally;
mod voter;
mod wires;

pub(super) use legend::marks;

use highwater_syntax::{Detail, View};
use yew::prelude::*;

use super::ViewProps;
use super::parts::{ViewFrame, flag};
use crate::hooks::use_selector;
use crate::store::views::quorum::{Seating, timeout_to_explain};
use election::{Between, Tallies};
use metadata_log::LogTable;
use ring::Ring;
use status::Status;
use voter::explain_timeout;

#[component]
pub fn QuorumView(&ViewProps { of_compared_run }: &ViewProps) -> Html {
    let stage = use_selector(move |store| store.stage_of(of_compared_run).clone());
    let Some(consensus) = &stage.quorum.consensus else { return Html::default() };
    let shows_log = stage.details.shows(Detail::MetadataLog, true);
    // Epochs are how Raft tells an old leader from a new one, so here they always matter.
    let shows_epochs = stage.details.shows(Detail::Epochs, true);
    html! {
        <ViewFrame view={View::Quorum} label={t!("Quorum")} {of_compared_run}>
            <div class="quorum-grid" data-log={flag(shows_log)}
                data-crowd={flag(Seating::is_crowd(consensus.voters.len()))}>
                <Status stage={stage.clone()} />
                <Ring stage={stage.clone()} {shows_epochs} />
                <p class="quorum-explanation">
                    { timeout_to_explain(consensus).map(explain_timeout).unwrap_or_default() }
                </p>
                if let Some(election) = &consensus.election {
                    <Tallies election={election.clone()} {shows_epochs} />
                } else {
                    <Between support={consensus.support.clone()} majority={consensus.majority} />
                }
                if shows_log {
                    <LogTable log={consensus.log.clone()} committed={stage.quorum.committed} {shows_epochs} />
                }
            </div>
        </ViewFrame>
    }
}
