//! The controllers, each as it sees itself, and how they come to agree.

mod decision;
mod election;
mod metadata_log;
mod support;
mod traffic;

pub use decision::Decision;
pub use election::{Answer, Election, Outcome, Tally};
pub use highwater_engine::inspect::VoteRefusal;
pub use metadata_log::{Held, LogCopy, MetadataLog, Span};
pub use support::Support;
pub use traffic::{Call, Exchange, Message, election_hop};

use highwater_engine::World;
use highwater_engine::ids::{Cause, LeaderEpoch, NodeId};
use highwater_engine::inspect::{Host, QuorumRole, RaftTimer, Timer};
use highwater_engine::specs::HostSpec;
use highwater_session::Session;
use highwater_syntax::View;

use super::process::{countdown, process};
use super::{Controller, Countdown, Kind, Process, Quorum, RaftRole, hosts};

/// What the Quorum view draws.
#[derive(Clone, Default, PartialEq)]
pub struct Consensus {
    pub majority: usize,
    pub voters: Vec<Voter>,
    /// The controllers that have no vote.
    pub observers: Vec<Process>,
    pub election: Option<Election>,
    pub support: Support,
    pub exchanges: Vec<Exchange>,
    pub messages: Vec<Message>,
    pub log: MetadataLog,
    /// Each producer with its acknowledged records, and each consumer with those it has received.
    pub clients: Vec<(Process, u64)>,
}

