//! What the controllers say to each other.

use highwater_engine::World;
use highwater_engine::ids::NodeId;
use highwater_engine::inspect::{Host, Lane, Payload, QuorumRole, Transit};
use highwater_engine::protocol::{QuorumAnswer, QuorumRequest, Request, Response};
use highwater_engine::time::Millis;

use super::{Answer, Election, Outcome, Tally, Voter, is_controller};

/// A round that failed is over in an instant, so its answers stay between the voters this long.
const FAILED_ROUND_MS: Millis = 1_000;

/// What one voter wants of another.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Exchange {
    pub asker: NodeId,
    pub peer: NodeId,
    pub call: Call,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Call {
    /// A KRaft leader pushes nothing: its followers pull.
    Fetch {
        is_answered: bool,
    },
    Vote {
        pre_vote: bool,
        answer: Answer,
    },
    BeginQuorumEpoch,
    EndQuorumEpoch,
}

/// A request or a response on its way from one controller to another.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Message {
    pub asker: NodeId,
    pub peer: NodeId,
    pub is_response: bool,
    pub per_mille: u32,
    pub has_records: bool,
    /// A fetch or its answer.
    pub is_routine: bool,
}

/// At most one for each asker and peer.
pub(super) fn exchanges(
    world: &World,
    voters: &[Voter],
    election: Option<&Election>,
) -> Vec<Exchange> {
    let mut exchanges = Vec::new();
    for asker in voters {
        let round = election.and_then(|it| it.tallies.iter().rfind(|it| it.candidate == asker.id));
        for peer in voters.iter().filter(|peer| peer.id != asker.id) {
            let call = round.and_then(|round| vote_call(round, peer.id));
            let call = call.or_else(|| other_call(world, asker.id, peer.id));
            exchanges.extend(call.map(|call| Exchange { asker: asker.id, peer: peer.id, call }));
        }
    }
    exchanges
}

fn vote_call(round: &Tally, peer: NodeId) -> Option<Call> {
    let &(_, answer) = round.answers.iter().find(|(id, _)| *id == peer)?;
    let has_just_failed = round.outcome == Outcome::Lost && round.age_ms < Some(FAILED_ROUND_MS);
    (round.outcome == Outcome::Open || has_just_failed)
        .then_some(Call::Vote { pre_vote: round.pre_vote, answer })
}

fn other_call(world: &World, asker: NodeId, peer: NodeId) -> Option<Call> {
    let (host, peer_host) = (world.node(asker).filter(|it| !it.paused)?, world.node(peer)?);
    let is_reached = can_answer(world, asker, peer);
    match role(host)? {
        QuorumRole::Follower { leader, .. } if *leader == peer => {
            let is_answered = is_reached && matches!(role(peer_host), Some(QuorumRole::Leader(_)));
            Some(Call::Fetch { is_answered })
        }
        QuorumRole::Leader(leader) if is_reached && leader.is_announcing_to(peer) => {
            Some(Call::BeginQuorumEpoch)
        }
        QuorumRole::Resigned { unacknowledged, .. }
            if is_reached && unacknowledged.contains(&peer) =>
        {
            Some(Call::EndQuorumEpoch)
        }
        _ => None,
    }
}

fn role(host: &Host) -> Option<&QuorumRole> {
    Some(&host.raft()?.role)
}

/// Whether a request from `asker` would get to `peer`, and be read there.
pub(super) fn can_answer(world: &World, asker: NodeId, peer: NodeId) -> bool {
    let (Some(asker), Some(peer)) = (world.node(asker), world.node(peer)) else { return false };
    peer.raft().is_some() && !peer.paused && !world.network().is_cut(asker.id, peer.id)
}

/// The Raft client's packets that are moving between controllers.
fn transits(world: &World) -> impl Iterator<Item = Transit<'_>> {
    world.network().in_transit().filter(|it| {
        let is_moving = it.channel.lane == Lane::Raft && !it.arrived && !it.stalled;
        is_moving && is_controller(world.host(it.from)) && is_controller(world.host(it.to))
    })
}

pub(super) fn messages(world: &World) -> Vec<Message> {
    let message = |transit: Transit| {
        let has_records = match transit.payload {
            Payload::Response(Response::Quorum(response)) => {
                matches!(&response.answer, Ok(QuorumAnswer::Records { entries, .. }) if !entries.is_empty())
            }
            Payload::Request(_) => false,
            _ => return None,
        };
        // Time moves by whole milliseconds, so a message is drawn in the middle of the current one.
        let travelled = world.now().saturating_sub(transit.sent_at) * 1000 + 500;
        let is_response = matches!(transit.payload, Payload::Response(_));
        Some(Message {
            asker: world.host(if is_response { transit.to } else { transit.from }).node_id()?,
            peer: transit.channel.node,
            is_response,
            per_mille: (travelled / duration(&transit)).min(1000) as u32,
            has_records,
            is_routine: !is_about_leadership(transit.payload),
        })
    };
    transits(world).filter_map(message).collect()
}

fn duration(transit: &Transit) -> Millis {
    transit.due.saturating_sub(transit.sent_at).max(1)
}

fn is_about_leadership(payload: &Payload) -> bool {
    match payload {
        Payload::Request(Request::Quorum { request, .. }) => {
            !matches!(request, QuorumRequest::Fetch(_) | QuorumRequest::FetchSnapshot { .. })
        }
        Payload::Response(Response::Quorum(response)) => {
            matches!(response.answer, Ok(QuorumAnswer::Vote { .. }))
        }
        _ => false,
    }
}

/// While an election's messages are on their way, how long the quickest of them takes to arrive.
pub fn election_hop(world: &World) -> Option<Millis> {
    let is_settled = |host: &Host| {
        matches!(role(host), None | Some(QuorumRole::Leader(_) | QuorumRole::Follower { .. }))
    };
    if world.hosts().filter(|host| is_controller(host)).all(is_settled) {
        return None;
    }
    let is_news = |it: &Transit| is_about_leadership(it.payload) && !is_repeated(world, it);
    transits(world).filter(is_news).map(|it| duration(&it)).min()
}

/// A request for a vote that met an error is sent again and again, to the same end.
fn is_repeated(world: &World, transit: &Transit) -> bool {
    let Payload::Request(Request::Quorum { request, .. }) = transit.payload else { return false };
    let QuorumRequest::Vote { candidate, voter, .. } = request else { return false };
    let mut rounds = world.auditor().elections().rounds().iter();
    let round = rounds.rfind(|round| round.candidate == candidate.id);
    round.is_some_and(|round| round.replies.contains_key(&voter.id))
}
