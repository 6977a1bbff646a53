//! Asking why, comparing, sweeping, charting and embedding.

use crate::visitor::{Visitor, visit, visit_at_end_of};
use highwater_engine::types::TopicPartition;
use highwater_script::inspect::HopKind;
use highwater_script::language::{Language, load_catalogue};
use highwater_script::sweep::Measure;
use highwater_script::timeline::{MarkKind, Timeline};
use highwater_web::store::link::Link;
use highwater_web::store::study::{Answer, Delivery, Embedding, Join, Rebalances, RemedySearch};
use highwater_web::store::study::{Sampler, StudyAction, SweepForm, SweepStatus, Tracer};
use highwater_web::store::{Action, Counter, Detour, Playback, Question};
use highwater_web::store::{Side, Store, Subject, Theme};
use std::rc::Rc;

/// Two records are safe, and then five are lost.
const LOSS: &str = "cluster latency=20ms
topic orders assignment=1:2:3 min.insync.replicas=2
producer shop topic=orders acks=1
consumer billing topics=orders auto.offset.reset=earliest
send shop 2
wait 12s
cut b1 b2,b3
send shop 5
wait 2s
kill b1
wait 20s
";
const LOST: Subject = Subject::Counter(Counter::Lost);
const STEPS: u32 = 500;

fn ask(store: &mut Store, question: impl Into<Question>) -> Rc<Answer> {
    store.apply(Action::Ask(question.into())).unwrap();
    store.answer().unwrap()
}

fn causes(answer: &Answer) -> String {
    answer.findings[0].explanation.steps.iter().map(|step| format!("{}\n", step.text)).collect()
}

fn offset(broker: &str, offset: i64) -> Subject {
    Subject::Offset { broker: broker.into(), partition: "orders-0".into(), offset }
}

fn seek(store: &mut Store, moment: u64) {
    store.apply(Playback::Seek(moment)).unwrap();
    store.watch_until(|store| !store.timeline().is_seeking());
}

fn compare(store: &mut Store, setting: &str) {
    store.apply(Action::Compare(setting.into())).unwrap();
    store.watch_until(|store| !store.comparison_summary().unwrap().is_behind);
}

fn start_sweep(store: &mut Store, varied: &str, seeds: u32) {
    store.apply(StudyAction::StartSweep(SweepForm { varied: varied.into(), seeds })).unwrap();
}

fn sweep(store: &mut Store, varied: &str, seeds: u32) {
    start_sweep(store, varied, seeds);
    while !store.work_on_sweep(STEPS) {}
}

fn lost_by_row(store: &Store) -> Vec<u64> {
    store.sweep().unwrap().sweep.rows().iter().map(|row| row.tally(Measure::Lost).total).collect()
}

#[test]
fn each_thing_on_the_stage_says_why() {
    let mut store = visit_at_end_of(LOSS);
    let partition = || "orders-0".to_string();
    let expected = [
        (LOST, "acks=1"),
        (offset("b1", 4), "You cut"),
        (Subject::Leader(partition()), "Broker 2 becomes leader"),
        (Subject::Isr(partition()), "You kill broker 1"),
        (Subject::Partition(partition()), "You kill broker 1"),
        (Subject::Process("b1".into()), "You kill broker 1"),
        (Subject::Group("billing".into()), "billing"),
        (Subject::Quorum, "ontroller"),
    ];
    for (subject, cause) in expected {
        let answer = ask(&mut store, subject.clone());
        assert!(causes(&answer).contains(cause), "{subject:?}: {answer:#?}");
    }
    let mut title = |subject| ask(&mut store, subject).findings[0].explanation.title.clone();
    assert!(title(offset("b2", 50)).contains("no record at offset 50"));
    let read = Subject::Consumption { group: "billing".into(), partition: partition(), offset: 0 };
    assert_eq!(title(read), "Group billing has finished offset 0 of orders-0, once.");
}

#[test]
fn what_is_not_there_has_nothing_to_explain() {
    let mut store = visit_at_end_of(LOSS);
    let subjects = [
        offset("b9", 0),
        Subject::Leader("orders".into()),
        Subject::Process("nobody".into()),
        Subject::Sink("shop".into()),
        Subject::Counter(Counter::Failed),
        Subject::Counter(Counter::Duplicated),
        Subject::Request { from: "b9".into(), to: "b8".into() },
    ];
    for subject in subjects {
        let answer = ask(&mut store, subject);
        assert!(answer.findings.is_empty() && answer.requests.is_empty(), "{answer:#?}");
    }
}

