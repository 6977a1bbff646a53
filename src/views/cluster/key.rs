//! What the colours and the marks mean.

use std::rc::Rc;

use highwater_analysis::view::{Topic, Traffic};
use yew::prelude::*;

use super::replica::{hue, wording};
use crate::hooks::use_language;
use crate::states::Tone;
use crate::store::Selection;
use crate::store::views::LinkState;
use crate::store::views::cluster::{Holdings, Map, Standing};
use crate::views::legend::{self, Entry};
use crate::views::parts::access::Inspect;
use crate::views::parts::tag::note;

/// More topics than this are counted instead of listed.
const MOST_LISTED: usize = 4;

#[derive(Properties, PartialEq)]
pub struct TopicsProps {
    pub topics: Rc<[Topic]>,
    pub shows_replication: bool,
}

#[component]
pub fn Topics(TopicsProps { topics, shows_replication }: &TopicsProps) -> Html {
    use_language();
    let (count, partitions) = (topics.len(), topics.iter().map(|it| it.partitions).sum::<usize>());
    html! {
        <ul class="cluster-topics" aria-label={t!("Topics")}>
            if count > MOST_LISTED {
                <li data-solid=""><b>{ t!("{count} topics") }</b>{ size(partitions) }</li>
            } else {
                for (index, topic) in topics.iter().enumerate() {
                    <li key={&*topic.name} data-topic={topic.name.clone()} data-solid=""
                        data-hue={(count > 1).then(|| hue(index))}>
                        { name(topic) }{ size(topic.partitions) }
                        if count == 1 && *shows_replication {
                            { note(t!("replication factor {0}", topic.replication_factor)) }
                        }
                    </li>
                }
            }
        </ul>
    }
}

#[derive(Properties, PartialEq)]
pub struct BandLabelProps {
    pub topic: Topic,
}

/// At the start of the band that runs across the brokers.
#[component]
pub fn BandLabel(BandLabelProps { topic }: &BandLabelProps) -> Html {
    use_language();
    html! {
        <div class="cluster-band-label" data-topic={topic.name.clone()} data-banded="" data-solid="">
            { name(topic) }{ size(topic.partitions) }
        </div>
    }
}

fn name(topic: &Topic) -> Html {
    html! {
        <Inspect selection={Selection::Topic(topic.name.clone())} label={t!("Inspect topic {0}", topic.name)}>
            { t!("Topic {0}", topic.name) }
        </Inspect>
    }
}

fn size(count: usize) -> Html {
    note(t!("{count} {count|partition|partitions}"))
}

#[derive(Properties, PartialEq)]
pub struct LegendProps {
    pub map: Rc<Map>,
    /// The network is slow enough for requests to be seen on their way.
    pub has_requests: bool,
}

/// Only of marks that are in the picture, and not already explained there in words.
#[component]
pub fn Legend(LegendProps { map, has_requests }: &LegendProps) -> Html {
    use_language();
    let is_wordless = map.servers().any(|it| !matches!(it.holdings, Holdings::Large(_)));
    let standings = [Standing::Leader, Standing::InSync, Standing::OutOfSync];
    let standings = standings.into_iter().filter(|_| is_wordless && map.shows_replication);
    let has_replication = map.wires.iter().any(|it| it.traffic == Some(Traffic::Replication));
    let has_stale = map.wires.iter().any(|it| it.state == LinkState::Stale);
    let has_saturated = map.wires.iter().any(|it| it.state == LinkState::Saturated);
    let arrow =
        |state, words| html! { <li>{ legend::arrow(Tone::Plain, state) }{ note(words) }</li> };
    html! {
        <ul class="cluster-legend" aria-hidden="true">
            for (standing, words) in standings.map(wording) {
                <li class="cluster-replica" data-standing={standing}>
                    <i class="cluster-replica-tag" />{ note(words) }
                </li>
            }
            if has_replication { { arrow("open", t!("Replication")) } }
            if has_saturated { { arrow("saturated", t!("A link on the way is saturated")) } }
            if has_stale { { arrow("stale", t!("To an old leader")) } }
            if *has_requests && !is_wordless && !map.wires.is_empty() {
                <li class="cluster-wire-requests"><i data-cargo="records" />{ note(t!("Records in flight")) }</li>
                <li class="cluster-wire-requests"><i data-cargo="ack" />{ note(t!("ack")) }</li>
            }
        </ul>
    }
}

/// Every mark that the view may draw.
pub fn marks() -> Vec<Entry> {
    let standings = [Standing::Leader, Standing::InSync, Standing::OutOfSync, Standing::Offline];
    let tags = standings.map(wording).map(|(standing, words)| {
        let tag = html! { <i class="cluster-replica-tag" /> };
        (html! { <span class="cluster-replica" data-standing={standing}>{ tag }</span> }, words)
    });
    let replication = (legend::arrow(Tone::Plain, "open"), t!("Replication"));
    let cargoes = [
        ("records", t!("Records in flight")),
        ("ack", t!("ack")),
        ("error", t!("An error in flight")),
        ("held", t!("A held request")),
    ];
    let cargoes = cargoes.map(|(cargo, words)| {
        (html! { <span class="cluster-wire-requests"><i data-cargo={cargo} /></span> }, words)
    });
    tags.into_iter().chain([replication]).chain(legend::arrows()).chain(cargoes).collect()
}
