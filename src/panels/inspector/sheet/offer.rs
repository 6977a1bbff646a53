//! Something that the user can do, and what doing it dispatches.

use highwater_analysis::view::{reassignment_line, topic_and_index};

use crate::store::{Action, Dialog, Form, Selection, Store};
use crate::widgets::Look;

#[derive(Clone, PartialEq)]
pub struct Offer {
    /// Short enough for a button.
    pub text: String,
    /// Its name for a screen reader, where the text is not enough.
    pub label: Option<String>,
    pub detail: Option<String>,
    pub look: Look,
    /// One that is not keeps its place, so that the others do not move under the pointer.
    pub is_available: bool,
    /// A double-click does it twice.
    pub repeats: bool,
    pub deed: Deed,
}

#[derive(Clone, PartialEq)]
pub enum Deed {
    Dispatch(Action),
    /// Runs a tool, and returns to the story, where its output appears.
    Describe(String),
    /// Selects something, and brings it into view.
    Inspect(Selection),
    /// Gives a topic a replication factor or, with none, cancels that. The plan names every
    /// partition, so it is not written until it is asked for.
    Reassign(String, Option<usize>),
}

impl Offer {
    pub fn new(text: String, deed: Deed) -> Offer {
        let (label, detail, look) = Default::default();
        Offer { text, label, detail, look, is_available: true, repeats: false, deed }
    }

    /// It runs script lines.
    pub fn line(text: String, lines: String) -> Offer {
        Offer::new(text, Deed::Dispatch(Action::Act(lines)))
    }

    /// It opens a form.
    pub fn form(text: String, form: Form) -> Offer {
        Offer::new(text, Deed::Dispatch(Action::SetDialog(Some(Dialog::Form(form)))))
    }

    pub fn labelled(self, label: String) -> Offer {
        Offer { label: Some(label), ..self }
    }

    pub fn detail(self, detail: String) -> Offer {
        Offer { detail: Some(detail), ..self }
    }

    pub fn look(self, look: Look) -> Offer {
        Offer { look, ..self }
    }

    pub fn available_if(self, is_available: bool) -> Offer {
        Offer { is_available, ..self }
    }

    pub fn repeating(self) -> Offer {
        Offer { repeats: true, ..self }
    }
}

impl Deed {
    /// To be dispatched in order, as far as the first refusal.
    pub fn actions(&self, store: &Store) -> Vec<Action> {
        match self {
            Deed::Dispatch(action) => vec![action.clone()],
            Deed::Describe(line) => vec![Action::Act(line.clone()), Action::ShowStory],
            Deed::Inspect(selection) => {
                let select = Action::Select(selection.clone());
                bring_into_view(store, selection).into_iter().chain([select]).collect()
            }
            Deed::Reassign(topic, factor) => {
                vec![Action::Act(reassignment_line(store.session(), topic, *factor))]
            }
        }
    }
}

fn bring_into_view(store: &Store, selection: &Selection) -> Option<Action> {
    let (topic, partition) = match selection {
        Selection::Topic(topic) if topic != store.run.topic() => (&**topic, 0),
        Selection::Partition(name) => topic_and_index(name)?,
        _ => return None,
    };
    Some(Action::Show { topic: topic.into(), partition })
}
