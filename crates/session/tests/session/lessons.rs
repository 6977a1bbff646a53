//! The shape that every lesson has. scenarios.rs checks their expectations on seeds 1 to 20.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use expect_test::expect;
use highwater_session::{OutputKind, Session};
use highwater_syntax::{self as syntax, Command, Condition, Statement};

/// With more, a caption outgrows its two lines in an embed.
const LONGEST_CAPTION: usize = 175;
/// The one suggestion whose point is that Kafka refuses it.
const REFUSED_ON_PURPOSE: &str = "set shop enable.idempotence=true";

fn folder() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../lessons")
}

/// Each lesson's name, text and statements.
fn lessons() -> Vec<(String, String, Vec<Statement>)> {
    let paths = fs::read_dir(folder()).unwrap().map(|entry| entry.unwrap().path());
    let lesson = |path: PathBuf| {
        let text = fs::read_to_string(&path).unwrap();
        let statements = syntax::parse(&text).unwrap();
        (path.file_stem().unwrap().to_string_lossy().into_owned(), text, statements)
    };
    paths.filter(|path| path.extension().is_some_and(|it| it == "hw")).map(lesson).collect()
}

fn is_caption(statement: &Statement) -> bool {
    matches!(statement.command, Command::Say { .. })
}

fn checked(statement: &Statement) -> Option<&Condition> {
    match &statement.command {
        Command::Expect(condition) | Command::WaitUntil { condition, .. } => Some(condition),
        _ => None,
    }
}

fn finished(script: &str, seed: u64) -> Session {
    let mut session = Session::new(script, Some(seed)).unwrap();
    session.finish();
    session
}

fn answers(session: &Session) -> Vec<usize> {
    let answer = |kind: &OutputKind| match kind {
        OutputKind::Answer { choice, .. } => Some(*choice),
        _ => None,
    };
    session.output().iter().filter_map(|it| answer(&it.kind)).collect()
}

#[test]
fn the_course_lists_every_lesson_once() {
    let contents = fs::read_to_string(folder().join("course.json")).unwrap();
    let contents: serde_json::Value = serde_json::from_str(&contents).unwrap();
    let chapters = contents["chapters"].as_array().unwrap();
    let listed = chapters.iter().flat_map(|chapter| chapter["lessons"].as_array().unwrap());
    let mut listed: Vec<_> = listed.map(|name| name.as_str().unwrap()).collect();
    let mut lessons = lessons();
    lessons.sort_by(|a, b| a.0.cmp(&b.0));
    listed.sort();
    assert_eq!(listed, Vec::from_iter(lessons.iter().map(|it| it.0.as_str())));
    assert!(listed.len() >= 40);

    let incidents: Vec<_> = lessons.iter().filter(|it| it.0.starts_with("incident-")).collect();
    assert!(incidents.len() >= 8);
    for (name, text, _) in incidents {
        assert!(text.contains("\n# Source: https://"), "{name} cites no source");
    }
}

#[test]
fn a_lesson_is_three_to_eight_checked_steps() {
    for (name, text, statements) in lessons() {
        assert!(text.starts_with("# "), "{name} has no title");
        let steps: Vec<_> = statements.split_inclusive(is_caption).collect();
        assert!((3..=8).contains(&steps.len()), "{name} has {} steps", steps.len());
        for step in steps {
            let Some(Statement { line, command: Command::Say { text, .. }, .. }) = step.last()
            else {
                panic!("{name} goes on after its last caption");
            };
            assert!(step.iter().any(|it| checked(it).is_some()), "{name}:{line} checks nothing");
            assert!(text.chars().count() <= LONGEST_CAPTION, "{name}:{line} is too long");
        }
    }
}

#[test]
fn a_lesson_asks_before_it_shows_and_checks_the_answer() {
    for (name, text, statements) in lessons() {
        let given = answers(&finished(&text, 1));
        let mut rights = given.iter();
        assert!(!given.is_empty(), "{name} asks nothing");
        for (index, statement) in statements.iter().enumerate() {
            let Command::Ask { choices, .. } = &statement.command else { continue };
            assert!(is_caption(&statements[index - 1]), "{name} asks in the middle of a step");
            // Real Kafka is held to expectations, so one of them must be the answer.
            let right = &choices[*rights.next().unwrap()].condition;
            let mut step = statements[index..].iter().take_while(|it| !is_caption(it));
            let implies = |it: &Condition| {
                let is_exact = it.comparison == syntax::Comparison::Equal;
                it == right || (it.query == right.query && is_exact && right.holds(&it.value))
            };
            assert!(step.any(|it| checked(it).is_some_and(implies)), "{name}: unchecked answer");
        }
    }
}

#[test]
fn a_lesson_ends_in_a_suggestion_whose_lines_run() {
    for (name, text, statements) in lessons() {
        let Some(Command::Say { notes: Some(notes), .. }) = statements.last().map(|it| &it.command)
        else {
            panic!("{name} suggests no free play");
        };
        let mut session = finished(&text, 1);
        for (line, _) in notes.split('[').filter_map(|rest| rest.split_once(']')) {
            let outcome = session.act(line).map_err(|refusal| refusal.sentence());
            if line == REFUSED_ON_PURPOSE {
                expect!["Kafka refuses this with ConfigException: Invalid value 1 for configuration acks: An idempotent producer needs all; change it or set enable.idempotence=false."].assert_eq(&outcome.unwrap_err());
            } else {
                assert_eq!(outcome, Ok(()), "{name}: {line}");
            }
        }
    }
}

#[test]
fn the_right_choice_is_not_mostly_in_one_place() {
    let places = lessons().into_iter().flat_map(|(_, text, _)| answers(&finished(&text, 1)));
    let places: Vec<_> = places.collect();
    assert!(BTreeSet::from_iter(&places).len() >= 3);
    for place in &places {
        assert!(places.iter().filter(|it| *it == place).count() * 2 <= places.len());
    }
}

#[test]
fn the_run_decides_the_answer() {
    let script = |action: &str| {
        format!(
            "topic t assignment=1:2:3\nsay a\nask Who? leader t-0 == 1 One == 2 Two\n\
             {action}\nwait 15s\nsay b\nsay c"
        )
    };
    assert_eq!(answers(&finished(&script("kill b3"), 1)), [0]);
    assert_eq!(answers(&finished(&script("kill b1"), 1)), [1]);

    let none_right = finished(&script("kill b1,b2"), 1);
    let failed = none_right.output().iter().find(|it| matches!(it.kind, OutputKind::Failed(_)));
    assert_eq!(failed.map(|it| it.line), Some(3));

    let malformed = ["ask", "ask Who? leader t-0 == 1 One", "ask Who? leader t-0 == 1 One == 2"];
    let errors = malformed.map(|line| format!("{}\n", syntax::parse(line).unwrap_err()));
    expect![[r#"
        line 1: the line ends where it needs text in quotes.
        line 1: the line ends where it needs ==, !=, <, <=, > or >=, with a space on each side.
        line 1: the line ends where it needs text in quotes.
    "#]]
    .assert_eq(&errors.concat());
}
