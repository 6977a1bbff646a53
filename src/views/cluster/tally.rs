//! A broker's replicas as counts, where they are too many to draw.

use super::replica::wording;
use crate::states::Tone;
use crate::store::views::cluster::{Standing, Tally};
use yew::prelude::*;

pub fn counts(tally: &Tally, shows_replication: bool) -> Html {
    let Tally { leaders, in_sync, out_of_sync, offline, moving } = *tally;
    let all = [
        (Standing::Leader, leaders),
        (Standing::InSync, in_sync),
        (Standing::OutOfSync, out_of_sync),
        (Standing::Offline, offline),
    ];
    let count = |(standing, count): (Standing, usize)| {
        let (standing, words) = wording(standing);
        let words =
            if shows_replication || standing != "leader" { words } else { t!("Partitions") };
        html! {
            <li key={standing} class="cluster-replica" data-size="count" data-standing={standing}>
                <span class="cluster-replica-tag" role="img" aria-label={format!("{words}: {count}")} title={words}>
                    { format!("×{count}") }
                </span>
            </li>
        }
    };
    html! {
        <>
            <ul class="cluster-replica-list">{ for all.into_iter().filter(|it| it.1 > 0).map(count) }</ul>
            if moving > 0 { <span class="view-state" data-tone={Tone::Info.name()}>{ t!("{moving} moving") }</span> }
        </>
    }
}
