//! What would have prevented a harm. Each remedy leads to a comparison.

use std::cell::RefCell;

use highwater_analysis::sweep::Measure;
use yew::prelude::*;

use crate::hooks::{use_selector, use_slices, use_store};
use crate::store::Store;
use crate::store::analysis::{AnalysisAction, RemedySearch};
use crate::widgets::{Button, Look};

#[derive(Properties, PartialEq)]
pub struct RemediesProps {
    pub harm: Measure,
    pub replay_from: u64,
}

#[component]
pub fn Remedies(&RemediesProps { harm, replay_from }: &RemediesProps) -> Html {
    let (store, revision) = (use_store(), use_selector(Store::revision));
    let search = use_memo((harm, revision), |_| {
        RefCell::new(store.read(|store| RemedySearch::new(store.timeline(), harm)))
    });
    use_slices((harm, revision), {
        let search = search.clone();
        move |steps| search.borrow_mut().as_mut().is_none_or(|search| search.work(steps))
    });
    let Some(search) = &*search.borrow() else { return Html::default() };
    let replay = |setting: &str| {
        store.callback(AnalysisAction::ReplayWith { setting: setting.into(), from: replay_from })
    };
    html! {
        <div class="why-remedies">
            <h3>{ t!("What would have prevented it?") }</h3>
            <ul>
                for (index, remedy) in search.found().iter().enumerate() {
                    <li key={remedy.setting.clone()}>
                        <Button look={if index == 0 { Look::Primary } else { Look::Plain }}
                            onclick={replay(&remedy.setting)}>
                            { t!("Replay with {setting}", setting = remedy.setting) }
                        </Button>
                        if remedy.fails_sends { <p class="note">{ t!("Some sends fail instead") }</p> }
                    </li>
                }
            </ul>
            <p class="note" role="status">{ status(search) }</p>
        </div>
    }
}

fn status(search: &RemedySearch) -> String {
    if !search.is_done {
        return t!("Rerunning with one change at a time…");
    }
    let outcome = match search.found().len() {
        0 => t!("None prevents it alone."),
        1 => t!("One prevents it."),
        _ => t!("These prevent it."),
    };
    t!("Reran this run {tried} times, with one change each. {outcome}", tried = search.runs_made())
}
