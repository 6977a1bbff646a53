//! The scripts that an embed can open on.
//!
//! A run is its script, so the scene as it stands is all that led to it, and then `start-here`. What
//! came after the moment in view is left out, since it would override what the reader does.

use std::cmp::Ordering;

use highwater_session::rewrite::{with_captions_translated, with_lines_before_caption};
use highwater_session::rewrite::{with_waits_at_most, without_secrets, without_verbs};
use highwater_session::timeline::{MarkKind, Timeline};
use highwater_session::{Joining, Session};
use highwater_syntax::{Command, Framing};

use crate::store::Store;

const START_HERE: &str = "start-here";
const MINUTE_MS: u64 = 60_000;
/// A reader's browser runs a history this long without a pause that anyone would notice.
const SHORT_HISTORY_MS: u64 = 10 * MINUTE_MS;
/// What long waits are cut to, in the order tried. The second outlasts Kafka's five-minute timers.
const SHORTER_WAITS_MS: [u64; 2] = [MINUTE_MS, 6 * MINUTE_MS];

/// Each is without its secrets, and has its captions in the author's language.
#[derive(PartialEq)]
pub(super) struct Scripts {
    /// The scene as it stands, without captions.
    pub scene: String,
    /// The same after less idle time, if the history is long and that leads to the same scene.
    pub shorter_scene: Option<String>,
    /// With all its captions, if it has any, opening at the one in view.
    pub steps: Option<String>,
    pub replay: String,
}

impl Scripts {
    pub fn of(store: &Store) -> Scripts {
        let finish = |script: &str| {
            with_captions_translated(&without_secrets(script), |text| store.talk.word(text))
        };
        let replay = store.shareable_script();
        let has_captions = captions(store.timeline().head()).next().is_some();
        // Captions choose views and details too, and the scene has to do without them.
        let cut_off = cut_off(store.session(), &opening_lines(store, has_captions));
        let scene = cut_off.as_ref().map_or(&*replay, Session::scene_script);
        let scene = finish(&without_verbs(scene, &["say", "ask"]));
        let steps = || at_step_in_view(store).or_else(|| Some(cut_off?.script().into()));
        Scripts {
            shorter_scene: with_less_idle_time(&scene, store.timeline()),
            scene,
            steps: has_captions.then(steps).flatten().map(|script| finish(&script)),
            replay: finish(&replay),
        }
    }
}

/// The run with `lines` in place of all that is still to come. None if it is out of memory.
fn cut_off(session: &Session, lines: &str) -> Option<Session> {
    let mut session = session.clone();
    session.join(lines, Joining { as_click: false, replaces_rest: true }).ok()?;
    Some(session)
}

/// None once the run has gone on past its last caption, since what was done there counts too.
fn at_step_in_view(store: &Store) -> Option<String> {
    let (timeline, session, talk) =
        (store.timeline(), store.session(), store.talk_behind_what_if());
    let is_reached = |&line: &u32| match session.scene_of(line).cmp(&session.scene()) {
        Ordering::Equal => session.has_come_to(line),
        order => order.is_lt(),
    };
    let reached = match store.talk.position() {
        Some(position) => position.step,
        None => captions(session).filter(is_reached).count(),
    };
    let has_just_spoken = timeline
        .marks()
        .iter()
        .any(|mark| mark.kind == MarkKind::Caption && mark.at == session.now());
    if talk.is_none() && reached == captions(timeline.head()).count() && !has_just_spoken {
        return None;
    }
    let script = talk.map_or_else(|| timeline.script().into(), |(script, _)| script);
    let (script, lines) = (without_verbs(&script, &[START_HERE]), opening_lines(store, false));
    let opens_there_anyway = reached <= 1 && lines.trim_end() == START_HERE;
    Some(match opens_there_anyway {
        true => script,
        false => with_lines_before_caption(&script, reached.saturating_sub(1), &lines),
    })
}

/// The element's attributes have the view and the topic. Any other choice takes a `view` line.
fn opening_lines(store: &Store, needs_framing: bool) -> String {
    let focus = &store.run.focus;
    if needs_framing || focus.colouring.is_some() || focus.graphs.is_some() || focus.partition > 0 {
        let framing = Framing { spotlight: Vec::new(), ..store.framing() };
        return format!("{}\n{START_HERE}\n", framing.line());
    }
    format!("{START_HERE}\n")
}

/// The line of each, in every scene.
fn captions(session: &Session) -> impl Iterator<Item = u32> {
    let statements = session.all_statements().iter();
    statements.filter(|it| matches!(it.command, Command::Say { .. })).map(|it| it.line)
}

/// Shorter waits make another run, so it is played to see whether it comes to the same.
fn with_less_idle_time(script: &str, original: &Timeline) -> Option<String> {
    if original.now() <= SHORT_HISTORY_MS {
        return None;
    }
    let wanted = Outcome::of(original);
    let shortened = SHORTER_WAITS_MS.into_iter().map(|longest| with_waits_at_most(script, longest));
    shortened
        .filter(|shorter| shorter != script)
        .find(|shorter| Timeline::new(shorter).is_ok_and(|run| Outcome::of(&run) == wanted))
}

/// What has happened, and who is in charge now. Offsets and the clock are no part of it.
#[derive(PartialEq)]
struct Outcome {
    events: Vec<MarkKind>,
    facts: Vec<Option<String>>,
}

impl Outcome {
    fn of(timeline: &Timeline) -> Outcome {
        let session = timeline.session();
        let past = timeline.marks().iter().filter(|mark| mark.at <= session.now());
        let mut queries = vec!["active-controller cluster".to_string()];
        for (name, topic) in session.world().metadata().topics.iter() {
            queries.extend(["lost", "duplicated"].map(|fact| format!("{fact} {name}")));
            for index in 0..topic.partitions.len() {
                queries.extend(["leader", "isr"].map(|fact| format!("{fact} {name}-{index}")));
            }
        }
        Outcome {
            events: past.map(|mark| mark.kind).filter(|&kind| kind != MarkKind::Caption).collect(),
            facts: queries.iter().map(|query| session.fact(query).ok()).collect(),
        }
    }
}
