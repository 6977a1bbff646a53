//! One partition: its name, its records, and a lane for each reader.

use highwater_analysis::view::Load;
use highwater_analysis::view::group_board::Row;
use yew::prelude::*;

use super::lane::ReaderLane;
use super::strip::{At, strip};
use super::tile;
use crate::format::number;
use crate::hooks::{use_language, use_style};
use crate::states::{Tone, work_wording};
use crate::store::views::groups::{Port, Shown};
use crate::store::{Selection, Subject};
use crate::views::parts::access::{Askable, Inspect, askable};
use crate::views::parts::flag;
use crate::views::parts::gap::Gap;
use crate::views::parts::tag::{note, tag};

#[derive(Properties, PartialEq)]
pub struct PartitionRowProps {
    pub row: Row,
    pub shown: Shown,
    /// The characters that a record's label has room for.
    pub label: usize,
    pub is_labelled: bool,
    /// A line is kept for it, so that nothing moves as it comes and goes.
    pub shows_last_stable: bool,
    /// One for each lane.
    pub colours: Vec<usize>,
    pub load: Option<Load>,
}

#[component]
pub fn PartitionRow(props: &PartitionRowProps) -> Html {
    use_language();
    let PartitionRowProps { row, shown, .. } = props;
    let node = use_style([("--slots", row.window.slots().to_string())]);
    let name = || row.name.clone();
    let last_stable = row.last_stable.filter(|_| props.shows_last_stable);
    let remarks = remarks(props);
    html! {
        <div ref={node} class="groups-row" role="listitem" aria-label={name()} data-partition={name()}
            data-labelled={flag(props.is_labelled)}>
            if props.shows_last_stable || !remarks.is_empty() {
                <div class="view-tags groups-row-notes groups-row-above">
                    if let Some(offset) = last_stable {
                        <At class="groups-row-indent" window={row.window.clone()} {offset} />
                        <span class="groups-row-stable-name" data-fact="last-stable">
                            { askable(Subject::Partition(name()), t!("last stable offset {offset}").into()) }
                        </span>
                    }
                    { for remarks }
                </div>
            }
            <div class="groups-row-head" data-port={Port::Head(name()).name()}>
                <Inspect selection={Selection::Partition(name())} label={t!("Inspect partition {0}", name())}
                    title={name()}>
                    { format!("p{}", row.index) }
                </Inspect>
            </div>
            <div class="groups-row-log" data-port={Port::Log(name()).name()} role="group"
                aria-label={t!("Log ends at offset {0}", row.end)}>
                { strip(&row.window, "…".into(), |offset| slot(props, offset)) }
                if let Some(offset) = last_stable {
                    <At class="groups-row-stable" window={row.window.clone()} {offset} />
                }
            </div>
            for (lane, &colour) in row.lanes.iter().zip(&props.colours) {
                <ReaderLane lane={lane.clone()} partition={name()} window={row.window.clone()} end={row.end}
                    {colour} is_alone={row.lanes.len() == 1} shows_commits={shown.commits} />
            }
        </div>
    }
}

fn remarks(PartitionRowProps { row, shown, load, .. }: &PartitionRowProps) -> Vec<Html> {
    let of_leader = |content| askable(Subject::Leader(row.name.clone()), content);
    let leader = match row.leader {
        None => Some(of_leader(tag(Tone::Bad, t!("Offline")))),
        Some(id) if !row.is_served => Some(of_leader(tag(Tone::Bad, t!("its leader, broker {id}, does not answer")))),
        Some(id) => shown.replication.then(|| {
            html! { <span data-node={row.broker.clone()}>{ of_leader(note(t!("leader: broker {id}"))) }</span> }
        }),
    };
    let remarks = [
        leader,
        shown.replication.then(|| note(t!("high watermark {0}", number(row.high_watermark)))),
        (row.start > 0).then(|| note(t!("log starts at offset {0}", number(row.start)))),
        load.map(|Load { records, percent, .. }| {
            let words = t!("{records} {records|record|records}, {percent}%");
            html! { <span class="view-note" data-load={row.index.to_string()}>{ words }</span> }
        }),
    ];
    remarks.into_iter().flatten().collect()
}

fn slot(&PartitionRowProps { ref row, label, .. }: &PartitionRowProps, offset: i64) -> Html {
    let Some(broker) = row.broker.clone().filter(|_| offset < row.end) else {
        return Html::default();
    };
    let (words, drawn) = match row.tiles.iter().find(|tile| tile.offset == offset) {
        Some(tile) => {
            let is_replicated = offset < row.high_watermark;
            let only_lane = row.lanes.first().filter(|_| row.lanes.len() == 1);
            let work =
                only_lane.and_then(|it| it.progress.work.iter().find(|it| it.offset == offset));
            let look =
                tile::Look { label, is_replicated, work: work.map(|it| work_wording(it.state).0) };
            (tile::description(tile, is_replicated), tile::draw(tile, look))
        }
        None => {
            let gap = if offset < row.start { Gap::Deleted } else { Gap::Compacted };
            (gap.description(offset), gap.draw(Some(offset)))
        }
    };
    let subject = Subject::Offset { broker, partition: row.name.clone(), offset };
    html! { <Askable {subject} label={words}>{ drawn }</Askable> }
}
