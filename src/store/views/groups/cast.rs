//! Who is drawn beside each topic, who is only counted, and in what detail.

use std::collections::HashSet;

use highwater_analysis::view::group_board::{
    Board, Claim, Handover, Lane, Member, Protocol, Reader, Route,
};
use highwater_analysis::view::group_board::{TopicRows, Writer};
use highwater_analysis::view::{Consumer, KeyLabel, Life, Stage};
use highwater_syntax::Detail;

use crate::store::views::Links;
use crate::store::{Selection, Side, Store};

pub(super) const MOST_READERS: usize = 3;
const MOST_MEMBERS: usize = 6;
const MOST_WRITERS: usize = 4;
const MOST_KEYS: usize = 8;

pub struct Cast {
    pub bands: Vec<Band>,
    /// The readers that have no lane, and the topics that have no band.
    pub other_readers: Vec<Reader>,
    pub other_topics: Vec<String>,
    pub shown: Shown,
}

/// The details that are drawn.
#[derive(Clone, Copy, PartialEq)]
pub struct Shown {
    pub commits: bool,
    pub group_epochs: bool,
    pub producer_epochs: bool,
    pub replication: bool,
}

/// A topic, between those who write to it and those who read it.
#[derive(Clone, PartialEq)]
pub struct Band {
    pub topic: TopicRows,
    pub writers: Vec<Writer>,
    pub other_writers: Vec<Writer>,
    /// A reader of several topics is beside the first.
    pub teams: Vec<Team>,
    /// Those whose output the topic is.
    pub processors: Vec<Processor>,
    /// The names of all the readers that are drawn. A reader's place among them is its colour.
    pub readers: Vec<String>,
    /// A transactional client writes to it, and a last stable offset would hold someone up.
    pub shows_last_stable: bool,
}

/// A reader, with only the members that are drawn.
#[derive(Clone, PartialEq)]
pub struct Team {
    pub reader: Reader,
    pub others: Vec<Member>,
    /// Where its coordinator is bears on the run.
    pub shows_coordinator: bool,
    /// Eager is the default, and worth a word only beside what it has just done.
    pub shows_protocol: bool,
}

#[derive(Clone, PartialEq)]
pub struct Processor {
    pub member: Member,
    pub group: String,
    /// Its group's lanes in the partitions that it reads, by the partition's name.
    pub inputs: Vec<(String, Lane)>,
}

impl Band {
    pub fn colour_of(&self, reader: &str) -> usize {
        self.readers.iter().position(|it| it == reader).unwrap_or(0)
    }
}

impl Store {
    pub fn groups_cast(&self, of_compared_run: bool) -> Cast {
        let stage = self.stage_of(of_compared_run);
        let selected = match &self.ui.side {
            Side::Inspector(Selection::Group(name) | Selection::Process(_, name)) => Some(&**name),
            _ => None,
        };
        Cast::of(stage, selected)
    }
}

