//! What has been pasted or dropped for an import.

use super::ReportAction;
use crate::store::Action;
use highwater_import::messages::{Source, Task};
use std::rc::Rc;

/// It outlives its dialog, but is never saved: it may hold passwords.
#[derive(Clone, PartialEq, Eq)]
pub struct Draft {
    pub text: Rc<str>,
    pub files: Vec<Rc<Source>>,
    /// The name of a file that was just given, and could not be read.
    pub unreadable: Option<String>,
    pub adds_traffic: bool,
}

#[derive(Clone, PartialEq)]
pub enum DraftAction {
    SetText(Rc<str>),
    /// A file takes the place of an earlier one with its name.
    AddFiles {
        files: Vec<Rc<Source>>,
        unreadable: Option<String>,
    },
    RemoveFile(usize),
    SetTraffic(bool),
}

impl From<DraftAction> for Action {
    fn from(action: DraftAction) -> Action {
        ReportAction::Draft(action).into()
    }
}

impl Default for Draft {
    fn default() -> Draft {
        Draft { text: "".into(), files: Vec::new(), unreadable: None, adds_traffic: true }
    }
}

impl Draft {
    pub fn is_empty(&self) -> bool {
        self.files.is_empty() && self.text.trim().is_empty()
    }

    /// The pasted text comes after the files.
    pub fn task(&self) -> Task {
        let mut sources: Vec<_> = self.files.iter().map(|file| Source::clone(file)).collect();
        if !self.text.trim().is_empty() {
            sources.push(Source { name: String::new(), bytes: self.text.as_bytes().into() });
        }
        Task::Import { sources, traffic: self.adds_traffic }
    }

    pub(super) fn apply(&mut self, action: DraftAction) {
        self.unreadable = None;
        match action {
            DraftAction::SetText(text) => self.text = text,
            DraftAction::AddFiles { files, unreadable } => {
                self.files.retain(|kept| files.iter().all(|file| file.name != kept.name));
                self.files.extend(files);
                self.unreadable = unreadable;
            }
            DraftAction::RemoveFile(index) if index < self.files.len() => {
                _ = self.files.remove(index)
            }
            DraftAction::RemoveFile(_) => {}
            DraftAction::SetTraffic(adds_traffic) => self.adds_traffic = adds_traffic,
        }
    }
}
