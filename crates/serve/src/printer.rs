//! Prints what a run has to say, as it goes.

use std::collections::HashSet;

use highwater_engine::ids::NoteId;
use highwater_session::rewrite::without_secrets;
use highwater_session::{OutputKind, Session};
use highwater_wording::phrases::timed;
use highwater_wording::{self as wording, Importance};

use crate::stdout::{say, warn};

/// Says each thing once, since a client that is refused tries again many times a second.
pub(crate) struct Complaints {
    made: HashSet<String>,
    /// A bad client could otherwise cause new ones without end.
    pub most: usize,
}

impl Default for Complaints {
    fn default() -> Self {
        Self { made: HashSet::new(), most: 100 }
    }
}

impl Complaints {
    pub(crate) fn make(&mut self, complaint: String) {
        if self.made.len() < self.most && !self.made.contains(&complaint) {
            warn(&complaint);
            self.made.insert(complaint);
        }
    }
}

/// Remembers how much of the run has been printed.
pub(crate) struct Printer {
    outputs: usize,
    /// The first note that has not been told. None if events are not wanted.
    next_note: Option<NoteId>,
}

impl Printer {
    pub(crate) fn new(session: &Session, tells_events: bool) -> Self {
        Self { outputs: 0, next_note: tells_events.then(|| session.world().notes().next_id()) }
    }

    pub(crate) fn print_news(&mut self, session: &Session) {
        let notes = session.world().notes();
        if let Some(next) = &mut self.next_note {
            let news = notes.since(std::mem::replace(next, notes.next_id()));
            for (id, note) in news.filter(|(_, note)| wording::is_event(note)) {
                let sentence = session.describe(id, note);
                if sentence.importance > Importance::Routine {
                    say(timed(note.at, &sentence.text));
                }
            }
        }
        for output in session.output().iter_from(self.outputs) {
            // Lines from standard input move the script's own, so a line is quoted and not numbered.
            let line = || {
                session
                    .statement_on(output.line)
                    .map(|it| without_secrets(it.plain()))
                    .unwrap_or_default()
            };
            match &output.kind {
                OutputKind::Held(_) => {}
                OutputKind::Failed(check) => warn(check),
                OutputKind::Warning(warning) => {
                    warn(format_args!("`{}`: warning: {warning}", line()))
                }
                OutputKind::Refused(reason) => warn(format_args!("`{}`: {reason}", line())),
                _ => say(output),
            }
        }
        self.outputs = session.output().len();
    }
}
