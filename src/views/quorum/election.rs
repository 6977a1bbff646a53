//! The tallies of the latest election, against the majority.

use super::answer;
use crate::format::{self, id_list};
use crate::hooks::{use_language, use_style};
use crate::states::Tone;
use crate::store::Subject;
use crate::views::parts::access::askable;
use crate::views::parts::flag;
use highwater_script::view::quorum::{Answer, Election, Outcome, Tally};
use yew::prelude::*;

#[derive(Properties, PartialEq)]
pub struct TalliesProps {
    pub election: Election,
    pub shows_epochs: bool,
}

#[component]
pub fn Tallies(TalliesProps { election, shows_epochs }: &TalliesProps) -> Html {
    use_language();
    let title = match election.age_ms {
        _ if election.is_split => t!("Split vote: nobody has a majority"),
        None => t!("Election under way"),
        Some(age) if age < 1000 => t!("Latest election, just now"),
        Some(age) => t!("Latest election, {0} ago", format::duration(age / 1000 * 1000)),
    };
    html! {
        <div class="quorum-election" role="group" aria-label={t!("Election")}>
            if !election.tallies.is_empty() { <p data-split={flag(election.is_split)}>{ title }</p> }
            for (index, tally) in election.tallies.iter().enumerate() {
                // Its age would draw it again on every frame.
                <TallyRow key={format!("{} {}", tally.candidate, tally.pre_vote)}
                    tally={Tally { age_ms: None, ..tally.clone() }} shows_epoch={*shows_epochs}
                    names_majority={index == 0} />
            }
        </div>
    }
}

#[derive(Properties, PartialEq)]
struct TallyRowProps {
    tally: Tally,
    shows_epoch: bool,
    names_majority: bool,
}

#[component]
fn TallyRow(TallyRowProps { tally, shows_epoch, names_majority }: &TallyRowProps) -> Html {
    use_language();
    let (candidate, majority, size) = (tally.candidate, tally.majority, tally.answers.len());
    let row = use_style([("--voters", size.to_string()), ("--majority", majority.to_string())]);
    let title = match tally.pre_vote {
        true => t!("Pre-votes for {candidate}"),
        false => t!("Votes for {candidate}"),
    };
    let (tone, outcome) = outcome(tally);
    let is_open = tally.outcome == Outcome::Open;
    html! {
        <div ref={row} class="quorum-tally" role="group" aria-label={title.clone()}
            data-pre-vote={flag(tally.pre_vote)} data-crowded={flag(size > 5)}>
            if *names_majority {
                <span class="quorum-tally-majority"><span>{ t!("majority: {majority} of {size}") }</span></span>
            }
            <div class="quorum-tally-title">
                <b>{ title }</b>
                if *shows_epoch { <span class="view-note">{ t!("in epoch {0}", tally.epoch) }</span> }
            </div>
            <div class="quorum-tally-slots">
                <ul>
                    for &(voter, answer) in &tally.answers {
                        <li key={voter} data-answer={answer::name(answer)}>
                            { answer::icon(answer).draw() }{ voter }
                            <span class="unseen">{ ": " }{ answer::words(voter, answer, is_open) }</span>
                        </li>
                    }
                </ul>
                <i />
            </div>
            <div class="quorum-tally-outcome" data-tone={tone.name()}>
                { askable(Subject::Quorum, html! { <b>{ outcome }</b> }) }
            </div>
            <div class="quorum-tally-reasons" aria-hidden="true">
                for (answer, words, voters) in reasons(tally) {
                    <span data-answer={answer::name(answer)}><b>{ id_list(&voters) }</b>{ " " }{ words }</span>
                }
            </div>
        </div>
    }
}

fn outcome(tally: &Tally) -> (Tone, String) {
    match tally.outcome {
        Outcome::Open => (Tone::Warn, t!("needs {0} more", tally.majority - tally.votes())),
        Outcome::Won if tally.pre_vote => (Tone::Info, t!("may stand")),
        Outcome::Won => (Tone::Good, t!("elected")),
        Outcome::Lost => (Tone::Bad, t!("no majority")),
        Outcome::TimedOut => (Tone::Bad, t!("timed out")),
        Outcome::Abandoned => (Tone::Plain, t!("gave up")),
    }
}

/// What a tick does not say, once for all the voters of which it is true.
fn reasons(tally: &Tally) -> Vec<(Answer, String, Vec<i32>)> {
    let mut reasons: Vec<(Answer, String, Vec<i32>)> = Vec::new();
    let unsaid =
        tally.answers.iter().filter(|(_, it)| !matches!(it, Answer::Own | Answer::Granted));
    for &(voter, answer) in unsaid {
        let words = answer::words(voter, answer, tally.outcome == Outcome::Open);
        match reasons.iter_mut().find(|(_, same, _)| *same == words) {
            Some((_, _, voters)) => voters.push(voter),
            None => reasons.push((answer, words, vec![voter])),
        }
    }
    reasons
}
