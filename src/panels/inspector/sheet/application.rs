//! A real application: what the brokers have seen of it. Only its links can be broken from here.

use highwater_analysis::view::{Group, Process};
use highwater_engine::collections::SortedMap;
use highwater_engine::ids::{NodeId, TopicPartition};
use highwater_engine::inspect::{Host, OutsideClient};

use super::{Fact, Mention, Section, Sheet, consumer, process, transaction};
use crate::format::{id_list, number};
use crate::store::{Counter, Store, Subject, Tone};

/// The same for each of its places on the stage.
pub fn sheet(store: &Store, name: &str) -> Option<Sheet> {
    let (stage, host) = (store.stage(), store.session().world().host_named(name)?);
    let client = host.outside()?;
    // Its last place has the countdown of its group's session.
    let process: &Process = stage.processes().into_iter().rfind(|it| it.name == name)?;
    let producer = stage.producers.iter().find(|it| it.process.name == name);
    let mut brokers = Vec::from_iter(client.brokers());
    brokers.sort();
    brokers.dedup();
    let note = t!(
        "It runs outside Highwater, which sees only its requests. Stop it or change its configs where you started it."
    );
    let about =
        Section::new(t!("Connections")).facts([Fact::new(t!("To brokers"), id_list(&brokers))]);
    let sections = vec![
        Section { note: Some(note), ..about },
        producer.map_or(Section::default(), |it| writing(store, host, client, &it.acks)),
        reading(store, host, client),
        transaction::section(store, process, producer.and_then(|it| it.transaction.as_ref())),
    ];
    Some(process::sheet(store, process, vec![t!("real application")], sections))
}

fn writing(store: &Store, host: &Host, client: &OutsideClient, acks: &str) -> Section {
    let Some(ledger) =
        store.session().world().auditor().client(host.id).filter(|_| !acks.is_empty())
    else {
        return Section::default();
    };
    let harm = |name, count: u64, counter| match Fact::new(name, number(count)) {
        fact if count == 0 => fact,
        fact => fact.tone(Tone::Bad).asking_why(store, Subject::Counter(counter)),
    };
    let section = Section::new(t!("Writing")).facts([
        Fact::new("acks".to_string(), acks.to_string()),
        Fact::new(t!("Acknowledged"), number(ledger.acked)),
        harm(t!("Lost"), ledger.lost, Counter::Lost),
        harm(t!("Failed"), ledger.failed, Counter::Failed),
    ]);
    last_asked(section, &client.writes, |broker| t!("last wrote to broker {broker}"))
}

fn reading(store: &Store, host: &Host, client: &OutsideClient) -> Section {
    let is_in = |group: &&Group| group.consumers.iter().any(|it| it.process.name == *host.name);
    let groups = store.stage().groups.iter().filter(is_in);
    let ledger = store.session().world().auditor().consumer(host.id);
    let section = Section::new(t!("Reading"))
        .facts(groups.filter_map(consumer::membership))
        .facts(ledger.map(|it| Fact::new(t!("Records fetched"), number(it.received))));
    last_asked(section, &client.reads, |broker| t!("last fetched from broker {broker}"))
}

fn last_asked(
    section: Section,
    brokers: &SortedMap<TopicPartition, NodeId>,
    words: impl Fn(NodeId) -> String,
) -> Section {
    section.listing(brokers.iter(), |(it, broker)| {
        Fact::new(Mention::partition(&format!("{}-{}", it.topic, it.partition)), words(*broker))
    })
}
