//! The pauses of one join under the eager, cooperative and KIP-848 protocols, as bars.

use std::cell::RefCell;
use std::ops::RangeInclusive;

use highwater_wording::language::translate;
use web_sys::{FormData, HtmlFormElement};
use yew::prelude::*;

use crate::format;
use crate::hooks::{use_language, use_slices, use_store};
use crate::shell::DialogProps;
use crate::store::Playback;
use crate::store::analysis::{AnalysisAction, Join, Rebalance, Rebalances};
use crate::widgets::{Button, Look, Modal};

#[component]
pub fn PausesDialog(DialogProps { onclose }: &DialogProps) -> Html {
    let (store, join) = (use_store(), use_state(Join::default));
    use_effect_with(store, |store| store.dispatch(Playback::Pause));
    let rebalances = use_memo(*join, |join| RefCell::new(Rebalances::new(*join)));
    use_slices(*join, {
        let rebalances = rebalances.clone();
        move |steps| rebalances.borrow_mut().as_mut().is_none_or(|all| all.work(steps))
    });
    let onrun = use_callback(join.setter(), |chosen, join| join.set(chosen));
    let rebalances = rebalances.borrow();
    let results = rebalances.as_ref().and_then(Rebalances::results).unwrap_or_default();
    let longest = results.iter().flat_map(|it| &it.pauses).map(|pause| pause.ms).fold(1, u64::max);
    html! {
        <Modal title={t!("Rebalance pauses")} {onclose} wide=true>
            <p>{ t!("One more consumer joins a group while a member is busy with a slow record. Each bar is the time in which a partition had no owner.") }</p>
            <JoinForm {onrun} />
            <div class="pauses" aria-busy={results.is_empty().to_string()}>
                if results.is_empty() { <p class="note">{ t!("Replaying…") }</p> }
                for rebalance in results { <ProtocolCard rebalance={rebalance.clone()} {longest} /> }
            </div>
            <p class="note">{ t!("Eager members give up everything, then wait for the slowest. In the other two only the partitions that move pause, until their new owner's next heartbeat: at most 3 s apart in classic, and 5 s in KIP-848.") }</p>
        </Modal>
    }
}

#[derive(Properties, PartialEq)]
struct JoinFormProps {
    onrun: Callback<Join>,
}

/// The browser keeps what is typed, and refuses a number that is out of range.
#[component]
fn JoinForm(JoinFormProps { onrun }: &JoinFormProps) -> Html {
    use_language();
    let onrun = onrun.clone();
    let onsubmit = move |event: SubmitEvent| {
        event.prevent_default();
        if let Some(join) = read_join(&event.target_unchecked_into()) {
            onrun.emit(join);
        }
    };
    let field = |name: &'static str, label: String, range: RangeInclusive<u32>, value: u32| {
        html! {
            <label>
                { label }
                <input type="number" {name} required=true value={value.to_string()}
                    min={range.start().to_string()} max={range.end().to_string()} />
            </label>
        }
    };
    let Join { partitions, members, busy_seconds } = Join::default();
    html! {
        <form class="pauses-form" {onsubmit}>
            { field("partitions", t!("Partitions"), Join::PARTITIONS, partitions) }
            { field("members", t!("Members before"), Join::MEMBERS, members) }
            { field("busy", t!("One is busy for (s)"), Join::BUSY_SECONDS, busy_seconds) }
            <Button look={Look::Primary}>{ t!("Run all three") }</Button>
        </form>
    }
}

fn read_join(form: &HtmlFormElement) -> Option<Join> {
    let fields = FormData::new_with_form(form).ok()?;
    // A browser takes "6.0" and "1e1" for whole numbers too.
    let number = |name| Some(fields.get(name).as_string()?.parse::<f64>().ok()? as u32);
    Some(Join {
        partitions: number("partitions")?,
        members: number("members")?,
        busy_seconds: number("busy")?,
    })
}

#[derive(Properties, PartialEq)]
struct ProtocolCardProps {
    rebalance: Rebalance,
    /// The pause that fills a bar, which is the same for all protocols.
    longest: u64,
}

#[component]
fn ProtocolCard(ProtocolCardProps { rebalance, longest }: &ProtocolCardProps) -> Html {
    let (store, name) = (use_store(), translate(rebalance.protocol.name));
    let (paused, all) = (rebalance.partitions_paused(), rebalance.pauses.len());
    html! {
        <section class="pauses-protocol" aria-label={name}>
            <div><h3>{ name }</h3><p class="note">{ translate(rebalance.protocol.detail) }</p></div>
            <p>
                <b>{ t!("{paused} of {all} pause") }</b>
                { t!(", {total} in all", total = length(rebalance.total_ms())) }
            </p>
            <ul>
                for pause in &rebalance.pauses {
                    <li key={pause.partition.clone()}>
                        <span>{ &pause.partition }</span>
                        <svg aria-hidden="true">
                            <rect width={format!("{}%", (100 * pause.ms).div_ceil(*longest))} height="100%" />
                        </svg>
                        <span>{ length(pause.ms) }</span>
                    </li>
                }
            </ul>
            <Button onclick={store.callback(AnalysisAction::WatchRebalance(rebalance.clone()))}>
                { t!("Watch {name}") }
            </Button>
        </section>
    }
}

fn length(ms: u64) -> String {
    match ms {
        0 => t!("none"),
        1..1000 => format::duration(ms),
        _ => format::seconds(ms),
    }
}
