//! A consumer group or a share group, and the settings that all its members share.

use highwater_analysis::view::{
    self, Consumer, Group, GroupControl, MemberSetting, Progress, Standstill, Tally,
};

use super::{Fact, Mention, Offer, Section, Settings, Sheet, consumer, process};
use crate::format;
use crate::format::group_name;
use crate::format::{id_list, number};
use crate::panels::forms::unused_name;
use crate::store::{Store, Subject, Tone};

/// More partitions than this are counted instead of listed.
const MOST_NAMED: usize = 6;

pub fn sheet(store: &Store, id: &str) -> Option<Sheet> {
    let group = store.stage().groups.iter().find(|group| group.id.as_deref() == Some(id))?;
    let mut state = vec![group.state.map_or(t!("No coordinator"), String::from)];
    state.extend(lag(store, id).map(|lag| t!("lag {lag}", lag = number(lag))));
    let standing_still = group.standing_still;
    state.extend((standing_still > 0).then(|| t!("partitions with no owner: {0}", standing_still)));
    let simulated = group.consumers.iter().filter(|it| !it.process.is_outside);
    let members: Vec<_> = simulated.map(|it| it.process.name.clone()).collect();
    let is_well = group.state == Some("Stable") && standing_still == 0;
    Some(Sheet {
        name: group_name(group),
        state,
        tone: if is_well { Tone::Good } else { Tone::Warn },
        why: Some(Subject::Group(id.into())),
        pending: super::pending(store, |it| it.subject == id),
        sections: vec![
            Section::new(t!("Members"))
                .listing(&group.consumers, member)
                .offers(another_member(store, group, id)),
            settings(store, id, members),
            Section::new(t!("Progress")).facts(progress(store, group, id)),
        ],
    })
}

/// Empty if all the members are real applications.
fn settings(store: &Store, id: &str, members: Vec<String>) -> Section {
    if members.is_empty() {
        return Section::default();
    }
    Section::new(t!("Settings of every member"))
        .offers(consumer::deserializer(store, members.clone()))
        .settings(Settings::Group { subject: id.into(), members })
}

/// What a running member has of the group's partitions.
pub fn share_of(consumer: &Consumer) -> String {
    match consumer.assigned {
        _ if consumer.is_joining => t!("Joining"),
        0 => t!("Idle: no partitions"),
        count if count > MOST_NAMED || count > consumer.owned.len().max(1) => {
            t!("{0} partitions", count)
        }
        _ if consumer.owned.is_empty() => t!("in another topic"),
        1 => t!("partition {0}", consumer.owned[0]),
        _ => t!("partitions {0}", id_list(&consumer.owned)),
    }
}

fn member(consumer: &Consumer) -> Fact {
    let life = consumer.process.life;
    let (tone, doing) = match process::tone(life) {
        Tone::Good => (Tone::Plain, share_of(consumer)),
        tone => (tone, format::life(life)),
    };
    let own_settings = consumer.own_settings.iter().map(ToString::to_string);
    let words: Vec<_> = [doing].into_iter().chain(own_settings).collect();
    Fact::new(Mention::process(&consumer.process), words.join(" · ")).tone(tone)
}

fn another_member(store: &Store, group: &Group, id: &str) -> Option<Offer> {
    let sibling = store.session().client(&group.consumers.first()?.process.name)?;
    let name = unused_name(store.session(), sibling.name.trim_end_matches(char::is_numeric));
    let line = view::sibling_line(sibling, &name, store.run.topic());
    Some(Offer::line(t!("Add a consumer"), line).labelled(t!("Add a consumer to group {0}", id)))
}

/// None until the group has committed, as in Kafka's own tool.
fn lag(store: &Store, id: &str) -> Option<i64> {
    Some(store.session().world().auditor().lag(id)?.max(0))
}

