//! The run for someone else's page: as an element, and as an iframe.

mod choices;

use crate::assets;
use crate::hooks::{use_size, use_store};
use crate::shell::DialogProps;
use crate::store::embedding::Embedding;
use crate::widgets::{CopyField, Modal, SharedScript};
use choices::{AttributeChoices, OpeningChoices};
use yew::prelude::*;
use yew::virtual_dom::VTag;

#[component]
pub fn EmbedDialog(DialogProps { onclose }: &DialogProps) -> Html {
    let (store, preview) = (use_store(), use_node_ref());
    let embedding = use_state(|| store.read(Embedding::of));
    let height = use_size(preview.clone()).height as u32;
    use_effect_with((preview.clone(), embedding.script()), |(preview, _)| load_at_once(preview));
    let site = assets::locate("./");
    let onchange = use_callback(embedding.setter(), |chosen, embedding| embedding.set(chosen));
    html! {
        <Modal title={t!("Embed")} {onclose} wide=true class="embedding">
            <div class="embedding-ways">
                <OpeningChoices embedding={(*embedding).clone()} onchange={onchange.clone()} />
                <AttributeChoices embedding={(*embedding).clone()} {onchange} />
                <section>
                    <h3>{ t!("In a page") }</h3>
                    <p class="note">{ t!("On your own site, point it at your copy of dist/.") }</p>
                    <CopyField label={t!("Element")} action={t!("Copy element")} rows=3
                        text={embedding.as_element(&site, height)} />
                </section>
                <section>
                    <h3>{ t!("Where scripts are not allowed") }</h3>
                    <p class="note">{ t!("The address holds the whole run.") }</p>
                    <CopyField label={t!("Iframe")} action={t!("Copy iframe")}
                        text={embedding.as_iframe(&site, height)} />
                </section>
                <SharedScript title={t!("The script that both hold")} script={embedding.script()} />
                <p class="note">
                    <a href={assets::locate("docs/embedding.html")} hreflang="en" target="_blank">
                        { t!("Guides for mdBook, MkDocs and Docusaurus") }
                    </a>
                </p>
            </div>
            <div ref={preview} class="embedding-preview">{ for [element(&embedding)] }</div>
        </Modal>
    }
}

/// The element would wait until it is scrolled to, but the snippets' height is measured from it.
/// Reading its `ready` starts it.
fn load_at_once(preview: &NodeRef) {
    if let Some(element) = preview.get().and_then(|it| it.first_child()) {
        _ = js_sys::Reflect::get(&element, &"ready".into());
    }
}

/// The real element, with the very attributes that the snippets have.
fn element(embedding: &Embedding) -> Html {
    let mut element = VTag::new("kafka-playground");
    for (name, value) in embedding.attributes() {
        element.add_attribute(name, value);
    }
    // An element reads its text only once.
    element.key = Some(embedding.script().into());
    element.add_child(html! { { embedding.script() } });
    element.into()
}
