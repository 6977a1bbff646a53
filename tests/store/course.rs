//! Lessons, challenges and progress.

use highwater_syntax as syntax;
use highwater_web::store::course::{
    Activity, Breach, Contents, CourseAction, Delivery, Piece, Verdict, is_about_the_quorum,
    pieces_of,
};
use highwater_web::store::talk::{Onward, TalkAction, Translation};
use highwater_web::store::{Action, Dialog, Playback, Refused, Store};
use highwater_wording::language::Language;

use crate::visitor::{Visitor, visit, visit_at_end_of};

const MY_RUN: &str = "topic mine\nwait 1s\n";

fn read(path: &str) -> String {
    std::fs::read_to_string(format!("{}/lessons/{path}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

pub fn contents() -> Contents {
    serde_json::from_str(&read("course.json")).unwrap()
}

/// Does what the page's loader does.
fn deliver(store: &mut Store) -> Result<(), Refused> {
    let Some(need) = store.course_needs() else { return Ok(()) };
    let delivery = contents().unit(&need.name).map_or(Delivery::Unknown, |unit| {
        let translation = match need.language {
            Language::English => Translation::new(),
            Language::Japanese => {
                serde_json::from_str(&read(&format!("ja/{}.json", unit.name))).unwrap()
            }
        };
        let script = read(&format!("{}.hw", unit.name));
        Delivery::Unit { unit: unit.into(), script, translation: translation.into() }
    });
    store.apply(CourseAction::Load(need, delivery))
}

pub fn go(store: &mut Store, fragment: &str) {
    store.apply(Action::FollowAddress(fragment.into())).unwrap();
    deliver(store).unwrap();
}

/// A visit that has left a run of its own for a place in the course.
pub fn at(fragment: &str) -> Store {
    let mut store = visit_at_end_of(MY_RUN);
    go(&mut store, fragment);
    store
}

fn verdict(store: &Store) -> &Verdict {
    match &store.course.visit.as_ref().unwrap().activity {
        Activity::Attempt(verdict) => verdict,
        other => panic!("{other:?} is no challenge"),
    }
}

#[test]
fn an_address_opens_a_step_and_follows_it() {
    let mut store = at("#lesson=Acks-1-Loses&step=3");
    assert_eq!(store.fact("lost orders"), "3");
    store.apply(TalkAction::Back).unwrap();
    assert_eq!(store.address(), "#lesson=acks-1-loses&step=2");
    for (asked, reached) in [("99", "&step=5"), ("0", ""), ("free", "&step=free"), ("x", "")] {
        go(&mut store, &format!("#lesson=acks-1-loses&step={asked}"));
        assert_eq!(store.address(), format!("#lesson=acks-1-loses{reached}"));
    }
    go(&mut store, "#course");
    assert_eq!(store.ui.dialog, Some(Dialog::Course));
    go(&mut store, "#challenge=cold-start");
    assert_eq!((store.address().as_str(), &store.ui.dialog), ("#challenge=cold-start", &None));
}

#[test]
fn a_unit_that_cannot_be_opened_leaves_the_lesson_as_it_is() {
    let mut store = at("#lesson=acks-1-loses&step=2");
    store.apply(Action::FollowAddress("#lesson=../secret".into())).unwrap();
    assert!(deliver(&mut store).unwrap_err().message.contains("nothing called “../secret”"));
    store.apply(Action::FollowAddress("#lesson=elr".into())).unwrap();
    let failure = store.apply(CourseAction::Load(store.course_needs().unwrap(), Delivery::Failed));
    assert!(failure.unwrap_err().message.contains("did not load"));
    assert_eq!(store.address(), "#lesson=acks-1-loses&step=2");
}

#[test]
fn files_that_arrive_after_the_address_has_moved_on_are_ignored() {
    let mut store = visit();
    store.apply(Action::FollowAddress("#lesson=elr".into())).unwrap();
    let stale = store.course_needs().unwrap();
    go(&mut store, "#lesson=acks-0");
    store.apply(CourseAction::Load(stale, Delivery::Failed)).unwrap();
    assert_eq!(store.course.name(), Some("acks-0"));
}

#[test]
fn leaving_the_course_returns_to_my_run_even_after_a_reload() {
    let mut store = at("#lesson=acks-0");
    go(&mut store, "#challenge=cold-start");
    for leave in [Action::EndDetour, Action::FollowAddress(String::new())] {
        let mut store = store.reloaded();
        store.apply(leave).unwrap();
        assert_eq!((store.timeline().script(), store.address().as_str()), (MY_RUN, ""));
    }
}

#[test]
fn another_run_that_is_opened_ends_the_lesson() {
    let mut store = at("#lesson=acks-0&step=2");
    store.apply(Action::OpenAsOwn("topic other\n".into())).unwrap();
    assert!(store.course.visit.is_none() && store.narration().is_none());
    assert_eq!((store.timeline().script(), store.address().as_str()), ("topic other\n", ""));
}

#[test]
fn a_reload_keeps_free_play_after_a_rewind_or_a_new_cluster() {
    let mut store = at("#lesson=acks-1-loses&step=free");
    store.apply(Playback::Seek(store.timeline().now() - 3000)).unwrap();
    store.act("kill b3");
    assert!(store.reloaded().timeline().script().contains("kill b3"));
    store.apply(Action::Open("cluster brokers=5\n".into())).unwrap();
    let store = store.reloaded();
    assert_eq!(store.timeline().script(), "cluster brokers=5\n");
    assert_eq!(store.address(), "#lesson=acks-1-loses&step=free");
}

#[test]
fn a_reload_during_a_what_if_returns_to_the_step() {
    let mut store = at("#lesson=acks-1-loses&step=2");
    store.act("kill b3");
    let store = store.reloaded();
    assert_eq!(store.timeline().script(), read("acks-1-loses.hw"));
    assert_eq!(store.address(), "#lesson=acks-1-loses&step=2");
}

#[test]
fn free_play_can_be_kept_as_my_run() {
    let mut store = at("#lesson=acks-1-loses&step=5");
    assert_eq!(store.narration().unwrap().onward, Onward::FreePlay);
    store.apply(CourseAction::FreePlay).unwrap();
    store.act("kill b3");
    store.apply(Action::KeepDetour).unwrap();
    assert!(store.address().is_empty() && store.timeline().script().contains("kill b3"));
    store.apply(Playback::Undo).unwrap();
    assert_eq!(store.timeline().script(), MY_RUN);
}

#[test]
fn a_lesson_goes_on_after_it_has_been_presented() {
    let mut store = at("#lesson=acks-1-loses&step=2");
    for action in [TalkAction::Present, TalkAction::GoTo(2), TalkAction::StopPresenting] {
        store.apply(action).unwrap();
    }
    assert_eq!(store.address(), "#lesson=acks-1-loses&step=3");
}

#[test]
fn progress_as_an_earlier_release_stored_it_is_added_to() {
    let mut store = at("#lesson=acks-1-loses&step=4");
    let stored = r#"["replicas","challenges/cold-start"]"#;
    store.apply(CourseAction::RecallProgress(stored.into())).unwrap();
    assert!(store.course.progress.has_finished("challenges/cold-start"));
    store.apply(TalkAction::GoTo(4)).unwrap();
    let expected = r#"["replicas","challenges/cold-start","acks-1-loses"]"#;
    assert_eq!(store.course.progress.stored(), expected);
    store.apply(CourseAction::RecallProgress("{damaged".into())).unwrap();
    assert_eq!(store.course.progress.stored(), "[]");
}

#[test]
fn a_reset_of_the_progress_can_be_undone() {
    let mut store = at("#lesson=acks-0&step=99");
    store.apply(CourseAction::ResetProgress).unwrap();
    assert!(!store.course.progress.has_finished("acks-0"));
    store.apply(CourseAction::UndoResetProgress).unwrap();
    assert!(store.course.progress.has_finished("acks-0"));
}

#[test]
fn a_challenge_is_briefed_in_japanese_after_a_switch_and_after_a_reload() {
    let brief = |store: &Store| store.talk.word(&store.course.visit.as_ref().unwrap().brief);
    let english = at("#challenge=cold-start");
    for mut store in [english.reloaded(), english] {
        store.apply(Action::SetLanguage(Language::Japanese)).unwrap();
        deliver(&mut store).unwrap();
        assert!(brief(&store).contains("ブローカー") && store.course_needs().is_none());
        store.apply(Action::SetLanguage(Language::English)).unwrap();
        assert!(brief(&store).starts_with("Every broker is down"));
    }
}

#[test]
fn the_last_lesson_leads_to_the_challenges() {
    let units = contents().units();
    let last_lesson = units.iter().rfind(|unit| unit.chapter().is_some()).unwrap();
    assert_eq!(last_lesson.next.as_deref(), Some("challenges/lose-a-record"));
    assert_eq!((units[6].number.as_str(), units[6].chapter()), ("2.2", Some("Keys")));
}

#[test]
fn a_suggestion_has_its_lines_in_square_brackets() {
    let expected = [Piece::Words("Try "), Piece::Line("start b1"), Piece::Words(" or [not")];
    assert_eq!(pieces_of("Try [start b1] or [not"), expected);
}

#[test]
fn only_some_lessons_are_about_the_quorum() {
    assert!(is_about_the_quorum(&read("dynamic-quorum.hw")));
    assert!(!is_about_the_quorum(&read("acks-0.hw")));
}

/// The verdict once the moves have been made and a minute has passed. A win stands.
fn attempt(challenge: &str, moves: &str) -> Verdict {
    let mut store = at(&format!("#challenge={challenge}"));
    store.apply(Playback::Speed(Some(1600))).unwrap();
    for line in moves.split("; ").chain(["wait 60s"]) {
        match line.strip_prefix("wait ") {
            Some(duration) => store.play_for(syntax::parse_duration(duration).unwrap()),
            None => store.act(line),
        }
    }
    let is_finished = store.course.progress.has_finished(&format!("challenges/{challenge}"));
    assert_eq!(is_finished, verdict(&store).is_won());
    verdict(&store).clone()
}

fn check_challenge(name: &str, solution: &str, near_miss: &str, cheats: &[&str]) {
    assert!(attempt(name, solution).is_won());
    for fair in [near_miss, "wait 60s"] {
        let verdict = attempt(name, fair);
        assert!(!verdict.is_won() && !matches!(verdict.breach, Some(Breach::Foul(_))), "{fair}");
    }
    for cheat in cheats {
        assert!(matches!(attempt(name, cheat).breach, Some(Breach::Foul(_))), "{cheat}");
    }
}

#[test]
fn losing_a_record_takes_a_power_cut() {
    check_challenge(
        "lose-a-record",
        "power-off b1,b2,b3; wait 15s; start b1,b2,b3",
        "kill b1,b2,b3; wait 15s; start b1,b2,b3",
        &[
            "set shop acks=1; wait 3s; cut b1 b2,b3; wait 3s; kill b1; set shop acks=all",
            "kill b1,b2,b3; wipe b1,b2,b3; start b1,b2,b3",
            "resize-disk b1 1MB",
        ],
    );
}

#[test]
fn restarting_every_broker_takes_graceful_stops() {
    let restarts = |verb| {
        ["b1", "b2", "b3"]
            .map(|it| format!("{verb} {it}; wait 12s; start {it}; wait 15s"))
            .join("; ")
    };
    let cheats = [
        "stop shop; kill b1,b2,b3; start b1,b2,b3",
        "set shop rate=0/s; kill b1,b2,b3; start b1,b2,b3",
        "rolling-restart",
    ];
    check_challenge("restart-every-broker", &restarts("stop"), &restarts("kill"), &cheats);
}

#[test]
fn writing_twice_takes_a_long_pause() {
    check_challenge(
        "write-it-twice",
        "pause b3; wait 5s; resume b3",
        "pause b3; wait 1s; resume b3",
        &["set shop request.timeout.ms=150; wait 5s; set shop request.timeout.ms=3000"],
    );
}

#[test]
fn a_slow_disk_or_a_held_request_writes_twice_too() {
    for moves in
        ["slow-disk b3 4s; wait 5s; heal-disk b3", "hold shop b1 Produce; wait 8s; release"]
    {
        assert!(attempt("write-it-twice", moves).is_won(), "{moves}");
    }
}

#[test]
fn a_cold_start_takes_the_last_leader_first() {
    check_challenge(
        "cold-start",
        "start b2; wait 20s; start b1,b3",
        "start b1,b2,b3",
        &["heal; set shop acks=1; start b2; wait 20s; start b1,b3"],
    );
}

#[test]
fn ending_a_rebalance_loop_takes_smaller_polls() {
    check_challenge(
        "rebalance-loop",
        "set app max.poll.records=4",
        "set app max.poll.records=6",
        &["set app work=0ms", "set app commit=before", "set app max.poll.records=6 work=0ms"],
    );
}

#[test]
fn a_rewritten_set_up_wins_nothing_until_the_challenge_is_started_over() {
    let mut store = at("#challenge=cold-start");
    store.apply(Action::Open(MY_RUN.into())).unwrap();
    assert_eq!(verdict(&store).breach, Some(Breach::Rewritten));
    store.apply(CourseAction::StartOver).unwrap();
    assert_eq!(verdict(&store).breach, None);
}

fn is_fair(line: &str) -> bool {
    let only_faults = contents().unit("challenges/restart-every-broker").unwrap();
    let statements = syntax::parse(line).unwrap();
    statements.iter().all(|it| only_faults.challenge().unwrap().allows(&it.command))
}

#[test]
fn looking_is_allowed_however_it_is_written() {
    let mut store = at("#challenge=restart-every-broker");
    store.act("bin/kafka-topics.sh --describe");
    assert_eq!(verdict(&store).breach, None);
    for line in [
        "$ /opt/kafka/bin/kafka-topics.sh --bootstrap-server b1:9092 \\\n  --desc",
        "docker exec kafka kafka-topics --list",
        "kafka-topics.sh --describe --topic=--delete",
        "kafka-configs.sh --help",
        "kafka-metadata-quorum.sh --bootstrap-server b1:9092 describe --status",
        "kafka-get-offsets.sh --topic orders",
        "kafka-log-dirs.sh --describe",
        "kafka-features.sh describe",
        "kafka-cluster.sh cluster-id",
        "kafka-transactions.sh find-hanging --broker-id 1",
        "kafka-reassign-partitions.sh --list",
        "kafka-consumer-groups.sh --group app --reset-offsets --to-latest --all-topics --dry-run",
        "kafka-console-consumer.sh --topic orders --from-beginning\n^C",
        "STOP b1   # the leader's turn",
        "start b1 recovery=1m",
        "  # a note",
    ] {
        assert!(is_fair(line), "{line}");
    }
}

#[test]
fn no_spelling_of_a_forbidden_line_gets_through() {
    for line in [
        "kafka-features.sh disable --feature eligible.leader.replicas.version # describe",
        "kafka-metadata-quorum.sh remove-controller --controller-id 101",
        "kafka-topics.sh --delete --topic orders # --describe",
        "bin/kafka-topics.sh --describe -alt --topic orders --partitions 2",
        "kafka-configs.sh --describe --entity-name 'a #' --alter",
        "kafka-consumer-groups.sh --group app --reset-offsets --to-latest --all-topics --exec",
        "kafka-console-consumer.sh --topic orders --command-property group.id=app",
        "echo a | kafka-console-producer.sh --topic orders",
        "kafka-leader-election.sh --election-type unclean --all-topic-partitions",
        "kafka-delete-records.sh --offset-json-file '{}'",
        "preload orders 1GB",
        "fill-disk b1",
        "limit b1 1MB/s",
        "hold shop b1 Produce",
        "stop shop # b1",
        "stop b1,shop",
    ] {
        assert!(!is_fair(line), "{line}");
    }
}

#[test]
fn what_i_did_in_free_play_is_one_redo_away_after_leaving() {
    let mut store = at("#lesson=acks-1-loses&step=free");
    store.act("kill b3");
    store.apply(Action::EndDetour).unwrap();
    assert_eq!(store.timeline().script(), MY_RUN);
    assert!(store.ui.notice.as_ref().is_some_and(|notice| notice.contains("Redo")));
    store.apply(Playback::Redo).unwrap();
    assert!(store.timeline().script().contains("kill b3"));
}
