//! Text with its terms marked. The provider finds the marks by their `data-term`.

use super::Glossary;
use super::dictionary::{Piece, Vocabulary};
use yew::prelude::*;

#[derive(Properties, PartialEq)]
pub struct TermProps {
    pub text: AttrValue,
}

/// A label that is a term, such as "high watermark". It explains itself on hover or tap.
#[component]
pub fn Term(props: &TermProps) -> Html {
    let glossary = use_context::<Glossary>();
    marked(glossary, &props.text, Vocabulary::WithEveryday, false)
}

#[derive(Properties, PartialEq)]
pub struct ExplainedProps {
    pub text: AttrValue,
    /// For a lesson: everyday words such as "broker" are terms too, and each term is a tab stop.
    #[prop_or_default]
    pub focusable: bool,
}

/// A sentence in which each term explains itself on hover, focus or tap.
#[component]
pub fn Explained(ExplainedProps { text, focusable }: &ExplainedProps) -> Html {
    let glossary = use_context::<Glossary>();
    let vocabulary = if *focusable { Vocabulary::WithEveryday } else { Vocabulary::Technical };
    marked(glossary, text, vocabulary, *focusable)
}

fn marked(glossary: Option<Glossary>, text: &str, vocabulary: Vocabulary, focusable: bool) -> Html {
    let pieces = match glossary.as_ref().and_then(Glossary::dictionary) {
        Some(dictionary) => dictionary.split(text, vocabulary),
        None => vec![Piece { text, term: None }],
    };
    // One element, so that a parent's grid or flex gaps do not come between the pieces.
    html! {
        <span>
            for Piece { text, term } in pieces {
                if let Some(term) = term {
                    // The empty title keeps a parent's from covering the tip.
                    <span class="glossary-term" data-term={term.name.clone()} title=""
                        tabindex={focusable.then_some("0")}
                        aria-description={focusable.then(|| term.text.clone())}>{ text }</span>
                } else {
                    { text }
                }
            }
        </span>
    }
}
