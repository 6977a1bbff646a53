//! Short notes on a process or a replica: states, beliefs, faults and timeouts.

use highwater_analysis::view::{Belief, Countdown, Life, Process, Written};
use yew::prelude::*;

use super::access::askable;
use super::strain::strain;
use crate::format::{self, process_name_in_sentence};
use crate::states::Tone;
use crate::store::views::{Links, Peers};
use crate::store::{Counter, Subject};
use crate::widgets::Icon;

pub fn tag(tone: Tone, words: String) -> Html {
    html! { <span class="view-tag" data-tone={tone.name()}>{ words }</span> }
}

/// Alarming in a process that runs, and only to be expected of one that is down.
pub fn error(process: &Process, words: String) -> Html {
    tag(if process.life.is_down() { Tone::Plain } else { Tone::Bad }, words)
}

/// Quieter than a tag.
pub fn note(words: String) -> Html {
    html! { <span class="view-note">{ words }</span> }
}

pub fn belief(belief: Belief) -> Html {
    let words =
        belief.leader.map_or_else(|| t!("Knows no leader"), |id| t!("Thinks {0} leads", id));
    tag(Tone::Stale, words)
}

/// What has become of a real application's records.
pub fn written(process: &Process, Written { acked, lost }: Written) -> Html {
    let loss = tag(Tone::Bad, t!("{} lost", format::number(lost)));
    html! {
        <span class="view-tags" data-written={process.name.clone()}>
            { note(t!("{records} acknowledged", records = format::number(acked))) }
            if lost > 0 { { askable(Subject::Counter(Counter::Lost), loss) } }
        </span>
    }
}

/// A draining arc, with the config that set it.
pub fn countdown(countdown: &Countdown) -> Html {
    html! {
        <span class="view-countdown">
            { arc(countdown.left_ms, countdown.total_ms) }
            <b>{ format::seconds(countdown.left_ms) }</b>
            { " " }
            <span translate="no">{ breakable(countdown.config, '.') }</span>
        </span>
    }
}

pub fn arc(left_ms: u64, total_ms: u64) -> Html {
    let percent = left_ms * 100 / total_ms.max(1);
    html! {
        <svg viewBox="-8 -8 16 16" aria-hidden="true">
            <circle r="6" />
            <circle r="6" pathLength="100" transform="rotate(-90)"
                stroke-dasharray={format!("{percent} 100")} />
        </svg>
    }
}

/// A long name that may wrap after each `separator`.
pub fn breakable(name: &str, separator: char) -> Html {
    html! { for part in name.split_inclusive(separator) { { part }<wbr /> } }
}

/// A Java class's or a metric's name, which may wrap between its words.
pub fn breakable_at_capitals(name: &str) -> Html {
    let starts = name.match_indices(char::is_uppercase).map(|(at, _)| at);
    let cuts: Vec<_> = [0].into_iter().chain(starts).chain([name.len()]).collect();
    html! {
        <span translate="no">for cut in cuts.windows(2) { { &name[cut[0]..cut[1]] }<wbr /> }</span>
    }
}

/// What is wrong with a process or its links, if anything is.
pub fn troubles(process: &Process, links: &Links) -> Html {
    // The tag for an unreadable record says the same more plainly.
    let error =
        process.error.as_ref().filter(|_| process.strain.unreadable.is_none()).map(|error| {
            let (class, words) = match process.has_recovered {
                true => ("view-note", t!("earlier error: {0}", error)),
                false => ("view-error", t!("last error: {0}", error)),
            };
            let words = match words.split_once(error.as_str()) {
                Some((before, after)) if error.ends_with("Exception") => {
                    html! { <>{ before }{ breakable_at_capitals(error) }{ after }</> }
                }
                _ => breakable(&words, '_'),
            };
            html! { <span {class}>{ words }</span> }
        });
    let cut = links.cut.as_ref().map(|peers| match peers {
        Peers::One(peer) => t!("cut from {0}", process_name_in_sentence(peer)),
        Peers::Many(count) => t!("{0} links cut", count),
    });
    let blocked = links.blocked.as_ref().map(|peers| match peers {
        Peers::One(peer) => t!("cannot connect to {0}", process_name_in_sentence(peer)),
        Peers::Many(count) => t!("cannot connect to {0} others", count),
    });
    let cut_tag = |words| icon_tag(Tone::Bad, Icon("M1 8h4M11 8h4M8 3 6 13M10.5 3l-2 10"), words);
    let slow = links.slow.as_ref().map(|(peers, delay_ms)| {
        let delay = format::duration(*delay_ms);
        match peers {
            Peers::One(peer) => t!("{delay} delay to {}", process_name_in_sentence(peer)),
            Peers::Many(count) => t!("{count} links slowed by {delay}"),
        }
    });
    let resending = links.resending.as_ref().map(|(peers, left_ms)| {
        let time = format::seconds(*left_ms);
        match peers {
            Peers::One(peer) => t!("TCP tries {} again in {time}", process_name_in_sentence(peer)),
            Peers::Many(count) => t!("TCP tries {count} links again within {time}"),
        }
    });
    let all = [
        cut.map(cut_tag),
        blocked.map(cut_tag),
        slow.map(|words| icon_tag(Tone::Warn, Icon("M1 8q1.8-5 3.5 0t3.5 0 3.5 0T15 8"), words)),
        resending.map(|words| icon_tag(Tone::Warn, Icon::REDO, words)),
        process.countdown.as_ref().map(countdown),
        error,
    ];
    let subject = || Subject::Process(process.name.clone());
    let troubles = all.into_iter().flatten().map(|trouble| askable(subject(), trouble));
    html! { <>{ strain(process) }{ for troubles }</> }
}

pub fn icon_tag(tone: Tone, icon: Icon, words: String) -> Html {
    html! { <span class="view-tag" data-tone={tone.name()}>{ icon.draw() }{ words }</span> }
}

/// The state of a process that is not simply running.
pub fn unusual_life(process: &Process) -> Option<Html> {
    let tone = match process.life {
        Life::Running => return None,
        Life::Disconnected => Tone::Plain,
        life if life.is_down() => Tone::Bad,
        _ => Tone::Warn,
    };
    let state = html! {
        <span class="view-state" data-tone={tone.name()}>{ format::life(process.life) }</span>
    };
    Some(askable(Subject::Process(process.name.clone()), state))
}
