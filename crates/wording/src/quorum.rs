//! What the KRaft quorum does.

use highwater_engine::World;
use highwater_engine::notes::{Note, RaftNote, Resignation};

use super::Importance::{Fault, Notable, Routine};
use super::Sentence;
use super::phrases::{duration, list};

pub(super) fn describe(world: &World, who: &str, note: &Note, raft: &RaftNote) -> Sentence {
    // A combined node is a controller in what it does for the quorum.
    let spec = note.host.and_then(|host| world.host(host).server_spec());
    let who = spec
        .filter(|spec| spec.is_controller)
        .map_or(who.into(), |spec| t!("controller {}", spec.id));
    match raft {
        RaftNote::LostLeader { leader, timeout } => Notable.says(t!(
            "{who} has not heard from the active controller, {leader}, for {} \
             (controller.quorum.fetch.timeout.ms), and asks the others whether they would vote for it.",
            duration(*timeout)
        )),
        RaftNote::BecameCandidate { epoch } => Routine.says(t!(
            "{who} has a majority's pre-votes, and stands for election in quorum epoch {epoch}."
        )),
        RaftNote::Voted { epoch, candidate } => {
            Routine.says(t!("{who} votes for controller {candidate} in quorum epoch {epoch}."))
        }
        RaftNote::BecameLeader { epoch, votes } => Notable.says(t!(
            "{who} is elected active controller for quorum epoch {epoch}, by the vote of {}.",
            list(votes.iter().map(ToString::to_string).collect())
        )),
        RaftNote::BecameFollower { epoch, leader } => Routine.says(t!(
            "{who} now copies the metadata log from controller {leader}, the leader of quorum epoch {epoch}."
        )),
        RaftNote::Resigned { reason: Resignation::CheckQuorum(silence), .. } => Fault.says(t!(
            "{who} resigns: no majority has fetched from it for {} (1.5 × \
             controller.quorum.fetch.timeout.ms). Nothing can fail over until a controller is elected.",
            duration(*silence)
        )),
        RaftNote::Resigned { reason: Resignation::ShuttingDown, .. } => Notable.says(t!(
            "{who} resigns as it shuts down, so that the others can elect a successor at once."
        )),
        RaftNote::Resigned { reason: Resignation::RemovedFromVoters, .. } => {
            Notable.says(t!("{who} resigns, since it is no longer a voter."))
        }
        RaftNote::Truncated { from, to } => Routine.says(t!(
            "{who} drops {count} metadata {count|record|records} that the quorum never committed.",
            count = from - to
        )),
        RaftNote::LoadedSnapshot { end_offset } => Notable.says(t!(
            "{who} is too far behind for the metadata log, and loads a snapshot up to offset {end_offset}."
        )),
        RaftNote::AskedToJoin { replaces_itself: false } => Notable.says(t!(
            "{who} is no voter, and asks to become one (controller.quorum.auto.join.enable)."
        )),
        RaftNote::AskedToJoin { replaces_itself: true } => Notable.says(t!(
            "{who} has a new disk, so it asks to remove the voter that it was with the old one \
             (controller.quorum.auto.join.enable)."
        )),
        RaftNote::WrongClusterId { peer } => Fault.says(t!(
            "{who} and node {peer} refuse each other: their disks were formatted with different cluster ids."
        )),
    }
}
