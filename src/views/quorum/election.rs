//! Who agrees: the tallies of the latest election, or between elections the leader's support.

use highwater_analysis::view::quorum::{Answer, Election, Outcome, Support, Tally};
use highwater_engine::ids::NodeId;
use yew::prelude::*;

use super::answer;
use super::tally::{Slot, TallyRow};
use crate::format;
use crate::hooks::use_language;
use crate::states::Tone;
use crate::views::parts::flag;

#[derive(Properties, PartialEq)]
pub struct TalliesProps {
    pub election: Election,
    pub shows_epochs: bool,
}

#[component]
pub fn Tallies(TalliesProps { election, shows_epochs }: &TalliesProps) -> Html {
    use_language();
    let tallies = &election.tallies;
    // Many rivals get a thin row each, and only the last has its reasons written out.
    let is_tight = tallies.len() > 2;
    let reasons_under = |index: usize| match is_tight && index + 1 < tallies.len() {
        true => Vec::new(),
        false => reasons(&tallies[index]),
    };
    html! {
        <div class="quorum-election" role="group" aria-label={t!("Election")} data-tight={flag(is_tight)}>
            <p data-split={flag(election.is_split)}>{ heading(election) }</p>
            for (index, tally) in tallies.iter().enumerate() {
                <TallyRow key={format!("{} {}", tally.candidate, tally.pre_vote)} title={title(tally)}
                    epoch={(*shows_epochs && !is_tight).then_some(tally.epoch)} is_pre_vote={tally.pre_vote}
                    outcome={outcome(tally)} slots={slots(tally)} majority={tally.majority}
                    names_majority={index == 0} reasons={reasons_under(index)} />
            }
        </div>
    }
}

fn heading(election: &Election) -> String {
    let is_pre_vote = election.tallies.iter().all(|it| it.pre_vote);
    match election.age_ms {
        _ if election.is_split => t!("Split vote: nobody has a majority"),
        _ if is_pre_vote => t!("Pre-vote: who would vote? No epoch changes."),
        None => t!("Election: each voter has one vote in an epoch"),
        Some(age) if age < 1000 => t!("Latest election, just now"),
        Some(age) => t!("Latest election, {0} ago", format::duration(age / 1000 * 1000)),
    }
}

fn title(tally: &Tally) -> String {
    let candidate = tally.candidate;
    if tally.pre_vote { t!("Pre-votes for {candidate}") } else { t!("Votes for {candidate}") }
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

fn slots(tally: &Tally) -> Vec<Slot> {
    let is_open = tally.outcome == Outcome::Open;
    let slot =
        |&(voter, answer)| Slot { voter, answer, words: answer::words(voter, answer, is_open) };
    tally.answers.iter().map(slot).collect()
}

/// What a tick does not say.
fn reasons(tally: &Tally) -> Vec<Slot> {
    let needs_words = |slot: &Slot| match slot.answer {
        Answer::Own | Answer::Granted => false,
        Answer::Uncounted => tally.outcome != Outcome::Won,
        _ => true,
    };
    slots(tally).into_iter().filter(needs_words).collect()
}

#[derive(Properties, PartialEq)]
pub struct BetweenProps {
    pub support: Support,
    pub majority: usize,
}

#[component]
pub fn Between(BetweenProps { support, majority }: &BetweenProps) -> Html {
    use_language();
    let (heading, title, present, absent) = match support.leader {
        Some(leader) => (
            t!("A leader decides nothing without a majority"),
            t!("With leader {leader}"),
            t!("with the leader"),
            t!("not fetching"),
        ),
        None => (
            t!("Only a majority can elect a leader"),
            t!("Voters running"),
            t!("running"),
            t!("not running"),
        ),
    };
    let outcome = match support.present.len() >= *majority {
        true if support.leader.is_none() => (Tone::Good, t!("enough to elect one")),
        true => (Tone::Good, t!("a majority")),
        false => (Tone::Bad, t!("no majority")),
    };
    let slots = |voters: &[NodeId], answer, words: String| -> Vec<Slot> {
        voters.iter().map(|&voter| Slot { voter, answer, words: words.clone() }).collect()
    };
    let present = slots(&support.present, Answer::Granted, present);
    let absent = slots(&support.absent, Answer::Silent, absent);
    html! {
        <div class="quorum-election" data-between="">
            <p>{ heading }</p>
            <TallyRow {title} {outcome} slots={[present, absent.clone()].concat()} majority={*majority}
                names_majority=true reasons={absent} />
        </div>
    }
}
