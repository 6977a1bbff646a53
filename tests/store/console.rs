//! The console.

use highwater_session::Session;
use highwater_web::store::console::{Advice, ConsoleAction, Foreground};
use highwater_web::store::{Action, Detour, Playback, Store};
use highwater_wording::language::{Language, load_catalogue};

use crate::visitor::{Visitor, visit_at_end_of};

const SCENE: &str = "cluster group.initial.rebalance.delay.ms=0\ntopic events";
const CONSUMER: &str = "kafka-console-consumer.sh --topic events --from-beginning";

trait Typist {
    fn press(&mut self, action: ConsoleAction);
    fn type_in(&mut self, text: &str);
    fn screen(&self) -> String;
    fn watch_for(&mut self, text: &str);
    fn watch_until_idle(&mut self);
}

impl Typist for Store {
    fn press(&mut self, action: ConsoleAction) {
        self.apply(action).unwrap();
    }

    fn type_in(&mut self, text: &str) {
        self.press(ConsoleAction::Edit(text.into()));
        self.press(ConsoleAction::Enter);
    }

    fn screen(&self) -> String {
        self.console.screen.entries().map(|entry| entry.content.text() + "\n").collect()
    }

    fn watch_for(&mut self, text: &str) {
        self.watch_until(|store| store.screen().contains(text));
    }

    fn watch_until_idle(&mut self) {
        self.watch_until(|store| store.console_foreground() == Foreground::Shell);
    }
}

fn consumer_running() -> Foreground {
    Foreground::Running("kafka-console-consumer.sh".into())
}

/// The console consumer has printed one record, a while after it started.
fn visit_with_consumer() -> Store {
    let mut store = visit_at_end_of(&format!("{SCENE}\nproducer shop topic=events"));
    store.type_in(CONSUMER);
    store.play_for(3_000);
    store.act("send shop value=first");
    store.watch_for("first");
    store
}

fn assert_ctrl_c_stops_the_consumer(store: &mut Store) {
    assert_eq!(store.console_foreground(), consumer_running());
    store.press(ConsoleAction::Interrupt);
    store.watch_for("Processed a total of");
    store.watch_until_idle();
    assert_eq!(store.session().open_consoles().count(), 0);
}

#[test]
fn pasted_commands_run_in_turn_stop_at_a_refusal_and_leave_no_secret() {
    let mut store = visit_at_end_of(SCENE);
    store.type_in("T=orders");
    store.type_in(
        r#": "${DOCS_BOOTSTRAP:?Set the bootstrap address}"
docker exec -e TOKEN=S3cret kafka kafka-topics --create --bootstrap-server "$DOCS_BOOTSTRAP" \
  --topic $T --partitions 6 --replication-factor 3 \
  --config min.insync.replicas=2
print partitions orders
kafka-topics.sh --zookeeper zk:2181 --list
kill b1"#,
    );
    store.watch_for("did not run");
    assert!(store.screen().contains("Created topic orders.\npartitions orders = 6"));
    assert!(store.screen().contains("Use `--bootstrap-server`"));
    let script = store.timeline().script();
    assert!(!script.contains("S3cret") && !script.contains("kill b1"), "{script}");
}

#[test]
fn a_paste_too_long_for_one_frame_runs_to_its_end_in_order() {
    let mut store = visit_at_end_of(SCENE);
    store.type_in(&format!("{}kill b1", "print brokers cluster\n".repeat(700)));
    assert!(!store.timeline().script().contains("kill b1"));
    store.watch_until(|store| !store.run.player.playing);
    assert!(store.timeline().script().ends_with("kill b1\n"));
    assert_eq!(store.screen().matches("brokers cluster = 3").count(), 700);
}

