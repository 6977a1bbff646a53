//! The words that say how a run is drawn. They change nothing in the run.

use highwater_engine::metrics::Metric;
use strum::{IntoStaticStr, VariantArray, VariantNames};

use super::ast::Colouring;
use super::error::{Cause, Expected};
use super::keyword::Keyword;
use super::lookahead::Wanted;
use super::monitoring;
use super::values::{self, Words};
use super::words::quote;

/// What a `view` line or a caption asks of the stage. What it leaves out stays as it was.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Framing {
    pub view: Option<View>,
    /// A topic or a partition to put on the stage, or `raft-log`.
    pub focus: Option<String>,
    pub colouring: Option<Colouring>,
    /// What the Metrics view draws. With none, it lists the alerts' rules.
    pub graphs: Option<Vec<Metric>>,
    /// What is to be shown (true) or hidden, whatever the view would choose.
    pub details: Vec<(Detail, bool)>,
    /// Nodes, clients, partitions, topics or groups to light while the rest is dimmed.
    pub spotlight: Vec<String>,
}

impl Framing {
    /// As a `view` line.
    pub fn line(&self) -> String {
        let rest = Framing { view: None, ..self.clone() };
        format!("view {}{}", self.view.unwrap_or_default().word(), rest.options())
    }

    /// As the options of a `say` line, each after a space.
    pub fn options(&self) -> String {
        let listed = |words: Vec<&str>| (!words.is_empty()).then(|| words.join(","));
        let details = |is_shown: bool| {
            let chosen = self.details.iter().filter(|it| it.1 == is_shown);
            listed(chosen.map(|(detail, _)| detail.word()).collect())
        };
        let colour = self.colouring.as_ref().map(|colouring| match colouring {
            Colouring::Epochs => "epochs".into(),
            Colouring::Keys => "keys".into(),
            Colouring::Key(key) => [ONE_KEY, key].concat(),
        });
        let graphs = self.graphs.as_ref().map(|graphs| {
            listed(graphs.iter().map(|metric| metric.name()).collect()).unwrap_or("none".into())
        });
        let options = [
            ("view", self.view.map(|view| view.word().into())),
            ("focus", self.focus.clone()),
            ("colour", colour),
            ("graphs", graphs),
            ("show", details(true)),
            ("hide", details(false)),
            ("spotlight", listed(self.spotlight.iter().map(String::as_str).collect())),
        ];
        let written =
            |(name, value): (_, Option<String>)| Some(format!(" {name}={}", quote(&value?)));
        options.into_iter().filter_map(written).collect()
    }
}

/// Starts the value of `colour` that follows one key.
const ONE_KEY: &str = "key:";

/// A picture of the run, which answers one question.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Hash, IntoStaticStr, VariantArray, VariantNames,
)]
#[strum(serialize_all = "kebab-case")]
pub enum View {
    /// What does each replica hold?
    #[default]
    Logs,
    /// What is where, and what is broken?
    Cluster,
    /// Who is in charge, and who agrees?
    Quorum,
    /// Who reads what, and how far?
    Groups,
    /// What would monitoring show?
    Metrics,
}

/// A part of a figure that its idea may or may not need.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, IntoStaticStr, VariantArray, VariantNames)]
#[strum(serialize_all = "kebab-case")]
pub enum Detail {
    /// The switches for `acks` and `min.insync.replicas`.
    Settings,
    /// How many records were acknowledged, and how many lost.
    Counters,
    /// Kill and Start, on the stage.
    Buttons,
    Producers,
    Consumers,
    Controllers,
    /// Leader epochs, and those of the quorum, groups and producers.
    Epochs,
    /// Leaders, followers, the ISR and the high watermark.
    Replication,
    /// Which records are only in the page cache.
    PageCache,
    /// A group's committed offsets.
    Commits,
    MetadataLog,
    /// Those that are pending or firing, above the graphs.
    Alerts,
}

/// The rest of a `view` line.
pub(super) fn view(words: &mut Words) -> Result<Framing, Cause> {
    let word = words.could_take(Wanted::Word(Expected::OneOf(View::WORDS))).optional();
    let view = Some(View::parse(word.unwrap_or_default())?);
    framing(view, words.own_options(["focus", "colour", "graphs", "show", "hide", "spotlight"])?)
}

/// The options of a `say` line: its notes, and its framing.
pub(super) fn of_caption(words: &mut Words) -> Result<(Option<String>, Framing), Cause> {
    let [notes, view, rest @ ..] = words.own_options([
        "notes",
        "view",
        "focus",
        "colour",
        "graphs",
        "show",
        "hide",
        "spotlight",
    ])?;
    Ok((notes.map(String::from), framing(view.map(View::parse).transpose()?, rest)?))
}

fn framing(view: Option<View>, options: [Option<&str>; 6]) -> Result<Framing, Cause> {
    let [focus, colour, graphs, show, hide, spotlight] = options;
    let spotlight = spotlight.map(|list| values::list(list, values::name)).transpose()?;
    Ok(Framing {
        view,
        focus: focus.map(String::from),
        colouring: colour.map(colouring).transpose()?,
        graphs: graphs.map(monitoring::graphs).transpose()?,
        details: details(show, hide)?,
        spotlight: spotlight.unwrap_or_default(),
    })
}

fn colouring(word: &str) -> Result<Colouring, Cause> {
    if let Some(key) = word.strip_prefix(ONE_KEY) {
        return Ok(Colouring::Key(key.into()));
    }
    Ok(match values::choice(word, &["epochs", "keys", "key:KEY"])? {
        0 => Colouring::Epochs,
        _ => Colouring::Keys,
    })
}

fn details(show: Option<&str>, hide: Option<&str>) -> Result<Vec<(Detail, bool)>, Cause> {
    let mut details = Vec::new();
    for (list, is_shown) in [(show, true), (hide, false)] {
        let named = list.map(|list| values::list(list, Detail::parse)).transpose()?;
        details.extend(named.into_iter().flatten().map(|detail| (detail, is_shown)));
    }
    Ok(details)
}
