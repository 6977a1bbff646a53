//! Lines that act on nodes and links.

use highwater_engine::protocol::AdminRequest;
use highwater_engine::sim::{self, Action, HostId, NodeSpec};
use highwater_engine::types::{NodeId, Uuid};
use highwater_syntax::{Command, ProcessAction, Target, limits};

use super::Session;
use super::jobs::{self, Step};
use crate::uuid::parse_uuid;
use crate::{RefusalReason, Warning};

impl Session {
    pub(super) fn apply_fault(
        &mut self,
        line: u32,
        command: &Command,
    ) -> Result<(), RefusalReason> {
        let action = match command {
            Command::Process { action, targets } => {
                let action = match action {
                    ProcessAction::Stop => Action::Stop,
                    ProcessAction::Kill => Action::Kill,
                    ProcessAction::Start => Action::Start,
                    ProcessAction::Pause => Action::Pause,
                    ProcessAction::Resume => Action::Resume,
                    ProcessAction::PowerOff => Action::PowerOff,
                };
                return self.apply_to_each(line, targets, &action);
            }
            Command::Wipe { targets, cluster_id } => {
                let cluster_id = cluster_id.as_deref().map(cluster_id_of);
                return self.apply_to_each(line, targets, &|host| Action::Wipe(host, cluster_id));
            }
            Command::Cut { from, to, one_way } => {
                Action::Cut { from: self.hosts(from)?, to: self.hosts(to)?, one_way: *one_way }
            }
            Command::Isolate(targets) => return self.isolate(targets),
            Command::Slow { from, to, delay } => {
                Action::Slow { from: self.hosts(from)?, to: self.hosts(to)?, delay: *delay }
            }
            Command::Heal { from, to } => {
                Action::Heal { from: self.hosts(from)?, to: self.hosts(to)? }
            }
            _ => return Ok(()),
        };
        self.apply(HostId::ADMIN, action)
    }

    /// A zone keeps the links inside it. Whatever else is named loses all of its own.
    fn isolate(&mut self, targets: &[Target]) -> Result<(), RefusalReason> {
        let (mut actions, mut others) = (Vec::new(), Vec::new());
        for target in targets {
            match target {
                Target::Zone(zone) => actions.push(Action::IsolateZone {
                    zone: zone.as_str().into(),
                    hosts: self.zone(zone)?,
                }),
                _ => others.push(target.clone()),
            }
        }
        if !others.is_empty() {
            actions.push(Action::Isolate(self.hosts(&others)?));
        }
        actions.into_iter().try_for_each(|action| self.apply(HostId::ADMIN, action))
    }

    pub(super) fn apply(&mut self, host: HostId, action: Action) -> Result<(), RefusalReason> {
        self.world.apply(action).map_err(|reason| self.wrong_state(host, reason))
    }

    fn wrong_state(&self, host: HostId, reason: sim::Refusal) -> RefusalReason {
        RefusalReason::WrongState { name: self.world.host(host).name.to_string(), reason }
    }

    /// A host that is already as the line wants it gets a warning; any other misfit refuses the line.
    fn apply_to_each(
        &mut self,
        line: u32,
        targets: &[Target],
        action: &dyn Fn(HostId) -> Action,
    ) -> Result<(), RefusalReason> {
        let hosts = self.hosts(targets)?;
        let is_whole_rack =
            targets.iter().any(|it| matches!(it, Target::Rack(_) | Target::Zone(_)));
        let mut warnings = Vec::new();
        for &host in &hosts {
            let Err(reason) = self.world.check(&action(host)) else { continue };
            let is_harmless = match action(host) {
                // A zone's clients have no disk to wipe.
                Action::Wipe(..) => is_whole_rack && reason == sim::Refusal::NotANode,
                Action::Start(_) => is_whole_rack,
                Action::Pause(_) => is_whole_rack || reason == sim::Refusal::AlreadyPaused,
                _ => true,
            };
            if !is_harmless {
                return Err(self.wrong_state(host, reason));
            }
            warnings
                .push(Warning::NoEffect { name: self.world.host(host).name.to_string(), reason });
        }
        self.warn(line, warnings);
        for host in hosts {
            // Whatever is refused here has just been warned about.
            _ = self.world.apply(action(host));
        }
        Ok(())
    }

    fn free_node_id(&self, after: NodeId) -> NodeId {
        (after..NodeId::MAX)
            .map(|id| id + 1)
            .find(|&id| self.world.node(id).is_none())
            .unwrap_or(after)
    }

    fn add_node(&mut self, node: &NodeSpec) -> Result<(), RefusalReason> {
        let holder = self.world.node(node.id).map_or(&node.name, |host| &host.name);
        let name = holder.to_string();
        self.world
            .add_node(node)
            .map(drop)
            .map_err(|reason| RefusalReason::WrongState { name, reason })
    }

    pub(super) fn add_broker(
        &mut self,
        id: Option<NodeId>,
        rack: Option<&str>,
    ) -> Result<(), RefusalReason> {
        limits::BROKERS.check(self.brokers().count() as u64 + 1)?;
        let highest = self.brokers().map(|(id, _)| id).max().unwrap_or(0);
        let id = id.unwrap_or(self.free_node_id(highest));
        let (name, rack) = (format!("b{id}").into(), rack.map(Into::into));
        self.add_node(&NodeSpec { name, id, is_broker: true, is_controller: false, rack })
    }

    pub(super) fn add_controller(
        &mut self,
        id: Option<NodeId>,
        rack: Option<&str>,
    ) -> Result<(), RefusalReason> {
        if !self.controllers().any(|host| host.disk.raft.kraft_version() > 0) {
            return Err(RefusalReason::StaticQuorum);
        }
        let number = self.controllers().count() + 1;
        limits::CONTROLLER_NODES.check(number as u64)?;
        let (name, id) = (format!("c{number}").into(), id.unwrap_or(self.free_node_id(100)));
        let rack = rack.map(Into::into);
        self.add_node(&NodeSpec { name, id, is_broker: false, is_controller: true, rack })
    }

    pub(super) fn remove_broker(&self, target: &Target) -> Result<Vec<Step>, RefusalReason> {
        let (id, host) = self.broker(target)?;
        let mut steps = vec![Step::Stop(host.id), Step::AwaitExit(host.id)];
        steps.extend(jobs::change(AdminRequest::UnregisterBroker(id)));
        Ok(steps)
    }

    pub(super) fn rolling_restart(&self) -> Vec<Step> {
        let mut steps = Vec::new();
        for (_, host) in self.brokers().filter(|(_, host)| !host.is_down() && !host.paused) {
            steps.extend(
                [Step::Stop, Step::AwaitExit, Step::Start, Step::AwaitInSync]
                    .map(|step| step(host.id)),
            );
        }
        steps
    }
}

/// `kafka-storage.sh` takes any text as a cluster id. All that matters here is whether two differ.
fn cluster_id_of(text: &str) -> Uuid {
    let digest =
        text.bytes().fold(0_u64, |sum, byte| sum.wrapping_mul(257).wrapping_add(byte.into()));
    parse_uuid(text).unwrap_or(Uuid(0, digest))
}
