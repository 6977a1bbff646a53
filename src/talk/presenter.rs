//! Presenter mode: the stage and the caption, large, and worked from the keyboard or a clicker.

use super::fitting::use_fit;
use super::keys::{Cue, KeyList};
use super::lectern::{Lectern, use_lectern};
use super::notes::Notes;
use super::screen::{enter_full_screen, is_full_screen, leave_full_screen};
use super::{Narration, SceneTitle};
use crate::hooks::{Phase, focus, use_focus_while_open, use_listener};
use crate::hooks::{use_options, use_selector, use_style};
use crate::shell::Toolbar;
use crate::store::Theme;
use crate::views::Stage;
use crate::widgets::{Icon, IconButton};
use gloo::utils::{document, window};
use yew::prelude::*;

const QUESTION_MARK: Icon = Icon("M5.5 5.5a2.5 2.5 0 1 1 3.7 2.2C8.4 8.2 8 8.7 8 9.7M8 12.6v.1");

#[component]
pub fn Presenter() -> Html {
    let is_page = use_options().is_page();
    let lectern = use_lectern();
    let Lectern { is_in_place, node, stage, .. } = lectern.clone();
    let is_narrated = use_selector(|store| store.talk.position().is_some());
    use_screen(lectern.clone());
    let fit = use_fit(node.clone(), stage.clone());
    let slide = use_style([("--scale", fit.scale.to_string())]);

    let press = lectern.callback(|lectern, event: KeyboardEvent| lectern.press(&event));
    let target = {
        let node = node.clone();
        move || Some(if is_in_place { node.get()?.get_root_node().into() } else { window().into() })
    };
    // Capturing, so that the page's own keys and a slide deck's stay out of it.
    use_listener(target, "keydown", Phase::Capture, {
        let press = press.clone();
        move |event: &KeyboardEvent| press.emit(event.clone())
    });
    let cue = |cue| lectern.callback(move |lectern, _: MouseEvent| _ = lectern.follow(cue));
    let theme = if *lectern.is_dark { Theme::Dark } else { Theme::Light };
    html! {
        // The top layer is above whatever a host's page has, and outside its transforms.
        <div ref={node} class="presenter" tabindex="-1" data-theme={theme.name()}
            data-in-place={is_in_place.then_some("")} popover={(!is_in_place && !is_page).then_some("manual")}
            onclick={lectern.callback(|lectern, event: MouseEvent| lectern.click(&event))}>
            if is_page { <h1 class="unseen">{ "Highwater" }</h1> }
            <div ref={slide} class="presenter-slide">
                <SceneTitle />
                <Toolbar />
                <div class="presenter-tools">
                    <IconButton icon={QUESTION_MARK} label={t!("Keys to press")} onclick={cue(Cue::Help)} />
                    if !is_in_place { <IconButton icon={Icon::CROSS} label={t!("Leave")} onclick={cue(Cue::Leave)} /> }
                </div>
                <div ref={stage} class="presenter-stage" aria-busy={(!fit.is_settled()).to_string()}>
                    <Stage />
                </div>
                if is_narrated { <Narration /> } else { <Commentary /> }
            </div>
            <p class="presenter-toast" role="alert">{ (*lectern.toast).clone() }</p>
            if *lectern.shows_keys { <KeyList /> }
            if let Some(popup) = (*lectern.notes).clone() {
                <Notes key={popup.key()} popup={popup.clone()} onkeydown={press} />
            }
        </div>
    }
}

/// What is going on, for a run that has no captions of its own.
#[component]
fn Commentary() -> Html {
    let caption = use_selector(|store| store.caption());
    html! { <p class="presenter-commentary" role="status" data-tone={caption.tone.name()}>{ caption.text }</p> }
}

/// Takes the whole screen and the focus, unless the presentation is in place, and gives them back.
#[hook]
fn use_screen(lectern: Lectern) {
    let Lectern { is_in_place, node, .. } = lectern.clone();
    let requests = use_selector(|store| store.talk.presenting.map_or(0, |it| it.screen_requests));
    use_focus_while_open(node.clone(), move |presenter| {
        if presenter.has_attribute("popover") {
            _ = presenter.show_popover();
        }
        if !is_in_place {
            focus(presenter);
        }
    });
    use_effect_with(requests, move |&requests| {
        if requests > 0 {
            enter_full_screen(&node, is_in_place);
        }
    });
    use_effect_with((), move |()| {
        move || {
            if !is_in_place {
                leave_full_screen();
            }
        }
    });
    // The browser keeps Esc to itself in full screen. It also ends full screen for a new window.
    use_listener(
        || Some(document().into()),
        "fullscreenchange",
        Phase::Bubble,
        move |_: &Event| {
            let has_notes = lectern.notes.as_ref().is_some_and(|popup| popup.is_open());
            if !(is_full_screen() || has_notes || *lectern.stays_in_window.borrow()) {
                lectern.follow(Cue::Leave);
            }
        },
    );
}
