//! What Tab offers: the words that fit where the cursor is.

use highwater_engine::config::ConfigKind;
use highwater_session::Session;
use highwater_session::tools::{self, FlagValue};
use highwater_syntax::lookahead::{self, Wanted};
use highwater_syntax::{ACTIVE_CONTROLLER, About, Expected, Fact, ROLES, VERBS, tool_name};

use super::names::{self, strings};
use super::scripts;

/// A list's item, an option's value and what follows a role are completed by themselves.
const SEPARATORS: [char; 5] = ['=', ',', ':', '/', '@'];

#[derive(Debug, PartialEq)]
pub struct Completion {
    /// The text up to the cursor, with as much added as all the choices agree on.
    pub text: String,
    /// In order.
    pub choices: Vec<String>,
}

/// Completes the last word of `text`. A line may also begin with one of `own_commands`, which may be
/// followed by the name of a command.
pub fn complete(session: &Session, text: &str, own_commands: &[&str]) -> Completion {
    let Some((words, unfinished)) = lookahead::last_words(text) else {
        return Completion { text: text.into(), choices: Vec::new() };
    };
    let typed = unfinished.rsplit(SEPARATORS).next().unwrap_or_default();
    let place =
        Place { session, words: &words, lead: &unfinished[..unfinished.len() - typed.len()] };
    let mut choices = place.candidates(own_commands);
    choices.retain(|choice| choice.starts_with(typed));
    choices.sort();
    choices.dedup();
    let finished = match &choices[..] {
        [] => typed.into(),
        [only] if only.ends_with(SEPARATORS) => only.clone(),
        [only] => format!("{only} "),
        [first, .., last] => common_start(first, last),
    };
    Completion { text: [&text[..text.len() - typed.len()], &finished].concat(), choices }
}

fn common_start(one: &str, other: &str) -> String {
    one.chars().zip(other.chars()).take_while(|(a, b)| a == b).map(|(a, _)| a).collect()
}

struct Place<'a> {
    session: &'a Session,
    /// The command's whole words so far.
    words: &'a [String],
    /// What comes before the part that is being completed, in its own word.
    lead: &'a str,
}

