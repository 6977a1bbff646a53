//! One broker's replica of one partition: its standing, what is at stake in it, and its records.

use highwater_analysis::view::{Column, Life, MOST_COUNTED, Move, Process, Replica, ReplicaRole};
use highwater_engine::ids::LeaderEpoch;
use highwater_wording::phrases::bytes;
use yew::prelude::*;

use super::shown::use_shown;
use super::track::{Holder, copy_track, log_track, share_after, slot_count};
use crate::format::number;
use crate::hooks::{use_language, use_style};
use crate::states::Tone;
use crate::store::Subject;
use crate::store::views::logs::is_watermark_behind;
use crate::views::parts::access::askable;
use crate::views::parts::flag;
use crate::views::parts::tag::{self, note, tag};

/// An axis with this many slots has room above it for the longer wording.
const ROOMY_SLOTS: i64 = 7;

#[derive(Properties, PartialEq)]
pub struct ReplicaCellProps {
    pub broker: Process,
    pub column: Column,
    pub replica: Option<Replica>,
    /// It is the only partition in view, so the card tells its standing.
    pub is_alone: bool,
}

#[component]
pub fn ReplicaCell(
    ReplicaCellProps { broker, column, replica, is_alone }: &ReplicaCellProps,
) -> Html {
    use_language();
    let shown = use_shown();
    let after = replica.as_ref().map_or(0.0, |it| share_after(&column.axis, it.log.end));
    let node = use_style([("--after", after.to_string())]);
    // Where its new records come from: the producer's side, or the leader's card.
    let source = match column.leader {
        leader if leader == broker.id => "side",
        leader if leader < broker.id => "above",
        _ => "below",
    };
    let has_keys = replica.as_ref().is_some_and(|it| !it.log.keys.is_empty());
    let durable_offset = replica.as_ref().map(|it| it.durable_offset).filter(|_| shown.flushes);
    let holder = Holder { broker: &broker.name, partition: &column.name, durable_offset };
    let is_roomy = *is_alone && slot_count(&column.axis) >= ROOMY_SLOTS;
    html! {
        <div class="logs-cell" data-partition={column.name.clone()} data-source={source}
            data-keyed={flag(has_keys)} data-cache-told={flag(shown.page_cache)} data-epochs={flag(shown.epochs)}
            role="group" aria-label={column.name.clone()}>
            if let Some(held) = replica.as_ref().map(|replica| Held { broker, column, replica }) {
                <div ref={node} class="view-tags">
                    if !is_alone { { held.standing(!shown.replication) } }
                    if let Some(size) = held.replica.preloaded_bytes { { note(bytes(size)) } }
                    if shown.epochs { { held.epoch() } }
                    if !is_alone && shown.page_cache { { held.page_cache() } }
                    { held.stake(is_roomy) }
                </div>
                if let Some(copy) = held.replica.copying.filter(|_| held.replica.log.end <= column.axis.recent.start) {
                    { copy_track(&held.replica.log, &copy, holder) }
                } else {
                    { log_track(&column.axis, &held.replica.log, holder) }
                }
            } else if shown.replication {
                <div class="view-tags">{ note(t!("no replica")) }</div>
            }
        </div>
    }
}

/// A replica, with whose it is and of what.
pub struct Held<'a> {
    pub broker: &'a Process,
    pub column: &'a Column,
    pub replica: &'a Replica,
}

