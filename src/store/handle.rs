//! A store that components and programs share, and that tells them when it changes.

use super::{Action, Refused, Store};
use std::cell::RefCell;
use std::rc::{Rc, Weak};

type Listener = dyn Fn();
type Listeners = RefCell<Vec<Weak<Listener>>>;

#[derive(Clone)]
pub struct StoreHandle(Rc<Shared>);

struct Shared {
    store: RefCell<Store>,
    on_change: Listeners,
    on_frame: Listeners,
}

/// The listener is called until this is dropped.
#[must_use]
pub struct Subscription {
    _listener: Rc<Listener>,
}

impl PartialEq for StoreHandle {
    fn eq(&self, other: &StoreHandle) -> bool {
        Rc::ptr_eq(&self.0, &other.0)
    }
}

impl StoreHandle {
    pub fn new(store: Store) -> StoreHandle {
        let (on_change, on_frame) = Default::default();
        StoreHandle(Rc::new(Shared { store: RefCell::new(store), on_change, on_frame }))
    }

    /// Playgrounds in different languages share the wasm, so reaching a store makes its language
    /// the current one.
    pub fn read<T>(&self, read: impl FnOnce(&Store) -> T) -> T {
        let store = self.0.store.borrow();
        store.language.make_current();
        read(&store)
    }

    /// Does an action. A refusal shows as a notice.
    pub fn dispatch(&self, action: impl Into<Action>) {
        if let Err(refused) = self.try_dispatch(action) {
            self.dispatch(Action::SetNotice(Some(refused.message)));
        }
    }

    /// Does an action, for a caller that has its own place for a refusal.
    pub fn try_dispatch(&self, action: impl Into<Action>) -> Result<(), Refused> {
        let outcome = self.write(|store| store.apply(action));
        notify(&self.0.on_change);
        outcome
    }

    /// For the JavaScript API, whose calls answer with more than a refusal.
    pub fn change<T>(&self, change: impl FnOnce(&mut Store) -> T) -> T {
        let answer = self.write(change);
        self.write(Store::catch_up);
        notify(&self.0.on_change);
        answer
    }

    /// Reaches the store and tells nobody, for the many slices of one long change.
    pub fn write<T>(&self, write: impl FnOnce(&mut Store) -> T) -> T {
        let mut store = self.0.store.borrow_mut();
        store.language.make_current();
        write(&mut store)
    }

    pub fn frame(&self, elapsed_us: u32) {
        if self.write(|store| store.frame(elapsed_us)) {
            notify(&self.0.on_change);
        }
        self.repaint();
    }

    /// A frame in which the run does nothing.
    pub fn repaint(&self) {
        notify(&self.0.on_frame);
    }

    /// Calls `listener` after each action, and whenever playing has rebuilt the stage.
    pub fn on_change(&self, listener: impl Fn() + 'static) -> Subscription {
        subscribe(&self.0.on_change, Rc::new(listener))
    }

    /// Calls `listener` on every animation frame.
    pub fn on_frame(&self, listener: impl Fn() + 'static) -> Subscription {
        subscribe(&self.0.on_frame, Rc::new(listener))
    }
}

fn subscribe(listeners: &Listeners, listener: Rc<Listener>) -> Subscription {
    listeners.borrow_mut().push(Rc::downgrade(&listener));
    Subscription { _listener: listener }
}

fn notify(listeners: &Listeners) {
    listeners.borrow_mut().retain(|listener| listener.strong_count() > 0);
    // A copy, since a listener may dispatch, subscribe or unsubscribe.
    let current = listeners.borrow().clone();
    current.iter().filter_map(Weak::upgrade).for_each(|listener| listener());
}
