//! Forms that end in script lines. The script checks the values, so a refusal reads the same
//! here as in the console.

mod additions;
mod changes;
mod line;
mod records;
mod resources;
mod spec;
#[cfg(test)]
mod tests;
mod typed;

pub use spec::unused_name;

use crate::glossary::Explained;
use crate::hooks::{use_language, use_store};
use crate::store::{Form, Refused, StoreHandle, scenes};
use crate::widgets::{Button, Look, Modal, Refusal};
use spec::{Answers, Field, Input, Spec};
use web_sys::{HtmlInputElement, HtmlSelectElement};
use yew::prelude::*;

#[derive(Properties, PartialEq)]
pub struct FormDialogProps {
    pub form: Form,
    pub onclose: Callback<()>,
}

#[component]
pub fn FormDialog(FormDialogProps { form, onclose }: &FormDialogProps) -> Html {
    let (store, language) = (use_store(), use_language());
    let spec =
        use_memo((form.clone(), language), |(form, _)| store.read(|store| Spec::of(form, store)));
    let answers = use_state(|| spec.initial_answers());
    let refusal = use_state(|| None);
    let settle = {
        let (refusal, onclose) = (refusal.setter(), onclose.clone());
        Callback::from(move |outcome: Result<(), Refused>| match outcome {
            Ok(()) => onclose.emit(()),
            Err(refused) => refusal.set(Some(refused.cause)),
        })
    };
    let onsubmit = settle.reform({
        let (store, spec, answers) = (store.clone(), spec.clone(), answers.clone());
        move |event: SubmitEvent| {
            event.prevent_default();
            submit(&store, &spec, &answers)
        }
    });
    let restart = settle.reform(move |_| {
        let open = store.read(additions::opener);
        store.try_dispatch(open(scenes::OPENING.script.into()))
    });
    html! {
        <Modal title={spec.title.clone()} {onclose}>
            <form class="form" {onsubmit}>
                for field in &spec.fields { { labelled(field, &answers) } }
                if let Some(note) = &spec.note { <p class="note"><Explained text={note.clone()} /></p> }
                <Refusal reason={(*refusal).clone()} />
                <div class="form-buttons">
                    if *form == Form::NewCluster {
                        <Button look={Look::Link} onclick={restart}>{ t!("Opening scene") }</Button>
                    }
                    <Button onclick={onclose.reform(|_| ())}>{ t!("Cancel") }</Button>
                    <Button look={Look::Primary}>{ &spec.submit }</Button>
                </div>
            </form>
        </Modal>
    }
}

fn submit(store: &StoreHandle, spec: &Spec, answers: &Answers) -> Result<(), Refused> {
    let actions = (spec.actions)(answers)?;
    actions.into_iter().try_for_each(|action| store.try_dispatch(action))
}

fn labelled(field: &Field, answers: &UseStateHandle<Answers>) -> Html {
    let (name, value) = (field.name, answers.get(field.name).to_string());
    let answer = {
        let answers = answers.clone();
        Callback::from(move |value| answers.set(answers.with(name, value)))
    };
    let (kind, control) = match &field.input {
        Input::Text => ("text", text_box(name, value, None, answer)),
        Input::Configs { example } => ("configs", text_box(name, value, Some(example), answer)),
        Input::Choice(choices) => ("choice", select(name, choices, &value, answer)),
        Input::Switch => ("switch", checkbox(name, value == Answers::ON, answer)),
    };
    html! {
        <label key={name} class="form-field" data-kind={kind}>
            <Explained text={field.label.clone()} />
            { control }
        </label>
    }
}

fn text_box(
    name: &'static str,
    value: String,
    placeholder: Option<&'static str>,
    answer: Callback<String>,
) -> Html {
    let oninput =
        answer.reform(|it: InputEvent| it.target_unchecked_into::<HtmlInputElement>().value());
    html! {
        <input {name} {value} {placeholder} {oninput} autocomplete="off" autocapitalize="off" spellcheck="false" />
    }
}

fn select(
    name: &'static str,
    choices: &[&'static str],
    chosen: &str,
    answer: Callback<String>,
) -> Html {
    let onchange =
        answer.reform(|it: Event| it.target_unchecked_into::<HtmlSelectElement>().value());
    html! {
        <select {name} {onchange}>
            for choice in choices { <option selected={*choice == chosen}>{ *choice }</option> }
        </select>
    }
}

fn checkbox(name: &'static str, checked: bool, answer: Callback<String>) -> Html {
    let onchange = answer.reform(move |_| if checked { "" } else { Answers::ON }.into());
    html! { <input type="checkbox" {name} {checked} {onchange} /> }
}