#[test]
fn typed_lines_reach_a_streaming_consumer_and_the_script_replays() {
    let mut store = visit_at_end_of(SCENE);
    store.type_in(&format!("{CONSUMER} --formatter-property print.offset=true"));
    store.type_in("kafka-console-producer.sh --topic events");
    store.watch_until(|store| store.console_foreground() == Foreground::TakingLines);
    store.type_in("it's one\n kafka-topics.sh --list");
    store.watch_for("Offset:1\tkafka-topics.sh --list");
    store.press(ConsoleAction::Interrupt);
    store.watch_until(|store| store.console_foreground() == consumer_running());
    assert_ctrl_c_stops_the_consumer(&mut store);

    let mut replay = Session::new(&store.shareable_script(), None).unwrap();
    replay.finish();
    let printed: String = replay.output().iter().map(ToString::to_string).collect();
    assert!(printed.contains("Offset:0\tit's one") && printed.contains("a total of 2 messages"));
}

#[test]
fn a_paused_run_plays_only_for_as_long_as_a_tool_needs() {
    let mut store = visit_at_end_of(SCENE);
    store.type_in("kafka-get-offsets.sh --topic events");
    store.watch_until(|store| !store.run.player.playing);
    assert!(store.screen().contains("events:0:0"));
}

#[test]
fn a_line_entered_behind_a_paused_tool_still_runs() {
    let mut store = visit_at_end_of(SCENE);
    store.type_in("kafka-topics.sh --list");
    store.apply(Playback::Pause).unwrap();
    store.type_in("print brokers cluster");
    store.watch_for("events\nbrokers cluster = 3");
}

#[test]
fn a_second_ctrl_c_frees_the_prompt_from_a_producer_that_cannot_close() {
    let mut store = visit_at_end_of(SCENE);
    store.type_in("kafka-console-producer.sh --topic events");
    store.watch_until(|store| store.console_foreground() == Foreground::TakingLines);
    store.act("kill b1,b2,b3");
    store.type_in("stuck");
    store.press(ConsoleAction::Interrupt);
    store.press(ConsoleAction::Interrupt);
    store.type_in("start b1");
    assert!(store.timeline().script().ends_with(">stuck\n^C &\nstart b1\n"));
}

#[test]
fn ctrl_c_ends_a_tool_that_hangs_and_drops_what_waits() {
    let mut store = visit_at_end_of(SCENE);
    store.type_in("kill b1,b2,b3\nkafka-topics.sh --list\nheal");
    store.play_for(1_000);
    store.apply(Playback::StepBack).unwrap();
    assert_eq!(store.console_foreground(), Foreground::Running("kafka-topics.sh".into()));
    store.press(ConsoleAction::Interrupt);
    assert_eq!(store.console_foreground(), Foreground::Shell);
    assert!(store.timeline().script().ends_with("^C &\n"));
    store.apply(Playback::Undo).unwrap();
    store.watch_until(|store| !store.timeline().is_seeking());
    assert_eq!(store.console_foreground(), Foreground::Running("kafka-topics.sh".into()));
}

#[test]
fn ctrl_c_gives_up_on_a_wait_and_leaves_the_consumer_behind_it() {
    let mut store = visit_with_consumer();
    store.type_in("wait 1h\nkill b1");
    store.press(ConsoleAction::Interrupt);
    assert_ctrl_c_stops_the_consumer(&mut store);
    assert!(!store.timeline().script().contains("kill b1"));
}

#[test]
fn ctrl_c_stops_a_consumer_after_a_step_back() {
    let mut store = visit_with_consumer();
    store.apply(Playback::StepBack).unwrap();
    assert_ctrl_c_stops_the_consumer(&mut store);
}

#[test]
fn what_is_running_follows_a_seek_to_either_side_of_its_start() {
    let mut store = visit_with_consumer();
    let end = store.timeline().now();
    store.apply(Playback::Seek(store.timeline().start() - 1)).unwrap();
    store.watch_until(|store| !store.timeline().is_seeking());
    assert_eq!(store.console_foreground(), Foreground::Shell);
    assert!(!store.screen().contains("first"));

    store.apply(Playback::Seek(end)).unwrap();
    store.watch_until(|store| !store.timeline().is_seeking());
    assert_eq!(store.screen().matches("first").count(), 1);
    assert_ctrl_c_stops_the_consumer(&mut store);
}

