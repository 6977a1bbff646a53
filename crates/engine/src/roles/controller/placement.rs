//! Chooses brokers for new partitions, in the manner of Kafka's `StripedReplicaPlacer`: across
//! racks first, and then in turn among the brokers of each rack.

use std::ops::Range;

use crate::collections::SortedMap;
use crate::ids::{NodeId, Text};
use crate::metadata::BrokerRegistration;
use crate::random::Random;

/// One rack's brokers. Brokers without a rack count as one rack.
#[derive(Default)]
struct Rack {
    unfenced: Vec<NodeId>,
    /// Used only when the rack has no unfenced broker left.
    fenced: Vec<NodeId>,
    /// Which unfenced broker comes first. It moves on each time that this rack supplies a leader.
    turn: usize,
}

impl Rack {
    fn candidates(&self) -> impl Iterator<Item = NodeId> {
        let start = self.turn % self.unfenced.len().max(1);
        self.unfenced[start..].iter().chain(&self.unfenced[..start]).chain(&self.fenced).copied()
    }
}

/// Returns each partition's replicas, preferred leader first. The caller has checked that there are
/// enough brokers, and that one is unfenced.
pub(super) fn place(
    brokers: &[(NodeId, &BrokerRegistration)],
    random: &mut Random,
    partitions: Range<i32>,
    replicas: usize,
) -> Vec<Vec<NodeId>> {
    let mut by_name: SortedMap<Option<Text>, Rack> = SortedMap::new();
    for &(broker, registration) in brokers {
        let rack = by_name.get_or_default(registration.rack.clone());
        if registration.fenced { &mut rack.fenced } else { &mut rack.unfenced }.push(broker);
    }
    let mut racks: Vec<Rack> = by_name.into_iter().map(|(_, rack)| rack).collect();
    for rack in &mut racks {
        rack.turn = random.below(rack.unfenced.len() as u64) as usize;
    }
    let unfenced = racks.iter().map(|rack| rack.unfenced.len()).sum::<usize>();
    let first_rack = random.below(racks.len() as u64) as usize;
    racks.rotate_left(first_rack);
    let mut placed = Vec::new();
    for _ in partitions {
        // Shuffling after each full round keeps the same brokers from always sharing partitions.
        if unfenced > 1 && !placed.is_empty() && placed.len() % unfenced == 0 {
            random.shuffle(&mut racks);
            racks.iter_mut().for_each(|rack| random.shuffle(&mut rack.unfenced));
        }
        placed.push(deal(&racks, replicas));
        // Within a round a rack's brokers take turns to lead.
        let leading = racks.iter().position(|rack| !rack.unfenced.is_empty()).unwrap_or(0);
        racks[leading].turn += 1;
        racks.rotate_left(leading + 1);
    }
    placed
}

/// One broker from each rack in turn, starting with a rack that has an unfenced one to lead.
fn deal(racks: &[Rack], replicas: usize) -> Vec<NodeId> {
    let leading = racks.iter().position(|rack| !rack.unfenced.is_empty()).unwrap_or(0);
    let in_order = || racks[leading..].iter().chain(&racks[..leading]);
    let rounds = (0..replicas)
        .flat_map(|round| in_order().filter_map(move |rack| rack.candidates().nth(round)));
    rounds.take(replicas).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::collections::SortedSet;

    /// Brokers 1, 2 and so on, in these racks. `!` marks a fenced one.
    fn cluster(racks: &[&str]) -> Vec<BrokerRegistration> {
        let registration = |rack: &&str| BrokerRegistration {
            directory: Default::default(),
            epoch: Default::default(),
            incarnation: Default::default(),
            rack: Some(rack.trim_end_matches('!').into()),
            fenced: rack.ends_with('!'),
            in_controlled_shutdown: false,
            cause: None,
        };
        racks.iter().map(registration).collect()
    }

    fn placements(
        racks: &[&str],
        partitions: i32,
        replicas: usize,
    ) -> impl Iterator<Item = Vec<Vec<NodeId>>> {
        let registrations = cluster(racks);
        (0..50).map(move |seed| {
            let brokers: Vec<_> = (1..).map(NodeId).zip(&registrations).collect();
            place(&brokers, &mut Random::new(seed, []), 0..partitions, replicas)
        })
    }

    #[test]
    fn replicas_span_racks_and_every_broker_leads_its_share() {
        for placed in placements(&["a", "b", "c", "a", "b", "c"], 12, 3) {
            for replicas in &placed {
                let racks: SortedSet<_> = replicas.iter().map(|broker| broker.0 % 3).collect();
                assert_eq!(racks.len(), 3, "{placed:?}");
            }
            for broker in (1..=6).map(NodeId) {
                assert_eq!(
                    placed.iter().filter(|replicas| replicas[0] == broker).count(),
                    2,
                    "{placed:?}"
                );
            }
        }
    }

    #[test]
    fn a_fenced_broker_comes_last_and_only_when_needed() {
        for replicas in placements(&["a", "a!", "a"], 4, 3).flatten() {
            assert_eq!(replicas[2], NodeId(2));
        }
        assert!(
            placements(&["a", "a!", "a"], 4, 2)
                .flatten()
                .flatten()
                .all(|broker| broker != NodeId(2))
        );
    }
}
