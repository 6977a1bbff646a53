//! The Logs view: what does each replica hold?
//!
//! Records flow from the producers on the left, through a stack of brokers, to the consumers on the
//! right. Each partition in view is a column, and all that is drawn in it shares one axis of offsets.

mod broker;
mod consumer;
mod flights;
mod ghosts;
mod group;
mod heading;
mod health;
mod keys;
mod legend;
mod producer;
mod quorum;
mod record;
mod replica;
mod roster;
mod shown;
mod track;
mod transaction;
mod watermarks;
mod wires;
mod work;

pub(super) use legend::marks;

use std::rc::Rc;

use highwater_analysis::view::{Column, Group};
use highwater_syntax::{Detail, View};
use yew::prelude::*;

use super::ViewProps;
use super::parts::strain::disclaimer;
use super::parts::{ViewFrame, flag};
use crate::hooks::{use_options, use_selector, use_size, use_store, use_style};
use crate::store::Panel;
use crate::store::views::logs::{is_stacked, racks_matter};
use crate::store::views::{Links, is_network_slow};
use broker::BrokerCard;
use consumer::Consumers;
use flights::Flights;
use ghosts::GhostRow;
use group::GroupLane;
use heading::Headings;
use health::HealthSquares;
use keys::KeyBar;
use producer::ProducerPill;
use quorum::Controllers;
use roster::Roster;
use shown::Shown;
use track::slot_count;
use watermarks::Watermarks;
use wires::Wires;

#[component]
pub fn LogsView(&ViewProps { of_compared_run }: &ViewProps) -> Html {
    let (store, options) = (use_store(), use_options());
    let (stage, motion, _picks) = use_selector(move |store| {
        (store.stage_of(of_compared_run).clone(), store.motion(), store.logs.picks.clone())
    });
    let cast = store.read(|store| store.cast(of_compared_run));
    let grid = use_style([
        ("--columns", stage.columns.len().max(1).to_string()),
        ("--offsets", stage.columns.first().map_or(1, |it| slot_count(&it.axis)).to_string()),
        ("--brokers", cast.brokers.len().to_string()),
    ]);

    let columns: Rc<[Column]> = stage.columns.as_slice().into();
    let has_lane = |group: &Group| store.read(|store| store.has_lane(&stage, group));
    let groups: Vec<_> = cast.groups.iter().map(|it| (it.clone(), has_lane(it))).collect();
    let (is_slow, shows_racks) = (is_network_slow(&stage), racks_matter(&stage));
    let partitions = stage.topic.as_ref().map_or(0, |topic| topic.partitions);
    let size = use_size(grid.clone());
    let is_stacked = size.width > 0.0 && is_stacked(size.width / size.em.max(1.0), partitions);
    let shown = use_selector(Shown::of);
    let has_controllers =
        stage.details.shows(Detail::Controllers, options.has_panel(Panel::Controllers));
    let is_wordy = cast.producers.iter().filter(|it| it.transaction.is_some()).count() > 1;
    html! {
        <ViewFrame view={View::Logs} label={t!("Partitions")} {of_compared_run}>
            <ContextProvider<Shown> context={shown}>
                <div ref={grid} class="logs-grid" data-tight={flag(partitions > 2)} data-stacked={flag(is_stacked)}
                    data-several={flag(columns.len() > 1)} data-marked={flag(shown.replication)}>
                    <div class="logs-bar">
                        <HealthSquares stage={stage.clone()} />
                        if let Some(topic) = &stage.topic {
                            <KeyBar topic={topic.clone()} keys={stage.keys.clone()} />
                        }
                    </div>
                    <Headings stage={stage.clone()} />
                    if !cast.producers.is_empty() {
                        <div class="logs-client-column" data-side="producers" data-wordy={flag(is_wordy)}>
                            for it in &cast.producers {
                                <ProducerPill key={&*it.process.name} producer={it.clone()} {is_slow} {motion}
                                    columns={columns.clone()} links={Links::of(&stage, &it.process)} />
                            }
                        </div>
                    }
                    <div class="logs-brokers">
                        for it in &cast.brokers {
                            <BrokerCard key={&*it.process.name} broker={it.clone()} shows_rack={shows_racks}
                                columns={columns.clone()} links={Links::of(&stage, &it.process)} />
                        }
                        if stage.ghosts.iter().any(Option::is_some) {
                            <GhostRow columns={columns.clone()} ghosts={stage.ghosts.clone()} />
                        }
                    </div>
                    // Keyed, so that it measures its room again as soon as the clients have moved.
                    <Watermarks key={is_stacked.to_string()} columns={columns.clone()} />
                    <div class="logs-lanes">
                        for (group, _) in groups.iter().filter(|(_, has_lane)| *has_lane) {
                            <GroupLane key={group.id.as_deref().unwrap_or_default()} group={group.clone()}
                                columns={columns.clone()} />
                        }
                    </div>
                    if !groups.is_empty() { <Consumers stage={stage.clone()} groups={groups.clone()} /> }
                    <div class="logs-foot">
                        if has_controllers { <Controllers stage={stage.clone()} /> }
                        { disclaimer(&stage) }
                        for crowd in &cast.crowds { <Roster crowd={crowd.clone()} /> }
                    </div>
                    <Wires stage={stage.clone()} arrows={cast.arrows(&stage)} />
                    <Flights />
                </div>
            </ContextProvider<Shown>>
        </ViewFrame>
    }
}
