//! Forms that start a cluster, or add something to one.

use highwater_syntax::{AckStyle, Keyword, SinkStyle};

use super::line::Line;
use super::spec::{Answers, Field, Spec, unused_name};
use crate::store::course::Activity;
use crate::store::{Action, Store};

const KEYS: &str = "a,b,c,d,e,f";
const RACK_AWARE: &str =
    "replica.selector.class=org.apache.kafka.common.replica.RackAwareReplicaSelector";

/// What plays another script. A learner stays in a lesson's free play; any other detour ends.
pub fn opener(store: &Store) -> fn(String) -> Action {
    let activity = store.course.visit.as_ref().map(|visit| &visit.activity);
    if activity == Some(&Activity::FreePlay) { Action::Open } else { Action::OpenAsOwn }
}

pub fn cluster(store: &Store) -> Spec {
    let fields = vec![
        Field::quantity("brokers", t!("Brokers"), 3),
        Field::list("racks", t!("Racks"), "a,b,c"),
        Field::quantity("latency", t!("Latency a hop"), "100ms"),
        Field::quantity("bandwidth", t!("Each node's link"), "125MB/s"),
        Field::quantity("disk", t!("Each node's disk"), "1TB"),
        Field::quantity("controllers", t!("Controllers"), 3),
        Field::choice("quorum", t!("Quorum"), &["static", "dynamic"]),
        Field::quantity("rate", t!("Records sent"), "3/s"),
        Field::quantity("partitions", t!("Partitions"), 3),
        Field::quantity("replicas", t!("Replication factor"), ""),
        Field::quantity("min.insync.replicas", "min.insync.replicas".into(), 2),
        Field::switch("combined", t!("Combined nodes")),
        Field::switch("follower-reads", t!("Consumers may read from followers")),
        Field::configs("broker.session.timeout.ms=6000"),
    ];
    let open = opener(store);
    Spec::new(t!("New cluster"), t!("Start cluster"), fields, move |answers| {
        Ok(vec![open(cluster_script(answers)?)])
    })
    .noting(t!("This replaces the current run. A blank field takes its default."))
}

fn cluster_script(answers: &Answers) -> Result<String, String> {
    let lines = [
        Line::new("cluster", answers)
            .options(&["brokers", "controllers"])
            .word_if_on("combined", "combined")
            .options(&["quorum", "racks", "latency", "bandwidth", "disk"])
            .word_if_on("follower-reads", RACK_AWARE)
            .configs()?,
        Line::new("topic orders", answers).options(&[
            "partitions",
            "replicas",
            "min.insync.replicas",
        ]),
        Line::new("producer shop topic=orders", answers)
            .options(&["rate"])
            .word("keys=a,b,c,d,e,f,g,h,i,j,k,l"),
        Line::new("consumer bill1 topics=orders group.id=billing", answers)
            .word("auto.offset.reset=earliest"),
    ];
    Ok(lines.map(|line| line.text + "\n").concat())
}

pub fn topic(store: &Store) -> Spec {
    let fields = vec![
        Field::text("name", t!("Name"), "payments"),
        Field::quantity("partitions", t!("Partitions"), 3),
        Field::quantity("replicas", t!("Replication factor"), usual_replication_factor(store)),
        Field::configs("min.insync.replicas=2"),
    ];
    Spec::new(t!("Create a topic"), t!("Create"), fields, |answers| {
        let line = Line::new("topic", answers).answer("name").options(&["partitions", "replicas"]);
        let show = Action::Show { topic: answers.get("name").trim().into(), partition: 0 };
        Ok(vec![Action::Act(line.configs()?.text), show])
    })
}

pub fn producer(store: &Store) -> Spec {
    let fields = vec![
        name(store, "app"),
        Field::list("topic", t!("Topics"), store.run.topic()),
        Field::quantity("rate", t!("Records sent"), "2/s"),
        Field::quantity("size", t!("Bytes a record"), ""),
        Field::list("keys", t!("Keys"), KEYS),
        Field::configs("acks=1 retries=0"),
    ];
    client(t!("Add a producer"), "producer", fields)
}

pub fn transactional_producer(store: &Store) -> Spec {
    let fields = vec![
        name(store, "writer"),
        Field::list("topic", t!("Topics"), store.run.topic()),
        transactional_id(store, "writer"),
        Field::list("keys", t!("Keys"), KEYS),
        Field::configs("transaction.timeout.ms=10000"),
    ];
    client(t!("Add a transactional producer"), "producer", fields)
}

pub fn consumer(store: &Store) -> Spec {
    let fields = vec![
        name(store, "reader"),
        Field::list("topics", t!("Topics"), store.run.topic()),
        Field::text("group.id", t!("Group"), "audit"),
        Field::configs("auto.offset.reset=earliest"),
    ];
    client(t!("Add a consumer"), "consumer", fields)
}

pub fn share_consumer(store: &Store) -> Spec {
    let fields = vec![
        name(store, "worker"),
        Field::list("topics", t!("Topics"), store.run.topic()),
        Field::text("group.id", t!("Group"), "workers"),
        Field::choice("ack", t!("Acknowledgement"), AckStyle::WORDS),
        Field::quantity("work", t!("Work a record"), "100ms"),
        Field::configs("max.poll.records=5"),
    ];
    client(t!("Add a share consumer"), "share-consumer", fields)
}

/// The fields between a client's name and its configs are its line's options.
fn client(title: String, verb: &'static str, fields: Vec<Field>) -> Spec {
    let options: Vec<_> = fields[1..fields.len() - 1].iter().map(|field| field.name).collect();
    Spec::new(title, t!("Add"), fields, move |answers| {
        Line::new(verb, answers).answer("name").options(&options).configs()?.act()
    })
}

pub fn processor(store: &Store) -> Spec {
    let fields = vec![
        name(store, "job"),
        Field::text("from", t!("Reads topic"), store.run.topic()),
        Field::text("to", t!("Writes topic"), "results"),
        transactional_id(store, "job"),
        Field::quantity("work", t!("Work a record"), "100ms"),
        Field::choice("sink", t!("Outside sink"), SinkStyle::WORDS),
        Field::configs("session.timeout.ms=6000"),
    ];
    let factor = usual_replication_factor(store);
    let create = format!(
        "kafka-topics.sh --create --if-not-exists --partitions 1 --replication-factor {factor}"
    );
    Spec::new(t!("Add a processor"), t!("Add"), fields, move |answers| {
        let output = Line::new(&create, answers).word("--topic").answer("to");
        let processor = Line::new("processor", answers)
            .answer("name")
            .options(&["from", "to", "transactional.id", "work", "sink"])
            .word("auto.offset.reset=earliest")
            .word("isolation.level=read_committed")
            .configs()?;
        Ok(vec![Action::Act([output.text, processor.text].join("\n"))])
    })
}

pub fn broker() -> Spec {
    let fields = vec![Field::text("rack", t!("Rack"), "")];
    Spec::new(t!("Add a broker"), t!("Add"), fields, |answers| {
        Line::new("add-broker", answers).options(&["rack"]).act()
    })
    .noting(t!("It holds nothing until replicas are moved to it"))
}

fn name(store: &Store, stem: &str) -> Field {
    Field::text("name", t!("Name"), unused_name(store.session(), stem))
}

fn transactional_id(store: &Store, stem: &str) -> Field {
    Field::text("transactional.id", "transactional.id".into(), unused_name(store.session(), stem))
}

fn usual_replication_factor(store: &Store) -> usize {
    store.stage().brokers.len().min(3)
}
