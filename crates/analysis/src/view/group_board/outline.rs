//! Which topics the Groups view draws, and how much room they would like.

use highwater_engine::World;
use highwater_engine::ids::{PartitionIndex, Text, TopicPartition, is_internal_topic};
use highwater_engine::metadata::TopicImage;
use highwater_engine::specs::HostSpec;
use highwater_session::Session;
use highwater_syntax::Colouring;

use super::Labels;
use super::readers::Readership;
use crate::view::{Focus, focused_topic, keys, topic};

const MOST_TOPICS: usize = 3;
/// Topics that have nothing to do with each other are drawn together only if they are this small.
const FEW_PARTITIONS: usize = 4;

/// What has to be known before the room can be shared out.
#[derive(Default)]
pub struct Outline {
    /// How many partitions each topic has, and how many readers the most read of them has.
    pub topics: Vec<(usize, usize)>,
    /// The labels that records may have.
    pub labels: Vec<String>,
}

pub fn outline(session: &Session, focus: &Focus) -> Outline {
    let world = session.world();
    let compacts = focused_topic(session, focus)
        .is_some_and(|(name, image)| topic(world, name, image).cleanup_policy.compacts);
    let (keys, colouring) = (keys::named_keys(session), keys::colouring(session, focus, compacts));
    let (readerships, mut outline) = (Readership::all(world), Outline::default());
    for (name, image) in topics(session, focus) {
        let readers = |index: usize| {
            let partition = TopicPartition::new(name, PartitionIndex::at(index));
            readerships.iter().filter(|it| it.wants(&partition)).count()
        };
        let count = image.partitions.len();
        outline.topics.push((count, (0..count).map(readers).max().unwrap_or(0)));
        match labels(world, name, &colouring) {
            Labels::None => {}
            Labels::Keys => outline.labels.extend(keys.iter().cloned()),
            Labels::Producers => outline.labels.extend(producers(world, name).map(Text::to_string)),
        }
    }
    outline
}

/// The topic in focus, with those that a processor joins it to.
pub(super) fn topics<'a>(session: &'a Session, focus: &Focus) -> Vec<(&'a Text, &'a TopicImage)> {
    let world = session.world();
    let Some(focused) = focused_topic(session, focus) else { return Vec::new() };
    let all = world.metadata().topics.iter().map(|(name, image)| (name, &**image));
    let others = all.filter(|(name, _)| !is_internal_topic(name) && *name != focused.0);
    let mut topics: Vec<_> = [focused].into_iter().chain(others).collect();
    let feeds = |from: &Text, to: &Text| {
        world.hosts().any(|host| match &host.spec {
            HostSpec::Consumer(spec) => {
                spec.output.as_ref().is_some_and(|output| output.producer.topics.contains(to))
                    && super::readers::reads(
                        spec,
                        &TopicPartition::new(from, PartitionIndex::FIRST),
                    )
            }
            _ => false,
        })
    };
    let partitions: usize = topics.iter().map(|(_, image)| image.partitions.len()).sum();
    if partitions > FEW_PARTITIONS || topics.len() > MOST_TOPICS {
        topics.retain(|(it, _)| *it == focused.0 || feeds(it, focused.0) || feeds(focused.0, it));
        topics.truncate(MOST_TOPICS);
    }
    let names: Vec<&Text> = topics.iter().map(|(name, _)| *name).collect();
    let has_source = |to: &Text| names.iter().any(|from| feeds(from, to));
    let depth = |to: &Text| {
        let sources = names.iter().filter(|from| feeds(from, to));
        sources.map(|from| 1 + usize::from(has_source(from))).max()
    };
    topics.sort_by_cached_key(|(name, _)| (depth(name), *name));
    topics
}

pub(super) fn labels(world: &World, topic: &Text, colouring: &Colouring) -> Labels {
    match colouring {
        Colouring::Keys | Colouring::Key(_) => Labels::Keys,
        _ if producers(world, topic).count() > 1 => Labels::Producers,
        _ => Labels::None,
    }
}

/// The names of the producers and processors that write to a topic.
fn producers<'a>(world: &'a World, topic: &'a Text) -> impl Iterator<Item = &'a Text> {
    world.hosts().filter(|host| host.written_topics().contains(topic)).map(|host| &host.name)
}