impl Cast {
    /// What is `selected` is always drawn.
    fn of(stage: &Stage, selected: Option<&str>) -> Cast {
        let (board, details) = (&stage.group_board, &stage.details);
        let shows_readers = details.shows(Detail::Consumers, true);
        let has_lane = |reader: &Reader| board.topics.iter().any(|topic| is_read_by(topic, reader));
        let is_selected = |reader: &Reader| {
            selected == Some(&reader.name)
                || reader.members.iter().any(|it| selected == Some(name(it)))
        };
        let readers = board.readers.iter().filter(|_| shows_readers);
        let (readers, elsewhere): (Vec<_>, Vec<_>) = readers.cloned().partition(has_lane);
        let (readers, mut other_readers) = foremost(readers, MOST_READERS, |it| !is_selected(it));
        other_readers.extend(elsewhere);

        let mut teams = teams(stage, &readers, selected);
        let mut bands = Vec::new();
        for topic in &board.topics {
            let mut topic = topic.clone();
            for row in &mut topic.rows {
                row.lanes.retain(|lane| readers.iter().any(|it| it.name == lane.reader));
                for lane in row.lanes.iter_mut().filter(|_| !shows_rebalances(stage)) {
                    lane.handover.take_if(
                        |it| !matches!(it, Handover::Passed { from, to, .. } if from != to),
                    );
                }
            }
            let writers = board.writers.iter().filter(|it| it.producer.topic == topic.name);
            let writers = writers.filter(|_| details.shows(Detail::Producers, true)).cloned();
            let (writers, other_writers) = foremost(writers.collect(), MOST_WRITERS, |it| {
                let process = &it.producer.process;
                (
                    selected != Some(&process.name),
                    matches!(process.life, Life::Stopped | Life::Disconnected),
                )
            });
            let teams = teams.extract_if(.., |team| is_read_by(&topic, &team.reader)).collect();
            bands.push(Band {
                shows_last_stable: shows_last_stable(board, &topic),
                topic,
                writers,
                other_writers,
                teams,
                processors: Vec::new(),
                readers: readers.iter().map(|it| it.name.clone()).collect(),
            });
        }
        let drawn: Vec<Team> = bands.iter().flat_map(|band| band.teams.clone()).collect();
        for band in &mut bands {
            band.processors = processors(board, &drawn, &band.topic.name);
        }

        let others = stage.topics.iter().filter(|it| !it.internal);
        let others = others.filter(|it| board.topics.iter().all(|drawn| drawn.name != it.name));
        Cast {
            bands,
            other_readers,
            other_topics: others.map(|it| it.name.clone()).collect(),
            shown: Shown {
                commits: details.shows(Detail::Commits, true),
                group_epochs: details.shows(Detail::Epochs, false),
                producer_epochs: details.shows(Detail::Epochs, is_an_id_shared(board)),
                replication: details.shows(Detail::Replication, false),
            },
        }
    }

    pub fn teams(&self) -> impl Iterator<Item = &Team> {
        self.bands.iter().flat_map(|band| &band.teams)
    }

    pub fn draws(&self, member: &str) -> bool {
        self.teams().flat_map(|team| &team.reader.members).any(|it| name(it) == member)
    }

    /// The member that has a claim in a lane, if it is drawn.
    pub(super) fn member_with(&self, lane: &Lane, claim: &Claim) -> Option<&Consumer> {
        let teams = self.teams().filter(|team| team.reader.name == lane.reader);
        let member =
            teams.flat_map(|team| &team.reader.members).find(|it| name(it) == claim.member);
        member.map(|it| &it.consumer)
    }
}

/// A producer's latest keys, each with its routes, in an order that keeps their arrows apart.
pub fn key_chips(writer: &Writer) -> Vec<(&KeyLabel, Vec<&Route>)> {
    let mut chips: Vec<(&KeyLabel, Vec<&Route>)> = Vec::new();
    for route in &writer.routes {
        let Some(key) = &route.key else { continue };
        match chips.iter_mut().find(|(it, _)| it.key == key.key) {
            Some((_, routes)) => routes.push(route),
            None => chips.push((key, vec![route])),
        }
    }
    // Keys that the script names keep their chips, however many others pass.
    chips.sort_by_key(|(key, _)| key.colour.unwrap_or(usize::MAX));
    chips.truncate(MOST_KEYS);
    chips.sort_by_key(|(_, routes)| routes.iter().map(|it| it.partition).min());
    chips
}

fn name(member: &Member) -> &str {
    &member.consumer.process.name
}

fn is_read_by(topic: &TopicRows, reader: &Reader) -> bool {
    topic.rows.iter().flat_map(|row| &row.lanes).any(|lane| lane.reader == reader.name)
}

/// A figure that hides a group's epochs is not about how it gets from one to the next, and tells
/// only of the partitions that have moved.
fn shows_rebalances(stage: &Stage) -> bool {
    stage.details.shows(Detail::Epochs, true)
}

