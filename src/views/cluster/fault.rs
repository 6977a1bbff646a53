//! The words and the look of a cut or a delay.

use crate::format;
use crate::states::Tone;
use crate::store::views::cluster::{Effect, Enclosure, Reach};
use yew::prelude::*;

pub fn tone(effect: Effect) -> Tone {
    if let Effect::Delay(_) = effect { Tone::Warn } else { Tone::Bad }
}

/// What is written on a link.
pub fn words(effect: Effect) -> String {
    match effect {
        Effect::Cut => t!("cut"),
        Effect::OneWayCut => t!("cut one way"),
        Effect::Delay(ms) => format!("+{}", format::duration(ms)),
    }
}

/// The value of a `data-enclosed`, which draws a border.
pub fn border(enclosure: Option<Enclosure>) -> Option<&'static str> {
    enclosure.map(|it| tone(it.effect).name())
}

pub fn enclosure_tag(Enclosure { effect, reach }: Enclosure) -> Html {
    let words = match (effect, reach) {
        (Effect::Delay(_), Reach::Everything) => t!("{0} on every link", words(effect)),
        (Effect::Delay(_), Reach::Nodes) => t!("{0} to all other nodes", words(effect)),
        (_, Reach::Everything) => t!("cut off"),
        (_, Reach::Nodes) => t!("cut off from other nodes"),
    };
    html! { <span class="cluster-fault" data-tone={tone(effect).name()}>{ words }</span> }
}
