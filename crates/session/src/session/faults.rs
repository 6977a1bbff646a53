//! Lines that break and mend processes, disks and links.

use highwater_engine::actions::{Action, ActionError, DiskAction, Preload};
use highwater_engine::ids::{HostId, Uuid, is_internal_topic};
use highwater_engine::time::Millis;
use highwater_syntax::{Command, DiskFault, ProcessAction, Target, limits};

use super::clients::Clients;
use super::context::Context;
use super::names::Names;
use crate::uuid::parse_uuid;
use crate::{RefusalReason, Warning};

pub(super) fn apply(
    cx: &mut Context,
    clients: &Clients,
    command: &Command,
) -> Result<(), RefusalReason> {
    let names = Names { world: cx.world, clients };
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
            return apply_to_each(cx, clients, targets, &action);
        }
        Command::Wipe { targets, cluster_id } => {
            let cluster_id = cluster_id.as_deref().map(cluster_id_of);
            return apply_to_each(cx, clients, targets, &|host| Action::Wipe(host, cluster_id));
        }
        Command::StartWithRecovery { targets, recovery } => {
            return start_with_recovery(cx, clients, targets, *recovery);
        }
        Command::Disk { targets, fault } => {
            let action = match *fault {
                DiskFault::Fill => DiskAction::Fill,
                DiskFault::Slow(time) => DiskAction::Slow(time),
                DiskFault::Heal => DiskAction::Heal,
                DiskFault::Resize(bytes) => DiskAction::Resize(bytes),
            };
            return apply_to_each(cx, clients, targets, &|host| Action::Disk(host, action));
        }
        Command::Preload { topic, bytes, record_size } => {
            let topic = names.topic(topic)?.0.clone();
            return preload(cx, Preload { topic, bytes: *bytes, record_size: *record_size });
        }
        Command::Limit { targets, bytes_per_second } => {
            let (hosts, speed) = (names.hosts(targets)?, *bytes_per_second);
            let has_node = hosts.iter().any(|&host| cx.world.host(host).node_id().is_some());
            let is_idle = has_node && speed >= cx.world.cluster().hardware.bandwidth;
            cx.warn(is_idle.then_some(Warning::LimitTooHigh));
            Action::Limit { hosts, speed }
        }
        Command::Hold { from, to, request } => {
            let (from, to) = (names.hosts(from)?, names.hosts(to)?);
            if to.iter().all(|&host| cx.world.host(host).node_id().is_none()) {
                let name = to.first().map(|&host| cx.world.host(host).name.to_string());
                return Err(RefusalReason::TakesNoRequests(name.unwrap_or_default()));
            }
            Action::Hold { from, to, request }
        }
        Command::Release { from, to } => {
            let (from, to) = (names.hosts(from)?, names.hosts(to)?);
            if !cx.world.network().holds().iter().any(|hold| hold.is_between(&from, &to)) {
                cx.warn([Warning::NothingToRelease]);
                return Ok(());
            }
            Action::Release { from, to }
        }
        Command::Cut { from, to, one_way } => {
            Action::Cut { from: names.hosts(from)?, to: names.hosts(to)?, one_way: *one_way }
        }
        Command::Isolate(targets) => return isolate(cx, clients, targets),
        Command::Slow { from, to, delay } => {
            Action::Slow { from: names.hosts(from)?, to: names.hosts(to)?, delay: *delay }
        }
        Command::Heal { from, to } => {
            Action::Heal { from: names.hosts(from)?, to: names.hosts(to)? }
        }
        _ => return Ok(()),
    };
    cx.apply(HostId::ADMIN, action)
}

/// Of a zone or a list, only the brokers that are down get the recovery time.
fn start_with_recovery(
    cx: &mut Context,
    clients: &Clients,
    targets: &[Target],
    recovery: Millis,
) -> Result<(), RefusalReason> {
    let mut hosts = Names { world: cx.world, clients }.hosts(targets)?;
    let delay = |host| Action::Disk(host, DiskAction::RecoverIn(recovery));
    if let Some(&first) =
        hosts.first().filter(|_| hosts.iter().all(|&it| cx.world.check(&delay(it)).is_err()))
    {
        return Err(cx.wrong_state(first, ActionError::NotABroker));
    }
    hosts.retain(|&host| cx.world.check(&Action::Start(host)).is_ok());
    apply_to_each(cx, clients, targets, &Action::Start)?;
    // A broker reads the time as it boots, which is seconds away.
    hosts.into_iter().for_each(|host| _ = cx.world.apply(delay(host)));
    Ok(())
}

fn preload(cx: &mut Context, preload: Preload) -> Result<(), RefusalReason> {
    let name = preload.topic.to_string();
    if is_internal_topic(&name) {
        return Err(RefusalReason::InternalTopic(name));
    }
    limits::PRELOADED_SEGMENTS.check(cx.world.segments_of(&preload))?;
    cx.world.apply(Action::Preload(preload)).map_err(|reason| match reason {
        ActionError::NoRoom { host, .. } => cx.wrong_state(host, reason),
        _ => RefusalReason::WrongState { name, reason },
    })
}

/// A zone keeps the links inside it. Whatever else is named loses all of its own.
fn isolate(cx: &mut Context, clients: &Clients, targets: &[Target]) -> Result<(), RefusalReason> {
    let names = Names { world: cx.world, clients };
    let (mut actions, mut others) = (Vec::new(), Vec::new());
    for target in targets {
        match target {
            Target::Zone(zone) => actions
                .push(Action::IsolateZone { zone: zone.as_str().into(), hosts: names.zone(zone)? }),
            _ => others.push(target.clone()),
        }
    }
    if !others.is_empty() {
        actions.push(Action::Isolate(names.hosts(&others)?));
    }
    actions.into_iter().try_for_each(|action| cx.apply(HostId::ADMIN, action))
}

/// A host that is already as the line wants it gets a warning; any other misfit refuses the line.
fn apply_to_each(
    cx: &mut Context,
    clients: &Clients,
    targets: &[Target],
    action: &dyn Fn(HostId) -> Action,
) -> Result<(), RefusalReason> {
    let hosts = Names { world: cx.world, clients }.hosts(targets)?;
    let is_whole_rack = targets.iter().any(|it| matches!(it, Target::Rack(_) | Target::Zone(_)));
    let mut warnings = Vec::new();
    for &host in &hosts {
        let Err(reason) = cx.world.check(&action(host)) else { continue };
        let is_harmless = match action(host) {
            _ if reason == ActionError::NotSimulated => false,
            // A zone's clients have no disk.
            Action::Wipe(..) | Action::Disk(..) => is_whole_rack && reason == ActionError::NotANode,
            Action::Start(_) => is_whole_rack,
            Action::Pause(_) => is_whole_rack || reason == ActionError::AlreadyPaused,
            _ => true,
        };
        if !is_harmless {
            return Err(cx.wrong_state(host, reason));
        }
        warnings.push(Warning::NoEffect { name: cx.world.host(host).name.to_string(), reason });
    }
    cx.warn(warnings);
    for host in hosts {
        // Whatever is refused here has just been warned about.
        _ = cx.world.apply(action(host));
    }
    Ok(())
}

/// `kafka-storage.sh` takes any text as a cluster id. All that matters here is whether two differ.
fn cluster_id_of(text: &str) -> Uuid {
    let digest =
        text.bytes().fold(0_u64, |sum, byte| sum.wrapping_mul(257).wrapping_add(byte.into()));
    parse_uuid(text).unwrap_or(Uuid(0, digest))
}
