//! What a server prints as it starts, stops and halts.

use highwater_engine::ids::NodeId;
use highwater_engine::notes::{BrokerNote, DiskWrite, Exit, LifecycleLine};
use highwater_engine::specs::ServerSpec;

use super::Line;
use super::LineKind::{self, *};
use crate::phrases::partition_name;

const NO_SPACE: &str = "java.io.IOException: No space left on device";

fn by_lifecycle(me: NodeId, kind: LineKind, text: impl Into<String>) -> Line {
    kind.says(format!("BrokerLifecycleManager id={me}"), text)
}

fn started(me: NodeId) -> Line {
    ServerStarted.says(format!("KafkaRaftServer nodeId={me}"), "Kafka Server started")
}

fn shutting_down(me: NodeId, from: &str) -> Line {
    by_lifecycle(me, ShuttingDown, format!("Transitioning from {from} to SHUTTING_DOWN."))
}

fn shut_down(me: NodeId) -> Line {
    ShutDown.says(format!("BrokerServer id={me}"), "shut down completed")
}

pub(super) fn lifecycle(me: NodeId, line: LifecycleLine) -> Line {
    let unsent = "because the RPC got timed out before it could be sent.";
    let (kind, text) = match line {
        LifecycleLine::ControllerStarted => return started(me),
        LifecycleLine::RecoveringLogs(count) => {
            let text =
                format!("Recovering {count} logs from … since no clean shutdown file was found");
            return RecoveringLogs.says("", text);
        }
        LifecycleLine::ShutDown => return shut_down(me),
        LifecycleLine::Registered => {
            (Registered, format!("Successfully registered broker {me} with broker epoch …"))
        }
        LifecycleLine::RegistrationTimedOut => {
            (RegistrationTimedOut, format!("Unable to register the broker {unsent}"))
        }
        LifecycleLine::CaughtUp => {
            (CaughtUp, "The broker has caught up. Transitioning from STARTING to RECOVERY.".into())
        }
        LifecycleLine::HeartbeatTimedOut => {
            (HeartbeatTimedOut, format!("Unable to send a heartbeat {unsent}"))
        }
        LifecycleLine::BeginningControlledShutdown => {
            (ControlledShutdown, "Beginning controlled shutdown.".into())
        }
        LifecycleLine::ShuttingDown { is_controlled } => {
            let from = if is_controlled { "PENDING_CONTROLLED_SHUTDOWN" } else { "RUNNING" };
            return shutting_down(me, from);
        }
    };
    by_lifecycle(me, kind, text)
}

pub(super) fn of_broker(me: NodeId, note: &BrokerNote) -> Vec<Line> {
    match note {
        BrokerNote::RegistrationRefused(error) => {
            let error = error.name();
            let text = format!(
                "Unable to register broker {me} because the controller returned error {error}"
            );
            vec![by_lifecycle(me, RegistrationRefused, text)]
        }
        BrokerNote::Serving => {
            let text = "The broker has been unfenced. Transitioning from RECOVERY to RUNNING.";
            vec![by_lifecycle(me, Unfenced, text), started(me)]
        }
        _ => Vec::new(),
    }
}

/// A full disk has its lines from the write that failed.
pub(super) fn last_words(me: NodeId, exit: Exit) -> Vec<Line> {
    match exit {
        Exit::RegistrationTimedOut => {
            let text =
                "Shutting down because we were unable to register with the controller quorum.";
            vec![
                by_lifecycle(me, GaveUpRegistering, text),
                shutting_down(me, "STARTING"),
                shut_down(me),
                start_failed(),
            ]
        }
        Exit::MetadataLogDiverged => vec![raft_thread_failed()],
        _ => Vec::new(),
    }
}

pub(super) fn write_failed(server: &ServerSpec, write: &DiskWrite) -> Vec<Line> {
    let failed = |doing: &str| WriteFailed.says("", format!("Error while {doing} {NO_SPACE}"));
    let appending = |log: &str| failed(&format!("appending records to {log} in dir …"));
    let halts = || LogDirsFailed.says("", "Shutdown broker because all log dirs in … have failed");
    match write {
        DiskWrite::Append(partition) => vec![appending(&partition_name(partition)), halts()],
        DiskWrite::HighWatermarks => {
            vec![failed("writing to checkpoint file …/replication-offset-checkpoint"), halts()]
        }
        DiskWrite::MetadataLog => vec![appending("__cluster_metadata-0"), raft_thread_failed()],
        DiskWrite::QuorumState => vec![raft_thread_failed()],
        DiskWrite::StartUp if server.is_broker => vec![shut_down(server.id), start_failed()],
        DiskWrite::StartUp => vec![start_failed()],
    }
}

fn raft_thread_failed() -> Line {
    RaftThreadFailed.says("", "Encountered fatal fault: Unexpected error in raft IO thread …")
}

fn start_failed() -> Line {
    StartFailed.says("", "Exiting Kafka due to fatal exception during startup. …")
}
