//! The Export dialog: the scene as files and commands for real Kafka.

use super::worker::{self, use_worker};
use crate::hooks::{use_language, use_selector, use_store};
use crate::shell::DialogProps;
use crate::store::Store;
use crate::widgets::{Button, CopyField, Look, Modal, Refusal, download};
use gloo::file::Blob;
use highwater_import::messages::{Export, Reply, Task};
use std::rc::Rc;
use web_sys::HtmlSelectElement;
use yew::prelude::*;

/// The file that says most about the scene.
const SHOWN_FIRST: &str = "topics.sh";

#[component]
pub fn ExportDialog(DialogProps { onclose }: &DialogProps) -> Html {
    let store = use_store();
    // The run may be playing, and time alone is no reason to start again.
    let revision = use_selector(Store::revision);
    let script = use_memo(revision, |_| store.read(Store::script_to_export));
    let answer = use_worker(Some(script), |script| Task::Export { script: script.to_string() });
    let body = match answer.filter(|answer| answer.is_current).map(|answer| answer.outcome) {
        None => html! { <p role="status">{ t!("Working out the scene…") }</p> },
        Some(Some(Reply::Exported(export))) => html! { <Files {export} /> },
        Some(Some(Reply::Refused(reason))) => html! { <Refusal {reason} /> },
        Some(_) => html! { <Refusal reason={worker::failure()} /> },
    };
    html! {
        <Modal title={t!("Export to real Kafka")} class="export" {onclose}>
            <p>{ t!("These files set the scene up on real Kafka, on one machine. Run start.sh, then topics.sh. Faults, records and passwords are left out.") }</p>
            { body }
        </Modal>
    }
}

#[derive(Properties, PartialEq)]
struct FilesProps {
    export: Rc<Export>,
}

#[component]
fn Files(FilesProps { export }: &FilesProps) -> Html {
    use_language();
    let chosen = use_state(|| SHOWN_FIRST.to_string());
    let text = export.files.iter().find(|file| file.name == *chosen).map(|file| file.text.clone());
    let onchange = {
        let chosen = chosen.setter();
        move |event: Event| chosen.set(event.target_unchecked_into::<HtmlSelectElement>().value())
    };
    let save = {
        let export = export.clone();
        move |_| {
            download(
                "highwater-kafka.zip",
                Blob::new_with_options(&export.zip[..], Some("application/zip")),
            )
        }
    };
    html! {
        <>
            <div class="dialog-row export-choice">
                <select aria-label={t!("File")} {onchange}>
                    for file in &export.files {
                        <option value={file.name.clone()} selected={file.name == *chosen}>{ &file.name }</option>
                    }
                </select>
                <Button look={Look::Primary} onclick={Callback::from(save)}>
                    { t!("Download all {count} files", count = export.files.len()) }
                </Button>
            </div>
            <CopyField label={t!("The file's text")} text={text.unwrap_or_default()}
                action={t!("Copy")} rows={16} />
        </>
    }
}
