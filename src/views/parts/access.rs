//! What the user may do on the stage, and the three things that do it: select, ask and kill.

use highwater_analysis::view::{Life, Process};
use highwater_syntax::{Detail, quote};
use web_sys::Element;
use yew::prelude::*;

use super::flag;
use crate::format::process_name_in_sentence;
use crate::hooks::{use_language, use_store};
use crate::store::{Action, Control, Question, Selection, Side, Store, Subject};
use crate::widgets::{Button, Look};

#[derive(Clone, PartialEq)]
pub struct Access {
    pub of_compared_run: bool,
    pub can_ask: bool,
    pub can_select: bool,
    pub can_kill: bool,
    /// There is no inspector in which to kill a client or a controller.
    pub kills_in_place: bool,
    selected: Option<Selection>,
}

impl Access {
    pub fn of(store: &Store, of_compared_run: bool) -> Access {
        let has = |control| store.options.has_control(control);
        // In presenter mode a click is for the spotlight.
        let is_presenting = store.talk.is_presenting();
        let can_kill = has(Control::Kill) && store.stage().details.shows(Detail::Buttons, true);
        Access {
            of_compared_run,
            can_ask: has(Control::Why) && !is_presenting && !store.is_truth_hidden(),
            can_select: has(Control::Menus) && !is_presenting && !store.is_truth_hidden(),
            can_kill,
            kills_in_place: can_kill && !has(Control::Menus),
            selected: match &store.ui.side {
                Side::Inspector(selection) if !is_presenting => Some(selection.clone()),
                _ => None,
            },
        }
    }

    pub fn ask(&self, subject: Subject) -> Action {
        Action::Ask(Question { subject, is_of_compared_run: self.of_compared_run })
    }
}

#[hook]
pub fn use_access() -> Access {
    use_language();
    use_context::<Access>().expect("ViewFrame provides the access")
}

pub fn selection_of(process: &Process) -> Selection {
    Selection::Process(process.kind, process.name.clone())
}

/// A card that a press anywhere on it selects.
pub struct Selectable {
    /// The value of its `data-selected`.
    pub selected: Option<&'static str>,
    pub onmousedown: Option<Callback<MouseEvent>>,
}

#[hook]
pub fn use_selectable(selection: Option<Selection>) -> Selectable {
    let (store, access) = (use_store(), use_access());
    let selected = flag(selection.is_some() && selection == access.selected);
    let onmousedown = selection.filter(|_| access.can_select).map(|selection| {
        Callback::from(move |press: MouseEvent| {
            if press.button() == 0 && !is_within(&press, "button, [data-ask]") {
                store.dispatch(Action::Select(selection.clone()));
            }
        })
    });
    Selectable { selected, onmousedown }
}

pub fn is_within(event: &Event, selector: &str) -> bool {
    let target = event.target_dyn_into::<Element>();
    target.and_then(|target| target.closest(selector).ok().flatten()).is_some()
}

#[derive(Properties, PartialEq)]
pub struct InspectProps {
    pub selection: Selection,
    pub label: AttrValue,
    pub children: Html,
    #[prop_or_default]
    pub class: Classes,
    #[prop_or_default]
    pub title: Option<AttrValue>,
}

/// A thing's name, which opens the inspector on it.
#[component]
pub fn Inspect(props: &InspectProps) -> Html {
    let (store, access) = (use_store(), use_access());
    let (class, title) = (classes!("view-name", props.class.clone()), props.title.clone());
    if !access.can_select {
        return html! { <span {class} {title}>{ props.children.clone() }</span> };
    }
    html! {
        <button type="button" {class} {title} aria-label={props.label.clone()}
            aria-current={(access.selected.as_ref() == Some(&props.selection)).then_some("true")}
            onclick={store.callback(Action::Select(props.selection.clone()))}>
            { props.children.clone() }
        </button>
    }
}

/// "Inspect broker 1"
pub fn inspect_label(process: &Process) -> String {
    t!("Inspect {0}", process_name_in_sentence(process))
}

#[derive(Properties, PartialEq)]
pub struct AskableProps {
    pub subject: Subject,
    pub children: Html,
    /// What it is, for a mark that does not say so in words.
    #[prop_or_default]
    pub label: Option<AttrValue>,
}

/// Asks why on the press, since a record may have moved on by the release. A finger that scrolls
/// sends no `mousedown`, and a tap does.
#[component]
pub fn Askable(AskableProps { subject, children, label }: &AskableProps) -> Html {
    let (store, access) = (use_store(), use_access());
    let ask = store.callback::<()>(access.ask(subject.clone()));
    let ask_on = move |event: &Event, is_meant: bool| {
        if is_meant {
            // The focus goes to the answer, and Space does not scroll.
            event.prevent_default();
            ask.emit(());
        }
    };
    let onmousedown = access.can_ask.then(|| {
        let ask_on = ask_on.clone();
        move |press: MouseEvent| ask_on(&press, press.button() == 0)
    });
    let onkeydown =
        access.can_ask.then_some(move |key: KeyboardEvent| ask_on(&key, activates(&key)));
    html! {
        <span class="view-ask" role={label.is_some().then_some("img")} aria-label={label.clone()}
            title={label.clone()} data-ask={flag(access.can_ask)} tabindex={access.can_ask.then_some("-1")}
            {onmousedown} {onkeydown}>
            { children.clone() }
        </span>
    }
}

/// Whether the key is one that presses a button.
pub fn activates(key: &KeyboardEvent) -> bool {
    matches!(key.key().as_str(), "Enter" | " ")
}

/// `content`, which answers a press with why `subject` is as it is.
pub fn askable(subject: Subject, content: Html) -> Html {
    html! { <Askable {subject}>{ content }</Askable> }
}

#[derive(Properties, PartialEq)]
pub struct PowerButtonProps {
    pub process: Process,
}

/// Kill, Start or Resume: whichever changes the process's state.
#[component]
pub fn PowerButton(PowerButtonProps { process }: &PowerButtonProps) -> Html {
    let store = use_store();
    let (verb, word, look) = match process.life {
        Life::Paused => ("resume", t!("Resume"), Look::Primary),
        life if life.is_down() => ("start", t!("Start"), Look::Primary),
        _ => ("kill", t!("Kill"), Look::Danger),
    };
    let label = t!("{0} {1}", word, process_name_in_sentence(process));
    let onclick = store.callback(Action::Act(format!("{verb} {}", quote(&process.name))));
    html! { <Button class="view-power" {look} {label} {onclick}>{ word }</Button> }
}
