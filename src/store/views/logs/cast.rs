//! Who is on the stage. Of a crowd, only those that bear on the partitions in view are drawn.

use highwater_analysis::view::{Broker, Group, Life, Process, Producer, Stage};
use highwater_syntax::Detail;

use crate::store::{Panel, Store};

/// More processes of one kind than this are a crowd.
const UNCROWDED: usize = 12;
/// A broker's card is as wide as the stage, so brokers crowd a topic's replicas out sooner.
const UNCROWDED_BROKERS: usize = 6;
/// Of more brokers than this, those with a replica in view come first.
const BROKERS_IN_SIGHT: usize = 4;
/// Of those that are down or in trouble, so that the one just killed can be started again.
const MOST_AILING: usize = 2;
const MOST_PRODUCERS: usize = 2;
const MOST_CONSUMERS: usize = 4;
/// Groups that stay on the stage while none of their members does, as in a rebalance.
const MOST_GROUPS: usize = 2;

#[derive(Default)]
pub struct Cast {
    pub producers: Vec<Producer>,
    pub brokers: Vec<Broker>,
    /// Each with only the members that are drawn.
    pub groups: Vec<Group>,
    pub crowds: Vec<Crowd>,
}

/// All the processes of one kind, each with whether it is drawn.
#[derive(Clone, PartialEq)]
pub struct Crowd(pub Vec<(Process, bool)>);

impl Store {
    pub fn cast(&self, of_compared_run: bool) -> Cast {
        let (stage, picks) = (self.stage_of(of_compared_run), &self.logs.picks);
        let mut cast = Cast::default();
        cast.add_brokers(stage, picks);
        let has_clients = self.options.has_panel(Panel::Clients);
        if stage.details.shows(Detail::Producers, has_clients) {
            cast.add_producers(stage, picks);
        }
        if stage.details.shows(Detail::Consumers, has_clients) {
            cast.add_groups(stage, picks);
        }
        cast
    }
}

impl Cast {
    fn add_brokers(&mut self, stage: &Stage, picks: &[(String, bool)]) {
        let all = stage.brokers.iter().map(|it| (&it.process, any(&it.replicas)));
        let uncrowded = if stage.columns.is_empty() { UNCROWDED } else { UNCROWDED_BROKERS };
        let crowd = self.add_crowd(all.collect(), uncrowded, usize::MAX, picks);
        self.brokers.extend(stage.brokers.iter().filter(|it| crowd.shows(&it.process)).cloned());
        if self.brokers.len() > BROKERS_IN_SIGHT {
            self.brokers.sort_by_key(|broker| !any(&broker.replicas));
        }
    }

    fn add_producers(&mut self, stage: &Stage, picks: &[(String, bool)]) {
        let all = stage.producers.iter().map(|it| (&it.process, any(&it.outboxes)));
        let crowd = self.add_crowd(all.collect(), UNCROWDED, MOST_PRODUCERS, picks);
        let shown = stage.producers.iter().filter(|it| crowd.shows(&it.process));
        self.producers.extend(shown.cloned());
    }

    fn add_groups(&mut self, stage: &Stage, picks: &[(String, bool)]) {
        let all = stage.groups.iter().flat_map(|group| {
            let shares = group.is_share && any(&group.progress);
            group
                .consumers
                .iter()
                .map(move |it| (&it.process, shares || any(&it.positions) || any(&it.contacts)))
        });
        let crowd = self.add_crowd(all.collect(), UNCROWDED, MOST_CONSUMERS, picks);
        let mut room = MOST_GROUPS;
        for mut group in stage.groups.iter().cloned() {
            group.consumers.retain(|it| crowd.shows(&it.process));
            let is_due = any(&group.progress) || stage.groups.len() <= MOST_GROUPS;
            if (is_due && take(&mut room)) || !group.consumers.is_empty() {
                self.groups.push(group);
            }
        }
    }

    /// Each member comes with whether it bears on the columns. The first `most` of those are drawn.
    fn add_crowd(
        &mut self,
        members: Vec<(&Process, bool)>,
        uncrowded: usize,
        mut most: usize,
        picks: &[(String, bool)],
    ) -> Crowd {
        let (is_crowded, mut ailing) = (members.len() > uncrowded, MOST_AILING);
        let decide = |(process, bears): (&Process, bool)| {
            let ails = !matches!(process.life, Life::Running | Life::Disconnected)
                || process.strain.is_fault();
            let is_due = (bears && take(&mut most)) || (ails && take(&mut ailing));
            let pick = picks.iter().find(|(name, _)| *name == process.name);
            (process.clone(), !is_crowded || pick.map_or(is_due, |(_, is_shown)| *is_shown))
        };
        let crowd = Crowd(members.into_iter().map(decide).collect());
        self.crowds.extend(is_crowded.then(|| crowd.clone()));
        crowd
    }
}

impl Crowd {
    fn shows(&self, process: &Process) -> bool {
        self.0.iter().any(|(member, is_shown)| *is_shown && member.name == process.name)
    }
}

/// Whether there is something for any column.
fn any<T>(by_column: &[Option<T>]) -> bool {
    by_column.iter().any(Option::is_some)
}

/// Whether there was room for one more.
fn take(room: &mut usize) -> bool {
    room.checked_sub(1).map(|left| *room = left).is_some()
}
