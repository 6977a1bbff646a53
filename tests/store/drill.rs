//! Drills: what is hidden, the learner's moves, and the debrief.

use expect_test::expect;
use highwater_session::drill::Grade;
use highwater_syntax::View;
use highwater_web::store::console::ConsoleAction;
use highwater_web::store::drill::{DrillAction, LOOKS, MoveForm, MoveKind};
use highwater_web::store::talk::TalkAction;
use highwater_web::store::{
    Action, Dialog, Drawer, Pace, Playback, Selection, Side, Store, Subject,
};

use crate::course::{at, contents, go};
use crate::visitor::{Visitor, visit};

/// On call for one of the course's drills, with the cause that has these words.
fn on_call(name: &str, cause: &str) -> Store {
    let mut store = at(&format!("#drill={name}"));
    let drill = store.drill().unwrap();
    let seed = (1..).find(|&seed| drill.fault(seed).text.contains(cause)).unwrap();
    go(&mut store, &format!("#drill={name}&seed={seed}"));
    store
}

fn cause(store: &Store) -> String {
    store.drill().unwrap().fault(store.session().seed()).text.clone()
}

fn form(store: &Store, kind: MoveKind, target: &str) -> MoveForm {
    let run = store.session();
    MoveForm::default().with_kind(kind, run).with_target(target.into(), run)
}

fn submit(store: &mut Store, form: MoveForm) {
    store.apply(DrillAction::Move(form.lines(store.session()))).unwrap();
    store.play_for(2_000);
}

fn make(store: &mut Store, kind: MoveKind, target: &str) {
    submit(store, form(store, kind, target));
}

/// Names the right cause, and closes the incident.
fn close(store: &mut Store) -> Grade {
    store.apply(DrillAction::Diagnose(cause(store))).unwrap();
    store.apply(DrillAction::Reveal).unwrap();
    store.watch_until(|store| !store.timeline().is_seeking());
    store.judgement().unwrap().grade
}

fn told(store: &Store) -> String {
    let debrief = store.debrief().unwrap();
    let chain = debrief.chain.iter().map(|step| format!("{}\n", step.text));
    let moves = debrief.moves.iter().map(|outcome| {
        let effects = outcome
            .effects
            .iter()
            .map(|it| format!("  {}{}\n", if it.is_traced { "" } else { "then " }, it.text));
        let goals = outcome.goals_met.iter().map(|goal| format!("  met: {goal}\n"));
        let waste = outcome.made.waste.map(|waste| format!(" ({waste:?})")).unwrap_or_default();
        format!("{}{waste}\n{}", outcome.made.text, String::from_iter(effects.chain(goals)))
    });
    chain.chain(moves).collect()
}

#[test]
fn nothing_shows_the_truth_while_on_call() {
    let mut store = on_call("broker-gone", "killed");
    assert!(store.is_truth_hidden() && store.debrief().is_none());
    for action in [
        Action::SetView(View::Cluster),
        Action::Select(Selection::Quorum),
        Action::Ask(Subject::Quorum.into()),
        Action::Compare("acks=1".into()),
        Action::SetDrawer(Some(Drawer::Script)),
        Action::SetDrawer(Some(Drawer::Requests)),
        Action::SetDialog(Some(Dialog::Report)),
        Action::SetDialog(Some(Dialog::Sweep)),
        Action::SetDialog(Some(Dialog::Export)),
        Action::SetDialog(Some(Dialog::Film)),
        TalkAction::Present.into(),
        Playback::PreviousEvent.into(),
    ] {
        store.apply(action).unwrap();
        assert_eq!(
            (&store.ui.side, store.ui.drawer, &store.ui.dialog),
            (&Side::Story, None, &None)
        );
        assert!(store.run.compared.is_none() && !store.talk.is_presenting());
        assert_eq!(store.timeline().now(), store.timeline().start());
        assert_eq!(store.stage().view, View::Metrics);
    }
    assert!(store.story(true).is_empty() && store.marks().is_empty());

    // Played from before the fault, the pace does not follow it.
    store.apply(Playback::Seek(store.timeline().start() - 46_000)).unwrap();
    store.apply(Playback::Play).unwrap();
    store.watch_until(|store| {
        assert!(store.run.player.pace == Pace::Normal && store.is_truth_hidden());
        store.session().now() > store.timeline().start() - 30_000
    });
}

#[test]
fn a_move_made_while_looking_back_is_made_now() {
    let mut store = on_call("broker-gone", "killed");
    store.apply(Playback::Seek(10_000)).unwrap();
    make(&mut store, MoveKind::Start, "b2");
    assert_eq!(close(&mut store), Grade::Won);
}

