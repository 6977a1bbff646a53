//! Lines that break and mend processes, disks and links.

use highwater_engine::actions::{Action, ActionError};
use highwater_engine::ids::{HostId, Uuid};
use highwater_syntax::{Command, ProcessAction, Target};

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
            // A zone's clients have no disk to wipe.
            Action::Wipe(..) => is_whole_rack && reason == ActionError::NotANode,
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
