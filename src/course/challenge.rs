//! A challenge's brief, its goals as they stand, and the verdict.

use super::bar::onward_link;
use crate::glossary::Explained;
use crate::hooks::{use_selector, use_store};
use crate::store::course::{Activity, Breach, CourseAction, DRILLS};
use crate::store::{Store, Tone};
use crate::widgets::{Button, Icon, Menu};
use yew::prelude::*;

const CIRCLE: Icon = Icon("M8 3a5 5 0 1 0 0 10A5 5 0 0 0 8 3");

/// An attempt, in the playground's language.
#[derive(Clone, PartialEq)]
struct Scorecard {
    brief: String,
    rules: String,
    hint: String,
    /// Each goal, and whether it is met.
    goals: Vec<(String, bool)>,
    breach: Option<String>,
    is_won: bool,
    next: Option<String>,
}

#[component]
pub fn ChallengeBar() -> Html {
    let store = use_store();
    let card = use_selector(scorecard);
    let Some(card) = card else { return Html::default() };
    let (tone, verdict) = match card.breach {
        Some(breach) => (Tone::Warn, Some(breach)),
        None if card.is_won => (Tone::Good, Some(t!("Solved! The auditor confirms every goal."))),
        None => (Tone::Info, None),
    };
    html! {
        <div class="course-panel" data-tone={tone.name()}>
            <p class="course-brief"><Explained text={card.brief} focusable=true /></p>
            <ul class="course-goals">
                for (text, is_met) in card.goals {
                    <li data-met={is_met.then_some("")}>
                        <span role="img" aria-label={if is_met { t!("Met") } else { t!("Not met") }}>
                            { if is_met { Icon::DONE.draw() } else { CIRCLE.draw() } }
                        </span>
                        { text }
                    </li>
                }
            </ul>
            <div class="course-words">
                if !card.is_won { <p class="course-rules">{ card.rules }</p> }
                <p class="course-verdict" role="status">{ verdict }</p>
            </div>
            <div class="course-ways">
                <Menu label={t!("Hint")}><p class="course-hint">{ card.hint }</p></Menu>
                <Button onclick={store.callback(CourseAction::StartOver)}>{ t!("Start over") }</Button>
                if let Some(next) = card.next.filter(|_| card.is_won) {
                    if next.starts_with(DRILLS) {
                        { onward_link(&next, t!("On to the drills")) }
                    } else {
                        { onward_link(&next, t!("Next challenge")) }
                    }
                }
            </div>
        </div>
    }
}

fn scorecard(store: &Store) -> Option<Scorecard> {
    let visit = store.course.visit.as_ref()?;
    let Activity::Attempt(verdict) = &visit.activity else { return None };
    let (challenge, word) = (visit.unit.challenge()?, |text: &String| store.talk.word(text));
    let goals = challenge.goals.iter().map(|goal| word(&goal.text));
    Some(Scorecard {
        brief: word(&visit.brief),
        rules: word(&challenge.rules),
        hint: word(&visit.advice),
        goals: goals.zip(verdict.met.iter().copied()).collect(),
        breach: verdict.breach.as_ref().map(|breach| match breach {
            Breach::Rewritten => {
                t!("The challenge's own script has been changed. Undo that, or start over.")
            }
            Breach::Foul(foul) => t!("“{foul}” is against the rules. Undo it, or start over."),
            Breach::Forfeit(forfeit) => word(forfeit),
        }),
        is_won: verdict.is_won(),
        next: visit.unit.next.clone(),
    })
}
