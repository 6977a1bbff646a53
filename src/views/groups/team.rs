//! A group, as a box around its members.

use highwater_analysis::view::group_board::{Member, Protocol, Reader, Standing};
use yew::prelude::*;

use super::band::crowd;
use super::member::MemberPill;
use crate::format::number;
use crate::hooks::use_language;
use crate::states::Tone;
use crate::store::views::Links;
use crate::store::views::groups::{Shown, Team};
use crate::store::{Selection, Subject};
use crate::views::parts::access::{Inspect, askable, selection_of};
use crate::views::parts::tag::{countdown, note, tag};

#[derive(Properties, PartialEq)]
pub struct TeamBoxProps {
    pub team: Team,
    pub colour: usize,
    /// One for each member.
    pub links: Vec<Links>,
    /// The topic that it is drawn beside.
    pub topic: String,
    pub shown: Shown,
}

#[component]
pub fn TeamBox(TeamBoxProps { team, colour, links, topic, shown }: &TeamBoxProps) -> Html {
    use_language();
    let Team { reader, others, .. } = team;
    let members = html! {
        <div class="groups-team-members">
            for (member, links) in reader.members.iter().zip(links) {
                <MemberPill key={&*member.consumer.process.name} member={member.clone()} links={links.clone()}
                    protocol={reader.protocol} topic={topic.clone()} />
            }
        </div>
    };
    let title = match reader.protocol {
        Protocol::NoGroup => {
            return html! { <div class="groups-team" data-team={colour.to_string()}>{ members }</div> };
        }
        Protocol::Share => t!("Share group {0}", reader.name),
        _ => t!("Group {0}", reader.name),
    };
    let processes: Vec<_> = others.iter().map(|it| &it.consumer.process).collect();
    html! {
        <div class="groups-team" role="group" aria-label={title.clone()} data-group={reader.name.clone()}
            data-team={colour.to_string()}>
            <div class="view-tags groups-team-head">
                <Inspect selection={selection(reader)} label={t!("Inspect group {0}", reader.name)}>{ title }</Inspect>
                { for facts(team, *shown) }
            </div>
            { members }
            { crowd(&processes, summary(others)) }
        </div>
    }
}

pub fn selection(reader: &Reader) -> Selection {
    match reader.members.first().filter(|_| reader.protocol == Protocol::NoGroup) {
        Some(member) => selection_of(&member.consumer.process),
        None => Selection::Group(reader.name.clone()),
    }
}

fn facts(Team { reader, shows_coordinator, shows_protocol, .. }: &Team, shown: Shown) -> Vec<Html> {
    let protocol = match reader.protocol {
        Protocol::Eager if *shows_protocol => Some(t!("eager")),
        Protocol::Cooperative => Some(t!("cooperative")),
        Protocol::Consumer => Some("KIP-848".into()),
        _ => None,
    };
    // The rebalance takes the place of the others, so that the heading keeps its height.
    let is_settled = |state: &&str| matches!(*state, "Stable" | "Empty");
    let usual = match reader.state.filter(|state| !is_settled(state)) {
        Some(state) => vec![html! {
            <span class="view-tag" data-tone="warn" title={state}>{ t!("rebalancing") }</span>
        }],
        None => {
            let lag = reader.lag.filter(|_| shown.commits && reader.protocol != Protocol::Share);
            let lag = lag.map(|lag| html! { <span class="view-note" data-counter="lag">{ t!("lag {lag}", lag = number(lag)) }</span> });
            protocol.map(note).into_iter().chain(lag).collect()
        }
    };
    let epoch = reader.epoch.filter(|_| shown.group_epochs).map(|epoch| match reader.protocol {
        Protocol::Consumer | Protocol::Share => note(t!("group epoch {epoch}")),
        _ => note(t!("generation {epoch}")),
    });
    let coordinator = shows_coordinator.then(|| match reader.coordinator {
        Some(id) => html! { <span data-node={format!("b{id}")}>{ note(t!("coordinator: broker {id}")) }</span> },
        None => tag(Tone::Bad, t!("No coordinator")),
    });
    let facts = usual
        .into_iter()
        .chain(epoch)
        .chain(coordinator)
        .chain(reader.countdown.as_ref().map(countdown));
    facts.map(|fact| askable(Subject::Group(reader.name.clone()), fact)).collect()
}

fn summary(others: &[Member]) -> String {
    let is_idle = |it: &&Member| it.standing == Standing::Settled && it.partitions.is_empty();
    match (others.len(), others.iter().filter(is_idle).count()) {
        (count, 0) => t!("{0} more", count),
        (count, idle) => t!("{count} more, {idle} idle"),
    }
}
