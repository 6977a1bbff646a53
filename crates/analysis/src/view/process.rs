//! A process's state, and the timeout that is running out on it.

use highwater_engine::World;
use highwater_engine::inspect::{Host, ProcessStatus};
use highwater_engine::notes::Exit;
use highwater_engine::time::Millis;
use highwater_session::Session;

use super::partition::PartitionView;
use super::{Broker, Countdown, Kind, Life, Process, Strain};

pub(super) fn process(world: &World, host: &Host, kind: Kind) -> Process {
    let life = match host.status {
        _ if host.paused => Life::Paused,
        _ if host.outside().is_some_and(|it| !it.is_connected()) => Life::Disconnected,
        ProcessStatus::Booting | ProcessStatus::Running => Life::Running,
        ProcessStatus::Stopping if host.will_restart() => Life::Restarting,
        ProcessStatus::Stopping => Life::Stopping,
        ProcessStatus::Down(Exit::Killed) => Life::Killed,
        ProcessStatus::Down(Exit::PoweredOff) => Life::PoweredOff,
        _ if host.has_halted() => Life::Halted,
        ProcessStatus::Down(_) => Life::Stopped,
    };
    let ledger = world.auditor().client(host.id);
    let error = ledger.and_then(|ledger| ledger.last_error);
    Process {
        kind,
        name: host.name.to_string(),
        id: host.node_id(),
        life,
        countdown: None,
        error: error.map(|(error, _)| error.name().into()),
        has_recovered: ledger.is_some_and(|ledger| ledger.has_recovered),
        strain: Strain::of(world, host),
        is_outside: host.outside().is_some(),
        appearance: 0,
    }
}

/// A timeout of `total_ms` that began at `since`, once more than `usual_ms` of it have gone.
pub(super) fn countdown(
    world: &World,
    config: &'static str,
    since: Millis,
    total_ms: Millis,
    usual_ms: Millis,
) -> Option<Countdown> {
    let gone = world.now().saturating_sub(since);
    (gone >= usual_ms).then_some(Countdown {
        config,
        left_ms: total_ms.saturating_sub(gone),
        total_ms,
    })
}

/// How long a heartbeat may take before its absence is worth showing. One that cannot come is
/// missed at once.
pub(super) fn usual_silence(world: &World, host: &Host, interval: Millis) -> Millis {
    let has_gone = host.outside().is_some_and(|it| !it.is_connected());
    if host.is_down() || host.paused || has_gone {
        0
    } else {
        interval * 5 / 4 + 2 * world.network().latency()
    }
}

pub(super) fn broker(session: &Session, host: &Host, shown: &[PartitionView]) -> Broker {
    let world = session.world();
    let mut process = process(world, host, Kind::Broker);
    let id = process.id.unwrap_or_default();
    let fenced = !world.metadata().is_unfenced(id);
    process.countdown = broker_session(session, host).filter(|_| !fenced);
    let lifecycle = host.lifecycle();
    let refusal = lifecycle.filter(|it| it.epoch.is_none()).and_then(|it| it.refusal);
    process.error = refusal.map(|(code, _)| code.name().into());
    Broker {
        process,
        rack: host.server_spec().and_then(|spec| spec.rack.as_deref().map(String::from)),
        fenced,
        replicas: shown.iter().map(|partition| partition.replica(host, id)).collect(),
    }
}

fn broker_session(session: &Session, broker: &Host) -> Option<Countdown> {
    let world = session.world();
    let active = world.node(session.active_controller()?)?;
    let heard_at = active.controller()?.sessions.get(&broker.node_id()?)?.last_heartbeat_at;
    let settings = &active.running_server_spec()?.settings;
    let usual = usual_silence(world, broker, settings.heartbeat_interval);
    countdown(world, "broker.session.timeout.ms", heard_at, settings.session_timeout, usual)
}
