//! The contexts that `shell::App` provides.

use std::rc::Rc;

use futures::FutureExt;
use highwater_wording::language::Language;
use yew::platform::spawn_local;
use yew::prelude::*;
use yew::scheduler::flush;

use crate::store::{Action, Options, Store, StoreHandle};

/// Every component that words anything calls this, or a hook below that does. It renders again
/// when the language changes, and its `t!` is in this playground's language and not a neighbour's.
#[hook]
pub fn use_language() -> Language {
    let language = use_context::<Language>().expect("App provides the language");
    language.make_current();
    language
}

#[hook]
pub fn use_store() -> StoreHandle {
    use_language();
    use_context::<StoreHandle>().expect("App provides the store")
}

#[hook]
pub fn use_options() -> Rc<Options> {
    use_language();
    use_context::<Rc<Options>>().expect("App provides the options")
}

/// A value read from the store. The component renders again whenever that value changes.
#[hook]
pub fn use_selector<T, F>(select: F) -> T
where
    T: Clone + PartialEq + 'static,
    F: Fn(&Store) -> T + 'static,
{
    let store = use_store();
    use_selector_of(store, select)
}

/// As [`use_selector`], for the component that provides the contexts.
#[hook]
pub fn use_selector_of<T, F>(store: StoreHandle, select: F) -> T
where
    T: Clone + PartialEq + 'static,
    F: Fn(&Store) -> T + 'static,
{
    let value = store.read(&select);
    let rendered = value.clone();
    use_render_when(store, Box::new(move |store| select(store) != rendered));
    value
}

/// Renders the component again after any change to the store that makes `is_stale` true.
#[hook]
fn use_render_when(store: StoreHandle, is_stale: Box<dyn Fn(&Store) -> bool + 'static>) {
    let render_again = use_force_update();
    let latest = use_mut_ref(|| None);
    latest.replace(Some(is_stale));
    use_effect_with(store, move |store| {
        let handle = store.clone();
        let check = move || {
            if latest.borrow().as_ref().is_some_and(|is_stale| handle.read(is_stale)) {
                render_again.force_update();
            }
        };
        // The store may have changed between the render and this effect.
        check();
        let subscription = store.on_change(check);
        move || drop(subscription)
    });
}

/// In a long render, Yew lets the browser in before effects have added their listeners or moved the
/// focus, and a key that comes then is lost. This finishes the work for each change in one go.
#[hook]
pub fn use_unbroken_renders() {
    let finish = || spawn_local(async { render_now() });
    let store = use_store();
    use_memo(store, |store| {
        finish();
        store.on_change(finish)
    });
}

/// Does the renders and effects that are due.
pub fn render_now() {
    // The first poll does all the work. Two flushes that are awaited wake each other without end.
    _ = flush().now_or_never();
}

impl StoreHandle {
    /// An event handler that dispatches `action`.
    pub fn callback<E>(&self, action: impl Into<Action>) -> Callback<E> {
        let (store, action) = (self.clone(), action.into());
        Callback::from(move |_| store.dispatch(action.clone()))
    }
}
