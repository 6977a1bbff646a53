//! Play, pause, the timeline and speed. The finer controls appear when they can be used.

use super::live::BackToLive;
use super::scrubber::Scrubber;
use crate::format;
use crate::hooks::{use_options, use_selector, use_store};
use crate::store::talk::TalkAction;
use crate::store::{Action, Control, Drawer, Pace, Playback, SPEEDS, Store};
use crate::widgets::{Button, Icon, IconButton, Look, Menu, MenuItem};
use yew::prelude::*;

#[component]
pub fn Transport() -> Html {
    let (store, options) = (use_store(), use_options());
    let is_playing = use_selector(|store| store.run.player.playing);
    let has_console = use_selector(|store| store.ui.drawer == Some(Drawer::Console));
    let is_attached = use_selector(Store::is_attached);
    let (icon, label) =
        if is_playing { (Icon::PAUSE, t!("Pause")) } else { (Icon::PLAY, t!("Play")) };
    html! {
        <div class="transport">
            <Button class="transport-play" look={Look::Primary} label={label.clone()} title={label}
                onclick={store.callback(TalkAction::SetPlaying(!is_playing))}>{ icon.draw() }</Button>
            <Clock />
            <Scrubber />
            if options.is_page() {
                <div class="transport-steps">
                    if is_playing { <PaceNote /> } else { <Steps /> }
                    <History />
                </div>
            }
            if is_attached { <BackToLive /> } else if options.has_control(Control::Speed) { <SpeedMenu /> }
            if options.is_page() {
                <Button class="transport-console" onclick={store.callback(Action::SetDrawer((!has_console).then_some(Drawer::Console)))}>
                    { t!("Console") }
                </Button>
            }
        </div>
    }
}

#[component]
fn Clock() -> Html {
    let time = use_selector(|store| format::clock(store.session().now()));
    html! { <time class="transport-clock">{ time }</time> }
}

#[component]
fn PaceNote() -> Html {
    let note = use_selector(|store: &Store| match store.run.player.pace {
        _ if store.timeline().is_seeking() => t!("Catching up…"),
        Pace::SlowMotion => t!("Slow motion"),
        Pace::Hurrying | Pace::Racing(_) => t!("Fast forward"),
        Pace::Normal => String::new(),
    });
    html! { <span class="transport-pace">{ note }</span> }
}

#[component]
fn Steps() -> Html {
    let store = use_store();
    let steps = [
        (Icon::SKIP_BACK, t!("Previous event"), Playback::PreviousEvent),
        (Icon::STEP_BACK, t!("Step back"), Playback::StepBack),
        (Icon::STEP, t!("Step"), Playback::Step),
        (Icon::SKIP, t!("Next event"), Playback::NextEvent),
    ];
    let is_hidden = use_selector(Store::is_truth_hidden);
    html! {
        for (icon, label, step) in steps.into_iter().filter(|_| !is_hidden) {
            <IconButton {icon} {label} repeats=true onclick={store.callback(step)} />
        }
    }
}

#[component]
fn History() -> Html {
    let store = use_store();
    let (can_undo, can_redo) = use_selector(|store| {
        let can_undo = store.timeline().can_undo() && store.allows_playback(Playback::Undo);
        (can_undo, store.timeline().can_redo() && store.allows_playback(Playback::Redo))
    });
    html! {
        <div class="transport-history">
            if can_undo || can_redo {
                <IconButton icon={Icon::UNDO} label={t!("Undo")} repeats=true disabled={!can_undo}
                    onclick={store.callback(Playback::Undo)} />
                <IconButton icon={Icon::REDO} label={t!("Redo")} repeats=true disabled={!can_redo}
                    onclick={store.callback(Playback::Redo)} />
            }
        </div>
    }
}

#[component]
fn SpeedMenu() -> Html {
    let store = use_store();
    let chosen = use_selector(|store| store.run.player.pacing.fixed);
    let name = format::speed_name;
    html! {
        <Menu class="transport-speed" label={t!("Speed: {0}", name(chosen))}
            face={html! { <>{ name(chosen) }{ Icon::DOWN.draw() }</> }}>
            <div class="menu-section">
                <MenuItem name={name(None)} is_chosen={chosen.is_none()} onclick={store.callback(Playback::Speed(None))}
                    detail={t!("Real time, but slow at a failover, and fast through a wait or a long copy")} />
                for speed in SPEEDS.map(Some) {
                    <MenuItem name={name(speed)} is_chosen={chosen == speed}
                        onclick={store.callback(Playback::Speed(speed))} />
                }
            </div>
            <div class="menu-section"><HeartbeatsItem /></div>
        </Menu>
    }
}

#[component]
pub fn HeartbeatsItem() -> Html {
    let store = use_store();
    let shows_routine = use_selector(|store| store.ui.shows_routine_traffic);
    html! {
        <MenuItem name={t!("Heartbeats")} is_chosen={shows_routine}
            detail={t!("Also draw heartbeats and idle fetches")}
            onclick={store.callback(Action::ShowRoutineTraffic(!shows_routine))} />
    }
}
