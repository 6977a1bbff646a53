//! Kafka's terms and configs explain themselves: on hover, on focus and on a tap.

mod dictionary;
mod pointing;
mod term;
#[cfg(test)]
mod tests;
mod tip;

pub use term::{Explained, Term};

use std::rc::Rc;

use highwater_wording::language::Language;
use yew::prelude::*;

use crate::hooks::{use_json, use_language, use_options, use_selector};
use dictionary::{Dictionary, Entries};
use pointing::use_pointing;
use tip::Tip;

/// The context. Without a dictionary, no term is marked.
#[derive(Clone)]
struct Glossary(Rc<Option<Dictionary>>);

impl Glossary {
    fn dictionary(&self) -> Option<&Dictionary> {
        Option::as_ref(&self.0)
    }
}

impl PartialEq for Glossary {
    fn eq(&self, other: &Glossary) -> bool {
        Rc::ptr_eq(&self.0, &other.0)
    }
}

#[derive(Properties, PartialEq)]
pub struct GlossaryProviderProps {
    pub children: Html,
}

#[component]
pub fn GlossaryProvider(props: &GlossaryProviderProps) -> Html {
    let (options, marker) = (use_options(), use_node_ref());
    let is_presenting = use_selector(|store| store.talk.is_presenting());
    let pointing = use_pointing(marker.clone());
    // A page of documentation may have many elements, most of which nobody touches.
    let glossary = use_glossary((options.is_page() || pointing.has_come_in) && !is_presenting);
    html! {
        <ContextProvider<Glossary> context={glossary}>
            { props.children.clone() }
            <span ref={marker} hidden=true />
            if let Some(target) = pointing.target { <Tip {target} onclose={pointing.dismiss} /> }
        </ContextProvider<Glossary>>
    }
}

#[hook]
fn use_glossary(is_wanted: bool) -> Glossary {
    let language = use_language();
    let is_translated = language != Language::English;
    let path = |language: Language| format!("glossary/{}.json", language.tag());
    let english = use_json::<Entries>(is_wanted.then(|| path(Language::English)));
    let translated = use_json::<Entries>((is_wanted && is_translated).then(|| path(language)));
    let dictionary = use_memo((english.get(), translated.get()), |(english, translated)| {
        english.as_ref().map(|english| Dictionary::new(english, translated.as_deref()))
    });
    Glossary(dictionary)
}
