//! The choices that a group's controls offer, as the script lines that make them.

use highwater_engine::config::{Assignor, ConfigKind, Configs, Library, in_java_terms};
use highwater_session::{Client, Session};
use highwater_syntax::{
    AckStyle, ClientKind, CommitStyle, Keyword, OffsetsStyle, SinkStyle, Source, format_duration,
    quote,
};

use super::{Consumer, Group, GroupControl, MemberSetting, OwnSetting};

const PROTOCOL: &str = "group.protocol";
const STRATEGY: &str = "partition.assignment.strategy";
const REMOTE_ASSIGNOR: &str = "group.remote.assignor";
const ISOLATION: &str = "isolation.level";
const ISOLATION_LEVELS: [&str; 2] = ["read_uncommitted", "read_committed"];
const CLASSIC_ASSIGNORS: [&str; 4] = ["range", "roundrobin", "sticky", "cooperative-sticky"];
const LIBRDKAFKA_ASSIGNORS: [&str; 3] = ["range", "roundrobin", "cooperative-sticky"];
const CLASSES: [&str; 4] = ["Range", "RoundRobin", "Sticky", "CooperativeSticky"];
const COMMIT_STYLES: [&str; 5] = ["auto", "before", "after", "async", "never"];
const WORK_TIMES: [&str; 4] = ["0ms", "100ms", "1s", "10s"];

fn is_classic(client: &Client) -> bool {
    !client.configs.get(PROTOCOL).is_some_and(|it| it.trim().eq_ignore_ascii_case("consumer"))
}

/// A setting that a consumer has.
#[derive(PartialEq)]
pub(super) struct Offered {
    pub setting: MemberSetting,
    /// The values on offer, which need not include its own.
    values: &'static [&'static str],
    pub own: String,
}

pub(super) fn settings(client: &Client) -> Vec<Offered> {
    let (configs, mut all) =
        (in_java_terms(client.config_kind(), &client.properties()), Vec::new());
    let mut add = |setting, values: &'static [&str], own: &str| {
        all.push(Offered { setting, values, own: own.into() })
    };
    match client.kind {
        ClientKind::ShareConsumer { work, ack, .. } => {
            add(MemberSetting::Ack, AckStyle::WORDS, ack.word());
            add(MemberSetting::Work, &WORK_TIMES, &work_time(work));
        }
        ClientKind::Consumer { ref source, work, commit, .. } => {
            if matches!(source, Source::Topics(_)) && is_classic(client) {
                let mut classes = configs.effective(ConfigKind::Consumer, STRATEGY).split(',');
                let preferred = classes.next().and_then(Assignor::of_class);
                add(MemberSetting::Protocol, &["classic", "consumer"], "classic");
                let assignors: &[&str] = match client.library {
                    Library::Java => &CLASSIC_ASSIGNORS,
                    Library::Librdkafka => &LIBRDKAFKA_ASSIGNORS,
                };
                add(
                    MemberSetting::Assignor,
                    assignors,
                    preferred.as_ref().map_or("", Assignor::name),
                );
            } else if matches!(source, Source::Topics(_)) {
                let assignor = configs.get(REMOTE_ASSIGNOR).unwrap_or("uniform");
                add(MemberSetting::Protocol, &["classic", "consumer"], "consumer");
                add(MemberSetting::Assignor, &["uniform", "range"], assignor);
            }
            let auto_commits = client.configs.flag(client.config_kind(), "enable.auto.commit");
            let implied = if auto_commits { "auto" } else { "after" };
            add(MemberSetting::Commit, &COMMIT_STYLES, commit.map_or(implied, CommitStyle::word));
            add(MemberSetting::Work, &WORK_TIMES, &work_time(work));
            add(
                MemberSetting::Isolation,
                &ISOLATION_LEVELS,
                configs.effective(ConfigKind::Consumer, ISOLATION),
            );
        }
        ClientKind::Processor { work, offsets, sink, .. } => {
            let is_transactional = client.transactional_id().is_some();
            add(
                MemberSetting::Transaction,
                &["off", "on"],
                if is_transactional { "on" } else { "off" },
            );
            if is_transactional {
                add(MemberSetting::Offsets, OffsetsStyle::WORDS, offsets.word());
            }
            add(MemberSetting::Sink, SinkStyle::WORDS, sink.word());
            add(MemberSetting::Work, &WORK_TIMES, &work_time(work));
            add(
                MemberSetting::Isolation,
                &ISOLATION_LEVELS,
                configs.effective(ConfigKind::Consumer, ISOLATION),
            );
        }
        ClientKind::Producer { .. } => {}
    }
    all
}

