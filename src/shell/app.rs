//! The root component.

use std::rc::Rc;

use highwater_wording::language::Language;
use yew::prelude::*;

use super::announcer::Announcer;
use super::dialogs::Dialogs;
use super::embed::Embed;
use super::input::{use_double_click_guard, use_shortcuts};
use super::live::Attaching;
use super::notice::Notice;
use super::page::Page;
use super::visit::Visit;
use crate::course::CourseLoader;
use crate::glossary::GlossaryProvider;
use crate::hooks::{use_frame_loop, use_language, use_options, use_unbroken_renders};
use crate::hooks::{use_selector, use_selector_of};
use crate::store::{Options, Store, StoreHandle, Theme};
use crate::talk::Presenter;

#[derive(Properties, PartialEq)]
pub struct AppProps {
    pub store: StoreHandle,
}

#[component]
pub fn App(AppProps { store }: &AppProps) -> Html {
    let (language, options) =
        use_selector_of(store.clone(), |store| (store.language, store.options.clone()));
    html! {
        <ContextProvider<StoreHandle> context={store.clone()}>
            <ContextProvider<Language> context={language}>
                <ContextProvider<Rc<Options>> context={options}>
                    <Playground />
                </ContextProvider<Rc<Options>>>
            </ContextProvider<Language>>
        </ContextProvider<StoreHandle>>
    }
}

#[component]
fn Playground() -> Html {
    let (language, options, node) = (use_language(), use_options(), use_node_ref());
    let (theme, is_presenting) = use_selector(|store| {
        (store.ui.theme, store.talk.is_presenting() && !store.is_truth_hidden())
    });
    let is_attaching = use_selector(Store::lacks_served_run);
    use_unbroken_renders();
    use_frame_loop();
    use_double_click_guard(node.clone());
    use_shortcuts(node.clone());
    html! {
        <div ref={node} class="app" lang={language.tag()} data-theme={theme.map(Theme::name)} tabindex="-1"
            data-page={(options.is_page() && !is_presenting).then_some("")}>
            <GlossaryProvider>
                if is_attaching {
                    <Attaching />
                } else if is_presenting {
                    <Presenter />
                } else if options.is_page() {
                    <Page />
                } else {
                    <Embed />
                }
                <Dialogs />
                <Notice />
                <Announcer />
                if options.is_page() { <><Visit /><CourseLoader /></> }
            </GlossaryProvider>
        </div>
    }
}
