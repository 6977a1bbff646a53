//! A tool's command line.

use highwater_syntax::near_miss;

use super::{EarlyReturn, Outcome};
use crate::{NameKind, RefusalReason};

const COMMON: &str = "--bootstrap-server= --command-config= --help --version";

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
#[derive(Clone, Copy)]
struct Accepted(&'static str);

impl Accepted {
    /// With its dashes.
    fn written(self) -> &'static str {
        let long = self.0.rsplit('|').next().unwrap_or("");
        long.trim_end_matches(['=', '?', '!'])
    }

    fn name(self) -> &'static str {
        self.written().trim_start_matches('-')
    }

    fn is_flag(self) -> bool {
        self.0.starts_with('-')
    }
}

fn accepted(spec: &'static str) -> impl Iterator<Item = Accepted> + Clone {
    spec.split(' ').chain(COMMON.split(' ')).map(Accepted)
}

pub(super) fn modelled(spec: &'static str) -> Vec<&'static str> {
    accepted(spec).filter(|entry| !entry.0.ends_with('!')).map(Accepted::written).collect()
}

/// Like Kafka's tools, this takes one dash for two, and any abbreviation that fits one flag.
fn find(spec: &'static str, word: &str) -> Result<Accepted, RefusalReason> {
    let name = word.trim_start_matches('-');
    let same_kind = accepted(spec).filter(|entry| entry.is_flag() == word.starts_with('-'));
    let is_short_for = |entry: &Accepted| entry.0.split_once('|').is_some_and(|it| it.0 == word);
    let exact = same_kind.clone().find(|entry| entry.name() == name || is_short_for(entry));
    let mut longer = same_kind.filter(|entry| entry.name().starts_with(name));
    match exact.or(longer.next().filter(|_| longer.next().is_none())) {
        Some(entry) if entry.0.ends_with('!') => {
            Err(RefusalReason::NotModelled(entry.written().into()))
        }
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
pub(super) fn spelt_out(spec: &'static str, word: &str) -> Option<(&'static str, bool)> {
    find(spec, word).ok().map(|entry| (entry.written(), entry.0.ends_with(['=', '?'])))
}

impl<'a> Flags<'a> {
    /// `spec` lists subcommands and `--flags`. After a flag, `=` means that it needs a value and `?`
    /// that it may have one. `-i|--id` gives a short form, and `!` marks what is not modelled.
    pub(super) fn parse(spec: &'static str, args: &'a [String]) -> Result<Self, RefusalReason> {
        let mut flags = Self { args, subcommand: None, given: Vec::new() };
        let mut words = args.iter().map(String::as_str).peekable();
        while let Some(word) = words.next() {
            let (word, attached) = word.split_once('=').map_or((word, None), |(a, b)| (a, Some(b)));
            let entry = find(spec, word)?;
            let value = match entry.0.as_bytes().last() {
                Some(b'=') => attached
                    .or_else(|| words.next_if(|next| !next.starts_with("--")))
                    .ok_or_else(|| RefusalReason::FlagNeedsValue(entry.written()))?,
                Some(b'?') => {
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

    /// Which of `names`, with spaces between them, were given.
    pub(super) fn among(&self, names: &'static str) -> Vec<&'static str> {
        names.split(' ').filter(|name| self.has(name)).collect()
    }

    /// The one action that was asked for. `listed` is how the tool names them when that fails.
    pub(super) fn action(&self, listed: &'static str) -> Outcome<&'static str> {
        let names = listed.split([' ', ',']).filter_map(|word| word.strip_prefix("--"));
        match names.filter(|name| self.has(name)).collect::<Vec<_>>()[..] {
            [action] => Ok(action),
            _ => {
                Err(EarlyReturn::Exit(format!("Command must include exactly one action: {listed}")))
            }
        }
    }

    /// Ends the tool if one of `names` was given together with `other`.
    pub(super) fn forbid(&self, names: &'static str, other: &'static str) -> Outcome {
        match self.among(names).first().filter(|_| self.has(other)) {
            Some(name) => Err(EarlyReturn::Exit(format!(
                "Option \"[{name}]\" can't be used with option \"[{other}]\""
            ))),
            None => Ok(()),
        }
    }
}
