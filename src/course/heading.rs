//! The title of the lesson, challenge or drill, and the way out of it.

use crate::assets;
use crate::hooks::{focus, use_focus_while_open, use_selector, use_store};
use crate::store::Action;
use crate::store::course::{Kind, Unit};
use crate::widgets::{Button, Icon};
use gloo::utils::history;
use std::rc::Rc;
use wasm_bindgen::JsValue;
use yew::prelude::*;

#[component]
pub fn CourseHeading() -> Html {
    let unit = use_selector(|store| Some(store.course.visit.as_ref()?.unit.clone()));
    // Keyed, so that each unit's title takes the focus.
    html! { if let Some(unit) = unit { <UnitHeading key={unit.name.clone()} unit={unit.clone()} /> } }
}

#[derive(Properties, PartialEq)]
struct UnitHeadingProps {
    unit: Rc<Unit>,
}

#[component]
fn UnitHeading(UnitHeadingProps { unit }: &UnitHeadingProps) -> Html {
    let (store, node) = (use_store(), use_node_ref());
    let worded = unit.clone();
    let (title, chapter) = use_selector(move |store| {
        (store.talk.word(&worded.about.title), worded.chapter().map(|it| store.talk.word(it)))
    });
    use_focus_while_open(node.clone(), focus);
    let leave = move |_| {
        // The page replaces its address, so this copy of the entry lets Back return to the unit.
        _ = history().push_state(&JsValue::NULL, "");
        store.dispatch(Action::EndDetour);
    };
    html! {
        <div class="course-heading">
            <h2 ref={node} tabindex="-1">{ title }</h2>
            <p class="course-about">
                if let Some(chapter) = chapter {
                    <span>{ format!("{} {chapter}", unit.number) }</span>
                    { credits(unit) }
                } else if unit.kind == Kind::Drill {
                    <span>{ t!("Drill {number}", number = unit.number) }</span>
                } else {
                    <span>{ t!("Challenge {number}", number = unit.number) }</span>
                }
            </p>
            <Button title={t!("Back to your own run")} onclick={Callback::from(leave)}>{ t!("Leave") }</Button>
        </div>
    }
}

fn credits(unit: &Unit) -> Html {
    html! {
        <>
            if let Some(href) = unit.about.source.clone() {
                <a {href} target="_blank" rel="noreferrer">{ t!("Read the report") }</a>
            }
            if let Some(kafka) = &unit.about.kafka {
                <a href={assets::locate("docs/lessons.html")} target="_blank">
                    { Icon::DONE.draw() }{ t!("Checked on real Kafka {kafka}") }
                </a>
            } else {
                <span>{ t!("Not run on real Kafka") }</span>
            }
        </>
    }
}
