//! Every partition as one square, for when there are more than the columns can show.

use std::rc::Rc;

use highwater_analysis::view::{self, Health, Stage, TopicHealth};
use yew::prelude::*;

use crate::hooks::use_store;
use crate::states;
use crate::store::Action;
use crate::views::parts::access::use_access;
use crate::views::parts::flag;

/// A topic with more partitions than this has small squares without numbers.
const MOST_NUMBERED: usize = 24;

#[derive(Properties, PartialEq)]
pub struct HealthSquaresProps {
    pub stage: Rc<Stage>,
}

#[component]
pub fn HealthSquares(HealthSquaresProps { stage }: &HealthSquaresProps) -> Html {
    let (store, access) = (use_store(), use_access());
    let filled = |topic: &TopicHealth| {
        store.read(|store| {
            view::filled_partitions(
                store.timeline_of(access.of_compared_run).session(),
                &topic.name,
            )
        })
    };
    let is_in_view =
        |topic: &TopicHealth| stage.topic.as_ref().is_some_and(|it| it.name == topic.name);
    // An internal topic is opened from the inspector, and is listed only while it is open.
    let listed = || stage.topics.iter().filter(|topic| !topic.internal || is_in_view(topic));
    let shown = |topic| -> Vec<usize> {
        stage.columns.iter().filter(|_| is_in_view(topic)).map(|column| column.index).collect()
    };
    html! {
        if listed().map(|topic| topic.partitions.len()).sum::<usize>() > stage.columns.len() {
            <div class="logs-health">
                for topic in listed() {
                    <TopicSquares key={&*topic.name} topic={topic.clone()} shown={shown(topic)}
                        filled={filled(topic)} />
                }
            </div>
        }
    }
}

#[derive(Properties, PartialEq)]
struct TopicSquaresProps {
    topic: TopicHealth,
    shown: Vec<usize>,
    filled: Vec<bool>,
}

#[component]
fn TopicSquares(TopicSquaresProps { topic, shown, filled }: &TopicSquaresProps) -> Html {
    let name = AttrValue::from(topic.name.clone());
    let is_numbered = topic.partitions.len() <= MOST_NUMBERED;
    let tab_stop = shown.first().copied().unwrap_or(0);
    html! {
        <div class="logs-health-topic" role="group" aria-label={&name} data-dense={flag(!is_numbered)}
            data-arrow-keys="">
            <b>{ &name }</b>
            for (index, &health) in topic.partitions.iter().enumerate() {
                <Square topic={&name} {index} {health} {is_numbered} is_shown={shown.contains(&index)}
                    is_filled={filled.get(index) == Some(&true)} is_tab_stop={index == tab_stop} />
            }
        </div>
    }
}

#[derive(Properties, PartialEq)]
struct SquareProps {
    topic: AttrValue,
    index: usize,
    health: Health,
    is_numbered: bool,
    is_shown: bool,
    is_filled: bool,
    is_tab_stop: bool,
}

#[component]
fn Square(props: &SquareProps) -> Html {
    let store = use_store();
    let SquareProps { topic, index, health, .. } = props;
    let (tone, words) = states::health(*health);
    let label = t!("Show {0}-{1}: {2}", topic, index, words);
    let contents = if props.is_filled { t!("holds records") } else { t!("holds no records") };
    let title = format!("{label} · {contents}");
    html! {
        <button type="button" class="logs-health-square" data-tone={tone.name()} {title}
            aria-label={label} data-filled={flag(props.is_filled)}
            data-offline={flag(*health == Health::Offline)} aria-pressed={props.is_shown.to_string()}
            tabindex={(!props.is_tab_stop).then_some("-1")}
            onclick={store.callback(Action::Show { topic: topic.to_string(), partition: *index })}>
            if props.is_numbered { { index } }
        </button>
    }
}
