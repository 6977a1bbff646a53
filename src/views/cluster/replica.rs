//! A broker's replicas: as rows with their records, as numbered chips, or only as counts.

use std::rc::Rc;

use highwater_analysis::view::{Move, PartitionId, PlacedReplica, ReplicaRole, Topic};
use yew::prelude::*;

use super::records::Records;
use super::tally::counts;
use crate::format::number;
use crate::hooks::{use_language, use_store};
use crate::states::Tone;
use crate::store::views::cluster::{Held, Holdings, Map, Standing};
use crate::store::{Action, Selection, Subject};
use crate::views::parts::access::{askable, use_access};
use crate::views::parts::flag;
use crate::views::parts::tag::note;

/// There are this many hues in the style sheet.
const HUES: usize = 6;

/// How partitions are called and coloured.
#[derive(Clone, PartialEq)]
pub struct Naming {
    topics: Rc<[Topic]>,
    is_banded: bool,
    shows_replication: bool,
    selected: Option<PartitionId>,
}

impl Naming {
    pub fn of(map: &Map) -> Naming {
        let Map { shows_replication, selected, .. } = *map;
        Naming {
            topics: map.topics.clone(),
            is_banded: map.is_banded(),
            shows_replication,
            selected,
        }
    }

    fn name(&self, partition: PartitionId) -> String {
        format!("{}-{}", self.topics[partition.topic].name, partition.index)
    }

    /// Colour tells topics apart or, where there is only one, its partitions.
    fn hue(&self, partition: PartitionId) -> String {
        hue(if self.topics.len() > 1 { partition.topic } else { partition.index })
    }
}

pub fn hue(number: usize) -> String {
    (number % HUES).to_string()
}

/// Its `data-standing`, and that in words.
pub fn wording(standing: Standing) -> (&'static str, String) {
    match standing {
        Standing::Leader => ("leader", t!("Leader")),
        Standing::InSync => ("in-sync", t!("In sync")),
        Standing::OutOfSync => ("out-of-sync", t!("Out of sync")),
        Standing::Offline => ("offline", t!("No leader")),
    }
}

#[derive(Properties, PartialEq)]
pub struct ReplicasProps {
    /// "broker 1"
    pub broker: String,
    pub holdings: Holdings,
    pub naming: Naming,
}

