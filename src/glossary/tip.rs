//! The box that holds a definition.

use super::Glossary;
use super::pointing::Target;
use crate::hooks::{use_language, use_on_frame};
use web_sys::{Element, HtmlElement};
use yew::prelude::*;

/// CSS pixels between the tip and the window's edges.
const MARGIN: f64 = 8.0;
/// CSS pixels between the tip and its term.
const GAP: f64 = 4.0;

#[derive(Properties, PartialEq)]
pub struct TipProps {
    pub target: Target,
    pub onclose: Callback<()>,
}

#[component]
pub fn Tip(TipProps { target, onclose }: &TipProps) -> Html {
    use_language();
    let (glossary, node) = (use_context::<Glossary>(), use_node_ref());
    let follow = {
        let (node, target, onclose) = (node.clone(), target.clone(), onclose.clone());
        move || match node.cast().filter(|_| !target.is_gone()) {
            Some(tip) => show_beside(&tip, &target.element),
            None => onclose.emit(()),
        }
    };
    use_effect(follow.clone());
    use_on_frame(follow);
    let dictionary = glossary.as_ref().and_then(Glossary::dictionary);
    let Some(term) = dictionary.and_then(|it| it.definition(&target.name)) else {
        return Html::default();
    };
    let tip = html! {
        <div ref={node} class="glossary-tip" role="tooltip" popover="manual">
            <b>{ &term.title }</b>
            <p>{ &term.text }</p>
            if let Some(initial) = &term.default { <p class="note">{ t!("Default: {initial}") }</p> }
        </div>
    };
    // While a modal dialog is open, all that is outside it is inert.
    match target.element.closest("dialog") {
        Ok(Some(dialog)) => create_portal(tip, dialog),
        _ => tip,
    }
}

/// Above the term, unless there is no room.
fn show_beside(tip: &HtmlElement, term: &Element) {
    _ = tip.show_popover();
    let anchor = term.get_bounding_client_rect();
    let (width, height) = (f64::from(tip.offset_width()), f64::from(tip.offset_height()));
    let rightmost = f64::from(gloo::utils::document_element().client_width()) - width - MARGIN;
    let above = anchor.top() - height - GAP;
    let top = if above >= MARGIN { above } else { anchor.bottom() + GAP };
    let left = anchor.left().min(rightmost).max(MARGIN);
    tip.style().set_css_text(&format!("left: {left}px; top: {top}px"));
}
