//! Changes that have been asked for and are not yet in force, with what each waits for.

use highwater_engine::World;
use highwater_engine::config::is_secret;
use highwater_engine::ids::{HostId, NodeId, Text, TopicPartition};
use highwater_engine::inspect::{Host, Listener, ProcessStatus};
use highwater_engine::metadata::{ConfigResource, ELR_VERSION, PartitionRegistration, QuotaChange};
use highwater_engine::protocol::{AdminRequest, ConfigOp};
use highwater_session::{Client, Job, Session, Step};
use highwater_syntax::{ClientKind, Keyword};

use super::{clients, controls};

#[derive(Clone, Debug, PartialEq)]
pub struct Pending {
    /// A client, topic, group or node as a script names it. Empty for the cluster.
    pub subject: String,
    /// A config, a group's control, `elr` or `replicas`. Empty for work that is no setting.
    pub setting: String,
    /// The value asked for, as a control names it: `elr` is `on` or `off`. Empty for the default.
    pub value: String,
    /// One short sentence.
    pub waits_for: String,
}

/// What is pending, before it is known what for.
#[derive(Default, PartialEq)]
struct Change {
    subject: String,
    setting: String,
    value: String,
}

impl Change {
    fn new(subject: &str, setting: &str, value: &str) -> Self {
        Self { subject: subject.into(), setting: setting.into(), value: value.into() }
    }

    fn work_on(subject: &str) -> Self {
        Self::new(subject, "", "")
    }

    fn waiting(self, waits_for: &str) -> Pending {
        let Self { subject, setting, value } = self;
        Pending { subject, setting, value, waits_for: waits_for.into() }
    }
}

pub(super) fn pending(session: &Session) -> Vec<Pending> {
    let mut all = Vec::new();
    for host in session.world().hosts() {
        add_process(session, host, &mut all);
    }
    add_reassignments(session.world(), &mut all);
    for job in session.jobs() {
        add_job(session, job, &mut all);
    }
    all
}

fn add_process(session: &Session, host: &Host, all: &mut Vec<Pending>) {
    let versions = session.client_in_force(&host.name).zip(session.client(&host.name));
    let mut changes = match versions {
        Some((old, new)) if !std::ptr::eq(old, new) => client_changes(old, new),
        _ => Vec::new(),
    };
    if changes.is_empty() {
        if host.status != ProcessStatus::Stopping && !host.will_restart() {
            return;
        }
        changes.push(Change::work_on(&host.name));
    }
    let waits_for = match host.server_spec() {
        _ if host.paused => t!("Waits for the frozen process to resume."),
        Some(spec) if !spec.is_broker => t!("Waits for the process to exit."),
        Some(_) if session.active_controller().is_none() => t!("Waits for an active controller."),
        Some(_) => t!("Waits for the controller to approve the shutdown."),
        None if host.consumer().is_some() => t!("Waits for the old consumer to finish and close."),
        None => t!("Waits for the old producer to finish its sends."),
    };
    all.extend(changes.into_iter().map(|change| change.waiting(&waits_for)));
}

/// Each control that differs, and then each config that differs and is not named as a control.
fn client_changes(old: &Client, new: &Client) -> Vec<Change> {
    let before = client_settings(old);
    let mut after = client_settings(new);
    for (name, _) in &before {
        if !after.iter().any(|(kept, _)| kept == name) {
            after.push((name, String::new()));
        }
    }
    after.retain(|setting| !before.contains(setting));
    after.iter().map(|(name, value)| Change::new(&new.name, name, value)).collect()
}

fn client_settings(client: &Client) -> Vec<(&str, String)> {
    let offered = controls::settings(client).into_iter();
    let mut all: Vec<_> = offered.map(|it| (it.setting.name(), it.own)).collect();
    if let ClientKind::Producer { keys, .. } = &client.kind {
        all.push(("acks", clients::acks(client.library, &client.configs)));
        all.push(("keys", keys.join(",")));
    }
    all.push(("client", client.library.name().into()));
    all.extend(client.kind.on_unreadable().map(|it| ("on-unreadable", it.word().into())));
    all.extend(client.kind.compression_ratio().map(|it| ("compression-ratio", it.to_string())));
    for (name, value) in client.configs.iter() {
        if !is_secret(name) && !all.iter().any(|(control, _)| *control == name) {
            all.push((name, value.into()));
        }
    }
    all
}

fn add_reassignments(world: &World, all: &mut Vec<Pending>) {
    let target = |state: &PartitionRegistration| state.replicas.len() - state.removing.len();
    for (name, topic) in world.metadata().topics.iter() {
        let Some(state) = topic.partitions.iter().find(|it| it.is_reassigning()) else { continue };
        let change = Change::new(name, "replicas", &target(state).to_string());
        let waits_for = match state.adding.len() < state.removing.len() {
            true => t!("Waits for the replicas that it keeps or adds to be in sync."),
            false => t!("Waits for the new replicas to be in sync."),
        };
        all.push(change.waiting(&waits_for));
    }
}

