//! A form as data: what it asks, and what it does with the answers.

use std::collections::BTreeMap;

use highwater_session::Session;

use super::{additions, changes, records, resources, typed};
use crate::store::{Action, Form, Store};

/// What to dispatch, in order, or why the answers make no script line.
pub type Outcome = Result<Vec<Action>, String>;

pub struct Spec {
    pub title: String,
    /// The words on its button.
    pub submit: String,
    pub note: Option<String>,
    pub fields: Vec<Field>,
    pub actions: Box<dyn Fn(&Answers) -> Outcome>,
}

pub struct Field {
    /// Where the answer is an option of a script line, that option's name.
    pub name: &'static str,
    pub label: String,
    pub input: Input,
    initial: String,
    /// Turns what was typed into what a script line takes.
    tidy: fn(&str) -> String,
}

pub enum Input {
    Text,
    Configs { example: &'static str },
    Choice(&'static [&'static str]),
    Switch,
}

/// What is in each field, by its name.
#[derive(Clone)]
pub struct Answers(BTreeMap<&'static str, String>);

impl Spec {
    pub fn of(form: &Form, store: &Store) -> Spec {
        match form {
            Form::NewCluster => additions::cluster(store),
            Form::NewTopic => additions::topic(store),
            Form::NewProducer => additions::producer(store),
            Form::NewConsumer => additions::consumer(store),
            Form::NewShareConsumer => additions::share_consumer(store),
            Form::NewTransactionalProducer => additions::transactional_producer(store),
            Form::NewProcessor => additions::processor(store),
            Form::NewBroker => additions::broker(),
            Form::Configure(name) => changes::configure(store.session(), name),
            Form::MoveReplicas(partition) => changes::move_replicas(store.session(), partition),
            Form::Cleanup(topic) => changes::cleanup(store.session(), topic),
            Form::Send(producer) => changes::send(producer),
            Form::SendTombstone(producer) => changes::send_tombstone(producer),
            Form::NarrowLink(name) => resources::narrow_link(store, name),
            Form::Hold(kind, name) => resources::hold(store, *kind, name),
            Form::SlowDisk(node) => resources::slow_disk(store, node),
            Form::ResizeDisk(node) => resources::resize_disk(store, node),
            Form::Recover(broker) => resources::recover(store, broker),
            Form::Preload(topic) => resources::preload(topic),
            Form::Quota(client, key) => resources::quota(store.session(), client, *key),
            Form::Timestamps(topic) => records::timestamps(store.session(), topic),
            Form::DeleteRecords(partition) => records::delete_records(store.session(), partition),
            Form::Compression(producer) => records::compression(store.session(), producer),
            Form::Deserializer(consumers) => records::deserializer(store.session(), consumers),
        }
    }

    pub fn new(
        title: String,
        submit: String,
        fields: Vec<Field>,
        actions: impl Fn(&Answers) -> Outcome + 'static,
    ) -> Spec {
        let tidiers: Vec<_> = fields.iter().map(|field| (field.name, field.tidy)).collect();
        let actions = move |typed: &Answers| {
            let tidied = tidiers.iter().map(|&(name, tidy)| (name, tidy(typed.get(name))));
            actions(&Answers(tidied.collect()))
        };
        Spec { title, submit, note: None, fields, actions: Box::new(actions) }
    }

    pub fn noting(self, note: String) -> Spec {
        Spec { note: Some(note), ..self }
    }

    pub fn initial_answers(&self) -> Answers {
        Answers(self.fields.iter().map(|field| (field.name, field.initial.clone())).collect())
    }
}

impl Field {
    pub const CONFIGS: &str = "configs";

    pub fn text(name: &'static str, label: String, initial: impl ToString) -> Field {
        Field {
            name,
            label,
            input: Input::Text,
            initial: initial.to_string(),
            tidy: str::to_string,
        }
    }

    /// A number, with or without a unit.
    pub fn quantity(name: &'static str, label: String, initial: impl ToString) -> Field {
        Field { tidy: typed::quantity, ..Field::text(name, label, initial) }
    }

    /// Names, with commas between them.
    pub fn list(name: &'static str, label: String, initial: impl ToString) -> Field {
        Field { tidy: typed::list, ..Field::text(name, label, initial) }
    }

    pub fn configs(example: &'static str) -> Field {
        Field {
            input: Input::Configs { example },
            ..Field::text(Field::CONFIGS, t!("Configs"), "")
        }
    }

    pub fn choice(name: &'static str, label: String, choices: &'static [&'static str]) -> Field {
        Field { input: Input::Choice(choices), ..Field::text(name, label, choices[0]) }
    }

    pub fn switch(name: &'static str, label: String) -> Field {
        Field { input: Input::Switch, ..Field::text(name, label, "") }
    }

    pub fn starting_on(self, initial: &str) -> Field {
        Field { initial: initial.into(), ..self }
    }
}

impl Answers {
    /// The answer of a switch that is on.
    pub const ON: &str = "on";

    /// As it was typed.
    pub fn get(&self, name: &str) -> &str {
        self.0.get(name).map_or("", String::as_str)
    }

    pub fn with(&self, name: &'static str, value: String) -> Answers {
        let mut answers = self.clone();
        answers.0.insert(name, value);
        answers
    }
}

/// `stem` with the first number that no node or client has.
pub fn unused_name(session: &Session, stem: &str) -> String {
    let mut names = (1..).map(|number: u32| format!("{stem}{number}"));
    names.find(|name| session.world().host_named(name).is_none()).unwrap_or_default()
}