#[test]
fn every_cause_can_be_repaired_with_the_form() {
    use MoveKind::*;
    let set = |store: &mut Store, target: &str, config: &str, value: &str| {
        let chosen = form(store, SetConfig, target);
        let offered = chosen.configs(store.session()).iter().find(|name| **name == config);
        let chosen = chosen.with_config(offered.unwrap(), store.session());
        submit(store, MoveForm { value: value.into(), ..chosen });
    };
    for name in contents().drills {
        for fault in at(&format!("#drill={name}")).drill().unwrap().faults.clone() {
            let mut store = on_call(&name, &fault.text);
            for line in &fault.repairs {
                match Vec::from_iter(line.split([' ', '=']))[..] {
                    ["start", target] => make(&mut store, Start, target),
                    ["resume", target] => make(&mut store, Resume, target),
                    ["heal", target, ..] => make(&mut store, HealLinks, target),
                    ["heal-disk", target] => make(&mut store, HealDisk, target),
                    ["set", target, "on-unreadable", _] => make(&mut store, SkipUnreadable, target),
                    ["set", target, config, value] => set(&mut store, target, config, value),
                    _ => make(&mut store, LiftQuota, "billing"),
                }
            }
            assert_eq!(close(&mut store), Grade::Won, "{name}: {}", fault.text);
            let debrief = store.debrief().unwrap();
            assert!(debrief.chain[0].is_users && debrief.chain.len() > 2, "{}", told(&store));
            assert!(!debrief.chain.iter().any(|it| it.text.contains("You ")), "{}", told(&store));
            assert!(debrief.moves.iter().all(|it| !it.effects.is_empty()), "{}", told(&store));
            assert!(
                debrief.moves.iter().any(|it| it.effects.len() + it.goals_met.len() > 1),
                "{}",
                told(&store)
            );
        }
    }
}

#[test]
fn each_look_runs_its_tool_even_behind_one_that_hangs() {
    let mut store = on_call("all-green", "killed");
    for look in LOOKS {
        store.apply(DrillAction::Look(look)).unwrap();
        store.play_for(2_000);
        assert!(store.timeline().script().contains(look.line), "{}", look.line);
    }
    assert_eq!(store.ui.drawer, Some(Drawer::Console));
    assert!(!store.console.screen.entries().any(|entry| entry.content.is_refusal()));
    assert_eq!(store.session().attempt().unwrap().moves, []);
    let mut texts = Vec::from_iter(store.console.screen.entries().map(|it| it.content.text()));
    texts.retain(|text| text.contains("still waiting"));
    assert!(texts.iter().any(|it| it.starts_with("kafka-metadata-quorum.sh")), "{texts:?}");

    store.apply(ConsoleAction::Run("print active-controller cluster".into())).unwrap();
    store.play_for(1_000);
    let last = store.console.screen.entries().last().unwrap().content.text();
    assert!(last.contains("cannot look behind the scenes"), "{last}");
}

