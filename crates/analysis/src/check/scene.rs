//! The cluster that every case starts from: the script's, once it has the topics that clients need.

use highwater_engine::collections::SortedSet;
use highwater_engine::config::ConfigKind;
use highwater_engine::ids::{
    OFFSETS_TOPIC, SHARE_GROUP_STATE_TOPIC, TRANSACTION_STATE_TOPIC, Text, is_internal_topic,
};
use highwater_engine::time::Millis;
use highwater_session::{OutputKind, Refusal, Session};
use highwater_syntax::quote;

use super::kinds::Kinds;
use super::plan::running_brokers;
use super::uses::{Profile, Role, Use, uses, wanted_clients};

/// The longest wait for a scene to be ready. Its probes then report whatever is still missing.
pub(super) const LONGEST_WARM_UP_MS: Millis = 30_000;
const LOOK_MS: Millis = 500;

/// The internal topics that only some clients need.
pub(super) const OPTIONAL_TOPICS: [(Role, &str); 2] =
    [(Role::Transacts, TRANSACTION_STATE_TOPIC), (Role::Shares, SHARE_GROUP_STATE_TOPIC)];

#[derive(Clone, Copy, PartialEq)]
enum Preparation {
    Script,
    Topics,
    InternalTopics { since: Millis },
    Ready,
}

pub(super) struct Scene {
    pub session: Session,
    /// The script's own, apart from those that it has stopped.
    pub clients: Vec<Text>,
    pub uses: Vec<Use>,
    pub kinds: Kinds,
    /// What the probes' names begin with.
    pub prefix: String,
    /// The topics that a producer's first record would have created.
    pub created_topics: SortedSet<Text>,
    /// Whether the scene had no topic at all, and was given one.
    pub has_added_topic: bool,
    preparation: Preparation,
    look_at: Millis,
}

impl Scene {
    pub(super) fn new(script: &str) -> Result<Self, Refusal> {
        Ok(Self {
            session: Session::new(script, None)?,
            clients: Vec::new(),
            uses: Vec::new(),
            kinds: Kinds::default(),
            prefix: "check".into(),
            created_topics: SortedSet::new(),
            has_added_topic: false,
            preparation: Preparation::Script,
            look_at: 0,
        })
    }

    /// Returns whether the scene is ready for its cases.
    pub(super) fn prepare(&mut self, max_steps: u32) -> Result<bool, Refusal> {
        if self.is_ready() {
            return Ok(true);
        } else if !run_to(&mut self.session, self.look_at, max_steps)? {
            return Ok(false);
        }
        let now = self.session.now();
        self.look_at = now + LOOK_MS;
        let lines;
        (self.preparation, lines) = match self.preparation {
            _ if self.session.has_jobs() => return Ok(false),
            Preparation::Script => (Preparation::Topics, self.create_topics()),
            Preparation::Topics => {
                (Preparation::InternalTopics { since: now }, self.ask_for_internal_topics())
            }
            Preparation::InternalTopics { since }
                if now < since + LONGEST_WARM_UP_MS
                    && !self.internal_topics().all(|topic| self.has_topic(topic)) =>
            {
                return Ok(false);
            }
            _ => {
                self.kinds = Kinds::new(self.session.world(), &self.uses);
                // The consumer that asked for `__consumer_offsets` would go on taking bandwidth.
                let asker = self.session.world().host_named(&self.prefix);
                (
                    Preparation::Ready,
                    asker.map(|it| format!("kill {}", it.name)).unwrap_or_default(),
                )
            }
        };
        self.session.insert(&lines).map(|()| self.is_ready())
    }

    pub(super) fn is_ready(&self) -> bool {
        self.preparation == Preparation::Ready
    }

    /// The names and sizes of all but the internal ones.
    pub(super) fn topics(&self) -> impl Iterator<Item = (&Text, usize)> {
        let topics = self.session.world().metadata().topics.iter();
        topics
            .filter(|(name, _)| !is_internal_topic(name))
            .map(|(name, it)| (name, it.partitions.len()))
    }

    pub(super) fn has_topic(&self, name: &str) -> bool {
        self.session.world().metadata().topics.contains_key(name)
    }

    pub(super) fn uses_as(&self, role: Role) -> impl Iterator<Item = &Use> {
        self.uses.iter().filter(move |it| it.role == role)
    }

    /// Those that the clients depend on.
    pub(super) fn internal_topics(&self) -> impl Iterator<Item = &'static str> {
        let used = OPTIONAL_TOPICS.into_iter().filter(|it| self.uses_as(it.0).next().is_some());
        [OFFSETS_TOPIC].into_iter().chain(used.map(|(_, topic)| topic))
    }

    /// The topics that producers write to, and that are not there.
    pub(super) fn missing_topics(&self) -> impl Iterator<Item = &Text> {
        let written = self.uses_as(Role::Writes).flat_map(|it| it.topics.iter());
        written.filter(|topic| !self.has_topic(topic))
    }

    fn create_topics(&mut self) -> String {
        let world = self.session.world();
        while world.hosts().any(|host| host.name.starts_with(&self.prefix)) {
            self.prefix.insert_str(0, "re");
        }
        self.clients = wanted_clients(&self.session).map(|client| client.name.clone()).collect();
        self.uses = uses(&self.session);
        if world.cluster().configs.flag(ConfigKind::Server, "auto.create.topics.enable") {
            self.created_topics = self.missing_topics().cloned().collect();
        }
        self.has_added_topic = self.topics().count() == 0 && self.missing_topics().count() == 0;
        if self.has_added_topic {
            let count = running_brokers(world).len().max(1);
            return format!("kafka-topics.sh --create --topic check --partitions {count}");
        }
        let line = |topic: &Text| {
            format!("kafka-topics.sh --create {}\n", quote(&format!("--topic={topic}")))
        };
        self.created_topics.iter().map(line).collect()
    }

    /// Brokers create an internal topic when a client first needs it. The script's own clients see
    /// to theirs, and every cluster is taken to have groups.
    fn ask_for_internal_topics(&mut self) -> String {
        let Some(topic) = self.topics().next().map(|(name, _)| name.clone()) else {
            return String::new();
        };
        for (role, internal) in OPTIONAL_TOPICS {
            // The topic shows that someone depends on it, though the script may not say who.
            if self.has_topic(internal) && self.uses_as(role).next().is_none() {
                let (profile, topics) =
                    (Profile::stand_in(), [topic.clone()].into_iter().collect());
                self.uses.push(Use { role, profile, topics, client: internal.into() });
            }
        }
        match self.has_topic(OFFSETS_TOPIC) {
            true => String::new(),
            false => format!("consumer {0} assign={topic}-0 group.id={0}", self.prefix),
        }
    }
}

/// Runs the rest of the script, and then on to `time`. Returns whether it got there.
pub(super) fn run_to(session: &mut Session, time: Millis, max_steps: u32) -> Result<bool, Refusal> {
    let is_there =
        session.run_script(max_steps) && session.advance(time.max(session.now()), max_steps);
    if session.was_refused() {
        for output in session.output().iter() {
            if let OutputKind::Refused(reason) = &output.kind {
                return Err(Refusal { line: output.line, reason: reason.clone() });
            }
        }
    }
    Ok(is_there)
}
