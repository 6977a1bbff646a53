//! What the user does, and how processes end.

use highwater_engine::World;
use highwater_engine::actions::{Action, ClientCommand, DiskAction};
use highwater_engine::config::{Configs, is_secret};
use highwater_engine::ids::HostId;
use highwater_engine::notes::{Exit, NoteKind};

use super::Importance::{Fault, Notable, Routine};
use super::Sentence;
use super::phrases::{self, duration, host, hosts, list};

/// Whether the note only repeats another, or is a tool's request.
pub(super) fn is_plumbing(kind: &NoteKind) -> bool {
    matches!(
        kind,
        NoteKind::Action(Action::Command(HostId::ADMIN, _))
            | NoteKind::Exited(Exit::Killed | Exit::PoweredOff)
    )
}

fn links(world: &World, from: &[HostId], to: &[HostId]) -> String {
    match (from, to) {
        ([], _) => t!("every link"),
        (_, []) => t!("every link of {}", hosts(world, from)),
        _ if from == to => t!("the network among {}", hosts(world, from)),
        _ => t!("the network from {} to {}", hosts(world, from), hosts(world, to)),
    }
}

fn settings(changed: &Configs) -> String {
    let told = changed.iter().filter(|(name, _)| !is_secret(name));
    list(told.map(|(name, value)| format!("{name}={value}")).collect())
}

/// The actions that the lines of a set-up take, told as part of the scene.
pub(super) fn set_up(world: &World, taken: &Action) -> Sentence {
    let who = |id: &HostId| host(world, *id);
    match taken {
        Action::Slow { from, to, delay } => Notable.says(t!(
            "In this scene, {} is slowed by {} each way.",
            links(world, from, to),
            duration(*delay)
        )),
        Action::Limit { hosts: limited, speed } => Notable.says(t!(
            "In this scene, the link of {} carries only {}.",
            hosts(world, limited),
            phrases::speed(*speed)
        )),
        Action::Preload(preload) => Notable.says(t!(
            "In this scene, topic {} already holds {}.",
            preload.topic,
            phrases::bytes(preload.bytes)
        )),
        Action::Reconfigure { host, changed, .. } => match settings(changed) {
            told if told.is_empty() => Routine.says(t!("{} gets new settings.", who(host))),
            told => Notable.says(t!("In this scene, {} has {told}.", who(host))),
        },
        Action::Stop(id) => Routine.says(t!("{} closes, to take up its settings.", who(id))),
        Action::Start(id) => Routine.says(t!("{} opens again.", who(id))),
        Action::Command(id, ClientCommand::Send(send)) => Routine.says(t!(
            "{} sends {count} {count|record|records}.",
            who(id),
            count = send.count
        )),
        _ => action(world, taken),
    }
}

/// The actions that make a drill's fault, which are no more the user's than a set-up is.
pub(super) fn of_drill(world: &World, taken: &Action) -> Sentence {
    let who = |id: &HostId| host(world, *id);
    Fault.says(match taken {
        Action::Start(id) => return Notable.says(t!("{} is started.", who(id))),
        Action::Stop(id) => return Notable.says(t!("{} is stopped gracefully.", who(id))),
        Action::Kill(id) => t!("{} is killed.", who(id)),
        Action::Pause(id) => t!("{} freezes. Its connections stay open, but silent.", who(id)),
        Action::PowerOff(id) => t!("{} loses power.", who(id)),
        Action::Wipe(id, _) => t!("{} gets an empty disk.", who(id)),
        Action::Cut { from, to, one_way: true } => t!(
            "The connections opened by {} to {} are blocked.",
            hosts(world, from),
            hosts(world, to)
        ),
        Action::Cut { from, to, .. } => t!("A cut blocks {}.", links(world, from, to)),
        Action::Isolate(ids) => t!("A cut blocks {}.", links(world, ids, &[])),
        Action::Slow { from, to, delay } => {
            t!("A delay of {} each way slows {}.", duration(*delay), links(world, from, to))
        }
        Action::Reconfigure { host, changed, .. } if !settings(changed).is_empty() => {
            t!("Someone sets {} on {}.", settings(changed), who(host))
        }
        Action::Disk(id, DiskAction::Fill) => t!("The disk of {} fills up.", who(id)),
        Action::Disk(id, DiskAction::Slow(time)) => {
            t!("The disk of {} slows down: each write takes {}.", who(id), duration(*time))
        }
        _ => return set_up(world, taken),
    })
}

