//! The links that are cut or slowed, each once, whatever lines made them so.

use std::collections::BTreeMap;

use highwater_engine::ids::HostId;
use highwater_engine::inspect::LinkEffect;
use highwater_session::Session;

#[derive(Clone, Debug, PartialEq, Hash)]
pub struct LinkFault {
    pub a: String,
    pub b: String,
    pub cut: bool,
    /// For a one-way cut, the end whose connections it blocks.
    pub only_from: Option<String>,
    pub delay_ms: u64,
}

impl LinkFault {
    /// Whether the connections that this end opens are cut.
    pub fn blocks(&self, opener: &str) -> bool {
        self.cut && self.only_from.as_deref().is_none_or(|from| from == opener)
    }
}

/// The faults between two hosts, of which `a` has the lower id.
#[derive(Default)]
struct Effects {
    blocks_a: bool,
    blocks_b: bool,
    delay_ms: u64,
}

pub(super) fn link_faults(session: &Session) -> Vec<LinkFault> {
    let world = session.world();
    let faults = world.network().link_faults();
    if faults.is_empty() {
        return Vec::new();
    }
    let hosts = super::hosts(session).map(|host| host.id);
    let everyone: Vec<_> = hosts.filter(|&id| id != HostId::ADMIN).collect();
    let ends =
        |end: Option<HostId>| everyone.iter().filter(move |&&id| end.is_none_or(|it| it == id));
    let mut links: BTreeMap<_, Effects> = BTreeMap::new();
    for fault in faults {
        for &opener in ends(fault.opener) {
            for &acceptor in ends(fault.acceptor).filter(|&&id| id != opener) {
                let link = links.entry((opener.min(acceptor), opener.max(acceptor))).or_default();
                match fault.effect {
                    LinkEffect::Cut if opener < acceptor => link.blocks_a = true,
                    LinkEffect::Cut => link.blocks_b = true,
                    LinkEffect::Slow(delay) => link.delay_ms = delay,
                }
            }
        }
    }
    let describe = |((a, b), Effects { blocks_a, blocks_b, delay_ms })| {
        let [a, b] = [a, b].map(|id| world.host(id).name.to_string());
        let only_from = (blocks_a != blocks_b).then(|| if blocks_a { &a } else { &b }.clone());
        LinkFault { a, b, cut: blocks_a || blocks_b, only_from, delay_ms }
    };
    links.into_iter().map(describe).filter(|link| link.cut || link.delay_ms > 0).collect()
}
