//! Which view is on the stage, and with what detail: the script's choice, unless the user has one.

use highwater_engine::metrics::Metric;
use highwater_session::Session;
use highwater_syntax::{Colouring, Command, Detail, Framing, Keyword, View};

use super::{Focus, topic_and_index};

const RAFT_LOG: &str = "raft-log";

/// The details that someone has asked to show or hide. A later choice overrides an earlier one.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Details(Vec<(Detail, bool)>);

impl Details {
    /// Whether to draw `detail`. Unless someone has chosen, it is drawn if it `matters`.
    pub fn shows(&self, detail: Detail, matters: bool) -> bool {
        self.choice_of(detail).unwrap_or(matters)
    }

    /// Each detail that has been chosen, once.
    pub fn chosen(&self) -> Vec<(Detail, bool)> {
        Detail::ALL.iter().filter_map(|&it| Some((it, self.choice_of(it)?))).collect()
    }

    fn choice_of(&self, detail: Detail) -> Option<bool> {
        self.0.iter().rfind(|(it, _)| *it == detail).map(|(_, is_shown)| *is_shown)
    }
}

/// A choice that a script has made, and its line. A later line that chooses the same thing counts
/// as a new choice.
#[derive(Clone, Debug, PartialEq)]
pub struct Chosen<T> {
    pub line: u32,
    pub value: T,
}

/// The latest choices of the lines that have run.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Scripted {
    pub scene: usize,
    pub view: Option<Chosen<View>>,
    /// A topic, and the index of one of its partitions.
    pub partition: Option<Chosen<(String, usize)>>,
    pub colouring: Option<Chosen<Colouring>>,
    pub graphs: Option<Chosen<Vec<Metric>>>,
    pub spotlight: Option<Chosen<Vec<String>>>,
    pub details: Vec<(Detail, bool)>,
    /// The line of a `focus=raft-log`, which opens the Quorum view until the script names another
    /// focus or a view.
    raft_log: Option<u32>,
}

impl Scripted {
    pub fn of(session: &Session) -> Scripted {
        let mut scripted = Scripted { scene: session.scene(), ..Scripted::default() };
        for statement in session.statements_run() {
            let line = statement.line;
            match &statement.command {
                Command::Show(value) => {
                    scripted.colouring = Some(Chosen { line, value: value.clone() })
                }
                Command::View(framing) => scripted.take_in(line, framing, session),
                Command::Say { framing, .. } => {
                    // A spotlight points at what one caption speaks of, and goes out with it.
                    scripted.spotlight = Some(Chosen { line, value: Vec::new() });
                    scripted.take_in(line, framing, session);
                }
                _ => {}
            }
        }
        if let Some(line) = scripted.raft_log {
            scripted.view = Some(Chosen { line, value: View::Quorum });
            scripted.details.push((Detail::MetadataLog, true));
        }
        scripted
    }

    fn take_in(&mut self, line: u32, framing: &Framing, session: &Session) {
        fn choose<T>(choice: &mut Option<Chosen<T>>, line: u32, value: Option<T>) {
            if let Some(value) = value {
                *choice = Some(Chosen { line, value });
            }
        }
        let focus = framing.focus.as_deref();
        let subject = focus.filter(|&it| it != RAFT_LOG);
        let spotlight = Some(&framing.spotlight).filter(|names| !names.is_empty());
        choose(&mut self.view, line, framing.view);
        // What is to be lit has to be in view, unless the line names another topic or partition.
        let lit = first_partition(&framing.spotlight, session);
        let lit = lit.filter(|(topic, _)| subject.is_none_or(|subject| subject == topic));
        let partition = lit.or_else(|| subject.map(|it| partition_named(it, session)));
        choose(&mut self.partition, line, partition);
        choose(&mut self.colouring, line, framing.colouring.clone());
        choose(&mut self.graphs, line, framing.graphs.clone());
        choose(&mut self.spotlight, line, spotlight.cloned());
        self.details.extend(&framing.details);
        if framing.view.is_some() || focus.is_some() {
            self.raft_log = (focus == Some(RAFT_LOG)).then_some(line);
        }
    }
}

/// A topic's name stands for its first partition, even if it ends in a number.
fn partition_named(name: &str, session: &Session) -> (String, usize) {
    let numbered = topic_and_index(name).filter(|_| !is_topic(name, session));
    let (topic, index) = numbered.unwrap_or((name, 0));
    (topic.into(), index)
}

/// The first of `names` that is a topic or a partition, and not a process or a group.
fn first_partition(names: &[String], session: &Session) -> Option<(String, usize)> {
    let unclaimed = names.iter().filter(|name| session.world().host_named(name).is_none());
    unclaimed.map(|name| partition_named(name, session)).find(|(topic, _)| is_topic(topic, session))
}

/// It is one already, or a line of the script creates it.
fn is_topic(name: &str, session: &Session) -> bool {
    let creates = |command: &Command| matches!(command, Command::Topic(it) if it.name == name);
    session.world().metadata().topics.contains_key(name)
        || session.statements().iter().any(|it| creates(&it.command))
}

/// The view in force at the session's moment.
pub fn view_of(session: &Session, focus: &Focus) -> View {
    framing(session, focus).0
}

/// The colouring in force, if anyone has chosen one.
pub fn colouring_of(session: &Session, focus: &Focus) -> Option<Colouring> {
    focus.colouring.clone().or_else(|| Some(Scripted::of(session).colouring?.value))
}

/// The graphs of the Metrics view, if anyone has chosen them.
pub fn graphs_of(session: &Session, focus: &Focus) -> Option<Vec<Metric>> {
    focus.graphs.clone().or_else(|| Some(Scripted::of(session).graphs?.value))
}

pub(super) fn framing(session: &Session, focus: &Focus) -> (View, Details) {
    let Scripted { view, mut details, .. } = Scripted::of(session);
    details.extend(&focus.details);
    (focus.view.or(view.map(|it| it.value)).unwrap_or_default(), Details(details))
}
