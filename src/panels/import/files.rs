//! Files for an import: picked in its dialog, or dropped anywhere on the page.

use crate::hooks::{Phase, use_listener, use_selector, use_store};
use crate::store::report::DraftAction;
use crate::store::{Action, Dialog, StoreHandle};
use crate::widgets::{Button, Icon, IconButton};
use gloo::file::File;
use highwater_import::limits::{FILES, TEXT_BYTES};
use highwater_import::messages::Source;
use std::rc::Rc;
use web_sys::{FileList, HtmlInputElement};
use yew::prelude::*;

/// Well past what the importer takes, so that no file that it could use is left unread.
const MOST_BYTES_READ: usize = 8 * TEXT_BYTES.max as usize;

/// Draws nothing, and opens the Import dialog with any files that are dropped on the page.
#[component]
pub fn ImportDropTarget() -> Html {
    let store = use_store();
    let window = || Some(gloo::utils::window().into());
    use_listener(window, "dragover", Phase::Bubble, |event: &DragEvent| {
        if event.data_transfer().is_some_and(|data| data.types().includes(&"Files".into(), 0)) {
            event.prevent_default();
        }
    });
    use_listener(window, "drop", Phase::Bubble, move |event: &DragEvent| {
        let files = event.data_transfer().and_then(|data| data.files());
        if let Some(files) = files.filter(|files| files.length() > 0) {
            event.prevent_default();
            store.dispatch(Action::SetDialog(Some(Dialog::Import)));
            add_files(store.clone(), files);
        }
    });
    Html::default()
}

#[component]
pub fn FilePicker() -> Html {
    let (store, picker) = (use_store(), use_node_ref());
    let pick = {
        let picker = picker.clone();
        move |_| picker.cast::<HtmlInputElement>().iter().for_each(|picker| picker.click())
    };
    let onchange = move |event: Event| {
        let picker = event.target_unchecked_into::<HtmlInputElement>();
        picker.files().into_iter().for_each(|files| add_files(store.clone(), files));
        // So that choosing the same file again, once it is corrected, counts as a change.
        picker.set_value("");
    };
    html! {
        <>
            <Button onclick={Callback::from(pick)}>{ t!("Choose files") }</Button>
            <input ref={picker} type="file" multiple=true hidden=true {onchange} />
        </>
    }
}

#[derive(Properties, PartialEq)]
pub struct ChosenFilesProps {
    pub onremove: Callback<usize>,
}

#[component]
pub fn ChosenFiles(ChosenFilesProps { onremove }: &ChosenFilesProps) -> Html {
    let files = use_selector(|store| store.report.draft.files.clone());
    html! {
        if !files.is_empty() {
            <ul class="import-files" aria-label={t!("Files")}>
                for (index, file) in files.iter().enumerate() {
                    <li>
                        <code>{ &file.name }</code>
                        <IconButton icon={Icon::CROSS} label={t!("Remove {name}", name = file.name)}
                            onclick={onremove.reform(move |_| index)} />
                    </li>
                }
            </ul>
        }
    }
}

/// Reads no more than it takes for the importer to see that one of its limits is passed.
fn add_files(store: StoreHandle, chosen: FileList) {
    let chosen: Vec<File> =
        (0..=FILES.max as u32).map_while(|at| chosen.get(at)).map(File::from).collect();
    yew::platform::spawn_local(async move {
        let (mut files, mut unreadable, mut bytes_read) = (Vec::new(), None, 0);
        for file in chosen {
            let start = file.slice(0, file.size().min(TEXT_BYTES.max + 1));
            match gloo::file::futures::read_as_bytes(&start).await {
                Ok(bytes) => {
                    bytes_read += bytes.len();
                    files.push(Rc::new(Source { name: file.name(), bytes }));
                }
                Err(_) => unreadable = Some(file.name()),
            }
            if bytes_read > MOST_BYTES_READ {
                break;
            }
        }
        store.dispatch(DraftAction::AddFiles { files, unreadable });
    });
}
