//! The console producer and consumer, as a keyboard drives them.

use highwater_session::{Activity, RefusalReason, Session};

fn printed(session: &Session) -> String {
    session.output().iter().map(|it| format!("{it}\n")).collect()
}

fn finished(script: &str) -> Session {
    let mut session = Session::new(script, None).unwrap();
    session.finish();
    session
}

fn act(session: &mut Session, line: &str, then_wait: u64) -> u32 {
    session.act(line).unwrap();
    session.advance(session.now() + then_wait, u32::MAX);
    session.joined().start
}

#[test]
fn the_quickstart_runs_as_it_is_printed() {
    let session = finished(
        "$ bin/kafka-topics.sh --create --topic quickstart-events --bootstrap-server localhost:9092\n\
         $ bin/kafka-console-producer.sh --topic quickstart-events --bootstrap-server localhost:9092\n\
         >This is my first event\n\
         >This is my second event\n\
         $ bin/kafka-console-consumer.sh --topic quickstart-events --from-beginning\n\
         This is my first event\n\
         ^CProcessed a total of 7 messages\n",
    );
    let ending =
        "This is my first event\nThis is my second event\nProcessed a total of 2 messages\n";
    assert!(printed(&session).ends_with(ending), "{}", printed(&session));
}

#[test]
fn typed_lines_reach_a_running_consumer_and_the_script_replays() {
    let mut session = finished("topic t");
    let consumer = act(&mut session, "kafka-console-consumer.sh --topic t", 6_000);
    let producer = act(&mut session, "kafka-console-producer.sh --topic t", 300);
    assert_eq!(session.activity(consumer), Activity::Printing);
    assert_eq!(session.activity(producer), Activity::TakingLines);
    act(&mut session, ">it's $5 # & more &", 1_500);
    act(&mut session, "^C", 500);
    assert_eq!(
        [producer, consumer].map(|it| session.activity(it)),
        [Activity::Done, Activity::Printing]
    );
    assert_eq!(session.act(">too late").unwrap_err().reason, RefusalReason::NoConsoleProducer);
    act(&mut session, "^C", 1_000);
    assert!(printed(&session).ends_with("it's $5 # & more &\nProcessed a total of 1 messages\n"));

    let replay = finished(&session.script_until_now());
    assert_eq!(
        (printed(&replay), replay.world().digest()),
        (printed(&session), session.world().digest())
    );
}

#[test]
fn they_time_out_when_the_cluster_cannot_answer() {
    let session = finished(
        "topic t\nkill b1,b2,b3\n\
         echo a | kafka-console-producer.sh --topic t\n\
         kafka-console-consumer.sh --topic t --timeout-ms 5000\n\
         kafka-get-offsets.sh --topic t",
    );
    let text = printed(&session);
    assert!(text.contains("Topic t not present in metadata after 60000 ms."), "{text}");
    assert!(text.contains("TimeoutException\nProcessed a total of 0 messages"), "{text}");
    assert!(
        text.contains("Error occurred: org.apache.kafka.common.errors.TimeoutException"),
        "{text}"
    );
}

#[test]
fn an_interrupt_ends_a_tool_that_hangs() {
    let mut session = finished("kill b1,b2,b3");
    let line = act(&mut session, "kafka-topics.sh --list", 2_000);
    assert_eq!(session.activity(line), Activity::Working);
    act(&mut session, "^C", 70_000);
    assert_eq!((session.activity(line), printed(&session)), (Activity::Done, String::new()));
}
