//! A schedule's cluster, topics and clients. Every replica is placed, so that all can be compared.

use super::Dice;

pub const PRODUCER: &str = "shop";

/// The members of the group `app`, of which a scene has the first one or both.
const MEMBERS: [&str; 2] = ["one", "two"];

const PLACEMENTS: [&str; 3] = ["1:2:3", "2:3:1", "3:1:2"];

/// Members' sessions are 12 s instead of 45 s, so that a long wait outlasts them.
const SESSION_MS: u32 = 12_000;

#[derive(Clone, Copy, PartialEq)]
pub enum Quorum {
    OneController,
    ThreeControllers,
    Combined,
}

#[derive(Clone, Copy, PartialEq)]
enum Workload {
    AssignedConsumer,
    EagerGroup,
    CooperativeGroup,
    ConsumerGroup,
    ShareGroup,
    Transactions,
    Processor,
}

pub struct Scene {
    pub quorum: Quorum,
    pub partitions: usize,
    workload: Workload,
    members: usize,
}

impl Scene {
    pub fn roll(dice: &mut Dice) -> Self {
        use {Quorum::*, Workload::*};
        let quorum = dice.pick(&[OneController, OneController, ThreeControllers, Combined]);
        let workload = dice.pick(&[
            AssignedConsumer,
            EagerGroup,
            CooperativeGroup,
            ConsumerGroup,
            ShareGroup,
            Transactions,
            Processor,
        ]);
        // The order in which a processor sends several partitions on is a race at every poll.
        let most = if workload == Processor { 1 } else { 3 };
        let partitions = dice.pick(&[1, 2, 2, 3]).min(most);
        let members = match workload {
            AssignedConsumer | Transactions | Processor => 1,
            _ if partitions == 2 => 2,
            _ => 1,
        };
        Self { quorum, partitions, workload, members }
    }

    pub fn clients(&self) -> impl Iterator<Item = &'static str> {
        MEMBERS.into_iter().take(self.members).chain([PRODUCER])
    }

    pub fn set_up(&self, dice: &mut Dice) -> Vec<String> {
        let mut lines = vec![self.cluster()];
        for (topic, _) in self.internal_topics() {
            let min_isr = if *topic == "__consumer_offsets" { 1 } else { 2 };
            let placement = dice.pick(&PLACEMENTS);
            let policy = if *topic == "__share_group_state" { "delete" } else { "compact" };
            lines.push(format!(
                "topic {topic} assignment={placement} cleanup.policy={policy} \
                 min.insync.replicas={min_isr}"
            ));
        }
        let mut topic = |name: &str, partitions: usize| {
            let placements = PLACEMENTS.into_iter().cycle().skip(dice.below(3)).take(partitions);
            let (assignment, min_isr) = (Vec::from_iter(placements).join(","), 1 + dice.below(2));
            format!("topic {name} assignment={assignment} min.insync.replicas={min_isr}")
        };
        lines.push(topic("orders", self.partitions));
        if self.workload == Workload::Processor {
            lines.push(topic("invoices", 1));
        }
        let producer = match self.workload {
            Workload::Transactions => "transactional.id=shop",
            _ => dice.pick(&["acks=all", "acks=all", "acks=1"]),
        };
        lines.push(format!("producer {PRODUCER} topic=orders {producer}"));
        let reader = self.reader(dice);
        lines.extend(MEMBERS[..self.members].iter().map(|name| reader.replace("NAME", name)));
        lines.push("wait 11s".into());
        lines.extend(self.sends(dice));
        lines.push("wait 2s".into());
        lines
    }

    /// Each internal topic that the workload needs, and the config that sets its partition count.
    fn internal_topics(&self) -> &'static [(&'static str, &'static str)] {
        const OFFSETS: (&str, &str) = ("__consumer_offsets", "offsets.topic");
        const TRANSACTIONS: (&str, &str) = ("__transaction_state", "transaction.state.log");
        const SHARES: (&str, &str) = ("__share_group_state", "share.coordinator.state.topic");
        match self.workload {
            Workload::AssignedConsumer => &[],
            Workload::Transactions => &[TRANSACTIONS],
            Workload::Processor => &[OFFSETS, TRANSACTIONS],
            Workload::ShareGroup => &[OFFSETS, SHARES],
            _ => &[OFFSETS],
        }
    }

    fn cluster(&self) -> String {
        let mut line = String::from(match self.quorum {
            Quorum::OneController => "cluster brokers=3 controllers=1",
            Quorum::ThreeControllers => "cluster brokers=3 controllers=3",
            Quorum::Combined => "cluster brokers=3 controllers=3 combined",
        });
        for (_, prefix) in self.internal_topics() {
            line += &format!(" {prefix}.num.partitions=1");
        }
        let group = match self.workload {
            Workload::ConsumerGroup => "group.consumer",
            Workload::ShareGroup => "group.share",
            _ => return line,
        };
        format!(
            "{line} {group}.min.session.timeout.ms={SESSION_MS} \
             {group}.session.timeout.ms={SESSION_MS} \
             {group}.min.heartbeat.interval.ms=1000 {group}.heartbeat.interval.ms=1000"
        )
    }

    /// The line that starts a reader, with NAME for its name.
    fn reader(&self, dice: &mut Dice) -> String {
        let from_start = "auto.offset.reset=earliest";
        let member = format!("group.id=app client.id=NAME {from_start}");
        let classic =
            format!("{member} session.timeout.ms={SESSION_MS} heartbeat.interval.ms=1000");
        let consumer =
            format!("consumer NAME topics=orders commit={}", dice.pick(&["auto", "after"]));
        let partitions = Vec::from_iter((0..self.partitions).map(|it| format!("orders-{it}")));
        let assigned = format!("consumer NAME assign={} {from_start}", partitions.join(","));
        match self.workload {
            Workload::AssignedConsumer => assigned,
            Workload::Transactions => format!("{assigned} isolation.level=read_committed"),
            Workload::EagerGroup => format!("{consumer} {classic}"),
            Workload::CooperativeGroup => format!(
                "{consumer} {classic} \
                 partition.assignment.strategy=org.apache.kafka.clients.consumer.CooperativeStickyAssignor"
            ),
            Workload::ConsumerGroup => format!("{consumer} {member} group.protocol=consumer"),
            Workload::ShareGroup => "share-consumer NAME topics=orders group.id=app".into(),
            Workload::Processor => {
                format!("processor NAME from=orders to=invoices transactional.id=app {classic}")
            }
        }
    }

    /// As many records for each partition, so that it does not matter which member gets which.
    pub fn sends(&self, dice: &mut Dice) -> Vec<String> {
        let count = 1 + dice.below(3);
        let send = |partition| format!("send {PRODUCER} {count} partition={partition}");
        let mut lines = Vec::from_iter((0..self.partitions).map(send));
        if self.workload == Workload::Transactions {
            lines.insert(0, format!("begin {PRODUCER}"));
            let end = dice.pick(&["commit", "commit", "abort"]);
            lines.extend(["wait 1s".into(), format!("{end} {PRODUCER}")]);
        }
        lines
    }
}
