//! Which links are cut or slow, and which action to blame when a peer goes quiet.

use crate::actions::Action;
use crate::collections::Chunked;
use crate::ids::{Cause, HostId, NoteId, Text};
use crate::notes::{NoteKind, Notes};
use crate::time::Millis;

/// What a fault does to the packets on a link.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum LinkEffect {
    Cut,
    /// Added to each packet's travel time.
    Slow(Millis),
}

/// A fault on the connections that `opener` opens to `acceptor`. `None` stands for every host.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct LinkFault {
    pub opener: Option<HostId>,
    pub acceptor: Option<HostId>,
    pub effect: LinkEffect,
    pub(crate) note: NoteId,
}

impl LinkFault {
    /// Whether the fault applies to these connections. No fault parts a host from itself.
    pub(crate) fn covers(&self, opener: HostId, acceptor: HostId) -> bool {
        opener != acceptor
            && self.opener.is_none_or(|host| host == opener)
            && self.acceptor.is_none_or(|host| host == acceptor)
    }

    fn names(&self, host: HostId) -> bool {
        self.opener == Some(host) || self.acceptor == Some(host)
    }
}

/// A zone that is cut off. Each link across its border has a fault of its own, so that one link can
/// be healed without the others.
#[derive(Clone, Debug, Hash)]
struct Border {
    zone: Text,
    inside: Vec<HostId>,
    note: NoteId,
}

impl Border {
    /// The cuts between a host and whoever is on the other side.
    fn cuts(&self, host: HostId, everyone: &[HostId]) -> impl Iterator<Item = LinkFault> {
        let is_inside = self.inside.contains(&host);
        let across = everyone.iter().filter(move |other| self.inside.contains(other) != is_inside);
        across.flat_map(move |&other| [(host, other), (other, host)]).map(|(opener, acceptor)| {
            let (opener, acceptor) = (Some(opener), Some(acceptor));
            LinkFault { opener, acceptor, effect: LinkEffect::Cut, note: self.note }
        })
    }
}

/// The faults in force, and those that have ended, which a later note may still name as a cause.
#[derive(Clone, Debug, Default, Hash)]
pub(crate) struct Faults {
    pub links: Vec<LinkFault>,
    borders: Vec<Border>,
    /// Hosts that are stopped or paused, as faults on all their links. These are kept only for
    /// blame, and do not affect packets.
    outages: Vec<LinkFault>,
    /// Narrow links, slow disks and held requests, as slow links. These too are only for blame.
    strains: Vec<LinkFault>,
    /// The faults that have ended, each with the time of its end, oldest first.
    past: Chunked<(Millis, LinkFault)>,
}

impl Faults {
    /// Whether the link is cut, and its added delay.
    pub(crate) fn effect_on(&self, opener: HostId, acceptor: HostId) -> (bool, Millis) {
        let faults = self.links.iter().filter(|fault| fault.covers(opener, acceptor));
        faults.fold((false, 0), |(cut, delay), fault| match fault.effect {
            LinkEffect::Cut => (true, delay),
            LinkEffect::Slow(latest) => (cut, latest),
        })
    }

    pub(crate) fn isolate_zone(
        &mut self,
        zone: Text,
        inside: Vec<HostId>,
        everyone: &[HostId],
        note: NoteId,
    ) {
        let border = Border { zone, inside, note };
        self.links.extend(border.inside.iter().flat_map(|&host| border.cuts(host, everyone)));
        self.borders.push(border);
    }

    /// Puts a host inside or outside each zone that is cut off, and cuts its links across the
    /// border. Returns whether any zone is cut off.
    pub(crate) fn place(
        &mut self,
        now: Millis,
        host: HostId,
        zone: Option<&str>,
        everyone: &[HostId],
    ) -> bool {
        for border in &mut self.borders {
            let is_cut_off =
                |id| self.links.iter().any(|it| it.note == border.note && it.names(id));
            // A host whose links have all been healed is no longer behind the border.
            border.inside.retain(|&id| is_cut_off(id));
        }
        self.borders.retain(|border| !border.inside.is_empty());
        for border in &mut self.borders {
            let is_stale = |fault: &LinkFault| fault.note == border.note && fault.names(host);
            retire(&mut self.links, &mut self.past, now, is_stale);
            border.inside.retain(|&id| id != host);
            border.inside.extend((zone == Some(&border.zone)).then_some(host));
            self.links.extend(border.cuts(host, everyone));
        }
        !self.borders.is_empty()
    }

    pub(crate) fn heal(&mut self, now: Millis, healed: impl Fn(&LinkFault) -> bool) {
        retire(&mut self.links, &mut self.past, now, healed);
    }

