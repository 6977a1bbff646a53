//! A consumer: what it owns, and what it waits for.

use highwater_analysis::view::group_board::{Member, Protocol, Standing};
use highwater_analysis::view::{MemberSetting, OwnSetting};
use yew::prelude::*;

use crate::hooks::use_language;
use crate::states::Tone;
use crate::store::Subject;
use crate::store::views::Links;
use crate::views::parts::access::askable;
use crate::views::parts::flag;
use crate::views::parts::pill::Pill;
use crate::views::parts::tag::{breakable, countdown, note, tag};

/// More partitions than this are counted instead of listed.
const MOST_LISTED: usize = 3;

#[derive(Properties, PartialEq)]
pub struct MemberPillProps {
    pub member: Member,
    pub protocol: Protocol,
    /// The topic that it is drawn beside.
    pub topic: String,
    pub links: Links,
}

#[component]
pub fn MemberPill(MemberPillProps { member, protocol, topic, links }: &MemberPillProps) -> Html {
    use_language();
    let (consumer, name) = (&member.consumer, &member.consumer.process.name);
    let about = |content| askable(Subject::Process(name.clone()), content);
    let waiting = match member.standing {
        Standing::Waiting => Some(t!("waits for the others")),
        Standing::Awaited => Some(t!("has not rejoined")),
        _ if member.is_held_back => Some(t!("Waits for a transaction")),
        _ => None,
    };
    let is_isolation = |own: &&OwnSetting| own.setting == MemberSetting::Isolation;
    let isolation = match member.is_read_committed {
        true => consumer.output.is_none().then_some("read_committed"),
        false => consumer.own_settings.iter().find(is_isolation).map(|_| "read_uncommitted"),
    };
    let settings = consumer.own_settings.iter().filter(|it| !is_isolation(it));
    html! {
        <div class="groups-team-member" data-idle={flag(member.partitions.is_empty())}>
            <Pill process={consumer.process.clone()} links={links.clone()} title={name.clone()}
                lines={vec![holdings(member, *protocol, topic)]}>
                if let Some(level) = isolation { { note(level.into()) } }
                if let Some(id) = &member.instance_id { { note(t!("static: {id}")) } }
                for setting in settings { <span class="view-note">{ breakable(&setting.to_string(), '=') }</span> }
                if let Some(words) = waiting { { about(tag(Tone::Warn, words)) } }
                if let Some(it) = &member.heartbeat { { about(countdown(it)) } }
            </Pill>
        </div>
    }
}

fn holdings(
    Member { partitions, standing, heartbeat, .. }: &Member,
    protocol: Protocol,
    topic: &str,
) -> String {
    let count = partitions.len();
    let list = match count <= MOST_LISTED && partitions.iter().all(|(it, _)| it == topic) {
        true => {
            partitions.iter().map(|(_, index)| format!("p{index}")).collect::<Vec<_>>().join(", ")
        }
        false => t!("{count} {count|partition|partitions}"),
    };
    match (standing, protocol) {
        (Standing::Missing, _) if count == 0 => t!("still a member"),
        (Standing::Missing, _) => t!("still has {list}"),
        (Standing::Outside, Protocol::NoGroup | Protocol::Manual) => t!("reads nothing"),
        (Standing::Outside, _) if count == 0 => t!("not a member"),
        (Standing::Joining | Standing::Waiting, _) if count == 0 => t!("joining"),
        _ if count == 0 && heartbeat.is_some() => t!("joining"),
        _ if count == 0 => t!("idle"),
        (_, Protocol::NoGroup) => t!("{list} · no group"),
        (_, Protocol::Manual) => t!("chose {list}"),
        (_, Protocol::Share) => t!("shares {list}"),
        _ => t!("owns {list}"),
    }
}
