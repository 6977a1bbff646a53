//! Which view is on the stage, and with what detail: the script's choice, unless the user has one.

use super::Focus;
use crate::session::Session;
use crate::syntax::{Command, Detail, View};

/// The `focus` that opens the Quorum view, until the script names another focus or a view.
const RAFT_LOG: &str = "raft-log";

/// The details that someone has asked to show or hide. A later choice overrides an earlier one.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Details(Vec<(Detail, bool)>);

impl Details {
    /// Whether to draw `detail`. Unless someone has chosen, it is drawn if it `matters`.
    pub fn shows(&self, detail: Detail, matters: bool) -> bool {
        let chosen = self.0.iter().rfind(|(it, _)| *it == detail);
        chosen.map_or(matters, |(_, is_shown)| *is_shown)
    }
}

/// The view in force at the session's moment.
pub fn view_of(session: &Session, focus: &Focus) -> View {
    framing(session, focus).0
}

pub(super) fn framing(session: &Session, focus: &Focus) -> (View, Details) {
    let (mut view, mut details) = (View::default(), Vec::new());
    let mut is_on_raft_log = false;
    for statement in session.statements_run() {
        let (Command::View(framing) | Command::Say { framing, .. }) = &statement.command else {
            continue;
        };
        view = framing.view.unwrap_or(view);
        details.extend(&framing.details);
        if framing.view.is_some() || framing.focus.is_some() {
            is_on_raft_log = framing.focus.as_deref() == Some(RAFT_LOG);
        }
    }
    if is_on_raft_log {
        view = View::Quorum;
        details.push((Detail::MetadataLog, true));
    }
    details.extend(&focus.details);
    (focus.view.unwrap_or(view), Details(details))
}
