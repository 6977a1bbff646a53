//! The consumers, gathered by group, and their lag.

use std::rc::Rc;

use highwater_analysis::view::{Column, Consumer, FollowerRead, Group, Kind, Process, Stage};
use yew::prelude::*;

use super::group::GroupFacts;
use super::shown::use_shown;
use super::transaction::{sink, transaction};
use crate::format;
use crate::format::{group_name, id_list};
use crate::glossary::Term;
use crate::hooks::use_language;
use crate::states::Tone;
use crate::store::Subject;
use crate::store::views::Links;
use crate::views::parts::access::askable;
use crate::views::parts::flag;
use crate::views::parts::pill::Pill;
use crate::views::parts::tag::{note, tag};

/// More partitions than this are counted instead of listed.
const MOST_LISTED: usize = 6;

#[derive(Properties, PartialEq)]
pub struct ConsumersProps {
    pub stage: Rc<Stage>,
    /// Each with whether it has a lane, which then holds its facts.
    pub groups: Vec<(Group, bool)>,
}

#[component]
pub fn Consumers(ConsumersProps { stage, groups }: &ConsumersProps) -> Html {
    use_language();
    let shows_epochs = use_shown().epochs;
    // It counts from the committed offset, which only a lane shows.
    let has_lanes = groups.iter().any(|(_, has_lane)| *has_lane);
    let lag = stage.counters.lag.filter(|_| has_lanes).map(lag).unwrap_or_default();
    let facts = |group: &Group, has_lane: bool| {
        html! {
            if !has_lane && group.id.is_some() {
                <div class="view-tags logs-client-facts" data-group={group.id.clone()}>
                    <GroupFacts group={group.clone()} is_brief=true />
                </div>
            }
        }
    };
    if let [(group, has_lane)] = groups.as_slice()
        && let [consumer] = group.consumers.as_slice()
    {
        let Process { kind, name, .. } = &consumer.process;
        let title = if *kind == Kind::Processor { t!("Processor") } else { t!("Consumer") };
        let lines = [vec![name.clone()], lines(stage, consumer)].concat();
        let footer = html! { <>{ facts(group, *has_lane) }{ lag }</> };
        return column(pill(stage, consumer, title, lines, footer, shows_epochs));
    }
    let member = |it: &Consumer| {
        pill(stage, it, it.process.name.clone(), lines(stage, it), html! {}, shows_epochs)
    };
    column(html! {
        <>
            for (group, has_lane) in groups {
                <div key={group.id.as_deref().unwrap_or_default()} class="logs-client-group"
                    data-boxed={flag(group.id.is_some())}>
                    if group.id.is_some() { <b class="logs-client-caption">{ group_name(group) }</b> }
                    { for group.consumers.iter().map(member) }
                    { facts(group, *has_lane) }
                </div>
            }
            { lag }
        </>
    })
}

fn column(content: Html) -> Html {
    html! { <div class="logs-client-column" data-side="consumers">{ content }</div> }
}

fn lag(records: u64) -> Html {
    html! {
        <dl class="logs-client-lag" data-counter="lag"
            title={t!("Records between the groups' committed offsets and the high watermark.")}>
            <dt><Term text={t!("lag")} /></dt><dd>{ format::number(records) }</dd>
        </dl>
    }
}

/// What it owns, where that is in question, and where it is in the one partition in view.
fn lines(stage: &Stage, consumer: &Consumer) -> Vec<String> {
    let has_choice = stage.topic.as_ref().is_some_and(|topic| topic.partitions > 1);
    let is_in_question = has_choice || consumer.owned.len() != consumer.assigned;
    let mut lines = Vec::from_iter(assignment(consumer).filter(|_| is_in_question));
    if let [Some(offset)] = consumer.positions.as_slice() {
        lines.push(t!("next offset {offset}", offset = format::number(offset)));
    }
    lines
}

fn pill(
    stage: &Stage,
    consumer: &Consumer,
    title: String,
    lines: Vec<String>,
    footer: Html,
    shows_epochs: bool,
) -> Html {
    let (process, name) = (&consumer.process, &consumer.process.name);
    let about = |content| askable(Subject::Process(name.clone()), content);
    let standing = match consumer.assigned {
        _ if process.life.is_down() => None,
        _ if consumer.is_joining => Some(tag(Tone::Warn, t!("Joining"))),
        0 => Some(tag(Tone::Plain, t!("Idle: no partitions"))),
        _ => None,
    };
    let sources = stage
        .columns
        .iter()
        .enumerate()
        .filter_map(|(index, it)| source(consumer, index, it, stage.columns.len() > 1));
    let is_held_back = consumer.held_back.contains(&true);
    html! {
        <Pill key={&**name} process={process.clone()} links={Links::of(stage, process)} {title} {lines}
            {footer}>
            { standing.map(about).unwrap_or_default() }
            if let Some(count) = consumer.fetched { { note(t!("{} fetched", format::number(count))) } }
            if let Some(rack) = &consumer.rack { { note(t!("rack {0}", rack)) } }
            { for sources.map(about) }
            if is_held_back { { about(tag(Tone::Warn, t!("Waits for a transaction"))) } }
            { for consumer.own_settings.iter().map(|setting| note(setting.to_string())) }
            if let Some(output) = &consumer.output { { note(t!("to {0}", output.topic)) } }
            if let Some(it) = &consumer.transaction { { transaction(name, it, shows_epochs) } }
            if let Some(it) = consumer.output.as_ref().and_then(|it| it.sink) { { sink(name, it) } }
        </Pill>
    }
}

fn assignment(consumer: &Consumer) -> Option<String> {
    Some(match consumer.assigned {
        0 => return None,
        count if count > MOST_LISTED || count > consumer.owned.len().max(1) => {
            t!("{0} partitions", count)
        }
        _ if consumer.owned.is_empty() => t!("in another topic"),
        1 => t!("partition {0}", consumer.owned[0]),
        _ => t!("partitions {0}", id_list(&consumer.owned)),
    })
}

/// Which replica it reads. Only with a `client.rack` is that ever in question.
fn source(consumer: &Consumer, index: usize, column: &Column, names_it: bool) -> Option<Html> {
    consumer.rack.as_ref().and(consumer.positions[index])?;
    let (tone, words) = match consumer.followers[index] {
        None => (Tone::Plain, t!("reads from leader {}", consumer.contacts[index]?.broker)),
        Some(FollowerRead { broker, delay_ms }) => match delay_ms {
            None => (Tone::Bad, t!("follower {broker} does not answer")),
            Some(0) => (Tone::Info, t!("reads from follower {broker}")),
            Some(delay) => (Tone::Info, t!("reads from follower {broker}, {} later", brief(delay))),
        },
    };
    let words = if names_it { format!("{}: {words}", column.name) } else { words };
    Some(html! { <span data-partition={column.name.clone()}>{ tag(tone, words) }</span> })
}

/// A duration that is exact while it is short.
pub fn brief(ms: u64) -> String {
    if ms < 1000 { format::duration(ms) } else { format::seconds(ms) }
}
