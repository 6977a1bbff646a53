//! A row of producers, or of consumers gathered by group.

use super::fault;
use crate::format::{number, process_name};
use crate::hooks::use_language;
use crate::store::views::cluster::{Client, Clients};
use crate::store::{Selection, Subject};
use crate::views::parts::access::{Inspect, askable};
use crate::views::parts::flag;
use crate::views::parts::pill::Pill;
use crate::views::parts::tag::{note, written};
use crate::widgets::Button;
use yew::prelude::*;

/// More partitions than this are counted instead of named.
const MOST_NAMED: usize = 2;

#[derive(Properties, PartialEq)]
pub struct ClientRowProps {
    pub clients: Clients,
    pub are_producers: bool,
    pub list_all: Callback<MouseEvent>,
}

#[component]
pub fn ClientRow(ClientRowProps { clients, are_producers, list_all }: &ClientRowProps) -> Html {
    use_language();
    if clients.is_empty() {
        return Html::default();
    }
    let more = clients.more;
    let (side, label, rest) = match are_producers {
        true => ("producers", t!("Producers"), t!("{more} more {more|producer|producers}")),
        false => ("consumers", t!("Consumers"), t!("{more} more {more|consumer|consumers}")),
    };
    html! {
        <div class="cluster-client-row" role="group" aria-label={label} data-side={side}>
            { for clients.drawn.chunk_by(|a, b| a.group.is_some() && a.group == b.group).map(group) }
            if more > 0 {
                <span class="cluster-client-more" data-solid=""><Button onclick={list_all}>{ rest }</Button></span>
            }
        </div>
    }
}

/// A consumer that has a group to itself, under its own name, needs no box.
fn group(members: &[Client]) -> Html {
    let first = &members[0];
    let id = first.group.as_ref().filter(|id| members.len() > 1 || **id != first.process.name);
    html! {
        <div key={&*first.process.name} class="cluster-client-group" data-group={first.group.clone()}
            data-boxed={flag(id.is_some())}>
            if let Some(id) = id {
                <span data-solid="">
                    <Inspect selection={Selection::Group(id.clone())} label={t!("Inspect group {0}", id)}>
                        { &first.group_name }
                    </Inspect>
                </span>
            }
            { for members.iter().map(pill) }
        </div>
    }
}

fn pill(client: &Client) -> Html {
    let Client { process, marks, assigned, reads, .. } = client;
    let reading = match *assigned {
        _ if client.is_producer() || process.life.is_down() => None,
        0 => Some(t!("no partitions")),
        count if count > MOST_NAMED || count > reads.len() => {
            Some(t!("{count} {count|partition|partitions}"))
        }
        _ => Some(reads.join(", ")),
    };
    let writing = client.writes.as_ref().map(|topic| t!("to {0}", topic));
    // Its pill says that it is an application.
    let title = if process.is_outside { process.name.clone() } else { process_name(process) };
    let about = |content| askable(Subject::Process(process.name.clone()), content);
    html! {
        <Pill key={&*process.name} process={process.clone()} links={marks.links.clone()}
            {title} lines={Vec::from_iter(reading.into_iter().chain(writing))}>
            { for client.written.map(|it| written(process, it)) }
            if let Some(count) = client.backlog { { about(note(t!("{} unacknowledged", number(count)))) } }
            { for marks.enclosure.map(fault::enclosure_tag).map(about) }
        </Pill>
    }
}
