//! What the speaker's keys and clicks do in presenter mode.

use std::cell::RefCell;
use std::rc::Rc;

use gloo::timers::callback::Timeout;
use highwater_syntax::{Keyword, View, quote};
use yew::prelude::*;

use super::keys::Cue;
use super::notes::Popup;
use super::screen::{enter_full_screen, is_full_screen, leave_full_screen};
use crate::hooks::{focus, use_selector, use_store};
use crate::shell::comes_from;
use crate::store::talk::TalkAction;
use crate::store::{Action, Store, StoreHandle, Theme};
use crate::views::spotlight;

const TOAST_MS: u32 = 4000;
/// Keys are for what they come from, while it is one of these.
const TAKES_KEYS: &str = "input, select, textarea, dialog, .menu:has(:popover-open)";

/// All that the speaker's keys work on.
#[derive(Clone)]
pub struct Lectern {
    store: StoreHandle,
    pub is_in_place: bool,
    pub node: NodeRef,
    pub stage: NodeRef,
    pub is_dark: UseStateHandle<bool>,
    pub shows_keys: UseStateHandle<bool>,
    pub notes: UseStateHandle<Option<Rc<Popup>>>,
    pub toast: UseStateHandle<Option<String>>,
    /// The speaker has left full screen with F, and not with Esc.
    pub stays_in_window: Rc<RefCell<bool>>,
}

#[hook]
pub fn use_lectern() -> Lectern {
    let store = use_store();
    let is_in_place = use_selector(|store| store.talk.presenting.is_some_and(|it| it.is_in_place));
    let (node, stage) = (use_node_ref(), use_node_ref());
    let is_dark = use_state(|| store.read(|store| store.ui.theme == Some(Theme::Dark)));
    let (notes, shows_keys) = (use_state(|| None), use_state(|| false));
    let toast = use_state(|| Some(t!("Press ? for the keys")));
    let stays_in_window = use_mut_ref(|| false);
    let clear_toast = toast.setter();
    use_effect_with((*toast).clone(), move |toast| {
        let timeout = toast.as_ref().map(|_| Timeout::new(TOAST_MS, move || clear_toast.set(None)));
        move || drop(timeout)
    });
    Lectern { store, is_in_place, node, stage, is_dark, shows_keys, notes, toast, stays_in_window }
}

impl Lectern {
    pub fn callback<E>(&self, handle: impl Fn(&Lectern, E) + 'static) -> Callback<E> {
        let lectern = self.clone();
        Callback::from(move |event| handle(&lectern, event))
    }

    pub fn press(&self, event: &KeyboardEvent) {
        if event.ctrl_key() || event.meta_key() || event.alt_key() || comes_from(event, TAKES_KEYS)
        {
            return;
        }
        let cue = Cue::of(&event.key(), event.shift_key());
        let has_effect = cue.is_some_and(|cue| self.follow(cue));
        // On a slide, a key past either end of the talk is the deck's.
        if has_effect || !self.is_in_place {
            event.stop_immediate_propagation();
        }
        if has_effect || !self.is_in_place && cue.is_some() {
            event.prevent_default();
        }
    }

    pub fn click(&self, event: &MouseEvent) {
        if comes_from(event, ".narration, .menu") {
            return;
        }
        let aimed_at = spotlight::name_at(&event.target_unchecked_into());
        if let Some(lit) = aimed_at.filter(|_| !comes_from(event, ".button")) {
            self.toggle_light(lit);
        }
        // What was clicked may go, and the keys must still arrive.
        self.node.cast().iter().for_each(focus);
    }

