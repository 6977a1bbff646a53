//! The Groups view: who reads what, and how far?
//!
//! Each topic is a band, with its producers on the left and its readers on the right. A partition
//! is a row of records, and under it each reader has a lane that shows what it has made of them.

mod band;
mod lane;
mod legend;
mod member;
mod processor;
mod row;
mod strip;
mod team;
mod tile;
mod wires;
mod work;
mod writer;

pub(super) use legend::marks;

use highwater_analysis::view::group_board::Labels;
use highwater_syntax::View;
use yew::prelude::*;

use super::ViewProps;
use super::parts::access::Inspect;
use super::parts::tag::note;
use super::parts::{ViewFrame, flag};
use crate::hooks::{use_language, use_selector, use_store, use_style};
use crate::store::Action;
use crate::store::views::groups::Cast;
use band::TopicBand;
use legend::Legend;
use wires::Wires;

#[component]
pub fn GroupsView(&ViewProps { of_compared_run }: &ViewProps) -> Html {
    use_language();
    let store = use_store();
    let (stage, fit, _selection) = use_selector(move |store| {
        (store.stage_of(of_compared_run).clone(), store.groups.fit, store.ui.side.clone())
    });
    let cast = store.read(|store| store.groups_cast(of_compared_run));
    let board = use_style([("--zoom", format!("{:.2}", fit.zoom))]);
    let has_writers = cast.bands.iter().any(|band| !band.writers.is_empty());
    let is_wordy = cast.bands.iter().any(|band| {
        band.topic.labels == Labels::Keys
            || band
                .writers
                .iter()
                .any(|it| it.producer.transaction.is_some() || it.producer.process.is_outside)
    });
    let members: usize = cast.teams().map(|team| team.reader.members.len()).sum();
    let show = |topic: &String| {
        let onclick = store.callback(Action::Show { topic: topic.clone(), partition: 0 });
        html! {
            <button type="button" class="view-name" data-topic={topic.clone()} {onclick}
                aria-label={t!("Show topic {0}", topic)}>{ topic }</button>
        }
    };
    html! {
        <ViewFrame view={View::Groups} label={t!("Groups")} {of_compared_run}>
            <div ref={board} class="groups-board" data-writers={flag(has_writers)} data-wordy={flag(is_wordy)}
                data-readers={flag(members > 0)}>
                for (place, band) in cast.bands.iter().enumerate() {
                    <TopicBand key={&*band.topic.name} band={band.clone()} stage={stage.clone()}
                        shown={cast.shown} label={fit.label} is_first={place == 0} />
                }
                if cast.bands.is_empty() { <p class="groups-empty">{ t!("There is no topic yet.") }</p> }
                <div class="groups-foot">
                    <Legend symbols={cast.legend()} />
                    if !cast.other_topics.is_empty() {
                        <div class="view-tags">{ note(t!("Other topics:")) }{ for cast.other_topics.iter().map(show) }</div>
                    }
                    { other_readers(&cast) }
                </div>
                <Wires stage={stage.clone()} wires={cast.wires(&stage)} />
            </div>
        </ViewFrame>
    }
}

/// Selecting one of them gives it a lane.
fn other_readers(cast: &Cast) -> Html {
    html! {
        if !cast.other_readers.is_empty() {
            <div class="view-tags">
                { note(t!("Other readers:")) }
                for reader in &cast.other_readers {
                    <span data-group={reader.name.clone()}>
                        <Inspect selection={team::selection(reader)} label={t!("Inspect {0}", reader.name)}>
                            { &reader.name }
                        </Inspect>
                    </span>
                }
            </div>
        }
    }
}
