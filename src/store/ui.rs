//! What is open, selected or asked about.

use highwater_analysis::view::Kind;
use highwater_engine::ids::NoteId;
use highwater_engine::metadata::QuotaKey;
use highwater_engine::metrics::Metric;
use highwater_syntax::Alert;
use serde::{Deserialize, Serialize};

#[derive(Default)]
pub struct Ui {
    pub side: Side,
    pub drawer: Option<Drawer>,
    pub dialog: Option<Dialog>,
    /// Something to tell that the stage does not show, such as a refusal.
    pub notice: Option<String>,
    /// The user's choice. Without one, the system decides.
    pub theme: Option<Theme>,
    /// The script editor's text, while it differs from the run's script.
    pub script_edits: Option<String>,
    /// Heartbeats and idle fetches are drawn too.
    pub shows_routine_traffic: bool,
    pub is_resting: bool,
}

/// What the panel beside the stage shows.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Side {
    #[default]
    Story,
    Inspector(Selection),
    Why(Question),
}

/// A thing on the stage. Names are those of the script: `b1`, `orders`, `orders-0`.
#[derive(Clone, Debug, PartialEq)]
pub enum Selection {
    /// A combined node is on the stage twice, once in each kind.
    Process(Kind, String),
    Topic(String),
    Partition(String),
    Group(String),
    /// Each end is a process, or a zone as `zone:a`.
    Link(String, String),
    Zone(String),
    Quorum,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Question {
    pub subject: Subject,
    pub is_of_compared_run: bool,
}

/// What "Why?" was asked of, as the stage names it.
#[derive(Clone, Debug, PartialEq)]
pub enum Subject {
    Note(NoteId),
    /// All that it counts.
    Counter(Counter),
    /// A record, a marker or a gap, in one broker's log.
    Offset {
        broker: String,
        partition: String,
        offset: i64,
    },
    Leader(String),
    Isr(String),
    Partition(String),
    Process(String),
    Group(String),
    /// What a group made of one offset.
    Consumption {
        group: String,
        partition: String,
        offset: i64,
    },
    /// The repeated writes to a processor's outside sink.
    Sink(String),
    Quorum,
    /// As the process with this name reports it.
    Metric(String, Metric),
    Alert(Alert),
    /// A request or response in flight between two processes.
    Request {
        from: String,
        to: String,
    },
}

impl From<Subject> for Question {
    fn from(subject: Subject) -> Question {
        Question { subject, is_of_compared_run: false }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Counter {
    Acked,
    Failed,
    Lost,
    Duplicated,
}

/// The tab that the drawer under the stage shows.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Drawer {
    Console,
    Script,
    LogLines,
    Requests,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Dialog {
    Scenarios,
    Course,
    Form(Form),
    Import,
    Report,
    Export,
    Share,
    Embed,
    Film,
    Talk,
    Compare,
    Sweep,
    Pauses,
    Legend,
}

/// A form that ends in a script line.
#[derive(Clone, Debug, PartialEq)]
pub enum Form {
    NewCluster,
    NewTopic,
    NewProducer,
    NewConsumer,
    NewShareConsumer,
    NewTransactionalProducer,
    NewProcessor,
    NewBroker,
    /// The configs of the client or topic with this name.
    Configure(String),
    /// Of this partition.
    MoveReplicas(String),
    /// The retention and compaction of this topic.
    Cleanup(String),
    /// One record from this producer.
    Send(String),
    SendTombstone(String),
    /// The speed of this process's link.
    NarrowLink(String),
    /// The next request that this process sends.
    Hold(Kind, String),
    /// Of this node.
    SlowDisk(String),
    ResizeDisk(String),
    /// Starts this broker, with a time for its log recovery.
    Recover(String),
    /// Old records for this topic.
    Preload(String),
    /// Whose clock stamps this topic's records.
    Timestamps(String),
    /// From this partition.
    DeleteRecords(String),
    /// Of this client.
    Quota(String, QuotaKey),
    Compression(String),
    /// Of these consumers.
    Deserializer(Vec<String>),
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Theme {
    Light,
    Dark,
}

impl Theme {
    pub fn name(self) -> &'static str {
        match self {
            Theme::Light => "light",
            Theme::Dark => "dark",
        }
    }

    pub fn named(name: &str) -> Option<Theme> {
        [Theme::Light, Theme::Dark].into_iter().find(|theme| theme.name() == name)
    }
}
