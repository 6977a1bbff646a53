//! Forms, filled in and sent to a store.

use std::rc::Rc;

use expect_test::expect;
use highwater_analysis::view::Kind;
use highwater_engine::metadata::QuotaKey;

use super::spec::{Answers, Spec};
use crate::store::{Action, Detour, Form, Playback, Refused, Store, TickingClock};

const SCENE: &str = "cluster\ntopic orders assignment=1:2\nproducer shop topic=orders\nwait 1s\n";

fn scene() -> Store {
    let mut store = Store::page(Rc::new(TickingClock::default()));
    store.apply(Action::OpenAsOwn(SCENE.into())).unwrap();
    store.apply(Playback::Finish).unwrap();
    store
}

/// Sends a form with these answers in place of its own, and lets ten seconds pass.
fn send(store: &mut Store, form: Form, typed: &[(&'static str, &str)]) -> Result<(), Refused> {
    let spec = Spec::of(&form, store);
    let type_in = |answers: Answers, &(name, text): &(&'static str, &str)| {
        assert!(spec.fields.iter().any(|field| field.name == name), "{form:?} has no {name}");
        answers.with(name, text.into())
    };
    let actions = (spec.actions)(&typed.iter().fold(spec.initial_answers(), type_in))?;
    actions.into_iter().try_for_each(|action| store.apply(action))?;
    store.apply(Playback::Seek(store.timeline().now() + 10_000))?;
    while store.timeline().is_seeking() {
        store.frame(50_000);
    }
    Ok(())
}

fn fact(store: &Store, query: &str) -> String {
    store.session().fact(query).unwrap()
}

#[test]
fn each_addition_works_as_it_opens() {
    let additions = [
        (Form::NewTopic, "partitions payments", "3"),
        (Form::NewProducer, "failed app1", "0"),
        (Form::NewConsumer, "members audit", "1"),
        (Form::NewShareConsumer, "members workers", "1"),
        (Form::NewTransactionalProducer, "transaction-state writer1", "Empty"),
        (Form::NewProcessor, "partitions results", "1"),
        (Form::NewBroker, "brokers cluster", "4"),
    ];
    for (form, query, expected) in additions {
        let mut store = scene();
        send(&mut store, form, &[]).unwrap();
        assert_eq!(fact(&store, query), expected, "{query}");
    }
}

#[test]
fn quantities_and_lists_are_read_as_people_type_them() {
    let mut store = scene();
    for typed in ["1 GB", "１ＧＢ", " 1\u{a0}gb "] {
        send(&mut store, Form::Preload("orders".into()), &[("bytes", typed)]).unwrap();
    }
    assert_eq!(fact(&store, "records orders-0"), "3000000");
    assert!(send(&mut store, Form::Preload("orders".into()), &[("bytes", "1 2GB")]).is_err());
    send(&mut store, Form::SlowDisk("b3".into()), &[("time", "1 min")]).unwrap();
    assert_eq!(store.session().world().host_named("b3").unwrap().drive().write_time, 60_000);

    let mut store = scene();
    send(&mut store, Form::NewProducer, &[("topic", "orders, payments")]).unwrap();
    assert_eq!(fact(&store, "failed app1"), "0");
    assert_ne!(fact(&store, "records payments-0"), "0");
}

#[test]
fn a_second_client_is_offered_another_name() {
    let mut store = scene();
    send(&mut store, Form::NewConsumer, &[]).unwrap();
    send(&mut store, Form::NewConsumer, &[]).unwrap();
    assert!(store.session().client("reader2").is_some());
}

#[test]
fn a_new_topic_comes_into_view() {
    let mut store = scene();
    send(&mut store, Form::NewTopic, &[("name", " refunds ")]).unwrap();
    assert_eq!(store.stage().topic.as_ref().unwrap().name, "refunds");
}

#[test]
fn a_new_cluster_takes_its_switches_and_leaves_out_its_blanks() {
    let mut store = scene();
    let typed =
        [("brokers", "5"), ("racks", " "), ("combined", Answers::ON), ("quorum", "dynamic")];
    send(&mut store, Form::NewCluster, &typed).unwrap();
    assert_eq!(
        store.timeline().script().lines().next(),
        Some(
            "cluster brokers=5 controllers=3 combined quorum=dynamic latency=100ms bandwidth=125MB/s disk=1TB"
        )
    );
}

#[test]
fn a_new_cluster_ends_a_detour() {
    let mut store = scene();
    store.apply(Action::StartDetour(Detour::SweepRun("seed=2".into()), SCENE.into())).unwrap();
    send(&mut store, Form::NewCluster, &[]).unwrap();
    assert_eq!(store.detour(), None);
}

#[test]
fn what_is_typed_stays_one_word() {
    let values =
        ["two words", "a # b", "a &", "a\\", "it's \"so\"", "a\nkill b1", "$HOME `id`", "“a"];
    for value in values {
        let mut store = scene();
        send(&mut store, Form::Send("shop".into()), &[("key", "k"), ("value", value)]).unwrap();
        assert_eq!(fact(&store, "value orders-0/k"), value);
    }
}

#[test]
fn configs_are_pairs_and_nothing_else() {
    let mut store = scene();
    let before = store.timeline().script().to_string();
    let mut refusals = String::new();
    for configs in ["a=1\nkill b1", "a=1 # note", "a=1 &", "a=1 \\", "a='1", "combined", "=1"] {
        let refused = send(&mut store, Form::NewCluster, &[("configs", configs)]).unwrap_err();
        refusals += &(refused.message + "\n");
        assert_eq!(store.timeline().script(), before);
    }
    expect![[r#"
        “kill” is not a config. Write each as name=value, with spaces between them.
        “#” is not a config. Write each as name=value, with spaces between them.
        “&” is not a config. Write each as name=value, with spaces between them.
        “\” is not a config. Write each as name=value, with spaces between them.
        A quote in the configs is never closed.
        “combined” is not a config. Write each as name=value, with spaces between them.
        “=1” is not a config. Write each as name=value, with spaces between them.
    "#]]
    .assert_eq(&refusals);
    let configs = [("configs", " linger.ms=7  client.id=\"till 2\"")];
    send(&mut store, Form::Configure("shop".into()), &configs).unwrap();
    assert_eq!(fact(&store, "config shop/linger.ms"), "7");
    assert_eq!(fact(&store, "config shop/client.id"), "till 2");
}

#[test]
fn replicas_move_to_ids_and_nothing_else() {
    let (mut store, form) = (scene(), Form::MoveReplicas("orders-0".into()));
    assert_eq!(Spec::of(&form, &store).initial_answers().get("ids"), "1, 2");
    let refusals = ["1]}]}' &", "", "1, 9"]
        .map(|ids| send(&mut store, form.clone(), &[("ids", ids)]).unwrap_err().message + "\n");
    expect![[r#"
        “1]}]}'” is not a broker's id, such as 2.
        Error: Partition replica list cannot be empty
        Error: Unknown broker id 9
    "#]]
    .assert_eq(&refusals.concat());
    send(&mut store, form, &[("ids", "3 1,")]).unwrap();
    assert_eq!(fact(&store, "replicas orders-0"), "3,1");
}

#[test]
fn the_cleanup_form_opens_on_what_is_in_force() {
    let (mut store, form) = (scene(), Form::Cleanup("orders".into()));
    let typed = [("cleanup.policy", "compact,delete"), ("segment.ms", "3000")];
    send(&mut store, form.clone(), &typed).unwrap();
    let reopened = Spec::of(&form, &store).initial_answers();
    assert_eq!(typed.map(|(name, _)| (name, reopened.get(name))), typed);
}

#[test]
fn a_tombstone_has_a_key_and_no_value() {
    let mut store = scene();
    send(&mut store, Form::SendTombstone("shop".into()), &[("key", "ann")]).unwrap();
    assert_eq!(fact(&store, "value orders-0/ann"), "null");
}

#[test]
fn each_form_about_resources_works_as_it_opens() {
    let name = |name: &str| name.to_string();
    let forms = [
        (Form::NarrowLink(name("b1")), "limit b1 5MB/s"),
        (Form::SlowDisk(name("b1")), "slow-disk b1 2s"),
        (Form::ResizeDisk(name("c1")), "resize-disk c1 2TB"),
        (Form::Preload(name("orders")), "preload orders 500GB size=1000"),
        (Form::Hold(Kind::Producer, name("shop")), "hold shop b1,b2,b3 Produce"),
        (Form::Compression(name("shop")), "set shop compression.type=gzip compression-ratio=4"),
    ];
    for (form, line) in forms {
        let mut store = scene();
        send(&mut store, form, &[]).unwrap();
        assert!(store.timeline().script().contains(line), "{}", store.timeline().script());
        assert!(store.session().refusal().is_none());
    }
}

#[test]
fn a_bad_size_or_speed_is_refused_and_changes_nothing() {
    let forms = [
        (Form::NarrowLink("b1".into()), "speed"),
        (Form::ResizeDisk("b1".into()), "size"),
        (Form::Preload("orders".into()), "bytes"),
        (Form::Quota("shop".into(), QuotaKey::ProducerByteRate), "rate"),
    ];
    let mut store = scene();
    let before = store.timeline().script().to_string();
    for (form, field) in forms {
        for typed in ["", "0", "-5MB/s", "fast", "999999999TB", "5MB/s\nkill b1"] {
            assert!(send(&mut store, form.clone(), &[(field, typed)]).is_err(), "{form:?} {typed}");
            assert_eq!(store.timeline().script(), before);
        }
    }
}

#[test]
fn a_quota_singles_out_a_client_that_shared_its_id() {
    let mut store = scene();
    store.apply(Action::Act("producer till topic=orders".into())).unwrap();
    send(&mut store, Form::Quota("shop".into(), QuotaKey::ProducerByteRate), &[]).unwrap();
    let quotas =
        |store: &Store, index: usize| store.stage().producers[index].process.strain.quotas.clone();
    assert_eq!((quotas(&store, 0)[0].rate, quotas(&store, 1).len()), (10_000, 0));
    store.apply(Action::Act(quotas(&store, 0)[0].removal_line())).unwrap();
    store.apply(Playback::Seek(store.timeline().now() + 2_000)).unwrap();
    assert!(quotas(&store, 0).is_empty());
}

#[test]
fn a_record_goes_to_another_topic_with_a_timestamp_that_the_leader_may_replace() {
    let mut store = scene();
    store.apply(Action::Act("topic audit".into())).unwrap();
    let typed = [("topic", "audit"), ("timestamp", "+2h")];
    send(&mut store, Form::Send("shop".into()), &typed).unwrap();
    assert_eq!(fact(&store, "last-error shop"), "INVALID_TIMESTAMP");
    let by_leader = [("message.timestamp.type", "LogAppendTime")];
    send(&mut store, Form::Timestamps("audit".into()), &by_leader).unwrap();
    send(&mut store, Form::Send("shop".into()), &typed).unwrap();
    assert_eq!(fact(&store, "records audit-0"), "1");
}

#[test]
fn records_are_deleted_up_to_an_offset_and_nothing_else() {
    let (mut store, form) = (scene(), Form::DeleteRecords("orders-0".into()));
    store.apply(Action::Act("preload orders 1GB".into())).unwrap();
    let refused = send(&mut store, form.clone(), &[("offset", "1}]}'")]).unwrap_err();
    assert_eq!(refused.message, "“1}]}'” is not an offset, such as 20.");
    send(&mut store, form, &[("offset", "250,000")]).unwrap();
    assert_eq!(fact(&store, "log-start orders-0"), "250000");
}

#[test]
fn a_broker_starts_with_a_long_recovery() {
    let mut store = scene();
    store.apply(Action::Act("stop b2".into())).unwrap();
    store.apply(Playback::Seek(store.timeline().now() + 15_000)).unwrap();
    send(&mut store, Form::Recover("b2".into()), &[]).unwrap();
    assert_eq!(store.stage().brokers[1].process.strain.recovery.unwrap().total_ms, 600_000);
}