    /// Returns whether there was anything to do.
    pub fn follow(&self, cue: Cue) -> bool {
        if !self.store.read(|store| self.can_follow(cue, store)) {
            return false;
        }
        let talk = |action: TalkAction| self.store.dispatch(action);
        match cue {
            Cue::Next => talk(TalkAction::Next),
            Cue::Back => talk(TalkAction::Back),
            Cue::First => talk(TalkAction::GoTo(0)),
            Cue::Last => talk(TalkAction::GoTo(usize::MAX)),
            Cue::MarkNextChoice => talk(TalkAction::MarkNextChoice),
            Cue::KillLeader => self.kill_leader(),
            Cue::KillController => self.act("kill controller".into()),
            Cue::ReturnToStep => talk(TalkAction::ReturnToStep),
            Cue::PlayOrPause => {
                talk(TalkAction::SetPlaying(!self.store.read(|store| store.run.player.playing)));
            }
            Cue::SpotlightBroker(id) => self.toggle_light(format!("b{id}")),
            Cue::SpotlightNext => self.light_next(),
            Cue::SpotlightOff => self.light(None),
            Cue::NextView => self.turn_view(1),
            Cue::PreviousView => self.turn_view(View::ALL.len() - 1),
            Cue::Notes => self.open_notes(),
            Cue::LightOrDark => self.is_dark.set(!*self.is_dark),
            Cue::FullScreen => self.toggle_full_screen(),
            Cue::Help => self.shows_keys.set(!*self.shows_keys),
            Cue::Leave if *self.shows_keys => self.shows_keys.set(false),
            Cue::Leave => talk(TalkAction::StopPresenting),
        }
        true
    }

    fn can_follow(&self, cue: Cue, store: &Store) -> bool {
        match cue {
            Cue::Next => store.talk.can_go_on(),
            Cue::Back => store.talk.can_go_back(),
            Cue::First | Cue::Last | Cue::ReturnToStep => store.talk.position().is_some(),
            Cue::MarkNextChoice => {
                store.narration().is_some_and(|it| !it.passage.choices.is_empty())
            }
            Cue::Leave => *self.shows_keys || !self.is_in_place,
            _ => true,
        }
    }

    fn act(&self, line: String) {
        match self.store.try_dispatch(Action::Act(line)) {
            Ok(()) => self.store.dispatch(TalkAction::SetPlaying(true)),
            Err(refused) => self.toast.set(Some(refused.message)),
        }
    }

    fn kill_leader(&self) {
        let partition = self.store.read(Store::partition_meant).unwrap_or_default();
        self.act(format!("kill {}", quote(&format!("leader:{partition}"))));
    }

    fn turn_view(&self, by: usize) {
        let current = self.store.read(|store| store.stage().view);
        let view = View::ALL[(current as usize + by) % View::ALL.len()];
        self.store.dispatch(Action::SetView(view));
    }

    fn light(&self, name: Option<String>) {
        self.store.dispatch(Action::Spotlight(name.into_iter().collect()));
    }

    fn is_lit_alone(&self, name: &str) -> bool {
        self.store.read(|store| store.run.spotlight == [name])
    }

    fn toggle_light(&self, name: String) {
        self.light(Some(name).filter(|name| !self.is_lit_alone(name)));
    }

    /// After the last comes none.
    fn light_next(&self) {
        let all = self.stage.cast().map(|stage| spotlight::names_on(&stage)).unwrap_or_default();
        let current = all.iter().position(|name| self.is_lit_alone(name));
        self.light(all.into_iter().nth(current.map_or(0, |index| index + 1)));
    }

    fn open_notes(&self) {
        if let Some(popup) = self.notes.as_ref().filter(|popup| popup.is_open()) {
            return popup.bring_to_front();
        }
        match Popup::open() {
            Some(popup) => self.notes.set(Some(Rc::new(popup))),
            None => self.toast.set(Some(t!("Allow pop-ups to see the notes."))),
        }
    }

    fn toggle_full_screen(&self) {
        self.stays_in_window.replace(is_full_screen());
        match is_full_screen() {
            true => leave_full_screen(),
            false => enter_full_screen(&self.node, self.is_in_place),
        }
    }
}
