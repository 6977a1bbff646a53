//! The choices that a group's controls offer, as the script lines that make them.

use highwater_engine::config::ConfigKind;
use highwater_engine::group::Assignor;
use highwater_session::{Client, Session};
use highwater_syntax::{
    AckStyle, ClientKind, CommitStyle, OffsetsStyle, SinkStyle, Source, format_duration, quote,
};

use super::{Consumer, Control, Group};

const PROTOCOL: &str = "group.protocol";
const STRATEGY: &str = "partition.assignment.strategy";
const REMOTE_ASSIGNOR: &str = "group.remote.assignor";
const ISOLATION: &str = "isolation.level";
const ISOLATION_LEVELS: [&str; 2] = ["read_uncommitted", "read_committed"];
const CLASSIC_ASSIGNORS: [&str; 4] = ["range", "roundrobin", "sticky", "cooperative-sticky"];
const CLASSES: [&str; 4] = ["Range", "RoundRobin", "Sticky", "CooperativeSticky"];
const COMMIT_STYLES: [&str; 5] = ["auto", "before", "after", "async", "never"];
const WORK_TIMES: [&str; 4] = ["0ms", "100ms", "1s", "10s"];

fn is_classic(client: &Client) -> bool {
    !client.configs.get(PROTOCOL).is_some_and(|it| it.trim().eq_ignore_ascii_case("consumer"))
}

