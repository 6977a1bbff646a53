//! A slot for each voter, and the line that a majority reaches.

use highwater_analysis::view::quorum::Answer;
use highwater_engine::ids::{LeaderEpoch, NodeId};
use yew::prelude::*;

use super::answer;
use crate::format::id_list;
use crate::hooks::{use_language, use_style};
use crate::states::Tone;
use crate::store::Subject;
use crate::views::parts::access::askable;
use crate::views::parts::flag;

#[derive(Clone, PartialEq)]
pub struct Slot {
    pub voter: NodeId,
    pub answer: Answer,
    /// What follows the voter's name.
    pub words: String,
}

#[derive(Properties, PartialEq)]
pub struct TallyRowProps {
    pub title: String,
    #[prop_or_default]
    pub epoch: Option<LeaderEpoch>,
    #[prop_or_default]
    pub is_pre_vote: bool,
    pub outcome: (Tone, String),
    pub slots: Vec<Slot>,
    pub majority: usize,
    /// Rows share one line, and the first says what it is.
    pub names_majority: bool,
    /// What is said under the slots.
    pub reasons: Vec<Slot>,
}

#[component]
pub fn TallyRow(props: &TallyRowProps) -> Html {
    use_language();
    let (majority, size, (tone, outcome)) = (props.majority, props.slots.len(), &props.outcome);
    let row = use_style([("--voters", size.to_string()), ("--majority", majority.to_string())]);
    html! {
        <div ref={row} class="quorum-tally" role="group" aria-label={props.title.clone()}
            data-pre-vote={flag(props.is_pre_vote)} data-long={flag(size > 3)}>
            if props.names_majority {
                <span class="quorum-tally-majority"><span>{ t!("majority: {majority} of {size}") }</span></span>
            }
            <div class="quorum-tally-title">
                <b>{ &props.title }</b>
                if let Some(epoch) = props.epoch { <span class="view-note">{ t!("in epoch {0}", epoch) }</span> }
            </div>
            <div class="quorum-tally-slots">
                <ul>
                    for slot in &props.slots {
                        <li key={slot.voter.0} data-answer={answer::name(slot.answer)} title={slot.words.clone()}>
                            { answer::icon(slot.answer).draw() }{ slot.voter }
                            <span class="unseen">{ ": " }{ &slot.words }</span>
                        </li>
                    }
                </ul>
                <i />
            </div>
            <div class="quorum-tally-outcome" data-tone={tone.name()}>
                { askable(Subject::Quorum, html! { <b>{ outcome }</b> }) }
            </div>
            { reasons(&props.reasons) }
        </div>
    }
}

/// Each reason once, with all the voters of which it is true. A screen reader has them in the slots.
fn reasons(slots: &[Slot]) -> Html {
    let mut reasons: Vec<(&Slot, Vec<NodeId>)> = Vec::new();
    for slot in slots {
        match reasons.iter_mut().find(|(first, _)| first.words == slot.words) {
            Some((_, voters)) => voters.push(slot.voter),
            None => reasons.push((slot, vec![slot.voter])),
        }
    }
    reasons.iter_mut().for_each(|(_, voters)| voters.sort());
    html! {
        <div class="quorum-tally-reasons" aria-hidden="true">
            for (slot, voters) in reasons {
                <span data-answer={answer::name(slot.answer)}>
                    <b>{ id_list(&voters) }</b>{ " " }{ &slot.words }
                </span>
            }
        </div>
    }
}
