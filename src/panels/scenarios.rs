//! The gallery of ready scenes.

use highwater_wording::language::translate;
use yew::prelude::*;

use crate::hooks::{use_selector, use_store};
use crate::shell::DialogProps;
use crate::store::Action;
use crate::store::scenes::{GALLERY, Scene};
use crate::widgets::Modal;

#[component]
pub fn Scenarios(DialogProps { onclose }: &DialogProps) -> Html {
    let store = use_store();
    let current = use_selector(|store| store.run.scene().map(|scene| scene.question));
    let card = |scene: &'static Scene| {
        let (store, onclose) = (store.clone(), onclose.clone());
        let open = move |_| {
            store.dispatch(Action::OpenAsOwn(scene.script.into()));
            onclose.emit(());
        };
        let (question, summary) = (translate(scene.question), translate(scene.summary));
        html! {
            <li>
                <button type="button" class="scenarios-card" aria-label={question} aria-description={summary}
                    aria-current={(current == Some(scene.question)).then_some("true")} onclick={open}>
                    <b>{ question }</b>
                    <span>{ summary }</span>
                </button>
            </li>
        }
    };
    html! {
        <Modal title={t!("Scenarios")} wide=true {onclose}>
            <div class="scenarios">
                for (heading, scenes) in GALLERY {
                    <section>
                        <h3>{ translate(heading) }</h3>
                        <ul>{ for scenes.iter().copied().map(card) }</ul>
                    </section>
                }
            </div>
            <p class="note">{ t!("A scenario takes the place of your run. Undo brings yours back.") }</p>
        </Modal>
    }
}
