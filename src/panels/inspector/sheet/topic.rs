//! A topic: its partitions, and what an operator can change about it.

use highwater_analysis::view::{Health, Stage, Topic, TopicHealth};
use highwater_engine::metadata::ConfigResource;
use highwater_syntax::Colouring;

use super::partition::{cancel_reassignment, stage_showing};
use super::{Deed, Fact, Mention, Offer, Section, Settings, Sheet, pending, process};
use crate::states::health;
use crate::store::{Form, Selection, Store, Tone};

pub fn sheet(store: &Store, name: &str) -> Option<Sheet> {
    let stage = stage_showing(store, name, None)?;
    let topic = stage.topic.as_ref()?;
    let healths = &stage.topics.iter().find(|it| it.name == name)?.partitions;
    let configs =
        store.session().world().metadata().configs_of(&ConfigResource::Topic(name.into()));
    let partition = |(index, it): (usize, &Health)| {
        let (tone, words) = health(*it);
        let tone = if tone == Tone::Good { Tone::Plain } else { tone };
        Fact::new(Mention::partition(&format!("{name}-{index}")), words).tone(tone)
    };
    Some(Sheet {
        name: t!("Topic {0}", name),
        state: state(topic),
        tone: if healths.iter().all(|it| *it == Health::Healthy) { Tone::Good } else { Tone::Warn },
        why: None,
        pending: pending(store, |it| it.subject == name),
        sections: vec![
            Section::new(t!("Operate")).offers(operations(topic)),
            Section::new(t!("Change the replication factor")).offers(replication(&stage, topic)),
            colouring(&stage),
            Section::new(t!("Partitions")).listing(healths.iter().enumerate(), partition),
            Section::new(t!("Other topics")).offers(others(&stage, name)),
            Section::configs(&configs),
        ],
    })
}

fn state(topic: &Topic) -> Vec<String> {
    let count = topic.partitions;
    let mut state = vec![
        t!("{count} {count|partition|partitions}"),
        t!("replication factor {0}", topic.replication_factor),
    ];
    state.extend(topic.cleanup_policy.compacts.then(|| t!("compacted")));
    state.extend(
        (topic.reassigning > 0).then(|| t!("reassigning {0} of {1}", topic.reassigning, count)),
    );
    state
}

fn operations(topic: &Topic) -> [Offer; 7] {
    let name = &topic.name;
    let grow =
        format!("kafka-topics.sh --alter --topic {name} --partitions {} &", topic.partitions + 1);
    let describe = Deed::Describe(format!("kafka-topics.sh --describe --topic {name} &"));
    [
        Offer::line(t!("Add a partition"), grow)
            .detail(t!("Keys move once a producer learns of it")),
        Offer::new(t!("Describe"), describe).detail(t!("kafka-topics.sh --describe")),
        unclean_election_switch(topic),
        Offer::form(t!("Retention and compaction…"), Form::Cleanup(name.clone()))
            .detail(t!("What the brokers remove from this topic, and when")),
        Offer::form(t!("Preload…"), Form::Preload(name.clone()))
            .detail(t!("Put old records on every replica at once")),
        Offer::form(t!("Timestamps…"), Form::Timestamps(name.clone()))
            .detail(t!("Whose clock counts, and how far off it may be")),
        process::configure(name),
    ]
}

fn unclean_election_switch(topic: &Topic) -> Offer {
    let line =
        format!("set {} unclean.leader.election.enable={} &", topic.name, !topic.unclean_election);
    match topic.unclean_election {
        true => Offer::line(t!("Forbid unclean election"), line)
            .detail(t!("Wait for a replica that was in sync, or the last leader")),
        false => Offer::line(t!("Allow unclean election"), line)
            .detail(t!("An out-of-sync replica may lead, losing records")),
    }
}

fn replication(stage: &Stage, topic: &Topic) -> Vec<Offer> {
    if topic.reassigning > 0 {
        return vec![cancel_reassignment(&topic.name)];
    }
    let offer = |factor: usize| {
        Offer::new(factor.to_string(), Deed::Reassign(topic.name.clone(), Some(factor)))
            .labelled(t!("Set replication factor to {0}", factor))
            .detail(t!("By reassigning every partition"))
    };
    let factors = 1..=stage.brokers.len().min(topic.replication_factor + 2);
    factors.filter(|factor| *factor != topic.replication_factor).map(offer).collect()
}

/// A run without keys has nothing to switch to.
pub fn colouring(stage: &Stage) -> Section {
    if stage.keys.colouring == Colouring::Epochs && stage.keys.named.is_empty() {
        return Section::default();
    }
    Section::new(t!("Colour by")).settings(Settings::Colouring)
}

/// The stage lists no internal topic, so this is the way to one, and back.
fn others(stage: &Stage, name: &str) -> Vec<Offer> {
    let show = |topic: &TopicHealth| {
        let inspect = Deed::Inspect(Selection::Topic(topic.name.clone()));
        let detail = topic.internal.then(|| t!("An internal topic, replicated like any other"));
        Offer { detail, ..Offer::new(t!("Show {0}", topic.name), inspect) }
    };
    let first_ordinary = stage.topics.iter().find(|topic| !topic.internal);
    let topics = first_ordinary.into_iter().chain(stage.topics.iter().filter(|it| it.internal));
    topics.filter(|topic| topic.name != name).map(show).collect()
}
