//! Why a thing is as it is: what it waits for, its chain of causes, and what would have prevented it.

mod causes;
mod journey;
mod remedies;

use super::requests::RequestCard;
use crate::format;
use crate::glossary::Explained;
use crate::hooks::use_selector;
use crate::store::analysis::Finding;
use crate::store::{Control, Question, Store};
pub use causes::Causes;
use causes::Waits;
use journey::JourneySection;
use remedies::Remedies;
use yew::prelude::*;

#[derive(Properties, PartialEq)]
pub struct WhyProps {
    pub question: Question,
}

#[component]
pub fn Why(WhyProps { question }: &WhyProps) -> Html {
    let answer = use_selector(Store::answer);
    let comparison = use_selector(|store| store.comparison_summary().map(|it| it.setting));
    let (now, has_menus) =
        use_selector(|store| (store.session().now(), store.options.has_control(Control::Menus)));
    // The search for a remedy runs the script again, which would lack a served run's applications.
    let can_rerun = !use_selector(Store::is_attached);
    let Some(answer) = answer else { return Html::default() };
    let of_compared_run = question.is_of_compared_run;
    let can_act = has_menus && !of_compared_run && answer.as_of == now;
    let has_steps = answer.findings.iter().any(|finding| !finding.explanation.steps.is_empty());
    html! {
        <div class="why">
            if let Some(setting) = comparison {
                <p class="why-run">{ if of_compared_run { t!("With {0}", setting) } else { t!("Your run") } }</p>
            }
            for (index, finding) in answer.findings.iter().enumerate() {
                <Explanation finding={finding.clone()} {of_compared_run}
                    offers_remedies={index == 0 && !of_compared_run && can_rerun} />
            }
            if answer.untold > 0 {
                <p class="note">{ t!("{more} earlier ones are in the events.", more = answer.untold) }</p>
            }
            if !answer.requests.is_empty() {
                <h2>{ t!("Requests in flight") }</h2>
                <ul>for request in &answer.requests { <RequestCard request={request.clone()} {can_act} /> }</ul>
            } else if answer.findings.is_empty() {
                <p>{ t!("There is nothing to explain here at this moment.") }</p>
            } else if has_steps {
                <p class="note">
                    { t!("As of {time}. Pick a step to go to its moment.", time = format::clock(answer.as_of)) }
                </p>
            }
        </div>
    }
}

#[derive(Properties, PartialEq)]
struct ExplanationProps {
    finding: Finding,
    of_compared_run: bool,
    offers_remedies: bool,
}

#[component]
fn Explanation(props: &ExplanationProps) -> Html {
    let ExplanationProps { finding, of_compared_run, offers_remedies } = props;
    let explanation = &finding.explanation;
    html! {
        <section class="why-finding">
            <h2>{ &explanation.title }</h2>
            for remark in &explanation.remarks { <p class="why-remark"><Explained text={remark.clone()} /></p> }
            if !explanation.waits.is_empty() { <Waits waits={explanation.waits.clone()} /> }
            if explanation.waits.is_empty() && explanation.steps.is_empty() {
                <p>{ t!("Nothing has gone wrong with it, and it waits for nothing.") }</p>
            }
            <Causes steps={explanation.steps.clone()} ends_in_harm={finding.harm.is_some()} />
            if let Some(harm) = finding.preventable_harm().filter(|_| *offers_remedies) {
                <Remedies {harm} replay_from={finding.replay_from()} />
            }
            if let Some(record) = finding.record {
                <JourneySection {record} of_compared_run={*of_compared_run} starts_open={finding.harm.is_none()} />
            }
        </section>
    }
}