fn add_job(session: &Session, job: &Job, all: &mut Vec<Pending>) {
    let world = session.world();
    let id = |host: HostId| world.host(host).node_id().unwrap_or_default();
    let waits_for = match job.step() {
        Some(&(Step::Stop(host) | Step::AwaitExit(host))) => {
            t!("Waits for broker {} to shut down.", id(host))
        }
        Some(&(Step::Start(host) | Step::AwaitInSync(host))) => {
            t!("Waits for broker {} to start and catch up.", id(host))
        }
        Some(Step::AwaitMetadata(_)) if !job.changes().is_empty() => {
            t!("Waits for the brokers to hear of it.")
        }
        _ if job.will_call() => answer_awaited(session, job),
        _ => return,
    };
    let mut changes = Vec::new();
    for change in job.changes().iter().flat_map(|request| changes_in(world, request)) {
        if !changes.contains(&change) {
            changes.push(change);
        }
    }
    if changes.is_empty() {
        changes.push(Change::default());
    }
    all.extend(changes.into_iter().map(|change| change.waiting(&waits_for)));
}

/// A request goes to a broker, which passes a change on to the active controller.
fn answer_awaited(session: &Session, job: &Job) -> String {
    let world = session.world();
    let answers =
        |host: &Host| !host.paused && world.network().is_listening(host.id, Listener::Broker);
    if !world.hosts().any(answers) {
        t!("Waits for a running broker to take the request.")
    } else if job.changes().is_empty() {
        t!("Waits for the cluster to answer.")
    } else if session.active_controller().is_none() {
        t!("Waits for an active controller.")
    } else {
        t!("Waits for a majority of the controllers to record it.")
    }
}

fn changes_in(world: &World, request: &AdminRequest) -> Vec<Change> {
    let node = |id: NodeId| world.node(id).map_or("", |host| &*host.name);
    match request {
        AdminRequest::IncrementalAlterConfigs { resource, changes } => {
            let subject = match resource {
                ConfigResource::Cluster => "",
                ConfigResource::Broker(id) => node(*id),
                ConfigResource::Topic(name) | ConfigResource::Group(name) => name,
            };
            let shown = changes.iter().filter(|(name, _)| !is_secret(name));
            let change = |(name, op): &(Text, ConfigOp)| match op {
                ConfigOp::Set(value) => Change::new(subject, name, value),
                ConfigOp::Delete => Change::new(subject, name, ""),
                ConfigOp::Append(_) | ConfigOp::Subtract(_) => Change::work_on(subject),
            };
            shown.map(change).collect()
        }
        AdminRequest::AlterClientQuotas(changes) => {
            let value =
                |it: &QuotaChange| it.value.map(|value| value.to_string()).unwrap_or_default();
            changes.iter().map(|it| Change::new("", it.key.name(), &value(it))).collect()
        }
        AdminRequest::UpdateFeature { name, level, .. } => vec![match &**name {
            ELR_VERSION => Change::new("", "elr", if *level > 0 { "on" } else { "off" }),
            _ => Change::new("", name, &level.to_string()),
        }],
        AdminRequest::AlterPartitionReassignments(moves) => {
            let topics = moves.chunk_by(|(one, _), (next, _)| one.topic == next.topic);
            let change = |(first, target): &(TopicPartition, Option<Vec<NodeId>>)| match target {
                Some(ids) => Change::new(&first.topic, "replicas", &ids.len().to_string()),
                None => Change::work_on(&first.topic),
            };
            topics.map(|moves| change(&moves[0])).collect()
        }
        AdminRequest::CreatePartitions { topic, count, .. } => {
            vec![Change::new(topic, "partitions", &count.to_string())]
        }
        AdminRequest::CreateTopic(topic) => vec![Change::work_on(&topic.name)],
        AdminRequest::DeleteTopic(topic) => vec![Change::work_on(topic)],
        AdminRequest::ElectLeaders { partitions, .. } => {
            partitions.iter().flatten().map(|it| Change::work_on(&it.topic)).collect()
        }
        AdminRequest::UnregisterBroker(id) => vec![Change::work_on(node(*id))],
        AdminRequest::AddRaftVoter { voter, .. } | AdminRequest::RemoveRaftVoter(voter) => {
            vec![Change::work_on(node(voter.id))]
        }
        AdminRequest::ListPartitionReassignments | AdminRequest::DescribeQuorum => Vec::new(),
        // Only real clients send these.
        AdminRequest::AlterConfigs { .. }
        | AdminRequest::DeleteTopicById(_)
        | AdminRequest::ValidateOnly(_) => Vec::new(),
    }
}
