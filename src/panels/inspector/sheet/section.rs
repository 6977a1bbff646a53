//! The parts of a sheet.

use highwater_analysis::view::{Countdown, Process};
use highwater_engine::config::{Configs, is_secret};
use highwater_engine::ids::NodeId;

use super::{Deed, Offer};
use crate::format;
use crate::store::{Action, Control, Selection, Store, Subject, Tone};
use crate::widgets::Look;

/// A longer list is cut off here, so that a large cluster does not slow each frame.
const MOST_LISTED: usize = 24;

#[derive(Clone, Default, PartialEq)]
pub struct Section {
    pub title: String,
    pub is_folded: bool,
    pub facts: Vec<Fact>,
    pub note: Option<String>,
    pub settings: Option<Settings>,
    pub offers: Vec<Offer>,
}

#[derive(Clone, PartialEq)]
pub struct Fact {
    pub name: Mention,
    pub value: Mention,
    pub tone: Tone,
    pub offer: Option<Offer>,
}

/// Words, and the thing on the stage that they name.
#[derive(Clone, PartialEq)]
pub struct Mention {
    pub text: String,
    pub leads_to: Option<Selection>,
}

/// Controls that show their own pending changes.
#[derive(Clone, PartialEq)]
pub enum Settings {
    Acks {
        producer: String,
        acks: String,
    },
    Elr,
    Colouring,
    /// Those of a group, or of one consumer that has none.
    Group {
        subject: String,
        members: Vec<String>,
    },
}

impl Section {
    pub fn new(title: String) -> Section {
        Section { title, ..Section::default() }
    }

    pub fn folded(title: String) -> Section {
        Section { is_folded: true, ..Section::new(title) }
    }

    /// What has been set, without the values of secrets.
    pub fn configs(configs: &Configs) -> Section {
        let fact = |(name, value): (&str, &str)| {
            Fact::new(
                name.to_string(),
                if is_secret(name) { "[hidden]" } else { value }.to_string(),
            )
        };
        let section = Section::folded(t!("Configs")).facts(configs.iter().map(fact));
        Section { note: Some(t!("All that is not set here has its default.")), ..section }
    }

    /// Where a process's view differs from the cluster's.
    pub fn beliefs(stale: Vec<Fact>) -> Section {
        let note = stale
            .is_empty()
            .then(|| t!("It agrees with the controller on who leads the partitions in view."));
        Section { note, ..Section::folded(t!("What it believes")).facts(stale) }
    }

    pub fn facts(mut self, facts: impl IntoIterator<Item = Fact>) -> Section {
        self.facts.extend(facts);
        self
    }

    /// A fact for each of the first `items`, and a count of the rest.
    pub fn listing<T>(
        self,
        items: impl IntoIterator<Item = T>,
        fact: impl Fn(T) -> Fact,
    ) -> Section {
        let mut items = items.into_iter();
        let section = self.facts(items.by_ref().take(MOST_LISTED).map(fact));
        let unlisted = items.count();
        Section { note: (unlisted > 0).then(|| t!("And {unlisted} more.")), ..section }
    }

    pub fn offers(mut self, offers: impl IntoIterator<Item = Offer>) -> Section {
        self.offers.extend(offers);
        self
    }

    pub fn settings(self, settings: Settings) -> Section {
        Section { settings: Some(settings), ..self }
    }

    pub fn is_empty(&self) -> bool {
        self.facts.is_empty()
            && self.offers.is_empty()
            && self.settings.is_none()
            && self.note.is_none()
    }
}

impl Fact {
    pub fn new(name: impl Into<Mention>, value: impl Into<Mention>) -> Fact {
        Fact { name: name.into(), value: value.into(), tone: Tone::Plain, offer: None }
    }

    pub fn countdown(countdown: &Countdown) -> Fact {
        let left = t!("{} left", format::seconds(countdown.left_ms));
        Fact::new(countdown.config.to_string(), left).tone(Tone::Warn)
    }

    pub fn tone(self, tone: Tone) -> Fact {
        Fact { tone, ..self }
    }

    pub fn asking_why(self, store: &Store, subject: Subject) -> Fact {
        let why = Offer::new(t!("Why?"), Deed::Dispatch(Action::Ask(subject.into())));
        let offer = store.options.has_control(Control::Why).then(|| why.look(Look::Link));
        Fact { offer, ..self }
    }
}

impl Mention {
    pub fn new(text: String, selection: Selection) -> Mention {
        Mention { text, leads_to: Some(selection) }
    }

    pub fn process(process: &Process) -> Mention {
        let selection = Selection::Process(process.kind, process.name.clone());
        Mention::new(format::process_name(process), selection)
    }

    pub fn broker(store: &Store, id: Option<NodeId>) -> Mention {
        let mut brokers = store.stage().brokers.iter().map(|broker| &broker.process);
        match id {
            Some(id) => brokers
                .find(|it| it.id == Some(id))
                .map_or(t!("Broker {0}", id).into(), Mention::process),
            None => t!("none").into(),
        }
    }

    pub fn topic(name: &str) -> Mention {
        Mention::new(name.into(), Selection::Topic(name.into()))
    }

    pub fn partition(name: &str) -> Mention {
        Mention::new(name.into(), Selection::Partition(name.into()))
    }
}

impl From<String> for Mention {
    fn from(text: String) -> Mention {
        Mention { text, leads_to: None }
    }
}
