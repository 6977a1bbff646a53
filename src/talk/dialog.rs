//! Writing a talk: captions for moments of the run, and ways to give it and keep it.

use super::WhatIfNote;
use super::offline::offline_file;
use crate::format;
use crate::hooks::{focus, use_language, use_selector, use_store};
use crate::shell::DialogProps;
use crate::store::talk::{Edit, TalkAction, Words};
use crate::store::{Action, Playback, Store};
use crate::widgets::{Button, Look, Modal, Refusal, download};
use gloo::file::Blob;
use web_sys::{HtmlInputElement, HtmlSelectElement, HtmlTextAreaElement};
use yew::prelude::*;

#[component]
pub fn TalkDialog(DialogProps { onclose }: &DialogProps) -> Html {
    let (store, language, caption) = (use_store(), use_language(), use_node_ref());
    let steps = use_selector(Store::talk_words);
    let refusal = use_state_eq(|| None);
    use_pause_while_open();
    let onedit = {
        let (store, refusal, caption) = (store.clone(), refusal.setter(), caption.clone());
        Callback::from(move |edit| {
            if matches!(edit, Edit::Remove(_) | Edit::AddDraft) {
                caption.cast().iter().for_each(focus);
            }
            refusal.set(store.try_dispatch(TalkAction::Edit(edit)).err().map(|it| it.cause));
        })
    };
    let save_script = {
        let store = store.clone();
        move |_| download_script("talk.hw", &store.read(Store::talk_script))
    };
    let save_offline = {
        let (store, refusal) = (store.clone(), refusal.setter());
        move |_| {
            let (script, refusal) = (store.read(Store::worded_talk_script), refusal.clone());
            let failure = t!("The file could not be made. Check the connection, then try again.");
            yew::platform::spawn_local(async move {
                let file = offline_file(&script, language).await;
                refusal.set(file.map(|file| download("talk.html", file)).err().map(|_| failure));
            });
        }
    };
    html! {
        <Modal title={t!("Talk")} {onclose}>
            <p>{ t!("Act in the page, and add a caption at each moment worth a remark. The captions are your steps.") }</p>
            <NewCaption {caption} onedit={onedit.clone()} />
            if !steps.is_empty() {
                <ol class="talk-steps">
                    for (index, words) in steps.into_iter().enumerate() {
                        <StepRow key={index} {index} {words} onedit={onedit.clone()} />
                    }
                </ol>
            }
            <Refusal reason={(*refusal).clone()} />
            <div class="dialog-row">
                <Button onclick={store.callback(TalkAction::Present)}>{ t!("Present") }</Button>
                <Button onclick={Callback::from(save_script)}>{ t!("Save script") }</Button>
                <Button onclick={Callback::from(save_offline)}>{ t!("Save for offline") }</Button>
            </div>
            <WhatIfNote />
            <p class="note">{ t!("P presents at any time. The offline file is one web page that needs no network.") }</p>
        </Modal>
    }
}

pub fn download_script(name: &str, script: &str) {
    download(name, Blob::new_with_options(script, Some("application/octet-stream")));
}

/// A caption is for the moment in view, so that must stand still.
#[hook]
fn use_pause_while_open() {
    let store = use_store();
    use_effect_with((), move |()| {
        let was_playing = store.read(|store| store.run.player.playing);
        store.dispatch(Playback::Pause);
        move || {
            // Esc closes the dialog without a `change` event from the field that is being typed in.
            store.dispatch(TalkAction::Edit(Edit::Commit));
            if was_playing && store.read(|store| store.talk.position().is_none()) {
                store.dispatch(Playback::Play);
            }
        }
    });
}

/// Makes an edit of what is typed into one field of `words`.
fn typing(
    onedit: &Callback<Edit>,
    words: &Words,
    field: fn(&mut Words) -> &mut String,
    edit: impl Fn(Words) -> Edit + 'static,
) -> Callback<InputEvent> {
    let words = words.clone();
    onedit.reform(move |event: InputEvent| {
        let mut words = words.clone();
        *field(&mut words) = match event.target_dyn_into::<HtmlTextAreaElement>() {
            Some(area) => area.value(),
            None => event.target_unchecked_into::<HtmlInputElement>().value(),
        };
        edit(words)
    })
}

