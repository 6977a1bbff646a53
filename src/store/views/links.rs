//! What is wrong with a link, or with all of a process's links.

use highwater_analysis::view::{Kind, LinkFault, Process, Stage};
use highwater_engine::inspect::LinkLoad;

/// One that has less than a hundredth of a saturated link's load is next to idle.
const SMALLEST_PART: u64 = 100;

/// How records fare on their way between a client or follower and a broker, from best to worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum LinkState {
    Open,
    /// The sender's link or the receiver's carries all that it can.
    Saturated,
    Slow,
    /// A request is held, or TCP has yet to try again after a cut.
    Held,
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
            _ if is_held(stage, opener, broker) => LinkState::Held,
            Some(fault) if fault.delay_ms > 0 => LinkState::Slow,
            _ if is_saturated(stage, opener, broker) => LinkState::Saturated,
            _ => LinkState::Open,
        }
    }

    /// The value of a wire's `data-state`.
    pub fn name(self) -> &'static str {
        match self {
            LinkState::Open => "open",
            LinkState::Saturated => "saturated",
            LinkState::Slow => "slow",
            LinkState::Held => "held",
            LinkState::Stale => "stale",
            LinkState::Silent => "silent",
            LinkState::Cut => "cut",
        }
    }
}

fn is_held(stage: &Stage, opener: &Process, broker: &Process) -> bool {
    opener.strain.holds.iter().any(|hold| hold.to == broker.name && hold.stops_records())
        || stage.resends.iter().any(|it| it.opener == opener.name && it.acceptor == broker.name)
}

/// In the direction that the records take, and only if both ends carry a part of that load.
fn is_saturated(stage: &Stage, opener: &Process, broker: &Process) -> bool {
    let ends = if opener.kind == Kind::Producer { [opener, broker] } else { [broker, opener] };
    let [Some(&from), Some(&to)] = ends.map(|it| stage.loads.get(&it.name)) else { return false };
    let (from, to) = (LinkLoad { received: 0, ..from }, LinkLoad { sent: 0, ..to });
    let is_part = from.sent.min(to.received) * SMALLEST_PART >= from.sent.max(to.received);
    (from.is_saturated() || to.is_saturated()) && is_part
}

/// The links of one process that are cut or slowed, or have yet to get over a cut.
#[derive(Clone, Default, PartialEq)]
pub struct Links {
    pub cut: Option<Peers>,
    /// Those that it cannot connect to, though they can connect to it.
    pub blocked: Option<Peers>,
    /// With the longest of their delays.
    pub slow: Option<(Peers, u64)>,
    /// With the time until TCP has tried them all again.
    pub resending: Option<(Peers, u64)>,
}

#[derive(Clone, PartialEq)]
pub enum Peers {
    One(Box<Process>),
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
        let peers = |links: &[&LinkFault]| {
            Peers::named(stage, links.iter().map(|it| if it.a == *name { &it.b } else { &it.a }))
        };
        let longest = slow.iter().map(|link| link.delay_ms).max();
        let resends = || stage.resends.iter().filter(|resend| resend.opener == *name);
        Links {
            cut: peers(&cut),
            blocked: peers(&blocked),
            slow: peers(&slow).zip(longest),
            resending: Peers::named(stage, resends().map(|it| &it.acceptor))
                .zip(resends().map(|it| it.left_ms).max()),
        }
    }
}

impl Peers {
    fn named<'a>(stage: &Stage, mut names: impl Iterator<Item = &'a String>) -> Option<Peers> {
        match (names.next()?, names.count()) {
            (name, 0) => {
                let peer = stage.processes().into_iter().rfind(|it| it.name == *name)?;
                Some(Peers::One(Box::new(peer.clone())))
            }
            (_, others) => Some(Peers::Many(others + 1)),
        }
    }
}
