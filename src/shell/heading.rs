//! The question that the stage answers, and the way back from a detour.

use highwater_wording::language::translate;
use yew::prelude::*;

use super::live::BootstrapServers;
use crate::hooks::{use_selector, use_store};
use crate::store::{Action, Detour, Playback, Store};
use crate::widgets::{Button, Look, Menu, MenuItem};

/// A first comment that is longer than this is no title.
const LONGEST_TITLE: usize = 90;

#[component]
pub fn Heading() -> Html {
    let store = use_store();
    let (title, summary) = use_selector(words);
    let is_detour = use_selector(|store| store.detour().is_some());
    if use_selector(Store::is_attached) {
        return html! { <div class="heading"><h2>{ title }</h2><BootstrapServers /></div> };
    }
    html! {
        <div class="heading">
            <h2>{ title }</h2>
            <p>{ summary }</p>
            if is_detour {
                <div class="heading-ways">
                    <Button onclick={store.callback(Action::KeepDetour)}>{ t!("Keep this run") }</Button>
                    <Button look={Look::Primary} onclick={store.callback(Action::EndDetour)}>
                        { t!("Back to my run") }
                    </Button>
                </div>
            } else {
                <SceneMenu />
            }
        </div>
    }
}

/// For a script of several scenes.
#[component]
fn SceneMenu() -> Html {
    let store = use_store();
    let (current, titles) = use_selector(|store| {
        let title = |title: Option<&str>| title.map_or_else(|| t!("Untitled"), Into::into);
        let session = store.session();
        (session.scene(), session.scene_titles().into_iter().map(title).collect::<Vec<_>>())
    });
    html! {
        if titles.len() > 1 {
            <Menu class="heading-ways" label={t!("Scene {} of {}", current + 1, titles.len())}>
                for (index, name) in titles.into_iter().enumerate() {
                    <MenuItem {name} is_chosen={index == current} onclick={store.callback(Playback::OpenScene(index))} />
                }
            </Menu>
        }
    }
}

fn words(store: &Store) -> (String, String) {
    let set_aside = || t!("Your own run is set aside, unchanged.");
    match (store.detour(), store.run.scene()) {
        (Some(Detour::ReportCase(name)), _) if name.is_empty() => {
            (t!("Failure report"), set_aside())
        }
        (Some(Detour::ReportCase(name)), _) => (t!("Failure report: {name}"), set_aside()),
        (Some(Detour::SweepRun(name)), _) => (t!("Sweep: {name}"), set_aside()),
        (Some(Detour::Rebalance(name)), _) => {
            (t!("Rebalance: {name}", name = translate(name)), set_aside())
        }
        (_, Some(scene)) => (translate(scene.question).into(), translate(scene.summary).into()),
        _ => {
            let of_scene = store.session().scene_title().map(String::from);
            let title = of_scene.or_else(|| title_of(store.timeline().script()));
            (title.unwrap_or_else(|| t!("Your cluster")), size_of(store))
        }
    }
}

/// A script's title is a comment on its first line.
fn title_of(script: &str) -> Option<String> {
    let first_line = script.trim_start_matches('\u{feff}').trim_start().lines().next()?;
    let title = first_line.strip_prefix('#')?.trim_start_matches('#').trim();
    (1..=LONGEST_TITLE).contains(&title.chars().count()).then(|| title.into())
}

fn size_of(store: &Store) -> String {
    let stage = store.stage();
    let own_topics = stage.topics.iter().filter(|topic| !topic.internal);
    let partitions: usize = own_topics.clone().map(|topic| topic.partitions.len()).sum();
    let (brokers, topics) = (stage.brokers.len(), own_topics.count());
    t!(
        "{brokers} {brokers|broker|brokers} · {topics} {topics|topic|topics} · {partitions} {partitions|partition|partitions}"
    )
}

#[cfg(test)]
mod tests {
    use super::title_of;

    #[test]
    fn only_a_first_comment_is_a_title() {
        assert_eq!(title_of("\u{feff}\r\n## My run \r\ntopic a").as_deref(), Some("My run"));
        assert_eq!(title_of("topic a\n# Later"), None);
        assert_eq!(title_of("#\ntopic a"), None);
    }
}
