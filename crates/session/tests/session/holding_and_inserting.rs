//! Stopping on a caption, and running inserted lines to their end.

use highwater_session::timeline::{InsertError, Timeline};

const TALK: &str = "topic orders assignment=1:2:3
producer shop topic=orders
wait 1s
say before
send shop 5
say after
wait 20s
kill b1
say end
";

fn run(timeline: &mut Timeline, lines: &str) -> Option<InsertError> {
    timeline.insert(lines).unwrap();
    while !timeline.run_inserted(10) {}
    timeline.judge_inserted(lines)
}

#[test]
fn captions_of_one_millisecond_are_held_apart_and_playing_on_gives_the_whole_run() {
    let mut timeline = Timeline::new(TALK).unwrap();
    timeline.hold(6);
    let at = timeline.now();
    assert_eq!(timeline.session().caption(), Some("after"));
    timeline.hold(4);
    assert_eq!((timeline.session().caption(), timeline.now()), (Some("before"), at));
    assert_eq!(timeline.script(), TALK);

    let mut straight = Timeline::new(TALK).unwrap();
    for each in [&mut timeline, &mut straight] {
        each.play(at + 30_000, u32::MAX);
    }
    assert_eq!(timeline.session().world().digest(), straight.session().world().digest());
}

#[test]
fn acting_on_a_held_caption_leaves_the_script() {
    let mut timeline = Timeline::new(TALK).unwrap();
    timeline.hold(4);
    timeline.act("kill b2").unwrap();
    assert!(timeline.script().ends_with("say before\nkill b2\n"), "{}", timeline.script());
}

#[test]
fn inserted_lines_run_to_their_end_and_no_further() {
    let mut timeline = Timeline::new(TALK).unwrap();
    let start = timeline.now();
    assert_eq!(run(&mut timeline, "kill b1\nwait 15s"), None);
    assert_eq!(timeline.now(), start + 15_000);
    assert_eq!(timeline.session().fact("isr orders-0").unwrap(), "2,3");
    assert!(timeline.script().ends_with("say end\n"));
}

#[test]
fn a_setback_names_its_line_as_it_was_given_and_a_refusal_is_undone() {
    let mut timeline = Timeline::new(TALK).unwrap();
    let start = timeline.now();
    assert_eq!(timeline.insert("# first\n\nkill b9").unwrap_err().line, 3);
    assert_eq!(timeline.insert("kill b1\ncluster").unwrap_err().line, 2);

    let refused = run(&mut timeline, "kill \\\n b1\n\nwait 1s\nkill b9").unwrap();
    assert_eq!((refused.line, refused.is_refusal), (5, true));
    assert_eq!((timeline.script(), timeline.now()), (TALK, start));

    let failed = run(&mut timeline, "\nexpect leader orders-0 == 3\nwait 500ms").unwrap();
    assert_eq!((failed.line, &*failed.cause), (2, "leader orders-0: expected 3, actual 1"));
    assert_eq!(timeline.now(), start + 500);
}

#[test]
fn a_caption_after_a_long_wait_is_held_alike_from_a_checkpoint() {
    let script = "topic orders\nsay begin\nwait 5m\nsay before\nkill b1\nsay after\nwait 1m\n";
    let [mut fresh, mut played] = [(); 2].map(|()| Timeline::new(script).unwrap());
    played.finish();
    for timeline in [&mut fresh, &mut played] {
        timeline.hold(4);
        assert_eq!(timeline.session().caption(), Some("before"));
        timeline.act("kill b2").unwrap();
        timeline.seek(1_000);
        timeline.work(u32::MAX);
        timeline.play(400_000, u32::MAX);
    }
    assert_eq!(played.script(), fresh.script());
    assert_eq!(played.session().world().digest(), fresh.session().world().digest());
}
