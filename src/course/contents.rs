//! The course's contents: chapters, challenges, drills, and what has been finished.

use std::rc::Rc;

use highwater_wording::language::Language;
use wasm_bindgen::JsCast;
use web_sys::Element;
use yew::prelude::*;

use super::bar::onward_link;
use super::loader::{CONTENTS, translation_path};
use crate::hooks::{Asset, focus, use_json, use_language, use_selector, use_store};
use crate::shell::DialogProps;
use crate::store::course::{self, Address, CourseAction, Kind, Unit};
use crate::store::talk::{Translation, translated};
use crate::widgets::{Button, Icon, Modal, Refusal};

#[component]
pub fn Contents(DialogProps { onclose }: &DialogProps) -> Html {
    let language = use_language();
    let contents = use_json::<course::Contents>(Some(CONTENTS.into()));
    let path = translation_path("course", language);
    let translation = use_json::<Translation>(path.clone());
    let is_translating = path.is_some() && translation == Asset::Loading;
    let body = match contents {
        Asset::Loaded(contents) if !is_translating => html! {
            <>
                <Summary contents={contents.clone()} />
                <Chapters {contents} translation={translation.get().unwrap_or_default()} {onclose} />
            </>
        },
        Asset::Failed => html! {
            <Refusal reason={t!("The course did not load. Check the connection, then try again.")} />
        },
        _ => html! { <p class="note">{ t!("Loading the course…") }</p> },
    };
    html! { <Modal title={t!("Course")} class="contents" wide=true {onclose}>{ body }</Modal> }
}

#[derive(Properties, PartialEq)]
struct SummaryProps {
    contents: Rc<course::Contents>,
}

#[component]
fn Summary(SummaryProps { contents }: &SummaryProps) -> Html {
    let (store, language, row) = (use_store(), use_language(), use_node_ref());
    let progress = use_selector(|store| store.course.progress.clone());
    // The dialog opened before there was a link to focus.
    use_effect_with(row.clone(), |row| {
        let link = row.cast::<Element>().and_then(|row| row.query_selector("a").ok()?);
        link.iter().for_each(|link| focus(link.unchecked_ref()));
    });
    let lessons: Vec<_> =
        contents.units().into_iter().filter(|it| it.chapter().is_some()).collect();
    let total = lessons.len();
    let count = lessons.iter().filter(|lesson| progress.has_finished(&lesson.name)).count();
    let next = lessons.iter().find(|lesson| !progress.has_finished(&lesson.name));
    let checked: Vec<_> = lessons.iter().filter_map(|it| it.about.kafka.as_ref()).collect();
    let reset = match progress.can_undo_reset() {
        true => Some((t!("Undo the reset"), CourseAction::UndoResetProgress)),
        false => progress.can_reset().then(|| (t!("Reset progress"), CourseAction::ResetProgress)),
    };
    html! {
        <>
            <div ref={row} class="dialog-row contents-progress">
                if let Some(next) = next {
                    { onward_link(&next.name, if count > 0 { t!("Continue the course") } else { t!("Start the course") }) }
                }
                <progress max={total.to_string()} value={count.to_string()} aria-label={t!("Lessons finished")} />
                <span role="status">{ t!("{count} of {total} finished") }</span>
                if let Some((label, action)) = reset { <Button onclick={store.callback(action)}>{ label }</Button> }
            </div>
            <p class="note">
                { t!("Each lesson takes a minute or two: predict, watch, then try it yourself.") }
                if let Some(kafka) = checked.first() {
                    { " " }
                    { t!("{count} of {total} were also run on real Kafka {kafka}, which agrees.", count = checked.len()) }
                }
                if language == Language::Japanese { { " " }{ t!("The Japanese is model-written.") } }
            </p>
        </>
    }
}

#[derive(Properties, PartialEq)]
struct ChaptersProps {
    contents: Rc<course::Contents>,
    translation: Rc<Translation>,
    onclose: Callback<()>,
}

#[component]
fn Chapters(ChaptersProps { contents, translation, onclose }: &ChaptersProps) -> Html {
    let progress = use_selector(|store| store.course.progress.clone());
    let current = use_selector(|store| store.course.name().map(String::from));
    let entry = |unit: &Unit| {
        let is_current = current.as_ref() == Some(&unit.name);
        // The address may not change, and it is otherwise that which closes the dialog.
        let onclick = is_current.then(|| onclose.reform(|_: MouseEvent| ()));
        html! {
            <li key={unit.name.clone()}>
                <a href={Address::of(&unit.name).encode()} aria-current={is_current.then_some("page")} {onclick}>
                    <span class="contents-number">{ &unit.number }</span>
                    <span>{ translated(translation, &unit.about.title) }</span>
                    if progress.has_finished(&unit.name) {
                        <span class="contents-done" role="img" aria-label={t!("Finished")}>{ Icon::DONE.draw() }</span>
                    }
                </a>
            </li>
        }
    };
    let heading = |unit: &Unit| match &unit.kind {
        Kind::Lesson { chapter } => translated(translation, chapter),
        Kind::Challenge(_) => t!("Challenges"),
        Kind::Drill => t!("On-call drills"),
    };
    html! {
        <div class="contents-chapters">
            for units in contents.units().chunk_by(|one, next| heading(one) == heading(next)) {
                <section>
                    <h3>{ heading(&units[0]) }</h3>
                    <ol>{ for units.iter().map(entry) }</ol>
                </section>
            }
        </div>
    }
}
