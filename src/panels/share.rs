//! A link to the run, and saving and opening it as a file.

use gloo::file::{Blob, File};
use highwater_syntax::limits::TEXT_BYTES;
use web_sys::HtmlInputElement;
use yew::prelude::*;

use crate::hooks::use_store;
use crate::shell::DialogProps;
use crate::store::{Action, Store};
use crate::talk::WhatIfNote;
use crate::widgets::{Button, CopyField, Modal, Refusal, SharedScript, download};
use crate::{assets, format};

/// Some chat and mail programs cut off links longer than this.
const LONG_LINK: usize = 2000;

#[component]
pub fn ShareDialog(DialogProps { onclose }: &DialogProps) -> Html {
    let (store, picker) = (use_store(), use_node_ref());
    let link = use_memo((), |()| store.read(Store::link));
    let address = use_memo((), |()| assets::locate("./") + &link.encode());
    let refusal = use_state(|| None);
    let is_folded = use_state(|| store.read(Store::is_truth_hidden));
    let unfold = {
        let is_folded = is_folded.setter();
        Callback::from(move |_| is_folded.set(false))
    };
    let save = {
        let link = link.clone();
        move |_| {
            download(
                "highwater.hw",
                Blob::new_with_options(&*link.script, Some("application/octet-stream")),
            )
        }
    };
    let pick = {
        let picker = picker.clone();
        move |_| picker.cast::<HtmlInputElement>().iter().for_each(|picker| picker.click())
    };
    let open = {
        let (refusal, onclose) = (refusal.setter(), onclose.clone());
        move |event: Event| {
            let picker = event.target_unchecked_into::<HtmlInputElement>();
            let Some(file) = picker.files().and_then(|files| files.get(0)) else { return };
            // So that choosing the same file again, once it is corrected, counts as a change.
            picker.set_value("");
            let (store, refusal, onclose) = (store.clone(), refusal.clone(), onclose.clone());
            yew::platform::spawn_local(async move {
                let open =
                    |script| store.try_dispatch(Action::OpenAsOwn(script)).map_err(|it| it.message);
                match read_script(file.into()).await.and_then(open) {
                    Ok(()) => onclose.emit(()),
                    Err(reason) => refusal.set(Some(reason)),
                }
            });
        }
    };
    html! {
        <Modal title={t!("Share")} {onclose}>
            <p>
                { t!("The link holds the whole run and opens at {time}. Nothing is uploaded.", time = format::clock(link.at)) }
                if address.len() > LONG_LINK { { t!(" It is long, and some programs cut long links off; a file is safer.") } }
            </p>
            <WhatIfNote />
            if *is_folded {
                <div class="dialog-row">
                    <p class="note">{ t!("Whoever opens it is on call for this drill. Its script gives the answers away.") }</p>
                    <Button onclick={unfold}>{ t!("Show the script") }</Button>
                </div>
            } else {
                <SharedScript title={t!("The script that the link and the file hold")} script={link.script.clone()} />
            }
            if let Some(edits) = link.edits.clone().filter(|_| !*is_folded) {
                <SharedScript title={t!("The link also holds your edits that have not run")} script={edits} is_explained=false />
            }
            <CopyField label={t!("Link")} text={(*address).clone()} action={t!("Copy link")} />
            <div class="dialog-row">
                <Button onclick={Callback::from(save)}>{ t!("Save .hw file") }</Button>
                <Button onclick={Callback::from(pick)}>{ t!("Open .hw file") }</Button>
                <input ref={picker} type="file" hidden=true onchange={open} />
            </div>
            <Refusal reason={(*refusal).clone()} />
        </Modal>
    }
}

async fn read_script(file: File) -> Result<String, String> {
    let name = file.name();
    if file.size() > TEXT_BYTES.max {
        return Err(t!("{name} is larger than 2 MiB, the limit for a script."));
    }
    let bytes =
        gloo::file::futures::read_as_bytes(&file).await.map_err(|error| error.to_string())?;
    let text = String::from_utf8(bytes).ok().filter(|text| !text.contains('\0'));
    text.ok_or_else(|| t!("{name} is not UTF-8 text. Save it as UTF-8, and open it again."))
}
