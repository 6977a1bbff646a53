//! A control for one setting of the cluster, which takes time to change.

use crate::glossary::Term;
use crate::hooks::{use_selector, use_store};
use crate::store::Action;
use crate::widgets::{Choice, Refusal, Segmented};
use yew::prelude::*;

#[derive(Properties, PartialEq)]
pub struct SettingProps {
    /// The client, topic or group that has it. Empty for the cluster.
    pub subject: AttrValue,
    /// As a pending change names it.
    pub setting: AttrValue,
    /// What is written beside it, if not `setting`.
    #[prop_or_default]
    pub name: Option<AttrValue>,
    #[prop_or_default]
    pub help: Option<AttrValue>,
    /// Each value, and the script lines that choose it.
    pub choices: Vec<(String, String)>,
    /// The value in force.
    pub current: Option<AttrValue>,
}

#[component]
pub fn Setting(props: &SettingProps) -> Html {
    let store = use_store();
    let (subject, setting) = (props.subject.clone(), props.setting.clone());
    let pending = use_selector(move |store| {
        let mut all = store.stage().pending.iter();
        all.rfind(|it| it.subject == *subject && it.setting == *setting).cloned()
    });
    let revision = use_selector(|store| store.revision());
    // A refusal holds until the run next changes.
    let refusal = use_state(|| None::<(u32, String)>);
    let name = props.name.clone().unwrap_or(props.setting.clone());
    let asked_for = pending.as_ref().map(|it| it.value.as_str()).or(props.current.as_deref());
    let choice = |(value, lines): &(String, String)| {
        let (store, refusal, lines) = (store.clone(), refusal.setter(), lines.clone());
        let is_asked_for = asked_for == Some(value);
        let choose = move |_| {
            let outcome =
                if is_asked_for { Ok(()) } else { store.try_dispatch(Action::Act(lines.clone())) };
            refusal.set(outcome.err().map(|refused| (revision, refused.message)));
        };
        Choice {
            text: value.clone().into(),
            label: Some(format!("{name}={value}").into()),
            is_chosen: props.current.as_deref() == Some(value),
            is_pending: is_asked_for && pending.is_some(),
            onclick: choose.into(),
        }
    };
    let reason = (*refusal).clone().filter(|(at, _)| *at == revision).map(|(_, reason)| reason);
    html! {
        <div class="setting" data-setting={name.clone()}>
            <span class="setting-name" translate="no" title={props.help.clone()}><Term text={name.clone()} /></span>
            <Segmented label={name.clone()} choices={props.choices.iter().map(choice).collect::<Vec<_>>()} />
            if let Some(pending) = pending.as_ref().filter(|_| reason.is_none()) {
                <p class="setting-pending" role="status">{ &pending.waits_for }</p>
            }
            <Refusal {reason} />
        </div>
    }
}
