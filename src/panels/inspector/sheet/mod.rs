//! What the inspector shows for a selection, as data.

mod application;
mod broker;
mod cluster;
mod consumer;
mod group;
mod link;
mod offer;
mod partition;
mod process;
mod producer;
mod quorum;
mod resources;
mod section;
#[cfg(test)]
mod tests;
mod topic;
mod transaction;
mod zone;

pub use cluster::{additions, operations};
pub use group::group_settings;
pub use offer::{Deed, Offer};
pub use section::{Fact, Mention, Section, Settings};

use highwater_analysis::view::{Kind, Pending};

use crate::store::{Selection, Store, Subject, Tone};

#[derive(PartialEq)]
pub struct Sheet {
    pub name: String,
    /// A few words each, which make up one line.
    pub state: Vec<String>,
    pub tone: Tone,
    pub why: Option<Subject>,
    /// Changes that are not yet in force, each with what it waits for.
    pub pending: Vec<String>,
    pub sections: Vec<Section>,
}

impl Sheet {
    /// None if the run does not have the thing at the moment in view, as after a rewind.
    pub fn of(store: &Store, selection: &Selection) -> Option<Sheet> {
        let is_outside = |name: &str| {
            store.session().world().host_named(name).is_some_and(|it| it.outside().is_some())
        };
        match selection {
            Selection::Process(_, name) if is_outside(name) => application::sheet(store, name),
            Selection::Process(Kind::Broker, name) => broker::sheet(store, name),
            Selection::Process(Kind::Controller, name) => quorum::controller_sheet(store, name),
            Selection::Process(Kind::Producer, name) => producer::sheet(store, name),
            Selection::Process(Kind::Consumer | Kind::Processor, name) => {
                consumer::sheet(store, name)
            }
            Selection::Topic(name) => topic::sheet(store, name),
            Selection::Partition(name) => partition::sheet(store, name),
            Selection::Group(id) => group::sheet(store, id),
            Selection::Link(a, b) => link::sheet(store.stage(), a, b),
            Selection::Zone(name) => zone::sheet(store, name),
            Selection::Quorum => Some(quorum::sheet(store)),
        }
    }
}

/// In words, each pending change that is `wanted`.
fn pending(store: &Store, wanted: impl Fn(&Pending) -> bool) -> Vec<String> {
    let in_words =
        |Pending { setting, value, waits_for, .. }: &Pending| match (&**setting, &**value) {
            ("", _) => waits_for.clone(),
            (_, "") => format!("{setting}: {waits_for}"),
            _ => format!("{setting} → {value}: {waits_for}"),
        };
    let mut all: Vec<_> =
        store.stage().pending.iter().filter(|it| wanted(it)).map(in_words).collect();
    all.dedup();
    all
}
