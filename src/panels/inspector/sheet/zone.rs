//! A zone: a rack's brokers, with the controllers and clients that run beside them.

use highwater_analysis::view::{Life, Process};
use highwater_syntax::quote;

use super::{Fact, Mention, Offer, Section, Sheet, process};
use crate::format;
use crate::store::views::cluster::{Effect, Faults, Party};
use crate::store::{Control, Store, Tone};
use crate::widgets::Look;

pub fn sheet(store: &Store, zone: &str) -> Option<Sheet> {
    let (stage, party) = (store.stage(), Party::Zone(zone.into()));
    let members = Some(party.members(stage)).filter(|it| !it.is_empty())?;
    let (running, all) =
        (members.iter().filter(|it| it.life == Life::Running).count(), members.len());
    let is_cut_off = Faults::of(stage).around(&party).is_some_and(|it| it.effect == Effect::Cut);
    let member = |it: &&Process| {
        Fact::new(Mention::process(it), format::life(it.life)).tone(process::tone(it.life))
    };
    Some(Sheet {
        name: t!("Zone {zone}"),
        state: is_cut_off
            .then(|| t!("cut off"))
            .into_iter()
            .chain([t!("{running} of {all} running")])
            .collect(),
        tone: if is_cut_off || running < all { Tone::Bad } else { Tone::Good },
        why: None,
        pending: Vec::new(),
        sections: vec![
            Section::new(t!("Break it")).offers(faults(store, &party, &members)),
            Section::new(t!("What runs here")).listing(&members, member),
        ],
    })
}

fn faults(store: &Store, zone: &Party, members: &[&Process]) -> Vec<Offer> {
    let offer = |text, verb| Offer::line(text, format!("{verb} {}", quote(&zone.target())));
    let is_inside = |name: &String| members.iter().any(|it| it.name == *name);
    let has_faults = store.stage().faults.iter().any(|it| is_inside(&it.a) || is_inside(&it.b))
        || members.iter().any(|it| it.strain.is_narrowed());
    let down = members.iter().filter(|it| it.life.is_down()).count();
    let mut offers = vec![
        offer(t!("Isolate"), "isolate").detail(t!("Cut it off, and keep the links inside it")),
        offer(t!("Heal its links"), "heal")
            .detail(t!("Undo their cuts, delays and limits"))
            .available_if(has_faults),
        offer(t!("Cut the power"), "power-off")
            .detail(t!("Go silent, and lose what was not flushed"))
            .available_if(down < members.len()),
    ];
    if store.options.has_control(Control::Kill) {
        offers.extend([
            offer(t!("Kill all"), "kill").look(Look::Danger).available_if(down < members.len()),
            offer(t!("Start all"), "start").available_if(down > 0),
        ]);
    }
    offers
}
