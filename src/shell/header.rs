//! The bar at the top of the page. All that is not on the first screen is in its menus.

use highwater_syntax::View;
use highwater_wording::language::Language;
use yew::prelude::*;

use super::live::LiveBadge;
use super::transport::HeartbeatsItem;
use super::visit::switch_language;
use crate::assets;
use crate::hooks::{use_language, use_selector, use_store};
use crate::panels::inspector::ClusterActions;
use crate::store::talk::TalkAction;
use crate::store::{Action, Dialog, Drawer, Store, Theme};
use crate::widgets::{Button, Icon, Look, Menu, MenuItem};

#[component]
pub fn Header() -> Html {
    let (store, language) = (use_store(), use_language());
    let open = |dialog| store.callback(Action::SetDialog(Some(dialog)));
    let is_hidden = use_selector(Store::is_truth_hidden);
    html! {
        <header class="header">
            { brand() }
            <Button look={Look::Quiet} onclick={open(Dialog::Scenarios)}>{ t!("Scenarios") }</Button>
            <Button look={Look::Quiet} onclick={open(Dialog::Course)}>{ t!("Course") }</Button>
            if !is_hidden {
                <Menu label={t!("Your cluster")} look={Look::Quiet} class="header-cluster">
                    <div class="menu-section">
                        <h2>{ t!("Bring your own") }</h2>
                        <MenuItem name={t!("Import")} onclick={open(Dialog::Import)}
                            detail={t!("From Compose, Strimzi, properties or a tool's output")} />
                        <MenuItem name={t!("Failure report")} onclick={open(Dialog::Report)}
                            detail={t!("Lose each broker, pair, rack and controller, and see what still works")} />
                        <MenuItem name={t!("Export")} onclick={open(Dialog::Export)}
                            detail={t!("Files that run this cluster on real Kafka")} />
                    </div>
                    <ClusterActions />
                </Menu>
            }
            { credit(language) }
            <Menu label={t!("Share")} class="header-share">
                <MenuItem name={t!("Link or file")} onclick={open(Dialog::Share)}
                    detail={t!("The whole run, at the moment in view")} />
                if !is_hidden {
                    <MenuItem name={t!("Embed")} onclick={open(Dialog::Embed)}
                        detail={t!("A playground for your docs")} />
                    <MenuItem name={t!("Picture or video")} onclick={open(Dialog::Film)}
                        detail={t!("SVG, PNG, video or GIF, for slides and READMEs")} />
                    <MenuItem name={t!("Talk")} onclick={open(Dialog::Talk)}
                        detail={t!("Add captions and notes to this run")} />
                }
            </Menu>
            if !is_hidden {
                <Button class="header-present" onclick={store.callback(TalkAction::Present)}>{ t!("Present") }</Button>
            }
            <MoreMenu />
        </header>
    }
}

/// A served run can be added to and operated, but not replaced or handed on.
#[component]
pub fn AttachedHeader() -> Html {
    let (store, language) = (use_store(), use_language());
    html! {
        <header class="header">
            { brand() }
            <LiveBadge />
            <Menu label={t!("Your cluster")} look={Look::Quiet} class="header-cluster"><ClusterActions /></Menu>
            { credit(language) }
            <Button class="header-share" onclick={store.callback(Action::Detach)}
                title={t!("Go to the ordinary playground. The server goes on.")}>{ t!("Detach") }</Button>
            <MoreMenu />
        </header>
    }
}

fn brand() -> Html {
    html! { <h1 class="header-brand">{ Icon::LOGO.draw() }<span>{ "Highwater" }</span></h1> }
}

fn credit(language: Language) -> Html {
    html! {
        if language == Language::Japanese {
            <span class="note header-credit">{ t!("Model-written translation") }</span>
        }
    }
}

#[component]
fn MoreMenu() -> Html {
    let (store, language) = (use_store(), use_language());
    let open = |dialog| store.callback(Action::SetDialog(Some(dialog)));
    let is_hidden = use_selector(Store::is_truth_hidden);
    let is_attached = use_selector(Store::is_attached);
    let pull_out = |tab| store.callback(Action::SetDrawer(Some(tab)));
    let switch_theme = {
        let store = store.clone();
        move |_| {
            let is_dark = store.read(theme_in_force) == Theme::Dark;
            store.dispatch(Action::SetTheme(if is_dark { Theme::Light } else { Theme::Dark }));
        }
    };
    // Each language is offered in its own words.
    let (other, name) = match language {
        Language::English => (Language::Japanese, "日本語"),
        Language::Japanese => (Language::English, "English"),
    };
    let choose_other = {
        let store = store.clone();
        move |_| switch_language(store.clone(), other)
    };
    html! {
        <Menu label={t!("More")} face={Icon::MORE.draw()} look={Look::Quiet}>
            if !is_hidden {
                <div class="menu-section">
                    if is_attached {
                        // The menu of speeds has it otherwise.
                        <HeartbeatsItem />
                    } else {
                        <MenuItem name={t!("Compare")} onclick={open(Dialog::Compare)}
                            detail={t!("This run side by side with one setting changed")} />
                        <MenuItem name={t!("Sweep")} onclick={open(Dialog::Sweep)}
                            detail={t!("This run under many settings and seeds")} />
                    }
                    <MenuItem name={t!("Metrics")} onclick={store.callback(Action::SetView(View::Metrics))}
                        detail={t!("The graphs and alerts that on-call would see")} />
                    <MenuItem name={t!("Log lines")} onclick={pull_out(Drawer::LogLines)}
                        detail={t!("What Kafka would have logged, or look up a line of your own")} />
                    <MenuItem name={t!("Requests")} onclick={pull_out(Drawer::Requests)}
                        detail={t!("The fields of every request in flight")} />
                    <MenuItem name={t!("Network")} onclick={store.callback(Action::SetView(View::Cluster))}
                        detail={t!("Cut, slow or heal one link")} />
                    <MenuItem name={t!("Script")} onclick={pull_out(Drawer::Script)}
                        detail={if is_attached { t!("Every click so far, as text") } else { t!("Every click so far, as text that you can edit") }} />
                </div>
            }
            <div class="menu-section">
                if !is_hidden { <MenuItem name={t!("Legend")} onclick={open(Dialog::Legend)} /> }
                <MenuItem name={t!("Switch between light and dark")} onclick={switch_theme} />
                <MenuItem {name} lang={other.tag()} onclick={choose_other} />
                <a class="menu-item" href={assets::locate("docs/tutorial.html")} hreflang="en" target="_blank">
                    <b>{ t!("Five-minute tutorial") }</b>
                </a>
                <a class="menu-item" href={assets::locate("docs/fidelity.html")} hreflang="en" target="_blank">
                    <b>{ t!("How true is this?") }</b>
                </a>
            </div>
        </Menu>
    }
}

/// The user's choice, or else the system's.
pub fn theme_in_force(store: &Store) -> Theme {
    let query = gloo::utils::window().match_media("(prefers-color-scheme: dark)");
    let is_dark = query.ok().flatten().is_some_and(|query| query.matches());
    store.ui.theme.unwrap_or(if is_dark { Theme::Dark } else { Theme::Light })
}