#[test]
fn a_stuck_partition_says_what_it_waits_for() {
    let mut store = visit_at_end_of(LOSS);
    store.act("kill b2");
    let answer = ask(&mut store, Subject::Partition("orders-0".into()));
    let wait = &answer.findings[0].explanation.waits[0];
    assert!(
        wait.text.contains("broker.session.timeout.ms") && wait.countdown.is_some(),
        "{wait:?}"
    );
}

#[test]
fn an_answer_outlasts_a_visit_to_its_causes_and_a_change_of_language() {
    let mut store = visit_at_end_of(LOSS);
    let answer = ask(&mut store, LOST);
    seek(&mut store, answer.findings[0].explanation.steps[0].at);
    assert_eq!((store.stage().counters.lost, store.answer()), (0, Some(answer.clone())));

    let japanese = include_str!("../../locales/ja/why.json");
    load_catalogue(
        serde_json::from_str::<std::collections::BTreeMap<String, String>>(japanese).unwrap(),
    );
    store.apply(Action::SetLanguage(Language::Japanese)).unwrap();
    let translated = store.answer().unwrap();
    assert_eq!(translated.as_of, answer.as_of);
    assert!(!translated.findings[0].explanation.title.is_ascii(), "{translated:#?}");
}

#[test]
fn the_same_question_asked_later_is_answered_as_of_then() {
    let mut store = visit_at_end_of(LOSS);
    ask(&mut store, Subject::Quorum);
    seek(&mut store, 9_000);
    assert_eq!(ask(&mut store, Subject::Quorum).as_of, 9_000);
}

#[test]
fn an_answer_goes_with_the_run_that_it_is_of() {
    let mut store = visit_at_end_of(LOSS);
    ask(&mut store, LOST);
    store.act("kill b2");
    assert_eq!((&store.ui.side, store.answer()), (&Side::Story, None));

    compare(&mut store, "acks=all");
    assert!(!ask(&mut store, LOST).findings.is_empty());
    let of_compared_run = Question { subject: LOST, is_of_compared_run: true };
    assert!(ask(&mut store, of_compared_run).findings.is_empty());
    store.apply(Action::StopComparing).unwrap();
    assert_eq!(store.ui.side, Side::Story);
}

#[test]
fn a_remedy_replays_beside_the_run_from_before_the_cause() {
    let mut store = visit_at_end_of(LOSS);
    let finding = ask(&mut store, LOST).findings[0].clone();
    let mut search =
        RemedySearch::new(store.timeline(), finding.preventable_harm().unwrap()).unwrap();
    while !search.work(STEPS) {}
    let [remedy] = &search.found()[..] else { panic!("{:?}", search.found()) };
    assert_eq!(remedy.setting, "acks=all");

    let replay =
        StudyAction::ReplayWith { setting: remedy.setting.clone(), from: finding.replay_from() };
    store.apply(replay).unwrap();
    store.watch_until(|store| store.stage().counters.lost == 0);
    assert_eq!((store.fact("leader orders-0"), &store.ui.side), ("1".into(), &Side::Story));
    store.watch_until(|store| store.stage().counters.lost == 5);
    store.watch_until(|store| store.stage_of(true).counters.acked == 7);
    assert_eq!(store.stage_of(true).counters.lost, 0);
}

#[test]
fn a_journey_leads_to_a_request_and_its_fields() {
    let mut store = visit_at_end_of(LOSS);
    let record = ask(&mut store, offset("b2", 0)).findings[0].record.unwrap();
    let mut tracer = Tracer::new(store.timeline(), record).unwrap();
    while !tracer.work(store.timeline(), STEPS) {}
    let diagram = tracer.diagram.unwrap();
    let lanes: Vec<&str> = diagram.lanes.iter().map(|(_, name)| name.as_str()).collect();
    assert_eq!(lanes[..5], ["shop", "b1", "b2", "b3", "billing"]);

    seek(&mut store, diagram.hops.iter().find(|hop| hop.kind == HopKind::Record).unwrap().at);
    let answer = ask(&mut store, Subject::Request { from: "shop".into(), to: "b1".into() });
    let produce = answer.requests.iter().find(|request| request.api == "Produce").unwrap();
    assert_eq!(produce.fields[0], ("Acks", "1".into()));
    assert!(matches!(produce.delivery, Delivery::DueAt(_)));
    assert!(store.requests_in_flight().contains(produce));
}

