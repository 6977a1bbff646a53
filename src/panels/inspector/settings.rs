//! The inspector's controls that have one value out of a few.

use super::sheet::{Settings, group_settings};
use crate::hooks::{use_language, use_selector, use_store};
use crate::shell::{AcksSetting, ElrSetting, Setting};
use crate::views::ColourBy;
use yew::prelude::*;

#[derive(Properties, PartialEq)]
pub struct SettingsViewProps {
    pub settings: Settings,
}

#[component]
pub fn SettingsView(props: &SettingsViewProps) -> Html {
    match props.settings.clone() {
        Settings::Acks { producer, acks } => {
            html! { <AcksSetting {producer} {acks} is_named=true /> }
        }
        Settings::Elr => html! { <ElrSetting /> },
        Settings::Colouring => html! { <ColourBy /> },
        Settings::Group { subject, members } => html! { <GroupSettings {subject} {members} /> },
    }
}

#[derive(Properties, PartialEq)]
struct GroupSettingsProps {
    subject: String,
    members: Vec<String>,
}

#[component]
fn GroupSettings(GroupSettingsProps { subject, members }: &GroupSettingsProps) -> Html {
    let (store, language) = (use_store(), use_language());
    let first = members.first().cloned().unwrap_or_default();
    let (controls, pending, revision) = use_selector(move |store| {
        let mut groups = store.stage().groups.iter();
        let group = groups.find(|it| it.consumers.iter().any(|it| it.process.name == first));
        let controls = group.map(|group| group.controls.clone()).unwrap_or_default();
        (controls, store.stage().pending.clone(), store.revision())
    });
    // Each choice holds a line for every member, which takes long to write for a large group.
    let inputs = (controls, members.clone(), pending, revision, language);
    let settings = use_memo(inputs, |(controls, members, ..)| {
        store.read(|store| group_settings(store, controls, members))
    });
    html! {
        <div class="inspector-settings" data-controls={subject.clone()}>
            for setting in settings.iter().cloned() {
                <Setting key={setting.name} subject={setting.subject} setting={setting.name} help={setting.help}
                    choices={setting.choices} current={setting.current} />
            }
        </div>
    }
}
