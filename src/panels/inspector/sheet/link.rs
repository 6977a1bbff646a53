//! The network link between two processes, or all the links between a zone and something else.

use highwater_analysis::view::{LinkFault, Process, Stage};
use highwater_syntax::quote;

use super::{Fact, Mention, Offer, Section, Sheet};
use crate::format;
use crate::store::views::cluster::Party;
use crate::store::{Selection, Tone};
use crate::widgets::Look;

const DELAYS: [&str; 3] = ["500ms", "2s", "10s"];

/// `a` and `b` are as a script names them.
pub fn sheet(stage: &Stage, a: &str, b: &str) -> Option<Sheet> {
    let ends = [a, b].map(Party::of_target);
    let facts = [fact(stage, &ends[0])?, fact(stage, &ends[1])?];
    let faults = ends[0].faults_to(&ends[1], stage);
    let (tone, words) = state(faults.iter().copied().max_by_key(|it| (it.cut, it.delay_ms)));
    let [one, other] = ends.map(|it| it.in_sentence(stage));
    Some(Sheet {
        name: t!("Link between {0} and {1}", one, other),
        state: vec![words],
        tone,
        why: None,
        pending: Vec::new(),
        sections: vec![
            Section::new(t!("Break it")).offers(cuts(a, b, !faults.is_empty())),
            Section::new(t!("Slow it")).offers(DELAYS.map(|delay| slow(a, b, delay))),
            Section::new(t!("Its ends")).facts(facts),
        ],
    })
}

fn fact(stage: &Stage, end: &Party) -> Option<Fact> {
    let member = end.members(stage).pop()?;
    let mention = match end {
        Party::Process(_) => Mention::process(member),
        Party::Zone(zone) => Mention::new(t!("Zone {zone}"), Selection::Zone(zone.clone())),
    };
    Some(Fact::new(mention, end.target()))
}

/// A combined node counts as a broker.
pub fn end<'a>(stage: &'a Stage, name: &str) -> Option<&'a Process> {
    stage.processes().into_iter().rfind(|process| process.name == name)
}

pub fn state(fault: Option<&LinkFault>) -> (Tone, String) {
    match fault {
        None => (Tone::Good, t!("Healthy")),
        Some(LinkFault { only_from: Some(_), .. }) => (Tone::Bad, t!("cut one way")),
        Some(fault) if fault.cut => (Tone::Bad, t!("cut")),
        Some(fault) => (Tone::Warn, t!("slowed by {}", format::duration(fault.delay_ms))),
    }
}

fn cuts(a: &str, b: &str, has_fault: bool) -> [Offer; 4] {
    let one_way = |from, to| {
        Offer::line(t!("Cut {0} → {1}", from, to), format!("cut {} -> {}", quote(from), quote(to)))
            .detail(t!("Only connections that {0} opens", from))
    };
    let both = |verb| format!("{verb} {} {}", quote(a), quote(b));
    [
        Offer::line(t!("Cut"), both("cut"))
            .detail(t!("Silently, in both directions"))
            .look(Look::Danger),
        Offer::line(t!("Heal"), both("heal"))
            .detail(t!("Undo the cut or delay"))
            .available_if(has_fault),
        one_way(a, b),
        one_way(b, a),
    ]
}

fn slow(a: &str, b: &str, delay: &str) -> Offer {
    Offer::line(delay.into(), format!("slow {} {} {delay}", quote(a), quote(b)))
        .labelled(t!("Slow to {delay}"))
        .detail(t!("Each way"))
}
