//! The run for someone else's page: as an element, as an iframe, and as a picture.

mod choices;
mod picture;

use crate::assets;
use crate::hooks::{use_size, use_store};
use crate::shell::DialogProps;
use crate::store::study::Embedding;
use crate::widgets::{CopyField, Modal, SharedScript};
use choices::Choices;
use picture::SavePicture;
use std::cell::Cell;
use yew::prelude::*;
use yew::virtual_dom::VTag;

#[component]
pub fn EmbedDialog(DialogProps { onclose }: &DialogProps) -> Html {
    let (store, preview) = (use_store(), use_node_ref());
    let embedding = use_state(|| store.read(Embedding::of));
    let height = use_greatest_height(preview.clone(), embedding.attributes());
    use_effect_with(preview.clone(), load_at_once);
    let site = assets::locate("./");
    let onchange = use_callback(embedding.setter(), |chosen, embedding| embedding.set(chosen));
    html! {
        <Modal title={t!("Embed")} {onclose} wide=true class="embedding">
            <div class="embedding-ways">
                <Choices embedding={(*embedding).clone()} {onchange} />
                <section>
                    <h3>{ t!("In a page") }</h3>
                    <p class="note">{ t!("On your own site, point it at your copy of dist/.") }</p>
                    <CopyField label={t!("Element")} action={t!("Copy element")} rows=3
                        text={embedding.as_element(&site)} />
                </section>
                <section>
                    <h3>{ t!("Where scripts are not allowed") }</h3>
                    <p class="note">{ t!("The address holds the whole run.") }</p>
                    <CopyField label={t!("Iframe")} action={t!("Copy iframe")}
                        text={embedding.as_iframe(&site, height)} />
                </section>
                <SharedScript title={t!("The script that both hold")} script={embedding.script()} />
                <SavePicture />
                <p class="note">
                    <a href={assets::locate("docs/embedding.html")} hreflang="en" target="_blank">
                        { t!("Guides for mdBook, MkDocs and Docusaurus") }
                    </a>
                </p>
            </div>
            <div ref={preview} class="embedding-preview">{ element(&embedding) }</div>
        </Modal>
    }
}

/// The element would wait until it is scrolled to, but the iframe's height is measured from it.
/// Reading its `ready` starts it.
fn load_at_once(preview: &NodeRef) {
    if let Some(element) = preview.get().and_then(|it| it.first_child()) {
        _ = js_sys::Reflect::get(&element, &"ready".into());
    }
}

/// An element grows when its run needs more room, and an iframe cannot. So the iframe gets the
/// greatest height that the preview has had with these attributes and at this width.
#[hook]
fn use_greatest_height(preview: NodeRef, attributes: Vec<(&'static str, String)>) -> u32 {
    let size = use_size(preview);
    let earlier = use_memo((attributes, size.width), |_| Cell::new(0));
    let greatest = earlier.get().max(size.height as u32);
    use_effect_with(size, move |_| earlier.set(greatest));
    greatest
}

/// The real element, with the very attributes that the snippets have.
fn element(embedding: &Embedding) -> Html {
    let mut element = VTag::new("kafka-playground");
    for (name, value) in embedding.attributes() {
        element.add_attribute(name, value);
    }
    element.add_child(html! { { embedding.script() } });
    element.into()
}