#[component]
pub fn Replicas(ReplicasProps { broker, holdings, naming }: &ReplicasProps) -> Html {
    use_language();
    let replica = |held: &Held, size, is_tab_stop: bool| {
        html! {
            <Replica key={naming.name(held.replica.partition)} broker={broker.clone()} held={held.clone()}
                naming={naming.clone()} {size} {is_tab_stop} />
        }
    };
    let list = |all: &[Held], size| {
        html! {
            <ul class="cluster-replica-list" data-banded={flag(naming.is_banded)} data-arrow-keys="">
                { for all.iter().enumerate().map(|(index, held)| replica(held, size, index == 0)) }
            </ul>
        }
    };
    match holdings {
        Holdings::Counted(tally, selected) => html! {
            <>
                { counts(tally, naming.shows_replication) }
                if selected.is_some() { { list(selected.as_slice(), Size::Row) } }
            </>
        },
        _ if holdings.listed().is_empty() => {
            note(if naming.shows_replication { t!("no replicas") } else { t!("no partitions") })
        }
        Holdings::Large(all) => list(all, Size::Large),
        Holdings::Rows(all) => list(all, Size::Row),
        Holdings::Chips(all) => html! {
            for chips in all.chunk_by(|a, b| a.replica.partition.topic == b.replica.partition.topic) {
                <div class="cluster-replica-chips">
                    if naming.topics.len() > 1 { { note(naming.topics[chips[0].replica.partition.topic].name.clone()) } }
                    { list(chips, Size::Chip) }
                </div>
            }
        },
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Size {
    Large,
    Row,
    Chip,
}

#[derive(Properties, PartialEq)]
struct ReplicaProps {
    broker: String,
    held: Held,
    naming: Naming,
    size: Size,
    /// Arrow keys reach the others of its list.
    is_tab_stop: bool,
}

#[component]
fn Replica(ReplicaProps { broker, held, naming, size, is_tab_stop }: &ReplicaProps) -> Html {
    let (store, access) = (use_store(), use_access());
    let partition = held.replica.partition;
    let name = naming.name(partition);
    let (standing, role) = wording(held.standing);
    let face = match size {
        Size::Chip => html! { partition.index },
        _ if naming.is_banded => html! { t!("Partition {0}", partition.index) },
        // A narrow card leaves out the name of the only topic.
        Size::Row if naming.topics.len() == 1 => html! {
            <><span class="cluster-replica-topic">{ format!("{}-", naming.topics[0].name) }</span>{ partition.index }</>
        },
        _ => html! { &name },
    };
    let troubles = troubles(held, *size == Size::Large);
    let in_words = troubles.iter().map(|(_, words)| &**words);
    let told = Vec::from_iter([&*role].into_iter().chain(in_words)).join(", ");
    let subject = match held.standing {
        Standing::Leader | Standing::Offline => Subject::Leader(name.clone()),
        _ => Subject::Isr(name.clone()),
    };
    let is_role_seen = *size == Size::Large && naming.shows_replication;
    let role = match held.standing {
        Standing::Leader => html! { <b>{ role }</b> },
        Standing::InSync => note(role),
        // Nothing is wrong with a new replica that has yet to catch up.
        Standing::OutOfSync if held.replica.moving.is_some() => note(role),
        _ => html! { <span class="view-state" data-tone={Tone::Bad.name()}>{ role }</span> },
    };
    let trouble = |(tone, words): &(Tone, String)| {
        askable(
            subject.clone(),
            html! { <span class="view-state" data-tone={tone.name()}>{ words }</span> },
        )
    };
    let onclick = store.callback(Action::Select(Selection::Partition(name.clone())));
    let size_name = match size {
        Size::Large => "large",
        Size::Row => "row",
        Size::Chip => "chip",
    };
    html! {
        <li class="cluster-replica" data-partition={name.clone()} data-size={size_name}
            data-hue={naming.hue(partition)} data-standing={standing}
            data-moving={flag(held.replica.moving.is_some())}
            data-aside={flag(naming.selected.is_some_and(|it| it != partition))}>
            if access.can_select {
                <button type="button" class="cluster-replica-tag" title={format!("{name} · {told}")} {onclick}
                    aria-label={t!("Inspect {name} on {broker}")} aria-description={told}
                    tabindex={(!is_tab_stop).then_some("-1")}>
                    { face }
                </button>
            } else {
                <span class="cluster-replica-tag" role="img" aria-label={format!("{name}: {told}")}>{ face }</span>
            }
            if is_role_seen { { askable(subject.clone(), role) } }
            if *size != Size::Chip {
                <Records replica={held.replica} scale={held.scale} has_cells={*size == Size::Large} />
                { for troubles.iter().take(if *size == Size::Large { usize::MAX } else { 1 }).map(trouble) }
            }
        </li>
    }
}

/// What is unusual about it, gravest first. Where its role is in words, that is not said again.
fn troubles(held: &Held, is_role_seen: bool) -> Vec<(Tone, String)> {
    let PlacedReplica { role, behind, stray, moving, is_stale_leader, .. } = held.replica;
    let is_joining = matches!(moving, Some(Move::Joining { .. }));
    let lag_tone = if held.standing == Standing::InSync { Tone::Warn } else { Tone::Bad };
    let lag = || match held.is_copying {
        true => {
            let percent = held.replica.held * 100 / (held.replica.held + behind);
            (Tone::Info, t!("{percent}% copied"))
        }
        false => (lag_tone, t!("{behind} behind", behind = number(behind))),
    };
    let all = [
        is_stale_leader.then(|| (Tone::Stale, t!("Thinks it leads"))),
        (held.standing == Standing::Offline && !is_role_seen).then(|| (Tone::Bad, t!("No leader"))),
        (role == ReplicaRole::Eligible && is_role_seen)
            .then(|| (Tone::Warn, t!("Eligible leader (ELR)"))),
        (stray > 0).then(|| (Tone::Bad, t!("{stray} not on the leader", stray = number(stray)))),
        (held.is_lagging && !is_joining && stray == 0).then(lag),
        moving.map(|moving| match moving {
            Move::Joining { percent_copied } => {
                (Tone::Info, t!("Joining · {0}% copied", percent_copied))
            }
            Move::Leaving => (Tone::Info, t!("Leaving")),
        }),
    ];
    all.into_iter().flatten().collect()
}
