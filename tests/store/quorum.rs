//! What fits in the Quorum view, and the pace at which it plays an election.

use highwater_analysis::view::Fate;
use highwater_analysis::view::quorum::{Answer, Consensus};
use highwater_syntax::View;
use highwater_web::store::views::quorum::{Column, LogWindow, Seating};
use highwater_web::store::{Action, Playback, Store};

use crate::visitor::{Visitor, visit_at_end_of};

fn consensus(store: &Store) -> &Consensus {
    store.stage().quorum.consensus.as_ref().unwrap()
}

/// For each frame of a failover on the default network, the answers in the last tally on show.
fn frames_of_a_failover(speed: Option<u32>) -> Vec<(bool, Answer)> {
    let mut store = visit_at_end_of("view quorum\ntopic orders\nwait 2s");
    store.act("kill controller");
    store.apply(Playback::Speed(speed)).unwrap();
    store.apply(Playback::Play).unwrap();
    let mut seen = Vec::new();
    while store.fact("active-controller cluster") == "none" {
        store.frame(50_000);
        let tallies = consensus(&store).election.iter().flat_map(|it| &it.tallies);
        let open = tallies.filter(|it| it.age_ms.is_none());
        seen.extend(
            open.flat_map(|it| it.answers.iter().map(|(_, answer)| (it.pre_vote, *answer))),
        );
    }
    seen
}

#[test]
fn auto_pace_shows_each_hop_of_an_election_and_a_chosen_speed_does_not() {
    let (auto, fixed) = (frames_of_a_failover(None), frames_of_a_failover(Some(100)));
    let frames = |seen: &[(bool, Answer)], hop| seen.iter().filter(|it| **it == hop).count();
    for pre_vote in [true, false] {
        for hop in [(pre_vote, Answer::Awaited), (pre_vote, Answer::Uncounted)] {
            assert!(frames(&auto, hop) >= 10, "{hop:?} is on show for under half a second");
            assert!(frames(&fixed, hop) < 10);
        }
    }
}

#[test]
fn the_view_changes_nothing_in_the_run() {
    let trace = |view: View| {
        let mut store = visit_at_end_of("topic orders\nwait 2s");
        store.apply(Action::SetView(view)).unwrap();
        store.act("kill controller");
        let end = store.timeline().now() + 8_000;
        store.play_for(7_000);
        store.apply(Playback::Seek(end)).unwrap();
        store.watch_until(|store| !store.timeline().is_seeking());
        store.session().world().digest()
    };
    assert_eq!(trace(View::Quorum), trace(View::Logs));
}

#[test]
fn voters_sit_inside_the_room_and_clear_of_each_other() {
    for voters in 1..=15 {
        for (width, height) in [(22.5, 0.0), (26.0, 18.0), (30.0, 27.0), (49.0, 0.0)] {
            let Seating { width, height, dial, seats, .. } = Seating::new(voters, width, height);
            assert_eq!(seats.len(), voters);
            for (index, seat) in seats.iter().enumerate() {
                let is_within = |at: f64, room: f64| at.min(room - at) >= dial / 2.0 - 0.01;
                assert!(is_within(seat.centre.x, width) && is_within(seat.centre.y, height));
                for other in &seats[index + 1..] {
                    assert!(seat.centre.distance_to(other.centre) > dial, "{voters} in {width}");
                }
            }
        }
    }
}

#[test]
fn the_log_fits_and_always_has_a_column_on_each_side_of_the_committed_line() {
    let store = visit_at_end_of("view quorum\ntopic orders\nisolate controller\nwait 1500ms");
    let (log, committed) = (&consensus(&store).log, store.stage().quorum.committed);
    for width in [22.0, 35.0, 49.0, 80.0] {
        let window = LogWindow::new(log, committed, width);
        let (before, after) = window.columns.split_at(window.committed);
        let fate = |column: &Column| log.spans[column.span().unwrap()].fate;
        assert!(before.iter().any(|it| matches!(it, Column::Decision(_))));
        assert!(before.iter().all(|it| fate(it) == Fate::Committed));
        assert_eq!(Vec::from_iter(after.iter().map(fate)), [Fate::Uncommitted]);
        assert!(window.head + window.columns.iter().map(|it| it.width(log)).sum::<f64>() <= width);
    }
}

#[test]
fn of_many_brokers_the_one_that_is_behind_gets_a_row() {
    let store = visit_at_end_of("cluster brokers=12\nview quorum\nisolate b9\nwait 8s");
    let window = LogWindow::new(&consensus(&store).log, store.stage().quorum.committed, 49.0);
    let rows = Vec::from_iter(window.copies.iter().map(|copy| copy.process.name.as_str()));
    assert_eq!((rows, window.left_out), (vec!["c1", "c2", "c3", "b1", "b2", "b9"], 9));
    assert!(window.copies[5].is_cut_off);
}
