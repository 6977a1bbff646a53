//! One broker's replica of one partition: its standing, what is at stake in it, and its records.

use super::access::{askable, use_access};
use super::tag::{self, Tone, note, tag};
use super::track::{Holder, log_track, share_after};
use crate::hooks::use_style;
use crate::store::Subject;
use highwater_script::view::{Column, MOST_COUNTED, Move, Replica, ReplicaRole};
use yew::prelude::*;

#[derive(Properties, PartialEq)]
pub struct ReplicaCellProps {
    pub column: Column,
    pub replica: Option<Replica>,
    pub broker: String,
    pub id: Option<i32>,
    /// It is the only partition in view, so it has room for more words.
    pub is_alone: bool,
    /// The card already says whether it leads or follows.
    pub is_role_told: bool,
}

#[component]
pub fn ReplicaCell(props: &ReplicaCellProps) -> Html {
    use_access();
    let ReplicaCellProps { column, broker, .. } = props;
    let after = props.replica.as_ref().map_or(0.0, |it| share_after(&column.axis, it.log.end));
    let node = use_style([("--after", after.to_string())]);
    // Where its new records come from: the producer's side, or the leader's card.
    let source = match column.leader {
        leader if leader == props.id => "side",
        leader if leader < props.id => "above",
        _ => "below",
    };
    html! {
        <div ref={node} class="logs-cell" data-partition={column.name.clone()} data-source={source}
            role="group" aria-label={column.name.clone()}>
            if let Some(replica) = &props.replica {
                <div class="logs-tags">{ standing(props, replica) }{ stake(props, replica) }</div>
                { log_track(&column.axis, &replica.log, Some(Holder { broker, partition: &column.name })) }
            } else {
                <div class="logs-tags">{ note(t!("no replica")) }</div>
            }
        </div>
    }
}

fn standing(props: &ReplicaCellProps, replica: &Replica) -> Html {
    let partition = || props.column.name.clone();
    let of_isr = |tag| askable(Subject::Isr(partition()), tag);
    let role = match replica.role {
        ReplicaRole::Leader | ReplicaRole::InSync if props.is_role_told => None,
        ReplicaRole::Leader => {
            Some(askable(Subject::Leader(partition()), tag(Tone::Leader, t!("Leader"))))
        }
        ReplicaRole::InSync => Some(of_isr(note(t!("In sync")))),
        ReplicaRole::Eligible => Some(of_isr(tag(Tone::Warn, t!("Eligible leader (ELR)")))),
        ReplicaRole::LastKnownLeader => Some(of_isr(tag(Tone::Warn, t!("Last known leader")))),
        ReplicaRole::OutOfSync => Some(of_isr(tag(Tone::Bad, t!("Out of ISR")))),
    };
    let belief = replica.belief.map(|belief| match belief.leader == props.id {
        true => of_isr(tag(Tone::Stale, t!("Thinks it leads"))),
        false => of_isr(tag::belief(belief)),
    });
    let moving = replica.moving.map(|moving| match moving {
        Move::Joining { percent_copied } => t!("Joining · {0}% copied", percent_copied),
        Move::Leaving => t!("Leaving"),
    });
    let start = Some(replica.log.segments.log_start).filter(|start| *start > 0);
    let start = start
        .map(|start| askable(offset(props, start - 1), tag(Tone::Plain, t!("starts at {start}"))));
    let countdown = replica.countdown.as_ref();
    let countdown =
        countdown.map(|it| askable(Subject::Partition(partition()), tag::countdown(it)));
    let moving = moving.map(|words| of_isr(tag(Tone::Info, words)));
    [role, belief, moving, start, countdown].into_iter().flatten().collect()
}

/// A label over the end of the log, for acknowledged records that are in danger or lost.
fn stake(props: &ReplicaCellProps, replica: &Replica) -> Html {
    let (tone, words) = match (replica.lost, replica.only_here) {
        (0, 0) => return Html::default(),
        (0, count) if props.is_alone => {
            (Tone::Warn, t!("{0} acknowledged, only here", counted(count)))
        }
        (0, count) => (Tone::Warn, t!("{0} only here", counted(count))),
        (count, _) => (Tone::Bad, t!("{0} acknowledged, then lost", counted(count))),
    };
    let label = html! { <b data-tone={tone.name()}>{ words }</b> };
    html! { <span class="logs-stake">{ askable(offset(props, replica.log.end - 1), label) }</span> }
}

fn offset(props: &ReplicaCellProps, offset: i64) -> Subject {
    Subject::Offset { broker: props.broker.clone(), partition: props.column.name.clone(), offset }
}

fn counted(records: u64) -> String {
    if records < MOST_COUNTED { records.to_string() } else { format!("{records}+") }
}
