//! What each mark of the Quorum view means.

use crate::views::legend::Entry;
use crate::views::parts::flag;
use yew::prelude::*;

pub fn marks() -> Vec<Entry> {
    vec![
        (arrow("fetch", false), t!("A follower fetches from the leader")),
        (arrow("awaited", true), t!("A pre-vote (would you vote for me?), or a yes to one")),
        (arrow("awaited", false), t!("A candidate asks for a vote")),
        (arrow("granted", false), t!("A vote, or news of a leader")),
        (arrow("refused", false), t!("A refusal")),
        (arrow("silent", false), t!("No answer comes")),
        (record("committed"), t!("committed: known to be on a majority")),
        (record("uncommitted"), t!("not committed")),
        (record("diverged"), t!("not in the leader's log")),
    ]
}

fn arrow(call: &'static str, is_pre_vote: bool) -> Html {
    html! {
        <svg class="legend-arrow" viewBox="0 0 3 1">
            <g class="quorum-wires-arrow" data-call={call} data-pre-vote={flag(is_pre_vote)}>
                <path d="M0 .5h2.2" />
                <path d="M2.15.08 3 .5l-.85.42z" />
            </g>
        </svg>
    }
}

fn record(fate: &'static str) -> Html {
    html! { <span class="quorum-log-records" data-fate={fate} /> }
}
