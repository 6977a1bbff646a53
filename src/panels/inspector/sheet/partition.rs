//! A partition: who leads it, who is in sync, and how far behind the rest are.

use std::rc::Rc;

use highwater_analysis::view::{self, Column, Focus, Stage, topic_and_index};
use highwater_engine::ids::NodeId;
use highwater_engine::metadata::PartitionRegistration;
use highwater_syntax::{Lookup, Replica, Target};
use highwater_wording::phrases::bytes;

use super::{Deed, Fact, Mention, Offer, Section, Sheet, pending, process, topic};
use crate::format::{id_list, number};
use crate::states::health;
use crate::store::{Form, Store, Subject, Tone};

pub fn sheet(store: &Store, name: &str) -> Option<Sheet> {
    let (topic, index) = topic_and_index(name)?;
    let stage = stage_showing(store, topic, Some(index))?;
    let position = stage.columns.iter().position(|column| column.index == index)?;
    let column = &stage.columns[position];
    let state = store.session().world().metadata().topics.get(topic)?.partitions.get(index)?;
    let replica =
        |id: &NodeId| replica_fact(store, Mention::broker(store, Some(*id)), name, state, *id);
    // The controller's account stays healthy until it has given up on a dead leader.
    let leader = stage.brokers.iter().find(|broker| broker.process.id == column.leader);
    let (tone, words) = match leader.is_some_and(|leader| leader.process.life.is_down()) {
        true => (Tone::Bad, t!("Its leader is down")),
        false => health(column.health),
    };
    Some(Sheet {
        name: name.into(),
        state: vec![words],
        tone,
        why: Some(Subject::Partition(name.into())),
        pending: pending(store, |it| it.subject == topic),
        sections: vec![
            Section::new(t!("Operate")).offers(operations(topic, column)),
            Section::new(t!("State")).facts(facts(store, topic, column)),
            Section::new(t!("Replicas")).listing(&column.replicas, replica),
            Section::new(t!("Who believes otherwise")).facts(dissenters(&stage, position)),
            topic::colouring(&stage),
        ],
    })
}

/// The stage, or what it would be with this in view. None if there is no such topic.
pub fn stage_showing(store: &Store, topic: &str, partition: Option<usize>) -> Option<Rc<Stage>> {
    let shows = |stage: &Rc<Stage>| {
        stage.topic.as_ref().is_some_and(|shown| shown.name == topic)
            && partition.is_none_or(|index| stage.columns.iter().any(|it| it.index == index))
    };
    Some(store.stage().clone()).filter(shows).or_else(|| {
        let (topic, partition) = (topic.into(), partition.unwrap_or(0));
        let focus = Focus { topic, partition, columns: 1, ..store.run.focus.clone() };
        Some(Rc::new(view::stage(store.session(), &focus))).filter(shows)
    })
}

pub fn cancel_reassignment(topic: &str) -> Offer {
    Offer::new(t!("Cancel the reassignment"), Deed::Reassign(topic.into(), None))
        .detail(t!("Go back to the topic's old replicas"))
}

fn operations(topic: &str, column: &Column) -> Vec<Offer> {
    let elect = |kind| {
        let index = column.index;
        format!(
            "kafka-leader-election.sh --election-type {kind} --topic {topic} --partition {index} &"
        )
    };
    let mut offers = vec![
        Offer::line(t!("Preferred election"), elect("preferred"))
            .detail(t!("The first replica leads again, if it is in sync")),
        Offer::line(t!("Unclean election"), elect("unclean"))
            .detail(t!("If there is no leader, take any live replica")),
        Offer::form(t!("Move replicas…"), Form::MoveReplicas(column.name.clone()))
            .detail(t!("Reassign this partition")),
        Offer::form(t!("Delete records…"), Form::DeleteRecords(column.name.clone()))
            .detail(t!("All before an offset")),
    ];
    offers.extend(column.reassigning.then(|| cancel_reassignment(topic)));
    offers
}

fn facts(store: &Store, topic: &str, column: &Column) -> Vec<Fact> {
    let offset = |name, offset: Option<i64>| offset.map(|it| Fact::new(name, number(it)));
    let mut facts = vec![
        Fact::new(t!("Topic"), Mention::topic(topic)),
        Fact::new(t!("Leader"), Mention::broker(store, column.leader))
            .asking_why(store, Subject::Leader(column.name.clone())),
        Fact::new(t!("Leader epoch"), column.leader_epoch.to_string()),
        Fact::new(t!("In sync (ISR)"), id_list(&column.isr))
            .asking_why(store, Subject::Isr(column.name.clone())),
        Fact::new(t!("Eligible to lead (ELR)"), id_list(&column.elr)),
    ];
    facts.extend(offset(t!("High watermark"), column.axis.high_watermark));
    facts.extend(offset(t!("Last stable offset"), column.axis.last_stable));
    let leaders = column.name.parse().map(|partition| Replica { partition, at: None });
    let size =
        leaders.ok().and_then(|it| store.session().read(&Lookup::LogSize(it)).ok()?.as_number());
    facts.extend(size.map(|size| Fact::new(t!("Size on the leader"), bytes(size as u64))));
    facts
}

/// The controller's word on one replica, and how much of the leader's log it lacks.
pub fn replica_fact(
    store: &Store,
    name: Mention,
    partition: &str,
    state: &PartitionRegistration,
    broker: NodeId,
) -> Fact {
    let (tone, role) = match broker {
        _ if state.leader == Some(broker) => (Tone::Plain, t!("leader")),
        _ if state.adding.contains(&broker) => (Tone::Info, t!("joining")),
        _ if state.removing.contains(&broker) => (Tone::Info, t!("leaving")),
        _ if state.isr.contains(&broker) => (Tone::Plain, t!("in sync")),
        _ if state.elr.contains(&broker) => (Tone::Warn, t!("eligible to lead")),
        _ => (Tone::Bad, t!("out of sync")),
    };
    let log_end = |broker: NodeId| -> Option<i64> {
        let at = Some(Target::Named(format!("b{broker}")));
        let replica = Replica { partition: partition.parse().ok()?, at };
        store.session().read(&Lookup::LogEnd(replica)).ok()?.as_number()
    };
    let words = match state.leader.and_then(|leader| Some(log_end(leader)? - log_end(broker)?)) {
        Some(behind @ 1..) => t!("{role}, {behind} behind", behind = number(behind)),
        _ => role,
    };
    Fact::new(name, words).tone(tone)
}

/// The brokers and producers that take another for the leader of the column at `position`.
fn dissenters(stage: &Stage, position: usize) -> Vec<Fact> {
    let brokers = stage.brokers.iter();
    let brokers =
        brokers.filter_map(|it| Some((&it.process, it.replicas[position].as_ref()?.belief?)));
    let producers = stage.producers.iter();
    let producers =
        producers.filter_map(|it| Some((&it.process, it.outboxes[position].as_ref()?.belief?)));
    let fact = |(holder, belief)| process::stale_belief(holder, Mention::process(holder), belief);
    brokers.chain(producers).map(fact).collect()
}
