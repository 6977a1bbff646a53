use super::{Button, Look};
use crate::hooks::use_language;
use wasm_bindgen_futures::JsFuture;
use web_sys::HtmlTextAreaElement;
use yew::prelude::*;

#[derive(Properties, PartialEq)]
pub struct CopyFieldProps {
    pub label: AttrValue,
    pub text: AttrValue,
    /// The words on its button.
    pub action: AttrValue,
    #[prop_or(1)]
    pub rows: usize,
}

/// Text to take away. Where the browser does not allow copying, it is left selected.
#[component]
pub fn CopyField(props: &CopyFieldProps) -> Html {
    use_language();
    let field = use_node_ref();
    let was_copied = use_state(|| None);
    use_effect_with(props.text.clone(), {
        let was_copied = was_copied.setter();
        move |_| was_copied.set(None)
    });
    let copy = {
        let (field, was_copied) = (field.clone(), was_copied.setter());
        move |_| {
            let Some(field) = field.cast::<HtmlTextAreaElement>() else { return };
            field.select();
            let was_copied = was_copied.clone();
            yew::platform::spawn_local(async move {
                was_copied.set(Some(write_to_clipboard(&field.value()).await));
            });
        }
    };
    let status = was_copied.map(|was_copied| match was_copied {
        true => t!("Copied."),
        false => {
            t!("The browser does not allow copying here. The text is selected for you to copy.")
        }
    });
    html! {
        <div class="copy">
            <textarea ref={field} readonly=true wrap="off" spellcheck="false" rows={props.rows.to_string()}
                aria-label={props.label.clone()} value={props.text.clone()} />
            <Button look={Look::Primary} onclick={Callback::from(copy)}>{ props.action.clone() }</Button>
            <span class="note" role="status">{ status.unwrap_or_default() }</span>
        </div>
    }
}

#[derive(Properties, PartialEq)]
pub struct CopyButtonProps {
    pub label: AttrValue,
    pub text: AttrValue,
}

/// For a short text that is on show beside it.
#[component]
pub fn CopyButton(CopyButtonProps { label, text }: &CopyButtonProps) -> Html {
    use_language();
    let was_copied = use_state(|| None);
    let copy = {
        let (text, was_copied) = (text.clone(), was_copied.setter());
        move |_| {
            let (text, was_copied) = (text.clone(), was_copied.clone());
            yew::platform::spawn_local(async move {
                was_copied.set(Some(write_to_clipboard(&text).await));
            });
        }
    };
    let status = was_copied.map(|it| if it { t!("Copied.") } else { t!("Select it to copy it.") });
    html! {
        <>
            <Button look={Look::Link} label={label.clone()} onclick={Callback::from(copy)}>{ t!("Copy") }</Button>
            <span class="note" role="status">{ status.unwrap_or_default() }</span>
        </>
    }
}

async fn write_to_clipboard(text: &str) -> bool {
    let window = gloo::utils::window();
    // A page that is served over plain HTTP has no clipboard at all.
    window.is_secure_context()
        && JsFuture::from(window.navigator().clipboard().write_text(text)).await.is_ok()
}
