//! A consumer, a share consumer or a processor.

use highwater_analysis::view::{Consumer, FollowerRead, Group, Output, Process};
use highwater_engine::config::{ConfigKind, Deserializer, Library};
use highwater_syntax::{ClientKind, Keyword, Source, quote};

use super::{Fact, Mention, Offer, Section, Settings, Sheet, group, pending, process, transaction};
use crate::format;
use crate::format::group_name;
use crate::panels::forms::unused_name;
use crate::store::{Form, Selection, Store, Subject, Tone};

pub fn sheet(store: &Store, name: &str) -> Option<Sheet> {
    let (group, consumer) = store.stage().groups.iter().find_map(|group| {
        Some((group, group.consumers.iter().find(|it| it.process.name == name)?))
    })?;
    let process = &consumer.process;
    let mut state = Vec::from_iter((!process.life.is_down()).then(|| group::share_of(consumer)));
    state.extend(consumer.rack.as_ref().map(|rack| t!("rack {0}", rack)));
    state.extend(consumer.own_settings.iter().map(ToString::to_string));
    let mut settings = Section::new(t!("Change it")).offers([process::configure(name)]);
    // A group's members change together, on its sheet.
    if group.id.is_none() {
        settings =
            settings.settings(Settings::Group { subject: name.into(), members: vec![name.into()] });
    }
    let sections = vec![
        Section::new(t!("Reading")).facts(membership(group)).facts(positions(store, consumer)),
        consumer.output.as_ref().map_or(Section::default(), |it| writing(store, process, it)),
        transaction::section(store, process, consumer.transaction.as_ref()),
        settings,
        bad_records(store, process),
        Section::folded(t!("Where it reads")).offers(racks(store, process)),
        process::client_configs(store, process),
    ];
    let has_control = |setting| {
        group.id.is_none() && group.controls.iter().any(|it| it.setting.name() == setting)
    };
    let pending = pending(store, |it| it.subject == name && !has_control(it.setting.clone()));
    Some(Sheet { pending, ..process::sheet(store, process, state, sections) })
}

/// For those of the consumers that have one. librdkafka hands its application bytes.
pub fn deserializer(store: &Store, mut consumers: Vec<String>) -> Option<Offer> {
    consumers
        .retain(|name| store.session().client(name).is_some_and(|it| it.library == Library::Java));
    let detail = t!("What it takes a value for, and what it does with one that it cannot read");
    (!consumers.is_empty())
        .then(|| Offer::form(t!("Deserializer…"), Form::Deserializer(consumers)).detail(detail))
}

/// Its deserializer, and the record that defeats it.
fn bad_records(store: &Store, process: &Process) -> Section {
    let client = store.session().client(&process.name).filter(|it| it.library == Library::Java);
    let Some(client) = client else { return Section::default() };
    let class = client.configs.get("value.deserializer").and_then(Deserializer::of_class);
    let is_strict = class.is_some_and(|it| it != Deserializer::String);
    let mut section = Section::new(t!("Unreadable records"));
    if let Some((class, reaction)) = class.filter(|_| is_strict).zip(client.kind.on_unreadable()) {
        section = section.facts([
            Fact::new(t!("Values are read by"), class.class_name().to_string()),
            Fact::new("on-unreadable".to_string(), reaction.word().to_string()),
        ]);
    }
    let stuck = process.strain.unreadable.as_ref().map(|record| {
        let mut lines = process::line("set", process) + " on-unreadable=skip";
        if process.life.is_down() {
            lines = format!("{lines}\n{}", process::line("start", process));
        }
        let skip = Offer::line(t!("Skip such records"), lines)
            .detail(t!("It seeks past such records from now on"));
        let place = t!("offset {} of {}", format::number(record.offset), record.partition);
        Fact { offer: Some(skip), ..Fact::new(t!("Stuck at"), place).tone(Tone::Bad) }
    });
    let poison = poison(store, &client.kind).map(|offer| offer.available_if(is_strict));
    section.facts(stuck).offers(deserializer(store, vec![process.name.clone()])).offers(poison)
}

