//! The form that makes a move, and the moves made so far.

use highwater_session::Session;
use web_sys::{HtmlInputElement, HtmlSelectElement};
use yew::prelude::*;

use crate::format;
use crate::hooks::{use_selector, use_store};
use crate::store::drill::{DrillAction, MoveForm, MoveKind, WAIT_MS};
use crate::widgets::{Button, Look, Refusal};

/// The form once the choice with this index is made in one of its fields.
type Change = dyn Fn(&MoveForm, usize, &Session) -> MoveForm;

#[component]
pub fn Repair() -> Html {
    let store = use_store();
    let form = use_state(|| {
        store.read(|it| MoveForm::default().with_kind(MoveKind::Start, it.timeline().head()))
    });
    let refusal = use_state(|| None);
    let chosen = (*form).clone();
    let (kinds, targets, configs, lines) = use_selector(move |store| {
        let run = store.timeline().head();
        let kinds = Vec::from_iter(MoveKind::ALL.into_iter().filter(|kind| kind.is_possible(run)));
        (kinds, chosen.kind.targets(run), chosen.configs(run), chosen.lines(run))
    });
    let made = use_selector(|store| {
        let moves = store.timeline().head().attempt().into_iter().flat_map(|it| &it.moves);
        Vec::from_iter(moves.map(|made| made.text.clone()))
    });

    let change = |changed: Box<Change>| {
        let (store, form, refusal) = (store.clone(), form.clone(), refusal.setter());
        Callback::from(move |index| {
            form.set(store.read(|store| changed(&form, index, store.timeline().head())));
            refusal.set(None);
        })
    };
    let kind = select(t!("Move"), kinds.iter().map(|kind| (kind.name(), *kind == form.kind)), {
        let kinds = kinds.clone();
        change(Box::new(move |form, index, run| form.with_kind(kinds[index], run)))
    });
    let target = select(t!("Aimed at"), targets.iter().map(|it| (&**it, *it == form.target)), {
        let targets = targets.clone();
        change(Box::new(move |form, index, run| form.with_target(targets[index].clone(), run)))
    });
    let config = select(
        t!("Config"),
        configs.iter().map(|&name| (name, name == form.config)),
        change(Box::new(move |form, index, run| form.with_config(configs[index], run))),
    );
    let oninput = {
        let form = form.clone();
        move |event: InputEvent| {
            let value = event.target_unchecked_into::<HtmlInputElement>().value();
            form.set(MoveForm { value, ..(*form).clone() });
        }
    };
    let onsubmit = {
        let (store, refusal, action) = (store.clone(), refusal.setter(), DrillAction::Move(lines));
        move |event: SubmitEvent| {
            event.prevent_default();
            refusal.set(store.try_dispatch(action.clone()).err().map(|refused| refused.message));
        }
    };
    html! {
        <form class="drill-move" {onsubmit}>
            <div class="drill-fields">{ kind }if !targets.is_empty() { { target } }</div>
            if !configs.is_empty() {
                <div class="drill-fields">
                    { config }
                    <input aria-label={t!("Value")} value={form.value.clone()} {oninput}
                        autocomplete="off" autocapitalize="off" spellcheck="false" />
                </div>
            }
            <div class="drill-buttons">
                <Button>{ t!("Make the move") }</Button>
                <Button look={Look::Quiet} repeats=true onclick={store.callback(DrillAction::Wait)}>
                    { t!("Wait {}", format::duration(WAIT_MS)) }
                </Button>
            </div>
            <Refusal reason={(*refusal).clone()} />
            <ol class="drill-made" aria-label={t!("Your moves")} aria-live="polite">
                for line in made { <li><code translate="no">{ line }</code></li> }
            </ol>
        </form>
    }
}

/// `choose` gets the index of the choice.
fn select<'a>(
    label: String,
    choices: impl Iterator<Item = (&'a str, bool)>,
    choose: Callback<usize>,
) -> Html {
    let onchange = move |event: Event| {
        let index = event.target_unchecked_into::<HtmlSelectElement>().selected_index();
        usize::try_from(index).into_iter().for_each(|index| choose.emit(index));
    };
    html! {
        <select aria-label={label} {onchange}>
            for (name, selected) in choices { <option key={name} {selected}>{ name }</option> }
        </select>
    }
}