impl Held<'_> {
    /// The one word that a running broker goes by, where this is its only replica in view.
    pub fn role(&self) -> Html {
        match self.replica.role {
            ReplicaRole::Leader => {
                self.of_leader(html! { <b class="logs-role">{ t!("Leader") }</b> })
            }
            _ if self.replica.belief.is_some_and(|it| it.leader == self.broker.id) => {
                self.of_isr(html! { <b class="logs-role">{ t!("Stale leader") }</b> })
            }
            _ if self.column.leader.is_none() => self.of_isr(note(t!("Has no leader"))),
            _ => self.of_isr(note(t!("Follower"))),
        }
    }

    /// Where the card tells the `role`, or replication is not drawn, only trouble is told.
    pub fn standing(&self, only_trouble: bool) -> Html {
        let Held { broker, column, replica } = *self;
        let is_implied = only_trouble && broker.life == Life::Running;
        let role = match replica.role {
            ReplicaRole::Leader | ReplicaRole::InSync if is_implied => None,
            ReplicaRole::Leader => Some(self.of_leader(tag(Tone::Leader, t!("Leader")))),
            ReplicaRole::InSync => Some(self.of_isr(note(t!("In sync")))),
            ReplicaRole::Eligible => {
                Some(self.of_isr(tag(Tone::Warn, t!("Eligible leader (ELR)"))))
            }
            ReplicaRole::LastKnownLeader => {
                Some(self.of_isr(tag(Tone::Warn, t!("Last known leader"))))
            }
            ReplicaRole::OutOfSync => Some(self.of_isr(tag::error(broker, t!("Out of ISR")))),
        };
        let belief = replica.belief.map(|belief| match belief.leader == broker.id {
            true => self.of_isr(tag(Tone::Stale, t!("Thinks it leads"))),
            false => self.of_isr(tag::belief(belief)),
        });
        let moving = replica.moving.map(|moving| match moving {
            // Its track tells how far it has come.
            Move::Joining { .. } if replica.copying.is_some() => t!("Joining"),
            Move::Joining { percent_copied } => t!("Joining · {0}% copied", percent_copied),
            Move::Leaving => t!("Leaving"),
        });
        let moving = moving.map(|words| self.of_isr(tag(Tone::Info, words)));
        let start = Some(replica.log.segments.log_start).filter(|start| *start > 0);
        let start = start.map(|start| {
            self.of_offset(
                start - 1,
                tag(Tone::Plain, t!("starts at {start}", start = number(start))),
            )
        });
        let countdown = replica.countdown.as_ref().map(tag::countdown);
        let countdown = countdown.map(|it| askable(Subject::Partition(column.name.clone()), it));
        [role, belief, moving, start, countdown].into_iter().flatten().collect()
    }

    /// It matters once leadership has moved.
    fn epoch(&self) -> Html {
        let epoch = self.column.leader_epoch;
        let partition = Subject::Partition(self.column.name.clone());
        html! {
            if epoch > LeaderEpoch::INITIAL && self.replica.role == ReplicaRole::Leader {
                { self.of_leader(note(t!("leader epoch {epoch}"))) }
                if is_watermark_behind(self.column, self.replica) {
                    { askable(partition, note(t!("its high watermark is catching up"))) }
                }
            }
        }
    }

    /// A label over the end of the log, for acknowledged records that are in danger or lost.
    fn stake(&self, is_roomy: bool) -> Html {
        let (tone, words) = match (self.replica.lost, self.replica.only_here) {
            (0, 0) => return Html::default(),
            (0, count) if is_roomy => {
                (Tone::Warn, t!("{0} acknowledged, only here", counted(count)))
            }
            (0, count) => (Tone::Warn, t!("{0} only here", counted(count))),
            (count, _) => (Tone::Bad, t!("{0} acknowledged, then lost", counted(count))),
        };
        let label = html! { <b data-tone={tone.name()}>{ words }</b> };
        html! { <span class="logs-stake">{ self.of_offset(self.replica.log.end - 1, label) }</span> }
    }

    /// What a power loss would take.
    pub fn page_cache(&self) -> Html {
        let Replica { log, durable_offset, .. } = self.replica;
        let words = match log.end - durable_offset {
            _ if log.cells.is_empty() => return Html::default(),
            0 => note(t!("all on disk")),
            count => tag(Tone::Warn, t!("{count} only in the page cache", count = number(count))),
        };
        self.of_offset(log.end - 1, words)
    }

    fn of_leader(&self, content: Html) -> Html {
        askable(Subject::Leader(self.column.name.clone()), content)
    }

    fn of_isr(&self, content: Html) -> Html {
        askable(Subject::Isr(self.column.name.clone()), content)
    }

    fn of_offset(&self, offset: i64, content: Html) -> Html {
        let (broker, partition) = (self.broker.name.clone(), self.column.name.clone());
        askable(Subject::Offset { broker, partition, offset }, content)
    }
}

fn counted(records: u64) -> String {
    if records < MOST_COUNTED { records.to_string() } else { format!("{records}+") }
}