/// A producer of numbers cannot write a word, so a new one does.
fn poison(store: &Store, reader: &ClientKind) -> Option<Offer> {
    let (topic, partition) = match reader {
        ClientKind::Consumer { source: Source::Assign(partitions), .. } => {
            partitions.first().map(|it| (&it.topic, it.index))?
        }
        ClientKind::Consumer { source: Source::Topics(topics), .. }
        | ClientKind::ShareConsumer { topics, .. } => (topics.first()?, 0),
        ClientKind::Processor { from, .. } => (from, 0),
        ClientKind::Producer { .. } => return None,
    };
    let (name, topic) = (unused_name(store.session(), "stray"), quote(topic));
    let lines = format!(
        "producer {name} topic={topic}\nsend {name} key=a value=seventeen partition={partition}"
    );
    let detail = t!("Another producer writes a word where the deserializer expects a number");
    Some(Offer::line(t!("Send it a bad record"), lines).detail(detail))
}

pub fn membership(group: &Group) -> Option<Fact> {
    let id = group.id.clone()?;
    Some(Fact::new(t!("Member of"), Mention::new(group_name(group), Selection::Group(id))))
}

/// In each of its partitions that is in view.
fn positions(store: &Store, consumer: &Consumer) -> Vec<Fact> {
    let mut facts = Vec::new();
    for (index, column) in store.stage().columns.iter().enumerate() {
        let Some(position) = consumer.positions[index] else { continue };
        let mut words = vec![t!("position {0}", format::number(position))];
        words.extend(consumer.followers[index].map(source));
        words.extend(consumer.held_back[index].then(|| t!("Waits for a transaction")));
        facts.push(Fact::new(Mention::partition(&column.name), words.join(" · ")));
    }
    facts
}

fn source(FollowerRead { broker, delay_ms }: FollowerRead) -> String {
    match delay_ms {
        None => t!("follower {broker} does not answer"),
        Some(0) => t!("reads from follower {broker}"),
        Some(delay) => t!("reads from follower {broker}, {} later", format::duration(delay)),
    }
}

fn writing(store: &Store, process: &Process, output: &Output) -> Section {
    let mut facts = vec![Fact::new(t!("Topic"), Mention::topic(&output.topic))];
    if let Some(sink) = output.sink {
        facts.push(Fact::new(t!("Writes to the outside sink"), sink.writes.to_string()));
        if sink.repeats > 0 {
            let repeats = Fact::new(t!("Repeated"), sink.repeats.to_string()).tone(Tone::Bad);
            facts.push(repeats.asking_why(store, Subject::Sink(process.name.clone())));
        }
        if sink.deduplicates {
            facts.push(Fact::new(t!("Repeats ignored"), sink.ignored.to_string()));
        }
    }
    Section::new(t!("Writing")).facts(facts)
}

fn racks(store: &Store, process: &Process) -> Vec<Offer> {
    let client = store.session().client(&process.name);
    let Some(client) = client.filter(|it| it.config_kind().in_java() == ConfigKind::Consumer)
    else {
        return Vec::new();
    };
    let (own, set) = (client.configs.get("client.rack"), process::line("set", process));
    let read_in = |rack| {
        Offer::line(t!("Read in rack {rack}"), format!("{set} client.rack={}", quote(rack)))
            .detail(t!("From a follower there, if brokers have replica.selector.class"))
    };
    let from_leaders = own.map(|_| {
        Offer::line(t!("Read from leaders"), format!("{set} unset=client.rack"))
            .detail(t!("Without a client.rack"))
    });
    let others = store.stage().racks().into_iter().filter(|rack| Some(*rack) != own);
    others.map(read_in).chain(from_leaders).collect()
}
