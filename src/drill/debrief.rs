//! The verdict on a drill, what really happened, and what each move did.

use std::rc::Rc;

use highwater_analysis::why::{Debrief, MoveOutcome};
use highwater_session::drill::{Grade, Judgement, Waste};
use yew::prelude::*;

use super::shown;
use crate::course::onward_link;
use crate::format;
use crate::glossary::Explained;
use crate::hooks::{use_selector, use_store};
use crate::panels::why::Causes;
use crate::store::drill::DrillAction;
use crate::store::{Store, Tone};
use crate::widgets::{Button, Icon, Look};

/// A judged attempt, in the playground's language.
#[derive(Clone, PartialEq)]
struct Report {
    judgement: Rc<Judgement>,
    debrief: Debrief,
    /// What the auditor checked, and whether each is good.
    checks: Vec<(String, bool)>,
    cause: String,
    notes: Option<String>,
    repairs: Vec<String>,
    /// The name of the course's next drill.
    next: Option<String>,
}

#[component]
pub fn DebriefPanel() -> Html {
    let store = use_store();
    let report = use_selector(report);
    let Some(Report { judgement, debrief, checks, cause, notes, repairs, next }) = report else {
        return Html::default();
    };
    let (tone, look) = match judgement.grade {
        Grade::Won => (Tone::Good, Look::Plain),
        Grade::Untidy | Grade::Misdiagnosed => (Tone::Warn, Look::Primary),
        Grade::Unrepaired | Grade::Harmed | Grade::Foul => (Tone::Bad, Look::Primary),
    };
    let next = next.filter(|_| judgement.grade == Grade::Won);
    html! {
        <>
            <div class="drill-body">
                <div class="drill-verdict" data-tone={tone.name()}>
                    <h2>{ judgement.grade.to_string() }</h2>
                    <p class="note">
                        { t!("{count} {count|move|moves}, in {time}.", count = judgement.moves, time = format::clock_in_seconds(judgement.took)) }
                    </p>
                    <ul>{ for checks.into_iter().map(check) }</ul>
                </div>
                <section class="drill-part">
                    <h3>{ t!("The cause") }</h3>
                    <p><b>{ cause }</b></p>
                    if let Some(text) = notes { <p><Explained {text} /></p> }
                </section>
                <section class="drill-part">
                    <h3>{ t!("What your moves did") }</h3>
                    if debrief.moves.is_empty() { <p class="note">{ t!("You made no move.") }</p> }
                    <ol class="drill-outcomes">{ for debrief.moves.iter().map(outcome) }</ol>
                </section>
                if judgement.grade != Grade::Won && !repairs.is_empty() {
                    <section class="drill-part">
                        <h3>{ t!("A clean repair") }</h3>
                        <ol class="drill-made">for line in repairs { <li><code translate="no">{ line }</code></li> }</ol>
                    </section>
                }
                <section class="drill-part">
                    <h3>{ t!("From the fault to the call") }</h3>
                    <Causes steps={debrief.chain.clone()} ends_in_harm=false />
                </section>
            </div>
            <footer class="drill-foot">
                <Button title={t!("Play the run from just before the fault")}
                    onclick={store.callback(DrillAction::Replay)}>{ t!("Watch it") }</Button>
                <Button {look} title={t!("The same drill, with another cause")}
                    onclick={store.callback(DrillAction::TryAnother)}>{ t!("Try again") }</Button>
                if let Some(next) = next { { onward_link(&next, t!("Next drill")) } }
            </footer>
        </>
    }
}

fn check((text, is_good): (String, bool)) -> Html {
    let (icon, label) =
        if is_good { (Icon::DONE, t!("Met")) } else { (Icon::CROSS, t!("Not met")) };
    html! {
        <li data-met={is_good.then_some("")}>
            <span role="img" aria-label={label}>{ icon.draw() }</span>
            { text }
        </li>
    }
}

fn outcome(MoveOutcome { made, effects, goals_met }: &MoveOutcome) -> Html {
    let first_untraced = effects.iter().position(|effect| !effect.is_traced);
    let waste = made.waste.map(|waste| match waste {
        Waste::NoChange => t!("This changed nothing."),
        Waste::EndedAgain => t!("Needless: the process ended again by itself."),
        Waste::SoundDiskWiped => t!("Needless: the disk was sound, and all its data is gone."),
    });
    html! {
        <li>
            <code translate="no">{ &made.text }</code>
            if made.is_foul {
                <p data-tone="bad">{ t!("This is against the rules.") }</p>
            } else if let Some(waste) = waste {
                <p data-tone="warn">{ waste }</p>
            } else if effects.is_empty() && goals_met.is_empty() {
                <p>{ t!("No event followed from it.") }</p>
            }
            for (index, effect) in effects.iter().enumerate() {
                <p data-tone={effect.is_loss.then_some("bad")}>
                    <Explained text={if first_untraced == Some(index) { t!("Afterwards: {}", effect.text) } else { effect.text.clone() }} />
                </p>
            }
            for goal in goals_met { <p data-tone="good">{ t!("Goal met: {goal}") }</p> }
        </li>
    }
}

fn report(store: &Store) -> Option<Report> {
    let (drill, judgement, word) =
        (store.drill()?, store.judgement()?, |it: &str| shown(store, it));
    let fault = drill.fault(store.session().seed());
    let diagnosis = match &judgement.diagnosis {
        _ if judgement.is_diagnosed() => t!("You named the right cause"),
        Some(named) => t!("You named another cause: {}", word(named)),
        None => t!("You named no cause"),
    };
    let mut debrief = Debrief::clone(store.debrief()?);
    for goal in debrief.moves.iter_mut().flat_map(|outcome| &mut outcome.goals_met) {
        *goal = word(goal);
    }
    let mut checks = vec![(diagnosis, judgement.is_diagnosed())];
    checks.extend(judgement.goals.iter().map(|(goal, is_met)| (word(goal), *is_met)));
    checks.extend(judgement.forfeits.iter().map(|forfeit| (word(forfeit), false)));
    Some(Report {
        judgement: judgement.clone(),
        debrief,
        checks,
        cause: word(&fault.text),
        notes: fault.notes.as_deref().map(word),
        repairs: fault.repairs.clone(),
        next: store.course.visit.as_ref().and_then(|visit| visit.unit.next.clone()),
    })
}