fn progress(store: &Store, group: &Group, id: &str) -> Vec<Fact> {
    let mut facts = vec![Fact::new(t!("Coordinator"), Mention::broker(store, group.coordinator))];
    facts.extend(group.countdown.as_ref().map(Fact::countdown));
    for (column, progress) in store.stage().columns.iter().zip(&group.progress) {
        let Some(progress) = progress else { continue };
        facts.push(bookmark(&column.name, progress, group.is_share));
        let harm = |name, tally: Tally| {
            let (group, partition) = (id.into(), column.name.clone());
            let subject = Subject::Consumption { group, partition, offset: tally.latest };
            let fact = Fact::new(name, number(tally.records)).tone(Tone::Bad);
            (tally.records > 0).then(|| fact.asking_why(store, subject))
        };
        facts.extend(harm(t!("Skipped"), progress.skipped));
        facts.extend(harm(t!("Reprocessed"), progress.reprocessed));
    }
    facts
}

fn bookmark(partition: &str, progress: &Progress, is_share: bool) -> Fact {
    let (tone, words) = match (progress.standstill, progress.committed) {
        (Standstill::Now(ms), _) => (Tone::Warn, t!("No owner for {0}", format::seconds(ms))),
        (_, Some(offset)) if is_share => (Tone::Plain, t!("start offset {0}", number(offset))),
        (_, Some(offset)) => {
            (Tone::Plain, t!("committed offset {offset}", offset = number(offset)))
        }
        (_, None) if is_share => (Tone::Plain, t!("no start offset yet")),
        (_, None) => (Tone::Plain, t!("no commit yet")),
    };
    Fact::new(Mention::partition(partition), words).tone(tone)
}

#[derive(Clone)]
pub struct GroupSetting {
    pub name: &'static str,
    /// The member whose pending change stands for them all.
    pub subject: String,
    pub help: String,
    /// Each value, and the lines that give it to the members that lack it.
    pub choices: Vec<(String, String)>,
    pub current: Option<String>,
}

pub fn group_settings(
    store: &Store,
    controls: &[GroupControl],
    members: &[String],
) -> Vec<GroupSetting> {
    let setting = |&GroupControl { setting, values, ref current }: &GroupControl| {
        let name = setting.name();
        let choice = |value: &str| {
            let clients = members.iter().filter_map(|member| store.session().client(member));
            (
                value.into(),
                clients.filter_map(|it| view::control_line(it, setting, value)).collect(),
            )
        };
        let unusual = current.as_deref().filter(|current| !values.contains(current));
        let mut pending = store.stage().pending.iter();
        let slowest = pending.rfind(|it| it.setting == name && members.contains(&it.subject));
        GroupSetting {
            name,
            subject: slowest.map(|it| &it.subject).or(members.first()).cloned().unwrap_or_default(),
            help: help(setting),
            choices: values.iter().copied().chain(unusual).map(choice).collect(),
            current: current.clone(),
        }
    };
    controls.iter().map(setting).collect()
}

fn help(setting: MemberSetting) -> String {
    match setting {
        MemberSetting::Protocol => t!(
            "group.protocol. In classic the members rejoin together; in consumer (KIP-848) each changes on its own, and only the partitions that move pause."
        ),
        MemberSetting::Assignor => t!(
            "Who gets which partitions. In the classic protocol, all but cooperative-sticky are eager: a rebalance stops every partition."
        ),
        MemberSetting::Commit => t!(
            "When offsets are committed: on a timer, by commitSync before or after each poll's work, by commitAsync, or never."
        ),
        MemberSetting::Isolation => t!(
            "read_committed skips aborted records, and stops at the first record of an open transaction."
        ),
        MemberSetting::Transaction => {
            t!("Whether it has a transactional.id, and puts each poll's output in a transaction.")
        }
        MemberSetting::Offsets => t!(
            "Whether its offsets commit inside the transaction, together with the output, or by commitSync after it."
        ),
        MemberSetting::Sink => t!(
            "A system outside Kafka that the work also writes to. With dedupe it ignores an event that it has seen."
        ),
        MemberSetting::Ack => t!(
            "What a member says of each record: done, deliver it again, give up on it, or nothing until its lock expires."
        ),
        MemberSetting::Work => t!("How long the application takes over each record."),
    }
}
