//! A tool's command line.

use highwater_syntax::near_miss;

use super::{EarlyReturn, Outcome};
use crate::{NameKind, RefusalReason};
use Accepted::*;

const COMMON: &[Accepted] = &[
    Valued("--bootstrap-server"),
    Valued("--command-config"),
    Switch("--help"),
    Switch("--version"),
];

/// The flags that a tool reads a list from, whichever tool it is.
const LISTS: &[&str] = &[
    "config",
    "delete-config",
    "entity-type",
    "entity-name",
    "to-offset",
    "to-datetime",
    "from-file",
];

#[derive(Default)]
pub(super) struct Flags<'a> {
    pub args: &'a [String],
    pub subcommand: Option<&'static str>,
    given: Vec<(&'static str, &'a str)>,
}

/// One entry of a tool's list of flags.
#[derive(Clone, Copy, Debug)]
pub(super) enum Accepted {
    Subcommand(&'static str),
    /// A flag that takes no value.
    Switch(&'static str),
    /// A flag that needs a value.
    Valued(&'static str),
    /// The same, and then its short form.
    ValuedWithShort(&'static str, &'static str),
    /// A flag that may have a value.
    MaybeValued(&'static str),
    /// A flag or subcommand that Kafka's tool has, and this one refuses.
    NotModelled(&'static str),
}

impl Accepted {
    /// With its dashes.
    fn written(self) -> &'static str {
        match self {
            Subcommand(word)
            | Switch(word)
            | Valued(word)
            | ValuedWithShort(word, _)
            | MaybeValued(word)
            | NotModelled(word) => word,
        }
    }

    fn name(self) -> &'static str {
        self.written().trim_start_matches('-')
    }

    fn is_flag(self) -> bool {
        self.written().starts_with('-')
    }

    fn takes_value(self) -> bool {
        matches!(self, Valued(_) | ValuedWithShort(..) | MaybeValued(_))
    }
}

fn accepted(spec: &'static [Accepted]) -> impl Iterator<Item = Accepted> + Clone {
    spec.iter().chain(COMMON).copied()
}

pub(super) fn modelled(spec: &'static [Accepted]) -> Vec<&'static str> {
    accepted(spec).filter(|entry| !matches!(entry, NotModelled(_))).map(Accepted::written).collect()
}

/// Like Kafka's tools, this takes one dash for two, and any abbreviation that fits one flag.
fn find(spec: &'static [Accepted], word: &str) -> Result<Accepted, RefusalReason> {
    let name = word.trim_start_matches('-');
    let same_kind = accepted(spec).filter(|entry| entry.is_flag() == word.starts_with('-'));
    let is_short_for =
        |entry: &Accepted| matches!(entry, ValuedWithShort(_, short) if *short == word);
    let exact = same_kind.clone().find(|entry| entry.name() == name || is_short_for(entry));
    let mut longer = same_kind.filter(|entry| entry.name().starts_with(name));
    match exact.or(longer.next().filter(|_| longer.next().is_none())) {
        Some(NotModelled(written)) => Err(RefusalReason::NotModelled(written.into())),
        Some(entry) => Ok(entry),
        None if name == "zookeeper" => Err(RefusalReason::ZooKeeper),
        None => {
            let suggestion = match name {
                "broker-list" => Some("--bootstrap-server"),
                "whitelist" => Some("--include"),
                _ => near_miss(name, accepted(spec).map(Accepted::name))
                    .and_then(|meant| accepted(spec).find(|entry| entry.name() == meant))
                    .map(Accepted::written),
            };
            let suggestion = suggestion.map(String::from);
            Err(RefusalReason::Unknown { kind: NameKind::Flag, name: word.into(), suggestion })
        }
    }
}

/// The flag or subcommand that `word` stands for, with its dashes, and whether it takes a value.
pub(super) fn spelt_out(spec: &'static [Accepted], word: &str) -> Option<(&'static str, bool)> {
    find(spec, word).ok().map(|entry| (entry.written(), entry.takes_value()))
}

impl<'a> Flags<'a> {
    pub(super) fn parse(
        spec: &'static [Accepted],
        args: &'a [String],
    ) -> Result<Self, RefusalReason> {
        let mut flags = Self { args, subcommand: None, given: Vec::new() };
        let mut words = args.iter().map(String::as_str).peekable();
        while let Some(word) = words.next() {
            let (word, attached) = word.split_once('=').map_or((word, None), |(a, b)| (a, Some(b)));
            let entry = find(spec, word)?;
            let value = match entry {
                Valued(_) | ValuedWithShort(..) => attached
                    .or_else(|| words.next_if(|next| !next.starts_with("--")))
                    .ok_or_else(|| RefusalReason::FlagNeedsValue(entry.written()))?,
                MaybeValued(_) => {
                    attached.or_else(|| words.next_if(|next| !next.starts_with('-'))).unwrap_or("")
                }
                _ => "",
            };
            if entry.is_flag() {
                flags.given.push((entry.name(), value));
            } else if flags.subcommand.replace(entry.name()).is_some() {
                return Err(highwater_syntax::Cause::ExtraWord(word.into()).into());
            }
        }
        Ok(flags)
    }

    /// A flag that was given twice, where the tool reads one value. Tools with subcommands have
    /// another parser, which takes the last.
    pub(super) fn repeated(&self, tool: &str) -> Option<&'static str> {
        let is_list = |name: &str| {
            name.ends_with("property")
                || LISTS.contains(&name)
                || tool.ends_with("groups") && matches!(name, "group" | "topic")
        };
        let valued = self.given.iter().filter(|it| !it.1.is_empty() && !is_list(it.0));
        let mut names = valued.map(|it| it.0).filter(|_| self.subcommand.is_none());
        names.find(|name| self.values(name).nth(1).is_some())
    }

    pub(super) fn values(&self, name: &'static str) -> impl Iterator<Item = &'a str> {
        self.given.iter().filter(move |given| given.0 == name).map(|given| given.1)
    }

    /// The values of all these flags, in the order written. A switch's is empty.
    pub(super) fn values_among(&self, names: &[&str]) -> impl Iterator<Item = &'a str> {
        self.given.iter().filter(move |given| names.contains(&given.0)).map(|given| given.1)
    }

    pub(super) fn value(&self, name: &'static str) -> Option<&'a str> {
        self.values(name).last()
    }

    pub(super) fn has(&self, name: &'static str) -> bool {
        self.value(name).is_some()
    }

    pub(super) fn required(&self, name: &'static str) -> Outcome<&'a str> {
        self.value(name)
            .ok_or_else(|| EarlyReturn::Exit(format!("Missing required argument \"[{name}]\"")))
    }

    pub(super) fn number(&self, name: &'static str) -> Outcome<Option<i32>> {
        self.parsed(name)
    }

    pub(super) fn parsed<T: std::str::FromStr>(&self, name: &'static str) -> Outcome<Option<T>> {
        let unreadable =
            |text| EarlyReturn::Exit(format!("Cannot parse argument '{text}' of option {name}"));
        self.value(name).map(|text| text.parse().map_err(|_| unreadable(text))).transpose()
    }

    /// Which of `names` were given.
    pub(super) fn among(&self, names: &[&'static str]) -> Vec<&'static str> {
        names.iter().copied().filter(|name| self.has(name)).collect()
    }

    /// The one of `actions` that was asked for. When that fails, the tool lists them all, with
    /// `before_last` ahead of the last.
    pub(super) fn action(
        &self,
        actions: &[&'static str],
        before_last: &str,
    ) -> Outcome<&'static str> {
        if let [action] = self.among(actions)[..] {
            return Ok(action);
        }
        let mut listed: Vec<_> = actions.iter().map(|action| format!("--{action}")).collect();
        let last = listed.pop().unwrap_or_default();
        let others = listed.join(", ");
        Err(EarlyReturn::Exit(format!(
            "Command must include exactly one action: {others}{before_last}{last}"
        )))
    }

    /// Ends the tool if one of `names` was given together with `other`.
    pub(super) fn forbid(&self, names: &[&'static str], other: &'static str) -> Outcome {
        match self.among(names).first().filter(|_| self.has(other)) {
            Some(name) => Err(EarlyReturn::Exit(format!(
                "Option \"[{name}]\" can't be used with option \"[{other}]\""
            ))),
            None => Ok(()),
        }
    }
}