#[test]
fn the_opening_scene_can_be_compared_with_fewer_replicas() {
    let mut store = visit();
    compare(&mut store, "replicas=2");
    assert_eq!(store.comparison_summary().unwrap().refusal, None);
    let replicas = |compared| store.stage_of(compared).topic.as_ref().unwrap().replication_factor;
    assert_eq!([false, true].map(replicas), [3, 2]);
}

#[test]
fn a_divergence_is_an_event_that_one_run_really_lacks() {
    let mut store = visit();
    store.play_for(1_000);
    store.act("kill b1");
    store.watch_until(|store| store.stage().counters.lost > 0);
    store.play_for(5_000);
    compare(&mut store, "min.insync.replicas=3");
    store.watch_until(|store| store.divergence_at().is_some());
    let divergence = store.comparison_summary().unwrap().divergence.unwrap();
    let has_it =
        |run: &Timeline| run.marks().iter().any(|it| it.text(run.head()) == divergence.text);
    assert!(divergence.is_in_changed_run && divergence.later_by.is_none(), "{divergence:?}");
    assert!(divergence.text.contains("min.insync.replicas"), "{divergence:?}");
    assert_eq!([false, true].map(|compared| has_it(store.timeline_of(compared))), [false, true]);
}

#[test]
fn a_secret_setting_is_shown_and_kept_without_its_value() {
    let mut store = visit();
    compare(&mut store, "ssl.key.password=hunter2");
    assert_eq!(store.comparison_summary().unwrap().setting, "ssl.key.password");
    sweep(&mut store, "acks=1\nssl.key.password=hunter2", 1);
    store.apply(StudyAction::OpenSweepRun { row: 0, seed: 1 }).unwrap();
    assert_eq!(store.detour(), Some(&Detour::SweepRun("acks=1 seed=1".into())));
}

#[test]
fn only_an_eager_rebalance_pauses_every_partition() {
    let mut rebalances = Rebalances::new(Join::default()).unwrap();
    while !rebalances.work(STEPS) {}
    let results = rebalances.results().unwrap();
    assert_eq!(results.iter().map(|it| it.partitions_paused()).collect::<Vec<_>>(), [6, 2, 2]);

    let mut store = visit_at_end_of(LOSS);
    store.apply(StudyAction::WatchRebalance(results[0].clone())).unwrap();
    store.watch_until(|store| store.stage().groups.iter().any(|group| group.standing_still > 0));
    assert!(store.session().now() >= results[0].joined_at);
    store.apply(Action::EndDetour).unwrap();
    assert_eq!(store.timeline().script(), LOSS);
}

#[test]
fn a_join_runs_at_the_ends_of_its_ranges_and_not_beyond() {
    let least = Join { partitions: 1, members: 1, busy_seconds: 0 };
    for join in [least, Join { partitions: 24, members: 12, busy_seconds: 60 }] {
        let mut rebalances = Rebalances::new(join).unwrap();
        while !rebalances.work(STEPS) {}
        assert_eq!(rebalances.results().unwrap()[2].pauses.len(), join.partitions as usize);
    }
    assert!(Rebalances::new(Join { partitions: 0, ..least }).is_none());
}

#[test]
fn a_sweep_three_seconds_after_a_kill_shows_its_losses() {
    let mut store = visit();
    store.play_for(1_000);
    store.act("kill b1");
    store.play_for(3_000);
    assert_eq!(store.stage().counters.lost, 0);
    sweep(&mut store, "acks=1,all", 3);
    let lost = lost_by_row(&store);
    assert!(lost[0] > 0 && lost[1] == 0, "{lost:?}");
}

#[test]
fn a_sweep_is_never_shown_for_another_script() {
    let changes = [
        Action::Open("cluster brokers=5".into()),
        Action::OpenAsOwn("topic imported".into()),
        Action::Act("kill b2".into()),
        Playback::Undo.into(),
    ];
    for (index, change) in changes.into_iter().enumerate() {
        let mut store = visit_at_end_of(LOSS);
        sweep(&mut store, "acks=1", 1);
        seek(&mut store, 9_000);
        assert!(store.sweep().is_some());
        store.apply(change).unwrap();
        assert!(store.sweep().is_none(), "change {index}");
    }
}