#[test]
fn what_is_running_follows_undo_and_redo() {
    let mut store = visit_with_consumer();
    assert_ctrl_c_stops_the_consumer(&mut store);
    store.apply(Playback::Undo).unwrap();
    store.watch_until(|store| !store.timeline().is_seeking());
    assert_eq!(store.console_foreground(), consumer_running());
    store.apply(Playback::Redo).unwrap();
    store.watch_until(|store| !store.timeline().is_seeking());
    assert_eq!(store.console_foreground(), Foreground::Shell);
}

#[test]
fn a_fork_before_its_start_leaves_no_consumer_to_stop() {
    let mut store = visit_with_consumer();
    store.apply(Playback::Seek(store.timeline().start() - 1)).unwrap();
    store.watch_until(|store| !store.timeline().is_seeking());
    store.act("kill b1");
    store.play_for(5_000);
    assert_eq!(store.console_foreground(), Foreground::Shell);
}

#[test]
fn a_consumer_stays_with_its_run_through_a_detour_and_a_reload() {
    let mut store = visit_with_consumer();
    store.apply(Action::StartDetour(Detour::SweepRun(String::new()), SCENE.into())).unwrap();
    assert_eq!(store.console_foreground(), Foreground::Shell);
    store.apply(Action::EndDetour).unwrap();
    assert_eq!(store.screen().matches("first").count(), 1);
    assert_ctrl_c_stops_the_consumer(&mut store.reloaded());
    assert_ctrl_c_stops_the_consumer(&mut store);
}

#[test]
fn commands_that_wait_never_reach_another_run() {
    let mut store = visit_at_end_of(SCENE);
    store.type_in("wait 5s\nkill b1");
    store.apply(Action::Open("topic other".into())).unwrap();
    store.play_for(10_000);
    assert_eq!(store.timeline().script(), "topic other");
    assert!(store.screen().contains("The command after `wait 5s` did not run."));
}

#[test]
fn up_and_down_go_through_the_history_and_back_to_the_draft() {
    let mut store = visit_at_end_of(SCENE);
    ["help kill", "heal", "heal"].into_iter().for_each(|line| store.type_in(line));
    store.press(ConsoleAction::Edit("ki".into()));
    let (up, down) = (ConsoleAction::RecallEarlier, ConsoleAction::RecallLater);
    let shown = [&up, &up, &up, &down, &down, &down].map(|key| {
        store.press(key.clone());
        store.console.prompt.text().to_string()
    });
    assert_eq!(shown, ["heal", "help kill", "help kill", "heal", "ki", "ki"]);
    store.type_in("history");
    assert!(store.screen().ends_with("$ history\nhelp kill\nheal\nhistory\n"));
    store.type_in("clear");
    assert_eq!(store.screen(), "");
}

#[test]
fn an_unfinished_command_goes_on() {
    let mut store = visit_at_end_of(SCENE);
    for unfinished in ["say \"one", "kafka-topics.sh \\", "cat > a.json <<EOF"] {
        store.type_in(unfinished);
        assert_eq!(store.console.prompt.text(), format!("{unfinished}\n"));
        assert_eq!(store.console.prompt.advice(), Some(&Advice::GoesOn));
    }
    assert_eq!(store.screen(), "");
}

#[test]
fn the_screen_follows_a_change_of_language() {
    load_catalogue([
        ("Send records".into(), "レコードを送信".into()),
        ("a whole number from 1 up".into(), "1以上の整数".into()),
    ]);
    let mut store = visit_at_end_of(SCENE);
    store.type_in("help send");
    store.type_in("send shop none");
    store.apply(Action::SetLanguage(Language::Japanese)).unwrap();
    assert!(store.screen().contains("レコードを送信") && store.screen().contains("1以上の整数"));
}