fn work_time(work: u64) -> String {
    if work == 0 { WORK_TIMES[0].into() } else { format_duration(work) }
}

/// Gives a group its first member's controls. One has no current value where the members differ,
/// and each member then shows its own.
pub(super) fn add_controls(session: &Session, group: &mut Group) {
    // The isolation level makes no difference until somebody writes transactions.
    let mut clients = session.world().hosts().filter_map(|host| session.client(&host.name));
    let has_transactions = clients.any(|client| client.transactional_id().is_some());
    let matters = |it: &&Offered| it.setting != MemberSetting::Isolation || has_transactions;
    let of_member = |it: &Consumer| session.client_in_force(&it.process.name).map(settings);
    // A real application's settings are its own.
    let mut members =
        Vec::from_iter(group.consumers.iter_mut().filter(|it| !it.process.is_outside));
    let all: Vec<_> = members.iter().map(|it| of_member(it).unwrap_or_default()).collect();
    let mut common: Vec<_> = all.first().into_iter().flatten().collect();
    common.retain(|offered| all.iter().all(|member| member.contains(offered)));
    for (index, member) in all.iter().enumerate() {
        for offered @ &Offered { setting, values, ref own } in member.iter().filter(matters) {
            let is_common = common.contains(&offered);
            if index == 0 {
                let current = is_common.then(|| own.clone());
                group.controls.push(GroupControl { setting, values, current });
            }
            if !is_common {
                members[index].own_settings.push(OwnSetting { setting, value: own.clone() });
            }
        }
    }
}

/// The line that gives a consumer this value, unless it has it or has no such choice.
pub fn control_line(client: &Client, setting: MemberSetting, value: &str) -> Option<String> {
    use MemberSetting::*;
    let offered = settings(client).into_iter().find(|it| it.setting == setting)?;
    if !offered.values.contains(&value) || offered.own == value {
        return None;
    }
    let option = match setting {
        Protocol => format!("{PROTOCOL}={value}"),
        Assignor if is_classic(client) && client.library == Library::Librdkafka => {
            format!("{STRATEGY}={value}")
        }
        Assignor if is_classic(client) => {
            let class = CLASSES[CLASSIC_ASSIGNORS.iter().position(|it| *it == value)?];
            format!("{STRATEGY}=org.apache.kafka.clients.consumer.{class}Assignor")
        }
        Assignor => format!("{REMOTE_ASSIGNOR}={value}"),
        Transaction if value == "off" => "unset=transactional.id".into(),
        Transaction => format!("transactional.id={}", quote(&client.name)),
        Commit | Work | Isolation | Offsets | Sink | Ack => format!("{}={value}", setting.name()),
    };
    // What the old choice had set would contradict the new one.
    let outdated = match setting {
        Protocol if is_classic(client) => Some(STRATEGY),
        Protocol => Some(REMOTE_ASSIGNOR),
        Commit => Some("enable.auto.commit"),
        Ack => Some("share.acknowledgement.mode"),
        Assignor | Work | Isolation | Transaction | Offsets | Sink => None,
    };
    let outdated = outdated.filter(|config| client.configs.get(config).is_some());
    let unset = outdated.map(|config| format!(" unset={config}")).unwrap_or_default();
    Some(format!("set {} {option}{unset}\n", quote(&client.name)))
}

/// Adds a client's `client`, `compression-ratio` and `on-unreadable`, where they are not the
/// defaults.
pub(super) fn copy_common_options(Client { kind, library, .. }: &Client, options: &mut Configs) {
    if *library != Library::default() {
        options.set("client", library.name());
    }
    if let Some(ratio) = kind.compression_ratio() {
        options.set("compression-ratio", &ratio.to_string());
    }
    if let Some(reaction) = kind.on_unreadable().filter(|it| *it != Default::default()) {
        options.set("on-unreadable", reaction.word());
    }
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
    copy_common_options(sibling, &mut options);
    let (mut verb, mut topics, mut time) = ("consumer", topic.into(), 0);
    match &sibling.kind {
        ClientKind::ShareConsumer { topics: own, work, ack, .. } => {
            (verb, topics, time) = ("share-consumer", own.join(","), *work);
            options.set("ack", ack.word());
        }
        ClientKind::Consumer { source, work, commit, handlers, .. } => {
            time = *work;
            if let Source::Topics(own) = source {
                topics = own.join(",");
            }
            if let Some(style) = commit {
                options.set("commit", style.word());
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
