//! What a person does to the page, in terms of its store.

use highwater_web::store::{Action, Playback, Store, TickingClock};
use std::rc::Rc;

const FRAME_US: u32 = 50_000;
/// Ten minutes of watching.
const MOST_FRAMES: u32 = 12_000;

/// A fresh visit, on the opening scene.
pub fn visit() -> Store {
    Store::page(Rc::new(TickingClock::default()))
}

/// A visit that has opened `script` and run it to its end.
pub fn visit_at_end_of(script: &str) -> Store {
    let mut store = visit();
    store.apply(Action::OpenAsOwn(script.into())).unwrap();
    store.apply(Playback::Finish).unwrap();
    store
}

pub trait Visitor {
    fn act(&mut self, lines: &str);
    fn fact(&self, query: &str) -> String;
    /// Lets frames pass until `holds`, and panics if it never does.
    fn watch_until(&mut self, holds: impl Fn(&Store) -> bool);
    /// Plays this much simulated time.
    fn play_for(&mut self, millis: u64);
    /// The store that a reload of the tab gives.
    fn reloaded(&self) -> Store;
}

impl Visitor for Store {
    fn act(&mut self, lines: &str) {
        self.apply(Action::Act(lines.into())).unwrap();
    }

    fn fact(&self, query: &str) -> String {
        self.session().fact(query).unwrap()
    }

    fn watch_until(&mut self, holds: impl Fn(&Store) -> bool) {
        for _ in 0..MOST_FRAMES {
            if holds(self) {
                return;
            }
            self.frame(FRAME_US);
        }
        panic!("it never happened in:\n{}", self.shareable_script());
    }

    fn play_for(&mut self, millis: u64) {
        let until = self.timeline().now() + millis;
        self.apply(Playback::Play).unwrap();
        self.watch_until(|store| store.session().now() >= until);
    }

    fn reloaded(&self) -> Store {
        let stored = serde_json::to_string(&self.save()).unwrap();
        let mut store = visit();
        store.restore(serde_json::from_str(&stored).unwrap());
        store.apply(Action::FollowAddress(self.address())).unwrap();
        store.watch_until(|store| !store.timeline().is_seeking());
        store
    }
}
