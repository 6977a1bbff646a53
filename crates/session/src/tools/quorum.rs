//! `kafka-metadata-quorum.sh`

use highwater_engine::World;
use highwater_engine::ids::{NodeId, Uuid};
use highwater_engine::inspect::Host;
use highwater_engine::metadata::ReplicaKey;
use highwater_engine::protocol::{AdminRequest, AdminResponse, QuorumDescription, QuorumReplica};
use highwater_engine::time::Millis;

use super::flags::Accepted::*;
use super::text::{column_widths, padded, titles};
use super::{Console, EarlyReturn, Flags, Outcome, Tool, report_cause};
use crate::RefusalReason;
use crate::uuid::{parse_uuid, uuid_text};

pub(super) static TOOL: Tool = Tool {
    name: "kafka-metadata-quorum",
    flags: &[
        Subcommand("describe"),
        Subcommand("add-controller"),
        Subcommand("remove-controller"),
        Switch("--status"),
        Switch("--replication"),
        Switch("--human-readable"),
        ValuedWithShort("--controller-id", "-i"),
        ValuedWithShort("--controller-directory-id", "-d"),
        Switch("--dry-run"),
        Valued("--bootstrap-controller"),
    ],
    run,
    report: report_cause,
};

fn run(console: &mut Console, flags: &Flags) -> Outcome {
    match flags.subcommand {
        Some("describe") => describe(console, flags),
        Some("add-controller") => add_controller(console, flags),
        Some(_) => remove_controller(console, flags),
        None => Err(EarlyReturn::exit("kafka-metadata-quorum: error: too few arguments")),
    }
}

fn describe_quorum<'a>(console: &mut Console<'a>) -> Outcome<&'a QuorumDescription> {
    match console.admin(AdminRequest::DescribeQuorum)? {
        AdminResponse::Quorum(quorum) => Ok(quorum),
        _ => Err(EarlyReturn::unexpected()),
    }
}

fn describe(console: &mut Console, flags: &Flags) -> Outcome {
    let human_readable = flags.has("human-readable");
    let complaint = match (flags.has("status"), flags.has("replication")) {
        (true, true) => {
            "Only one of --status or --replication should be specified with describe sub-command"
        }
        (false, false) => {
            "One of --status or --replication must be specified with describe sub-command"
        }
        (true, false) if human_readable => {
            "The option --human-readable is only supported along with --replication"
        }
        (status, _) => {
            let quorum = describe_quorum(console)?;
            let mut replicas = quorum.voters.iter().chain(&quorum.observers);
            let leader = replicas
                .find(|it| it.key.id == quorum.leader)
                .ok_or_else(EarlyReturn::unexpected)?;
            match status {
                true => print_status(console, quorum, leader),
                false => print_replication(console, quorum, leader, human_readable),
            }
            return Ok(());
        }
    };
    Err(EarlyReturn::exit(complaint))
}

fn log_end(replica: &QuorumReplica) -> i64 {
    replica.log_end_offset.unwrap_or(-1)
}

fn endpoint(host: &Host) -> String {
    format!("CONTROLLER://{}:9093", host.name)
}

fn print_status(console: &mut Console, quorum: &QuorumDescription, leader: &QuorumReplica) {
    let world = console.world;
    let slowest = quorum.voters.iter().min_by_key(|voter| log_end(voter)).unwrap_or(leader);
    let lag_time = match (leader.last_caught_up_at, slowest.last_caught_up_at) {
        (Some(leader), Some(slowest)) => leader as i64 - slowest as i64,
        _ => -1,
    };
    let listed = |replicas: &[QuorumReplica], with_endpoints: bool| {
        let entries = replicas.iter().map(|replica| {
            let ReplicaKey { id, directory } = replica.key;
            let directory = directory.map(|id| format!(", \"directoryId\": \"{}\"", uuid_text(id)));
            let host = world.node(id).filter(|_| with_endpoints);
            let endpoints = host.map(|host| format!(", \"endpoints\": [\"{}\"]", endpoint(host)));
            format!(
                "{{\"id\": {id}{}{}}}",
                directory.unwrap_or_default(),
                endpoints.unwrap_or_default()
            )
        });
        format!("[{}]", entries.collect::<Vec<_>>().join(", "))
    };
    for (label, value) in [
        ("ClusterId:", uuid_text(world.cluster().cluster_id())),
        ("LeaderId:", quorum.leader.to_string()),
        ("LeaderEpoch:", quorum.epoch.to_string()),
        ("HighWatermark:", quorum.high_watermark.unwrap_or(-1).to_string()),
        ("MaxFollowerLag:", (log_end(leader) - log_end(slowest)).to_string()),
        ("MaxFollowerLagTimeMs:", lag_time.to_string()),
        ("CurrentVoters:", listed(&quorum.voters, true)),
        ("CurrentObservers:", listed(&quorum.observers, false)),
    ] {
        console.print(&format!("{label:24}{value}"));
    }
}

