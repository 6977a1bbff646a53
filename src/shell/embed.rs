//! A `<kafka-playground>`: the parts that its attributes ask for, in a column of documentation.

use highwater_wording::language::Language;
use yew::prelude::*;

use super::Toolbar;
use super::caption::CaptionBar;
use super::drawer::DrawerPanel;
use super::side::SidePanel;
use super::story::Story;
use super::transport::Transport;
use crate::drill::{Call, DrillPanel};
use crate::hooks::{use_language, use_options, use_selector, use_store};
use crate::panels::console::Console;
use crate::panels::log_lines::LogLines;
use crate::store::talk::TalkAction;
use crate::store::{Action, Control, Panel, Side, Store};
use crate::talk::{Narration, SceneTitle};
use crate::views::{Legend, Stage, ViewSwitch};
use crate::widgets::{Button, Icon, IconButton};

#[component]
pub fn Embed() -> Html {
    let (store, options, language) = (use_store(), use_options(), use_language());
    let is_hidden = use_selector(Store::is_truth_hidden);
    let (is_drill, drawer) = use_selector(|store| (store.drill().is_some(), store.ui.drawer));
    let is_narrated = use_selector(|store| store.talk.position().is_some()) && !is_hidden;
    let has_side = use_selector(|store| store.ui.side != Side::Story);
    let source = use_selector(|store| store.authored.as_ref().and_then(|it| it.source()));
    let has_console = options.has_control(Control::Menus);
    let has_timeline = !is_narrated
        || options.has_control(Control::Timeline)
        || options.has_control(Control::Speed);
    // Links are cut and slowed in the Cluster view.
    let has_views = options.has_control(Control::Views) || options.has_panel(Panel::Network);
    html! {
        <div class="embed">
            <SceneTitle />
            if has_views && !is_hidden { <div class="embed-views"><ViewSwitch /></div> }
            if is_hidden { <Call /> } else { <Toolbar /> }
            <div class="embed-stage"><Stage /></div>
            if is_narrated {
                <div class="embed-foot"><Narration />if !has_timeline { <PlayButton /> }</div>
            } else if !is_hidden {
                <CaptionBar />
            }
            if has_timeline {
                <div class="embed-transport">
                    <Transport />
                    if !is_narrated { <Button onclick={store.callback(Action::Reset)}>{ t!("Reset") }</Button> }
                </div>
            }
            if let Some(tab) = drawer.filter(|_| is_drill) { <DrawerPanel {tab} /> }
            if is_drill { <DrillPanel /> }
            if options.has_panel(Panel::Legend) { <div class="embed-legend"><Legend /></div> }
            if options.has_panel(Panel::LogLines) { <div class="embed-log-lines"><LogLines /></div> }
            if options.has_panel(Panel::Events) && !is_hidden {
                <div class="embed-panel"><Story />if has_console { <Console /> }</div>
            }
            if source.is_some() || language == Language::Japanese {
                <small class="embed-credit">
                    if let Some(href) = source {
                        <a {href} target="_blank" rel="noreferrer">{ t!("Read the report") }</a>
                    }
                    if language == Language::Japanese { { t!("Model-written translation") } }
                </small>
            }
            if has_side { <div class="embed-side"><SidePanel /></div> }
        </div>
    }
}

/// All that a figure with steps needs of the transport, since anything that moves must be stoppable.
#[component]
fn PlayButton() -> Html {
    let (store, is_playing) = (use_store(), use_selector(|store| store.run.player.playing));
    let (icon, label) =
        if is_playing { (Icon::PAUSE, t!("Pause")) } else { (Icon::PLAY, t!("Play")) };
    html! { <IconButton {icon} {label} onclick={store.callback(TalkAction::SetPlaying(!is_playing))} /> }
}
