//! Which details the Logs view draws, for all its parts to read.

use highwater_syntax::Detail;
use yew::prelude::*;

use crate::store::Store;

#[derive(Clone, Copy, PartialEq)]
pub struct Shown {
    pub replication: bool,
    pub epochs: bool,
    pub settings: bool,
    pub idempotence: bool,
    /// Flushed records look unlike the others.
    pub flushes: bool,
    /// Each replica also says how much of it is only in the page cache.
    pub page_cache: bool,
}

impl Shown {
    pub fn of(store: &Store) -> Shown {
        Shown {
            replication: store.shows(Detail::Replication),
            epochs: store.shows(Detail::Epochs),
            settings: store.shows(Detail::Settings),
            idempotence: store.tells_idempotence(),
            flushes: store.shows(Detail::PageCache),
            page_cache: store.tells_page_cache(),
        }
    }
}

#[hook]
pub fn use_shown() -> Shown {
    use_context::<Shown>().expect("LogsView provides what is shown")
}