impl Place<'_> {
    fn candidates(&self, own_commands: &[&str]) -> Vec<String> {
        let is_among =
            |commands: &[&str], word: &str| commands.iter().any(|it| it.eq_ignore_ascii_case(word));
        let commands = || strings(VERBS).into_iter().chain(scripts()).collect();
        match self.words {
            [] => [commands(), strings(own_commands)].concat(),
            [first] if is_among(own_commands, first) => commands(),
            [first, ..] if is_among(VERBS, first) => lookahead::wanted_after(self.words)
                .into_iter()
                .flat_map(|it| self.such_as(it))
                .collect(),
            // A prompt, a pipe or `docker exec` may come before a tool.
            _ => self.in_tool().unwrap_or_else(|| scripts().collect()),
        }
    }

    fn such_as(&self, wanted: Wanted) -> Vec<String> {
        let option = self.lead.split_once('=').map(|(option, _)| option);
        match (wanted, option) {
            (Wanted::Option(name), None) => vec![format!("{name}=")],
            (Wanted::Option(name), Some(option)) if name == option => self.option_values(name),
            (Wanted::Config, None) => names::settings(&self.config_kinds()),
            (Wanted::Config, Some(config)) => {
                names::config_values(self.session, &self.config_kinds(), config)
            }
            (_, Some(_)) => Vec::new(),
            (Wanted::Word(expected), _) => self.words_for(expected),
            (Wanted::Subject(about), _) => self.subjects(about),
            (Wanted::Keyword(keyword), _) => strings([keyword]),
            (Wanted::Topic, _) => names::topics(self.session),
            (Wanted::Client, _) => names::clients(self.session),
        }
    }

    fn config_kinds(&self) -> Vec<ConfigKind> {
        lookahead::command_of(self.words)
            .map_or_else(Vec::new, |it| names::configured_by(self.session, &it))
    }

    fn option_values(&self, option: &str) -> Vec<String> {
        match option {
            // The parser takes any text for these.
            "topic" | "topics" | "from" | "to" => names::topics(self.session),
            "focus" => [names::topics(self.session), names::partitions(self.session)].concat(),
            "spotlight" => {
                let kinds =
                    [names::nodes, names::clients, names::groups, names::topics, names::partitions];
                kinds.iter().flat_map(|names| names(self.session)).collect()
            }
            "colour" => strings(["epochs", "keys", "key:"]),
            "zone" | "rack" => names::zones(self.session),
            "unset" => names::configs(&self.config_kinds()),
            _ => lookahead::value_of(self.words, option)
                .map_or_else(Vec::new, |it| self.words_for(it)),
        }
    }

    fn words_for(&self, expected: Expected) -> Vec<String> {
        match expected {
            Expected::OneOf(choices) => strings(choices),
            Expected::Partition => names::partitions(self.session),
            Expected::Fact => strings(Fact::all().map(Fact::name)),
            Expected::Target => self.targets(),
            _ => Vec::new(),
        }
    }

    fn targets(&self) -> Vec<String> {
        let session = self.session;
        match self.lead.rsplit([',', '@']).next().and_then(|item| item.strip_suffix(':')) {
            Some("leader" | "follower") => names::partitions(session),
            Some("coordinator") => names::groups(session),
            Some("txn-coordinator") => names::transactional_ids(session),
            Some("rack") => names::racks(session),
            Some("zone") => names::zones(session),
            Some(_) => Vec::new(),
            None => {
                let roles = ROLES.map(|role| format!("{role}:")).into();
                [
                    names::nodes(session),
                    names::clients(session),
                    strings([ACTIVE_CONTROLLER]),
                    roles,
                ]
                .concat()
            }
        }
    }

    fn subjects(&self, about: About) -> Vec<String> {
        let session = self.session;
        let (topics, clients) = (names::topics(session), names::clients(session));
        let before_slash = |owners: Vec<String>| owners.into_iter().map(|it| it + "/").collect();
        match (about, self.lead.strip_suffix('/')) {
            (About::Replica | About::Key, None) if self.lead.contains('@') => names::nodes(session),
            (About::Partition | About::Replica, None) => names::partitions(session),
            (About::Key, None) => before_slash(names::partitions(session)),
            (About::Name, None) => [topics, clients, names::groups(session)].concat(),
            (About::Broker, None) => names::nodes(session),
            (About::Cluster, None) => strings(["cluster"]),
            (About::GroupPartition, None) => {
                before_slash([names::groups(session), clients].concat())
            }
            (About::GroupPartition, Some(_)) => names::partitions(session),
            (About::Config, None) => before_slash([topics, clients, strings(["cluster"])].concat()),
            (About::Config, Some(owner)) => names::configs(&names::config_kinds_of(
                session,
                Some(owner).filter(|it| *it != "cluster"),
            )),
            (_, Some(_)) => Vec::new(),
        }
    }

    /// None if the line names no tool yet.
    fn in_tool(&self) -> Option<Vec<String>> {
        let known = |word: &str| tool_name(word).filter(|name| tools::names().any(|it| it == name));
        let (at, tool) =
            self.words.iter().enumerate().find_map(|(at, word)| Some((at, known(word)?)))?;
        let mut args = self.words[at + 1..].to_vec();
        let lead = match self.lead.split_once('=').filter(|_| self.lead.starts_with('-')) {
            Some((flag, lead)) => {
                args.push(flag.into());
                lead
            }
            None => self.lead,
        };
        let config = lead.rsplit(',').next().and_then(|item| item.strip_suffix('='));
        Some(match (tools::value_after(&tool, &args), config) {
            (None, _) => strings(tools::flags_of(&tool)),
            (Some(FlagValue::Configs(kind)), Some(config)) => {
                names::config_values(self.session, &[kind], config)
            }
            (Some(FlagValue::Other), _) | (Some(_), Some(_)) => Vec::new(),
            (Some(FlagValue::Configs(kind)), _) => names::settings(&[kind]),
            (Some(FlagValue::ConfigNames(kind)), _) => names::configs(&[kind]),
            (Some(FlagValue::Topic), _) => names::topics(self.session),
            (Some(FlagValue::Group), _) => names::groups(self.session),
            (Some(FlagValue::OneOf(choices)), _) => strings(choices),
        })
    }
}
