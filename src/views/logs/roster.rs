//! A crowd's members as chips. A chip puts its process on the stage, or takes it off.

use highwater_analysis::view::Kind;
use yew::prelude::*;

use crate::format::{self, process_name_in_sentence};
use crate::hooks::use_store;
use crate::store::views::logs::{Crowd, LogsAction};
use crate::views::parts::flag;

#[derive(Properties, PartialEq)]
pub struct RosterProps {
    pub crowd: Crowd,
}

#[component]
pub fn Roster(RosterProps { crowd: Crowd(members) }: &RosterProps) -> Html {
    let store = use_store();
    let title = match members.first().map(|(process, _)| process.kind) {
        Some(Kind::Broker) => t!("{0} brokers", members.len()),
        Some(Kind::Producer) => t!("{0} producers", members.len()),
        _ => t!("{0} consumers", members.len()),
    };
    let shown = members.iter().filter(|(_, is_shown)| *is_shown).count();
    let chips = members.iter().enumerate().map(|(index, (process, is_shown))| {
        let label = t!("Show {0}: {1}", process_name_in_sentence(process), format::life(process.life));
        let pick = LogsAction::Pick { name: process.name.clone(), is_shown: !is_shown };
        html! {
            <button key={&*process.name} type="button" class="logs-roster-chip" title={label.clone()}
                aria-label={label}
                aria-pressed={is_shown.to_string()} data-still={flag(process.life.is_still())}
                tabindex={(index > 0).then_some("-1")} onclick={store.callback(pick)}>
                { process.id.map_or(process.name.clone(), |id| id.to_string()) }
            </button>
        }
    });
    html! {
        <div class="logs-roster" role="group" aria-label={title.clone()} data-arrow-keys="">
            <b>{ title }</b>
            <span class="note">{ t!("{shown} on the stage. Pick any other.") }</span>
            { for chips }
        </div>
    }
}
