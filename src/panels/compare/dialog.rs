//! Asks which setting to change in a second run.

use crate::hooks::use_store;
use crate::shell::DialogProps;
use crate::store::{Action, Dialog};
use crate::widgets::{Button, Look, Modal, Refusal};
use web_sys::HtmlInputElement;
use yew::prelude::*;

const USUAL_SETTINGS: [&str; 10] = [
    "acks=0",
    "acks=1",
    "acks=all",
    "min.insync.replicas=1",
    "min.insync.replicas=3",
    "enable.idempotence=false",
    "unclean.leader.election.enable=true",
    "group.protocol=consumer",
    "commit=before",
    "commit=after",
];

#[component]
pub fn CompareDialog(DialogProps { onclose }: &DialogProps) -> Html {
    let (store, field) = (use_store(), use_node_ref());
    let refusal = use_state(|| None);
    let compare = Callback::from({
        let (store, refusal, onclose) = (store.clone(), refusal.setter(), onclose.clone());
        move |setting: String| match store.try_dispatch(Action::Compare(setting)) {
            Ok(()) => onclose.emit(()),
            Err(refused) => refusal.set(Some(refused.message)),
        }
    });
    let onsubmit = compare.reform({
        let field = field.clone();
        move |event: SubmitEvent| {
            event.prevent_default();
            field.cast::<HtmlInputElement>().map(|field| field.value()).unwrap_or_default()
        }
    });
    html! {
        <Modal title={t!("Compare")} {onclose} class="compare-dialog">
            <p>{ t!("Play the same script, seed and faults with one setting changed from the start.") }</p>
            <div class="dialog-row">
                for setting in USUAL_SETTINGS {
                    <Button class="compare-usual" onclick={compare.reform(move |_| setting.into())}>{ setting }</Button>
                }
            </div>
            <form class="dialog-row compare-form" {onsubmit}>
                <input ref={field} required=true spellcheck="false" autocapitalize="off" aria-label={t!("Setting")}
                    placeholder={t!("linger.ms=100, or shop/acks=1 for one client")} />
                <Button look={Look::Primary}>{ t!("Run side by side") }</Button>
            </form>
            <Refusal reason={(*refusal).clone()} />
            <div class="dialog-row compare-other">
                <p>{ t!("Or see one consumer join a group under the eager, cooperative and KIP-848 protocols.") }</p>
                <Button onclick={store.callback(Action::SetDialog(Some(Dialog::Pauses)))}>
                    { t!("Compare rebalance pauses") }
                </Button>
            </div>
        </Modal>
    }
}