#[derive(Properties, PartialEq)]
struct StepRowProps {
    index: usize,
    words: Words,
    onedit: Callback<Edit>,
}

#[component]
fn StepRow(StepRowProps { index, words, onedit }: &StepRowProps) -> Html {
    use_language();
    let (index, step) = (*index, index + 1);
    let oninput = |field| typing(onedit, words, field, move |words| Edit::TypeStep(index, words));
    html! {
        <li class="talk-step" onfocusout={onedit.reform(|_| Edit::Commit)}>
            <span class="talk-number">{ step }</span>
            <textarea rows="1" aria-label={t!("Caption of step {step}")} value={words.text.clone()}
                oninput={oninput(|words| &mut words.text)} />
            <Button label={t!("Remove step {step}")} onclick={onedit.reform(move |_| Edit::Remove(index))}>
                { t!("Remove") }
            </Button>
            <textarea class="talk-notes" rows="1" aria-label={t!("Notes of step {step}")}
                placeholder={t!("Speaker notes")} value={words.notes.clone()}
                oninput={oninput(|words| &mut words.notes)} />
        </li>
    }
}

#[derive(Properties, PartialEq)]
struct NewCaptionProps {
    caption: NodeRef,
    onedit: Callback<Edit>,
}

#[component]
fn NewCaption(NewCaptionProps { caption, onedit }: &NewCaptionProps) -> Html {
    let (draft, time) =
        use_selector(|store| (store.talk.draft.clone(), format::clock(store.timeline().now())));
    let oninput = |field| typing(onedit, &draft, field, Edit::TypeDraft);
    let onsubmit = onedit.reform(|event: SubmitEvent| {
        event.prevent_default();
        Edit::AddDraft
    });
    html! {
        <form class="talk-new" {onsubmit}>
            <label>
                { t!("Caption for this moment, {time}") }
                <input ref={caption} required=true autocomplete="off" value={draft.text.clone()}
                    oninput={oninput(|words| &mut words.text)} />
            </label>
            <label>
                { t!("Speaker notes") }
                <textarea rows="2" value={draft.notes.clone()} oninput={oninput(|words| &mut words.notes)} />
            </label>
            <Framing />
            <Button look={Look::Primary}>{ t!("Add caption") }</Button>
        </form>
    }
}

/// What the step will remember of the stage. All but the spotlight is chosen on the stage itself.
#[component]
fn Framing() -> Html {
    let store = use_store();
    let (words, lit) =
        use_selector(|store| (store.framing().options(), store.run.spotlight.join(",")));
    let names = use_selector(names_to_light);
    let onchange = move |event: Event| {
        let name = event.target_unchecked_into::<HtmlSelectElement>().value();
        store.dispatch(Action::Spotlight(
            Some(name).filter(|it| !it.is_empty()).into_iter().collect(),
        ));
    };
    html! {
        <div class="talk-framing">
            <label>
                { t!("Spotlight") }
                <select {onchange}>
                    <option value="" selected={lit.is_empty()}>{ t!("No spotlight") }</option>
                    if !lit.is_empty() && !names.contains(&lit) { <option selected=true>{ &lit }</option> }
                    for name in &names { <option selected={*name == lit}>{ name }</option> }
                </select>
            </label>
            <p class="note">{ t!("The step remembers the stage as it is:") }<code>{ words }</code></p>
        </div>
    }
}

fn names_to_light(store: &Store) -> Vec<String> {
    let stage = store.stage();
    let brokers = stage.brokers.iter().map(|it| &it.process.name);
    let producers = stage.producers.iter().map(|it| &it.process.name);
    let partitions = stage.columns.iter().map(|it| &it.name);
    let groups = stage.groups.iter().filter_map(|it| it.id.as_ref());
    brokers.chain(producers).chain(partitions).chain(groups).cloned().collect()
}
