//! What is wrong with a link, or with all of a process's links.

use highwater_analysis::view::{LinkFault, Process, Stage};

/// How records fare on their way between a client or follower and a broker, from best to worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum LinkState {
    Open,
    Slow,
    /// Its opener takes the broker for the leader, and the controller does not.
    Stale,
    /// One of its ends is down or frozen.
    Silent,
    Cut,
}

impl LinkState {
    pub fn of(stage: &Stage, opener: &Process, broker: &Process, is_stale: bool) -> LinkState {
        match stage.fault_between(&opener.name, &broker.name) {
            Some(fault) if fault.blocks(&opener.name) => LinkState::Cut,
            _ if opener.life.is_still() => LinkState::Silent,
            _ if is_stale => LinkState::Stale,
            _ if broker.life.is_still() => LinkState::Silent,
            Some(fault) if fault.delay_ms > 0 => LinkState::Slow,
            _ => LinkState::Open,
        }
    }

    /// The value of a wire's `data-state`.
    pub fn name(self) -> &'static str {
        match self {
            LinkState::Open => "open",
            LinkState::Slow => "slow",
            LinkState::Stale => "stale",
            LinkState::Silent => "silent",
            LinkState::Cut => "cut",
        }
    }
}

/// The links of one process that are cut or slowed.
#[derive(Clone, Default, PartialEq)]
pub struct Links {
    pub cut: Option<Peers>,
    /// Those that it cannot connect to, though they can connect to it.
    pub blocked: Option<Peers>,
    /// With the longest of their delays.
    pub slow: Option<(Peers, u64)>,
}

#[derive(Clone, PartialEq)]
pub enum Peers {
    One(Process),
    Many(usize),
}

impl Links {
    pub fn of(stage: &Stage, process: &Process) -> Links {
        Links::among(&stage.faults, stage, process)
    }

    /// Of only these faults.
    pub fn among<'a>(
        faults: impl IntoIterator<Item = &'a LinkFault>,
        stage: &Stage,
        process: &Process,
    ) -> Links {
        let name = &process.name;
        let own = faults.into_iter().filter(|link| link.a == *name || link.b == *name);
        let (cut, slow): (Vec<_>, Vec<_>) = own.partition(|link| link.cut);
        let (cut, mut blocked): (Vec<_>, Vec<_>) =
            cut.into_iter().partition(|it| it.only_from.is_none());
        blocked.retain(|link| link.blocks(name));
        let peers = |links: &[&LinkFault]| match links {
            [] => None,
            [link] => {
                let peer = if link.a == *name { &link.b } else { &link.a };
                stage.processes().into_iter().rfind(|it| it.name == *peer).cloned().map(Peers::One)
            }
            _ => Some(Peers::Many(links.len())),
        };
        let longest = slow.iter().map(|link| link.delay_ms).max();
        Links { cut: peers(&cut), blocked: peers(&blocked), slow: peers(&slow).zip(longest) }
    }
}
