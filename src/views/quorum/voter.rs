//! A voter: a hexagon inside its draining timer, with its role beside it.

use highwater_analysis::view::quorum::{Timeout, Voter};
use highwater_analysis::view::{Countdown, RaftRole};
use yew::prelude::*;

use crate::format::{self, process_name};
use crate::hooks::use_style;
use crate::states::{Tone, raft_role};
use crate::store::Subject;
use crate::store::views::quorum::{Seat, Side};
use crate::views::parts::access::{
    Inspect, PowerButton, askable, inspect_label, selection_of, use_access, use_selectable,
};
use crate::views::parts::flag;
use crate::views::parts::strain::faults_in_brief;
use crate::views::parts::tag::{breakable, unusual_life};

/// In a box of 100 by 100, around the origin.
pub const HEXAGON: &str = "M0-41l35.5 20.5v41l-35.5 20.5-35.5-20.5v-41z";

#[derive(Properties, PartialEq)]
pub struct VoterSeatProps {
    pub voter: Voter,
    pub seat: Seat,
    pub shows_epoch: bool,
}

#[component]
pub fn VoterSeat(VoterSeatProps { voter, seat, shows_epoch }: &VoterSeatProps) -> Html {
    let process = &voter.process;
    let (access, dial) = (use_access(), use_selectable(Some(selection_of(process))));
    let (x, y) = (seat.centre.x, seat.centre.y);
    let place = use_style([("left", format!("{x:.2}em")), ("top", format!("{y:.2}em"))]);
    let (tone, role) = role(voter);
    let why = voter.elected_by.map_or(Subject::Quorum, Subject::Note);
    let leads = matches!(voter.role, RaftRole::Leader | RaftRole::StaleLeader);
    html! {
        <li ref={place} class="quorum-voter" data-controller={process.name.clone()}
            data-node={voter.is_broker.then(|| process.name.clone())} data-tone={tone.name()}
            data-leads={flag(leads)} data-still={flag(process.life.is_still())}
            data-prospective={flag(voter.role == RaftRole::Prospective)}>
            <div class="quorum-voter-dial" data-selected={dial.selected} onmousedown={dial.onmousedown}>
                <svg viewBox="-50 -50 100 100" aria-hidden="true">
                    <path d={HEXAGON} />
                    if let Some(timeout) = &voter.timeout { { arc(timeout) } }
                </svg>
                <Inspect selection={selection_of(process)} label={inspect_label(process)}
                    title={process_name(process)}>
                    { voter.id.0 }
                </Inspect>
                if *shows_epoch { <span title={t!("Quorum epoch")}>{ t!("epoch {0}", voter.epoch) }</span> }
                if voter.is_broker { <small>{ t!("+ broker") }</small> }
            </div>
            <div class="quorum-voter-caption" data-side={side_name(seat.caption)}>
                if !process.life.is_still() { { askable(why, html! { <b>{ role }</b> }) } }
                { unusual_life(process).unwrap_or_default() }
                { faults_in_brief(process) }
                if let Some((timeout, countdown)) = &voter.timeout {
                    <span class="quorum-voter-timeout" title={countdown.config}
                        data-running-out={flag(timeout.is_running_out(countdown))}>
                        <span>{ timeout_name(*timeout) }{ " " }</span>
                        <span>{ format::seconds(countdown.left_ms) }</span>
                    </span>
                }
                if access.can_kill { <PowerButton process={process.clone()} /> }
            </div>
        </li>
    }
}

/// In Raft's words. The rest of the page calls the leader the active controller.
fn role(voter: &Voter) -> (Tone, String) {
    match (voter.role, voter.voted_for) {
        (_, Some(candidate)) => (Tone::Stale, t!("Voted for {candidate}")),
        (RaftRole::Leader, _) => (Tone::Good, t!("Leader")),
        (RaftRole::StaleLeader, _) => (Tone::Bad, raft_role(voter.role).1),
        (RaftRole::Prospective, _) => (Tone::Info, raft_role(voter.role).1),
        (RaftRole::Candidate, _) => raft_role(voter.role),
        (role, _) => (Tone::Stale, raft_role(role).1),
    }
}

pub fn side_name(side: Side) -> &'static str {
    match side {
        Side::Above => "above",
        Side::Below => "below",
        Side::Left => "left",
        Side::Right => "right",
    }
}

fn arc((timeout, countdown): &(Timeout, Countdown)) -> Html {
    let per_mille = countdown.left_ms * 1000 / countdown.total_ms.max(1);
    html! {
        <>
            <circle r="47" class="quorum-voter-track" />
            <circle r="47" class="quorum-voter-arc" pathLength="1000" transform="rotate(-90)"
                stroke-dasharray={format!("{per_mille} 1000")}
                data-running-out={flag(timeout.is_running_out(countdown))} />
        </>
    }
}

fn timeout_name(timeout: Timeout) -> String {
    match timeout {
        Timeout::Fetch => t!("fetch timeout"),
        Timeout::Election => t!("election timeout"),
        Timeout::CheckQuorum => t!("check quorum"),
    }
}

/// What happens when a timer runs out, and the config that sets it.
pub fn explain_timeout((timeout, countdown): &(Timeout, Countdown)) -> Html {
    let effect = match timeout {
        Timeout::Fetch => t!("A follower that cannot fetch asks for pre-votes."),
        Timeout::Election => t!("If no one wins within a random wait, it tries again."),
        Timeout::CheckQuorum => t!("A leader that no majority fetches from resigns."),
    };
    html! {
        <>
            <span>{ effect }{ " " }</span>
            <span class="quorum-config" translate="no">
                <svg class="icon" viewBox="0 0 16 16" aria-hidden="true"><path d="M8 2a6 6 0 1 1-6 6M8 5v3h2.5" /></svg>
                { breakable(countdown.config, '.') }
            </span>
        </>
    }
}
