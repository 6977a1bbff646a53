//! Between elections: whether the leader still has a majority behind it.

use highwater_engine::World;
use highwater_engine::ids::NodeId;
use highwater_engine::inspect::QuorumRole;

use super::traffic::can_answer;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Support {
    /// The running leader of the latest epoch that has one.
    pub leader: Option<NodeId>,
    /// That leader and the voters that can fetch from it. Without one, the voters that are running.
    pub present: Vec<NodeId>,
    pub absent: Vec<NodeId>,
}

pub(super) fn support(world: &World) -> Support {
    let role = |id: NodeId| Some(&world.node(id).filter(|it| !it.paused)?.raft()?.role);
    let leaders =
        world.hosts().filter_map(|host| Some((host.raft_storage().epoch, host.node_id()?)));
    let leaders = leaders.filter(|&(_, id)| matches!(role(id), Some(QuorumRole::Leader(_))));
    let leader = leaders.max().map(|(_, id)| id);
    let is_present = |&voter: &NodeId| match (leader, role(voter)) {
        (None, _) => world.node(voter).is_some_and(|it| !it.is_down() && !it.paused),
        (Some(id), Some(&QuorumRole::Follower { leader, .. })) => {
            leader == id && can_answer(world, voter, id)
        }
        (Some(id), _) => voter == id,
    };
    let voters = world.auditor().voters().iter().map(|voter| voter.id);
    let (mut present, absent): (Vec<_>, _) = voters.partition(is_present);
    present.sort_by_key(|&id| Some(id) != leader);
    Support { leader, present, absent }
}
