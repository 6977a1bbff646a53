//! The keys of presenter mode, which a clicker sends too.

use highwater_wording::language::{phrase, translate};
use yew::prelude::*;

use crate::hooks::use_language;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Cue {
    Next,
    Back,
    First,
    Last,
    MarkNextChoice,
    KillLeader,
    KillController,
    ReturnToStep,
    PlayOrPause,
    NextView,
    PreviousView,
    SpotlightBroker(u8),
    SpotlightNext,
    SpotlightOff,
    Notes,
    LightOrDark,
    FullScreen,
    Help,
    Leave,
}

impl Cue {
    /// `key` is the `key` of a keyboard event.
    pub fn of(key: &str, has_shift: bool) -> Option<Cue> {
        Some(match key.to_lowercase().as_str() {
            " " if has_shift => Cue::Back,
            "arrowright" | "arrowdown" | " " | "pagedown" => Cue::Next,
            "arrowleft" | "arrowup" | "pageup" => Cue::Back,
            "home" => Cue::First,
            "end" => Cue::Last,
            "a" => Cue::MarkNextChoice,
            "l" => Cue::KillLeader,
            "c" => Cue::KillController,
            "r" => Cue::ReturnToStep,
            "k" => Cue::PlayOrPause,
            "v" if has_shift => Cue::PreviousView,
            "v" => Cue::NextView,
            "s" => Cue::SpotlightNext,
            "0" => Cue::SpotlightOff,
            "n" => Cue::Notes,
            "t" => Cue::LightOrDark,
            "f" => Cue::FullScreen,
            "?" => Cue::Help,
            "escape" => Cue::Leave,
            other => Cue::SpotlightBroker(other.parse().ok()?),
        })
    }
}

const HELP: [(&str, &str); 17] = [
    ("→ Space PageDown", phrase("Next step, or finish the motion")),
    ("← PageUp", phrase("Previous step")),
    ("Home End", phrase("First or last step")),
    ("A", phrase("Pick the room's answer to a question")),
    ("L", phrase("What if: kill the leader")),
    ("C", phrase("What if: kill the active controller")),
    ("R", phrase("Return to the step")),
    ("K", phrase("Play or pause")),
    ("V Shift+V", phrase("Next or previous view")),
    ("1 … 9", phrase("Spotlight a broker")),
    ("S", phrase("Spotlight the next node or partition, or click one")),
    ("0", phrase("Spotlight off")),
    ("N", phrase("Speaker notes, in a second window")),
    ("T", phrase("Light or dark")),
    ("F", phrase("Full screen")),
    ("?", phrase("These keys")),
    ("Esc", phrase("Leave")),
];

#[component]
pub fn KeyList() -> Html {
    use_language();
    html! {
        <section class="presenter-keys" aria-label={t!("Keys to press")}>
            <dl>
                for (keys, help) in HELP { <dt>{ keys }</dt><dd>{ translate(help) }</dd> }
            </dl>
        </section>
    }
}
