use super::{Icon, IconButton};
use crate::hooks::{focus, use_focus_while_open, use_language};
use wasm_bindgen::JsCast;
use web_sys::{Element, HtmlDialogElement};
use yew::prelude::*;

/// What takes the focus when a dialog opens, if it has any such thing.
const FIRST_FIELD: &str =
    ".dialog-body :is([data-autofocus], input:not([hidden], [type=checkbox]), select, textarea)";

#[derive(Properties, PartialEq)]
pub struct ModalProps {
    pub title: AttrValue,
    pub onclose: Callback<()>,
    pub children: Html,
    /// For tables and galleries.
    #[prop_or_default]
    pub wide: bool,
    #[prop_or_default]
    pub class: Classes,
}

/// A modal dialog, open for as long as it is rendered.
#[component]
pub fn Modal(props: &ModalProps) -> Html {
    use_language();
    let node = use_node_ref();
    use_focus_while_open(node.clone(), |dialog| {
        _ = dialog.unchecked_ref::<HtmlDialogElement>().show_modal();
        if let Ok(Some(field)) = dialog.query_selector(FIRST_FIELD) {
            focus(field.unchecked_ref());
        }
    });
    // A stray click beside the dialog must not cost what has been typed into it.
    let has_input = use_mut_ref(|| false);
    let oninput = {
        let has_input = has_input.clone();
        move |_| *has_input.borrow_mut() = true
    };
    let onmousedown = {
        let (node, onclose) = (node.clone(), props.onclose.clone());
        move |event: MouseEvent| {
            let is_on_backdrop = event.target_dyn_into::<Element>() == node.cast::<Element>();
            // The second half of a double-click on the dialog's opener lands here too.
            if is_on_backdrop && event.detail() < 2 && !*has_input.borrow() {
                onclose.emit(());
            }
        }
    };
    html! {
        <dialog ref={node} class={classes!("dialog", props.class.clone())} data-wide={props.wide.then_some("")}
            aria-label={props.title.clone()} onclose={props.onclose.reform(|_| ())} {oninput} {onmousedown}>
            <header class="dialog-head">
                <h2>{ props.title.clone() }</h2>
                <IconButton icon={Icon::CROSS} label={t!("Close")} onclick={props.onclose.reform(|_| ())} />
            </header>
            <div class="dialog-body">{ props.children.clone() }</div>
        </dialog>
    }
}
