//! A broker, and the replicas that it holds.

use highwater_analysis::view::{Broker, Process};
use highwater_engine::ids::is_internal_topic;

use super::partition::replica_fact;
use super::{Mention, Offer, Section, Sheet, process};
use crate::store::{Store, Tone};

pub fn sheet(store: &Store, name: &str) -> Option<Sheet> {
    let broker = store.stage().brokers.iter().find(|it| it.process.name == name)?;
    let process = &broker.process;
    let mut state = Vec::from_iter(broker.fenced.then(|| t!("fenced")));
    state.extend(broker.rack.as_ref().map(|rack| t!("rack {0}", rack)));
    let remove =
        Offer::line(t!("Remove from the cluster"), process::line("remove-broker", process))
            .detail(t!("Take the broker away for good"));
    let sections = vec![
        replicas(store, process, t!("Replicas"), false),
        Section::new(t!("Operate")).offers([remove]),
        Section {
            is_folded: true,
            ..replicas(store, process, t!("Replicas of internal topics"), true)
        },
        process::node_configs(store, process),
        beliefs(store, broker),
    ];
    let sheet = process::sheet(store, process, state, sections);
    let is_shut_out = broker.fenced && sheet.tone == Tone::Good;
    Some(Sheet { tone: if is_shut_out { Tone::Warn } else { sheet.tone }, ..sheet })
}

fn replicas(store: &Store, broker: &Process, title: String, internal: bool) -> Section {
    let id = broker.id.unwrap_or_default();
    let held = store.session().world().metadata().partitions().filter(|(partition, state)| {
        state.replicas.contains(&id) && is_internal_topic(&partition.topic) == internal
    });
    Section::new(title).listing(held, |(partition, state)| {
        let name = format!("{}-{}", partition.topic, partition.partition);
        replica_fact(store, Mention::partition(&name), &name, state, id)
    })
}

fn beliefs(store: &Store, broker: &Broker) -> Section {
    let replicas = store.stage().columns.iter().zip(&broker.replicas);
    let stale = replicas.filter_map(|(column, replica)| {
        Some(process::stale_belief(
            &broker.process,
            Mention::partition(&column.name),
            replica.as_ref()?.belief?,
        ))
    });
    // A process that is down believes nothing.
    if broker.process.life.is_down() {
        Section::default()
    } else {
        Section::beliefs(stale.collect())
    }
}
