//! The arrows between clients and the brokers that they write to or read from.

use highwater_analysis::view::{Broker, Consumer, Group, Producer, Stage};
use highwater_engine::ids::{NodeId, PartitionIndex};

use super::Cast;
use crate::store::views::LinkState;

#[derive(Clone, Debug, PartialEq)]
pub struct Arrow {
    /// The client's port, which is its name unless it is on the stage twice.
    pub client: String,
    pub broker: String,
    /// The first column that it stands for. It keeps this as it swings to another broker.
    pub column: usize,
    pub direction: Direction,
    pub state: LinkState,
    /// Grows as records pass. None where that cannot be told for this client alone.
    pub passed: Option<i64>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Direction {
    Write,
    Read,
}

impl Cast {
    /// At most one between a client and a broker.
    pub fn arrows(&self, stage: &Stage) -> Vec<Arrow> {
        let mut arrows: Vec<Arrow> = Vec::new();
        for column in 0..stage.columns.len() {
            let writes = self.producers.iter().filter_map(|it| self.write(stage, it, column));
            let reads = self.groups.iter().flat_map(|group| {
                group.consumers.iter().filter_map(move |it| self.read(stage, group, it, column))
            });
            for arrow in writes.chain(reads) {
                let is_same =
                    |it: &&mut Arrow| it.client == arrow.client && it.broker == arrow.broker;
                match arrows.iter_mut().find(is_same) {
                    Some(same) => same.passed = same.passed.zip(arrow.passed).map(|(a, b)| a + b),
                    None => arrows.push(arrow),
                }
            }
        }
        arrows
    }

    fn write(&self, stage: &Stage, producer: &Producer, column: usize) -> Option<Arrow> {
        let belief = producer.outboxes[column].as_ref()?.belief;
        let broker = self.broker(belief.map_or(stage.columns[column].leader, |it| it.leader)?)?;
        let writers = stage.producers.iter().filter(|it| it.outboxes[column].is_some());
        let replica = broker.replicas[column].as_ref().filter(|_| writers.count() == 1);
        Some(Arrow {
            client: producer.process.name.clone(),
            broker: broker.process.name.clone(),
            column,
            direction: Direction::Write,
            state: LinkState::of(stage, &producer.process, &broker.process, belief.is_some()),
            passed: replica.map(|replica| replica.log.end),
        })
    }

    fn read(
        &self,
        stage: &Stage,
        group: &Group,
        reader: &Consumer,
        column: usize,
    ) -> Option<Arrow> {
        let position = reader.positions[column];
        let shares = group.is_share
            && reader.owned.contains(&PartitionIndex::at(stage.columns[column].index));
        if position.is_none() && !shares && !reader.process.is_outside {
            return None;
        }
        let contact = reader.contacts[column]?;
        let broker = self.broker(contact.broker)?;
        Some(Arrow {
            client: reader.process.port(),
            broker: broker.process.name.clone(),
            column,
            direction: Direction::Read,
            state: LinkState::of(stage, &reader.process, &broker.process, contact.is_stale),
            passed: position.or(reader.fetched.map(|count| count as i64)),
        })
    }

    fn broker(&self, id: NodeId) -> Option<&Broker> {
        self.brokers.iter().find(|broker| broker.process.id == Some(id))
    }
}