#[test]
fn a_cell_opens_its_run_beside_the_users_own_which_is_still_the_one_swept() {
    let mut store = visit_at_end_of(LOSS);
    sweep(&mut store, "acks=1,all", 3);
    store.apply(StudyAction::OpenSweepRun { row: 1, seed: 2 }).unwrap();
    let changed = LOSS.replace("acks=1", "acks=all").replace("20ms", "20ms seed=2");
    assert!(store.timeline().script().starts_with(&changed), "{}", store.timeline().script());
    assert_eq!(lost_by_row(&store), [15, 0]);

    sweep(&mut store, "", 1);
    assert_eq!(lost_by_row(&store), [5]);
    store.apply(Action::EndDetour).unwrap();
    assert_eq!((store.timeline().script(), lost_by_row(&store)), (LOSS, vec![5]));
}

#[test]
fn a_cancelled_sweep_keeps_what_it_has_and_a_refused_one_changes_nothing() {
    let mut store = visit_at_end_of(LOSS);
    start_sweep(&mut store, "acks=1", 1000);
    while store.sweep().unwrap().sweep.progress().0 == 0 {
        store.work_on_sweep(STEPS);
    }
    store.apply(StudyAction::CancelSweep).unwrap();
    assert!(store.work_on_sweep(u32::MAX));

    let misspelt = SweepForm { varied: "akcs=1".into(), seeds: 1 };
    assert!(store.apply(StudyAction::StartSweep(misspelt)).is_err());
    assert_eq!(store.sweep().unwrap().status, SweepStatus::Cancelled);
    assert_eq!(lost_by_row(&store), [5]);
}

#[test]
fn charts_cover_the_whole_run_and_keep_their_curves_until_new_ones_are_whole() {
    let (mut store, mut sampler) = (visit_at_end_of(LOSS), Sampler::default());
    let partition = TopicPartition::new(&"orders".into(), 0);
    seek(&mut store, 1_000);
    while !sampler.work(&store, &partition, STEPS) {}
    let samples = sampler.whole.clone();
    assert!(samples.span() > store.timeline().end());
    assert_eq!(samples.list.last().unwrap().isr_size, Some(2));
    assert_eq!(samples.faults.iter().filter(|(_, kind)| *kind == MarkKind::Loss).count(), 1);

    store.apply(Action::Open("topic orders\nwait 5m".into())).unwrap();
    store.apply(Playback::Finish).unwrap();
    assert!(!sampler.work(&store, &partition, 1) && sampler.whole == samples);
    while !sampler.work(&store, &partition, STEPS) {}
    assert_eq!((sampler.whole.spacing, sampler.whole.faults.len()), (800, 0));
}

#[test]
fn snippets_hold_the_run_as_text_without_its_secrets() {
    let script = "topic orders\n\n \nproducer shop topic=orders ssl.key.password=hunter2\n\
        send shop value='</kafka-playground><b>&amp;'\n";
    let embedding = Embedding::of(&visit_at_end_of(script));
    let element = embedding.as_element("https://example.org/a\"b/");
    assert!(element.contains("value='&lt;/kafka-playground>&lt;b>&amp;amp;'"), "{element}");
    assert!(!element.contains("hunter2") && element.contains("a&quot;b/highwater.js"), "{element}");
    assert!(element.lines().all(|line| !line.trim().is_empty()), "{element}");

    let iframe = embedding.as_iframe("https://example.org/", 500);
    let address = iframe.split('"').nth(1).unwrap().replace("&amp;", "&");
    assert_eq!(Link::decode(&address).unwrap().unwrap().script, embedding.script);
}

#[test]
fn snippets_name_only_the_attributes_that_were_changed() {
    let mut embedding = Embedding::of(&visit());
    assert!(embedding.as_element("/").contains("<kafka-playground rows=\"4\">"));
    (embedding.controls, embedding.panels) = (vec!["why", "acks"], Vec::new());
    embedding.theme = Some(Theme::Dark);
    let attributes = "controls=\"acks,why\" panels=\"none\" rows=\"3\" theme=\"dark\">";
    assert!(embedding.as_element("/").contains(attributes));
    assert!(embedding.as_iframe("/", 500).contains("&amp;controls=acks,why&amp;panels=none"));
}