fn shows_last_stable(board: &Board, topic: &TopicRows) -> bool {
    let mut producers = board.writers.iter().map(|it| &it.producer);
    let mut consumers = board.readers.iter().flat_map(|it| &it.members).map(|it| &it.consumer);
    let is_read = topic.rows.iter().any(|row| !row.lanes.is_empty());
    producers.any(|it| it.transaction.is_some() && it.topic == topic.name)
        || is_read
            && consumers.any(|it| {
                it.transaction.is_some()
                    && it.output.as_ref().is_some_and(|it| it.topic == topic.name)
            })
}

fn teams(stage: &Stage, readers: &[Reader], selected: Option<&str>) -> Vec<Team> {
    let rows = stage.group_board.topics.iter().flat_map(|topic| &topic.rows);
    let lanes = rows.flat_map(|row| &row.lanes);
    let claims = lanes.clone().flat_map(|lane| &lane.claims);
    let claimants: HashSet<&str> = claims.map(|claim| &*claim.member).collect();
    let team = |reader: &Reader| {
        let room = MOST_MEMBERS / readers.len();
        let is_cut_off = |it: &Member| {
            let links = Links::of(stage, &it.consumer.process);
            links.cut.or(links.blocked).is_some()
        };
        let mut brokers = stage.brokers.iter().map(|it| &it.process);
        let is_in_trouble = brokers
            .any(|it| it.id == reader.coordinator && it.life != Life::Running)
            || reader.members.iter().any(is_cut_off);
        let (members, others) = foremost(reader.members.clone(), room, |it| {
            let process = &it.consumer.process;
            let is_in_view = claimants.contains(name(it));
            (
                selected != Some(name(it)),
                !is_in_view,
                process.countdown.is_none(),
                process.life.is_down(),
            )
        });
        Team {
            reader: Reader { members, ..reader.clone() },
            others,
            shows_protocol: shows_rebalances(stage)
                && (reader.protocol != Protocol::Eager
                    || lanes.clone().any(|it| it.reader == reader.name && it.handover.is_some())),
            shows_coordinator: reader.protocol != Protocol::NoGroup
                && stage.details.shows(Detail::Replication, is_in_trouble),
        }
    };
    readers.iter().map(team).collect()
}

fn processors(board: &Board, teams: &[Team], output: &str) -> Vec<Processor> {
    let mut processors = Vec::new();
    for Team { reader, .. } in teams {
        let writes =
            |it: &&Member| it.consumer.output.as_ref().is_some_and(|it| it.topic == output);
        for member in reader.members.iter().filter(writes) {
            let is_own = |lane: &&Lane| {
                let is_claimed = lane.claims.iter().any(|claim| claim.member == name(member));
                lane.reader == reader.name && (is_claimed || reader.members.len() == 1)
            };
            let rows = board.topics.iter().flat_map(|topic| &topic.rows);
            let inputs = rows
                .filter_map(|row| Some((row.name.clone(), row.lanes.iter().find(is_own)?.clone())));
            let (member, group) = (member.clone(), reader.name.clone());
            processors.push(Processor { member, group, inputs: inputs.collect() });
        }
    }
    processors
}

/// Two clients with one `transactional.id` are told apart by their epochs.
fn is_an_id_shared(board: &Board) -> bool {
    let members = board.readers.iter().flat_map(|reader| &reader.members);
    let of_members = members.filter_map(|it| it.consumer.transaction.as_ref());
    let of_writers = board.writers.iter().filter_map(|it| it.producer.transaction.as_ref());
    let mut seen = HashSet::new();
    of_members.chain(of_writers).any(|transaction| !seen.insert(&transaction.id))
}

/// The `most` items of lowest `rank`, and the rest. Both keep their order.
fn foremost<T, R: Ord>(items: Vec<T>, most: usize, rank: impl Fn(&T) -> R) -> (Vec<T>, Vec<T>) {
    let mut ranking: Vec<usize> = (0..items.len()).collect();
    ranking.sort_by_key(|&place| rank(&items[place]));
    ranking.truncate(most);
    let (mut chosen, mut rest) = (Vec::new(), Vec::new());
    for (place, item) in items.into_iter().enumerate() {
        if ranking.contains(&place) { chosen.push(item) } else { rest.push(item) }
    }
    (chosen, rest)
}