/// Each of its controls, with the values on offer and its own.
pub fn settings(client: &Client) -> Vec<(&'static str, &'static [&'static str], String)> {
    let (configs, mut all) = (&client.configs, Vec::new());
    let mut add = |name, values: &'static [&str], own: &str| all.push((name, values, own.into()));
    match client.kind {
        ClientKind::ShareConsumer { work, ack, .. } => {
            add("ack", &AckStyle::NAMES, AckStyle::NAMES[ack as usize]);
            add("work", &WORK_TIMES, &work_time(work));
        }
        ClientKind::Consumer { ref source, work, commit, .. } => {
            if matches!(source, Source::Topics(_)) && is_classic(client) {
                let mut classes = configs.effective(ConfigKind::Consumer, STRATEGY).split(',');
                let preferred = classes.next().and_then(Assignor::of_class);
                add("protocol", &["classic", "consumer"], "classic");
                add("assignor", &CLASSIC_ASSIGNORS, preferred.map_or("", Assignor::name));
            } else if matches!(source, Source::Topics(_)) {
                let assignor = configs.get(REMOTE_ASSIGNOR).unwrap_or("uniform");
                add("protocol", &["classic", "consumer"], "consumer");
                add("assignor", &["uniform", "range"], assignor);
            }
            let auto_commits = configs.flag(ConfigKind::Consumer, "enable.auto.commit");
            let implied = if auto_commits { "auto" } else { "after" };
            add("commit", &COMMIT_STYLES, commit.map_or(implied, CommitStyle::name));
            add("work", &WORK_TIMES, &work_time(work));
            add(ISOLATION, &ISOLATION_LEVELS, configs.effective(ConfigKind::Consumer, ISOLATION));
        }
        ClientKind::Processor { work, offsets, sink, .. } => {
            let is_transactional = client.transactional_id().is_some();
            add("transaction", &["off", "on"], if is_transactional { "on" } else { "off" });
            if is_transactional {
                add("offsets", &OffsetsStyle::NAMES, OffsetsStyle::NAMES[offsets as usize]);
            }
            add("sink", &SinkStyle::NAMES, SinkStyle::NAMES[sink as usize]);
            add("work", &WORK_TIMES, &work_time(work));
            add(ISOLATION, &ISOLATION_LEVELS, configs.effective(ConfigKind::Consumer, ISOLATION));
        }
        _ => {}
    }
    all
}

fn work_time(work: u64) -> String {
    if work == 0 { WORK_TIMES[0].into() } else { format_duration(work) }
}

/// Gives a group its first member's controls. One has no current value where the members differ,
/// and each member then shows its own.
pub fn add_controls(session: &Session, group: &mut Group) {
    // The isolation level makes no difference until somebody writes transactions.
    let mut clients = session.world().hosts().filter_map(|host| session.client(&host.name));
    let has_transactions = clients.any(|client| client.transactional_id().is_some());
    let of_member = |it: &Consumer| session.client_in_force(&it.process.name).map(settings);
    let all: Vec<_> = group.consumers.iter().map(|it| of_member(it).unwrap_or_default()).collect();
    let mut common: Vec<_> = all.first().into_iter().flatten().collect();
    common.retain(|setting| all.iter().all(|own| own.contains(setting)));
    for (index, own) in all.iter().enumerate() {
        for setting @ (name, values, value) in
            own.iter().filter(|it| it.0 != ISOLATION || has_transactions)
        {
            let is_common = common.contains(&setting);
            if index == 0 {
                let current = is_common.then(|| value.clone());
                group.controls.push(Control { name, values, current });
            }
            if !is_common {
                group.consumers[index].own_settings.push([name, "=", value].concat());
            }
        }
    }
}

/// The line that gives a consumer this value, unless it has it or has no such choice.
pub fn control_line(client: &Client, control: &str, value: &str) -> Option<String> {
    let mut offered = settings(client).into_iter();
    offered
        .find(|(name, values, own)| *name == control && values.contains(&value) && own != value)?;
    let mut value = String::from(value);
    // What the old choice had set would contradict the new one.
    let (name, outdated) = match (control, is_classic(client)) {
        ("protocol", true) => (PROTOCOL, STRATEGY),
        ("protocol", false) => (PROTOCOL, REMOTE_ASSIGNOR),
        ("assignor", true) => {
            let class = CLASSES[CLASSIC_ASSIGNORS.iter().position(|it| *it == value)?];
            value = format!("org.apache.kafka.clients.consumer.{class}Assignor");
            (STRATEGY, "")
        }
        ("assignor", false) => (REMOTE_ASSIGNOR, ""),
        ("transaction", _) if value == "off" => {
            value = "transactional.id".into();
            ("unset", "")
        }
        ("transaction", _) => {
            value = quote(&client.name).to_string();
            ("transactional.id", "")
        }
        ("commit", _) => (control, "enable.auto.commit"),
        ("ack", _) => (control, "share.acknowledgement.mode"),
        _ => (control, ""),
    };
    let unset = client.configs.get(outdated).map(|_| format!(" unset={outdated}"));
    Some(format!("set {} {name}={value}{}\n", quote(&client.name), unset.unwrap_or_default()))
}

/// The line that adds a consumer like `sibling` to its group. One that is assigned its partitions
/// has no topics to copy, so `topic` stands in.
pub fn sibling_line(sibling: &Client, name: &str, topic: &str) -> String {
    if matches!(sibling.kind, ClientKind::Processor { .. }) {
        return super::copy_line(sibling, name, false);
    }
    let mut options = sibling.configs.clone();
    options.set("group.id", sibling.group().unwrap_or_default());
    options.remove("client.id");
    if options.get("group.instance.id").is_some() {
        options.set("group.instance.id", name);
    }
    let (mut verb, mut topics, mut time) = ("consumer", topic.into(), 0);
    match &sibling.kind {
        ClientKind::ShareConsumer { topics: own, work, ack } => {
            (verb, topics, time) = ("share-consumer", own.join(","), *work);
            options.set("ack", AckStyle::NAMES[*ack as usize]);
        }
        ClientKind::Consumer { source, work, commit, handlers } => {
            time = *work;
            if let Source::Topics(own) = source {
                topics = own.join(",");
            }
            if let Some(style) = commit {
                options.set("commit", style.name());
            }
            if let Some(CommitStyle::AsyncRetry(delay)) = commit {
                options.set("retry-after", &work_time(*delay));
            }
            if *handlers > 0 {
                options.set("handlers", &handlers.to_string());
            }
        }
        _ => {}
    }
    if time > 0 {
        options.set("work", &work_time(time));
    }
    let mut line = format!("{verb} {} topics={}", quote(name), quote(&topics));
    for (name, value) in options.iter() {
        line = line + " " + &quote(&[name, "=", value].concat());
    }
    line
}