    pub(crate) fn heal_host(&mut self, now: Millis, host: HostId) {
        self.heal(now, |fault| fault.names(host));
    }

    /// Heals one link. A fault on all of a host's links stays on its others.
    pub(crate) fn heal_link(&mut self, now: Millis, a: HostId, b: HostId, hosts: &[HostId]) {
        let on_link = |fault: &LinkFault| fault.covers(a, b) || fault.covers(b, a);
        for fault in std::mem::take(&mut self.links) {
            if !on_link(&fault) {
                self.links.push(fault);
                continue;
            }
            self.past.push((now, fault));
            if fault.opener.is_none() || fault.acceptor.is_none() {
                let others = hosts.iter().filter(|&&host| host != a && host != b);
                self.links.extend(others.map(|&host| LinkFault {
                    opener: fault.opener.or(Some(host)),
                    acceptor: fault.acceptor.or(Some(host)),
                    ..fault
                }));
            }
        }
    }

    pub(crate) fn begin_outage(&mut self, host: HostId, note: NoteId) {
        self.outages.push(LinkFault {
            opener: Some(host),
            acceptor: None,
            effect: LinkEffect::Cut,
            note,
        });
    }

    /// From now on, `note` may be blamed for delays between `host` and `peer`, or any host.
    pub(crate) fn begin_strain(&mut self, host: HostId, peer: Option<HostId>, note: NoteId) {
        let effect = LinkEffect::Slow(0);
        self.strains.push(LinkFault { opener: Some(host), acceptor: peer, effect, note });
    }

    pub(crate) fn end_strain(
        &mut self,
        now: Millis,
        host: HostId,
        peer: Option<HostId>,
        note: Cause,
    ) {
        let ends =
            |it: &LinkFault| (it.opener, it.acceptor, Some(it.note)) == (Some(host), peer, note);
        retire(&mut self.strains, &mut self.past, now, ends);
    }

    /// Ends the outage that a pause began. One from a stop that was asked for during the pause goes
    /// on.
    pub(crate) fn end_pause(&mut self, now: Millis, host: HostId, notes: &Notes) {
        let is_pause = |id| {
            notes
                .get(id)
                .is_some_and(|note| matches!(note.kind, NoteKind::Action(Action::Pause(_))))
        };
        retire(&mut self.outages, &mut self.past, now, |it| it.names(host) && is_pause(it.note));
    }

    pub(crate) fn end_outage(&mut self, now: Millis, host: HostId) {
        retire(&mut self.outages, &mut self.past, now, |outage| outage.names(host));
    }

    /// The latest action that has kept `a` from one of `others` at some time since `since`. A slow
    /// link is blamed only when nothing else is.
    pub(crate) fn blame(&self, a: HostId, others: &[HostId], since: Millis) -> Cause {
        let ranked = self
            .between(a, others, since)
            .map(|fault| (fault.effect == LinkEffect::Cut, fault.note));
        ranked.max().map(|(_, note)| note)
    }

    /// When the latest cut between two hosts ended, and the action that made it.
    pub(crate) fn last_cut(&self, a: HostId, b: HostId) -> Option<(Millis, Cause)> {
        let is_cut =
            |it: &LinkFault| it.effect == LinkEffect::Cut && (it.covers(a, b) || it.covers(b, a));
        self.past
            .iter()
            .rfind(|(_, fault)| is_cut(fault))
            .map(|(at, fault)| (*at, Some(fault.note)))
    }

    /// The earliest action that has kept `a` from one of `others` at some time since `since`.
    pub(crate) fn blame_first(&self, a: HostId, others: &[HostId], since: Millis) -> Cause {
        self.between(a, others, since).map(|fault| fault.note).min()
    }

    /// The faults between `a` and any of `others` that were in force at some time since `since`.
    fn between(
        &self,
        a: HostId,
        others: &[HostId],
        since: Millis,
    ) -> impl Iterator<Item = &LinkFault> {
        let ended =
            self.past.iter().rev().take_while(move |(at, _)| *at >= since).map(|(_, fault)| fault);
        let faults = self.links.iter().chain(&self.outages).chain(&self.strains).chain(ended);
        faults.filter(move |fault| others.iter().any(|&b| fault.covers(a, b) || fault.covers(b, a)))
    }
}

/// Moves the faults that `ended` picks from `active` to `past`.
fn retire(
    active: &mut Vec<LinkFault>,
    past: &mut Chunked<(Millis, LinkFault)>,
    now: Millis,
    ended: impl Fn(&LinkFault) -> bool,
) {
    active.extract_if(.., |fault| ended(fault)).for_each(|fault| past.push((now, fault)));
}