pub(super) fn action(world: &World, action: &Action) -> Sentence {
    let who = |id: &HostId| host(world, *id);
    let links = |from: &[HostId], to: &[HostId]| links(world, from, to);
    match action {
        Action::Start(id) => Notable.says(t!("You start {}.", who(id))),
        Action::Stop(id) => Notable.says(t!("You stop {} gracefully.", who(id))),
        Action::Kill(id) => {
            Fault.says(t!("You kill {}. It gets no chance to hand over its work.", who(id)))
        }
        Action::Pause(id) => {
            Fault.says(t!("You freeze {}. Its connections stay open, but silent.", who(id)))
        }
        Action::Resume(id) => Notable.says(t!("You resume {}.", who(id))),
        Action::PowerOff(id) => Fault.says(t!("You cut the power to {}. It goes silent.", who(id))),
        Action::Wipe(id, None) => Fault.says(t!("You give {} an empty disk.", who(id))),
        Action::Wipe(id, Some(_)) => Fault.says(t!(
            "You give {} an empty disk, formatted with a cluster id of your choice.",
            who(id)
        )),
        Action::Cut { from, to, one_way: true } => Fault.says(t!(
            "You block the connections opened by {} to {}.",
            hosts(world, from),
            hosts(world, to)
        )),
        Action::Cut { from, to, .. } => Fault.says(t!("You cut {}, both ways.", links(from, to))),
        Action::Isolate(ids) => Fault.says(t!("You cut {}.", links(ids, &[]))),
        Action::IsolateZone { zone, hosts: inside } => Fault.says(t!(
            "You cut zone {zone} off from everything else. It holds {}, whose links to each other stay.",
            hosts(world, inside)
        )),
        Action::Slow { from, to, delay } => {
            Notable.says(t!("You slow {} by {} each way.", links(from, to), duration(*delay)))
        }
        Action::Heal { from, to } => Notable.says(t!("You heal {}.", links(from, to))),
        Action::Limit { hosts: limited, speed } => Notable.says(t!(
            "You narrow the link of {} to {} each way.",
            hosts(world, limited),
            phrases::speed(*speed)
        )),
        Action::Hold { from, to, request } => Notable.says(t!(
            "You hold back the next {request} request from {} to {}, and all that follows it on its connection.",
            hosts(world, from),
            hosts(world, to)
        )),
        Action::Release { from, .. } if from.is_empty() => Notable.says(t!("You release every held request.")),
        Action::Release { from, .. } => Notable.says(t!("You release the held requests of {}.", hosts(world, from))),
        Action::Disk(id, action) => disk(world, *id, *action),
        Action::Preload(preload) => Notable.says(t!(
            "You put {} of old records into topic {}, on every replica.",
            phrases::bytes(preload.bytes),
            preload.topic
        )),
        Action::Reconfigure { host, changed, .. } => {
            let told = settings(changed);
            Notable.says(match told.is_empty() {
                true => t!("You change the settings of {}.", who(host)),
                false => t!("You set {told} on {}.", who(host)),
            })
        }
        Action::Command(id, command) => Routine.says(match command {
            ClientCommand::Send(send) => {
                t!("You have {} send {count} {count|record|records}.", who(id), count = send.count)
            }
            ClientCommand::Resend(1, _) => t!("You have {} send its last event again.", who(id)),
            ClientCommand::Resend(count, _) => {
                t!("You have {} send its last {count} events again.", who(id))
            }
            ClientCommand::Transaction(call, _) => {
                t!("You have {} call {}.", who(id), call.method())
            }
            ClientCommand::Call(_) => t!("{} sends a request.", who(id)),
            _ => t!("{} changes its pace.", who(id)),
        }),
    }
}

fn disk(world: &World, id: HostId, action: DiskAction) -> Sentence {
    let who = host(world, id);
    let is_controller = world.host(id).server_spec().is_some_and(|spec| spec.is_controller);
    match action {
        DiskAction::Fill => Fault.says(t!("You fill the disk of {who}. Its next write will fail.")),
        DiskAction::Slow(time) if is_controller => Fault.says(t!(
            "You slow the disk of {who}: each write takes {}. Its part in the quorum waits for each.",
            duration(time)
        )),
        DiskAction::Slow(time) => Fault.says(t!(
            "You slow the disk of {who}: each write takes {}. Its heartbeats need no disk, and go on.",
            duration(time)
        )),
        DiskAction::Heal => Notable.says(t!("You repair the disk of {who}. It keeps its data.")),
        DiskAction::Resize(bytes) => Notable.says(t!("You resize the disk of {who} to {}.", phrases::bytes(bytes))),
        DiskAction::RecoverIn(time) => Routine.says(t!("You have {who} take {} to recover its logs.", duration(time))),
    }
}

pub(super) fn exit(who: &str, exit: Exit) -> Sentence {
    match exit {
        Exit::Stopped => Routine.says(t!("{who} has stopped.")),
        Exit::Killed => Routine.says(t!("{who} dies, and its connections are reset.")),
        Exit::PoweredOff => Routine.says(t!("{who} loses power.")),
        Exit::RegistrationTimedOut => Fault
            .says(t!("{who} gives up and exits: no controller registered it in time \
             (initial.broker.registration.timeout.ms).")),
        Exit::LogDirFailed => Fault.says(t!(
            "{who} halts: its disk has no space left for a write, and it has no other log directory."
        )),
        Exit::MetadataLogFailed => Fault.says(t!(
            "{who} halts: its disk has no space left, and a node cannot go on without writing its metadata log."
        )),
        Exit::PollThrew => Fault.says(t!("{who} closes and exits, because poll threw.")),
        Exit::TransactionFailed => {
            Fault.says(t!("{who} closes and exits, because its transaction failed."))
        }
        Exit::MetadataLogDiverged => Fault.says(t!(
            "{who} exits: the active controller lacks metadata that the quorum had committed."
        )),
    }
}
