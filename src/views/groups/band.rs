//! One topic's rows, between its producers and its readers.

use std::rc::Rc;

use highwater_analysis::view::group_board::{Labels, Row, TopicRows};
use highwater_analysis::view::{Process, Stage};
use highwater_syntax::Colouring;
use yew::prelude::*;

use super::processor::{Sink, TransactionFrame};
use super::row::PartitionRow;
use super::team::TeamBox;
use super::writer::WriterPill;
use crate::hooks::{use_language, use_size, use_store};
use crate::store::views::Links;
use crate::store::views::groups::{Band, GroupsAction, Shown};
use crate::store::{Action, Selection};
use crate::views::parts::access::{Inspect, inspect_label, selection_of, use_access};
use crate::views::parts::flag;
use crate::views::parts::tag::note;

/// A topic with more partitions than this has small squares without numbers.
const MOST_NUMBERED: usize = 24;
/// More clients than this are counted and not named.
const MOST_NAMED: usize = 6;

#[derive(Properties, PartialEq)]
pub struct TopicBandProps {
    pub band: Band,
    pub stage: Rc<Stage>,
    pub shown: Shown,
    pub label: usize,
    /// It measures the room for all of them.
    pub is_first: bool,
}

#[component]
pub fn TopicBand(props: &TopicBandProps) -> Html {
    use_language();
    let &TopicBandProps { ref band, ref stage, shown, label, is_first } = props;
    let Band { topic, processors, .. } = band;

    // Where records are out of view, their number has to be told.
    let counts = topic.labels == Labels::Keys
        && topic.rows.len() > 1
        && topic.rows.iter().any(|row| row.window.recent.start > 0);
    let load = |row: &Row| {
        let is_in_focus = stage.topic.as_ref().is_some_and(|it| it.name == topic.name);
        let load = stage.keys.loads.iter().find(|load| load.partition == row.index);
        load.copied().filter(|_| counts && is_in_focus)
    };
    let rows = html! {
        <>
            <Heading topic={topic.name.clone()} unread={topic.unread.clone()} drawn={drawn(topic)} />
            <div class="groups-rows" role="list">
                for row in &topic.rows {
                    <PartitionRow key={&*row.name} row={row.clone()} {shown} {label} shows_last_stable={band.shows_last_stable}
                        colours={row.lanes.iter().map(|it| band.colour_of(&it.reader)).collect::<Vec<_>>()}
                        is_labelled={topic.labels != Labels::None} load={load(row)} />
                }
            </div>
        </>
    };
    let mut sinks: Vec<_> = processors
        .iter()
        .filter_map(|it| Some((it, it.member.consumer.output.as_ref()?.sink?)))
        .collect();
    sinks.dedup_by_key(|(processor, _)| &processor.group);
    let followed =
        if let Colouring::Key(key) = &stage.keys.colouring { Some(key.clone()) } else { None };
    let others: Vec<_> = band.other_writers.iter().map(|it| &it.producer.process).collect();
    html! {
        <div class="groups-band">
            <div class="groups-writers">
                for it in band.writers.iter().filter(|it| !it.is_repeated) {
                    <WriterPill key={&*it.producer.process.name} writer={it.clone()} {shown}
                        links={Links::of(stage, &it.producer.process)} has_choice={topic.unread.len() > 1}
                        is_keyed={topic.labels == Labels::Keys} followed={followed.clone()} />
                }
                { crowd(&others, t!("{0} more", others.len())) }
            </div>
            <div class="groups-topic" role="group" aria-label={t!("Topic {0}", topic.name)}
                data-topic={topic.name.clone()}>
                <TransactionFrame processors={processors.clone()} {shown}>{ rows }</TransactionFrame>
                if is_first { <RowGauge /> }
            </div>
            <div class="groups-readers">
                for (processor, counts) in sinks {
                    <Sink group={processor.group.clone()} {counts}
                        processor={processor.member.consumer.process.name.clone()} />
                }
                for team in &band.teams {
                    <TeamBox team={team.clone()} colour={band.colour_of(&team.reader.name)} {shown} topic={topic.name.clone()}
                        links={team.reader.members.iter().map(|it| Links::of(stage, &it.consumer.process)).collect::<Vec<_>>()} />
                }
            </div>
        </div>
    }
}

fn drawn(topic: &TopicRows) -> Vec<usize> {
    topic.rows.iter().map(|row| row.index).collect()
}

/// The clients that there is no room to draw. Selecting one draws it.
pub fn crowd(processes: &[&Process], summary: String) -> Html {
    html! {
        if !processes.is_empty() {
            <div class="view-tags groups-crowd">
                { note(summary) }
                for process in processes.iter().filter(|_| processes.len() <= MOST_NAMED) {
                    <Inspect selection={selection_of(process)} label={inspect_label(process)}>
                        { &process.name }
                    </Inspect>
                }
            </div>
        }
    }
}

#[derive(Properties, PartialEq)]
struct HeadingProps {
    topic: String,
    unread: Vec<bool>,
    drawn: Vec<usize>,
}

/// The topic's name and, if some partitions have no row, a square for each.
#[component]
fn Heading(HeadingProps { topic, unread, drawn }: &HeadingProps) -> Html {
    use_language();
    let (store, count) = (use_store(), unread.len());
    let is_numbered = count <= MOST_NUMBERED;
    let square = |(partition, &is_unread): (usize, &bool)| {
        let label = match is_unread {
            true => t!("Show {topic}-{partition}, which some group leaves unread"),
            false => t!("Show {topic}-{partition}"),
        };
        html! {
            <button type="button" class="groups-square" title={label.clone()} aria-label={label}
                data-unread={flag(is_unread)} aria-pressed={drawn.contains(&partition).to_string()}
                tabindex={if drawn.first() == Some(&partition) { "0" } else { "-1" }}
                onclick={store.callback(Action::Show { topic: topic.clone(), partition })}>
                if is_numbered { { partition } }
            </button>
        }
    };
    let neglected = unread.iter().filter(|it| **it).count();
    html! {
        <>
            <div class="view-tags groups-heading">
                <Inspect selection={Selection::Topic(topic.clone())} label={t!("Inspect topic {0}", topic)}>
                    { t!("Topic {0}", topic) }
                </Inspect>
                { note(t!("{count} {count|partition|partitions}")) }
                if neglected > 0 && drawn.len() < count {
                    <span class="view-state" data-tone="warn">{ t!("{neglected} left unread") }</span>
                }
            </div>
            if drawn.len() < count {
                <div class="groups-squares" data-dense={flag(!is_numbered)} data-arrow-keys="">
                    { for unread.iter().enumerate().map(square) }
                </div>
            }
        </>
    }
}

/// As wide as a row, which it tells the store.
#[component]
fn RowGauge() -> Html {
    let (store, access, node) = (use_store(), use_access(), use_node_ref());
    let size = use_size(node.clone());
    // Two compared runs share one focus, and have the same room.
    let room = (size.width > 0.0 && !access.of_compared_run).then(|| size.width / size.em.max(1.0));
    use_effect_with(room, move |room| {
        room.iter().for_each(|room| store.dispatch(GroupsAction::Resize(*room)));
    });
    html! { <div ref={node} /> }
}