#[derive(Clone, PartialEq)]
pub struct Voter {
    pub id: NodeId,
    pub process: Process,
    pub role: RaftRole,
    pub epoch: LeaderEpoch,
    pub timeout: Option<(Timeout, Countdown)>,
    /// Whom it has voted for, until it learns who has won.
    pub voted_for: Option<NodeId>,
    /// It is a combined node.
    pub is_broker: bool,
    /// A leader's election.
    pub elected_by: Cause,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Timeout {
    /// A follower that cannot fetch asks for pre-votes.
    Fetch,
    /// A voter that sees no leader elected tries again.
    Election,
    /// A leader that no majority fetches from resigns.
    CheckQuorum,
}

impl Timeout {
    /// A healthy fetch resets the fetch timeout and check-quorum before half of either has gone.
    pub fn is_running_out(self, countdown: &Countdown) -> bool {
        self == Timeout::Election || countdown.left_ms * 2 <= countdown.total_ms
    }
}

pub(super) fn quorum(session: &Session, view: View) -> Quorum {
    let world = session.world();
    let leaders = world.hosts().filter(|host| host.raft().is_some_and(|it| it.leader().is_some()));
    let epoch = leaders.map(|host| host.raft_storage().epoch).max().unwrap_or(LeaderEpoch::INITIAL);
    let hosts = || world.hosts().filter(|host| is_controller(host));
    let controllers: Vec<_> = hosts().map(|host| controller(world, host, epoch)).collect();
    Quorum {
        dynamic: hosts().any(|host| host.raft_storage().kraft_version() > 0),
        active: session.active_controller(),
        committed: world.metadata().end_offset,
        consensus: (view == View::Quorum).then(|| consensus(session, &controllers)),
        controllers,
    }
}

fn is_voter(world: &World, host: &Host) -> bool {
    world.auditor().voters().iter().any(|it| Some(it.id) == host.node_id())
}

fn is_controller(host: &Host) -> bool {
    host.server_spec().is_some_and(|spec| spec.is_controller)
}

fn controller(world: &World, host: &Host, leading_epoch: LeaderEpoch) -> Controller {
    let storage = host.raft_storage();
    let while_down = if is_voter(world, host) { RaftRole::Unattached } else { RaftRole::Observer };
    let role = host.raft().map_or(while_down, |raft| match raft.role {
        QuorumRole::Leader(_) if storage.epoch < leading_epoch => RaftRole::StaleLeader,
        QuorumRole::Leader(_) => RaftRole::Leader,
        _ if !raft.is_voter(storage) => RaftRole::Observer,
        QuorumRole::Follower { .. } => RaftRole::Follower,
        QuorumRole::Prospective { .. } => RaftRole::Prospective,
        QuorumRole::Candidate { .. } => RaftRole::Candidate,
        QuorumRole::Unattached => RaftRole::Unattached,
        QuorumRole::Resigned { .. } => RaftRole::Resigned,
    });
    let mut process = process(world, host, Kind::Controller);
    // A combined node does that as a broker.
    process.strain.recovery = None;
    process.countdown = timeout(world, host, role)
        .and_then(|(timeout, it)| timeout.is_running_out(&it).then_some(it));
    Controller { process, role, epoch: storage.epoch }
}

/// The timeout that ends a controller's role, unless it hears from the others first.
fn timeout(world: &World, host: &Host, role: RaftRole) -> Option<(Timeout, Countdown)> {
    let (timeout, timer, config) = match role {
        RaftRole::Follower => {
            (Timeout::Fetch, RaftTimer::Fetch, "controller.quorum.fetch.timeout.ms")
        }
        RaftRole::Leader | RaftRole::StaleLeader => (
            Timeout::CheckQuorum,
            RaftTimer::CheckQuorum,
            "1.5 × controller.quorum.fetch.timeout.ms",
        ),
        RaftRole::Observer => return None,
        _ => (Timeout::Election, RaftTimer::Election, "controller.quorum.election.timeout.ms"),
    };
    let voters = host.raft()?.voters(host.raft_storage());
    let timer = host.timer(Timer::Raft(timer)).filter(|_| voters.majority() > 1 && !host.paused)?;
    Some((timeout, countdown(world, config, timer.since, timer.until - timer.since, 0)?))
}

fn consensus(session: &Session, controllers: &[Controller]) -> Consensus {
    let world = session.world();
    let (mut voters, mut observers) = (Vec::new(), Vec::new());
    for controller in controllers {
        match voter(world, controller) {
            Some(voter) => voters.push(voter),
            None => observers.push(controller.process.clone()),
        }
    }
    let election = election::election(world);
    Consensus {
        majority: world.auditor().voters().majority(),
        exchanges: traffic::exchanges(world, &voters, election.as_ref()),
        support: support::support(world),
        messages: traffic::messages(world),
        log: metadata_log::metadata_log(session),
        clients: hosts(session).filter_map(|host| client(world, host)).collect(),
        voters,
        observers,
        election,
    }
}

/// While the voters change, a controller takes part if either it or the quorum counts it as one.
fn voter(world: &World, controller: &Controller) -> Option<Voter> {
    let id = controller.process.id?;
    let host = world.node(id)?;
    let is_undecided = controller.role == RaftRole::Unattached && !host.is_down();
    (controller.role != RaftRole::Observer || is_voter(world, host)).then(|| Voter {
        id,
        // The timeout is drawn whether it is running out or not.
        process: Process { countdown: None, ..controller.process.clone() },
        role: controller.role,
        epoch: controller.epoch,
        timeout: timeout(world, host, controller.role),
        voted_for: host.raft_storage().voted_for.map(|it| it.id).filter(|_| is_undecided),
        is_broker: host.server_spec().is_some_and(|spec| spec.is_broker),
        elected_by: host.raft().filter(|it| it.leader().is_some()).and_then(|it| it.cause),
    })
}

fn client(world: &World, host: &Host) -> Option<(Process, u64)> {
    let auditor = world.auditor();
    Some(match host.spec {
        HostSpec::Producer(_) => {
            (process(world, host, Kind::Producer), auditor.client(host.id).map_or(0, |it| it.acked))
        }
        HostSpec::Consumer(ref spec) if spec.output.is_none() => {
            let received = auditor.consumer(host.id).map_or(0, |it| it.received);
            (process(world, host, Kind::Consumer), received)
        }
        _ => return None,
    })
}

pub(super) fn list(ids: &mut dyn Iterator<Item = NodeId>) -> String {
    let ids: Vec<String> = ids.map(|id| id.to_string()).collect();
    format!("[{}]", ids.join(","))
}
