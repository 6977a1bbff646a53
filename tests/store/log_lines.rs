//! The panel of log lines: its filters, Why, and where a pasted line leads.

use std::collections::BTreeMap;
use std::fs;

use expect_test::expect_file;
use highwater_session::{OutputKind, Session};
use highwater_web::store::course::Contents;
use highwater_web::store::log_lines::{Examples, LineFilter};
use highwater_web::store::scenes::GALLERY;
use highwater_web::store::{Action, Drawer, Playback, Store, Subject};
use highwater_wording::log_lines::{self, Level, LineKind};

use crate::visitor::{Visitor, visit, visit_at_end_of};

const CUT: &str = "topic orders assignment=1:2:3 min.insync.replicas=3
producer shop topic=orders rate=1/s
wait 5s
cut b3 -> b1
wait 70s
";

fn with_lines_open(script: &str) -> Store {
    let mut store = visit_at_end_of(script);
    store.apply(Action::SetDrawer(Some(Drawer::LogLines))).unwrap();
    store
}

fn listed(store: &mut Store, filter: LineFilter) -> Vec<(String, LineKind)> {
    store.apply(Action::FilterLogLines(filter)).unwrap();
    store.log_listing().rows.iter().map(|row| (row.process.clone(), row.line.kind)).collect()
}

fn searched(store: &mut Store, text: &str) -> Vec<(String, LineKind)> {
    listed(store, LineFilter { text: text.into(), ..LineFilter::default() })
}

#[test]
fn lines_are_filtered_by_process_level_and_text() {
    let mut store = with_lines_open(CUT);
    let of_b1 = LineFilter { process: Some("b1".into()), ..LineFilter::default() };
    let all = listed(&mut store, of_b1.clone());
    let grave = listed(&mut store, LineFilter { level: Some(Level::Warn), ..of_b1 });
    assert!(all.iter().all(|(process, _)| process == "b1"));
    assert!(grave.iter().all(|(_, kind)| kind.level() >= Level::Warn));
    assert!(!grave.is_empty() && grave.len() < all.len());

    let shrink = [("b1".to_string(), LineKind::ShrinkingIsr)];
    for text in ["Out of sync replicas", "\u{feff} out  OF\tsync replicas\r\n"] {
        assert_eq!(searched(&mut store, text), shrink, "{text:?}");
    }
}

#[test]
fn a_pasted_line_finds_its_like_in_the_run_and_stays_out_of_the_link() {
    let mut store = with_lines_open(CUT);
    let pasted = "[2024-03-04 10:15:02,113] INFO [Partition hunter2-3 broker=7] Shrinking ISR from 7,8 to 7.";
    assert_eq!(searched(&mut store, pasted), [("b1".to_string(), LineKind::ShrinkingIsr)]);
    assert_eq!(store.log_lines.recognised(), [LineKind::ShrinkingIsr]);
    let kept = serde_json::to_string(&store.save()).unwrap() + &store.shareable_script();
    assert!(!kept.contains("hunter2"));
}

#[test]
fn why_goes_to_a_lines_moment_and_later_lines_stay_listed() {
    let mut store = with_lines_open(CUT);
    let rows = store.log_listing().rows;
    let shrink = &rows.iter().find(|row| row.line.kind == LineKind::ShrinkingIsr).unwrap().line;
    store.apply(Action::AskAt(shrink.at, Subject::Note(shrink.note).into())).unwrap();
    store.watch_until(|store| store.answer().is_some());
    let steps = &store.answer().unwrap().findings[0].explanation.steps;
    assert!(steps.iter().any(|step| step.is_users && step.text.contains("You block")), "{steps:?}");

    let listing = store.log_listing();
    assert_eq!((store.session().now(), &listing.rows), (shrink.at, &rows));
    assert!(listing.printed < rows.len());
}

#[test]
fn a_fork_takes_away_the_lines_of_what_no_longer_happens() {
    let mut store = with_lines_open(CUT);
    store.apply(Playback::Seek(20_000)).unwrap();
    store.watch_until(|store| !store.timeline().is_seeking());
    store.act("heal");
    store.play_for(60_000);
    assert_eq!(searched(&mut store, "Shrinking ISR"), []);
}

/// Every cluster prints some lines as it starts, and that makes no lesson an example of them.
fn first_printed(session: &Session) -> BTreeMap<LineKind, u64> {
    let mut first = BTreeMap::new();
    for line in log_lines::all(session.world()).filter(|line| !session.is_set_up(line.note)) {
        first.entry(line.kind).or_insert(line.at);
    }
    first
}

/// `UPDATE_EXPECT=1` writes the file again.
#[test]
fn the_examples_of_each_line_are_those_that_print_it() {
    let mut examples = Examples::new();
    let contents: Contents =
        serde_json::from_str(&fs::read_to_string("lessons/course.json").unwrap()).unwrap();
    for name in contents.chapters.iter().flat_map(|chapter| &chapter.lessons) {
        let script = fs::read_to_string(format!("lessons/{name}.hw")).unwrap();
        let mut session = Session::new(&script, None).unwrap();
        session.finish();
        let steps =
            session.output().iter().filter(|it| matches!(it.kind, OutputKind::Caption { .. }));
        for (kind, at) in first_printed(&session) {
            // A fault's first lines share their millisecond with the caption before it.
            let step =
                steps.clone().position(|step| step.at > at).unwrap_or(steps.clone().count() - 1);
            examples.entry(kind.name().into()).or_default().lessons.insert(name.clone(), step);
        }
    }
    for scene in GALLERY.iter().flat_map(|(_, scenes)| scenes.iter()) {
        let mut store = visit();
        store.apply(Action::OpenAsOwn(scene.script.into())).unwrap();
        for (place, step) in scene.steps.iter().enumerate() {
            if place > 0 {
                store.apply(store.caption().next_move.unwrap().action).unwrap();
            }
            store.watch_until(|store| store.caption().text == step.text);
        }
        for kind in first_printed(store.session()).into_keys() {
            examples.entry(kind.name().into()).or_default().scenarios.push(scene.question.into());
        }
    }
    let entry =
        |(name, sources)| format!("  {name:?}: {}", serde_json::to_string(sources).unwrap());
    let json = format!("{{\n{}\n}}\n", Vec::from_iter(examples.iter().map(entry)).join(",\n"));
    expect_file!["../../lessons/log-lines.json"].assert_eq(&json);
}
