//! What a pasted line means, and the lessons and scenarios in which Kafka prints it.

use std::rc::Rc;

use highwater_wording::language::translate;
use highwater_wording::log_lines::LineKind;
use yew::prelude::*;

use crate::course::{CONTENTS, translation_path};
use crate::glossary::Explained;
use crate::hooks::{Asset, use_json, use_language, use_selector, use_store};
use crate::store::Action;
use crate::store::course::{Address, Contents, Part};
use crate::store::log_lines::Examples;
use crate::store::scenes::GALLERY;
use crate::store::talk::{Translation, translated};
use crate::widgets::{Button, Look, Refusal};

const EXAMPLES: &str = "lessons/log-lines.json";
/// A text of this many words was pasted, and is not a search.
const WORDS_IN_A_LINE: usize = 6;

#[component]
pub fn Lookup() -> Html {
    let kinds = use_selector(|store| store.log_lines.recognised().to_vec());
    let is_unknown = use_selector(|store| {
        store.log_lines.filter.text.split_whitespace().count() >= WORDS_IN_A_LINE
            && store.log_listing().rows.is_empty()
    });
    // An element has no course to go to, and leaving a drill would give its run up.
    let has_sources = use_selector(|store| {
        store.options.is_page() && !store.is_truth_hidden() && !store.is_attached()
    });
    html! {
        if !kinds.is_empty() || is_unknown {
            <div class="log-lines-lookup" role="group" aria-label={t!("About this line")} tabindex="0">
                if kinds.is_empty() {
                    <p>{ t!("That is not one of the {} lines that Highwater models.", LineKind::ALL.len()) }</p>
                }
                for kind in kinds {
                    <section key={kind.name()} data-found={kind.name()}>
                        <p><b><Explained text={kind.meaning()} /></b></p>
                        if has_sources { <SourcesOf {kind} /> }
                    </section>
                }
            </div>
        }
    }
}

#[derive(Properties, PartialEq)]
struct SourcesProps {
    kind: LineKind,
}

#[component]
fn SourcesOf(SourcesProps { kind }: &SourcesProps) -> Html {
    let (store, language) = (use_store(), use_language());
    let examples = use_json::<Examples>(Some(EXAMPLES.into()));
    let contents = use_json::<Contents>(Some(CONTENTS.into()));
    let titles: Rc<Translation> =
        use_json(translation_path("course", language)).get().unwrap_or_default();
    let (examples, contents) = match (examples, contents) {
        (Asset::Loaded(examples), Asset::Loaded(contents)) => (examples, contents),
        (Asset::Failed, _) | (_, Asset::Failed) => {
            return html! { <Refusal reason={t!("The course did not load. Check the connection, then try again.")} /> };
        }
        _ => return Html::default(),
    };
    let Some(sources) = examples.get(kind.name()) else {
        return html! { <p class="note">{ t!("No lesson or scenario prints it.") }</p> };
    };
    let lessons = contents.units().into_iter().filter_map(|unit| {
        let part = Part::Step(*sources.lessons.get(&unit.name)?);
        Some((Address { name: unit.name.clone(), part }, unit))
    });
    let scenes = GALLERY.iter().flat_map(|(_, scenes)| scenes.iter());
    html! {
        <ul aria-label={t!("See it happen in")}>
            <li class="note" aria-hidden="true">{ t!("See it happen in") }</li>
            for (address, unit) in lessons {
                <li>
                    <a href={address.encode()}>
                        { t!("Lesson {}: {}", unit.number, translated(&titles, &unit.about.title)) }
                    </a>
                </li>
            }
            for scene in scenes.filter(|it| sources.scenarios.iter().any(|found| found == it.question)) {
                <li>
                    <Button look={Look::Link} onclick={store.callback(Action::OpenAsOwn(scene.script.into()))}>
                        { t!("Scenario: {}", translate(scene.question)) }
                    </Button>
                </li>
            }
        </ul>
    }
}
