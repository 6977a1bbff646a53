//! Answers to "Why?", with their remedies and journeys.

use std::rc::Rc;

use highwater_analysis::inspect::HopKind;
use highwater_web::store::analysis::{AnalysisAction, Answer, Delivery, RemedySearch, Tracer};
use highwater_web::store::{Action, Counter, Question, Side, Store, Subject};
use highwater_wording::language::{Language, load_catalogue};

use super::{LOSS, STEPS, compare, seek};
use crate::visitor::{Visitor, visit_at_end_of};

const LOST: Subject = Subject::Counter(Counter::Lost);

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

    let japanese = include_str!("../../../locales/ja/why.json");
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
        AnalysisAction::ReplayWith { setting: remedy.setting.clone(), from: finding.replay_from() };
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
    assert_eq!(produce.fields[..2], [("ClientId", "producer-1".into()), ("Acks", "1".into())]);
    assert!(matches!(produce.delivery, Delivery::DueAt(_)));
    assert!(store.requests_in_flight().contains(produce));
}
