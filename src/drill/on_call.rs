//! The four things that a learner does on call.

use highwater_session::drill::{Judgement, WATCH_MS};
use highwater_wording::language::translate;
use yew::prelude::*;

use super::move_form::Repair;
use super::shown;
use crate::format;
use crate::hooks::{use_selector, use_store};
use crate::store::drill::{DrillAction, LOOKS};
use crate::store::{Action, Drawer, Store};
use crate::widgets::{Button, Look, Menu};

/// What the learner has to work with, in the playground's language.
#[derive(Clone, PartialEq)]
struct Tasks {
    hint: Option<String>,
    /// Each as the script has it, and as it is shown.
    answers: Vec<(String, String)>,
    goals: Vec<String>,
    diagnosis: Option<String>,
}

#[component]
pub fn OnCall() -> Html {
    let store = use_store();
    let tasks = use_selector(tasks);
    let Some(Tasks { hint, answers, goals, diagnosis }) = tasks else {
        return Html::default();
    };
    let answer = |(text, shown): (String, String)| {
        let checked = diagnosis.as_ref() == Some(&text);
        html! {
            <label>
                <input type="radio" name="cause" {checked} onchange={store.callback(DrillAction::Diagnose(text))} />
                { shown }
            </label>
        }
    };
    let reveal = store.callback(DrillAction::Reveal);
    html! {
        <>
            <div class="drill-body">
                <section class="drill-step">
                    <h3>{ t!("Look") }</h3>
                    <div class="drill-looks">
                        <Button onclick={store.callback(Action::SetDrawer(Some(Drawer::LogLines)))}>
                            { t!("Log lines") }
                        </Button>
                        for look in LOOKS {
                            <Button title={look.line} onclick={store.callback(DrillAction::Look(look))}>
                                { translate(look.name) }
                            </Button>
                        }
                    </div>
                </section>
                <section class="drill-step">
                    <h3>{ t!("Name the cause") }</h3>
                    <div class="drill-answers" role="radiogroup" aria-label={t!("Name the cause")}>
                        { for answers.into_iter().map(answer) }
                    </div>
                </section>
                <section class="drill-step">
                    <h3>{ t!("Repair it, in few moves") }</h3>
                    <Repair />
                </section>
                <section class="drill-step">
                    <h3>{ t!("Close the incident") }</h3>
                    <p class="note">
                        { t!("The auditor then gives the cluster {} to get here:", format::duration(WATCH_MS)) }
                    </p>
                    <ul class="drill-goals">for goal in goals { <li>{ goal }</li> }</ul>
                </section>
            </div>
            <footer class="drill-foot">
                if let Some(hint) = hint { <Menu label={t!("Hint")}><p class="drill-hint">{ hint }</p></Menu> }
                <Button look={Look::Quiet} onclick={reveal.clone()}>{ t!("Give up") }</Button>
                <Button look={Look::Primary} onclick={reveal} disabled={diagnosis.is_none()}
                    title={diagnosis.is_none().then(|| AttrValue::from(t!("Name the cause first")))}>
                    { t!("Close the incident") }
                </Button>
            </footer>
        </>
    }
}

fn tasks(store: &Store) -> Option<Tasks> {
    let (drill, word) = (store.drill()?, |text: &str| shown(store, text));
    let answers = drill.answers(store.session().seed()).into_iter();
    let goals = drill.goals.iter().map(|goal| word(&goal.text));
    Some(Tasks {
        hint: drill.hint.as_deref().map(word),
        answers: answers.map(|text| (text.into(), word(text))).collect(),
        goals: goals.chain([word(Judgement::STANDING_GOAL)]).collect(),
        diagnosis: drill.diagnosis.clone(),
    })
}