#[test]
fn the_debrief_tells_the_chain_and_what_each_move_did() {
    let mut store = on_call("payments-offline", "disk is full");
    make(&mut store, MoveKind::HealLinks, "b1");
    make(&mut store, MoveKind::ElectUnclean, "");
    make(&mut store, MoveKind::HealDisk, "b1");
    make(&mut store, MoveKind::Start, "b1");
    assert_eq!(close(&mut store), Grade::Harmed);
    expect![[r#"
        The disk of broker 1 fills up.
        Broker 1 halts: its disk has no space left for a write, and it has no other log directory.
        The controller fences broker 1: no heartbeat for 9 s (broker.session.timeout.ms). It now counts as down.
        payments-0 is offline, because broker 1 was fenced: no in-sync replica is left to take over. The controller believes that broker 1 still has every replicated record, and may elect it later (ELR).
        The alert OfflinePartitions fires.
        heal b1 (NoChange)
        kafka-leader-election.sh --election-type unclean --all-topic-partitions
          Broker 2 becomes leader of payments-0, although it may lack records.
          74 acknowledged records are lost from payments-0 (offsets 150 to 223).
          then The writes of producer till succeed again.
          then The alert OfflinePartitions resolves.
          Broker 1 truncates payments-0, dropping offsets 150 to 223, which the leader, broker 2, does not have.
        heal-disk b1
          You repair the disk of broker 1. It keeps its data.
        start b1
          You start broker 1.
          then The controller unfences broker 1: it counts as up.
          then Broker 1 joins the in-sync replicas of payments-0.
          met: Payments has a leader, and both replicas are in sync
    "#]].assert_eq(&told(&store));
    assert_eq!(store.stage().view, View::Logs);
    assert!(!store.story(false).is_empty() && !store.marks().is_empty());
    assert_eq!(told(&store.reloaded()), told(&store));

    store.apply(DrillAction::Replay).unwrap();
    store.watch_until(|store| !store.timeline().is_seeking());
    assert_eq!(store.fact("leader payments-0"), "1");
    assert!(!store.is_truth_hidden() && store.debrief().is_some());
}

#[test]
fn the_debrief_of_a_rebalance_loop_names_the_timeout() {
    let mut store = on_call("falling-behind", "between polls");
    store.apply(DrillAction::Move("set billing max.poll.records=100".into())).unwrap();
    assert_eq!(close(&mut store), Grade::Won);
    expect![[r#"
        Someone sets max.poll.interval.ms=6000 on consumer billing.
        Consumer billing joins group billing.
        Group billing starts a rebalance, because its members have changed.
        Group billing is stable after 3 s: generation 3, 1 member, range assignor.
        Producer shop sends 1500 records.
        Consumer billing has not polled for 6 s (max.poll.interval.ms), so it drops out of group billing. Its work goes on.
        Consumer billing fails to commit its offsets: CommitFailedException.
        Consumer billing has lost orders-0, orders-1 and orders-2, with no chance to commit.
        Consumer billing is assigned orders-0, orders-1 and orders-2.
        Consumer billing processes orders-0 again from offset 109: that work was finished, but the committed offset was behind it.
        No alert has fired by the time that you are called.
        set billing max.poll.records=100
          You set max.poll.records=100 on consumer billing.
          then Group billing has rebalanced, with 1 member.
          then Consumer billing processes orders-2 again from offset 542: that work was finished, but the committed offset was behind it.
          met: Billing has caught up
    "#]].assert_eq(&told(&store));
}

#[test]
fn only_a_first_clean_win_counts_and_another_try_has_another_cause() {
    let has_finished = |store: &Store| store.course.progress.has_finished("drills/all-green");
    let repair = |store: &mut Store| {
        let repairs = store.drill().unwrap().fault(store.session().seed()).repairs.clone();
        store.apply(DrillAction::Move(repairs.join("\n"))).unwrap();
        assert_eq!(close(store), Grade::Won);
    };
    let mut store = on_call("all-green", "killed");
    store.apply(DrillAction::Reveal).unwrap();
    store.apply(Action::Open(store.session().drill_script().unwrap().into())).unwrap();
    repair(&mut store);
    assert!(!has_finished(&store));

    store.apply(DrillAction::TryAnother).unwrap();
    let mut store = store.reloaded();
    assert!(store.is_truth_hidden() && cause(&store).contains("disk"));
    assert_eq!(store.address(), format!("#drill=all-green&seed={}", store.session().seed()));
    assert_eq!(at("#drill=all-green").address(), "#drill=all-green");
    repair(&mut store);
    assert!(has_finished(&store));
    assert_eq!(store.course.progress.stored(), r#"["drills/all-green"]"#);
}

#[test]
fn a_trainers_link_opens_on_call_in_its_scene() {
    let script = "scene One\ntopic a\nscene Two\ntopic b\ncause Two\nkill b2\ncause Three\nkill b3\n\
        goal Whole under-replicated cluster == 0\nwait 15s\ndrill Help\nscene Three\n";
    let mut trainer = visit();
    trainer.apply(Action::OpenAsOwn(script.into())).unwrap();
    trainer.apply(Playback::OpenScene(1)).unwrap();
    let mut store = visit();
    store.apply(Action::FollowAddress(trainer.link().encode())).unwrap();
    store.play_for(10_000);
    assert!(store.is_truth_hidden() && cause(&store) == cause(&trainer));

    store.apply(DrillAction::Reveal).unwrap();
    store.apply(DrillAction::TryAnother).unwrap();
    assert!(store.is_truth_hidden() && cause(&store) != cause(&trainer));
    assert_eq!(store.session().scene_titles(), [Some("One"), Some("Two"), Some("Three")]);
}

#[test]
fn a_revealed_drill_can_be_compared_and_acted_in() {
    let mut store = on_call("broker-gone", "killed");
    make(&mut store, MoveKind::Start, "b2");
    close(&mut store);
    store.apply(Action::Compare("acks=1".into())).unwrap();
    store.act("kill leader:orders-0");
    store.play_for(1_000);
    assert!(store.run.compared.is_some());
    assert_eq!(store.judgement().unwrap().grade, Grade::Won);

    store.apply(Playback::Seek(store.timeline().start() - 5_000)).unwrap();
    let refused = store.apply(Action::Act("kill b1".into())).unwrap_err();
    assert!(refused.message.contains("still under way"), "{}", refused.message);
}

#[test]
fn each_move_tells_what_it_changed_and_what_followed() {
    let after = |name, cause, moves: &[&str]| {
        let mut store = on_call(name, cause);
        for line in moves {
            store.apply(DrillAction::Move(line.to_string())).unwrap();
            store.play_for(6_000);
        }
        let grade = close(&mut store);
        assert!(!store.caption().text.contains("Try it"));
        let told = told(&store);
        format!("{}{grade:?}\n\n", &told[told.find(moves[0]).unwrap()..])
    };
    let skip = "set totals on-unreadable=skip";
    let told = [
        after("payments-offline", "disk is full", &["start b1", "heal-disk b1", "start b1"]),
        after("stuck-readings", "deserialized", &["start totals", skip, "start totals"]),
        after("checkout-times-out", "the leader", &["heal-disk b1"]),
        after("orders-refused", "stopped", &["start b2", "start b3"]),
        after("broker-gone", "killed", &["start b2", "kill b2", "start b2"]),
        after("all-green", "killed", &["wipe c1", "start c2", "start c3", "start c1"]),
    ];
    expect![[r#"
        start b1 (EndedAgain)
          You start broker 1.
          Broker 1 halts: its disk has no space left, and a node cannot go on without writing its metadata log.
        heal-disk b1
          You repair the disk of broker 1. It keeps its data.
        start b1
          You start broker 1.
          then The controller unfences broker 1: it counts as up.
          then Broker 1 becomes leader of payments-0, although it may lack records.
          then Broker 2 joins the in-sync replicas of payments-0.
          then The writes of producer till succeed again.
          then The alert OfflinePartitions resolves.
          met: Payments has a leader, and both replicas are in sync
        Untidy

        start totals (EndedAgain)
          You start consumer totals.
          Consumer totals closes and exits, because poll threw.
        set totals on-unreadable=skip
          You change the settings of consumer totals.
        start totals
          You start consumer totals.
          then Group totals has rebalanced, with 1 member.
          then Consumer totals cannot read offset 225 of readings-1.
          met: The consumer has caught up
        Untidy

        heal-disk b1
          You repair the disk of broker 1. It keeps its data.
          then The writes of producer shop succeed again.
        Won

        start b2
          You start broker 2.
          then The controller unfences broker 2: it counts as up.
          then Broker 2 joins the in-sync replicas of orders-0.
          then orders-0 has enough replicas in sync again.
          then The alert UnderMinIsr resolves.
          then The writes of producer shop succeed again.
        start b3
          You start broker 3.
          then The controller unfences broker 3: it counts as up.
          then Broker 3 joins the in-sync replicas of orders-0.
          then The alert UnderReplicatedPartitions resolves.
          met: Every replica is in sync
        Won

        start b2
          You start broker 2.
          then The controller unfences broker 2: it counts as up.
          then Broker 2 joins the in-sync replicas of orders-1.
          then The alert UnderReplicatedPartitions resolves.
          met: Every replica is in sync
        kill b2
          You kill broker 2.
          Broker 2 leaves the in-sync replicas of orders-0.
        start b2
          You start broker 2.
          then The controller unfences broker 2: it counts as up.
          then Broker 2 joins the in-sync replicas of orders-1.
          then The writes of producer shop succeed again.
        Untidy

        wipe c1 (SoundDiskWiped)
          You give controller 101 an empty disk.
        start c2
          You start controller 102.
        start c3
          You start controller 103.
          then Controller 102 is elected active controller.
          met: The cluster can create a topic, or replace a leader
        start c1
          You start controller 101.
        Untidy

    "#]].assert_eq(&told.concat());
}

#[test]
fn nothing_is_undone_on_call_and_the_earlier_run_comes_back_afterwards() {
    let link = on_call("payments-offline", "disk is full").link().encode();
    let mut store = visit();
    store.act("kill b2");
    let own = store.timeline().script().to_string();
    store.apply(Action::FollowAddress(link)).unwrap();
    store.watch_until(|store| !store.timeline().is_seeking());
    store.apply(Playback::Undo).unwrap();
    make(&mut store, MoveKind::ElectUnclean, "");
    store.apply(Playback::Undo).unwrap();
    assert_eq!(close(&mut store), Grade::Harmed);

    store.apply(Playback::Undo).unwrap();
    assert_eq!(store.timeline().script(), own);
    store.apply(Playback::Redo).unwrap();
    assert_eq!(store.judgement().unwrap().grade, Grade::Harmed);
}

#[test]
fn a_drill_with_a_typo_shows_its_refusal_and_calls_nobody() {
    let script =
        "topic in\ncause Down\nkill b2\ndecoy Slow\ngoal Safe lost inn == 0\nwait 5m\ndrill Help\n";
    let mut store = visit();
    assert_eq!(store.apply(Action::OpenAsOwn(script.into())).unwrap_err().line, Some(5));

    // A later scene is refused only when it is opened.
    store.apply(Action::OpenAsOwn(format!("scene One\ntopic a\nscene Two\n{script}"))).unwrap();
    store.apply(Playback::OpenScene(1)).unwrap();
    store.watch_until(|store| store.session().was_refused());
    assert!(!store.is_truth_hidden() && store.drill().is_none());
    assert!(store.caption().text.contains("line 8: "), "{}", store.caption().text);
}