fn print_replication(
    console: &mut Console,
    quorum: &QuorumDescription,
    leader: &QuorumReplica,
    human_readable: bool,
) {
    let now = console.world.now();
    let time = |at: Option<Millis>| match at {
        None => "-1".into(),
        Some(at) if human_readable => format!("{} ms ago", now - at),
        Some(at) => at.to_string(),
    };
    let row = |replica: &QuorumReplica, status: &str| {
        vec![
            replica.key.id.to_string(),
            uuid_text(replica.key.directory.unwrap_or_default()),
            log_end(replica).to_string(),
            (log_end(leader) - log_end(replica)).to_string(),
            time(replica.last_fetch_at),
            time(replica.last_caught_up_at),
            status.into(),
        ]
    };
    let mut rows = vec![
        titles(&[
            "NodeId",
            "DirectoryId",
            "LogEndOffset",
            "Lag",
            "LastFetchTimestamp",
            "LastCaughtUpTimestamp",
            "Status",
        ]),
        row(leader, "Leader"),
    ];
    let followers = quorum.voters.iter().filter(|voter| voter.key.id != quorum.leader);
    rows.extend(followers.map(|voter| row(voter, "Follower")));
    rows.extend(quorum.observers.iter().map(|observer| row(observer, "Observer")));
    let widths = column_widths(&rows);
    for row in &rows {
        console.print(&(padded(row, &widths, "\t") + "\t"));
    }
}

/// The real tool reads the new controller's config file, which here is named after its node.
fn controller_to_add<'a>(world: &'a World, flags: &Flags) -> Outcome<(NodeId, &'a Host)> {
    let host = match flags.parsed("controller-id")? {
        Some(id) => world.node(id),
        None => flags.value("command-config").and_then(|path| {
            world.host_named(path.rsplit('/').next()?.trim_end_matches(".properties"))
        }),
    };
    let controller = host
        .and_then(|host| Some((host.server_spec().filter(|spec| spec.is_controller)?.id, host)));
    Ok(controller.ok_or(RefusalReason::NeedsController)?)
}

fn add_controller(console: &mut Console, flags: &Flags) -> Outcome {
    let (id, host) = controller_to_add(console.world, flags)?;
    let directory = host.directory_id();
    let dry_run = flags.has("dry-run");
    if !dry_run {
        let voter = ReplicaKey { id, directory: Some(directory) };
        console.admin(AdminRequest::AddRaftVoter { voter, ack_when_committed: true })?;
    }
    console.print(&format!(
        "{} controller {id} with directory id {} and endpoints: {}",
        if dry_run { "DRY RUN of adding" } else { "Added" },
        uuid_text(directory),
        endpoint(host)
    ));
    Ok(())
}

fn remove_controller(console: &mut Console, flags: &Flags) -> Outcome {
    let id = flags.parsed("controller-id")?;
    let id = id.ok_or_else(|| {
        EarlyReturn::exit("kafka-metadata-quorum: error: argument --controller-id/-i is required")
    })?;
    let directory = match flags.value("controller-directory-id") {
        Some(text) => parse_uuid(text).ok_or_else(|| {
            EarlyReturn::Exit(format!(
                "Failed to parse --controller-directory-id: {text} is not a base64 UUID"
            ))
        })?,
        None => voter_directory(console, id)?,
    };
    let dry_run = flags.has("dry-run");
    if !dry_run {
        console
            .admin(AdminRequest::RemoveRaftVoter(ReplicaKey { id, directory: Some(directory) }))?;
    }
    let verb = if dry_run { "DRY RUN of removing" } else { "Removed" };
    console.print(&format!(
        "{verb}  KRaft controller {id} with directory id {}",
        uuid_text(directory)
    ));
    Ok(())
}

/// Looks up a voter's directory id in the quorum, as an operator would. After a wipe, the disk has
/// a different one.
fn voter_directory(console: &mut Console, id: NodeId) -> Outcome<Uuid> {
    let voter = describe_quorum(console)?.voters.iter().find(|voter| voter.key.id == id);
    let on_disk = console.world.node(id).map(|host| host.directory_id());
    Ok(voter.and_then(|voter| voter.key.directory).or(on_disk).unwrap_or_default())
}
