//! One more member joins the same group under each protocol: which partitions pause, and how long.

use std::ops::RangeInclusive;

use highwater_session::Session;
use highwater_wording::language::phrase;

const GROUP: &str = "billing";

#[derive(Debug, PartialEq)]
pub struct Protocol {
    pub name: &'static str,
    pub detail: &'static str,
    configs: &'static str,
}

static PROTOCOLS: [Protocol; 3] = [
    Protocol {
        name: phrase("Eager"),
        detail: phrase("Classic protocol, range assignor"),
        configs: "",
    },
    Protocol {
        name: phrase("Cooperative"),
        detail: phrase("Classic, cooperative-sticky"),
        configs: " partition.assignment.strategy=org.apache.kafka.clients.consumer.CooperativeStickyAssignor",
    },
    Protocol {
        name: "KIP-848",
        detail: "group.protocol=consumer",
        configs: " group.protocol=consumer",
    },
];

/// The group that the new member joins.
#[derive(Clone, Copy, PartialEq)]
pub struct Join {
    pub partitions: u32,
    pub members: u32,
    /// How long one member is busy with a slow record.
    pub busy_seconds: u32,
}

impl Default for Join {
    fn default() -> Join {
        Join { partitions: 6, members: 2, busy_seconds: 8 }
    }
}

impl Join {
    pub const PARTITIONS: RangeInclusive<u32> = 1..=24;
    pub const MEMBERS: RangeInclusive<u32> = 1..=12;
    pub const BUSY_SECONDS: RangeInclusive<u32> = 0..=60;

    fn is_in_range(self) -> bool {
        Join::PARTITIONS.contains(&self.partitions)
            && Join::MEMBERS.contains(&self.members)
            && Join::BUSY_SECONDS.contains(&self.busy_seconds)
    }

    fn script_before(self, protocol: &Protocol) -> String {
        let partitions = self.partitions;
        let group: String = (1..=self.members).map(|number| protocol.member(number)).collect();
        format!(
            "cluster latency=10ms\n\
             topic orders partitions={partitions}\n\
             producer shop topic=orders rate=4/s keys=a,b,c,d,e,f,g,h,i,j,k,l\n\
             {group}wait 30s\n"
        )
    }

    fn script_of_join(self, protocol: &Protocol) -> String {
        // The stage opens on the first partitions, which are then not the busy member's.
        let (busy, last) = (self.busy_seconds, self.partitions - 1);
        let (newcomer, settled) = (protocol.member(self.members + 1), busy + 30);
        format!(
            "send shop value=work:{busy}s partition={last}\nwait 500ms\n{newcomer}wait {settled}s\n"
        )
    }
}

impl Protocol {
    fn member(&self, number: u32) -> String {
        format!("consumer bill{number} topics=orders group.id={GROUP}{}\n", self.configs)
    }
}

/// How long a partition had no owner.
#[derive(Clone, Debug, PartialEq)]
pub struct Pause {
    pub partition: String,
    pub ms: u64,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Rebalance {
    pub protocol: &'static Protocol,
    pub script: String,
    pub joined_at: u64,
    /// One for each partition, whether or not it paused.
    pub pauses: Vec<Pause>,
}

impl Rebalance {
    pub fn partitions_paused(&self) -> usize {
        self.pauses.iter().filter(|pause| pause.ms > 0).count()
    }

    pub fn total_ms(&self) -> u64 {
        self.pauses.iter().map(|pause| pause.ms).sum()
    }
}

/// Runs a join under one protocol after another.
pub struct Rebalances {
    join: Join,
    trial: Option<Trial>,
    done: Vec<Rebalance>,
}

struct Trial {
    session: Session,
    /// When the join began, and the pauses that the group had had by then.
    before_join: Option<(u64, Vec<Pause>)>,
}

impl Rebalances {
    /// None for a join that is out of range.
    pub fn new(join: Join) -> Option<Rebalances> {
        join.is_in_range().then_some(Rebalances { join, trial: None, done: Vec::new() })
    }

    /// One for each protocol, once all have been run.
    pub fn results(&self) -> Option<&[Rebalance]> {
        (self.done.len() == PROTOCOLS.len()).then_some(&self.done)
    }

    /// Returns whether all have been run.
    pub fn work(&mut self, steps: u32) -> bool {
        const VALID: &str = "a join that is in range has a valid script";
        let Some(protocol) = PROTOCOLS.get(self.done.len()) else { return true };
        let Trial { session, before_join } = self.trial.get_or_insert_with(|| Trial {
            session: Session::new(&self.join.script_before(protocol), None).expect(VALID),
            before_join: None,
        });
        if !session.run_script(steps) {
            return false;
        }
        let Some((joined_at, earlier)) = before_join.take() else {
            *before_join = Some((session.now(), pauses_since(session, &[])));
            session.insert(&self.join.script_of_join(protocol)).expect(VALID);
            return false;
        };
        let (script, pauses) = (session.script().into(), pauses_since(session, &earlier));
        self.done.push(Rebalance { protocol, script, joined_at, pauses });
        self.trial = None;
        false
    }
}

fn pauses_since(session: &Session, earlier: &[Pause]) -> Vec<Pause> {
    let Some(ledger) = session.world().auditor().group(GROUP) else { return Vec::new() };
    let pauses = ledger.partitions.iter().map(|(name, progress)| {
        let partition = format!("{}-{}", name.topic, name.partition);
        let before = earlier.iter().find(|pause| pause.partition == partition);
        Pause { ms: progress.stood_still - before.map_or(0, |pause| pause.ms), partition }
    });
    pauses.collect()
}
