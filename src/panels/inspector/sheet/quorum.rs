//! The controllers, together and one by one.

use highwater_analysis::view::{Controller, Fate, Quorum, RaftRole};
use highwater_engine::ids::NodeId;
use highwater_syntax::View;

use super::{Deed, Fact, Mention, Offer, Section, Settings, Sheet, pending, process};
use crate::format;
use crate::states::raft_role;
use crate::store::{Action, Selection, Store, Subject, Tone};
use crate::widgets::Look;

const DECISIONS_LISTED: usize = 6;

pub fn sheet(store: &Store) -> Sheet {
    let quorum = &store.stage().quorum;
    let (tone, active) = match quorum.active {
        Some(id) => (Tone::Good, t!("Controller {id} is active")),
        None => (Tone::Bad, t!("No controller is active")),
    };
    let kind = if quorum.dynamic { t!("dynamic quorum") } else { t!("static quorum") };
    let members = quorum.controllers.iter().map(|controller| member(store, controller));
    Sheet {
        name: t!("Controllers"),
        state: vec![active, kind],
        tone,
        why: Some(Subject::Quorum),
        pending: pending(store, |it| it.subject.is_empty() && it.setting != "elr"),
        sections: vec![
            Section::new(t!("Members")).facts(members),
            metadata_log(quorum),
            Section::new(t!("Eligible leader replicas")).settings(Settings::Elr),
        ],
    }
}

fn member(store: &Store, controller: &Controller) -> Fact {
    let process = &controller.process;
    let (tone, words) = match process::tone(process.life) {
        Tone::Good => raft_role(controller.role),
        tone => (tone, format::life(process.life)),
    };
    let offer = process::kill_or_start(store, process).map(|offer| match offer.look {
        Look::Primary => offer.look(Look::Plain),
        _ => offer,
    });
    Fact { offer, ..Fact::new(Mention::process(process), words).tone(tone) }
}

/// In the Quorum view, the latest decisions under Kafka's names. Elsewhere, the way to that view.
fn metadata_log(quorum: &Quorum) -> Section {
    let committed = Fact::new(t!("Replicated up to offset"), quorum.committed.to_string());
    let section = Section::new(t!("Metadata log"));
    let Some(consensus) = &quorum.consensus else {
        let open = Deed::Dispatch(Action::SetView(View::Quorum));
        return section.facts([committed]).offers([Offer::new(t!("Show the Raft log"), open)]);
    };
    let spans = consensus.log.spans.iter().rev().filter(|span| span.fate == Fate::Committed);
    let decisions = spans.filter_map(|span| span.decision.as_ref()).map(|it| {
        let kind = it.record.split(' ').next().unwrap_or_default();
        Fact::new(format!("{} {}", it.subject, it.change), kind.to_string())
    });
    section.facts([committed].into_iter().chain(decisions.take(DECISIONS_LISTED)))
}

pub fn controller_sheet(store: &Store, name: &str) -> Option<Sheet> {
    let quorum = &store.stage().quorum;
    let controller = quorum.controllers.iter().find(|it| it.process.name == name)?;
    let process = &controller.process;
    let mut facts = Vec::new();
    if !process.life.is_down() {
        let (tone, words) = raft_role(controller.role);
        facts.push(Fact::new(t!("Role"), words).tone(tone));
        facts.push(Fact::new(t!("Quorum epoch"), controller.epoch.to_string()));
    }
    facts.push(Fact::new(t!("Name in scripts"), process.name.clone()));
    facts.push(Fact::new(t!("One of"), Mention::new(t!("Controllers"), Selection::Quorum)));
    let is_observer = controller.role == RaftRole::Observer;
    let sections = vec![
        Section::new(t!("Quorum")).facts(facts).offers([membership(process.id?, is_observer)]),
        process::node_configs(store, process),
    ];
    let state = Vec::from_iter(is_observer.then(|| t!("not a voter")));
    Some(process::sheet(store, process, state, sections))
}

fn membership(id: NodeId, is_observer: bool) -> Offer {
    let line = |verb| format!("kafka-metadata-quorum.sh {verb} --controller-id {id} &");
    match is_observer {
        true => Offer::line(t!("Add to the quorum"), line("add-controller"))
            .detail(t!("Make this observer a voter")),
        false => Offer::line(t!("Remove from the quorum"), line("remove-controller"))
            .detail(t!("Needs a dynamic quorum")),
    }
}
