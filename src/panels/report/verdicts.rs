//! Each promise's verdict, with the assumptions that it rests on.

use highwater_analysis::check::{Grade, Premise, Standing, Verdict};
use yew::prelude::*;

use super::table::{grade_icon, grade_name};
use crate::widgets::{Button, Look};

pub fn draw_verdicts(verdicts: &[Verdict], open_case: &Callback<usize>) -> Html {
    html! {
        <ul class="report-verdicts">
            for verdict in verdicts { { draw_verdict(verdict, open_case) } }
        </ul>
    }
}

fn draw_verdict(verdict: &Verdict, open_case: &Callback<usize>) -> Html {
    let grade = match verdict.standing {
        Standing::Holds => Grade::Fine,
        Standing::RestsOnGuess | Standing::Untried => Grade::Interrupted,
        Standing::Fails => Grade::Broken,
    };
    // What a granted promise rests on stays in view. Otherwise only what withholds it does.
    let (shown, folded): (Vec<_>, Vec<_>) =
        verdict.premises.iter().partition(|premise| match verdict.standing {
            Standing::Holds => true,
            Standing::RestsOnGuess => premise.is_in_doubt(),
            Standing::Fails | Standing::Untried => false,
        });
    html! {
        <li data-grade={grade_name(grade)}>
            <p>{ grade_icon(grade) }{ verdict.sentence() }</p>
            if !shown.is_empty() {
                <ul>for premise in shown { { draw_premise(premise, open_case) } }</ul>
            }
            if let Some(remark) = verdict.remark() { <p class="report-remark">{ remark }</p> }
            if !folded.is_empty() {
                <details class="report-remark">
                    <summary>{ t!("What it also assumes") }</summary>
                    <ul>for premise in folded { { draw_premise(premise, open_case) } }</ul>
                </details>
            }
        </li>
    }
}

fn draw_premise(premise: &Premise, open_case: &Callback<usize>) -> Html {
    let failure = premise.with_worse.and_then(|tally| tally.first_failure);
    html! {
        <li>
            { premise.sentence() }
            if let Some(outcome) = premise.outcome() { { " " }{ outcome } }
            if let Some(row) = failure {
                { " " }
                <Button look={Look::Link} onclick={open_case.reform(move |_| row)}>{ t!("Open such a run") }</Button>
            }
        </li>
    }
}
